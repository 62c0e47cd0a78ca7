from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import Violation
from unstuck.invariants.story import duration, tell
from unstuck.models import commands
from unstuck.models.builder import ProcessBuilder, after, for_each
from unstuck.models.observation import Observation
from unstuck.models.values import freeze_variables
from unstuck.spec.clauses import CLAUSES

ORDER = (
    ProcessBuilder("order", "Order")
    .start()
    .task("ship", name="Ship\nparcel", loop=for_each("parcel", "=parcels"))
    .end()
    .boundary("late", after("PT90S"), on="ship")
    .user_task("apologise")
    .build()
)


def test_a_story_says_what_was_done_and_what_changed():
    engine, transcript = ReferenceAdapter(), []
    engine.load(commands.Load((ORDER,)))

    def send(command):
        transcript.append((command, engine.send(command)))
        return transcript[-1][1]

    started = send(commands.Start("order", freeze_variables({"parcels": ["a", "b"]})))
    second = next(work.id for work in started.work if work.ordinal == 1)
    (incident,) = send(commands.Fail(second)).incidents
    send(commands.Restart())
    send(commands.Advance(90))
    refusal = send(commands.Retry(incident.id)).rejected
    violation = Violation("some_invariant", "ACT-5", "the count changed", 1, 2)
    assert list(tell([ORDER], transcript, violation).lines()) == [
        "Model: start -> ship[parallel over =parcels] -> end; "
        "late[timer PT90S on ship] -> apologise[user]",
        '1. Start "Order", with {"parcels": ["a", "b"]}.',
        '     -> work is offered at "Ship parcel" #0, "Ship parcel" #1',
        '2. The work at "Ship parcel" #1 fails.',
        '     -> an incident (task_error) is raised at "Ship parcel" #1, and is open',
        "3. The engine crashes and restarts.",
        "     -> nothing changes",
        "4. The clock moves on by 1 min 30 s.",
        '     -> the incident at "Ship parcel" #1 is overtaken',
        '     -> work is withdrawn at "Ship parcel" #0',
        '     -> work is offered at "apologise"',
        '5. The operator retries the overtaken incident at "Ship parcel" #1.',
        f"     -> refused: {refusal}",
        "",
        "But the count changed.",
        "  expected: 1",
        "  seen:     2",
        "That breaks ACT-5 (chosen), A refused command changes nothing:",
        f"  {CLAUSES['ACT-5'].text}",
    ]


def last_changes(process, alter=lambda seen: seen, **variables):
    """What is told of completing the first piece of work."""
    engine = ReferenceAdapter()
    engine.load(commands.Load((process,)))
    start = commands.Start(process.id, freeze_variables(variables))
    started = engine.send(start)
    complete = commands.Complete(started.work[0].id)
    transcript = [(start, alter(started)), (complete, alter(engine.send(complete)))]
    return tell([process], transcript).steps[-1].changes


def test_work_that_succeeds_is_never_said_to_change_nothing():
    parcels = ["a", "b", "c"]
    told = last_changes(ORDER, parcels=parcels)
    assert told == ('"Ship parcel" has completed 1 of its 3 iterations',)
    told = last_changes(ORDER, lambda seen: evolve(seen, tokens=None), parcels=parcels)
    assert told == ("that work is no longer on offer",)
    both = ProcessBuilder("both").start().parallel("fork").task("a").end().at("fork").task("b")
    assert last_changes(both.end().build()) == ('a token leaves "a"',)


def test_a_change_at_the_far_end_of_a_long_value_is_told():
    def seen(ending):
        variables = freeze_variables({"text": "x" * 500 + ending})
        return Observation(None, 0, "active", (), (), variables=variables)

    story = tell([], [(commands.Start("p"), seen("a")), (commands.Restart(), seen("b"))])
    assert story.steps[-1].changes[0].startswith('"text" is now')


def test_an_answer_that_never_came_is_told():
    story = tell([], [(commands.Start("unknown"), None)])
    assert str(story) == '1. Start "unknown".\n     -> no answer'


def test_durations():
    assert [duration(each) for each in (0, 0.25, 60, 90061)] == [
        "0 s",
        "0.25 s",
        "1 min",
        "1 d 1 h 1 min 1 s",
    ]
