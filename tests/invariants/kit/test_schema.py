"""The JSON Schema against real traffic, and the export."""

import json

import pytest
from attrs import astuple
from jsonschema import Draft202012Validator

from support.altered import Altered
from unstuck.invariants.kit import Options, conform
from unstuck.invariants.kit.export import exported
from unstuck.invariants.kit.schema import protocol_schema
from unstuck.models import codecs
from unstuck.models.commands import OPS, Hello
from unstuck.models.observation import IncidentState
from unstuck.models.scenario import all_scenarios
from unstuck.spec import EDGES
from unstuck.spec.clauses import CLAUSES

SCHEMA = protocol_schema()


def validator(name="Request"):
    return Draft202012Validator(SCHEMA | {"$ref": f"#/$defs/{name}"})


def on_the_wire(record):
    return json.loads(codecs.dumps(record))


def shape(data, path=""):
    """Each path into a message with the kind of value there, tags by their value."""
    if isinstance(data, dict) and not path.endswith(("variables", "snapshot")):
        tag = data.get("op") or data.get("type") or ""
        inner = path if len(path) < 60 else ""
        return {each for key in data for each in shape(data[key], f"{inner}{tag}.{key}")} | {tag}
    if isinstance(data, list):
        return {each for item in data for each in shape(item, path)}
    return {(path, type(data))}


def test_real_traffic_is_valid():
    """Validation is slow, so a message is checked only if it has a part that none before it had."""
    Draft202012Validator.check_schema(SCHEMA)
    quick = CLAUSES.keys() - {"RAISE-16"}
    verdicts = conform(Altered, Options(clauses=quick, runs=0))
    traffic = [(Hello(), verdicts.greeting)]
    traffic += [exchange for played in verdicts.scenario_runs for exchange in played.transcript]
    seen = set()
    for request, answer in traffic:
        for name, record in (("Request", request), (type(answer).__name__, answer)):
            data = on_the_wire(record)
            if not (parts := shape(data, name)) <= seen:
                seen |= parts
                validator(name).validate(data)
    assert seen >= OPS.keys() | codecs.NODE_TYPES.keys() | codecs.EVENT_TYPES.keys()


OBSERVATION = {"rejected": None, "now": 0, "status": "active", "work": [], "incidents": []}
GREETING = {"protocol": 1, "engine": "e", "version": "1", "capabilities": [], "fields": []}


@pytest.mark.parametrize(
    ("name", "good", "change"),
    [
        ("Request", {"op": "fail", "work": "w"}, {"retryable": "no"}),
        ("Request", {"op": "fail", "work": "w"}, {"op": "retry"}),
        ("Request", {"op": "restart"}, {"hard": True}),
        ("Request", {"op": "advance", "seconds": 1}, {"seconds": -1}),
        ("Request", {"op": "load"}, {"processes": [{"id": "p", "nodes": [{"id": "untagged"}]}]}),
        ("Observation", OBSERVATION | {"mine": 1}, {"status": "running"}),
        ("Observation", OBSERVATION, {"work": [{"id": 1, "process": "p", "node": "n"}]}),
        ("Greeting", GREETING, {"capabilities": ["flying"]}),
    ],
)
def test_it_refuses_what_is_wrong(name, good, change):
    assert validator(name).is_valid(good)
    assert not validator(name).is_valid(good | change)


def test_a_wrong_literal_is_a_codec_error_at_top_level_too():
    with pytest.raises(codecs.CodecError):
        codecs.from_data("ajar", IncidentState)


def test_the_export_holds_the_whole_contract():
    files = json.loads(json.dumps(exported()))
    assert [each["id"] for each in files["clauses.json"]["clauses"]] == list(CLAUSES)
    lifecycles = files["lifecycles.json"]["lifecycles"]
    assert [tuple(e.values()) for each in lifecycles for e in each["edges"]] == list(
        map(astuple, EDGES)
    )
    for data, scenario in zip(files["scenarios.json"]["scenarios"], all_scenarios(), strict=True):
        load, *steps = data["steps"]
        assert codecs.request_from_data(load["command"]).processes == scenario.processes
        assert [len(each.get("expect", ())) for each in steps] == [
            len(each.expectations) for each in scenario.steps
        ]
