"""Walks over directed graphs. None recurses, so a model may be of any length."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

Vertex = TypeVar("Vertex")


def reachable(
    origins: Iterable[Vertex], onward: Callable[[Vertex], Iterable[Vertex]]
) -> Iterator[Vertex]:
    """The origins and all that they lead to, each once, depth first and only as it is asked for."""
    reached = set()
    for origin in origins:
        frontier = [origin]
        while frontier:
            if (vertex := frontier.pop()) not in reached:
                reached.add(vertex)
                yield vertex
                frontier += onward(vertex)


def reversed_edges(edges: Mapping[Vertex, Iterable[Vertex]]) -> dict[Vertex, list[Vertex]]:
    """Each vertex's sources. One that nothing leads to has an empty list."""
    sources = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            sources[target].append(source)
    return sources
