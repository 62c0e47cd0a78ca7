"""Where tokens are, from the index: the rows of jobs, and those of the tokens that have none."""

from collections import Counter

from unstuck.engine.runtime.policies import Duration, seconds
from unstuck.engine.runtime.queries import NodeNames, aged, named
from unstuck.engine.runtime.records import NodeCount
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.stores.base import Where, equal
from unstuck.engine.stores.rows import IncidentRow, InstanceRow, WaitRow, WorkRow
from unstuck.spec.incident import UNCLOSED

_PLACE = ("process", "node")


def counts(transaction: Transaction, process: str | None, waited: float) -> list[NodeCount]:
    """The nodes where tokens have waited so long. An incident counts at its origin too."""
    store, now = transaction.store, transaction.now
    tokens, incidents = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    oldest: dict[tuple[str, str], float] = {}

    def count(into: Counter[tuple[str, str]], kind: type, by: tuple[str, str], also: Where) -> None:
        since = "first_failed_at" if kind is IncidentRow else "since"
        where = [*named(**{by[0]: process}), *also, *aged(since, now, waited)]
        for owner, node, size, first in store.tally(kind, by, since, where):
            into[owner, node] += size
            oldest[owner, node] = min(first, oldest.get((owner, node), first))

    count(tokens, WaitRow, _PLACE, [])
    count(tokens, WorkRow, _PLACE, [])
    for state in UNCLOSED:
        count(incidents, IncidentRow, _PLACE, equal(state=state))
        if process is not None:
            in_a_child: Where = [*equal(state=state), ("origin_node", "set", True)]
            count(incidents, IncidentRow, ("origin_process", "origin_node"), in_a_child)
    names = NodeNames(transaction)
    return [
        NodeCount(*place, names.of(*place), tokens[place], incidents[place], since)
        for place, since in sorted(oldest.items(), key=lambda each: each[::-1])
    ]


def instances(
    transaction: Transaction,
    where: Where,
    limit: int | None,
    only: str | None,
    process: str | None = None,
    at: str | None = None,
    waiting_for: Duration | None = None,
    has_incidents: bool | None = None,
    stalled: bool | None = None,
) -> list[InstanceRow]:
    """Those that match, among all or `only` one.

    `process` is the node's own if it has the node `at`, and otherwise the instance's.
    """
    where = [*where, *equal(id=only, stalled=None if stalled is None else int(stalled))]
    if has_incidents is not None:
        where.append(("incidents", ">" if has_incidents else "=", 0))
    if at is None and waiting_for is None:
        return transaction.store.select(InstanceRow, named(process=process) + where, ("id",), limit)
    place = named(instance=only, node=at) + aged(
        "since", transaction.now, seconds(waiting_for or 0)
    )
    if process and at and NodeNames(transaction).find(process, at) is not None:
        place += named(process=process)
    else:
        where = [*where, *named(process=process)]
    found = {
        row
        for kind in (WaitRow, WorkRow)
        for row in transaction.store.select(
            InstanceRow, [("id", "has", (kind, place)), *where], ("id",), limit
        )
    }
    return sorted(found)[:limit]
