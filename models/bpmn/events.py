"""Events, and what they catch or throw."""

import re
from typing import Any

from attrs import evolve

from unstuck.models import cron, times
from unstuck.models.bpmn import jbpm
from unstuck.models.bpmn.document import Tag
from unstuck.models.bpmn.sources import computed, expression, left_blank, template, unless_prose
from unstuck.models.bpmn.transactions import CANCEL
from unstuck.models.elements import (
    Assignment,
    Compensate,
    Condition,
    Error,
    Escalation,
    Link,
    Message,
    Result,
    Signal,
    Terminate,
    Timer,
    Trigger,
)
from unstuck.models.expressions import Expression, literal

TIMER_TAGS: dict[str, times.Form] = {
    "timeDuration": "duration",
    "timeCycle": "cycle",
    "timeDate": "date",
}
_MESSAGE = "errorMessage"
_DEFINITIONS = tuple(
    f"{kind}EventDefinition"
    for kind in (
        *("timer", "message", "signal", "error", "escalation"),
        *("link", "compensate", "terminate", "conditional", "cancel"),
    )
)


def definition_of(event: Tag) -> Tag | None:
    """An event's one definition, whether it is written in place or referred to."""
    tag = event.one(*_DEFINITIONS, "eventDefinitionRef")
    if tag is None or tag.kind != "eventDefinitionRef":
        return tag
    return event.refer_to(tag.text.strip(), "event definition", *_DEFINITIONS)


def catching(event: Tag) -> dict[str, Any]:
    definition = definition_of(event)
    fields: dict[str, Any] = {"trigger": definition and _meaning(event, definition)}
    if event.kind == "startEvent":
        return fields | {"interrupting": event.flag("isInterrupting", True)}
    if definition is None:
        if not event.document.is_draft:
            event.refuse("does not say what it waits for")
        fields["trigger"] = Message(_name(event, None))
    if event.kind == "boundaryEvent":
        fields["attached_to"] = event.require("attachedToRef")
        fields["interrupting"] = event.flag("cancelActivity", True)
    return fields


def throwing(event: Tag, fields: dict[str, Any]) -> dict[str, Any]:
    """Camunda 7's message of an error is mapped as an input of the event that throws it."""
    definition = definition_of(event)
    result = definition and _meaning(event, definition)
    if definition and isinstance(result, Error) and (message := _error_message(definition)):
        fields = fields | {"inputs": (*fields["inputs"], Assignment(_MESSAGE, message))}
        result = evolve(result, message_variable=_MESSAGE)
    return fields | {"result": result}


def message_of(node: Tag, referrer: Tag) -> Message:
    message = referrer.referent("messageRef", "message")
    subscription = message and message.one("zeebe:subscription")
    key = expression(subscription, "correlationKey") if subscription else None
    return Message(_name(node, message), key)


def _meaning(event: Tag, definition: Tag) -> Trigger | Result:
    kind = definition.kind.removesuffix("EventDefinition")
    match kind:
        case "timer":
            return _timer(event, definition)
        case "message":
            return message_of(event, definition)
        case "signal":
            if name := _undeclared(definition, "signal", "jbpm"):
                return Signal(literal(name))
            return Signal(_name(event, definition.referent("signalRef", "signal")))
        case "error":
            return Error(
                _code(event, definition, "error"),
                definition.get(
                    "camunda:errorCodeVariable", "camunda:errorVariableName", "unstuck:codeVariable"
                ),
                definition.get("camunda:errorMessageVariable", "unstuck:messageVariable"),
            )
        case "escalation":
            variable = definition.get("camunda:escalationCodeVariable", "unstuck:codeVariable")
            return Escalation(_code(event, definition, "escalation"), variable)
        case "conditional":
            return _condition(event, definition)
        case "link":
            return Link(definition.name or event.name)
        case "compensate":
            activity = definition.get("activityRef")
            return Compensate(activity and definition.document.own_id(activity))
        case "terminate":
            return Terminate()
        case "cancel" if event.kind == "boundaryEvent" or _is_in_transaction(event):
            return CANCEL
    return event.refuse(f"is a {kind} event, which is not supported here")


def _is_in_transaction(event: Tag) -> bool:
    return event.parent is not None and event.parent.kind == "transaction"


def _timer(event: Tag, definition: Tag) -> Timer:
    tags = definition.all(*TIMER_TAGS)
    timers = [Timer(when, TIMER_TAGS[tag.kind]) for tag in tags if (when := _when(tag))]
    if len(timers) > 1:
        event.refuse("has more than one of a duration, a cycle and a date")
    return timers[0] if timers else Timer(left_blank(event, "duration"))


def _when(tag: Tag) -> Expression | None:
    when = unless_prose(expression, tag)
    if tag.document.is_draft and not re.match(r"[PR=$#\d]\S*[\d{]|=", tag.text.strip()):
        return None
    if tag.document.dialect == "camunda7" and cron.numbers_weekdays(tag.text):
        tag.refuse(
            "numbers its weekdays, and Monday is 1 or 2 by the engine's version; "
            "name them, as in MON-FRI"
        )
    if when and when.language == "literal" and tag.document.dialect == "jbpm":
        return literal(jbpm.in_iso_8601(tag.text.strip(), TIMER_TAGS[tag.kind]))
    return when


def _condition(event: Tag, definition: Tag) -> Condition:
    tag = definition.one("condition")
    test = (unless_prose(computed, tag) if tag else None) or left_blank(event, "condition")
    if zeebe := definition.one("zeebe:conditionalFilter"):
        names, kinds = zeebe.get("variableNames"), zeebe.get("variableEvents")
    else:
        names = definition.get("camunda:variableName")
        kinds = definition.get("camunda:variableEvents")
        # An old modeller wrote this name, which the engine never read.
        definition.get("camunda:variableEvent")
    changes = set(_listed(kinds or "create, update"))
    if changes - {"create", "update", "delete"} or changes <= {"delete"}:
        definition.refuse(f"waits for {kinds!r}, but a variable can only be created or updated")
    watches = _listed(names)
    if not watches and event.document.engine == "camunda8":
        watches = tuple(sorted(test.reads))
    if {"create", "update"} <= changes:
        return Condition(test, watches)
    return Condition(test, watches, "create" if "create" in changes else "update")


def _listed(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (text or "").split(","))))


def _error_message(definition: Tag) -> Expression | None:
    error = definition.document.shared(definition.get("errorRef") or "", "error")
    return template(error, error.get("camunda:errorMessage") or "") if error else None


def _undeclared(definition: Tag, kind: str, *dialects: str) -> str | None:
    """These dialects take a reference to nothing as the error's code or the signal's name."""
    document, reference = definition.document, definition.get(f"{kind}Ref")
    is_bare = reference and document.dialect in dialects and not document.shared(reference, kind)
    return reference if is_bare else None


def _name(node: Tag, named: Tag | None) -> Expression:
    """A message or signal that the file leaves unnamed goes by its id, or by its event's name."""
    if named is None:
        return literal(node.name.strip() or node.id)
    return expression(named, "name") or literal(named.id)


def _code(event: Tag, definition: Tag, kind: str) -> str | None:
    if bare := _undeclared(definition, "error", "camunda7"):
        return bare
    referent = definition.referent(f"{kind}Ref", kind)
    if referent is None:
        return None
    referent.get("camunda:errorMessage")  # Only a thrower has use for it.
    code = expression(referent, f"{kind}Code")
    if code is not None and not code.constant:
        event.refuse(f"works out its {kind} code from variables, which is not supported")
    return None if code is None else str(code.evaluate({}))
