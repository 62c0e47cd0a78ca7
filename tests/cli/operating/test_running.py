import json

import pytest

from support.cli import ROOT
from unstuck.models.bpmn import write_bpmn
from unstuck.models.builder import ProcessBuilder, message, signal

PAYMENT = ROOT / "examples/payments/payment.bpmn"


def test_deploying_again_changes_nothing_and_a_change_is_a_new_version(shop, tmp_path):
    changed = tmp_path / "with a space.bpmn"
    changed.write_text(PAYMENT.read_text().replace('type="charge"', 'type="debit"'))
    assert shop.run("deploy", PAYMENT) == "payment: version 1, deployed\n"
    assert shop.run("deploy", PAYMENT) == "payment: version 1, unchanged\n"
    assert shop.json("deploy", changed)[0]["version"] == 2


def test_a_key_starts_one_instance(shop):
    first = shop.run("start", "order", "--key", "A-1", "--variables", '{"amount": 42}').strip()
    assert shop.json("start", "order", "--key", "A-1") == {"id": first, "new": False}
    assert shop.engine.instance("A-1").variables == {"amount": 42}


def test_a_start_event_can_be_chosen(shop):
    builder = ProcessBuilder("two").start("a", message("a")).user_task("x").end()
    shop.engine.deploy(builder.start("b", message("b")).user_task("y").end().build())
    shop.run("start", "two", "--event", "b")
    assert [each["node"] for each in shop.json("tasks")] == ["y"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_variables_file_reads_the_same_however_it_was_saved(shop, tmp_path, encoding):
    variables, path = {"名前": "Zoë", "zip": "007", "items": [1, 2.5]}, tmp_path / "order 1.json"
    path.write_text(json.dumps(variables, indent=1, ensure_ascii=False), encoding, newline="\r\n")
    instance = shop.run("start", "order", "--variables", path).strip()
    assert shop.engine.instance(instance).variables == variables


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ('{\n"a": }', "--variables:2: not JSON"),
        ("[1]", "it must hold an object"),
        ('{"a": 1, "a": 2}', "'a' is given twice"),
        ('{"a": [NaN]}', "a[0] cannot be stored"),
        ("amount=42", "or a file that exists"),
        ("x" * 5_000, "or a file that exists"),
        ("", "or a file that exists"),
        ("[" * 100_000, "nests too deeply"),
    ],
    ids=range(8),
)
def test_bad_variables_start_nothing(shop, given, complaint):
    assert complaint in shop.run("start", "order", "--variables", given, exits=2)
    assert shop.engine.instances() == []


def test_messages_and_signals_move_an_instance_on(shop):
    builder = ProcessBuilder("wait").start().catch("paid", message("paid", "=order"))
    shop.engine.deploy(builder.catch("open", signal("open")).end().build())
    assert "nothing waits" in shop.run("message", "paid", "--key", "7", exits=1)
    instance = shop.engine.start("wait", {"order": 7})

    assert shop.json("show", instance)["subscriptions"][0]["key"] is None
    assert shop.json("show", instance, "--data")["subscriptions"][0]["key"] == "7"
    sent = shop.json("message", "paid", "--key", "7", "--variables", '{"sum": 1}')
    assert sent == {"instances": [instance]}
    assert shop.run("signal", "open") == f"{instance}\n"
    assert shop.engine.instance(instance).variables == {"order": 7, "sum": 1}
    assert shop.engine.instance(instance).status == "completed"
    assert "kept for 1h" in shop.run("message", "paid", "--key", "8", "--keep-for", "1h")


def test_user_tasks_are_listed_and_completed(shop):
    shop.engine.deploy(ProcessBuilder("review").start().user_task("approve").end().build())
    for key in ("A", "B"):
        shop.engine.start("review", {"salary": 90_417}, key=key)
    assert "salary" not in shop.run("tasks")
    assert "variables" not in shop.json("tasks")[0]
    assert shop.json("tasks", "--data")[0]["variables"] == {"salary": 90_417}

    shop.run("complete", "A", "--variables", '{"approved": true}', "--who", "ann")
    shop.run("complete", shop.json("tasks")[0]["id"], "--error", "rejected")
    assert shop.engine.instance("A").variables["approved"] is True
    assert shop.run("tasks") == "No user tasks.\n"
    assert "no user task is waiting in 'A'" in shop.run("complete", "A", exits=1)
    assert [each["action"] for each in shop.json("audit", "--limit", 2)] == ["complete", "throw"]


@pytest.mark.parametrize(
    "arguments", [["message", "\udcff"], ["signal", "\udcff"], ["message", "m", "--key", "\udcff"]]
)
def test_a_name_that_is_not_utf8_is_refused(shop, arguments):
    keep = ["--keep-for", "1h"] if arguments[0] == "message" else []
    assert "must be UTF-8" in shop.run(*arguments, *keep, exits=1)


def test_an_old_file_is_deployed_again_only_as_a_rollback(shop, tmp_path):
    old, new = tmp_path / "old.bpmn", tmp_path / "new.bpmn"
    for file in (old, new):
        file.write_text(write_bpmn([ProcessBuilder("p").start().task(file.stem).build()]))
        shop.run("deploy", file)
    assert "version 1, unchanged. The latest stays 2" in shop.run("deploy", old)
    assert "version 3, deployed" in shop.run("deploy", old, "--rollback")
    assert shop.engine.diagram("p", 3) == old.read_bytes()


def test_a_dropped_message_needs_a_person_until_it_is_dismissed(shop):
    waiter = ProcessBuilder("waiter").start().receive("r", message("paid"))
    shop.engine.deploy(
        waiter.build(), ProcessBuilder("payer").start().end("e", message("paid")).build()
    )
    shop.engine.start_many("waiter", [{}, {}])
    shop.engine.start("payer")
    shop.engine.run_until_idle()
    said = shop.run("status", exits=1)
    assert "several instances wait for it" in said
    assert "thrown messages that were dropped: 1" in said
    shop.run("dismiss", "nothing", exits=1)
    assert "Dismissed 1 notice." in shop.run("dismiss", "--all", "--yes")
    shop.run("status")
