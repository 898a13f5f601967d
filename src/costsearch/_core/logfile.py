"""A file that only grows, a synced line at a time, with one writer at a time.

A writer holds the file's lock, and never waits for it: it may be held for a whole run. Writers queue at a
second lock, the *gate*, which is held only while the first is taken and through a brief write. So whoever
has the gate and cannot get the file has met a run.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO

from costsearch._core.types import StrPath

# How much of the end is compared, beside the size, to see that nobody else has written.
_TAIL_BYTES = 4096
_GATE_POLL_SECONDS = 0.005
_GATE_PATIENCE_SECONDS = 60
_BUSY = (errno.EAGAIN, errno.EACCES)
_STANDARD_STREAMS = 3
# The paths that this process holds. Where there are no file locks, as in a browser, this is the only guard.
_held: set[str] = set()

if sys.platform == "win32":
    import msvcrt

    # A Windows lock shuts out readers too, so it goes on a byte that no file reaches.
    _LOCKED_BYTE = 1 << 40
    _OPEN_FLAGS = os.O_RDWR | os.O_BINARY

    def _set_lock(descriptor: int, held: bool, is_gate: bool = False) -> None:
        os.lseek(descriptor, _LOCKED_BYTE + 1 if is_gate else _LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

    def _open_gate(path: str) -> int:
        return os.open(path, _OPEN_FLAGS)

else:
    import fcntl

    _OPEN_FLAGS = os.O_RDWR

    def _set_lock(descriptor: int, held: bool, is_gate: bool = False) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)

    def _open_gate(path: str) -> int:
        """A file has only one such lock, so the gate is its directory's."""
        return os.open(os.path.dirname(path), os.O_RDONLY)


def _sync_open_file(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there fsync stops at the drive's cache
        with suppress(OSError):  # some file systems can do no more
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync(path: StrPath) -> None:
    """Makes a file, or the names in a directory, outlast a power cut, on the systems that allow it."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            _sync_open_file(descriptor)
        finally:
            os.close(descriptor)


class LogFile:
    """Call `read`, then `keep`, before writing. A missing file reads as empty, and is made when locked."""

    def __init__(self, path: str, name: str) -> None:
        self._path = os.path.realpath(path)  # a probe may change directory
        self._name = name
        self._file: FileIO | None = None
        self._size_and_tail = (0, b"")  # as last read or written here
        self._kept_size = 0
        self._line_is_open = False

    def read(self, most: int = -1) -> bytes:
        try:
            if not stat.S_ISREG(os.stat(self._path).st_mode):
                raise ValueError(f"{self._name} is not a regular file")
            with open(self._path, "rb") as file:
                return file.read(most)
        except FileNotFoundError:
            return b""

    def keep(self, content: bytes, size: int) -> None:
        """Notes that the file holds `content`, of which the next write keeps the first `size` bytes."""
        self._size_and_tail = (len(content), content[-_TAIL_BYTES:])
        self._kept_size = size
        self._line_is_open = content[:size][-1:] not in (b"", b"\n")

    def forget(self) -> None:
        """Makes the file count as changed."""
        self._size_and_tail = (-1, b"")

    @contextmanager
    def locked(self, *, briefly: bool) -> Iterator[FileIO]:
        """The file, which nobody else is writing. This nests."""
        if self._file is not None:
            self._check_present(self._file)
            yield self._file
            return
        if self._size_and_tail[0] and not os.path.exists(self._path):
            raise self._removed()
        with FileIO(self._open(), "r+") as file, ExitStack() as gate:
            self._queue_at_gate(gate)
            if self._path in _held or not _try_lock(file.fileno()):
                raise ValueError(f"{self._name} is in use by another search; let that end first")
            _held.add(self._path)
            try:
                if not briefly:
                    gate.close()
                self._check_present(file)
                self._file = file
                yield file
            finally:
                self._file = None
                _held.discard(self._path)
                _set_lock(file.fileno(), False)  # closing is not enough while a forked child shares it

    def has_changed(self) -> bool:
        """Whether the locked file is no longer what was read or written here."""
        assert self._file is not None
        return _size_and_tail(self._file) != self._size_and_tail

    def append(self, line: bytes) -> None:
        """Returns once `line` is on the disk. After an OSError, no part of it is in the file."""
        data = line + b"\n"
        if self._line_is_open:
            data = b"\n" + data
        with self.locked(briefly=True) as file:
            start = self._kept_size
            try:
                if start < self._size_and_tail[0]:
                    file.truncate(start)
                file.seek(start)
                unwritten = memoryview(data)
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
                _sync_open_file(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(start)
                raise
            finally:
                self._size_and_tail = _size_and_tail(file)
            self._kept_size = start + len(data)
            self._line_is_open = False
        if not start:
            sync(os.path.dirname(self._path))

    def _open(self) -> int:
        # os.open() makes descriptors that commands do not inherit, so the lock dies with this process.
        descriptor = os.open(self._path, _OPEN_FLAGS | os.O_CREAT, 0o666)
        with ExitStack() as low:  # in the place of a closed standard stream, it would be written to
            while descriptor < _STANDARD_STREAMS:
                low.callback(os.close, descriptor)
                descriptor = os.dup(descriptor)
        return descriptor

    def _queue_at_gate(self, held: ExitStack) -> None:
        """Where the gate cannot be had, writers are still safe: one that meets another is refused."""
        with suppress(OSError):
            descriptor = _open_gate(self._path)
            held.callback(os.close, descriptor)
            deadline = time.monotonic() + _GATE_PATIENCE_SECONDS
            while not _try_lock(descriptor, is_gate=True):
                if time.monotonic() > deadline:
                    return
                time.sleep(_GATE_POLL_SECONDS)
            held.callback(_set_lock, descriptor, False, is_gate=True)

    def _check_present(self, file: FileIO) -> None:
        opened = os.fstat(file.fileno())
        if not (os.path.exists(self._path) and os.path.samestat(opened, os.stat(self._path))):
            raise self._removed()

    def _removed(self) -> ValueError:
        return ValueError(f"{self._name} was removed or replaced during the search")


def _try_lock(descriptor: int, is_gate: bool = False) -> bool:
    try:
        _set_lock(descriptor, True, is_gate)
    except OSError as error:
        if error.errno not in _BUSY:
            raise
        return False
    return True


def _size_and_tail(file: FileIO) -> tuple[int, bytes]:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - _TAIL_BYTES))
    return size, file.readall()
