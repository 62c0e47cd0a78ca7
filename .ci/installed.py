"""Install the last commit as users do, and check that it works outside the checkout.

The wheel gets the lowest versions that `pyproject.toml` allows, and the git URL the newest.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
EXTRAS = "console", "metrics", "postgres"
TOP_LEVEL_NAMES = """
from importlib.metadata import files
parts = {path.parts[0] for path in files("unstuck")}
print(*sorted(part for part in parts if part != ".." and not part.endswith(".dist-info")))
"""
IMPORT_EXTRAS = "import unstuck.engine.metrics, unstuck.engine.stores.postgres"
MAIN_COMMANDS = """
--help
worker --help
diagram incident
conform --clause RAISE-1 --runs 2 --html report.html
deploy order.bpmn --db orders.db
start order --key 1 --db orders.db
worker handlers.py --until-idle --policies policies.yaml --db orders.db
instances --db orders.db
show 1 --html 1.html --db orders.db
history 1 --db orders.db
backup copy.db --db orders.db
"""


def run(*command: object, cwd: Path) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def lowest_versions() -> list[str]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = [each for name in EXTRAS for each in project["optional-dependencies"][name]]
    return [each.replace(">=", "==") for each in project["dependencies"] + extras]


def try_out(folder: Path, *requirements: object) -> None:
    folder.mkdir()
    shutil.copy(CHECKOUT / "examples/order.bpmn", folder)
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    python, unstuck = folder / "env/bin/python", folder / "env/bin/unstuck"
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--quiet", "--no-compile", *requirements, cwd=folder)
    run(unstuck, "check", "order.bpmn", "--seed", "1", "--html", "order.html", cwd=folder)
    names = run(python, "-c", TOP_LEVEL_NAMES, cwd=folder).split()
    if names != ["unstuck"]:
        sys.exit(f"{folder.name}: it installs the top-level names {names}")
    print(f"{folder.name}: unstuck check works, and unstuck is the only top-level name")


def run_main_commands(folder: Path) -> None:
    (folder / "handlers.py").write_text("def register(engine): pass")
    (folder / "policies.yaml").write_text("defaults: {retry_hours: 09:00-17:00 Europe/Berlin}")
    run("env/bin/python", "-c", IMPORT_EXTRAS, cwd=folder)
    for command in MAIN_COMMANDS.strip().splitlines():
        run("env/bin/unstuck", *command.split(), cwd=folder)
    print(f"{folder.name}: the main commands work on the lowest versions")


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    run("git", "clone", "--quiet", CHECKOUT, "source", cwd=scratch)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./source", cwd=scratch)
    try_out(scratch / "wheel", next(scratch.glob("*.whl")), *lowest_versions())
    run_main_commands(scratch / "wheel")
    try_out(scratch / "git", f"git+{(scratch / 'source').as_uri()}")
