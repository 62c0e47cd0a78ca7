"""Prometheus metrics. Counters tell of this process's work, and gauges of the whole store.

A label holds a name from a model or from code. It never holds an id, an instance key or a
variable's value.
"""

import math
import threading
from collections import Counter as Tally
from collections.abc import Iterator, Mapping
from time import monotonic
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Histogram, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.metrics import MetricWrapperBase
from prometheus_client.registry import Collector

from unstuck.engine.runtime.engine import Engine
from unstuck.engine.runtime.records import Fact, IncidentFact, JobType, Status, WorkFact
from unstuck.engine.stores.errors import StoreError

# Past this many sets of labels on one metric, the rest are counted together.
MAX_SERIES = 1_000
OTHER = "(other)"
# A job's type may come from a variable, so one that no worker has is not named.
UNHANDLED = "(unhandled)"

_COUNTS = (0, 1, 2, 3, 5, 10, 25)
_SECONDS = (0.01, 0.1, 0.5, 2, 10, 60, 300, 3_600)

M = TypeVar("M", bound=MetricWrapperBase)
Labels = tuple[str, ...]
L = TypeVar("L", bound=Labels)


class Metrics(Collector):
    """Give it a `registry` of your own, or let it `serve`. It reads the store once in `max_age`."""

    def __init__(
        self, engine: Engine, registry: CollectorRegistry | None = None, max_age: float = 5
    ) -> None:
        self.registry = registry or CollectorRegistry()
        self._engine, self._max_age = engine, max_age
        self._known: dict[object, set[Labels]] = {}
        self._reading = threading.Lock()
        self._read_at, self._of_store = -math.inf, list[Metric]()

        def counter(name: str, meaning: str, labels: str) -> Counter:
            return Counter(name, meaning, labels.split(), "unstuck", registry=self.registry)

        def histogram(name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
            return Histogram(
                name, meaning, ["job_type"], "unstuck", registry=self.registry, buckets=buckets
            )

        self._executions = counter(
            "executions", "Tries, by how they ended.", "process node job_type outcome"
        )
        self._failures = counter("failures", "Technical failures.", "job_type error_type")
        self._repeats = counter("repeated_executions", "Tries after the first.", "job_type")
        self._incidents = counter(
            "incident_facts", "What happened to incidents.", "process node cause_class action"
        )
        self._reraised = counter(
            "reraised_incidents", "Incidents that a retry did not cure.", "process node"
        )
        self._instances = counter(
            "instance_facts", "Instances that started or ended.", "process version action"
        )
        self._duration = histogram("execution_seconds", "How long handlers ran.", _SECONDS)
        self._backoff = histogram("backoff_seconds", "The wait after a failure.", _SECONDS)
        self._retries_left = histogram("retries_left", "Retries left after a failure.", _COUNTS)
        self._attempts = histogram(
            "executions_to_success", "Tries until one succeeded.", _COUNTS[1:]
        )
        self.subscriber = engine.subscribe(self._count)
        self.registry.register(self)

    def serve(self, port: int, host: str = "127.0.0.1") -> int:
        """Answer scrapes on a thread of its own, and give the port."""
        server, _ = start_http_server(port, host, self.registry)
        return server.server_port

    def describe(self) -> list[Metric]:
        """Nothing, so that registering does not read the store."""
        return []

    def collect(self) -> Iterator[Metric]:
        with self._reading:
            if monotonic() - self._read_at >= self._max_age:
                self._of_store, self._read_at = self._read_store(), monotonic()
        yield from self._of_store
        dropped = self.subscriber.dropped
        yield CounterMetricFamily("unstuck_dropped_facts", "Facts that went uncounted.", dropped)

    def _count(self, fact: Fact) -> None:
        if isinstance(fact, WorkFact):
            self._count_work(fact)
        elif isinstance(fact, IncidentFact):
            self._of(self._incidents, fact.process, fact.node, fact.cause_class, fact.action).inc()
            if fact.action == "raised" and fact.attempts > 1:
                self._of(self._reraised, fact.process, fact.node).inc()
        else:
            self._of(self._instances, fact.process, str(fact.version), fact.action).inc()

    def _count_work(self, fact: WorkFact) -> None:
        name = fact.handler
        self._of(self._executions, fact.process, fact.node, name, fact.action).inc()
        if fact.attempt > 1:
            self._of(self._repeats, name).inc()
        if fact.action != "lapsed":
            self._of(self._duration, name).observe(fact.duration)
        if fact.action == "completed":
            self._of(self._attempts, name).observe(fact.attempt)
        elif fact.action != "thrown":
            self._of(self._failures, name, fact.error_type or "").inc()
            self._of(self._retries_left, name).observe(fact.retries_left)
        if fact.backoff is not None:
            self._of(self._backoff, name).observe(fact.backoff)

    def _of(self, metric: M, *labels: str) -> M:
        return metric.labels(*_admitted(self._known.setdefault(metric, set()), labels))

    def _read_store(self) -> list[Metric]:
        """While the store is away its gauges are absent, and never stale."""
        try:
            found = [*_gauges(self._engine.status()), _acts(self._engine.count_acts())]
        except StoreError:
            found = []
        return [*found, _gauge("store_up", "1 if the store can be read.", "", {(): bool(found)})]


def _admitted(known: set[Labels], labels: Labels) -> Labels:
    if len(known) < MAX_SERIES:
        known.add(labels)
    return labels if labels in known else (OTHER,) * len(labels)


def _gauges(seen: Status) -> Iterator[Metric]:
    counts, ages, known = Tally[Labels](), dict[Labels, float](), set[Labels]()
    for each in seen.incidents:
        labels = _admitted(known, (each.process, each.node, each.cause_class, each.state))
        counts[labels] += each.count
        ages[labels] = max(ages.get(labels, 0), seen.now - each.oldest_at)
    where = "process node cause_class state"
    yield _gauge("incidents", "Unclosed incidents, and dead letters.", where, counts)
    yield _gauge("oldest_incident_seconds", "Since its first failure.", where, ages)

    work, held_back = Tally[Labels](), Tally[Labels]()
    for kind in seen.job_types:
        name = _name_of(kind)
        for state in ("offered", "locked", "backing_off", "overdue", "abandoned"):
            work[name, state] += getattr(kind, state)
        held_back[name, "paused"] += kind.paused_at is not None
        for state in ("open", "recovering"):
            held_back[name, f"breaker_{state}"] += kind.breaker == state
    yield _gauge("work", "Work that awaits an outcome.", "job_type state", work)
    yield _gauge("held_back", "1 while a job type is held back.", "job_type by", held_back)

    alive = sum(each.alive for each in seen.workers)
    workers = {("alive",): alive, ("dead",): len(seen.workers) - alive}
    yield _gauge("workers", "Workers, by their last sign of life.", "state", workers)
    instances = {(status,): count for status, count in seen.instances.items()}
    yield _gauge("instances", "Stored instances.", "status", instances)
    for name, meaning, count in (
        ("damaged_instances", "Instances that are set aside.", len(seen.damaged)),
        ("overdue_timers", "Timers that no worker has fired.", seen.overdue_timers),
        ("user_tasks", "User tasks that wait.", seen.user_tasks),
        ("needs_attention", "How many kinds of thing need a person.", len(seen.attention)),
    ):
        yield _gauge(name, meaning, "", {(): count})


def _name_of(kind: JobType) -> str:
    is_named = kind.handled or kind.paused_at is not None or kind.breaker != "closed"
    return kind.handler if is_named else UNHANDLED


def _acts(counts: Mapping[str, int]) -> Metric:
    family = CounterMetricFamily("unstuck_operator_acts", "In the whole store.", labels=["action"])
    for action, count in ({"retry": 0} | dict(counts)).items():
        family.add_metric([action], count)
    return family


def _gauge(name: str, meaning: str, labels: str, values: Mapping[L, float]) -> Metric:
    family = GaugeMetricFamily(f"unstuck_{name}", meaning, labels=labels.split())
    for each, value in values.items():
        family.add_metric(each, value)
    return family
