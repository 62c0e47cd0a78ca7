"""Systematic coverage: a table of short stories around one incident, and a run through it.

`table.py` says what the cells are, `covering.py` picks few of them that hold every triple of
values, and `playing.py` plays one. No expected value is written here: the invariants and lock step
with the reference engine judge each answer.
"""

from unstuck.invariants.combinations.playing import cover
from unstuck.invariants.combinations.table import DIMENSIONS, Cell, cells

__all__ = ["DIMENSIONS", "Cell", "cells", "cover"]
