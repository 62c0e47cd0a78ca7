"""The made-up values that decide branches: one set of them for each way that things can go.

Whoever lets a token move on (a start, a worker, a message, an operator) chooses the variables of
the decisions that it meets before someone else has a say.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice, product
from math import prod

from unstuck.invariants.search.case import Case, Place, expressions_in
from unstuck.invariants.solving import OnlyAClock
from unstuck.models import elements as el
from unstuck.models.expressions import Expression, ExpressionError
from unstuck.models.values import FrozenList, FrozenMap, Value

MOST_TRIES = 4096
MOST_WAYS = 256


class Values:
    """`sampled` holds the places where there were too many combinations to try them all."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self.usual = FrozenMap({name: each[0] for name, each in case.choices.items() if each})
        self.sampled: set[Place] = set()
        self._after: dict[Place, list[FrozenMap]] = {}
        self._sources: dict[str, list[Expression]] = defaultdict(list)
        self._conditions: list[Expression] = []
        for node in case.nodes.values():
            for line in _mappings(node):
                self._sources[line.target.partition(".")[0]].append(line.source)
            if isinstance(trigger := getattr(node, "trigger", None), el.Condition):
                self._conditions.append(trigger.test)

    def at_start(self, first: Iterable[el.Node]) -> list[FrozenMap]:
        top = self._case.by_id[self._case.process]
        places = [(top.id, node.id) for node in (*first, *top.event_starts[None])]
        ways = self._ways(places[0], self._decisions([], places)) if places else [FrozenMap()]
        starts = [self.usual | way for way in ways]
        if (fixed := self._case.fixed) is not None:
            outcomes = sorted(self._case.outcomes & self.usual.keys())
            starts = [{name: each[name] for name in outcomes} | fixed for each in starts]
        return list({repr(each): FrozenMap(each) for each in starts}.values())

    def after(self, place: Place) -> list[FrozenMap]:
        """What can be given as a token leaves this node. It is never an empty list."""
        if place not in self._after:
            self._after[place] = self._ways(place, self._decisions([place], []))
        return self._after[place]

    def _decisions(self, leaving: list[Place], entering: list[Place]) -> list[Expression]:
        """All that may be decided from here on, up to the next nodes that are given variables."""
        found = list(self._conditions)
        left: set[Place] = set()
        entered: set[Place] = set()
        while leaving or entering:
            if entering and (place := entering.pop()) not in entered:
                entered.add(place)
                node = self._case.nodes[place]
                found += _on_entering(node)
                entering += self._opened_by(place)
                leaving += [] if _is_given_variables(node) or self._inside(place) else [place]
            elif leaving and (place := leaving.pop()) not in left:
                left.add(place)
                process, node = self._case.by_id[place[0]], self._case.nodes[place]
                flows = process.outgoing[node.id]
                found += [*_on_leaving(node), *(each.condition for each in flows if each.condition)]
                onward = set(process.successors[node.id]) - {
                    each.id for each in process.boundaries[node.id]
                }
                entering += [(process.id, each) for each in sorted(onward)]
                entering += self._inside(place) if getattr(node, "loop", None) else []
                leaving += [] if onward else self._outside(place)
        return self._with_sources(found)

    def _opened_by(self, place: Place) -> list[Place]:
        boundaries = self._case.by_id[place[0]].boundaries[place[1]]
        return [*((place[0], each.id) for each in boundaries), *self._inside(place)]

    def _inside(self, place: Place) -> list[Place]:
        """Where a sub-process or a callee begins, and the event sub-processes that it arms."""
        node = self._case.nodes[place]
        scopes = [(self._case.by_id[place[0]], node.id)] if isinstance(node, el.SubProcess) else []
        return [
            (process.id, first.id)
            for process, scope in [*scopes, *((each, None) for each in self._case.callees(node))]
            for first in (*process.first_nodes[scope], *process.event_starts[scope])
        ]

    def _outside(self, place: Place) -> list[Place]:
        """What may complete when a token ends here."""
        if (scope := self._case.nodes[place].scope) is not None:
            return [(place[0], scope)]
        process = self._case.by_id[place[0]]
        return [at for at, node in self._case.nodes.items() if process in self._case.callees(node)]

    def _with_sources(self, decisions: list[Expression]) -> list[Expression]:
        """A decision may read what a mapping made from other variables."""
        found = list(dict.fromkeys(decisions))
        for each in found:
            sources = (source for name in sorted(each.reads) for source in self._sources[name])
            found += [source for source in dict.fromkeys(sources) if source not in found]
        return found

    def _ways(self, place: Place, decisions: list[Expression]) -> list[FrozenMap]:
        choices = {name: self._case.choices[name] for name in self.usual}
        ways, whole = combinations_that_differ(decisions, choices)
        if not whole:
            self.sampled.add(place)
        return ways


def combinations_that_differ(
    decisions: list[Expression],
    choices: Mapping[str, Sequence[Value]],
    most: int | None = None,
    by_content: Container[Expression] = (),
) -> tuple[list[FrozenMap], bool]:
    """One choice of values for each way that the decisions can come out, and whether that is all.

    A decision that gives a list counts by its length, unless it is one of `by_content`.
    """
    groups, whole, most = [], True, most or MOST_WAYS
    for names, members in _independent(decisions, choices.keys()):
        own = {name: choices[name] for name in sorted(names)}
        whole &= prod(map(len, own.values())) <= MOST_TRIES
        ways: dict[Hashable, dict[str, Value]] = {}
        for row in islice(product(*own.values()), MOST_TRIES):
            way = dict(zip(own, row, strict=True))
            ways.setdefault(tuple(_outcome(it, way, it in by_content) for it in members), way)
        groups.append(ways.values())
    combined = [
        FrozenMap({name: value for part in parts for name, value in part.items()})
        for parts in islice(product(*groups), most)
    ]
    return combined, whole and prod(map(len, groups)) <= most


def _independent(
    decisions: list[Expression], variables: Set[str]
) -> list[tuple[set[str], list[Expression]]]:
    """The decisions in groups that share no variable, each with its variables."""
    groups: list[tuple[set[str], list[Expression]]] = []
    for decision in decisions:
        names, members = set(decision.reads & variables), [decision]
        for group in [each for each in groups if each[0] & names]:
            groups.remove(group)
            names, members = names | group[0], group[1] + members
        groups += [(names, members)] if names else []
    return groups


def _outcome(decision: Expression, variables: dict[str, Value], by_content: bool) -> Hashable:
    """If the decision also reads what cannot be chosen, such as a loop's item, any value may
    matter."""
    if not decision.reads <= variables.keys():
        return repr([variables.get(name) for name in sorted(decision.reads)])
    try:
        value = decision.evaluate(variables, OnlyAClock())
    except ExpressionError:
        return ExpressionError
    return (list, len(value)) if isinstance(value, FrozenList) and not by_content else repr(value)


def _is_given_variables(node: el.Node) -> bool:
    if isinstance(node, el.Task):
        return node.mode != "pass"
    waits = isinstance(node, el.CatchEvent | el.ReceiveTask)
    return waits and isinstance(getattr(node, "trigger", None), el.Message | el.Signal)


def _on_entering(node: el.Node) -> Iterator[Expression]:
    match getattr(node, "loop", None):
        case el.MultiInstance() as loop:
            yield from expressions_in([loop.collection, loop.count])
        case el.StandardLoop(condition=condition, test_before=True) if condition:
            yield condition
    if isinstance(node, el.CallActivity):
        yield node.callee


def _on_leaving(node: el.Node) -> Iterator[Expression]:
    loop = getattr(node, "loop", None)
    return expressions_in([getattr(loop, name, None) for name in _LOOP_TESTS])


_LOOP_TESTS = "condition", "completion_condition"


def _mappings(node: el.Node) -> tuple[el.Assignment, ...]:
    crossing = node.arguments + node.returns if isinstance(node, el.CallActivity) else ()
    return node.inputs + node.outputs + crossing
