"""Which version of its callee a call starts."""

import pytest

from support.runtime import engine_on
from unstuck.engine import RefusedError
from unstuck.models.builder import ProcessBuilder, message
from unstuck.models.process import ModelError


def child(says, tag=""):
    builder = ProcessBuilder("child", version_tag=tag).start()
    return builder.pass_through("a", outputs={"said": says}).end().build()


def caller(binding, version=None, callee="child", id="p"):
    return ProcessBuilder(id).start().call("c", callee, binding=binding, version=version).build()


def outcome(engine, **variables):
    instance = engine.instance(engine.start("p", variables))
    return instance.variables.get("said") or engine.incidents()[-1].cause


@pytest.mark.parametrize(
    ("binding", "version", "expected"),
    [
        ("latest", None, "four"),
        ("version", "2", "two"),
        ("version", "${wanted}", "three"),
        ("version", "5", "no process child is deployed with the version 5"),
        ("tag", "stable", "three"),
        ("tag", "=string(wanted)", "no process child is deployed with the tag =string(wanted)"),
        ("deployment", None, "one"),
        ("deployment_or_latest", None, "one"),
    ],
)
def test_a_call_starts_the_version_that_it_is_bound_to(location, binding, version, expected):
    with engine_on(location, caller(binding, version), child("one", "stable")) as engine:
        for later in (child("two"), child("three", "stable"), child("four")):
            engine.deploy(later)
        assert outcome(engine, wanted=3) == expected


def test_callers_change_with_the_callees_that_are_bound_to_their_deployment(location):
    callers = caller("deployment", callee="middle"), caller("deployment", id="middle")
    with engine_on(location, *callers, child("one")) as engine:
        assert [each.new for each in engine.deploy(*callers, child("one"))] == [False] * 3
        assert [each.version for each in engine.deploy(*callers, child("two"))] == [2] * 3
        assert outcome(engine) == "two"


def test_a_callee_that_was_not_deployed_with_its_caller(location):
    with engine_on(location, child("one")) as engine:
        with pytest.raises(ModelError, match="deploy the two together"):
            engine.deploy(caller("deployment"))
        engine.deploy(caller("deployment", callee="=name"))
        assert outcome(engine, name="child") == "no process child is deployed with its caller"
        engine.deploy(caller("deployment_or_latest"))
        assert outcome(engine) == "one"


def test_known_content_changes_nothing_unless_it_is_a_rollback(location):
    callers = caller("deployment", callee="middle"), caller("deployment", id="middle")
    with engine_on(location, *callers, child("one")) as engine:
        engine.deploy(*callers, child("two"))
        again = engine.deploy(*callers, child("one"))
        assert [(each.version, each.new, each.latest) for each in again] == [(1, False, 2)] * 3
        assert outcome(engine) == "two"
        for is_new in (True, False):
            back = engine.deploy(*callers, child("one"), rollback=True)
            assert [(each.version, each.new) for each in back] == [(3, is_new)] * 3
        assert outcome(engine) == "one"


def test_an_old_version_that_is_deployed_again_does_not_arm_its_starts(location):
    old, new = (ProcessBuilder("p").start(name, message(name)).build() for name in ("old", "new"))
    with engine_on(location, old) as engine:
        engine.deploy(new)
        engine.deploy(old)
        assert len(engine.message("new")) == 1
        with pytest.raises(RefusedError):
            engine.message("old")
