"""`conform`, `replay`, `verify` and `export`, as a user runs them."""

import json
import re
import shlex
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from support.cli import ROOT, UNSTUCK, unstuck
from support.kit import altered_program, eventually, is_gone
from unstuck.cli.main import app
from unstuck.models.capabilities import CAPABILITIES, FIELDS
from unstuck.models.commands import OPS
from unstuck.spec.clauses import CLAUSES

STALE_FLAG = """
    def alter(request, seen):
        if "incidents" in seen:
            seen["has_incidents"] = bool(seen["incidents"])
"""
QUICK = ("--clause", "TOKEN-6", "--runs", "0")
SCENARIO = ROOT / "spec/scenarios/token/the-predicate-follows-the-last-incident.yaml"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_the_default_run_passes_every_clause_of_the_reference_engine(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('a module of the user was imported')")
    done = unstuck("conform", "--level", "chosen", "--json", "--junit", "a/j.xml", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["failures"]) == (0, "", [])
    assert {each["id"]: each["verdict"] for each in report["clauses"]} == dict.fromkeys(
        CLAUSES, "passed"
    )
    suite = ElementTree.parse(tmp_path / "a/j.xml").find("testsuite")
    counts = [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == [len(CLAUSES) + 1, 0, 0, 0]
    assert not (tmp_path / "unstuck-failures").exists()


def test_a_failure_is_told_saved_and_replayed(run, tmp_path):
    wrong = altered_program(tmp_path, STALE_FLAG)
    done = run("conform", *QUICK, "--junit", "j.xml", "--", *wrong)
    assert done.exit_code == 1
    assert "It does not conform: it breaks TOKEN-6." in done.stdout
    assert "That breaks TOKEN-6" in ElementTree.parse("j.xml").findtext(".//failure")

    _, *again = shlex.split(re.search(r"unstuck replay .*", done.stdout)[0])
    replayed = run(again[0], "--trace", "trace.jsonl", *again[1:])
    assert (replayed.exit_code, "That breaks TOKEN-6" in replayed.stdout) == (1, True)
    assert run("replay", again[1], "--engine", "reference").exit_code == 0

    verified = run("verify", "trace.jsonl")
    last_line = len((tmp_path / "trace.jsonl").read_text().splitlines())
    assert verified.exit_code == 1
    assert f"TOKEN-6, at trace.jsonl:{last_line}" in verified.stdout


def test_a_baseline_is_written_edited_and_outgrown(run, tmp_path):
    wrong, path = altered_program(tmp_path, STALE_FLAG), tmp_path / "baseline.yaml"
    assert run("conform", *QUICK, "--write-baseline", path, "--", *wrong).exit_code == 0
    assert "clause: TOKEN-6" in path.read_text()
    mended = run("conform", *QUICK, "--baseline", path, "--engine", "reference")
    assert (mended.exit_code, "no longer happens" in mended.stdout) == (1, True)
    before = path.read_text()
    assert run("conform", "--write-baseline", path, "--", "true").exit_code == 2
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("step", "told"),
    [("start: Main", "no process 'Main'"), ("fail: chrage", "no node 'chrage'")],
)
def test_a_slip_in_a_scenario_is_not_blamed_on_the_engine(run, tmp_path, step, told):
    (tmp_path / "s.yaml").write_text(f"""
        title: A slip
        clauses: [RAISE-1]
        model: {{main: {{flows: [start -> charge -> end]}}}}
        steps:
        - start: main
        - {{{step}, see: {{status: active}}}}
    """)
    done = run("replay", "s.yaml")
    assert (done.exit_code, "s.yaml:7: " in done.output, told in done.output) == (2, True, True)


def test_a_users_own_scenarios_are_played_with_the_contracts(run, tmp_path):
    (folder := tmp_path / "mine/billing").mkdir(parents=True)
    story = """
        title: Ours
        clauses: [TOKEN-6]
        model: {main: {flows: [start -> charge -> end]}}
        steps: [{start: main}, {fail: charge, see: {has_incidents: %s}}]
    """
    words = "conform", *QUICK, "--engine", "reference", "--scenarios", "mine"
    (folder / "flag.yml").write_text(story % "true")
    assert run(*words).exit_code == 0
    (folder / "flag.yml").write_text(story % "false")
    done = run(*words)
    assert (done.exit_code, "in mine/billing/flag" in done.stdout) == (1, True)
    assert run(*words, "--write-baseline", "b.yaml").exit_code == 0
    assert run(*words, "--baseline", "b.yaml").exit_code == 0


def test_the_summary_of_an_engine_with_many_faults_fits_one_screen(run, tmp_path):
    source = """
        def alter(request, seen):
            if "incidents" in seen and request["op"] != "start":
                seen |= {"logs": [], "facts": [], "tokens": [], "tracks": [], "variables": {}}
                seen["work"] = seen["work"][:1]
    """
    done = run("conform", "--runs", "0", "--", *altered_program(tmp_path, source))
    summary = done.stdout[done.stdout.rindex("\n\n") + 2 :].splitlines()
    levels = re.findall(r"^  (required|bpmn|chosen) ", "\n".join(summary), re.M)
    assert (done.exit_code, set(levels), len(summary) <= 24) == (1, {"required"}, True)


def test_a_search_that_was_cut_short_says_so(run):
    words = "--engine", "reference", "--no-scenarios", "--no-table", "--runs", "1000000"
    done = run("conform", *words, "--time-budget", "0.2")
    assert re.search("The search was cut short. It .*: time ran out.", done.stdout)


def test_a_baseline_cannot_lose_its_clauses_to_a_repeated_key(run, tmp_path):
    (tmp_path / "b.yaml").write_text("judged: [ACT-2]\njudged: []")
    done = run("conform", "--baseline", "b.yaml")
    assert (done.exit_code, "b.yaml:2: bad YAML: the key 'judged'" in done.output) == (2, True)


def test_an_adapters_text_stays_text(run, tmp_path):
    source = r"""
        TEXT = "[red]<b>../\x1b[2J\x07\x00\x9b\u202e\uffff"
        def alter(request, seen):
            if request["op"] == "hello":
                seen["engine"] = TEXT
            elif request["op"] == "give_up":
                sys.exit(TEXT)
            elif request["op"] == "fail":
                seen["rejected"] = TEXT
    """
    words = "conform", "--clause", "ACT-4,RAISE-1", "--runs", "0", "--junit", "j.xml"
    done = run(*words, "--", *altered_program(tmp_path, source))
    xml = "".join(ElementTree.parse("j.xml").getroot().itertext())
    for text in (done.stdout, xml):
        assert r"[red]<b>../\x1b[2J\x07\x00\x9b\u202e" in text
        assert not re.search("[\x00-\x09\x0b-\x1f\x9b\u202e]", text)
    saved = list((tmp_path / "unstuck-failures").iterdir())
    assert saved
    assert all(re.fullmatch(r"[\w-]+\.yaml", each.name) for each in saved)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_process_outlives_an_interrupted_run(tmp_path, number):
    script = "sleep 300 & echo $$ $! > pids.new; mv pids.new pids; wait"
    with subprocess.Popen(
        [UNSTUCK, "conform", "--", "sh", "-c", script],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as kit:
        assert eventually((tmp_path / "pids").exists)
        kit.send_signal(number)
        assert b"Traceback" not in kit.communicate(timeout=60)[1]
    assert kit.returncode == 128 + number
    pids = [int(each) for each in (tmp_path / "pids").read_text().split()]
    assert eventually(lambda: all(map(is_gone, pids)), seconds=10)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to an ancestor")
def test_not_even_a_daemon_outlives_a_run(tmp_path):
    script = "read hello; setsid sleep 300 > /dev/null 2>&1 & echo $! > pid; sleep 0.1"
    assert unstuck("conform", "--", "sh", "-c", script, cwd=tmp_path).returncode == 2
    assert is_gone(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["conform", "--", "cat"], "Nothing was proved: the adapter echoed `hello`"),
        (["conform", "--clause", "ITER-99"], "there is no clause 'ITER-99'"),
        (["conform", "--engine", "steam"], "there is no engine 'steam'"),
        (["conform", "--engine", "reference", "--url", "x"], "takes no --url"),
        (["conform", "--engine", "reference", "--", "cat"], "not both"),
        (["conform", "--url", "x"], "--url goes with --engine"),
        (["conform", "--timeout", "nan"], "--timeout must be above 0"),
        (["conform", "--baseline", "none.yaml"], "none.yaml: cannot be read"),
        (["conform", "--junit", SCENARIO / "j.xml"], "cannot be written"),
        (["conform", "--failures", SCENARIO], "--failures takes a folder"),
        (["replay", "none.yaml"], "none.yaml: cannot be read"),
        (["replay", SCENARIO, "--", "true"], "exited with status 0"),
        (["verify", "none.jsonl"], "none.jsonl: cannot be read"),
        (["verify", "/dev/zero"], "/dev/zero:1: the lines from one `start` to the next are over"),
        (["replay", "/dev/zero"], "/dev/zero: the file is over the limit of 10 MB"),
        (["conform", "--baseline", "/dev/zero"], "/dev/zero: the file is over the limit"),
        (["conform", "--scenarios", "none"], "none: is not a folder"),
        (["conform", "--scenarios", "."], "holds no .yaml file"),
        (["export", SCENARIO], "cannot be written"),
    ],
)
def test_misuse_exits_2_and_says_why(run, words, told):
    done = run(*words)
    assert (done.exit_code, told in done.output) == (2, True), done.output


@pytest.mark.parametrize(
    ("words", "own"),
    [
        (["replay", SCENARIO, "--engine", "reference", "--trace"], "new/t.jsonl"),
        (["conform", *QUICK, "--engine", "reference", "--junit"], "new/j.xml"),
    ],
)
def test_a_report_overwrites_only_a_file_of_its_own_kind(run, tmp_path, words, own):
    (tmp_path / "mine.yaml").write_text("title: Mine")
    done = run(*words, "mine.yaml")
    assert (done.exit_code, "would overwrite mine.yaml" in done.output) == (2, True)
    assert (tmp_path / "mine.yaml").read_text() == "title: Mine"
    assert [run(*words, own).exit_code for _ in range(2)] == [0, 0]


@pytest.fixture
def trace(run, tmp_path):
    assert run("replay", SCENARIO, "--engine", "reference", "--trace", "t.jsonl").exit_code == 0
    return (tmp_path / "t.jsonl").read_text().splitlines()


def test_a_sound_trace_is_verified_however_it_was_saved(run, tmp_path, trace):
    plain = run("verify", "t.jsonl")
    assert (plain.exit_code, "TOKEN-6" in plain.stdout) == (0, True)
    load = json.loads(trace[2])
    del load["processes"]
    lines = [*trace[:2], json.dumps(load), *trace[3:], ""]
    lines = [re.sub(r'("attempts":\d+)', r"\1.0", each) for each in lines]
    (tmp_path / "t.jsonl").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert run("verify", "t.jsonl").stdout == plain.stdout


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda lines: [], "t.jsonl:1: a trace begins with `hello`"),
        (lambda lines: lines[:4], "nothing was proved"),
        (lambda lines: lines[:2] + lines[4:], "t.jsonl:4: no `load` in the trace holds 'main'"),
        (lambda lines: lines[:5] + lines[6:], "t.jsonl:6: each request must be followed"),
        (
            lambda lines: [*lines[:5], lines[5].replace('"active"', '"ACTIVE"')],
            "expected one of active, completed, failed, terminated, not 'ACTIVE' @ $.status",
        ),
        (lambda lines: [*lines[:5], lines[5][:20]], "t.jsonl:6: not JSON"),
    ],
)
def test_a_damaged_trace_is_refused_with_its_line(run, tmp_path, trace, damage, told):
    (tmp_path / "t.jsonl").write_text("\n".join(damage(trace)))
    done = run("verify", "t.jsonl")
    assert (done.exit_code, told in done.output) == (2, True), done.output


def test_a_run_that_never_ends_is_refused(run, tmp_path, trace, monkeypatch):
    monkeypatch.setattr("unstuck.invariants.kit.trace.MAX_RUN_BYTES", 100_000)
    for endless in ([""], ['{"op": "restart"}', trace[5]]):
        (tmp_path / "t.jsonl").write_text("\n".join(trace[:6] + endless * 2000))
        done = run("verify", "t.jsonl")
        assert (done.exit_code, "over the limit" in done.output) == (2, True)
    (tmp_path / "t.jsonl").write_text("\n".join(trace[:4] + trace[4:] * 30))
    assert (tmp_path / "t.jsonl").stat().st_size > 100_000
    assert run("verify", "t.jsonl").exit_code == 0


def test_only_the_end_of_a_long_run_is_told(run, tmp_path, trace):
    started = json.loads(trace[5])
    quiet = json.dumps(started | {"facts": [], "logs": []})
    wrong = json.dumps(started | {"has_incidents": True})
    lines = [*trace[:6], *['{"op": "restart"}', quiet] * 99, '{"op": "restart"}', wrong]
    (tmp_path / "t.jsonl").write_text("\n".join(lines))
    told = run("verify", "t.jsonl").stdout
    assert "Up to step 71, the story is left out.\n   72. The engine crashes" in told
    assert "101. The engine crashes" in told


def test_a_trace_may_hold_many_runs_and_load_a_callee_apart(run, tmp_path):
    scenario = ROOT / "spec/scenarios/call/retrying-a-call-starts-every-level-afresh.yaml"
    run("replay", scenario, "--engine", "reference", "--trace", "t.jsonl")
    hello, greeting, load, loaded, *played = (tmp_path / "t.jsonl").read_text().splitlines()
    once = run("verify", "t.jsonl").stdout
    loads = [json.dumps({"op": "load", "processes": [p]}) for p in json.loads(load)["processes"]]
    lines = [hello, greeting, *(line for each in loads for line in (each, loaded)), *played * 3]
    (tmp_path / "t.jsonl").write_text("\n".join(lines))
    size, _, clauses = run("verify", "t.jsonl").stdout.partition(" bear on ")
    assert size == f"{len(played) // 2 * 3} commands in 3 runs"
    assert once.endswith(clauses)


def test_export_replaces_no_file_unasked(run, tmp_path):
    (mine := tmp_path / "clauses.json").write_text("mine")
    assert (run("export", ".").exit_code, mine.read_text()) == (2, "mine")
    assert run("export", ".", "--force").exit_code == 0
    assert json.loads(mine.read_text())["format"] == 1
    assert len(list(tmp_path.glob("*.json"))) == 5


def test_the_protocols_page_names_every_command_and_field():
    page = (ROOT / "docs/reference/protocol.md").read_text()
    assert [name for name in (*OPS, *FIELDS) if f"`{name}`" not in page] == []
    assert {name.split(".")[0] for name in CAPABILITIES} <= set(re.findall(r"`(\w+)[.`]", page))
