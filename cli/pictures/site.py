"""The site: the contract, its lifecycles, every scenario as a story, and how engines differ."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from unstuck.adapters.peers import published_matrix
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.cli import clause_index
from unstuck.cli.pictures.drawing.lifecycles import chart
from unstuck.cli.pictures.pages import page
from unstuck.cli.pictures.playback import Playback, playback_of
from unstuck.invariants.judge import Violation
from unstuck.invariants.scripted import play
from unstuck.invariants.story import tell
from unstuck.models import codecs
from unstuck.models.commands import Load
from unstuck.models.observation import Loaded, Observation
from unstuck.models.scenario import Scenario, all_scenarios
from unstuck.spec import EDGES, LIFECYCLES
from unstuck.spec.clauses import CLAUSES, SECTIONS
from unstuck.spec.couplings import COUPLINGS
from unstuck.spec.diagrams import coupled_order
from unstuck.spec.faults import FAULTS
from unstuck.spec.glossary import GLOSSARY
from unstuck.spec.lifecycle import Edge


def site_pages() -> Iterator[tuple[str, bytes]]:
    """Each page, with its path in the site."""
    taking: dict[Edge, list[tuple[Scenario, int]]] = defaultdict(list)
    for scenario in all_scenarios():
        playback = scenario_playback(scenario)
        for frame in playback.frames:
            for edge in frame.edges:
                taking[edge].append((scenario, frame.number))
        path = f"scenarios/{scenario.id}.html"
        yield path, page("scenario", root="../../", scenario=scenario, playback=playback)
        if scenario.id == clause_index.STORY:
            yield (
                "index.html",
                page("index", root="", story=scenario, playback=playback, words=GLOSSARY),
            )

    checks = {
        "invariants_of": clause_index.invariants_of,
        "scenarios_of": clause_index.scenarios_of,
    }
    yield "clauses.html", page("clauses", root="", sections=SECTIONS, edges=EDGES, **checks)
    lifecycles = page(
        "lifecycles",
        root="",
        charts=[chart(name) for name in LIFECYCLES],
        couplings=COUPLINGS,
        order=coupled_order(),
        example={edge: _clearest(edge, found) for edge, found in taking.items()},
        **checks,
    )
    yield "lifecycles.html", lifecycles
    faults = [(fault, clause_index.shortest_showing(fault.id)) for fault in FAULTS.values()]
    scenarios = all_scenarios()
    yield (
        "scenarios.html",
        page("scenarios", root="", scenarios=scenarios, faults=faults, sections=SECTIONS),
    )
    yield from _engines()


def scenario_playback(scenario: Scenario) -> Playback:
    engine = ReferenceAdapter()
    transcript = play(scenario, engine, engine.hello()).transcript
    return playback_of(tell(scenario.processes, transcript), on_reference=True, scenario=scenario)


def _clearest(edge: Edge, found: list[tuple[Scenario, int]]) -> tuple[Scenario, int]:
    """A short scenario that takes the edge, and one about the edge's clause if there is one."""

    def rank(each: tuple[Scenario, int]) -> tuple[bool, bool, int]:
        clauses = each[0].clauses
        return clauses[0] != edge.clause, edge.clause not in clauses, len(each[0].steps)

    return min(found, key=rank)


def _engines() -> Iterator[tuple[str, bytes]]:
    engines = published_matrix()["engines"]
    yield "engines.html", page("engines", root="", engines=engines, sections=SECTIONS)
    for engine in engines:
        for clause, cell in engine["cells"].items():
            if cell["outcome"] == "failed":
                context = {"engine": engine, "clause": CLAUSES[clause], "cell": cell}
                path = f"engines/{engine['key']}/{clause}.html"
                yield (
                    path,
                    page("difference", root="../../", playback=_recorded_playback(cell), **context),
                )


def _recorded_playback(cell: dict[str, Any]) -> Playback:
    transcript: list[tuple[Any, object]] = []
    for sent, answer in cell["transcript"]:
        request = codecs.request_from_data(sent)
        kind: Any = Loaded if isinstance(request, Load) else Observation
        transcript.append((request, None if answer is None else codecs.from_data(answer, kind)))
    story = tell(transcript[0][0].processes, transcript, Violation(**cell["violation"]))
    return playback_of(story, on_reference=False)
