"""Ends a program with all its children, and holds back the signals that would end this process."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

POLL_SECONDS = 0.05
SIGNALLED = 128  # a shell reports death by a signal as this plus its number

_GRACE_SECONDS = 2  # between asking a program to end, and killing it
_ENDING_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
    if hasattr(signal, name)
]


@contextmanager
def signals_noted(halt: threading.Event | None = None) -> Iterator[list[int]]:
    """Collects the signals that would end this process. An exception could strike before a child is known."""
    received: list[int] = []

    def on_signal(number: int, frame: object) -> None:
        received.append(number)
        if halt:
            halt.set()

    may_handle = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, on_signal)
        for number in _ENDING_SIGNALS
        if may_handle and signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted(halt: threading.Event | None = None) -> Iterator[None]:
    """Ctrl-C only sets `halt`, and is raised when the block ends, so that no work is left halfway."""
    with signals_noted(halt) as signals:
        yield
    if signals:
        raise KeyboardInterrupt


if sys.platform == "win32":

    def end_with_children(process: "subprocess.Popen[bytes]") -> None:
        if process.poll() is not None:  # its children can no longer be found
            return
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        process.kill()
        process.wait()

else:

    def end_with_children(process: "subprocess.Popen[bytes]") -> None:
        """It may have exited already, and left some running."""
        has_exited = process.returncode is not None
        if has_exited and _is_in_use(process.pid):  # so the session has ended, and another has its number
            return
        if not _signal_session(process.pid, signal.SIGTERM) and has_exited:
            return
        deadline = time.monotonic() + _GRACE_SECONDS
        while (process.poll() is None or _signal_session(process.pid, 0)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        _signal_session(process.pid, signal.SIGKILL)
        process.wait()

    def _is_in_use(pid: int) -> bool:
        try:
            os.getpgid(pid)
        except OSError:
            return False
        return True

    def _signal_session(leader: int, number: int) -> bool:
        """Whether anything was left to signal. `timeout` and `ninja` put children in groups of their own."""
        reached = False
        for group in _groups_in_session(leader):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)
                reached = True
        return reached

    def _groups_in_session(leader: int) -> set[int]:
        """Without Linux's /proc, only the leader's own group can be found."""
        groups = set()
        if not os.path.exists(f"/proc/{os.getpid()}/stat"):
            groups.add(leader)
        if os.path.isdir("/proc"):
            for name in os.listdir("/proc"):
                with suppress(OSError):
                    if name.isdigit() and os.getsid(int(name)) == leader and not _is_zombie(name):
                        groups.add(os.getpgid(int(name)))
        return groups

    def _is_zombie(pid: str) -> bool:
        """In a container, one that has ended may never be cleared away."""
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as status:
            return status.read().rpartition(b") ")[2].startswith(b"Z")
        return False
