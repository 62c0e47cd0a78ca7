"""Where a Camunda file can run otherwise here than on its own engine, by element.

Each is a place where the incident contract or the BPMN standard says one thing, and that engine
does another. The manual's table gives the reasons, and a test holds it to these rules.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from attrs import evolve

from unstuck.models import elements as el
from unstuck.models.bpmn.conventions import shares_its_loops_scope
from unstuck.models.bpmn.survey import File, Survey
from unstuck.models.elements import Node
from unstuck.models.process import Departure, Process

Test: TypeAlias = Callable[[Survey, Node], bool]


class DepartureRule(NamedTuple):
    what: str
    engines: tuple[str, ...]
    applies: Test


RULES: list[DepartureRule] = []
# Only the file shows this one, since an association is a mapping like any other once it is read.
DATA_ASSOCIATIONS = "its data associations move data, and Camunda ignores them"

_7, _8 = "camunda7", "camunda8"


def with_departures(processes: Sequence[Process], engine: str | None) -> tuple[Process, ...]:
    """The processes of one file, each with its departures."""
    rules = [rule for rule in RULES if engine in rule.engines]
    if not rules:
        return tuple(processes)
    file = File(processes)

    def surveyed(process: Process) -> Process:
        survey = Survey(process, file)
        found = [
            Departure(rule.what, node.id, node.line)
            for node in process.nodes
            for rule in rules
            if rule.applies(survey, node)
        ]
        return evolve(process, departures=(*process.departures, *found)) if found else process

    return tuple(map(surveyed, processes))


def _departure(what: str, *engines: str) -> Callable[[Test], None]:
    return lambda test: RULES.append(DepartureRule(what, engines, test))


# Errors


@_departure("its error fails the instance if no caller catches it", _7, _8)
def _ends_in_an_uncaught_error(survey: Survey, node: Node) -> bool:
    result = getattr(node, "result", None)
    return isinstance(result, el.Error) and survey.escapes(node, result.code)


@_departure("its error is an incident if no caller catches it", _7)
def _has_an_uncaught_error_rule(survey: Survey, node: Node) -> bool:
    return any(survey.escapes(node, rule.code) for rule in getattr(node, "error_rules", ()))


# Parallel paths


@_departure("the paths that start here may act in another order", _7, _8)
def _starts_a_race(survey: Survey, node: Node) -> bool:
    targets = [survey.process.by_id[flow.target] for flow in survey.process.outgoing[node.id]]
    goes_on_at_once = any(map(survey.acts_at_once, targets))
    hears_a_signal = isinstance(getattr(node, "trigger", None), el.Signal)
    if hears_a_signal and survey.process.has_eager_conditions and None in survey.parallel:
        return True  # What the signal writes for one listener can interrupt the next.
    match node:
        case el.EventGateway():
            return sum(map(_is_conditional, targets)) > 1
        case el.SubProcess() | el.CallActivity() if survey.acts_at_once(node):
            if (loop := _multi_instance(node)) and not loop.sequential:
                return True
        case el.Task(mode="pass" | "in_process", loop=el.MultiInstance(sequential=False) as loop):
            if loop.completion_condition:
                return True
        case el.ThrowEvent(result=el.Signal() | el.Escalation()):
            return goes_on_at_once
        case el.BoundaryEvent(interrupting=False) | el.StartEvent(interrupting=False):
            is_thrown = isinstance(node.trigger, (el.Signal, el.Escalation))
            return is_thrown and survey.acts_at_once(node)
        case el.CatchEvent(trigger=el.Signal()) | el.BoundaryEvent(trigger=el.Signal()):
            return goes_on_at_once and None in survey.parallel
    return survey.forks(node) and goes_on_at_once


@_departure("the outputs of the paths that it cancels may run in another order", _7)
def _cancels_contending_paths(survey: Survey, node: Node) -> bool:
    match node:
        case el.EndEvent(result=el.Terminate()):
            return node.scope in survey.contended
        case el.BoundaryEvent(interrupting=True):
            return node.attached_to in survey.contended
    return _interrupts_a_scope(node) and _served_by(survey, node) in survey.contended


@_departure("it takes one token from each flow, where several can come by one", _7)
def _joins_several_on_one_flow(survey: Survey, node: Node) -> bool:
    return survey.joins(node) and node.id in survey.doubled


@_departure("it waits for exactly the tokens that can still reach it", _7)
def _joins_what_can_go_elsewhere(survey: Survey, node: Node) -> bool:
    if not (isinstance(node, el.InclusiveGateway) and survey.joins(node)):
        return False
    process, (paths, forks) = survey.process, survey.between(node)
    leaves = (
        each not in paths and each != node.id for it in paths for each in process.successors[it]
    )
    return len(forks) > 1 or any(leaves) or any(process.boundaries[it] for it in paths | forks)


@_departure("the conditions on its flows are tested, although it is no gateway", _8)
def _has_conditional_flows(survey: Survey, node: Node) -> bool:
    flows = survey.process.outgoing[node.id]
    return not isinstance(node, el.Gateway) and any(flow.condition for flow in flows)


# Events


@_departure("it fires when its condition turns true or a watched value changes", _7)
def _fires_without_interrupting(survey: Survey, node: Node) -> bool:
    return _is_conditional(node) and not getattr(node, "interrupting", True)


@_departure("it sees what an output mapping writes, even if its scope then ends at once", _7)
def _waits_for_an_output(survey: Survey, node: Node) -> bool:
    if not (isinstance(node, el.StartEvent) and isinstance(node.trigger, el.Condition)):
        return False
    return bool(node.scope and node.trigger.test.reads & survey.mapped_out)


@_departure("it is tested once for the whole activity, not for each iteration", _8)
def _guards_iterations(survey: Survey, node: Node) -> bool:
    if not (isinstance(node, el.BoundaryEvent) and _is_conditional(node)):
        return False
    return _multi_instance(survey.process.by_id[node.attached_to]) is not None


@_departure("the boundaries of the sub-process that it interrupts stay armed", _7)
def _interrupts_a_guarded_scope(survey: Survey, node: Node) -> bool:
    scope = _served_by(survey, node) if _interrupts_a_scope(node) else None
    if scope is None or _multi_instance(survey.process.by_id[scope]):
        return False
    return not all(map(_catches_a_throw, survey.process.boundaries[scope]))


@_departure("the event sub-processes beside it catch nothing once it has started", _7)
def _interrupts_a_catcher(survey: Survey, node: Node) -> bool:
    if not _interrupts_a_scope(node):
        return False
    siblings = survey.process.event_starts[_served_by(survey, node)]
    return any(each is not node and _catches_a_throw(each) for each in siblings)


@_departure("its caller gets the child's variables as it starts", _7)
def _catches_among_parallel_paths(survey: Survey, node: Node) -> bool:
    if not (isinstance(node, el.StartEvent) and _catches_a_throw(node)):
        return False
    return _served_by(survey, node) is None and survey.is_called and None in survey.parallel


@_departure("its token goes on, whatever conditions its signal's variables meet", _7)
def _signals_to_conditions(survey: Survey, node: Node) -> bool:
    sends = isinstance(node, el.ThrowEvent) and isinstance(node.result, el.Signal) and node.inputs
    return bool(sends) and survey.process.has_eager_conditions


@_departure("what it returns with an escalation can trigger conditional events", _7)
def _returns_to_conditions(survey: Survey, node: Node) -> bool:
    returns = isinstance(node, el.CallActivity) and (node.return_all or node.returns)
    return bool(returns) and survey.process.has_eager_conditions and survey.may_escalate(node)


@_departure("the event sub-process that its own signal starts runs to its end", _7)
def _interrupts_its_own_scope(survey: Survey, node: Node) -> bool:
    signal, process = getattr(node, "result", None), survey.process
    if not isinstance(signal, el.Signal):
        return False
    starts = (
        it for scope in (*process.enclosing(node.id), None) for it in process.event_starts[scope]
    )
    return any(start.interrupting and start.trigger == signal for start in starts)


# Iteration


@_departure("it loops, and Camunda ignores a loop marker", _7, _8)
def _is_a_standard_loop(survey: Survey, node: Node) -> bool:
    return isinstance(getattr(node, "loop", None), el.StandardLoop)


@_departure("its work sees loopCounter counted from 0, not from 1", _8)
def _counts_iterations(survey: Survey, node: Node) -> bool:
    return _multi_instance(node) is not None


@_departure("its work does not see the output collection so far", _8)
def _hides_its_outputs(survey: Survey, node: Node) -> bool:
    loop = _multi_instance(node)
    return bool(loop and loop.output_collection and loop.output_collection not in loop.exposes)


@_departure("its collection is read once, not before each iteration", _7)
def _iterates_in_sequence(survey: Survey, node: Node) -> bool:
    loop = _multi_instance(node)
    return loop is not None and loop.sequential and loop.collection is not None


@_departure("its inputs can read the iteration's own variables", _7)
def _maps_its_own_item(survey: Survey, node: Node) -> bool:
    loop = _multi_instance(node)
    if loop is None or not shares_its_loops_scope(node):
        return False
    own = {loop.item, "loopCounter", *(loop.exposes if loop.sequential else ())}
    return any(line.source.reads & own for line in node.inputs)


@_departure("its inputs are hidden from its boundaries and its handler", _7)
def _maps_onto_its_loop(survey: Survey, node: Node) -> bool:
    loop = _multi_instance(node)
    if not (loop and loop.sequential and node.inputs and shares_its_loops_scope(node)):
        return False
    return bool(survey.process.boundaries[node.id] or getattr(node, "compensated_by", None))


# Compensation


@_departure("its handlers run one at a time, newest first", _7, _8)
def _undoes_several(survey: Survey, node: Node) -> bool:
    result, process = getattr(node, "result", None), survey.process
    if not isinstance(result, el.Compensate):
        return False
    undone = survey.compensable.get(result.activity, [])
    if result.activity and getattr(named := process.by_id[result.activity], "compensated_by", None):
        undone = [named, *undone[:1]]
    return len(undone) > 1 or any(_can_repeat(process, each) for each in undone)


@_departure("its handler sees the variables of the iteration that it undoes", _7)
def _is_undone_for_each_item(survey: Survey, node: Node) -> bool:
    if not getattr(node, "compensated_by", None):
        return False
    return any(map(_multi_instance, _with_its_scopes(survey.process, node)))


@_departure("its completed iterations are compensated even if it does not complete", _7, _8)
def _can_be_undone_in_part(survey: Survey, node: Node) -> bool:
    if not (isinstance(node, el.Activity) and _multi_instance(node)):
        return False
    if node.id not in survey.compensable and (node.compensated_once or not node.compensated_by):
        return False
    process = survey.process
    events = *process.boundaries[node.id], *process.event_starts[node.scope]
    return bool(events) or node.scope in survey.parallel


@_departure("it also runs the handlers inside the sub-process that it names", _7)
def _names_a_scope_with_a_handler(survey: Survey, node: Node) -> bool:
    result = getattr(node, "result", None)
    if not (isinstance(result, el.Compensate) and result.activity in survey.compensable):
        return False
    named = survey.process.by_id.get(result.activity or "")
    return (
        isinstance(named, el.SubProcess)
        and bool(named.compensated_by)
        and not named.compensated_whole
    )


@_departure("its mappings and timers do not run again once it has completed", _7)
def _is_kept_for_compensation(survey: Survey, node: Node) -> bool:
    """To keep a completed scope, Camunda 7 enters it again, and later leaves it again."""
    process, loop = survey.process, _multi_instance(node)
    is_kept = node.id in survey.compensable or getattr(node, "compensated_whole", False)
    if not (is_kept or (loop and getattr(node, "compensated_by", None))):
        return False
    events = *process.boundaries[node.id], *process.event_starts.get(node.id, ())
    has_timer = any(isinstance(event.trigger, el.Timer) for event in events)
    return has_timer or bool(node.outputs or (is_kept and loop and node.inputs))


def _multi_instance(node: Node) -> el.MultiInstance | None:
    loop = getattr(node, "loop", None)
    return loop if isinstance(loop, el.MultiInstance) else None


def _is_conditional(node: Node) -> bool:
    return isinstance(getattr(node, "trigger", None), el.Condition)


def _catches_a_throw(event: el.BoundaryEvent | el.StartEvent) -> bool:
    return isinstance(event.trigger, (el.Error, el.Escalation))


def _interrupts_a_scope(node: Node) -> bool:
    return (
        isinstance(node, el.StartEvent) and node.interrupting and bool(node.trigger and node.scope)
    )


def _served_by(survey: Survey, start: Node) -> str | None:
    """The scope that an event sub-process's start event listens on."""
    return survey.process.by_id[start.scope or ""].scope


def _with_its_scopes(process: Process, node: Node) -> list[Node]:
    return [node, *(process.by_id[each] for each in process.enclosing(node.id))]


def _can_repeat(process: Process, activity: Node) -> bool:
    nodes = _with_its_scopes(process, activity)
    looped = nodes[1:] if getattr(activity, "compensated_once", False) else nodes
    is_looped = any(getattr(each, "loop", None) for each in looped)
    return is_looped or not all(each.id in process.entered_once for each in nodes)
