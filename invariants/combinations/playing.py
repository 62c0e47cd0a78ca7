"""Playing the table's cells on an engine."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from attrs import evolve

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.combinations.table import Cell, cells
from unstuck.invariants.search.background import quiet, restarts
from unstuck.invariants.search.campaign import Campaign, Options
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.drain import drain
from unstuck.invariants.search.moves import UNKNOWN_CODE
from unstuck.invariants.search.report import Report
from unstuck.invariants.search.run import Run
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import WorkView
from unstuck.models.values import FrozenMap, freeze

_ORDINALS = {"first": 0, "middle": 1, "last": 2, "only": 0}
_PAUSE = commands.Advance(10)  # so that a deadline that is set again lands somewhere else
_MOST_TRIES = 6  # to get an incident; no cell takes as many on an engine that conforms
_FAILURES: dict[str, Callable[[str], Command]] = {
    "technical": commands.Fail,
    "not retryable": partial(commands.Fail, retryable=False),
    "lost lock": commands.Expire,
    "uncaught error": partial(commands.Throw, code=UNKNOWN_CODE),
}


def cover(adapter: Adapter, *, seed: int = 0, strength: int = 3, **options: Any) -> Report:
    """Play cells that hold every combination of `strength` values that the engine supports.

    The options and the report are those of `search`. The table decides the number of `runs`.
    """
    campaign = Campaign(adapter, seed, evolve(Options(**options), runs=1))
    capabilities = campaign.greeting.capabilities
    stories = [
        (cell, fires)
        for cell in cells(capabilities, strength=strength, seed=seed)
        for fires in endings(cell)
    ]
    if not stories:
        campaign.stop("no_model", "the engine can play no cell of the table")
    campaign.report.planned = len(stories)
    cases = {cell: Case.from_plan(cell.plan(capabilities)) for cell, _ in stories}
    for cell, fires in stories:
        if not campaign.finished:
            campaign.play(cases[cell], partial(play, cell, fires))
    return campaign.report


def endings(cell: Cell) -> tuple[bool, ...]:
    """Whether the boundary is set off after the act. If it may interrupt, both are played."""
    if cell.boundary == "none" or cell.act in ("cancel", "compensate", "await the boundary"):
        return (False,)
    return (True,) if cell.boundary.startswith("non-interrupting") else (False, True)


def play(cell: Cell, boundary_fires: bool, run: Run) -> None:
    story = _Story(cell, run)
    story.start()
    story.bring_about_the_incident(_ORDINALS[cell.ordinal])
    story.restart("after the failure")
    story.go_on_beside_it()
    story.restart("before the act")
    story.act()
    story.restart("after the act")
    story.go_on_afterwards()
    if boundary_fires:
        story.fire_the_boundary()
    drain(run, Random(0), generous=False)


class _Story:
    """Each move is aimed at what the engine shows. One with nothing to aim at is left out."""

    def __init__(self, cell: Cell, run: Run) -> None:
        self._cell, self._run, self._view = cell, run, run.view
        run.background = restarts if cell.restart == "after every command" else quiet
        items = ["a"] if cell.ordinal == "only" else ["a", "b", "c"]
        given = {"items": items, "size": len(items), "order": 1}
        self._variables = FrozenMap(
            {it: freeze(given[it]) for it in given if it in run.case.choices}
        )

    def start(self) -> None:
        """The task before the activity is done. With no variables, there is no collection."""
        given = FrozenMap({}) if self._cell.failure == "collection" else self._variables
        self._send(commands.Start(self._run.case.process, given))
        self.restart("before the failure")
        self._make("complete")
        self._send(_PAUSE)

    def bring_about_the_incident(self, ordinal: int = 0) -> None:
        """Where work is to fail, the iterations before this one succeed. Else all work does."""
        failure = _FAILURES.get(self._cell.failure)
        for _ in range(ordinal if failure else 0):
            self._make("complete")
        for _ in range(_MOST_TRIES):
            if not self._run.alive or self._view.waiting:
                return
            self.restart("before the failure")
            if failure is None:
                self._make("complete", ordinal)
            elif work := self._work():
                self._send(failure(work[0].id))
                if not self._view.waiting and len(self._work()) < len(work):
                    self._make("reach_deadline")  # the job backs off

    def go_on_beside_it(self) -> None:
        self._send(_PAUSE)
        if self._cell.sibling == "succeeds":
            self._make("complete")
        elif self._cell.sibling == "fails":
            self._make("fail_for_good" if self._cell.activity == "job" else "fail")
        if self._cell.boundary.startswith("non-interrupting"):
            self.fire_the_boundary()

    def act(self) -> None:
        if not (self._run.alive and self._view.waiting):
            return
        incident = self._view.waiting[0]
        match self._cell.act:
            case "retry":
                self._send(commands.Retry(incident.id))
            case "retry with variables":
                self._send(commands.Retry(incident.id, FrozenMap(self._variables | {"order": 2})))
            case "retry that fails":
                self._send(commands.Retry(incident.id))
                self.bring_about_the_incident()
            case "automatic retry":
                self._reach_the_deadline()
            case "resolve":
                option = self._run.payloads.with_output(self._run.options("resolve")[0], Random(0))
                allowed = self._run.moves.allows(option.command)
                self._send(option.command if allowed else commands.Resolve(incident.id))
            case "give up":
                self._send(commands.GiveUp(incident.id))
            case "cancel" | "compensate":
                self._send(commands.Cancel(compensate=self._cell.act == "compensate"))
            case "await the boundary":
                self.fire_the_boundary()

    def go_on_afterwards(self) -> None:
        """A retry that is under way succeeds first."""
        if self._cell.afterwards == "all succeeds" or not self._run.alive:
            return
        if any(each.state == "retrying" for each in self._view.incidents):
            self._make("complete")
        match self._cell.afterwards:
            case "another iteration fails":
                self.bring_about_the_incident()
            case "give up":
                self._make("give_up")
            case "compensate":
                self._make("compensate")
        self.restart("after the act")

    def fire_the_boundary(self) -> None:
        match self._cell.boundary.split()[-1]:
            case "timer":
                self._reach_the_deadline()
            case "error":
                for work in self._work()[:1]:
                    self._send(commands.Throw(work.id, "E1"))
            case "message":
                self._send(commands.SendMessage("paid"))
            case "signal":
                self._send(commands.SendSignal("alarm"))

    def restart(self, position: str) -> None:
        if self._cell.restart == position:
            self._send(commands.Restart())

    def _reach_the_deadline(self) -> None:
        """Stop just short first: only then does a deadline that comes early show."""
        self._make("stop_short")
        self._make("reach_deadline")

    def _work(self) -> list[WorkView]:
        return self._view.work if self._run.alive else []

    def _make(self, kind: str, nth: int = 0) -> None:
        if self._run.alive and (options := self._run.options(kind)):
            option = options[min(nth, len(options) - 1)]
            self._send(self._run.payloads.filled(option, Random(0), generosity=0))

    def _send(self, command: Command) -> None:
        if self._run.moves.allows(command) and not self._run.broken:
            self._run.send(command)
