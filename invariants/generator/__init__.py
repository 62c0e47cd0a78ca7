"""Small models, dense in what can happen around an incident.

`features.py` names the blocks and their features, `plan.py` lays a tree of them out as processes,
and `drawing.py` draws such trees at random.
"""

from unstuck.invariants.generator.drawing import can_run_a_model, fits, plans, random_plan
from unstuck.invariants.generator.plan import Plan

__all__ = ["Plan", "can_run_a_model", "fits", "plans", "random_plan"]
