"""How often, and after what waits, something is tried again."""

from attrs import evolve, field, frozen, validators

DOUBLING_WAITS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 30.0)


@frozen
class RetryPolicy:
    """`retries` further tries after the first. The last of `waits`, in seconds, repeats.

    With `jitter`, each wait is drawn from between half and all of its length.
    """

    retries: int = field(validator=validators.ge(0))
    waits: tuple[float, ...] = field(
        default=DOUBLING_WAITS,
        validator=validators.deep_iterable(validators.ge(0), validators.min_len(1)),
    )
    jitter: bool = False

    def with_tries(self, tries: int) -> "RetryPolicy":
        """Camunda counts all tries, the first too. There is always one."""
        return evolve(self, retries=max(tries - 1, 0))

    def wait_after(self, failures: int) -> float | None:
        """The wait that follows this many failures, or None once the policy is spent."""
        if failures > self.retries:
            return None
        return self.waits[min(failures, len(self.waits)) - 1]


NO_RETRY = RetryPolicy(0)
DEFAULT_JOB_POLICY = RetryPolicy(2, jitter=True)
