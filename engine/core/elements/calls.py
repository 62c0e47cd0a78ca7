"""Call activities. To its caller a child is one task, which succeeds or fails (CALL-1)."""

from typing import cast

from unstuck.engine.core import data, instances, machines
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Failure, Step
from unstuck.models.elements import CallActivity
from unstuck.models.records import Execution
from unstuck.models.values import FrozenMap
from unstuck.spec import EXECUTION

MAX_CALL_DEPTH = 200


def start(step: Step, execution: Execution, call: CallActivity) -> None:
    seen = data.visible_to(step.state, execution)
    callee = data.text(step, call.callee, seen, "the callee")
    variables = data.crossing(step, seen, call.pass_all, call.arguments, there=[])
    version = _bound_version(step, execution, call, callee, seen)
    if step.state.instances.rows[execution.instance].depth >= MAX_CALL_DEPTH:
        problem = f"calls nest more than {MAX_CALL_DEPTH} deep"
        raise Failure("child_failed", problem, retryable=False)
    child = step.resolver.process(callee, version)
    move(step, execution, EXECUTION, "wait")
    instances.open_instance(step, child, version, variables, child.first_nodes[None], execution)


def return_from(step: Step, root: Execution) -> None:
    """An instance has succeeded. If it is a child, its call can leave."""
    if root.parent:
        move(step, root, EXECUTION, "close_root")
        machines.finish(step, step.state.executions.rows[root.parent], root.variables)


def _bound_version(
    step: Step, execution: Execution, call: CallActivity, callee: str, seen: FrozenMap
) -> int:
    latest = step.resolver.latest_version(callee)
    if latest is None:
        raise Failure("child_failed", f"no process {callee} is deployed")
    match call.binding:
        case "latest":
            return latest
        case "version" if call.version:
            number = data.count(step, call.version, seen, "the callee's version")
            if 0 < number <= latest:
                return number
        case "tag" if call.version:
            tag = data.text(step, call.version, seen, "the callee's version tag")
            for number in range(latest, 0, -1):
                if tag and step.resolver.process(callee, number).version_tag == tag:
                    return number
        case _:
            together = step.state.models[execution.instance].deployed_with
            if callee in together or call.binding == "deployment_or_latest":
                return cast(int, together.get(callee, latest))
    which = f"the {call.binding} {call.version}" if call.version else "its caller"
    raise Failure("child_failed", f"no process {callee} is deployed with {which}")
