"""An instance's id or instance key stands for its one waiting incident, or its one user task."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from unstuck.cli.console import refuse

if TYPE_CHECKING:
    from unstuck.engine import Engine, Incident, Work

_LISTED = 5


def is_id_of(what: str, name: str, engine: "Engine") -> bool:
    """Whether it has the form of the id of an `incident` or of `work`, and is no instance key."""
    from unstuck.engine import NotFoundError
    from unstuck.engine.runtime.names import split_id

    try:
        split_id(name, what)
    except NotFoundError:
        return False
    return not engine.instances(key=name, limit=1)


def incident_named(engine: "Engine", name: str) -> str:
    from unstuck.spec.incident import WAITING

    if is_id_of("incident", name, engine):
        return name
    found = engine.incidents(instance=name, state=WAITING, limit=_LISTED)
    return _the_one(found, "incident", name)


def task_named(engine: "Engine", name: str) -> str:
    if is_id_of("work", name, engine):
        return name
    return _the_one(engine.user_tasks(instance=name, limit=_LISTED), "user task", name)


def _the_one(found: "Sequence[Incident | Work]", what: str, name: str) -> str:
    if not found:
        refuse(f"no {what} is waiting in {name!r}")
    if len(found) > 1:
        choices = ", ".join(f"{each.id} at {each.node}" for each in found)
        refuse(f"several {what}s are waiting in {name!r}; give an id, such as {choices}")
    return found[0].id
