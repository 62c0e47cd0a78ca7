"""Mutation testing of the core with mutmut: `python tests/mutation/run.py SCRATCH [MUTANT ...]`.

mutmut wants a package's folders to spell its name, so the project is copied to SCRATCH/unstuck.
That copy comes before the installed one, and the checkout is never written to. Given mutants' names
or globs, only those are tried and counted.
"""

import os
import shutil
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
FOLDERS = ("spec", "models", "engine", "invariants", "analysis", "adapters", "cli")
DEAD = ("killed", "timeout")  # Not "segfault", which is also what a kill from outside looks like.
WANTED = 0.95


def copy_project(scratch):
    copies = {name: f"unstuck/{name}" for name in FOLDERS} | {
        "tests": "tests",
        "examples": "examples",
    }
    for source, target in copies.items():
        shutil.rmtree(scratch / target, ignore_errors=True)
        ignore = shutil.ignore_patterns("__pycache__", "node_modules", "target")
        shutil.copytree(PROJECT / source, scratch / target, ignore=ignore)
    (scratch / "unstuck/__init__.py").touch()
    shutil.copy(HERE / "mutmut.toml", scratch / "pyproject.toml")


def mutmut(scratch, *arguments, **options):
    # Finding the installed plugins would take longer than most mutants live.
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "mutmut", *arguments]
    return subprocess.run(command, cwd=scratch, env=environment, check=True, text=True, **options)


def main(scratch, *names):
    scratch = Path(scratch)
    if not names:
        shutil.rmtree(scratch / "mutants", ignore_errors=True)
    copy_project(scratch)
    mutmut(scratch, "run", "--max-children", "1", *names)
    listing = mutmut(scratch, "results", "--all", "true", stdout=subprocess.PIPE).stdout
    lines = (line.strip().split(": ") for line in listing.splitlines())
    globs = names or ["*"]
    results = {name: result for name, result in lines if any(fnmatch(name, it) for it in globs)}
    alive = [name for name, result in results.items() if result not in DEAD]
    for name in alive:
        print(f"{results[name]}: {name}")
    share = 1 - len(alive) / len(results)
    print(", ".join(f"{count} {result}" for result, count in Counter(results.values()).items()))
    print(f"{share:.1%} of {len(results):,} mutants died.")
    print(f"In {scratch}, `mutmut show NAME` shows one.")
    return share < WANTED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
