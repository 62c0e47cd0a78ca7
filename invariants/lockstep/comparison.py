"""Running the reference engine beside another, one command at a time."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple, Self

from attrs import evolve

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.lockstep import freedoms, rows
from unstuck.invariants.lockstep.blame import clause_for
from unstuck.invariants.lockstep.known import KnownDifferences
from unstuck.invariants.lockstep.reference_step import ReferenceStep
from unstuck.invariants.lockstep.rows import CONTROL, Difference, Ids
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
        self._fields = rows.ALWAYS_SHOWN | (self._declared - self._known.fields)
        self._ids = Ids(shows_retrying=self._known.bind or "RETRY-7" not in self._known.rulings)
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

    def compare(self, step: Transition, named: set[str | None]) -> list[Violation]:
        """The differences in this step, but for the fields that an invariant has `named`."""
        if isinstance(step.command, Start) and step.accepted and self._runs_the_model:
            self._begin()
            self._candidates = [Candidate(self._reference.fork(), step.before, self._ids)]
        self.was_binding = False
        moves = list(self._translations(step.command, step.before))
        if not 0 < len(moves) <= MAX_CANDIDATES:
            self._candidates = []
            return []
        played = [self._play(*move, step, in_place=len(moves) == 1) for move in moves]
        touched = self._note_what_excuses([each for _, each in played])
        self.was_binding = not (self._is_open or self._excused_by)

        self._ids = self._ids.next_step(_still_out(step.before, step.command, step.after))
        found = [
            list(rows.differences((each.seen, each.ids), (step.after, self._ids), self._fields))
            for each, _ in played
        ]
        distances = [(sum(d.field in CONTROL for d in each), len(each)) for each in found]
        best = distances.index(least := min(distances))
        self._candidates = [played[at][0] for at, far in enumerate(distances) if far == least]
        differing = self._go_on_despite(found[best])
        return [] if self._is_open else self._blame(played[best][1], differing, touched, named)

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
        table, name = rows.WORK if target == "work" else rows.INCIDENTS, getattr(command, target)
        view = next((each for each in table.views(shown) if each.id == name), None)
        for each in self._candidates:
            twins = [_NO_SUCH_ID]  # What is over or unknown is so to the reference too.
            if view:
                row = table.row(view, self._ids, self._fields)
                alike = (it for it in table.views(each.seen) if it.node == view.node)
                twins = [it.id for it in alike if table.row(it, each.ids, self._fields) == row]
            yield from ((each, evolve(command, **{target: id})) for id in twins)  # type: ignore[arg-type]

    def _play(
        self, candidate: Candidate, command: Command, step: Transition, in_place: bool
    ) -> tuple[Candidate, ReferenceStep]:
        reference = candidate.reference if in_place else candidate.reference.fork()
        before, after = candidate.seen, reference.send(command)
        ids = candidate.ids.next_step(_still_out(before, command, after))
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
        if masked := set(fields) - {*CONTROL, "matches"}:
            self._fields -= masked
        for field in (*CONTROL[1:], *rows.DATA):
            if field in fields:
                self._candidates = []
                return [found[fields.index("rejected" if "rejected" in fields else field)]]
        return found

    def _blame(
        self,
        step: ReferenceStep,
        found: list[Difference],
        touched: list[Ruling],
        named: set[str | None],
    ) -> list[Violation]:
        explained = named if named.isdisjoint(CONTROL) else named.union(CONTROL)
        violations = []
        for each in (each for each in found if each.field not in explained):
            reaching = (ruling.clause for ruling in touched if each.field in ruling.fields)
            clause = next(reaching, self._excused_by) or clause_for(step, each)
            where = " at " + ", ".join(f'"{n}"' for n in sorted(each.nodes)) if each.nodes else ""
            message = f"the field {each.field} is not what the reference engine shows{where}"
            violations.append(
                Violation(AGREES, clause, message, each.expected, each.seen, each.field)
            )
        return violations


def _still_out(before: Observation, command: Command, after: Observation) -> list[str]:
    if isinstance(command, Restart):
        return []
    answered = getattr(command, "work", None) if after.rejected is None else None
    return [each.id for each in before.work if each.id != answered]
