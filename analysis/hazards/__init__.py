"""What in a model will hurt in production, though the engine does all that it should."""

from unstuck.analysis.hazards.finder import find_hazards
from unstuck.analysis.hazards.hazard import Hazard

__all__ = ["Hazard", "find_hazards"]
