"""Which of the processes in a user's files call which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from unstuck.models.elements import CallActivity
from unstuck.models.process import Process

# A process's file and id. Copies of one model in two folders are two processes.
_Key: TypeAlias = tuple[str | None, str]


class Calls:
    def __init__(self, given: Sequence[Process]) -> None:
        self._given = given
        self._by_id: dict[str, list[Process]] = defaultdict(list)
        for process in given:
            self._by_id[process.id].append(process)
        self._names = {_key(process): dict.fromkeys(_names_called(process)) for process in given}

    def with_callees(self, process: Process) -> list[Process]:
        """The process, then all that it may call. Of several with one id, the nearest is meant."""
        home = Path(process.source or "").absolute()

        def nearness(other: Process) -> int:
            path = Path(other.source or "").absolute()
            return sum(path.is_relative_to(each) for each in (home, *home.parents))

        needed, known = [process], {process.id}
        for caller in needed:
            for name in self._names[_key(caller)]:
                if name not in known and (found := self._by_id.get(name)):
                    known.add(name)
                    needed.append(max(found, key=nearness) if found[1:] else found[0])
        return needed

    def has_caller(self, process: Process) -> bool:
        """Other than one that it calls itself: such a ring must be started somewhere."""
        return _key(process) in self._called

    @cached_property
    def _called(self) -> set[_Key]:
        below = {_key(each): set(map(_key, self.with_callees(each))) for each in self._given}
        return {callee for key in below for callee in below[key] if key not in below[callee]}


def _key(process: Process) -> _Key:
    return process.source, process.id


def _names_called(process: Process) -> Iterator[str]:
    for node in process.nodes:
        if isinstance(node, CallActivity) and node.callee.constant:
            yield str(node.callee.evaluate({}))
