"""The states that a search has found, in a few words of memory each.

A state is kept as its parent and the command that led from there. Only so many wait their turn
alive. The others are played again when it comes, from the nearest ancestor that is at hand.
"""

from array import array

from unstuck.invariants.exhaustive.judged_state import JudgedState
from unstuck.models.commands import Command

ROOT = 0
# A live state takes about 25 kB, so this share of them adds some 250 bytes to each.
_ALIVE_AT_LEAST, _ONE_ALIVE_IN = 500, 100


class Tree:
    """States are numbered as they are found. `ROOT` is the loaded engine, before any start."""

    def __init__(self, root: JudgedState) -> None:
        self.failures = array("I", [0])
        self.depths = array("I", [0])
        self._parents = array("I", [ROOT])
        self._commands: list[Command] = []
        self._alive: dict[int, JudgedState] = {}
        # The last line of descent that was played. Neighbours in the queue share most of it.
        self._line: list[tuple[int, JudgedState]] = [(ROOT, root)]

    def __len__(self) -> int:
        return len(self._parents)

    def add(self, parent: int, command: Command, failures: int, judged: JudgedState) -> int:
        state = len(self._parents)
        self._parents.append(parent)
        self._commands.append(command)
        self.failures.append(failures)
        self.depths.append(self.depths[parent] + 1)
        if len(self._alive) < _ALIVE_AT_LEAST + state // _ONE_ALIVE_IN:
            self._alive[state] = judged
        return state

    def take(self, state: int) -> JudgedState:
        if judged := self._alive.pop(state, None):
            return judged
        line, missing = self._line, []
        while self.depths[state] >= len(line) or line[self.depths[state]][0] != state:
            missing.append(state)
            state = self._parents[state]
        del line[self.depths[state] + 1 :]
        for each in reversed(missing):
            line.append((each, line[-1][1].again(self._commands[each - 1])))
        return line[-1][1]

    def way_to(self, state: int) -> list[Command]:
        commands = []
        while state != ROOT:
            commands.append(self._commands[state - 1])
            state = self._parents[state]
        return commands[::-1]
