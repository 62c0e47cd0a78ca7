"""The structure of a generated model: chains, forks, scopes and what is attached to them."""

from attrs import evolve, frozen

from unstuck.invariants.search.leaves import AWAITED, TASKS, Leaves, task_of
from unstuck.invariants.search.plan import Block, Chain, Plan, callee_of
from unstuck.models import elements as el
from unstuck.models.expressions import literal

MAX_DEPTH = 3

# Each table gives the weight of an element, by the capability that it needs.
_SCOPES = {"sub_process": 10, "call": 12}
_FORKS = {
    "gateway.parallel": 11,
    "gateway.exclusive": 4,
    "gateway.inclusive": 5,
    "gateway.event": 2.5,
    "flow.fork": 1.5,
}
_OTHERS = {
    "task.pass": 1,
    "task.receive": 1,
    "catch.timer": 1.5,
    "catch.message": 1,
    "catch.signal": 0.7,
    "catch.condition": 0.5,
    "throw.signal": 0.7,
    "throw.message": 0.3,
    "throw.none": 0.3,
    "throw.link": 0.7,
    "throw.escalation": 1.5,
}
_ENDS = {
    "end.error": 4,
    "end.terminate": 3,
    "end.escalation": 1,
    "end.signal": 0.4,
    "end.message": 0.3,
}
_CATCHERS = {
    "timer": 7,
    "error": 5,
    "message": 1.5,
    "signal": 1,
    "escalation": 0.5,
    "condition": 0.7,
}


@frozen
class _Place:
    """`handling` is the kinds of event whose catchers lead here. Throwing one could loop."""

    depth: int = 0
    handling: frozenset[str] = frozenset()

    def deeper(self) -> "_Place":
        return evolve(self, depth=self.depth + 1)

    def after(self, kind: str) -> "_Place":
        return evolve(self, handling=self.handling | {kind})


class Planner(Leaves):
    """It makes one plan."""

    def plan(self) -> Plan:
        traits = self._traits
        body = self._body(_Place(), el.StartEvent("start"), self._room)
        if traits.can("start.several") and traits.chance(0.04):
            at = traits.one_of(range(len(body.blocks)))
            body = evolve(body, blocks=(*body.blocks[:at], *self._start(), *body.blocks[at:]))
        engine_wide = traits.can("policy.engine") and traits.chance(0.12)
        return Plan(body, traits.policy() if engine_wide else None)

    # Chains

    def _body(self, place: _Place, start: el.StartEvent, length: int) -> Chain:
        traits = self._traits
        listens = traits.can("event_sub_process") and traits.likes("event_sub_process", 0.1)
        self._room -= listens
        blocks = (
            (self._doubling() or self._siblings(place))
            + self._row(place, length)
            + self._ending(place, 0.25 if place.depth else 0.1)
        )
        if listens:
            blocks += self._event_sub_process(place)
        implicit = traits.can("start.implicit") and traits.chance(0.03)
        return Chain(blocks, None if implicit else traits.with_outputs(start, 0.02))

    def _doubling(self) -> tuple[Block, ...]:
        """Now and then a fork straight into whatever comes next, so that two tokens go there."""
        if not (self._traits.can("gateway.parallel") and self._traits.chance(0.06)):
            return ()
        fork = el.ParallelGateway(self._name("twice"))
        return (Block(fork, branches=(Chain(rejoins=True),) * 2),)

    def _siblings(self, place: _Place) -> tuple[Block, ...]:
        """Now and then two tasks side by side, so that one can go on while the other has failed."""
        traits = self._traits
        if place.depth > 1 or not (traits.can("gateway.parallel") and traits.chance(0.12)):
            return ()
        fork = el.ParallelGateway(self._name("both"))
        left, right = (Block(task_of(self._verb(), self._work())) for _ in range(2))
        goes_on = Chain((left,), rejoins=True)
        if traits.can("end.terminate") and traits.chance(0.35):
            ends = Chain((right, self._throw(el.EndEvent, "end.terminate")))
            return (Block(fork, branches=(goes_on, ends)),)
        join = el.ParallelGateway(self._name("join"))
        return (Block(fork, branches=(goes_on, Chain((right,), rejoins=True)), join=join),)

    def _row(self, place: _Place, length: int) -> tuple[Block, ...]:
        blocks = [self._block(place, first=True)]
        while len(blocks) < length and self._room > 0:
            blocks.append(self._block(place))
        return tuple(blocks)

    def _branch(self, place: _Place, ends: float = 0.2, empty: float = 0.15) -> Chain:
        bare = self._traits.chance(empty if self._room > 0 else min(2 * empty, 0.9))
        blocks = () if bare else self._row(place, self._traits.one_of((1, 1, 2)))
        if self._traits.chance(ends):
            return Chain(blocks + self._ending(place, 0.5))
        return Chain(blocks, rejoins=True)

    def _ending(self, place: _Place, probability: float) -> tuple[Block, ...]:
        if not self._traits.likes("ending", probability):
            return ()
        ends = self._safe(place, _ENDS | {"end.compensate": 4 * bool(self._undoable)})
        kind = self._traits.capability(ends)
        return (self._throw(el.EndEvent, kind),) if kind else ()

    def _safe(self, place: _Place, weights: dict[str, float]) -> dict[str, float]:
        risky = {f"{verb}.{kind}" for verb in ("throw", "end") for kind in place.handling}
        return {kind: weight for kind, weight in weights.items() if kind not in risky}

    # Blocks

    def _block(self, place: _Place, first: bool = False) -> Block:
        weights = TASKS | _OTHERS | {"throw.compensate": 14 * bool(self._undoable)}
        if place.depth < MAX_DEPTH and self._room > (0 if place.depth else 1):
            weights |= {kind: (1.3 if place.depth else 1) * w for kind, w in _SCOPES.items()}
        if self._room > 2:
            # Siblings are half of what can befall an incident, so many scopes open with a fork.
            weights |= {kind: (2.5 if first else 1) * weight for kind, weight in _FORKS.items()}
        kind = self._traits.capability(self._safe(place, weights)) or ""
        match kind.split("."):
            case ["catch", event]:
                return self._catch(event)
            case ["throw", _]:
                return self._throw(el.ThrowEvent, kind)
            case ["gateway", "event"]:
                return self._race(place)
            case ["gateway", "exclusive"] if self._traits.chance(0.3):
                return self._cycle(place)
            case ["gateway", gateway]:
                return self._gateway(place, gateway)
            case ["flow", "fork"]:
                return self._forking_task(place)
        return self._activity(place, kind)

    def _activity(self, place: _Place, kind: str) -> Block:
        traits, thrown = self._traits, len(self._thrown)
        block = self._bare_activity(place, kind)
        node = traits.dressed(block.node)
        attached = []
        if traits.can("compensation") and traits.likes("compensation", 0.2):
            attached.append(self._handler(node.id))
        for event in dict.fromkeys(self._thrown[thrown:]):
            if traits.can(f"boundary.{event}") and traits.chance(0.5):
                attached.append(self._boundary(place, node.id, event))
        encloses = block.body is not None
        # Work within a scope can throw too, and its error then has some way to travel.
        if encloses and traits.can("boundary.error") and traits.chance(0.25):
            attached.append(self._boundary(place, node.id, "error"))
        for probability in (0.6 if encloses or getattr(node, "loop", None) else 0.4, 0.12):
            if (encloses or self._room >= 0) and traits.likes("boundary", probability):
                caught = self._kind("boundary", _CATCHERS)
                attached += [self._boundary(place, node.id, caught)] if caught else []
        return evolve(block, node=node, attached=_without_twins(attached))

    def _bare_activity(self, place: _Place, kind: str) -> Block:
        traits = self._traits
        if kind == "task.receive":
            message = traits.trigger("message")
            assert isinstance(message, el.Message)
            return Block(el.ReceiveTask(self._place("receive"), trigger=message))
        if kind not in _SCOPES:
            return Block(task_of(self._verb(), kind))
        id = self._place("call" if kind == "call" else "sub")
        start, length = el.StartEvent(f"{id}_start"), traits.one_of((1, 1, 2, 3))
        if kind == "sub_process":
            return Block(el.SubProcess(id), self._body(place.deeper(), start, length))
        if traits.chance(0.03):
            return Block(el.CallActivity(id, callee=literal("never_loaded")))
        call = el.CallActivity(id, callee=traits.expression(callee_of(id), fails=0.03))
        return Block(call, self._body(place.deeper(), start, length))

    def _boundary(self, place: _Place, host: str, kind: str) -> Block:
        interrupting, trigger = self._catcher(kind)
        event = el.BoundaryEvent(
            self._place(f"on_{kind}"), attached_to=host, trigger=trigger, interrupting=interrupting
        )
        following = self._branch(place.after(kind), ends=0.6, empty=0.45)
        return Block(self._traits.with_outputs(event, 0.04), branches=(following,))

    def _event_sub_process(self, place: _Place) -> tuple[Block, ...]:
        thrown = dict.fromkeys(self._thrown, 8.0)
        kind = self._kind("start", _CATCHERS | {"message": 4} | thrown)
        if kind is None:
            return ()
        id = self._name(f"when_{kind}")
        interrupting, trigger = self._catcher(kind)
        start = el.StartEvent(f"{id}_start", trigger=trigger, interrupting=interrupting)
        body = Chain(self._branch(place.deeper().after(kind), ends=0.5).blocks, start)
        return (Block(el.SubProcess(id, triggered_by_event=True), body),)

    def _gateway(self, place: _Place, kind: str) -> Block:
        traits = self._traits
        gateway: type[el.Node] = {
            "parallel": el.ParallelGateway,
            "exclusive": el.ExclusiveGateway,
            "inclusive": el.InclusiveGateway,
        }[kind]
        id = self._place("choose" if kind == "exclusive" else "fork")
        width = traits.one_of((2, 2, 2, 2, 3))
        branches = tuple(self._branch(place, ends=0.12) for _ in range(width))
        if kind != "parallel":
            branches = self._guarded(branches)
        if kind == "inclusive":
            # Two independent conditions would seldom both hold, and a join would wait for nothing.
            sure = (
                evolve(chain, condition=None) if traits.chance(0.7) else chain for chain in branches
            )
            branches = tuple(
                evolve(chain, default=chain.default and traits.chance(0.3)) for chain in sure
            )
        # A fork whose branches meet at no join puts two tokens on whatever comes next.
        joins = kind != "exclusive" and traits.chance(0.9 if kind == "inclusive" else 0.75)
        join = gateway(self._name("join")) if joins else None
        return Block(gateway(id), branches=branches, join=join)

    def _guarded(self, branches: tuple[Chain, ...]) -> tuple[Chain, ...]:
        guarded = [evolve(chain, condition=self._traits.condition()) for chain in branches]
        if self._traits.chance(0.7):
            guarded[-1] = evolve(branches[-1], default=True)
        return tuple(guarded)

    def _forking_task(self, place: _Place) -> Block:
        block = self._activity(place, self._work())
        branches = (self._branch(place, empty=0.5), self._branch(place, empty=0.5))
        conditional = self._traits.can("flow.conditional") and self._traits.chance(0.7)
        return evolve(block, branches=self._guarded(branches) if conditional else branches)

    def _race(self, place: _Place) -> Block:
        gateway, branches = el.EventGateway(self._place("race")), []
        for kind in filter(None, (self._kind("catch", AWAITED) for _ in range(2))):
            event, chain = self._catch(kind), self._branch(place, empty=0.5)
            branches.append(evolve(chain, blocks=(event, *chain.blocks)))
        return Block(gateway, branches=tuple(branches))

    def _cycle(self, place: _Place) -> Block:
        """It goes round at a task that is sure to wait, and whose results can end it."""
        gateway = el.ExclusiveGateway(self._place("once_more"))
        first = (self._block(place),) if self._traits.chance(0.7) else ()
        blocks = (*first, Block(task_of(self._verb(), self._work())))
        condition = self._traits.expression("=again = true", "=again")
        return Block(gateway, Chain(blocks, condition=condition))


def _without_twins(attached: list[Block]) -> tuple[Block, ...]:
    """Two boundaries for one code or name would leave it open which of them catches."""
    distinct: dict[object, Block] = {}
    for block in attached:
        match getattr(block.node, "trigger", None):
            case el.Error(code) | el.Escalation(code) as trigger:
                distinct.setdefault((type(trigger), code), block)
            case el.Message(name) | el.Signal(name):
                distinct.setdefault(name, block)
            case _:
                distinct[block.node.id] = block
    return tuple(distinct.values())
