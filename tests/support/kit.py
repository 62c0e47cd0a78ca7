"""Small wrong engines and misbehaving programs, for the kit's own tests."""

import sys
import textwrap
import time

import psutil
from attrs import evolve

from support.altered import Altered
from support.cli import ROOT
from unstuck.invariants.kit import Options, conform, replay
from unstuck.models.scenario import read_scenario

EXAMPLE = ("node", str(ROOT / "examples/adapter/adapter.js"))


def judged(alter=None, without=(), **options):
    """The kit's verdicts on the reference engine with altered answers. No search, unless asked."""
    return conform(lambda: Altered(alter, without), Options(**{"runs": 0, **options}))


def stale_flag(_, seen):
    """TOKEN-6, required: the predicate stays true once an incident has closed."""
    return evolve(seen, has_incidents=bool(seen.incidents))


def never_refuses(_, seen):
    """ACT-6, chosen: what is over is ignored in silence."""
    return evolve(seen, rejected=None)


def python(source):
    """A command that runs this source."""
    return [sys.executable, "-S", "-c", textwrap.dedent(source)]


# The reference engine as a program. `alter(request, answer)` gives the data to answer with.
_ALTERED = """
import json, sys
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.adapters.serving import answer
from unstuck.models.codecs import dumps
{}
engine = ReferenceAdapter()
for line in sys.stdin.buffer:
    seen = json.loads(dumps(answer(engine, line)))
    alter(json.loads(line), seen)
    print(json.dumps(seen), flush=True)
"""


def altered_program(folder, source):
    """A command for the reference engine, whose answers `alter(request, seen)` changes in place."""
    path = folder / "altered.py"
    path.write_text(_ALTERED.format(textwrap.dedent(source)))
    return [sys.executable, str(path)]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def fails_again(finding, folder, open_adapter):
    played = replay(read_scenario(finding.save(folder)), open_adapter)
    return finding.clause in {each.clause for each in played.findings}
