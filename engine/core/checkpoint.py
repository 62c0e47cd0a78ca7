"""The checkpoint: an instance's whole state, as keyed records in JSON.

A key is a table's name and a record's id, such as `incidents/7`. A value of any size is a record of
its own, under `values/` and its digest, so that scopes, snapshots and jobs share one copy of it.
A frame with many variables is such a value too, and holds only what differs from an earlier frame.
"""

import hashlib
from collections.abc import Iterable
from contextvars import ContextVar
from functools import partial
from itertools import compress
from operator import is_not
from typing import Any, cast, get_args

import msgspec
from cattrs import Converter

from unstuck.engine.core.resolver import Resolver
from unstuck.engine.core.state import TABLES, State
from unstuck.models.records import TOP, LedgerEntry, Record, Report, Track
from unstuck.models.values import FrozenList, FrozenMap, Value, freeze
from unstuck.spec import EXECUTION
from unstuck.spec.execution import Phase

FORMAT = 1
_SHORT_TEXT = 200
_FEW_REPORTS = 5
_FEW_VARIABLES = 32
_RECENT_FRAMES = 8
_SCALARS = frozenset({type(None), bool, int, float})
_VALUES = "values"
# The first release stored a phase by its verb.
_PHASES = {"execute": "executing", "iterate": "iterating", "leave": "leaving"}
_PHASES |= {phase: phase for phase in EXECUTION.states}


class CheckpointError(ValueError):
    """Stored records that this release cannot read."""


class Checkpoint:
    """Writes and reads one instance's records, and remembers which values are already stored."""

    def __init__(self) -> None:
        # By identity, so that a value is encoded once however often it is referred to.
        self._digests: dict[int, tuple[Value | Report, str]] = {}
        self._values: dict[str, Value] = {}
        self._written: dict[str, bytes | None] = {}
        self._frames: list[tuple[FrozenMap, list[str], str]] = []  # recent large ones, newest first
        self._last_id = 0  # no record with a higher id has been stored

    def changes(self, state: State) -> dict[str, bytes | None]:
        """The records that changed since the last call. None stands for one that is gone."""
        _current.set(self)
        written = self._written
        for name, table in zip(TABLES, state.tables, strict=True):
            if not table.changed:
                continue
            for identity in table.changed:
                if (record := table.rows.get(identity)) is not None:
                    written[f"{name}/{identity}"] = _encode(_unstructure(name, record))
                elif identity <= self._last_id:
                    written[f"{name}/{identity}"] = None
            table.changed.clear()
        self._last_id = state.summaries.rows[TOP].last_id
        if "instances/1" in written:
            written["format"] = _encode(FORMAT)
        self._written = {}
        return written

    def load(self, stored: Iterable[tuple[str, bytes]], resolver: Resolver) -> State:
        """The state that a whole set of records describes."""
        records = dict(stored)
        version = records.pop("format", b"none").decode(errors="replace")
        if version != str(FORMAT):
            raise CheckpointError(f"the checkpoint's format is {version}, and not {FORMAT}")
        state = State()
        self.update(state, records.items(), resolver)
        return state

    def update(
        self, state: State, stored: Iterable[tuple[str, bytes | None]], resolver: Resolver
    ) -> None:
        """Bring a state up to date with what `changes` gave elsewhere."""
        _current.set(self)
        for key, data in sorted(stored, key=_values_first_then_by_id):
            try:
                self._read(state, key, data)
            except Exception as error:
                raise CheckpointError(f"the record {key} cannot be read") from error
        if TOP in state.instances.changed:  # It may have moved to a model with other conditions.
            state.subscriptions.mark_all_dirty()
        for identity in state.instances.changed:
            if instance := state.instances.rows.get(identity):
                state.models[identity] = resolver.process(instance.process, instance.version)
            else:
                del state.models[identity]
        if not state.summaries.rows:
            raise CheckpointError("the checkpoint has no summary")
        self._last_id = state.summary.last_id
        for table in state.tables:
            table.changed.clear()

    def _read(self, state: State, key: str, data: bytes | None) -> None:
        name, _, identity = key.partition("/")
        if name == _VALUES and data is not None:
            self._remember(freeze(_decode(data), depth=-_EXTRA_DEPTH), identity)
        elif key != "format":
            table = getattr(state, name)
            if old := table.rows.get(int(identity)):
                table.remove(old)
            if data is not None:
                table.add(_structure(name, _decode(data)))

    def _refer(self, value: Value) -> Any:
        """A small value as it is, and any other as a list that holds its digest."""
        if type(value) in _SCALARS or (isinstance(value, str) and len(value) <= _SHORT_TEXT):
            return value
        if known := self._digests.get(id(value)):
            return [known[1]]
        data = _encode(value)
        digest = hashlib.blake2b(data, digest_size=16).hexdigest()
        if digest not in self._values:
            self._written[f"{_VALUES}/{digest}"] = data
        self._remember(value, digest)
        return [digest]

    def _refer_to_frame(self, variables: FrozenMap) -> str:
        """A write keeps a frame's names in their order, and shares the values that it leaves."""
        names = changed = list(variables)
        earlier = None
        for frame, its_names, digest in self._frames:
            if frame is variables:
                return digest
            if earlier is None and names[: len(frame)] == its_names:
                differs = map(is_not, frame.values(), variables.values())
                earlier, changed = digest, [*compress(names, differs), *names[len(frame) :]]
        changes = {name: self._refer(variables[name]) for name in changed}
        (digest,) = self._refer(freeze([earlier, changes]))
        self._remember_frame(variables, names, digest)
        return str(digest)

    def _follow_frame(self, data: dict[str, Any] | str) -> FrozenMap:
        if isinstance(data, dict):
            return FrozenMap({name: self._follow(value) for name, value in data.items()})
        known = {digest: frame for frame, _, digest in self._frames}
        newest_first, digest = [], data
        while digest is not None and digest not in known:
            digest, changes = cast(tuple[Any, Any], self._values[digest])
            newest_first.append(changes)
        if not newest_first:
            return known[data]
        variables = dict(known.get(digest, ()))
        for changes in reversed(newest_first):
            variables |= self._follow_frame(changes)
        self._remember_frame(frame := FrozenMap(variables), list(variables), data)
        return frame

    def _remember_frame(self, variables: FrozenMap, names: list[str], digest: str) -> None:
        self._frames = [(variables, names, digest), *self._frames[: _RECENT_FRAMES - 1]]

    def _refer_to_reports(self, reports: tuple[Report, ...]) -> Any:
        """A few as they are. More make a chain of values, so that each is written only once."""
        if len(reports) <= _FEW_REPORTS:
            return list(map(_converter.unstructure, reports))
        stored = len(reports)
        while stored and id(reports[stored - 1]) not in self._digests:
            stored -= 1
        digest = self._digests[id(reports[stored - 1])][1] if stored else None
        for report in reports[stored:]:
            (digest,) = self._refer(freeze([digest, _converter.unstructure(report)]))
            self._digests[id(report)] = report, digest
        return digest

    def _follow_reports(self, data: Any) -> tuple[Report, ...]:
        if isinstance(data, list):
            return tuple(_converter.structure(each, Report) for each in data)
        newest_first, digest = [], data
        while digest is not None:
            digest, report = cast(tuple[Any, Any], self._values[digest])
            newest_first.append(_converter.structure(report, Report))
        self._digests[id(newest_first[0])] = newest_first[0], data
        return tuple(reversed(newest_first))

    def _follow(self, data: Any) -> Value:
        return self._values[data[0]] if isinstance(data, (list, tuple)) else data

    def _remember(self, value: Value, digest: str) -> None:
        self._digests[id(value)] = value, digest
        self._values.setdefault(digest, value)


def _values_first_then_by_id(record: tuple[str, bytes | None]) -> tuple[bool, int, str]:
    key = record[0]
    return not key.startswith(_VALUES), len(key), key


# Mappings and output collections wrap values, so a stored one can nest deeper than a new one may.
_EXTRA_DEPTH = 200
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode

# cattrs' hooks take no context, so they find the checkpoint at work here.
_current: ContextVar[Checkpoint] = ContextVar("checkpoint")


def _refer(value: Value) -> Any:
    return _current.get()._refer(value)


def _refer_to_each(variables: FrozenMap) -> dict[str, Any] | str:
    if len(variables) > _FEW_VARIABLES:
        return _current.get()._refer_to_frame(variables)
    refer = _current.get()._refer
    return {name: it if type(it) in _SCALARS else refer(it) for name, it in variables.items()}


def _follow(data: Any, _kind: object = None) -> Any:
    return _current.get()._follow(data)


def _are_reports(kind: object) -> bool:
    return kind == tuple[Report, ...]


def _unstructure(table: str, record: Record) -> Record:
    """With references in place of its values. msgspec encodes all else as it is."""
    stored = msgspec.structs.replace(record)
    for name, default, hook in _UNSTRUCTURE[table]:
        if (value := getattr(record, name)) is not default:
            setattr(stored, name, hook(value))
    return stored


def _structure(table: str, data: dict[str, Any]) -> Any:
    hooks = _STRUCTURE[table]
    return TABLES[table](**{name: hooks[name](value) for name, value in data.items()})


def _is_a_value(kind: object) -> bool:
    return {FrozenList, FrozenMap} <= set(get_args(kind))


def _holds_values(kind: object) -> bool:
    parts = get_args(kind)
    return kind in (FrozenMap, FrozenList, Report, LedgerEntry) or any(map(_holds_values, parts))


_converter = Converter(omit_if_default=True, detailed_validation=False)
_converter.register_unstructure_hook(FrozenMap, _refer_to_each)
_converter.register_structure_hook(FrozenMap, lambda data, _: _current.get()._follow_frame(data))
_converter.register_unstructure_hook(FrozenList, _refer)
_converter.register_structure_hook(FrozenList, _follow)
_converter.register_unstructure_hook(LedgerEntry, partial(_unstructure, "ledger"))
_converter.register_structure_hook(LedgerEntry, lambda data, _: _structure("ledger", data))
_converter.register_structure_hook(Track, lambda data, _: Track(*data))
_converter.register_structure_hook_func(lambda kind: kind == Phase, lambda name, _: _PHASES[name])
_converter.register_structure_hook(float, lambda number, _: number + 0)
_converter.register_unstructure_hook_func(
    _are_reports, lambda reports: _current.get()._refer_to_reports(reports)
)
_converter.register_structure_hook_func(
    _are_reports, lambda data, _: _current.get()._follow_reports(data)
)

_converter.register_unstructure_hook_func(_is_a_value, _refer)
_converter.register_structure_hook_func(_is_a_value, _follow)

_FIELDS = {table: msgspec.structs.fields(kind) for table, kind in TABLES.items()}
_UNSTRUCTURE = {
    table: [
        (each.name, each.default, _converter.get_unstructure_hook(each.type))
        for each in fields
        if _holds_values(each.type)
    ]
    for table, fields in _FIELDS.items()
}
_STRUCTURE = {
    table: {each.name: partial(_converter.structure, cl=each.type) for each in fields}
    for table, fields in _FIELDS.items()
}
