"""A finding that was read from the model, and what would show it on the engine."""

from collections.abc import Callable
from typing import NamedTuple

from unstuck.analysis.findings import Finding
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.play import Play


class Suspicion(NamedTuple):
    """Its story is the shortest way to the `location`, and then what `show` adds, if it can."""

    finding: Finding
    location: NodeContext
    show: Callable[[Play], Play | None] = lambda play: play
