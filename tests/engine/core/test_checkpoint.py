"""The checkpoint stores each value once, follows a writer, and refuses what it cannot read."""

import hashlib

import pytest

from support.core import Run, afresh, begun
from unstuck.engine.core import AmendedRetry, checkpoint, limits
from unstuck.engine.core.checkpoint import Checkpoint, CheckpointError
from unstuck.models.builder import repeat
from unstuck.models.commands import Complete, Fail, Retry
from unstuck.models.policies import RetryPolicy
from unstuck.models.values import freeze


def rows(state):
    return [table.rows for table in state.tables]


def values(records):
    return [key for key in records if key.startswith("values/")]


@pytest.mark.parametrize(
    ("value", "stored"), [("x" * 200, 0), ("x" * 201, 1), ([1], 1), ({"a": 1}, 1)]
)
def test_a_large_value_is_stored_once_however_it_comes_back(value, stored):
    run, writer = Run(begun().task("a").task("b").build(), variables={"x": value}), Checkpoint()
    records = writer.changes(run.state)
    assert len(values(records)) == stored
    run.apply(Complete(run.work("a"), freeze({"y": value})))
    assert values(writer.changes(run.state)) == []

    reader = Checkpoint()
    run.state = reader.load(records.items(), run.library)
    assert reader.changes(run.state) == {}
    run.apply(Fail(run.work("a")))
    assert values(reader.changes(run.state)) == []


def test_a_reader_follows_a_writer_through_a_call_and_a_new_key():
    run = Run(begun().call("c", "q").task("b").build(), begun("q").task("a").build())
    writer, reader = Checkpoint(), Checkpoint()
    copy = reader.load(writer.changes(run.state).items(), run.library)
    for command in (
        lambda: Fail(run.work("a")),
        lambda: AmendedRetry(Retry(run.incidents[0].id), new_key=True),
        lambda: Complete(run.work("a"), freeze({"y": [1]})),
        lambda: Complete(run.work("b")),
    ):
        run.apply(command())
        reader.update(copy, writer.changes(run.state).items(), run.library)
        assert (rows(copy), copy.models) == (rows(run.state), run.state.models)


def test_a_record_that_was_never_stored_is_not_deleted():
    run = Run(begun().pass_through("a").task("b").build())
    assert None not in Checkpoint().changes(run.state).values()


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        ({"format": b"2"}, "the checkpoint's format is 2, and not 1"),
        ({"format": b"\xff"}, "the checkpoint's format is \ufffd, and not 1"),
        ({"format": None}, "the checkpoint's format is none, and not 1"),
        ({"executions/1": b"{"}, "the record executions/1 cannot be read"),
        ({"summaries/1": None}, "the checkpoint has no summary"),
    ],
)
def test_a_harmed_checkpoint_is_refused_by_name(harm, problem):
    run = Run(begun().task("a").build())
    records = Checkpoint().changes(run.state) | harm
    with pytest.raises(CheckpointError) as refused:
        Checkpoint().load([each for each in records.items() if each[1]], run.library)
    assert str(refused.value) == problem


def test_each_failure_of_a_job_is_written_once_however_many_follow():
    run = Run(begun().job("a", policy=RetryPolicy(59, (0,))).build())
    writer, follower, stored, sizes = Checkpoint(), Checkpoint(), {}, []
    stored |= writer.changes(run.state)
    copy = follower.load(stored.items(), run.library)
    for number in range(60):
        run.apply(Fail(run.work("a"), f"failure {number:02}"))
        written = writer.changes(run.state)
        stored |= written
        sizes.append(sum(len(data or b"") for data in written.values()))
        follower.update(copy, written.items(), run.library)
        assert rows(copy) == rows(run.state)
        run.state, copy, writer, follower = copy, run.state, follower, writer
    assert sizes[58] < 1.1 * sizes[10]

    kept = [(key, data) for key, data in stored.items() if data is not None]
    (attempt,) = Checkpoint().load(kept, run.library).attempts.rows.values()
    assert [each.message for each in attempt.reports] == [f"failure {n:02}" for n in range(60)]


def test_a_value_is_stored_under_its_128_bit_digest():
    records = Checkpoint().changes(Run(begun().task("a").build(), variables={"x": [1]}).state)
    assert records[f"values/{hashlib.blake2b(b'[1]', digest_size=16).hexdigest()}"] == b"[1]"


def test_the_deepest_value_that_a_model_can_make_is_read_back():
    wrapping = repeat(limits.MAX_MADE_DEPTH, sequential=True)
    run = Run(begun().pass_through("a", loop=wrapping, outputs={"x": "=[x]"}).task("b").build())
    assert run.busy == ["b"]
    assert rows(Checkpoint().load(Checkpoint().changes(run.state).items(), run.library)) == rows(
        run.state
    )


@pytest.mark.parametrize(("failures", "stored"), [(5, 0), (6, 6)])
def test_five_failures_stand_in_their_job_and_more_are_values(failures, stored):
    run = Run(begun().job("a", policy=RetryPolicy(9, (0,))).build())
    for _ in range(failures):
        run.apply(Fail(run.work("a")))
    assert len(values(afresh(checkpoint).Checkpoint().changes(run.state))) == stored


def test_a_token_that_moves_on_does_not_have_its_scope_written_again():
    run, writer = Run(begun().task("a").task("b").build()), Checkpoint()
    writer.changes(run.state)
    run.apply(Complete(run.work("a")))
    assert "executions/1" not in writer.changes(run.state)


def test_a_table_that_is_touched_whole_is_written_whole():
    run, writer = Run(begun().task("a", loop=repeat(2)).build()), Checkpoint()
    jobs = {key: data for key, data in writer.changes(run.state).items() if "jobs/" in key}
    run.state.jobs.touch_all()
    assert (writer.changes(run.state), len(jobs)) == (jobs, 2)


def test_of_a_large_frame_only_what_changed_is_stored():
    given = {f"name{number}": 1 for number in range(2_000)} | {"list": [1]}
    model = begun().task("a", inputs={"own": "=1"}).task("b").task("c", inputs={"own": "=2"})
    run = Run(model.task("d").build(), variables=given)
    writer, reader = Checkpoint(), Checkpoint()
    stored = writer.changes(run.state)
    copy = reader.load(stored.items(), run.library)
    for node, written in zip("abc", [{"name7": True}, {"new": [2]}, {"name7": 1.0}], strict=True):
        run.apply(Complete(run.work(node), freeze(written)))
        changes = writer.changes(run.state)
        assert sum(len(each or "") for each in changes.values()) < 1_000
        reader.update(copy, changes.items(), run.library)
        stored |= changes
        whole = Checkpoint().load([each for each in stored.items() if each[1]], run.library)
        assert repr(rows(copy)) == repr(rows(whole)) == repr(rows(run.state))
