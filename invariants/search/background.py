"""What may follow every command of a run. None of it should move a token.

Some faults show only when such a command comes at one exact moment, which chance seldom picks.
"""

from collections.abc import Callable
from typing import TypeAlias

from unstuck.invariants.search.view import ClientView
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.values import FrozenMap

Background: TypeAlias = Callable[[Command, ClientView], Command | None]

LATE_RESULTS = FrozenMap(late=True)


def quiet(sent: Command, view: ClientView) -> Command | None:
    return None


def ticking(sent: Command, view: ClientView) -> Command | None:
    """A second passes, so that a deadline which is set again is set for another time."""
    return None if isinstance(sent, commands.Advance | commands.Query) else commands.Advance(1)


def duplicates(sent: Command, view: ClientView) -> Command | None:
    """The operator's acts arrive twice, and the last worker to lose its work reports success."""
    if isinstance(sent, commands.Act):
        return sent
    return commands.Complete(view.withdrawn[-1].id, LATE_RESULTS) if view.withdrawn else None


def restarts(sent: Command, view: ClientView) -> Command | None:
    return None if isinstance(sent, commands.Restart) else commands.Restart()


BACKGROUNDS: dict[str, Background] = {
    each.__name__: each for each in (quiet, ticking, duplicates, restarts)
}
