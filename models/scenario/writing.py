"""From a scenario's records to a file that reads back as the same scenario."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from unstuck.models.codecs import NODE_TYPES, to_data
from unstuck.models.commands import Load
from unstuck.models.elements import Node, Task
from unstuck.models.expressions import from_json, parse
from unstuck.models.process import Process
from unstuck.models.scenario.patterns import is_label, read_place
from unstuck.models.scenario.reading import ARGUMENTS
from unstuck.models.scenario.records import Scenario, ScenarioStep
from unstuck.models.scenario.selectors import Move, Selector
from unstuck.models.scenario.shorthand import flow_id

_TYPE_NAMES = {kind: name for name, kind in NODE_TYPES.items()}


class _OneLine(dict[str, Any]):
    """A mapping that is written in braces."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # In any other style, a line break of an unusual kind would be read back as a space.
        return self.represent_scalar(
            "tag:yaml.org,2002:str", data, None if data.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_multi_representer(tuple, lambda dumper, items: dumper.represent_list(items))
_Dumper.add_multi_representer(
    dict, lambda dumper, fields: dumper.represent_mapping("tag:yaml.org,2002:map", fields, True)
)


def write_scenario(scenario: Scenario) -> str:
    fields = {
        "title": scenario.title,
        "clauses": scenario.clauses,
        "faults": scenario.faults,
        "invariant": scenario.invariant,
        "cut_from": scenario.cut_from,
        "in_doubt": scenario.in_doubt,
        "incident_policy": scenario.incident_policy and _OneLine(to_data(scenario.incident_policy)),
        "model": _model(scenario.processes, scenario),
        "steps": [_step(step, scenario) for step in scenario.steps],
    }
    given = {key: value for key, value in fields.items() if value}
    return yaml.dump(given, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _model(processes: tuple[Process, ...], scenario: Scenario) -> dict[str, Any]:
    return {
        process.id: {
            **({"name": process.name} if process.name else {}),
            "flows": list(_flows(process)),
            "nodes": {
                node.id: _node(node, (process.id, node.id) in scenario.any_mode)
                for node in process.nodes
            },
        }
        for process in processes
    }


def _flows(process: Process) -> Iterator[Any]:
    written: Counter[tuple[str, str]] = Counter()
    for flow in process.flows:
        ends = flow.source, flow.target
        fields = _readable(to_data(flow))
        plain = {"id": flow_id(*ends, written[ends]), "source": flow.source, "target": flow.target}
        if fields == plain and all(end.split() == [end] for end in ends):
            written[ends] += 1
            yield " -> ".join(ends)
        else:
            yield _OneLine(fields)


def _node(node: Node, any_mode: bool) -> _OneLine:
    fields = _readable(to_data(node))
    del fields["id"]
    mode = {"mode": node.mode} if isinstance(node, Task) and not any_mode else {}
    return _OneLine({"type": _TYPE_NAMES[type(node)], **mode, **fields})


def _readable(data: Any) -> Any:
    """A model's data without line numbers, and with source text for each expression's tree."""
    if isinstance(data, list):
        return [_readable(each) for each in data]
    if not isinstance(data, dict):
        return data
    if "tree" not in data:
        return {key: _readable(value) for key, value in data.items() if key != "line"}
    expression = from_json(data)
    with suppress(ValueError):
        if parse(str(expression)) == expression:
            return str(expression)
    return data


def _step(step: ScenarioStep, scenario: Scenario) -> dict[str, Any]:
    fields: dict[str, Any]
    if isinstance(step.action, Load):
        policy = step.action.incident_policy
        fields = {
            "load": _model(step.action.processes, scenario),
            "incident_policy": policy and to_data(policy),
        }
    else:
        fields = _move(step.action)
    if step.note:
        fields["note"] = step.note
    for each in step.expectations:
        key = "see" if each.clause == scenario.clauses[0] else each.clause or "given"
        fields.setdefault(key, _OneLine())[each.part] = each.pattern
    return fields


def _move(move: Move) -> dict[str, Any]:
    fields = to_data(move.command)
    op = fields.pop("op")
    argument = fields.pop(ARGUMENTS.get(op), None)
    bind = {"as": move.bind} if move.bind else {}
    return {op: _selector(move.selector) if move.selector else argument, **fields, **bind}


def _selector(selector: Selector) -> Any:
    fields, short = to_data(selector), str(selector)
    if fields == {"label": short}:
        return short
    with suppress(ValueError):
        if not is_label(short) and read_place(short) == fields:
            return short
    return _OneLine(fields)
