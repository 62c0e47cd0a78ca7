"""What the invariants look up in a model. Nothing here follows a token or evaluates data."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from unstuck.models import elements as el
from unstuck.models import times
from unstuck.models.expressions import Expression, ExpressionError
from unstuck.models.observation import IncidentView, TokenView, WorkView
from unstuck.models.policies import NO_RETRY, RetryPolicy
from unstuck.models.process import Process
from unstuck.models.scenario.selectors import ordinals_of

# A wait that is the same from each of these does not depend on the date.
_ANY_TIMES = (0.0, 40 * 86_400.0 + 0.5, 730 * 86_400.0)


class Location(NamedTuple):
    """One entry into a top-level node, and one of its iterations if `ordinal` is given."""

    node: str
    activation: str
    ordinal: int | None = None

    @property
    def entry(self) -> "Location":
        return Location(self.node, self.activation)


class ModelIndex:
    """The process that a run started, among all that are loaded."""

    def __init__(
        self, top: Process, processes: Sequence[Process], engine_policy: RetryPolicy | None
    ) -> None:
        self.top, self._engine_policy = top, engine_policy
        self.nodes = top.by_id
        self.processes = {process.id: process for process in processes}
        self.all_nodes = [node for process in processes for node in process.nodes]
        self.loops = {n.id: n.loop for n in top.nodes if isinstance(n, el.Activity) and n.loop}
        self.scopes = {node: tuple(top.enclosing(node))[::-1] for node in self.nodes}
        self.has_inclusive_join = any(top.inclusive_joins.values())
        self.has_several_versions = any(self.processes[each.id] != each for each in processes)
        self._settings: dict[str, bool] = {}

    # Where something is

    def is_top_level(self, work: WorkView) -> bool:
        if work.process != self.top.id or work.node not in self.nodes:
            return False
        if self._may_call_itself:
            return work.via is not None and len(work.via) == len(self.scopes[work.node])
        return True

    def entry_of(self, view: WorkView | IncidentView | TokenView) -> Location | None:
        """None in a child, or if nothing shown tells it from another entry into the same node."""
        if not (self.is_top_level(view) if isinstance(view, WorkView) else view.node in self.nodes):
            return None
        if view.node in self.entered_once:
            return Location(view.node, "")
        return Location(view.node, view.activation) if view.activation else None

    def locate(self, view: WorkView | IncidentView) -> Location | None:
        """The entry with its ordinal. None also for an iterated activity's own incident."""
        entry = self.entry_of(view)
        if entry is None or view.node not in self.loops:
            return entry
        ordinals = ordinals_of(view)
        depth = 1 + sum(scope in self.loops for scope in self.scopes[view.node])
        has_its_own = len(ordinals) == depth if view.ordinals else bool(ordinals)
        return Location(entry.node, entry.activation, ordinals[-1]) if has_its_own else None

    @cached_property
    def entered_once(self) -> frozenset[str]:
        """The nodes that no run can enter twice."""
        once = self.top.entered_once
        plain = once.difference(self.loops)
        return frozenset(node for node in once if plain.issuperset(self.scopes[node]))

    # What a node is

    @cached_property
    def tasks(self) -> dict[str, el.Task]:
        """The top-level tasks whose work ends as its worker says, bar compensation handlers."""
        return {
            node.id: node
            for node in self.top.nodes
            if isinstance(node, el.Task) and node.mode != "pass" and not node.error_rules
            if not self.undoes(node.id)
        }

    def starts_without_fail(self, node: str) -> bool:
        """Whether this is a task that always begins with work, whatever the data."""
        task = self.tasks.get(node)
        if task is None or task.inputs or task.executions:
            return False
        return task.handler is None or task.handler.constant

    @cached_property
    def never_iterating(self) -> set[str]:
        """The multi-instance tasks whose collection always fails."""
        sources = {id: getattr(task.loop, "collection", None) for id, task in self.tasks.items()}
        return {id for id, each in sources.items() if always_fails(each)}

    def undoes(self, node: str) -> bool:
        """Whether this is a compensation handler, or lies within one."""
        around = (self.nodes[each] for each in (node, *self.scopes[node]))
        return any(getattr(each, "for_compensation", False) for each in around)

    def chooses_a_flow(self, node: str) -> bool:
        return any(flow.condition for flow in self.top.outgoing[node])

    def is_written_only_by(self, variable: str, node: str) -> bool:
        """Whether no mapping, call or other output collection writes a variable."""
        return not any(
            isinstance(each, el.CallActivity)
            or any(line.target.partition(".")[0] == variable for line in each.outputs)
            or getattr(self.loops.get(each.id), "output_collection", None) == variable
            for each in self.top.nodes
            if each.id != node
        )

    @cached_property
    def compensated(self) -> dict[str, str]:
        """The handler of each task, where one piece of work undoes one piece of work."""
        pairs = {n.id: h for n in self.top.nodes if (h := getattr(n, "compensated_by", None))}
        unsure = {
            handler
            for node, handler in pairs.items()
            if node not in self.tasks
            or self.tasks[node].compensated_once
            or not _completes_with_its_work(self.nodes[handler])
        }
        return {node: handler for node, handler in pairs.items() if handler not in unsure}

    @cached_property
    def only_call(self) -> str | None:
        """The top-level call that every child is under, if there is just one, entered once."""
        calls = [node.id for node in self.top.nodes if isinstance(node, el.CallActivity)]
        return calls[0] if len(calls) == 1 and calls[0] in self.entered_once else None

    def incident_policy(self, node: str) -> RetryPolicy:
        own = getattr(self.nodes.get(node), "incident_policy", None)
        return own or self._engine_policy or NO_RETRY

    def retries_at_once(self, node: str) -> bool:
        policy = self.incident_policy(node)
        return 0 in policy.waits[: policy.retries]

    @cached_property
    def time_limits(self) -> dict[str, float]:
        """The seconds after which a timer boundary interrupts an activity, where that is fixed."""
        return {
            host: min(waits)
            for host, events in self.top.boundaries.items()
            if (waits := [wait for e in events if e.interrupting and (wait := _first_wait(e))])
        }

    # What else may happen to a node

    def catchers(self, node: str, code: str | None = None) -> list[el.Node]:
        """The events on and around a node that match this BPMN error, or else any error."""
        around = (node, *self.scopes[node])
        events: list[el.Node] = [e for each in around for e in self.top.boundaries[each]]
        events += [e for scope in (None, *self.scopes[node]) for e in self.top.event_starts[scope]]
        return [event for event in events if _catches(event, code)]

    def scope_may_be_cancelled(self, node: str) -> bool:
        """Whether anything in the model could cancel a scope around this node."""
        return self._has_wide_cancellation or any(
            self.top.boundaries[scope] or scope in self.loops for scope in self.scopes[node]
        )

    def has(self, setting: str) -> bool:
        """Whether any loaded node has this set: on itself, or on its trigger, result or loop."""
        if setting not in self._settings:
            parts = (part for node in self.all_nodes for part in parts_of(node))
            self._settings[setting] = any(getattr(part, setting, None) for part in parts)
        return self._settings[setting]

    @cached_property
    def may_intercept_a_childs_error(self) -> bool:
        """Whether something may catch or fail on a child's error before the top level sees it."""
        in_children = (node for node in self.all_nodes if self.nodes.get(node.id) is not node)
        catch = (_catches(n) or getattr(n, "for_compensation", False) for n in in_children)
        return any(catch) or self.has("returns_on_error")

    @cached_property
    def may_cancel_unprompted(self) -> bool:
        """Whether a token's move could cancel another token, with no time passing."""
        cancelling = el.Terminate | el.Error | el.Escalation | el.Signal
        return self.has("completion_condition") or any(
            isinstance(result, cancelling)
            or isinstance(trigger, el.Condition)
            or (isinstance(trigger, el.Timer) and not _first_wait(node))
            for node, trigger, result, _ in map(parts_of, self.all_nodes)
        )

    @cached_property
    def _has_wide_cancellation(self) -> bool:
        results = (getattr(node, "result", None) for node in self.top.nodes)
        ends = any(isinstance(result, el.Terminate | el.Error) for result in results)
        return ends or any(self.top.event_starts.values()) or any(map(self.undoes, self.nodes))

    @cached_property
    def _may_call_itself(self) -> bool:
        callees = (n.callee for n in self.all_nodes if isinstance(n, el.CallActivity))
        return any(not each.constant or each.evaluate({}) == self.top.id for each in callees)


def parts_of(node: el.Node) -> tuple[Any, ...]:
    return node, *(getattr(node, part, None) for part in ("trigger", "result", "loop"))


def _catches(event: el.Node, code: str | None = None) -> bool:
    trigger = getattr(event, "trigger", None)
    return isinstance(trigger, el.Error) and (code is None or trigger.code in (code, None))


def _completes_with_its_work(node: el.Node) -> bool:
    return isinstance(node, el.Task) and not (node.loop or node.outputs or node.error_rules)


def always_fails(expression: Expression | None) -> bool:
    try:
        if expression and not expression.reads:
            expression.evaluate({})
    except ExpressionError:
        return True
    return False


def _first_wait(event: el.Node) -> float | None:
    """The seconds from arming a timer to its first firing, if the model fixes them."""
    timer = getattr(event, "trigger", None)
    if isinstance(timer, el.Timer) and timer.when.constant:
        text = str(timer.when.evaluate({}))
        with suppress(ValueError):
            waits = {times.schedule(timer.form, text, now).first - now for now in _ANY_TIMES}
            return min(waits) if max(waits) - min(waits) < 1e-3 else None
    return None
