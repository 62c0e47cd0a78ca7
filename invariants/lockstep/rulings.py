"""For each clause that is not required: which steps of the reference rest on it, and how far.

If an engine is known to differ on such a clause, a difference within its reach counts against that
clause alone. So each predicate should be as narrow as it can be while it stays sure.
"""

from collections.abc import Callable
from typing import NamedTuple

from unstuck.invariants.lockstep.reference_step import ReferenceStep, is_a
from unstuck.invariants.lockstep.rows import CONTROL, DATA, INCIDENTS
from unstuck.models import commands as ops
from unstuck.models import elements as el
from unstuck.models.scenario.selectors import ordinal_of
from unstuck.spec import EXECUTION, INCIDENT, INSTANCE, ITERATION, JOB


class Ruling(NamedTuple):
    """It reaches these `fields` of a step that it `touches`, or with none, the rest of the run."""

    clause: str
    touches: Callable[[ReferenceStep], object]
    fields: tuple[str, ...] = ()


_CLOSED = ("incident.closed", "incident.closed_by", "incident.reason")
_STATES = ("incidents", *_CLOSED, "has_incidents", "tokens", "token.live", "facts.all", "matches")
_DATA = (*DATA, "incident.snapshot")
_FLOW = (
    *CONTROL,
    *_STATES,
    *_DATA,
    "subscriptions",
    "logs",
    "token.iteration",
    "incident.iteration",
)


def _picks_an_error_boundary(step: ReferenceStep) -> bool:
    hosts = [n.attached_to for n in step.entered if isinstance(n, el.BoundaryEvent)]
    catchers = [n for n in step.model.all_nodes if getattr(n, "attached_to", None) in hosts]
    return sum(is_a(node, el.Error) for node in catchers) > 1


def _starts_or_ends_a_child_oddly(step: ReferenceStep) -> bool:
    ended = any(each.process != step.model.top.id for each in step.edges(INSTANCE, "terminate"))
    unknown = any(is_a(node, el.CallActivity) for node in step.failed_while("entering"))
    return ended or unknown or step.sends(ops.Corrupt) or step.model.has_several_versions


def _cancels_from_outside(step: ReferenceStep) -> bool:
    ends = step.edges(INSTANCE, "terminate", "fail", "compensate")
    inner = [n for n in step.took(INCIDENT, "overtake") if n.scope or step.enters(el.SubProcess)]
    return bool(inner) or any(each.process == step.model.top.id for each in ends)


def _reaches_an_inclusive_join(step: ReferenceStep) -> bool:
    return any(is_a(node, el.InclusiveGateway) for node in step.took(EXECUTION, "wait"))


def _fires_a_timer_among_rivals(step: ReferenceStep) -> bool:
    """A catching event is entered when its timer is set, and any other when its timer fires."""
    fired = (node for node in step.entered if not isinstance(node, el.CatchEvent))
    return any(is_a(node, el.Timer) for node in fired) and step.trace[-1].concurrent


def _failed_jobs(step: ReferenceStep) -> list[el.Task]:
    tasks = step.took(JOB, "back_off", "exhaust")
    return [task for task in tasks if isinstance(task, el.Task) and task.mode == "job"]


def _fails_near_a_catcher(step: ReferenceStep) -> bool:
    in_a_child = step.model.may_intercept_a_childs_error
    return any(in_a_child or step.model.catchers(node.id) for node in step.halted)


def _counts_attempts(step: ReferenceStep) -> bool:
    """An activity's first retry by its policy is required. The rest rests on how raises count."""
    counted = step.took(INCIDENT, "fail") + step.took(JOB, "exhaust")
    nodes = (n for n in step.halted if n in counted or not isinstance(n, el.Activity))
    hurried = step.incident is not None and step.incident.state == "retry_scheduled"
    return hurried or any(step.model.incident_policy(node.id).retries for node in nodes)


def _is_hopeless(step: ReferenceStep) -> bool:
    thrown = step.halted and (step.sends(ops.Throw) or step.enters(el.Error))
    return bool(thrown) or (step.sends(ops.Fail) and not getattr(step.command, "retryable", True))


def _routes_an_event(step: ReferenceStep) -> bool:
    if isinstance(step.command, ops.SendMessage | ops.SendSignal):
        return step.receivers != 1 or step.refused
    return any(isinstance(getattr(node, "result", None), el.Signal) for node in step.entered)


def _compensates(step: ReferenceStep) -> bool:
    return step.enters(el.Compensate) or bool(step.took(INSTANCE, "compensate"))


def _sizes_a_set(step: ReferenceStep) -> bool:
    """A set that is empty or a loop, or whose collection or count is changed while it runs."""
    begun, ended = step.took(EXECUTION, "iterate"), step.took(EXECUTION, "finish")
    loops = [getattr(node, "loop", None) for node in step.model.all_nodes]
    sizes = [str(it.collection or it.count) for it in loops if isinstance(it, el.MultiInstance)]
    written = getattr(step.command, "variables", {}) if step.before.tokens else {}
    rewritten = any(name in size for name in written for size in sizes)
    return rewritten or any(is_a(node, el.StandardLoop) or node in ended for node in begun)


def _closes(step: ReferenceStep, *, an_ordinal: bool) -> bool:
    """Whether an operator closes an iterated activity's incident: an ordinal's, or its own."""
    incident = step.incident if isinstance(step.command, ops.Resolve | ops.GiveUp) else None
    if incident is None or incident.node not in step.model.loops:
        return False
    return an_ordinal == (ordinal_of(incident) is not None)


def _tests_a_completion_condition(step: ReferenceStep) -> bool:
    loops = (getattr(node, "loop", None) for node in step.took(ITERATION, "complete", "resolve"))
    return any(getattr(loop, "completion_condition", None) for loop in loops)


def _resolves_with_a_way_out(step: ReferenceStep) -> bool:
    node = step.incident.node if step.incident and isinstance(step.command, ops.Resolve) else None
    return bool(node and (step.model.nodes[node].outputs or step.model.chooses_a_flow(node)))


# fmt: off
RULINGS = (
    Ruling("RAISE-12", lambda s: any(is_a(n, el.Gateway) for n, _ in s.failed)),
    Ruling("RAISE-12", lambda s: s.incident and is_a(s.model.nodes[s.incident.node], el.Gateway)),
    Ruling("RAISE-14", lambda s: s.failed_while("entering")),
    Ruling("RAISE-15", _picks_an_error_boundary),
    Ruling("RAISE-16", lambda s: len(s.trace) > 10_000),
    Ruling("RAISE-17", lambda s: s.after.incidents, ("incident.cause_class",)),
    Ruling("RAISE-17", lambda s: getattr(s.command, "cause_class", None), ("matches",)),
    Ruling("RAISE-18", lambda s: s.halted, ("incident.snapshot",)),
    Ruling("RAISE-19", lambda s: s.failed_while("leaving")),
    Ruling("CALL-4", _starts_or_ends_a_child_oddly),
    Ruling("CALL-5", lambda s: s.took(INSTANCE, "fail") and s.model.has("returns_on_error")),
    Ruling("TOKEN-8", _cancels_from_outside, (*_STATES, "work", "subscriptions")),
    Ruling("TOKEN-10", lambda s: s.enters(el.Terminate)),
    Ruling("TOKEN-11", lambda s: s.trace, _DATA),
    Ruling("TOKEN-11", lambda s: any(n.inputs or n.outputs for n in s.entered)),
    Ruling("TOKEN-12", _reaches_an_inclusive_join),
    Ruling("JOB-3", lambda s: isinstance(s.command, ops.WorkOutcome) and not s.work),
    Ruling("JOB-4", lambda s: s.sends(ops.Expire)),
    Ruling("JOB-5", lambda s: any(not task.job_policy for task in _failed_jobs(s))),
    Ruling("JOB-6", lambda s: _failed_jobs(s) and s.had("retrying")),
    Ruling("JOB-7", _fails_near_a_catcher),
    Ruling("RETRY-4", lambda s: s.after.incidents, ("incident.attempts", "incident.history")),
    Ruling("RETRY-4", _counts_attempts),
    Ruling("RETRY-5", _is_hopeless),
    Ruling("RETRY-7", lambda s: s.had("retrying") or s.took(INCIDENT, "retry"), _STATES),
    Ruling("RETRY-7", lambda s: s.incident and s.incident.state == "retrying"),
    Ruling("RETRY-8", lambda s: s.took(INCIDENT, "succeed"), _STATES),
    Ruling("RETRY-9", lambda s: s.had("retrying") and s.enters(el.Error), _STATES),
    Ruling("RETRY-10", lambda s: s.model.has_several_versions),
    Ruling("BOUNDARY-4", _fires_a_timer_among_rivals),
    Ruling("EVENT-2", lambda s: s.model.has("triggered_by_event"), ("subscriptions",)),
    Ruling("EVENT-2", lambda s: any(getattr(n, "triggered_by_event", False) for n in s.entered)),
    Ruling("EVENT-3", lambda s: s.failed_while("entering")),
    Ruling("EVENT-5", lambda s: s.enters(el.EventGateway)),
    Ruling("EVENT-6", lambda s: s.enters(el.Escalation)),
    Ruling("EVENT-7", lambda s: s.enters(el.Link) or len(s.model.top.start_events[None]) != 1),
    Ruling("EVENT-8", lambda s: any(is_a(n, el.Condition) for n in s.model.all_nodes)),
    Ruling("EVENT-9", lambda s: s.model.has("watches")),
    Ruling("EVENT-10", _routes_an_event),
    Ruling("LEDGER-2", _compensates),
    Ruling("LEDGER-3", lambda s: _compensates(s) and (s.had("resolved") or s.incident)),
    Ruling("LEDGER-4", lambda s: any(s.model.undoes(n.id) for n in s.halted)),
    Ruling("LEDGER-5", lambda s: _compensates(s) and s.before.incidents),
    Ruling("ITER-5", lambda s: s.model.has("loop"), _DATA),
    Ruling("ITER-5", _sizes_a_set),
    Ruling("ITER-6", lambda s: isinstance(s.command, ops.Resolve) and _closes(s, an_ordinal=True)),
    Ruling("ITER-7", lambda s: s.took(ITERATION, "give_up")),
    Ruling("ITER-9", lambda s: any(s.model.loops.keys() & s.model.scopes[n.id] for n in s.halted)),
    Ruling("ITER-12", lambda s: _tests_a_completion_condition(s) and s.after.incidents),
    Ruling("ITER-12", lambda s: s.model.has("completion_condition"), DATA),
    Ruling("SECTION-4", lambda s: s.failed_while("iterating")),
    Ruling("SECTION-5", lambda s: _closes(s, an_ordinal=False)),
    Ruling("SECTION-6", lambda s: s.after.incidents, ("incident.iteration",)),
    Ruling("STORE-4", lambda s: s.sends(ops.Restart)),
    Ruling("STORE-6", lambda s: s.had(*INCIDENT.final), (*_CLOSED, *list(INCIDENTS.columns)[1:])),
    Ruling("ACT-6", lambda s: s.refused, ("rejected",)),
    Ruling("ACT-6", lambda s: s.refused and s.work),
    Ruling("ACT-5", lambda s: s.refused and not isinstance(s.command, ops.WorkOutcome)),
    Ruling("ACT-7", lambda s: s.incident, ("incident.acts",)),
    Ruling("ACT-7", lambda s: s.incident and getattr(s.command, "variables", None)),
    Ruling("ACT-8", _resolves_with_a_way_out),
    Ruling("ACT-9", lambda s: s.sends(ops.GiveUp)),
    Ruling("ACT-10", lambda s: s.had("dead_lettered") and s.took(EXECUTION, "cancel")),
    Ruling("ACT-12", lambda s: getattr(s.command, "compensate", False)),
    Ruling("ACT-13", lambda s: getattr(s.command, "older_than", None) is not None, ("matches",)),
    Ruling("ACT-15", lambda s: getattr(s.command, "state", None), ("matches",)),
    Ruling("FACT-2", lambda s: s.after.incidents, ("facts.all",)),
    Ruling("FACT-3", lambda s: s.after.incidents, ("facts.all",)),
    # Plain BPMN. A gap in it is never blamed on an incident clause.
    Ruling("ITER-10", lambda s: s.enters(el.Error) and s.took(ITERATION, "cancel")),
    Ruling("ITER-11", _tests_a_completion_condition),
    Ruling("BOUNDARY-5", lambda s: s.enters(el.BoundaryEvent), _FLOW),
    Ruling("TOKEN-9", lambda s: s.entered, _FLOW),
)
# fmt: on
