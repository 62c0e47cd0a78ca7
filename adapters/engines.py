"""The engines that `--engine` can name. Each adapter is imported only when it is asked for."""

import sys
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from unstuck.invariants.kit import OpenAdapter

# The reference adapter as a program. `-P` keeps the user's own modules from shadowing ours.
REFERENCE = (sys.executable, "-P", "-c", "from unstuck.cli.main import main; main()", "adapter")


class KnownEngine(NamedTuple):
    """`adapter` is `module:name` of what makes one: a context manager, if it has to clean up.

    It is called with the server's address if it `takes_url`. It may need an `extra` of ours.
    """

    adapter: str
    takes_url: bool = False
    extra: str | None = None


ENGINES: dict[str, KnownEngine] = {
    "reference": KnownEngine("unstuck.adapters.reference:ReferenceAdapter"),
    "camunda7": KnownEngine("unstuck.adapters.camunda7:Camunda7Adapter", takes_url=True),
    "spiff": KnownEngine("unstuck.adapters.spiff:SpiffAdapter", extra="spiff"),
}


class EngineError(ValueError):
    """An engine that cannot be had as it was asked for."""


def engine_named(name: str, url: str | None = None) -> "OpenAdapter":
    if name not in ENGINES:
        raise EngineError(f"there is no engine {name!r}: choose {', '.join(ENGINES)}")
    engine = ENGINES[name]
    if engine.takes_url != (url is not None):
        raise EngineError(f"--engine {name} {'needs' if engine.takes_url else 'takes no'} --url")
    try:
        make = resolve_name(engine.adapter)
    except ModuleNotFoundError as error:
        if engine.extra is None:
            raise
        remedy = f"in a clone of unstuck, run pip install '.[{engine.extra}]'"
        raise EngineError(f"--engine {name} needs {error.name}: {remedy}") from None
    return partial(make, url) if engine.takes_url else partial(make)
