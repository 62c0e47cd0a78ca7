"""What a check can find in a model."""

from typing import Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from unstuck.invariants.story import Story
from unstuck.models.elements import Flow, Node
from unstuck.models.process import Process

Severity: TypeAlias = Literal["error", "warning"]


class Kind(NamedTuple):
    severity: Severity
    summary: str


# The names are stable: scripts, and `accept` in a file of rules, depend on them.
KINDS = {
    "deadlock": Kind("error", "A join can wait for ever."),
    "never_ends": Kind("error", "The instance can get to where it cannot end."),
    "at_most_once": Kind("error", "A step that your rules allow once completes again."),
    "only_after": Kind("error", "A step completes before the one that your rules put first."),
    "followed_by": Kind("error", "The instance completes without a step that your rules require."),
    "never_both": Kind("error", "Two steps complete that your rules keep apart."),
    "broken_by_operator": Kind("warning", "Only an operator's act leads to one of the errors."),
    "blocked_join": Kind("warning", "A join can wait until something cancels it."),
    "runs_twice": Kind("warning", "A step can run twice with no loop."),
    "tokens_share_flow": Kind("warning", "Two tokens can pass an exclusive merge."),
    "dead_node": Kind("warning", "No token can reach a node."),
    "dead_handler": Kind("warning", "The model never runs a compensation handler."),
    "missing_callee": Kind("warning", "No file in the folder holds a called process."),
    "data_race": Kind("warning", "A variable's value depends on the order of parallel branches."),
    "unset_variable": Kind("warning", "A variable is read that nothing can have set."),
    "misspelt_variable": Kind("warning", "A variable differs by a slip from one that is set."),
    "mapping_defeats_condition": Kind("warning", "A mapping keeps a condition from ever holding."),
    "reply_before_subscription": Kind("warning", "A reply can come before anything waits for it."),
    "no_way_out": Kind("warning", "Some values leave a choice with no flow to take."),
    "uncaught_error": Kind("warning", "Nothing catches the error that an end event throws."),
    "retry_repeats_work": Kind("warning", "The retry of a call does finished work again."),
    "retries_outlast_timer": Kind("warning", "A timer fires before the retries are over."),
    "retries_multiply": Kind("warning", "Two layers of retry multiply."),
    "no_back_off": Kind("warning", "Work is retried with no wait."),
}


@frozen
class Finding:
    """`rule` is one of `KINDS`. The `story` shows the finding on the reference engine.

    One that is about a rule of the user's has that rule's line in `rule_line`.
    """

    rule: str
    process: str
    node: str
    source: str | None
    line: int | None
    message: str
    advice: str
    rule_line: int | None = None
    story: Story | None = field(default=None, eq=False)

    @property
    def severity(self) -> Severity:
        return KINDS[self.rule].severity

    @property
    def text(self) -> str:
        return f"{self.message[0].upper()}{self.message[1:]}. {self.advice}"


def finding_at(rule: str, process: Process, node: Node, message: str, advice: str) -> Finding:
    return Finding(rule, process.id, node.id, process.source, node.line, message, advice)


def named(part: Node | Flow | Process) -> str:
    return f'"{" ".join(part.name.split()) or part.id}"'
