"""What must hold of the core's insides, after each command of each scenario."""

from msgspec.structs import fields

from support.altered import Altered
from unstuck.engine.core.checkpoint import Checkpoint
from unstuck.engine.core.state import TABLES
from unstuck.invariants.scripted import play
from unstuck.models.commands import Restart, Start
from unstuck.models.scenario import all_scenarios

# The RAISE-16 ones spin for 10,000 turns.
SCENARIOS = [each for each in all_scenarios() if "RAISE-16" not in each.clauses]


def after_each_command(look, scenarios):
    def alter(command, observation):
        look(adapter.engine, command, observation)
        return observation

    for scenario in scenarios:
        adapter = Altered(alter)
        play(scenario, adapter, adapter.hello())


def restarts(scenario):
    return any(
        isinstance(getattr(step.action, "command", None), Restart) for step in scenario.steps
    )


def records(state):
    return {name: table.rows for name, table in zip(TABLES, state.tables, strict=True)}


def test_the_reported_changes_alone_rebuild_every_field_of_every_record():
    stored, exercised, writer = {}, set(), Checkpoint()

    def store_and_load(engine, command, observation):
        nonlocal writer
        if isinstance(command, Start):
            stored.clear()
            writer = Checkpoint()
        stored.update(writer.changes(engine.state))
        kept = [(key, data) for key, data in stored.items() if data is not None]
        assert records(Checkpoint().load(kept, engine.library)) == records(engine.state)
        exercised.update(
            (name, field.name)
            for name, rows in records(engine.state).items()
            for record in rows.values()
            for field in fields(type(record))
            if getattr(record, field.name) != field.default
        )

    # This takes the changes that the adapter's own restart would need.
    after_each_command(store_and_load, [each for each in SCENARIOS if not restarts(each)])
    # A field that never left its default could be dropped unnoticed.
    declared = {(name, field.name) for name, kind in TABLES.items() for field in fields(kind)}
    # No command of the protocol gives work a new key, so the checkpoint's own tests store that.
    # Only a dialect's settings fill the ledger's two, and its tests restart after each command.
    unused = {
        ("summaries", "id"),
        ("executions", "generation"),
        ("executions", "retired_keys"),
        ("ledger", "live"),
        ("ledger", "inner"),
    }
    assert declared - exercised == unused


def test_no_record_outlives_what_it_hangs_on():
    def look(engine, command, observation):
        state = engine.state
        for table in (state.instances, state.jobs, state.iteration_sets, state.arrivals):
            assert table.rows.keys() <= state.executions.rows.keys()
        for table in (state.deadlines, state.subscriptions, state.ledger):
            assert table.groups.keys() <= state.executions.rows.keys()
        for table in (state.iterations, state.unassessed):
            assert table.groups.keys() <= state.iteration_sets.rows.keys()
        assert state.models.keys() == state.instances.rows.keys()
        for execution in state.executions.rows.values():
            if execution.parent:
                assert state.executions.rows[execution.parent].phase != "entering"

    after_each_command(look, SCENARIOS)
