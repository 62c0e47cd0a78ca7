"""An adapter that is held to the protocol, and started again when it breaks down."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from traceback import extract_tb
from typing import Self, TypeAlias, TypeVar

from attrs import Factory, define, evolve

from unstuck.invariants.adapter import (
    DEFAULT_TIMEOUT,
    TIME_TO_GREET,
    Adapter,
    AdapterError,
    AdapterTimeoutError,
)
from unstuck.invariants.fields import only_declared
from unstuck.invariants.kit.alarm import Alarm, within
from unstuck.invariants.kit.declared import bad_greeting, missing_field
from unstuck.invariants.search.run import is_the_reference
from unstuck.invariants.transcript import Exchange
from unstuck.models.capabilities import BY_COMMAND
from unstuck.models.commands import OP_NAMES, Command, Hello, Load, Request
from unstuck.models.observation import Greeting, Loaded, Observation

OpenAdapter: TypeAlias = Callable[[], Adapter | AbstractContextManager[Adapter]]
"""Makes a fresh adapter. One that is a context manager is entered, and left when it is done."""

MAX_BREAKDOWNS, MAX_HANGS = 100, 30  # in a whole run
MAX_UNANSWERED = 3  # breakdowns on a command that has never had an answer

_KIT, _FRAMES = Path(__file__).parent, 5
T = TypeVar("T")


@define
class Tally:
    """When to stop trying: an optional command that never gets an answer, or the adapter."""

    breakdowns: int = 0
    hangs: int = 0
    broke_on: Counter[type[Request]] = Factory(Counter)
    withdrawn: dict[str, str] = Factory(dict)
    given_up: str | None = None

    def count(self, on: type[Request], hung: bool, was_ever_answered: bool) -> None:
        self.breakdowns += 1
        self.hangs += hung
        self.broke_on[on] += 1
        if self.hangs >= MAX_HANGS:
            self.given_up = f"the adapter hung {self.hangs} times"
        elif self.breakdowns >= MAX_BREAKDOWNS:
            self.given_up = f"the adapter broke down {self.breakdowns} times"
        elif self.broke_on[on] >= MAX_UNANSWERED and not was_ever_answered:
            why = f"the adapter broke down on `{OP_NAMES[on]}` each of {MAX_UNANSWERED} times"
            if on in BY_COMMAND:
                self.withdrawn[BY_COMMAND[on]] = f"{why}, so it was sent no more"
            else:
                self.given_up = why


class Supervisor:
    """Every fault of the adapter's leaves here as an `AdapterError`, and no undeclared field does.

    `exchanges` is a record of the traffic, for the caller to clear. `refusals` holds each model
    that was refused. An adapter has `timeout` seconds for an answer, unless it `times_itself`.
    """

    def __init__(self, open_adapter: OpenAdapter, timeout: float = DEFAULT_TIMEOUT) -> None:
        self._open_adapter, self._timeout = open_adapter, timeout
        self._limit = timeout
        self._stack = ExitStack()
        self._adapter: Adapter | None = None
        self._greeting: Greeting | None = None
        self._tally = Tally()
        self._answered: set[type[Request]] = set()
        self.exchanges: list[Exchange] = []
        self.refusals: list[tuple[Load, str]] = []
        self.saw_incident = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._adapter = None
        with suppress(Alarm):
            within(self._limit, self._stack.close)

    @contextmanager
    def aside(self) -> Iterator[Tally]:
        """Breakdowns within this block have a tally of their own, which is then forgotten."""
        before, self._tally = self._tally, Tally()
        answered, self._answered = self._answered, set(OP_NAMES)
        try:
            yield self._tally
        finally:
            self._tally, self._answered = before, answered

    @property
    def is_the_reference(self) -> bool:
        return self._adapter is not None and is_the_reference(self._adapter)

    @property
    def given_up(self) -> str | None:
        """Why it starts the adapter no more."""
        return self._tally.given_up

    @property
    def withdrawn(self) -> dict[str, str]:
        """The capabilities of the commands that it sends no more, each with why."""
        return self._tally.withdrawn

    def hello(self) -> Greeting:
        """What the adapter declared, less what is `withdrawn`."""
        if self._greeting is None:
            self._running()
        assert self._greeting is not None
        return evolve(self._greeting, capabilities=self._greeting.capabilities - {*self.withdrawn})

    def load(self, command: Load) -> Loaded:
        self.exchanges.append((command, None))
        adapter = self._running()
        loaded = self._answer(command, lambda: adapter.load(command), Loaded)
        self.exchanges[-1] = command, loaded
        self._answered.add(Load)
        if loaded.rejected is not None and not loaded.declined:
            self.refusals.append((command, loaded.rejected))
        return loaded

    def send(self, command: Command) -> Observation:
        self.exchanges.append((command, None))
        adapter = self._running()
        seen = self._answer(command, lambda: adapter.send(command), Observation)
        assert self._greeting is not None
        if problem := missing_field(seen, self._greeting):
            raise self._broke_down(type(command), AdapterError(problem))
        seen = only_declared(seen, self._greeting.fields)
        self.exchanges[-1] = command, seen
        self._answered.add(type(command))
        self.saw_incident |= bool(seen.incidents)
        return seen

    def _running(self) -> Adapter:
        if self.given_up:
            raise AdapterError(self.given_up)
        if self._adapter is None:
            try:
                self._adapter = self._start()
            except Exception as error:
                fault = self._broke_down(Hello, _as_fault(error, "hello"))
                why = f"the adapter could not be started again: {fault}"
                self._tally.given_up = self.given_up or why
                raise fault from error
        return self._adapter

    def _start(self) -> Adapter:
        adapter = _timed(self._open, "hello", self._timeout * TIME_TO_GREET)
        self._limit = math.inf if getattr(adapter, "times_itself", False) else self._timeout
        answer = _timed(adapter.hello, "hello", self._limit * TIME_TO_GREET)
        greeting = _expect(answer, Greeting, "hello")
        if problem := bad_greeting(greeting):
            raise AdapterError(problem)
        self._greeting = self._greeting or greeting
        return adapter

    def _open(self) -> Adapter:
        opened = self._open_adapter()
        if isinstance(opened, AbstractContextManager):
            return self._stack.enter_context(opened)
        return opened

    def _answer(self, request: Request, ask: Callable[[], object], kind: type[T]) -> T:
        op = OP_NAMES[type(request)]
        try:
            return _expect(_timed(ask, op, self._limit), kind, op)
        except Exception as error:
            raise self._broke_down(type(request), _as_fault(error, op)) from error

    def _broke_down(self, on: type[Request], fault: AdapterError) -> AdapterError:
        with suppress(Exception):  # the fault in hand says more than its after-effects
            self.__exit__()
        self._tally.count(on, isinstance(fault, AdapterTimeoutError), on in self._answered)
        return fault


def _expect(answer: object, kind: type[T], op: str) -> T:
    if not isinstance(answer, kind):
        given = type(answer).__name__
        raise AdapterError(f"the adapter answered `{op}` with {given}, not with {kind.__name__}")
    return answer


def _as_fault(error: Exception, op: str) -> AdapterError:
    if isinstance(error, AdapterError):
        return error
    problem = f"the adapter raised {type(error).__name__} on `{op}`: {error}"
    return AdapterError(f"{problem}\n{_whereabouts(error)}")


def _timed(call: Callable[[], T], op: str, seconds: float) -> T:
    try:
        return within(seconds, call)
    except Alarm as alarm:
        problem = f"the adapter gave no answer to `{op}` in {seconds:g} s"
        raise AdapterTimeoutError(f"{problem}\n{_whereabouts(alarm)}") from None


def _whereabouts(error: BaseException) -> str:
    """For an adapter in this process, what the end of its standard error is for a program."""
    stack = extract_tb(error.__traceback__)
    frames = [each for each in stack if Path(each.filename).parent != _KIT]
    lines = (f"| {each.filename}:{each.lineno}, in {each.name}" for each in frames[-_FRAMES:])
    return "\n".join(["Where it had got to:", *lines])
