"""A story, step by step, with all that the player shows of each step."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen

from unstuck.analysis.reasons import ObservedStep
from unstuck.cli.pictures.drawing.diagrams import Diagram
from unstuck.cli.pictures.drawing.lifecycles import Chart, chart
from unstuck.cli.pictures.drawing.models import diagrams_from_files, diagrams_of
from unstuck.cli.pictures.marks import Mark, marks_of
from unstuck.cli.pictures.samples import Internals, Sample, samples_of
from unstuck.cli.pictures.timeline import Timeline, timeline_of
from unstuck.invariants.judge import Violation
from unstuck.invariants.search.case import Place
from unstuck.invariants.story import Story, StoryStep
from unstuck.models.commands import Load, Start
from unstuck.models.observation import Observation
from unstuck.models.process import Process
from unstuck.models.scenario import Move, Scenario, ScenarioStep
from unstuck.spec import LIFECYCLES
from unstuck.spec.lifecycle import Edge

_State = tuple[str, str]  # a lifecycle, and one of its states
_CHARTS = ("incident", "job", "iteration", "track", "instance", "execution")


@frozen
class Frame:
    """With no answer, a frame shows what was last `seen`.

    `counts` has each lifecycle's states in which there are records now, with how many. `edges` are
    those that the step took, and `begun` the lifecycles in which it made a record.
    """

    number: int
    told: StoryStep
    note: str
    seen: Observation | None
    marks: tuple[tuple[Place, Mark], ...]
    counts: tuple[tuple[str, str, int], ...]
    begun: frozenset[str] = frozenset()
    edges: frozenset[Edge] = frozenset()
    entered: frozenset[Place] = frozenset()
    clauses: tuple[str, ...] = ()
    has_internals: bool = False

    @property
    def states(self) -> set[tuple[str, str]]:
        return {(lifecycle, state) for lifecycle, state, _ in self.counts}


@frozen
class Playback:
    """`contrast` is what the violation expected, and what was seen.

    `has_internals` is false where only observations were had, and so no edges.
    """

    top: str
    names: dict[Place, str]
    diagrams: list[Diagram]
    frames: list[Frame]
    timeline: Timeline
    charts: list[Chart]
    violation: Violation | None
    contrast: tuple[str, str] | None
    has_internals: bool

    @property
    def marks(self) -> dict[Place, list[tuple[Mark, str]]]:
        """Each mark that a place ever has, with the numbers of the frames in which it has it."""
        found: dict[Place, list[tuple[Mark, str]]] = defaultdict(list)
        for (place, mark), steps in self.steps_where("marks").items():
            found[place].append((mark, steps))
        return dict(found)

    @property
    def has_ordinals(self) -> bool:
        return any(mark.cells for frame in self.frames for _, mark in frame.marks)

    def steps_where(self, part: str) -> dict[Any, str]:
        """For each thing that is in this part of some frame, the numbers of those frames."""
        numbers: dict[object, list[str]] = defaultdict(list)
        for frame in self.frames:
            for each in getattr(frame, part):
                numbers[each].append(str(frame.number))
        return {each: " ".join(found) for each, found in numbers.items()}


def playback_of(
    story: Story,
    *,
    on_reference: bool,
    scenario: Scenario | None = None,
    draw: Callable[[tuple[Process, ...]], list[Diagram]] = diagrams_from_files,
) -> Playback:
    """The `scenario` that was played gives each step its note and its clauses.

    Many stories of one model share a `draw` that remembers.
    """
    samples = samples_of(story, on_reference)
    top = next((it.command.process for it in samples if isinstance(it.command, Start)), "")
    scripted = [it for it in scenario.steps if isinstance(it.action, Move)] if scenario else []
    frames = _frames(story, [it for it in samples if it.command], top, scripted)
    diagrams = list(draw(story.processes))
    later = _loaded_later(story)
    for diagram in diagrams_of(later):
        diagram.title += ", as loaded later"
        diagrams.append(diagram)
    used = {"incident"} | {name for frame in frames for name, _ in frame.states}
    return Playback(
        top,
        {(it.id, node.id): node.name for it in (*later, *story.processes) for node in it.nodes},
        diagrams,
        frames,
        timeline_of(samples, top),
        [chart(name) for name in _CHARTS if name in used],
        story.violation,
        story.contrast if story.violation else None,
        any(sample.internals for sample in samples),
    )


def _frames(
    story: Story, samples: list[Sample], top: str, scripted: Sequence[ScenarioStep]
) -> list[Frame]:
    frames = []
    nodes = {(it.id, node.id): node for it in story.processes for node in it.nodes}
    seen: Observation | None = None
    ended, counts = Counter[_State](), Counter[_State]()
    for told, sample in zip(story.steps, samples, strict=True):
        before, seen, internals = seen, sample.seen or seen, sample.internals
        edges = internals.edges if internals else ()
        if isinstance(sample.command, Start) and seen and seen.rejected is None:
            ended, counts = Counter(), Counter()
        ended += Counter(state for it in edges if _is_final(state := (it.lifecycle, it.target)))
        earlier, counts = counts, _counts(seen, internals, ended)
        step = scripted[sample.step - 1] if sample.step <= len(scripted) else None
        expected = [each.clause for each in step.expectations if each.clause] if step else []
        if not expected and internals and sample.command and seen:
            entered = [nodes[place] for place in internals.entered if place in nodes]
            observed = ObservedStep(sample.command, before, seen, edges, entered)
            expected = [each.clause for each in observed.reasons()]
        frames.append(
            Frame(
                sample.step,
                told,
                step.note if step else "",
                seen,
                tuple(marks_of(seen, top, internals.waits if internals else ()).items())
                if seen
                else (),
                tuple((*state, count) for state, count in counts.items()),
                frozenset(_totals(counts) - _totals(earlier)),
                frozenset(edges),
                frozenset(internals.entered if internals else ()),
                tuple(dict.fromkeys(expected)),
                internals is not None,
            )
        )
    return frames


def _counts(
    seen: Observation | None, internals: Internals | None, ended: Counter[_State]
) -> Counter[_State]:
    """The engine forgets records that have `ended`, so those are counted as they end."""
    if seen is None:
        return Counter()
    states: list[_State] = [("incident", each.state) for each in seen.incidents]
    states += [("job", "offered")] * len(seen.work)
    if internals is None:
        return Counter([*states, ("instance", seen.status)])
    states += [("job", "backing_off") for each in internals.waits if each.purpose == "back_off"]
    states += [each for each in internals.states if not _is_final(each)]
    return Counter(states) + Counter({it: n for it, n in ended.items() if it[0] != "incident"})


def _is_final(state: _State) -> bool:
    return state[1] in LIFECYCLES[state[0]].final


def _totals(counts: Counter[_State]) -> Counter[str]:
    return Counter(lifecycle for lifecycle, _ in counts.elements())


def _loaded_later(story: Story) -> list[Process]:
    loads = (request for request, _ in story.transcript if isinstance(request, Load))
    loaded = dict.fromkeys(process for load in loads for process in load.processes)
    return [process for process in loaded if process not in story.processes]
