"""The docs' links lead somewhere, their examples run, and the commands that they quote exist.

tests/examples runs the `console` transcript of docs/first-incident.md.
"""

import os
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest
from typer.main import get_command

from support.cli import ROOT, UNSTUCK, unstuck
from unstuck.cli.main import app

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("spec/*.md")]
PAGES += ROOT.glob("examples/*/*.md")
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def name(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=name)
def test_links_lead_somewhere(page):
    known, broken = {}, []
    for link in set(
        re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`[^`\n]*`", "", prose(page)))
    ):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if anchor and target.is_file() and target not in known:
            known[target] = anchors(target)
        if not target.exists() or (anchor and anchor not in known[target]):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [name(page) for page in ROOT.glob("docs/*.md") if f"({name(page)})" not in readme] == []


def blocks(language):
    for page in sorted(PAGES):
        for number, (kind, code) in enumerate(FENCE.findall(page.read_text("utf-8"))):
            if kind == language:
                yield f"{name(page)}:{number}", code


PROGRAMS = [pytest.param(code, id=place) for place, code in blocks("python")]


@pytest.mark.parametrize("program", PROGRAMS)
def test_python_examples_run(program, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    command = [sys.executable, "-c", program]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr


# What would take minutes, never end, or wait for an answer, and what stands in for it.
CUT_SHORT = {
    r"^make ": "make --dry-run ",
    r"pytest ": "pytest --collect-only ",
    r"check --exhaustive": "check --exhaustive --max-failures 0",
    r"check (?!--exhaustive)": "check --runs 3 ",
    r"conform(.* wrong_engines.*)": r"conform --clause BOUNDARY-3 --runs 0\1; [ $? = 1 ]",
    r"unstuck conform(?! --clause)": "unstuck conform --clause RAISE-1 --runs 3",
    r"unstuck worker (.*)9464": r"unstuck worker --until-idle \g<1>0",
    r"unstuck retry": "unstuck retry --yes",
}
# `make packaging` installs the project, and a word in capitals is the reader's to fill in.
NOT_RUN = re.compile(r"^pip install|\b(NAME|URL)\b")
LINES = [
    pytest.param(line, id=f"{place}:{number}")
    for place, code in blocks("sh")
    for number, line in enumerate(re.sub(r" +#.*", "", code).splitlines())
    if not NOT_RUN.search(line)
]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the checkout's files, and with all that the docs suppose a reader to have."""
    desk = tmp_path_factory.mktemp("desk")
    for each in ("Makefile", "pyproject.toml", "benchmarks", "examples", "tests"):
        (desk / each).symlink_to(ROOT / each)
    (desk / ".venv").symlink_to(UNSTUCK.parents[1])
    (desk / "models").symlink_to(ROOT / "examples/payments")
    (desk / "shop").mkdir()
    (desk / "shop/tasks.py").write_text("def register(engine): engine.task('charge')(print)")
    (policies,) = (code for place, code in blocks("yaml") if place.startswith("docs/retries"))
    (desk / "policies.yaml").write_text(policies)
    (desk / "my-adapter").write_text("#!/bin/sh\nexec unstuck adapter\n")
    (desk / "my-adapter").chmod(0o700)
    (desk / "unstuck-failures").mkdir()
    saved = desk / "unstuck-failures/BOUNDARY-3.yaml"
    shutil.copy(ROOT / "spec/scenarios/raise/a-failure-from-start-to-end.yaml", saved)
    assert unstuck("deploy", "models/payment.bpmn", "--db", "shop.db", cwd=desk).returncode == 0
    return desk


@pytest.mark.parametrize("line", LINES)
def test_shell_examples_run(line, desk):
    for program in {"node", "make"} & set(line.split()):
        if not shutil.which(program) and os.environ.get("CI") != "true":
            pytest.skip(f"{program} is not installed")
    for slow, quick in CUT_SHORT.items():
        line = re.sub(slow, quick, line)
    path = f"{UNSTUCK.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "UNSTUCK_DB": "shop.db"}
    done = subprocess.run(
        ["bash", "-c", line],
        cwd=desk,
        env=environment,
        input="",
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"{line}\n{done.stdout[-2000:]}{done.stderr}"


COMMANDS = {
    command: {"--help", *(flag for it in each.params for flag in it.opts + it.secondary_opts)}
    for command, each in get_command(app).commands.items()
}


@pytest.mark.parametrize("page", sorted(PAGES), ids=name)
def test_the_commands_and_options_that_are_quoted_exist(page):
    text = page.read_text("utf-8")
    fenced = (code for kind, code in FENCE.findall(text) if kind in ("", "sh", "console"))
    quoted = [*re.findall("`([^`]+)`", prose(page)), *"".join(fenced).splitlines()]
    unknown = []
    for each in quoted:
        prefixed = re.search(r"(?:^|\$ |=\S+ )unstuck ([a-z][a-z-]*)(.*)", each, re.S)
        command, rest = prefixed.groups() if prefixed else each.partition(" ")[::2]
        if prefixed or command in COMMANDS:
            flags = re.findall(r" (--[a-z][a-z-]*)", f" {rest}".partition(" -- ")[0])
            unknown += [] if command in COMMANDS and COMMANDS[command] >= set(flags) else [each]
    assert unknown == []


def test_every_command_and_option_is_in_the_docs():
    words = set(re.findall(r"[a-z-]+", " ".join(page.read_text("utf-8") for page in PAGES)))
    flags = {flag for each in COMMANDS.values() for flag in each if flag.startswith("--")}
    words |= {word.replace("--no-", "--") for word in words}
    assert (COMMANDS.keys() | flags) - words == set()
