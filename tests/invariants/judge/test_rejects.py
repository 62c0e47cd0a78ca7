"""Each invariant rejects a real run in which one observation has been doctored."""

from functools import cache

import pytest
from attrs import evolve

from support.judging import GREETING, judged, scenario_runs
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.judge import INVARIANTS, Judge, Violation, holds
from unstuck.models.commands import Load
from unstuck.models.elements import CallActivity, EndEvent
from unstuck.models.observation import Fact, IncidentView, Section, WorkView
from unstuck.models.scenario import all_scenarios
from unstuck.models.values import FrozenList, FrozenMap

# A doctor takes the observations before and after a command, and gives a wrong one for after.


def showing(**values):
    return lambda before, after: evolve(after, **values)


def each(part, **values):
    """Change every item of a list. A function is given the old value, unless that is None."""

    def changed(item):
        old = {name: getattr(item, name) for name in values}
        new = {
            n: (v if not callable(v) else None if old[n] is None else v(old[n]))
            for n, v in values.items()
        }
        return evolve(item, **new)

    return lambda before, after: evolve(after, **{part: tuple(map(changed, getattr(after, part)))})


def as_before(*parts):
    return lambda before, after: evolve(after, **{part: getattr(before, part) for part in parts})


def doubled(part, **values):
    def doctor(before, after):
        items = getattr(after, part)
        return evolve(after, **{part: (*items, *(evolve(item, **values) for item in items[-1:]))})

    return doctor


def brought_back(before, after):
    """Work that has gone is offered again."""
    gone = [evolve(work, id="again") for work in before.work if work not in after.work]
    return evolve(after, work=(*after.work, *gone[:1]))


def with_variables(change):
    def doctor(before, after):
        return evolve(
            after, variables=FrozenMap({n: change(v) for n, v in after.variables.items()})
        )

    return doctor


def raised_for_nothing(before, after):
    extra = [IncidentView("extra", work.node, "open") for work in before.work[:1]]
    return evolve(after, incidents=(*after.incidents, *extra))


def raised_at(kind):
    """At each node of this kind in any scenario, since a doctor does not see the model."""
    nodes = (n for scenario in all_scenarios() for n in scenario.processes[0].nodes)
    names = {node.id for node in nodes if isinstance(node, kind)}
    return showing(incidents=tuple(IncidentView(name, name, "open") for name in names))


def more_work(before, after):
    return evolve(after, work=(*after.work, WorkView("more", "main", "elsewhere")))


def work_at_the_incident(before, after):
    work = [WorkView("again", "main", incident.node) for incident in before.incidents]
    return evolve(after, work=tuple(work))


def stalled(before, after):
    tokens = (evolve(token, state="active") for token in (*before.tokens, *after.tokens))
    return evolve(after, status="active", work=(), incidents=(), tokens=tuple(tokens))


def announced_again(before, after):
    facts = [Fact("raised", incident.id, incident.cause_class) for incident in after.incidents]
    return evolve(after, facts=tuple(facts))


def reversed_list(value):
    return FrozenList(reversed(value)) if isinstance(value, FrozenList) else value


def wrong_values(variables):
    return FrozenMap(dict.fromkeys(variables, "wrong"))


nothing_happens = as_before("work", "incidents", "tokens", "status", "has_incidents")
first_ordinal = each("work", ordinal=0, ordinals=(0,))
accepted = showing(rejected=None)
no_work = showing(work=())
no_tokens = showing(tokens=())
second_work = doubled("work", id="second")

no_incident = as_before("incidents")
second_incident = doubled("incidents", id="second")
refused = showing(rejected="no")
wrong_work_variables = each("work", variables=wrong_values)
later_retry = each("incidents", retry_at=lambda at: at + 1)
other_cause = each("incidents", cause="something else")
an_ordinal = each("incidents", iteration=Section("parallel", 2, 0, 1))
closed = each("incidents", state="overtaken")

CASES = {
    # safety
    "no_completion_with_open_incidents": showing(status="completed"),
    "scopes_stay_open_around_incidents": no_tokens,
    "ended_instances_stay_ended": showing(status="active"),
    "has_incidents_iff_unclosed": as_before("has_incidents"),
    "each_incident_keeps_its_token": no_tokens,
    "no_incident_has_two_tokens": doubled("tokens"),
    "incident_tokens_have_incidents": each("tokens", state="incident"),
    "no_work_while_an_incident_waits": brought_back,
    "failures_take_no_flow": more_work,
    "late_outcomes_leave_incidents_alone": closed,
    "failures_leave_siblings_alone": no_work,
    "one_unclosed_incident_per_execution": second_incident,
    "one_live_attempt_per_incident": second_work,
    "failed_tracks_end_in_incident": each("tracks", state="waiting"),
    "retries_descend_from_the_failed_track": each("tracks", predecessor=None),
    "ended_instances_have_nothing_left": as_before("tokens"),
    "no_completion_past_a_dead_letter": showing(status="completed"),
    # raising
    "failed_tasks_raise_an_incident": no_incident,
    "output_mappings_succeed_or_raise": stalled,
    "each_failure_has_its_own_incident": no_incident,
    "failed_retries_update_their_incident": closed,
    "first_failure_times_never_change": each("incidents", first_failed_at=-1),
    "uncaught_errors_raise_an_incident": no_incident,
    "caught_errors_raise_no_incident": raised_for_nothing,
    "error_ends_raise_no_incident": raised_at(EndEvent),
    "impossible_states_fault_the_instance": showing(status="active"),
    "incidents_name_their_scope": each("incidents", scope=()),
    "snapshots_never_change_between_raises": each("incidents", snapshot=wrong_values),
    "snapshots_hold_what_the_attempt_saw": each("incidents", snapshot=FrozenMap()),
    "failed_mappings_write_nothing": showing(variables=FrozenMap(written=True)),
    "each_raise_is_logged_once": doubled("logs"),
    "incidents_exist_only_at_top_level": each("incidents", node="elsewhere"),
    "errors_cross_calls": raised_at(CallActivity),
    # retries
    "jobs_use_their_tries_first": raised_for_nothing,
    "exhausted_jobs_raise_an_incident": no_incident,
    "jobs_back_off": brought_back,
    "jobs_come_back_after_their_wait": no_work,
    "no_hidden_retries": brought_back,
    "open_incidents_wait_for_an_operator": each("incidents", state="retrying"),
    "policies_schedule_the_first_retry": later_retry,
    "scheduled_retries_never_fire_early": each("incidents", state="retrying"),
    "scheduled_retries_fire_when_due": nothing_happens,
    "closed_incidents_are_never_retried": each("incidents", state="retrying"),
    "retries_run_only_the_failed_node": more_work,
    "retried_calls_leave_other_children_alone": no_work,
    # iterations
    "iterations_fail_alone": no_work,
    "completed_iterations_never_run_again": first_ordinal,
    "loops_resume_at_the_failed_pass": first_ordinal,
    "retried_iterations_keep_their_item": wrong_work_variables,
    "activities_wait_for_failed_iterations": no_tokens,
    "outputs_are_assembled_by_position": with_variables(reversed_list),
    "completion_conditions_wait_for_failed_iterations": closed,
    "incidents_name_their_ordinal": each("incidents", iteration=None),
    "failures_before_any_iteration_have_no_ordinal": an_ordinal,
    "failing_collections_raise_an_incident": stalled,
    "failures_between_iterations_have_no_ordinal": an_ordinal,
    "retried_conditions_repeat_no_iteration": first_ordinal,
    # boundaries
    "time_limits_interrupt": nothing_happens,
    "time_limits_run_during_incidents": nothing_happens,
    "deadlines_never_move": nothing_happens,
    "interrupting_boundaries_close_incidents": no_incident,
    "boundaries_listen_during_incidents": showing(subscriptions=()),
    "retries_never_subscribe_twice": doubled("subscriptions"),
    "only_completed_work_is_compensated": brought_back,
    # operations
    "queries_find_open_incidents": showing(matches=()),
    "queries_change_nothing": no_tokens,
    "waiting_incidents_can_be_retried": refused,
    "retries_execute_at_once": no_work,
    "resolving_closes_the_incident": no_incident,
    "resolved_nodes_are_not_executed": work_at_the_incident,
    "resolved_tokens_move_on": as_before("tokens"),
    "resolved_iterations_move_their_activity_on": stalled,
    "giving_up_leaves_a_dead_letter": showing(status="terminated"),
    "cancelling_terminates": nothing_happens,
    "dead_letters_allow_compensation": refused,
    "stale_outcomes_change_nothing": no_work,
    "refused_commands_change_nothing": no_tokens,
    "stale_commands_are_rejected": accepted,
    # persistence
    "open_incidents_survive_restarts": other_cause,
    "instances_with_incidents_survive_restarts": showing(has_incidents=False),
    "scheduled_retries_survive_restarts": later_retry,
    "scheduled_retries_fire_after_restarts": nothing_happens,
    "iterations_survive_restarts": wrong_work_variables,
    "restarts_cost_nothing": no_work,
    "dead_letters_are_kept": each("incidents", history=()),
    "closed_incidents_never_change": other_cause,
    # facts
    "closing_facts_are_true": each("facts", action="resolved"),
    "retries_are_not_announced_as_raises": each("facts", action="raised"),
    "no_fact_is_doubled": doubled("facts"),
    "every_change_is_announced": showing(facts=()),
    # liveness
    "tokens_at_tasks_have_work": no_work,
    "ends_or_is_held": showing(work=(), tokens=()),
}


@cache
def moments():
    """Every command of every scenario, with the judge as it was and the observations around it."""
    found = []
    for (load, _), *exchanges in scenario_runs().values():
        judge, before = Judge(load, GREETING), None
        for command, after in exchanges:
            if isinstance(command, Load):
                break
            if before is not None:
                found.append((judge.fork(), command, before, after))
            judge.observe(command, before := after)
    return found


def test_every_invariant_has_a_case():
    assert list(CASES) == [invariant.name for invariant in INVARIANTS]


@pytest.mark.parametrize("invariant", INVARIANTS, ids=lambda each: each.name)
def test_a_doctored_run_is_rejected(invariant):
    doctor = CASES[invariant.name]
    assert any(
        violation.invariant == invariant.name
        for judge, command, before, after in moments()
        if invariant.name == "ends_or_is_held" or isinstance(command, invariant.on)
        if (doctored := doctor(before, after)) != after
        for violation in verdicts(judge.fork(), command, doctored)
    )


def verdicts(judge, command, observation):
    violations = judge.observe(command, observation)
    held = holds(judge)
    return [*violations, held] if isinstance(held, Violation) else violations


@pytest.mark.parametrize("part", ["work", "incidents", "tokens", "subscriptions"])
def test_nodes_that_the_model_lacks_are_a_violation_and_no_crash(part):
    doctor, noticed = each(part, node="nowhere"), set()
    for name, transcript in scenario_runs().items():
        altered = [(c, it if isinstance(c, Load) else doctor(it, it)) for c, it in transcript]
        judge, violations = judged(altered, reference=ReferenceAdapter())
        holds(judge)
        noticed |= {name} if violations else set()
    assert len(noticed) > 10
