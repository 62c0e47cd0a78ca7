"""A pretend bank. It keeps a file for each charge, and is down while the file `outage` exists."""

from pathlib import Path

CHARGES = Path("charges")


class UnknownCurrencyError(Exception):
    pass


def charge(amount: float, currency: str, key: str) -> str:
    """An idempotency key is charged once, however often it is sent."""
    if currency not in ("EUR", "USD"):
        raise UnknownCurrencyError(currency)
    CHARGES.mkdir(exist_ok=True)
    if not (CHARGES / key).exists():
        (CHARGES / key).write_text(f"{amount} {currency}\n")
    if Path("outage").exists():
        # The worst kind of failure: the money has moved, and the caller cannot know.
        raise TimeoutError("the bank did not answer")
    return f"R-{key[:8]}"
