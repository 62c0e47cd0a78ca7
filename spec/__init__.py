"""The contract: its clauses, its six lifecycles, and the scenarios that show it."""

from unstuck.spec.execution import EXECUTION
from unstuck.spec.incident import INCIDENT
from unstuck.spec.instance import INSTANCE
from unstuck.spec.iteration import ITERATION
from unstuck.spec.job import JOB
from unstuck.spec.track import TRACK

__all__ = ["EDGES", "EXECUTION", "INCIDENT", "INSTANCE", "ITERATION", "JOB", "LIFECYCLES", "TRACK"]

LIFECYCLES = {each.name: each for each in (TRACK, INCIDENT, ITERATION, JOB, INSTANCE, EXECUTION)}
EDGES = tuple(edge for lifecycle in LIFECYCLES.values() for edge in lifecycle.edges)
