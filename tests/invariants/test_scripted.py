"""The player: each kind of expectation can fail, and the right clause is blamed."""

import pytest
from attrs import evolve

from support.altered import Altered, played
from unstuck.invariants.scripted import play
from unstuck.models.commands import Fail, Load, Retry, Start
from unstuck.models.observation import Loaded
from unstuck.models.scenario import parse_scenario
from unstuck.models.scenario.patterns import PARTS


def scenario(*steps, clause="TOKEN-4", extra=""):
    return parse_scenario(f"""
        title: A test
        clauses: [{clause}]
        {extra}
        model:
          main:
            flows: [start -> fork -> a -> end, fork -> b -> end, fork -> paid -> end]
            nodes: {{paid: {{trigger: message paid}}, b: {{loop: {{count: =2}}}}}}
        steps: [{{start: main, variables: {{n: 1, deep: {{list: [1, 2]}}}}}}, {", ".join(steps)}]
        """)


FAIL = "fail: a, message: it is down"
EXPECTATIONS = [
    (FAIL, "refused", "false", "true"),
    ("retry: {id: none}", "refused", "true", "false"),
    ("advance: 5", "unchanged", "true", None),
    (FAIL, "unchanged", "[status, variables]", "[incidents]"),
    (FAIL, "unchanged", "[status]", "true"),
    (FAIL, "unchanged", "[status]", "[work]"),
    (FAIL, "unchanged", "[status]", "[tokens]"),
    ("complete: a, variables: {n: true}", "unchanged", "[status]", "[variables]"),
    (FAIL, "status", "active", "failed"),
    ("advance: 5", "now", "5", "6"),
    (FAIL, "has_incidents", "true", "false"),
    (FAIL, "variables", "{n: 1}", "{n: true}"),
    (FAIL, "variables", "{m: (missing)}", "{n: (missing)}"),
    (FAIL, "variables", "{m: (missing)}", "{m: null}"),
    (FAIL, "variables", "{deep: {list: [1, 2]}}", "{deep: {list: [2, 1]}}"),
    (FAIL, "variables", "{}", "{deep: {}}"),
    (FAIL, "work", "[b#1, b#0]", "[b#1, b#1]"),
    (FAIL, "work", "[b, b#0]", "[b]"),
    (FAIL, "work", "[b, ...]", "[a, ...]"),
    (FAIL, "work", "[main/b, b]", "[child/b, b]"),
    (FAIL, "work", "[{id: $x}, {id: $y}]", "[{id: $x}, {id: $x}]"),
    (FAIL, "tokens", "[a incident, ...]", "[a waiting, ...]"),
    (FAIL, "tokens", "[{iteration: {total: 2}}, ...]", "[{iteration: {total: 3}}, ...]"),
    (FAIL, "incidents", "[a open]", "[]"),
    (FAIL, "incidents", "[{cause: down}]", "[{cause: up}]"),
    (FAIL, "incidents", "[{cause: [down, it]}]", "[{cause: [down, up]}]"),
    (FAIL, "incidents", "[{track: (present)}]", "[{retry_at: (present)}]"),
    (FAIL, "incidents", "[{iteration: null}]", "[{attempts: null}]"),
    (FAIL, "incidents", "[{snapshot: {n: 1}}]", "[{snapshot: {n: 2}}]"),
    (FAIL, "incidents", "[{history: [{failed_at: 0}]}]", "[{history: []}]"),
    ("fail: b#1", "unclosed", "[b#1]", "[b#0]"),
    (FAIL + "}, {resolve: a", "unclosed", "[]", "[a]"),
    (FAIL + "}, {query: null, node: b", "matches", "[]", "[a]"),
    (FAIL + "}, {query: null, node: a", "matches", "[a]", "[]"),
    (FAIL, "tracks", "[a incident, ...]", "[a completed, ...]"),
    (FAIL, "facts", "[raised]", "[raised, raised]"),
    (FAIL, "facts_among", "[resolved, raised]", "[resolved]"),
    (FAIL, "each_fact", "[resolved, raised]", "[resolved]"),
    (FAIL, "logs", "[{level: error}]", "[]"),
    (FAIL, "subscriptions", "[{name: paid}]", "[{name: other}]"),
    (FAIL, "uncompensated", "[]", "[a]"),
]


def test_the_table_covers_every_part():
    assert {part for _, part, _, wrong in EXPECTATIONS if wrong} == set(PARTS)


@pytest.mark.parametrize(("command", "part", "right", "wrong"), EXPECTATIONS)
def test_an_expectation_passes_when_met_and_fails_when_not(command, part, right, wrong):
    def expecting(pattern):
        return played(scenario(f"{{{command}, see: {{{part}: {pattern}}}}}"))

    assert expecting(right).outcome == "passed"
    if wrong:
        result = expecting(wrong)
        assert (result.outcome, result.passed) == ("failed", set())
        assert (result.failure.clause, result.failure.part) == ("TOKEN-4", part)


@pytest.mark.parametrize(
    ("history", "outcome"),
    [
        ("[{cause: one}, {cause: two}]", "passed"),
        ("[{cause: two}, {cause: one}]", "failed"),
        ("[..., {cause: two}]", "passed"),
        ("[..., {cause: one}]", "failed"),
        ("[{cause: two}, ...]", "failed"),
    ],
)
def test_a_history_is_in_order(history, outcome):
    last = f"{{fail: a, message: two, see: {{incidents: [{{history: {history}}}]}}}}"
    assert played(scenario("{fail: a, message: one}", "{retry: a}", last)).outcome == outcome


def test_a_new_label_names_something_new():
    first = "{fail: a, see: {incidents: [{id: $first}]}}"
    assert played(scenario(first, "{advance: 1, see: {incidents: [{id: $other}]}}")).failure


def test_a_failure_shows_expected_beside_seen_and_ends_the_play():
    result = played(scenario("{fail: a, see: {incidents: [b open]}}", "{retry: a}"))
    assert str(result.failure) == ("step 2, TOKEN-4, incidents: expected b open, saw a open")
    assert [type(sent) for sent, _ in result.transcript] == [Load, Start, Fail]
    assert "<" in result.transcript[0][0].bpmn


def test_a_ruling_is_judged_before_a_required_clause():
    result = played(scenario("{fail: a, see: {work: []}, RETRY-4: {incidents: []}}"))
    assert result.failure.clause == "RETRY-4"


def test_set_up_is_blamed_on_the_clause_that_governs_it():
    def swallows(_, observation):
        return evolve(observation, incidents=())

    def refuses(command, observation):
        return evolve(observation, rejected="no") if isinstance(command, Retry) else observation

    story = scenario("{fail: a}", "{retry: a, see: {status: active}}")
    assert played(story, swallows).failure.clause == "RAISE-1"
    assert played(story, swallows, without={"task.in_process"}).failure.clause == "RAISE-2"
    assert played(story, refuses).failure.clause == "ACT-2"
    given = scenario("{complete: a, given: {work: []}, see: {work: []}}")
    assert played(given).failure.clause == "TOKEN-9"


def test_set_up_after_a_ruling_is_that_rulings():
    story = scenario(
        "{fail: a, see: {status: active}}", "{retry: a}", "{fail: paid}", clause="JOB-6"
    )
    assert played(story).failure.clause == "JOB-6"


def test_a_lacking_capability_plays_nothing():
    result = played(scenario("{restart: null, see: {status: active}}"), without={"restart"})
    assert (result.outcome, result.lacking, result.transcript) == ("not_supported", {"restart"}, ())


def test_a_hidden_field_is_never_a_pass_and_hides_no_failure():
    def outcome(step):
        return played(scenario(step), without={"incident.attempts"})

    result = outcome("{fail: a, see: {incidents: [{at: a, attempts: 9}]}}")
    assert (result.outcome, result.lacking) == ("not_supported", {"incident.attempts"})
    assert result.passed == set()
    assert outcome("{fail: a, see: {incidents: [{at: b, attempts: 1}]}}").outcome == "failed"
    beside = outcome("{fail: a, see: {status: active}, RAISE-6: {incidents: [{attempts: 9}]}}")
    assert (beside.outcome, beside.passed) == ("passed", {"TOKEN-4"})


def test_no_required_clause_fails_after_a_ruling_that_could_not_be_checked():
    story = scenario("{fail: a, RETRY-4: {incidents: [{attempts: 1}]}, see: {work: []}}")
    result = played(story, without={"incident.attempts"})
    assert (result.outcome, result.lacking) == ("inconclusive", {"incident.attempts"})


def test_a_clause_that_needs_a_hidden_field_is_unsupported_even_if_the_play_stops_first():
    story = scenario("{fail: a, ACT-2: {work: []}}", "{advance: 1, see: {tokens: []}}")
    assert played(story).unsupported == set()
    assert played(story, without={"tokens"}).unsupported == {"TOKEN-4"}


def test_the_play_goes_on_after_a_field_differs():
    story = scenario("{fail: a, see: {logs: []}}", "{retry: a, ACT-2: {work: []}}")
    found = [(each.step, each.clause, each.field) for each in played(story).mismatches]
    assert found == [(2, "TOKEN-4", "logs"), (3, "ACT-2", None)]


def test_after_a_ruling_differs_a_required_clause_can_pass_but_is_never_blamed():
    def after_a_ruling(status):
        ruling = "{fail: a, RETRY-4: {incidents: []}}"
        result = played(scenario(ruling, f"{{advance: 1, see: {{status: {status}}}}}"))
        return [each.clause for each in result.mismatches], result.passed

    assert after_a_ruling("active") == (["RETRY-4"], {"TOKEN-4"})
    assert after_a_ruling("failed") == (["RETRY-4"], set())


def test_the_name_of_a_cause_class_is_one_ruling_wherever_it_is_expected():
    story = scenario("{fail: a, see: {incidents: [{at: a, cause_class: expression}]}}")
    assert (played(story).failure.clause, played(story).passed) == ("RAISE-17", {"TOKEN-4"})
    assert played(story, without={"incident.cause_class"}).outcome == "passed"


def test_a_label_is_never_shown():
    first = "{fail: a, see: {incidents: [{id: $first}]}}"
    failure = played(scenario(first, "{advance: 1, see: {incidents: [{id: $other}]}}")).failure
    assert str(failure).endswith("expected id: a new one, saw a open (id: the earlier one)")


def test_a_selector_needs_the_field_that_it_reads():
    result = played(scenario("{fail: b#1, see: {status: active}}"), without={"work.ordinal"})
    assert (result.outcome, result.lacking) == ("not_supported", {"work.ordinal"})


def test_a_refused_model_is_not_a_pass():
    adapter = Altered()
    adapter.load = lambda _: Loaded("too wide")
    result = play(scenario("{fail: a, see: {status: active}}"), adapter, adapter.hello())
    assert (result.outcome, result.passed) == ("inconclusive", set())


def test_an_engine_that_raises_no_incident_is_blamed_for_that_and_not_for_what_follows():
    story = scenario("{fail: a}", "{advance: 1, see: {unclosed: [a]}}")
    failure = played(story, lambda _, seen: evolve(seen, incidents=())).failure
    assert (failure.step, failure.clause) == (2, "RAISE-1")


def test_a_refused_completion_is_blamed_on_what_its_step_is_about():
    def refuses(command, seen):
        return seen if isinstance(command, Start) else evolve(seen, rejected="rolled back")

    failure = played(scenario("{complete: a, see: {status: active}}"), refuses).failure
    assert (failure.clause, failure.part) == ("TOKEN-4", "refused")


def test_a_saved_failure_gives_a_transcript_and_no_verdict():
    steps = ("{fail: a}", "{complete: {node: a, over: true}}", "{retry: b}", "{retry: a}")
    result = played(scenario(*steps, extra="invariant: one_outcome"))
    assert (result.outcome, len(result.transcript)) == ("inconclusive", 4)
    assert result.transcript[-1][1].rejected
