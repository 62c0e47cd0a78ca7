"""Every action that anyone can take next, with the variables that it carries."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from unstuck.invariants.exhaustive.values import Values
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.moves import UNKNOWN_CODE, Moves, Option
from unstuck.invariants.search.view import ClientView
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.elements import MultiInstance, Node
from unstuck.models.expressions import kit_form
from unstuck.models.observation import Observation, WorkView
from unstuck.models.values import FrozenMap, Value

# An end must be in reach by these alone. A BPMN error that the model names is an outcome like any.
PROGRESS = ("complete", "throw", "message", "signal", "reach_deadline", "retry", "resolve")
FAILURES = ("fail", "fail_for_good", "throw_unknown", "expire")
USUAL = (*PROGRESS, *FAILURES, "give_up", "stop_short", "cancel", "compensate", "restart")
# These try the engine, and say nothing about a model.
MISUSE = ("corrupt", "refused")

JUST_BEFORE = 0.25


class EnabledAction(NamedTuple):
    kind: str
    command: Command


class Actions:
    def __init__(self, case: Case) -> None:
        self._case, self._moves = case, Moves(case)
        self.values = Values(case)

    def first(self) -> list[EnabledAction]:
        top = self._case.by_id[self._case.process]
        events = top.start_events[None]
        starts: dict[str | None, Sequence[Node]] = {None: top.first_nodes[None]}
        if len(events) > 1:
            starts = {each.id: [each] for each in events}
        return [
            EnabledAction("start", commands.Start(top.id, variables, event))
            for event, first in starts.items()
            for variables in self.values.at_start(first)
        ]

    def after(
        self,
        seen: Observation,
        deadline: float | None,
        kinds: tuple[str, ...],
        earlier_work: tuple[WorkView, ...] = (),
    ) -> list[EnabledAction]:
        """The actions of these kinds, always in the same order."""
        view = ClientView()
        view.work = list(earlier_work)
        view.see(seen, deadline)
        return [EnabledAction(kind, command) for kind in kinds for command in self._of(kind, view)]

    def _of(self, kind: str, view: ClientView) -> Iterator[Command]:
        if kind == "stop_short":
            # With this, what is armed next may fall due after the next deadline, or before it.
            gap = round((view.deadline or 0) - view.latest.now - JUST_BEFORE, 6)
            if view.active and 0 < gap <= commands.MAX_SECONDS:
                yield commands.Advance(gap)
            return
        for option in self._moves.of(kind.removesuffix("_unknown"), view):
            match option.command:
                case commands.Throw(code=code) if kind != "refused":
                    if (code == UNKNOWN_CODE) == (kind == "throw_unknown"):
                        yield option.command
                case commands.Fail(work, _, retryable):
                    yield commands.Fail(work, retryable=retryable)  # with no time in its message
                case _ if kind in PROGRESS and option.place is not None:
                    yield from self._filled(option, option.place, view)
                case command:
                    yield command

    def _filled(self, option: Option, place: Place, view: ClientView) -> Iterator[Command]:
        command, ways = option.command, self.values.after(place)
        match command:
            case commands.Complete(work):
                output = self._output(place, option.ordinals) if option.ordinals else None
                for way in ways:
                    yield commands.Complete(work, FrozenMap(output | way) if output else way)
            case commands.SendMessage() | commands.SendSignal():
                yield from (evolve(command, variables=way) for way in ways)
            case commands.Resolve(incident):
                loop = getattr(self._case.nodes[place], "loop", None)
                collects = isinstance(loop, MultiInstance) and loop.output_collection
                for way in ways:
                    yield commands.Resolve(
                        incident, way, "by hand" if collects else commands.ABSENT
                    )
            case commands.Retry(incident):
                yield command
                cause = next(each.cause_class for each in view.incidents if each.id == incident)
                if cause in ("expression", "data_flow") and self.values.usual:
                    for way in ways:
                        yield commands.Retry(incident, FrozenMap(self.values.usual | way))

    def _output(self, place: Place, ordinals: tuple[int, ...]) -> dict[str, Value]:
        """A result that no other iteration gives, so that one in the wrong slot shows."""
        output: dict[str, Value] = {}
        for node in self._case.around(place):
            loop = getattr(node, "loop", None)
            if isinstance(loop, MultiInstance) and loop.output_element:
                name = loop.output_variable
                if name is not None and name not in (loop.item, "loopCounter"):
                    usual = self.values.usual.get(name)
                    plain = kit_form(loop.output_element) == "name" and isinstance(
                        usual, str | None
                    )
                    output[name] = f"{place[1]} {'.'.join(map(str, ordinals))}" if plain else usual
        return output
