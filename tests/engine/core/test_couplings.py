"""The couplings are what runs: without any one row, or with its guard negated, a scenario fails."""

from collections import defaultdict
from functools import cache

import pytest
from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import machines
from unstuck.invariants.scripted import play
from unstuck.models.commands import Corrupt, Start
from unstuck.models.scenario import all_scenarios
from unstuck.spec import EXECUTION, LIFECYCLES, TRACK
from unstuck.spec.couplings import COUPLINGS

# The RAISE-16 ones spin for 10,000 turns.
SCENARIOS = [each for each in all_scenarios() if "RAISE-16" not in each.clauses]


class Watched(ReferenceAdapter):
    """It also insists on what no observation shows: that an execution's machines agree."""

    def send(self, command):
        if isinstance(command, Start):
            self.machines = defaultdict(dict)
        observation = super().send(command)
        for edge, instance, execution in (move for step in self._steps for move in step.trace):
            self.triggers.add((edge.lifecycle, edge.trigger))
            states = self.machines[execution.id]
            if edge is TRACK.beginning:
                assert states["track"] in TRACK.final, "a second track began beside the first"
            states[edge.lifecycle] = edge.target
            if not execution.node:
                states["instance"] = instance.state
            if edge.trigger == "go_on":  # Its track is the next execution's now.
                states.pop("track", None)
        for states in self.machines.values() if not isinstance(command, Corrupt) else ():
            if states["execution"] in EXECUTION.final:
                assert all(state in LIFECYCLES[name].final for name, state in states.items())
            elif states.get("incident") == "dead_lettered":
                assert states.get("iteration", "dead_lettered") == "dead_lettered"
        return observation


def played(scenario):
    engine = Watched()
    engine.triggers = set()
    return play(scenario, engine, engine.hello()).outcome, engine.triggers


@cache
def scenarios_by_trigger():
    found = defaultdict(list)
    for scenario in SCENARIOS:
        outcome, triggers = played(scenario)
        assert outcome == "passed", scenario.id
        for trigger in triggers:
            found[trigger].append(scenario)
    return found


def breaks_a_scenario(monkeypatch, row, *replacements):
    lifecycle, trigger = row.on
    scenarios = scenarios_by_trigger()[lifecycle.name, trigger]
    rows = list(machines.COUPLED[lifecycle][trigger])
    at = rows.index(row)
    rows[at : at + 1] = replacements
    monkeypatch.setitem(machines.COUPLED[lifecycle], trigger, rows)
    try:
        return any(played(scenario)[0] != "passed" for scenario in scenarios)
    except (AssertionError, KeyError):
        return True


def test_a_row_that_is_put_back_breaks_nothing(monkeypatch):
    row = next(each for each in COUPLINGS if each.name == "ordinal given up")
    assert not breaks_a_scenario(monkeypatch, row, row)


@pytest.mark.parametrize("row", COUPLINGS, ids=lambda row: row.name)
def test_no_row_can_be_deleted(monkeypatch, row):
    assert breaks_a_scenario(monkeypatch, row)


@pytest.mark.parametrize("row", [each for each in COUPLINGS if each.when], ids=lambda row: row.name)
def test_no_guard_can_be_negated(monkeypatch, row):
    assert breaks_a_scenario(monkeypatch, row, evolve(row, when=lambda it: not row.when(it)))
