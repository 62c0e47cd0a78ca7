"""The files of a SQLite database, and what it takes to keep their log the one that others read.

Each connection holds POSIX locks that say "I am using this". The last to close deletes the log. But
a process loses those locks when it closes any descriptor of the file, as a copy of it does. Another
process then deletes a log that is in use, and all that is committed to it afterwards is lost.
"""

import fcntl
import os
import struct
import threading
import weakref
from contextlib import suppress

from unstuck.engine.stores.errors import ConflictError, StoreError, UnavailableError

# Where SQLite's file format puts those locks: each file's suffix, a first byte, and a length.
_IN_USE = ("", 0x4000_0002, 510), ("-shm", 128, 1)
_opening = threading.RLock()  # The collector may release a store while it is held.


class _Locks:
    """The same locks again, of the kind that belongs to one open file, and that nothing else drops.

    A process's stores share them, since to close these descriptors would drop SQLite's own.
    """

    def __init__(self, path: str) -> None:
        self._files = [(os.open(path + suffix, os.O_RDONLY), *span) for suffix, *span in _IN_USE]
        self.users = 0
        for descriptor, *_ in self._files:
            weakref.finalize(self, os.close, descriptor).atexit = False

    def count(self, change: int) -> None:
        with _opening:
            self.users += change
            kind = fcntl.F_RDLCK if self.users else fcntl.F_UNLCK
            for descriptor, first, length in self._files:
                # Where the system has none, `Files.check` still refuses to lose a commit.
                with suppress(AttributeError, OSError):
                    lock = struct.pack("hhqqi4x", kind, os.SEEK_SET, first, length, 0)
                    fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, lock)


_locks: weakref.WeakValueDictionary[object, _Locks] = weakref.WeakValueDictionary()


class Files:
    """Of a connection that has read in WAL mode. `let_go` comes just before that closes."""

    def __init__(self, name: str, path: str, inode: int) -> None:
        self._name = name
        try:
            self._log = os.open(f"{path}-wal", os.O_RDONLY)
            weakref.finalize(self, os.close, self._log).atexit = False
            self._inodes = (path, inode), (f"{path}-wal", os.fstat(self._log).st_ino)
            with _opening:
                key = os.getpid(), self._inodes
                self._locks = _locks[key] = _locks.get(key) or _Locks(path)
        except OSError as error:
            raise UnavailableError(f"{error.filename} cannot be opened: {error.strerror}") from None
        self._locks.count(+1)
        self.let_go = weakref.finalize(self, self._locks.count, -1)

    def check(self, only_log: bool = False) -> None:
        """SQLite would go on writing to a file that has lost its name."""
        for path, inode in self._inodes[only_log:]:
            try:
                is_same = os.stat(path).st_ino == inode
            except OSError:
                is_same = False
            if not is_same:
                problem = "or its log was removed or replaced while it was open"
                raise StoreError(f"{self._name} {problem}. The last change is not stored.")

    def lock_log(self) -> None:
        """Keep other writers out until the checkpoint that may follow our commit is over.

        SQLite lets them in sooner, and before 3.51.3 a commit that meets a checkpoint can corrupt
        the file. It takes no locks on the log itself, so this one disturbs none of its own.
        """
        try:
            fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(f"{self._name} is locked by another process") from None
        except OSError as error:
            raise UnavailableError(f"{self._name} cannot be locked: {error.strerror}") from None

    def unlock_log(self) -> None:
        fcntl.flock(self._log, fcntl.LOCK_UN)


def create_private(path: str) -> None:
    """SQLite gives its `-wal` and `-shm` files the permissions of this one.

    Closing a file drops this process's locks on it, so no other thread may have opened it yet.
    """
    try:
        with _opening:
            os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass
    except OSError as error:
        raise StoreError(f"{path} cannot be created: {error.strerror}") from None
