"""A covering array: few rows, among which every combination of so many values occurs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, combinations, product
from math import prod
from random import Random
from typing import TypeAlias

Entry: TypeAlias = tuple[str, str]
"""A column, and one of its values."""


def covering_array(
    columns: Mapping[str, Sequence[str]],
    strength: int,
    compatible: Callable[[Entry, Entry], bool],
    rng: Random,
    first: Iterable[Mapping[str, str]] = (),
) -> Iterator[dict[str, str]]:
    """After the `first` rows, each starts from a combination that is still missing, and is filled
    with the values that cover most others. No row holds two entries that are not `compatible`.
    """
    compatible = cache(compatible)
    entries = {name: [(name, value) for value in values] for name, values in columns.items()}
    # The largest groups of columns set the number of rows, so the rest are fitted around them.
    groups = sorted(combinations(entries.values(), strength), key=lambda it: -prod(map(len, it)))
    wanted = [each for group in groups for each in product(*group)]
    missing = set(map(frozenset, wanted))

    def is_valid(row: Iterable[Entry]) -> bool:
        return all(compatible(*pair) for pair in combinations(row, 2))

    def filled(row: tuple[Entry, ...]) -> tuple[Entry, ...] | None:
        if not (empty := [name for name in columns if name not in dict(row)]):
            return row
        parts = [frozenset(each) for each in combinations(row, strength - 1)]
        fitting = [it for it in entries[rng.choice(empty)] if all(compatible(e, it) for e in row)]
        rng.shuffle(fitting)
        fitting.sort(key=lambda it: -sum(part | {it} in missing for part in parts))
        return next(filter(None, (filled((*row, each)) for each in fitting)), None)

    starts = (each for each in wanted if frozenset(each) in missing)
    for start in chain((tuple(each.items()) for each in first), starts):
        if is_valid(start) and (row := filled(start)):
            missing.difference_update(map(frozenset, combinations(row, strength)))
            yield dict(row)
