from itertools import combinations, pairwise, product

import pytest
from hypothesis import given

from support.cli import ROOT
from support.corpus import corpus_files, needs_corpus
from support.small_models import SMALL, begin
from unstuck.cli.pictures.drawing.geometry import Box, Point, cross, label, text_width
from unstuck.cli.pictures.drawing.lifecycles import chart, crossings
from unstuck.cli.pictures.drawing.models import (
    MOST_NODES_TO_PLACE,
    diagrams_from_files,
    diagrams_of,
)
from unstuck.cli.pictures.marks import Mark
from unstuck.cli.pictures.overlays import overlaid
from unstuck.invariants.search import plans
from unstuck.models.bpmn import parse_bpmn, read_bpmn
from unstuck.models.elements import BoundaryEvent
from unstuck.models.process import ModelError
from unstuck.models.scenario import all_scenarios
from unstuck.spec import LIFECYCLES

ORDER = ROOT / "examples/order.bpmn"


overlap = Box.meets


def boxes(diagrams):
    return {it.place: it.box for diagram in diagrams for it in diagram.shapes if it.place}


def assert_tidy(process):
    """Every node is there. None lies on another, and no line or label runs through one."""
    (diagram,) = diagrams_of([process])
    placed = boxes([diagram])
    assert placed.keys() == {(process.id, node.id) for node in process.nodes}
    for members in process.members.values():
        apart = [placed[process.id, it.id] for it in members if not isinstance(it, BoundaryEvent)]
        assert not any(overlap(*pair) for pair in combinations(apart, 2))
    solid = [it.box.grown(-1, -1) for it in diagram.shapes if it.notation.kind != "scope"]
    assert sum(line.kind != "association" for line in diagram.lines) == len(process.flows)
    for line in diagram.lines:
        for start, end in pairwise(line.points):
            assert min(abs(start.x - end.x), abs(start.y - end.y)) < 0.01
            stretch = Box.around([Box(*start, 0, 0), Box(*end, 0, 0)])
            assert not any(overlap(stretch, box) for box in solid)
        assert not (line.label and any(overlap(line.label.box, box) for box in solid))


@pytest.mark.parametrize("name", LIFECYCLES)
def test_no_edge_of_a_lifecycle_crosses_another_or_a_label(name):
    drawn = chart(name)
    # No layout in columns that was tried draws the execution's 24 edges without a crossing.
    assert crossings(drawn) <= (2 if name == "execution" else 0)
    parts = [*drawn.states.values(), *(arrow.label.grown(-2, -2) for arrow in drawn.arrows)]
    assert not any(overlap(*pair) for pair in combinations(parts, 2))
    for edge, points, _ in drawn.arrows:
        assert overlap(Box(*points[0], 0, 0), drawn.states[edge.source].grown(3, 3))
        assert overlap(Box(*points[-1], 0, 0), drawn.states[edge.target].grown(3, 3))


def test_lines_that_only_meet_do_not_cross():
    across = [Point(0, 1), Point(2, 1)]
    assert cross(across, [Point(1, 0), Point(1, 2)])
    assert not cross(across, [Point(1, 0), Point(1, 1)])


def test_the_contracts_models_are_tidy():
    models = [*all_scenarios(), *(case for case, _ in SMALL.values())]
    for process in {*read_bpmn(ORDER), *(each for model in models for each in model.processes)}:
        assert_tidy(process)


@given(plans())
def test_generated_models_are_tidy(plan):
    for process in plan.processes():
        assert_tidy(process)


@needs_corpus
def test_the_corpus_is_drawn_whole_with_its_own_layout_and_with_ours():
    for file in corpus_files():
        try:
            processes = read_bpmn(file)
        except ModelError:
            continue
        drawn = boxes(diagrams_from_files(processes))
        for process in processes:
            assert {(process.id, it.id) for it in process.nodes if ":" not in it.id} <= drawn.keys()
            assert_tidy(process)


@needs_corpus
def test_no_badge_covers_a_label_or_another_badge_though_every_node_has_one():
    for file in (ORDER, *(it for it in corpus_files() if "C.9.2" in it.name)):
        diagrams = diagrams_from_files(read_bpmn(file))
        marks = {place: [(Mark("warning", "warning 2"), None)] for place in boxes(diagrams)}
        for diagram, _, overlays in overlaid(diagrams, marks):
            badges = [each.badge for each in overlays]
            assert not any(overlap(*pair) for pair in combinations(badges, 2)), file
            assert not any(overlap(*pair) for pair in product(badges, diagram.label_boxes)), file


def test_a_files_own_layout_is_used():
    processes = read_bpmn(ORDER)
    (diagram,) = diagrams_from_files(processes)
    assert boxes([diagram])["order", "reserve"] == Box(250, 230, 100, 80)


@pytest.mark.parametrize("number", ["NaN", "inf", "", "1e300", '"/><!-- --><dc:Bounds x="0'])
def test_a_broken_layout_gives_way_to_ours(number):
    text = ORDER.read_text().replace('x="250" y="230"', f'x="{number}" y="230"').encode()
    assert ("order", "reserve") in boxes(diagrams_of(parse_bpmn(text), [text])[1:])


def test_a_huge_model_with_no_layout_is_not_placed():
    builder = begin()
    for number in range(MOST_NODES_TO_PLACE):
        builder.task(f"task{number}")
    assert [diagram.shapes for diagram in diagrams_of([builder.end().build()])] == [[]]


def test_a_tangled_model_with_no_layout_is_not_placed():
    builder = begin()
    for number in range(100):
        builder.exclusive(f"choice{number}")
    builder.end("last")
    for number in range(99):
        builder.at(f"choice{number}").when("=done").to("last")
    assert [diagram.shapes for diagram in diagrams_of([builder.build()])] == [[]]


@pytest.mark.parametrize("text", ["x" * 500, "ServiceTask_0a1b2c3d4e", "订单" * 40, "a\nb c" * 50])
def test_a_label_keeps_to_its_room(text):
    lines = label(text, 96, 3).lines
    assert 0 < len(lines) <= 3
    assert max(map(text_width, lines)) <= 96 + 6
