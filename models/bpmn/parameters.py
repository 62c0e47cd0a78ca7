"""Camunda 7's input and output parameters, as mappings."""

from collections.abc import Container, Iterable, Iterator

from attrs import evolve

from unstuck.models.bpmn.document import Tag
from unstuck.models.bpmn.sources import script_of, template
from unstuck.models.elements import Assignment
from unstuck.models.expressions import Expression, literal

_STRUCTURES = ("camunda:script", "camunda:list", "camunda:map")


def parameters(block: Tag) -> tuple[tuple[Assignment, ...], tuple[Assignment, ...]]:
    """Inputs are read from outside the node, and outputs from inside, where the inputs are."""
    inputs = unseen(_lines(block, "camunda:inputParameter"))
    names = {line.target for line in inputs}
    return inputs, unseen(_lines(block, "camunda:outputParameter"), names)


def plain_name(tag: Tag, attribute: str) -> str:
    name = tag.require(attribute)
    if "." in name:
        tag.refuse(f"sets a variable named {name!r}, and a dot in a name is not supported")
    return name


def unseen(
    lines: Iterable[Assignment], names: Container[str] | None = None
) -> tuple[Assignment, ...]:
    """Hide each line that sets one of these names, or any name, from later lines that read it."""
    hidden: list[Assignment] = []
    read: set[str] = set()
    for line in reversed(list(lines)):
        name = line.target.partition(".")[0]
        hidden.append(evolve(line, hidden=name in read and (names is None or name in names)))
        read |= line.source.reads
    return tuple(reversed(hidden))


def _lines(block: Tag, kind: str) -> Iterator[Assignment]:
    for tag in block.all(kind):
        tag.get("required")
        yield from _parameter(plain_name(tag, "name"), tag)


def _parameter(target: str, tag: Tag) -> Iterator[Assignment]:
    """A map with expressions in it becomes one assignment for each entry."""
    structure = tag.one(*_STRUCTURES)
    if structure is None:
        yield Assignment(target, template(tag) or literal(None))
        return
    parts = list(structure.walk())
    keys = [entry.get("key") or "" for entry in structure.children]
    if not any(part.kind == "camunda:script" or "{" in part.text for part in parts):
        structure.accept()
        yield Assignment(target, literal(_constant(structure)))
    elif structure.kind == "camunda:map" and all(key and "." not in key for key in keys):
        yield Assignment(target, literal({}))
        for entry in structure.all("camunda:entry"):
            yield from _parameter(f"{target}.{entry.get('key')}", entry)
    else:
        yield Assignment(target, _call_out(target, structure))


def _call_out(target: str, structure: Tag) -> Expression:
    structure.not_executed()
    return script_of(structure, target)


def _constant(tag: Tag) -> object:
    if tag.kind == "camunda:list":
        return [_constant(item) for item in tag.children]
    if tag.kind == "camunda:map":
        return {entry.require("key"): _constant(entry) for entry in tag.children}
    return _constant(tag.children[0]) if tag.children else tag.text.strip() or None
