"""What a fork does to an engine. A child connects anew, and is never its parent's worker."""

import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn, Protocol
from weakref import WeakSet


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, in_child: bool) -> None: ...


pid = os.getpid()  # this process's, at less than the cost of asking
_engines: WeakSet[Forkable] = WeakSet()
_prepared: list[Forkable] = []
_forking = threading.RLock()


def register(part: Forkable) -> None:
    with _forking:
        _engines.add(part)


def exit_child(error: BaseException | None) -> NoReturn:
    """End a process that users' code forked, and that has come back from that code into ours."""
    code = error.code if isinstance(error, SystemExit) else error
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    os._exit(code if isinstance(code, int) else int(code is not None))


def _before() -> None:
    _forking.acquire()
    _prepared[:] = _engines
    for part in _prepared:
        part.before_fork()


def _after(in_child: bool) -> None:
    global pid
    pid = os.getpid()
    try:
        while _prepared:
            _prepared.pop().after_fork(in_child)
    finally:
        _forking.release()


os.register_at_fork(
    before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
)
