"""What a model needs in order to run with no set-up: callees, stand-ins, and variables to read."""

from unstuck.analysis.inputs.calls import Calls
from unstuck.analysis.inputs.stand_ins import StandIn, stand_in
from unstuck.analysis.inputs.variables import made_up_variables
from unstuck.invariants.solving import satisfying

__all__ = ["Calls", "StandIn", "made_up_variables", "satisfying", "stand_in"]
