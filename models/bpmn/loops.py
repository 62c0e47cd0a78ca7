"""Multi-instance activities and standard loops."""

from attrs import evolve

from unstuck.models.bpmn.document import Tag
from unstuck.models.bpmn.mappings import DataNames
from unstuck.models.bpmn.sources import (
    computed,
    expression,
    left_blank,
    template,
    unless_prose,
    variable,
)
from unstuck.models.elements import Assignment, MultiInstance, StandardLoop
from unstuck.models.expressions import Expression


def loop_of(activity: Tag, data: DataNames) -> MultiInstance | StandardLoop | None:
    tag = activity.one("multiInstanceLoopCharacteristics", "standardLoopCharacteristics")
    if tag is None:
        return None
    if tag.kind == "multiInstanceLoopCharacteristics":
        return _multi_instance(tag, data)
    return StandardLoop(
        condition=_computed(tag, "loopCondition"),
        test_before=tag.flag("testBefore"),
        maximum=tag.number("loopMaximum"),
    )


def without_loop_data(
    activity: Tag, data: DataNames, lines: tuple[Assignment, ...]
) -> tuple[Assignment, ...]:
    """Drop the associations that carry a whole collection: they are not an iteration's."""
    carried: list[Assignment] = []
    for loop in activity.all("multiInstanceLoopCharacteristics"):
        for end in ("loopDataInputRef", "loopDataOutputRef"):
            if (reference := loop.one(end)) and (ends := _association(activity, reference, data)):
                carried.append(Assignment(ends[1], variable(ends[0])))
    return tuple(line for line in lines if line not in carried)


def _multi_instance(tag: Tag, data: DataNames) -> MultiInstance:
    given, output = _collection(tag, "loopDataInputRef", data), _item(tag, "outputDataItem")
    collected = _collection(tag, "loopDataOutputRef", data)
    loop = MultiInstance(
        sequential=tag.flag("isSequential"),
        collection=_named_or_computed(tag, tag.get("camunda:collection") or given),
        count=_computed(tag, "loopCardinality"),
        item=tag.get("camunda:elementVariable") or _item(tag, "inputDataItem"),
        output_element=variable(output) if output and collected else None,
        output_collection=collected,
        completion_condition=_computed(tag, "completionCondition"),
        exposes=tuple(filter(None, (tag.get("unstuck:exposes") or "").split(","))),
    )
    if zeebe := tag.one("zeebe:loopCharacteristics"):
        collected, element = zeebe.get("outputCollection"), expression(zeebe, "outputElement")
        loop = evolve(
            loop,
            collection=computed(zeebe, "inputCollection"),
            item=zeebe.get("inputElement"),
            output_collection=collected,
            output_element=element if collected else None,
        )
    if loop.collection and loop.count:
        tag.refuse("has both a collection and a loopCardinality; keep one")
    if loop.collection is None:
        return evolve(loop, item=None, count=loop.count or left_blank(tag, "count"))
    return loop


def _computed(tag: Tag, kind: str) -> Expression | None:
    child = tag.one(kind)
    return unless_prose(computed, child) if child else None


def _named_or_computed(tag: Tag, text: str | None) -> Expression | None:
    if text is None:
        return None
    return template(tag, text) if "{" in text else variable(text)


def _item(loop: Tag, kind: str) -> str | None:
    tag = loop.one(kind)
    return (tag.name or tag.id) if tag else None


def _collection(loop: Tag, end: str, data: DataNames) -> str | None:
    """The variable behind a data reference. Camunda 7 puts the variable's own name there."""
    reference = loop.one(end)
    if reference is None or reference.text.strip() not in data:
        return loop.text_of(end)
    if ends := _association(loop.owner, reference, data):
        return ends[0] if end == "loopDataInputRef" else ends[1]
    return data.of(reference)


def _association(activity: Tag, reference: Tag, data: DataNames) -> tuple[str, str] | None:
    """The source and target of the association that fills or empties the loop's own data."""
    filled = reference.kind == "loopDataInputRef"
    for tag in activity.all("dataInputAssociation" if filled else "dataOutputAssociation"):
        for source in tag.all("sourceRef"):
            for target in tag.all("targetRef"):
                if (target if filled else source).text.strip() == reference.text.strip():
                    names = data.of(source), data.of(target)
                    return (names[0], names[1]) if names[0] and names[1] else None
    return None
