"""Incidents, instances, notices and acts, as every command lists them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from unstuck.cli.operating.output import moment, span, table

if TYPE_CHECKING:
    from unstuck.engine import Act, Incident, IncidentGroup, Instance, Notice


def incident_table(found: "Iterable[Incident]", now: float) -> Iterator[str]:
    rows = (
        (
            *(each.id, each.key, each.process),
            failed_node(each, each.ordinal),
            *(each.state, each.attempts, span(now - each.first_failed_at)),
            with_type(each.error_type, each.cause),
        )
        for each in found
    )
    return table("id instance_key process node state attempts age cause", rows)


def failed_node(failure: "Incident | IncidentGroup", ordinal: int | None = None) -> str:
    """For a failure within a called child, the call and then the child's node."""
    node = failure.node if ordinal is None else f"{failure.node}[{ordinal}]"
    if (failure.origin_process, failure.origin_node) == (failure.process, failure.node):
        return labelled(node, failure.node_name)
    return labelled(f"{node} > {failure.origin_process}/{failure.origin_node}", failure.origin_name)


def labelled(node: str, name: str) -> str:
    """A modeller breaks a name over lines to fit its shape."""
    return f"{node} ({' '.join(name.split())})" if name.strip() and name != node else node


def instance_table(found: "Iterable[Instance]") -> Iterator[str]:
    rows = (
        (
            *(each.id, each.key, each.process, each.version),
            "damaged" if each.damage else "stalled" if each.stalled else each.status,
            *(each.incidents, each.dead_letters, moment(each.started_at)),
        )
        for each in found
    )
    return table("id instance_key process version status incidents dead_letters started", rows)


def notice_table(found: "Iterable[Notice]") -> Iterator[str]:
    rows = ((each.id, moment(each.at), each.instance, each.text) for each in found)
    return table("id when instance what", rows)


def act_table(acts: "Iterable[Act]") -> Iterator[str]:
    rows = (
        (
            *(moment(each.at), each.who, each.action, each.subject),
            *(",".join(each.variables) or None, each.why),
        )
        for each in acts
    )
    return table("when who act subject set why", rows)


def with_type(error_type: str | None, message: str) -> str:
    return message if error_type in (None, message) else f"{error_type}: {message}"
