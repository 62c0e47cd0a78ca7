from statistics import median

import pytest
from hypothesis import settings

from support.searching import (
    ForgetsItsFlag,
    IgnoresRetriesOfLaterIterations,
    Outside,
    Shuffling,
    case_of,
)
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.adapter import AdapterError
from unstuck.invariants.judge import INVARIANTS, Judge
from unstuck.invariants.scripted import is_chosen, play
from unstuck.invariants.search import search
from unstuck.invariants.search.run import cause_of
from unstuck.invariants.story import tell
from unstuck.models import commands
from unstuck.models.builder import ProcessBuilder, after, repeat
from unstuck.models.capabilities import needed_by_command
from unstuck.models.elements import Error
from unstuck.models.observation import Loaded
from unstuck.models.scenario import parse_scenario, write_scenario
from unstuck.spec import EDGES


def stories(report):
    found = report.failures + report.breakdowns
    return [str(tell(each.scenario.processes, each.transcript, each.violation)) for each in found]


@pytest.fixture(scope="module")
def report():
    runs = 1500 * max(settings().max_examples // 100, 1)
    return search(ReferenceAdapter(), seed=0, runs=runs, keep_going=True)


def test_the_reference_engine_keeps_the_contract(report):
    assert stories(report) == []
    assert not report.refused_models
    assert report.cut_short is None


def test_every_declared_edge_is_taken(report):
    assert set(report.edges) == set(EDGES)


def test_every_invariant_applies(report):
    applied = {name for name, _ in report.applied}
    assert [each.name for each in INVARIANTS if each.name not in applied] == []


def test_every_command_is_sent_and_some_are_refused(report):
    assert report.commands.keys() == commands.OPS.keys() - {"hello", "load"}
    assert 0 < report.refused < report.steps / 4


def test_a_seed_means_one_run_whatever_the_order_of_lists():
    plain, shuffling, other = Outside(), Shuffling(), Outside()
    for adapter, seed in ((plain, 7), (shuffling, 7), (other, 8)):
        assert stories(search(adapter, seed=seed, runs=60, compare=False)) == []
    assert plain.loads == shuffling.loads
    assert plain.moves == shuffling.moves != other.moves


def test_only_what_the_engine_can_do_is_asked_of_it():
    can = {"task.job", "policy.job", "gateway.parallel", "retry", "clock"}
    adapter = Outside(can)
    search(adapter, runs=60, compare=False)
    assert set().union(*map(needed_by_command, adapter.loads + adapter.commands)) == can


def test_an_engine_that_can_run_nothing_proves_nothing():
    class Refusing(Outside):
        def load(self, command):
            return Loaded("no")

    for adapter in (Outside({"clock"}), Refusing()):
        report = search(adapter)
        assert (report.stopped_by, report.runs, report.applied) == ("no_model", 0, {})


def test_a_fault_is_caught_shrunk_and_told():
    required = {"wanted": lambda clause: not is_chosen(clause)}
    failures = [search(ForgetsItsFlag(), seed=seed, **required).failures[0] for seed in range(5)]
    assert {each.violation.clause for each in failures} <= {"TOKEN-6", "STORE-1"}
    assert max(len(each.transcript) for each in failures) <= 3
    assert median(len(each.scenario.processes[0].nodes) for each in failures) <= 3
    story = str(tell(failures[0].scenario.processes, failures[0].transcript, failures[0].violation))
    assert "The engine crashes and restarts." in story
    assert f"That breaks {failures[0].violation.clause} (required)" in story


def test_a_deep_fault_comes_back_as_a_scenario_that_repeats_it():
    adapter = IgnoresRetriesOfLaterIterations()
    (failure,) = search(adapter, runs=1000).failures
    assert len(failure.transcript) <= 4
    scenario = parse_scenario(write_scenario(failure.scenario))
    judge = Judge(scenario.load, adapter.hello())
    _, *exchanges = play(scenario, adapter, adapter.hello()).transcript
    broken = [violation.clause for each in exchanges for violation in judge.observe(*each)]
    assert failure.violation.clause in broken


def test_keeping_going_collects_one_failure_for_each_wanted_cause():
    def clauses(**options):
        report = search(ForgetsItsFlag(), runs=40, keep_going=True, **options)
        assert report.runs == 40
        return [cause_of(each.violation) for each in report.failures]

    found = clauses(ends_run=lambda clause: False)
    assert len(found) == len(set(found)) > 0
    assert found[0] not in clauses(wanted=lambda clause: clause != found[0][0])


def test_an_adapter_that_breaks_down_is_reported_and_loaded_again():
    class Dying(Outside):
        def send(self, command):
            if isinstance(command, commands.Resolve):
                self.engine = ReferenceAdapter()
                raise AdapterError("it exited")
            return super().send(command)

    report = search(Dying(), keep_going=True)
    assert (report.stopped_by, report.failures) == ("breakdowns", [])
    assert [each.violation.message for each in report.breakdowns] == ["it exited"] * 3
    assert all(each.transcript[-1][1] is None for each in report.breakdowns)
    assert report.cut_short == f"stopped after {report.runs} of 200 runs: the engine gave no answer"


def test_a_fault_in_the_search_itself_is_raised_as_it_is():
    with pytest.raises(ZeroDivisionError):
        search(ReferenceAdapter(), on_progress=lambda report: 1 / 0)


def test_a_time_budget_ends_the_search():
    report = search(ReferenceAdapter(), seconds=0)
    assert (report.stopped_by, report.runs) == ("time", 0)
    assert report.cut_short == "stopped at once: time ran out"


def test_runs_are_steered_to_the_far_ends_of_a_long_line():
    line = ProcessBuilder("line").start()
    for number in range(25):
        line.job(f"task{number}").exclusive(f"gate{number}").otherwise().end(f"out{number}")
        line.at(f"gate{number}").when(f'=answer{number} = "yes" and amount > {number}')
    line.user_task("last").end("done")
    line.boundary("late", after("P30D"), on="last").end("too_late")
    line.boundary("refused", Error("NO"), on="last").end("turned_down")
    case = case_of(line.build())
    report = search(ReferenceAdapter(), case, runs=60)
    assert stories(report) == []
    assert report.reached == case.nodes.keys()


def test_weights_reach_the_last_failure_of_every_iteration():
    class Watching(ReferenceAdapter):
        most = 0

        def send(self, command):
            observation = super().send(command)
            self.most = max(self.most, sum(each.state == "open" for each in observation.incidents))
            return observation

    process = ProcessBuilder("p").start().job("ship", retries=3, loop=repeat(3)).end().build()
    search(adapter := Watching(), case_of(process), runs=100)
    assert adapter.most == 3


def test_tokens_that_multiply_stop_the_run_and_are_named():
    swarm = ProcessBuilder("swarm").start().exclusive("again").parallel("fork")
    for name in ("left", "right"):
        swarm.at("fork").catch(name, after("PT1S")).to("again")
    report = search(ReferenceAdapter(), case_of(swarm.build()))
    assert stories(report) == []
    assert any(hold.message.startswith("tokens multiply") for hold in report.holds)
