"""What FEEL's functions and JUEL's methods need of their arguments, for a wanted result."""

from collections.abc import Iterator
from typing import Protocol, TypeAlias

from unstuck.analysis.inputs.samples import (
    BOOLEANS,
    CONVERSIONS,
    NULL,
    NUMBERS,
    OF_KIND,
    like_and_unlike,
    matching,
)
from unstuck.analysis.inputs.shapes import ANYTHING, LONGEST_LIST, ValueShape, list_of, one_of
from unstuck.models.expressions.languages.feel.library import FUNCTIONS
from unstuck.models.expressions.tree import Call, Literal, Tree
from unstuck.models.values import NO_VARIABLES, FrozenList, Value

Needs: TypeAlias = Iterator[tuple[Tree, ValueShape]]

# Their result can be their first argument, so what is wanted of one is wanted of the other.
_TRANSPARENT = {
    *("lower case", "upper case", "toLowerCase", "toUpperCase", "trim", "toString", "substring"),
    *("substring before", "replace", "replaceAll", "value", "stringValue", "concat"),
}
_NUMERIC = {
    *("abs", "floor", "ceiling", "decimal", "round up", "round down", "round half up"),
    *("round half down", "modulo", "numberValue", "intValue", "longValue", "doubleValue"),
}
_OF_LIST = {"elements", "reverse", "distinct values", "sort", "sublist", "append", "remove"}
_OF_LISTS = {"concatenate", "union", "flatten"}
_AGGREGATES = {"sum", "min", "max", "mean", "median", "product"}
_TEXT_TESTS = {
    *("contains", "starts with", "ends with", "startsWith", "endsWith"),
    *("equals", "equalsIgnoreCase"),
}


class Sampler(Protocol):
    @property
    def language(self) -> str: ...

    def sample(self, tree: Tree) -> list[Value]: ...


def needs(sampler: Sampler, call: Call, result: ValueShape) -> Needs:
    """Each argument, with what is wanted of it."""
    particular = list(_particular(sampler, call, result))
    yield from particular
    forms = FUNCTIONS.get(call.name, []) if sampler.language == "feel" else []
    form = next((form for form in forms if form.takes(len(call.args))), None)
    for position, arg in enumerate(call.args):
        if not any(arg is tree for tree, _ in particular):
            yield arg, OF_KIND.get(form.kinds_at(position)[0], ANYTHING) if form else ANYTHING


def membership(sampler: Sampler, items: Tree, element: Tree) -> Needs:
    """A list that sometimes holds an element, and an element that is sometimes in the list."""
    if (sample := sampler.sample(items)) and isinstance(sample[0], FrozenList):
        for item in sample[0]:
            yield element, like_and_unlike(item)
    wanted = like_and_unlike(next(iter(sampler.sample(element)), "item"))
    yield items, list_of(wanted)
    yield element, wanted


def _particular(sampler: Sampler, call: Call, result: ValueShape) -> Needs:
    numbers = [value for value in result.values if type(value) in (int, float)]
    counts = [value for value in numbers if isinstance(value, int) and value >= 0]
    match call.name, call.args:
        case name, [first, *_] if name in _TRANSPARENT:
            yield first, result
        case name, [first, *_] if name in _NUMERIC:
            yield first, one_of(*numbers) | NUMBERS
        case name, [first, *_] if name in _OF_LIST:
            yield first, list_of(result.item or ANYTHING, *result.lengths)
        case name, lists if name in _OF_LISTS:
            yield from ((each, list_of(result.item or ANYTHING)) for each in lists)
        case name, [items] if name in _AGGREGATES:
            yield items, list_of(one_of(*numbers) | NUMBERS)
        case name, several if name in _AGGREGATES:
            yield from ((each, one_of(*numbers) | NUMBERS) for each in several)
        case name, [text] if name in CONVERSIONS:
            yield text, _same_form(CONVERSIONS[name], result) | CONVERSIONS[name]
        case "not" | "boolValue" | "booleanValue", [value]:
            yield value, BOOLEANS
        case "all" | "any" | "and" | "or", [items]:
            yield items, list_of(BOOLEANS)
        case "count" | "size" | "isEmpty" | "is empty", [items]:
            # Text has `isEmpty` too, and is more often asked.
            yield (
                items,
                one_of("text", "") if call.name == "isEmpty" else list_of(ANYTHING, *counts),
            )
        case "string length" | "length" | "string-length", [text]:
            yield text, one_of(*("x" * n for n in counts if n <= 10 * LONGEST_LIST))
        case "is blank" | "isBlank", [text]:
            yield text, one_of("text", "")
        case "is defined", [value]:
            yield value, NULL
        case "get or else", [value, default]:
            yield value, result | one_of(*sampler.sample(default)) | NULL
            yield default, result
        case "assert", [value, condition, *_]:
            yield value, result
            yield condition, BOOLEANS
        case "string", [value]:
            yield value, one_of(*map(_unquoted, result.values))
        case "number", [text]:
            yield text, one_of(*map(str, [*numbers, *NUMBERS.values]))
        case "list contains" | "index of", [items, element]:
            yield from membership(sampler, items, element)
        case "contains", [items, element] if _is_list(sampler, items):
            yield from membership(sampler, items, element)
        case "matches", [text, Literal(str(pattern)), *_]:
            yield text, one_of(matching(pattern), "other", "")
        case name, [left, right, *_] if name in _TEXT_TESTS:
            for side, other in ((left, right), (right, left)):
                yield side, like_and_unlike(next(iter(sampler.sample(other)), "text"))
        case "get value" | "get" | "prop" | "getOrDefault", [target, Literal(str(key)), *_]:
            yield target, ValueShape(fields={key: result})
        case "get", [items, Literal(int(position))]:
            yield items, list_of(result, position + 1)
        case "containsKey" | "hasProp", [target, Literal(str(key))]:
            yield target, ValueShape(fields={key: ANYTHING}, scalars=(Literal(NO_VARIABLES),))


def _is_list(sampler: Sampler, tree: Tree) -> bool:
    return any(isinstance(value, FrozenList) for value in sampler.sample(tree))


def _same_form(examples: ValueShape, result: ValueShape) -> ValueShape:
    """Those of the wanted values that start as the examples do: `P`, or with a digit."""
    is_duration = str(examples.values[0]).startswith("P")
    texts = [value for value in result.values if isinstance(value, str) and value[-1:] != "z"]
    return one_of(*(text for text in texts if text[:1] and ("P" in text) == is_duration))


def _unquoted(value: Value) -> Value:
    """What `string()` would turn into this."""
    is_number = isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 16
    return int(str(value)) if is_number else value
