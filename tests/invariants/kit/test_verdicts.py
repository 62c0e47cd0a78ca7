"""What the kit concludes, of right engines, wrong ones, narrow ones and broken ones."""

import signal
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from random import Random

import pytest
from attrs import evolve

from support.altered import Altered
from support.kit import fails_again, judged, never_refuses, stale_flag
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.adapter import AdapterTimeoutError
from unstuck.invariants.judge import INVARIANTS
from unstuck.invariants.kit import Options, conform, replay, shrinking
from unstuck.invariants.kit.supervisor import MAX_BREAKDOWNS, MAX_HANGS, MAX_UNANSWERED
from unstuck.models.capabilities import CAPABILITIES, FIELDS
from unstuck.models.commands import Advance, Fail, Restart, Retry
from unstuck.models.observation import Loaded
from unstuck.models.values import FrozenMap


def outcomes(verdicts):
    return {id: verdict.outcome for id, verdict in verdicts.clauses.items()}


def test_a_difference_on_a_ruling_fails_only_at_the_chosen_level():
    clauses = ["ACT-6", "JOB-3", "TOKEN-3"]
    verdicts = judged(never_refuses, clauses=clauses)
    assert outcomes(verdicts) == dict.fromkeys(clauses, "passed") | {"ACT-6": "failed"}
    assert verdicts.exit_code == 0
    assert judged(never_refuses, clauses=clauses, level="chosen").exit_code == 1


def test_what_an_engine_lacks_is_not_supported():
    verdicts = judged(without={"restart", "tracks"}, clauses=["STORE-1", "TOKEN-1", "RAISE-1"])
    assert outcomes(verdicts) == {
        "RAISE-1": "passed",
        "TOKEN-1": "not_supported",
        "STORE-1": "not_supported",
    }
    assert verdicts.clauses["STORE-1"].lacking == ("restart",)
    assert judged(without={"restart"}, clauses=["STORE-1"]).exit_code == 2


@pytest.mark.parametrize(
    ("kept", "why"),
    [
        (set(), "no clause could be judged"),
        ({"task.user", "task.pass"}, "no incident was ever"),
    ],
)
def test_an_engine_that_can_raise_no_incident_proves_nothing(kept, why):
    verdicts = judged(without=CAPABILITIES.keys() - kept, clauses=["TOKEN", "ACT"])
    assert (verdicts.exit_code, verdicts.findings) == (2, [])
    assert why in verdicts.unproved


def test_the_invariants_judge_each_scenario_too():
    """No scenario of TOKEN-6 throws an error, so only an invariant can see this."""

    def hides_errors(_, seen):
        thrown = any(each.cause_class == "uncaught_error" for each in seen.incidents)
        return evolve(seen, has_incidents=seen.has_incidents and not thrown)

    verdicts = judged(hides_errors, clauses=["TOKEN-6", "RAISE-3"])
    (finding,) = verdicts.clauses["TOKEN-6"].findings
    assert finding.source.startswith("raise/")


def test_a_gap_in_plain_bpmn_fails_only_at_its_own_level():
    def timers_never_fire(command, seen):
        return evolve(seen, work=()) if isinstance(command, Advance) else seen

    def exit_at(level):
        return judged(timers_never_fire, clauses=["TOKEN-9", "ACT-11"], level=level).exit_code

    assert [exit_at(each) for each in ("required", "bpmn", "chosen")] == [0, 1, 1]


def test_the_search_alone_passes_no_clause():
    verdicts = judged(scenarios=False, runs=3, table=False)
    partly = {id for id, outcome in outcomes(verdicts).items() if outcome == "partly_checked"}
    assert partly == {id for id, count in verdicts.checks.items() if count}
    assert {"partly_checked", "inconclusive"} == set(outcomes(verdicts).values())
    assert (verdicts.conclusion, verdicts.exit_code) == ("incomplete", 2)


def test_a_clause_is_only_partly_checked_if_a_scenario_of_it_stops_early():
    """The fault is in a clause that was not asked for, and stops only the stories with a task."""

    def no_iterated_tasks(_, seen):
        iterated = [each for each in seen.work if each.ordinal is not None and not each.via]
        return evolve(seen, work=tuple(each for each in seen.work if each not in iterated[1:]))

    verdicts = judged(no_iterated_tasks, clauses=["STORE-3"])
    verdict = verdicts.clauses["STORE-3"]
    assert (verdict.outcome, verdict.why) == ("partly_checked", "it differs on TOKEN-9")
    assert 0 < verdict.scenarios_passed < verdict.scenarios
    assert (verdicts.findings, verdicts.exit_code) == ([], 2)
    assert verdicts.as_baseline().partly_checked == ("STORE-3",)
    assert verdicts.held_to(verdicts.as_baseline()).exit_code == 0


def test_a_clause_is_only_partly_checked_if_its_invariant_never_applied():
    verdicts = judged(clauses=["TOKEN-5"])
    assert outcomes(verdicts) == {"TOKEN-5": "passed"}
    verdict = evolve(verdicts, checks=Counter()).clauses["TOKEN-5"]
    assert (verdict.outcome, verdict.why) == ("partly_checked", "its invariant never applied")


def test_an_engine_that_shows_no_optional_field_conforms():
    verdicts = judged(without=FIELDS)
    assert (verdicts.exit_code, outcomes(verdicts)["STORE-3"]) == (0, "passed")


def test_an_engine_that_closes_an_incident_at_its_retry_is_checked_in_full():
    def closes_at_retry(_, seen):
        shown = (evolve(i, state=i.state.replace("retrying", "resolved")) for i in seen.incidents)
        return evolve(seen, incidents=tuple(shown))

    verdicts = judged(closes_at_retry, FIELDS, clauses=["RETRY-6", "RETRY-7"])
    assert outcomes(verdicts) == {"RETRY-6": "passed", "RETRY-7": "failed"}
    assert verdicts.exit_code == 0


def test_each_invariant_applies_within_the_scenarios_of_its_clause():
    """So that a run of one clause can pass."""
    verdicts = judged()
    applied = {
        id
        for played in verdicts.scenario_runs
        for id in played.scenario.clauses
        if played.checks[id]
    }
    assert {each.clause for each in INVARIANTS} - applied == set()
    assert set(outcomes(verdicts).values()) == {"passed"}


def test_an_undeclared_field_is_never_judged():
    def scrambles(_, seen):
        incidents = tuple(evolve(each, attempts=next(numbers)) for each in seen.incidents)
        return evolve(seen, incidents=incidents, variables=FrozenMap(n=next(numbers)))

    numbers = count()
    hidden = {"incident.attempts", "variables"}
    assert judged(scrambles, clauses=["STORE-1"]).exit_code == 1
    assert judged(scrambles, hidden, clauses=["STORE"], runs=10, table=False).findings == []


def test_every_failure_is_saved_as_a_scenario_that_fails_again(tmp_path):
    def loses_causes_and_flag(command, seen):
        incidents = tuple(evolve(each, cause_class="expression") for each in seen.incidents)
        return stale_flag(command, evolve(seen, incidents=incidents, matches=()))

    verdicts = judged(loses_causes_and_flag, clauses=["TOKEN-6", "RAISE-1", "ACT-1"])
    assert len(verdicts.findings) >= 2
    assert len({each.name for each in verdicts.findings}) == len(verdicts.findings)
    for finding in verdicts.findings:
        assert fails_again(finding, tmp_path, lambda: Altered(loses_causes_and_flag))
        assert replay(finding.scenario, ReferenceAdapter).findings == []


def ghost_in_the_second_iteration(_, seen):
    """No scenario and no invariant minds a variable too many."""

    def haunted(work):
        ghost = FrozenMap(work.variables | {"ghost": 1})
        return evolve(work, variables=ghost) if work.ordinal == 1 else work

    return evolve(seen, work=tuple(map(haunted, seen.work)))


def test_lock_step_finds_what_nothing_else_does_and_its_file_fails_again(tmp_path):
    def run(**options):
        alter = ghost_in_the_second_iteration
        return judged(alter, clauses=["TOKEN-11"], table=True, strength=1, **options)

    assert run(reference=None).findings == []
    (finding,) = (verdicts := run()).findings
    assert (finding.source, finding.symptom) == ("table", ("TOKEN-11", "work.variables"))
    assert 0 < verdicts.compared <= 1
    assert fails_again(finding, tmp_path, lambda: Altered(ghost_in_the_second_iteration))
    assert not fails_again(finding, tmp_path, ReferenceAdapter)


def test_a_ruling_in_doubt_excuses_a_difference_and_is_not_blamed_for_it():
    """Without the root's variables, the scenarios of TOKEN-11 cannot be checked."""
    options = {"clauses": ["TOKEN-11"], "table": True, "strength": 1}
    verdicts = judged(ghost_in_the_second_iteration, {"variables"}, **options)
    assert ("TOKEN-11" in verdicts.in_doubt, verdicts.findings) == (True, [])


def test_the_reference_engine_is_not_compared_with_itself():
    options = Options(clauses=["ACT-11"], runs=2, table=False)
    assert conform(ReferenceAdapter, options).compared == 0
    assert conform(Altered, options).compared > 0


def picky(declined):
    class Picky(ReferenceAdapter):
        def load(self, command):
            if "Gateway" in command.bpmn:
                return Loaded("no gateways", declined)
            return super().load(command)

    return Picky


def test_a_refused_model_is_one_failure_and_no_pass(tmp_path):
    verdicts = conform(picky(False), Options(clauses=["TOKEN-5"], runs=30, table=False))
    assert (verdicts.exit_code, outcomes(verdicts)) == (1, {"TOKEN-5": "partly_checked"})
    (finding,) = verdicts.findings
    assert (finding.clause, "search" in finding.sources) == ("load", True)
    assert fails_again(finding, tmp_path, picky(False))
    assert sum(len(each.nodes) for each in finding.scenario.processes) <= 5
    assert verdicts.held_to(verdicts.as_baseline()).exit_code == 0


def test_an_engine_may_decline_a_model_that_it_cannot_express():
    verdicts = conform(picky(True), Options(clauses=["TOKEN-5", "TOKEN-12"], runs=30, table=False))
    assert outcomes(verdicts) == {"TOKEN-5": "passed", "TOKEN-12": "not_supported"}
    assert (verdicts.exit_code, verdicts.findings, verdicts.declined > 3) == (0, [], True)


def test_declining_every_model_proves_nothing_and_cuts_the_search_short():
    class Idle(ReferenceAdapter):
        def load(self, command):
            return Loaded("not today", declined=True)

    verdicts = conform(Idle, Options(clauses=["ACT-2"], table=False))
    assert verdicts.conclusion == "nothing_proved"
    assert "too few of the models" in verdicts.search.cut_short


def breaking(kind, error, events, when=lambda seen: True):
    def alter(command, seen):
        if isinstance(command, kind) and when(seen):
            raise error
        return seen

    @contextmanager
    def open_adapter():
        events.append("open")
        try:
            yield Altered(alter)
        finally:
            events.append("close")

    return open_adapter


def test_a_crash_is_one_short_finding_of_its_commands_clause_and_the_run_goes_on(tmp_path):
    events = []
    open_adapter = breaking(Retry, KeyError("lost"), events, lambda seen: len(seen.work) > 1)
    verdicts = conform(open_adapter, Options(clauses=["ACT-2", "ITER-2", "TOKEN-4"], runs=0))
    assert outcomes(verdicts) == {
        "TOKEN-4": "passed",
        "ITER-2": "partly_checked",
        "ACT-2": "failed",
    }
    assert events == ["open", "close"] * (len(events) // 2)
    (finding,) = verdicts.findings
    assert (verdicts.exit_code, finding.name, finding.repeats) == (1, "ACT-2--breakdown", True)
    assert finding.summary == "the adapter raised KeyError on retry: 'lost'"
    assert (finding.length, len(finding.sources) > 1) == (3, True)
    assert fails_again(finding, tmp_path, open_adapter)


@pytest.mark.parametrize(
    ("error", "most"), [(AdapterTimeoutError("hung"), MAX_HANGS), (OSError(), MAX_BREAKDOWNS)]
)
def test_a_broken_adapter_is_not_tried_for_ever(error, most):
    events, numbers = [], count()
    verdicts = conform(breaking(Fail, error, events, lambda _: next(numbers)))
    assert events.count("open") == events.count("close") < 2 * most
    assert (verdicts.exit_code, verdicts.runs) == (1, 0)
    assert f"{most} times" in verdicts.unproved
    assert f"{most} times" in verdicts.search.cut_short


def test_a_command_that_always_hangs_is_sent_no_more_and_the_run_goes_on():
    open_adapter = breaking(Restart, AdapterTimeoutError("hung"), [])
    verdicts = conform(open_adapter, Options(clauses=["STORE", "ACT-11"], runs=20, table=False))
    assert sum(len(each.sources) for each in verdicts.findings) == MAX_UNANSWERED
    assert "so it was sent no more" in verdicts.clauses["STORE-3"].why
    assert outcomes(verdicts)["ACT-11"] == "passed"
    assert (verdicts.exit_code, verdicts.runs) == (1, 20)


def test_a_flaky_failure_is_called_so_and_its_baseline_is_met_every_time():
    def run(seed, **options):
        chance = Random(seed)
        hangs = breaking(Retry, AdapterTimeoutError("hung"), [], lambda _: chance.random() < 0.15)
        return conform(hangs, Options(clauses=["ACT-2", "RETRY-1", "CALL-3"], runs=0, **options))

    first = next(each for each in map(run, count()) if each.findings)
    (known,) = (baseline := first.as_baseline()).known_failures
    assert (first.exit_code, first.findings[0].repeats, known.flaky) == (1, False, True)
    later = [run(seed, baseline=baseline) for seed in range(100, 120)]
    assert {bool(each.findings) for each in later} == {True, False}
    assert {each.exit_code for each in later} == {0}


def spin(*_):
    while True:
        with suppress(Exception):
            sum(range(1000))


def block(*_):
    threading.Event().wait()


@pytest.mark.parametrize("hang", [spin, block])
def test_an_adapter_that_hangs_in_this_process_is_told_where(hang, monkeypatch):
    def alter(sent, seen):
        return hang() if isinstance(sent, Fail) else seen

    monkeypatch.setattr(shrinking, "MAX_HANGS", 0)
    verdicts = judged(alter, clauses=["ACT-14"], timeout=0.3)
    told = verdicts.breakdowns[0].violation.message
    assert "gave no answer to `fail` in 0.3 s" in told
    assert f"in {hang.__name__}" in told


def test_nor_can_it_hang_as_it_opens_or_closes():
    @contextmanager
    def never_closes():
        yield ReferenceAdapter()
        block()

    assert "no answer to `hello`" in conform(block, Options(timeout=0.01)).unproved
    assert conform(never_closes, Options(clauses=["ACT-11"], runs=0, timeout=1)).exit_code == 0


def test_somebody_elses_alarm_is_left_set():
    usual = signal.signal(signal.SIGALRM, spin)
    signal.alarm(1000)
    try:
        judged(clauses=["ACT-11"])
        assert signal.getsignal(signal.SIGALRM) is spin
        assert signal.alarm(0) > 100
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, usual)


def test_an_adapter_cleans_up_on_ctrl_c():
    events = []
    with pytest.raises(KeyboardInterrupt):
        conform(breaking(Fail, KeyboardInterrupt(), events), Options(scenarios=False))
    assert events == ["open", "close"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"protocol": 2}, "speaks protocol 2"),
        ({"capabilities": {"task.jobs"}}, "capability 'task.jobs'; did it mean 'task.job'?"),
        ({"fields": {"?"}}, "unknown field '?'"),
    ],
)
def test_a_bad_greeting_proves_nothing(change, told):
    class Greets(ReferenceAdapter):
        def hello(self):
            return evolve(super().hello(), **change)

    verdicts = conform(Greets)
    assert verdicts.exit_code == 2
    assert told in verdicts.unproved


@pytest.mark.parametrize(
    ("alter", "told"),
    [
        (lambda _, seen: evolve(seen, tokens=None), "declares the field 'tokens'"),
        (lambda _, seen: {}, "answered start with dict"),
    ],
)
def test_an_answer_that_is_not_as_declared_is_a_breakdown(alter, told):
    verdicts = judged(alter)
    assert verdicts.exit_code == 2
    assert told in verdicts.breakdowns[0].summary


def test_running_out_of_time_is_no_pass():
    verdicts = judged(seconds=0)
    assert (verdicts.exit_code, set(outcomes(verdicts).values())) == (2, {"inconclusive"})


def test_a_seed_gives_the_same_commands_again():
    def sent(seed):
        commands = []
        options = {"clauses": ["ACT-11"], "runs": 10, "strength": 1, "reference": None}
        judged(lambda c, seen: commands.append(c) or seen, seed=seed, **options)
        return commands

    assert sent(1) == sent(1) != sent(2)
