"""Which clauses explain what a command did.

An edge names the clause that licenses it most often, which is not always the one at work: a job is
cancelled by a boundary, but also with its instance. So this looks at what else the step did.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import frozen

from unstuck.invariants.scripted import GOVERNS
from unstuck.models import commands, elements
from unstuck.models.commands import Command
from unstuck.models.elements import Node
from unstuck.models.observation import IncidentView, Observation
from unstuck.spec import INCIDENT
from unstuck.spec.lifecycle import Edge

ORDINARY = "TOKEN-9"
_RAISED_BY = {"job_exhausted": "RAISE-2", "uncaught_error": "RAISE-3", "child_failed": "CALL-1"}
_ONLY_WITH_INCIDENTS = ("STORE-1", "EVENT-1")
# These edges are taken for one reason only.
_PLAIN = {
    "incident": ("schedule", "retry", "fail", "succeed", "resolve", "give_up"),
    "iteration": ("fail", "retry", "resolve", "give_up"),
    "job": ("back_off", "offer", "release"),
}


class Reason(NamedTuple):
    clause: str
    what: str = ""


@frozen
class ObservedStep:
    """One command on an engine that tells its `edges`, and the nodes that it `entered`."""

    command: Command
    before: Observation | None
    seen: Observation
    edges: Sequence[Edge]
    entered: Sequence[Node]

    def reasons(self) -> list[Reason]:
        """Each clause once, from the command's own onward. A step that did nothing has none."""
        if self.seen.rejected is not None:
            return [Reason("ACT-5")]
        found = {clause: Reason(clause) for clause in self._apart_from_edges()}
        for edge in dict.fromkeys(self.edges):
            if (clause := self._clause_of(edge)) and not (clause in found and found[clause].what):
                found[clause] = Reason(clause, f"{edge.lifecycle}: {edge.source} -> {edge.target}")
        return list(found.values()) or ([Reason(ORDINARY)] if self.edges else [])

    def _apart_from_edges(self) -> Iterator[str]:
        compensates = self.command == commands.Cancel(compensate=True)
        own = "ACT-12" if compensates else GOVERNS.get(type(self.command))
        unclosed = any(each.state not in INCIDENT.final for each in self._earlier)
        if own and (unclosed or own not in _ONLY_WITH_INCIDENTS):
            yield own
        gateways = {node.id for node in self.entered if isinstance(node, elements.Gateway)}
        for each in self._raised:
            cause = _RAISED_BY.get(each.cause_class or "", "RAISE-1")
            yield "RAISE-12" if each.node in gateways else cause
        if any(isinstance(getattr(it, "result", None), elements.Terminate) for it in self.entered):
            yield "TOKEN-10"

    def _clause_of(self, edge: Edge) -> str | None:
        match edge.lifecycle, edge.trigger:
            case "incident", "retry" if isinstance(self.command, commands.Retry):
                return "ACT-2"
            case "incident", "overtake":
                return self._overtaken_by(edge)
            case "job", "throw":
                return None if self._child_failed else edge.clause
            case "instance", _ if isinstance(self.command, commands.Corrupt):
                return None
            case "instance", "fail" if self._child_failed:
                return None if self._raised else "CALL-2"
            case "instance", "complete" | "fail":
                return edge.clause if edge.target == self.seen.status else None
        return edge.clause if edge.trigger in _PLAIN.get(edge.lifecycle, ()) else None

    def _overtaken_by(self, edge: Edge) -> str:
        for node in self.entered:
            match node:
                case elements.BoundaryEvent(interrupting=True):
                    caught = edge.source == "retrying" and isinstance(self.command, commands.Throw)
                    return "RETRY-9" if caught else "BOUNDARY-2"
                case elements.StartEvent(interrupting=True) if node.trigger and node.scope:
                    return "EVENT-2"
        return "TOKEN-8"

    @property
    def _earlier(self) -> Sequence[IncidentView]:
        return self.before.incidents if self.before else ()

    @property
    def _raised(self) -> list[IncidentView]:
        attempts = {each.id: each.attempts for each in self._earlier}
        return [each for each in self.seen.incidents if each.attempts != attempts.get(each.id)]

    @property
    def _child_failed(self) -> bool:
        failed = any((each.lifecycle, each.target) == ("instance", "failed") for each in self.edges)
        return failed and self.seen.status != "failed"
