"""The user's own rules: what breaks them, and how their file is read."""

import pytest

from support.examining import examined
from support.small_models import begin
from unstuck.analysis.rules import Accept, Rule, Rules
from unstuck.analysis.rules_file import read_rules
from unstuck.models.builder import after, repeat, retry_after
from unstuck.models.elements import Error, Terminate
from unstuck.models.process import ModelError

ONCE = Rule("at_most_once", "pay")
APPROVED = Rule("only_after", "pay", ("approve",))
SETTLED = Rule("followed_by", "charge", ("ship", "refund"))
APART = Rule("never_both", "ship", ("refund",))


def broken(rule, *models, **options):
    findings = examined(*models, rules=[rule], **options).findings
    return [each for each in findings if each.rule in (rule.kind, "broken_by_operator")]


def kinds(rule, *models, **options):
    return [each.rule for each in broken(rule, *models, **options)]


def test_a_retry_of_a_failed_step_is_no_repeat_and_nor_are_iterations():
    assert not kinds(ONCE, begin().job("pay", incident_policy=retry_after(5)).end(), failures=3)
    assert not kinds(ONCE, begin().task("pay", loop=repeat(3)).end())


def test_a_retried_call_repeats_a_step():
    child = begin("child").job("pay").job("book").end()
    assert kinds(ONCE, begin().call("c", "child").end(), child) == ["broken_by_operator"]
    by_policy = begin().call("c", "child", incident_policy=retry_after(60)).end()
    [finding] = broken(ONCE, by_policy, child)
    assert (finding.severity, finding.process, finding.node) == ("error", "child", "pay")
    assert str(finding.story).count(" fails.") == 3
    assert "operator" not in str(finding.story)
    assert not kinds(ONCE, by_policy, child, failures=0)


def test_an_approval_that_a_time_out_or_an_operator_skips():
    [skipped] = broken(APPROVED, begin().task("approve").task("pay").end())
    assert (skipped.severity, "operator resolves" in str(skipped.story)) == ("warning", True)
    model = begin().user_task("approve").task("pay").end()
    assert not kinds(APPROVED, model)
    [late] = broken(APPROVED, model.boundary("late", after("P1D"), on="approve").to("pay"))
    assert (late.severity, "moves on by 1 d" in str(late.story)) == ("error", True)


def shop():
    return begin().task("charge").task("ship").end().boundary("lost", Error("lost"), on="ship")


def test_a_step_that_must_follow():
    assert not kinds(SETTLED, shop().task("refund").end(), failures=2)
    assert kinds(SETTLED, shop().end().at(None).task("refund")) == ["followed_by"]
    assert kinds(SETTLED, shop().end("stop", Terminate()).task("refund")) == ["followed_by"]


def test_steps_that_exclude_each_other():
    assert not kinds(APART, shop().task("refund").end())
    racing = (
        begin().task("ship").end().boundary("late", after("P1D"), on="ship", interrupting=False)
    )
    assert kinds(APART, racing.task("refund").end()) == ["never_both"]


def test_an_operators_cancel_runs_the_handlers_that_a_rule_names():
    model = begin().task("charge").task("refund", compensates="charge").at("charge")
    [finding] = broken(APART, model.task("ship").user_task("confirm").end())
    assert (finding.severity, "with compensation" in str(finding.story)) == ("warning", True)


def nested_timers(inner, outer):
    model = begin()
    with model.sub_process("scope"):
        model.start("inner").user_task("approve").end("approved")
        model.boundary("slow", after(inner), on="approve").user_task("pay").end("paid")
    return model.end().boundary("late", after(outer), on="scope").end("too_late")


def test_a_rule_is_not_broken_by_a_timing_that_cannot_be():
    assert kinds(APPROVED, nested_timers("PT1H", "PT2H")) == ["only_after"]
    assert not kinds(APPROVED, nested_timers("PT2H", "PT1H"))


def test_work_may_end_at_any_moment():
    """Only if `begin` ends after 49 to 59 minutes does its timer fire between the other two."""
    model = begin().pass_through("init", outputs={"phase": "=0"}).parallel("fork")
    model.catch("one", after("PT1H"), outputs={"phase": "=1"}).end()
    model.at("fork").catch("two", after("PT1H10M"), outputs={"phase": "=2"}).end()
    model.at("fork").user_task("begin").catch("wait", after("PT11M")).exclusive("when")
    model.when("=phase = 1").user_task("pay").end().at("when").otherwise().task("approve").end()
    [finding] = broken(APPROVED, model)
    assert "moves on by 49 min 1 s" in str(finding.story)


def read(tmp_path, content):
    (path := tmp_path / "rules.yaml").write_bytes(content)
    return read_rules(path)


TEXT = """\
rules:
  - at_most_once: pay
  - {step: pay, only_after: no}
  - {step: charge, followed_by: [ship, refund]}
  - never_both: [ship, Refund  it]
accept:
  - {finding: retry_repeats_work, at: payout, why: every step is idempotent}
"""


@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig"), TEXT.encode("utf-16")],
    ids=["plain", "windows", "utf-16"],
)
def test_a_file_is_read_as_people_save_it(tmp_path, content):
    rules = read(tmp_path, content)
    assert rules.rules == (
        Rule("at_most_once", "pay", (), 2),
        Rule("only_after", "pay", ("no",), 3),
        Rule("followed_by", "charge", ("ship", "refund"), 4),
        Rule("never_both", "ship", ("Refund  it",), 5),
    )
    assert rules.accept == (Accept("retry_repeats_work", "payout", "every step is idempotent", 7),)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "it is empty"),
        ("rule:\n - at_most_once: a", ":1: unknown key 'rule'; try rules"),
        ("rules:\n - at_most_one: a", ":2: unknown key 'at_most_one'; try at_most_once"),
        ("rules:\n  at_most_once: a", ":2: expected a list"),
        ("rules:\n - only_after: a", ":2: only_after needs a `step`"),
        ("rules:\n - {step: a, at_most_once: b}", "takes no `step`"),
        ("rules:\n - {step: a}", "exactly one of"),
        ("rules:\n - never_both: [a]", "takes two steps"),
        ("rules:\n - never_both: [a, a]", "names each step once"),
        ("rules:\n - {step: a, followed_by: []}", "expected a name"),
        ("rules: []\nrules: []", ":2: 'rules' is given twice"),
        ("accept:\n - {finding: deadlock, at: a}", ":2: an accepted finding needs `why`"),
        ("accept:\n - {finding: dedlock, at: a, why: x}", "unknown finding 'dedlock'"),
        ("rules:\n\t- a", ":2: it is not YAML"),
        ("rules: &a [*a]", "expected `key: value`"),
        ("[" * 1000, "not YAML"),
    ],
    ids=lambda each: each[:30],
)
def test_a_fault_names_its_line(tmp_path, text, problem):
    with pytest.raises(ModelError) as error:
        read(tmp_path, text.encode())
    assert problem in str(error.value)


def test_a_rule_needs_one_process_with_all_its_steps():
    models = [
        [begin("one").task("pay").end().build()],
        [begin("two").task("approve").end().build()],
    ]
    with pytest.raises(ModelError, match="no one process"):
        Rules((APPROVED,)).check_names(models)
