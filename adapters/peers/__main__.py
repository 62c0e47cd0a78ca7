"""Run the kit against the three engines, hold each to its baseline, and write the matrix again."""

import argparse
import shutil
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from unstuck.adapters.engines import EngineError
from unstuck.adapters.peers import engines, pages, triage
from unstuck.adapters.peers.engines import Peer, PeersError
from unstuck.adapters.peers.matrix import MatrixColumn, column
from unstuck.invariants.kit import Baseline, BaselineError, Options, conform

ROOT = engines.ADAPTERS.parent
SERVER_TESTS = "tests/adapters/camunda7/test_on_a_server.py"


def judged(peer: Peer, accept: bool) -> MatrixColumn | None:
    """The engine's column, or None once it has said what is wrong."""
    began = time.monotonic()
    differences = peer.confirmed_differences()
    known = Baseline.read(peer.baseline)
    options = Options(level="chosen", runs=peer.runs, strength=peer.strength, baseline=known)
    verdicts = conform(peer.open_adapter, options)
    if accept and not verdicts.cut_short:
        baseline = triage.accepted(verdicts, differences)
        peer.baseline.write_text(baseline.text(), "utf-8")
        verdicts = verdicts.held_to(baseline)
    problems = list(triage.problems(verdicts, differences))
    for problem in problems:
        print(f"{peer.key}: {problem}\n", file=sys.stderr)
    print(
        f"{peer.key}: {len(differences)} differences confirmed, {verdicts.commands} commands, "
        f"{len(problems)} problems, {time.monotonic() - began:.0f} s",
        flush=True,
    )
    return None if problems else column(peer.key, verdicts, differences)


def publish(columns: list[MatrixColumn]) -> None:
    files = pages.rendered(columns, (ROOT / pages.PAGE).read_text("utf-8"))
    for each in columns:
        shutil.rmtree(ROOT / pages.STORIES / each.key, ignore_errors=True)
    for path, text in files.items():
        Path(ROOT, path).parent.mkdir(parents=True, exist_ok=True)
        Path(ROOT, path).write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser("python -m unstuck.adapters.peers", description=__doc__)
    parser.add_argument("--accept", action="store_true", help="write the baselines again first")
    accept = parser.parse_args().accept
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    engines.require_tools()
    with ProcessPoolExecutor(1) as beside:  # Operaton takes longer than the other two together
        others = beside.map(judged, [engines.spiff(), engines.bpmn_engine()], [accept] * 2)
        with engines.operaton_server() as url:
            columns = [judged(engines.operaton(url), accept), *others]
            if None in columns:
                problem = "a baseline is not met, so the matrix stays as it was"
                raise PeersError(f"{problem}: see {pages.PAGE}")
            publish(list(filter(None, columns)))
            tests = [sys.executable, "-m", "pytest", "--quiet", SERVER_TESTS]
            print(engines.run("env", f"UNSTUCK_CAMUNDA7_URL={url}", *tests, cwd=ROOT), end="")


if __name__ == "__main__":
    try:
        main()
    except (PeersError, EngineError, BaselineError) as error:
        sys.exit(f"make peers: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
