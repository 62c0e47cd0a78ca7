"""`unstuck status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from unstuck.cli.operating import options as o
from unstuck.cli.operating.opening import opened
from unstuck.cli.operating.output import answer, indented, section, span, titled_table
from unstuck.cli.operating.tables import failed_node, notice_table

if TYPE_CHECKING:
    from unstuck.engine import JobType, Status


def status(
    overdue_after: Annotated[
        str, typer.Option(metavar="DURATION", help="How long work or a timer may be left waiting.")
    ] = "5m",
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Say whether anything needs a person.

    It shows incidents by cause, overdue work, open breakers, paused job types, and each worker's
    last sign of life. Exit 0: nothing needs a person. Exit 1: something does. Exit 2: the store
    cannot be read.
    """
    with opened(db) as engine:
        seen = engine.status(overdue_after=overdue_after)
    answer(as_json, seen, _lines(seen))
    if seen.attention:
        raise typer.Exit(1)


def _lines(seen: "Status") -> Iterator[str]:
    counts = ", ".join(f"{count:,} {name}" for name, count in sorted(seen.instances.items()))
    yield f"Instances: {counts or 'none'}. User tasks waiting: {seen.user_tasks:,}."
    if seen.undelivered_messages:
        yield f"Messages that wait for a receiver: {seen.undelivered_messages:,}."
    groups = [
        (
            *(each.count, each.state, each.process, failed_node(each)),
            *(span(seen.now - each.oldest_at), each.cause_class, each.error_type),
        )
        for each in seen.incidents
    ]
    yield from titled_table("Incidents", "count state process node oldest cause error", groups)
    types = [
        (
            *(each.handler, each.offered, each.locked, each.backing_off, each.overdue),
            ", ".join(_conditions(each, seen.now)) or None,
        )
        for each in seen.job_types
    ]
    yield from titled_table("Work", "job_type waiting running backing_off overdue note", types)
    workers = [
        (
            *(each.id, "alive" if each.alive else "dead", f"{span(seen.now - each.seen_at)} ago"),
            *(each.locked, ", ".join(each.handlers)),
        )
        for each in seen.workers
    ]
    yield from titled_table("Workers", "worker state seen running handles", workers)
    damaged = [(each.id, each.key, each.process, each.damage) for each in seen.damaged]
    title = "Damaged instances (see unstuck recheck and unstuck discard)"
    yield from titled_table(title, "id instance_key process damage", damaged)
    notices = notice_table(seen.notices) if seen.notices else ()
    yield from section("Latest notices (see unstuck dismiss)", notices)
    if seen.stalled:
        yield from ("", "To list what nothing can ever move: unstuck instances --stalled")
    yield ""
    yield "Needs a person:" if seen.attention else "Nothing needs a person."
    yield from indented(seen.attention)


def _conditions(job_type: "JobType", now: float) -> Iterator[str]:
    if job_type.paused_at is not None:
        yield f"paused for {span(now - job_type.paused_at)}"
    if job_type.breaker_opened_at is not None:
        yield f"breaker {job_type.breaker} (opened {span(now - job_type.breaker_opened_at)} ago)"
    if not job_type.handled:
        yield "no worker"
