"""The variables that moves carry: a start's, a worker's results, an operator's corrections."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from random import Random

from attrs import evolve

from unstuck.invariants.search.case import Case, Place, expressions_in
from unstuck.invariants.search.moves import Option
from unstuck.invariants.solving import OnlyAClock, satisfying
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.elements import MultiInstance, Task
from unstuck.models.expressions import Expression, ExpressionError, kit_form
from unstuck.models.graphs import reachable
from unstuck.models.process import Process
from unstuck.models.values import FrozenMap, Value

Wish = tuple[Expression, bool]
"""A condition, and how it should come out."""

WRONG_TYPE = "?"
_GUESSES = 30


class Payloads:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._names = sorted(name for name, values in case.choices.items() if values)
        self._read_soon: dict[Place, list[str]] = {}
        self._read: dict[Place, set[str]] = {}
        self._solutions: dict[Wish, dict[str, Value] | None] = {}

    def at_start(self, rng: Random, wishes: Sequence[Wish] = ()) -> dict[str, Value]:
        """Now and then some are left out, or are of the wrong type."""
        if self._case.fixed is not None:
            outcomes = (name for name in self._names if name in self._case.outcomes)
            return self.pick(outcomes, rng) | self._case.fixed
        variables = self.pick(self._names, rng)
        if rng.random() < 0.25:
            for name in rng.sample(self._names, (len(self._names) + 2) // 3):
                del variables[name]
                if rng.random() < 0.3:
                    variables[name] = WRONG_TYPE
        return variables | self.granting(wishes, rng)

    def filled(
        self, option: Option, rng: Random, generosity: float, wishes: Sequence[Wish] = ()
    ) -> Command:
        """The option's command. With a `generosity` of 1 it sets all that is about to be read."""
        command, place = option.command, option.place
        if place is None or not isinstance(command, _CARRIERS):
            return command
        names = [name for name in self._soon(place) if rng.random() < generosity]
        if self._names and rng.random() < generosity / 2:
            names.append(rng.choice(self._names))
        variables = self.pick(names, rng)
        if isinstance(command, commands.Complete):
            variables |= self.own_output(option)
        return evolve(command, variables=FrozenMap(variables | self.granting(wishes, rng)))

    def corrected(self, command: commands.Retry | commands.Resolve, rng: Random) -> Command:
        """The act, with a good value for every variable."""
        return evolve(command, variables=FrozenMap(self.pick(self._names, rng)))

    def with_output(self, option: Option, rng: Random) -> Option:
        """A resolve, with what the operator says that the iteration or the whole activity gave."""
        if not (isinstance(option.command, commands.Resolve) and self.collects(option.place)):
            return option
        label = f"by hand {'.'.join(map(str, option.ordinals))}".strip()
        output = None if rng.random() < 0.15 else label
        return option._replace(command=evolve(option.command, output=output))

    def collects(self, place: Place | None) -> bool:
        loop = getattr(self._case.nodes.get(place or ("", "")), "loop", None)
        return isinstance(loop, MultiInstance) and loop.output_collection is not None

    def pick(self, names: Iterable[str], rng: Random) -> dict[str, Value]:
        return {name: rng.choice(self._case.choices[name]) for name in names}

    def granting(self, wishes: Sequence[Wish], rng: Random) -> dict[str, Value]:
        """Values under which the wishes come true: as many as can be, from the first on."""
        granted: dict[str, Value] = {}
        spare = iter(range(2 * _GUESSES))  # Wishes that conflict would each use up all theirs.
        for count, wish in enumerate(wishes, start=1):
            if solution := self._solution(wish):
                touched = [each for each in wishes[:count] if each[0].reads & wish[0].reads]
                guesses = (self.pick(solution, rng) for _ in islice(spare, _GUESSES))
                for guess in chain(guesses, [solution]):
                    if all(_comes_true(each, granted | guess) for each in reversed(touched)):
                        granted |= guess
                        break
        return granted

    def _solution(self, wish: Wish) -> dict[str, Value] | None:
        if wish not in self._solutions:
            condition, outcome = wish
            choices = self._case.choices
            self._solutions[wish] = satisfying(condition, choices, lambda value: value is outcome)
        return self._solutions[wish]

    def _soon(self, place: Place) -> list[str]:
        """The variables that are read from this node on, until the next piece of work."""
        if place not in self._read_soon:
            read: set[str] = set()
            if place in self._case.nodes:
                process = self._case.by_id[place[0]]
                origins = (node.id for node in self._case.around(place))
                for node in reachable(origins, partial(_entered_without_work, process)):
                    read |= self._read_around(process, node)
            self._read_soon[place] = sorted(read.intersection(self._names))
        return self._read_soon[place]

    def _read_around(self, process: Process, node: str) -> set[str]:
        """By a node, its boundaries, its ways out and the nodes that those lead to."""
        if (process.id, node) not in self._read:
            flows = process.outgoing[node]
            nodes = [process.by_id[id] for id in (node, *(flow.target for flow in flows))]
            expressions = expressions_in([nodes, flows, process.boundaries[node]])
            self._read[process.id, node] = {name for each in expressions for name in each.reads}
        return self._read[process.id, node]

    def own_output(self, work: Option) -> dict[str, Value]:
        """A result that no other iteration gives, so that one in the wrong slot shows."""
        outputs: dict[str, Value] = {}
        place, ordinals = work.place or ("", ""), work.ordinals
        hosts = self._case.around(place)
        if ordinals and place[0] != self._case.process:
            hosts = list(self._case.nodes.values())
        for loop in (getattr(node, "loop", None) for node in hosts if ordinals):
            if not isinstance(loop, MultiInstance) or loop.output_element is None:
                continue
            for name in sorted(loop.output_element.reads - {loop.item, "loopCounter"}):
                usual = (self._case.choices.get(name) or [None])[0]
                plain = kit_form(loop.output_element) == "name"
                outputs[name] = _marked(usual, place[1], ordinals) if plain else usual
        return outputs


_CARRIERS = (
    commands.Complete,
    commands.Throw,
    commands.Retry,
    commands.Resolve,
    commands.SendMessage,
    commands.SendSignal,
)


def _marked(usual: Value, node: str, ordinals: tuple[int, ...]) -> Value:
    if usual is None or isinstance(usual, str):
        return f"{node} {'.'.join(map(str, ordinals))}"
    if isinstance(usual, int | float) and not isinstance(usual, bool):
        return usual + ordinals[-1]
    return usual


def _comes_true(wish: Wish, variables: Mapping[str, Value]) -> bool:
    with suppress(ExpressionError):
        return wish[0].evaluate(variables, OnlyAClock()) is wish[1]
    return False


def _entered_without_work(process: Process, node: str) -> list[str]:
    targets = (process.by_id[flow.target] for flow in process.outgoing[node])
    return [each.id for each in targets if not isinstance(each, Task) or each.mode == "pass"]
