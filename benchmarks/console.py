"""The console's pages, with 100,000 instances in the store."""

import asyncio
import time

import httpx
import psutil

from benchmarks import report
from benchmarks.places import Places
from benchmarks.report import Effort
from benchmarks.workloads import expect
from unstuck.cli.web.app import console_app
from unstuck.engine import Engine, ManualClock, Policy
from unstuck.models.builder import ProcessBuilder, after


def of_its_pages(places: Places, effort: Effort) -> None:
    size = effort.size(100_000)
    report.heading(f"The console's pages among {size:,} instances: CPU time, the server's included")
    for store in ("SQLite", "PostgreSQL"):
        clock = ManualClock(time.time())
        with Engine.open(places.new(store), clock=clock) as engine:
            _fill(engine, size)
            clock.sleep(2 * 86_400)
            servers = [psutil.Process(places.server_pid)] if store == "PostgreSQL" else []
            asyncio.run(_time_pages(engine, store, servers, effort))


def _fill(engine: Engine, size: int) -> None:
    """All are active, which costs most. A tenth have an incident, and the rest a long wait."""
    model = ProcessBuilder("claim").start().exclusive("which")
    model.when("=broken").job("pay").end().at("which").otherwise().user_task("sign").end()
    engine.deploy(model.boundary("late", after("P30D"), on="sign").end().build())

    @engine.task("pay", Policy(attempts=1))
    def pay(job: object) -> None:
        raise ConnectionError("the bank does not answer")

    for done in range(0, size - 1, 1_000):
        numbers = range(done, min(done + 1_000, size - 1))
        engine.start_many("claim", [{"broken": number % 10 == 0} for number in numbers])
    engine.start("claim", {"broken": False}, key="C-1")
    engine.run_until_idle()
    expect("incidents", engine.count_incidents(), len(range(0, size - 1, 10)))


async def _time_pages(
    engine: Engine, store: str, servers: list[psutil.Process], effort: Effort
) -> None:
    incident = engine.incidents(limit=1)[0].id
    pages = {
        "overview": "",
        "search by instance key": "search?q=C-1",
        "search that finds nothing": "search?q=nothing",
        "incidents": "incidents",
        "incidents by words": "incidents?text=bank",
        "instances": "instances",
        "instances at a node": "instances?process=claim&at=sign&waiting_for=1d",
        "stalled instances": "instances?stalled=yes",
        "processes": "processes",
        "process": "process?id=claim",
        "instance": f"instance?incident={incident}",
        "retry": f"retry?incident={incident}",
        "retry many": "retry-many?node=pay",
        "audit": "audit",
    }
    transport = httpx.ASGITransport(console_app(engine, user=lambda _: "benchmark"))
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        for name, link in pages.items():
            times = []
            for _ in range(effort.rounds + 1):  # The first compiles the template.
                began = _cpu_time(servers)
                answer = await client.get(link, follow_redirects=True)
                times.append(1e3 * (_cpu_time(servers) - began))
                expect(
                    f"the status of {name}", answer.status_code, 404 if "nothing" in link else 200
                )
            cells = report.spread(times[1:], " ms"), report.at_most(200, times[1:], " ms")
            report.line(f"{store}, {name}", *cells)


def _cpu_time(servers: list[psutil.Process]) -> float:
    """Of this process, and of the server with all its backends, living or ended."""
    family = [each for server in servers for each in (server, *server.children())]
    return time.process_time() + sum(sum(each.cpu_times()[:4]) for each in family)
