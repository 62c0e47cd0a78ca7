"""Every variant, by name. Each kind of fault has a module of its own under `faults`."""

from importlib import import_module

from unstuck.spec.faults import FAULTS
from wrong_engines.variant import Variant


def _declared_in(*modules):
    found = [
        value
        for module in modules
        for value in vars(import_module(f"wrong_engines.{module}")).values()
        if isinstance(value, Variant)
    ]
    named = {variant.name: variant for variant in found}
    assert len(named) == len(found), "two variants share a name"
    return named


WRONG = _declared_in(*(f"faults.{kind.replace('-', '_')}" for kind in FAULTS))
HELD_OUT = _declared_in("held_out")
CELLS = _declared_in("cells.engines")
LEGAL = _declared_in("legal.presentation", "legal.rulings")
