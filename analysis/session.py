"""A run in which a person makes the moves, and may take them back."""

import json
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from unstuck.analysis.check import case_of
from unstuck.analysis.findings import named
from unstuck.analysis.play import Play
from unstuck.analysis.reasons import ORDINARY, ObservedStep, Reason
from unstuck.invariants.adapter import Explorable
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.moves import Moves, Option
from unstuck.invariants.search.payloads import Payloads
from unstuck.invariants.search.view import ClientView
from unstuck.invariants.story import Story, StoryStep, duration, tell
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import IncidentView, Observation, WorkView
from unstuck.models.process import ModelError, Process
from unstuck.models.scenario import Expectation, Names, Scenario, ScenarioStep
from unstuck.models.values import FrozenMap, freeze

# The kinds of move that are offered, in order.
_WORDS = {
    "complete": "complete {place}",
    "fail": "fail {place}",
    "throw": "end {place} in the BPMN error {it.code}",
    "message": 'send the message "{it.name}" to {place}',
    "signal": 'send the signal "{it.name}" to {place}',
    "retry": "retry the incident at {place}",
    "resolve": "resolve the incident at {place}, without executing it",
    "give_up": "give up on the incident at {place}",
    "reach_deadline": "let {wait} pass, to the next deadline",
    "cancel": "cancel the instance",
    "compensate": "cancel it, and undo its completed work",
    "restart": "crash and restart the engine",
}


@frozen
class LegalMove:
    """A legal move. There may be thousands, so it is spelt out only when it is asked for."""

    _option: Option
    _case: Case
    _payloads: Payloads

    @property
    def words(self) -> str:
        option, command, place = self._option, self._option.command, ""
        if option.place:
            place = named(self._case.nodes[option.place])
            place += f" #{'.'.join(map(str, option.ordinals))}" if option.ordinals else ""
        wait = duration(command.seconds) if isinstance(command, commands.Advance) else ""
        words = _WORDS[option.kind].format(place=place, wait=wait, it=command)
        return f"{words}; its output is null" if self._fills_a_slot else words

    @property
    def command(self) -> Command:
        match self._option.command:
            case commands.Fail() as fail:
                return evolve(fail, message="failed by hand")
            case commands.Resolve() as resolve if self._fills_a_slot:
                return evolve(resolve, output=None)
        return self._option.command

    @property
    def _fills_a_slot(self) -> bool:
        return self._option.kind == "resolve" and self._payloads.collects(self._option.place)


class PlaySession:
    """It begins with the instance started. What a model reads is made up, unless it is given."""

    def __init__(
        self, engine: Explorable, processes: Sequence[Process], variables: FrozenMap | None = None
    ) -> None:
        """The first of the processes is started, and the others may be called."""
        self.case, self.stand_ins = case_of(processes)
        if (refusal := engine.load(self.case.load).rejected) is not None:
            raise ModelError(refusal)
        self._moves, self._payloads = Moves(self.case), Payloads(self.case)
        usual = {name: values[0] for name, values in self.case.choices.items() if values}
        if variables is not None:
            outcomes = {each.variable for each in self.stand_ins}
            usual = {name: usual[name] for name in usual if name in outcomes} | variables
        self._plays = [Play(engine).then(commands.Start(self.case.process, FrozenMap(usual)))]
        self._offered: tuple[Play | None, list[LegalMove]] = None, []

    @property
    def seen(self) -> Observation:
        return self._plays[-1].seen

    @property
    def story(self) -> Story:
        return tell(self.case.processes, self._plays[-1].transcript)

    @property
    def steps(self) -> int:
        return len(self._plays)

    @property
    def last_step(self) -> StoryStep:
        """Only the start and the step before it bear on how it is told."""
        transcript = self._plays[-1].transcript
        return tell(self.case.processes, (*transcript[:-2][:1], *transcript[-2:])).steps[-1]

    @property
    def reasons(self) -> list[Reason]:
        """The clauses that explain the last move."""
        return self._reasons(self._plays[-1])

    def variables(self) -> list[str]:
        shown = sorted((self.seen.variables or {}).items())
        return [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in shown]

    def moves(self) -> list[LegalMove]:
        """The legal moves. There are none once the instance has ended."""
        play = self._plays[-1]
        if self._offered[0] is not play:
            view = ClientView()
            view.see(play.seen, play.engine.next_deadline())
            options = (it for kind in _WORDS if view.active for it in self._moves.of(kind, view))
            self._offered = play, [LegalMove(each, self.case, self._payloads) for each in options]
        return self._offered[1]

    def send(self, command: Command) -> None:
        self._plays.append(self._plays[-1].then(command))

    def undo(self) -> bool:
        """False if there is nothing to take back but the start."""
        return len(self._plays) > 1 and bool(self._plays.pop())

    def scenario(self) -> Scenario:
        """The run so far. Each step expects the status, work and incidents that were seen.

        They are expected by the first clause that explains the step.
        """
        names, steps = Names(), []
        for play in self._plays:
            command, seen = play.transcript[-1]
            clause = next((each.clause for each in self._reasons(play)), ORDINARY)
            expected = (Expectation(clause, part, freeze(it)) for part, it in _outline(seen))
            steps.append(ScenarioStep(names.symbolic(command), tuple(expected)))
            names.see(seen)
        clauses = dict.fromkeys(step.expectations[0].clause or ORDINARY for step in steps)
        title = f"A run of {named(self.case.by_id[self.case.process])}"
        return Scenario(
            title=title, clauses=tuple(clauses), processes=self.case.processes, steps=tuple(steps)
        )

    def _reasons(self, play: Play) -> list[Reason]:
        *earlier, (command, seen) = play.transcript[-2:]
        before = earlier[0][1] if earlier else None
        entered = [self.case.nodes[place] for place in play.engine.entered]
        return ObservedStep(command, before, seen, play.engine.edges, entered).reasons()


def _outline(seen: Observation) -> Iterator[tuple[str, object]]:
    def at(view: WorkView | IncidentView) -> dict[str, object]:
        return {"node": view.node} | ({"ordinals": view.ordinals} if view.ordinals else {})

    yield "status", seen.status
    if seen.rejected is not None:
        yield "refused", True
    yield "work", [{"process": each.process} | at(each) for each in seen.work]
    yield "incidents", [at(each) | {"state": each.state} for each in seen.incidents]
