"""Retry policies, as each dialect writes them."""

import math
import re

from unstuck.models.bpmn.document import Tag
from unstuck.models.policies import RetryPolicy
from unstuck.models.times import parse_duration

_TIME_CYCLE = "camunda:failedJobRetryTimeCycle"


def time_cycle_policy(activity: Tag) -> RetryPolicy | None:
    """Camunda 7's: `R3/PT5M` is 3 tries in all, and a list of n waits is n + 1.

    That of a multi-instance activity's iterations beats the activity's own.
    """
    for tag in (*activity.all("multiInstanceLoopCharacteristics"), activity):
        if text := tag.text_of(_TIME_CYCLE) or tag.get(_TIME_CYCLE):
            cycle = re.fullmatch("R([0-9]{1,9})/(.*)", text)
            if cycle is None:
                return _one_retry_per_wait(tag, text)
            return RetryPolicy(0, (_wait(tag, cycle[2]),)).with_tries(int(cycle[1]))
    return None


def incident_policy(activity: Tag) -> RetryPolicy | None:
    if waits := activity.get("unstuck:incidentRetry"):
        return _one_retry_per_wait(activity, waits)
    return spelt_out_policy(activity, "unstuck:incidentPolicy")


def spelt_out_policy(activity: Tag, kind: str) -> RetryPolicy | None:
    """Any policy at all: `<unstuck:jobPolicy retries="4" waits="1 2.5" jitter="true"/>`."""
    tag = activity.one(kind)
    if tag is None:
        return None
    retries, seconds, jitter = tag.number("retries"), tag.require("waits"), tag.flag("jitter")
    try:
        waits = tuple(map(float, seconds.split()))
        if retries is None or not all(map(math.isfinite, waits)):
            raise ValueError
        return RetryPolicy(retries, waits, jitter)
    except ValueError:
        tag.refuse("needs a number of retries, and waits in seconds with spaces between them")


def _one_retry_per_wait(tag: Tag, text: str) -> RetryPolicy:
    waits = tuple(_wait(tag, wait) for wait in text.split(","))
    return RetryPolicy(len(waits), waits)


def _wait(tag: Tag, text: str) -> float:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        tag.refuse(f"cannot wait {text.strip()!r} between retries: {error}")
    return seconds if seconds >= 0 else tag.refuse(f"cannot wait a negative time, {text!r}")
