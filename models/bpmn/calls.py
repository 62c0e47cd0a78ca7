"""Call activities: the callee, and which variables cross."""

from collections.abc import Iterable
from typing import Any

from unstuck.models.bpmn.document import Tag
from unstuck.models.bpmn.mappings import assignments
from unstuck.models.bpmn.parameters import plain_name, unseen
from unstuck.models.bpmn.sources import expression, left_blank, template, variable
from unstuck.models.elements import Assignment, VersionBinding
from unstuck.models.expressions import Expression, juel, literal, tree

GLOBAL_TASKS = {
    "globalTask": "pass",
    "globalManualTask": "pass",
    "globalUserTask": "user",
    "globalScriptTask": "in_process",
    "globalBusinessRuleTask": "in_process",
}
_BINDINGS: dict[str, VersionBinding] = {
    "latest": "latest",
    "version": "version",
    "versionTag": "tag",
    "deployment": "deployment",
    "deploymentOrLatest": "deployment_or_latest",
}
BINDING_NAMES = {binding: name for name, binding in _BINDINGS.items()}


def call(tag: Tag, fields: dict[str, Any]) -> dict[str, Any]:
    callee = _callee(tag)
    if called := tag.one("zeebe:calledElement"):
        callee = expression(called, "processId")
        fields = fields | _zeebe(called, fields)
    elif tag.document.dialect == "camunda7" or tag.all("camunda:in", "camunda:out"):
        fields = (
            fields | _camunda7(tag, fields["inputs"], fields["outputs"]) | _camunda7_binding(tag)
        )
    return fields | {"callee": callee or left_blank(tag, "callee")}


def inputs_as_arguments(inputs: Iterable[Assignment]) -> tuple[Assignment, ...]:
    """Hand the child what the input mappings made, without working it out a second time."""
    names = dict.fromkeys(line.target.partition(".")[0] for line in inputs)
    return tuple(Assignment(name, variable(name)) for name in names)


def signal_payload(definition: Tag, inputs: tuple[Assignment, ...]) -> tuple[Assignment, ...]:
    """A throw sends its mapped inputs. Camunda 7 lists what is sent as it does for a call."""
    if definition.document.dialect != "camunda7":
        return inputs
    pass_all, arguments = _passed(definition, inputs)
    if pass_all:
        definition.refuse("sends all variables, which is not supported; list those to send")
    own = set(inputs_as_arguments(inputs))
    if not {line.target for line in own} <= {line.target for line in arguments}:
        definition.refuse("has input parameters that it does not send, which is not supported")
    return inputs + tuple(line for line in arguments if line not in own)


def _callee(tag: Tag) -> Expression | None:
    if case := tag.get("camunda:caseRef"):
        tag.not_executed("CMMN case; a process of the same id is called in its place")
        return template(tag, case)
    prefix, colon, id = (tag.get("calledElement") or "").partition(":")
    return literal(id) if colon and prefix in tag.namespaces else expression(tag, "calledElement")


def _zeebe(called: Tag, fields: dict[str, Any]) -> dict[str, Any]:
    pass_all = called.flag("propagateAllParentVariables", True)
    propagates = called.flag("propagateAllChildVariables", True)
    implied = called.flag("unstuck:passInputs", not pass_all)
    arguments = inputs_as_arguments(fields["inputs"]) if implied else ()
    name = called.get("unstuck:bindingType", "bindingType")
    return _binding(called, name, version="unstuck:version", tag="versionTag") | {
        "pass_all": pass_all,
        "arguments": arguments + assignments(called.owner, "unstuck:argument"),
        "return_all": called.flag("unstuck:returnAll", True),
        "returns": assignments(called.owner, "unstuck:return"),
        "returns_on_error": called.flag("unstuck:returnsOnError"),
        "merge_results": fields["merge_results"] and propagates,
    }


def _camunda7_binding(call: Tag) -> dict[str, Any]:
    """Flowable's `sameDeployment` falls back on the latest version, as Camunda's does not."""
    fallback = "deploymentOrLatest" if call.flag("camunda:sameDeployment") else None
    of_case = call.get("camunda:caseBinding"), "camunda:caseVersion"
    of_process = call.get("camunda:calledElementBinding"), "camunda:calledElementVersion"
    call.get(of_case[1], of_process[1])
    name, version = of_case if call.get("camunda:caseRef") else of_process
    return _binding(call, name or fallback, version=version, tag="camunda:calledElementVersionTag")


def _binding(holder: Tag, name: str | None, **attributes: str) -> dict[str, Any]:
    """Each of the `attributes` counts only under its own binding."""
    binding = _BINDINGS.get(name or "latest") or holder.refuse(f"has the unknown binding {name!r}")
    versions = {kind: expression(holder, attribute) for kind, attribute in attributes.items()}
    return {"binding": binding, "version": versions.get(binding)}


def _passed(tag: Tag, inputs: tuple[Assignment, ...]) -> tuple[bool, tuple[Assignment, ...]]:
    """Whether `camunda:in` hands over all variables, and those that it lists."""
    pass_all = tag.flag("camunda:inheritVariables")
    arguments: list[Assignment] = []
    for line in tag.all("camunda:in"):
        local = line.flag("local")
        if line.get("businessKey"):
            line.not_executed("business key")
        elif line.get("variables") != "all":
            arguments.append(_crossing(line))
        elif local:
            arguments += inputs_as_arguments(inputs)
        else:
            pass_all, arguments = True, list(map(_unless_set, arguments))
    return pass_all, unseen(arguments)


def _camunda7(
    tag: Tag, inputs: tuple[Assignment, ...], outputs: tuple[Assignment, ...]
) -> dict[str, Any]:
    """Nothing crosses but what is listed. `local` means the call's own variables."""
    (pass_all, arguments), return_all = _passed(tag, inputs), False
    returns: list[Assignment] = []
    outward = tag.all("camunda:out")
    local_results = {line.flag("local") for line in outward}
    if len(local_results) > 1:
        tag.refuse("returns both local and other variables, which is not supported")
    if True in local_results and tag.all("multiInstanceLoopCharacteristics"):
        tag.refuse("is multi-instance and returns local variables, which is not supported")
    for line in outward:
        if line.get("variables") == "all":
            return_all, returns = True, list(map(_unless_set, returns))
        else:
            returns.append(_crossing(line))
    if True in local_results:
        own = {line.target for line in (*inputs, *returns)}
        outputs = unseen(outputs, own)
        if return_all and outputs != unseen(outputs):
            tag.refuse("returns all variables locally, so its outputs cannot read each other")
    return {
        "outputs": outputs,
        "pass_all": pass_all,
        "arguments": arguments,
        "return_all": return_all,
        "returns": unseen(returns),
        "returns_on_error": bool(outward),
        "merge_results": True not in local_results,
    }


def _unless_set(line: Assignment) -> Assignment:
    """Camunda 7 goes by the file's order, so all variables overwrite a line that comes before."""
    name, source = line.target, line.source.tree
    if isinstance(source, tree.Name) and line.source.language == "feel":
        source = juel(f"${{execution.getVariable({source.name!r})}}").tree
    choice = juel(f"${{execution.hasVariable({name!r}) ? execution.getVariable({name!r}) : 0}}")
    chosen = tree.with_children(choice.tree, (*tree.children(choice.tree)[:2], source))
    return Assignment(name, Expression("juel", line.source.text, chosen))


def _crossing(line: Tag) -> Assignment:
    name, text = line.get("source"), line.get("sourceExpression")
    source = variable(name) if name and "{" not in name else template(line, name or text or "")
    return Assignment(plain_name(line, "target"), source or line.refuse("has no source"))
