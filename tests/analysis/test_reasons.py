import pytest

from support.small_models import begin
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.session import PlaySession
from unstuck.models.builder import after, repeat, retry_after
from unstuck.models.commands import Corrupt, Retry
from unstuck.models.elements import Error, Terminate

TASK = [begin().task("a", incident_policy=retry_after(5)).end()]
JOB = [begin().job("a", policy=retry_after(5)).end()]
CALL = [begin().call("c", "child").end(), begin("child").task("a").end()]
TIMED = [begin().task("a").end().boundary("late", after("PT1M"), on="a").task("b").end()]
CAUGHT_CALL = [
    begin().call("c", "child").end().boundary("caught", Error(), on="c").task("b").end(),
    begin("child").task("a").end(),
]
FIRST_WINS = [begin().task("a", loop=repeat(2, until="=true")).task("b").end()]
TERMINATED = [
    begin().parallel("fork").task("a").end().at("fork").task("b").end("stop", Terminate())
]
UNDECIDED = [begin().task("a").exclusive("which").when("=1 > 2").end()]
ERROR_END = [begin().task("a").end("bad", Error("bad"))]


def session_after(builders, moves):
    session = PlaySession(ReferenceAdapter(), [each.build() for each in builders])
    for words in moves.split():
        session.send(next(it for it in session.moves() if it.words.startswith(words)).command)
    return session


@pytest.mark.parametrize(
    ("model", "moves", "clauses"),
    [
        (TASK, "", "TOKEN-9"),
        (TASK, "complete", "TOKEN-5"),
        (TASK, "fail", "RAISE-1 RETRY-3"),
        (TASK, "fail let", "RETRY-3"),
        (TASK, "fail retry", "ACT-2"),
        (TASK, "fail retry fail", "RAISE-1 RAISE-7"),
        (TASK, "fail cancel", "ACT-11 TOKEN-8"),
        (JOB, "fail", "JOB-1"),
        (JOB, "fail let fail", "RAISE-2"),
        (JOB, "cancel", "ACT-11"),
        (JOB, "crash", "STORE-4"),
        (TASK, "fail crash", "STORE-1"),
        (CALL, "fail", "CALL-1"),
        (CALL, "cancel", "ACT-11"),
        (CAUGHT_CALL, "end", "CALL-2"),
        (TIMED, "fail let", "BOUNDARY-2"),
        (FIRST_WINS, "fail complete", "TOKEN-9"),  # the incident stays, so nothing overtakes it
        (TERMINATED, "fail complete", "TOKEN-10 TOKEN-8"),
        (UNDECIDED, "complete", "RAISE-12"),
        (ERROR_END, "complete", "RAISE-4"),
    ],
)
def test_a_move_is_explained_by_the_clauses_at_work_and_no_others(model, moves, clauses):
    assert [each.clause for each in session_after(model, moves).reasons] == clauses.split()


def test_an_impossible_state_is_not_put_down_to_an_error_end():
    session = session_after(CALL, "")
    session.send(Corrupt(session.seen.work[0].id))
    assert [each.clause for each in session.reasons] == ["RAISE-5"]


def test_a_refusal_is_explained():
    session = session_after(TASK, "")
    session.send(Retry("none"))
    assert [each.clause for each in session.reasons] == ["ACT-5"]
