"""The judge of one engine's runs on one set of models."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple, Self

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.judge import properties  # noqa: F401  (it fills the registry)
from unstuck.invariants.judge.bookkeeping import forget, keep_books
from unstuck.invariants.judge.books import NEVER, Books, Untouched
from unstuck.invariants.judge.change import Setting
from unstuck.invariants.judge.data import Names
from unstuck.invariants.judge.forecast import Forecaster
from unstuck.invariants.judge.known import KnownDifferences
from unstuck.invariants.judge.registry import INVARIANTS, Check, Invariant, Violation
from unstuck.invariants.judge.sight import Sight
from unstuck.invariants.judge.sites import Atlas
from unstuck.invariants.judge.step import Step
from unstuck.models.commands import Command, Load, Start
from unstuck.models.observation import Greeting, Observation
from unstuck.spec.clauses import CLAUSES

# The books can follow an engine that differs on these. After a difference on any other chosen
# clause they cannot say what it should do next, so the run judges only what is unconditional.
_FOLLOWED_CLAUSES = """RAISE-10 TOKEN-11 JOB-4 JOB-5 JOB-6 RETRY-4 RETRY-7 RETRY-8 RETRY-9
BOUNDARY-4 SECTION-6 STORE-6 ACT-6 ACT-13 FACT-2"""
FOLLOWED = frozenset(_FOLLOWED_CLAUSES.split())
_UNCONDITIONAL = {each.name for each in INVARIANTS if each.unconditional}


class _Court(NamedTuple):
    """What is worked out once for a top-level process."""

    setting: Setting
    forecaster: Forecaster
    invariants: list[Invariant]
    checks: dict[tuple[type, bool, bool, bool, bool], list[tuple[str, Check]]]


class Judge:
    """Show it each command with its answer, in order.

    `applied` counts how often each invariant's premise was met, by clause. Forks share it.
    """

    def __init__(
        self,
        load: Load,
        greeting: Greeting,
        reference: Explorable | None = None,
        known: KnownDifferences | None = None,
    ) -> None:
        self.known = known or KnownDifferences()
        self.steps = self.compared = 0
        self.applied: Counter[tuple[str, str]] = Counter()
        self.fields = greeting.fields
        self.processes = {process.id: process for process in load.processes}
        self.books = Books(engine_policy=load.incident_policy)
        self.sight: Sight | None = None
        self._courts: dict[str, _Court] = {}
        self._court: _Court | None = None

    def load(self, load: Load) -> None:
        """Note a load that the engine has accepted since the judge was made."""
        changed = {each.id for each in load.processes if self.processes.get(each.id) != each}
        self.books = self.books._replace(engine_policy=load.incident_policy, reloaded=True)
        if changed:
            self.processes = self.processes | {process.id: process for process in load.processes}
            self._courts = {}
            if self._court and self._court.setting.atlas.calls:
                self.books = self.books._replace(blind=True)

    def observe(self, command: Command, observation: Observation) -> list[Violation]:
        """What this answer breaks, the most specific first."""
        self.steps += 1
        step = self.follow(command, observation)
        if step is None or self._court is None:
            return []
        books, checks = step.books, self._court.checks
        step.applied, step.violations = self.applied, []
        incidents = bool(observation.incidents or step.before.incidents or books.dead_letters)
        occasion = type(command), step.effective, bool(step.raises), incidents, books.differed
        if occasion not in checks:
            checks[occasion] = _checks_for(self._court.invariants, *occasion)
        for step.invariant, check in checks[occasion]:
            check(step)
        return self._conclude(step.violations) if step.violations else []

    def follow(self, command: Command, observation: Observation) -> Step | None:
        """Only keep the books. That is enough for an answer that has passed before."""
        if isinstance(command, Start) and observation.rejected is None:
            self._begin(command)
        if self._court is None or self.sight is None:
            return None
        step = Step(self._court.setting, self.books, self.sight, command, Sight(observation))
        step.foresee(self._court.forecaster)
        keep_books(step)
        self.books, self.sight = step.next, step.after
        return step

    def avoids(self, command: Command) -> bool:
        """Whether this command would touch a ruling in doubt, and so end the comparison."""
        return False

    def fork(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def next_deadline(self) -> float | None:
        """When, by the judge's own books, a timer, a job or a retry next falls due."""
        books = self.books
        times = [each.due for each in books.holders]
        times += [alarm.due for stay in books.stays.values() for alarm in stay.alarms]
        return min((due for due in times if due is not None and due != NEVER), default=None)

    def key(self) -> Hashable:
        """Equal for two judges that will give the same verdicts on the same engine's state."""
        return self.books.key(self.sight.now if self.sight else 0)

    def _begin(self, start: Start) -> None:
        if start.process in self.processes and start.process not in self._courts:
            self._courts[start.process] = self._convene(start.process)
        self._court = self._courts.get(start.process)
        root = start.variables if "variables" in self.fields else None
        untouched = Untouched(start.variables) if root is None else None
        self.books = Books(untouched=untouched, engine_policy=self.books.engine_policy)
        self.sight = Sight(Observation(None, 0, "active", (), (), variables=root))

    def _convene(self, process: str) -> _Court:
        atlas = Atlas(self.processes, self.processes[process])
        relevant = [
            each
            for each in INVARIANTS
            if each.needs <= self.fields and each.about in (None, *atlas.features)
        ]
        setting = Setting(atlas, Names(self.processes.values()), self.fields)
        return _Court(setting, Forecaster(atlas), relevant, {})

    def _conclude(self, violations: list[Violation]) -> list[Violation]:
        chosen = {each.clause for each in violations if CLAUSES[each.clause].level == "chosen"}
        if not all(each.clause in FOLLOWED for each in violations):
            self.books = forget(self.books)
        # As the catch-all for a surprise, TOKEN-9 adds nothing to a more exact clause.
        if any(each.clause not in (*chosen, "TOKEN-9") for each in violations):
            violations = [
                v
                for v in violations
                if v.clause != "TOKEN-9" or v.invariant == "a_released_token_arrives"
            ]
        if chosen <= FOLLOWED:
            return violations
        self.books = self.books._replace(differed=True)
        return [
            each for each in violations if each.clause in chosen or each.invariant in _UNCONDITIONAL
        ]


def _checks_for(
    invariants: list[Invariant],
    kind: type,
    effective: bool,
    raises: bool,
    incidents: bool,
    differed: bool,
) -> list[tuple[str, Check]]:
    given = {None: True, "a raise": raises, "an incident": incidents}
    return [
        (each.name, each.check)
        for each in invariants
        if each.check and kind in each.on and given[each.given]
        if (effective or each.refusals) and (each.unconditional or not differed)
    ]
