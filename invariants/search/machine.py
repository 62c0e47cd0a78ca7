"""The Hypothesis state machine, and the search that runs it."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.search.campaign import Campaign, Options
from unstuck.invariants.search.case import Case
from unstuck.invariants.search.driver import Driver
from unstuck.invariants.search.generator import roll_plan
from unstuck.invariants.search.leaves import simplest_plan
from unstuck.invariants.search.report import Report
from unstuck.invariants.search.rng import DIE, seeded


class IncidentMachine(RuleBasedStateMachine):
    """Plays workers, operator, clock and crashes on one model, one instance after another.

    Hypothesis picks among rules evenly, and even walks seldom get as far as the third failure of
    the third iteration. So one rule makes every move, by the run's own weights; `moves.KINDS`
    lists them. Violations are collected on the campaign, so that one search can find several.
    """

    def __init__(self, campaign: Campaign, cases: st.SearchStrategy[Case]) -> None:
        super().__init__()
        self._campaign, self._cases = campaign, cases
        self._driver: Driver | None = None
        self._moves_left = 0

    @initialize(data=st.data())
    def a_model_is_chosen(self, data: st.DataObject) -> None:
        self._campaign.take(data.draw(self._cases))

    @rule(roll=DIE)
    def someone_moves(self, roll: int) -> None:
        if self._driver is None:
            self._driver = self._campaign.start(roll)
            self._moves_left = self._campaign.options.steps
        elif self._moves_left and self._driver.move(roll):
            self._moves_left -= 1
        else:
            self.teardown()

    @invariant()
    def the_contract_holds(self) -> None:
        """The judge has seen every answer. A run in which it found a violation is over."""
        if self._driver and self._driver.run.broken:
            self.teardown()

    def teardown(self) -> None:
        """Faults stop, and the run is played to its end."""
        driver, self._driver = self._driver, None
        if driver:
            driver.settle()
            driver.run.close()
            self._campaign.conclude(driver.run)


def search(adapter: Adapter, case: Case | None = None, *, seed: int = 0, **options: Any) -> Report:
    """Search a case, or else models that are generated within the engine's capabilities.

    The options are those of `Options`. The same seed gives the same commands, so long as the engine
    answers alike. An `AdapterError` from `hello` is the caller's; any later one is in the report.

    The rolls come from the seed and not from Hypothesis's runner, whose choices depend on its
    version and on the constants of whichever modules are loaded.
    """
    campaign, roll = Campaign(adapter, seed, Options(**options)), seeded(seed)
    capabilities = campaign.greeting.capabilities
    if case is None and simplest_plan(capabilities) is None:
        campaign.report.stopped_by = "no_model"
        return campaign.report
    machine = IncidentMachine(campaign, st.nothing())
    while not campaign.finished:
        campaign.take(case or Case.from_plan(roll_plan(roll, capabilities)))
        for _ in range(campaign.options.steps * (10 if case else 2)):
            machine.someone_moves(roll())
            machine.the_contract_holds()
        machine.teardown()
    return campaign.report
