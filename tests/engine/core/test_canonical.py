from functools import cache

import pytest
from msgspec.structs import fields

from support.core import afresh
from support.small_models import SMALL, begin
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import canonical
from unstuck.engine.core.state import TABLES
from unstuck.invariants.exhaustive import Bounds, explore
from unstuck.models.builder import after, every, message, on_date, repeat, retry_after
from unstuck.models.clock import reads_clock
from unstuck.models.commands import Advance, Complete, Fail, Load, Restart, Start
from unstuck.models.values import freeze
from unstuck.spec import INCIDENT

# A field that is not named here must change the key.
IDS = {
    "summaries": "last_id",
    "executions": "instance parent track incident undoes entry entries",
    "jobs": "work",
    "iterations": "owner",
    "unassessed": "owner",
    "arrivals": "scope",
    "deadlines": "owner",
    "subscriptions": "owner",
    "ledger": "owner scope key",
    "incidents": "execution activation via track work_key results",
    "attempts": "owner track",
    "acts": "owner",
}


def played(builder, *moves, variables=None):
    """A move is a command, or a kind of outcome and the node whose work has it."""
    engine = ReferenceAdapter()
    engine.load(Load((builder.build(),)))
    seen = engine.send(Start("main", freeze(variables or {})))
    for move in moves:
        if isinstance(move, tuple):
            move = move[0](next(each.id for each in seen.work if each.node == move[1]))
        seen = engine.send(move)
        assert seen.rejected is None
    return engine


def two_lanes(left, right):
    main = begin().parallel("fork").task("a")
    right(left(main).at("fork").task("b"))
    return main


def in_both_orders(main):
    a, b = (Complete, "a"), (Complete, "b")
    return played(main, a, b).key(), played(main, b, a).key()


@cache
def many_states():
    found = []

    def keep(world):
        found.append((world.engine.state, world.engine.now))
        return world.key()

    for name in ("deadline", "saga", "fork_and_join", "reminders", "parallel_items"):
        explore(ReferenceAdapter(), SMALL[name][0], Bounds(failures=2, states=120), key=keep)
    failing = begin().task("each", loop=repeat(2, until="${missing}"))
    engine = played(failing, (Complete, "each"))
    return [*found, (engine.state, engine.now)]


def changes_the_key(key, state, now, table, name):
    fork = state.fork()
    record = next(iter(getattr(fork, table).rows.values()))
    old = getattr(record, name)
    if isinstance(old, int | float) and not isinstance(old, bool):
        new = old + 1
    else:
        new = {"retry_at": 1e9, "failures": (), "reports": ()}.get(name, "something else")
    setattr(record, name, new)
    return key(fork, now) != key(state, now)


@pytest.mark.parametrize("table", TABLES)
def test_every_field_that_is_no_id_is_in_the_key(table):
    usable = [
        (state, now)
        for state, now in many_states()
        if getattr(state, table).rows
        and not any(each.state in INCIDENT.final for each in state.incidents.rows.values())
    ]
    names = {each.name for each in fields(TABLES[table])} - {"id", *IDS.get(table, "").split()}
    key = afresh(canonical).key
    missed = {
        name
        for name in names
        if not any(changes_the_key(key, *each, table, name) for each in usable)
    }
    assert not missed


def test_ids_do_not_matter():
    first, second = in_both_orders(two_lanes(lambda it: it.task("c"), lambda it: it.task("d")))
    assert first == second


@pytest.mark.parametrize("event", [after("PT5S"), message("go")])
def test_age_matters_where_it_breaks_a_tie(event):
    main = two_lanes(lambda it: it.catch("c", event), lambda it: it.catch("d", event))
    first, second = in_both_orders(main)
    assert first != second


def test_the_order_of_the_ledger_matters():
    main = two_lanes(
        lambda it: it.task("undo_a", compensates="a").task("c"),
        lambda it: it.task("undo_b", compensates="b").task("d"),
    )
    first, second = in_both_orders(main)
    assert first != second


def test_a_shift_of_the_clock_and_a_restart_do_not_matter_but_the_time_left_does():
    main, fail = begin().job("a", policy=retry_after(10)), (Fail, "a")
    key = played(main, fail).key()
    assert played(main, Advance(0.1), Restart(), fail).key() == key
    assert played(main, fail, Advance(0.1)).key() != key


def test_true_is_not_one():
    main = begin().task("a")
    assert played(main, variables={"x": True}).key() != played(main, variables={"x": 1}).key()


@pytest.mark.parametrize(
    ("timer", "dated"),
    [
        (after("PT5M"), False),
        (after("P1DT2M"), False),
        (every("R3/PT5M"), False),
        (after("P1M"), True),
        (after("=delay"), True),
        (on_date("2030-01-01T00:00:00Z"), True),
        (every("R3/2030-01-01T00:00:00Z/PT5M"), True),
    ],
)
def test_the_clock_is_not_shifted_under_a_timer_that_may_use_the_calendar(timer, dated):
    main = begin().task("a").catch("wait", timer)
    assert (played(main).key() != played(main, Advance(1)).key()) == dated


@pytest.mark.parametrize(
    ("source", "dated"), [("=now()", True), ("=[today()]", True), ("=now", False)]
)
def test_an_expression_may_read_the_clock(source, dated):
    assert reads_clock(begin().task("a", outputs={"at": source}).build()) == dated
