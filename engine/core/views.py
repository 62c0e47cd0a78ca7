"""What can be seen of a state. Tokens are derived here, and never stored."""

from collections.abc import Iterator

from unstuck.engine.core import tree
from unstuck.engine.core.state import State
from unstuck.models.observation import (
    ActView,
    AttemptView,
    Cause,
    IncidentView,
    LiveOrdinal,
    Progress,
    SubscriptionView,
    TokenState,
    TokenView,
    TrackView,
    WorkView,
)
from unstuck.models.records import TOP, Execution, Incident, Track
from unstuck.spec import TRACK


def work(state: State) -> Iterator[WorkView]:
    for job in state.jobs.rows.values():
        if job.work is not None:
            execution = state.executions.rows[job.id]
            ordinals, via = tree.position(state, execution)
            yield WorkView(
                job.work,
                state.models[execution.instance].id,
                execution.node,
                ordinals[-1] if ordinals else None,
                job.seen,
                _activation(tree.activation(execution)),
                ordinals,
                tuple(map(_activation, via)),
            )


def tokens(state: State) -> Iterator[TokenView]:
    """One for each activation that has a live track or an unclosed incident (TOKEN-2)."""
    for execution in state.executions.rows.values():
        if execution.instance != TOP or execution.ordinal is not None:
            continue
        if (shown := _token_state(state, execution)) is None:
            continue
        progress = None
        if accounts := state.iteration_sets.rows.get(execution.id):
            live = tuple(_live_ordinals(state, execution))
            progress = Progress(accounts.kind, accounts.total, accounts.completed, live)
            if any(each.state == "incident" for each in live):
                shown = "incident"
        ordinals, via = tree.position(state, execution)
        activation = _activation(execution.id)
        yield TokenView(
            execution.node, shown, progress, activation, ordinals, tuple(map(_activation, via))
        )


def incident(state: State, record: Incident) -> IncidentView:
    return IncidentView(
        id=incident_name(record),
        node=record.node,
        state=record.state,  # type: ignore[arg-type]
        cause_class=record.cause_class,
        cause=cause_text(record.causes),
        attempts=record.attempts,
        first_failed_at=record.first_failed_at,
        last_failed_at=record.last_failed_at,
        retry_at=record.retry_at,
        snapshot=record.snapshot,
        iteration=record.section,
        activation=_activation(record.activation),
        ordinals=record.ordinals,
        via=tuple(map(_activation, record.via)),
        track=_track(record.track),
        scope=record.scope,
        causes=record.causes,
        history=tuple(
            AttemptView(
                each.failed_at,
                each.causes[0].cause_class,
                cause_text(each.causes),
                _track(each.track),
            )
            for each in state.attempts.of(record.id).values()
        ),
        acts=tuple(
            ActView(each.action, each.at, each.variables)  # type: ignore[arg-type]
            for each in state.acts.of(record.id).values()
        ),
        closed_by=record.closed_by,
        reason=record.reason,
    )


def live_tracks(state: State) -> Iterator[TrackView]:
    for execution in state.executions.rows.values():
        if execution.instance == TOP and execution.track.state not in TRACK.final:
            yield track(execution, execution.track)


def track(execution: Execution, record: Track) -> TrackView:
    predecessor = None if record.predecessor is None else _track(record.predecessor)
    return TrackView(_track(record.id), execution.node, record.state, predecessor)


def subscriptions(state: State) -> Iterator[SubscriptionView]:
    for each in state.subscriptions.rows.values():
        if each.kind != "condition":
            process = state.models[state.executions.rows[each.owner].instance].id
            yield SubscriptionView(each.kind, each.name, process, each.event, each.key)


def incident_name(record: Incident) -> str:
    return f"i{record.id}"


def cause_text(causes: tuple[Cause, ...]) -> str:
    """A chain of causes in one line."""
    *calls, origin = causes
    if not calls:
        return origin.message
    return f"{calls[-1].message} at {origin.node}: {origin.message}"


def _token_state(state: State, execution: Execution) -> TokenState | None:
    if held := state.incident_of(execution):
        return None if held.state == "dead_lettered" else "incident"
    return "waiting" if execution.node else None


def _live_ordinals(state: State, activity: Execution) -> Iterator[LiveOrdinal]:
    for execution in state.executions.of(activity.id).values():
        if execution.ordinal is not None and (shown := _token_state(state, execution)):
            yield LiveOrdinal(execution.ordinal, shown)


def _activation(identity: int) -> str:
    return f"a{identity}"


def _track(identity: int) -> str:
    return f"t{identity}"
