import pickle
import subprocess
import sys
from collections import ChainMap
from pathlib import Path

import pytest

from support.expressions import VARIABLES, value_of
from unstuck.models.expressions import (
    ExpressionError,
    ExpressionSyntaxError,
    feel,
    from_json,
    kit_form,
    literal,
    parse,
    script,
    to_json,
)
from unstuck.models.expressions.languages.feel.library import FUNCTIONS
from unstuck.models.expressions.languages.juel.methods import METHODS


class Echo:
    now = 86_400.5

    def call(self, name, arguments):
        return [name, *arguments]


@pytest.mark.parametrize(
    ("source", "language", "shown"),
    [(" = x > 1", "feel", "=x > 1"), ("${x > 1}\n", "juel", "${x > 1}"), ("x", "literal", "x")],
)
def test_parse_tells_the_language(source, language, shown):
    assert (parse(source).language, str(parse(source))) == (language, shown)


def test_equality_is_by_language_and_tree():
    assert len({feel("x>1"), feel("(x) > 1")}) == 1
    assert len({feel("1"), feel("true"), literal(1), literal(1.0), parse("${1}")}) == 5


def test_it_pickles_after_it_has_run():
    expression = feel("three + 1")
    expression.evaluate(VARIABLES)
    assert pickle.loads(pickle.dumps(expression)).evaluate(VARIABLES) == 4


@pytest.mark.parametrize("source", ["=order", "${order}", "={a: order}.a", "=[order][1]"])
def test_a_variable_is_shared_not_copied(source):
    assert parse(source).evaluate(ChainMap({}, VARIABLES)) is VARIABLES["order"]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("=for a in a, b in a return [b, c, partial]", {"a", "c"}),
        ("={a: b, b: a}", {"b"}),
        ("=lines[item > price]", {"lines", "price"}),
        ("=sort(a, function(x, y) x < y + z)", {"a", "z"}),
        ("${bean.run(a.b, execution)} ${execution.getVariable('c')}", {"a", "c"}),
    ],
)
def test_reads(source, names):
    assert parse(source).reads == names


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (parse("${shop.prices.of(three)}"), ["shop.prices.of", 3]),
        (parse("${clock().plusDays(1)}"), [".plusDays", ["clock"], 1]),
        (parse("${bean.run(execution)}"), ["bean.run", {"three": 3}]),
        (feel('price of(three, @"P1D")'), ["price of", 3, "P1D"]),
        (feel("price(of: three)"), ["price", {"of": 3}]),
        (script("check.condition"), ["check.condition"]),
        (feel('[now() + @"PT1H", today()]'), ["1970-01-02T01:00:00.5Z", "1970-01-02"]),
    ],
)
def test_what_it_cannot_work_out_goes_outside(expression, expected):
    assert expression.evaluate({"three": 3}, Echo()) == literal(expected).tree.value


@pytest.mark.parametrize(
    "source",
    [
        "=assert(1, false, secret)",
        '=matches("a", secret)',
        "${secret + 1}",
        "${order.prop(secret)}",
    ],
)
def test_a_message_quotes_the_expression_and_no_value(source):
    with pytest.raises(ExpressionError) as raised:
        parse(source).evaluate({**VARIABLES, "secret": "(hunter2"})
    assert source in str(raised.value)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("source", "position", "problem"),
    [
        ("=1 +", 3, "ends too soon"),
        ("=x == 1", 3, "'=' is not expected"),
        ("=1 + count(1, 2)", 4, "does not take 2"),
        ("=count(items: 1)", 0, "no form with the parameters items"),
        ("${x = 1}", 4, "is not expected"),
        ("${x", 3, "ends too soon"),
        ("\ud800", 0, "surrogate"),
    ],
)
def test_bad_syntax_names_its_place(source, position, problem):
    with pytest.raises(ExpressionSyntaxError, match=problem) as raised:
        parse(source)
    assert raised.value.position == position


def test_python_is_out_of_reach():
    assert value_of("=[text.__class__, order.keys, numbers.count[1], __import__]") == [None] * 4
    assert value_of("${order.__class__}") is None
    for source in ("${text.__class__}", "${text.format()}", "${order.clear()}", "=eval(text)"):
        with pytest.raises(ExpressionError):
            value_of(source)


def test_neutral_json():
    assert to_json(feel("x = 1")) == {
        "language": "feel",
        "text": "x = 1",
        "tree": {"op": "=", "args": [{"op": "name", "name": "x"}, {"op": "literal", "value": 1}]},
    }
    assert [from_json(data) for data in ("=x", 2, None)] == [feel("x"), literal(2), literal(None)]


@pytest.mark.parametrize("language", ["feel", "juel", "xpath", "cobol"])
@pytest.mark.parametrize(
    "tree",
    [None, {"op": "name"}, {"op": "=", "args": []}, {"op": "for", "names": ["x"]}, {"op": "?"}],
)
def test_a_malformed_tree_is_an_expression_error(language, tree):
    with pytest.raises(ExpressionError):
        from_json({"language": language, "text": "", "tree": tree}).evaluate({})


def test_kit_forms():
    sources = ["-1", "x", 'x = "a"', "x < 2", "x >= 2", "assert(null, false)", "x > 2", "x = y"]
    forms = ["literal", "name", "=", "<", ">=", "fail", None, None]
    assert [kit_form(feel(source)) for source in sources] == forms


def test_importing_loads_no_parser():
    code = "import sys, unstuck.models.expressions; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manual_lists_every_function_and_method():
    manual = (Path(__file__).parents[3] / "docs/reference/expressions.md").read_text(
        encoding="utf-8"
    )
    names = [*FUNCTIONS, *(name for name, _ in METHODS)]
    assert [name for name in names if f"`{name}`" not in manual] == []
