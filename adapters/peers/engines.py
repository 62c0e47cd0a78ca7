"""Building, starting and stopping the three engines."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
from attrs import frozen

from unstuck.adapters.engines import engine_named
from unstuck.adapters.program import ProgramAdapter
from unstuck.invariants.kit import OpenAdapter

ADAPTERS = Path(__file__).resolve().parents[1]
SERVER = ADAPTERS / "camunda7" / "server"
TOOLS = {"java": "Java 17 or later", "mvn": "Maven", "node": "Node.js 20 or later", "npm": "npm"}
START_UP_SECONDS = 180


class PeersError(Exception):
    pass


@frozen
class Peer:
    """`key` is its folder under `adapters/`. `runs` is the length of its random search, and
    `strength` that of its coverage table."""

    key: str
    open_adapter: OpenAdapter
    confirm: Sequence[str | Path]
    runs: int
    strength: int = 3

    @property
    def baseline(self) -> Path:
        return ADAPTERS / self.key / "baseline.yaml"

    def confirmed_differences(self) -> dict[str, str]:
        """What its program of confirmations has just seen, by name."""
        lines = run(*self.confirm).splitlines()
        return {name: text for name, _, text in (line.partition(": ") for line in lines)}


def require_tools() -> None:
    if missing := [f"{what} (`{name}`)" for name, what in TOOLS.items() if not shutil.which(name)]:
        raise PeersError(f"the engines need what is not installed: {', '.join(missing)}")


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=900)
    if done.returncode:
        output = (done.stdout + done.stderr)[-3000:]
        raise PeersError(f"`{' '.join(map(str, command))}` failed:\n{output}")
    return done.stdout


def spiff() -> Peer:
    return Peer(
        "spiff", engine_named("spiff"), [sys.executable, ADAPTERS / "spiff/confirm.py"], 300
    )


def bpmn_engine() -> Peer:
    folder = ADAPTERS / "bpmn_engine"
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
    adapter = partial(ProgramAdapter, ["node", str(folder / "adapter.js")])
    return Peer("bpmn_engine", adapter, ["node", folder / "confirm.js"], 300)


def operaton(url: str) -> Peer:
    confirm: list[str | Path] = [sys.executable, ADAPTERS / "camunda7/confirm.py", url]
    return Peer("camunda7", engine_named("camunda7", url), confirm, runs=20, strength=2)


@contextmanager
def operaton_server() -> Iterator[str]:
    """Operaton on a free port of the loopback address. The result is its REST API's URL."""
    run("mvn", "--batch-mode", "--quiet", "compile", "dependency:build-classpath", cwd=SERVER)
    target = SERVER / "target"
    classpath = os.pathsep.join([str(target / "classes"), (target / "classpath").read_text()])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/engine-rest"
    small = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    command = ["java", *small, "-cp", classpath, "unstuck.Server", f"--server.port={port}"]
    # In a session of its own, it outlives a Ctrl-C for long enough to be cleaned up.
    with (
        (target / "server.log").open("wb") as log,
        subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True) as server,
    ):
        try:
            _await_answer(url, server, log.name)
            yield url
        finally:
            server.kill()


def _await_answer(url: str, server: subprocess.Popen[bytes], log: str) -> None:
    deadline = time.monotonic() + START_UP_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            httpx.get(f"{url}/version").raise_for_status()
            return
        time.sleep(0.5)
    raise PeersError(f"Operaton did not start: see {log}")
