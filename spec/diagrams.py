"""The lifecycles and their couplings as Mermaid and Graphviz text, from the live declarations."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from unstuck.spec import LIFECYCLES
from unstuck.spec.couplings import COUPLINGS, Coupling
from unstuck.spec.lifecycle import Lifecycle


def mermaid(lifecycles: Sequence[Lifecycle]) -> str:
    """One diagram. Several lifecycles stand apart in it. Final states have a thick border."""
    lines = ["stateDiagram-v2", "    direction LR", "    classDef final stroke-width:3px"]
    if len(lifecycles) == 1:
        lines += _indented(_mermaid_edges(lifecycles[0], ""))
        return _text([*lines, _mermaid_finals(lifecycles[0], "")])
    for lifecycle in lifecycles:
        prefix = f"{lifecycle.name}_"
        names = (f'state "{state}" as {prefix}{state}' for state in lifecycle.states)
        body = _indented([*names, *_mermaid_edges(lifecycle, prefix)])
        lines += _indented([f"state {lifecycle.name} {{", *body, "}"])
        lines.append(_mermaid_finals(lifecycle, prefix))
    return _text(lines)


def dot(lifecycles: Sequence[Lifecycle]) -> str:
    """One graph, with a cluster for each lifecycle. Final states have a double border."""
    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    for lifecycle in lifecycles:
        lines += [f"subgraph cluster_{lifecycle.name} {{", *_indented(_dot_body(lifecycle)), "}"]
    return _text(["digraph lifecycles {", *_indented(lines), "}"])


def couplings_mermaid() -> str:
    """One arrow to a rule, in the table's order, so that none crosses another."""
    lines = [f"participant {name}" for name in coupled_order()]
    lines += [f"{row.on[0]}->>{row.then[0]}: {coupling_label(row)}" for row in COUPLINGS]
    return _text(["sequenceDiagram", *_indented(lines)])


def couplings_dot() -> str:
    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    for (cause, effect), rules in coupled_pairs().items():
        label = "\\n".join(rules)
        lines.append(f'{cause} -> {effect} [label="{label}"]')
    return _text(["digraph couplings {", *_indented(lines), "}"])


def coupling_label(row: Coupling) -> str:
    """As UML writes a transition: the trigger, the guard in brackets, and the effect."""
    guard = f" [{row.guard}]" if row.guard else ""
    return f"{row.on[1]}{guard} ⇒ {row.then[1]}{' within' if row.within else ''}"


def coupled_order() -> tuple[str, ...]:
    """The lifecycles, in the order that keeps the couplings' arrows shortest."""

    def length(order: Sequence[str]) -> int:
        return sum(abs(order.index(a) - order.index(b)) for a, b in ends)

    ends = [(row.on[0].name, row.then[0].name) for row in COUPLINGS]
    first = COUPLINGS[0].on[0].name
    return min(permutations(LIFECYCLES), key=lambda order: (length(order), order.index(first)))


def coupled_pairs() -> dict[tuple[str, str], list[str]]:
    """For each lifecycle that drives another, which trigger brings on which."""
    pairs: dict[tuple[str, str], list[str]] = {}
    for row in COUPLINGS:
        pairs.setdefault((row.on[0].name, row.then[0].name), []).append(coupling_label(row))
    return pairs


def _mermaid_edges(lifecycle: Lifecycle, prefix: str) -> Iterator[str]:
    yield f"[*] --> {prefix}{lifecycle.initial}"
    for edge in lifecycle.edges:
        yield f"{prefix}{edge.source} --> {prefix}{edge.target}: {edge.trigger}"


def _mermaid_finals(lifecycle: Lifecycle, prefix: str) -> str:
    finals = (prefix + state for state in lifecycle.states if state in lifecycle.final)
    return f"    class {', '.join(finals)} final"


def _dot_body(lifecycle: Lifecycle) -> Iterator[str]:
    name = lifecycle.name
    yield f'label="{name}"'
    yield f"{name}_begin [shape=point]"
    for state in lifecycle.states:
        border = ", peripheries=2" if state in lifecycle.final else ""
        yield f'{name}_{state} [label="{state}"{border}]'
    yield f"{name}_begin -> {name}_{lifecycle.initial}"
    for edge in lifecycle.edges:
        yield f'{name}_{edge.source} -> {name}_{edge.target} [label="{edge.trigger}"]'


def _indented(lines: Iterator[str] | list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _text(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
