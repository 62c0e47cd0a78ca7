"""Looking after a store: `pause`, `resume`, `backup`, `purge`, `dismiss`, `recheck`, `discard`."""

from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from unstuck.cli.console import counted, misuse
from unstuck.cli.operating import options as o
from unstuck.cli.operating.opening import confirm, opened, reporting
from unstuck.cli.operating.output import answer, note
from unstuck.cli.operating.tables import notice_table

_BUSY_TIMEOUT = 10


def pause(
    job_type: o.JobTypeArgument,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Stop all workers starting work of one type.

    What is running finishes. Waiting costs no attempts, but the model's timers keep running.
    """
    with opened(db) as engine:
        # The store's status reads many rows, and a pause is wanted at once.
        engine.pause(job_type, who=who, why=why)
        answer(as_json, {"job_type": job_type, "paused": True}, [f"{job_type} is paused."])
        if engine.work(handler=job_type, limit=1):
            return
        seen = engine.status()
    known = {each.handler for each in seen.job_types} - {job_type}
    known = known.union(*(each.handlers for each in seen.workers))
    if job_type not in known:
        others = f" These are known: {', '.join(sorted(known))}." if known else ""
        note(f"But no work or worker has that type now.{others}")


def resume(
    job_type: o.JobTypeArgument,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Lift a pause, or else close an open breaker."""
    with opened(db) as engine:
        engine.resume(job_type, who=who, why=why)
    answer(as_json, {"job_type": job_type, "paused": False}, [f"{job_type} is resumed."])


def backup(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where the copy goes: a new file.")],
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Copy a SQLite store, whole, while its workers go on.

    A plain copy of a live store's file misses what is in its log. For PostgreSQL, use pg_dump.
    """
    from unstuck.cli.operating.modules import location
    from unstuck.engine.stores import despite_conflicts, open_store

    # No engine is opened, since that would upgrade an older store before it is copied.
    opening = partial(open_store, location(db), create=False)
    with reporting(), closing(despite_conflicts(_BUSY_TIMEOUT, opening)) as store:
        store.backup(file)
    answer(as_json, {"backup": file}, [f"The store is copied to {file}."])


def purge(
    older_than: Annotated[
        str, typer.Option(metavar="AGE", help="Since the instance ended, such as 30d.")
    ],
    process: o.Process = None,
    dead_letters: Annotated[
        bool, typer.Option("--dead-letters", help="Also those that have dead letters.")
    ] = False,
    yes: o.Yes = False,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Delete instances that ended long ago, after asking.

    Their variables, histories, incidents and snapshots go too, and their instance keys become free.
    """
    from unstuck.engine.runtime.policies import seconds

    if not any(map(str.isalpha, older_than)):
        misuse("--older-than needs a unit, as in 30d, 12h or 0s")
    with opened(db) as engine:
        purging = partial(engine.purge, process=process, dead_letters=dead_letters)
        age, asked_at = seconds(older_than), engine.now()
        if count := purging(age, dry_run=True):
            confirm(f"Delete {counted(count, 'ended instance')} for good?", yes)
            # No more than were counted, however long the answer took.
            count = purging(age + max(engine.now() - asked_at, 0), who=who, why=why)
    answer(as_json, {"purged": count}, [f"Deleted {counted(count, 'instance')}."])


def dismiss(
    notices: Annotated[
        list[str] | None, typer.Argument(metavar="NOTICE", help="Its id, as status shows it.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List them all, and ask.")] = False,
    yes: o.Yes = False,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Clear notices that have been dealt with.

    A notice tells of a message that was dropped, or of a result that came after a cancel.
    """
    if bool(notices) == everything:
        misuse("name notices, or else pass --all")
    with opened(db) as engine:
        if everything and (found := engine.notices()):
            for line in notice_table(found):
                note(line)
            confirm(f"Dismiss {counted(len(found), 'notice')}?", yes)
            notices = [each.id for each in found]
        engine.dismiss(*(ids := notices or []), who=who, why=why)
    answer(as_json, {"dismissed": ids}, [f"Dismissed {counted(len(ids), 'notice')}."])


def recheck(instance: o.InstanceArgument, db: o.Db = None, as_json: o.Json = False) -> None:
    """Put a damaged instance back to work, if it is sound."""
    with opened(db) as engine:
        engine.recheck(instance)
    answer(as_json, {"instance": instance, "damaged": False}, [f"{instance} is sound."])


def discard(
    instance: o.InstanceArgument,
    yes: o.Yes = False,
    who: o.Who = None,
    why: o.Why = None,
    db: o.Db = None,
    as_json: o.Json = False,
) -> None:
    """Delete a damaged instance, after asking."""
    with opened(db) as engine:
        confirm(f"Delete {instance!r} for good?", yes)
        engine.discard(instance, who=who, why=why)
    answer(as_json, {"instance": instance, "discarded": True}, [f"{instance} is deleted."])
