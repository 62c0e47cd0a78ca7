"""An adapter that is a program of its own, spoken to over its standard input and output."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Self, TypeVar

import psutil

from unstuck.invariants.adapter import (
    DEFAULT_TIMEOUT,
    TIME_TO_GREET,
    AdapterError,
    AdapterTimeoutError,
)
from unstuck.models import codecs
from unstuck.models.commands import OP_NAMES, Command, Hello, Load, Request
from unstuck.models.observation import Greeting, Loaded, Observation

MAX_ANSWER_BYTES = 8 * 2**20
_GRACE = 3.0  # seconds to clean up after its input ends, and again after SIGTERM
_KEPT_BYTES, _KEPT_LINES = 4096, 10  # of standard error, at its head and again at its tail
_CHUNK = 2**16
_POLL = 0.05
_LAST_READS = 16

T = TypeVar("T")


class ProgramAdapter:
    """A context manager. Leaving it ends the program, and every process that the program began."""

    times_itself = True

    def __init__(self, command: Sequence[str], timeout: float = DEFAULT_TIMEOUT) -> None:
        self._command, self._timeout = command, timeout
        self._output, self._head, self._tail = bytearray(), b"", b""
        self._dropped = False
        self._descendants: set[psutil.Process] = set()
        self._started, self._sound = False, True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._started:
            return
        try:
            self._note_descendants()
            self._stop_watching(self._stdin)
            self._stdin.close()
            if not (self._sound and self._ends_within(_GRACE)):
                self._signal_all(signal.SIGTERM)
                self._ends_within(_GRACE if self._sound else _GRACE / 3)
        finally:  # also on a second Ctrl-C
            self._signal_all(signal.SIGKILL)
            self._process.wait()
            for each in (self._selector, self._stdin, self._stdout, self._stderr):
                each.close()

    def hello(self) -> Greeting:
        greeting = self._ask(Hello(), Greeting, self._timeout * TIME_TO_GREET)
        self._note_descendants()
        return greeting

    def load(self, command: Load) -> Loaded:
        return self._ask(command, Loaded, self._timeout)

    def send(self, command: Command) -> Observation:
        return self._ask(command, Observation, self._timeout)

    def _start(self) -> None:
        """Not on entering: a Ctrl-C that came just then would leave nobody to end the program."""
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(
                self._command, 0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise AdapterError(f"{self._command[0]!r} cannot be run: {error.strerror}") from None
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        os.set_blocking(self._stdin.fileno(), False)
        self._selector = selectors.DefaultSelector()
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)
        self._started = True

    def _ask(self, request: Request, kind: type[T], timeout: float) -> T:
        if not self._started:
            with _uninterrupted():
                self._start()
        op = OP_NAMES[type(request)]
        self._head, self._tail, self._dropped = b"", b"", False
        line = self._exchange(codecs.dumps(request) + b"\n", op, timeout)
        try:
            data = codecs.loads(line)
        except codecs.CodecError:
            problem = f"answered `{op}` with a line that is not JSON (logs go to standard error)"
            raise self._fault(f"{problem}: {_quoted(line)}") from None
        if isinstance(data, dict) and data.get("op") == op:
            raise self._fault(f"echoed `{op}` instead of answering it")
        try:
            answer = codecs.from_data(data, kind)
        except codecs.CodecError as error:
            raise self._fault(f"gave a malformed answer to `{op}`: {str(error)[:500]}") from None
        if extra := self._output.strip():
            raise self._fault(f"answered `{op}` with more than one line: {_quoted(extra)}")
        return answer

    def _exchange(self, request: bytes, op: str, timeout: float) -> bytes:
        """Write and read at once, so that a full pipe in either direction blocks nobody."""
        deadline, unsent = time.monotonic() + timeout, memoryview(request)
        self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while (line := self._next_line()) is None:
            if len(self._output) > MAX_ANSWER_BYTES:
                raise self._fault(f"answered `{op}` with over {MAX_ANSWER_BYTES:,} bytes")
            if time.monotonic() > deadline:
                part = f" but for {_quoted(self._output)}" if self._output else ""
                hint = "each answer must end in a line break and be flushed"
                problem = f"gave no answer to `{op}` in {timeout:g} s{part} ({hint})"
                raise self._fault(problem, AdapterTimeoutError)
            had_ended = self._process.poll() is not None
            ready = self._read()
            if self._stdin in ready:
                unsent = self._write(unsent)
            # A child of its own may hold its output open after it has gone.
            silent = had_ended and self._stdout not in ready
            if silent or self._stdout not in self._selector.get_map():
                raise self._fault(f"{self._ending()} before it answered `{op}`")
        if unsent:
            raise self._fault(f"wrote {_quoted(line)} before it had read `{op}`")
        return line

    def _next_line(self) -> bytes | None:
        self._output = self._output.lstrip() if self._output[:1].isspace() else self._output
        end = self._output.find(b"\n")
        if end < 0:
            return None
        line, self._output = bytes(self._output[:end]), self._output[end + 1 :]
        return line

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            unsent = unsent[os.write(self._stdin.fileno(), unsent) :]
        except BrokenPipeError:  # how it ended will say more
            unsent = unsent[:0]
        if not unsent:
            self._stop_watching(self._stdin)
        return unsent

    def _read(self, wait: float = _POLL) -> list[object]:
        """Take in what there is to read. The answer is the streams that were ready."""
        ready: list[object] = [key.fileobj for key, _ in self._selector.select(wait)]
        for stream in (self._stdout, self._stderr):
            if stream not in ready:
                continue
            if not (chunk := os.read(stream.fileno(), _CHUNK)):
                self._stop_watching(stream)
            elif stream is self._stderr:
                self._keep_errors(chunk)
            elif len(self._output) <= MAX_ANSWER_BYTES:
                self._output += chunk
        return ready

    def _stop_watching(self, stream: IO[bytes]) -> None:
        with suppress(KeyError):
            self._selector.unregister(stream)

    def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            self._read(_POLL / 10)
        return self._process.poll() is not None

    def _ending(self) -> str:
        self._stop_watching(self._stdin)
        if not self._ends_within(1):
            return "closed its standard output"
        code = self._process.returncode
        return f"exited with status {code}" if code >= 0 else f"was killed by signal {-code}"

    def _fault(self, problem: str, kind: type[AdapterError] = AdapterError) -> AdapterError:
        self._sound = False
        for _ in range(_LAST_READS):
            if self._stderr not in self._read(0):
                break
        between = b"\n" * self._dropped
        lines = (self._head + between + self._tail).decode(errors="replace").strip().splitlines()
        if self._dropped or len(lines) > 2 * _KEPT_LINES:
            half = min(_KEPT_LINES, (len(lines) + 1) // 2)
            lines[half:] = ["...", *lines[half:][-_KEPT_LINES:]]
        heading = ["Its standard error since that request:"] if lines else []
        return kind("\n".join([f"the adapter {problem}", *heading, *(f"| {t}" for t in lines)]))

    def _keep_errors(self, chunk: bytes) -> None:
        """A panic names its cause first, and a Python traceback last."""
        room = _KEPT_BYTES - len(self._head)
        self._head, tail = self._head + chunk[:room], self._tail + chunk[room:]
        self._tail, self._dropped = tail[-_KEPT_BYTES:], self._dropped or len(tail) > _KEPT_BYTES

    def _note_descendants(self) -> None:
        """One that has left the process group is known only by its descent."""
        if self._process.poll() is None:
            with suppress(psutil.Error):
                self._descendants.update(psutil.Process(self._process.pid).children(recursive=True))

    def _signal_all(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)
        for each in self._descendants:
            with suppress(psutil.Error):
                each.send_signal(number)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off the signals that unwind the stack. A mask would be inherited by the program."""
    stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = stops if threading.current_thread() is threading.main_thread() else ()
    caught: list[int] = []
    handlers = {
        each: signal.signal(each, lambda number, _: caught.append(number))
        for each in heeded
        if callable(signal.getsignal(each))
    }
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in caught:
            signal.raise_signal(number)


def _quoted(output: bytes | bytearray) -> str:
    return repr(output[:200].decode(errors="replace"))
