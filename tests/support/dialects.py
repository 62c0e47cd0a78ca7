"""Camunda files written in a few lines, and played on the reference engine."""

from itertools import pairwise

from support.bpmn import CAMUNDA, ZEEBE
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.models import codecs, commands
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.process import Process
from unstuck.models.values import freeze_variables, thaw

SHARED = """<error id="E" errorCode="E"/><error id="F" errorCode="F"/>
    <escalation id="X" escalationCode="X"/><signal id="S" name="S"/><message id="M" name="M"/>"""


def tag(kind, id, *inside, extensions="", attributes=""):
    extensions = extensions and f"<extensionElements>{extensions}</extensionElements>"
    return f'<{kind} id="{id}" {attributes}>{extensions}{"".join(inside)}</{kind}>'


def flows(*paths):
    """Each path is ids with spaces between them."""
    pairs = (pair for path in paths for pair in pairwise(path.split()))
    return "".join(f'<sequenceFlow sourceRef="{a}" targetRef="{b}"/>' for a, b in pairs)


def event(kind, text="", attributes=""):
    """`error E`, `timeDuration PT1M`, `condition =x`, `compensate` and the like."""
    kind, _, value = kind.partition(" ")
    if kind.startswith("time") or kind == "condition":
        name = "timer" if kind.startswith("time") else "conditional"
        text, kind = f"{text}<{kind}>{value}</{kind}>", name
    elif value:
        attributes += f' {"activity" if kind == "compensate" else kind}Ref="{value}"'
    return f"<{kind}EventDefinition {attributes}>{text}</{kind}EventDefinition>"


def boundary(id, host, what, *, interrupting=True, extensions=""):
    attributes = f'attachedToRef="{host}" cancelActivity="{interrupting}"'
    return tag("boundaryEvent", id, event(what), attributes=attributes, extensions=extensions)


def throw(id, what, kind="intermediateThrowEvent", extensions=""):
    return tag(kind, id, event(what), extensions=extensions)


def aside(id, what, *inside, interrupting=True):
    """An event sub-process. Its start event is `ID_start`."""
    start = tag(
        "startEvent", f"{id}_start", event(what), attributes=f'isInterrupting="{interrupting}"'
    )
    return tag("subProcess", id, start, *inside, attributes='triggeredByEvent="true"')


def undone_by(handler, host):
    link = f'<association sourceRef="{host}_undone" targetRef="{handler}"/>'
    return boundary(f"{host}_undone", host, "compensate") + link


def processes(dialect, *parts, child=None, shared=SHARED):
    """The process `p`, and perhaps `child`. They must survive the writer and the codecs."""
    bodies = {"p": "".join(parts)} | ({"child": child} if child else {})
    xml = "".join(
        tag("process", *each, attributes='isExecutable="true"') for each in bodies.items()
    )
    read = parse_bpmn(
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" '
        f"{CAMUNDA if dialect == 7 else ZEEBE}>\n{shared}"
        f"{xml}</definitions>".encode()
    )
    assert parse_bpmn(write_bpmn(read).encode()) == read
    assert tuple(codecs.from_data(codecs.loads(codecs.dumps(it)), Process) for it in read) == read
    return read


class Play:
    """One instance of `p`. The engine restarts after each command."""

    def __init__(self, models, **variables):
        self._adapter = ReferenceAdapter()
        self._adapter.load(commands.Load(models))
        self.send(commands.Start("p", freeze_variables(variables)))

    def send(self, command):
        self.seen = self._adapter.send(command)
        assert not self.seen.rejected, self.seen.rejected
        if self.seen.status == "active":
            self.seen = self._adapter.send(commands.Restart())
        return self

    @property
    def busy(self):
        return sorted(work.node for work in self.seen.work)

    @property
    def variables(self):
        return thaw(self.seen.variables)

    def work(self, node, ordinal=None):
        return next(
            it for it in self.seen.work if it.node == node and ordinal in (None, it.ordinal)
        )

    def sees(self, node, ordinal=None):
        return thaw(self.work(node, ordinal).variables)

    def complete(self, node, ordinal=None, /, **variables):
        return self.send(
            commands.Complete(self.work(node, ordinal).id, freeze_variables(variables))
        )

    def throw(self, node, code, **variables):
        return self.send(commands.Throw(self.work(node).id, code, "", freeze_variables(variables)))

    def fail(self, node, message):
        return self.send(commands.Fail(self.work(node).id, message))

    def message(self, name, key=None, /, **variables):
        return self.send(commands.SendMessage(name, freeze_variables(variables), key))

    def signal(self, name, /, **variables):
        return self.send(commands.SendSignal(name, freeze_variables(variables)))

    def wait(self, seconds):
        return self.send(commands.Advance(seconds))
