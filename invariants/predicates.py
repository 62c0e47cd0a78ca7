"""What an invariant is: a predicate that belongs to one clause.

A predicate takes one `Observation` or one `Transition`. It returns True if the property holds,
False or a `Mismatch` if it does not, and None if the observations leave that in doubt.
"""

from collections.abc import Callable, Iterable
from inspect import get_annotations
from types import UnionType
from typing import Any, TypeAlias, TypeVar, get_args

from attrs import frozen

from unstuck.models.capabilities import FIELDS
from unstuck.models.commands import Command
from unstuck.models.observation import Observation


@frozen
class Mismatch:
    """False, with what a report needs: both values, and the node and the field if they help."""

    seen: Any = None
    expected: Any = None
    node: str | None = None
    field: str | None = None

    def __bool__(self) -> bool:
        return False


Verdict: TypeAlias = bool | Mismatch | None
Predicate = TypeVar("Predicate", bound=Callable[[Any], Verdict])


def equal(seen: Any, expected: Any, node: str | None = None, field: str | None = None) -> Verdict:
    return True if seen == expected else Mismatch(seen, expected, node, field)


def true_at(node: str, holds: object) -> Verdict:
    return True if holds else Mismatch(node=node)


def every(verdicts: Iterable[Verdict]) -> Verdict:
    """Like `all`, but None if there was nothing to judge."""
    result: Verdict = None
    for verdict in verdicts:
        if verdict:
            result = True
        elif verdict is not None:
            return verdict
    return result


@frozen
class Violation:
    """`expected` and `seen` are plain values of the `field`, or None where the message says it."""

    invariant: str
    clause: str
    message: str
    expected: Any = None
    seen: Any = None
    field: str | None = None


@frozen
class Invariant:
    """It judges one `field`, after the commands that it is `on`, if all it `needs` is shown."""

    name: str
    statement: str
    clause: str
    field: str
    needs: frozenset[str]
    on: tuple[type, ...]
    reads_one_observation: bool
    check: Callable[[Any], Verdict]

    def violation(self, verdict: Verdict) -> Violation:
        found = verdict if isinstance(verdict, Mismatch) else Mismatch()
        where = f' at "{found.node}"' if found.node else ""
        rule = self.statement[0].lower() + self.statement[1:-1].replace("`", "")
        message = f"this does not hold{where}: {rule}"
        field = found.field or self.field
        return Violation(self.name, self.clause, message, found.expected, found.seen, field)


INVARIANTS: list[Invariant] = []


def invariant(
    clause: str, field: str = "incidents", *, on: type | UnionType = Command, needs: str = ""
) -> Callable[[Predicate], Predicate]:
    """Register a predicate. The first paragraph of its docstring is the invariant's statement."""

    def register(check: Predicate) -> Predicate:
        INVARIANTS.append(
            Invariant(
                name=check.__name__,
                statement=" ".join((check.__doc__ or "").split("\n\n")[0].split()),
                clause=clause,
                field=field,
                needs=frozenset(needs.split()) | ({field} & FIELDS.keys()),
                on=get_args(on) or (on,),
                reads_one_observation=Observation in get_annotations(check).values(),
                check=check,
            )
        )
        return check

    return register
