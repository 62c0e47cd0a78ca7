"""A Hypothesis state machine that runs your own handlers on the real runtime, and breaks things."""

import logging
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from unstuck.analysis.rules import Monitor, Rules
from unstuck.analysis.rules_file import read_rules
from unstuck.engine import Engine, InstanceStory, Job, ManualClock, Policies, Policy, Visit
from unstuck.invariants.search.case import Place
from unstuck.models.elements import EndEvent
from unstuck.models.process import Process

Fault: TypeAlias = Literal["none", "before", "after", "lost"]
Variables: TypeAlias = Mapping[str, Any] | st.SearchStrategy[Mapping[str, Any]]
F = TypeVar("F", bound=Callable[..., Any])

_LEASE = 20  # seconds
_MOST_STEPS_TO_END = 500
_SETTINGS = settings(
    max_examples=50,
    stateful_step_count=15,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[phase for phase in Phase if phase is not Phase.explain],
)


class InjectedError(TimeoutError):
    """The failure that the machine adds to a handler."""


def _one_of(options: Callable[["HandlerMachine"], Sequence[str]]) -> st.SearchStrategy[str]:
    return st.runner().flatmap(lambda machine: st.sampled_from(options(machine)))


def _has_work(machine: "HandlerMachine") -> bool:
    return bool(machine._offered())


_HANDLER = _one_of(lambda machine: machine._offered())


class HandlerMachine(RuleBasedStateMachine):
    """Subclass it: name the `models`, write `register`, and add your own `@invariant`s.

    Each run starts one instance of `process`, or else of the first. `results` has what a person or
    a message brings to a node. Unless `must_end` is false, the instance must end once faults stop.
    """

    models: ClassVar[Sequence[str | os.PathLike[str] | Process]] = ()
    process: ClassVar[str | None] = None
    variables: ClassVar[Variables] = {}
    results: ClassVar[Mapping[str, Variables]] = {}
    policies: ClassVar[Policies | str | os.PathLike[str] | None] = None
    rules_file: ClassVar[str | os.PathLike[str] | None] = None
    must_end: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.TestCase.settings = _SETTINGS

    def __init__(self) -> None:
        super().__init__()
        self.clock = ManualClock(1_700_000_000)
        self._folder, self._stores = TemporaryDirectory(prefix="unstuck-"), 0
        self._engine: _FaultyEngine | None = None
        self._id, self._memory, self._has_retried = "", 0, False
        self._followed: set[int] = set()
        # Hundreds of failures that were meant would bury the one run that matters.
        self._log = logging.getLogger("unstuck")
        self._was_silent, self._log.disabled = self._log.disabled, True

    def register(self, engine: Engine) -> None:
        """Register the handlers. It is called again for each worker that replaces a lost one."""
        raise NotImplementedError("a HandlerMachine needs register(self, engine)")

    @property
    def engine(self) -> "_FaultyEngine":
        assert self._engine is not None, "the instance has not started yet"
        return self._engine

    @property
    def instance(self) -> InstanceStory:
        return self.engine.instance(self._id)

    def teardown(self) -> None:
        if self._engine:
            self._engine.close()
        self._folder.cleanup()
        self._log.disabled = self._was_silent

    @initialize(variables=st.runner().flatmap(lambda machine: _strategy(machine.variables)))
    def start(self, variables: Mapping[str, Any]) -> None:
        self._open()
        deployed = [each.process for each in self.engine.deploy(*self.models)]
        processes = [self.engine.model(*each) for each in self.engine.processes().items()]
        self._nodes = {(each.id, node.id): node for each in processes for node in each.nodes}
        self._rules = read_rules(self.rules_file) if self.rules_file else Rules()
        self._rules.check_names([processes])
        self._monitor = Monitor(self._rules.rules, processes)
        for handler in self.engine.handlers:
            self.engine.pause(handler)  # Work runs only when a rule says so.
        self._id = self.engine.start(self.process or deployed[0], variables, key="test")

    @precondition(_has_work)
    @rule(handler=_HANDLER)
    def work_runs(self, handler: str) -> None:
        self._run(handler, "none")

    @precondition(_has_work)
    @rule(handler=_HANDLER)
    def work_fails_before_its_effect(self, handler: str) -> None:
        self._run(handler, "before")

    @precondition(_has_work)
    @rule(handler=_HANDLER)
    def work_fails_after_its_effect(self, handler: str) -> None:
        self._run(handler, "after")

    @precondition(_has_work)
    @rule(handler=_HANDLER)
    def worker_is_lost_after_the_effect(self, handler: str) -> None:
        """The next worker finds the store as it was while the handler ran."""
        if self._run(handler, "lost"):
            self.engine.close()
            self._stores += 1
            self._open()
            self.engine.pause(handler)
            self.clock.advance(_LEASE + 1)
            self.engine.run_until_idle()

    @rule()
    def time_passes(self) -> None:
        """To the next back-off, scheduled retry or timer, or else for a minute."""
        due = self.instance.next_due
        self.clock.advance(60 if due is None else max(due - self.clock.now(), 0) + 0.001)
        self.engine.run_until_idle()

    @precondition(lambda self: self._failed())
    @rule(node=_one_of(lambda machine: list(machine._failed())))
    def operator_retries(self, node: str) -> None:
        self._has_retried = True
        self.engine.retry(self._failed()[node], who="the test")

    @precondition(lambda self: self._awaited())
    @rule(node=_one_of(lambda machine: list(machine._awaited())), data=st.data())
    def the_world_answers(self, node: str, data: st.DataObject) -> None:
        """A person completes a task, or a message or a signal comes."""
        given = self.results.get(node, {})
        variables = given if isinstance(given, Mapping) else data.draw(given, label=node)
        self._awaited()[node](variables)

    @precondition(lambda self: self.instance.status == "active")
    @rule(data=st.data())
    def faults_stop(self, data: st.DataObject) -> None:
        """Handlers run undisturbed, and each incident is retried once."""
        retried: set[str] = set()
        for _ in range(_MOST_STEPS_TO_END):
            self.rules_hold()
            failed = {at: it for at, it in self._failed().items() if it not in retried}
            if self.instance.status != "active":
                return
            if offered := self._offered():
                if not self._run(offered[0], "none"):  # A limit or a breaker holds it back.
                    self.clock.advance(10)
            elif any(each.state == "backing_off" for each in self.engine.work()):
                self.time_passes()
            elif failed:
                retried.add(failed[node := next(iter(failed))])
                self.operator_retries(node)
            elif awaited := self._awaited(at_tokens=True):
                self.the_world_answers(next(iter(awaited)), data)
            elif self.instance.next_due is not None:
                self.time_passes()
            else:
                break
        causes = [f"{it.node}: {it.cause}" for it in self.engine.incidents(state="open")]
        waits = [f"{it.node} waits" for it in self.instance.tokens]
        assert not self.must_end, f"the instance does not end: {'; '.join(causes or waits)}"

    @invariant()
    def rules_hold(self) -> None:
        if not self._monitor.rules:
            return
        has_ended = self.instance.status in ("completed", "terminated")
        self._memory, broken = self._monitor.advance(self._memory, self._completions(), has_ended)
        for number, place in broken:
            broke = self._monitor.rules[number]
            names = [broke.kind, *["broken_by_operator"] * self._has_retried]
            accepts = (
                it.covers(name, self._nodes[place]) for it in self._rules.accept for name in names
            )
            assert any(accepts), f"{self._rules.source}:{broke.line}: {broke.breach}"

    def _open(self) -> None:
        self._engine = _FaultyEngine.open(
            self._store(), policies=self.policies, clock=self.clock, lease=_LEASE
        )
        self._engine.handlers = []
        self.register(self._engine)

    def _store(self, later: int = 0) -> Path:
        return Path(self._folder.name, f"{self._stores + later}.db")

    def _run(self, handler: str, fault: Fault) -> bool:
        return self.engine.run_one(handler, fault, self._store(later=1))

    def _offered(self) -> list[str]:
        offered = {each.handler for each in self.engine.work(state="offered")}
        people = {each.handler for each in self.engine.user_tasks()}
        if missing := offered - people - set(self.engine.handlers):
            raise LookupError(f"register() gave no handler for {min(missing)!r}")
        return sorted(offered - people)

    def _failed(self) -> dict[str, str]:
        return {each.node: each.id for each in self.engine.incidents(state="open")}

    def _awaited(self, at_tokens: bool = False) -> dict[str, Callable[[Mapping[str, Any]], object]]:
        """By node. Those `at_tokens` leave out boundaries and event sub-processes."""
        engine, instance = self.engine, self._id
        found: dict[str, Callable[[Mapping[str, Any]], object]] = {}
        for task in engine.user_tasks():
            found[task.node] = partial(engine.complete, task.id)
        for it in self.instance.subscriptions:
            if at_tokens and hasattr(self._nodes[it.process, it.node], "interrupting"):
                continue
            if it.kind == "message":
                found[it.node] = partial(engine.message, it.name, key=it.key, instance=instance)
            else:
                found[it.node] = partial(engine.signal, it.name, instance=instance)
        return dict(sorted(found.items()))

    def _completions(self) -> Iterator[tuple[Place, bool]]:
        """Those since the last look. A history is in the order of entry, and a scope completes
        after what it holds."""
        visits = self.engine.history(self._id).visits
        fresh = [
            at
            for at, each in enumerate(visits)
            if at not in self._followed and each.ordinal is None and self._is_done(each)
        ]
        self._followed.update(fresh)

        def last_within(at: int) -> tuple[int, int]:
            return max((it for it in fresh if self._holds(visits[at], visits[it])), default=at), -at

        for at in sorted(fresh, key=last_within):
            yield (visits[at].process, visits[at].node), visits[at].outcome == "resolved"

    def _is_done(self, visit: Visit) -> bool:
        is_an_end = isinstance(self._nodes[visit.process, visit.node], EndEvent)
        return is_an_end or visit.outcome in ("completed", "resolved")

    def _holds(self, outer: Visit, inner: Visit) -> bool:
        calls = inner.calls[len(outer.calls) :]
        place = outer.process, calls[0] if calls else inner.node
        while place in self._nodes and place[1] != outer.node:
            place = place[0], self._nodes[place].scope or ""
        return place == (outer.process, outer.node)


class _FaultyEngine(Engine):
    """It runs one handler at a time, with a fault around it."""

    handlers: list[str]
    _fault: Fault = "none"
    _copy: Path
    _has_run = False
    _broken: AssertionError | None = None

    def task(self, name: str, policy: Policy | None = None) -> Callable[[F], F]:
        def register(handler: F) -> F:
            Engine.task(self, name, policy)(partial(self._call, handler))
            self.handlers.append(name)
            return handler

        return register

    def run_one(self, handler: str, fault: Fault, copy: Path) -> bool:
        """Whether any ran. For a worker that is lost, the store is saved to `copy` meanwhile."""
        self._fault, self._copy, self._has_run = fault, copy, False
        self.resume(handler)
        self.run_until_idle()
        self.pause(handler)
        if self._broken:  # The engine took it for a failure of the work.
            raise self._broken
        return self._has_run

    def _call(self, handler: Callable[[Job], Any], job: Job) -> Any:
        self._has_run = True
        self.stop()
        if self._fault == "lost":
            self.backup(self._copy)
        if self._fault == "before":
            raise InjectedError("the call never got through")
        with self._noting_assertions():
            result = handler(job)
        return self._finish_later(result) if isawaitable(result) else self._finish(result)

    async def _finish_later(self, pending: Awaitable[Any]) -> Any:
        with self._noting_assertions():
            return self._finish(await pending)

    def _finish(self, result: Any) -> Any:
        if self._fault == "after":
            raise InjectedError("the call got through, and its answer was lost")
        return result

    @contextmanager
    def _noting_assertions(self) -> Iterator[None]:
        try:
            yield
        except AssertionError as error:
            self._broken = error
            raise


def _strategy(variables: Variables) -> st.SearchStrategy[Mapping[str, Any]]:
    return st.just(variables) if isinstance(variables, Mapping) else variables
