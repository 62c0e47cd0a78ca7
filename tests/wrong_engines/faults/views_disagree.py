"""Engines whose status, incidents and tokens tell different stories."""

from functools import partial

from attrs import evolve
from msgspec.structs import replace

from unstuck.engine.core import acts, data, incidents, machines, views
from unstuck.engine.core.step import RefusedError, instant
from unstuck.models.commands import Query
from unstuck.models.values import FrozenMap
from unstuck.spec import INCIDENT
from wrong_engines.parts import after_restart, instead_of_move
from wrong_engines.patching import instead_of, showing
from wrong_engines.variant import wrong

fault = partial(wrong, "views-disagree")


@fault("TOKEN-6")
@instead_of_move(INCIDENT, "overtake")
def flag_stays_set_when_overtaken(overtake, step, execution, reason):
    """Only an operator's act or a retry clears "active with incidents"."""
    unclosed = step.summary.unclosed
    overtake()
    step.summary.unclosed = unclosed


@fault("TOKEN-6")
@instead_of(machines._close)
def closing_one_incident_clears_the_flag(close, step, *details):
    """The predicate is a boolean that each raise sets and each close clears."""
    close(step, *details)
    step.summary.unclosed = 0


@fault("STORE-1")
@after_restart
def restart_clears_the_flag(state, now):
    """The predicate is not stored."""
    state.summaries.touch(state.summary).unclosed = 0


@fault("TOKEN-2")
@instead_of(views.tokens)
def failed_token_is_hidden(tokens, state):
    """Tokens are read off live tracks."""
    return (token for token in tokens(state) if token.state != "incident" or token.iteration)


@fault("TOKEN-2")
@showing
def retry_shows_a_second_token(observation, command):
    """The incident shows one token, and the track of its retry another."""
    retrying = {each.activation for each in observation.incidents if each.state == "retrying"}
    more = (
        evolve(each, state="waiting") for each in observation.tokens if each.activation in retrying
    )
    return evolve(observation, tokens=(*observation.tokens, *more))


@fault("TOKEN-1")
@instead_of(incidents.start_retry)
def retry_descends_from_the_first_failure(start_retry, step, execution):
    """Every retry names the track that failed first as its predecessor."""
    start_retry(step, execution)
    first = next(iter(step.state.attempts.of(execution.incident).values()))
    execution.track = replace(execution.track, predecessor=first.track)


@fault("RAISE-9")
@instead_of(views.incident)
def snapshot_follows_the_variables(incident, state, record):
    """The snapshot is a reference to the scope, and not a copy of it."""
    view = incident(state, record)
    now = {name: state.root.variables.get(name, value) for name, value in view.snapshot.items()}
    return evolve(view, snapshot=FrozenMap(now))


@fault("RAISE-7")
@instead_of(views.incident)
def first_failure_moves_with_the_last(incident, state, record):
    """Each raise sets both times."""
    return evolve(incident(state, record), first_failed_at=record.last_failed_at)


@fault("STORE-5")
@after_restart
def restart_drops_a_dead_letters_history(state, now):
    """Recovery loads the attempts of unclosed incidents only."""
    for incident in state.incidents.rows.values():
        if incident.state == "dead_lettered":
            state.attempts.remove_all_of(incident.id)


@fault("ACT-13")
@showing
def query_ages_by_the_last_failure(observation, command):
    """An incident that keeps failing never grows old."""
    if not isinstance(command, Query) or not observation.matches:
        return observation
    age = {
        each.id: instant(observation.now - each.last_failed_at) for each in observation.incidents
    }
    old = (name for name in observation.matches if age[name] >= (command.older_than or 0))
    return evolve(observation, matches=tuple(old))


@fault("ACT-5")
@instead_of(acts.retry)
def refused_retry_writes_its_variables(retry, step, command):
    """The operator's variables are written before the incident is looked up."""
    try:
        retry(step, command)
    except RefusedError:
        data.write(step, [step.state.root], command.variables)
        raise
