"""Settings in a YAML file, read node by node so that every fault can name its line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike
from typing import NoReturn

import yaml

from unstuck.models.files import read_bounded
from unstuck.models.process import ModelError

MAX_FILE_BYTES = 1_000_000


@contextmanager
def open_yaml(path: str | PathLike[str]) -> Iterator[yaml.SafeLoader]:
    """Each fault within, be it YAML's own or a refusal, is a `ModelError` that names the file."""
    data, source = read_bounded(path, MAX_FILE_BYTES), str(path)
    if len(data) > MAX_FILE_BYTES:
        raise ModelError(f"it is larger than {MAX_FILE_BYTES:,} bytes", source)
    try:
        yield yaml.SafeLoader(data)
    except ModelError as error:
        raise ModelError(error.problem, source, error.line) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ModelError(f"it is not YAML: {error.problem}", source, line) from None
    except (yaml.YAMLError, RecursionError):
        raise ModelError("it is not YAML in UTF-8 or UTF-16", source) from None


def check_known(node: yaml.Node, name: str, what: str, known: Collection[str]) -> None:
    if name not in known:
        choices = get_close_matches(name, list(known), 1) or known
        refuse(node, f"unknown {what} {name!r}; try {', '.join(choices)}")


def refuse(node: yaml.Node, problem: str) -> NoReturn:
    raise ModelError(problem, line=line_of(node))


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
