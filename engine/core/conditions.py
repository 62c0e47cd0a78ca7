"""Conditional events: which have turned true (EVENT-8), or have news (EVENT-9).

A condition is tested again only once a variable that it looked at has been written, so a step does
not pay for the conditions that it cannot have changed.
"""

from collections.abc import Iterator, Mapping
from typing import cast

from unstuck.engine.core import data
from unstuck.engine.core.step import MAX_WORK, Failure, Step
from unstuck.models.elements import Catcher, Condition
from unstuck.models.expressions import Budget, ExpressionError
from unstuck.models.records import Execution, Subscription
from unstuck.models.values import FrozenMap, Value, same


def check(step: Step, host: Execution, condition: Condition) -> None:
    """Arming fails if the condition does, unless it only lacks a variable that may yet come."""
    seen = data.visible_to(step.state, host)
    try:
        data.holds(step, condition.test, seen, "the condition")
    except Failure:
        if all(seen.get(name) is not None for name in condition.test.reads):
            raise


def due(step: Step) -> list[Subscription]:
    """The subscriptions that are to fire, oldest first.

    No token waits on a test, so none could carry an incident for it. Those that the step's budget
    does not reach stay dirty, and the instance's next step tests them.
    """
    subscriptions = step.state.subscriptions
    dirty = [subscriptions.rows[identity] for identity in sorted(subscriptions.dirty)]
    return [each for each in dirty if step.spent <= MAX_WORK and _is_due(step, each)]


class _Witness(Mapping[str, Value]):
    """Stands between a condition and the world, and notes the `names` that it asks for.

    One that reads the clock, calls out or lists the variables may change with none of them.
    """

    def __init__(self, step: Step, seen: FrozenMap) -> None:
        self._step, self._seen = step, seen
        self.names: set[str] = set()
        self.only_names = True

    def __getitem__(self, name: str) -> Value:
        self.names.add(name)
        return self._seen[name]

    def __iter__(self) -> Iterator[str]:
        self.only_names = False
        return iter(self._seen)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def now(self) -> float:
        self.only_names = False
        return self._step.now

    def call(self, name: str, arguments: tuple[Value, ...]) -> Value:
        self.only_names = False
        return self._step.call(name, arguments)


def _is_due(step: Step, subscription: Subscription) -> bool:
    state = step.state
    host = state.executions.rows[subscription.owner]
    event = cast(Catcher, state.models[host.instance].by_id[subscription.event])
    condition, chain = cast(Condition, event.trigger), data.frames(state, host)
    witness = _Witness(step, data.visible(chain))
    budget = Budget()
    try:
        holds = condition.test.evaluate(witness, witness, budget) is True
    except ExpressionError:
        holds = False
    step.spent += budget.spent
    watched = FrozenMap({name: witness[name] for name in condition.watches if name in witness})
    if witness.only_names:
        sources = {(frame.id, name) for frame in chain for name in witness.names}
        state.subscriptions.settle(subscription, sources)

    if condition.watches:
        return _has_news(step, subscription, condition, watched) and holds
    if holds == subscription.held:
        return False
    state.subscriptions.touch(subscription).held = holds
    return holds


def _has_news(step: Step, subscription: Subscription, condition: Condition, now: FrozenMap) -> bool:
    """Whether it has just been armed, or a variable that it watches has changed as it asks."""
    before = subscription.watched
    if same(now, before):
        return False
    step.state.subscriptions.touch(subscription).watched = now
    return before is None or any(
        condition.change in ("any", "update" if name in before else "create")
        for name in now
        if name not in before or not same(now[name], before[name])
    )
