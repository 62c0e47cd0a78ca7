"""Shrinking a scenario: simpler ones are played until none of them shows the same fault."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import attrs
from attrs import evolve

from unstuck.models import commands
from unstuck.models import elements as el
from unstuck.models.expressions import Expression
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import ModelError, Process
from unstuck.models.scenario import Move, Scenario, ScenarioStep
from unstuck.models.scenario.shorthand import flow_id
from unstuck.models.validation import validate
from unstuck.models.values import NO_VARIABLES, FrozenList, FrozenMap

# These say what kind of thing a node is, or would take longer to tell at their default.
_NEVER_RESET = {"scope", "condition", "for_compensation", "triggered_by_event"}
_NEVER_RESET |= {"job_policy", "maximum"}


def shrink(
    scenario: Scenario,
    fails: Callable[[Scenario], Scenario | None],
    candidates: Callable[[Scenario], Iterable[Scenario]],
) -> Scenario:
    """`fails` plays a candidate, and gives back as much of it as shows the fault, if any does.

    After a success the search goes on from where it was, and it ends with a round that has none.
    """
    start, tried = 0, {scenario}
    while True:
        for at, candidate in islice(enumerate(candidates(scenario)), start, None):
            if candidate in tried:
                continue
            tried.add(candidate)
            if (smaller := fails(candidate)) and smaller != scenario:
                scenario, start = smaller, at
                break
        else:
            if not start:
                return scenario
            start = 0


def simpler(scenario: Scenario) -> Iterator[Scenario]:
    """The boldest come first. Each has valid models, and keeps the first step and the last."""
    named = {_aimed_at(step) for step in scenario.steps}
    yield _with(scenario, (_keeping(each, named) for each in scenario.processes))
    yield from simpler_steps(scenario)
    for at, process in enumerate(scenario.processes):
        for smaller in _smaller(process):
            yield _with(scenario, _replaced(scenario.processes, at, smaller))
    if scenario.incident_policy:
        yield evolve(scenario, incident_policy=None)


def simpler_steps(scenario: Scenario) -> Iterator[Scenario]:
    """Those on the same model. Long stretches go first; short ones are tried at every offset."""
    steps = scenario.steps
    halves = {(len(steps) - 2) >> each for each in range(len(steps).bit_length())}
    for size in sorted((size for size in halves | {1, 2, 3} if size > 0), reverse=True):
        for at in range(1, len(steps) - size, size if size > 3 else 1):
            yield evolve(scenario, steps=steps[:at] + steps[at + size :])
    for at, step in enumerate(steps):
        for move, replaced in _plainer_moves(steps[at : at + 2]):
            plainer = evolve(step, action=move)
            yield evolve(scenario, steps=(*steps[:at], plainer, *steps[at + replaced :]))


def _plainer_moves(steps: Sequence[ScenarioStep]) -> Iterator[tuple[Move, int]]:
    """A plainer move in place of the first one or two of these, and how many it replaces."""
    if not isinstance(move := steps[0].action, Move):
        return
    first: Any = move.command
    merges = len(steps) > 1 and not steps[1].expectations
    following = getattr(steps[1].action, "command", None) if merges else None
    if isinstance(first, commands.Advance) and isinstance(following, commands.Advance):
        seconds = min(first.seconds + following.seconds, commands.MAX_SECONDS)
        yield Move(commands.Advance(seconds)), 2
    if isinstance(first, commands.WorkOutcome) and isinstance(following, commands.Resolve):
        yield evolve(move, command=commands.Complete("")), 2
    if isinstance(first, commands.Expire):
        yield evolve(move, command=commands.Fail("")), 1
    if isinstance(first, commands.Start) and first.event:
        yield evolve(move, command=evolve(first, event=None)), 1
    for variables in _fewer(first.variables) if hasattr(first, "variables") else ():
        yield evolve(move, command=evolve(first, variables=variables)), 1


def _fewer(variables: FrozenMap) -> Iterator[FrozenMap]:
    if len(variables) > 1:
        yield NO_VARIABLES
    for name, value in variables.items():
        yield FrozenMap({key: each for key, each in variables.items() if key != name})
        if isinstance(value, FrozenList) and len(value) > 1:
            yield FrozenMap(variables | {name: FrozenList(value[:-1])})


def _replaced(processes: Sequence[Process], at: int, process: Process) -> list[Process]:
    return [*processes[:at], process, *processes[at + 1 :]]


def _aimed_at(step: ScenarioStep) -> str | None:
    action = step.action
    return action.selector.node if isinstance(action, Move) and action.selector else None


def _with(scenario: Scenario, processes: Iterable[Process]) -> Scenario:
    """The scenario on these processes, without those and the steps that have lost their use."""
    kept = _in_use(list(processes), scenario.steps)
    gone = {node.id for each in scenario.processes for node in each.nodes}
    gone -= {node.id for each in kept for node in each.nodes}
    steps = (step for step in scenario.steps[:-1] if _aimed_at(step) not in gone)
    return evolve(scenario, processes=kept, steps=(*steps, scenario.steps[-1]))


def _in_use(processes: list[Process], steps: Sequence[ScenarioStep]) -> tuple[Process, ...]:
    """A callee is never left out: the engine would call one that it has from an earlier load."""
    nodes = (node for each in processes for node in each.nodes)
    callees = [node.callee for node in nodes if isinstance(node, el.CallActivity)]
    sent = [step.action.command for step in steps if isinstance(step.action, Move)]
    if len(sent) < len(steps) or not all(each.constant for each in callees):
        return tuple(processes)
    used = {each.process for each in sent if isinstance(each, commands.Start)}
    used |= {str(each.evaluate({})) for each in callees}
    return tuple(each for each in processes if each.id in used) or tuple(processes)


def _keeping(process: Process, named: set[str | None]) -> Process:
    """The process without any node that can go and is not needed for one of these."""
    wanted = named & process.by_id.keys()
    for id in [node.id for node in process.nodes if node.id not in named]:
        is_call = isinstance(process.by_id.get(id), el.CallActivity)
        if id in process.by_id and not (is_call and named - wanted - {None}):
            smaller = _without(process, process.by_id[id])
            process = smaller if smaller and wanted <= smaller.by_id.keys() else process
    return process


def _smaller(process: Process) -> Iterator[Process]:
    nodes, flows = process.nodes, process.flows
    yield from filter(None, (_without(process, node) for node in nodes))
    for flow in flows:
        if len(process.outgoing[flow.source]) > 1:
            yield from filter(None, [_tidied(process, nodes, [f for f in flows if f is not flow])])
    for at, node in enumerate(nodes):
        plain = _plainer(node)
        changed = (_tidied(process, (*nodes[:at], each, *nodes[at + 1 :]), flows) for each in plain)
        yield from filter(None, changed)


def _plainer(node: el.Node) -> Iterator[el.Node]:
    if isinstance(node, el.SubProcess | el.CallActivity):
        yield el.Task(node.id, scope=node.scope, loop=node.loop)
    yield from _reset(node)


def _reset(part: Any) -> Iterator[Any]:
    """A node or any part of one, with one field at its default or one of its parts simpler."""
    if isinstance(part, RetryPolicy):
        yield from (RetryPolicy(fewer, part.waits[: fewer or 1]) for fewer in range(part.retries))
    elif attrs.has(type(part)) and not isinstance(part, Expression):
        for field in attrs.fields(type(part)):
            value = getattr(part, field.name)
            if field.name not in _NEVER_RESET and field.default not in (attrs.NOTHING, value):
                yield evolve(part, **{field.name: field.default})
            yield from (evolve(part, **{field.name: each}) for each in _reset(value))


def _without(process: Process, node: el.Node) -> Process | None:
    """The process with this node bypassed, if it has no more than one way out."""
    ways_out = process.outgoing[node.id]
    if isinstance(node, el.StartEvent | el.EndEvent) or len(ways_out) > 1:
        return None
    flows = [
        evolve(each, target=ways_out[0].target) if ways_out and each.target == node.id else each
        for each in process.flows
    ]
    return _tidied(process, [each for each in process.nodes if each is not node], flows)


def _tidied(process: Process, nodes: Sequence[el.Node], flows: Sequence[el.Flow]) -> Process | None:
    """The process with these parts, less what no token can get to. None if that is no model."""
    while True:
        ids = {each.id for each in nodes}
        flows = [each for each in flows if {each.source, each.target} <= ids]
        entered = {each.target for each in flows}
        entered |= {getattr(each, "compensated_by", None) or "" for each in nodes}
        scopes = {None, *(each.id for each in nodes if isinstance(each, el.SubProcess))}
        kept = [
            each
            for each in nodes
            if each.scope in scopes
            and getattr(each, "attached_to", each.id) in ids
            and (each.id in entered or not _needs_a_way_in(process, each))
        ]
        if len(kept) == len(nodes):
            break
        nodes = kept
    smaller = evolve(process, nodes=tuple(nodes), flows=tuple(_named_by_their_ends(flows)))
    try:
        validate(smaller)
    except ModelError:
        return None
    return smaller


def _needs_a_way_in(process: Process, node: el.Node) -> bool:
    return bool(process.incoming[node.id]) or getattr(node, "for_compensation", False)


def _named_by_their_ends(flows: Iterable[el.Flow]) -> Iterator[el.Flow]:
    earlier: Counter[tuple[str, str]] = Counter()
    for flow in flows:
        ends = flow.source, flow.target
        yield evolve(flow, id=flow_id(*ends, earlier[ends]))
        earlier[ends] += 1
