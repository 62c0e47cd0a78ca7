"""The adapter as a guest on a real server. `make peers` starts one and runs these."""

import os
import signal
import subprocess
from itertools import islice
from secrets import token_hex

import httpx
import pytest

from differential.comparison import compare
from differential.engines import Server
from differential.files import bpmn
from differential.generator import generate
from support.cli import UNSTUCK
from support.kit import eventually
from unstuck.adapters.camunda7 import Camunda7Adapter
from unstuck.engine.core.elements import BEHAVIOURS
from unstuck.models import commands, elements
from unstuck.models.expressions import literal
from unstuck.models.process import Process
from unstuck.models.values import freeze_variables

URL = os.environ.get("UNSTUCK_CAMUNDA7_URL")
pytestmark = pytest.mark.skipif(not URL, reason="`make peers` runs these, with a server")

# A user's own model, with the very names that the kit's models use.
THEIRS = """<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="x"
    xmlns:c="http://camunda.org/schema/1.0/bpmn"><signal id="S" name="alarm"/>
  <process id="main" isExecutable="true" c:historyTimeToLive="1">
    <startEvent id="start"/><sequenceFlow id="f" sourceRef="start" targetRef="a"/>
    <serviceTask id="a" c:type="external" c:topic="a"/>
    <boundaryEvent id="b" attachedToRef="a"><signalEventDefinition signalRef="S"/></boundaryEvent>
  </process></definitions>"""
TABLES = "deployment job external-task history/process-instance history/incident"


@pytest.fixture
def api():
    with httpx.Client(base_url=URL, timeout=60) as api:
        deployment = api.post("/deployment/create", files={"m": ("m.bpmn", THEIRS)}).json()
        api.post("/process-definition/key/main/start", json={}).raise_for_status()
        yield api
        api.delete(f"/deployment/{deployment['id']}", params={"cascade": True})


def everything(api):
    return {table: api.get(f"/{table}").json() for table in TABLES.split()}


def one_task(**settings):
    nodes = (elements.StartEvent("start"), elements.Task("a", mode="job", **settings))
    flow = elements.Flow(id="f", source="start", target="a")
    return commands.Load((Process("main", nodes, (flow,)),))


def test_it_touches_nothing_of_the_users_and_leaves_nothing_behind(api):
    before = everything(api)
    with Camunda7Adapter(URL) as adapter:
        adapter.load(one_task())
        (work,) = adapter.send(commands.Start("main")).work
        adapter.send(commands.SendSignal("alarm"))
        assert adapter.send(commands.Fail(work.id, retryable=False)).has_incidents
        adapter.send(commands.Start("main"))
        assert everything(api) != before
    assert everything(api) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing_behind(api, number, tmp_path):
    before = everything(api)
    command = [UNSTUCK, "conform", "--engine", "camunda7", "--url", URL]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as kit:
        has_deployed = eventually(lambda: len(api.get("/history/process-instance").json()) > 1)
        kit.send_signal(number)
    assert has_deployed
    assert everything(api) == before


def test_work_past_the_first_page_is_seen():
    with Camunda7Adapter(URL) as adapter:
        adapter.load(one_task(loop=elements.MultiInstance(count=literal(105))))
        seen = adapter.send(commands.Start("main"))
    assert sorted(work.ordinal for work in seen.work) == list(range(105))


def test_values_come_back_as_they_went_in():
    values = freeze_variables({"a": [1, {"b": None}], "c": 1.5, "d": "${é}", "e": None, "f": True})
    with Camunda7Adapter(URL) as adapter:
        adapter.load(one_task())
        seen = adapter.send(commands.Start("main", values))
    assert seen.variables == seen.work[0].variables == values


def comparisons(seeds):
    with Server(URL) as server:
        for seed in seeds:
            yield compare(generate(seed), seed, server, f"m{token_hex(4)}")


def test_generated_models_run_here_as_they_do_there():
    results = list(comparisons(range(80)))
    assert [each.difference for each in results if each.is_unexplained] == []
    assert sum(each.ending == "completed" for each in results) > 50


def test_the_comparison_notices_a_join_that_does_not_wait(monkeypatch):
    monkeypatch.setitem(BEHAVIOURS, elements.ParallelGateway, None)
    joins = (seed for seed in range(1000) if bpmn(generate(seed), "m").count(b"<parallelG") > 1)
    assert any(each.is_unexplained for each in comparisons(islice(joins, 40)))
