"""What an engine may be able to do or show, and which of those a model or a command needs.

An adapter declares its names in its `Greeting`. Needs are derived from the data, so that nothing
lists them by hand. A name is as narrow as a real engine's gap: lacking one thing loses only that.
"""

from collections.abc import Iterable, Iterator

import attrs

from unstuck.models import commands, elements
from unstuck.models.elements import Activity, Node
from unstuck.models.expressions import Expression, kit_form
from unstuck.models.process import Process

_COMMANDS = {
    "clock": "`advance`: the tester moves the clock.",
    "restart": "`restart`: lose all memory and recover from what was stored.",
    "corrupt": "`corrupt`: make the engine's own state impossible.",
    "query": "`query`: find incidents.",
    "retry": "`retry` an incident.",
    "retry.variables": "`retry` with `variables`.",
    "resolve": "`resolve` an incident.",
    "resolve.variables": "`resolve` with `variables`.",
    "resolve.output": "`resolve` with `output`.",
    "give_up": "`give_up` on an incident.",
    "cancel": "`cancel` the instance.",
    "cancel.compensate": "`cancel` with `compensate`.",
    "expire": "`expire` a job's lock.",
    "throw": "`throw`: work ends in a BPMN error.",
    "throw.variables": "`throw` with `variables`.",
    "fail.not_retryable": "`fail` with `retryable` false.",
    "message": "`message`: deliver one.",
    "signal": "`signal`: broadcast one.",
    "start.event": "`start` at a named start event.",
    "reload": "`load` while an instance is under way.",
}
_POLICIES = {
    "policy.job": "A job's own number of tries, from its `job_policy` or its `executions`.",
    "policy.job.waits": "A wait between a job's tries.",
    "policy.incident": "An activity's incident policy.",
    "policy.engine": "An engine-wide incident policy.",
}
_ELEMENTS = {
    "task.in_process": "A task whose failure is an incident at once.",
    "task.job": "A task that is a job for a worker.",
    "task.user": "A task that waits for a person.",
    "task.pass": "A task that passes straight through.",
    "task.receive": "A task that waits for a message.",
    "sub_process": "An embedded sub-process.",
    "event_sub_process": "An event sub-process.",
    "call": "A call activity that passes and returns all variables.",
    "call.mapping": "A call activity that passes or returns chosen variables.",
    "call.returns_on_error": "A call activity that also returns variables with a caught error.",
    "gateway.exclusive": "An exclusive gateway.",
    "gateway.parallel": "A parallel gateway.",
    "gateway.inclusive": "An inclusive gateway.",
    "gateway.event": "An event-based gateway.",
    "flow.conditional": "A conditional or default flow that leaves no gateway.",
    "flow.fork": "Several flows that leave one node that is no gateway.",
    "mapping.input": "An input mapping.",
    "mapping.output": "An output mapping.",
    "mapping.only": "A node whose results are written only by its output mapping.",
    "compensation": "An activity with a compensation handler.",
    "start.several": "A process with more than one start event.",
    "start.implicit": "A process or sub-process with no start event.",
    "throw.none": "An intermediate event that does nothing.",
    "non_interrupting": "A boundary or an event sub-process that does not interrupt.",
    "timer.cycle": "A timer that repeats.",
    "timer.date": "A timer set for a date.",
    "message.key": "A message's correlation key.",
    "condition.watches": "A conditional event that is tested only as some variables change.",
    "error.variables": "A catcher that keeps an error's or an escalation's code or message.",
}
_PLACES = {
    "start": ("A start event for", "timer message signal condition error escalation"),
    "catch": ("An intermediate event that catches", "timer message signal condition link"),
    "boundary": ("A boundary event for", "timer message signal condition error escalation"),
    "throw": ("An intermediate event that throws", "message signal escalation link compensate"),
    "end": ("An end event that throws", "message signal error escalation compensate terminate"),
}
_EVENTS = {
    f"{place}.{kind}": f"{description} `{kind}`."
    for place, (description, kinds) in _PLACES.items()
    for kind in kinds.split()
}
_ITERATION = {
    "iteration.parallel": "Parallel multi-instance.",
    "iteration.sequential": "Sequential multi-instance.",
    "iteration.loop": "A standard loop.",
    "iteration.on_task": "Iteration directly on a task.",
    "iteration.on_sub_process": "Iteration on a sub-process.",
    "iteration.on_call": "Iteration on a call activity.",
    "iteration.collection": "One iteration for each item of a collection.",
    "iteration.count": "A given number of iterations.",
    "iteration.output": "An output collection.",
    "iteration.completion_condition": "A completion condition.",
    "iteration.test_before": "A standard loop that tests its condition before each pass.",
}
_EXPRESSIONS = {
    "expression.literal": 'A constant, such as `=3` or `="PT5M"`.',
    "expression.name": "A variable, such as `=items`.",
    "expression.equals": "A variable compared with a constant, such as `=flag = true`.",
    "expression.less": "A variable below a constant, such as `=count < 3`.",
    "expression.at_least": "A variable at or above a constant, such as `=count >= 3`.",
    "expression.fail": "`=assert(null, false)`, which always fails.",
    "expression.any": "Any other FEEL or JUEL expression.",
}
CAPABILITIES: dict[str, str] = (
    _COMMANDS | _POLICIES | _ELEMENTS | _EVENTS | _ITERATION | _EXPRESSIONS
)

# Every engine shows `rejected`, `now`, `status`, each piece of work's `id`, `process` and `node`,
# and each unclosed incident's `id`, `node` and `state`. These are the rest.
FIELDS: dict[str, str] = {
    "has_incidents": 'The stored "active with incidents" predicate.',
    "variables": "The root scope's variables.",
    "tokens": "The top-level instance's tokens.",
    "token.iteration": "An iterated activity's `kind`, `total` and `completed`, on its token.",
    "token.live": "The `live` ordinals of an iterated activity's token.",
    "work.ordinal": "The ordinal of the innermost iteration around a piece of work.",
    "work.variables": "What a piece of work sees.",
    "incident.closed": "Closed incidents stay in the list.",
    "incident.cause_class": "The kind of failure.",
    "incident.cause": "The latest failure's message.",
    "incident.attempts": "The number of attempts.",
    "incident.first_failed_at": "The time of the first failure.",
    "incident.last_failed_at": "The time of the last failure.",
    "incident.retry_at": "The deadline of a scheduled retry.",
    "incident.snapshot": "The variables at the latest raise.",
    "incident.iteration": "The iteration section.",
    "incident.track": "The track that failed last.",
    "incident.scope": "The enclosing sub-processes.",
    "incident.causes": "The chain of causes.",
    "incident.history": "One entry for each attempt.",
    "incident.acts": "What operators did.",
    "incident.closed_by": "Whether a retry, an operator or a cancellation closed it.",
    "incident.reason": "What overtook it.",
    "activation": "`activation` on work, tokens and incidents.",
    "ordinals": "`ordinals` on work, tokens and incidents.",
    "via": "`via` on work, tokens and incidents.",
    "tracks": "The live tracks, and those that the command ended.",
    "facts": "Facts, of which any may be dropped.",
    "facts.all": "Every fact: the engine drops none.",
    "logs": "Log records at Error level.",
    "subscriptions": "The messages and signals that are awaited.",
    "uncompensated": "The calls whose children a cancel with compensation terminated.",
}

BY_COMMAND: dict[type, str] = {
    commands.Advance: "clock",
    commands.Restart: "restart",
    commands.Corrupt: "corrupt",
    commands.Query: "query",
    commands.Retry: "retry",
    commands.Resolve: "resolve",
    commands.GiveUp: "give_up",
    commands.Cancel: "cancel",
    commands.Expire: "expire",
    commands.Throw: "throw",
    commands.SendMessage: "message",
    commands.SendSignal: "signal",
}
_BY_FORM = {
    "literal": "expression.literal",
    "name": "expression.name",
    "=": "expression.equals",
    "<": "expression.less",
    ">=": "expression.at_least",
    "fail": "expression.fail",
    None: "expression.any",
}
_BY_GATEWAY: dict[type, str] = {
    elements.ExclusiveGateway: "gateway.exclusive",
    elements.ParallelGateway: "gateway.parallel",
    elements.InclusiveGateway: "gateway.inclusive",
    elements.EventGateway: "gateway.event",
}


def needed_by_command(command: commands.Request) -> frozenset[str]:
    """What an engine needs to take this command. For a `Load`, that includes its processes."""
    name = BY_COMMAND.get(type(command))
    needs = {name} if name else set()
    match command:
        case commands.Load():
            needs |= needed_by_processes(command.processes)
            needs |= _those({"policy.engine": command.incident_policy})
        case commands.Start():
            needs |= _those({"start.event": command.event})
        case commands.Fail():
            needs |= _those({"fail.not_retryable": not command.retryable})
        case commands.Throw():
            needs |= _those({"throw.variables": command.variables})
        case commands.Retry():
            needs |= _those({"retry.variables": command.variables})
        case commands.Resolve():
            given = command.output is not commands.ABSENT
            needs |= _those({"resolve.variables": command.variables, "resolve.output": given})
        case commands.Cancel():
            needs |= _those({"cancel.compensate": command.compensate})
        case commands.SendMessage():
            needs |= _those({"message.key": command.key is not None})
    return frozenset(needs)


def needed_by_processes(processes: Iterable[Process]) -> frozenset[str]:
    """What an engine needs to run these processes."""
    needs: set[str] = set()
    for process in processes:
        starts = process.start_events
        needs |= _those(
            {"start.several": len(starts[None]) > 1, "start.implicit": not all(starts.values())}
        )
        for node in process.nodes:
            needs |= _by_node(node) | _by_event(node) | _by_ways_out(process, node)
        needs |= {_BY_FORM[kit_form(each)] for each in _computed(process)}
    return frozenset(needs)


def _those(wanted: dict[str, object]) -> set[str]:
    return {name for name, is_wanted in wanted.items() if is_wanted}


def _by_node(node: Node) -> set[str]:
    needs = _those(
        {
            "mapping.input": node.inputs,
            "mapping.output": node.outputs,
            "mapping.only": not node.merge_results,
        }
    )
    match node:
        case elements.Task():
            policy = node.job_policy
            needs.add(f"task.{node.mode}")
            needs |= _those({"policy.job": policy or node.executions})
            needs |= _those({"policy.job.waits": policy and policy.retries and any(policy.waits)})
        case elements.ReceiveTask():
            needs.add("task.receive")
        case elements.SubProcess():
            needs.add("event_sub_process" if node.triggered_by_event else "sub_process")
        case elements.CallActivity():
            passes_all = node.pass_all and node.return_all
            needs.add("call")
            needs |= _those({"call.mapping": node.arguments or node.returns or not passes_all})
            needs |= _those({"call.returns_on_error": node.returns_on_error})
        case _ if type(node) in _BY_GATEWAY:
            needs.add(_BY_GATEWAY[type(node)])
    if isinstance(node, Activity):
        needs |= _by_loop(node)
        needs |= _those(
            {"policy.incident": node.incident_policy, "compensation": node.compensated_by}
        )
    return needs


def _by_loop(activity: Activity) -> set[str]:
    match activity.loop:
        case None:
            return set()
        case elements.MultiInstance() as loop:
            wanted = {
                "sequential" if loop.sequential else "parallel": True,
                "collection": loop.collection,
                "count": loop.count,
                "output": loop.output_collection,
                "completion_condition": loop.completion_condition,
            }
        case elements.StandardLoop() as loop:
            wanted = {"loop": True, "test_before": loop.test_before}
    hosts: dict[type, str] = {elements.SubProcess: "sub_process", elements.CallActivity: "call"}
    host = f"on_{hosts.get(type(activity), 'task')}"
    return {f"iteration.{name}" for name in _those({**wanted, host: True})}


def _by_event(node: Node) -> set[str]:
    event = node.event_definition
    if event is None:
        return _those({"throw.none": isinstance(node, elements.ThrowEvent)})
    place = type(node).__name__.lower().removesuffix("event")
    form = getattr(event, "form", "duration")
    keeps = getattr(event, "code_variable", None) or getattr(event, "message_variable", None)
    return _those(
        {
            f"{place}.{type(event).__name__.lower()}": place in _PLACES,
            "non_interrupting": not getattr(node, "interrupting", True),
            f"timer.{form}": form != "duration",
            "message.key": getattr(event, "correlation_key", None),
            "condition.watches": getattr(event, "watches", None),
            "error.variables": keeps,
        }
    )


def _by_ways_out(process: Process, node: Node) -> set[str]:
    flows = [] if type(node) in _BY_GATEWAY else process.outgoing[node.id]
    conditional = any(flow.condition or flow.default for flow in flows)
    return _those({"flow.conditional": conditional, "flow.fork": len(flows) > 1})


# Fixed text in these fields is an attribute in BPMN, which takes no expression language.
_PLAIN_TEXT = {"when", "name", "handler", "callee"}


def _computed(record: object, field: str = "") -> Iterator[Expression]:
    """Every expression that an engine must evaluate, at any depth of a record."""
    if isinstance(record, Expression):
        if not (field in _PLAIN_TEXT and record.constant):
            yield record
    elif isinstance(record, tuple):
        for each in record:
            yield from _computed(each)
    elif attrs.has(kind := type(record)):
        for attribute in attrs.fields(kind):
            yield from _computed(getattr(record, attribute.name), attribute.name)
