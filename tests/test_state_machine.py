"""The contract's state machine, run by Hypothesis on our own engines and on wrong ones."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.errors import Unsatisfiable
from hypothesis.stateful import run_state_machine_as_test

from support.searching import Outside
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.adapters.stored import StoredAdapter
from unstuck.invariants.search import IncidentMachine
from unstuck.invariants.search.doubts import rulings_in_doubt
from unstuck.models import commands
from unstuck.models.capabilities import needed_by_command
from unstuck.models.observation import Loaded
from unstuck.models.scenario import all_scenarios
from wrong_engines.catalogue import LEGAL, WRONG

GUIDE = Path(__file__).parents[1] / "docs/hypothesis.md"


def examples(count):
    """So many, or 50 times as many with `UNSTUCK_PROFILE=deep`."""
    scale = settings().max_examples // 100
    return settings(IncidentMachine.TestCase.settings, max_examples=count * scale)


@examples(300)
class ReferenceEngine(IncidentMachine):
    level = "chosen"

    def open_adapter(self):
        return ReferenceAdapter()


TestReferenceEngine = ReferenceEngine.TestCase


def test_the_durable_runtime_on_each_store(location):
    class DurableRuntime(IncidentMachine):
        level = "chosen"

        def open_adapter(self):
            return StoredAdapter(location)

    run_state_machine_as_test(DurableRuntime, settings=examples(100))


def run_machine(open_engine, count=50, **attributes):
    attributes["open_adapter"] = lambda self: open_engine()
    machine = type("Machine", (IncidentMachine,), attributes)
    run_state_machine_as_test(machine, settings=examples(count))


def test_the_guides_example_fails_as_the_guide_shows(tmp_path):
    engine, test = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[:2]
    (shown,) = re.findall(r"```text\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    (tmp_path / "test_my_engine.py").write_text(f"{engine}\n{test}")
    command = [sys.executable, "-m", "pytest", "--hypothesis-seed=1", "--tb=short"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    printed = [line[1:].strip() for line in done.stdout.splitlines() if line.startswith("E")]
    assert printed[0] == shown.splitlines()[0]
    # Which example Hypothesis ends on depends on its version, so the model may differ.
    steps = [line for line in printed if re.match(r"\d+\. ", line)]
    assert len(steps) <= 4
    (node,) = re.findall(r'The operator gives up on the incident at "(\w+)"', steps[-1])
    assert f"state.give_up(incident=<{node}>)" in printed
    assert "state.give_up(incident=<charge>)" in shown.splitlines()


def test_a_departure_from_a_ruling_fails_only_at_the_level_of_rulings():
    variant = next(each for each in LEGAL.values() if each.clause == "RETRY-7")
    run_machine(variant.engine)
    with pytest.raises(AssertionError) as failure:
        run_machine(variant.engine, count=1000, level="chosen")  # It stops at the first find.
    assert failure.value.args[0].violation.clause == "RETRY-7"


def test_a_gap_that_the_scenarios_show_fails_only_at_the_level_of_bpmn():
    variant = WRONG["multi-instance-task-runs-once"]
    run_machine(variant.engine, count=300)
    with pytest.raises(AssertionError) as failure:
        run_machine(variant.engine, count=1000, level="bpmn")
    assert failure.value.args[0].violation.clause == "TOKEN-9"


def test_an_engine_that_raises_fails_with_its_own_error_as_the_cause():
    class Crashing(ReferenceAdapter):
        def send(self, command):
            return 1 / 0 if isinstance(command, commands.Fail) else super().send(command)

    with pytest.raises(AssertionError, match="the engine raised ZeroDiv") as failure:
        run_machine(Crashing, level="chosen")
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    assert len(failure.value.args[0].transcript) == 2


@pytest.mark.parametrize(("declined", "error"), [(False, AssertionError), (True, Unsatisfiable)])
def test_an_engine_that_takes_no_model_does_not_pass(declined, error):
    class Refusing(ReferenceAdapter):
        def load(self, command):
            return Loaded("no", declined)

    with pytest.raises(error):
        run_machine(Refusing, count=5)


@pytest.mark.parametrize("more", [(), ("retry", "clock", "sub_process", "boundary.timer")])
def test_only_what_the_engine_declared_is_asked_of_it(more):
    engine = Outside(declared := {"task.job", *more})
    run_machine(lambda: engine, count=150)
    assert set().union(*map(needed_by_command, engine.loads + engine.commands)) == declared


def test_no_engine_is_sent_a_loop_that_never_waits():
    engine = Outside()
    assert "RAISE-16" in rulings_in_doubt(engine, engine.hello()).rulings
    endless = [each.processes for each in all_scenarios() if "RAISE-16" in each.clauses]
    assert endless
    assert not any(load.processes in endless for load in engine.loads)


def test_every_rule_is_reached_and_every_adapter_is_closed():
    opened, sent = set(), set()

    class Watched(ReferenceAdapter):
        def __enter__(self):
            opened.add(self)

        def send(self, command):
            assert self in opened
            sent.add(commands.OP_NAMES[type(command)])
            return super().send(command)

        def __exit__(self, *_):
            opened.remove(self)

    run_machine(Watched, count=150, level="chosen")
    assert sent == commands.OPS.keys() - {"hello", "load"}
    assert not opened
