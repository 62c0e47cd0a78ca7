"""Our side of each workload, at a tiny size. No timing is judged."""

import os
import subprocess
import sys

import pytest
from typer.main import get_command

from support.cli import ROOT
from unstuck.cli.main import app


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("row", "last_figure"),
    [
        ("memory", "W2, memory, 1,000 in flight"),
        ("sqlite", "W2, SQLite, 1,000 in flight"),
        ("postgres", "W1, PostgreSQL"),
        ("network", "round trips for a commit"),
        ("python-calls", "engine/runtime"),
        ("items", "PostgreSQL, sequential, failing"),
        ("waiting", "PostgreSQL, an idle worker"),
        ("search", "limit 1.5 s"),
        ("start-up", "unstuck incidents"),
        ("shapes", "sub processes in parallel"),
        ("calls", "purge()"),
        ("console", "PostgreSQL, audit"),
    ],
)
def test_the_work_is_done(row, last_figure):
    done = python("-m", "benchmarks", "--smoke", row)
    assert (done.returncode, done.stderr) == (0, "")
    if "not measured" in done.stdout and os.environ.get("CI") != "true":
        pytest.skip(done.stdout.partition("not measured: ")[2].splitlines()[0])
    assert last_figure in done.stdout


def test_a_round_with_too_few_calls_has_no_figure():
    done = python(
        "-c",
        "from benchmarks import __main__, workloads; import sys;"
        "workloads.WORKLOADS['W1'] = workloads.Workload(('task0', 'never_called'));"
        "sys.argv[1:] = ['--smoke', 'memory']; __main__.main()",
    )
    assert done.returncode == 1
    assert "The work of 'memory' was not done. calls that unstuck made" in done.stderr
    assert "instances a second" not in done.stdout


def test_a_peer_that_cannot_be_installed_is_named():
    done = python(
        "-c",
        "from benchmarks import peers, places, races, report;"
        "peer = peers.Peer('future-engine', 'future', '1', (9, 0));"
        "race = races.Race('W1', 'memory', {1: {peer: 2}});"
        "races.run(race, places.Places(), report.SMOKE._replace(with_peers=True))",
    )
    assert "future-engine not measured: it needs Python 9.0" in " ".join(done.stdout.split())


def test_every_command_is_timed():
    done = python("-m", "benchmarks", "--smoke", "commands")
    assert (done.returncode, done.stderr) == (0, "")
    timed = {line.split()[0] for line in done.stdout.splitlines() if line.startswith("  ")}
    assert timed == set(get_command(app).commands) - {"console"}  # a server, with a row of its own
