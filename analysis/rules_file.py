"""The user's rules from a YAML file. Every fault is a `ModelError` that names its line."""

import os
from collections.abc import Collection
from typing import cast, get_args

import yaml

from unstuck.analysis.findings import KINDS
from unstuck.analysis.rules import Accept, Rule, RuleKind, Rules
from unstuck.models.process import ModelError
from unstuck.models.yaml_file import check_known, line_of, open_yaml, refuse


def read_rules(path: str | os.PathLike[str]) -> Rules:
    with open_yaml(path) as loader:
        if (root := loader.get_single_node()) is None:
            raise ModelError("it is empty; begin with `rules:` or `accept:`")
        sections = _mapping(root, ("rules", "accept"))
        rules, accept = (_list(sections.get(name)) for name in ("rules", "accept"))
        return Rules(tuple(map(_rule, rules)), tuple(map(_accept, accept)), os.fspath(path))


def _rule(node: yaml.Node) -> Rule:
    entries, line = _mapping(node, ("step", *get_args(RuleKind))), line_of(node)
    step = entries.pop("step", None)
    if len(entries) != 1:
        refuse(node, f"a rule has exactly one of {', '.join(get_args(RuleKind))}")
    ((kind, value),) = entries.items()
    if (step is None) == (kind in ("only_after", "followed_by")):
        refuse(node, f"{kind} {'takes no' if step else 'needs a'} `step`")
    names = [_text(each) for each in (*filter(None, [step]), *_one_or_more(value))]
    if kind == "at_most_once" and len(names) != 1:
        refuse(value, "at_most_once takes one step; write a rule for each")
    if kind == "never_both" and len(names) != 2:
        refuse(value, "never_both takes two steps, as in [ship, refund]")
    if len(set(names)) < len(names):
        refuse(node, "a rule names each step once")
    return Rule(cast(RuleKind, kind), names[0], tuple(names[1:]), line)


def _accept(node: yaml.Node) -> Accept:
    entries = _mapping(node, keys := ("finding", "at", "why"))
    for key in keys:
        if key not in entries:
            refuse(node, f"an accepted finding needs `{key}`")
    finding, at, why = (_text(entries[key]) for key in keys)
    check_known(entries["finding"], finding, "finding", KINDS)
    return Accept(finding, at, why, line_of(node))


def _mapping(node: yaml.Node, known: Collection[str]) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        refuse(node, f"expected `key: value`, with keys among {', '.join(known)}")
    entries: dict[str, yaml.Node] = {}
    for key, value in node.value:
        check_known(key, _text(key), "key", known)
        if key.value in entries:
            refuse(key, f"{key.value!r} is given twice")
        entries[key.value] = value
    return entries


def _list(node: yaml.Node | None) -> list[yaml.Node]:
    if node is None or node.value == "":
        return []
    if not isinstance(node, yaml.SequenceNode):
        refuse(node, "expected a list, with `- ` before each entry")
    return list(node.value)


def _one_or_more(node: yaml.Node) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) and node.value else [node]


def _text(node: yaml.Node) -> str:
    """Every scalar is read as text, so that a step may be called `no` or `1.10`."""
    if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
        refuse(node, "expected a name or a sentence here")
    return str(node.value).strip()
