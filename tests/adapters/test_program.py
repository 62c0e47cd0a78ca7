"""Real programs that misbehave, and what each is told."""

import signal
import subprocess

import pytest

from support.kit import eventually, is_gone, python
from unstuck.adapters.program import ProgramAdapter
from unstuck.invariants.adapter import AdapterError, AdapterTimeoutError
from unstuck.models.commands import Load

GREETING = '{"protocol": 1, "engine": "e", "version": "", "capabilities": [], "fields": []}'


def fault_of(command, timeout=20):
    with pytest.raises(AdapterError) as caught, ProgramAdapter(command, timeout) as adapter:
        adapter.hello()
    return caught.value


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (["cat"], "echoed `hello`"),
        (["true"], "exited with status 0 before it answered `hello`"),
        (["no-such-program-here"], "cannot be run: No such file"),
        (["sh", "-c", "kill -9 $$"], "was killed by signal 9"),
        (["sh", "-c", "sleep 60 & exit 3"], "exited with status 3"),
        (["sh", "-c", "exec >&-; sleep 60"], "closed its standard output"),
        (python("input(); print('Starting...')"), "not JSON (logs go to standard error): 'Start"),
        (python("input(); print('[]')"), "malformed answer to `hello`: expected an object"),
        (python("input(); print('{}')"), "a required field is missing @ $.protocol"),
        (python("input(); print('[' * 100_000)"), "not JSON"),
        (python("import os; input(); os.write(1, b'\\xff\\n')"), "not JSON"),
        (python(f"import os; input(); os.write(1, b'{GREETING}\\n{{}}\\n')"), "more than one line"),
        (python("while True: print('x' * 99_999, end='')"), "with over 8,388,608 bytes"),
    ],
)
def test_it_is_told_what_it_did_wrong(command, told):
    message = str(fault_of(command))
    assert told in message
    assert len(message) < 1000


def test_a_crash_comes_with_the_head_and_the_tail_of_standard_error():
    source = "import sys; print('early\\n' + 'noise\\n' * 100_000, file=sys.stderr); 1 / 0"
    message = str(fault_of(python(source)))
    assert message.endswith("| ZeroDivisionError: division by zero")
    assert "| early\n" in message
    assert message.count("\n") <= 22


@pytest.mark.parametrize("script", ["sleep 60", "yes >&2", "yes ''", "printf '{'; sleep 60"])
def test_no_answer_is_a_time_out_whatever_else_it_writes(script):
    fault = fault_of(["sh", "-c", script], timeout=0.05)
    assert isinstance(fault, AdapterTimeoutError)
    assert len(str(fault)) < 5000


def test_a_program_that_reads_nothing_cannot_block_a_large_request():
    with pytest.raises(AdapterTimeoutError), ProgramAdapter(["sleep", "60"], 0.1) as adapter:
        adapter.load(Load(bpmn="x" * 1_000_000))


def test_blank_lines_and_carriage_returns_are_passed_over():
    with ProgramAdapter(python(f"input(); print('\\r\\n{GREETING}\\r\\n')")) as adapter:
        assert adapter.hello().engine == "e"


def test_a_program_gets_to_clean_up_when_its_input_ends(tmp_path):
    script = f"read a; echo '{GREETING}'; read b; sleep 0.1; touch \"$0\""
    with ProgramAdapter(["sh", "-c", script, str(tmp_path / "clean")]) as adapter:
        adapter.hello()
    assert (tmp_path / "clean").exists()


@pytest.mark.parametrize("ending", ["time.sleep(60)", "sys.exit(1)"])
def test_no_descendant_outlives_it(ending):
    """They ignore SIGTERM, and one has left the process group."""
    source = f"""
        import json, os, signal, subprocess, sys, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        pids = [subprocess.Popen(["sleep", "60"], start_new_session=s).pid for s in (False, True)]
        input()
        print(json.dumps({GREETING} | {{"version": json.dumps([os.getpid(), *pids])}}), flush=True)
        input()
        print("junk", flush=True)
        {ending}
    """
    with ProgramAdapter(python(source)) as adapter:
        pids = [int(each) for each in adapter.hello().version.strip("[]").split(",")]
        assert not any(map(is_gone, pids))
        with pytest.raises(AdapterError):
            adapter.load(Load())
    assert eventually(lambda: all(map(is_gone, pids)), seconds=10)


def test_ctrl_c_at_the_very_moment_of_starting_leaves_nothing_behind(monkeypatch):
    started, popen = [], subprocess.Popen

    def interrupted(*arguments, **options):
        started.append(popen(*arguments, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), ProgramAdapter(["cat"]) as adapter:
            adapter.hello()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert started[0].returncode is not None
