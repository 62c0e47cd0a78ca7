"""The state machine for users' handlers finds their mistakes, and passes them once corrected."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, run_state_machine_as_test

from support.cli import ROOT
from support.small_models import begin
from unstuck.analysis.testing import HandlerMachine
from unstuck.models.builder import message, retry_after


def run_example(tmp_path, change=lambda text: text):
    folder = shutil.copytree(ROOT / "examples/payments", tmp_path / "payments")
    (folder / "handlers.py").write_text(change((folder / "handlers.py").read_text()))
    command = sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=1", "--tb=short"
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_payments_example_passes(tmp_path):
    done = run_example(tmp_path)
    assert done.returncode == 0, done.stdout


def test_a_double_payment_is_found_and_shrunk(tmp_path):
    done = run_example(
        tmp_path, lambda text: text.replace("job.idempotency_key", 'f"{job.key}-{job.attempt}"')
    )
    steps = [line.split("state.")[1] for line in done.stdout.splitlines() if " state." in line]
    steps = [each for each in steps if not each.startswith(("rules_hold", "the_bank", "teardown"))]
    assert (done.returncode, "the_bank_saw_one_charge" in done.stdout) == (1, True)
    assert "after" in steps[1]
    assert len(steps) <= 4, done.stdout


def machine(*builders, handlers, **attributes):
    def register(self, engine):
        for name, handler in handlers.items():
            engine.task(name)(handler)

    models = [each.build() for each in builders]
    return type(
        "Machine", (HandlerMachine,), {"models": models, "register": register, **attributes}
    )


def run(machine, examples=10):
    options = settings(machine.TestCase.settings, max_examples=examples, derandomize=True)
    run_state_machine_as_test(machine, settings=options)


def started(machine):
    state = machine()
    state.start({})
    return state


def nothing(job):
    return None


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("fault", "effects", "error"),
    [
        ("work_fails_before_its_effect", 1, "InjectedError"),
        ("work_fails_after_its_effect", 2, "InjectedError"),
        ("worker_is_lost_after_the_effect", 2, "WorkerLost"),
    ],
)
def test_each_fault_is_a_real_failure_of_the_runtime(fault, effects, error, is_async):
    keys = []

    def pay(job):
        keys.append(job.idempotency_key)

    async def pay_later(job):
        pay(job)

    model = begin().job("pay", retries=1).end()
    state = started(machine(model, handlers={"pay": pay_later if is_async else pay}))
    getattr(state, fault)("pay")
    assert [each.error_type for each in state.engine.incidents(state="open")] == [error]
    state.faults_stop(SimpleNamespace())
    assert (state.instance.status, len(keys), len(set(keys))) == ("completed", effects, 1)
    state.teardown()


def test_a_rule_that_a_retried_call_breaks_names_its_line(tmp_path):
    (tmp_path / "rules.yaml").write_text("rules:\n  - at_most_once: pay\n")
    main = begin().call("ship", "child", incident_policy=retry_after(5)).end()
    child = begin("child").task("pay").task("book").end()
    handlers = {"pay": nothing, "book": nothing}
    state = started(machine(main, child, handlers=handlers, rules_file=tmp_path / "rules.yaml"))
    state.work_runs("pay")
    state.work_fails_before_its_effect("book")
    with pytest.raises(AssertionError, match=r'rules.yaml:2: "pay" completes a second time'):
        state.faults_stop(SimpleNamespace())
    state.teardown()


def test_people_and_messages_answer_and_a_scope_completes_after_its_steps(tmp_path):
    (tmp_path / "rules.yaml").write_text("rules:\n  - {step: scope, only_after: paid}\n")
    model = begin().user_task("approve").exclusive("ok").when("=approved")
    with model.sub_process("scope"):
        model.start("inner").task("bill").receive("paid", message("paid", "=id")).end()
    model.end("done").at("ok").otherwise().end("declined")
    ends = set()

    @invariant()
    def note(self):
        ends.update({"done", "declined"}.intersection(self.engine.history("test").path))

    answers = {"approve": st.fixed_dictionaries({"approved": st.booleans()})}
    options = {"variables": {"id": "7"}, "results": answers, "rules_file": tmp_path / "rules.yaml"}
    run(machine(model, handlers={"bill": nothing}, note=note, **options))
    assert ends == {"done", "declined"}


@pytest.mark.parametrize(
    ("handlers", "error", "words"),
    [
        ({"pay": lambda job: 1 / 0}, AssertionError, "does not end: pay: division by zero"),
        ({"pay": lambda job: exec("assert 0, 'mine'")}, AssertionError, "^mine"),
        ({}, LookupError, "no handler for 'pay'"),
    ],
)
def test_a_handler_that_is_wrong_or_missing_is_named(handlers, error, words):
    state = started(machine(begin().task("pay").end(), handlers=handlers))
    with pytest.raises(error, match=words):
        state.faults_stop(SimpleNamespace())
    state.teardown()
