import json
import os
import shlex

import pytest
from typer.testing import CliRunner

from support.cli import ROOT, unstuck
from support.corpus import CORPUS, needs_corpus
from support.searching import ForgetsItsFlag
from unstuck.cli.main import app
from unstuck.invariants.judge import INVARIANTS
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import ProcessBuilder, message

ORDER = ROOT / "examples" / "order.bpmn"


def saved(path, builder):
    path.parent.mkdir(exist_ok=True)
    path.write_text(write_bpmn([builder.build()]), encoding="utf-8")
    return path


def one_task(id="p", **options):
    return ProcessBuilder(id).start().task("charge", **options).end()


def checked(*arguments, code=0):
    done = unstuck("check", *arguments, "--json")
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def test_the_example_is_proved_and_leaves_no_file(tmp_path):
    done = unstuck("check", ORDER, "--strict", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    expects, *_, conclusion = done.stdout.splitlines()
    assert expects.split() == ["Expects", "order:", "accepted,", "items,", "reservation"]
    assert conclusion.startswith("0 errors, 0 warnings. Proved, for up to 1 failure")
    assert list(tmp_path.iterdir()) == []


def test_verbose_tests_the_engine_too_and_counts_its_invariants():
    done = CliRunner().invoke(app, ["check", str(ORDER), "--verbose", "--runs", "3"])
    assert all(each.name in done.stdout for each in INVARIANTS)
    assert "Never taken" in done.stdout


def test_a_seed_repeats_a_check_exactly():
    def output(seed, hashing):
        options = "--seed", seed, "--runs", 2, "--max-states", 100, "--verbose"
        return unstuck(
            "check", ORDER, *options, env=os.environ | {"PYTHONHASHSEED": hashing}
        ).stdout

    assert output(5, "1") == output(5, "2") != output(6, "1").replace("seed 6", "seed 5")


def test_a_folder_gives_callees_and_a_refused_file_stops_nothing(tmp_path):
    caller = ProcessBuilder("top").start().call("near", "child").call("far", "elsewhere").end()
    saved(tmp_path / "a shop" / "top.bpmn", caller)
    saved(tmp_path / "child.bpmn", one_task("child"))
    (tmp_path / "broken.bpmn").write_text("<definitions>\n<process>")
    result = checked(tmp_path, code=2)
    top, broken, child = result["files"]
    assert [each["verdict"] for each in (top, broken, child)] == ["holds", "refused", "holds"]
    assert broken["refusal"]["line"] == 2
    assert [each["what"] for each in top["processes"][0]["stood_in_for"]] == ["elsewhere"]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tmp_path, monkeypatch):
    saved(tmp_path / "open.bpmn", one_task())
    locked = saved(tmp_path / "locked" / "p.bpmn", one_task()).parent

    def scandir(path, real=os.scandir):  # Permissions would not stop root.
        if path == str(locked):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    done = CliRunner().invoke(app, ["check", str(tmp_path), "--runs", "5"])
    assert (done.exit_code, f"{locked}: cannot be read" in done.output) == (2, True)


def test_every_start_event_is_used_and_names_stay_text(tmp_path):
    model = ProcessBuilder("p").start().user_task("read").end()
    model.start("by_post", message("letter")).user_task("open").end()
    model.at(None).user_task("orphan", name="[bold]Orphan\x9b2J")
    done = unstuck("check", saved(tmp_path / "p.bpmn", model))
    assert done.returncode == 0
    assert done.stdout.count("dead_node") == 1
    assert r"task 'orphan' ('[bold]Orphan\x9b2J')" in done.stdout


def test_given_variables_fix_the_start(tmp_path):
    model = ProcessBuilder("p").start().exclusive("size").when("=total > 100").end("large")
    path = saved(tmp_path / "p.bpmn", model.at("size").otherwise().end("small"))
    variables = tmp_path / "variables.json"
    variables.write_bytes(b'\xef\xbb\xbf{\r\n"total": 500}')
    (file,) = checked(path, "--variables", variables)["files"]
    assert [each["node"] for each in file["nodes_never_reached"]] == ["small"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b'{\n"a": }', "variables.json:2: not JSON"),
        (b"[1]", "holds a list; it must hold an object"),
        (b'{"a": [NaN]}', "a[0] cannot be stored"),
        (b"[" * 100_000, "nests too deeply"),
        (b'{"a": "\xff"}', "cannot be used"),
    ],
    ids=["broken", "list", "nan", "deep", "bytes"],
)
def test_bad_variables_get_one_clear_message(tmp_path, content, problem):
    (tmp_path / "variables.json").write_bytes(content)
    result = CliRunner().invoke(
        app, ["check", str(ORDER), "--variables", str(tmp_path / "variables.json")]
    )
    assert (result.exit_code, result.stdout) == (2, "")
    assert problem in result.stderr
    assert result.stderr.count("\n") == 1


def test_bad_models_get_one_message_each(tmp_path):
    dangling = saved(tmp_path / "dangling.bpmn", one_task())
    dangling.write_text(dangling.read_text().replace('targetRef="end"', 'targetRef="nowhere"'))
    (tmp_path / "empty").mkdir()
    done = unstuck("check", "missing.bpmn", "dangling.bpmn", "empty", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    missing, broken, empty = done.stderr.splitlines()
    assert missing == "unstuck: missing.bpmn: cannot be read: No such file or directory"
    assert broken.split(":")[2].isdigit()
    assert "'nowhere', which does not exist" in broken
    assert "holds no model" in empty


def test_a_violation_is_told_with_the_command_that_repeats_it(tmp_path, monkeypatch):
    """The shipped engine has no fault to find, so this one runs in-process with a wrong one."""
    monkeypatch.setattr("unstuck.adapters.reference.ReferenceAdapter", ForgetsItsFlag)
    saved(tmp_path / "my shop.bpmn", one_task(name="Charge [red]card"))
    first = CliRunner().invoke(app, ["check", str(tmp_path), "--runs", "100"])
    assert first.exit_code == 1
    assert '2. The work at "Charge [red]card" ' in first.stdout
    assert "3. The engine crashes and restarts." in first.stdout
    assert "That breaks " in first.stdout
    command = first.stdout.partition("To repeat it: ")[2].splitlines()[0]
    assert CliRunner().invoke(app, shlex.split(command)[1:]).stdout == first.stdout
    as_json = CliRunner().invoke(app, [*shlex.split(command)[1:], "--json"])
    violation = json.loads(as_json.stdout)["files"][0]["processes"][0]["violation"]
    assert (len(violation["story"]), violation["repeat"]) == (3, command)


@needs_corpus
def test_public_models_check_clean():
    names = (
        "operaton--operaton-examples/order-fulfillment.bpmn",
        "camunda-community-hub--camunda-8-benchmark/typical_process.bpmn",
        "camunda-community-hub--camunda-external-task-client-python3/bpmn_error_example.bpmn",
    )
    result = checked(*(CORPUS / name for name in names))
    assert [file["nodes_never_reached"] for file in result["files"]] == [[], [], []]
