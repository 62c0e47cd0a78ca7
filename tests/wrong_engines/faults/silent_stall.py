"""Engines in which something fails, and no incident says so."""

from functools import partial

from unstuck.engine.core import failures, incidents, iterations, tree
from unstuck.engine.core.step import Failure
from unstuck.models.elements import (
    SubProcess,
)
from wrong_engines.parts import stall
from wrong_engines.patching import instead_of
from wrong_engines.variant import wrong

fault = partial(wrong, "silent-stall")


@fault("RAISE-1")
@instead_of(failures.fail)
def output_mapping_failure_is_swallowed(fail, step, execution, failure, **options):
    """Only the work itself is guarded, and not what comes after it."""
    if failure.cause_class == "data_flow" and execution.phase == "leaving":
        stall(step, execution)
    else:
        fail(step, execution, failure, **options)


@fault("RAISE-1")
@instead_of(failures.fail)
def output_assembly_failure_is_swallowed(fail, step, execution, failure, **options):
    """An output element that fails leaves its activity waiting."""
    if failure.cause_class == "data_flow" and execution.phase == "iterating":
        stall(step, execution)
    else:
        fail(step, execution, failure, **options)


@fault("RAISE-1")
@instead_of(incidents.raise_incident)
def second_failure_is_swallowed(raise_incident, step, execution, *details):
    """An instance has room for one incident at a time."""
    if step.summary.unclosed and execution.incident is None:
        stall(step, execution)
    else:
        raise_incident(step, execution, *details)


@fault("RAISE-1")
@instead_of(incidents.raise_incident)
def event_sub_process_failure_is_swallowed(raise_incident, step, execution, *details):
    """An event sub-process runs detached, and nobody hears of its failures."""
    around = [step.node(each) for each in step.state.lineage(execution) if each.node]
    if any(isinstance(node, SubProcess) and node.triggered_by_event for node in around[1:]):
        stall(step, execution)
    else:
        raise_incident(step, execution, *details)


@fault("RAISE-2")
@instead_of(failures.fail)
def exhausted_job_is_only_parked(fail, step, execution, failure, **options):
    """A job with no executions left is never fetched again, and that is all."""
    if failure.cause_class == "job_exhausted":
        stall(step, execution)
    else:
        fail(step, execution, failure, **options)


@fault("SECTION-2")
@instead_of(iterations.begin)
def bad_collection_starts_nothing(begin, step, activity, loop):
    """No iteration exists to hold the incident, so there is none."""
    try:
        begin(step, activity, loop)
    except Failure:
        stall(step, activity)


@fault("LEDGER-4")
@instead_of(failures.fail)
def compensation_failure_is_swallowed(fail, step, execution, failure, **options):
    """A handler that fails leaves the sweep waiting."""
    if execution.undoes is not None:
        stall(step, execution)
    else:
        fail(step, execution, failure, **options)


@fault("TOKEN-12")
@instead_of(tree.remove)
def inclusive_join_looks_only_on_arrival(remove, step, execution):
    """The join is not looked at again when the token that it waits for goes elsewhere."""
    dirty = set(step.dirty_scopes)
    remove(step, execution)
    step.dirty_scopes = dirty
