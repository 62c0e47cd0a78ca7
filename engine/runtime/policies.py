"""Policies: how work is retried, timed and limited, and which setting wins.

Each setting is decided on its own, by the first of these that gives it: the activity's policy, the
job type's, the model, the engine-wide policy, and the built-in default.
"""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal, TypeAlias

from attrs import asdict, evolve, field, fields_dict, frozen
from attrs.converters import optional

from unstuck.engine.runtime.hours import Hours
from unstuck.models.elements import Activity, Task
from unstuck.models.policies import DEFAULT_JOB_POLICY, NO_RETRY, RetryPolicy
from unstuck.models.times import parse_duration

DEFAULT_TIMEOUT = 300.0
LIMITS = ("concurrency", "rate", "breaker")
OF_A_JOB_TYPE = (*LIMITS, "dependency")
# What stands before a dependency's name, wherever a job type's could.
DEPENDENCY = "dependency:"

Duration: TypeAlias = float | str | timedelta

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400}
_AMOUNT = r"([0-9]+(?:\.[0-9]+)?) *"
_MAX_WAITS = 1_000
_ONCE = evolve(DEFAULT_JOB_POLICY, retries=0)


class PolicyError(ValueError):
    """A policy that makes no sense. From a file, the message names the line."""


def seconds(value: Duration) -> float:
    """A duration: a number of seconds, a `timedelta`, or text such as `30s`, `5m` or `PT5M`."""
    length = math.nan
    if isinstance(value, timedelta):
        length = value.total_seconds()
    elif type(value) in (int, float):
        length = float(value)
    elif isinstance(value, str):
        if short := re.fullmatch(f"{_AMOUNT}(ms|s|m|h|d)?", value.strip()):
            length = float(short[1]) * _UNITS[short[2] or "s"]
        else:
            try:
                length = parse_duration(value)
            except ValueError:
                length = math.nan
    if not 0 <= length <= 1e10:
        raise PolicyError(f"{value!r} is not a duration, such as 30s, 5m or PT1H")
    return length


def positive_seconds(value: Duration) -> float:
    if (length := seconds(value)) == 0:
        raise PolicyError("this duration must be more than 0")
    return length


def per_second(value: float | str) -> float:
    """A rate: a number per second, or text such as `10/s` or `100/m`."""
    rate = float(value) if type(value) in (int, float) else math.nan
    if isinstance(value, str) and (parts := re.fullmatch(f"{_AMOUNT}(?:/ *(s|m|h|d))?", value)):
        rate = float(parts[1]) / _UNITS[parts[2] or "s"]
    if not 0 < rate < math.inf:
        raise PolicyError(f"{value!r} is not a rate, such as 10/s or 100/m")
    if rate < 1e-9:
        raise PolicyError(f"the rate {value!r} is too low: nothing would ever be done")
    return rate


def _count(value: int) -> int:
    if type(value) is not int or value < 1:
        raise PolicyError(f"{value!r} is not a whole number of 1 or more")
    return value


def _factor(value: float) -> float:
    if type(value) not in (int, float) or not value >= 1:
        raise PolicyError(f"{value!r} is not a factor of 1 or more")
    return value


def _flag(value: bool) -> bool:
    if not isinstance(value, bool):
        raise PolicyError(f"{value!r} is not true or false")
    return value


def _unknown_outcome(value: Literal["retry", "operator"]) -> str:
    if value not in ("retry", "operator"):
        raise PolicyError(f"{value!r} is not retry or operator")
    return value


@frozen
class Exponential:
    """Waits that start at `first`, and grow by `factor` up to `max`."""

    first: float = field(default=0.5, converter=positive_seconds)
    factor: float = field(default=2, converter=_factor)
    max: float = field(default=30, converter=positive_seconds)


@frozen
class Breaker:
    """It opens after so many `failures` in a row, and then lets one probe through per `cooldown`.

    Once a probe succeeds, each `stage` admits twice as much work as the one before.
    """

    failures: int = field(default=5, converter=_count)
    cooldown: float = field(default=30, converter=positive_seconds)
    stage: float = field(default=2, converter=positive_seconds)


def _listed_waits(value: Duration | Iterable[Duration]) -> tuple[float, ...]:
    listed: Any = value if isinstance(value, (list, tuple)) else [value]
    return tuple(map(seconds, listed))


def _waits(value: Duration | Iterable[Duration] | Exponential) -> tuple[float, ...]:
    if not isinstance(value, Exponential):
        if not (listed := _listed_waits(value)):
            raise PolicyError("a list of waits needs at least one")
        return listed
    waits = [min(value.first, value.max)]
    while waits[-1] < value.max and value.factor > 1 and len(waits) < _MAX_WAITS:
        waits.append(min(waits[-1] * value.factor, value.max))
    return tuple(waits)


def _incident_retries(value: Duration | Iterable[Duration] | RetryPolicy) -> RetryPolicy:
    if isinstance(value, RetryPolicy):
        return value
    waits = _listed_waits(value)
    return RetryPolicy(len(waits), waits) if waits else NO_RETRY


def _error_names(value: str | type | Iterable[str | type]) -> frozenset[str]:
    listed: Any = value if isinstance(value, (list, tuple, set, frozenset)) else [value]
    if not all(isinstance(each, (str, type)) for each in listed):
        raise PolicyError(f"{value!r} is not a list of exceptions' names")
    return frozenset(each if isinstance(each, str) else _full_name(each) for each in listed)


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _breaker(value: Breaker) -> Breaker:
    if not isinstance(value, Breaker):
        raise PolicyError("a breaker has failures, cooldown and stage")
    return value


def _hours(value: str | Hours) -> Hours:
    try:
        return value if isinstance(value, Hours) else Hours.parse(str(value))
    except ValueError as error:
        raise PolicyError(str(error)) from None


def _name(value: str) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= 200 or not value.isprintable():
        raise PolicyError(f"{value!r} is not a name")
    return value


@frozen(kw_only=True)
class Policy:
    """What is None is left to the next policy in the order. docs/reference/policies.md has each."""

    attempts: int | None = field(default=None, converter=optional(_count))
    backoff: tuple[float, ...] | None = field(default=None, converter=optional(_waits))
    jitter: bool | None = field(default=None, converter=optional(_flag))
    timeout: float | None = field(default=None, converter=optional(positive_seconds))
    retry_on: frozenset[str] | None = field(default=None, converter=optional(_error_names))
    never_retry_on: frozenset[str] | None = field(default=None, converter=optional(_error_names))
    unknown_outcome: str | None = field(default=None, converter=optional(_unknown_outcome))
    incident_retries: RetryPolicy | None = field(
        default=None, converter=optional(_incident_retries)
    )
    retry_hours: Hours | None = field(default=None, converter=optional(_hours))
    dependency: str | None = field(default=None, converter=optional(_name))
    concurrency: int | None = field(default=None, converter=optional(_count))
    rate: float | None = field(default=None, converter=optional(per_second))
    breaker: Breaker | None = field(default=None, converter=optional(_breaker))

    def over(self, other: "Policy") -> "Policy":
        given = asdict(self, recurse=False, filter=lambda _, value: value is not None)
        return evolve(other, **given) if given else other

    def gives(self, settings: Iterable[str]) -> list[str]:
        return [name for name in settings if getattr(self, name) is not None]

    def retries(self, error: BaseException) -> bool:
        """An exception goes by its own name or a base class's, with or without the module."""
        if self.retry_on is None and self.never_retry_on is None:
            return True
        names = {name for kind in type(error).__mro__ for name in (kind.__name__, _full_name(kind))}
        if names & (self.never_retry_on or frozenset()):
            return False
        return self.retry_on is None or bool(names & self.retry_on)

    def applied_to(self, policy: RetryPolicy) -> RetryPolicy:
        if self.attempts is None and self.backoff is None and self.jitter is None:
            return policy
        return RetryPolicy(
            policy.retries if self.attempts is None else self.attempts - 1,
            self.backoff or policy.waits,
            policy.jitter if self.jitter is None else self.jitter,
        )


UNSET = Policy()
NOT_LIMITS = tuple(name for name in fields_dict(Policy) if name not in LIMITS)
# For each job type that has any: the throttles that its work must pass, with their policies.
Limits: TypeAlias = dict[str, dict[str, Policy]]


@frozen(kw_only=True)
class Policies:
    """An activity goes by `process/node`, or by `node` in any process."""

    defaults: Policy = UNSET
    job_types: Mapping[str, Policy] = field(factory=dict)
    activities: Mapping[str, Policy] = field(factory=dict)
    dependencies: Mapping[str, Policy] = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        for name, policy in self.activities.items():
            for setting in policy.gives(OF_A_JOB_TYPE):
                raise PolicyError(f"{name}: {setting} belongs to a job type")
        for name, policy in self.dependencies.items():
            for setting in policy.gives(NOT_LIMITS):
                raise PolicyError(f"{name}: {setting} belongs to a job type")

    def over_job_types(self, others: Mapping[str, Policy]) -> "Policies":
        merged = {name: self.job_types.get(name, UNSET).over(each) for name, each in others.items()}
        return evolve(self, job_types={**self.job_types, **merged})

    def limits_of(self, handlers: Iterable[str]) -> Limits:
        limits: Limits = {}
        for name in handlers:
            policy = self.job_types.get(name, UNSET).over(self.defaults)
            if policy.gives(LIMITS):
                limits[name] = {name: policy}
            if (shared := policy.dependency) is not None:
                if shared not in self.dependencies:
                    raise PolicyError(f"{name}: the policies have no dependency {shared!r}")
                limits.setdefault(name, {})[DEPENDENCY + shared] = self.dependencies[shared]
        return limits

    def rules(self, process: str, node: Activity, handler: str | None) -> "EffectivePolicy":
        own = self.job_types.get(handler or "", UNSET)
        for name in (node.id, f"{process}/{node.id}"):
            own = self.activities.get(name, UNSET).over(own)
        return EffectivePolicy(
            node, getattr(node, "mode", None), own, self.defaults, own.over(self.defaults)
        )


@frozen(slots=False)
class EffectivePolicy:
    """All that applies to one activity. The model ranks between `own` and `defaults`."""

    node: Activity
    mode: str | None  # if it is a task
    own: Policy
    defaults: Policy
    merged: Policy
    _known: dict[int, RetryPolicy] = field(factory=dict, init=False)

    @cached_property
    def timeout(self) -> float:
        return self.merged.timeout or DEFAULT_TIMEOUT

    def policy_on_request(self, job_policy: RetryPolicy) -> RetryPolicy:
        """An in-process task that asks for a retry, and has no policy, gets a job's attempts."""
        is_unset = self.merged.attempts is None and not self.incident_policy.retries
        return DEFAULT_JOB_POLICY if self.mode == "in_process" and is_unset else job_policy

    def job_policy(self, of_model: RetryPolicy) -> RetryPolicy:
        """Given what the model alone would do, in which only the count can vary."""
        if (policy := self._known.get(of_model.retries)) is None:
            policy = self._known[of_model.retries] = self._job_policy(of_model)
        return policy

    def _job_policy(self, of_model: RetryPolicy) -> RetryPolicy:
        """Only a job is retried without an incident."""
        task = self.node
        if not isinstance(task, Task) or task.mode != "job":
            return NO_RETRY
        policy = of_model
        # A model that gives only a count has the built-in waits, which say nothing of its wishes.
        if of_model.waits == DEFAULT_JOB_POLICY.waits and of_model.jitter:
            policy = self.defaults.applied_to(of_model)
        if policy is not of_model and (task.job_policy or task.executions):
            policy = evolve(policy, retries=of_model.retries)
        return self.own.applied_to(policy)

    @cached_property
    def incident_policy(self) -> RetryPolicy:
        """An in-process task has no job retry, so its `attempts` are its incident's."""
        if self.own.incident_retries is not None:
            return self.own.incident_retries
        policy = self.node.incident_policy or self.defaults.incident_retries
        if self.mode != "in_process":
            return policy or NO_RETRY
        return self.own.applied_to(policy or self.defaults.applied_to(_ONCE))
