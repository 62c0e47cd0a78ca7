import os

from unstuck.adapters.stored import StoredAdapter
from unstuck.engine import Engine
from unstuck.engine.stores.rows import WaitRow, WorkRow
from unstuck.invariants.kit import Options, conform
from unstuck.invariants.scripted import play
from unstuck.models.scenario import all_scenarios


class Followed(StoredAdapter):
    """After each command, another engine catches up on just what changed, and must agree."""

    def __init__(self, location):
        super().__init__(location)
        self.follower = Engine.open(location)

    def send(self, command):
        observation = super().send(command)
        if self.state is not None:
            followed = self.follower._unit_of_work.read(
                lambda each: each.open(self._instance).state
            )
            assert followed is not self.state
            assert [each.rows for each in followed.tables] == [
                each.rows for each in self.state.tables
            ]
            assert followed.models == self.state.models
            assert self.indexed_tokens() == self.tokens()
        return observation

    def indexed_tokens(self):
        def rows(transaction):
            where = [("instance", "=", self._instance)]
            return [
                it for kind in (WaitRow, WorkRow) for it in transaction.store.select(kind, where)
            ]

        return sorted((row.number, row.node) for row in self.follower._unit_of_work.read(rows))

    def tokens(self):
        """All that is at a node, but a dead letter and the whole of a sound iterated activity."""
        state, found = self.state, []
        for each in state.executions.rows.values():
            held = state.incidents.rows.get(each.incident)
            if held.state != "dead_lettered" if held else each.id not in state.iteration_sets.rows:
                found += [(each.id, each.node)] if each.node else []
        return sorted(found)

    def close(self):
        self.follower.close()
        super().close()


def test_every_scenario_passes_on_every_store(location):
    kind = Followed if location.endswith(".db") else StoredAdapter
    with kind(location) as adapter:
        greeting = adapter.hello()
        results = [play(scenario, adapter, greeting) for scenario in all_scenarios()]
    assert len(results) > 100
    assert {
        each.scenario.id: f"{each.outcome}: {each.failure or each.lacking}"
        for each in results
        if each.outcome != "passed"
    } == {}


def test_the_whole_kit_finds_nothing_on_any_store(location):
    # On a database the coverage table takes minutes.
    table = location == ":memory:" or os.environ.get("UNSTUCK_PROFILE") == "deep"
    verdicts = conform(lambda: StoredAdapter(location), Options(level="chosen", table=table))
    assert [line for each in verdicts.findings for line in each.lines()] == []
    assert verdicts.saw_incident
