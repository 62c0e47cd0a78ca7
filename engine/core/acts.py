"""What an operator can do: retry, resolve, give up and cancel. Each is recorded."""

from unstuck.engine.core import (
    data,
    incidents,
    instances,
    iterations,
    ledger,
    phases,
    routing,
    tree,
)
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, RefusedError, Step
from unstuck.models.commands import ABSENT, Cancel, GiveUp, Resolve, Retry
from unstuck.models.elements import Activity, CallActivity, Gateway, MultiInstance, Node
from unstuck.models.records import TOP, Act, Execution, Incident
from unstuck.models.values import NO_VARIABLES, FrozenMap
from unstuck.spec import INCIDENT, INSTANCE


def retry(step: Step, command: Retry) -> None:
    incident, execution = waiting_incident(step, command.incident, "retry")
    record(step, incident.id, "retry", command.variables)
    incidents.start_retry(step, execution)
    data.write(step, iterations.frames_to_correct(step.state, execution), command.variables)


def resolve(step: Step, command: Resolve) -> None:
    """Go on as if the node had completed, without executing it (ACT-3)."""
    state = step.state
    incident, execution = waiting_incident(step, command.incident, "resolve")
    node = step.node(execution)
    _check_resolvable(step, execution, node, command)

    chain = data.frames(state, execution)
    if _is_iterated(execution, node):
        del chain[0]  # It may expose its output collection, which is not where that belongs.
    if incident.phase == "leaving" and (node.merge_results or _is_iterated(execution, node)):
        data.write(step, chain, execution.results)
    data.write(step, chain, command.variables)
    collection = _output_collection(node)
    if collection is not None and execution.ordinal is None and command.output is not ABSENT:
        data.write(step, chain, {collection: command.output})
    try:
        flows = routing.choose(step, execution, node)
    except Failure as failure:
        data.roll_back(step)
        raise RefusedError(f"{node.id} could not go on: {failure.message}") from None

    record(step, incident.id, "resolve", command.variables)
    move(step, execution, INCIDENT, "resolve", "an operator resolved its activity")
    if collection is not None and execution.ordinal is not None:
        state.iterations.rows[execution.id].output = command.output
    phases.commit(step, execution, node, flows, resolved=True)


def give_up(step: Step, command: GiveUp) -> None:
    """The execution stays in its scope with no track, and so blocks it (ACT-9)."""
    incident, execution = waiting_incident(step, command.incident, "give_up")
    record(step, incident.id, "give_up")
    move(step, execution, INCIDENT, "give_up", "an operator gave up on its activity")
    tree.disarm(step.state, execution)


def cancel(step: Step, command: Cancel) -> None:
    state, reason = step.state, "an operator cancelled the instance"
    if command.compensate and not INSTANCE.allows(state.top.state, "compensate"):
        raise RefusedError("the instance is already being compensated")
    record(step, TOP, "cancel_and_compensate" if command.compensate else "cancel")
    if not command.compensate:
        instances.end_instance(step, state.root, "terminate", reason)
        return

    rows = state.executions.rows
    step.summary.uncompensated = tuple(
        rows[rows[child.id].parent].node
        for child in state.instances.rows.values()
        if child.depth == 1
    )
    entries = [entry for entry in state.ledger.rows.values() if rows[entry.owner].instance == TOP]
    ledger.pass_up(state, entries, TOP)
    ledger.claim(state, state.root, entries)
    move(step, state.root, INSTANCE, "compensate", reason)
    tree.disarm(state, state.root)
    step.schedule(state.root)


def check_key_is_renewable(step: Step, incident: Incident, execution: Execution) -> None:
    if isinstance(step.node(execution), CallActivity) and not incident.work_key:
        problem = "no step of the called process is known to have failed"
        raise RefusedError(f"{problem}, so none can have a new idempotency key: retry without one")


def renew_key(step: Step, incident: Incident, execution: Execution) -> None:
    """Only what failed gets a new idempotency key, so that finished work is not done again."""
    step.state.executions.touch(execution)
    if isinstance(step.node(execution), CallActivity):
        execution.retired_keys += (incident.work_key,)
    elif not step.state.executions.of(execution.id):
        execution.generation += 1
    record(step, incident.id, "new_key")


def waiting_incident(step: Step, name: str, trigger: str) -> tuple[Incident, Execution]:
    """Only an incident that waits can be acted on, so no attempt is ever doubled (RETRY-6)."""
    digits = name[1:20]
    incident = step.state.incidents.rows.get(int(digits)) if digits.isdecimal() else None
    if incident is None or name != f"i{incident.id}":
        raise RefusedError(f"there is no incident {name!r}")
    if not INCIDENT.allows(incident.state, trigger):
        raise RefusedError(f"the incident is {incident.state.replace('_', '-')}")
    return incident, step.state.executions.rows[incident.execution]


def record(step: Step, owner: int, action: str, variables: FrozenMap = NO_VARIABLES) -> None:
    step.state.acts.add(Act(step.new_id(), owner, action, step.now, step.origin, tuple(variables)))


def _check_resolvable(step: Step, execution: Execution, node: Node, command: Resolve) -> None:
    if isinstance(node, Gateway):
        raise RefusedError("a gateway cannot be resolved: correct its data, and retry")
    if execution.ordinal is not None and _output_collection(node) and command.output is ABSENT:
        raise RefusedError(f"{node.id} collects outputs: give one for this iteration, or null")
    for iteration in step.state.iterations.of(execution.id).values():
        if iteration.state == "dead_lettered":
            raise RefusedError(f"iteration {iteration.ordinal} was given up, and blocks {node.id}")


def _is_iterated(execution: Execution, node: Node) -> bool:
    return isinstance(node, Activity) and node.loop is not None and execution.ordinal is None


def _output_collection(node: Node) -> str | None:
    if isinstance(node, Activity) and isinstance(node.loop, MultiInstance):
        return node.loop.output_collection
    return None
