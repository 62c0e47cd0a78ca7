"""A control run: the story of a finding again, with nothing failing in it.

If the engine's tokens go astray there too, it has a gap in plain BPMN, and the story shows nothing
about incidents.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from attrs import evolve

from unstuck.invariants.adapter import Adapter, AdapterError, open_reference
from unstuck.invariants.judge import Judge, KnownDifferences
from unstuck.invariants.kit.findings import EngineFinding, recorded
from unstuck.invariants.kit.scenario_runs import violations_in
from unstuck.invariants.kit.supervisor import Supervisor
from unstuck.invariants.lockstep.rows import CONTROL
from unstuck.invariants.model_index import always_fails
from unstuck.invariants.scripted import is_chosen, with_bpmn
from unstuck.invariants.search.run import resolved
from unstuck.invariants.transcript import Exchange, actions
from unstuck.models import commands as ops
from unstuck.models.capabilities import needed_by_command
from unstuck.models.elements import Activity, EndEvent, MultiInstance, Node, Task
from unstuck.models.process import Process
from unstuck.models.scenario import Move, Names
from unstuck.spec.clauses import CLAUSES

_PLAIN = (ops.Start, ops.Complete, ops.Throw, ops.Advance, ops.SendMessage, ops.SendSignal)
_IDENTIFYING = frozenset({"work.ordinal", "activation", "ordinals", "via"})


def controlled(
    findings: list[EngineFinding], engine: Supervisor, in_doubt: Collection[str]
) -> list[EngineFinding]:
    """One run's findings, with a gap in place of those that came after it."""
    rulings = tuple(sorted(filter(is_chosen, in_doubt)))
    has_a_gap = len(rulings) < len(in_doubt)
    suspects = [
        each
        for each in findings
        if not each.is_breakdown and each.symptom.level != "bpmn"
        # A fault in display may show in every run, so it takes a known gap to doubt that.
        if has_a_gap or not (each.is_sure and each.symptom.field)
    ]
    for length, suspect in sorted({each.length: each for each in suspects}.items()):
        if gaps := _gaps_behind(suspect, engine, rulings):
            return [it for it in findings if it.length < length or it not in suspects] + gaps
    return findings


def _gaps_behind(
    finding: EngineFinding, engine: Supervisor, rulings: tuple[str, ...]
) -> list[EngineFinding]:
    greeting, control = engine.hello(), []
    with engine.aside(), suppress(AdapterError):
        control = _control_run(finding.transcript, engine, KnownDifferences(set(rulings)))
    found = violations_in(control, greeting, open_reference(), rulings) if control else []
    gaps = (recorded(finding.source, violation, control[:end]) for violation, end in found)
    return [each.doubting(rulings) for each in gaps if each.symptom.level == "bpmn"]


def _control_run(
    transcript: Sequence[Exchange], adapter: Adapter, known: KnownDifferences
) -> list[Exchange]:
    """Up to its gap, or nothing if it has none. Both begin with a `Load`."""
    load, *rest = actions(transcript)
    assert isinstance(load, ops.Load)
    moves = list(_without_failures(rest))
    greeting = evolve(adapter.hello(), fields=adapter.hello().fields & _IDENTIFYING)
    # The model's own expressions may be what fails, so it is also tried without them.
    top, *callees = bare = tuple(map(_bare, load.processes))
    for processes in dict.fromkeys((load.processes, bare, (_with_last_tasks(top), *callees))):
        model = with_bpmn(evolve(load, processes=processes))
        if needed_by_command(model) <= greeting.capabilities:
            judge = Judge(model, greeting, open_reference(), known)
            if gap := _play(model, moves, adapter, judge):
                return gap
    return []


def _play(load: ops.Load, moves: list[Move], adapter: Adapter, judge: Judge) -> list[Exchange]:
    loaded, names = adapter.load(load), Names()
    played: list[Exchange] = [(load, loaded)]
    commands = filter(None, (resolved(move, names) for move in moves))
    for command in commands if loaded.rejected is None else ():
        played.append((command, seen := adapter.send(command)))
        names.see(seen)
        differences = [each for each in judge.follow(command, seen) if each.field in CONTROL]
        if seen.incidents or differences:
            is_gap = not seen.incidents and CLAUSES[differences[0].clause].level == "bpmn"
            return played if is_gap else []
    return []


def _without_failures(steps: Sequence[Move | ops.Load]) -> Iterator[Move]:
    """Work that an operator resolved is completed instead."""
    for move in takewhile(lambda each: isinstance(each, Move), steps):
        assert isinstance(move, Move)
        if move.selector and (move.selector.over or move.selector.id):
            continue
        if isinstance(move.command, ops.Resolve):
            yield Move(ops.Complete("", move.command.variables), move.selector)
        elif isinstance(move.command, _PLAIN):
            yield move


def _bare(process: Process) -> Process:
    flows = (
        evolve(it, condition=None) if always_fails(it.condition) else it for it in process.flows
    )
    return evolve(process, nodes=tuple(map(_bare_node, process.nodes)), flows=tuple(flows))


def _bare_node(node: Node) -> Node:
    if isinstance(node, Activity) and isinstance(loop := node.loop, MultiInstance):
        loop = evolve(loop, completion_condition=None, output_element=None, output_collection=None)
        node = evolve(node, loop=loop)
    if isinstance(node, Task) and node.mode == "pass" and (node.inputs or node.outputs):
        node = evolve(node, mode="in_process")  # Its work shows where its failure did.
    return evolve(node, inputs=(), outputs=())


def _with_last_tasks(process: Process) -> Process:
    """In place of its end events, so that a token which never waits shows as work."""
    ends = (it for it in process.members[None] if isinstance(it, EndEvent) and not it.result)
    tasks = {each.id: Task(each.id) for each in ends}
    return evolve(process, nodes=tuple(tasks.get(each.id, each) for each in process.nodes))
