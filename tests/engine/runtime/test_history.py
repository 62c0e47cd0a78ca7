import json

import pytest

from support.runtime import begun, engine_on, failing, one_job, sql, tasks
from unstuck.engine import BpmnError, DamagedError, DoNotRetry, ManualClock, Policy, to_json
from unstuck.models.builder import after, for_each, message, signal
from unstuck.models.elements import Error


def told(engine, instance):
    return [(each.node, each.text) for each in engine.history(instance).entries]


def refusing(job):
    raise DoNotRetry("a secret complaint")


def test_the_path_is_one_line_and_has_times(location):
    clock = ManualClock(1_000)
    with engine_on(
        location, begun().user_task("a", name="Sign").end().build(), clock=clock
    ) as engine:
        engine.start("p", key="k")
        clock.advance(5)
        engine.complete(engine.user_tasks()[0].id, who="ana")
        history = engine.history("k")
    assert history.path == ["start", "a", "end"]
    visit = history.visits[1]
    assert (visit.name, visit.at, visit.left_at, visit.outcome) == ("Sign", 1000, 1005, "completed")
    assert (history.key, history.since) == ("k", None)
    assert "complete by ana" in [each.text for each in history.entries]
    assert json.loads(to_json(history))["entries"][0]["kind"] == "started"


def test_a_retried_node_and_a_skipped_one_read_differently(location):
    with engine_on(location, tasks("a", "b")) as engine:
        engine.task("a")(lambda job: job.variables["cure"] and None)
        engine.task("b")(refusing)
        instance = engine.start("p")
        engine.run_until_idle()
        engine.retry(engine.incidents()[0].id, {"cure": 1}, who="ana", why="cured")
        engine.run_until_idle()
        engine.resolve(engine.incidents(state="open")[0].id, who="bo")
        entries = [(node, text.partition(" on ")[0]) for node, text in told(engine, instance)]
    assert entries == [
        (None, "started, version 1"),
        ("start", "completed"),
        ("a", "completed after 1 retry"),
        ("a", "a try failed (KeyError)"),
        ("a", "incident raised (task error)"),
        ("a", "retry by ana: cured"),
        ("a", "incident retried"),
        ("a", "incident resolved"),
        ("b", "skipped by an operator"),
        ("b", "a try failed (DoNotRetry)"),
        ("b", "incident raised (task error)"),
        ("b", "resolve by bo"),
        ("b", "incident resolved"),
        ("end", "completed"),
        (None, "ended: completed"),
    ]


def test_automatic_retries_and_a_give_up():
    with engine_on(":memory:", one_job()) as engine:
        engine.task("a", Policy(attempts=2, incident_retries=[60]))(failing)
        instance = engine.start("p")
        engine.run_until_idle(wait="1h")
        engine.give_up(engine.incidents()[0].id)
        history = engine.history(instance)
    kinds = [each.kind for each in history.entries]
    assert [kinds.count(it) for it in ("try_failed", "tried_again", "incident_raised")] == [4, 2, 2]
    assert "incident_retry_scheduled" in kinds
    assert history.visits[-1].text == "given up after 3 retries"


def test_iterations_children_and_errors():
    parent = begun().call("c", "q", loop=for_each("item", "=[0, 1]", sequential=True)).end()
    parent.boundary("caught", Error("no"), on="c").end("other")
    with engine_on(":memory:", parent.build(), begun("q").task("t").end().build()) as engine:

        @engine.task("t")
        def second_throws(job):
            if job.variables["item"]:
                raise BpmnError("no")

        instance = engine.start("p")
        engine.run_until_idle()
        history = engine.history(instance)
    assert history.path == ["start", "c", "caught", "other"]
    assert [
        (each.process, each.node, each.calls, each.ordinals, each.outcome)
        for each in history.visits
        if each.node in ("c", "t")
    ] == [
        ("p", "c", (), (), "cancelled"),
        ("p", "c", (), (0,), "completed"),
        ("q", "t", ("c",), (0,), "completed"),
        ("p", "c", (), (1,), "cancelled"),
        ("q", "t", ("c",), (1,), "failed"),
    ]


def test_messages_and_a_cancel_come_before_what_they_cause_and_after_what_was_due():
    model = begun().catch("t", after("PT1M")).receive("r", message("m")).throw("s", signal("go"))
    clock = ManualClock(0)
    with engine_on(":memory:", model.user_task("u").build(), clock=clock) as engine:
        instance = engine.start("p")
        clock.advance(90)
        engine.message("m", instance=instance)
        engine.cancel(instance, who="ana", why="twice")
        assert told(engine, instance)[2:] == [
            ("t", "completed"),
            ("r", "completed"),
            (None, "received the message m"),
            ("s", "completed"),
            ("u", "cancelled"),
            (None, "sent the signal go"),
            (None, "cancel by ana: twice"),
            (None, "ended: terminated"),
        ]


def test_it_holds_no_value_outlasts_a_damaged_state_and_goes_with_a_purge(durable):
    with engine_on(durable, tasks("a")) as engine:
        engine.task("a")(refusing)
        sound, damaged = (engine.start("p", {"card": "a secret number"}) for _ in range(2))
        engine.run_until_idle()
        assert b"secret" not in b"".join(
            it or b"" for (it,) in sql(durable, "SELECT history FROM unstuck_journal")
        )
        engine.cancel(sound)
        engine.purge(0)
        assert set(sql(durable, "SELECT instance FROM unstuck_journal")) == {(damaged,)}
        sql(durable, "UPDATE unstuck_journal SET checksum = 0")
    with engine_on(durable) as engine:
        assert engine.history(damaged).path == ["start", "a"]
        sql(durable, "UPDATE unstuck_journal SET history = ?", b"\xc1")
        with pytest.raises(DamagedError, match="history"):
            engine.history(damaged)


def test_a_result_that_could_not_be_mapped_is_kept(location):
    with engine_on(location, begun().task("a", outputs={"x": "${1 % sum}"}).build()) as engine:
        engine.task("a")(lambda job: {"sum": 0})
        engine.start("p")
        engine.run_until_idle()
        (incident,) = engine.incidents()
        assert engine.incident(incident.id, data=True).result == {"sum": 0}
        assert engine.incident(incident.id).result is None


def test_a_name_that_is_made_from_variables_is_left_out():
    child = begun("q").throw("a", signal("fixed")).throw("b", signal("=card"))
    model = begun().call("c", "q").receive("r", message("=card"))
    with engine_on(":memory:", model.build(), child.build()) as engine:
        instance = engine.start("p", {"card": "a secret number"})
        engine.message("a secret number")
        assert [text for _, text in told(engine, instance) if " the " in text] == [
            "sent the signal fixed",
            "sent the signal with a computed name",
            "received the message with a computed name",
        ]
