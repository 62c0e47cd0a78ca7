"""An incident's story and an instance's, as lines of text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from unstuck.cli.console import counted
from unstuck.cli.operating.output import (
    facts,
    indented,
    moment,
    section,
    span,
    titled_table,
)
from unstuck.cli.operating.tables import (
    act_table,
    incident_table,
    labelled,
    notice_table,
    with_type,
)
from unstuck.engine import Incident, IncidentStory, InstanceStory, Notice, Work
from unstuck.models.observation import Cause, Progress, Section
from unstuck.spec.incident import WAITING

_CHOICES = (
    "unstuck retry {id}    execute it again (Zeebe calls this resolve)",
    "unstuck resolve {id}  go on WITHOUT executing it",
    "unstuck give-up {id}  keep it as a dead letter",
)
_MAX_TOKENS = 50


def incident_lines(story: IncidentStory) -> Iterator[str]:
    yield f"Incident {story.id} is {story.state}"
    yield from indented(
        facts(
            instance=story.instance,
            instance_key=story.key,
            node=" > ".join((story.process, *story.scope, labelled(story.node, story.node_name))),
            iteration=story.iteration and _iteration(story.iteration),
            ordinals=", ".join(map(str, story.ordinals)) if story.ordinals else None,
            first_failed=moment(story.first_failed_at),
            next_retry=moment(story.retry_at),
            closed=moment(story.closed_at),
            closed_by=story.closed_by,
            reason=story.reason,
        )
    )
    if story.outcome_unknown:
        yield from (
            "",
            "OUTCOME UNKNOWN: the work may have had its effect. Find out before you act.",
        )
    yield from section("Causes, from the node in to the origin", map(_cause, story.causes))
    title = "Completed in the called process, and run again by a retry"
    yield from section(title, story.completed_in_child)
    yield from _attempts(story)
    yield from section("Acts", act_table(story.acts) if story.acts else ())
    yield from section("What the last attempt saw, against now", _data(story))
    result = story.result or {}
    values = (f"{name} = {_value(result, name)}" for name in result)
    yield from section("The result with which it could not go on", values)
    if story.state in WAITING:
        yield from section("What you can do", (each.format(id=story.id) for each in _CHOICES))


def instance_lines(
    story: InstanceStory,
    incidents: Sequence[Incident],
    work: Sequence[Work],
    notices: Sequence[Notice],
    names: Mapping[str, str],
    now: float,
    data: bool,
) -> Iterator[str]:
    yield f"Instance {story.id} is {story.status}"
    blocked = story.dead_letters and story.status == "active"
    yield from indented(
        facts(
            instance_key=story.key,
            process=f"{story.process}, version {story.version}",
            started=moment(story.started_at),
            ended=moment(story.ended_at),
            because=story.ending,
            not_undone=", ".join(story.uncompensated) or None,
            next_due=moment(story.next_due),
            blocked_by=counted(story.dead_letters, "dead letter") if blocked else None,
            stalled="nothing can ever move it" if story.stalled else None,
            variables=None if data else ", ".join(story.variables) or None,
        )
    )
    tokens = [
        (
            labelled(each.node, names[each.node]),
            each.state,
            each.iteration and _progress(each.iteration),
        )
        for each in story.tokens[:_MAX_TOKENS]
    ]
    of_all = f" ({len(tokens)} of {len(story.tokens):,})" * (len(story.tokens) > len(tokens))
    yield from titled_table(f"Tokens{of_all}", "node state iterations", tokens)
    jobs = [
        (
            *(each.id, labelled(each.node, each.node_name), each.handler),
            *(each.state, span(now - each.since), each.worker),
        )
        for each in work
    ]
    yield from titled_table("Work", "id node job_type state for worker", jobs)
    own = {(story.process, node): name for node, name in names.items()}
    waits = [
        (labelled(it.node, own.get((it.process, it.node), "")), it.kind, it.name, it.key)
        for it in story.subscriptions
    ]
    yield from titled_table("Waiting for", "node kind name correlation_key", waits)
    yield from section("Incidents", incident_table(incidents, now) if incidents else ())
    yield from section("Acts", act_table(story.acts) if story.acts else ())
    yield from section("Notices", notice_table(notices) if notices else ())
    if data:
        values = (f"{name} = {_value(story.variables, name)}" for name in story.variables)
        yield from section("Variables", values)


def _iteration(iteration: Section) -> str:
    which = "the activity itself" if iteration.ordinal is None else f"ordinal {iteration.ordinal}"
    return f"{which} ({_progress(iteration)})"


def _progress(progress: Section | Progress) -> str:
    of_total = "" if progress.total is None else f" of {progress.total:,}"
    return f"{progress.kind}, {progress.completed:,}{of_total} completed"


def _cause(cause: Cause) -> str:
    code = f" {cause.code}" if cause.code else ""
    return f"{cause.process}/{cause.node}: {cause.cause_class}{code}: {cause.message}"


def _attempts(story: IncidentStory) -> Iterator[str]:
    """A traceback that repeats the one before it is not printed again."""
    last_traceback = None
    for number, attempt in enumerate(story.history, story.attempts - len(story.history) + 1):
        lines = [] if attempt.executions else list(map(_cause, attempt.causes))
        for each in attempt.executions:
            what = with_type(each.error_type, each.message)
            lines.append(f"{moment(each.at)}  {each.worker or '-'}  {what}")
            if each.traceback and each.traceback != last_traceback:
                lines += indented(each.traceback.split("\n"))
            elif each.traceback:
                lines.append("  (the same traceback)")
            last_traceback = each.traceback or last_traceback
        yield from section(f"Attempt {number}, failed {moment(attempt.failed_at)}", lines)


def _data(story: IncidentStory) -> Iterator[str]:
    then, now = story.snapshot, story.variables
    if then is None or now is None:
        changed = f"Changed: {', '.join(story.changed)}" if story.changed else "Nothing has changed"
        yield f"{changed}. --data shows the values."
        return
    for name in sorted({*then, *now}):
        is_same = name in now and name not in story.changed
        yield f"{name} = {_value(then, name)}" + ("" if is_same else f", now {_value(now, name)}")


def _value(variables: Mapping[str, Any], name: str) -> str:
    return json.dumps(variables[name], ensure_ascii=False) if name in variables else "(not set)"
