"""Runs a harness or a compiler, and parts its replies from the rest of what it prints."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

from costsearch._core.colour import without_colour
from costsearch._run.ending import POLL_SECONDS, uninterrupted
from costsearch._run.output import Output
from costsearch._run.process import Launch, run_program

Show = Callable[[str], object]  # is given each line that is passed on

_REPLY_MARK = "@costsearch "
_MOST_LINES_SHOWN = 50
_MOST_COLUMNS_SHOWN = 300


class Process:
    """A program that runs for the length of a `with` block."""

    def __init__(self, words: Sequence[str], show: Show | None) -> None:
        self._launch = Launch(words)
        self._show = show
        self._lines_printed = 0
        # Output waits its turn here, so that none from after the last wanted reply is shown.
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._cleanup = ExitStack()

    def __enter__(self) -> "Process":
        halt = threading.Event()
        self._cleanup.enter_context(uninterrupted(halt))
        pool = self._cleanup.enter_context(ThreadPoolExecutor())
        self._cleanup.callback(halt.set)
        self._exit = pool.submit(run_program, self._launch, Output(is_shown=False, watch=self._take), halt)
        self._exit.add_done_callback(lambda _: self._lines.put(""))
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def receive(self, timeout: float) -> str | int | None:
        """The next reply. Failing that, the exit status, or None if the time ran out."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline or not self._lines.empty():
            with suppress(Empty):
                line = self._lines.get(timeout=POLL_SECONDS)  # on Windows, a wait does not hear Ctrl-C
                if not line:
                    return self._exit.result().status
                if line.startswith(_REPLY_MARK):
                    return line.removeprefix(_REPLY_MARK)
                if self._show:
                    self._show(line)
        return None

    def _take(self, data: bytes) -> None:
        line = without_colour(data)
        if line.startswith(_REPLY_MARK):
            self._lines.put(line)
        elif line:
            self._lines_printed += 1
            if self._lines_printed <= _MOST_LINES_SHOWN:
                self._lines.put(line[:_MOST_COLUMNS_SHOWN])
            elif self._lines_printed == _MOST_LINES_SHOWN + 1:
                self._lines.put(f"(the output past {_MOST_LINES_SHOWN} lines is left out)")
