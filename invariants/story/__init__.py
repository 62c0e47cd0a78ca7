"""A run told in words: its model in a line, what each command changed, and what went wrong."""

from unstuck.invariants.story.contrast import duration
from unstuck.invariants.story.telling import Story, StoryStep, tell

__all__ = ["Story", "StoryStep", "duration", "tell"]
