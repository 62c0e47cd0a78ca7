"""How variables get into and out of a node: Camunda's mappings, and data associations."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from unstuck.models.bpmn.departures import DATA_ASSOCIATIONS
from unstuck.models.bpmn.document import Tag, unprefixed
from unstuck.models.bpmn.parameters import parameters
from unstuck.models.bpmn.sources import computed, expression, parsed, template, variable
from unstuck.models.elements import Assignment
from unstuck.models.expressions import Expression, feel, literal
from unstuck.models.expressions.limits import MAX_NESTING
from unstuck.models.process import Departure

_HOLDERS = ("dataObject", "dataObjectReference", "property", "dataInput", "dataOutput")
_ITEMS = ("inputDataItem", "outputDataItem")


class DataNames:
    """The variable that each of a process's data objects, inputs and outputs stands for."""

    def __init__(self, process: Tag) -> None:
        self._process = process

    @cached_property
    def _by_id(self) -> dict[str, Tag]:
        kinds = (*_HOLDERS, *_ITEMS, "dataStoreReference")
        return {tag.id: tag for tag in self._process.walk() if tag.kind in kinds}

    def __contains__(self, reference: str) -> bool:
        return unprefixed(reference) in self._by_id

    def of(self, reference: Tag) -> str | None:
        """None for a data store, and for the placeholder that bpmn.io draws its arrows to."""
        id = unprefixed(reference.text.strip())
        tag = self._by_id.get(id)
        if tag is None and not reference.document.shared(id, "dataStore"):
            reference.refuse(f"refers to {id!r}, which does not exist")
        if tag is None or tag.kind == "dataStoreReference" or tag.name == "__targetRef_placeholder":
            return None
        data = self._by_id.get(tag.get("dataObjectRef") or "", tag)
        return " ".join((data.name or tag.name or data.id).split())


def mappings(node: Tag, data: DataNames) -> dict[str, Any]:
    inputs = list(_associations(node, "dataInputAssociation", data))
    outputs = list(_associations(node, "dataOutputAssociation", data))
    if node.document.engine and (inputs or outputs):
        node.document.departures.append(Departure(DATA_ASSOCIATIONS, node.id, node.line))
    merge_results = True
    for block in node.all("camunda:inputOutput"):
        own_inputs, own_outputs = parameters(block)
        inputs, outputs = [*inputs, *own_inputs], [*outputs, *own_outputs]
    for block in node.all("zeebe:ioMapping"):
        inputs += _zeebe_inputs(block)
        outputs += (explicit := assignments(block, "zeebe:output"))
        merge_results = merge_results and not explicit
    return {"inputs": tuple(inputs), "outputs": tuple(outputs), "merge_results": merge_results}


def assignments(parent: Tag, kind: str) -> tuple[Assignment, ...]:
    return tuple(map(_assignment, parent.all(kind)))


def _assignment(tag: Tag) -> Assignment:
    target = tag.require("target")
    # Reads of it are shifted by one, which is wrong for a value that the model put there.
    if target == "loopCounter" and not tag.flag("unstuck:ordinal"):
        tag.refuse("sets loopCounter, which is the engine's own; choose another name")
    return Assignment(
        target, expression(tag, "source") or literal(None), tag.flag("unstuck:hidden")
    )


def _zeebe_inputs(block: Tag) -> tuple[Assignment, ...]:
    """In Camunda 8, the paths into one name make a new object, and keep nothing of the old one."""
    lines = assignments(block, "zeebe:input")
    amends = True in {tag.flag("unstuck:amends") for tag in block.all("zeebe:input")}
    is_feel = all(line.source.language in ("feel", "literal") for line in lines)
    if amends or not is_feel or not any("." in line.target for line in lines):
        return lines
    objects: dict[str, Any] = {}
    for line in lines:
        *path, last = steps = line.target.split(".")
        if not all(steps) or len(steps) > MAX_NESTING:
            block.refuse(f"maps to {line.target!r}, which is not a variable's name or a path")
        entries = objects
        for step in path:
            if not isinstance(entries.get(step), dict):
                entries[step] = {}
            entries = entries[step]
        entries[last] = line.source
    return tuple(
        Assignment(name, parsed(block, feel, _as_feel(it)) if isinstance(it, dict) else it)
        for name, it in objects.items()
    )


def _as_feel(part: dict[str, Any] | Expression) -> str:
    if isinstance(part, dict):
        entries = (f"{json.dumps(key)}: {_as_feel(value)}" for key, value in part.items())
        return f"{{{', '.join(entries)}}}"
    if part.language == "literal":
        return json.dumps(part.evaluate({}), ensure_ascii=False)
    return f"{part.text}\n" if "//" in part.text else part.text


def _associations(node: Tag, kind: str, data: DataNames) -> Iterator[Assignment]:
    for association in node.all(kind):
        end = association.one("targetRef") or association.refuse("has no targetRef")
        target = data.of(end)
        names = [data.of(source) for source in association.all("sourceRef")]
        formula = association.one("transformation")
        if assignment := association.one("assignment"):
            _check_destination(assignment, end, target)
            formula = assignment.one("from")
        # In jBPM, what is assigned is text, with `#{}` around a variable.
        is_text = assignment is not None and node.document.dialect == "jbpm"
        source = (template if is_text else computed)(formula) if formula else None
        if source is None and len(names) > 1 and target:
            association.refuse("has several sources, and no transformation to combine them")
        if source is None and names and names[0]:
            source = variable(names[0])
        if target and source:
            yield Assignment(target, source)


def _check_destination(assignment: Tag, end: Tag, target: str | None) -> None:
    """An assignment's `to` may only name the association's target again, and no part of it."""
    to = assignment.one("to")
    text = to.text.strip() if to else ""
    named = re.fullmatch(r"""(?:\w+:)?getData\w+\(['"](.*)['"]\)|[$#]\{(.*)\}|\$(.*)""", text)
    name = named[named.lastindex or 0] if named else text
    if to and target and name not in ("", ".", end.text.strip(), target):
        to.refuse(f"assigns to {text!r}, and only the whole of {target!r} is supported")
