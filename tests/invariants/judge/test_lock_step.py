"""Lock step sees what no invariant does, blames it fairly, and goes on past what is known."""

import pytest
from attrs import evolve

from support.judging import ALL, GREETING
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import Judge, KnownDifferences
from unstuck.invariants.lockstep import AGREES
from unstuck.invariants.lockstep.comparison import MAX_CANDIDATES
from unstuck.invariants.lockstep.rulings import RULINGS
from unstuck.models.builder import ProcessBuilder
from unstuck.models.commands import (
    Advance,
    Complete,
    Expire,
    Fail,
    GiveUp,
    Load,
    Resolve,
    Restart,
    Start,
)
from unstuck.models.elements import MultiInstance, Terminate
from unstuck.models.expressions import feel
from unstuck.models.policies import RetryPolicy
from unstuck.spec.clauses import CLAUSES
from wrong_engines.catalogue import LEGAL
from wrong_engines.patching import Engine


class Run:
    def __init__(self, model, engine=None, declared=ALL, known=None):
        load, self.engine = Load((model.build(),)), engine or Engine()
        self.engine.load(load)
        self.judge = Judge(load, evolve(GREETING, fields=declared), ReferenceAdapter(), known)
        assert self.send(Start("p")) == []

    def send(self, command, **instead):
        """The violations, if the engine shows these values in place of its own."""
        self.seen = self.engine.send(command)
        return self.judge.observe(command, evolve(self.seen, **instead))

    def on_work(self, kind, at=0, **instead):
        return self.send(kind(self.seen.work[at].id), **instead)


def begin():
    return ProcessBuilder("p").start("start")


def job():
    return begin().job("a", policy=RetryPolicy(2, (10,))).job("b").end("end")


def many(count):
    policy = RetryPolicy(1, (0,))
    return begin().job("a", policy=policy, loop=MultiInstance(count=feel(str(count)))).end("end")


def told(violations):
    return [(each.clause, each.field) for each in violations]


def test_every_clause_that_is_not_required_says_which_steps_rest_on_it():
    optional = {id for id, clause in CLAUSES.items() if clause.level != "required"}
    assert {each.clause for each in RULINGS} == optional


def test_a_difference_that_no_invariant_sees_has_both_values():
    (found,) = Run(job()).on_work(Complete, work=())
    assert (found.invariant, found.clause, found.field) == (AGREES, "TOKEN-9", "work")
    assert (found.expected, found.seen) == (["b of p"], [])


def test_a_difference_that_an_invariant_names_is_told_once():
    found = Run(begin().task("a")).on_work(Fail, has_incidents=False)
    assert [each.invariant for each in found] == ["has_incidents_iff_unclosed"]


def test_an_undeclared_field_is_never_judged():
    run = Run(begin().task("a"), declared=ALL - {"has_incidents", "tokens"})
    assert run.on_work(Fail, has_incidents=False, tokens=()) == []


def test_a_field_that_differs_is_masked_and_the_run_goes_on():
    run = Run(job())
    assert told(run.send(Advance(1), uncompensated=("a",))) == [("ACT-12", "uncompensated")]
    assert told(run.on_work(Complete, uncompensated=("a",), work=())) == [("TOKEN-9", "work")]


def test_once_the_state_differs_only_the_invariants_go_on():
    run = Run(begin().job("a").task("b"))
    assert run.on_work(Complete, status="failed")
    assert "TOKEN-7" in [each.clause for each in run.send(Advance(1))]
    assert (run.judge.steps, run.judge.compared) == (3, 2)


def test_a_field_that_is_known_to_differ_is_left_out_of_later_runs():
    known = KnownDifferences()
    (found,) = Run(job(), known=known).on_work(Complete, logs=(None,))
    known.add(found)
    assert Run(job(), known=known).on_work(Complete, logs=(None,)) == []


@pytest.mark.parametrize(("doubted", "blamed"), [({"JOB-4"}, "JOB-4"), ({"ACT-9"}, "JOB-2")])
def test_a_later_difference_is_a_rulings_only_if_the_run_touched_it(doubted, blamed):
    run = Run(job(), known=KnownDifferences(doubted))
    assert run.on_work(Expire) == []
    assert told(run.send(Advance(10), work=())) == [(blamed, "work")]


def test_a_search_is_told_to_avoid_what_touches_a_ruling_in_doubt():
    run = Run(job(), known=KnownDifferences({"JOB-4"}))
    work = run.seen.work[0].id
    assert [run.judge.avoids(each) for each in (Expire(work), Fail(work))] == [True, False]
    assert run.on_work(Fail) == []
    assert run.judge.next_deadline() == 10


@pytest.mark.parametrize("twin", [0, 1])
def test_twins_that_look_alike_may_each_be_the_one_that_had_failed(twin):
    run = Run(many(2), declared=frozenset())
    assert run.on_work(Fail) == run.send(Restart()) == run.on_work(Fail, at=twin) == []
    assert run.judge.compared == run.judge.steps


def test_but_both_cannot_be():
    run = Run(many(2), declared=frozenset())
    assert run.on_work(Fail) == run.send(Restart()) == run.on_work(Fail) == []
    incidents = (*run.seen.incidents, evolve(run.seen.incidents[0], id="another"))
    assert run.on_work(Fail, incidents=incidents, work=())


def test_too_many_twins_end_the_comparison_and_raise_no_alarm():
    run = Run(many(MAX_CANDIDATES + 1), declared=frozenset())
    assert run.on_work(Complete) == []
    assert (run.judge.steps, run.judge.compared) == (2, 1)


def test_a_race_is_not_compared():
    model = begin().task("a").parallel("fork").task("b", inputs={"x": "=assert(null, false)"})
    model.at("fork").end("stop", Terminate())
    ours, theirs = Run(model), Run(model, LEGAL["tokens-move-depth-first"].engine())
    assert ours.on_work(Complete) == theirs.on_work(Complete) == []
    assert len(ours.seen.incidents) != len(theirs.seen.incidents)
    assert theirs.judge.compared == 1


def test_an_engine_that_retries_a_hopeless_failure_is_not_held_to_our_count():
    model = begin().job("a", policy=RetryPolicy(1, (0,)))
    engine = LEGAL["every-failure-is-retryable"].engine()
    run = Run(model, engine, known=KnownDifferences({"RETRY-5"}))
    found = run.send(Fail(run.seen.work[0].id, retryable=False)) + run.on_work(Fail)
    assert {each.clause for each in found} == {"RETRY-5"}


def test_an_act_that_an_engine_ignores_leaves_no_dead_letter():
    engine = LEGAL["acts-on-closed-incidents-are-ignored"].engine()
    run = Run(begin().task("a"), engine, known=KnownDifferences({"ACT-6"}))
    assert run.on_work(Fail) == run.send(Resolve(run.seen.incidents[0].id)) == []
    found = run.send(GiveUp(run.seen.incidents[0].id)) + run.send(Advance(1))
    assert {each.clause for each in found} == {"ACT-6"}
