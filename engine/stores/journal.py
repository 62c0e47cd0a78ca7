"""Checkpoints in a database, and the cache of those in use.

A commit appends one entry for each instance that it changed, holding only the changed records. So
a worker that has revision n in memory reads just the entries after n. Once the entries outweigh the
state, one whole entry replaces them. That keeps writing linear in the work done, keeps loading
linear in the state, and drops the values that nothing refers to any more. A large state's whole
entry goes on in further entries, so that it is never in memory several times over.
"""

import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence

import msgspec
from attrs import define, field

from unstuck.engine.core import Resolver, State
from unstuck.engine.core.checkpoint import Checkpoint, CheckpointError
from unstuck.engine.stores.errors import DamagedError
from unstuck.engine.stores.rows import InstanceRow, JournalRow

# The cache has at most so many instances, of so many stored bytes. The last few large ones are kept
# apart from those, since to read one again for each of its steps would cost the square of its work.
CACHED_INSTANCES = 2_000
CACHED_BYTES = 12_000_000
LARGE = 3_000_000
_LARGE_CACHED = 4
# Entries are replaced when they weigh this many times the last whole one, and this many bytes more.
_GROWTH = 3
_SLACK = 32_768
_RECORDS_IN_A_PART = 1_000
# What an entry's `whole` says that it holds.
_CHANGES, _WHOLE, _MORE_OF_THE_WHOLE = range(3)

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(dict[str, bytes | None]).decode


@define
class _Cached:
    state: State
    checkpoint: Checkpoint = field(factory=Checkpoint)
    revision: int = 0
    room: int = 0  # in bytes, until the next whole entry
    size: int = 0  # of its entries since the last whole one, all of whose values it still holds

    def next_entry(self, instance: str, whole: int, history: bytes | None) -> JournalRow:
        records = _pack(self.checkpoint.changes(self.state))
        entry = JournalRow(
            instance, self.revision + 1, whole, zlib.crc32(records), history, records
        )
        self.count(entry)
        return entry

    def count(self, entry: JournalRow) -> None:
        self.revision = entry.revision
        if entry.whole == _WHOLE:
            self.room, self.size = _SLACK, 0
        self.size += len(entry.records)
        self.room += len(entry.records) * (_GROWTH if entry.whole else -1)


class Journal:
    """`read` gives an instance's entries after a revision, in order."""

    def __init__(self, read: Callable[[str, int], Sequence[JournalRow]]) -> None:
        self._read = read
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        self._large: OrderedDict[str, _Cached] = OrderedDict()
        self._bytes = self.bytes_in_use = 0
        self._in_use: set[str] = set()
        self._ended: list[str] = []  # They will take no more steps, so they are not kept.

    def __contains__(self, instance: str) -> bool:
        return instance in self._cache or instance in self._large

    def load(self, row: InstanceRow, resolver: Resolver) -> State:
        self._in_use.add(row.id)
        # It is out of the cache until it is known to be sound.
        cached = self.forget(row.id)
        if cached is None or cached.revision > row.revision:
            cached = _Cached(State())
        if cached.revision < row.revision:
            try:
                cached = _caught_up(cached, self._read(row.id, cached.revision), resolver)
            except CheckpointError as error:
                if isinstance(error.__cause__, MemoryError):
                    raise error.__cause__ from None
                raise DamagedError(str(error)) from error
            if cached.revision != row.revision:
                raise DamagedError(f"its revision {row.revision} is missing")
        self._keep(row.id, cached)
        self.bytes_in_use += cached.size
        return cached.state

    def entries(self, row: InstanceRow, state: State, history: bytes | None) -> list[JournalRow]:
        """What brings the stored checkpoint up to this state, from the row's revision on."""
        self._in_use.add(row.id)
        if row.ended_at is not None:
            self._ended.append(row.id)
        cached = self.forget(row.id)
        if cached is not None and cached.room >= 0:
            entries = [cached.next_entry(row.id, _CHANGES, history)]
        else:
            cached = _Cached(state, revision=row.revision - 1)
            entries = [
                cached.next_entry(row.id, whole, history if whole == _WHOLE else None)
                for whole in _touched_in_parts(state)
            ]
        self._keep(row.id, cached)
        return entries

    def _keep(self, instance: str, cached: _Cached) -> None:
        if cached.size > LARGE:
            self._large[instance] = cached
        else:
            self._cache[instance] = cached
            self._bytes += cached.size

    def forget(self, instance: str) -> _Cached | None:
        if (cached := self._cache.pop(instance, None)) is None:
            return self._large.pop(instance, None)
        self._bytes -= cached.size
        return cached

    def trim(self) -> None:
        cache, self.bytes_in_use = self._cache, 0
        while self._ended:
            self.forget(self._ended.pop())
        while len(cache) > CACHED_INSTANCES or self._bytes > CACHED_BYTES:
            self.forget(next(iter(cache)))
        while len(self._large) > _LARGE_CACHED:
            self._large.popitem(last=False)

    def committed(self) -> None:
        self._in_use.clear()
        self.trim()

    def rolled_back(self) -> None:
        while self._in_use:
            self.forget(self._in_use.pop())
        self.trim()

    def clear(self) -> None:
        self._cache.clear()
        self._large.clear()
        self._bytes = 0


def is_complete(entries: Sequence[JournalRow], revision: int) -> bool:
    """Whether these are all that it takes to load an instance at this revision."""
    return entries[0].whole == _WHOLE and entries[0].revision + len(entries) == revision + 1


def _touched_in_parts(state: State) -> Iterator[int]:
    """Mark all its records as changed, and pause after each part."""
    for table in state.tables:
        table.changed.clear()
    whole, room = _WHOLE, _RECORDS_IN_A_PART
    for table in state.tables:
        for record in table.rows.values():
            if not room:
                yield whole
                whole, room = _MORE_OF_THE_WHOLE, _RECORDS_IN_A_PART
            table.touch(record)
            room -= 1
    yield whole


def _caught_up(cached: _Cached, entries: Sequence[JournalRow], resolver: Resolver) -> _Cached:
    if entries and entries[0].whole == _WHOLE:
        cached = _Cached(State(), revision=entries[0].revision - 1)
    records: dict[str, bytes | None] = {}
    for entry in entries:
        if entry.revision != cached.revision + 1:
            raise DamagedError(f"its revision {cached.revision + 1} is missing")
        if not isinstance(entry.records, bytes) or zlib.crc32(entry.records) != entry.checksum:
            raise DamagedError(f"its revision {entry.revision} fails its checksum")
        records |= _unpack(entry.records)
        cached.count(entry)
    if entries and entries[0].whole == _WHOLE:
        kept = ((key, data) for key, data in records.items() if data is not None)
        cached.state = cached.checkpoint.load(kept, resolver)
    else:
        cached.checkpoint.update(cached.state, records.items(), resolver)
    return cached
