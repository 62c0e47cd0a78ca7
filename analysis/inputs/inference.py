"""Works back from the values that an expression should have to those its variables need.

`total > 100` should be true and false, so `total` should be 100, 101 and 99. It is a search
heuristic: a poor guess leaves a branch unreached, which the report says, and misjudges nothing.
"""

import re
from collections import ChainMap
from collections.abc import Sequence
from contextlib import suppress

from attrs import define, evolve

from unstuck.analysis.inputs import functions
from unstuck.analysis.inputs.samples import (
    BOOLEANS,
    NULL,
    NUMBERS,
    OF_KIND,
    around,
    like_and_unlike,
)
from unstuck.analysis.inputs.shapes import ANYTHING, ValueShape, list_of, one_of
from unstuck.invariants.solving import OnlyAClock
from unstuck.models.expressions import Expression, ExpressionError
from unstuck.models.expressions.expression import Language
from unstuck.models.expressions.tree import (
    Binding,
    Call,
    Literal,
    Name,
    Operation,
    Path,
    Tree,
    children,
    free_names,
)
from unstuck.models.values import Value

_RANGES = ("[..]", "[..)", "(..]", "(..)", "is <", "is <=", "is >", "is >=")
_INVERSE = {"+": "-", "-": "+", "*": "/", "/": "*"}


@define
class Inference:
    """Adds to `shapes` what one language's trees need.

    Two unknowns that meet, as in `a = b`, are taken for numbers only when `guessing`: after
    everything else has had its say.
    """

    language: Language
    shapes: ChainMap[str, ValueShape]
    guessing: bool

    def want(self, tree: Tree, shape: ValueShape) -> None:
        match tree:
            case Name(name):
                scope = next((names for names in self.shapes.maps if name in names), None)
                scope = self.shapes.maps[-1] if scope is None else scope
                scope[name] = scope.get(name, ANYTHING) | shape
            case Path(target, name):
                self.want(target, ValueShape(fields={name: shape}))
            case Operation(op, args):
                self._operation(op, args, shape)
            case Call():
                for arg, wanted in functions.needs(self, tree, shape):
                    self.want(arg, wanted)
            case Binding():
                self._binding(tree, shape)
            case _:
                self._each(children(tree), ANYTHING)

    def sample(self, tree: Tree) -> list[Value]:
        """Its value, as a list of one, if enough is known of its variables to work one out."""
        known = {name: self.shapes.get(name, ANYTHING) for name in free_names(tree)}
        if all(shape.is_known for shape in known.values()):
            variables = {name: shape.candidates(name)[0] for name, shape in known.items()}
            with suppress(ExpressionError):
                value = Expression(self.language, "", tree).evaluate(variables, OnlyAClock())
                return [value] if value is not None or not known else []
        return []

    def _each(self, trees: Sequence[Tree], shape: ValueShape) -> None:
        for tree in trees:
            self.want(tree, shape)

    def _operation(self, op: str, args: tuple[Tree, ...], shape: ValueShape) -> None:
        match op, args:
            case "and" | "or" | "not", _:
                self._each(args, BOOLEANS)
            case "if", [condition, *branches]:
                self.want(condition, BOOLEANS)
                self._each(branches, shape)
            case "=" | "!=" | "<" | "<=" | ">" | ">=", [left, right]:
                self._compared(left, right, ordered=op not in ("=", "!="))
            case "between", [subject, *limits]:
                for limit in limits:
                    self._compared(subject, limit, ordered=True)
            case "in", [subject, *tests]:
                for test in tests:
                    self._tested(subject, test)
            case "template", _:
                self._joined(args, shape)
            case "+", _ if self.language == "feel" and self._is_text(Operation(op, args)):
                self._joined(_terms(Operation(op, args)), shape)
            case "+" | "-" | "*" | "/" | "%" | "**", [left, right]:
                self._calculated(op, left, right, shape)
            case "negate", [operand]:
                self._calculated("*", operand, Literal(-1), shape)
            case "..", _:
                self._each(args, NUMBERS)
            case "list", _:
                self._each(args, shape.item or ANYTHING)
            case "filter" | "index", [target, selector]:
                self._selected(op, target, selector, shape)
            case "instance of", [subject, Literal(str(kind))]:
                self.want(subject, OF_KIND.get(kind, ANYTHING) | NULL)
            case "empty", _:
                self._each(args, NULL)
            case "get variable", _:
                self._each(args, shape)
            case _:
                self._each(args, ANYTHING)

    def _compared(self, left: Tree, right: Tree, ordered: bool) -> None:
        sides = [(left, self.sample(right)), (right, self.sample(left))]
        unknown = self.guessing and not any(sample for _, sample in sides)
        for side, other in sides:
            if other and not (other[0] is None and ordered):
                self.want(side, around(other[0]) if ordered else like_and_unlike(other[0]))
            else:
                self.want(side, NUMBERS if unknown else ANYTHING)

    def _tested(self, subject: Tree, test: Tree) -> None:
        if isinstance(test, Operation) and test.op in (*_RANGES, "list"):
            for part in test.args:
                self._compared(subject, part, ordered=test.op != "list")
        elif isinstance(test, Literal):
            self._compared(subject, test, ordered=False)
        else:
            for tree, wanted in functions.membership(self, test, subject):
                self.want(tree, wanted)

    def _is_text(self, tree: Tree) -> bool:
        return any(
            (isinstance(term, Call) and term.name == "string")
            or (isinstance(term, (Literal, Name, Path)) and str in map(type, self.sample(term)))
            for term in _terms(tree)
        )

    def _joined(self, parts: Sequence[Tree], shape: ValueShape) -> None:
        """Text made of parts. `PT${minutes}M` should be `PT5M`, so `minutes` should be 5."""
        fixed = [str(part.value) if isinstance(part, Literal) else None for part in parts]
        holes = [part for part in parts if not isinstance(part, Literal)]
        pattern = "".join("(.*)" if text is None else re.escape(text) for text in fixed)
        is_duration = re.fullmatch(r"R\d*/?P?T?|PT?", fixed[0] or "")
        for text in shape.values if len(holes) <= 3 else ():
            if isinstance(text, str) and (match := re.fullmatch(pattern, text[:100])):
                for hole, found in zip(holes, match.groups(), strict=True):
                    self.want(hole, one_of(found) if is_duration else like_and_unlike(found))
        self._each(holes, one_of("2") if is_duration else ANYTHING)

    def _calculated(self, op: str, left: Tree, right: Tree, shape: ValueShape) -> None:
        numbers = [Literal(value) for value in shape.values if type(value) in (int, float)]
        for side, other in ((left, right), (right, left)):
            known = [value for value in self.sample(other) if type(value) in (int, float)]
            for number in numbers if known and op in _INVERSE else ():
                if side is right and op in "-/":
                    undone = Operation(op, (Literal(known[0]), number))
                else:
                    undone = Operation(_INVERSE[op], (number, Literal(known[0])))
                self.want(side, one_of(*one_of(*self.sample(undone)).values))
            is_numeric = known or numbers or op != "+" or self.guessing
            self.want(side, NUMBERS if is_numeric else ANYTHING)

    def _selected(self, op: str, target: Tree, selector: Tree, shape: ValueShape) -> None:
        match self.sample(selector):
            case [str(key)]:
                self.want(target, ValueShape(fields={key: shape}))
            case [int(position)] if not isinstance(position, bool):
                self.want(target, list_of(shape, abs(position) + (op == "index")))
            case _ if isinstance(selector, (Name, Path)) and "item" not in free_names(selector):
                self.want(selector, one_of(1) if self.guessing else ANYTHING)
                self.want(target, list_of(shape) if self.guessing else ANYTHING)
            case _:
                self._filtered(target, selector, shape)

    def _filtered(self, target: Tree, condition: Tree, shape: ValueShape) -> None:
        """A name in a filter is a key of the item, unless it is known as a variable."""
        names = sorted(free_names(condition) - {"item"})
        keys = [name for name in names if not self.shapes.get(name, ANYTHING).is_known]
        local = dict.fromkeys(["item", *keys], ANYTHING)
        self._within(local).want(condition, BOOLEANS)
        item = local.pop("item")
        if item.is_known or not local:
            for name, wanted in local.items():
                self.want(Name(name), wanted)
        else:
            item = ValueShape(fields=local)
        self.want(target, list_of(item | (shape.item or ANYTHING), *shape.lengths))

    def _binding(self, tree: Binding, shape: ValueShape) -> None:
        local = dict.fromkeys(tree.names, ANYTHING)
        if tree.op == "context":
            local |= {name: shape.fields[name] for name in local if name in shape.fields}
        else:
            of_body = {"for": shape.item or ANYTHING, "function": ANYTHING}.get(tree.op, BOOLEANS)
            self._within(local).want(tree.args[-1], of_body)
        if tree.op == "function":
            return
        # Last first, since each argument may read the names before it.
        for name, arg in reversed(list(zip(tree.names, tree.args, strict=False))):
            own = local.pop(name, ANYTHING)
            self._within(local).want(arg, own if tree.op == "context" else list_of(own))

    def _within(self, local: dict[str, ValueShape]) -> "Inference":
        return evolve(self, shapes=self.shapes.new_child(local))


def _terms(tree: Tree) -> list[Tree]:
    if isinstance(tree, Operation) and tree.op == "+":
        return [term for arg in tree.args for term in _terms(arg)]
    return [tree]
