"""What a hazard is, and how a rule says what would show it."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from unstuck.analysis.hazards.play import Play
from unstuck.analysis.hazards.spots import Spot
from unstuck.invariants.story import Story
from unstuck.models.elements import Node
from unstuck.models.process import Process

Rule: TypeAlias = Literal[
    "never_ends",
    "deadlock",
    "no_way_out",
    "retries_outlast_timer",
    "retries_multiply",
    "no_back_off",
    "uncaught_error",
    "retry_repeats_work",
]


@frozen
class Hazard:
    """Something in a model that will hurt in production. The `story` was played on the engine."""

    rule: Rule
    process: str
    node: str
    source: str | None
    line: int | None
    message: str
    advice: str
    story: Story | None = field(default=None, eq=False)


class Suspicion(NamedTuple):
    """A hazard with no story yet.

    `show` is tried on each play that has come to the `spot`, and gives one that shows the hazard,
    if it can from there. Some hazards are only reported `if_shown`.
    """

    hazard: Hazard
    spot: Spot
    show: Callable[[Play], Play | None]
    if_shown: bool = False


def hazard_at(rule: Rule, process: Process, node: Node, message: str, advice: str) -> Hazard:
    return Hazard(rule, process.id, node.id, process.source, node.line, message, advice)


def named(part: Node | Process) -> str:
    return f'"{" ".join(part.name.split()) or part.id}"'
