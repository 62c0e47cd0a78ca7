"""Variables that branches fight over, that are misspelt, or that nothing sets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from unstuck.analysis.findings import finding_at, named
from unstuck.analysis.hazards.locations import NodeContext
from unstuck.analysis.hazards.suspicion import Suspicion
from unstuck.analysis.inputs.variables import COUNTERS
from unstuck.analysis.proof.control_flow import ControlFlow, Stage
from unstuck.analysis.proof.data_flow import Read, reads_at, written_by
from unstuck.models import elements as el
from unstuck.models.expressions import Expression
from unstuck.models.process import Process

_SHORTEST_WITH_A_TYPO = 6
_EXPECTS_NULL = re.compile(r"\b(null|empty|is defined|get or else|hasVariable)\b")


class _Access(NamedTuple):
    """A node reads a variable, or with a `source`, writes it. It is, or lies `within`, a step."""

    within: str
    node: el.Node
    source: Expression | None = None


def data_race(flow: ControlFlow, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """Branches of one fork write one variable, or one reads what the other maps."""
    for location in locations:
        process, fork = location.process, location.node
        yield from _between_iterations(flow, location)
        if not _forks(process, fork) or not any(each.outputs for each in process.nodes):
            continue
        # Two nodes run in parallel if no branch leads to both.
        branches: dict[str, int] = defaultdict(int)
        for number, outgoing in enumerate(process.outgoing[fork.id]):
            for node in process.walk_from([outgoing.target], avoiding=fork.id):
                branches[node] |= 1 << number
        every = (1 << len(process.outgoing[fork.id])) - 1
        apart = [node for node in branches if branches[node] != every]
        for name, accesses in _accesses(flow, process, apart).items():
            accesses.sort(key=lambda each: each.source is None)
            races = (
                (writer, rival)
                for writer in accesses
                if writer.source
                for rival in accesses
                if not branches[writer.within] & branches[rival.within]
                if not (writer.source.constant and writer.source == rival.source)
            )
            for writer, rival in islice(races, 1):
                yield _race(location._replace(node=writer.node), name, rival)


def _between_iterations(flow: ControlFlow, location: NodeContext) -> Iterator[Suspicion]:
    """Parallel iterations each map a variable that is not their own, and something reads it."""
    process, node = location.process, location.node
    loop = getattr(node, "loop", None)
    if not isinstance(loop, el.MultiInstance) or loop.sequential:
        return
    for name, accesses in _accesses(flow, process, [node.id]).items():
        _, writer, source = min(accesses, key=lambda each: each.source is None)
        if name == loop.output_collection or not source or source.constant or name in source.reads:
            continue
        places = ((process.id, each.id) for each in process.nodes)
        if any(name in read.expression.reads for at in places for read in reads_at(flow, at)):
            message = (
                f"the iterations of {named(node)} run in parallel and each maps {name}, "
                "so they overwrite each other"
            )
            advice = "Make it local to an iteration, or gather it in an output collection."
            finding = finding_at("data_race", process, writer, message, advice)
            yield Suspicion(finding, location._replace(node=writer))


def _forks(process: Process, node: el.Node) -> bool:
    flows = [each for each in process.outgoing[node.id] if not each.default]
    if len(flows) < 2 or isinstance(node, el.ExclusiveGateway | el.EventGateway):
        return False
    return isinstance(node, el.Gateway) or any(each.condition is None for each in flows)


def _accesses(flow: ControlFlow, process: Process, nodes: list[str]) -> dict[str, list[_Access]]:
    """Of the variables that these nodes, and all within them, share with their scope."""
    found: dict[str, list[_Access]] = defaultdict(list)
    pending = [(each, process.by_id[each], frozenset[str]()) for each in nodes]
    for within, node, around in pending:
        loop = getattr(node, "loop", None)
        around |= {getattr(loop, "item", ""), getattr(loop, "output_variable", "")}
        for name, source in written_by(node):
            if name not in around:
                found[name].append(_Access(within, node, source))
        for read in reads_at(flow, (process.id, node.id)):
            for name in sorted(read.expression.reads - around) if not read.of_results else ():
                found[name].append(_Access(within, node))
        local = around | {line.target.partition(".")[0] for line in node.inputs}
        pending += ((within, each, local) for each in process.members.get(node.id, ()))
    return found


def _race(location: NodeContext, name: str, rival: _Access) -> Suspicion:
    writer = location.node
    if rival.source:
        message = (
            f"{named(writer)} and {named(rival.node)} run in parallel and both map {name}, "
            "so the later one overwrites the other"
        )
        advice = "Give each branch a variable of its own."
    else:
        message = (
            f"{named(writer)} maps {name} while {named(rival.node)} reads it on a parallel branch, "
            "so what is read depends on their order"
        )
        advice = "Read it after the join, or set it before the fork."
    return Suspicion(finding_at("data_race", location.process, writer, message, advice), location)


def misspelt_variable(flow: ControlFlow, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """The model reads a name that it never sets, and sets a like one that it never reads."""
    written = {
        name: (node, source)
        for node in flow.case.nodes.values()
        for name, source in written_by(node)
    }
    reads = [(it, read) for it in locations for read in reads_at(flow, it.place)] if written else []
    unread = written.keys() - {name for _, read in reads for name in read.expression.reads}
    reported = written.keys() | _local_names(flow)
    for location, read in reads:
        for name in sorted(read.expression.reads - reported) if not read.of_results else ():
            reported.add(name)
            for meant in sorted(each for each in unread if _is_a_slip(name, each))[:1]:
                node, source = written[meant]
                if name not in source.reads:
                    message = (
                        f"{named(location.node)} reads {name}, which the model never sets, "
                        f"while {named(node)} sets {meant}, which it never reads"
                    )
                    advice = "Use one spelling."
                    at = location.process, location.node
                    yield Suspicion(finding_at("misspelt_variable", *at, message, advice), location)


def _is_a_slip(one: str, other: str) -> bool:
    """They differ in case or punctuation, or by one letter that is wrong, missing or swapped.
    A number or a plural is no slip."""
    one, other = sorted((re.sub(r"[_\- ]", "", each).lower() for each in (one, other)), key=len)
    if one == other:
        return True
    if len(other) < _SHORTEST_WITH_A_TYPO or other == f"{one}s":
        return False
    at = next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1),
        len(one),
    )
    if not (one[at : at + 1] + other[at]).isalpha() or (len(one) == len(other) == at + 1):
        return False
    swapped = other[at + 1 : at + 2] + other[at] + other[at + 2 :]
    return one[at:] in (other[at + 1 :], swapped) or (
        len(one) == len(other) and one[at + 1 :] == other[at + 1 :]
    )


def unset_variable(flow: ControlFlow, locations: list[NodeContext]) -> Iterator[Suspicion]:
    """What an instance starts with is known, and it reads something else before any worker or
    message has had a say."""
    known = _local_names(flow) | flow.case.outcomes
    known |= {name for node in flow.case.nodes.values() for name, _ in written_by(node)}
    early = {process.id: _before_any_results(process) for process in flow.case.processes}
    reported = set()
    for location in locations:
        if location.node.id not in early[location.process.id]:
            continue
        if (start := _known_start(flow, location)) is None:
            continue
        given, why = start
        for read in _needed_reads(flow, location):
            for name in sorted(read.expression.reads - known - given):
                if (location.process.id, name, why) not in reported:
                    reported.add((location.process.id, name, why))
                    message = f"{named(location.node)} reads {name}, but {why}"
                    advice = "Pass the variable in, or set it first."
                    at = location.process, location.node
                    yield Suspicion(finding_at("unset_variable", *at, message, advice), location)


def _needed_reads(flow: ControlFlow, location: NodeContext) -> Iterator[Read]:
    for read in reads_at(flow, location.place):
        after_results = read.point[0] is Stage.LEAVE and _brings_results(location.node)
        waits_for_it = isinstance(getattr(location.node, "trigger", None), el.Condition)
        if not (after_results or waits_for_it or _EXPECTS_NULL.search(read.expression.text)):
            yield read


def _known_start(flow: ControlFlow, location: NodeContext) -> tuple[set[str], str] | None:
    """The variables that its instance starts with, if they are known, and why only those."""
    if location.call and isinstance(call := location.call.node, el.CallActivity):
        passed = {line.target.partition(".")[0] for line in call.arguments}
        return None if call.pass_all else (passed, f"the call {named(call)} does not pass it")
    if flow.case.fixed is not None:
        return set(flow.case.fixed), "it is not among the given variables"
    starts = location.process.start_events[None]
    if starts and all(isinstance(each.trigger, el.Timer) for each in starts):
        return set(), "a timer starts the process with no variables"
    return None


def _before_any_results(process: Process) -> set[str]:
    """The top-level nodes to which no way leads past a node that brings variables."""
    bringing = [each.id for each in process.members[None] if _brings_results(each)]
    onward = (following for each in bringing for following in process.successors[each])
    return {each.id for each in process.members[None]}.difference(process.walk_from(onward))


def _brings_results(node: el.Node) -> bool:
    if isinstance(node, el.StartEvent):
        return False
    trigger = getattr(node, "trigger", None)
    works = isinstance(node, el.Activity) and getattr(node, "mode", None) != "pass"
    runs_a_script = any(line.source.language == "script" for line in node.outputs)
    return works or runs_a_script or isinstance(trigger, el.Message | el.Signal | el.Error)


def _local_names(flow: ControlFlow) -> set[str]:
    names = set(COUNTERS)
    for node in flow.case.nodes.values():
        own = (it for it in node.inputs if it.target not in it.source.reads)
        names.update(line.target.partition(".")[0] for line in own)
        parts = (getattr(node, "loop", None), getattr(node, "trigger", None))
        for field in ("item", "code_variable", "message_variable"):
            names.update(filter(None, (getattr(part, field, None) for part in parts)))
    return names
