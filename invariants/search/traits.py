"""What a generated node is dressed in: expressions, mappings, iteration, policies and triggers.

Every wait is a multiple of 30 seconds, so that deadlines collide. Every place for an expression
may get one that always fails, or one that reads a variable and so fails until that is put right.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from attrs import evolve

from unstuck.invariants.search.rng import SIDES, Roll, weighted
from unstuck.models.capabilities import needed_by_processes
from unstuck.models.elements import (
    Activity,
    Assignment,
    CallActivity,
    Condition,
    Error,
    Escalation,
    Message,
    MultiInstance,
    Node,
    Signal,
    StandardLoop,
    Task,
    Timer,
    Trigger,
)
from unstuck.models.expressions import Expression, parse
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process

T = TypeVar("T")
N = TypeVar("N", bound=Node)

FAILS = "=assert(null, false)"

# The variables that generated models read, and values that let them get on.
VARIABLES: dict[str, list[Any]] = {
    "items": [["a", "b", "c"], ["d", "e"], ["f", "g", "h"], ["i", "j"], ["k"], []],
    "size": [2, 3, 2, 1, 0],
    "flag": [True, False],
    "again": [False, True, False],
    "level": [1, 3],
    "wait": ["PT1M", "PT30S"],
    "key": ["k1", "k2"],
    "order": [{"id": 1, "lines": ["x"]}, {"id": 2, "lines": ["x", "y"]}],
    "result": ["r"],
}

CONDITIONS = ("=flag = true", "=flag", "=level < 2", "=level >= 2", "=flag = false", "=true")
ERROR_CODES = ("E1", "E2")
WAITS = (30.0, 60.0, 120.0, 0.0)

_expression = cache(parse)


def _needed_by(node: Node) -> frozenset[str]:
    return needed_by_processes([Process("", (node,))]) - {"start.implicit"}


@cache
def _needed_for(expression: Expression) -> frozenset[str]:
    return _needed_by(Node("", inputs=(Assignment("", expression),))) - {"mapping.input"}


class Traits:
    """Each model has its own taste: a feature is off, as usual, or common, all through it."""

    def __init__(self, roll: Roll, capabilities: frozenset[str]) -> None:
        self._roll, self._capabilities = roll, capabilities
        self._taste: dict[str, float] = {}

    # Chance

    def one_of(self, options: Sequence[T]) -> T:
        return options[self._roll() * len(options) // SIDES]

    def chance(self, probability: float) -> bool:
        return self._roll() >= SIDES * (1 - probability)

    def likes(self, feature: str, probability: float) -> bool:
        return self.chance(min(probability * self._liking(feature), 0.85))

    def capability(self, weights: Mapping[str, float]) -> str | None:
        """One of these capabilities that the engine has, by weight and by taste."""
        names = [name for name, weight in weights.items() if weight and self.can(name)]
        liked = [weights[name] * (self._liking(name) + 0.05) for name in names]
        return weighted(names, liked, self._roll()) if names else None

    def can(self, capability: str) -> bool:
        return capability in self._capabilities

    def _liking(self, feature: str) -> float:
        if feature not in self._taste:
            self._taste[feature] = self.one_of((1, 0, 0.7, 1, 2.5))
        return self._taste[feature]

    # Expressions

    def expression(self, *usual: str, fails: float = 0.06) -> Expression:
        """One of these that the engine can evaluate, or now and then the one that fails."""
        if self.can("expression.fail") and self.likes("failure", fails):
            return _expression(FAILS)
        options = [_expression(text) for text in usual]
        known = [each for each in options if _needed_for(each) <= self._capabilities]
        return self.one_of(known or options[:1])

    def condition(self) -> Expression:
        return self.expression(*CONDITIONS)

    def _mapping(self, *targets: str) -> tuple[Assignment, ...]:
        target = self.one_of(targets)
        sources = {"flag": ("=true", "=false"), "level": ("=3", "=1")}
        source = self.expression(*sources.get(target, ("=order", "=result", "=7")), fails=0.25)
        return (Assignment(target, source),)

    # Policies and triggers

    def policy(self) -> RetryPolicy:
        return RetryPolicy(len(waits := self._waits()), waits)

    def _waits(self) -> tuple[float, ...]:
        return tuple(
            weighted(WAITS, (4, 4, 1, 1), self._roll()) for _ in range(self.one_of((1, 2)))
        )

    def _job_policy(self) -> RetryPolicy:
        waits = self._waits() if self.can("policy.job.waits") else (0.0,)
        return RetryPolicy(len(waits), waits) if self.chance(0.7) else RetryPolicy(0)

    def trigger(self, kind: str, repeats: bool = False) -> Trigger:
        """`kind` is the last word of a capability, such as `timer` in `boundary.timer`."""
        keeps = "code" if self.can("error.variables") and self.likes("keeps", 0.15) else None
        match kind:
            case "timer":
                return self._timer(repeats)
            case "error":
                return Error(self.one_of((*ERROR_CODES, "E1", None)), keeps)
            case "escalation":
                return Escalation(self.one_of(("S1", None)), keeps)
            case "message":
                keyed = self.can("message.key") and self.likes("message.key", 0.3)
                key = self.expression("=key", '="k1"', fails=0.15) if keyed else None
                return Message(self.expression("paid", "paid", "changed"), key)
            case "condition":
                test = self.expression("=flag = true", "=level >= 2")
                watches = self.can("condition.watches") and self.likes("condition.watches", 0.25)
                return Condition(test, ("flag", "level") if watches else ())
        return Signal(self.expression("alarm", "alarm", "closing"))

    def _timer(self, repeats: bool) -> Timer:
        if repeats and self.can("timer.cycle") and self.chance(0.4):
            return Timer(self.expression("R2/PT30S", "R2/PT1M"), "cycle")
        if self.can("timer.date") and self.likes("timer.date", 0.05):
            return Timer(self.expression("1970-01-01T00:02:00Z"), "date")
        return Timer(self.expression("PT1M", "PT30S", "PT1M", "PT2M", "=wait"))

    # Nodes

    def mapped(self, node: N, probability: float) -> N:
        """The node, perhaps with an input mapping or an output mapping."""
        if self.likes("mapping.input", probability):
            node = self._fitted(node, inputs=self._mapping("local", "flag", "level"))
        return self.with_outputs(node, probability)

    def with_outputs(self, node: N, probability: float) -> N:
        if self.likes("mapping.output", probability):
            node = self._fitted(node, outputs=self._mapping("kept", "flag", "level"))
            if node.outputs and self.chance(0.5):
                node = self._fitted(node, merge_results=False)
        return node

    def dressed(self, node: N) -> N:
        """An activity, with some of all that an activity of its kind can have."""
        assert isinstance(node, Activity)
        if isinstance(node, Task) and node.mode == "job":
            node = self._job(node)
        if isinstance(node, CallActivity) and self.likes("call.mapping", 0.15):
            arguments = self._mapping("local", "flag")
            node = self._fitted(node, arguments=arguments, pass_all=self.chance(0.5))
        if isinstance(node, CallActivity) and self.likes("call.mapping", 0.15):
            node = self._fitted(node, returns=self._mapping("kept"), return_all=False)
        if isinstance(node, CallActivity) and self.likes("call.returns_on_error", 0.2):
            node = self._fitted(node, returns_on_error=True)
        if self.likes("policy.incident", 0.35):
            node = self._fitted(node, incident_policy=self.policy())
        iterates = 0.3 if isinstance(node, Task) else 0.45
        if self.likes("iteration", 0.04 if getattr(node, "for_compensation", False) else iterates):
            node = self._iterated(node)
        return self.mapped(node, 0.13)

    def _job(self, node: N) -> N:
        if self.chance(0.85):
            node = self._fitted(node, job_policy=self._job_policy())
        elif self.chance(0.4):
            node = self._fitted(node, executions=self.expression("=size", fails=0.3))
        if self.likes("handler", 0.04):
            node = self._fitted(node, handler=self.expression("=key", fails=0.3))
        return node

    def _iterated(self, node: N) -> N:
        kinds = {"iteration.parallel": 5, "iteration.sequential": 3, "iteration.loop": 2}
        kind = self.capability(kinds)
        if kind == "iteration.loop":
            condition = self.expression(
                "=loopCounter < 2", "=loopCounter < 3", "=again = true", "=again"
            )
            before = self.can("iteration.test_before") and self.chance(0.3)
            loop = StandardLoop(condition=condition, test_before=before, maximum=3)
            return self._fitted(node, loop=loop)
        many = MultiInstance(sequential=kind == "iteration.sequential")
        if self.capability({"iteration.collection": 3, "iteration.count": 1}) == "iteration.count":
            many = evolve(many, count=self.expression("=2", "=3", "=size"))
        else:
            many = evolve(many, collection=self.expression("=items"), item="item")
        node = self._fitted(node, loop=many)
        if self.chance(0.6):
            element = self.expression("=result", "=result", "=result", "=loopCounter", fails=0.15)
            collecting = evolve(many, output_element=element, output_collection="results")
            node = self._fitted(node, loop=collecting)
        loop_so_far = getattr(node, "loop", None)
        if loop_so_far and self.likes("iteration.completion_condition", 0.25):
            done = self.expression(
                "=numberOfCompletedInstances >= 2",
                "=numberOfCompletedInstances >= 1",
                "=flag",
                "=level >= 2",
                fails=0.15,
            )
            node = self._fitted(node, loop=evolve(loop_so_far, completion_condition=done))
        return node

    def _fitted(self, node: N, **fields: Any) -> N:
        """The node with these fields, unless the engine lacks something that they need."""
        changed = evolve(node, **fields)
        return changed if _needed_by(changed) <= self._capabilities else node
