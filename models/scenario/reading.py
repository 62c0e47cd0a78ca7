"""From a scenario file's data to its records."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

from attrs import define, field

from unstuck.models.capabilities import FIELDS
from unstuck.models.codecs import from_data
from unstuck.models.commands import OPS, Load, Start
from unstuck.models.policies import RetryPolicy
from unstuck.models.process import Process
from unstuck.models.scenario.patterns import PARTS, is_label, labels_in, read_pattern, read_place
from unstuck.models.scenario.places import ScenarioError, at, listing, mapping, text
from unstuck.models.scenario.records import Expectation, Scenario, ScenarioStep
from unstuck.models.scenario.selectors import Move, Selector
from unstuck.models.scenario.shorthand import read_model
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.faults import FAULTS

# The field of each command whose value follows its name: `advance: 60`.
ARGUMENTS = {
    "start": "process",
    **dict.fromkeys(("complete", "fail", "throw", "expire", "corrupt"), "work"),
    "advance": "seconds",
    **dict.fromkeys(("message", "signal"), "name"),
    **dict.fromkeys(("retry", "resolve", "give_up"), "incident"),
}
_OPS = [op for op in OPS if op != "hello"]
_REQUIRED = ("title", "clauses", "model", "steps")
_KEYS = (*_REQUIRED, "faults", "invariant", "cut_from", "in_doubt", "incident_policy")


def scenario_from_data(data: object, id: str) -> Scenario:
    fields = mapping(data, _KEYS)
    if lacking := [key for key in _REQUIRED if not fields.get(key)]:
        raise ScenarioError(f"a scenario needs {' and '.join(f'`{key}`' for key in lacking)}")
    with at("title"):
        title = text(fields["title"])
    with at("invariant"):
        invariant = text(fields["invariant"]) if "invariant" in fields else None
    with at("cut_from"):
        cut_from = text(fields["cut_from"]) if "cut_from" in fields else None
    with at("faults"):
        faults = _known(fields.get("faults", []), FAULTS, "kind of fault")
    with at("in_doubt"):
        in_doubt = _known(fields.get("in_doubt", []), {*CLAUSES, *FIELDS}, "clause or field")
    with at("clauses"):
        clauses = _known(fields["clauses"], CLAUSES, "clause")
    reader = _StepReader(clauses[0], _policy(fields, None))
    policy = reader.policy
    with at("model"):
        processes = read_model(fields["model"], reader.any_mode)
    with at("steps"):
        steps = tuple(reader.read_all(fields["steps"]))
        if invariant is None:  # a saved failure names whatever its engine showed
            _check_names(steps, processes)
    expected = {each.clause for step in steps for each in step.expectations}
    idle = [each for each in clauses if each not in expected]
    if idle and invariant is None and cut_from is None:
        with at("clauses"):
            raise ScenarioError(f"no step expects anything by {', '.join(idle)}")
    return Scenario(
        id=id,
        title=title,
        clauses=clauses,
        faults=faults,
        invariant=invariant,
        cut_from=cut_from,
        in_doubt=in_doubt,
        processes=processes,
        incident_policy=policy,
        any_mode=frozenset(reader.any_mode),
        steps=steps,
    )


def _check_names(steps: Sequence[ScenarioStep], processes: Sequence[Process]) -> None:
    """A misspelt name would be played, and the engine blamed for lacking it."""
    loads = (step.action.processes for step in steps if isinstance(step.action, Load))
    processes = [*processes, *chain(*loads)]
    known = {
        "process": {each.id for each in processes},
        "node": {node.id for each in processes for node in each.nodes},
    }
    for index, step in enumerate(steps):
        if isinstance(step.action, Load) or any(e.part == "refused" for e in step.expectations):
            continue
        command = step.action.command
        naming = command if isinstance(command, Start) else step.action.selector
        for what, names in known.items():
            if (name := getattr(naming, what, None)) and name not in names:
                with at(index):
                    raise ScenarioError(f"the model has no {what} {name!r}")


def _known(data: object, names: Collection[str], what: str) -> tuple[str, ...]:
    for index, name in enumerate(listing(data)):
        with at(index):
            if text(name) not in names:
                raise ScenarioError(f"{name!r} is no {what}")
    return tuple(listing(data))


def _policy(fields: dict[str, Any], otherwise: RetryPolicy | None) -> RetryPolicy | None:
    if "incident_policy" not in fields:
        return otherwise
    with at("incident_policy"):
        data = fields.pop("incident_policy")
        return None if data is None else from_data(data, RetryPolicy)


@define
class _StepReader:
    subject: str
    policy: RetryPolicy | None
    any_mode: set[tuple[str, str]] = field(factory=set)
    _labels: set[str] = field(factory=set)

    def read_all(self, data: object) -> Iterator[ScenarioStep]:
        for index, each in enumerate(listing(data)):
            with at(index):
                step = self._step(mapping(each))
                if not index and not isinstance(getattr(step.action, "command", None), Start):
                    raise ScenarioError("the first step must be `start`")
            yield step

    def _step(self, fields: dict[str, Any]) -> ScenarioStep:
        op = next(iter(fields), None)
        if op not in _OPS:
            raise ScenarioError(f"a step begins with its command, one of {', '.join(_OPS)}")
        with at("note"):
            note = text(fields.pop("note", "")).strip()
        groups = {key: fields.pop(key) for key in list(fields) if _names_a_clause(key)}
        if op == "load":
            if groups:
                raise ScenarioError("`load` has no observation to expect anything of")
            return ScenarioStep(self._load(fields), note=note)
        move = self._move(op, fields)
        expectations = [each for key in groups for each in self._expectations(key, groups[key])]
        return ScenarioStep(move, tuple(expectations), note)

    def _load(self, fields: dict[str, Any]) -> Load:
        self.policy = _policy(mapping(fields, ("load", "incident_policy")), self.policy)
        with at("load"):
            return Load(read_model(fields["load"], self.any_mode), incident_policy=self.policy)

    def _move(self, op: str, fields: dict[str, Any]) -> Move:
        argument, name = fields.pop(op), ARGUMENTS.get(op)
        selector = bind = None
        with at(op):
            if name in ("work", "incident"):
                selector, argument = self._selector(argument), ""
            elif name is None and argument is not None:
                raise ScenarioError("it takes no value; its fields go on the lines below")
        if selector is not None and "as" in fields:
            with at("as"):
                if not is_label(bind := fields.pop("as")):
                    raise ScenarioError("a label begins with `$`")
            self._labels.add(bind)
        command: Any = from_data(fields | ({name: argument} if name else {}), OPS[op])
        return Move(command, selector, bind)

    def _selector(self, data: object) -> Selector:
        if isinstance(data, str):
            data = {"label" if is_label(data) else "at": data}
        fields = mapping(data)
        place = read_place(fields.pop("at")) if "at" in fields else {}
        selector = from_data(place | fields, Selector)
        if selector.label is not None and selector.label not in self._labels:
            raise ScenarioError(f"no earlier step binds {selector.label}")
        return selector

    def _expectations(self, key: str, data: object) -> list[Expectation]:
        expectations = []
        with at(key):
            clause = {"see": self.subject, "given": None}.get(key, key)
            if clause is not None and clause not in CLAUSES:
                raise ScenarioError(f"{clause!r} is no clause")
            for part, pattern in mapping(data, PARTS).items():
                with at(part):
                    expectations.append(Expectation(clause, part, read_pattern(part, pattern)))
                self._labels.update(labels_in(pattern))
        return expectations


def _names_a_clause(key: str) -> bool:
    return key in ("see", "given") or key[:1].isupper()
