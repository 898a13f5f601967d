"""Runs the user's command on one candidate, and turns how it ends into a verdict."""

import ntpath
import os
import re
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

from costsearch._inputs import show
from costsearch._search import SKIP
from costsearch.cli.process import Launch, Output, run_program

CANDIDATE_VARIABLE, WORKER_VARIABLE = "COSTSEARCH_CANDIDATE", "COSTSEARCH_WORKER"
VERDICTS: dict[str, Any] = {"pass": True, "fail": False, "skip": SKIP}
STOP = "stop"
SIGNALLED = 128  # a shell reports death by a signal as this plus its number

_SKIP_STATUS = 125
_HAS_BATCH_FILES = sys.platform == "win32"
# What cmd.exe acts on or splits at. Quoting is no cure: it reads the text again wherever the file says %1.
_SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"(),;=\x00-\x1f\xa0]|\s.*\\$')
_LIKE_AN_OPTION = re.compile(r"-(?!(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$).")


class Outcome(NamedTuple):
    reply: str  # one of VERDICTS, or STOP
    event: str  # what earned it
    seconds: float = 0


@dataclass(frozen=True)
class Probe:
    command: Sequence[str]
    fail_on: frozenset[int]
    timeout: float | None
    on_timeout: str

    def launch(self, label: str, worker: int) -> Launch:
        words = [word.replace("{}", label) for word in self.command]
        return Launch(words, os.environ | {CANDIDATE_VARIABLE: label, WORKER_VARIABLE: str(worker)})

    def run(self, launch: Launch, prefix: bytes, halt: threading.Event) -> Outcome:
        start = time.monotonic()
        try:
            status = run_program(replace(launch, timeout=self.timeout), Output(prefix=prefix), halt).status
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            return Outcome(STOP, f"cannot run {show(self.command[0])}: {cause}")
        if status is not None:
            code = SIGNALLED - status if status < 0 else status
            reply, flag = self._reply(code), f"--fail-on {code}"
            event = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        elif halt.is_set():
            return Outcome(STOP, "the command was ended")
        else:
            reply, event, flag = self.on_timeout, f"timed out after {self.timeout:g} s", "--on-timeout fail"
        advice = f" ({flag} makes that a fail)" if reply == STOP else ""
        return Outcome(reply, f"the command {event}{advice}", time.monotonic() - start)

    def reads_as_option(self, label: str) -> bool:
        arguments = takewhile(lambda word: word != "--", self.command[1:])
        return bool(_LIKE_AN_OPTION.match(label)) and any(word.startswith("{}") for word in arguments)

    def check_stays_text(self, candidates: Iterable[Any]) -> None:
        """Windows hands a batch file's arguments to cmd.exe, although no shell was asked for."""
        if not _HAS_BATCH_FILES or isinstance(candidates, range) or "{}" not in " ".join(self.command):
            return
        for label in map(str, candidates):
            program = ntpath.normpath(self.command[0].replace("{}", label))
            is_batch_file = program.rstrip(". ").lower().endswith((".bat", ".cmd"))
            if is_batch_file and _SPECIAL_TO_CMD.search(label):
                raise ValueError(
                    f"{show(program)} runs through cmd.exe, which would not take {show(label)} as text; "
                    f"leave {{}} out, and read !{CANDIDATE_VARIABLE}! after 'setlocal EnableDelayedExpansion'"
                )

    def _reply(self, status: int) -> str:
        if status in self.fail_on or 0 < status < _SKIP_STATUS:
            return "fail"
        return {0: "pass", _SKIP_STATUS: "skip"}.get(status, STOP)
