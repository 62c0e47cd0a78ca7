"""Findings about the conditions on flows, and how far made-up values can be trusted with them."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice, product

from unstuck.analysis.findings import Finding, finding_at, named
from unstuck.analysis.proof.data_flow import written_by
from unstuck.invariants.exhaustive.values import MOST_TRIES
from unstuck.invariants.search.case import Case
from unstuck.invariants.solving import OnlyAClock, satisfying
from unstuck.models.elements import EventGateway, Flow, Node, ParallelGateway
from unstuck.models.expressions import Expression, ExpressionError, tree
from unstuck.models.process import Process
from unstuck.models.values import Value, type_name

_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


def no_way_out(case: Case, process: Process, node: Node) -> Finding | None:
    """Every flow has a condition, and well-typed values make them all false."""
    flows = process.outgoing[node.id]
    conditions = [each.condition for each in flows if each.condition and not each.default]
    if (
        isinstance(node, ParallelGateway | EventGateway)
        or not flows
        or len(conditions) < len(flows)
    ):
        return None
    if (values := _all_false(case, conditions)) is None:
        return None
    given = " and ".join(f"{name} is {_shown(value)}" for name, value in values.items())
    message = f"no flow leaves {named(node)}{f' when {given}' if given else ''}"
    advice = "Mark one flow as the default. Without one, that is an incident."
    return finding_at("no_way_out", process, node, message, advice)


def defeating_mapping(case: Case, process: Process, flow: Flow) -> Finding | None:
    """The condition could hold, but not for any value that the mappings before it can give."""
    if flow.condition is None or satisfying(flow.condition, case.choices) is None:
        return None
    before = _upstream(process, flow.source)
    for name in sorted(flow.condition.reads):
        writers = [(it, source) for it in before for to, source in written_by(it) if to == name]
        results = [each for _, source in writers for each in _results(source.tree)]
        whole = all(
            line.target == name for it in before for line in it.outputs if _fills(line.target, name)
        )
        if not writers or not whole or not all(isinstance(it, tree.Literal) for it in results):
            continue
        values = [it.value for it in dict.fromkeys(results) if isinstance(it, tree.Literal)]
        if all(satisfying(flow.condition, case.choices, given={name: it}) is None for it in values):
            message = (
                f"{named(writers[0][0])} maps {name} to {' or '.join(map(_shown, values))}, so the "
                f"condition {flow.condition} after {named(process.by_id[flow.source])} never holds"
            )
            advice = "Correct the condition, or correct or remove the mapping."
            return finding_at("mapping_defeats_condition", process, writers[0][0], message, advice)
    return None


def is_plain(expression: Expression) -> bool:
    """Whether it only compares variables with constants. Then the made-up values try every case."""
    return _is_plain(expression.tree)


def _is_plain(part: tree.Tree) -> bool:
    match part:
        case tree.Name() | tree.Literal():
            return True
        case tree.Operation("and" | "or" | "not", operands) | tree.Call("not", operands):
            return all(map(_is_plain, operands))
        case tree.Operation(operator, operands) if operator in _COMPARISONS:
            return {type(each) for each in operands} == {tree.Name, tree.Literal}
    return False


def _results(part: tree.Tree) -> Iterator[tree.Tree]:
    if isinstance(part, tree.Operation) and part.op == "if":
        for branch in part.args[1:]:
            yield from _results(branch)
    else:
        yield part


def _fills(target: str, name: str) -> bool:
    return target.partition(".")[0] == name


def _upstream(process: Process, node: str) -> list[Node]:
    """The node and all that a token may have passed on its way there, nearest first."""
    sources, found = process.predecessors, {node: None}
    for each in (pending := [node]):
        scope = process.by_id[each].scope
        inner = (it.id for it in process.members.get(each, ()))
        fresh = [it for it in (*sources[each], *inner, scope) if it and it not in found]
        pending += fresh
        found |= dict.fromkeys(fresh)
    return [process.by_id[each] for each in found]


def _all_false(case: Case, conditions: list[Expression]) -> dict[str, Value] | None:
    names = sorted({name for each in conditions for name in each.reads})
    # Two scripts or methods may well be each other's opposite.
    if len(case.outcomes.intersection(names)) > 1 or not case.choices.keys() >= set(names):
        return None
    choices = [_realistic(case.choices[name]) for name in names]
    for row in islice(product(*choices), MOST_TRIES):
        values: dict[str, Value] = dict(zip(names, row, strict=True))
        if all(_is_false(each, values) for each in conditions):
            return values
    return None


def _realistic(values: Sequence[Value]) -> list[Value]:
    """Those of the expected type. Text that is tested for both yes and no has no third value."""
    for pair in ({"yes", "no"}, {"true", "false"}):
        answers: list[Value] = [it for it in values if isinstance(it, str) and it.lower() in pair]
        if len(answers) == 2:
            return answers
    return [each for each in values if each is not None and type_name(each) == type_name(values[0])]


def _is_false(condition: Expression, values: dict[str, Value]) -> bool:
    try:
        return condition.evaluate(values, OnlyAClock()) is False
    except ExpressionError:
        return False


def _shown(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)
