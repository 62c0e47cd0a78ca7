"""A call's binding to a version, in each dialect."""

import pytest

from support.bpmn import document, extended, read
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import check
from unstuck.models.bpmn import parse_bpmn, write_bpmn
from unstuck.models.expressions import juel, literal
from unstuck.models.process import ModelError


def camunda7(attributes):
    return f'<callActivity id="a" calledElement="child" {attributes}/>'.replace("@", "camunda:")


def camunda8(attributes):
    return extended("callActivity", f'<zeebe:calledElement processId="child" {attributes}/>')


BY_NUMBER = camunda7('@calledElementBinding="version" @calledElementVersion="17"')


@pytest.mark.parametrize(
    ("call", "binding", "version"),
    [
        (camunda7('@calledElementVersion="17"'), "latest", None),
        (BY_NUMBER, "version", literal("17")),
        (BY_NUMBER.replace("17", "${n}"), "version", juel("${n}")),
        (
            camunda7('@calledElementBinding="versionTag" @calledElementVersionTag="v"'),
            "tag",
            literal("v"),
        ),
        (camunda7('@calledElementBinding="deployment"'), "deployment", None),
        (camunda7('@sameDeployment="true"'), "deployment_or_latest", None),
        (camunda8('bindingType="versionTag" versionTag="v"'), "tag", literal("v")),
        (camunda8('bindingType="deployment" versionTag="v"'), "deployment", None),
    ],
)
def test_a_binding_is_read_and_written(call, binding, version):
    process = read(call)
    assert (process.nodes[0].binding, process.nodes[0].version) == (binding, version)
    assert process.not_executed == ()
    assert parse_bpmn(write_bpmn([process]).encode()) == (process,)


def test_a_version_tag_is_read_and_written():
    tagged = document('<task id="a" camunda:async="true"/>').replace(
        'id="p"', 'id="p" camunda:versionTag="1.2"'
    )
    (process,) = parse_bpmn(tagged.encode())
    assert process.version_tag == "1.2"
    assert parse_bpmn(write_bpmn([process]).encode()) == (process,)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (camunda8('bindingType="oldest"'), "unknown binding"),
        (camunda8('bindingType="versionTag"'), "does not say which"),
    ],
)
def test_one_that_names_no_version_is_refused(call, problem):
    with pytest.raises(ModelError, match=problem):
        read(call)


def test_a_check_runs_the_callee_that_it_has(tmp_path):
    (tmp_path / "p.bpmn").write_text(document(BY_NUMBER), encoding="utf-8")
    result = check([tmp_path], ReferenceAdapter)
    assert result.verdict == "holds"
    assert ("child", "child_work") in result.processes[0].examination.entered
