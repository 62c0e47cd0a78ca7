import getpass

import pytest

from unstuck.cli.operating import bulk
from unstuck.engine import BpmnError
from unstuck.models.builder import ProcessBuilder, for_each
from unstuck.models.elements import Error

GOOD = '{"card": "good"}'


def states(shop):
    return [each.state for each in shop.engine.incidents()]


def test_a_retry_executes_the_node_again_and_is_on_the_record(shop):
    incident = shop.failed("A")
    shop.run("retry", "A", "--variables", GOOD, "--why", "a new card")
    assert "the incident is retrying" in shop.run("retry", incident, exits=1)
    shop.engine.run_until_idle()
    assert shop.engine.instance("A").variables["receipt"] == 1
    (act,) = shop.json("audit", incident)
    assert (act["who"], act["why"], act["variables"]) == (getpass.getuser(), "a new card", ["card"])


def test_the_idempotency_key_changes_only_on_request(shop):
    incident = shop.failed()
    for options in ((), ("--new-key",)):
        shop.run("retry", incident, *options)
        shop.engine.run_until_idle()
    first, second, third = shop.keys
    assert first == second != third


def test_a_missing_boundary_is_fixed_by_deploying_and_retrying_on_the_latest(shop):
    @shop.engine.task("charge")
    def charge(job):
        raise BpmnError("declined")

    incident = shop.failed("A")
    shop.engine.deploy(ProcessBuilder("order").start().job("debit").end().build())
    assert "charge is gone" in shop.run("retry", incident, "--latest", exits=1)
    fixed = ProcessBuilder("order").start().job("charge").end()
    shop.engine.deploy(fixed.boundary("no", Error("declined"), on="charge").end().build())
    shop.run("retry", incident, "--latest")
    shop.engine.run_until_idle()
    assert (shop.engine.instance("A").version, shop.engine.instance("A").status) == (3, "completed")


def test_a_retry_that_fails_at_once_says_so(shop):
    model = ProcessBuilder("sum").start().job("charge", inputs={"x": "${missing.total}"})
    shop.engine.deploy(model.end().build())
    assert "It has failed again" in shop.run("retry", shop.failed(process="sum"))


def test_many_are_retried_by_filter_after_being_counted(shop):
    for key in "ABC":
        shop.failed(key)
    assert "Retry 3 incidents" in shop.run("retry", "--node", "charge", exits=2)
    assert "pass --yes" in shop.run("retry", "--all", exits=2)
    assert states(shop) == ["open"] * 3
    assert len(shop.json("retry", "--instance", "B", "--yes")["retried"]) == 1
    assert states(shop) == ["open", "retrying", "open"]
    assert "Retried 2 of 2" in shop.run("retry", "--all", "--yes", "--rate", "5/s")
    first, last = (each.at for each in shop.engine.audit(limit=2))
    assert last - first >= 0.1
    assert "Retried 0 of 0" in shop.run("retry", "--all")


def test_a_bulk_retry_goes_past_a_refusal_and_exits_1(shop):
    shop.failed()
    shop.engine.deploy(ProcessBuilder("order").start().job("debit", "charge").end().build())
    shop.failed()
    output = shop.run("retry", "--all", "--latest", "--yes", exits=1)
    assert "charge is gone" in output
    assert states(shop) == ["open", "retrying"]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["A", "--all"],
        ["A", "--node", "charge"],
        ["--instance", ""],
        ["--state", "resolved"],
        ["--all", "--rate", "fast"],
        ["--older-than", "soon"],
    ],
)
def test_an_unclear_retry_retries_nothing(shop, arguments):
    shop.failed("A")
    shop.run("retry", "--yes", *arguments, exits=2)
    assert states(shop) == ["open"]


def test_resolve_does_not_execute_and_fills_an_iterations_slot(shop):
    loop = for_each("card", "=cards", collect=("receipts", "=receipt"))
    shop.engine.deploy(ProcessBuilder("batch").start().job("charge", loop=loop).end().build())
    shop.failed("B", "batch", cards=["bad", "good", "bad"])
    assert "several incidents" in shop.run("resolve", "B", exits=1)
    first, _ = shop.engine.incidents()
    assert "collects outputs" in shop.run("resolve", first.id, exits=1)
    assert "not executed" in shop.run("resolve", first.id, "--output", '"by phone"')
    shop.run("resolve", "B", "--output", "null")
    assert shop.engine.instance("B").variables["receipts"] == ["by phone", 1, None]
    assert len(shop.keys) == 3


def test_purge_asks_and_keeps_dead_letters_and_what_is_active(shop):
    for key in ("active", "cancelled", "dead"):
        shop.failed(key)
    assert shop.json("give-up", "dead")["state"] == "dead_lettered"
    for key in ("cancelled", "dead"):
        assert shop.json("cancel", key)["status"] == "terminated"

    def keys():
        return [each.key for each in shop.engine.instances()]

    assert "needs a unit" in shop.run("purge", "--older-than", "30", "--yes", exits=2)
    assert shop.json("purge", "--older-than", "1d", "--yes") == {"purged": 0}
    assert "Delete 1 ended instance" in shop.run("purge", "--older-than", "0s", exits=2)
    assert keys() == ["active", "cancelled", "dead"]
    shop.run("purge", "--older-than", "0s", "--yes")
    assert keys() == ["active", "dead"]
    shop.run("purge", "--older-than", "0s", "--yes", "--dead-letters")
    assert keys() == ["active"]


def test_a_pause_holds_work_back_and_a_typo_in_it_is_pointed_out(shop):
    shop.engine.start("order", {"card": "good"})
    assert "These are known: charge" in shop.run("pause", "chrage")
    assert shop.run("pause", "charge") == "charge is paused.\n"
    shop.engine.run_until_idle()
    assert shop.keys == []
    assert "'charge' is paused: 1 waiting" in shop.run("status", exits=1)
    shop.run("resume", "charge")
    shop.engine.run_until_idle()
    assert len(shop.keys) == 1
    assert "is not paused" in shop.run("resume", "charge", exits=1)


def test_a_sound_instance_cannot_be_discarded(shop):
    shop.failed("A")
    assert "only a damaged instance" in shop.run("discard", "A", "--yes", exits=1)


def test_variables_for_more_than_one_instance_need_a_flag_of_their_own(shop):
    shop.failed("a"), shop.failed("b")
    retry = "retry", "--node", "charge", "--variables", '{"card": "good"}'
    assert "add --same-variables" in shop.run(*retry, "--yes", exits=2)
    assert "setting card in 2 instances" in shop.run(*retry, "--same-variables", exits=2)
    assert "Retried 1 of 1" in shop.run(*retry, "--instance", "a", "--yes")
    assert "card" not in shop.engine.instance("b").variables


def test_many_are_given_up_and_cancelled_by_filter(shop):
    shop.failed("a", complaint="card stolen"), shop.failed("b"), shop.engine.start("order", key="c")
    assert "Give up on 1 incident for good" in shop.run("give-up", "--text", "stolen", exits=2)
    shop.run("give-up", "--text", "stolen", "--yes", "--why", "fraud")
    assert states(shop) == ["dead_lettered", "open"]
    shop.run("cancel", exits=2)
    assert "Cancel 2 instances WITHOUT undoing" in shop.run("cancel", "--at", "charge", exits=2)
    assert "Cancelled 1 of 1" in shop.run("cancel", "--with-incidents", "--yes")
    assert [each.key for each in shop.engine.instances(status="active")] == ["a", "c"]
    assert [each.action for each in shop.engine.audit()][-2:] == ["give_up", "cancel"]


def test_an_instance_that_moves_on_while_the_question_is_open_is_not_cancelled(shop, monkeypatch):
    shop.engine.deploy(ProcessBuilder("claim").start().user_task("check").user_task("pay").build())
    _, approved = (shop.engine.start("claim", key=key) for key in ("stale", "approved"))
    (task,) = shop.engine.user_tasks(instance=approved)
    monkeypatch.setattr(bulk, "confirm", lambda *_: shop.engine.complete(task.id))
    said = shop.run("cancel", "--process", "claim", "--at", "check", exits=1)
    assert f"{approved} was refused: it has moved on" in said
    assert [each.status for each in shop.engine.instances()] == ["terminated", "active"]


def test_migrate_says_what_would_move_and_why_the_rest_cannot(shop):
    def model(second):
        return ProcessBuilder("claim").start().user_task("check").user_task(second).end().build()

    shop.engine.deploy(model("pay"))
    _, late = (shop.engine.start("claim", key=key) for key in ("early", "late"))
    shop.run("complete", "late")
    shop.engine.deploy(model("transfer"))
    shop.engine.start("claim", key="new")
    said = shop.run("migrate", "--process", "claim", "--dry-run", exits=1)
    assert f"{late} was refused: it cannot move to version 2: pay is gone" in said
    assert "Would move 1 of 2 instances." in said
    assert "can move to version 2" in shop.run("migrate", "early", "--dry-run")
    assert "Moved 1 of 2" in shop.run("migrate", "--process", "claim", "--yes", exits=1)
    assert [each.version for each in shop.engine.instances()] == [2, 1, 2]


def test_a_tiny_rate_is_refused_before_anything_is_retried(shop):
    shop.failed(), shop.failed()
    assert "too low" in shop.run("retry", "--all", "--yes", "--rate", f"0.{'0' * 30}1", exits=2)
    assert states(shop) == ["open", "open"]
