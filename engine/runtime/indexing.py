"""The rows that follow from an instance's records. Only those of changed records are made."""

import hashlib
from collections.abc import Mapping

from unstuck.engine.core import State, data, views
from unstuck.engine.runtime import user_tasks
from unstuck.engine.runtime.catalog import Catalog
from unstuck.engine.runtime.names import MAX_MESSAGE, storable
from unstuck.engine.stores.base import Store
from unstuck.engine.stores.rows import IncidentRow, InstanceRow, SubscriptionRow, WaitRow, WorkRow
from unstuck.models.elements import Message, Task
from unstuck.models.records import TOP, Execution, Incident, Subscription

NO_KEY = ""
ANY_PROCESS = "-"
_UNLOCKED = None, None


def topic_of(kind: str, name: str) -> str:
    return _digest(f"{kind} {name}")


def correlation_of(key: str | None) -> str:
    return NO_KEY if key is None else _digest(key)


def audience_of(process: str, trigger: object) -> str:
    return _digest(process) if isinstance(trigger, Message) and trigger.per_process else ANY_PROCESS


def instance_row(before: InstanceRow, state: State, now: float) -> InstanceRow:
    summary, status = state.summaries.rows[TOP], state.status
    deadline = state.deadlines.first() if state.deadlines.rows else None
    return InstanceRow(
        before.id,
        before.process,
        state.instances.rows[TOP].version,
        before.business_key,
        status,
        before.started_at,
        now if status != "active" and before.ended_at is None else before.ended_at,
        summary.unclosed,
        summary.dead_letters,
        deadline.due if deadline else None,
        None,
        0 if state.jobs.rows or deadline or status != "active" else int(_is_stalled(state)),
        before.start_key if status == "active" else None,
        before.revision + 1,
    )


def _is_stalled(state: State) -> bool:
    """Of one with no job and no deadline. A condition cannot turn true while nothing else moves."""
    waits = (each.kind != "condition" for each in state.subscriptions.rows.values())
    return not (state.summary.unclosed or state.summary.dead_letters or any(waits))


def incident_row(instance: InstanceRow, state: State, incident: Incident) -> IncidentRow:
    reports = next(reversed(state.attempts.groups[incident.id].values())).reports
    *calls, origin = incident.causes
    return IncidentRow(
        instance.id,
        incident.id,
        instance.business_key,
        instance.process,
        storable(incident.node),
        incident.state,
        incident.cause_class,
        storable(views.cause_text(incident.causes), MAX_MESSAGE),
        reports[-1].origin.error_type if reports else None,
        incident.attempts,
        incident.first_failed_at,
        incident.last_failed_at,
        incident.retry_at,
        incident.closed_at,
        incident.section.ordinal if incident.section else None,
        int(incident.outcome_unknown),
        origin.process if calls else None,
        origin.node if calls else None,
        origin.cause_class if calls else None,
    )


class IndexChanges:
    """Those of many instances, to be written together."""

    def __init__(self, catalog: Catalog, now: float) -> None:
        self.catalog, self.now = catalog, now
        self.work: list[WorkRow] = []
        self.work_gone: list[tuple[str, int]] = []
        self.incidents: list[IncidentRow] = []
        self.subscriptions: list[SubscriptionRow] = []
        self.subscriptions_gone: list[tuple[str, int]] = []
        self.waits: list[WaitRow] = []
        self.waits_gone: list[tuple[str, int]] = []

    def add(
        self, row: InstanceRow, state: State, locks: Mapping[int, tuple[str, str]], last_id: int
    ) -> None:
        """`locks` has the worker of each job just locked, and what to do if that worker dies.

        Records with ids up to `last_id` have been indexed before.
        """
        now, jobs, executions = self.now, state.jobs, state.executions.rows
        for number in state.executions.changed:
            if number > last_id:
                if number in executions and number not in jobs.rows:
                    self._add_wait(row, state, executions[number])
            elif number not in executions and number not in jobs.changed:
                self.waits_gone.append((row.id, number))
        for number in sorted(state.jobs.changed):
            job = state.jobs.rows.get(number)
            if job is None:
                if number <= last_id:
                    self.work_gone.append((row.id, number))
                continue
            execution = state.executions.rows[number]
            process = state.models[execution.instance]
            worker, on_lapse = locks.get(number, _UNLOCKED) if job.work else _UNLOCKED
            shown, details, since = job.state, None, now
            if shown == "backing_off":  # Work that keeps failing has waited since it first did.
                incident = state.incident_of(execution)
                since = incident.first_failed_at if incident else job.failures[0].at
            task = process.by_id[execution.node]
            if shown == "offered" and isinstance(task, Task) and task.mode == "user":
                seen = data.visible_to(state, execution)
                shown, details = "user", user_tasks.details(task, seen, self.catalog, now)
            self.work.append(
                WorkRow(
                    row.id,
                    number,
                    shown,
                    storable(job.handler),
                    since,
                    process.id,
                    execution.node,
                    row.business_key,
                    len(job.failures),
                    job.work,
                    worker,
                    on_lapse,
                    details,
                )
            )
        for number in state.incidents.changed:
            incident = state.incidents.rows[number]
            self.incidents.append(incident_row(row, state, incident))
            # Only with its incident does a token that stays gain or lose its job.
            if incident.execution <= last_id:
                self.waits_gone.append((row.id, incident.execution))
                if incident.execution in executions and incident.execution not in jobs.rows:
                    self._add_wait(row, state, executions[incident.execution])
        for number in state.subscriptions.changed:
            each = state.subscriptions.rows.get(number)
            if each is None:
                self.subscriptions_gone.append((row.id, number))
            elif each.kind != "condition":
                self._add_subscription(row, state, each)

    def _add_wait(self, row: InstanceRow, state: State, execution: Execution) -> None:
        """A dead letter is no token, and an iterated activity counts as its iterations."""
        since, is_token = self.now, execution.id not in state.iteration_sets.rows
        if execution.incident is not None:
            incident = state.incidents.rows[execution.incident]
            since, is_token = incident.first_failed_at, incident.state != "dead_lettered"
        if is_token and execution.node:
            process = state.models[execution.instance].id
            self.waits.append(WaitRow(row.id, execution.id, process, execution.node, since))

    def _add_subscription(self, row: InstanceRow, state: State, each: Subscription) -> None:
        """With no correlation key of its own, it goes by that of its instance."""
        key = row.business_key if each.key is None else each.key
        correlation = (row.start_key or NO_KEY) if key is None else correlation_of(key)
        process = state.models[state.executions.rows[each.owner].instance]
        audience = audience_of(process.id, getattr(process.by_id.get(each.event), "trigger", None))
        address = topic_of(each.kind, each.name), correlation
        self.subscriptions.append(
            SubscriptionRow(row.id, each.id, *address, self.now, audience, row.started_at)
        )

    def write(self, store: Store) -> None:
        if self.work_gone:
            store.remove(WorkRow, self.work_gone)
        if self.work:
            store.put(WorkRow, self.work)
        if self.waits_gone:
            store.remove(WaitRow, self.waits_gone)
        if self.waits:
            # An execution may have closed one incident and raised another.
            store.put(WaitRow, list(dict.fromkeys(self.waits)))
        if self.incidents:
            store.put(IncidentRow, self.incidents)
        if self.subscriptions or self.subscriptions_gone:
            store.remove(SubscriptionRow, self.subscriptions_gone)
            store.put(SubscriptionRow, self.subscriptions)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()
