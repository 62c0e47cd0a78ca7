"""The exhaustive search: every order of actions on a real engine, within stated bounds."""

from unstuck.invariants.exhaustive.result import Bounds, SearchResult
from unstuck.invariants.exhaustive.search import explore

__all__ = ["Bounds", "SearchResult", "explore"]
