"""The single nodes of a generated model: tasks and events, each with a name of its own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve

from unstuck.invariants.search.plan import Block, Chain, Plan
from unstuck.invariants.search.traits import ERROR_CODES, Traits
from unstuck.models import elements as el
from unstuck.models.expressions import literal

_VERBS = ("charge", "ship", "pack", "check", "book", "label", "weigh", "bill", "print", "file")

# Each table gives the weight of an element, by the capability that it needs.
TASKS = {"task.in_process": 20, "task.job": 14, "task.user": 2}
AWAITED = {"timer": 2, "message": 2, "signal": 1}


def task_of(id: str, capability: str) -> el.Task:
    mode: Any = capability.removeprefix("task.")
    return el.Task(id, mode=mode)


def simplest_plan(capabilities: Iterable[str]) -> Plan | None:
    """One task, or None for an engine that can run no model at all."""
    for kind in TASKS:
        if kind in capabilities:
            return Plan(Chain((Block(task_of(_VERBS[0], kind)),), el.StartEvent("start")))
    return None


class Leaves:
    """`_room` counts down the nodes still to be placed, plain start and end events apart."""

    def __init__(self, traits: Traits) -> None:
        self._traits = traits
        self._room = traits.one_of((1, 2, 3, 3, 4, 4, 5, 5, 6, 7))
        self._names: Counter[str] = Counter()
        self._undoable: list[str] = []
        self._thrown: list[str] = []

    def _name(self, stem: str) -> str:
        self._names[stem] += 1
        return stem if self._names[stem] == 1 else f"{stem}{self._names[stem]}"

    def _place(self, stem: str) -> str:
        self._room -= 1
        return self._name(stem)

    def _kind(self, place: str, weights: Mapping[str, float]) -> str | None:
        chosen = self._traits.capability({f"{place}.{k}": w for k, w in weights.items()})
        return chosen and chosen.removeprefix(f"{place}.")

    def _verb(self) -> str:
        self._names["verb"] += 1
        return self._place(_VERBS[(self._names["verb"] - 1) % len(_VERBS)])

    def _work(self) -> str:
        return self._traits.capability(TASKS) or ""

    def _handler(self, undone: str) -> Block:
        self._undoable.append(undone)
        task = evolve(task_of(self._name(f"undo_{undone}"), self._work()), for_compensation=True)
        return Block(self._traits.dressed(task))

    def _catcher(self, kind: str) -> tuple[bool, el.Trigger]:
        traits = self._traits
        beside = kind != "error" and traits.can("non_interrupting") and traits.chance(0.35)
        return not beside, traits.trigger(kind, repeats=beside)

    def _start(self) -> tuple[Block, ...]:
        kind = self._kind("start", AWAITED)
        if kind is None:
            return ()
        return (Block(el.StartEvent(f"start_on_{kind}", trigger=self._traits.trigger(kind))),)

    def _catch(self, kind: str) -> Block:
        event = el.CatchEvent(self._place(f"await_{kind}"), trigger=self._traits.trigger(kind))
        return Block(self._traits.with_outputs(event, 0.12))

    def _throw(self, node: type[el.ThrowEvent | el.EndEvent], capability: str) -> Block:
        traits, kind = self._traits, capability.partition(".")[2]
        id = self._place("milestone" if kind == "none" else kind)
        result: el.Result | None = None
        match kind:
            case "link":
                arrival = el.CatchEvent(f"{id}_arrival", trigger=el.Link(id))
                return Block(node(id, result=el.Link(id)), join=arrival)
            case "error":
                result = el.Error(traits.one_of((*ERROR_CODES, "E1")))
            case "escalation":
                result = el.Escalation("S1")
            case "terminate":
                result = el.Terminate()
            case "compensate":
                result = el.Compensate(self._undoable[-1] if traits.chance(0.25) else None)
            case "signal":
                result = el.Signal(traits.expression("alarm"))
            case "message":
                result = el.Message(literal("sent"))
        self._thrown += [kind] if kind in ("error", "escalation") else []
        return Block(traits.mapped(node(id, result=result), 0.03))
