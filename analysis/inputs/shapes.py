"""What is known of the values that a variable should take, and the candidates that follow."""

from collections.abc import Iterable, Mapping
from itertools import cycle, islice

from attrs import field, frozen

from unstuck.invariants.solving import combinations
from unstuck.models.expressions.tree import Literal
from unstuck.models.values import FrozenList, FrozenMap, Value

MOST_CANDIDATES = 64
LONGEST_LIST = 30
_LARGEST_SHAPE = 300


@frozen
class ValueShape:
    """Plain values to try, the fields to have as an object, the items to have as a list.

    With none of them, anything will do. `a | b` asks for both, with `a`'s values first.
    """

    scalars: tuple[Literal, ...] = ()
    fields: Mapping[str, "ValueShape"] = field(factory=dict)
    item: "ValueShape | None" = None
    lengths: tuple[int, ...] = ()

    def __or__(self, other: "ValueShape") -> "ValueShape":
        if self.size + other.size > _LARGEST_SHAPE:
            return self  # Mappings that feed each other would nest it without end.
        return ValueShape(
            tuple(dict.fromkeys(self.scalars + other.scalars))[:MOST_CANDIDATES],
            {
                name: self.fields.get(name, ANYTHING) | other.fields.get(name, ANYTHING)
                for name in {**self.fields, **other.fields}
            },
            self.item | other.item if self.item and other.item else self.item or other.item,
            tuple(dict.fromkeys(self.lengths + other.lengths)),
        )

    @property
    def size(self) -> int:
        parts = [*self.fields.values(), *filter(None, [self.item])]
        return 1 + sum(part.size for part in parts)

    @property
    def values(self) -> list[Value]:
        """Its plain values, other than null."""
        return [scalar.value for scalar in self.scalars if scalar.value is not None]

    @property
    def is_known(self) -> bool:
        return bool(self.values or self.fields or self.item)

    def candidates(self, name: str) -> tuple[Value, ...]:
        """The first has the type that the model expects. Null, if asked for, comes last."""
        found: list[Value] = []
        if self.item:
            found += self._lists(self.item, name)
        elif self.fields:
            found += self._objects()
        found = found + self.values or [f"{name}-1"]
        nulls = [None] * any(scalar.value is None for scalar in self.scalars)
        return tuple(_distinct(found)[:MOST_CANDIDATES] + nulls)

    def _objects(self) -> list[Value]:
        choices = [shape.candidates(name) for name, shape in self.fields.items()]
        rows = islice(combinations(choices, MOST_CANDIDATES), MOST_CANDIDATES)
        return [FrozenMap(zip(self.fields, row, strict=True)) for row in rows]

    def _lists(self, item: "ValueShape", name: str) -> list[Value]:
        # A field of a list is, in FEEL, the list of that field of each item.
        item |= ValueShape(fields={key: shape.item or shape for key, shape in self.fields.items()})
        variants = item.candidates(name) if item.is_known else (f"{name}-1", f"{name}-2")
        proper = [variant for variant in variants if variant is not None]
        usual = 3 if any(length >= 3 for length in self.lengths) else 2
        mixed = [FrozenList(islice(cycle(proper), n)) for n in (usual, 0, 1, *self.lengths)]
        uniform = [FrozenList([variant] * usual) for variant in variants] if item.is_known else []
        return [*mixed, *uniform]


ANYTHING = ValueShape()


def one_of(*values: Value) -> ValueShape:
    """A shape that has these values among its candidates, or at least their parts."""
    shape = ANYTHING
    for value in values:
        if isinstance(value, FrozenList):
            shape |= list_of(one_of(*value), len(value))
        elif isinstance(value, FrozenMap):
            shape |= ValueShape(fields={key: one_of(part) for key, part in value.items()})
        else:
            shape |= ValueShape((Literal(value),))
    return shape


def list_of(item: ValueShape, *lengths: int) -> ValueShape:
    return ValueShape(item=item, lengths=tuple(n for n in lengths if 0 <= n <= LONGEST_LIST))


def _distinct(values: Iterable[Value]) -> list[Value]:
    return [literal.value for literal in dict.fromkeys(map(Literal, values))]
