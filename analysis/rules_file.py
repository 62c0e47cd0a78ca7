"""The user's rules from a YAML file. Every fault is a `ModelError` that names its line."""

import os
from collections.abc import Collection
from difflib import get_close_matches
from typing import NoReturn, cast, get_args

import yaml

from unstuck.analysis.findings import KINDS
from unstuck.analysis.rules import Accept, Rule, RuleKind, Rules
from unstuck.models.process import ModelError

MAX_FILE_BYTES = 1_000_000


def read_rules(path: str | os.PathLike[str]) -> Rules:
    source = os.fspath(path)
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ModelError(f"it is larger than {MAX_FILE_BYTES:,} bytes", source)
        return _Reader(source).rules(yaml.compose(data, yaml.SafeLoader))
    except OSError as error:
        raise ModelError(f"cannot be read: {error.strerror}", source) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ModelError(f"it is not YAML: {error.problem}", source, line) from None
    except (yaml.YAMLError, RecursionError):
        raise ModelError("it is not YAML in UTF-8 or UTF-16", source) from None


class _Reader:
    """It reads every scalar as text, so that a step may be called `no` or `1.10`."""

    def __init__(self, source: str) -> None:
        self._source = source

    def rules(self, root: yaml.Node | None) -> Rules:
        if root is None:
            raise ModelError("it is empty; begin with `rules:` or `accept:`", self._source)
        sections = self._mapping(root, ("rules", "accept"))
        rules, accept = (self._list(sections.get(name)) for name in ("rules", "accept"))
        return Rules(tuple(map(self._rule, rules)), tuple(map(self._accept, accept)), self._source)

    def _rule(self, node: yaml.Node) -> Rule:
        entries, line = self._mapping(node, ("step", *get_args(RuleKind))), _line(node)
        step = entries.pop("step", None)
        if len(entries) != 1:
            self._refuse(node, f"a rule has exactly one of {', '.join(get_args(RuleKind))}")
        ((kind, value),) = entries.items()
        if (step is None) == (kind in ("only_after", "followed_by")):
            self._refuse(node, f"{kind} {'takes no' if step else 'needs a'} `step`")
        names = [self._text(each) for each in (*filter(None, [step]), *self._one_or_more(value))]
        if kind == "at_most_once" and len(names) != 1:
            self._refuse(value, "at_most_once takes one step; write a rule for each")
        if kind == "never_both" and len(names) != 2:
            self._refuse(value, "never_both takes two steps, as in [ship, refund]")
        if len(set(names)) < len(names):
            self._refuse(node, "a rule names each step once")
        return Rule(cast(RuleKind, kind), names[0], tuple(names[1:]), line)

    def _accept(self, node: yaml.Node) -> Accept:
        entries = self._mapping(node, keys := ("finding", "at", "why"))
        for key in keys:
            if key not in entries:
                self._refuse(node, f"an accepted finding needs `{key}`")
        finding, at, why = (self._text(entries[key]) for key in keys)
        self._check_known(entries["finding"], "finding", KINDS)
        return Accept(finding, at, why, _line(node))

    def _mapping(self, node: yaml.Node, known: Collection[str]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            self._refuse(node, f"expected `key: value`, with keys among {', '.join(known)}")
        entries: dict[str, yaml.Node] = {}
        for key, value in node.value:
            self._check_known(key, "key", known)
            if key.value in entries:
                self._refuse(key, f"{key.value!r} is given twice")
            entries[key.value] = value
        return entries

    def _list(self, node: yaml.Node | None) -> list[yaml.Node]:
        if node is None or node.value == "":
            return []
        if not isinstance(node, yaml.SequenceNode):
            self._refuse(node, "expected a list, with `- ` before each entry")
        return list(node.value)

    def _one_or_more(self, node: yaml.Node) -> list[yaml.Node]:
        return list(node.value) if isinstance(node, yaml.SequenceNode) and node.value else [node]

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            self._refuse(node, "expected a name or a sentence here")
        return str(node.value).strip()

    def _check_known(self, node: yaml.Node, what: str, known: Collection[str]) -> None:
        if (name := self._text(node)) not in known:
            choices = get_close_matches(name, list(known), 1) or known
            self._refuse(node, f"unknown {what} {name!r}; try {', '.join(choices)}")

    def _refuse(self, node: yaml.Node, problem: str) -> NoReturn:
        raise ModelError(problem, self._source, _line(node))


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
