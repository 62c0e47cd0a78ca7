"""A step costs what it touches, at any size, and what would never end is stopped."""

import sys
import tracemalloc

import pytest

from support.core import Run
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import Tick, canonical, checkpoint, step
from unstuck.engine.core.checkpoint import Checkpoint
from unstuck.engine.core.elements.calls import MAX_CALL_DEPTH
from unstuck.engine.core.iterations import MAX_ITERATIONS
from unstuck.models.builder import ProcessBuilder, after, every, for_each
from unstuck.models.commands import Advance, Complete, Fail, Load, Retry, Start
from unstuck.models.elements import MultiInstance, StandardLoop
from unstuck.models.expressions import literal
from unstuck.models.policies import RetryPolicy


def lines_executed(action):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        # Not Hypothesis's callback, which runs whenever the garbage collector does.
        count += not frame.f_globals.get("__name__", "").startswith("hypothesis")
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(earlier)
    return count


def cost_of_a_failed_iteration(size, sequential):
    loop = for_each("item", "=items", sequential=sequential, collect=("out", "=item"))
    process = ProcessBuilder("p").start().task("t", loop=loop).end().build()
    run = Run(process, variables={"items": list(range(size))})
    checkpoint = Checkpoint()
    checkpoint.changes(run.state)
    written = []

    def fail_retry_and_complete():
        job = next(iter(run.state.jobs.rows.values()))
        run.apply(Fail(run.lock(job)))
        written.extend(checkpoint.changes(run.state).values())
        [job] = run.apply(Retry(run.incidents[0].id)).offered
        run.apply(Complete(run.lock(job)))
        written.extend(checkpoint.changes(run.state).values())

    return lines_executed(fail_retry_and_complete), sum(len(data or b"") for data in written)


@pytest.mark.parametrize("sequential", [False, True])
def test_one_iteration_costs_the_same_among_ten_or_thousands(sequential):
    cost_of_a_failed_iteration(10, sequential)  # Fills the caches.
    few_lines, few_bytes = cost_of_a_failed_iteration(10, sequential)
    many_lines, many_bytes = cost_of_a_failed_iteration(5000, sequential)
    assert many_lines == few_lines
    assert many_bytes < few_bytes * 1.2


def test_a_long_line_needs_no_deep_stack():
    builder = ProcessBuilder("p").start()
    for number in range(5000):
        builder.pass_through(f"t{number}")
    assert Run(builder.end().build()).state.status == "completed"


def test_a_cycle_of_gateways_becomes_an_incident():
    run = Run(ProcessBuilder("p").start().exclusive("a").exclusive("b").to("a").build())
    [incident] = run.incidents
    assert (incident.node, incident.cause_class) == ("a", "expression")
    assert "10,000 times without waiting" in incident.cause
    assert run.step.entered.count(("p", "b")) == 10_000


def test_a_cycle_of_timers_that_take_no_time_becomes_an_incident():
    process = ProcessBuilder("p").start().catch("a", after("PT0S")).to("a").build()
    assert [incident.node for incident in Run(process).incidents] == ["a"]


def test_a_loop_that_never_waits_becomes_an_incident():
    loop = StandardLoop(condition=literal(True))
    [incident] = Run(ProcessBuilder("p").start().pass_through("t", loop=loop).build()).incidents
    assert (incident.iteration.completed, incident.iteration.ordinal) == (10_000, None)


def test_endless_recursion_is_an_incident_at_the_top():
    run = Run(ProcessBuilder("p").start().call("again", "p").end().build())
    [incident] = run.incidents
    assert incident.cause_class == "child_failed"
    assert len(incident.causes) == MAX_CALL_DEPTH + 1
    assert len(run.state.instances.rows) == 1


def test_recursion_that_doubles_is_stopped(monkeypatch):
    monkeypatch.setattr(step, "MAX_WORK", 20_000)
    loop = MultiInstance(count=literal(2))
    run = Run(ProcessBuilder("p").start().call("again", "p", loop=loop).end().build())
    assert len(run.incidents) == 2
    assert all("more than 20,000 units of work" in each.cause for each in run.incidents)


def test_too_many_iterations_are_refused_before_any_starts():
    loop = MultiInstance(count=literal(MAX_ITERATIONS + 1))
    run = Run(ProcessBuilder("p").start().task("t", loop=loop).build())
    assert "250,001 iterations" in run.incidents[0].cause
    assert not run.state.jobs.rows


def reminding(cycle):
    builder = ProcessBuilder("p").start().task("t")
    return builder.boundary("b", every(cycle), on="t", interrupting=False).task("remind").build()


@pytest.mark.parametrize(
    ("cycle", "next_due"), [("R/PT10S", 40), ("R4/PT10S", 40), ("R3/PT10S", None)]
)
def test_an_overdue_cycle_fires_once_and_keeps_its_rhythm(cycle, next_due):
    run = Run(reminding(cycle))
    assert len(run.apply(Tick(), now=35).offered) == 1
    deadline = run.state.deadlines.first()
    assert (deadline and deadline.due) == next_due


def test_an_advance_over_too_many_deadlines_is_refused_whole(monkeypatch):
    monkeypatch.setattr("unstuck.adapters.reference.MAX_DEADLINES_IN_ONE_ADVANCE", 50)
    adapter = ReferenceAdapter()
    adapter.load(Load((reminding("R/PT1S"),)))
    before = adapter.send(Start("p"))
    refused = adapter.send(Advance(1000))
    assert "50 deadlines" in refused.rejected
    assert (refused.now, refused.work) == (0, before.work)
    assert len(adapter.send(Advance(3)).work) == 4


def cost_of_a_branch(width, kind):
    """Of one that ends when half of the others have reached the join."""
    model = ProcessBuilder("p").start()
    getattr(model, kind)("fork").at(None)
    getattr(model, kind)("join").end()
    for number in range(width):
        model.at("fork").task(f"t{number}").to("join")
    run = Run(model.build())
    for _ in range(width // 2):
        run.apply(Complete(run.lock()))
    return lines_executed(lambda: run.apply(Complete(run.lock())))


@pytest.mark.parametrize("kind", ["parallel", "inclusive"])
def test_one_branch_costs_the_same_among_ten_or_hundreds(kind):
    cost_of_a_branch(10, kind)  # Fills the caches.
    assert cost_of_a_branch(400, kind) == cost_of_a_branch(10, kind)


def cost_of_the_first_join(joins):
    model = ProcessBuilder("p").start()
    for number in range(joins):
        model.inclusive(f"f{number}").task(f"t{number}").inclusive(f"j{number}")
        model.at(f"f{number}").to(f"j{number}")
    run = Run(model.end().build())
    return lines_executed(lambda: run.apply(Complete(run.lock())))


def test_an_inclusive_join_costs_the_same_among_ten_or_hundreds():
    cost_of_the_first_join(10)  # Fills the caches.
    assert cost_of_the_first_join(400) == cost_of_the_first_join(10)


def cost_of_storing_a_failure(earlier, reloaded):
    run = Run(ProcessBuilder("p").start().job("t", policy=RetryPolicy(99, (0,))).build())
    for _ in range(earlier):
        run.apply(Fail(run.lock()))
    writer = Checkpoint()
    stored = writer.changes(run.state)
    if reloaded:
        writer = Checkpoint()
        run.state = writer.load(stored.items(), run.library)
    run.apply(Fail(run.lock()))
    return lines_executed(lambda: writer.changes(run.state))


@pytest.mark.parametrize("reloaded", [False, True])
def test_storing_a_failure_costs_the_same_after_ten_or_fifty(reloaded):
    cost_of_storing_a_failure(10, reloaded)  # Fills the caches.
    assert cost_of_storing_a_failure(50, reloaded) == cost_of_storing_a_failure(10, reloaded)


def test_a_value_is_encoded_once_however_many_records_hold_it(monkeypatch):
    encoded, encode = [], checkpoint._encode
    monkeypatch.setattr(checkpoint, "_encode", lambda it: encoded.append(it) or encode(it))
    run = Run(ProcessBuilder("p").start().task("t").build(), variables={"x": [1, 2]})
    run.lock()
    Checkpoint().changes(run.state)
    assert encoded.count((1, 2)) == 1


def test_work_shares_the_variables_of_the_one_frame_that_has_any():
    run = Run(ProcessBuilder("p").start().task("t").build(), variables={"x": 1})
    [job] = run.step.offered
    run.lock(job)
    assert job.seen is run.state.root.variables


def test_a_key_does_not_hold_a_collection_once_for_each_iteration():
    loop = for_each("item", "=items")
    process = ProcessBuilder("p").start().task("t", loop=loop).build()
    keys = []
    for last in ("a", "b"):
        run = Run(process, variables={"items": list(range(300)), "large": "x" * 100_000 + last})
        for job in run.step.offered:
            run.lock(job)
        tracemalloc.start()
        keys.append(canonical.key(run.state, 0))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3_000_000
    assert keys[0] != keys[1]
