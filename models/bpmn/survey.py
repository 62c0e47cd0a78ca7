"""What can happen in a process, as far as its graph shows. `departures` asks these questions."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from unstuck.models import elements as el
from unstuck.models.elements import Node
from unstuck.models.graphs import reachable, reversed_edges
from unstuck.models.process import Process

Place: TypeAlias = tuple[str, str | None]  # a process, and a node or else its beginning


class File:
    """What the processes of one file show about each other."""

    def __init__(self, processes: Sequence[Process]) -> None:
        self.quiet = {
            each.id for each in processes if not any(map(_passes_escalations, each.nodes))
        }
        self.callers: dict[str, list[tuple[Process, Node]]] = {}
        onward: dict[Place, list[Place]] = {}
        acts: list[Place] = []
        for process in processes:
            onward[process.id, None] = [(process.id, it.id) for it in process.first_nodes[None]]
            for node in process.nodes:
                place, following = (process.id, node.id), process.successors[node.id]
                if isinstance(node, el.CallActivity):
                    self.callers.setdefault(node.callee.text, []).append((process, node))
                    onward[place] = [(node.callee.text, None)]
                elif isinstance(node, el.SubProcess):
                    onward[place] = [(process.id, it.id) for it in process.first_nodes[node.id]]
                elif not _waits(node):
                    onward[place] = [(process.id, each) for each in following]
                    if node.outputs or getattr(node, "result", None) or not following:
                        acts.append(place)
        self.acts_at_once = set(reachable(acts, reversed_edges(onward).__getitem__))


class Survey:
    def __init__(self, process: Process, file: File) -> None:
        self.process, self._file, self._callers = process, file, file.callers

    @property
    def is_called(self) -> bool:
        return self.process.id in self._callers

    def acts_at_once(self, node: Node) -> bool:
        """Whether a token that comes here can write, throw or end before it next waits."""
        return (self.process.id, node.id) in self._file.acts_at_once

    def may_escalate(self, call: Node) -> bool:
        return isinstance(call, el.CallActivity) and call.callee.text not in self._file.quiet

    def forks(self, node: Node) -> bool:
        chooses = isinstance(node, (el.ExclusiveGateway, el.EventGateway))
        return not chooses and len(self.process.outgoing[node.id]) > 1

    def joins(self, node: Node) -> bool:
        waits = isinstance(node, (el.ParallelGateway, el.InclusiveGateway))
        return waits and len(self.process.incoming[node.id]) > 1

    def between(self, join: Node) -> tuple[set[str], set[str]]:
        """The nodes on the paths that lead to a join, and the forks at which those begin."""
        sources = self.process.predecessors
        return self._walk(sources[join.id], sources, self.joins, self.forks)

    def escapes(self, node: Node, code: str | None) -> bool:
        """Whether an error can get past its process's catchers, and those of its file's calls."""
        places, tried = [(self.process, node)], {self.process.id}
        for process, thrower in places:
            if not _is_caught(process, thrower, code):
                if process.id not in self._callers:
                    return True
                places += [each for each in self._callers[process.id] if each[0].id not in tried]
                tried.update(caller.id for caller, _ in self._callers[process.id])
        return False

    @cached_property
    def compensable(self) -> dict[str | None, list[Node]]:
        """The activities that have a handler, by each scope that they lie in at any depth."""
        return self._by_scope(
            it for it in self.process.nodes if getattr(it, "compensated_by", None)
        )

    @cached_property
    def doubled(self) -> set[str]:
        """The nodes that several tokens can come to by one flow."""
        process = self.process
        boundaries = (node for node in process.nodes if isinstance(node, el.BoundaryEvent))
        sources = [each.id for each in boundaries if not each.interrupting]
        for fork in filter(self.forks, process.nodes):
            reached: set[str] = set()
            for flow in process.outgoing[fork.id]:
                branch, _ = self._walk([flow.target], process.successors, self.forks, self.joins)
                sources += branch & reached
                reached |= branch
        return process.reachable_from(sources)

    @cached_property
    def parallel(self) -> set[str | None]:
        """The scopes that can hold several tokens."""
        nodes = [node for node in self.process.nodes if self.forks(node) or _runs_beside(node)]
        return {*self._by_scope(nodes), *(node.id for node in nodes if _runs_beside(node))}

    @cached_property
    def mapped_out(self) -> set[str]:
        """The variables that output mappings write."""
        return {line.target for node in self.process.nodes for line in node.outputs}

    @cached_property
    def contended(self) -> set[str | None]:
        """The scopes with parallel paths in which two nodes' outputs touch the same variable."""
        nodes = [node for node in self.process.nodes if node.outputs]
        mapped = self._by_scope(nodes + list(filter(self._runs_beside_itself, nodes)))
        return {scope for scope in mapped if scope in self.parallel and _contend(mapped[scope])}

    def _runs_beside_itself(self, node: Node) -> bool:
        process = self.process
        for name in (node.id, *process.enclosing(node.id)):
            around = process.by_id[name], *process.start_events.get(name, ())
            if name in self.doubled or any(map(_runs_beside, around)):
                return True
        return False

    def _by_scope(self, nodes: Iterable[Node]) -> dict[str | None, list[Node]]:
        within: dict[str | None, list[Node]] = {}
        for node in nodes:
            for scope in (*self.process.enclosing(node.id), None):
                within.setdefault(scope, []).append(node)
        return within

    def _walk(
        self,
        first: list[str],
        edges: dict[str, list[str]],
        opens: Callable[[Node], bool],
        closes: Callable[[Node], bool],
    ) -> tuple[set[str], set[str]]:
        """The nodes passed, and those stopped at for closing what the walk had not opened."""
        passed: set[str] = set()
        ends: set[str] = set()
        pending = [(name, 0) for name in first]
        while pending:
            name, depth = pending.pop()
            node = self.process.by_id[name]
            if (depth := depth - closes(node)) < 0:
                ends.add(name)
            elif name not in passed:
                passed.add(name)
                pending += [(each, depth + opens(node)) for each in edges[name]]
        return passed, ends


def _waits(node: Node) -> bool:
    match node:
        case el.Task(mode="pass") | el.CatchEvent(trigger=el.Link() | el.Condition()):
            return False
    return isinstance(node, (el.Activity, el.CatchEvent, el.EventGateway))


def _passes_escalations(node: Node) -> bool:
    return isinstance(node, el.CallActivity) or isinstance(
        getattr(node, "result", None), el.Escalation
    )


def _runs_beside(node: Node) -> bool:
    match node:
        case el.SubProcess(loop=el.MultiInstance(sequential=False)):
            return True
    return not getattr(node, "interrupting", True)


def _contend(nodes: list[Node]) -> bool:
    written: set[str] = set()
    touched: set[str] = set()
    for node in nodes:
        writes = {line.target.partition(".")[0] for line in node.outputs}
        touches = writes.union(*(line.source.reads for line in node.outputs))
        if writes & touched or touches & written:
            return True
        written |= writes
        touched |= touches
    return False


def _is_caught(process: Process, thrower: Node, code: str | None) -> bool:
    catchers: list[el.BoundaryEvent | el.StartEvent] = []
    for name in (thrower.id, *process.enclosing(thrower.id)):
        starts = process.event_starts[process.by_id[name].scope]
        is_interrupted = any(start.scope == name and start.interrupting for start in starts)
        catchers += [*process.boundaries[name], *(() if is_interrupted else starts)]
    triggers = (each.trigger for each in catchers)
    return any(isinstance(it, el.Error) and it.code in (code, None) for it in triggers)
