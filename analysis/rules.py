"""The user's own rules about the steps of a model, and the monitor that follows a run for them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Literal, TypeAlias

from attrs import frozen

from unstuck.engine.core import Step
from unstuck.invariants.search.case import Place
from unstuck.models.elements import EndEvent, Node
from unstuck.models.process import ModelError, Process
from unstuck.spec import EXECUTION

RuleKind: TypeAlias = Literal["at_most_once", "only_after", "followed_by", "never_both"]


@frozen
class Rule:
    """`step` and `others` are ids or names of nodes. Any one of the `others` will do."""

    kind: RuleKind
    step: str
    others: tuple[str, ...] = ()
    line: int | None = None

    @property
    def breach(self) -> str:
        """What has happened when it is broken."""
        step, others = f'"{self.step}"', " or ".join(f'"{each}"' for each in self.others)
        return {
            "at_most_once": f"{step} completes a second time",
            "only_after": f"{step} completes, and {others} has not",
            "followed_by": f"the instance completes after {step}, without {others}",
            "never_both": f"both {step} and {others} complete",
        }[self.kind]


@frozen
class Accept:
    """A finding that the user has weighed, and wants to hear no more of."""

    finding: str
    at: str
    why: str
    line: int | None = None

    def covers(self, finding: str, node: Node) -> bool:
        return finding == self.finding and _is_called(node, self.at)


@frozen
class Rules:
    rules: tuple[Rule, ...] = ()
    accept: tuple[Accept, ...] = ()
    source: str | None = None

    def check_names(self, models: Sequence[Sequence[Process]]) -> None:
        """Each of `models` is a process with its callees. Every rule must fit one of them."""
        processes = [process for model in models for process in model]
        for each in self.accept:
            self._check_name(each.at, each.line, processes)
        for rule in self.rules:
            for name in (rule.step, *rule.others):
                self._check_name(name, rule.line, processes)
            if not any(Monitor([rule], model).rules for model in models):
                problem = "no one process, with those that it calls, has all of these steps"
                raise ModelError(problem, self.source, rule.line)

    def _check_name(self, name: str, line: int | None, processes: Sequence[Process]) -> None:
        if not places_called(name, processes):
            nodes = (node for process in processes for node in process.nodes)
            known = {" ".join(each.split()) for node in nodes for each in (node.id, node.name)}
            hint = "".join(f"; try {it!r}" for it in get_close_matches(name, sorted(known), 1))
            raise ModelError(f"no node has the id or the name {name!r}{hint}", self.source, line)


class Monitor:
    """It follows those of the rules whose steps are all in these processes.

    What it remembers of a run is an integer with two bits for each rule: one for its step, and one
    for the others.
    """

    def __init__(self, rules: Iterable[Rule], processes: Sequence[Process]) -> None:
        self.rules: list[Rule] = []
        self.steps: list[Place] = []
        # For each node, the rules that name it, and whether as their step.
        self.roles: dict[Place, list[tuple[int, bool]]] = defaultdict(list)
        self._nodes = {(it.id, node.id): node for it in processes for node in it.nodes}
        for rule in rules:
            steps, *others = (places_called(it, processes) for it in (rule.step, *rule.others))
            if steps and all(others):
                for place in steps:
                    self.roles[place].append((len(self.rules), True))
                for place in {place for each in others for place in each}:
                    self.roles[place].append((len(self.rules), False))
                self.rules.append(rule)
                self.steps.append(steps[0])

    def follow(self, memory: int, step: Step) -> tuple[int, list[tuple[int, Place]]]:
        """`advance`, by a step of the core."""
        if not self.rules:
            return memory, []
        has_ended = step.state.status in ("completed", "terminated") and not _cancelled(step)
        return self.advance(memory, self._completions(step), has_ended)

    def advance(
        self, memory: int, completions: Iterable[tuple[Place, bool]], has_ended: bool
    ) -> tuple[int, list[tuple[int, Place]]]:
        """The memory after these nodes have completed or been resolved, and each rule that this
        broke, with its node."""
        broken = []
        for place, resolved in completions:
            for number, is_step in self.roles.get(place, ()):
                memory, holds = self._completed(memory, number, is_step, resolved)
                if not holds:
                    broken.append((number, place if is_step else self.steps[number]))
        for number, rule in enumerate(self.rules if has_ended else ()):
            if rule.kind == "followed_by" and memory >> 2 * number & 1:
                broken.append((number, self.steps[number]))
        return memory, broken

    def _completed(
        self, memory: int, number: int, is_step: bool, resolved: bool
    ) -> tuple[int, bool]:
        step, other = 1 << 2 * number, 2 << 2 * number
        match self.rules[number].kind, is_step:
            case "at_most_once", _:
                return memory | step, not memory & step
            case "only_after", True:
                return memory, bool(memory & other)
            case "only_after", False:  # A resolve skips the step that should have come first.
                return memory if resolved else memory | other, True
            case "followed_by", _:
                return memory | step if is_step else memory & ~step, True
            case _:
                memory |= step if is_step else other
                return memory, not (memory & step and memory & other)

    def _completions(self, step: Step) -> Iterator[tuple[Place, bool]]:
        """An iterated activity completes once, as a whole. An end event counts once reached."""
        resolved = set()
        for edge, instance, execution in step.trace:
            place = instance.process, execution.node
            if edge.lifecycle != EXECUTION.name or place not in self.roles:
                continue
            if edge.trigger == "resolve":
                resolved.add(execution.id if execution.ordinal is None else execution.parent)
            if isinstance(self._nodes[place], EndEvent):
                done = edge is EXECUTION.beginning
            else:
                done = edge.source == "leaving" and edge.target == "completed"
            if done and execution.ordinal is None:
                yield place, execution.id in resolved


def places_called(name: str, processes: Sequence[Process]) -> list[Place]:
    """The nodes with this id, or else all with this name."""
    found = [(it.id, node.id) for it in processes for node in it.nodes if _is_called(node, name)]
    return [place for place in found if place[1] == name] or found


def _is_called(node: Node, name: str) -> bool:
    return node.id == name or node.name.split() == name.split()


def _cancelled(step: Step) -> bool:
    return any(each.action.startswith("cancel") for each in step.state.acts.rows.values())
