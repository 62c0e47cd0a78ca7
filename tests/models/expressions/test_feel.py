"""FEEL's rules. Each table's values are also what Camunda's engine gives, but for `STANDARD`."""

import pytest

from support.expressions import value_of
from unstuck.models.expressions import ExpressionError

NULLS = [
    ("missing", None),
    ("missing = null", True),
    ("missing = 1", False),
    ("missing != 1", True),
    ("missing < 1", None),
    ("missing + 1", None),
    ("missing.a.b", None),
    ("order.missing", None),
    ('1 = "1"', None),
    ('1 != "1"', None),
    ("1 = true", None),
    ("[1] = [true]", False),
    ('"a" + 1', None),
    ("true < false", None),
    ("null and false", False),
    ("null and true", None),
    ("1 or true", True),
    ("null or false", None),
    ("not(null)", None),
    ("if null then 1 else 2", 2),
    ("if 1 then 1 else 2", 2),
    ("2 between null and 1", False),
    ("for x in nothing return x", None),
    ("some x in [null, false] satisfies x", None),
    ("nothing[1]", None),
    ("upper case(1)", None),
    ("is defined(nothing)", False),
    ('get or else(missing, "d")', "d"),
]
NUMBERS = [
    ("0.1 + 0.2", 0.3),
    ("0.1 + 0.2 = 0.3", True),
    ("half - 0.4 = 0.1", True),
    ("1.1 * 3", 3.3),
    ("6 / 3", 2),
    ("7 / 2", 3.5),
    ("1 / 0", None),
    ("1 = 1.0", True),
    ("1.00000000000000000001 > 1", True),
    ("9007199254740993 + 1", 9007199254740994),
    ("1 + 2 * 3 - 4", 3),
    ("-2 ** 2", 4),
    ("2 ** 3 ** 2", 64),
    ("2 ** -1", 0.5),
    ("[decimal(2.5, 0), decimal(3.5, 0), decimal(2 / 3, 2)]", [2, 4, 0.67]),
    ("[floor(-1.5), ceiling(-1.5), floor(1.59, 1), abs(-2)]", [-2, -1, 1.5, 2]),
    ("[round up(-5.1, 0), round down(-5.9, 0)]", [-6, -5]),
    ("[round half up(2.5, 0), round half down(2.5, 0)]", [3, 2]),
    ("[modulo(-7, 3), modulo(7, -3), modulo(5.5, 2)]", [2, -2, 1.5]),
    ("[odd(-3), even(-3), sqrt(16), sqrt(-1), log(1), exp(0)]", [True, False, 4, None, 0, 1]),
    ('[number("1.5"), number("1.000,5", ".", ","), number("x")]', [1.5, 1000.5, None]),
]
LISTS = [
    ("[numbers[1], numbers[-1], numbers[0], numbers[4], numbers[three]]", [1, 3, None, None, 3]),
    ("numbers[item > 1]", [2, 3]),
    ("numbers[item > 1][1]", 2),
    ("[none[1], none[item > 1]]", [None, []]),
    ("lines.price", [1, 2, None]),
    ("lines[price > 1].price", [2]),
    ("lines[item = 7].price", [2]),
    ("for a in [1, 2], b in [10, 20] return a + b", [11, 21, 12, 22]),
    ("for i in 3..1 return i", [3, 2, 1]),
    ("for i in 1..5 return if i < 3 then 1 else partial[-1] + partial[-2]", [1, 1, 2, 3, 5]),
    ("[some x in none satisfies x, every x in none satisfies x]", [False, True]),
    ("every x in numbers satisfies x < three", False),
    ("[3 in [1..3], 3 in [1..3), 1 in (1..3], 1 in ]0..2[]", [True, False, False, True]),
    ("[3 in numbers, 3 in (1, 2), 3 in (< 1, > 2), 3 in >= 3]", [True, False, True, True]),
    ("[3 in (three > 1), 3 in (three > 5), null in (null > 1)]", [True, False, True]),
    ("0 in true", None),
    ("three between 1 and 3 and yes", True),
    (
        "[count(numbers), sum(numbers), sum(none), mean(1, 2), product(numbers)]",
        [3, 6, None, 1.5, 6],
    ),
    ('[min(numbers), max("a", "b"), max([1, "a"]), median([1, 2, 4, 9])]', [1, "b", None, 3]),
    ("[mode([2, 1, 2, 1, 3]), stddev([2, 4, 6])]", [[1, 2], 2]),
    ("[all([true, null]), any([true, null]), is empty(none)]", [None, True, True]),
    ("[list contains(numbers, 2), list contains(numbers, true)]", [True, False]),
    ("[sublist(numbers, 2), sublist(numbers, -2, 1), remove(numbers, 1)]", [[2, 3], [2], [2, 3]]),
    ("[append([1], 2), concatenate([1], [2]), insert before([2], 1, 1)]", [[1, 2]] * 3),
    ("[reverse([2, 1]), union([1], [2, 1]), distinct values([1, 2, 1.0])]", [[1, 2]] * 3),
    ("[flatten([[1], [[2]]]), index of([5, 5], 5), duplicate values([1, 2, 2, 1])]", [[1, 2]] * 3),
    ("partition(numbers, 2)", [[1, 2], [3]]),
    ("sort([2, 3, 1], function(a, b) a > b)", [3, 2, 1]),
]
CONTEXTS = [
    ("order.to.city", "Oslo"),
    ('{a: 1, "b c": a + 1, d e: `b c` + 1}', {"a": 1, "b c": 2, "d e": 3}),
    ("{three: three + 1}", {"three": 4}),
    ("{a: 1, b: 2} = {b: 2, a: 1.0}", True),
    ("{f: function(x, y) x - y, r: [f(5, 1), f(y: 1, x: 5)]}.r", [4, 4]),
    ("{count: function(x) 9, r: count([1])}.r", 9),
    ('[get value(order, "id"), get value(order, ["to", "city"])]', [1, "Oslo"]),
    ("get entries({a: 1})", [{"key": "a", "value": 1}]),
    ('context([{key: "a", value: 1}])', {"a": 1}),
    ('context put({a: {b: 1}}, ["a", "c"], 2)', {"a": {"b": 1, "c": 2}}),
    ("context merge([{a: 1, b: 1}, {b: 2}])", {"a": 1, "b": 2}),
    ("[order instance of context, nothing instance of Any]", [True, False]),
]
TEXT = [
    (r'"a\n\"b\"\d"', 'a\n"b"\\d'),
    ('"a" /* one */ + "b" // two', "ab"),
    ('"Z" < "a"', True),
    (
        '[string(1.5), string(true), string(null), string([1, "a"])]',
        ["1.5", "true", None, '[1, "a"]'],
    ),
    ("[substring(text, 2), substring(text, -2, 1)]", ["bc", "b"]),
    ("substring(start position: 3, string: text)", "c"),
    ('[string length("😀"), upper case("ß"), trim(" a ")]', [2, "SS", "a"]),
    ('[substring before(text, "b"), substring after(text, "b")]', ["a", "c"]),
    ('[contains(text, "b"), starts with(text, "b"), ends with(text, "c")]', [True, False, True]),
    ('[matches(text, "B", "i"), matches(text, "^b")]', [True, False]),
    ('replace(text, "(a)(b)", "$2$1")', "bac"),
    ('[split("a;b;;", ";"), extract("a1b22", "[0-9]+")]', [["a", "b", "", ""], ["1", "22"]]),
    ('string join(["a", null, "b"], ", ")', "a, b"),
    ('[to base64("a"), is blank(" ")]', ["YQ==", True]),
]
DATES = [
    ('date("2020-01-31") + duration("P1M")', "2020-02-29"),
    ('date("2020-02-30")', None),
    ('@"2020-03-01" - @"2020-02-01"', "P29D"),
    ('@"PT90M" * 2', "PT3H"),
    ('@"P1D" = @"PT24H"', True),
    ('@"P1M" > @"P1D"', None),
    ('duration("P1Y2D")', None),
    ('@"23:00:00" + @"PT2H"', "01:00:00"),
    ('@"2020-03-28T10:00:00@Europe/Oslo" + @"P1D"', "2020-03-29T11:00:00+02:00[Europe/Oslo]"),
    ('@"2020-01-01T10:00:00+02:00" < @"2020-01-01T09:00:00Z"', True),
    ('@"2020-01-01T10:00:00" < @"2020-01-01T11:00:00Z"', None),
    ('date and time(@"2020-01-01", time(10, 0, 0))', "2020-01-01T10:00:00"),
    ('date and time(@"2020-01-01T10:00:00Z", "Europe/Oslo").hour', 11),
    ('[@"2020-01-31".weekday, @"-P1DT2H".hours, @"P14M".months]', [5, -2, 2]),
    ('@"10:00:00+01:00".time offset', "PT1H"),
    ('years and months duration(@"2020-01-31", @"2021-03-30")', "P1Y1M"),
    ('[day of week(@"2021-01-03"), week of year(@"2021-01-03")]', ["Sunday", 53]),
    ('[month of year(@"2020-02-03"), day of year(@"2020-02-03")]', ["February", 34]),
    ('last day of month(@"2020-02-03")', "2020-02-29"),
    ('string(@"2020-01-01T10:00:00.120+00:00")', "2020-01-01T10:00:00.12Z"),
]
CAMUNDA = NULLS + NUMBERS + LISTS + CONTEXTS + TEXT + DATES

# Where Camunda's engine departs from DMN, or throws, and the manual says which we follow.
STANDARD = [
    ('@"PT2H" * 1.5', "PT3H"),
    ('-@"P1D"', "-P1D"),
    ('@"2020-01-01T10:00:00+01:00" = @"2020-01-01T09:00:00Z"', True),
    ("for a in [1, 2], b in 1..a return b", [1, 1, 2]),
    (r'"\u00e9\ud83d\ude00"', "é😀"),
    ("false in (three > 1)", False),
    ("string(1.50)", "1.5"),
    ('number("1500,5", null, ",")', 1500.5),
    ('duration("PT1,5S")', "PT1.5S"),
    ("[modulo(1, 0), log(0), 0 ** -1, substring(text, 9)]", [None] * 4),
]


@pytest.mark.parametrize(("source", "expected"), CAMUNDA + STANDARD)
def test_value(source, expected):
    assert repr(value_of(f"={source}")) == repr(expected)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("assert(missing, missing != null)", "the assertion does not hold"),
        ("assert(1, false, 2)", "the assertion does not hold"),
        ("discount(three)", "no function is registered as 'discount'"),
        ("numbers[1.5]", "not a whole number"),
        ("for i in 0.5..2 return i", "not a whole number"),
        ("[1..2]", "a range cannot be stored"),
        ("union([order..{}])", "a range cannot be stored"),
        ("function(x) x", "a function cannot be stored"),
        ('substring("😀", 2)', "half of a surrogate pair"),
        ('matches(text, "(?=a)")', "RE2"),
        ('matches(text, "[a-z&&[^b]]")', "RE2"),
        ('@"9999-12-31" + @"P1D"', "out of range"),
        ('@"0001-01-01T00:00:00+02:00" < @"2020-01-01T00:00:00Z"', "out of range"),
        ("now()", "no clock"),
        ('decimal(1.5, 0, "UNNECESSARY")', "needs rounding"),
        ('date("-2017-12-31")', "out of range"),
        ('date("0000-01-01")', "out of range"),
        ('date and time("12017-12-31T10:00:00")', "out of range"),
        ('@"-2017-12-31"', "out of range"),
        ("includes(numbers, 1)", "a list and a number cannot be put in order"),
    ],
)
def test_what_has_no_sure_answer_fails(source, problem):
    with pytest.raises(ExpressionError, match=problem):
        value_of(f"={source}")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('cycle(3, duration("PT1S"))', "R3/PT1S"),
        ('cycle(@"P1M")', "R/P1M"),
        ('decimal(1.0, 0, "UNNECESSARY")', 1),
        ('time("24:00:00")', "00:00:00"),
        ('[duration("+P1D"), duration("P+1D")]', ["P1D", "P1D"]),
        ('date and time(@"2020-01-31T10:00:00Z", "GMT+2")', "2020-01-31T12:00:00+02:00"),
        ('date and time(@"2020-01-31T10:00:00Z", "-0130")', "2020-01-31T08:30:00-01:30"),
        ('before(point: @"2020-01-01", range: [@"2020-01-02"..@"2020-01-03"])', True),
        ("before(nothing, [2..3])", None),
        ("sublist(list: [1, 2, 3], start: 2)", [2, 3]),
        ('count(split(string join(for i in 1..50000 return "ab", ","), ","))', 50_000),
    ],
)
def test_what_camunda_8_adds_or_allows(source, expected):
    assert value_of(f"={source}") == expected


# Each range by its text, as the halves that lie in it.
SPANS = {str(point): {2 * point} for point in (1, 2, 3)} | {
    f"{left}{low}..{high}{right}": set(range(2 * low + (left == "("), 2 * high + (right == "]")))
    for low, high in ((1, 2), (1, 3), (2, 3))
    for left in "[("
    for right in "])"
}
RELATIONS = {
    ("before", "after"): lambda a, b: max(a) < min(b),
    ("meets", "met by"): lambda a, b: max(a) == min(b) and max(a) % 2 == 0,
    ("overlaps", "overlaps"): lambda a, b: bool(a & b),
    ("overlaps before", "overlaps after"): lambda a, b: min(a) < min(b) and max(a) in b,
    ("starts", "started by"): lambda a, b: a <= b and min(b) in a,
    ("finishes", "finished by"): lambda a, b: a <= b and max(b) in a,
    ("during", "includes"): lambda a, b: a <= b,
    ("coincides", "coincides"): lambda a, b: a == b,
}


@pytest.mark.parametrize(("name", "converse"), RELATIONS)
def test_ranges_compare_as_the_sets_of_their_points_do(name, converse):
    holds = RELATIONS[name, converse]
    for a in SPANS:
        calls = ", ".join(f"{name}({a}, {b}), {converse}({b}, {a})" for b in SPANS)
        expected = [holds(SPANS[a], SPANS[b]) for b in SPANS for _ in range(2)]
        assert value_of(f"=[{calls}]") == expected, a
