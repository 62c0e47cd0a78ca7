"""The order example, run into the troubles that the console is there for."""

from support.cli import ROOT
from unstuck.engine import Policy


def open_shop(engine, down):
    """A handler fails while its job type is in `down`, and `charge` on a negative amount."""
    engine.deploy(ROOT / "examples/order.bpmn")

    def handle(name):
        def handler(job):
            if name in down:
                raise ConnectionError(f"the {name} service does not answer")
            if name == "charge" and job.variables["amount"] < 0:
                raise ValueError("an amount cannot be negative")
            return {"reservation": "r"} if name == "reserve" else None

        engine.task(name, Policy(attempts=1))(handler)

    for name in ("reserve", "release", "charge", "refund", "pack", "book_courier", "apologise"):
        handle(name)


def order(amount=30):
    return {"items": ["tea", "cups"], "amount": amount, "card": "card-secret"}


def acts(engine):
    return [each for each in engine.audit() if each.action != "deploy"]
