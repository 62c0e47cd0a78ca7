"""A process, node by node."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self, TypedDict, Unpack

from attrs import evolve

from unstuck.models.builder.parts import Source, assignments, expression, optional
from unstuck.models.elements import (
    Activity,
    BoundaryEvent,
    CallActivity,
    CatchEvent,
    EndEvent,
    EventGateway,
    ExclusiveGateway,
    Flow,
    InclusiveGateway,
    Link,
    Message,
    MultiInstance,
    Node,
    ParallelGateway,
    ReceiveTask,
    Result,
    StandardLoop,
    StartEvent,
    SubProcess,
    Task,
    ThrowEvent,
    Trigger,
    VersionBinding,
)
from unstuck.models.policies import DEFAULT_JOB_POLICY, RetryPolicy
from unstuck.models.process import ModelError, Process
from unstuck.models.validation import validate


class NodeOptions(TypedDict, total=False):
    """What any node takes. A mapping is `{target: source}`."""

    name: str
    inputs: Mapping[str, Source]
    outputs: Mapping[str, Source]
    merge_results: bool


class ActivityOptions(NodeOptions, total=False):
    """`compensates` makes this the handler that undoes that activity, outside the flow."""

    loop: MultiInstance | StandardLoop | None
    incident_policy: RetryPolicy | None
    compensates: str


class ProcessBuilder:
    """Each node is joined by a flow to the one before it. `at` goes back to start a branch,
    `when` and `otherwise` qualify the next flow, and `to` joins a node that is added elsewhere.
    """

    def __init__(self, id: str, name: str = "", *, version_tag: str = "") -> None:
        self._empty = Process(id, (), name=name, version_tag=version_tag)
        self._nodes: list[Node] = []
        self._ids: set[str] = set()
        self._flows: list[Flow] = []
        self._handlers: dict[str, str] = {}
        self._scope: str | None = None
        self._last: str | None = None
        self._guard: dict[str, Any] = {}

    def build(self) -> Process:
        """The process, or a `ModelError` that says what is wrong with it."""
        handlers = dict(self._handlers)
        nodes = tuple(
            evolve(node, compensated_by=handlers.pop(node.id))
            if isinstance(node, Activity) and node.id in handlers
            else node
            for node in self._nodes
        )
        for undone, handler in handlers.items():
            raise ModelError(f"{handler!r} compensates {undone!r}, which is not an activity")
        process = evolve(self._empty, nodes=nodes, flows=tuple(self._flows))
        validate(process)
        return process

    # Flows

    def at(self, node: str | None) -> Self:
        """Go on from this node. With None, no flow leads to the next one."""
        self._last, self._guard = node, {}
        return self

    def when(self, condition: Source) -> Self:
        self._guard = {"condition": expression(condition)}
        return self

    def otherwise(self) -> Self:
        self._guard = {"default": True}
        return self

    def to(self, node: str) -> Self:
        """Add a flow to a node, which may be added later, and go on from there."""
        if self._last is None:
            raise ModelError(f"no node comes before {node!r}; name one with at()")
        id = f"flow_{len(self._flows) + 1}"
        self._flows.append(Flow(id=id, source=self._last, target=node, **self._guard))
        return self.at(node)

    # Events

    def start(
        self,
        id: str | None = None,
        trigger: Trigger | None = None,
        *,
        interrupting: bool = True,
        **options: Unpack[NodeOptions],
    ) -> Self:
        id = id or self._fresh("start")
        return self.at(None)._add(
            StartEvent, id, options, trigger=trigger, interrupting=interrupting
        )

    def catch(self, id: str, trigger: Trigger, **options: Unpack[NodeOptions]) -> Self:
        if isinstance(trigger, Link):
            self.at(None)
        return self._add(CatchEvent, id, options, trigger=trigger)

    def boundary(
        self,
        id: str,
        trigger: Trigger,
        *,
        on: str,
        interrupting: bool = True,
        **options: Unpack[NodeOptions],
    ) -> Self:
        """Attach an event to the activity `on`, and go on from the event."""
        return self.at(None)._add(
            BoundaryEvent, id, options, trigger=trigger, attached_to=on, interrupting=interrupting
        )

    def throw(self, id: str, result: Result | None = None, **options: Unpack[NodeOptions]) -> Self:
        return self._add(ThrowEvent, id, options, result=result)

    def end(
        self, id: str | None = None, result: Result | None = None, **options: Unpack[NodeOptions]
    ) -> Self:
        return self._add(EndEvent, id or self._fresh("end"), options, result=result).at(None)

    # Gateways

    def exclusive(self, id: str, name: str = "") -> Self:
        return self._add(ExclusiveGateway, id, {"name": name})

    def parallel(self, id: str, name: str = "") -> Self:
        return self._add(ParallelGateway, id, {"name": name})

    def inclusive(self, id: str, name: str = "") -> Self:
        return self._add(InclusiveGateway, id, {"name": name})

    def event_gateway(self, id: str, name: str = "") -> Self:
        return self._add(EventGateway, id, {"name": name})

    # Activities

    def task(
        self, id: str, handler: Source | None = None, **options: Unpack[ActivityOptions]
    ) -> Self:
        """Work done in-process, by the handler of this name or else of the task's id."""
        return self._add(Task, id, options, handler=optional(handler))

    def job(
        self,
        id: str,
        type: Source | None = None,
        *,
        retries: int | Source | None = None,
        policy: RetryPolicy | None = None,
        **options: Unpack[ActivityOptions],
    ) -> Self:
        """Work for a worker. As in Camunda 8, `retries` counts all tries, the first too."""
        if isinstance(retries, int):
            policy = (policy or DEFAULT_JOB_POLICY).with_tries(retries)
            retries = None
        job = {"handler": optional(type), "job_policy": policy, "executions": optional(retries)}
        return self._add(Task, id, options, mode="job", **job)

    def user_task(
        self,
        id: str,
        *,
        assignee: Source | None = None,
        candidate_groups: Source | None = None,
        due_date: Source | None = None,
        form_key: Source | None = None,
        **options: Unpack[ActivityOptions],
    ) -> Self:
        return self._add(
            Task,
            id,
            options,
            mode="user",
            assignee=optional(assignee),
            candidate_groups=optional(candidate_groups),
            due_date=optional(due_date),
            form_key=optional(form_key),
        )

    def pass_through(self, id: str, **options: Unpack[ActivityOptions]) -> Self:
        """A task with no work: only its mappings run."""
        return self._add(Task, id, options, mode="pass")

    def receive(self, id: str, trigger: Message, **options: Unpack[ActivityOptions]) -> Self:
        return self._add(ReceiveTask, id, options, trigger=trigger)

    def call(
        self,
        id: str,
        callee: Source,
        *,
        pass_all: bool = True,
        arguments: Mapping[str, Source] | None = None,
        return_all: bool = True,
        returns: Mapping[str, Source] | None = None,
        returns_on_error: bool = False,
        binding: VersionBinding = "latest",
        version: Source | None = None,
        **options: Unpack[ActivityOptions],
    ) -> Self:
        return self._add(
            CallActivity,
            id,
            options,
            callee=expression(callee),
            pass_all=pass_all,
            arguments=assignments(arguments),
            return_all=return_all,
            returns_on_error=returns_on_error,
            returns=assignments(returns),
            binding=binding,
            version=optional(version),
        )

    @contextmanager
    def sub_process(self, id: str, **options: Unpack[ActivityOptions]) -> Iterator[Self]:
        """Nodes added in the `with` block lie within it. Afterwards the flow goes on from it."""
        yield from self._add(SubProcess, id, options)._within(id)

    @contextmanager
    def event_sub_process(self, id: str, **options: Unpack[NodeOptions]) -> Iterator[Self]:
        """Like `sub_process`, but outside the flow: the trigger of its start event begins it."""
        last = self._last
        self.at(None)._add(SubProcess, id, options, triggered_by_event=True).at(last)
        yield from self._within(id)

    def _within(self, scope: str) -> Iterator[Self]:
        outer, last, self._scope = self._scope, self._last, scope
        yield self.at(None)
        self._scope = outer
        self.at(last)

    def _add(self, kind: type[Node], id: str, options: Mapping[str, Any], **fields: Any) -> Self:
        fields |= options
        for mapping in ("inputs", "outputs"):
            fields[mapping] = assignments(fields.get(mapping))
        undone = fields.pop("compensates", None)
        if undone is not None:
            if self._handlers.setdefault(undone, id) != id:
                raise ModelError(f"{undone!r} has more than one compensation handler")
            fields["for_compensation"] = True
        self._nodes.append(kind(id, scope=self._scope, **fields))
        self._ids.add(id)
        if undone is not None:
            return self
        return self.at(id) if self._last is None else self.to(id)

    def _fresh(self, stem: str) -> str:
        return f"{stem}_{len(self._nodes) + 1}" if stem in self._ids else stem
