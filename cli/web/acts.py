"""The forms. On GET each says what it will do, and on POST it does it.

A form carries a note of what its reader saw. If that has changed, nothing is done, so neither a
stale page nor a second click acts.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from threading import Lock
from typing import Any

from starlette.responses import Response

from unstuck.cli.web.context import Context, redirect
from unstuck.cli.web.views import INCIDENT_FILTERS
from unstuck.engine import IncidentStory, ModelError, NotFoundError, RefusedError, UnstorableError
from unstuck.models.variables_file import parse_value
from unstuck.spec.incident import WAITING

MOST_VARIABLES, MOST_AT_ONCE = 40, 5_000
RATES = ("1", "10", "50")
_SECONDS_TO_A_BATCH = 2
_KINDS: dict[type, str] = {str: "text", int: "number", float: "number", bool: "true or false"}
_POSTING = Lock()


def _one_at_a_time(view: Callable[[Context], Response]) -> Callable[[Context], Response]:
    """So that of two posts of one form, the second sees what the first did."""

    def locked(context: Context) -> Response:
        with nullcontext() if context.form is None else _POSTING:
            return view(context)

    return locked


@_one_at_a_time
def retry(context: Context) -> Response:
    def act(incident: IncidentStory, form: Mapping[str, str], **how: Any) -> None:
        context.engine.retry(incident.id, _variables(form), **how)

    return _on_incident(context, "retry", act)


@_one_at_a_time
def resolve(context: Context) -> Response:
    def act(incident: IncidentStory, form: Mapping[str, str], **how: Any) -> None:
        if incident.ordinal is not None:
            how["output"] = _value(form, "output", "the result") if "value-output" in form else None
        context.engine.resolve(incident.id, _variables(form), **how)

    return _on_incident(context, "resolve", act)


@_one_at_a_time
def give_up(context: Context) -> Response:
    return _on_incident(
        context, "give_up", lambda it, _, **how: context.engine.give_up(it.id, **how)
    )


@_one_at_a_time
def cancel(context: Context) -> Response:
    engine, form = context.engine, context.form or {}
    instance = engine.instance(context.query.get("id", ""))

    def act(**how: Any) -> Response:
        engine.cancel(instance.id, compensate=form.get("compensate") == "yes", **how)
        return redirect("instance", id=instance.id, done="cancel")

    seen = len(instance.acts) if instance.status == "active" else None
    return _confirmed(context, "cancel", seen, act, instance=instance)


@_one_at_a_time
def resume(context: Context) -> Response:
    engine, name = context.engine, context.query.get("type")
    found = next((it for it in engine.status().job_types if it.handler == name), None)
    if found is None:
        raise NotFoundError(f"there is no work of the type {name!r}")

    def act(**how: Any) -> Response:
        engine.resume(found.handler, **how)
        return redirect("./", done="resume")

    seen = found.paused_at if found.paused_at is not None else found.breaker_opened_at
    return _confirmed(context, "resume", seen, act, job_type=found)


@_one_at_a_time
def dismiss(context: Context) -> Response:
    engine, id = context.engine, context.query.get("id")
    notices = engine.notices(instance=context.query.get("instance"))
    notice = next((each for each in notices if each.id == id and each.needs_person), None)

    def act(**how: Any) -> Response:
        engine.dismiss(id or "", **how)
        return redirect("./", done="dismiss")

    return _confirmed(context, "dismiss", notice and notice.id, act, notice=notice)


def retry_many(context: Context) -> Response:
    """Only the incidents that were counted are retried, a batch to a request.

    Each answer is a form with the rest, which the page sends on. So the server keeps nothing, and
    leaving the page stops the retries.
    """
    engine, form = context.engine, context.form
    filters: dict[str, Any] = {"state": "open"} | context.given(*INCIDENT_FILTERS, "state")
    if filters["state"] not in WAITING:
        raise RefusedError("only incidents that wait can be retried")
    if form is None:
        found = engine.incidents(**filters, limit=MOST_AT_ONCE)
        count = engine.count_incidents(**filters)
        return context.page("retry_many", found=found, count=count, filters=filters, RATES=RATES)
    try:
        pairs = (each.split("@") for each in form.get("incidents", "").split())
        left = [(id, int(attempts)) for id, attempts in pairs]
        retried, refused = int(form.get("retried", 0)), int(form.get("refused", 0))
        rate = int(RATES[RATES.index(form.get("rate", ""))])
    except ValueError:
        raise RefusedError("that form is damaged; open it again") from None
    size, why = rate * _SECONDS_TO_A_BATCH, _why(form)
    result = engine.retry_many(dict(left[:size]), rate=rate, who=context.user, why=why)
    return context.page(
        "retrying",
        left=left[size:],
        retried=retried + len(result.retried),
        refused=refused + len(result.refused),
        reason=next(iter(result.refused.values()), form.get("reason", "")),
        filters=filters,
        rate=rate,
        why=why,
    )


def _on_incident(context: Context, name: str, act: Callable[..., None]) -> Response:
    engine = context.engine
    incident = engine.incident(context.query.get("incident", ""), data=True)

    def acted(**how: Any) -> Response:
        # The engine compares `attempts` in the act's own transaction.
        act(incident, context.form, attempts=incident.attempts, **how)
        return redirect("instance", incident=incident.id, done=name)

    fields = [
        (key, _KINDS.get(type(value), "JSON"), value if context.show_variables else None)
        for key, value in sorted((incident.variables or {}).items())[:MOST_VARIABLES]
    ]
    seen = incident.attempts if incident.state in WAITING else None
    shown = {"incident": incident, "fields": fields, "data": context.show_variables}
    return _confirmed(context, name, seen, acted, **shown)


def _confirmed(
    context: Context, name: str, seen: object, act: Callable[..., Response], **shown: object
) -> Response:
    """`seen` changes whenever the subject does. It is None if the act can no longer be done."""
    form, problem = context.form, ""
    if seen is None or (form is not None and form.get("seen") != str(seen)):
        return context.page("stale", 409, **shown)
    if form is not None:
        try:
            return act(who=context.user, why=_why(form))
        except (RefusedError, ModelError, UnstorableError) as error:
            problem = str(error)
    shown |= {"seen": str(seen), "form": form or {}, "problem": problem}
    return context.page(name, 422 if problem else 200, **shown)


def _why(form: Mapping[str, str]) -> str:
    if not (why := form.get("why", "").strip()):
        raise RefusedError("say why, for the record")
    return why


def _variables(form: Mapping[str, str]) -> dict[str, object]:
    """A row with no value leaves its variable as it is. In row 0 the name is typed too."""
    variables = {}
    for row in map(str, range(MOST_VARIABLES + 1)):
        if f"value-{row}" in form:
            name = form.get(f"name-{row}", "")
            if not (name := name.strip() if row == "0" else name):
                raise RefusedError("the new variable has a value, but no name")
            if name in variables:
                raise RefusedError(f"{name!r} is given twice")
            variables[name] = _value(form, row, repr(name))
    return variables


def _value(form: Mapping[str, str], row: str, what: str) -> object:
    text, kind = form[f"value-{row}"], form.get(f"kind-{row}", "text")
    if kind == "text":
        return text
    if kind == "JSON":
        return parse_value(text, f"the value of {what}")
    try:
        if _KINDS.get(type(value := parse_value(text.lower(), what))) == kind:
            return value
    except ModelError:
        pass
    wanted = "a number such as 1234.5, with no separators or units" if kind == "number" else kind
    raise RefusedError(f"the value of {what} must be {wanted}")
