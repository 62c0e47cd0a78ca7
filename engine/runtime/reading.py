"""The part of the engine's API that only asks. An instance goes by its id or its instance key."""

from collections.abc import Collection
from itertools import chain, product
from typing import Any, get_args

from unstuck.engine.core import RefusedError
from unstuck.engine.runtime import positions, queries, records, stories, user_tasks
from unstuck.engine.runtime.names import MAX_MESSAGE, NotFoundError, is_id, storable
from unstuck.engine.runtime.notices import notice_of
from unstuck.engine.runtime.policies import Duration, seconds
from unstuck.engine.runtime.queries import INCIDENT_STATES, aged, named, one_of, within
from unstuck.engine.runtime.status import status
from unstuck.engine.runtime.transaction import Transaction
from unstuck.engine.runtime.unit_of_work import UnitOfWork
from unstuck.engine.stores.base import Where, equal
from unstuck.engine.stores.rows import (
    AuditRow,
    DiagramRow,
    IncidentRow,
    InstanceRow,
    LatestRow,
    NoticeRow,
)
from unstuck.models.observation import CauseClass, Status
from unstuck.models.process import Process


class Reader:
    """Listings are oldest first. For the next page, give the last id of this one as `after`."""

    def __init__(self, unit_of_work: UnitOfWork, handlers: Collection[str]) -> None:
        self._read, self._handlers = unit_of_work.read, handlers

    def processes(self) -> dict[str, int]:
        """The latest version of each deployed process."""
        return self._read(lambda t: dict(t.store.select(LatestRow, order=("process",))))

    def model(self, process: str, version: int) -> Process:
        """One version of a process, as it was deployed."""

        def find(transaction: Transaction) -> Process:
            if not 0 < version <= (transaction.catalog.latest_version(process) or 0):
                raise NotFoundError(f"there is no version {version} of {process!r}")
            return transaction.catalog.process(process, version)

        return self._read(find)

    def diagram(self, process: str, version: int) -> bytes | None:
        """The BPMN file that a version came from, with its layout. A built process has none."""
        row = self._read(
            lambda t: t.store.get(DiagramRow, storable(process), min(version, 2**31 - 1))
        )
        return row and row.document

    def node_counts(self, process: str) -> list[records.NodeCount]:
        """Where its tokens and incidents are, in all its versions and wherever it is called."""

        def count(transaction: Transaction) -> list[records.NodeCount]:
            queries.check_process(transaction, process)
            return positions.counts(transaction, process, 0)

        return self._read(count)

    def long_waits(self, longer_than: Duration = "1d") -> list[records.NodeCount]:
        """The nodes at which tokens have waited so long, the longest wait first."""
        return self._read(lambda t: positions.counts(t, None, seconds(longer_than)))

    def instance(self, instance: str) -> records.InstanceStory:
        return self._read(lambda transaction: stories.instance_story(transaction, instance))

    def history(self, instance: str) -> records.History:
        """Each node that it entered and how it left, among its failures, messages and acts."""
        return self._read(lambda transaction: stories.history(transaction, instance))

    def instances(
        self,
        *,
        process: str | None = None,
        status: str | None = None,
        key: str | None = None,
        has_incidents: bool | None = None,
        stalled: bool | None = None,
        at: str | None = None,
        waiting_for: Duration | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[records.Instance]:
        """With `at` or `waiting_for`, those with a token at that node, or one that old."""
        one_of("a status", status, get_args(Status))
        where = named(status=status, business_key=key)
        if after is not None:
            if not is_id(after):
                raise RefusedError(f"a page comes after an instance's id, and {after!r} is not one")
            where.append(("id", ">", after))

        def find(transaction: Transaction) -> list[InstanceRow]:
            queries.check_process(transaction, process)
            queries.check_node(transaction, at)
            filters = process, at, waiting_for, has_incidents, stalled
            return positions.instances(transaction, where, _page(limit), None, *filters)

        return list(map(queries.instance_of, self._read(find)))

    def incident(self, incident: str, *, data: bool = False) -> records.IncidentStory:
        """Its story. With `data`, also what the last attempt saw, and the variables now."""
        return self._read(lambda t: stories.incident_story(t, incident, data))

    def incidents(
        self,
        *,
        state: str | Collection[str] | None = None,
        process: str | None = None,
        instance: str | None = None,
        node: str | None = None,
        cause_class: str | None = None,
        error_type: str | None = None,
        older_than: Duration | None = None,
        text: str | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[records.Incident]:
        """With no `state`, closed ones too. Age counts from the first failure.

        A process, a node or a cause class also matches the origin of a failure in a called child.
        `text` has words that must all be in the cause.
        """

        def find(transaction: Transaction) -> list[records.Incident]:
            alternatives = _incident_filter(
                transaction,
                state,
                process,
                instance,
                node,
                cause_class,
                error_type,
                older_than,
                text,
            )
            return queries.incidents(transaction, alternatives, after, _page(limit))

        return self._read(find)

    def count_incidents(self, /, **filters: Any) -> int:
        """It takes the filters of `incidents`."""
        return self._read(
            lambda transaction: sum(
                size
                for where in _incident_filter(transaction, **filters)
                for _, size, _ in transaction.store.tally(IncidentRow, ("state",), "state", where)
            )
        )

    def work(
        self,
        *,
        state: str | Collection[str] | None = None,
        handler: str | None = None,
        process: str | None = None,
        instance: str | None = None,
        node: str | None = None,
        assignee: str | None = None,
        group: str | None = None,
        limit: int | None = None,
    ) -> list[records.Work]:
        """What awaits an outcome. `status` says which of it no worker handles."""
        states = one_of("a state", state, get_args(records.WorkState))
        where = named(handler=handler, process=process, node=node)
        where += user_tasks.having(assignee=assignee, candidate_groups=group)

        def find(transaction: Transaction) -> list[records.Work]:
            queries.check_process(transaction, process)
            owners = within(transaction, instance)
            ranges = [[*owner, *where, *equal(state=each)] for owner in owners for each in states]
            return queries.work(transaction, ranges, _page(limit))

        return self._read(find)

    def user_tasks(
        self,
        *,
        process: str | None = None,
        instance: str | None = None,
        node: str | None = None,
        assignee: str | None = None,
        group: str | None = None,
        limit: int | None = None,
    ) -> list[records.Work]:
        return self.work(
            state="user",
            process=process,
            instance=instance,
            node=node,
            assignee=assignee,
            group=group,
            limit=limit,
        )

    def variables_of(self, work: str) -> dict[str, Any]:
        """What a user task, or any other work, can see."""
        return self._read(lambda transaction: stories.work_variables(transaction, work))

    def status(self, *, overdue_after: Duration = 300) -> records.Status:
        return self._read(lambda t: status(t, set(self._handlers), seconds(overdue_after)))

    def notices(
        self, *, instance: str | None = None, limit: int | None = None
    ) -> list[records.Notice]:
        """Messages that were dropped, and results that came too late, until they are dismissed."""

        def find(transaction: Transaction) -> list[NoticeRow]:
            select, owners = transaction.store.select, within(transaction, instance)
            return [it for each in owners for it in select(NoticeRow, each, ("id",), _page(limit))]

        return list(map(notice_of, sorted(self._read(find))[:limit]))

    def audit(
        self, subject: str | None = None, *, since: float | None = None, limit: int | None = None
    ) -> list[records.Act]:
        """Every act, also on what has been purged, or with a `limit` the latest so many.

        An instance as the `subject` includes its incidents and its user tasks.
        """
        return self._read(lambda t: queries.audit(t, subject, since, _page(limit)))

    def count_acts(self) -> dict[str, int]:
        groups = self._read(lambda t: t.store.tally(AuditRow, ("action",), "action"))
        return {action: size for action, size, _ in groups}


def _page(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise RefusedError("a limit is 0 or more")
    return None if limit is None else min(limit, 2**62)


def _incident_filter(
    transaction: Transaction,
    state: str | Collection[str] | None = None,
    process: str | None = None,
    instance: str | None = None,
    node: str | None = None,
    cause_class: str | None = None,
    error_type: str | None = None,
    older_than: Duration | None = None,
    text: str | None = None,
) -> list[Where]:
    queries.check_process(transaction, process)
    one_of("a cause class", cause_class, get_args(CauseClass))
    states = one_of("a state", state, INCIDENT_STATES)
    where = named(error_type=error_type)
    where += aged("first_failed_at", transaction.now, seconds(older_than or 0))
    words = set(storable(text or "", MAX_MESSAGE).split())
    where += [("cause", "mentions", word) for word in sorted(words)]
    # No incident matches two alternatives, so they can be merged and added up.
    places: list[list[Where]] = [
        [[(column, "=", value)], [(f"origin_{column}", "=", value), (column, "!=", value)]]
        for column, _, value in named(process=process, node=node, cause_class=cause_class)
    ]
    in_states: list[Where] = [equal(state=each) for each in states]
    parts = product(within(transaction, instance), in_states, *places)
    return [[*chain.from_iterable(each), *where] for each in parts]
