"""The engine: a pure core that composes the lifecycles, and the durable runtime around it.

The names here are imported when they are first used, so that using the core alone stays cheap.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unstuck.engine.core import RefusedError
    from unstuck.engine.runtime.catalog import MissingFunctionError
    from unstuck.engine.runtime.clock import Clock, ManualClock
    from unstuck.engine.runtime.engine import AsyncEngine, Engine
    from unstuck.engine.runtime.facts import Subscriber
    from unstuck.engine.runtime.handlers import BpmnError, DoNotRetry, Job, RetryAfter
    from unstuck.engine.runtime.names import AlreadyStartedError, NotFoundError
    from unstuck.engine.runtime.policies import Breaker, Exponential, Policies, Policy, PolicyError
    from unstuck.engine.runtime.policy_file import read_policies
    from unstuck.engine.runtime.records import (
        Act,
        Attempt,
        BulkResult,
        BulkRetry,
        Deployment,
        Fact,
        FailedTry,
        History,
        Incident,
        IncidentFact,
        IncidentGroup,
        IncidentStory,
        Instance,
        InstanceFact,
        InstanceStory,
        JobType,
        NodeCount,
        Notice,
        Occurrence,
        Status,
        Visit,
        Work,
        WorkerStatus,
        WorkFact,
        to_json,
    )
    from unstuck.engine.stores.errors import DamagedError, StoreError, UnavailableError
    from unstuck.models.process import ModelError
    from unstuck.models.values import UnstorableError

__all__ = [
    "Act",
    "AlreadyStartedError",
    "AsyncEngine",
    "Attempt",
    "BpmnError",
    "Breaker",
    "BulkResult",
    "BulkRetry",
    "Clock",
    "DamagedError",
    "Deployment",
    "DoNotRetry",
    "Engine",
    "Exponential",
    "Fact",
    "FailedTry",
    "History",
    "Incident",
    "IncidentFact",
    "IncidentGroup",
    "IncidentStory",
    "Instance",
    "InstanceFact",
    "InstanceStory",
    "Job",
    "JobType",
    "ManualClock",
    "MissingFunctionError",
    "ModelError",
    "NodeCount",
    "NotFoundError",
    "Notice",
    "Occurrence",
    "Policies",
    "Policy",
    "PolicyError",
    "RefusedError",
    "RetryAfter",
    "Status",
    "StoreError",
    "Subscriber",
    "UnavailableError",
    "UnstorableError",
    "Visit",
    "Work",
    "WorkFact",
    "WorkerStatus",
    "read_policies",
    "to_json",
]

# Where those names live, the cheapest to import first.
_HOMES = (
    "unstuck.engine.core",
    "unstuck.engine.stores.errors",
    "unstuck.models.process",
    "unstuck.models.values",
    "unstuck.engine.runtime.records",
    "unstuck.engine.runtime.clock",
    "unstuck.engine.runtime.names",
    "unstuck.engine.runtime.facts",
    "unstuck.engine.runtime.handlers",
    "unstuck.engine.runtime.policies",
    "unstuck.engine.runtime.catalog",
    "unstuck.engine.runtime.engine",
    "unstuck.engine.runtime.policy_file",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(home), name, None)) is not None:
                globals()[name] = found
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
