"""Keeps two versions of a file from having the same size and the same time, to the second.

That is all that Python's bytecode and many other caches go by. So after a quick probe, they would hand the
next one the last commit's code.
"""

import hashlib
import os
import stat
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from costsearch._git.checkouts.files import look_at

_CLOCK_LAG_SECONDS = 0.03  # files are stamped by a clock that moves only with the kernel's tick
_RECENT_SECONDS = 3  # an older stamp cannot come again
_Stamp = tuple[str, int, int]  # a file's name, size and second


class Stamps:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._digests: dict[_Stamp, bytes] = {}  # the content that each stamp has stood for

    @contextmanager
    def kept_apart(self, names: Collection[str]) -> Iterator[None]:
        """Goes around a checkout. It waits for the next second only if two stamps do clash."""
        for name in names:
            stamp = self._stamp(name)
            if stamp and stamp[2] > time.time() - _RECENT_SECONDS:
                self._digests[stamp] = self._digest(name)
        yield
        clashing = [name for name in names if self._clashes(name)]
        if clashing:
            # A time in the future would need no wait, but it upsets make.
            time.sleep(1 - time.time() % 1 + _CLOCK_LAG_SECONDS)
            for name in clashing:
                os.utime(self._top / name)

    def _clashes(self, name: str) -> bool:
        stamp = self._stamp(name)
        return stamp in self._digests and self._digests[stamp] != self._digest(name)

    def _stamp(self, name: str) -> _Stamp | None:
        status = look_at(self._top, name)
        if status is None or not stat.S_ISREG(status.st_mode):
            return None
        return name, status.st_size, int(status.st_mtime)

    def _digest(self, name: str) -> bytes:
        with open(self._top / name, "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
