"""`unstuck play`, typed at through its standard input."""

import subprocess
from random import Random

import pytest

from support.cli import ROOT, UNSTUCK, unstuck
from support.small_models import SMALL, begin
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.session import PlaySession
from unstuck.invariants.scripted import play
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import for_each, repeat
from unstuck.models.scenario import parse_scenario, write_scenario


@pytest.fixture
def typed(tmp_path):
    def typed(builder, *lines):
        (tmp_path / "model.bpmn").write_text(write_bpmn([builder.build()]))
        done = unstuck("play", "model.bpmn", input="\n".join(lines) + "\n", cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return [" ".join(each.split()) for each in done.stdout.split("\n> ")]

    return typed


def test_a_failure_is_explained_undone_and_saved(typed, tmp_path):
    model = begin().task("charge", name="Charge [red]\u202e").end()
    lines = (
        "2",
        "why",
        "3",
        "undo",
        '1 {"card": 7}',
        "variables",
        "1",
        "save run.yaml",
        "save a.html",
    )
    start, failed, why, given_up, undone, retried, variables, done, *_ = typed(model, *lines)
    assert '2 fail "Charge [red]\\u202e"' in start
    assert "an incident (task_error) is raised" in failed
    assert "RAISE-1 A technical failure is an incident" in failed
    assert "exactly one incident is raised" in why
    assert "ACT-4" in given_up
    assert "Back at step 2" in undone
    assert "Incidents: 1 open" in undone
    assert "(incident: open -> retrying)" in retried
    assert "card = 7" in variables
    assert "the instance is completed" in done
    replayed = unstuck("replay", tmp_path / "run.yaml")
    assert replayed.returncode == 0
    assert "4. The work" in replayed.stdout
    assert "gives up" not in replayed.stdout
    assert 'data-steps="4"' in (tmp_path / "a.html").read_text()


def test_a_mistake_changes_nothing(typed, tmp_path):
    mistakes = {
        "undo": "no move to take back",
        "0": "no move 0",
        "9" * 5000: "no move 999",
        "1 {oops": "not JSON",
        "1 output 3": "takes no output",
        "2 {}": "takes no variables",
        "wait -1": "takes seconds",
        "wait nan": "takes seconds",
        "why X-1": "no clause X-1",
        "dance": "no move",
        "save model.bpmn": "File exists",
        "save no/such/folder.yaml": "cannot be written",
    }
    _, *answers, moved, _ = typed(begin().task("a").end(), *mistakes, "1")
    for answer, words in zip(answers, mistakes.values(), strict=True):
        assert words in answer
    assert '2. The work at "a" succeeds' in moved
    assert "<definitions" in (tmp_path / "model.bpmn").read_text().replace("bpmn:", "")


def test_an_iteration_is_resolved_with_its_output(typed):
    loop = for_each("item", "=[1]", collect=("results", "=result"))
    *_, resolved, _ = typed(begin().task("a", loop=loop).end(), "2", '2 output "by hand"')
    assert '"results" is now ["by hand"]' in resolved


def test_a_long_list_of_moves_is_cut_in_the_middle(typed):
    start, everything, _ = typed(begin().task("a", loop=repeat(50)).end(), "all")
    assert "123 more" in start
    assert "153 crash" in start
    assert '100 fail "a" #49' in everything


def test_bad_input_is_named():
    unknown = unstuck("play", ROOT / "examples/order.bpmn", "--process", "nope")
    assert (unknown.returncode, "choose order, shipping" in unknown.stderr) == (2, True)
    assert "cannot be read" in unstuck("play", "missing.bpmn").stderr


@pytest.mark.parametrize("name", SMALL)
def test_any_run_saves_as_a_scenario_that_passes(name):
    for seed in range(3):
        chance, session = Random(seed), PlaySession(ReferenceAdapter(), SMALL[name][0].processes)
        for _ in range(12):
            if moves := [it for it in session.moves() if not it.words.startswith("cancel")]:
                session.send(chance.choice(moves).command)
                assert session.last_step == session.story.steps[-1]
        engine = ReferenceAdapter()
        result = play(parse_scenario(write_scenario(session.scenario())), engine, engine.hello())
        assert (result.outcome, result.failure) == ("passed", None)
        assert result.transcript[-1][1] == session.seen


def test_moves_may_come_from_a_file_as_windows_saves_it(typed):
    _, first, second, *_ = typed(begin().task("a").task("b").end(), "\ufeff1\r", "1\r")
    assert 'The work at "a" succeeds' in first
    assert "the instance is completed" in second


def test_a_slip_of_the_keys_does_not_end_the_session(model):
    lines = b"\xe9\nsave ~nobody-has-this-name/run.yaml\n1\n"
    command = [UNSTUCK, "play", model(begin().task("a").end())]
    strict = {"PYTHONIOENCODING": "utf-8:strict"}
    done = subprocess.run(command, input=lines, capture_output=True, env=strict)
    assert (done.returncode, done.stderr) == (0, b"")
    for words in (b"That is no move", b"cannot be written", b"the instance is completed"):
        assert words in done.stdout
