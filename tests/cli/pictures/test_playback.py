"""What a story's frames hold. The values are worked out from the models, not recorded."""

from collections import Counter

from attrs import evolve

from support.altered import played
from unstuck.cli.pictures.marks import MOST_CELLS
from unstuck.cli.pictures.playback import playback_of
from unstuck.cli.pictures.site import scenario_playback
from unstuck.invariants.story import tell
from unstuck.models.scenario import all_scenarios, parse_scenario
from unstuck.spec import LIFECYCLES
from unstuck.spec.incident import UNSETTLED

DEADLINE = """
title: t
clauses: [TOKEN-9]
invariant: any
model:
  main:
    flows: [start -> a -> end, late -> late_end]
    nodes:
      a:
        mode: job
        job_policy: {retries: 1, waits: [10]}
        incident_policy: {retries: 1, waits: [20]}
      late: {attached_to: a, trigger: timer PT1M}
steps: [start: main, fail: a, advance: 10, fail: a, advance: 100]
"""


def playback(text, on_reference=True, **changes):
    scenario = parse_scenario(text)
    story = tell(scenario.processes, played(scenario, **changes).transcript)
    return playback_of(story, on_reference=on_reference)


def rows(playback):
    return {
        row.subject.kind: ([(it.words, it.first, it.last) for it in row.bars], row.events)
        for row in playback.timeline.rows
    }


def iterated(count, steps, sequential=False):
    loop = f"{{count: ={count}, sequential: {sequential}}}"
    model = f"{{main: {{flows: [start -> a -> end], nodes: {{a: {{loop: {loop}}}}}}}}}"
    head = "title: t\nclauses: [TOKEN-9]\ninvariant: any"
    return dict(
        playback(f"{head}\nmodel: {model}\nsteps: [start: main, {steps}]").frames[-1].marks
    )["main", "a"]


def test_the_time_line_has_attempts_back_off_and_each_deadline_at_its_own_time():
    shown = playback(DEADLINE)
    clocks = [(it.step, it.clock) for it in shown.timeline.columns]
    assert clocks == [
        (1, "0 s"),
        (2, ""),
        (3, "10 s"),
        (4, ""),
        (5, "30 s"),
        (5, "1 min"),
        (5, "1 min 50 s"),
    ]
    assert rows(shown) == {
        "work": (
            [("offered", 1, 1), ("back-off", 2, 2), ("offered", 3, 3), ("offered", 5, 5)],
            {2: "fails", 4: "fails"},
        ),
        "incident": ([("retry at 30 s", 4, 4), ("retrying", 5, 5), ("overtaken", 6, 6)], {}),
        "timer": ([("due at 1 min", 1, 5)], {6: "falls due"}),
    }


def test_a_new_incident_lights_the_way_in_once():
    assert ["incident" in it.begun for it in playback(DEADLINE).frames] == [
        0,
        0,
        0,
        1,
        0,
    ]


def test_another_engines_run_shows_only_what_it_showed():
    shown = playback(DEADLINE, False, alter=lambda _, seen: evolve(seen, tokens=None))
    assert not any(frame.edges or frame.entered for frame in shown.frames)
    assert not any(mark.tokens for frame in shown.frames for _, mark in frame.marks)
    assert rows(shown).keys() == {"work", "incident"}
    assert rows(shown)["work"][0] == [("offered", 1, 1), ("offered", 3, 3)]
    assert ("incident", "retry_scheduled") in shown.frames[3].states


def test_edges_end_where_a_run_departs_from_the_reference_engines():
    shown = playback(DEADLINE, alter=lambda _, seen: evolve(seen, logs=None) if seen.now else seen)
    assert [bool(frame.edges) for frame in shown.frames] == [True, True, False, False, False]


def test_each_ordinal_shows_its_state():
    mark = iterated(4, "complete: a#0, fail: a#1, fail: a#2, give_up: a#2")
    states = ["completed", "incident", "dead_lettered", "running"]
    assert ([cell.state for cell in mark.cells], mark.tokens) == (states, 1)
    mark = iterated(3, "complete: a#0, fail: a#1, retry: a#1", sequential=True)
    assert mark.cells == (((0,), "completed"), ((1,), "running"), ((2,), "pending"))


def test_of_many_ordinals_the_failed_are_shown():
    mark = iterated(200, "fail: a#150")
    assert (len(mark.cells), mark.more) == (MOST_CELLS, 200 - MOST_CELLS)
    assert ((150,), "incident") in mark.cells


def test_an_ordinal_that_fails_within_a_later_outer_one_is_marked():
    (scenario,) = (it for it in all_scenarios() if it.id.endswith("at-both-of-its-ordinals"))
    frame = next(it for it in scenario_playback(scenario).frames if it.seen.incidents)
    (incident,) = frame.seen.incidents
    assert (incident.ordinals, "incident") in dict(frame.marks)["main", incident.node].cells


def test_the_panels_agree_at_every_step_of_every_scenario():
    for scenario in all_scenarios():
        shown = scenario_playback(scenario)
        columns = {it.step: at for at, it in enumerate(shown.timeline.columns, start=1)}
        before = Counter()
        for frame in shown.frames:
            where, seen, marks = (scenario.id, frame.number), frame.seen, dict(frame.marks)
            chart = Counter({(name, state): count for name, state, count in frame.counts})
            bars = {
                (row.subject, bar.state)
                for row in shown.timeline.rows
                for bar in row.bars
                if bar.first <= columns[frame.number] <= bar.last
            }
            drawn = {mark.state for mark in marks.values()}

            assert not chart["job", "locked"], where
            if not shown.timeline.left_out:
                for state, bar in (("offered", "work"), ("backing_off", "backing_off")):
                    in_time_line = any(it == bar for _, it in bars)
                    assert bool(chart["job", state]) == in_time_line >= (bar in drawn), where
                for state in UNSETTLED:
                    in_time_line = sum(it == state for _, it in bars)
                    assert chart["incident", state] == in_time_line >= (state in drawn), where
            assert all((it.process, it.node) in marks for it in seen.work), where
            if any("work is offered" in change for change in frame.told.changes):
                assert chart["job", "offered"], where
            assert chart["instance", seen.status] or chart["instance", "compensating"], where

            cells = Counter(cell.state for mark in marks.values() for cell in mark.cells)
            for state in ("incident", "dead_lettered"):
                assert cells[state] == chart["iteration", state], where
            assert cells["running"] <= chart["iteration", "running"], where
            # A record comes to a state by an edge of this step, or begins there.
            for name, state in chart - before:
                arrived = any((it.lifecycle, it.target) == (name, state) for it in frame.edges)
                begun = name in frame.begun and state == LIFECYCLES[name].initial
                assert arrived or begun, (*where, name, state)
            before = chart
