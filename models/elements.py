"""The elements that a process is made of, whichever dialect of BPMN they were written in."""

from typing import Literal, TypeAlias

from attrs import field, frozen

from unstuck.models.expressions import Expression, tree
from unstuck.models.policies import DEFAULT_JOB_POLICY, NO_RETRY, RetryPolicy


@frozen
class Assignment:
    """One line of a mapping: `target` is a variable's name, or a dotted path into one.

    The lines after it see what it made, unless it is `hidden`.
    """

    target: str
    source: Expression
    hidden: bool = False


@frozen
class Timer:
    """`when` gives ISO 8601 text: `PT5M`, `R3/PT5M` or a date and time, as `form` says."""

    when: Expression
    form: Literal["duration", "cycle", "date"] = "duration"


@frozen
class Error:
    """A BPMN error. A catcher with no code catches all, and may keep the code and message.

    For a thrower, `message_variable` names the mapped input that holds the message.
    """

    code: str | None = None
    code_variable: str | None = None
    message_variable: str | None = None


@frozen
class Escalation:
    code: str | None = None
    code_variable: str | None = None


@frozen
class Message:
    """A message has one receiver, unless it is awaited `per_process`: then this process gets it
    once, whichever other processes do. At a start event, that also means one active instance for
    each correlation key.
    """

    name: Expression
    correlation_key: Expression | None = None
    per_process: bool = False


@frozen
class Signal:
    name: Expression


@frozen
class Condition:
    """Fires each time `test` turns true.

    One that `watches` variables fires instead if `test` holds when it is armed, and whenever it
    holds as one of them is created or updated, as `change` allows.

    It is tested when the instance comes to rest. One that is `eager` is tested each time that a
    token moves, and as soon as a node has written its `partial_results`.
    """

    test: Expression
    watches: tuple[str, ...] = ()
    change: Literal["any", "create", "update"] = "any"
    eager: bool = False


@frozen
class Link:
    name: str


@frozen
class Compensate:
    """Undo the scope's completed work, or only that of one activity and what lies within it."""

    activity: str | None = None


@frozen
class Terminate:
    pass


Trigger: TypeAlias = Timer | Error | Escalation | Message | Signal | Condition | Link
Result: TypeAlias = Error | Escalation | Message | Signal | Link | Compensate | Terminate


@frozen(kw_only=True)
class MultiInstance:
    """One iteration per item of `collection`, or `count` of them.

    `loopCounter` is the ordinal, which starts at 0.
    Each iteration's `output_element` fills its slot of the list `output_collection`.

    While it runs, the variables that it `exposes` can be read from within: counts such as
    `nrOfInstances`, and the output collection so far. If it `keeps_locals`, the output element and
    the completion condition also see an iteration's mapped inputs and unmapped results.
    """

    sequential: bool = False
    collection: Expression | None = None
    count: Expression | None = None
    item: str | None = None
    output_element: Expression | None = None
    output_collection: str | None = None
    completion_condition: Expression | None = None
    exposes: tuple[str, ...] = ()
    keeps_locals: bool = False

    @property
    def output_variable(self) -> str | None:
        """The variable that each iteration has for its own, if the output element is a path."""
        part = self.output_element and self.output_element.tree
        while isinstance(part, tree.Path):
            part = part.target
        return part.name if isinstance(part, tree.Name) else None


@frozen(kw_only=True)
class StandardLoop:
    """One pass after another while `condition` holds. `loopCounter` is the ordinal in a pass,
    and the number of completed passes in the condition."""

    condition: Expression | None = None
    test_before: bool = False
    maximum: int | None = None


@frozen(kw_only=True)
class Node:
    """What all nodes share. `scope` is the id of the enclosing sub-process, if there is one.

    `inputs` fill the node's private frame. Its results (a worker's variables, a message's, a
    child's) are written outward if `merge_results`; `outputs` read them either way.

    A node with `partial_results` hands over what it has before it completes. Its `outputs` run
    even if it is cancelled. A task writes the variables of its caught error, and a call returns
    its child's once an error or an escalation reaches the child's root. A boundary or start event
    writes its payload as it fires, from inside the activity or scope that it listens on.
    """

    id: str = field(kw_only=False)
    name: str = ""
    scope: str | None = None
    inputs: tuple[Assignment, ...] = ()
    outputs: tuple[Assignment, ...] = ()
    merge_results: bool = True
    partial_results: bool = False
    line: int | None = field(default=None, eq=False)

    @property
    def event_definition(self) -> Trigger | Result | None:
        """What it waits for, or what it throws."""
        return getattr(self, "trigger", None) or getattr(self, "result", None)


@frozen(kw_only=True)
class StartEvent(Node):
    """`interrupting` matters only at the start of an event sub-process."""

    trigger: Trigger | None = None
    interrupting: bool = True


@frozen(kw_only=True)
class CatchEvent(Node):
    """An intermediate event that waits, or the arriving end of a link."""

    trigger: Trigger


@frozen(kw_only=True)
class BoundaryEvent(Node):
    """It is armed before its activity's inputs are mapped, unless it `sees_inputs`."""

    attached_to: str
    trigger: Trigger
    interrupting: bool = True
    sees_inputs: bool = False


@frozen(kw_only=True)
class ThrowEvent(Node):
    result: Result | None = None


@frozen(kw_only=True)
class EndEvent(Node):
    result: Result | None = None


@frozen(kw_only=True)
class ExclusiveGateway(Node):
    pass


@frozen(kw_only=True)
class ParallelGateway(Node):
    pass


@frozen(kw_only=True)
class InclusiveGateway(Node):
    pass


@frozen(kw_only=True)
class EventGateway(Node):
    pass


@frozen(kw_only=True)
class Activity(Node):
    """`compensated_by` names the activity that undoes this one; no flow leads to that one.

    Where there is a `loop`, mappings apply to each iteration, and each is compensated, unless the
    activity is `compensated_once`.

    Its handler sees the variables as they were when it completed. With `compensated_live`, it sees
    them as they are now, and only those of scopes that have ended as they were.
    """

    loop: MultiInstance | StandardLoop | None = None
    incident_policy: RetryPolicy | None = None
    compensated_by: str | None = None
    compensated_once: bool = False
    compensated_live: bool = False
    for_compensation: bool = False


# The variable in which an error rule finds the job's last failure, if it has had one.
LAST_FAILURE = "last.failure"


@frozen
class ErrorRule:
    """If `when` is true as a job completes or fails, its outcome is this BPMN error instead."""

    when: Expression
    code: str
    message: Expression | None = None


@frozen(kw_only=True)
class Task(Activity):
    """Work for someone else, by `mode`:

    - `in_process`: a failure is an incident at once.
    - `job`: `job_policy` applies first. `executions`, if given, replaces its count.
    - `user`: waits for a person.
    - `pass`: no work; only its mappings run.

    `handler` gives the handler's name, or the job's type or topic; without one it is the id.
    The rest only describe it: a user task's details, and whether it is drawn as one that `sends`.
    """

    mode: Literal["in_process", "job", "user", "pass"] = "in_process"
    handler: Expression | None = None
    job_policy: RetryPolicy | None = None
    executions: Expression | None = None
    error_rules: tuple[ErrorRule, ...] = ()
    assignee: Expression | None = None
    candidate_groups: Expression | None = None
    due_date: Expression | None = None
    form_key: Expression | None = None
    sends: bool = field(default=False, eq=False)

    @property
    def policy_by_model(self) -> RetryPolicy:
        """How its work is retried before there is an incident, if no runtime says otherwise."""
        return (self.job_policy or DEFAULT_JOB_POLICY) if self.mode == "job" else NO_RETRY


@frozen(kw_only=True)
class ReceiveTask(Activity):
    trigger: Message


@frozen(kw_only=True)
class SubProcess(Activity):
    """Its nodes are those whose `scope` names it. An event sub-process is `triggered_by_event`.

    If it is `compensated_whole`, its handler runs in place of the handlers within it. A
    compensation event inside that handler runs those.
    """

    triggered_by_event: bool = False
    compensated_whole: bool = False


VersionBinding: TypeAlias = Literal[
    "latest", "version", "tag", "deployment", "deployment_or_latest"
]


@frozen(kw_only=True)
class CallActivity(Activity):
    """The child starts with all that the call can see if `pass_all`, and with `arguments`.

    The call's results are the child's variables if `return_all`, and `returns`, read from them.
    If it `returns_on_error`, they are also written when the child's error is caught above it.

    `binding` says which version is called: the latest, the one whose number is `version`, the
    latest whose tag is `version`, or the one that the caller was deployed with.
    """

    callee: Expression
    pass_all: bool = True
    arguments: tuple[Assignment, ...] = ()
    return_all: bool = True
    returns: tuple[Assignment, ...] = ()
    returns_on_error: bool = False
    binding: VersionBinding = "latest"
    version: Expression | None = None


Gateway: TypeAlias = ExclusiveGateway | ParallelGateway | InclusiveGateway | EventGateway
Catcher: TypeAlias = StartEvent | CatchEvent | BoundaryEvent | ReceiveTask


@frozen(kw_only=True)
class Flow:
    """A sequence flow. A `default` one is taken when no condition of its source holds."""

    id: str
    source: str
    target: str
    condition: Expression | None = None
    default: bool = False
    name: str = ""
    line: int | None = field(default=None, eq=False)
