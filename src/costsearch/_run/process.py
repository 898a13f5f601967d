"""Runs one program to its end, or ends it at a timeout or when asked to."""

import errno
import math
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from costsearch._core.system import OWN_SESSION
from costsearch._run.ending import POLL_SECONDS, end_with_children
from costsearch._run.output import Output, Reader

_SECONDS_TO_START = 1
_BYTES_LOOKED_AT = 1024


@dataclass(frozen=True)
class Launch:
    """A program to run. No shell reads its `words`."""

    words: Sequence[str]
    environment: Mapping[str, str] | None = None
    directory: str | None = None
    timeout: float | None = None


class Exit(NamedTuple):
    status: int | None  # minus the signal, if one killed it; None if it was ended at the timeout or by `halt`
    seconds: float


def describe_exit(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status}"
    return f"exited with status {status}"


def run_program(
    launch: Launch, output: Output, halt: threading.Event, later: ExitStack | None = None
) -> Exit:
    """Raises OSError if it cannot be started. Another thread may set `halt`, to end it.

    What it leaves running is ended when it exits, or else when `later` is closed.
    """
    began = time.perf_counter()  # on a busy machine, it may be well under way when `_start` returns
    process = _start(launch, output)
    # Joining this thread times the process to the moment that it exits, which polling would round up.
    waiter = threading.Thread(target=process.wait, daemon=True)
    reader = Reader(process.stdout, output) if process.stdout else None
    deadline = began + (launch.timeout or math.inf)
    status = None
    try:
        waiter.start()
        if reader:
            reader.start()
        while waiter.is_alive() and not halt.is_set() and time.perf_counter() < deadline:
            waiter.join(POLL_SECONDS)
        status = process.returncode
    finally:
        seconds = time.perf_counter() - began
        if later is None or status is None or halt.is_set():
            end_with_children(process)
        else:
            later.callback(end_with_children, process)
    if reader:
        reader.drain(halt)
    return Exit(status, seconds)


def _start(launch: Launch, output: Output) -> "subprocess.Popen[bytes]":
    deadline = time.monotonic() + _SECONDS_TO_START
    while True:
        try:
            return subprocess.Popen(
                launch.words,
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=output.destination(),
                stderr=subprocess.STDOUT,
                cwd=launch.directory,
                env=launch.environment,
                **OWN_SESSION,
            )
        except OSError as error:
            # Shells and git allow a script that lacks "#!".
            if error.errno == errno.ENOEXEC and _is_script(launch):
                return _start(replace(launch, words=["sh", *launch.words]), output)
            # A program that was just copied is busy while another worker's new child still has it open.
            if error.errno != errno.ETXTBSY or time.monotonic() > deadline:
                raise
        time.sleep(POLL_SECONDS)


def _is_script(launch: Launch) -> bool:
    """A binary for another machine is not, and would fail in a shell as if that were its verdict."""
    program = Path(launch.directory or "", launch.words[0])
    if sys.platform == "win32" or not program.is_file():
        return False
    with program.open("rb") as file:
        return b"\0" not in file.read(_BYTES_LOOKED_AT)
