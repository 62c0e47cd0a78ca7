"""The words by which a reader may look for a clause or a scenario, beyond those in its text."""

import re
from collections.abc import Iterable, Iterator

from unstuck.models import elements
from unstuck.models.scenario import Scenario

# Whatever mentions one of the words on the left is found by those on the right.
SYNONYMS = {
    "iterat|ordinal|multi-instance": "multi-instance multi instance iteration foreach for-each",
    "back-off|backs? off|backing off": "backoff back-off delay exponential",
    r"\bcalls?\b|called|child": "call activity child process subflow",
    "timer|deadline": "timeout time-out timer deadline SLA",
    "lock": "lease lock timeout",
    "dead.letter|giv(e|es|ing) up": "dead-letter DLQ give up abandon",
    "resolve": "skip",
    "cancel|terminat": "abort kill cancel",
    "compensat": "compensation undo rollback saga",
    "restart|checkpoint": "crash recovery persistence durable",
    "sub-process": "subprocess embedded scope",
    "bpmn error|error end|error boundary": "business error exception throw catch",
    r"\bjobs?\b|worker": "service task external task worker job",
    "exclusive": "XOR decision",
    "parallel": "fork join concurrent",
    "variable|snapshot": "data payload",
    r"\bfacts?\b|\blog": "event listener audit logging",
}
_KINDS = {
    elements.SubProcess: "sub-process",
    elements.CallActivity: "call activity",
    elements.BoundaryEvent: "boundary event",
    elements.ExclusiveGateway: "exclusive gateway",
    elements.ParallelGateway: "parallel gateway",
    elements.InclusiveGateway: "inclusive gateway",
    elements.EventGateway: "event-based gateway",
    elements.MultiInstance: "multi-instance",
    elements.StandardLoop: "loop",
    elements.Timer: "timer",
    elements.Error: "BPMN error",
    elements.Escalation: "escalation",
    elements.Message: "message",
    elements.Signal: "signal",
    elements.Condition: "conditional event",
    elements.Link: "link",
    elements.Compensate: "compensation",
    elements.Terminate: "terminate",
}


def element_kinds(scenario: Scenario) -> list[str]:
    """What its models are made of, apart from plain tasks, starts and ends."""
    nodes = (node for process in scenario.processes for node in process.nodes)
    return sorted({kind for node in nodes for kind in _kinds(node)})


def keywords(texts: Iterable[str]) -> str:
    text = " ".join(texts).lower()
    return " ".join([text, *(more for some, more in SYNONYMS.items() if re.search(some, text))])


def _kinds(node: elements.Node) -> Iterator[str]:
    for part in (node, *(getattr(node, name, None) for name in ("loop", "trigger", "result"))):
        if kind := _KINDS.get(type(part)):
            yield f"event {kind}" if getattr(part, "triggered_by_event", False) else kind
    if getattr(node, "mode", None) == "user":
        yield "user task"
