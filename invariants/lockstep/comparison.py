"""Running the reference engine beside another, one command at a time."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple, Self

from attrs import evolve

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.lockstep import freedoms
from unstuck.invariants.lockstep.blame import clause_for
from unstuck.invariants.lockstep.known import KnownDifferences
from unstuck.invariants.lockstep.reference_step import ReferenceStep
from unstuck.invariants.lockstep.rows import (
    ALWAYS_SHOWN,
    CONTROL,
    DATA,
    INCIDENTS,
    WORK,
    Difference,
    Ids,
    differences,
    row_of,
    rows_of,
)
from unstuck.invariants.lockstep.rulings import RULINGS, Ruling
from unstuck.invariants.predicates import Violation
from unstuck.invariants.transition import Transition
from unstuck.models.commands import Command, Load, Restart, Start
from unstuck.models.observation import Observation
from unstuck.models.scenario.selectors import target_of

AGREES = "agrees_with_the_reference"

# Twins that nothing shown tells apart multiply the states that the reference may be in.
MAX_CANDIDATES = 24
_NO_SUCH_ID = "no-such-id"
_NOTHING = Observation(None, 0, "active", (), ())


class Candidate(NamedTuple):
    """A state of the reference that agrees with all that the engine has shown."""

    reference: Explorable
    seen: Observation
    ids: Ids


class LockStep:
    """A step is *binding* if a difference in it could count against a required clause."""

    def __init__(
        self, reference: Explorable, declared: frozenset[str], known: KnownDifferences
    ) -> None:
        self._reference, self._declared, self._known = reference, declared, known
        self._runs_the_model = True
        self._candidates: list[Candidate] = []
        self.was_binding = False
        self._begin()

    def _begin(self) -> None:
        self._fields = ALWAYS_SHOWN | (self._declared - self._known.fields)
        self._ids = Ids()
        self._ids.shows_retrying = "RETRY-7" not in self._known.rulings
        self._is_open = False  # whether a freedom lets the engine be in another state
        self._excused_by: str | None = None  # the last ruling in doubt that reaches this far

    @property
    def is_following(self) -> bool:
        return bool(self._candidates)

    def load(self, load: Load) -> None:
        # The candidates are forks, and forks share their models.
        if self._reference.load(load).rejected is not None:
            self._runs_the_model, self._candidates = False, []

    def next_deadline(self) -> float | None:
        deadlines = (each.reference.next_deadline() for each in self._candidates)
        return min((due for due in deadlines if due is not None), default=None)

    def fork(self) -> Self:
        twin = copy(self)
        twin._candidates = [c._replace(reference=c.reference.fork()) for c in self._candidates]
        return twin

    def compare(self, step: Transition, named: list[Violation]) -> list[Violation]:
        """The differences in this step, but for those that an invariant has `named` already."""
        if isinstance(step.command, Start) and step.accepted and self._runs_the_model:
            self._begin()
            self._candidates = [Candidate(self._reference.fork(), _NOTHING, self._ids)]
        self.was_binding = False
        moves = list(self._translations(step.command, step.before))
        if not 0 < len(moves) <= MAX_CANDIDATES:
            self._candidates = []
            return []
        played = [self._play(*move, step, in_place=len(moves) == 1) for move in moves]
        touched = self._note_what_excuses([each for _, each in played])
        self.was_binding = not (self._is_open or self._excused_by)

        self._ids = self._ids.next_step(_still_out(step.before, step.command, step.after))
        seen = rows_of(step.after, self._ids, self._fields)
        found = [
            list(differences(rows_of(each.seen, each.ids, self._fields), seen, self._fields))
            for each, _ in played
        ]
        best = min(range(len(found)), key=lambda at: _distance(found[at]))
        self._candidates = [
            each
            for (each, _), differing in zip(played, found, strict=True)
            if _distance(differing) == _distance(found[best])
        ]
        if not found[best]:
            return []
        return self._report(played[best][1], self._go_on_despite(found[best]), touched, named)

    def avoids(self, command: Command, last: Transition) -> bool:
        rulings = [each for each in self._in_doubt() if not each.fields]
        if not rulings or self._is_open or self._excused_by or isinstance(command, Start):
            return False
        for candidate, translated in self._translations(command, last.after):
            step = self._play(candidate, translated, last, in_place=False)[1]
            return any(ruling.touches(step) for ruling in rulings)
        return False

    def _translations(
        self, command: Command, shown: Observation
    ) -> Iterator[tuple[Candidate, Command]]:
        """The command in the reference's ids: once for each twin of what it names."""
        target = target_of(command)
        if target is None:
            yield from ((each, command) for each in self._candidates)
            return
        table, name = WORK if target == "work" else INCIDENTS, getattr(command, target)
        view = next((each for each in table.views(shown) if each.id == name), None)
        row = view and self._candidates and row_of(table, view, self._ids, self._fields)
        for each in self._candidates:
            twins = (
                twin.id
                for twin in table.views(each.seen)
                if twin.node == view.node and row_of(table, twin, each.ids, self._fields) == row
            ) if view else [_NO_SUCH_ID]  # fmt: skip
            yield from ((each, evolve(command, **{target: id})) for id in twins)  # type: ignore[arg-type]

    def _play(
        self, candidate: Candidate, command: Command, step: Transition, in_place: bool
    ) -> tuple[Candidate, ReferenceStep]:
        reference = candidate.reference if in_place else candidate.reference.fork()
        before, after = candidate.seen, reference.send(command)
        ids = candidate.ids.next_step(_still_out(before, command, after))
        if after.matches and "incident.closed" not in self._declared:
            unclosed = {each.id for each in after.unclosed_incidents}
            after.matches = tuple(each for each in after.matches if each in unclosed)
        played = ReferenceStep(before, command, after, reference.trace, step.model)
        return Candidate(reference, after, ids), played

    def _in_doubt(self) -> list[Ruling]:
        doubted = self._known.rulings
        return [each for each in RULINGS if each.clause in doubted] if doubted else []

    def _note_what_excuses(self, steps: list[ReferenceStep]) -> list[Ruling]:
        """Note the freedoms, and the rulings in doubt that these steps touch."""
        for step in steps:
            self._is_open = self._is_open or freedoms.leaves_the_run_open(step)
            if fields := freedoms.fields_left_open(step):
                self._fields -= fields
        touched = [each for each in self._in_doubt() if any(map(each.touches, steps))]
        self._excused_by = next((r.clause for r in touched if not r.fields), self._excused_by)
        return touched

    def _go_on_despite(self, found: list[Difference]) -> list[Difference]:
        """Mask the fields that only show the state. If the state differs, stop there."""
        fields = [each.field for each in found]
        self._fields -= set(fields) - {*CONTROL, "matches"}
        for field in (*CONTROL[1:], *DATA):
            if field in fields:
                self._candidates = []
                return [found[fields.index("rejected" if "rejected" in fields else field)]]
        return found

    def _report(
        self,
        step: ReferenceStep,
        found: list[Difference],
        touched: list[Ruling],
        named: list[Violation],
    ) -> list[Violation]:
        if self._is_open:
            return []
        explained = {each.field for each in named}
        if not explained.isdisjoint(CONTROL):
            explained.update(CONTROL)
        violations = []
        for each in found:
            if each.field not in explained:
                reaching = (ruling.clause for ruling in touched if each.field in ruling.fields)
                clause = next(reaching, self._excused_by) or clause_for(step, each)
                violations.append(_violation(clause, each))
        return violations


def _violation(clause: str, difference: Difference) -> Violation:
    field, expected, seen, nodes = difference
    where = " at " + ", ".join(f'"{node}"' for node in sorted(nodes)) if nodes else ""
    message = f"the field {field} is not what the reference engine shows{where}"
    return Violation(AGREES, clause, message, expected, seen, field)


def _still_out(before: Observation, command: Command, after: Observation) -> list[str]:
    if isinstance(command, Restart):
        return []
    answered = getattr(command, "work", None) if after.rejected is None else None
    return [each.id for each in before.work if each.id != answered]


def _distance(found: list[Difference]) -> tuple[int, int]:
    return sum(each.field in CONTROL for each in found), len(found)
