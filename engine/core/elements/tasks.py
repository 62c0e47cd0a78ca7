"""Tasks."""

from unstuck.engine.core import jobs
from unstuck.engine.core.machines import move
from unstuck.engine.core.step import Step
from unstuck.models.elements import Task
from unstuck.models.records import Execution
from unstuck.spec import EXECUTION


def start(step: Step, execution: Execution, task: Task) -> None:
    if task.mode == "pass":
        move(step, execution, EXECUTION, "pass")
    else:
        jobs.offer(step, execution, task)
