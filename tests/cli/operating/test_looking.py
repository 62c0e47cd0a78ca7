import re

import pytest

from unstuck.engine import Breaker, Policy
from unstuck.models.builder import ProcessBuilder, for_each, repeat


def ids(listing):
    return [each["id"] for each in listing]


def test_incidents_are_filtered_and_closed_ones_are_left_out(shop):
    shop.engine.deploy(ProcessBuilder("refund").start().task("repay", "charge").end().build())
    waiting, resolved, dead = (shop.failed(key) for key in "ABC")
    other = shop.failed(process="refund")
    shop.engine.resolve(resolved)
    shop.engine.give_up(dead)
    for options, expected in {
        "": [waiting, dead, other],
        "--state all": [waiting, resolved, dead, other],
        "--state resolved --state dead_lettered": [resolved, dead],
        "--process refund": [other],
        "--node charge": [waiting, dead],
        "--instance C": [dead],
        "--cause-class task_error": [other],
        "--error-type TimeoutError": [],
        "--older-than 1h": [],
    }.items():
        assert ids(shop.json("incidents", *options.split())) == expected, options


@pytest.mark.parametrize("option", ["--state", "--process", "--instance", "--cause-class"])
def test_a_mistyped_filter_is_not_an_empty_list(shop, option):
    assert "'typo'" in shop.run("incidents", option, "typo", exits=1)


@pytest.mark.parametrize("listing", ["incidents", "instances"])
def test_each_page_says_how_to_get_the_next(shop, listing):
    for _ in range(4):
        shop.failed()
    everything = ids(shop.json(listing))
    assert shop.run(listing, "--limit", 2).endswith(f"--after {everything[1]}\n")
    assert ids(shop.json(listing, "--limit", 2, "--after", everything[1])) == everything[2:]
    assert "more" not in shop.run(listing, "--limit", 2, "--after", everything[1])


def test_instances_are_filtered(shop):
    shop.engine.start("order", {"card": "good"}, key="paid")
    shop.failed("stuck")
    for options, key in {
        "--with-incidents": "stuck",
        "--status completed": "paid",
        "--key stuck --process order": "stuck",
    }.items():
        assert [each["key"] for each in shop.json("instances", *options.split())] == [key]


def test_show_tells_an_incidents_story_and_keeps_values_back(shop):
    incident = shop.failed("A", card="first-card", pin="secret-pin")
    shop.engine.retry(incident, {"card": "second-card"}, who="ann", why="she rang")
    for name in (incident, "A"):
        told = shop.run("show", name)
        for part in ("job_exhausted", "in _charge", "ann", "she rang", "Changed: card"):
            assert part in told
        assert shop.engine.incident(incident).history[0].executions[0].worker in told
        for value in ("first-card", "second-card", "secret-pin"):
            assert value not in told + shop.run("show", name, "--json")
    assert 'card = "first-card", now "second-card"' in shop.run("show", incident, "--data")
    assert shop.json("show", incident, "--data")["snapshot"]["card"] == "first-card"


def test_show_names_the_iteration_and_follows_causes_into_a_child(shop):
    loop = for_each("card", "=cards", sequential=True)
    shop.engine.deploy(
        ProcessBuilder("batch").start().call("each", "order", loop=loop).end().build()
    )
    shop.failed("B", "batch", cards=["good", "bad", "good"])
    for incident in shop.engine.incidents(state="open"):
        told = shop.run("show", incident.id)
        assert "ordinal 1 (sequential, 1 of 3 completed)" in told
        assert told.index("batch/each: child_failed") < told.index("order/charge: job_exhausted")
    assert "each[1]" in shop.run("incidents")


def test_a_key_that_looks_like_an_incidents_id_is_still_a_key(shop):
    incident = shop.failed("wifi-i5")
    assert shop.json("show", "wifi-i5")["key"] == "wifi-i5"
    assert shop.json("retry", "wifi-i5")["id"] == incident


def test_status_exits_1_only_while_something_needs_a_person(shop):
    assert "Nothing needs a person" in shop.run("status")
    incident = shop.failed()
    assert "open incidents: 1" in shop.run("status", exits=1)
    assert shop.json("status", exits=1)["incidents"][0]["error_type"] == "DoNotRetry"
    shop.engine.resolve(incident)
    shop.run("status")


def test_status_names_work_that_no_worker_handles(shop):
    shop.engine.start("order")
    assert "no worker handles 'charge': 1 waiting" in shop.run("status", exits=1)


def test_an_outage_behind_a_breaker_is_visible(shop):
    @shop.engine.task("charge", Policy(breaker=Breaker(failures=2, cooldown="1h")))
    def charge(job):
        raise ConnectionError

    for _ in range(5):
        shop.engine.start("order")
    shop.engine.run_until_idle()
    assert shop.json("incidents") == []
    assert "the breaker of 'charge' is open" in shop.run("status", exits=1)
    shop.run("resume", "charge")
    assert shop.engine.status().job_types[0].breaker == "closed"


def test_show_says_when_it_leaves_work_or_incidents_out(shop):
    shop.engine.deploy(ProcessBuilder("many").start().job("charge", loop=repeat(51)).end().build())
    shop.engine.start("many", key="A")
    assert "more work than the 50" in shop.run("show", "A", "--json")
    shop.engine.run_until_idle()
    assert "For all its incidents" in shop.run("show", "A", "--json")
    shop.failed("B")
    assert "For all" not in shop.run("show", "B")


def test_a_page_from_a_store_is_for_its_owner_alone(shop, tmp_path):
    shop.failed("A", card="4111")
    shop.run("show", "A", "--data", "--html", tmp_path / "page.html")
    assert "4111" in (tmp_path / "page.html").read_text()
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600


def test_history_indents_a_child_and_incidents_name_its_node(shop):
    shop.engine.deploy(
        ProcessBuilder("sale").start().call("pay", "order", name="Take\npay").build()
    )
    incident = shop.failed("S-1", process="sale")
    assert "pay > order/charge" in shop.run("incidents", "--node", "charge")
    assert "pay > order/charge" in shop.run("status", exits=1)
    shop.run("resolve", "S-1", "--who", "ana")
    said = shop.run("history", incident)
    assert "instance key S-1" in said
    assert re.search(r"Z  pay \(Take pay\) .* skipped by an operator", said)
    assert re.search(r"Z    charge .* failed", said)
    assert shop.json("history", "S-1")["entries"][-1]["detail"] == "completed"


def test_tasks_are_listed_by_person(shop):
    model = ProcessBuilder("leave").start()
    shop.engine.deploy(
        model.user_task("ok", name="Approve", assignee="=boss", candidate_groups="hr").build()
    )
    for boss in ("ana", "bo"):
        shop.engine.start("leave", {"boss": boss})
    _, row = shop.run("tasks", "--assignee", "bo", "--group", "hr").splitlines()
    assert re.search(r"ok \(Approve\) .* bo +hr", row)
    assert len(shop.run("instances", "--at", "ok").splitlines()) == 3
    assert "No instances" in shop.run("instances", "--at", "ok", "--waiting-for", "7d")
