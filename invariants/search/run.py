"""One run of an instance: commands go to the engine, and its answers to the judge."""

from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeAlias, cast

from attrs import evolve

from unstuck.invariants.adapter import Adapter, AdapterError, Explorable, open_reference
from unstuck.invariants.fields import only_declared
from unstuck.invariants.judge import Hold, Judge, KnownDifferences, Violation, holds
from unstuck.invariants.scripted import with_bpmn
from unstuck.invariants.search.background import Background, quiet
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.moves import Moves, Option
from unstuck.invariants.search.payloads import Payloads
from unstuck.invariants.search.view import ClientView
from unstuck.models.commands import Act, Command
from unstuck.models.observation import Greeting, Loaded, Observation
from unstuck.models.scenario import Move, Names, UnresolvedError
from unstuck.models.sizes import measure
from unstuck.spec.lifecycle import Edge

Transcript: TypeAlias = list[tuple[Command, Observation | None]]
"""Each command with its answer. Only the last can lack one."""

# An engine that gives no answer breaks no clause in particular. These stand in a violation's place.
NO_ANSWER = "no answer"
BROKE_PROTOCOL, RAISED = "keeps_to_the_protocol", "raises_nothing"

MAX_TWINS = 50
MAX_EFFORT = 100_000  # a few seconds' worth
_STEPS_PER_EFFORT = 40  # of an expression
MAX_VARIABLES_SIZE = 32_000_000


def explorable(adapter: Adapter) -> Explorable | None:
    """The adapter, if it tells its deadlines, the edges that it takes and the nodes it enters."""
    return cast(Explorable, adapter) if hasattr(adapter, "next_deadline") else None


def cause_of(violation: Violation) -> Hashable:
    return violation.clause, violation.invariant, violation.field


class Fixture:
    """What the runs of one model on one engine share. Making one loads the model.

    Unless the engine is the reference itself, the judge holds it in lock step with the reference,
    given what is `known` of their differences. With None, only the invariants are judged.
    """

    def __init__(
        self, adapter: Adapter, greeting: Greeting, case: Case, known: KnownDifferences | None
    ) -> None:
        self.adapter, self.fields, self.case = adapter, greeting.fields, case
        self.loaded: Loaded = adapter.load(
            case.load if explorable(adapter) else with_bpmn(case.load)
        )
        reference = None if known is None or is_the_reference(adapter) else open_reference()
        self.judge = Judge(case.load, greeting, reference=reference, known=known)
        self.moves, self.payloads = Moves(case, greeting.capabilities), Payloads(case)


def is_the_reference(adapter: Adapter) -> bool:
    return type(adapter) is type(open_reference())


class Run:
    """`violations` holds the first of each cause, with how many commands it took.

    The run is `broken` once one of them `ends_run`, the engine has given no answer, or the
    model's tokens or the run's `effort` have run away. The effort counts what a command's cost
    grows with: the work, tokens and incidents shown, the nodes entered, and expressions' steps.
    """

    def __init__(self, fixture: Fixture, ends_run: Callable[[str], bool]) -> None:
        self._adapter, self._judge, self._ends_run = fixture.adapter, fixture.judge, ends_run
        self._inside, self._fields = explorable(fixture.adapter), fixture.fields
        self.case, self.moves, self.payloads = fixture.case, fixture.moves, fixture.payloads
        self.view = ClientView()
        self.background: Background = quiet
        self.error: Exception | None = None
        self.transcript: Transcript = []
        self.violations: dict[Hashable, tuple[Violation, int]] = {}
        self.broken = self.ran_away = False
        self.effort = self.compared = 0
        self.reached: set[Place] = set()
        self.edges: list[Edge] = []
        self.holds: list[Hold] = []

    @property
    def alive(self) -> bool:
        return not self.broken and self.view.active

    @property
    def knows_every_deadline(self) -> bool:
        return self._inside is not None

    def options(self, *kinds: str) -> list[Option]:
        """The moves of these kinds that are open now."""
        return [option for kind in kinds for option in self.moves.of(kind, self.view)]

    def avoids(self, command: Command) -> bool:
        """Whether the command touches a ruling in doubt, after which little could be compared."""
        return self._judge.avoids(command)

    def send(self, command: Command) -> None:
        self._exchange(command)
        extra = None if self.broken else self.background(command, self.view)
        if extra and self.moves.allows(extra):
            self._exchange(extra)

    def replay(self, moves: list[Move], until: Hashable) -> None:
        """Play those of the moves that still mean something, until this cause shows."""
        names = Names()
        for command in filter(None, (resolved(move, names) for move in moves)):
            self.send(command)
            if self.broken or until in self.violations:
                return
            names.see(self.view.latest)
        self.close()

    def _exchange(self, command: Command) -> None:
        try:
            observation = only_declared(self._adapter.send(command), self._fields)
        except Exception as error:
            self.transcript.append((command, None))
            self.error = error
            self._note(no_answer(error))
            return
        self.transcript.append((command, observation))
        self.effort += len(observation.work) + len(observation.tokens or ())
        self.effort += len(observation.incidents)
        if self._inside:
            self.effort += len(self._inside.entered) + self._inside.spent // _STEPS_PER_EFFORT
            self.reached.update(self._inside.entered)
        if crowd := self._crowd(observation):
            self.broken = self.ran_away = True
            self.holds = [crowd]
            return
        compared = self._judge.compared
        for violation in self._judge.observe(command, observation):
            self._note(violation)
        self.compared += self._judge.compared - compared
        due = (each.next_deadline() for each in (self._judge, self._inside) if each)
        self.view.see(observation, min((each for each in due if each is not None), default=None))
        if self._inside:
            self.edges += self._inside.edges
        else:
            self.reached.update((work.process, work.node) for work in observation.work)
            self.reached.update((self.case.process, each.node) for each in observation.tokens or ())
        too_large = measure(observation.variables)[0] > MAX_VARIABLES_SIZE
        if (self.effort > MAX_EFFORT or too_large) and observation.status == "active":
            self.broken = self.ran_away = True
            message = "too much work to play to the end, so the check stopped"
            self.holds = [Hold("unfinished", self.case.process, "", message)]

    def close(self) -> None:
        """Ask the judge what holds the instance, if it has not ended."""
        if self.broken or not self.transcript:
            return
        verdict = holds(self._judge)
        if isinstance(verdict, Violation):
            self._note(verdict)
        else:
            self.holds = verdict

    def _crowd(self, observation: Observation) -> Hold | None:
        """A fork inside a loop can multiply tokens until no check would ever finish."""
        tokens = observation.tokens or ()
        if len(tokens) <= MAX_TWINS:
            return None
        twins = Counter(
            (token.node, token.ordinals) for token in tokens if token.ordinals is not None
        )
        crowded = sorted(node for (node, _), count in twins.items() if count > MAX_TWINS)
        if not crowded:
            return None
        message = (
            f"tokens multiply: the run was stopped with more than {MAX_TWINS} at {crowded[0]!r}"
        )
        return Hold("endless_loop", self.case.process, crowded[0], message)

    def _note(self, violation: Violation) -> None:
        self.violations.setdefault(cause_of(violation), (violation, len(self.transcript)))
        self.broken |= violation.clause == NO_ANSWER or self._ends_run(violation.clause)


def resolved(move: Move, names: Names) -> Command | None:
    """In a simpler run a node may have lost its twin, its iteration or the call around it."""
    with suppress(UnresolvedError):
        return names.resolve(move)
    assert move.selector is not None
    anywhere = evolve(move.selector, process=None, ordinal=None, ordinals=None, nth=0)
    with suppress(UnresolvedError):
        return names.resolve(evolve(move, selector=anywhere))
    with suppress(UnresolvedError):
        if isinstance(move.command, Act):  # a call's incident is now at its callee's node
            return names.resolve(evolve(move, selector=evolve(anywhere, node=None)))
    return None


def no_answer(error: Exception) -> Violation:
    if isinstance(error, AdapterError):
        return Violation(BROKE_PROTOCOL, NO_ANSWER, str(error))
    return Violation(RAISED, NO_ANSWER, f"the engine raised {type(error).__name__}: {error}")
