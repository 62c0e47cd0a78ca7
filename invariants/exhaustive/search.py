"""Breadth-first search of an engine's states, with the judge looking on at every edge."""

import gc
import resource
import sys
import time
from array import array
from collections.abc import Callable, Hashable

from unstuck.invariants.adapter import Explorable
from unstuck.invariants.exhaustive.actions import FAILURES, PROGRESS, Actions, EnabledAction
from unstuck.invariants.exhaustive.judged_state import NOTHING_SEEN, BrokenError, JudgedState
from unstuck.invariants.exhaustive.progress import ProgressGraph
from unstuck.invariants.exhaustive.result import Bounds, SearchResult
from unstuck.invariants.exhaustive.tree import ROOT, Tree
from unstuck.invariants.judge import Judge, Violation, holds
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.report import Counterexample
from unstuck.invariants.search.run import Transcript
from unstuck.invariants.story import tell
from unstuck.models.commands import Command, Retry
from unstuck.models.observation import Observation
from unstuck.models.process import ModelError

_MEGABYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10  # in the units of `ru_maxrss`
_WEIGH_EVERY = 16  # edges
_COLLECT_EVERY = 100_000  # objects


def explore(
    engine: Explorable,
    case: Case,
    bounds: Bounds | None = None,
    *,
    key: Callable[[JudgedState], Hashable] = JudgedState.key,
) -> SearchResult:
    """Visit every state within the bounds, and stop at the first violation: a shortest one.

    States with the same `key` are one.
    """
    if (refusal := engine.load(case.load).rejected) is not None:
        raise ModelError(refusal)
    thresholds = gc.get_threshold()
    gc.set_threshold(_COLLECT_EVERY)  # The default spends a tenth of the time on waiting states.
    try:
        return _Search(engine, case, bounds or Bounds(), key).run()
    finally:
        gc.set_threshold(*thresholds)


class _Search:
    def __init__(
        self, engine: Explorable, case: Case, bounds: Bounds, key: Callable[[JudgedState], Hashable]
    ) -> None:
        self._began = time.monotonic()
        self._case, self._bounds, self._key = case, bounds, key
        self._kinds_without_failure = tuple(each for each in bounds.kinds if each not in FAILURES)
        self._root = JudgedState(engine, Judge(case.load, engine.hello()), NOTHING_SEEN)
        self._actions, self._tree, self._progress = Actions(case), Tree(self._root), ProgressGraph()
        # Each key's state: of those found, the one that has had the fewest failures.
        self._states: dict[Hashable, int] = {}
        self._ends, self._dead_ends = array("I", [ROOT]), array("I")
        self._outcome = SearchResult(bounds, sampled=self._actions.values.sampled)
        self._outcome.report.applied = self._root.judge.applied

    def run(self) -> SearchResult:
        outcome, state = self._outcome, ROOT
        while state < len(self._tree) and outcome.whole and self._expand(state):
            state += 1
        if outcome.failure is None:
            self._find_what_is_held(unexplored=range(state, len(self._tree)))
        if outcome.whole and outcome.sampled:
            outcome.cut_off_by = "values"
        outcome.seconds = time.monotonic() - self._began
        return outcome

    def _expand(self, state: int) -> bool:
        """Take every action from this state. False if that was cut short."""
        outcome, judged, stays = self._outcome, self._tree.take(state), True
        for action in self._actions_at(state, judged):
            if self._is_spent():
                return False
            outcome.edges += 1
            outcome.actions[action.kind] += 1
            try:
                after = judged.after(action.command)
            except BrokenError as broken:
                self._fail(state, broken.violation, (action.command, broken.seen))
                return False
            outcome.report.edges.update(after.engine.edges)
            outcome.report.reached.update(after.engine.entered)
            if self._is_one_retry_too_many(action.command, after.seen):
                continue
            if (target := self._find_or_add(state, action, after)) is None:
                return False
            if target != state and action.kind in PROGRESS:
                self._progress.add(state, target)
                stays = False
        if stays and judged.seen.status == "active":
            self._dead_ends.append(state)
            self._explain(state, judged)
        return True

    def _actions_at(self, state: int, judged: JudgedState) -> list[EnabledAction]:
        if state == ROOT:
            return self._actions.first()
        may_fail = self._tree.failures[state] < self._bounds.failures
        kinds = self._bounds.kinds if may_fail else self._kinds_without_failure
        return self._actions.after(
            judged.seen, judged.engine.next_deadline(), kinds, judged.earlier_work
        )

    def _is_one_retry_too_many(self, command: Command, seen: Observation) -> bool:
        """A failing expression could be retried for ever. Past the bound, a retry is still judged,
        but it is followed only if it closes its incident."""
        if not isinstance(command, Retry):
            return False
        return any(
            each.id == command.incident
            and each.closed_by is None
            and len(each.acts or ()) > max(self._bounds.failures, 1)
            for each in seen.incidents
        )

    def _find_or_add(self, parent: int, action: EnabledAction, judged: JudgedState) -> int | None:
        """A state that is reached again with fewer failures has more ahead of it, so it is
        expanded again. It is counted once. None if there is no room for it."""
        tree, outcome, key = self._tree, self._outcome, self._key(judged)
        failures = tree.failures[parent] + (action.kind in FAILURES)
        known, ended = self._states.get(key), judged.seen.status != "active"
        if known is not None and (ended or tree.failures[known] <= failures):
            return known
        if known is None:
            if outcome.states >= self._bounds.states:
                outcome.cut_off_by = "states"
                return None
            outcome.states += 1
            outcome.ended += ended
            outcome.depth = tree.depths[parent] + 1
        self._states[key] = state = tree.add(parent, action.command, failures, judged)
        if ended:
            self._ends.append(state)
        return state

    def _is_spent(self) -> bool:
        if time.monotonic() - self._began > self._bounds.seconds:
            self._outcome.cut_off_by = "seconds"
        elif self._outcome.edges % _WEIGH_EVERY == 0 and (
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > self._bounds.megabytes * _MEGABYTE
        ):
            self._outcome.cut_off_by = "megabytes"
        return self._outcome.cut_off_by is not None

    def _find_what_is_held(self, unexplored: range) -> None:
        """What lies beyond a cut-off gets the benefit of the doubt."""
        marks = bytearray(len(self._tree))
        self._progress.mark_all_leading_to(self._ends, marks)
        self._progress.mark_all_leading_to(unexplored, marks)
        self._outcome.held = sum(not marks[state] for state in self._states.values())
        self._progress.mark_all_leading_to(self._dead_ends, marks)
        for state in self._progress.traps(marks):
            if self._outcome.failure is None:
                self._explain(state, self._tree.take(state))

    def _explain(self, state: int, judged: JudgedState) -> None:
        """Nothing leads on from here. Either the model is why, or the engine is stuck."""
        verdict = holds(judged.judge)
        if isinstance(verdict, Violation):
            self._fail(state, verdict)
            return
        # A join that waits for a dead letter is no fault of the model's.
        for hold in [each for each in verdict if each.kind == "dead_letter"] or verdict:
            if hold not in self._outcome.holds:
                self._outcome.holds[hold] = tell(self._case.processes, self._transcript(state))

    def _fail(
        self, state: int, violation: Violation, *last: tuple[Command, Observation | None]
    ) -> None:
        transcript = [*self._transcript(state), *last]
        self._outcome.report.failures.append(Counterexample.of(self._case, transcript, violation))

    def _transcript(self, state: int) -> Transcript:
        engine = self._root.engine.fork()
        return [(command, engine.send(command)) for command in self._tree.way_to(state)]
