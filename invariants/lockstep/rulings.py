"""For each clause that is not required: which steps of the reference rest on it, and how far.

If an engine is known to differ on such a clause, a difference within its reach counts against that
clause alone. So each predicate should be as narrow as it can be while it stays sure.
"""

from collections.abc import Callable
from typing import NamedTuple

from unstuck.invariants.lockstep.reference_step import ReferenceStep, is_a
from unstuck.invariants.lockstep.rows import CONTROL, DATA, INCIDENTS
from unstuck.models import commands
from unstuck.models import elements as bpmn
from unstuck.models.scenario.selectors import ordinal_of
from unstuck.spec import EXECUTION, INCIDENT, INSTANCE, ITERATION, JOB


class Ruling(NamedTuple):
    """It reaches these `fields` of a step that it `touches`, or with none, the rest of the run."""

    clause: str
    touches: Callable[[ReferenceStep], object]
    fields: tuple[str, ...] = ()


_RECORD = (*list(INCIDENTS.columns)[1:], "incident.closed_by", "incident.reason")
_STATES = ("incidents", "incident.closed", "incident.closed_by", "incident.reason")
_SHOWN_STATES = (*_STATES, "has_incidents", "tokens", "token.live", "facts.all", "matches")
_SEEN_DATA = (*DATA, "incident.snapshot")
_TOKEN_FLOW = (*CONTROL, *_SHOWN_STATES, "token.iteration", "subscriptions", "logs", *_SEEN_DATA)


def always(step: ReferenceStep) -> bool:
    return True


def sends(*kinds: type) -> Callable[[ReferenceStep], bool]:
    return lambda step: isinstance(step.command, kinds) and not step.refused


def enters(kind: type) -> Callable[[ReferenceStep], bool]:
    return lambda step: step.enters(kind)


def fails_while(phase: str) -> Callable[[ReferenceStep], bool]:
    return lambda step: any(
        each.phase == phase and not isinstance(each.node, bpmn.ExclusiveGateway)
        for each in step.failed
    )


def _fails_at_a_gateway(step: ReferenceStep) -> bool:
    return any(isinstance(each.node, bpmn.Gateway) for each in step.failed)


def _picks_among_error_boundaries(step: ReferenceStep) -> bool:
    hosts = [n.attached_to for n in step.entered if isinstance(n, bpmn.BoundaryEvent)]
    catchers = [n for n in step.model.all_nodes if getattr(n, "attached_to", None) in hosts]
    return sum(is_a(node, bpmn.Error) for node in catchers) > 1


def _rules_on_a_child(step: ReferenceStep) -> bool:
    ends = step.edges(INSTANCE, "terminate")
    return (
        any(each.process != step.model.top.id for each in ends)
        or any(f.phase == "entering" and is_a(f.node, bpmn.CallActivity) for f in step.failed)
        or (isinstance(step.command, commands.Corrupt) and step.work is not None)
        or step.model.has_several_versions
    )


def _returns_with_an_error(step: ReferenceStep) -> bool:
    calls = (getattr(node, "returns_on_error", False) for node in step.model.all_nodes)
    return bool(step.took(INSTANCE, "fail")) and any(calls)


def _cancels_from_outside(step: ReferenceStep) -> bool:
    ends = step.edges(INSTANCE, "terminate", "fail", "compensate")
    if any(each.process == step.model.top.id for each in ends):
        return True
    return any(
        node.scope or step.enters(bpmn.SubProcess) for node in step.took(INCIDENT, "overtake")
    )


def _maps_data(step: ReferenceStep) -> bool:
    return any(node.inputs or node.outputs for node in step.entered)


def _enters_an_inclusive_join(step: ReferenceStep) -> bool:
    joins = (p.inclusive_joins.values() for p in step.model.processes.values())
    names = {name for scopes in joins for scope in scopes for name in scope}
    return any(node.id in names for node in step.entered)


def _is_stale(step: ReferenceStep) -> bool:
    return isinstance(step.command, commands.WorkOutcome) and step.work is None


def _spends_a_default_budget(step: ReferenceStep) -> bool:
    jobs = step.took(JOB, "back_off", "exhaust")
    return any(isinstance(n, bpmn.Task) and n.mode == "job" and not n.job_policy for n in jobs)


def _spends_a_retried_jobs_budget(step: ReferenceStep) -> bool:
    retried = {each.node for each in step.had("retrying")}
    jobs = step.took(JOB, "back_off", "exhaust")
    return any(getattr(node, "mode", "") == "job" and node.id in retried for node in jobs)


def _fails_within_reach_of_a_catcher(step: ReferenceStep) -> bool:
    catchers = (step.model.catchers(node.id) for node in step.halted)
    return bool(step.halted) and (any(catchers) or step.model.may_intercept_a_childs_error)


def _counts_attempts(step: ReferenceStep) -> bool:
    """A policy's first retry of an in-process task is required, and all else is counted."""
    if step.incident and step.incident.state == "retry_scheduled":
        return True
    again = step.took(INCIDENT, "fail")
    return any(
        step.model.incident_policy(node.id).retries
        for node in step.halted
        if node in again
        or not isinstance(node, bpmn.Activity)
        or getattr(node, "mode", "") == "job"
    )


def _is_hopeless(step: ReferenceStep) -> bool:
    if isinstance(step.command, commands.Fail) and not step.command.retryable:
        return not step.refused
    thrown = isinstance(step.command, commands.Throw) or step.enters(bpmn.Error)
    return thrown and bool(step.halted)


def _shows_a_retry(step: ReferenceStep) -> bool:
    return bool(step.had("retrying") or step.took(INCIDENT, "retry"))


def _overtakes_a_retry(step: ReferenceStep) -> bool:
    overtaken = step.edges(INCIDENT, "overtake")
    return step.enters(bpmn.Error) and any(each.edge.source == "retrying" for each in overtaken)


def _has(kind: type) -> Callable[[ReferenceStep], bool]:
    return lambda step: any(is_a(node, kind) for node in step.model.all_nodes)


def _watches_variables(step: ReferenceStep) -> bool:
    triggers = (getattr(node, "trigger", None) for node in step.model.all_nodes)
    return any(getattr(trigger, "watches", None) for trigger in triggers)


def _has_event_sub_processes(step: ReferenceStep) -> bool:
    return any(getattr(node, "triggered_by_event", False) for node in step.model.all_nodes)


def _starts_an_event_sub_process(step: ReferenceStep) -> bool:
    return any(getattr(node, "triggered_by_event", False) for node in step.entered)


def _chooses_a_way_in(step: ReferenceStep) -> bool:
    several = len(step.model.top.start_events[None]) != 1
    return step.enters(bpmn.Link) or (several and isinstance(step.command, commands.Start))


def _routes_an_event(step: ReferenceStep) -> bool:
    command = step.command
    if not isinstance(command, commands.SendMessage | commands.SendSignal):
        return any(isinstance(getattr(n, "result", None), bpmn.Signal) for n in step.entered)
    receivers = sum(each.name == command.name for each in step.before.subscriptions or ())
    return receivers != 1 or step.refused


def _compensates(step: ReferenceStep) -> bool:
    return step.enters(bpmn.Compensate) or bool(step.took(INSTANCE, "compensate"))


def _fails_in_a_handler(step: ReferenceStep) -> bool:
    failed = (each.node for each in step.failed)
    return any(
        step.model.undoes(n.id) if n.id in step.model.nodes else getattr(n, "for_compensation", 0)
        for n in failed
    )


def _sizes_a_set(step: ReferenceStep) -> bool:
    """A set that is empty or a loop, or whose collection or count is changed while it runs."""
    begun, ended = step.took(EXECUTION, "iterate"), step.took(EXECUTION, "finish")
    if any(isinstance(node.loop, bpmn.StandardLoop) or node in ended for node in begun):  # type: ignore[attr-defined]
        return True
    loops = (getattr(node, "loop", None) for node in step.model.all_nodes)
    sizes = [str(e.collection or e.count) for e in loops if isinstance(e, bpmn.MultiInstance)]
    written = getattr(step.command, "variables", {}) if step.before.tokens else {}
    return any(name in size for name in written for size in sizes)


def _acts_on_an_ordinal(step: ReferenceStep) -> bool:
    incident = step.incident
    return bool(incident and incident.node in step.model.loops and ordinal_of(incident) is not None)


def _resolves_an_ordinal(step: ReferenceStep) -> bool:
    return isinstance(step.command, commands.Resolve) and _acts_on_an_ordinal(step)


def _closes_an_activitys_own(step: ReferenceStep) -> bool:
    if not (step.incident and isinstance(step.command, commands.Resolve | commands.GiveUp)):
        return False
    return step.incident.node in step.model.loops and not _acts_on_an_ordinal(step)


def _fails_in_an_iterated_scope(step: ReferenceStep) -> bool:
    scopes = (scope for node in step.halted for scope in step.model.scopes[node.id])
    return any(scope in step.model.loops for scope in scopes)


def _tests_a_completion_condition(step: ReferenceStep) -> bool:
    loops = (getattr(node, "loop", None) for node in step.took(ITERATION, "complete", "resolve"))
    return any(getattr(loop, "completion_condition", None) for loop in loops)


def _resolves_with_a_way_out(step: ReferenceStep) -> bool:
    if not (step.incident and isinstance(step.command, commands.Resolve)):
        return False
    node = step.incident.node
    return bool(step.model.nodes[node].outputs) or step.model.chooses_a_flow(node)


def _asks(part: str) -> Callable[[ReferenceStep], bool]:
    return lambda step: (
        isinstance(q := step.command, commands.Query) and getattr(q, part) is not None
    )


# fmt: off
RULINGS = (
    Ruling("RAISE-12", _fails_at_a_gateway),
    Ruling("RAISE-14", fails_while("entering")),
    Ruling("RAISE-15", _picks_among_error_boundaries),
    Ruling("RAISE-16", lambda step: len(step.trace) > 10_000),
    Ruling("RAISE-17", always, ("incident.cause_class",)),
    Ruling("RAISE-17", _asks("cause_class"), ("matches",)),
    Ruling("RAISE-18", lambda step: step.halted, ("incident.snapshot",)),
    Ruling("RAISE-19", fails_while("leaving")),
    Ruling("CALL-4", _rules_on_a_child),
    Ruling("CALL-5", _returns_with_an_error),
    Ruling("TOKEN-8", _cancels_from_outside, (*_SHOWN_STATES, "work", "subscriptions")),
    Ruling("TOKEN-10", enters(bpmn.Terminate)),
    Ruling("TOKEN-11", always, _SEEN_DATA),
    Ruling("TOKEN-11", _maps_data),
    Ruling("TOKEN-12", _enters_an_inclusive_join),
    Ruling("JOB-3", _is_stale),
    Ruling("JOB-4", sends(commands.Expire)),
    Ruling("JOB-5", _spends_a_default_budget),
    Ruling("JOB-6", _spends_a_retried_jobs_budget),
    Ruling("JOB-7", _fails_within_reach_of_a_catcher),
    Ruling("RETRY-4", always, ("incident.attempts", "incident.history")),
    Ruling("RETRY-4", _counts_attempts),
    Ruling("RETRY-5", _is_hopeless),
    Ruling("RETRY-7", _shows_a_retry, _SHOWN_STATES),
    Ruling("RETRY-7", lambda step: step.incident and step.incident.state == "retrying"),
    Ruling("RETRY-8", lambda step: step.took(INCIDENT, "succeed"), _SHOWN_STATES),
    Ruling("RETRY-9", _overtakes_a_retry, _SHOWN_STATES),
    Ruling("RETRY-10", lambda step: step.model.has_several_versions),
    Ruling("BOUNDARY-4", lambda step: step.enters(bpmn.Timer) and step.trace[-1].concurrent),
    Ruling("EVENT-2", _has_event_sub_processes, ("subscriptions",)),
    Ruling("EVENT-2", _starts_an_event_sub_process),
    Ruling("EVENT-3", fails_while("entering")),
    Ruling("EVENT-5", enters(bpmn.EventGateway)),
    Ruling("EVENT-6", enters(bpmn.Escalation)),
    Ruling("EVENT-7", _chooses_a_way_in),
    Ruling("EVENT-8", _has(bpmn.Condition)),
    Ruling("EVENT-9", _watches_variables),
    Ruling("EVENT-10", _routes_an_event),
    Ruling("LEDGER-2", _compensates),
    Ruling("LEDGER-3", lambda step: _compensates(step) and (step.had("resolved") or step.incident)),
    Ruling("LEDGER-4", _fails_in_a_handler),
    Ruling("LEDGER-5", lambda step: _compensates(step) and step.before.incidents),
    Ruling("ITER-5", lambda step: step.model.loops, _SEEN_DATA),
    Ruling("ITER-5", _sizes_a_set),
    Ruling("ITER-6", _resolves_an_ordinal),
    Ruling("ITER-7", lambda step: step.took(ITERATION, "give_up")),
    Ruling("ITER-9", _fails_in_an_iterated_scope),
    Ruling("ITER-12", lambda step: _tests_a_completion_condition(step) and step.after.incidents),
    Ruling("ITER-12", lambda step: step.model.loops, DATA),
    Ruling("SECTION-4", fails_while("iterating")),
    Ruling("SECTION-5", _closes_an_activitys_own),
    Ruling("SECTION-6", always, ("incident.iteration",)),
    Ruling("STORE-4", sends(commands.Restart)),
    Ruling("STORE-6", lambda step: step.had(*INCIDENT.final), (*_STATES[1:], *_RECORD)),
    Ruling("ACT-6", lambda step: step.refused, ("rejected",)),
    Ruling("ACT-6", lambda step: step.refused and step.work),
    Ruling("ACT-5", lambda step: step.refused and not _is_stale(step)),
    Ruling("ACT-7", always, ("incident.acts",)),
    Ruling("ACT-7", lambda step: step.incident and getattr(step.command, "variables", None)),
    Ruling("ACT-8", _resolves_with_a_way_out),
    Ruling("ACT-9", sends(commands.GiveUp)),
    Ruling("ACT-10", lambda step: step.had("dead_lettered") and step.took(EXECUTION, "cancel")),
    Ruling("ACT-12", lambda step: getattr(step.command, "compensate", False)),
    Ruling("ACT-13", _asks("older_than"), ("matches",)),
    Ruling("ACT-15", lambda step: _asks("state")(step) or step.had(*INCIDENT.final), ("matches",)),
    Ruling("FACT-2", always, ("facts.all",)),
    Ruling("FACT-3", always, ("facts.all",)),
    # Plain BPMN. A gap in it is never blamed on an incident clause.
    Ruling("ITER-10", lambda step: step.enters(bpmn.Error) and step.took(ITERATION, "cancel")),
    Ruling("ITER-11", _tests_a_completion_condition),
    Ruling("BOUNDARY-5", enters(bpmn.BoundaryEvent), _TOKEN_FLOW),
    Ruling("TOKEN-9", lambda step: step.entered, _TOKEN_FLOW),
)
# fmt: on
