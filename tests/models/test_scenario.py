"""Scenario files and selectors."""

import random
import re
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from support.altered import played
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.models.commands import Complete, Fail, Resolve, Restart, Retry, Start
from unstuck.models.elements import Flow, Task
from unstuck.models.expressions import literal
from unstuck.models.process import Process
from unstuck.models.scenario import (
    Move,
    Names,
    Scenario,
    ScenarioError,
    ScenarioStep,
    Selector,
    UnresolvedError,
    all_scenarios,
    parse_scenario,
    read_scenario,
    write_scenario,
)
from unstuck.models.values import freeze, freeze_variables

GOOD = """\
title: A test
clauses: [RAISE-1]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {mode: job}
steps:
  - start: main
  - fail: a
    see: {incidents: [a open]}
"""


def test_every_scenario_reads_back_as_it_was_written():
    for scenario in all_scenarios():
        assert parse_scenario(write_scenario(scenario)) == scenario, scenario.id


NAMES = st.text(min_size=1) | st.sampled_from(["no", "a -> b", "$x", "a#1", "x_end", "1", "a b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | NAMES,
    lambda values: st.lists(values) | st.dictionaries(NAMES, values),
    max_leaves=5,
)


@given(st.lists(NAMES, min_size=4, max_size=4, unique=True), VALUES)
def test_a_saved_failure_keeps_any_names_and_values(names, value):
    process, first, second, flow = names
    nodes = (Task(first, handler=literal(f"={first}")), Task(second, mode="user", name=flow))
    moves = (
        Move(Start(process, freeze_variables({flow: value}))),
        Move(Fail("", flow), Selector(node=first, process=process)),
        Move(Complete(""), Selector(node=second, over=True, nth=2, ordinals=(0, 1))),
        Move(Resolve("", output=freeze(value)), Selector(node=first)),
        Move(Retry(""), Selector(id=second)),
    )
    scenario = Scenario(
        title=first,
        clauses=("TOKEN-2",),
        invariant="one_token",
        processes=(Process(process, nodes, (Flow(id=flow, source=first, target=second),)),),
        steps=tuple(map(ScenarioStep, moves)),
    )
    assert parse_scenario(write_scenario(scenario)) == scenario


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title: A test\n", "", "1: a scenario needs `title`"),
        ("title:", "titel:", "1: titel: unknown key"),
        ("[RAISE-1]", "[RAISE-99]", "2: clauses[0]: 'RAISE-99' is no clause"),
        ("[RAISE-1]", "[RAISE-1, JOB-1]", "2: clauses: no step expects anything by JOB-1"),
        ("model:", "faults: [gremlins]\nmodel:", "3: faults[0]: 'gremlins' is no kind of fault"),
        ("a -> end", "a => end", "5: model.main.flows[0]: expected `a -> b -> c`"),
        ("a -> end", "end -> a", "4: model.main: flow 'end_to_a' starts at end event"),
        ("mode: job", "mood: job", "7: model.main.nodes.a: unknown field 'mood'"),
        ("mode: job", "inputs: {x: =1 +}", "7: model.main.nodes.a: "),
        ("  - start: main\n", "", "9: steps[0]: the first step must be `start`"),
        ("fail: a", "flail: a", "10: steps[1]: a step begins with its command"),
        ("fail: a", "throw: a", "10: steps[1]: a required field is missing @ $.code"),
        ("fail: a", "fail: $old", "10: steps[1].fail: no earlier step binds $old"),
        ("fail: a", "fail: a b c", "10: steps[1].fail: expected a place"),
        ("fail: a", "cancel: true", "10: steps[1].cancel: it takes no value"),
        ("fail: a", "advance: -1", "10: steps[1]: 'seconds' must be >= 0"),
        ("see:", "RAISE-0:", "11: steps[1].RAISE-0: 'RAISE-0' is no clause"),
        ("{incidents:", "{incident:", "11: steps[1].see.incident: unknown key"),
        ("a open", "a ajar", "11: steps[1].see.incidents[0].state: expected one of open"),
        ("a open", "{tries: 1}", "11: steps[1].see.incidents[0].tries: unknown key"),
        ("[a open]}", "[], incidents: []}", "11: bad YAML: the key 'incidents' is repeated"),
        ("[a open]}", "[a open}", "11: bad YAML: "),
        ("[a open]}", "&x [], work: *x}", "11: bad YAML: a scenario cannot use aliases"),
        pytest.param("[a open]", "[" * 99_999, "11: bad YAML: ", id="deep"),
    ],
)
def test_a_malformed_scenario_is_refused_with_its_file_and_place(tmp_path, old, new, message):
    path = tmp_path / "bad.yaml"
    path.write_text(GOOD.replace(old, new))
    with pytest.raises(ScenarioError) as raised:
        read_scenario(path)
    assert str(raised.value).startswith(f"{path}:{message}")


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00\x01", b"[1]", b"a: 2030-13-45"])
def test_a_file_that_is_no_scenario_is_refused_by_name(tmp_path, content):
    path = tmp_path / "bad.yaml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ScenarioError, match=r"bad\.yaml"):
        read_scenario(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "saved.yaml"
    path.write_text(GOOD, encoding, newline="\r\n")
    assert read_scenario(path) == parse_scenario(GOOD)
    assert read_scenario(path).id == "saved"


def test_the_manual_shows_scenarios_that_pass():
    pages = ("docs/scenarios.md", "docs/reference/scenarios.md")
    manual = "".join((Path(__file__).parents[2] / page).read_text("utf-8") for page in pages)
    examples = re.findall(r"```yaml\n(title:.*?)```", manual, re.DOTALL)
    assert [played(parse_scenario(each)).outcome for each in examples] == ["passed", "inconclusive"]


def test_only_a_task_with_no_mode_may_become_a_job():
    scenario = parse_scenario(
        GOOD.replace("a -> end", "a -> b -> end").replace("job", "in_process")
    )
    nodes = scenario.with_jobs().processes[0].by_id
    assert (nodes["a"].mode, nodes["b"].mode) == ("in_process", "job")


@pytest.mark.parametrize("seed", range(10))
def test_a_command_survives_its_symbolic_form(seed):
    """Twins, nested ordinals, stale work, closed incidents and ids that never were."""
    model = GOOD.replace("start -> a", "start -> fork -> sub, fork -> sub -> a").replace(
        "a: {mode: job}", "sub: {loop: {count: =2}, nodes: {b: {loop: {count: =2}}}, flows: []}"
    )
    adapter, names, chance = ReferenceAdapter(), Names(), random.Random(seed)
    adapter.load(parse_scenario(model).load)
    command, work, incidents = Start("main"), ["never"], ["never"]
    for _ in range(40):
        move = names.symbolic(command)
        assert names.resolve(move) == command
        assert move.selector is None or move.selector.id in (None, "never")
        seen = adapter.send(command)
        names.see(seen)
        work += [each.id for each in seen.work]
        incidents += [each.id for each in seen.incidents]
        piece, incident = chance.choice(work[-20:]), chance.choice(incidents)
        command = chance.choice(
            [Fail(piece), Complete(piece), Retry(incident), Resolve(incident), Restart()]
        )


def test_twins_keep_their_order_however_they_are_listed():
    adapter, names = ReferenceAdapter(), Names()
    adapter.load(parse_scenario(GOOD.replace("start -> a", "start -> fork -> a, fork -> a")).load)
    first = adapter.send(Start("main"))
    names.see(first)
    again = adapter.send(Restart())
    names.see(evolve(again, work=again.work[::-1]))
    chosen = names.resolve(Move(Fail(""), Selector(node="a", nth=1))).work
    assert [each.activation for each in again.work if each.id == chosen] == [
        first.work[1].activation
    ]
    with pytest.raises(UnresolvedError, match=r"no work matches a \(twin 2\)"):
        names.resolve(Move(Fail(""), Selector(node="a", nth=2)))
