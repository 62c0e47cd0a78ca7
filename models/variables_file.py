"""Variables that a person wrote as JSON. Each fault is a `ModelError` that names its place."""

import json
from pathlib import Path

from unstuck.models.files import read_bounded
from unstuck.models.process import ModelError
from unstuck.models.values import FrozenMap, UnstorableError, Value, freeze, type_name

MAX_FILE_BYTES = 32 << 20


def read_variables(path: Path) -> FrozenMap:
    content = read_bounded(path, MAX_FILE_BYTES)
    if len(content) > MAX_FILE_BYTES:
        raise ModelError(f"cannot be used: it is larger than {MAX_FILE_BYTES >> 20} MB", str(path))
    return parse_variables(content, str(path))


def parse_variables(content: bytes | str, source: str) -> FrozenMap:
    if not isinstance(variables := parse_value(content, source), FrozenMap):
        problem = f'holds {type_name(variables)}; it must hold an object, such as {{"total": 3}}'
        raise ModelError(problem, source)
    return variables


def parse_value(content: bytes | str, source: str) -> Value:
    try:
        return freeze(json.loads(content, object_pairs_hook=_each_name_once))
    except json.JSONDecodeError as error:
        raise ModelError(f"not JSON: {error.msg}", source, error.lineno) from None
    except UnicodeDecodeError:
        raise ModelError("cannot be used: save it as UTF-8", source) from None
    except UnstorableError as error:
        raise ModelError(str(error), source) from None
    except RecursionError:
        raise ModelError("cannot be used: it nests too deeply", source) from None
    except ValueError as error:
        raise ModelError(f"cannot be used: {error}", source) from None


def _each_name_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for name, value in pairs:
        if name in members:
            raise ValueError(f"{name!r} is given twice")
        members[name] = value
    return members
