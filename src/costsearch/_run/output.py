"""Shows what a program prints, on standard error, and hands it to whoever watches."""

import os
import stat
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from costsearch._core.stderr import STANDARD_ERROR, relay
from costsearch._run.ending import POLL_SECONDS

_LONGEST_LINE = 1 << 16  # a longer one is taken in pieces
_DRAIN_SECONDS = 0.5  # a child that lives on may hold the pipe open for ever
_LARGEST_PIPE = 1 << 20  # so no more than this can be unread when a program exits


@dataclass(frozen=True)
class Output:
    """What becomes of a program's output."""

    is_shown: bool = True
    prefix: bytes = b""  # starts each line that is shown
    watch: Callable[[bytes], None] | None = None  # is called with each line, without its ending

    def destination(self) -> int:
        """For `Popen`'s `stdout`."""
        if self.watch:
            return subprocess.PIPE
        if not self.is_shown:
            return subprocess.DEVNULL
        # If it wrote straight to a pipe that broke, it would fail for that reason, and give a false verdict.
        mode = os.fstat(STANDARD_ERROR).st_mode
        if self.prefix or stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
            return subprocess.PIPE
        return STANDARD_ERROR


class Reader(threading.Thread):
    """Reads a program's pipe until it closes."""

    def __init__(self, pipe: IO[bytes], output: Output) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._output = output
        self._unfinished_line = b""
        self._bytes_read = 0
        self._is_busy = False

    def run(self) -> None:
        with self._pipe:
            while chunk := self._pipe.read(_LONGEST_LINE):
                self._is_busy = True
                self._bytes_read += len(chunk)
                self._take(chunk)
                self._is_busy = False
        if self._unfinished_line:
            self._pass_on([self._unfinished_line])

    def drain(self, halt: threading.Event) -> None:
        """Waits for what a program wrote before it exited. Time spent on showing it does not count."""
        last_byte = self._bytes_read + _LARGEST_PIPE
        patience = _DRAIN_SECONDS
        while self.is_alive() and patience > 0:
            self.join(POLL_SECONDS)
            if halt.is_set() or not self._is_busy or self._bytes_read > last_byte:
                patience -= POLL_SECONDS

    def _take(self, chunk: bytes) -> None:
        if self._output.is_shown and not self._output.prefix:
            relay(chunk)
        lines = (self._unfinished_line + chunk).splitlines(keepends=True)
        if chunk.endswith(b"\n") or len(lines[-1]) > _LONGEST_LINE:
            self._unfinished_line = b""
        else:
            self._unfinished_line = lines.pop()
        self._pass_on(lines)

    def _pass_on(self, lines: list[bytes]) -> None:
        output = self._output
        lines = [line.rstrip(b"\r\n") for line in lines]
        if output.watch:
            for line in lines:
                output.watch(line)
        if output.is_shown and output.prefix:
            relay(b"".join(output.prefix + line + b"\n" for line in lines))
