"""Stopping gently on SIGTERM and SIGINT. A forked child keeps none of this."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_STOPPING = signal.SIGTERM, signal.SIGINT

# Runs on one event loop may end in any order, so they share the handlers.
_stops: list[tuple[Callable[[], None], bool]] = []
_replaced: dict[int, Any] = {}
_forking = threading.local()


@contextmanager
def stopping_on_signals(stop: Callable[[], None], pass_on: bool = False) -> Iterator[None]:
    """The first signal calls `stop`, and a second does what it would have done.

    With `pass_on`, a handler that the program has set hears of the first too.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    for number in _STOPPING:
        if number not in _replaced:
            _replaced[number] = signal.signal(number, _on_signal) or signal.SIG_DFL
    _stops.append(entry := (stop, pass_on))
    try:
        yield
    finally:
        _stops[:] = [each for each in _stops if each is not entry]
        if not _stops:
            _restore()


def _on_signal(number: int, frame: FrameType | None) -> None:
    theirs = _replaced.get(number)
    _restore()
    for stop, _ in _stops:
        stop()
    is_passed_on = all(pass_on for _, pass_on in _stops)
    if is_passed_on and callable(theirs) and theirs is not signal.default_int_handler:
        theirs(number, frame)


def _restore() -> None:
    while _replaced:
        number, theirs = _replaced.popitem()
        if signal.getsignal(number) is _on_signal:
            signal.signal(number, theirs)


def _block() -> None:
    """A signal that reached the child before its handlers were restored would be lost."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, list(_replaced))


def _unblock() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


os.register_at_fork(after_in_child=_stops.clear)
os.register_at_fork(after_in_child=_restore)
os.register_at_fork(before=_block, after_in_parent=_unblock, after_in_child=_unblock)
