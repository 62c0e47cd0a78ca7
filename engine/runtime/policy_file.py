"""Policies from a YAML file. Every fault names its line."""

import os
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import yaml
from attrs import fields_dict

from unstuck.engine.runtime.policies import (
    NOT_LIMITS,
    OF_A_JOB_TYPE,
    Breaker,
    Exponential,
    Policies,
    Policy,
    PolicyError,
)
from unstuck.models.process import ModelError
from unstuck.models.yaml_file import check_known, open_yaml, refuse

T = TypeVar("T")
_BARRED = {"activities": OF_A_JOB_TYPE, "dependencies": NOT_LIMITS}
_NESTED: dict[str, type] = {"backoff": Exponential, "breaker": Breaker}


def read_policies(path: str | os.PathLike[str]) -> Policies:
    try:
        with open_yaml(path) as loader:
            return _Reader(loader).policies()
    except ModelError as error:
        raise PolicyError(str(error)) from None


class _Reader:
    def __init__(self, loader: yaml.SafeLoader) -> None:
        self._loader = loader

    def policies(self) -> Policies:
        sections: dict[str, Any] = {}
        for name, node in self._entries(self._loader.get_single_node(), fields_dict(Policies)):
            if name == "defaults":
                sections[name] = self._record(Policy, node)
            else:
                barred = _BARRED.get(name, ())
                sections[name] = {
                    key: self._record(Policy, each, barred) for key, each in self._entries(node)
                }
        return Policies(**sections)

    def _record(self, kind: type[T], node: yaml.Node, barred: Collection[str] = ()) -> T:
        settings: dict[str, object] = {}
        for name, each in self._entries(node, fields_dict(kind)):  # type: ignore[arg-type]
            if name in barred:
                refuse(each, f"{name} belongs to a job type, and not in this section")
            if name in _NESTED and isinstance(each, yaml.MappingNode):
                settings[name] = self._record(_NESTED[name], each)
            elif isinstance(each, yaml.SequenceNode):
                settings[name] = [self._scalar(name, item) for item in each.value]
            else:
                settings[name] = self._scalar(name, each)
            try:
                kind(**{name: settings[name]})
            except PolicyError as error:
                refuse(each, f"{name}: {error}")
        return kind(**settings)

    def _scalar(self, name: str, node: yaml.Node) -> object:
        if not isinstance(node, yaml.ScalarNode) or _is_blank(node):
            refuse(node, f"{name} needs a value")
        try:
            return self._loader.construct_object(node)
        except ValueError:
            refuse(node, f"{name} has a value that cannot be read")

    def _entries(
        self, node: yaml.Node | None, known: Collection[str] | None = None
    ) -> Iterator[tuple[str, yaml.Node]]:
        if node is None or _is_blank(node):
            return
        if not isinstance(node, yaml.MappingNode):
            refuse(node, "expected lines of the form `key: value`")
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                refuse(key, "a key is a name")
            if key.value in seen:
                refuse(key, f"{key.value!r} is given twice")
            seen.add(key.value)
        merged = yaml.MappingNode(node.tag, list(node.value))
        self._loader.flatten_mapping(merged)
        for key, value in merged.value:
            if known is not None:
                check_known(key, key.value, "key", known)
            yield key.value, value


def _is_blank(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"
