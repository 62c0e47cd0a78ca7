"""Variables: reading outward, writing to the nearest holder, and mapping (TOKEN-11)."""

from contextlib import suppress
from typing import TypeAlias

from unstuck.engine.core import limits
from unstuck.engine.core.state import State
from unstuck.engine.core.step import NAMES_PER_WORK, Failure, Step
from unstuck.models.elements import Assignment, CallActivity, Node
from unstuck.models.expressions import Budget, Expression, ExpressionError
from unstuck.models.observation import CauseClass
from unstuck.models.records import Execution, Iteration, LedgerEntry
from unstuck.models.values import NO_VARIABLES, FrozenMap, Value, Variables, type_name

Frame: TypeAlias = Execution | Iteration | LedgerEntry


def frames(state: State, execution: Execution) -> list[Frame]:
    """What holds variables around an execution, from its own frame out to its instance's root."""
    found: list[Frame] = [execution]
    while execution.node:
        if execution.ordinal is not None:
            found.append(state.iterations.rows[execution.id])
        elif execution.undoes is not None:
            found.append(state.ledger.rows[execution.undoes])
        execution = state.executions.rows[execution.parent]
        found.append(execution)
    return found


def visible(chain: list[Frame]) -> FrozenMap:
    """Frames are replaced and never altered, so this is also a snapshot (RAISE-9)."""
    seen = NO_VARIABLES
    for frame in chain:
        if frame.variables:
            seen = FrozenMap(frame.variables | seen) if seen else frame.variables
    return seen


def visible_to(state: State, execution: Execution) -> FrozenMap:
    return visible(frames(state, execution))


def write(step: Step, chain: list[Frame], variables: Variables) -> None:
    homeless = dict(variables)
    for frame in chain[:-1]:
        if not frame.variables.keys().isdisjoint(homeless):
            held = {name: homeless[name] for name in homeless if name in frame.variables}
            if frame.id not in step.state.iteration_sets.rows:  # What a loop exposes is read-only.
                update(step, frame, held)
            # Where a compensation handler recalls a copy, the write goes on to the original.
            if not isinstance(frame, LedgerEntry) or frame.live:
                homeless = {name: homeless[name] for name in homeless if name not in held}
    if homeless:
        update(step, chain[-1], homeless)


def replace_own(state: State, execution: Execution, variables: FrozenMap) -> None:
    """Give an execution a fresh frame. Unlike a write, that stands if its phase fails."""
    state.subscriptions.mark_dirty(execution.id, (*execution.variables, *variables))
    execution.variables = variables


def roll_back(step: Step) -> None:
    """Take back the writes of a phase that failed (RAISE-13)."""
    while step.undo:
        frame, variables = step.undo.pop()
        frame.variables = variables


def assign(
    step: Step, mapping: tuple[Assignment, ...], seen: Variables, onto: Variables | None = None
) -> FrozenMap:
    """What a mapping makes. A path amends the object in `onto`, or else the one that is `seen`."""
    made: dict[str, Value] = {}
    onto, seen = seen if onto is None else onto, dict(seen)
    for line in mapping:
        value = evaluate(step, line.source, seen, f"the mapping to {line.target}", "data_flow")
        name, *path = line.target.split(".")
        value = _with_value_at(made.get(name, onto.get(name)), path, value)
        made[name] = limits.checked(value, f"what is mapped to {name}")
        if not line.hidden:
            seen[name] = made[name]
    return FrozenMap(made)


def map_outputs(step: Step, chain: list[Frame], node: Node, results: FrozenMap) -> FrozenMap:
    """They read from inside the node, and write from outside it."""
    made = assign(step, node.outputs, visible(chain) | results, onto=visible(chain[1:]))
    write(step, chain[1:], made)
    return made


def map_partial_results(step: Step, cancelled: Execution) -> None:
    """Nothing can stop a cancellation, so outputs that cannot be worked out are left out."""
    node = step.node(cancelled)
    if node.partial_results and node.outputs and cancelled.id not in step.state.iteration_sets.rows:
        with suppress(Failure):
            map_outputs(step, frames(step.state, cancelled), node, NO_VARIABLES)


def crossing(
    step: Step,
    variables: FrozenMap,
    whole: bool,
    mapping: tuple[Assignment, ...],
    there: list[Frame],
) -> FrozenMap:
    """What crosses a call into the frames `there`: perhaps all, and what the mapping makes."""
    passed = variables if whole else NO_VARIABLES
    if not mapping:
        return passed
    return FrozenMap(passed | assign(step, mapping, variables, onto=visible(there) | passed))


def returned(step: Step, chain: list[Frame], call: CallActivity, child: FrozenMap) -> FrozenMap:
    """A call's results, given its child's variables."""
    return crossing(step, child, call.return_all, call.returns, chain)


def evaluate(
    step: Step,
    expression: Expression,
    seen: Variables,
    what: str,
    cause_class: CauseClass = "expression",
) -> Value:
    """An expression has a budget of its own, and what it spends counts against the step's too."""
    step.spend(1 + len(seen) // NAMES_PER_WORK)
    budget = Budget()
    try:
        return expression.evaluate(seen, step, budget)
    except ExpressionError as error:
        raise Failure(cause_class, f"{what} failed: {error}") from None
    finally:
        step.spent += budget.spent


def holds(step: Step, condition: Expression, seen: Variables, what: str) -> bool:
    value = evaluate(step, condition, seen, what)
    if not isinstance(value, bool):
        raise wrong_type(what, condition, value, "a boolean")
    return value


def text(step: Step, expression: Expression, seen: Variables, what: str) -> str:
    """A name or a key. A number counts as its digits."""
    value = evaluate(step, expression, seen, what)
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise wrong_type(what, expression, value, "text")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def count(step: Step, expression: Expression, seen: Variables, what: str) -> int:
    """A whole number, which BPMN files often give as text."""
    value = evaluate(step, expression, seen, what)
    digits = str(value).strip().removesuffix(".0") if isinstance(value, (str, int, float)) else ""
    if not digits.isdecimal() or len(digits) > 18:
        raise wrong_type(what, expression, value, "a whole number of 0 or more")
    return int(digits)


def wrong_type(what: str, expression: Expression, value: Value, wanted: str) -> Failure:
    return Failure("expression", f"{what} ({expression}) gave {type_name(value)}, not {wanted}")


def update(step: Step, frame: Frame, variables: dict[str, Value]) -> None:
    """Write to this very frame."""
    step.spent += len(frame.variables) // NAMES_PER_WORK
    step.undo.append((frame, frame.variables))
    frame.variables = FrozenMap(frame.variables | variables)
    step.state.subscriptions.mark_dirty(frame.id, variables)
    if isinstance(frame, Execution):
        step.state.executions.touch(frame)
    elif isinstance(frame, Iteration):
        step.state.iterations.touch(frame)
    else:
        step.state.ledger.touch(frame)


def _with_value_at(whole: Value, path: list[str], value: Value) -> Value:
    if not path:
        return value
    members = whole if isinstance(whole, FrozenMap) else NO_VARIABLES
    return FrozenMap(members | {path[0]: _with_value_at(members.get(path[0]), path[1:], value)})
