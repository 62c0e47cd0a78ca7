"""Us and the peers on the same work, taking turns round by round."""

import json
import subprocess
from collections import Counter
from contextlib import ExitStack
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks import counts, report
from benchmarks.peers import (
    CAMUNDA,
    DBOS,
    LIMIT,
    OURS,
    ROOT,
    SPIFF,
    NotMeasuredError,
    Peer,
    interpreter,
)
from benchmarks.places import Places
from benchmarks.report import Effort
from benchmarks.workloads import SLOW, WORKLOADS, WorkNotDoneError, expect

IN_FLIGHT = 1_000
# On disk, 1,000 instances would take a peer up to a minute in each round.
_IN_FLIGHT_ON_DISK = {CAMUNDA: 10, DBOS: 40, SPIFF: 100}


class Race(NamedTuple):
    """For each number in flight, `targets` has the peers, and the ratio wanted to each, if any."""

    workload: str
    store: str
    targets: dict[int, dict[Peer, float | None]]
    processes: int = 1


def in_memory(places: Places, effort: Effort) -> None:
    for workload, to_spiff, to_camunda in ("W1", 4, 3), ("W2", 2, 2):
        targets = {
            1: {CAMUNDA: None, SPIFF: to_spiff},
            IN_FLIGHT: {CAMUNDA: to_camunda, SPIFF: None},
        }
        rates = run(Race(workload, "memory", targets), places, effort)
        if theirs := [each[CAMUNDA] for each in rates if CAMUNDA in each]:
            ratios = report.ratios(rates[-1][OURS], max(theirs, key=median))
            verdict = report.at_least(1, ratios) if workload == "W1" else ""
            report.line(f"{CAMUNDA.name} in its best mode", "", report.spread(ratios, "x"), verdict)


def on_sqlite(places: Places, effort: Effort) -> None:
    others = dict.fromkeys([CAMUNDA, SPIFF, DBOS])
    for workload, to_spiff in ("W1", 10), ("W2", 5):
        targets = {1: others | {LIMIT: 0.9}, IN_FLIGHT: others | {SPIFF: to_spiff}}
        run(Race(workload, "SQLite", targets), places, effort)


def over_a_network(places: Places, effort: Effort) -> None:
    """With 1 ms each way, and four instances in flight for each thread."""
    for workload, threads in SLOW.items():
        run(Race(workload, "distant PostgreSQL", {4 * threads: {DBOS: 3}}), places, effort)
        counts.round_trips(workload, effort.size(4 * threads), places)


def on_postgres(places: Places, effort: Effort) -> None:
    run(Race("W1", "PostgreSQL", {IN_FLIGHT: {DBOS: 3}}, processes=2), places, effort)


def as_workers_are_added(places: Places, effort: Effort) -> None:
    for processes in (1, 2, 4, 8):
        run(Race("W1", "PostgreSQL", {IN_FLIGHT // processes: {}}, processes), places, effort)


class Team(ExitStack):
    """One engine's processes, which share one store."""

    def __init__(self, peer: Peer, workload: str, location: str, processes: int = 1) -> None:
        super().__init__()
        self._name, self._workload, self._members = peer.name, WORKLOADS[workload], []
        command = [interpreter(peer), "-m", "benchmarks.contender"]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        for _ in range(processes):
            self._members.append(self.enter_context(subprocess.Popen(command, cwd=ROOT, **pipes)))
            print(json.dumps([peer.module, workload, location]), file=self._members[-1].stdin)
            self.rate(1, 0)  # It is ready, and warm, before the next begins.

    def rate(self, in_flight: int, seconds: float) -> float:
        """Instances a second. The clock stops before the work is checked."""
        began = perf_counter()
        started = sum(self._ask([in_flight, seconds]))
        elapsed = perf_counter() - began
        completed, calls = zip(*self._ask(None), strict=True)
        expect(f"instances that {self._name} completed", sum(completed), started)
        made = dict(sum(map(Counter, calls), Counter()))
        expect(f"calls that {self._name} made", made, self._workload.calls_for(started))
        return started / elapsed

    def _ask(self, request: object) -> list[Any]:
        for member in self._members:
            print(json.dumps(request), file=member.stdin, flush=True)
        replies = [member.stdout.readline() for member in self._members]
        if not all(replies):
            raise WorkNotDoneError(f"a process of {self._name} ended early")
        return list(map(json.loads, replies))


def run(race: Race, places: Places, effort: Effort) -> list[dict[Peer, list[float]]]:
    """Print the rates for each number in flight, and give them."""
    measured = []
    peers = next(iter(race.targets.values())) if effort.with_peers else {}
    with ExitStack() as stack:
        teams, absent = dict[Peer, Team](), dict[Peer, str]()
        for peer in (OURS, *peers):
            location = places.new(race.store)
            try:
                team = Team(peer, race.workload, location, race.processes)
                teams[peer] = stack.enter_context(team)
            except NotMeasuredError as error:
                absent[peer] = str(error)
        for in_flight, targets in race.targets.items():
            pace = f"{in_flight:,} in flight" if in_flight > 1 else "one at a time"
            each = f" in each of {race.processes} processes" if race.processes > 1 else ""
            report.heading(f"{race.workload}, {race.store}, {pace}{each}: instances a second")
            racing = {peer: it for peer, it in teams.items() if peer is OURS or peer in targets}
            measured.append(rates := _rounds(racing, effort.size(in_flight), race, effort))
            report.line(OURS.name, report.spread(rates[OURS]))
            for peer in list(rates)[1:]:
                ratios, target = report.ratios(rates[OURS], rates[peer]), targets[peer]
                cells = report.spread(rates[peer]), report.spread(ratios, "x")
                report.line(peer.name, *cells, report.at_least(target, ratios) if target else "")
            for peer, reason in absent.items():
                report.line(peer.name, f"not measured: {reason}")
    return measured


def _rounds(
    teams: dict[Peer, Team], in_flight: int, race: Race, effort: Effort
) -> dict[Peer, list[float]]:
    rates: dict[Peer, list[float]] = {peer: [] for peer in teams}
    for number in range(effort.rounds):
        for peer in reversed(teams) if number % 2 else teams:
            is_cut = race.store != "memory" and race.workload not in SLOW
            most = _IN_FLIGHT_ON_DISK.get(peer, in_flight) if is_cut else in_flight
            rates[peer].append(teams[peer].rate(min(in_flight, most), effort.seconds))
    return rates
