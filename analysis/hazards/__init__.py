"""What can be read from a model without running it, and will hurt in production."""

from unstuck.analysis.hazards import calls, endings, errors, messages, retries, variables
from unstuck.analysis.hazards.locations import locations
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.analysis.proof.control_flow import ControlFlow

__all__ = ["Suspicion", "suspicions"]

_RULES = (
    endings.never_ends,
    retries.retries_outlast_timer,
    retries.retries_multiply,
    retries.no_back_off,
    errors.uncaught_error,
    calls.retry_repeats_work,
    messages.reply_before_subscription,
)
_RULES_OF_DATA = variables.data_race, variables.misspelt_variable, variables.unset_variable


def suspicions(flow: ControlFlow, *, called: bool = False) -> list[Suspicion]:
    """In a process and all that it calls. If it is `called`, its errors are for its caller."""
    everywhere = list(locations(flow.case))
    rules = (each for each in _RULES if not (called and each is errors.uncaught_error))
    found = [each for rule in rules for each in rule(flow.case, everywhere)]
    return found + [each for rule in _RULES_OF_DATA for each in rule(flow, everywhere)]
