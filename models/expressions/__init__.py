"""Expressions in a model: FEEL, JUEL and a little XPath, parsed to one kind of tree."""

from unstuck.models.expressions import tree
from unstuck.models.expressions.errors import ExpressionError, ExpressionSyntaxError
from unstuck.models.expressions.expression import (
    Expression,
    feel,
    is_juel,
    juel,
    literal,
    parse,
    script,
    substitute,
    xpath,
)
from unstuck.models.expressions.neutral import from_json, kit_form, to_json
from unstuck.models.expressions.scope import NOTHING_OUTSIDE, Budget, Outside

__all__ = [
    "NOTHING_OUTSIDE",
    "Budget",
    "Expression",
    "ExpressionError",
    "ExpressionSyntaxError",
    "Outside",
    "feel",
    "from_json",
    "is_juel",
    "juel",
    "kit_form",
    "literal",
    "parse",
    "script",
    "substitute",
    "to_json",
    "tree",
    "xpath",
]
