"""From what a search has seen to findings: what is wrong, at which node, and what to change."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from unstuck.analysis import conditions
from unstuck.analysis.findings import Finding, finding_at, named
from unstuck.analysis.proof.control_flow import ControlFlow
from unstuck.analysis.proof.data_flow import DataFlow, written_by
from unstuck.analysis.proof.evidence import Evidence, Situation, What
from unstuck.analysis.rules import Monitor
from unstuck.invariants.search.case import Place
from unstuck.models import elements as el
from unstuck.models.process import Process

_JOIN_ADVICE = "Merge alternative paths before the join, or make it an inclusive gateway."
_RULE_ADVICE = {
    "at_most_once": "Keep a second token, a loop or a retried call from getting there.",
    "only_after": "Make every way to it lead through the step that must come first.",
    "followed_by": "Make every way on from it, through time-outs and errors too, lead to one.",
    "never_both": "Put them on branches that exclude each other, and cannot be taken in turn.",
}


class Diagnosed(NamedTuple):
    """The run that shows the `situation` is its story. A finding that `rests` on that run
    holds only if the run is possible in real time."""

    finding: Finding
    situation: Situation | None = None
    rests: bool = True


class Diagnosis:
    """What was never seen counts as impossible only if the search was `whole`.

    `stood_in` has the nodes that were made up, in whole or in part.
    """

    def __init__(
        self,
        flow: ControlFlow,
        data: DataFlow,
        monitor: Monitor,
        evidence: Evidence,
        *,
        whole: bool,
        stood_in: set[Place],
    ) -> None:
        self._flow, self._data, self._monitor, self._evidence = flow, data, monitor, evidence
        self._case, self._whole, self._stood_in = flow.case, whole, stood_in
        self._top = self._case.by_id[self._case.process]
        self.entered = {situation.place for situation in evidence.of("entered")}
        self._left, self._taken = evidence.unaided("left"), evidence.unaided("flow")
        self._stranding = evidence.unaided("no_flow")

    def findings(self) -> Iterator[Diagnosed]:
        for finding, situation, _ in (*self._deadlocks(), *self._endless(), *self._broken_rules()):
            is_aided = situation and self._evidence.runs[situation].by_operator
            yield Diagnosed(_by_operator(finding) if is_aided else finding, situation)
        yield from self._blocked_joins()
        yield from self._second_tokens()
        yield from self._stranded()
        for place, finding in dict(self._defeated.values()).items():
            yield Diagnosed(finding, self._way_to(place), rests=False)
        yield from self._dead_nodes()

    @cached_property
    def impassable(self) -> list[Place]:
        """Where an expression fails for every made-up value, so that only an operator goes on."""
        raised = (*self._evidence.of("incident"), *self._evidence.of("no_flow"))
        explained = {place for place, _ in self._defeated.values()}
        return sorted({situation.place for situation in raised} - self._left - explained)

    def _deadlocks(self) -> Iterator[Diagnosed]:
        for situation, process, join in self._first_joins("deadlock"):
            message = f"the join {named(join)} can wait for ever, for a token that went another way"
            yield Diagnosed(finding_at("deadlock", process, join, message, _JOIN_ADVICE), situation)

    def _blocked_joins(self) -> Iterator[Diagnosed]:
        """No deadlock, since an event can cancel the scope or the instance."""
        deadlocked = {each.place for each in self._evidence.of("deadlock")}
        for situation, process, join in self._first_joins("blocked"):
            if situation.place not in deadlocked and not self._evidence.runs[situation].by_operator:
                message = (
                    f"the join {named(join)} can wait for a token that went another way, "
                    "until something cancels it"
                )
                finding = finding_at("blocked_join", process, join, message, _JOIN_ADVICE)
                yield Diagnosed(finding, situation)

    def _first_joins(self, what: What) -> Iterator[tuple[Situation, Process, el.Node]]:
        """A join that only waits for another one is not to blame."""
        runs = self._evidence.of(what)
        for situation, run in runs.items():
            process, join = self._at(situation.place)
            beside = [it.place[1] for it in runs if runs[it] is run and it.place[0] == process.id]
            if _is_first(process, join.id, beside):
                yield situation, process, join

    def _endless(self) -> Iterator[Diagnosed]:
        for situation in self._evidence.of("never_ends"):
            process, node = self._at(situation.place)
            onward = [process.by_id[each] for each in process.reachable_from([node.id])]
            onward += (process.by_id[each] for each in process.enclosing(node.id))
            if all(self._is_decided_for_sure(process, each) for each in onward):
                message = f"from {named(node)}, the instance can go round for ever, with no way out"
                advice = (
                    "Let something in the loop change what its conditions read, or add an exit."
                )
                yield Diagnosed(finding_at("never_ends", process, node, message, advice), situation)
        if self._whole and not self._evidence.unaided("ended") and not self.impassable:
            for situation in self._evidence.of("no_flow"):
                process, node = self._at(situation.place)
                if situation.place not in self._left:
                    message = f"no instance can end by itself: no flow ever leaves {named(node)}"
                    advice = "Correct its conditions, or the mappings that they read."
                    yield Diagnosed(
                        finding_at("never_ends", process, node, message, advice), situation
                    )

    def _broken_rules(self) -> Iterator[Diagnosed]:
        runs, cheapest = self._evidence.of("rule"), dict[object, Situation]()
        for situation in sorted(runs, key=lambda each: runs[each].cost):
            cheapest.setdefault(situation.detail, situation)
        for situation in cheapest.values():
            assert isinstance(situation.detail, int)
            rule = self._monitor.rules[situation.detail]
            finding = finding_at(
                rule.kind, *self._at(situation.place), rule.breach, _RULE_ADVICE[rule.kind]
            )
            yield Diagnosed(evolve(finding, rule_line=rule.line), situation)

    def _second_tokens(self) -> Iterator[Diagnosed]:
        """Of the nodes that a second token passes, the first step, or else the first gateway."""
        places = [situation.place for situation in self._evidence.of("twice")]
        for process in self._case.processes:
            doubled = sorted(node for id, node in places if id == process.id)
            steps = [it for it in doubled if not isinstance(process.by_id[it], el.Gateway)]
            for node in (process.by_id[each] for each in doubled):
                advice = "Close a fork with a parallel gateway, and give a side path its own end."
                if node.id in steps and _is_first(process, node.id, steps):
                    rule, message = "runs_twice", f"{named(node)} can run twice, for two tokens"
                elif _is_first(process, node.id, doubled) and not (
                    process.reachable_from([node.id]).intersection(steps)
                ):
                    rule, message = "tokens_share_flow", f"two tokens can pass {named(node)}"
                else:
                    continue
                finding = finding_at(rule, process, node, message, advice)
                yield Diagnosed(finding, Situation("twice", (process.id, node.id)))

    def _stranded(self) -> Iterator[Diagnosed]:
        """The model's own mappings may never give the values that leave no flow."""
        for place in self._case.nodes:
            process, node = self._at(place)
            tests = (each.condition for each in process.outgoing[node.id] if each.condition)
            is_free = all(self._mapped.isdisjoint(each.reads) for each in tests)
            shown = place in self._stranding
            if (shown or is_free) and (finding := conditions.no_way_out(self._case, process, node)):
                yield Diagnosed(finding, Situation("no_flow", place), rests=False)

    @cached_property
    def _defeated(self) -> dict[Place, tuple[Place, Finding]]:
        """Each flow that a mapping keeps shut, with its source."""
        tried = self._left | self._stranding if self._whole else set()
        return {
            (process.id, flow.id): ((process.id, flow.source), finding)
            for process in self._case.processes
            for flow in process.flows
            if (process.id, flow.source) in tried and (process.id, flow.id) not in self._taken
            if flow.condition and not self._mapped.isdisjoint(flow.condition.reads)
            if (finding := conditions.defeating_mapping(self._case, process, flow))
        }

    def _dead_nodes(self) -> Iterator[Diagnosed]:
        """Only the first of each dead stretch, and only where made-up values are not to blame."""
        process, sources = self._top, self._top.predecessors
        unaided = self._evidence.unaided("entered")
        for node in process.nodes:
            place = process.id, node.id
            if getattr(node, "for_compensation", False):
                if place not in unaided and (why := self._why_never_undoing(node)):
                    message = f"the handler {named(node)} never runs: {why}"
                    advice = (
                        "Throw compensation after its activity, unless it is for operators only."
                    )
                    yield Diagnosed(finding_at("dead_handler", process, node, message, advice))
            elif place not in self.entered and (why := self._why_dead(node, sources[node.id])):
                message = f"no token can reach {named(node)}: {why}"
                advice = "Connect it or correct what leads to it, or else remove it."
                yield Diagnosed(finding_at("dead_node", process, node, message, advice))

    def _why_never_undoing(self, handler: el.Node) -> str | None:
        process = self._top
        undone = [it for it in process.nodes if getattr(it, "compensated_by", None) == handler.id]
        throws = [place for place in self._flow.compensations if place[0] == process.id]
        if not undone:
            return "no activity has it as its handler"
        if not throws:
            return "nothing in the process throws compensation"
        completes = any((process.id, each.id) in self._left for each in undone)
        if self._whole and completes and self._left.issuperset(throws):
            return f"compensation is never thrown for {named(undone[0])} once that has completed"
        return None

    def _why_dead(self, node: el.Node, sources: list[str]) -> str | None:
        process = self._top
        if isinstance(node, el.BoundaryEvent):
            return self._why_silent(node, node.attached_to)
        if isinstance(node, el.StartEvent):
            scope = process.by_id[node.scope] if node.scope else None
            listens = scope is not None and getattr(scope, "triggered_by_event", False)
            return self._why_silent(node, scope.scope) if scope and listens else None
        if not sources:
            opens = node in process.first_nodes[node.scope] or getattr(
                node, "triggered_by_event", False
            )
            return None if opens else "no flow leads to it"
        live = [it for it in process.incoming[node.id] if (process.id, it.source) in self.entered]
        if not (self._whole and live) or self._case.fixed is not None:
            return None
        for flow in live:
            source = process.by_id[flow.source]
            if (process.id, source.id) not in self._left or (process.id, flow.id) in self._defeated:
                return None
            if not self._has_plain_conditions(process, source):
                return None
        source = process.by_id[live[0].source]
        if isinstance(source, el.EventGateway):
            return "an earlier timer always wins" if self._is_fixed_timer(node) else None
        return f"no values make {named(source)} choose the flow to it"

    def _why_silent(self, event: el.BoundaryEvent | el.StartEvent, host: str | None) -> str | None:
        process = self._top
        if not self._whole or (host and (process.id, host) not in self._left):
            return None
        within = [
            it for it in process.nodes if not host or host in (it.id, *process.enclosing(it.id))
        ]
        places = {(process.id, each.id) for each in within}
        if not self._stood_in.isdisjoint(places) or process.draft:
            return None
        if any(isinstance(each, el.CallActivity) for each in within) and self._stood_in:
            return None
        if isinstance(event.trigger, el.Error | el.Escalation):
            kind = type(event.trigger)
            throws = [it for it in within if isinstance(getattr(it, "result", None), kind)]
            if all((process.id, each.id) in self.entered for each in throws):
                return f"nothing throws an {kind.__name__.lower()} that gets to it"
        elif self._is_fixed_timer(event):
            return "what it waits on is always over before the timer is due"
        return None

    def _is_fixed_timer(self, event: el.Node) -> bool:
        timer = getattr(event, "trigger", None)
        return isinstance(timer, el.Timer) and timer.form != "date" and timer.when.constant

    def _is_decided_for_sure(self, process: Process, node: el.Node) -> bool:
        """Whether real values could not open a way on from here that made-up ones did not."""
        flows = process.outgoing[node.id]
        loop = getattr(getattr(node, "loop", None), "condition", None)
        tests = [*filter(None, (loop, *(each.condition for each in flows)))]
        if any(each.reads & self._case.outcomes for each in tests):
            return False  # A function may answer otherwise each time.
        if loop and (process.id, node.id) not in self._left and not conditions.is_plain(loop):
            return False
        places = [(process.id, each.id) for each in flows]
        return self._has_plain_conditions(process, node) or all(
            each in self._taken or each in self._defeated for each in places
        )

    def _has_plain_conditions(self, process: Process, node: el.Node) -> bool:
        tests = [each.condition for each in process.outgoing[node.id] if each.condition]
        free = self._data.outside - self._mapped
        return all(conditions.is_plain(each) and each.reads <= free for each in tests)

    @cached_property
    def _mapped(self) -> set[str]:
        nodes = self._case.nodes.values()
        lines = (line for it in nodes for line in (*it.inputs, *getattr(it, "arguments", ())))
        inputs = {
            line.target.partition(".")[0] for line in lines if line.target not in line.source.reads
        }
        return inputs | {name for node in nodes for name, _ in written_by(node)}

    def _way_to(self, place: Place) -> Situation:
        return Situation("no_flow" if place in self._stranding else "entered", place)

    def _at(self, place: Place) -> tuple[Process, el.Node]:
        return self._case.by_id[place[0]], self._case.nodes[place]


def _is_first(process: Process, node: str, among: list[str]) -> bool:
    """Whether none of the others comes before it. On a loop, the first in the list does."""
    ahead, rank = process.reachable_from([node]), among.index(node)
    others = [it for at, it in enumerate(among) if it != node and (it not in ahead or at < rank)]
    return node not in process.walk_from(others)


def _by_operator(finding: Finding) -> Finding:
    return evolve(
        finding,
        rule="broken_by_operator",
        message=f"after an operator's act, {finding.message}",
        advice="The model alone never does this. Tell the operators, or accept it.",
    )
