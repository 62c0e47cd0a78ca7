"""An expression, and the ways to make one."""

import typing
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, TypeAlias

from attrs import evolve, field, frozen

from unstuck.models.expressions.errors import ExpressionError, ExpressionSyntaxError
from unstuck.models.expressions.limits import MAX_LENGTH, MAX_NESTING
from unstuck.models.expressions.scope import NOTHING_OUTSIDE, Budget, Code, Outside, Scope
from unstuck.models.expressions.tree import CallOut, Literal, Tree, depth, free_names, rewrite
from unstuck.models.values import UnstorableError, Value, freeze

Language: TypeAlias = typing.Literal["feel", "juel", "xpath", "literal", "script"]


@frozen(slots=False)
class Expression:
    """`text` is the source: FEEL's without its `=`, JUEL's whole template, a script's name."""

    language: Language
    text: str = field(eq=False)
    tree: Tree = field(repr=False)

    def evaluate(
        self,
        variables: Mapping[str, Value],
        outside: Outside = NOTHING_OUTSIDE,
        budget: Budget | None = None,
    ) -> Value:
        """The value, frozen. Dates and durations leave as ISO 8601 text."""
        if isinstance(self.tree, Literal):
            return self.tree.value
        budget = budget or Budget()
        try:
            value: Value = self._code(Scope(variables, outside, budget))
        except ExpressionError as error:
            raise ExpressionError(error.problem, str(self)) from error.__cause__
        except UnstorableError as error:
            raise ExpressionError(
                f"the result cannot be stored: {error.problem}", str(self)
            ) from None
        except OverflowError:
            raise ExpressionError("a number, date or duration is out of range", str(self)) from None
        except RecursionError:
            raise ExpressionError("its values or calls nest too deeply", str(self)) from None
        return value

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names of the variables that it may read."""
        return frozenset(free_names(self.tree))

    @property
    def constant(self) -> bool:
        return isinstance(self.tree, Literal)

    def __str__(self) -> str:
        return f"={self.text}" if self.language == "feel" else self.text

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code is left behind: closures do not pickle.
        return Expression, (self.language, self.text, self.tree)

    @cached_property
    def _code(self) -> Code:
        # A script is one call-out, or the variable standing in for it. JUEL has both.
        language = "juel" if self.language in ("script", "literal") else self.language
        code: Code = _part_of(language, "evaluation").compile_expression(self.tree)
        return code


def feel(text: str) -> Expression:
    """FEEL as Camunda 8 evaluates it, without the leading `=`."""
    return _read("feel", text)


def juel(text: str) -> Expression:
    """A JUEL template: text with `${...}` or `#{...}` parts. One part alone keeps its type."""
    return _read("juel", text)


def xpath(text: str) -> Expression:
    """The XPath that conditions in standard BPMN use."""
    return _read("xpath", text)


def literal(value: object) -> Expression:
    tree = Literal(freeze(value))
    return Expression("literal", value if isinstance(value, str) else tree.json, tree)


def script(name: str) -> Expression:
    """A script. It is never executed: its value is that of the function registered as `name`."""
    return Expression("script", name, CallOut(name))


def parse(text: str) -> Expression:
    """FEEL if it starts with `=`, JUEL if it holds `${` or `#{`, and otherwise plain text."""
    trimmed = text.strip()
    if trimmed.startswith("="):
        return feel(trimmed[1:].lstrip())
    if is_juel(text):
        return juel(trimmed)
    try:
        return literal(text)
    except UnstorableError as error:
        raise ExpressionSyntaxError(error.problem, text) from None


def is_juel(text: str) -> bool:
    return "${" in text or "#{" in text


def substitute(expression: Expression, replacement: Callable[[CallOut], Tree | None]) -> Expression:
    """The expression with its outermost call-outs replaced. It keeps its text, for messages."""
    tree = rewrite(
        expression.tree, lambda node: replacement(node) if isinstance(node, CallOut) else None
    )
    return expression if tree == expression.tree else evolve(expression, tree=tree)


@lru_cache(maxsize=4096)
def _read(language: Language, text: str) -> Expression:
    if len(text) > MAX_LENGTH:
        raise ExpressionSyntaxError(
            f"it is longer than {MAX_LENGTH:,} characters", text, MAX_LENGTH
        )
    tree: Tree = _part_of(language, "syntax").parse(text)
    if depth(tree) > MAX_NESTING:
        raise ExpressionSyntaxError(f"it nests more than {MAX_NESTING} deep", text)
    return Expression(language, text, tree)


def _part_of(language: str, part: str) -> Any:
    """A language is loaded when it is first used, which keeps importing models cheap."""
    return import_module(f"{__package__}.languages.{language}.{part}")
