"""Every failure in a scenario is made short, and still shows what it showed."""

from attrs import evolve

from support.altered import Altered
from support.kit import fails_again, judged, stale_flag
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.kit import replay, shrinking
from unstuck.invariants.kit.scenario_runs import EXPECTED, run_scenario
from unstuck.invariants.kit.supervisor import Supervisor
from unstuck.models.commands import Fail, Start
from unstuck.models.scenario import all_scenarios

WRITTEN = {each.id: each for each in all_scenarios()}


def size(scenario):
    return sum(len(each.nodes) for each in scenario.processes)


def shows_less(_, seen):
    incidents = tuple(evolve(each, reason=None) for each in seen.incidents)
    return evolve(seen, incidents=incidents, subscriptions=())


def test_every_failure_of_an_invariant_is_shrunk_in_model_and_commands():
    def no_flag(_, seen):
        return evolve(seen, has_incidents=False)

    written = WRITTEN["token/a-terminate-end-ends-only-its-sub-process"]
    with Supervisor(lambda: Altered(no_flag)) as engine:
        (found,) = run_scenario(written, engine).findings
        shrunk = shrinking.Shrinker(engine, None, lambda: False).shrink(found)
    assert (shrunk.symptom, shrunk.length) == (found.symptom, 2)  # start, fail
    assert size(shrunk.scenario) <= 6 < size(written)


def test_a_failed_expectation_is_shrunk_to_one_that_the_reference_engine_meets(tmp_path):
    def unmet(**options):
        findings = judged(shows_less, clauses=["EVENT", "TOKEN-8"], **options).findings
        return [each for each in findings if each.violation.invariant == EXPECTED]

    cut, shrunk = unmet(reference=None), unmet()
    assert any(len(each.scenario.steps) < len(WRITTEN[each.source].steps) for each in cut)
    assert [each.violation.seen for each in shrunk] == [each.violation.seen for each in cut]
    assert sum(size(each.scenario) for each in shrunk) < sum(size(each.scenario) for each in cut)
    for finding in (*cut, *shrunk):
        assert fails_again(finding, tmp_path, lambda: Altered(shows_less))
        assert replay(finding.scenario, ReferenceAdapter).findings == []


def test_each_failure_has_only_so_many_replays(monkeypatch):
    def starts(most):
        sent = []
        monkeypatch.setattr(shrinking, "MAX_REPLAYS", most)
        found = judged(lambda c, seen: sent.append(c) or stale_flag(c, seen), clauses=["TOKEN-6"])
        return sum(isinstance(each, Start) for each in sent), len(found.findings)

    (unshrunk, failures), (bounded, _), (whole, _) = starts(0), starts(1), starts(80)
    assert unshrunk < bounded <= unshrunk + failures < whole


def test_a_crash_while_shrinking_does_not_cut_the_run_short():
    phases = []

    def crashes(command, seen):
        if phases[-1] == "shrinking" and isinstance(command, Fail):
            raise OSError
        return stale_flag(command, seen)

    verdicts = judged(
        crashes, runs=2, table=False, on_progress=lambda phase, *_: phases.append(phase)
    )
    assert (verdicts.cut_short, verdicts.runs, verdicts.breakdowns) == (None, 2, [])
