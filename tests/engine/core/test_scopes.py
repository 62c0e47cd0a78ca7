"""What a scope catches, ends and undoes."""

import pytest

from support.core import Run, begun
from unstuck.models.builder import message, repeat, retry_after
from unstuck.models.commands import Cancel, Complete, Fail, SendMessage, Throw
from unstuck.models.elements import Compensate, Error, Terminate
from unstuck.models.policies import NO_RETRY


@pytest.mark.parametrize("loop", [None, repeat(1)])
@pytest.mark.parametrize(("interrupting", "catcher"), [(False, "within"), (True, "outside")])
def test_an_event_sub_processes_error_goes_to_a_sibling_that_still_listens(
    loop, interrupting, catcher
):
    model = begun()
    with model.sub_process("sub", loop=loop):
        model.start().task("a")
        with model.event_sub_process("aside"):
            model.start("heard", message("m"), interrupting=interrupting).task("thrower")
        with model.event_sub_process("sibling"):
            model.start("caught", Error()).task("within")
    run = Run(model.boundary("on", Error(), on="sub").task("outside").build())
    run.apply(SendMessage("m"))
    run.apply(Throw(run.work("thrower"), "E1"))
    assert run.busy == [catcher]


def test_a_terminate_end_in_a_sub_process_is_the_reason_for_its_incidents():
    """TOKEN-8, TOKEN-10."""
    model = begun()
    with model.sub_process("sub"):
        model.start("inner").task("a").at("inner").task("b").end("stop", Terminate())
    run = Run(model.build())
    run.apply(Fail(run.work("a")))
    run.apply(Complete(run.work("b")))
    assert run.incidents[0].reason == "the terminate end stop was reached"


@pytest.mark.parametrize(
    ("said", "ending"), [('="no stock"', "no stock"), ("=7", "the error end e threw E1")]
)
def test_an_error_end_takes_its_message_from_an_input_that_is_text(said, ending):
    model = begun().end("e", Error("E1", message_variable="why"), inputs={"why": said})
    assert Run(model.build()).state.summary.ending == ending


def undoable(model, *nodes):
    for node in nodes:
        model.pass_through(node).task(f"undo_{node}", compensates=node)
    return model


def worked_off(run):
    """Complete each piece of work as it comes, and say where they were."""
    nodes = []
    while run.busy:
        [node] = run.busy
        nodes.append(node)
        run.apply(Complete(run.work(node)))
    return nodes


@pytest.mark.parametrize(
    ("named", "undone"),
    [(None, ["undo_b", "undo_inner", "undo_a"]), ("a", ["undo_a"]), ("sub", ["undo_inner"])],
)
def test_compensation_that_names_an_activity_undoes_only_that(named, undone):
    model = undoable(begun(), "a")
    with model.sub_process("sub"):
        undoable(model.start(), "inner")
    assert worked_off(Run(undoable(model, "b").throw("sweep", Compensate(named)).build())) == undone


def test_an_event_sub_process_undoes_its_own_work_and_then_its_scopes():
    model = undoable(begun(), "a").catch("wait", message("never"))
    with model.event_sub_process("sweeping"):
        undoable(model.start("heard", message("m")), "b").throw("sweep", Compensate())
    run = Run(model.build())
    run.apply(SendMessage("m"))
    assert worked_off(run) == ["undo_b", "undo_a"]


def test_what_a_handler_completes_is_never_itself_undone():
    model = begun().pass_through("a")
    with model.sub_process("handler", compensates="a"):
        undoable(model.start(), "inner")
    run = Run(model.throw("sweep", Compensate()).task("wait").build())
    assert run.state.ledger.rows == {}
    run.apply(Cancel(compensate=True))
    assert run.state.status == "terminated"


def test_a_childs_entries_end_with_it():
    """LEDGER-2."""
    run = Run(begun().call("c", "q").task("wait").build(), undoable(begun("q"), "a").build())
    assert (run.busy, run.state.ledger.rows) == (["wait"], {})


@pytest.mark.parametrize("layer", ["policy", "incident_policy"])
def test_a_retry_that_was_waiting_goes_with_its_cancelled_scope(layer):
    """JOB-2, RETRY-3."""
    model = begun()
    with model.sub_process("sub"):
        model.start().job("a", **{"policy": NO_RETRY, layer: retry_after(5)})
    run = Run(model.boundary("stop", message("m"), on="sub").task("b").build())
    run.apply(Fail(run.work("a")))
    assert run.state.deadlines.first().due == 5
    run.apply(SendMessage("m"))
    assert (run.busy, run.state.deadlines.first()) == (["b"], None)
