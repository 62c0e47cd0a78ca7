"""Forks, keys, and what holds an instance."""

import pytest

from support.judging import GREETING
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import Judge, holds
from unstuck.models.builder import ProcessBuilder
from unstuck.models.commands import Advance, Cancel, Complete, Fail, GiveUp, Load, Restart, Start
from unstuck.models.elements import Message, MultiInstance, Timer
from unstuck.models.expressions import feel, literal
from unstuck.models.policies import RetryPolicy
from unstuck.models.values import freeze_variables


class Run:
    def __init__(self, model):
        load = Load((model.build(),))
        self.engine, self.judge = ReferenceAdapter(), Judge(load, GREETING)
        self.engine.load(load)
        self.send(Start("p"))

    def send(self, command):
        self.seen = self.engine.send(command)
        assert self.judge.observe(command, self.seen) == []
        return self

    def fail(self):
        return self.send(Fail(self.seen.work[0].id))


def begin():
    return ProcessBuilder("p").start("start")


def job():
    return begin().job("a", policy=RetryPolicy(2, (10,))).end("end")


def test_a_key_ignores_ids_and_the_clock():
    late = Run(job()).send(Advance(1000)).send(Restart()).fail()
    assert late.judge.key() == Run(job()).fail().judge.key()


def test_a_key_tells_budgets_and_deadlines_apart():
    once, twice = Run(job()).fail(), Run(job()).fail().send(Advance(10)).fail()
    sooner = Run(job()).fail().send(Advance(1))
    assert len({run.judge.key() for run in (once, twice, sooner)}) == 3


def test_with_no_reference_the_next_deadline_is_the_monitors():
    run = Run(job()).send(Advance(5))
    assert run.judge.next_deadline() is None
    assert run.fail().judge.next_deadline() == 15


def test_a_fork_keeps_its_own_history():
    run = Run(job())
    fork, key = run.judge.fork(), run.judge.key()
    run.fail()
    assert fork.key() == key != run.judge.key()


def gives_up():
    run = Run(begin().task("a")).fail()
    return run.send(GiveUp(run.seen.incidents[0].id))


def loops():
    run = Run(begin().task("a").to("a"))
    return run.send(Complete(run.seen.work[0].id))


def starves_a_join():
    model = begin().exclusive("choice").when("=true").parallel("a")
    return Run(model.at("choice").otherwise().pass_through("never").to("a"))


HELD = {
    "dead_letter": gives_up,
    "endless_loop": loops,
    "deadlock": starves_a_join,
    "failing_expression": lambda: Run(begin().task("a", inputs={"x": "=assert(null, false)"})),
    "awaited_event": lambda: Run(begin().catch("a", Message(literal("paid")))),
    "timer": lambda: Run(begin().catch("a", Timer(literal("PT1M")))),
    "unfinished": lambda: Run(begin().task("a")),
}


@pytest.mark.parametrize("kind", HELD)
def test_holds_says_what_keeps_an_instance_active(kind):
    assert [(hold.kind, hold.node) for hold in holds(HELD[kind]().judge)] == [(kind, "a")]


def test_nothing_holds_an_ended_instance():
    assert holds(Run(begin().end("end")).judge) == []


def test_a_second_entry_may_publish_its_outputs_over_the_firsts():
    collecting = MultiInstance(
        collection=feel("items"), output_element=feel("result"), output_collection="results"
    )
    model = begin().pass_through("fill", outputs={"items": "=[1]"})
    with model.sub_process("twice", loop=MultiInstance(count=feel("2"), sequential=True)):
        model.start("in").task("a", loop=collecting).end("out")
    run = Run(model)
    run.send(Complete(run.seen.work[0].id, freeze_variables({"result": "r", "items": []})))
    assert run.seen.variables["results"] == ()


def test_a_dead_letter_at_a_handler_holds_the_instance_after_its_scope_has_gone():
    model = begin()
    with model.sub_process("scope"):
        model.start("in").task("a").task("undo", compensates="a").end("out")
    run = Run(model.task("b"))
    run.send(Complete(run.seen.work[0].id)).send(Cancel(compensate=True)).fail()
    run.send(GiveUp(run.seen.incidents[0].id))
    assert [(hold.kind, hold.node) for hold in holds(run.judge)] == [("dead_letter", "undo")]
