"""Catching events, receive tasks and event-based gateways."""

from typing import cast

from unstuck.engine.core import events
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Step
from unstuck.models.elements import Catcher, CatchEvent, EventGateway, Link, ReceiveTask
from unstuck.models.records import Execution
from unstuck.spec import EXECUTION


def await_event(step: Step, execution: Execution, node: CatchEvent | ReceiveTask) -> None:
    if isinstance(node.trigger, Link):
        move(step, execution, EXECUTION, "pass")
    else:
        events.arm(step, execution, [node])
        move(step, execution, EXECUTION, "wait")


def await_first_event(step: Step, execution: Execution, gateway: EventGateway) -> None:
    process = step.state.models[execution.instance]
    targets = [process.by_id[flow.target] for flow in process.outgoing[gateway.id]]
    events.arm(step, execution, cast(list[Catcher], targets))
    move(step, execution, EXECUTION, "wait")
