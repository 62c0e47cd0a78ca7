"""What a dialect's mappings give when they run. The values are those of its own engine."""

import pytest

from support.bpmn import extended, read
from support.runtime import engine_on
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.builder import ProcessBuilder
from unstuck.models.process import ModelError


def parameters(*lines):
    """Each line is `input name value` or `output name value`."""
    tags = (
        f'<camunda:{way}Parameter name="{name}">{value}</camunda:{way}Parameter>'
        for way, name, value in (line.split(maxsplit=2) for line in lines)
    )
    return extended("serviceTask", f"<camunda:inputOutput>{''.join(tags)}</camunda:inputOutput>")


def zeebe_inputs(sources):
    tags = (f"<zeebe:input source='{text}' target='{name}'/>" for name, text in sources.items())
    return extended("serviceTask", f"<zeebe:ioMapping>{''.join(tags)}</zeebe:ioMapping>")


def run(process, **variables):
    """What the task `a` saw, and the instance's variables afterwards."""
    assert parse_bpmn(write_bpmn([process]).encode()) == (process,)
    seen = {}
    with engine_on(":memory:", process) as engine:
        engine.task("a")(lambda job: seen.update(job.variables))
        instance = engine.start("p", variables)
        engine.run_until_idle()
        return seen, engine.instance(instance).variables


def test_in_camunda_7_no_parameter_sees_a_write_to_the_name_of_an_input():
    inputs = "input a inner", "input b ${a}"
    outputs = "output x new", "output y ${x}", "output a out", "output z ${a}"
    seen, after = run(read(parameters(*inputs, *outputs)), a="outer", x="old")
    assert seen == {"a": "inner", "b": "outer", "x": "old"}
    assert after == {"a": "out", "x": "new", "y": "new", "z": "inner"}


def test_in_camunda_7_inputs_can_swap_two_variables():
    seen, _ = run(read(parameters("input a ${b}", "input b ${a}")), a=1, b=2)
    assert seen == {"a": 2, "b": 1}


def test_a_dot_in_a_parameters_name_is_refused():
    with pytest.raises(ModelError, match="a dot"):
        read(parameters("input a.b 1"))


def test_in_camunda_8_paths_make_a_new_object():
    sources = {"order.id": "=order.id // same", "order.to.city": 'Ås "1"', "order.n": "=order.n"}
    seen, _ = run(read(zeebe_inputs(sources)), order={"id": 7, "n": 2, "card": "secret"})
    assert seen == {"order": {"id": 7, "to": {"city": 'Ås "1"'}, "n": 2}}


def test_in_a_built_process_they_amend_the_old_one():
    process = ProcessBuilder("p").task("a", inputs={"order.n": "=2"}).build()
    assert run(process, order={"id": 7})[0] == {"order": {"id": 7, "n": 2}}


def test_an_errors_own_message_reaches_its_catcher():
    process = read(
        """<subProcess id="s">
          <endEvent id="e"><errorEventDefinition errorRef="no"/></endEvent>
        </subProcess>
        <boundaryEvent id="b" attachedToRef="s">
          <errorEventDefinition errorRef="no" camunda:errorMessageVariable="why"/>
        </boundaryEvent>""",
        '<error id="no" errorCode="no" camunda:errorMessage="No ${item} left"/>',
    )
    assert run(process, item="tea")[1] == {"item": "tea", "why": "No tea left"}
