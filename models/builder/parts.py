"""What a builder's nodes are given: events, loops, policies and expressions, from plain text."""

from collections.abc import Mapping
from typing import TypeAlias

from attrs import evolve

from unstuck.models.elements import (
    Assignment,
    Condition,
    Message,
    MultiInstance,
    Signal,
    StandardLoop,
    Timer,
)
from unstuck.models.expressions import Expression, literal, parse
from unstuck.models.policies import RetryPolicy

Source: TypeAlias = Expression | str
"""An expression, or its text: `=...` is FEEL, `${...}` is JUEL, and anything else is itself."""


def after(duration: Source) -> Timer:
    return Timer(expression(duration))


def every(cycle: Source) -> Timer:
    """A timer that repeats, such as `R3/PT5M`."""
    return Timer(expression(cycle), "cycle")


def on_date(date: Source) -> Timer:
    return Timer(expression(date), "date")


def message(
    name: Source, correlation_key: Source | None = None, *, per_process: bool = False
) -> Message:
    return Message(expression(name), optional(correlation_key), per_process)


def signal(name: Source) -> Signal:
    return Signal(expression(name))


def condition(test: Source, *watches: str) -> Condition:
    return Condition(expression(test), watches)


def for_each(
    item: str,
    collection: Source,
    *,
    sequential: bool = False,
    collect: tuple[str, Source] | None = None,
    until: Source | None = None,
) -> MultiInstance:
    """One iteration per item. `collect` is the output list's name, and what fills each slot."""
    loop = _multi_instance(sequential, collect, until)
    return evolve(loop, item=item, collection=expression(collection))


def repeat(
    count: int | Source,
    *,
    sequential: bool = False,
    collect: tuple[str, Source] | None = None,
    until: Source | None = None,
) -> MultiInstance:
    """So many iterations. The options are those of `for_each`."""
    loop = _multi_instance(sequential, collect, until)
    return evolve(loop, count=literal(count) if isinstance(count, int) else expression(count))


def loop_while(
    condition: Source, *, test_before: bool = False, maximum: int | None = None
) -> StandardLoop:
    return StandardLoop(condition=expression(condition), test_before=test_before, maximum=maximum)


def retry_after(*waits: float) -> RetryPolicy:
    """One retry after each of these waits, in seconds."""
    return RetryPolicy(len(waits), tuple(map(float, waits)))


def _multi_instance(
    sequential: bool, collect: tuple[str, Source] | None, until: Source | None
) -> MultiInstance:
    name, element = collect or (None, None)
    return MultiInstance(
        sequential=sequential,
        output_collection=name,
        output_element=optional(element),
        completion_condition=optional(until),
    )


def expression(source: Source) -> Expression:
    return parse(source) if isinstance(source, str) else source


def optional(source: Source | None) -> Expression | None:
    return None if source is None else expression(source)


def assignments(mapping: Mapping[str, Source] | None) -> tuple[Assignment, ...]:
    return tuple(Assignment(name, expression(source)) for name, source in (mapping or {}).items())
