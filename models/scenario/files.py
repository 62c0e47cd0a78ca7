"""Scenario files: YAML, read strictly, with each fault placed by file and line."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import yaml

from unstuck.models.scenario.places import ScenarioError
from unstuck.models.scenario.reading import scenario_from_data
from unstuck.models.scenario.records import Scenario

MAX_DEPTH = 200
MAX_FILE_BYTES = 10 << 20

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_scenario(path: str | Path, id: str | None = None) -> Scenario:
    """The scenario in a file. By default its id is the file's name. Raises `ScenarioError`."""
    try:
        content = read_limited(path)
    except ValueError as error:
        raise _placed(ScenarioError(str(error)), str(path)) from None
    return parse_scenario(content, id or Path(path).stem, source=str(path))


def read_scenarios(folder: str | Path) -> tuple[Scenario, ...]:
    """The scenarios in a folder, at any depth. An id is a path that begins with its name."""
    root = Path(folder).resolve()
    found = (each for each in Path(folder).rglob("*") if each.suffix.lower() in (".yaml", ".yml"))
    paths = {each: each.relative_to(folder) for each in sorted(found)}
    scenarios = tuple(
        read_scenario(path, (root.name / within.with_suffix("")).as_posix())
        for path, within in paths.items()
        if not any(part.startswith(".") for part in within.parts)
    )
    if not scenarios:
        problem = "holds no .yaml file" if root.is_dir() else "is not a folder"
        raise _placed(ScenarioError(problem), str(folder))
    return scenarios


def read_limited(path: str | Path) -> bytes:
    """A file's content. The `ValueError` says why there is none: the file may even be endless."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB")
    return content


def parse_scenario(content: str | bytes, id: str = "", source: str | None = None) -> Scenario:
    """The scenario in this YAML. `source` is what an error calls it."""
    try:
        _check_size(content)
        loader = _Loader(content)
        root = loader.get_single_node()
        check_keys(root)
        data = root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise _placed(ScenarioError(f"bad YAML: {error.problem}"), source, line) from None
    except (yaml.YAMLError, ValueError) as error:
        problem = str(error).splitlines()[0]
        raise _placed(ScenarioError(f"bad YAML: {problem}"), source) from None
    try:
        return scenario_from_data(data, id)
    except ScenarioError as error:
        raise _placed(error, source, _line_of(root, error.path)) from None


@cache
def all_scenarios() -> tuple[Scenario, ...]:
    """The contract's scenarios, in the order of their ids: `folder/name`."""
    return tuple(
        parse_scenario(file.read_bytes(), id, source=str(file))
        for id, file in sorted(_packaged(), key=lambda each: each[0])
    )


def _packaged() -> Iterator[tuple[str, Traversable]]:
    for folder in (files("unstuck.spec") / "scenarios").iterdir():
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                yield f"{folder.name}/{file.name.removesuffix('.yaml')}", file


def _placed(error: ScenarioError, source: str | None, line: int | None = None) -> ScenarioError:
    error.source, error.line = source, line
    return error


def _check_size(content: str | bytes) -> None:
    """Aliases can make a small file huge, and libyaml builds nested nodes on the C stack."""
    depth = 0
    for event in yaml.parse(content, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise _fault("a scenario cannot use aliases", event)
        if depth > MAX_DEPTH:
            raise _fault(f"it nests more than {MAX_DEPTH} deep", event)


def check_keys(root: yaml.Node | None) -> None:
    """Refuse a repeated key, with which YAML would silently drop what stands under the first."""
    pending, seen = [root], set()
    while pending:
        if (node := pending.pop()) in seen:  # by way of an alias
            continue
        seen.add(node)
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            keys = set()
            for key, value in node.value:
                if str(key.value) in keys:
                    raise _fault(f"the key {key.value!r} is repeated", key)
                keys.add(str(key.value))
                pending.append(value)


def _fault(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)


def _line_of(node: Any, path: list[str | int]) -> int | None:
    """The line of the last step of a path that the file spells out."""
    place = node
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            place = node = node.value[step]
        elif isinstance(node, yaml.MappingNode):
            place, node = next(
                (pair for pair in node.value if pair[0].value == step), (place, None)
            )
    return None if place is None else int(place.start_mark.line) + 1
