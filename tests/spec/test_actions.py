"""The actions that the contract's page prints are what the engine does."""

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.invariants.scripted import play
from unstuck.models.commands import OP_NAMES, OPS
from unstuck.models.scenario import all_scenarios
from unstuck.spec import INCIDENT, JOB
from unstuck.spec.actions import ACTIONS

BY_OP = {action.op: action for action in ACTIONS}


def test_every_command_that_changes_an_instance_is_an_action():
    assert OPS.keys() - BY_OP.keys() == {"hello", "load", "start", "query", "corrupt"}
    assert all(action.edges for action in ACTIONS if action.lifecycle)


def state_aimed_at(action, command, state):
    if action.lifecycle is JOB:
        return next(
            (job.state for job in state.jobs.rows.values() if job.work == command.work), None
        )
    if action.lifecycle is INCIDENT:
        named = {f"i{each.id}": each.state for each in state.incidents.rows.values()}
        return named.get(command.incident)
    return state.top.state


def test_an_action_is_accepted_where_its_guard_holds_and_takes_its_edge_first():
    taken, provisos = set(), set()

    class Watched(ReferenceAdapter):
        def send(self, command):
            action = BY_OP.get(OP_NAMES[type(command)])
            if not (action and action.lifecycle):
                return super().send(command)
            enabled = state_aimed_at(action, command, self.state) in action.enabled_in
            observation = super().send(command)
            if observation.rejected is None:
                assert enabled
                assert self.edges[0] in action.edges
                taken.add((action.op, self.edges[0].trigger))
            elif enabled:
                provisos.add(action.op)
            return observation

    for scenario in all_scenarios():
        engine = Watched()
        play(scenario, engine, engine.hello())
    assert taken == {(action.op, each) for action in ACTIONS for each in action.triggers}
    assert provisos == {action.op for action in ACTIONS if action.lifecycle and action.provided}
