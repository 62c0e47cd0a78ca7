"""However the charge fails, the bank sees it once. Run this with `pytest`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import bank
import handlers
from hypothesis.stateful import invariant

from unstuck.analysis.testing import HandlerMachine

HERE = Path(__file__).parent


class Payment(HandlerMachine):
    models = (HERE / "payment.bpmn",)
    policies = HERE / "policies.yaml"
    rules_file = HERE / "rules.yaml"
    variables = {"amount": 42, "currency": "EUR"}  # noqa: RUF012

    def __init__(self):
        super().__init__()
        self.charges = TemporaryDirectory()
        bank.CHARGES = Path(self.charges.name)

    def register(self, engine):
        handlers.register(engine)

    def teardown(self):
        super().teardown()
        self.charges.cleanup()

    @invariant()
    def the_bank_saw_one_charge(self):
        charges = len(list(bank.CHARGES.iterdir()))
        assert charges == 1 if self.instance.status == "completed" else charges <= 1


TestPayment = Payment.TestCase
