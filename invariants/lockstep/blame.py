"""The likeliest clause for a difference that no ruling in doubt explains.

This is a suggestion, by command and field. Only an invariant or a scenario can be sure.
"""

from unstuck.invariants.lockstep.reference_step import ReferenceStep
from unstuck.invariants.lockstep.rows import Difference
from unstuck.invariants.lockstep.rulings import RULINGS
from unstuck.models import commands
from unstuck.models import elements as bpmn
from unstuck.spec import INCIDENT, INSTANCE, ITERATION, JOB

# The fields that one clause governs, whatever the command.
_BY_FIELD = {
    "has_incidents": "TOKEN-6",
    "incident.cause_class": "RAISE-17",
    "incident.retry_at": "RETRY-3",
    "incident.iteration": "SECTION-1",
    "incident.acts": "ACT-7",
    "incident.closed_by": "RETRY-8",
    "incident.reason": "TOKEN-8",
    "facts.all": "FACT-2",
    "logs": "RAISE-11",
    "uncompensated": "ACT-12",
    "now": "TOKEN-9",
}
_BY_COMMAND = {
    commands.Expire: "JOB-4",
    commands.Corrupt: "RAISE-5",
    commands.Resolve: "ACT-3",
    commands.GiveUp: "ACT-4",
}


def clause_for(step: ReferenceStep, difference: Difference) -> str:
    field = difference.field
    incidents = step.before.unclosed_incidents + step.after.unclosed_incidents
    at_an_incident = any(each.node in difference.nodes for each in incidents)
    if step.refused:
        return _for_a_refusal(step, field)
    if isinstance(step.command, commands.Restart):
        kept = at_an_incident or (incidents and not difference.nodes)
        return "STORE-1" if kept and not field.startswith("work") else "STORE-4"
    if field in _BY_FIELD:
        return _BY_FIELD[field]
    match field.partition("."):
        case ("matches", _, _):
            by_state = getattr(step.command, "state", None) or step.had(*INCIDENT.final)
            return "ACT-15" if by_state else "ACT-1"
        case ("incident", _, "snapshot"):
            return "RAISE-10" if step.halted else "RAISE-9"
        case ("incident", _, "causes") if step.took(INSTANCE, "fail"):
            return "CALL-1"
        case ("incident", _, part) if part != "closed":
            return "RAISE-7" if step.took(INCIDENT, "fail") else "RAISE-6"
        case ("tokens" | "activation" | "ordinals" | "via", _, _):
            return "TOKEN-2" if at_an_incident else "TOKEN-9"
        case ("token", _, _):
            return "SECTION-1" if at_an_incident else "TOKEN-9"
        case ("subscriptions", _, _):
            return _for_subscriptions(step, difference)
        case ("variables", _, _) | ("work", _, "variables"):
            return _for_data(step, field, at_an_incident)
    return _for_an_outcome(step, difference) or _for_what_followed(step, difference, at_an_incident)


def _for_a_refusal(step: ReferenceStep, field: str) -> str:
    """The contract requires no refusal, so it is the ruling's that the reference refused by."""
    refusing = ("RETRY-7", "RAISE-12", "ITER-6", "ACT-8", "ACT-12", "EVENT-10", "SECTION-5")
    if step.incident and isinstance(step.model.nodes[step.incident.node], bpmn.Gateway):
        return "RAISE-12"
    touched = (
        r.clause for r in RULINGS if r.clause in refusing and not r.fields and r.touches(step)
    )
    if step.before.status == "active" and (clause := next(touched, None)):
        return clause
    if field == "rejected":
        return "ACT-6"
    return "JOB-3" if isinstance(step.command, commands.WorkOutcome) else "ACT-5"


def _for_subscriptions(step: ReferenceStep, difference: Difference) -> str:
    hosts = {getattr(step.model.nodes.get(node), "attached_to", None) for node in difference.nodes}
    if not any(each.node in hosts for each in step.after.unclosed_incidents):
        return "BOUNDARY-5" if hosts != {None} else "TOKEN-9"
    return "EVENT-4" if step.took(INCIDENT, "retry") else "EVENT-1"


def _for_data(step: ReferenceStep, field: str, at_an_incident: bool) -> str:
    if step.incident and getattr(step.command, "variables", None):
        return "ACT-7"
    if field == "work.variables" and at_an_incident:
        return "ITER-2" if step.took(ITERATION, "retry") else "RETRY-1"
    loops = (getattr(node, "loop", None) for node in step.took(ITERATION, "complete", "resolve"))
    if field == "variables" and any(getattr(loop, "output_collection", None) for loop in loops):
        return "ITER-3"
    return "RAISE-13" if field == "variables" and step.halted else "TOKEN-11"


def _for_an_outcome(step: ReferenceStep, difference: Difference) -> str | None:
    in_a_child = step.work is not None and not step.model.is_top_level(step.work)
    match step.command:
        case commands.Fail() if in_a_child:
            return "CALL-1"
        case commands.Fail() if step.took(JOB, "back_off"):
            return "JOB-2" if difference.field == "work" else "JOB-1"
        case commands.Throw():
            return "CALL-2" if in_a_child else "RAISE-3"
        case commands.Retry() if step.incident:
            if isinstance(step.model.nodes[step.incident.node], bpmn.CallActivity):
                return "CALL-3"
            return "ITER-2" if step.took(ITERATION, "retry") else "ACT-2"
        case commands.Cancel(compensate):
            ended = difference.field in ("status", "rejected")
            return "ACT-12" if compensate else "ACT-11" if ended else "TOKEN-8"
    return _BY_COMMAND.get(type(step.command))


def _for_what_followed(step: ReferenceStep, difference: Difference, at_an_incident: bool) -> str:
    """By the most telling thing that the reference did, or else by where the difference is."""
    hosts = {getattr(node, "attached_to", None) for node in step.entered}
    if any(each.node in hosts for each in step.before.unclosed_incidents):
        if difference.field != "work" and step.took(INCIDENT, "overtake"):
            return "BOUNDARY-2"
        return "BOUNDARY-1" if isinstance(step.command, commands.Advance) else "EVENT-1"
    if step.took(INCIDENT, "overtake"):
        return "TOKEN-8"
    if step.took(INCIDENT, "retry", "schedule"):
        return "RETRY-3"
    if step.took(INCIDENT, "fail"):
        return "RAISE-7"
    if step.halted:
        if step.took(INSTANCE, "fail"):
            return "CALL-1"
        if step.took(ITERATION, "fail") and difference.field != "incidents":
            return "ITER-1"
        return "RAISE-2" if getattr(step.halted[0], "mode", "") == "job" else "RAISE-1"
    if step.after.status == "failed":
        return "RAISE-4"
    if step.took(JOB, "offer"):
        return "JOB-2"
    if step.took(INCIDENT, "succeed"):
        return "RETRY-8" if difference.field.startswith("incident") else "TOKEN-9"
    if at_an_incident:
        return "TOKEN-3"
    if difference.field == "incidents":
        return "RAISE-1"
    return (
        "TOKEN-5" if difference.field == "status" and step.after.unclosed_incidents else "TOKEN-9"
    )
