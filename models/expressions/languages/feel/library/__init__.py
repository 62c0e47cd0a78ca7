"""FEEL's built-in functions. Each module adds those of one subject to the table."""

from unstuck.models.expressions.languages.feel.library import (
    contexts,
    dates,
    lists,
    logic,
    numeric,
    ranges,
    text,
)
from unstuck.models.expressions.languages.feel.library.table import FUNCTIONS, invoke

__all__ = [
    "FUNCTIONS",
    "contexts",
    "dates",
    "invoke",
    "lists",
    "logic",
    "numeric",
    "ranges",
    "text",
]
