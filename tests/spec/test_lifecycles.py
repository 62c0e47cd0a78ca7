import itertools

import pytest
from transitions import MachineError

from unstuck.spec import EDGES, INCIDENT, LIFECYCLES
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.couplings import COUPLINGS
from unstuck.spec.incident import FACTS
from unstuck.spec.lifecycle import BEGIN, ImpossibleStateError, Lifecycle

each_lifecycle = pytest.mark.parametrize("lifecycle", LIFECYCLES.values(), ids=LIFECYCLES)


@each_lifecycle
def test_the_table_and_the_live_machine_agree_on_every_pair(lifecycle):
    machine = lifecycle.machine
    for state, trigger in itertools.product(machine.states, machine.events):
        machine.set_state(state)
        try:
            machine.trigger(trigger)
        except MachineError:
            with pytest.raises(ImpossibleStateError):
                lifecycle.table[state, trigger]
        else:
            assert lifecycle.table[state, trigger].target == machine.state


@each_lifecycle
def test_every_state_is_reachable_and_can_end(lifecycle):
    def reachable(state):
        found = {state}
        for _ in lifecycle.states:
            found |= {edge.target for edge in lifecycle.edges if edge.source in found}
        return found

    assert reachable(lifecycle.initial) == set(lifecycle.states)
    assert all(reachable(state) & lifecycle.final for state in lifecycle.states)


def test_a_clause_licenses_every_edge_and_coupling():
    assert [each for each in (*EDGES, *COUPLINGS) if each.clause not in CLAUSES] == []


def test_couplings_name_real_triggers():
    triggers = {(edge.lifecycle, edge.trigger) for edge in EDGES}
    triggers |= {(name, BEGIN) for name in LIFECYCLES}
    assert {(end[0].name, end[1]) for row in COUPLINGS for end in (row.on, row.then)} <= triggers
    assert len({each.name for each in COUPLINGS}) == len(COUPLINGS)


def test_each_incident_state_has_its_fact():
    assert FACTS.keys() == INCIDENT.states.keys()


@pytest.mark.parametrize(
    "edges",
    [
        [("opn", "close", "closed", "ACT-3")],
        [("open", "close", "clsed", "ACT-3")],
        [("open", "close", "closed", "ACT-3"), ("open", "close", "open", "ACT-3")],
    ],
)
def test_a_misspelt_state_or_a_doubled_edge_is_refused(edges):
    with pytest.raises(ValueError, match="bad edge"):
        Lifecycle("door", "", {"open": "", "closed": ""}, edges)
