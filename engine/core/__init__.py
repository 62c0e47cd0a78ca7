"""The pure core: no I/O, clock, thread or randomness of its own.

To read it, begin with `machines.move`, which runs the lifecycles and their couplings. Then follow a
failure from `commands.apply` through `jobs.fail`, `failures.fail` and `incidents.raise_incident`,
and back through `acts.retry` and `phases.run`.
"""

from unstuck.engine.core.commands import (
    AmendedRetry,
    CoreCommand,
    Deliver,
    FailWithPolicy,
    Lock,
    Migrate,
    Release,
    Tick,
    apply,
    start,
)
from unstuck.engine.core.jobs import lock
from unstuck.engine.core.resolver import Library, Resolver
from unstuck.engine.core.state import State
from unstuck.engine.core.step import RefusedError, Step

__all__ = [
    "AmendedRetry",
    "CoreCommand",
    "Deliver",
    "FailWithPolicy",
    "Library",
    "Lock",
    "Migrate",
    "RefusedError",
    "Release",
    "Resolver",
    "State",
    "Step",
    "Tick",
    "apply",
    "lock",
    "start",
]
