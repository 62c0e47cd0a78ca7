"""`unstuck worker`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unstuck.cli.console import misuse
from unstuck.cli.operating import options as o
from unstuck.cli.operating.opening import log_to_terminal, reporting
from unstuck.cli.operating.output import note

if TYPE_CHECKING:
    from unstuck.engine import Engine


def worker(
    module: Annotated[
        str, typer.Argument(metavar="MODULE", help="A name such as shop.tasks, or a .py file.")
    ],
    db: o.Db = None,
    policies: Annotated[
        Path | None, typer.Option(metavar="FILE.yaml", help="Retries, time-outs and limits.")
    ] = None,
    concurrency: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many handlers run at once.")
    ] = 8,
    lease: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="How long its locks outlive it.  [default: 20s]"),
    ] = None,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit when nothing is left to do now.")
    ] = False,
    wait: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="With --until-idle: also do what falls due by then."),
    ] = None,
    metrics_port: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65_535, help="Serve Prometheus here.")
    ] = None,
    metrics_host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where that port listens.")
    ] = "127.0.0.1",
) -> None:
    """Run a module's handlers, and the store's timers.

    MODULE has a function register(engine), or an Engine at its top level. SIGTERM or Ctrl-C stops
    it taking work, and it exits once what is running has finished. A second one ends it at once.
    """
    from unstuck.cli.operating.modules import engine_of
    from unstuck.engine import read_policies
    from unstuck.engine.runtime.signals import stopping_on_signals

    if wait is not None and not until_idle:
        misuse("--wait goes with --until-idle")
    with reporting(), engine_of(module, db, lease) as engine:
        if policies is not None:
            engine.use_policies(read_policies(policies))
        log_to_terminal("%(asctime)s %(levelname)s %(message)s")
        if metrics_port is not None:
            _serve_metrics(engine, metrics_host, metrics_port)
        note(f"Working on {engine.store_name}.")
        if until_idle:
            with stopping_on_signals(engine.stop):
                engine.run_until_idle(wait=wait or 0, concurrency=concurrency)
        else:
            engine.run(concurrency=concurrency)


def _serve_metrics(engine: "Engine", host: str, port: int) -> None:
    try:
        from unstuck.engine.metrics import Metrics
    except ImportError:
        misuse(
            "metrics need prometheus-client: in a clone of unstuck, run pip install '.[metrics]'"
        )
    try:
        port = Metrics(engine).serve(port, host)
    except OSError as error:
        misuse(f"metrics cannot be served on {host}:{port}: {error.strerror}")
    note(f"Metrics are at http://{host}:{port}/metrics")
