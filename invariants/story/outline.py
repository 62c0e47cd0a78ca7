"""A model in one line, such as `start -> charge[job] -> end; late[timer PT1M on charge] -> end`."""

from collections.abc import Iterable, Iterator

from unstuck.models import elements as el
from unstuck.models.process import Process

_LONGEST = 400
_GATEWAYS: dict[type, str] = {
    el.ExclusiveGateway: "exclusive",
    el.ParallelGateway: "parallel",
    el.InclusiveGateway: "inclusive",
    el.EventGateway: "event-based",
}


def outline(processes: Iterable[Process]) -> str:
    """A sub-process has its content in braces. A node has its settings where it first appears."""
    processes = tuple(processes)
    named = len(processes) > 1
    text = " | ".join(f"{each.id}: " * named + _scope(each, None) for each in processes)
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def _scope(process: Process, scope: str | None) -> str:
    nodes = [each for each in process.nodes if each.scope == scope]
    flows = {each.id: list(process.outgoing[each.id]) for each in nodes}
    targets = {flow.target for leaving in flows.values() for flow in leaving}
    told: set[str] = set()

    def name(id: str) -> str:
        node, is_new = process.by_id[id], id not in told
        told.add(id)
        if not is_new:
            return id
        settings = ", ".join(_settings(node))
        content = f"{{{_scope(process, id)}}}" if isinstance(node, el.SubProcess) else ""
        return id + f"[{settings}]" * bool(settings) + content

    chains = []
    for node in sorted(nodes, key=lambda n: (not isinstance(n, el.StartEvent), n.id in targets)):
        while flows[node.id] or node.id not in told:
            at, chain = node.id, name(node.id)
            while flows[at]:
                flow = flows[at].pop(0)
                guard = f"(if {flow.condition}) " if flow.condition else "(else) " * flow.default
                at, chain = flow.target, f"{chain} -> {guard}{name(flow.target)}"
            chains.append(chain)
    return "; ".join(chains)


def _settings(node: el.Node) -> Iterator[str]:
    if type(node) in _GATEWAYS:
        yield _GATEWAYS[type(node)]
    if event := node.event_definition:
        details = (getattr(event, key, None) for key in ("when", "code", "name", "test"))
        host = [f"on {node.attached_to}"] if isinstance(node, el.BoundaryEvent) else []
        yield " ".join([type(event).__name__.lower(), *map(str, filter(None, details)), *host])
    if not getattr(node, "interrupting", True):
        yield "non-interrupting"
    if isinstance(node, el.Task) and node.mode != "in_process":
        tries = node.policy_by_model.retries + 1
        yield f"{node.mode} of {tries} tries" if tries > 1 else node.mode
    if isinstance(node, el.Task) and node.handler and not node.handler.constant:
        yield f"handled by {node.handler}"
    if isinstance(node, el.CallActivity):
        yield f"calls {node.callee}"
    if isinstance(node, el.Activity):
        yield from _iteration(node.loop)
        if policy := node.incident_policy:
            yield f"incident policy of {policy.retries + 1} attempts"
        if node.compensated_by:
            yield f"undone by {node.compensated_by}"
    for word, mapping in (("input", node.inputs), ("output", node.outputs)):
        yield from (f"{word} {each.target} {each.source}" for each in mapping)


def _iteration(loop: el.MultiInstance | el.StandardLoop | None) -> Iterator[str]:
    if isinstance(loop, el.StandardLoop):
        yield f"loop while {loop.condition}" if loop.condition else "loop"
    elif loop:
        size = f"over {loop.collection}" if loop.collection else f"count {loop.count}"
        yield f"{'sequential' if loop.sequential else 'parallel'} {size}"
        if loop.completion_condition:
            yield f"until {loop.completion_condition}"
        if loop.output_element:
            yield f"collects {loop.output_element}"
