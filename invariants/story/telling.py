"""A transcript told as a short numbered story, in the model's own names."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from attrs import field, frozen

from unstuck.invariants.judge import INVARIANTS, Violation
from unstuck.invariants.story.contrast import as_json, contrast, duration
from unstuck.invariants.story.naming import Naming
from unstuck.invariants.story.outline import outline
from unstuck.models import commands
from unstuck.models.commands import Command
from unstuck.models.observation import IncidentView, Observation, TokenView, WorkView
from unstuck.models.process import Process
from unstuck.models.values import NO_VARIABLES, same
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.lifecycle import in_words

_MOST_CHANGES = 8


@frozen
class StoryStep:
    """One command: what was done, and what changed."""

    done: str
    changes: tuple[str, ...]


@frozen
class Story:
    """It keeps the `processes` and the `transcript` that it was told from, to be drawn.

    Its first steps may have been `left_out`.
    """

    steps: tuple[StoryStep, ...]
    violation: Violation | None = None
    processes: tuple[Process, ...] = field(default=(), eq=False, repr=False)
    transcript: tuple[tuple[object, object], ...] = field(default=(), eq=False, repr=False)
    left_out: int = 0

    @property
    def model(self) -> str:
        """The model in one line."""
        loads = (each.processes for each, _ in self.transcript if isinstance(each, commands.Load))
        return outline(self.processes or next(loads, ()))

    @property
    def contrast(self) -> tuple[str, str]:
        """What its violation expected, and what was seen, in words."""
        violation = self.violation
        assert violation
        if violation.expected is not None or violation.seen is not None:
            expected, seen = contrast(violation.expected, violation.seen, violation.field)
            is_bare = violation.field and not isinstance(violation.expected, str)
            name = f"{in_words(violation.field or '').replace('.', ' ')}: " if is_bare else ""
            return name + expected, name + seen
        stated = (each.statement for each in INVARIANTS if each.name == violation.invariant)
        last = self.transcript[-1][1] if self.transcript else None
        seen = _in_brief(last) if isinstance(last, Observation) else "no answer"
        return " ".join(next(stated, "what the clause says").split()).replace("`", ""), seen

    def lines(self) -> Iterator[str]:
        """Plain text. A name or a value may hold any character but a line break."""
        width = len(str(self.left_out + len(self.steps)))
        if self.violation and self.model:
            yield f"Model: {self.model}"
        if self.left_out:
            yield f"Up to step {self.left_out}, the story is left out."
        for number, step in enumerate(self.steps, start=self.left_out + 1):
            yield f"{number:>{width}}. {step.done}"
            yield from (f"{'':{width}}    -> {change}" for change in step.changes)
        if violation := self.violation:
            problem, *details = violation.message.split("\n")
            expected, seen = self.contrast
            yield from ("", f"But {problem.rstrip('.')}.", *details)
            yield f"  expected: {expected}"
            yield f"  seen:     {seen}"
            if clause := CLAUSES.get(violation.clause):
                yield f"That breaks {clause.id} ({clause.level}), {clause.title}:"
                yield f"  {clause.text}"

    def __str__(self) -> str:
        return "\n".join(self.lines())


def tell(
    processes: Iterable[Process],
    transcript: Iterable[tuple[object, object]],
    violation: Violation | None = None,
    last: float = math.inf,
) -> Story:
    """An answer of None is one that never came. Loads are left out, but their names are used.

    Only the `last` so many steps are told.
    """
    processes, transcript = tuple(processes), tuple(transcript)
    untold = sum(isinstance(command, Command) for command, _ in transcript) - last
    names = Naming()
    names.learn(processes)
    narrator, steps, left_out = _Narrator(names), [], 0
    for command, answer in transcript:
        seen = answer if isinstance(answer, Observation) else None
        if isinstance(command, commands.Load):
            names.learn(command.processes)
        elif isinstance(command, Command):
            narrator.hear(command)
            if left_out < untold:
                left_out += 1
            else:
                steps.append(narrator.told(command, seen))
            narrator.see(seen)
    return Story(tuple(steps), violation, processes, transcript, left_out)


def _in_brief(seen: Observation) -> str:
    work = ", ".join(sorted(each.node for each in seen.work)[:_MOST_CHANGES])
    incidents = sorted(f"{each.node} {in_words(each.state)}" for each in seen.incidents)
    listed = ", ".join(incidents[:_MOST_CHANGES])
    return f"the instance is {seen.status}; work: {work or 'none'}; incidents: {listed or 'none'}"


def _without_floods(changes: Iterable[str]) -> Iterator[str]:
    """The same change many times in a row is told once."""
    for change, run in groupby(changes):
        times = len(list(run))
        yield from [f"{change} ({times:,} times)"] if times > 3 else [change] * times


class _Narrator:
    def __init__(self, names: Naming) -> None:
        self._name = names
        self._before: Observation | None = None
        self._work: dict[str, WorkView] = {}

    def hear(self, command: Command) -> None:
        if isinstance(command, commands.Start):
            self._name.top, self._before, self._work = command.process, None, {}

    def see(self, answer: Observation | None) -> None:
        if answer:
            self._before = answer
            self._work |= {work.id: work for work in answer.work}

    def told(self, command: Command, answer: Observation | None) -> StoryStep:
        done = self._done(command)
        if variables := getattr(command, "variables", None):
            done += f", with {as_json(variables)}"
        if answer is None:
            return StoryStep(f"{done}.", ("no answer",))
        changes = list(_without_floods(self._changes(command, answer)))
        changes = changes or list(self._small_changes(answer)) or ["nothing changes"]
        if len(changes) > _MOST_CHANGES + 1:
            changes[_MOST_CHANGES:] = [f"and {len(changes) - _MOST_CHANGES} more changes"]
        return StoryStep(f"{done}.", tuple(changes))

    # What was done

    def _done(self, command: Command) -> str:
        match command:
            case commands.Start(process, _, event):
                at = f" at {self._name.node(process, event)}" if event else ""
                return f"Start {self._name.process(process)}{at}"
            case commands.Complete(work):
                return f"{self._worker(work)} succeeds"
            case commands.Fail(work, _, retryable):
                return f"{self._worker(work)} fails{'' if retryable else ', and is not retryable'}"
            case commands.Throw(work, code):
                return f"{self._worker(work)} ends in the BPMN error {as_json(code)}"
            case commands.Expire(work):
                return f"{self._worker(work)} loses its lock"
            case commands.Corrupt(work):
                return f"{self._worker(work)} succeeds, after its record was corrupted"
            case commands.Advance(seconds):
                return f"The clock moves on by {duration(seconds)}"
            case commands.SendMessage(name, _, key):
                keyed = "" if key is None else f" for the correlation key {as_json(key)}"
                return f"The message {as_json(name)} arrives{keyed}"
            case commands.SendSignal(name):
                return f"The signal {as_json(name)} is sent"
            case commands.Retry(incident):
                return f"The operator retries {self._acted_on(incident)}"
            case commands.Resolve(incident, _, output):
                given = (
                    "" if output is commands.ABSENT else f", giving the output {as_json(output)}"
                )
                return f"The operator resolves {self._acted_on(incident)}{given}"
            case commands.GiveUp(incident):
                return f"The operator gives up on {self._acted_on(incident)}"
            case commands.Cancel(compensate):
                return f"The operator cancels the instance{' with compensation' * compensate}"
            case commands.Restart():
                return "The engine crashes and restarts"
        filters = (
            command.node and f"at {self._name.node(self._name.top, command.node)}",
            command.state and f"that are {command.state}",
            command.cause_class and f"of class {command.cause_class}",
            None if command.older_than is None else f"at least {duration(command.older_than)} old",
        )
        return " ".join(["The operator asks for the incidents", *filter(None, filters)])

    def _worker(self, id: str) -> str:
        if id not in self._work:
            return "Work that never existed"
        offered = self._before is not None and any(work.id == id for work in self._before.work)
        place = self._name.place(self._work[id])
        return f"{'The' if offered else 'Too late, earlier'} work at {place}"

    def _acted_on(self, id: str) -> str:
        for incident in self._before.incidents if self._before else ():
            if incident.id == id:
                state = "" if incident.state == "open" else f"{in_words(incident.state)} "
                return f"the {state}incident at {self._name.place(incident)}"
        return "an incident that never existed"

    # What changed

    def _changes(self, command: Command, now: Observation) -> Iterator[str]:
        before = self._before or Observation(None, 0, "active", (), (), variables=now.variables)
        if now.rejected is not None:
            yield f"refused: {' '.join(now.rejected.split())}"
        earlier = {incident.id: incident for incident in before.incidents}
        yield from sorted(
            filter(
                None, (self._incident(earlier.pop(each.id, None), each) for each in now.incidents)
            )
        )
        yield from sorted(
            f"the incident at {self._name.place(each)} is gone" for each in earlier.values()
        )
        kept = {work.id for work in before.work} & {work.id for work in now.work}
        answered = getattr(command, "work", None)
        gone = [work for work in before.work if work.id not in kept and work.id != answered]
        fresh = [work for work in now.work if work.id not in kept]
        if isinstance(command, commands.Restart) and self._name.places(gone) == self._name.places(
            fresh
        ):
            gone = fresh = []
        if gone:
            yield f"work is withdrawn at {self._name.places(gone)}"
        if fresh:
            yield f"work is offered at {self._name.places(fresh)}"
        if idle := self._idle(now) - self._idle(before):
            yield f"a token waits at {', '.join(sorted(idle))}"
        given, old = getattr(command, "variables", {}), before.variables or NO_VARIABLES
        for name, value in sorted((now.variables or {}).items()):
            if not any(name in known and same(known[name], value) for known in (given, old)):
                yield f"{as_json(name)} is now {as_json(value)}"
        if now.matches is not None:
            found = self._name.places([each for each in now.incidents if each.id in now.matches])
            yield f"it finds {f'those at {found}' if found else len(now.matches)}"
        if now.status != before.status:
            yield f"the instance is {now.status}"

    def _small_changes(self, now: Observation) -> Iterator[str]:
        """What goes without saying, unless it is all that happened."""
        if (before := self._before) is None:
            return
        earlier = set(map(_completed, before.tokens or ()))
        for token in now.tokens or ():
            if (progress := token.iteration) and _completed(token) not in earlier:
                total = "" if progress.total is None else f" {progress.total}"
                at = self._name.node(self._name.top, token.node)
                yield f"{at} has completed {progress.completed} of its{total} iterations"
                return
        had, has = (Counter(each.node for each in seen.tokens or ()) for seen in (before, now))
        if left := sorted(self._name.node(self._name.top, node) for node in had - has):
            yield f"a token leaves {', '.join(left)}"
        elif len(now.work) < len(before.work):
            yield "that work is no longer on offer"

    def _incident(self, before: IncidentView | None, now: IncidentView) -> str | None:
        state, place = in_words(now.state), self._name.place(now)
        if now.state == "retry_scheduled" and now.retry_at is not None:
            state = f"to be retried at {duration(now.retry_at)}"
        if before is None:
            cause = f" ({now.cause_class})" if now.cause_class else ""
            return f"an incident{cause} is raised at {place}, and is {state}"
        if before.attempts != now.attempts:
            return f"the incident at {place} has {now.attempts} attempts, and is {state}"
        if (before.state, before.retry_at) != (now.state, now.retry_at):
            return f"the incident at {place} is {state}"
        return None

    def _idle(self, observation: Observation) -> set[str]:
        """Where tokens wait with no work to show for it, open scopes and calls apart."""
        process = self._name.processes.get(self._name.top)
        busy = {work.node for work in observation.work} | set(process.members if process else ())
        return {
            self._name.node(self._name.top, token.node)
            for token in observation.tokens or ()
            if token.state != "incident"
            and token.node not in busy
            and not hasattr(process and process.by_id.get(token.node), "callee")
        }


def _completed(token: TokenView) -> tuple[object, ...]:
    completed = token.iteration and token.iteration.completed
    return token.node, token.activation, token.ordinals, completed
