"""The diagrams that show a model: its file's own, and ours for whatever those leave out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from unstuck.cli.pictures.drawing.diagrams import Diagram
from unstuck.cli.pictures.drawing.file_layout import diagrams_in
from unstuck.cli.pictures.drawing.own_layout import TooComplexError, laid_out
from unstuck.invariants.search.case import Place
from unstuck.models.elements import SubProcess
from unstuck.models.process import ModelError, Process

MOST_NODES_TO_PLACE = 500


def diagrams_of(processes: Sequence[Process], documents: Iterable[bytes] = ()) -> list[Diagram]:
    """A process that is too large to be placed has a diagram with a title and no shapes."""
    diagrams: list[Diagram] = []
    drawn: set[Place | None] = set()
    for document in documents:
        done = {place[0] for place in drawn if place}
        with suppress(ModelError):  # It may have been saved over while a long check ran.
            diagrams += diagrams_in(document, [it for it in processes if it.id not in done])
        drawn = {shape.place for diagram in diagrams for shape in diagram.shapes}
    for process in processes:
        for scope in _incomplete(process, None, drawn):
            diagrams.append(_placed(process, scope))
    return diagrams


def diagrams_from_files(processes: Sequence[Process]) -> list[Diagram]:
    return diagrams_of(processes, _documents_of(processes))


def _documents_of(processes: Iterable[Process]) -> Iterator[bytes]:
    """The files that these were read from. A pipe cannot be read again, and is left out."""
    for source in dict.fromkeys(process.source for process in processes):
        with suppress(OSError):
            if source and Path(source).is_file():
                yield Path(source).read_bytes()


def _placed(process: Process, scope: str | None) -> Diagram:
    with suppress(TooComplexError):
        if len(process.nodes) <= MOST_NODES_TO_PLACE:
            return laid_out(process, scope)
    return Diagram(process.name or process.id)


def _incomplete(
    process: Process, scope: str | None, drawn: set[Place | None]
) -> Iterator[str | None]:
    members = process.members[scope]
    # A node that the reader adds to one of the file's, as `end:cancelled`, needs no shape.
    ids = ((node.id, node.id.partition(":")[0]) for node in members)
    if not all((process.id, own) in drawn or (process.id, base) in drawn for own, base in ids):
        yield scope
        return
    for node in members:
        if isinstance(node, SubProcess):
            yield from _incomplete(process, node.id, drawn)
