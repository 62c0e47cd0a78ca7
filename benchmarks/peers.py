"""The engines that are compared, and an environment for each under `build/bench`."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
PYTHON_VARIABLE = "UNSTUCK_BENCH_PYTHON"


class Peer(NamedTuple):
    """`module` is its set-up in `engines/`, and `python` the oldest that it runs on."""

    name: str
    module: str
    version: str = ""
    python: tuple[int, int] = (3, 11)


OURS = Peer("unstuck", "ours")
LIMIT = Peer("a bare synced commit for each outcome", "bare_commits")
CAMUNDA = Peer("camunda-python", "camunda_python", "0.1.2", (3, 12))
SPIFF = Peer("SpiffWorkflow", "spiff", "3.2.0")
DBOS = Peer("DBOS", "dbos_transact", "3.9.0")


class NotMeasuredError(Exception):
    """Something that a figure needs is not to be had on this machine."""


@cache
def interpreter(peer: Peer) -> str:
    """A Python that has the peer installed. It is of our version, if the peer runs on that."""
    if not peer.version:
        return sys.executable
    folder = ROOT / "build/bench" / f"{peer.name}-{peer.version}"
    python, installed = str(folder / "bin/python"), folder / ".installed"
    if not installed.exists():
        _install(_new_enough(peer), "-m", "venv", "--clear", str(folder))
        _install(python, "-m", "pip", "install", "--quiet", f"{peer.name}=={peer.version}")
        installed.touch()
    return python


def _new_enough(peer: Peer) -> str:
    major, minor = peer.python
    names = [f"python{major}.{later}" for later in range(minor, minor + 4)]
    test = f"import sys; sys.exit(sys.version_info < {peer.python})"
    for name in (sys.executable, os.environ.get(PYTHON_VARIABLE, ""), *names):
        found = shutil.which(name)
        if found and not subprocess.run([found, "-c", test], capture_output=True).returncode:
            return found
    raise NotMeasuredError(f"it needs Python {major}.{minor}, on PATH or in {PYTHON_VARIABLE}")


def _install(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().partition("\n")[0]
        raise NotMeasuredError(f"it could not be installed: {reason}")
