"""What an invariant is, and the list of them all."""

from collections.abc import Callable
from types import UnionType
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from attrs import field, frozen

from unstuck.models.commands import Command

if TYPE_CHECKING:
    from unstuck.invariants.judge.step import Step

Check: TypeAlias = Callable[["Step"], None]


@frozen
class Violation:
    """`expected` and `seen` are plain values, or None where the message says it all."""

    invariant: str
    clause: str
    message: str
    expected: Any = None
    seen: Any = None
    field: str | None = None


@frozen
class Invariant:
    """A named property of one command, the observations around it, and the judge's books.

    It applies to an engine that shows the fields that it `needs`, after the commands that it is
    `on`, in a model that has the feature that it is `about`, `given` a raise or an incident
    if it asks for one.
    """

    name: str
    statement: str
    clauses: tuple[str, ...]
    needs: frozenset[str] = frozenset()
    on: tuple[type, ...] = field(default=(), repr=False)
    about: str | None = field(default=None, repr=False)
    given: str | None = field(default=None, repr=False)
    refusals: bool = field(default=False, repr=False)
    unconditional: bool = field(default=False, repr=False)
    check: Check | None = field(default=None, repr=False)

    @property
    def clause(self) -> str:
        return self.clauses[0]


INVARIANTS: list[Invariant] = []


def invariant(
    clauses: str,
    *,
    on: type | UnionType = Command,
    needs: str = "",
    about: str | None = None,
    given: str | None = None,
    refusals: bool = False,
    unconditional: bool = False,
) -> Callable[[Check], Check]:
    """Register a function whose docstring's first paragraph is the invariant's statement.

    It sees only commands that took effect, unless it asks for `refusals` too. An
    `unconditional` one holds even in a run where the engine has differed on a chosen clause.
    """

    def register(check: Check) -> Check:
        statement = " ".join((check.__doc__ or "").split("\n\n")[0].split())
        ids = tuple(clauses.split())
        kinds = get_args(on) or (on,)
        fields = frozenset(needs.split())
        INVARIANTS.append(
            Invariant(
                check.__name__,
                statement,
                ids,
                fields,
                kinds,
                about,
                given,
                refusals,
                unconditional,
                check,
            )
        )
        return check

    return register
