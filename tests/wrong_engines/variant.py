"""How a wrong engine and a legal one are declared."""

from attrs import frozen

from unstuck.spec.clauses import CLAUSES
from unstuck.spec.faults import FAULTS
from wrong_engines.patching import Engine, Patch


@frozen
class Variant:
    """A wrong engine has a `kind` and breaks `clause`. A legal one has no kind, and any `clause`
    of its is a chosen one that it answers in its own way. The first patch names and describes it.
    """

    patches: tuple[Patch, ...]
    kind: str | None = None
    clause: str | None = None

    @property
    def name(self):
        return self.patches[0].replacement.__name__.replace("_", "-")

    @property
    def level(self):
        return CLAUSES[self.clause].level if self.clause else "required"

    def engine(self):
        return Engine(*self.patches)


def wrong(kind, clause, *more):
    assert kind in FAULTS
    assert clause in CLAUSES
    return lambda patch: Variant((patch, *more), kind, clause)


def legal(*more, differs_on=None):
    assert differs_on is None or CLAUSES[differs_on].level == "chosen"
    return lambda patch: Variant((patch, *more), clause=differs_on)
