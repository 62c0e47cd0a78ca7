import json
import subprocess

import pytest

from support.cli import UNSTUCK, unstuck
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import ProcessBuilder

MODEL = write_bpmn([ProcessBuilder("order").start().task("charge").end().build()])


@pytest.fixture
def adapter(tmp_path):
    (tmp_path / "order.bpmn").write_text(MODEL)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([UNSTUCK, "adapter", tmp_path / "order.bpmn"], **pipes) as process:
        yield process


def ask(process, line=None, /, **command):
    process.stdin.write((json.dumps(command).encode() if line is None else line) + b"\n")
    process.stdin.flush()
    return json.loads(process.stdout.readline())


def test_a_failure_is_logged_once_without_its_text_and_can_be_retried(adapter):
    seen = ask(adapter, op="start", process="order", variables={"amount": 42})
    seen = ask(adapter, op="fail", work=seen["work"][0]["id"], message="secret")
    [incident] = seen["incidents"]
    assert (incident["cause"], incident["snapshot"]) == ("secret", {"amount": 42})
    ask(adapter, op="restart")
    seen = ask(adapter, op="retry", incident=incident["id"])
    assert ask(adapter, op="complete", work=seen["work"][0]["id"])["status"] == "completed"
    log = adapter.communicate()[1].decode()
    assert log == f"ERROR incident {incident['id']} raised at 'charge': task_error\n"
    assert adapter.returncode == 0


MALFORMED = [
    b"not json",
    b"\xff\xfe",
    b"[]",
    b"null",
    b"{}",
    b'{"op": ["start"]}',
    b'{"op": "dance"}',
    b'{"op": "complete"}',
    b'{"op": "complete", "work": 7}',
    b'{"op": "complete", "work": "w\\u00b2"}',
    b'{"op": "retry", "incident": "i' + b"9" * 5000 + b'"}',
    b'{"op": "advance", "seconds": -1}',
    b'{"op": "advance", "seconds": "60"}',
    b'{"op": "advance", "seconds": true}',
    b'{"op": "advance", "seconds": 1e999}',
    b'{"op": "cancel", "compensate": "no"}',
    b'{"op": "cancel", "compensat": true}',
    b'{"op": "query", "state": "stuck"}',
    b'{"op": "start", "process": "nothing"}',
    b'{"op": "start", "process": "order", "variables": [1]}',
    b'{"op": "start", "process": "order", "variables": {"a": "\\ud800"}}',
    b'{"op": "start", "process": "order", "variables": {"a": ' + b"[" * 200 + b"]" * 200 + b"}}",
    b"[" * 100_000,
    b'{"op": "load", "processes": [{"id": "p", "nodes": [{"type": "dance", "id": "a"}]}]}',
    b'{"op": "load", "processes": "p"}',
]


def test_a_malformed_line_is_refused_and_changes_nothing(adapter):
    assert "no instance" in ask(adapter, op="restart")["rejected"]
    ask(adapter, op="start", process="order", variables={"a": 1})
    before = ask(adapter, op="advance", seconds=5)
    for line in MALFORMED:
        answer = ask(adapter, line)
        assert answer["rejected"], line
        assert answer | {"rejected": None} == before, line


def test_a_model_can_be_loaded_as_xml_alone(adapter):
    assert "bpmn:1" in ask(adapter, op="load", bpmn="<broken")["rejected"]
    assert ask(adapter, op="load", bpmn=MODEL.replace("order", "other"))["rejected"] is None
    assert ask(adapter, op="start", process="other")["work"][0]["process"] == "other"


def test_a_missing_model_is_one_clear_line(tmp_path):
    result = unstuck("adapter", tmp_path / "gone.bpmn", input="")
    assert result.returncode == 2
    assert "gone.bpmn" in result.stderr
    assert len(result.stderr.splitlines()) == 1
