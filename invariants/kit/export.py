"""The contract as JSON, for those who would rather play the scenarios themselves."""

from importlib.metadata import version
from typing import Any

import attrs

from unstuck.invariants.kit.schema import protocol_schema
from unstuck.invariants.scripted import with_bpmn
from unstuck.models.capabilities import CAPABILITIES, FIELDS
from unstuck.models.codecs import to_data
from unstuck.models.commands import PROTOCOL_VERSION, Load
from unstuck.models.scenario import Scenario, ScenarioStep, all_scenarios
from unstuck.models.scenario.selectors import target_of
from unstuck.spec import LIFECYCLES
from unstuck.spec.clauses import CLAUSES, SECTIONS
from unstuck.spec.couplings import COUPLINGS, Coupling
from unstuck.spec.lifecycle import Lifecycle

FORMAT = 1


def exported() -> dict[str, Any]:
    """Each file's name, and its content as JSON's types."""
    stamp = {"format": FORMAT, "kit": version("unstuck"), "protocol": PROTOCOL_VERSION}
    contents: dict[str, dict[str, Any]] = {
        "clauses.json": {
            "sections": SECTIONS,
            "clauses": [attrs.asdict(each) for each in CLAUSES.values()],
        },
        "lifecycles.json": {
            "lifecycles": [_lifecycle(each) for each in LIFECYCLES.values()],
            "couplings": [_coupling(each) for each in COUPLINGS],
        },
        "capabilities.json": {"capabilities": CAPABILITIES, "fields": FIELDS},
        "scenarios.json": {"scenarios": [_scenario(each) for each in all_scenarios()]},
    }
    files = {name: stamp | content for name, content in contents.items()}
    return files | {"protocol.schema.json": protocol_schema()}


def _lifecycle(lifecycle: Lifecycle) -> dict[str, Any]:
    return {
        "name": lifecycle.name,
        "summary": lifecycle.summary,
        "initial": lifecycle.initial,
        "final": sorted(lifecycle.final),
        "states": lifecycle.states,
        "edges": [attrs.asdict(edge) for edge in lifecycle.edges],
    }


def _coupling(row: Coupling) -> dict[str, Any]:
    return {
        "name": row.name,
        "cause": (row.on[0].name, row.on[1]),
        "effect": (row.then[0].name, row.then[1]),
        "clause": row.clause,
        "when": row.guard,
        "within": row.within,
    }


def _scenario(scenario: Scenario) -> dict[str, Any]:
    return {
        "id": scenario.id,
        "title": scenario.title,
        "clauses": scenario.clauses,
        "faults": scenario.faults,
        "needs": sorted(scenario.needs),
        "may_be_jobs": [{"process": p, "node": node} for p, node in sorted(scenario.any_mode)],
        "steps": [_step(each) for each in (ScenarioStep(scenario.load), *scenario.steps)],
    }


def _step(step: ScenarioStep) -> dict[str, Any]:
    action = step.action
    if isinstance(action, Load):
        fields = {"command": to_data(with_bpmn(action))}
    else:
        select = action.selector and {target_of(action.command): to_data(action.selector)}
        fields = {"command": to_data(action.command), "select": select, "as": action.bind}
    expect = [attrs.asdict(each, recurse=False) for each in step.expectations]
    fields |= {"expect": expect, "note": step.note}
    return {key: value for key, value in fields.items() if value}
