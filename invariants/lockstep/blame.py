"""The likeliest clause for a difference that no ruling in doubt explains.

This is a suggestion, by command and field. Only an invariant or a scenario can be sure.
"""

from unstuck.invariants.lockstep.reference_step import ReferenceStep
from unstuck.invariants.lockstep.rows import Difference
from unstuck.invariants.lockstep.rulings import RULINGS
from unstuck.models import commands as ops
from unstuck.models.elements import CallActivity
from unstuck.spec import INCIDENT, INSTANCE, ITERATION, JOB

# The clause that governs a field: where the difference is at an incident, and elsewhere.
_BY_FIELD = {
    "has_incidents": ("TOKEN-6", "TOKEN-6"),
    "logs": ("RAISE-11", "RAISE-11"),
    "facts.all": ("FACT-2", "FACT-2"),
    "uncompensated": ("ACT-12", "ACT-12"),
    "variables": ("RAISE-13", "TOKEN-11"),
    "work.variables": ("RETRY-1", "TOKEN-11"),
    "subscriptions": ("EVENT-1", "BOUNDARY-5"),
    "incident.cause_class": ("RAISE-17", "RAISE-17"),
    "incident.snapshot": ("RAISE-10", "RAISE-10"),
    "incident.retry_at": ("RETRY-3", "RETRY-3"),
    "incident.acts": ("ACT-7", "ACT-7"),
    "incident.closed_by": ("RETRY-8", "RETRY-8"),
    "incident.reason": ("TOKEN-8", "TOKEN-8"),
    **dict.fromkeys(("tokens", "activation", "ordinals", "via"), ("TOKEN-2", "TOKEN-9")),
    "incident.iteration": ("SECTION-1", "SECTION-1"),
    **dict.fromkeys(("token.iteration", "token.live"), ("SECTION-1", "TOKEN-9")),
}
# The clause that governs a command: at top level, and in a child.
_BY_COMMAND = {
    ops.Fail: (None, "CALL-1"),
    ops.Throw: ("RAISE-3", "CALL-2"),
    ops.Expire: ("JOB-4", "JOB-4"),
    ops.Corrupt: ("RAISE-5", "CALL-4"),
    ops.Retry: ("ACT-2", None),
    ops.Query: ("ACT-1", None),
}
_REFUSING = ("RETRY-7", "RAISE-12", "ITER-6", "ACT-8", "SECTION-5", "ACT-12", "EVENT-10")


def clause_for(step: ReferenceStep, difference: Difference) -> str:
    field, command = difference.field, step.command
    at_an_incident = _is_at_an_incident(step, difference)
    if step.refused:
        return _for_a_refusal(step, field)
    if isinstance(command, ops.Restart) and not (at_an_incident and field == "subscriptions"):
        return "STORE-1" if at_an_incident and not field.startswith("work") else "STORE-4"
    if isinstance(command, ops.Query) and command.state:
        return "ACT-15"
    if field.endswith("variables") and step.incident and getattr(command, "variables", None):
        return "ACT-7"
    if field == "variables" and step.took(ITERATION, "complete", "resolve"):
        return "ITER-3"
    if field in _BY_FIELD:
        return _BY_FIELD[field][not at_an_incident]
    if field.startswith("incident.") and field != "incident.closed":
        return "RAISE-7" if step.took(INCIDENT, "fail") else "RAISE-6"
    failed = (step.model.nodes[each.node] for each in step.after.incidents)
    if any(getattr(node, "compensated_by", None) in difference.nodes for node in failed):
        return "LEDGER-1"
    in_a_child = step.work is not None and not step.model.is_top_level(step.work)
    by_command = _BY_COMMAND.get(type(command), (None, None))[in_a_child]
    return by_command or _by_edge(step, field) or ("TOKEN-3" if at_an_incident else "TOKEN-9")


def _is_at_an_incident(step: ReferenceStep, difference: Difference) -> bool:
    """At its node, at a boundary of that, or in a child while a call has one."""
    nodes = step.model.nodes
    held = {each.node for each in step.before.unclosed_incidents + step.after.unclosed_incidents}
    if difference.nodes - nodes.keys():
        return any(isinstance(nodes[node], CallActivity) for node in held)
    hosts = {getattr(nodes[node], "attached_to", node) for node in difference.nodes}
    return bool(held & hosts if hosts else held)


def _for_a_refusal(step: ReferenceStep, field: str) -> str:
    """The contract requires no refusal, so it is the ruling's that the reference refused by."""
    touched = {each.clause for each in RULINGS if not each.fields and each.touches(step)}
    if step.before.status == "active" and (clauses := [c for c in _REFUSING if c in touched]):
        return clauses[0]
    return "ACT-6" if field == "rejected" else "JOB-3" if "JOB-3" in touched else "ACT-5"


def _by_edge(step: ReferenceStep, field: str) -> str | None:
    """By a boundary that fired during an incident, or else the most telling edge taken."""
    hosts = {getattr(node, "attached_to", None) for node in step.entered}
    if field != "incidents" and any(it.node in hosts for it in step.before.unclosed_incidents):
        return "BOUNDARY-1" if step.sends(ops.Advance) else "EVENT-1"
    telling = [
        *(
            each
            for each in step.edges(INSTANCE, "compensate", "terminate")
            if step.sends(ops.Cancel)
        ),
        *step.edges(JOB, "back_off"),
        *(each for each in step.trace if each.edge.lifecycle == INCIDENT.name),
        *step.edges(JOB, "offer"),
        *step.edges(INSTANCE, "fail"),
    ]
    return telling[0].edge.clause if telling else "RAISE-1" if field == "incidents" else None
