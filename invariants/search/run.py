"""One run of an instance: commands go to the engine, and its answers to the judge."""

from collections import Counter
from collections.abc import Callable
from typing import TypeAlias, cast

from unstuck.invariants.adapter import Adapter, AdapterError, Explorable
from unstuck.invariants.judge import Hold, Judge, Violation, holds
from unstuck.invariants.scripted import with_bpmn
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.view import ClientView
from unstuck.models.commands import Command
from unstuck.models.expressions import METER
from unstuck.models.observation import Observation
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


def load(adapter: Adapter, case: Case) -> str | None:
    """Load a case's model. The answer is why the engine refused it, if it did."""
    return adapter.load(case.load if explorable(adapter) else with_bpmn(case.load)).rejected


class Run:
    """`violations` holds the first of each clause, with how many commands it took.

    The run is `broken` once one of them `ends_run`, the engine has given no answer, or the
    model's tokens or the run's `effort` have run away. The effort counts what a command's cost
    grows with: the work and tokens shown, the nodes entered, and expressions' steps.
    """

    def __init__(
        self, adapter: Adapter, judge: Judge, case: Case, ends_run: Callable[[str], bool]
    ) -> None:
        self._adapter, self._inside, self._judge = adapter, explorable(adapter), judge
        self._ends_run = ends_run
        self.case = case
        self.view = ClientView(tells_deadlines=self._inside is not None)
        self.transcript: Transcript = []
        self.violations: dict[str, tuple[Violation, int]] = {}
        self.broken = self.ran_away = False
        self.effort = 0
        self.reached: set[Place] = set()
        self.edges: list[Edge] = []
        self.holds: list[Hold] = []

    def send(self, command: Command) -> Observation | None:
        steps = METER.steps
        try:
            observation = self._adapter.send(command)
        except Exception as error:
            self.transcript.append((command, None))
            self._note(no_answer(error))
            return None
        self.transcript.append((command, observation))
        self.effort += (METER.steps - steps) // _STEPS_PER_EFFORT
        self.effort += len(observation.work) + len(observation.tokens or ())
        if self._inside:
            self.effort += len(self._inside.entered)
            self.reached.update(self._inside.entered)
        if crowd := self._crowd(observation):
            self.broken = self.ran_away = True
            self.holds = [crowd]
            return observation
        for violation in self._judge.observe(command, observation):
            self._note(violation)
        if self._inside:
            self.view.see(observation, self._inside.next_deadline())
            self.edges += self._inside.edges
        else:
            self.view.see(observation)
            self.reached.update((work.process, work.node) for work in observation.work)
            self.reached.update((self.case.process, each.node) for each in observation.tokens or ())
        too_large = measure(observation.variables)[0] > MAX_VARIABLES_SIZE
        if (self.effort > MAX_EFFORT or too_large) and observation.status == "active":
            self.broken = self.ran_away = True
            message = "too much work to play to the end, so the check stopped"
            self.holds = [Hold("unfinished", self.case.process, "", message)]
        return observation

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
        self.violations.setdefault(violation.clause, (violation, len(self.transcript)))
        self.broken |= violation.clause == NO_ANSWER or self._ends_run(violation.clause)


def no_answer(error: Exception) -> Violation:
    if isinstance(error, AdapterError):
        return Violation(BROKE_PROTOCOL, NO_ANSWER, str(error))
    return Violation(RAISED, NO_ANSWER, f"the engine raised {type(error).__name__}: {error}")
