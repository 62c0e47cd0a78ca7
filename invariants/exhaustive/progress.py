"""The graph of progress: which states lead to which, with no failure, give-up or cancel."""

from array import array
from collections.abc import Iterable


class ProgressGraph:
    """Each state's incoming edges are a linked list in flat arrays, at eight bytes an edge."""

    def __init__(self) -> None:
        self._newest: array[int] = array("i")
        self._older: array[int] = array("i")
        self._sources: array[int] = array("I")

    def add(self, source: int, target: int) -> None:
        self._newest.extend([-1] * (target + 1 - len(self._newest)))
        self._older.append(self._newest[target])
        self._newest[target] = len(self._sources)
        self._sources.append(source)

    def mark_all_leading_to(self, states: Iterable[int], marks: bytearray) -> None:
        pending = array("I")
        for state in states:
            marks[state] = 1
            pending.append(state)
        while pending:
            state = pending.pop()
            edge = self._newest[state] if state < len(self._newest) else -1
            while edge >= 0:
                if not marks[source := self._sources[edge]]:
                    marks[source] = 1
                    pending.append(source)
                edge = self._older[edge]

    def traps(self, marks: bytearray) -> list[int]:
        """Among the unmarked states, the first of each cycle from which nothing leads out.

        Sweeping upwards leaves, for each such cycle, its first state as a candidate. Any other
        candidate leads to a later one, so a sweep back down removes it.
        """
        return self._sweep(reversed(self._sweep(range(len(marks)), marks)), marks)[::-1]

    def _sweep(self, states: Iterable[int], marked: bytearray) -> list[int]:
        marks, fresh = bytearray(marked), []
        for state in states:
            if not marks[state]:
                fresh.append(state)
                self.mark_all_leading_to([state], marks)
        return fresh
