"""Findings and proofs, as a user of `unstuck check` meets them."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from support.cli import unstuck
from support.small_models import begin
from unstuck.cli.main import app
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import retry_after
from unstuck.models.elements import Error


def check(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)])


def test_a_hazard_is_a_warning_with_its_line_and_story_unless_strict(model):
    path = model(begin().job("charge", policy=retry_after(0), name="Charge [red]").end())
    line = next(at for at, text in enumerate(path.read_text().split("\n"), 1) if "Charge" in text)
    result = check(path)
    assert result.exit_code == 0
    assert f"{path}:{line}: warning: no_back_off" in result.output
    assert '2. The work at "Charge [red]" fails.' in result.output

    strict = check(path, "--strict", "--json")
    assert strict.exit_code == 1
    [hazard] = json.loads(strict.stdout)["findings"]
    assert json.loads(strict.stdout)["hazards"] == [hazard]
    assert (hazard["rule"], hazard["node"], hazard["line"]) == ("no_back_off", "charge", line)
    assert len(hazard["story"]) == 3


def test_a_whole_search_prints_its_bounds_and_counts(model):
    path = model(begin().task("a").end())
    result = check(path, "--exhaustive", "--max-failures", 2)
    data = json.loads(check(path, "--exhaustive", "--max-failures", 2, "--json").stdout)
    search = data["files"][0]["processes"][0]["exhaustive"]
    assert (result.exit_code, search["whole"], search["bounds"]["failures"]) == (0, True, 2)
    assert f"Proved, for up to 2 failures ({search['states']} states)." in result.output


def test_a_search_that_is_cut_off_exits_2(model):
    result = check(model(begin().task("a").end()), "--exhaustive", "--max-states", 3)
    assert result.exit_code == 2
    assert "it reached --max-states" in result.output
    assert result.output.splitlines()[-1].endswith("Cut off, and not proved.")


def test_by_default_what_is_cut_off_is_sampled_and_says_so(model):
    line = begin().task("a").task("b").task("c").parallel("fork").task("x").exclusive("merge")
    path = model(line.task("pay").end().at("fork").task("y").to("merge"))
    result = check(path, "--max-states", 2)
    assert (result.exit_code, "warning: runs_twice" in result.output) == (0, True)
    assert result.output.splitlines()[-1] == "0 errors, 1 warning. Sampled, and not proved."


def stuck(name="join"):
    split = begin().exclusive("split").when("=a").task("left").parallel("join", name).end()
    return split.at("split").otherwise().task("right").to("join")


def test_an_error_comes_first_and_exits_1(model):
    path = model(stuck().at(None).task("orphan"))
    result = check(path)
    assert result.exit_code == 1
    assert re.fullmatch(rf"{path}:\d+: error: deadlock", result.output.splitlines()[0])
    assert result.output.splitlines()[-1].startswith("1 error, 1 warning. Proved")


def test_rules_are_checked_and_findings_accepted_until_they_are_gone(model, tmp_path):
    path = model(begin().task("approve", name="Approve it").task("pay").end())
    rules = tmp_path / "rules.yaml"
    rules.write_text("rules:\n  - {step: pay, only_after: Approve it}\n")
    result = check(path, "--rules", rules, "--strict")
    assert (result.exit_code, f"broken_by_operator ({rules}:2)" in result.output) == (1, True)

    accept = "accept:\n  - {finding: broken_by_operator, at: pay, why: two people sign}\n"
    rules.write_text(rules.read_text() + accept)
    result = check(path, "--rules", rules, "--strict")
    assert (result.exit_code, "0 warnings, 1 accepted" in result.output) == (0, True)

    rules.write_text(accept)
    result = check(path, "--rules", rules)
    assert result.exit_code == 2
    assert f"{rules}:2: there is no broken_by_operator at 'pay' to accept" in result.stderr

    rules.write_text("rules:\n  - at_most_once: pay\n  - at_most_once: aprove\n")
    result = check(path, "--rules", rules)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"{rules}:3: no node has the id or the name 'aprove'; try 'approve'" in result.stderr


def test_a_draft_is_checked_with_free_choices(model):
    draft = begin().exclusive("which", "Large?").pass_through("a").parallel("join").end()
    path = model(draft.at("which").pass_through("b").to("join"))
    path.write_text(path.read_text().replace('isExecutable="true"', 'isExecutable="false"'))
    result = check(path)
    assert (result.exit_code, "error: deadlock" in result.output) == (1, True)
    assert "Not reached   line" in result.output  # the end, and neither branch
    assert not re.search("task '[ab]'", result.output)


def test_a_callee_is_missed_in_a_folder_and_not_beside_a_file(model):
    path = model(begin().call("ship", "elsewhere").end())
    assert "missing_callee" in check(path.parent).output
    assert "missing_callee" not in check(path).output


NASTY = "100% [a](b) {0}, x::y"


def test_github_gets_one_command_for_each_finding(model, monkeypatch):
    path = model(stuck(NASTY))
    monkeypatch.chdir(path.parent)
    path.rename("a,b.bpmn")
    result = check(Path("a,b.bpmn").absolute(), "missing.bpmn", "--format", "github")
    found, refused, conclusion = result.stdout.splitlines()
    assert re.match(r"::error file=a%2Cb.bpmn,line=\d+,title=deadlock::The join \"100%25 ", found)
    assert "%0A1. Start" in found
    assert refused.startswith("::error file=missing.bpmn,title=bad input::cannot be read")
    assert (result.exit_code, conclusion.startswith("1 error")) == (1, True)


def test_sarif_has_each_finding_at_its_line(model, monkeypatch):
    path = model(stuck(NASTY))
    monkeypatch.chdir(path.parent)
    line = next(at for at, text in enumerate(path.read_text().split("\n"), 1) if "100%" in text)
    [run] = json.loads(check(path.rename("my model.bpmn"), "--format", "sarif").stdout)["runs"]
    [result] = run["results"]
    assert result["ruleId"] in {each["id"] for each in run["tool"]["driver"]["rules"]}
    assert r"100% \[a\](b) {{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20model.bpmn"},
        "region": {"startLine": line},
    }


@pytest.mark.parametrize(
    "options",
    [
        ("--json", "--format", "sarif"),
        ("--exhaustive", "--seed", 1),
        ("--exhaustive", "--max-failures", -1),
    ],
)
def test_options_that_make_no_sense_are_refused(model, options):
    result = check(model(begin().end()), *options)
    assert result.exit_code == 2
    assert options[-2] in result.output


def uncaught(folder, **files):
    for name, builders in files.items():
        (folder / name).mkdir()
        (folder / name / "m.bpmn").write_text(write_bpmn([each.build() for each in builders]))
    found = json.loads(check(folder, "--json").stdout)["hazards"]
    return [
        (Path(it["source"]).parent.name, it["node"]) for it in found if "uncaught" in it["rule"]
    ]


def test_an_error_is_not_excused_by_the_caller_of_a_namesake(tmp_path):
    child = begin("child")
    with child.sub_process("inner"):
        child.start("first").end("refused", Error("NO"))
    top = begin().call("call", "child").end().boundary("caught", Error("NO"), on="call").end()
    assert uncaught(tmp_path, called=[top, child], alone=[child]) == [("alone", "refused")]


def test_processes_that_call_each_other_have_their_errors_reported(tmp_path):
    one = begin("one").task("ask").exclusive("which").when("=again").call("call", "other").end()
    one.at("which").otherwise().end("refused", Error("NO"))
    other = begin("other").task("tell").call("back", "one").end()
    assert ("ring", "refused") in uncaught(tmp_path, ring=[one, other])


def test_a_terminal_that_has_only_ascii_gets_escapes(model):
    path = model(begin().job("charge", policy=retry_after(0), name="注文").end())
    done = unstuck("check", path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "\\u6ce8\\u6587" in done.stdout
