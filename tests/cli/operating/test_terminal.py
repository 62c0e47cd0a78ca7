"""What reaches the terminal, and what happens when there is none."""

import os
import pty
import re
import subprocess
import sys

import pytest

from support.cli import ROOT, UNSTUCK, unstuck

NASTY = "a\x1b[2J\x07\r\x9b\x7f\u202e\nb[bold]"
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_control_characters_in_users_text_are_spelt_out(shop):
    incident = shop.failed(NASTY, complaint=NASTY, **{NASTY: NASTY})
    shop.engine.retry(incident, {NASTY: 1}, who=NASTY, why=NASTY)
    shop.engine.pause(NASTY)
    shop.failed(complaint=NASTY)
    commands = [["incidents"], ["instances"], ["audit"], ["show", NASTY, "--data"]]
    outputs = [shop.run(*each, *form) for each in commands for form in ([], ["--json"])]
    outputs += [shop.run("status", *form, exits=1) for form in ([], ["--json"])]
    outputs += [shop.run("show", f"{NASTY}?", exits=1), shop.run("status", NASTY, exits=2)]
    for output in outputs:
        assert not UNSAFE.search(output)
        assert "[2J" in output
    assert shop.json("incidents")[0]["key"] == NASTY


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://ann:hunter2@/shop?host={folder}",
        "postgresql:///shop?host={folder}&password=hunter2",
        "postgresql://ann:p@hunter2@/shop?host={folder}",
        "host={folder} password='x hunter2'",
        "postgresq://ann:hunter2@/shop",
    ],
)
def test_a_password_is_never_printed_even_in_the_wrong_place(shop, tmp_path, address):
    address = address.format(folder=tmp_path)
    for arguments, code in (
        (["status", "--db", address], 2),
        (["status", address], 2),
        ([address], 2),
        (["incidents", "--limit", address], 2),
        (["deploy", address], 2),
        (["check", address], 2),
        (["worker", address], 2),
        (["show", address], 1),
    ):
        assert "hunter2" not in shop.run(*arguments, exits=code), arguments


@pytest.mark.parametrize(
    "arguments",
    [["incidents"], ["status"], ["start", "order"], ["retry", "--all"], ["deploy", "no.bpmn"]],
)
def test_a_mistyped_path_creates_no_database(shop, tmp_path, arguments):
    shop.run(*arguments, "--db", tmp_path / "typo.db", exits=2)
    assert not (tmp_path / "typo.db").exists()


def test_deploy_creates_a_database_for_its_owner_alone(shop, tmp_path):
    shop.run("deploy", ROOT / "examples/payments/payment.bpmn", "--db", tmp_path / "new.db")
    assert (tmp_path / "new.db").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("store", "complaint"), [("", "UNSTUCK_DB"), (":memory:", "name a file")])
def test_a_store_must_be_named_and_must_last(shop, store, complaint):
    assert complaint in shop.run("status", "--db", store, exits=2)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_gives_no_traceback(shop, form):
    shop.failed()
    reading, writing = os.pipe()
    os.close(reading)
    command = [UNSTUCK, "incidents", "--db", shop.location, *form]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, timeout=120)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["status", "diagram"])
def test_a_full_disk_behind_a_redirection_gets_one_line(shop, command):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [UNSTUCK, command],
            env={"UNSTUCK_DB": shop.location},
            stdout=full,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (2, b"unstuck: [Errno 28] No space left on device\n")


def test_a_terminal_that_has_only_ascii_gets_escapes(shop):
    shop.failed("注文")
    done = unstuck("incidents", "--db", shop.location, env={"PYTHONIOENCODING": "ascii"})
    assert "\\u6ce8\\u6587" in done.stdout


@pytest.mark.parametrize(("reply", "code", "state"), [(b"y\n", 0, "retrying"), (b"\n", 1, "open")])
def test_at_a_terminal_it_asks_and_the_default_is_no(shop, reply, code, state):
    incident = shop.failed()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, reply)
    done = unstuck("retry", "--all", "--db", shop.location, stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert "Retry 1 incident, 10 a second? [y/N]" in done.stderr
    assert (done.returncode, shop.engine.incident(incident).state) == (code, state)


@pytest.mark.parametrize(
    ("command", "question"),
    [
        ("resolve", "Go on WITHOUT executing charge in A-1?"),
        ("give-up", "Give up on charge in A-1 for good"),
        ("cancel", "Cancel A-1 of order WITHOUT undoing completed work?"),
    ],
)
def test_at_a_terminal_what_cannot_be_undone_asks_first(shop, command, question):
    incident = shop.failed("A-1")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n")
    done = unstuck(command, "A-1", "--db", shop.location, stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert question in done.stderr
    assert (done.returncode, shop.engine.incident(incident).state) == (1, "open")


def test_help_groups_every_command_and_warns_of_zeebes_word(shop):
    listed = shop.run("--help")
    assert "Other commands" not in listed
    assert listed.index("See what is stuck:") < listed.index("  incidents ")
    for output in (listed, shop.run("resolve", "--help"), shop.run("show", shop.failed())):
        assert "Zeebe" in output


@pytest.mark.parametrize(
    ("command", "spared"), [("--help", {"unstuck.engine.core"}), ("incidents", set())]
)
def test_the_quick_commands_import_nothing_heavy(shop, command, spared):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", UNSTUCK, command],
        env={"UNSTUCK_DB": shop.location},
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    heavy = {"hypothesis", "lxml", "lark", "yaml", "psycopg", "asyncio", "jinja2"}
    assert not imported & (heavy | spared)
