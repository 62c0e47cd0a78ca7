"""Which cell an execution is in, as a set of words."""

from unstuck.engine.core import tree
from unstuck.models.elements import CallActivity, SubProcess, Task
from wrong_engines.parts import after_restart
from wrong_engines.patching import notes


def in_cell(state, execution, words):
    return bool(execution.node) and set(words.split()) <= set(_factors(state, execution))


def all_in_cell(state, words):
    return [each for each in state.executions.rows.values() if in_cell(state, each, words)]


def activity_of(state, execution):
    """An iteration's activity, or else the execution itself."""
    return state.executions.rows[tree.activation(execution)]


def with_iterations(state, activity):
    inner = state.executions.of(activity.id).values()
    return [activity, *(each for each in inner if each.ordinal is not None)]


@after_restart
def restarts_are_remembered(state, now):
    for incident in state.incidents.rows.values():
        notes()["restarted", incident.id] = True


def _factors(state, execution):
    process = state.models[execution.instance]
    node = process.by_id[execution.node]
    match node:
        case Task():
            yield "task" if node.mode == "in_process" else node.mode
        case CallActivity():
            yield "call"
        case SubProcess():
            yield "sub-process"
    if execution.ordinal is not None:
        yield state.iteration_sets.rows[execution.parent].kind
    for boundary in process.boundaries[node.id]:
        yield type(boundary.trigger).__name__.lower()
    if incident := state.incident_of(execution):
        yield incident.state
        if ("restarted", incident.id) in notes():
            yield "restarted"
        if incident.causes[-1].code is not None:
            yield "thrown"
        if incident.cause_class == "data_flow":
            yield "input" if incident.phase == "entering" else "output"
        if incident.cause_class == "expression" and incident.phase == "iterating":
            yield "loop-condition"
