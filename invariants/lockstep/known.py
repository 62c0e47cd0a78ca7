"""What a campaign has learnt of an engine, so that one difference hides no other."""

from typing import Self

from attrs import Factory, define

from unstuck.invariants.predicates import Violation
from unstuck.models.capabilities import FIELDS
from unstuck.spec.clauses import CLAUSES


@define
class KnownDifferences:
    """The clauses in doubt, none of them required, and the fields that lock step leaves out.

    A judge only reads this. Its caller adds each violation once it has been shrunk and kept.
    If the rulings `bind`, a difference in display is reported under its ruling, and not evened out.
    """

    rulings: set[str] = Factory(set)
    fields: set[str] = Factory(set)
    bind: bool = False

    def add(self, violation: Violation) -> None:
        clause = CLAUSES.get(violation.clause)
        if clause and clause.level != "required":
            self.rulings.add(clause.id)
        elif violation.field in FIELDS:
            self.fields.add(violation.field)

    def copy(self) -> Self:
        return type(self)(set(self.rulings), set(self.fields), self.bind)
