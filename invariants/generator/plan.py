"""A model described as a tree of blocks, and how that is laid out as processes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

from attrs import evolve, frozen

from unstuck.invariants.generator import features as f
from unstuck.models import elements as el
from unstuck.models.commands import Load
from unstuck.models.expressions import literal, parse
from unstuck.models.process import Process

T = TypeVar("T")

TOP = "main"
_VERBS = ("charge", "ship", "pack", "check", "book", "label", "weigh", "bill", "print", "file")


@frozen(init=False, repr=False)
class Plan:
    """A kind of block, with its features and the blocks within it. `features.py` has the names.

    `Plan("process", Plan("job", "parallel", "timer boundary"), Plan("task"))` is a whole model.
    """

    kind: str
    features: tuple[str, ...]
    inner: tuple["Plan", ...]

    def __init__(self, kind: str, *parts: "str | Plan") -> None:
        features = tuple(each for each in parts if isinstance(each, str))
        inner = tuple(each for each in parts if isinstance(each, Plan))
        self.__attrs_init__(kind, features, inner)

    def __repr__(self) -> str:
        return f"Plan({', '.join(map(repr, (self.kind, *self.features, *self.inner)))})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would print every field

    def processes(self) -> tuple[Process, ...]:
        """The top process, and then its callees."""
        whole = self if self.kind == "process" else Plan("process", self)
        return _Layout(TOP, Counter()).processes(whole)

    def load(self) -> Load:
        return Load(self.processes(), incident_policy=next(iter(self.of(f.ENGINE_POLICY)), None))

    def of(self, *groups: f.Group[T]) -> list[T]:
        """What its features in these groups stand for."""
        found = (group.features.get(name) for group in groups for name in self.features)
        return [entry[1] for entry in found if entry]


class _Exit(NamedTuple):
    """A flow that has a source, and no target yet."""

    source: str
    guard: str | None = None


class _Layout:
    """Each method adds nodes after some exits, and gives back the exits that are then open."""

    def __init__(self, id: str, names: Counter[str]) -> None:
        self._id, self._names = id, names
        self._nodes: list[el.Node] = []
        self._flows: list[el.Flow] = []
        self._callees: list[Process] = []
        self._scope: str | None = None

    def processes(self, plan: Plan) -> tuple[Process, ...]:
        self._body(plan)
        return (Process(self._id, tuple(self._nodes), tuple(self._flows)), *self._callees)

    def _body(self, plan: Plan) -> None:
        triggers = plan.of(f.START)
        exits = [] if None in triggers else self._add(el.StartEvent("start"), [])
        for trigger in filter(None, triggers):
            exits += self._add(el.StartEvent("other_start", trigger=trigger), [])
        self._end(self._row(plan.inner, exits))
        for trigger, interrupting in plan.of(f.EVENT_SUB_PROCESS, f.ERROR_SUB_PROCESS):
            listener = el.SubProcess(f"when_{_kind(trigger)}", triggered_by_event=True)
            outer, self._scope = self._scope, self._add(listener, [])[0].source
            start = el.StartEvent("start", trigger=trigger, interrupting=interrupting)
            self._handle(plan, self._add(start, []))
            self._scope = outer

    def _row(self, plans: Iterable[Plan], exits: list[_Exit]) -> list[_Exit]:
        for plan in plans:
            if not (exits := self._block(plan, exits)):
                break  # no token can get any further
        return exits

    def _block(self, plan: Plan, exits: list[_Exit]) -> list[_Exit]:
        node = f.KINDS[plan.kind][1]
        if node is None:
            return self._row(plan.inner, exits)
        for fields in plan.of(f.ITERATION, f.JOB_POLICY, f.INCIDENT_POLICY, f.MAPPING, f.CALLING):
            node = evolve(node, **fields)
        if isinstance(node, el.Activity):
            return self._activity(plan, node, exits)
        match plan.kind:
            case "twice":
                return self._row(plan.inner, self._add(node, exits) * 2)
            case "cycle":
                return self._cycle(plan, node, exits)
            case "link":
                link = el.Link(self._name("jump"))
                self._add(el.ThrowEvent("link", result=link), exits)
                return self._add(el.CatchEvent("arrival", trigger=link), [])
        return self._fork(plan, node, exits) if plan.inner else self._add(node, exits)

    def _activity(self, plan: Plan, node: el.Activity, exits: list[_Exit]) -> list[_Exit]:
        if isinstance(loop := node.loop, el.MultiInstance):
            for fields in plan.of(f.COLLECTING, f.COMPLETION):
                loop = evolve(loop, **fields)
            node = evolve(node, loop=loop)
        for handler in plan.of(f.COMPENSATION):
            node = evolve(node, compensated_by=self._add(evolve(handler, id="undo"), [])[0].source)
        if isinstance(node, el.CallActivity) and plan.inner:
            callee = self._name("child")
            node = evolve(node, callee=literal(callee))
            self._callees += _Layout(callee, self._names).processes(plan)
        id = self._add(node, exits)[0].source
        if isinstance(node, el.SubProcess):
            outer, self._scope = self._scope, id
            self._body(plan)
            self._scope = outer
        first, *others = next(iter(plan.of(f.WAYS_OUT)), (None,))
        exits = [_Exit(id, first)]
        self._end([_Exit(id, guard) for guard in others])
        for result in plan.of(f.ENDING):
            exits = self._end(exits, result)
        for trigger, interrupting in plan.of(f.BOUNDARY, f.ERROR_BOUNDARY, f.SECOND_BOUNDARY):
            boundary = el.BoundaryEvent(
                f"on_{_kind(trigger)}", attached_to=id, trigger=trigger, interrupting=interrupting
            )
            caught = self._add(boundary, [])
            exits += caught if "rejoining" in plan.features else self._handle(plan, caught)
        return exits

    def _handle(self, plan: Plan, exits: list[_Exit]) -> list[_Exit]:
        for task in filter(None, plan.of(f.HANDLING)):
            exits = self._add(task, exits)
        return self._end(exits)

    def _fork(self, plan: Plan, node: el.Node, exits: list[_Exit]) -> list[_Exit]:
        """A single branch gets an empty one beside it."""
        id, exits = self._add(node, exits)[0].source, []
        branches = [[each] for each in plan.inner] + [[]] * (len(plan.inner) == 1)
        if plan.kind == "race":
            branches = [[Plan(event), *row] for event, row in zip(cycle(f.RACERS), branches)]
        guards: Sequence[str | None] = next(iter(plan.of(f.GUARDS)), ())
        for at, row in enumerate(branches):
            ways_out = self._row(row, [_Exit(id, guards[at] if at < len(guards) else None)])
            if len(ways_out) > 1 and plan.kind == "parallel fork":
                ways_out = self._add(el.ExclusiveGateway("merge"), ways_out)
            exits += ways_out
        joins = exits and plan.kind in ("parallel fork", "inclusive fork")
        return self._add(type(node)("join"), exits) if joins else exits

    def _cycle(self, plan: Plan, node: el.Node, exits: list[_Exit]) -> list[_Exit]:
        """It goes round at a task that is sure to wait, and whose results can end it."""
        top = self._add(el.ExclusiveGateway("merge"), exits or self._add(f.TASK, []))
        if not (exits := self._row(plan.inner, top)):
            return []
        id = self._add(node, self._add(f.TASK, exits))[0].source
        self._connect([_Exit(id, "=again")], top[0].source)
        return [_Exit(id, "otherwise")]

    def _end(self, exits: list[_Exit], result: el.Result | None = None) -> list[_Exit]:
        if exits:
            self._add(
                el.EndEvent(f"{_kind(result)}_end" if result else "end", result=result), exits
            )
        return []

    def _add(self, node: el.Node, exits: list[_Exit]) -> list[_Exit]:
        id = self._name(node.id or min(_VERBS, key=self._names.__getitem__))
        self._nodes.append(evolve(node, id=id, scope=self._scope))
        self._connect(exits, id)
        return [] if isinstance(node, el.EndEvent) else [_Exit(id)]

    def _connect(self, exits: list[_Exit], target: str) -> None:
        for source, guard in exits:
            flow = el.Flow(id=self._name("flow"), source=source, target=target)
            if guard == "otherwise":
                flow = evolve(flow, default=True)
            elif guard:
                flow = evolve(flow, condition=parse(guard))
            self._flows.append(flow)

    def _name(self, stem: str) -> str:
        self._names[stem] += 1
        return stem if self._names[stem] == 1 else f"{stem}{self._names[stem]}"


def _kind(event: object) -> str:
    return type(event).__name__.lower()
