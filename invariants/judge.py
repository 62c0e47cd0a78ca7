"""The judge holds an engine to the invariants, and compares it with the reference engine."""

# Importing a subject registers its invariants, in this order.
# isort: off
from unstuck.invariants import safety, raising, retries, iterations, boundaries  # noqa: F401
from unstuck.invariants import operations, persistence, facts, liveness  # noqa: F401
# isort: on

from collections import Counter
from collections.abc import Hashable
from copy import copy
from functools import cache
from typing import Self

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.fields import only_declared
from unstuck.invariants.history import RunHistory
from unstuck.invariants.liveness import EndOfRun, Hold, what_holds
from unstuck.invariants.lockstep import KnownDifferences, LockStep
from unstuck.invariants.model_index import ModelIndex
from unstuck.invariants.monitors import history_after
from unstuck.invariants.predicates import INVARIANTS, Invariant, Violation
from unstuck.invariants.transition import Transition
from unstuck.models.commands import Command, Load, Start
from unstuck.models.observation import Greeting, Observation

__all__ = ["INVARIANTS", "Hold", "Invariant", "Judge", "KnownDifferences", "Violation", "holds"]

_BEFORE_THE_START = Observation(None, 0, "active", (), ())


class Judge:
    """Show it each command with its answer, in order. `Start` begins a new run.

    With a `reference` engine, it also sends each command there and compares the answers, allowing
    for what is `known` to differ. `applied` counts how often each invariant could decide, by name
    and clause, and forks share it. Of the `steps` observed, `compared` were binding in lock step.
    """

    def __init__(
        self,
        load: Load,
        greeting: Greeting,
        reference: Explorable | None = None,
        known: KnownDifferences | None = None,
    ) -> None:
        self.fields = greeting.fields
        self.known = known or KnownDifferences()
        self.applied: Counter[tuple[str, str]] = Counter()
        self.steps = self.compared = 0
        self._lock_step = reference and LockStep(reference, self.fields, self.known)
        self._loaded = Load()
        self._last: Transition | None = None
        self._model: ModelIndex | None = None
        self._history = RunHistory()
        self.load(load)

    def load(self, load: Load) -> None:
        """Note a load that the engine has accepted."""
        self._loaded = Load(self._loaded.processes + load.processes, None, load.incident_policy)
        self._models: dict[str, ModelIndex] = {}
        if self._model:
            self._model = ModelIndex(self._model.top, self._loaded.processes, load.incident_policy)
        if self._lock_step:
            self._lock_step.load(load)

    def observe(self, command: Command, observation: Observation) -> list[Violation]:
        """What this answer breaks: the invariants first, and then any other difference."""
        self.steps += 1
        step = self._advance(command, observation)
        if step is None:
            return []
        violations = self._check(step, type(command))
        if self._lock_step:
            violations += self._lock_step.compare(step, {each.field for each in violations})
            self.compared += self._lock_step.was_binding
        return violations

    def follow(self, command: Command, observation: Observation) -> list[Violation]:
        """Take in an answer and check no invariant. The result is what lock step finds."""
        step = self._advance(command, observation)
        return self._lock_step.compare(step, set()) if step and self._lock_step else []

    def avoids(self, command: Command) -> bool:
        """Whether this command would touch a ruling in doubt, and so end the comparison."""
        return bool(self._lock_step and self._last and self._lock_step.avoids(command, self._last))

    def next_deadline(self) -> float | None:
        """When something next falls due in the reference engine, or else by what has been seen."""
        if self._lock_step and self._lock_step.is_following:
            return self._lock_step.next_deadline()
        if self._last is None:
            return None
        times = [each.retry_at for each in self._last.unclosed if each.retry_at is not None]
        times += [each.until for each in self._history.failures.values()]
        times += [each.due for each in self._history.deadlines.values()]
        return min((time for time in times if time > self._last.after.now), default=None)

    def fork(self) -> Self:
        twin = copy(self)
        twin._lock_step = self._lock_step and self._lock_step.fork()
        return twin

    def key(self) -> Hashable:
        """What the monitors have counted, with no ids or absolute times."""
        return self._history.key(self._last.after.now if self._last else 0)

    def _advance(self, command: Command, observation: Observation) -> Transition | None:
        before = self._last.after if self._last else _BEFORE_THE_START
        if isinstance(command, Start) and observation.rejected is None:
            before, self._history = _BEFORE_THE_START, RunHistory()
            self._model, self._last = self._index(command.process), None
        if self._model is None:
            return None
        after = only_declared(observation, self.fields)
        self._last = Transition(before, command, after, self._model, self._history)
        self._history = self._last.next_history = history_after(self._last)
        return self._last

    def _index(self, process: str) -> ModelIndex | None:
        processes, policy = self._loaded.processes, self._loaded.incident_policy
        top = next((each for each in reversed(processes) if each.id == process), None)
        if top and process not in self._models:
            self._models[process] = ModelIndex(top, processes, policy)
        return self._models.get(process)

    def _check(self, step: Transition, occasion: type) -> list[Violation]:
        violations = []
        for each in _invariants_on(occasion, self.fields):
            verdict = each.check(step.after if each.reads_one_observation else step)
            if verdict is not None:
                self.applied[each.name, each.clause] += 1
                if not verdict:
                    violations.append(each.violation(verdict))
        return violations


def holds(judge: Judge) -> list[Hold] | Violation:
    """What keeps the instance active in the last observation, or a violation if nothing does."""
    if (step := judge._last) is None:
        return []
    return next(iter(judge._check(step, EndOfRun)), None) or what_holds(step)


@cache
def _invariants_on(occasion: type, fields: frozenset[str]) -> list[Invariant]:
    return [each for each in INVARIANTS if occasion in each.on and each.needs <= fields]
