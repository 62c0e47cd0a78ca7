"""Tasks: who does the work, and under which job policy."""

from typing import Any

from attrs import evolve

from unstuck.models.bpmn import retries
from unstuck.models.bpmn.document import Tag
from unstuck.models.bpmn.sources import computed, expression, template
from unstuck.models.elements import LAST_FAILURE, Assignment, ErrorRule
from unstuck.models.expressions import Expression, literal, tree
from unstuck.models.policies import DEFAULT_JOB_POLICY
from unstuck.models.process import ModelError

MODES = {
    "serviceTask": "in_process",
    "sendTask": "in_process",
    "scriptTask": "in_process",
    "businessRuleTask": "in_process",
    "userTask": "user",
    "manualTask": "pass",
    "task": "pass",
}
DELEGATES = ("camunda:class", "camunda:delegateExpression", "camunda:expression")
_OF_A_FAILURE = {
    "errorMessage": "message",
    "getErrorMessage": "message",
    "retries": "retries",
    "getRetries": "retries",
}

# Each detail of a user task: its Camunda 7 attribute, then its Camunda 8 element and attributes.
USER_DETAILS = {
    "assignee": ("assignee", "assignmentDefinition", "assignee"),
    "candidate_groups": ("candidateGroups", "assignmentDefinition", "candidateGroups"),
    "due_date": ("dueDate", "taskSchedule", "dueDate"),
    "form_key": ("formKey", "formDefinition", "formKey", "formId", "externalReference"),
}


def is_implemented(event: Tag, definition: Tag) -> bool:
    """Whether a message event names the code or worker that sends its message."""
    return bool(
        definition.get("camunda:type", *DELEGATES)
        or any(
            child.kind in ("zeebe:taskDefinition", "camunda:connector")
            for child in (*event.children, *definition.children)
        )
    )


def work_item(tag: Tag) -> str | None:
    """The handler that jBPM gives a task's work to."""
    return tag.get("other:taskName") if tag.document.dialect == "jbpm" else None


def task(tag: Tag, fields: dict[str, Any], mode: str, settings: Tag) -> dict[str, Any]:
    """Add a task's own fields. Camunda 7's `settings` are on the task or its event definition."""
    handler = expression(tag, "unstuck:handler")
    if mode == "user":
        fields = fields | {name: _detail(tag, *places) for name, places in USER_DETAILS.items()}
    if mode != "in_process":
        return fields | {"mode": mode, "handler": handler}
    fields = fields | {"sends": tag.kind == "sendTask" or settings is not tag}
    if script := tag.one("zeebe:script"):
        return _feel_script(script, fields)
    kind, topic = settings.get("camunda:type"), settings.get("camunda:topic")
    delegate = settings.get(*DELEGATES) or next(filter(None, map(tag.text_of, DELEGATES)), None)
    delegate = delegate or work_item(tag)
    if definition := tag.one("zeebe:taskDefinition"):
        job = _zeebe_job(definition)
    elif kind in ("external", "external-worker"):
        job = {"handler": template(settings, topic or settings.refuse("has no topic"))}
        job["job_policy"] = retries.time_cycle_policy(tag)
        job["error_rules"] = tuple(map(_error_rule, tag.all("camunda:errorEventDefinition")))
    else:
        if kind is not None:
            _built_in(settings, kind)
        return fields | {"handler": literal(delegate) if delegate else handler}
    if policy := retries.spelt_out_policy(tag, "unstuck:jobPolicy"):
        job["job_policy"] = policy
    if rules := tag.all("unstuck:errorRule"):
        job["error_rules"] = tuple(map(_spelt_out_error_rule, rules))
    return fields | job | {"mode": "job"}


def _detail(task: Tag, attribute: str, element: str, *attributes: str) -> Expression | None:
    """It moves no token, so one that cannot be read is named, and the file is not refused."""
    try:
        for holder in task.children:
            if holder.kind == f"zeebe:{element}":
                return next(filter(None, (expression(holder, name) for name in attributes)), None)
        return template(task, task.get(f"camunda:{attribute}") or "")
    except ModelError:
        task.not_executed(f"unreadable {attribute}")
        return None


def _error_rule(tag: Tag) -> ErrorRule:
    error = tag.referent("errorRef", "error") or tag.refuse("has no errorRef")
    when = template(tag, tag.require("expression")) or literal(False)
    message = template(error, error.get("camunda:errorMessage") or "")
    return ErrorRule(
        _about_the_last_failure(tag, when),
        error.require("errorCode"),
        message and _about_the_last_failure(tag, message),
    )


def _about_the_last_failure(tag: Tag, source: Expression) -> Expression:
    def replacement(part: tree.Tree) -> tree.Tree | None:
        match part:
            case tree.Path(tree.Name("externalTask"), name):
                asked = name
            case tree.CallOut(name) if name.startswith("externalTask."):
                asked = name.removeprefix("externalTask.")
            case _:
                return None
        if asked not in _OF_A_FAILURE:
            tag.refuse(f"reads externalTask.{asked}; only its error message and retries are known")
        return tree.Path(tree.Name(LAST_FAILURE), _OF_A_FAILURE[asked])

    return evolve(source, tree=tree.rewrite(source.tree, replacement))


def _spelt_out_error_rule(tag: Tag) -> ErrorRule:
    when = expression(tag, "when") or tag.refuse("does not say when")
    return ErrorRule(when, tag.require("code"), expression(tag, "message"))


def _zeebe_job(definition: Tag) -> dict[str, Any]:
    job: dict[str, Any] = {"handler": expression(definition, "type")}
    executions = expression(definition, "retries")
    if (
        executions is None
        or executions.language != "literal"
        or "=" in definition.require("retries")
    ):
        return job | {"executions": executions}
    return job | {"job_policy": DEFAULT_JOB_POLICY.with_tries(definition.number("retries") or 0)}


def _feel_script(script: Tag, fields: dict[str, Any]) -> dict[str, Any]:
    """It is no more than a mapping. Where there are output mappings, only they see its result."""
    source = computed(script, "expression") or script.refuse("has no expression")
    result = Assignment(script.require("resultVariable"), source)
    mapping = "inputs" if fields["outputs"] else "outputs"
    return fields | {"mode": "pass", mapping: (*fields[mapping], result)}


def _built_in(tag: Tag, kind: str) -> None:
    """A mail, HTTP or like task of the engine's own. A handler must do all its work."""
    tag.get("camunda:triggerable")
    tag.not_executed(f"built-in {kind} task")
    for child in tag.children:
        if child.kind.startswith(("camunda:event", "camunda:trigger", "camunda:http")):
            child.accept()
