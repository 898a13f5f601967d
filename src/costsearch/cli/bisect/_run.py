"""costsearch bisect run: keeps the workers busy, and records what they find.

Only the main thread touches the search. A worker's thread checks out, runs the command and ends it.
"""

import argparse
import shlex
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from costsearch._render._words import printable
from costsearch.cli._console import PIPE_CLOSED, nobody_listens, note
from costsearch.cli.bisect._commentary import Commentary
from costsearch.cli.bisect._probe import CANDIDATE_VARIABLE, SIGNALLED, STOP, VERDICTS, Outcome, Probe
from costsearch.cli.bisect._report import Report
from costsearch.cli.bisect._setup import Hunt
from costsearch.cli.bisect._wording import duration
from costsearch.cli.bisect._workspace import Workspace, open_workspace
from costsearch.cli.process import POLL_SECONDS, signals_noted

_STOPPED = 6
_EXIT_STATUSES = {"found": 0, "all_pass": 3, "all_fail": 4, "ambiguous": 5, "contradicted": 7}


def run(args: argparse.Namespace) -> int:
    if not args.words:
        raise ValueError("give the command to run after --, such as: -- ./try.sh {}")
    if args.on_timeout and args.timeout is None:
        raise ValueError("--on-timeout needs --timeout")
    probe = Probe(args.words, frozenset(args.fail_on), args.timeout, args.on_timeout or "fail")
    hunt = Hunt(args)
    search, commentary = hunt.search, Commentary(hunt.search, args.jobs)
    probe.check_stays_text(search.problem.candidates)
    caches = [path for path, _ in hunt.directories]
    with signals_noted() as signals, open_workspace(args, search.problem, caches) as workspace:
        cut_off = search.running
        with search.take_over():
            if (before := search.notes.get("command", args.words)) != args.words:
                note(f"the command has changed; the verdicts are kept, and came from: {shlex.join(before)}")
            hunt.save(command=args.words)
            commentary.show_plan(cut_off)
            stop = _Loop(hunt, commentary, probe, workspace, args.jobs, signals).finish()

    report, status = Report(search), search.result.status
    if status != "searching":
        report.show(as_json=args.json)
        return _EXIT_STATUSES[status]
    stop = stop or report.budget_spent()
    unanswered = f" with no verdict on {report.names(search.running)}" if search.running else ""
    resume = "run again to resume" if args.journal else "with --journal, a search can be resumed"
    note(f"stopped{unanswered}: {stop}; {resume}")
    report.show(as_json=args.json, stopped=stop)
    return SIGNALLED + signals[0] if signals else PIPE_CLOSED if nobody_listens.is_set() else _STOPPED


class _Job(NamedTuple):
    candidate: Any
    worker: int
    halt: threading.Event


class _Loop:
    def __init__(  # noqa: PLR0913
        self,
        hunt: Hunt,
        commentary: Commentary,
        probe: Probe,
        workspace: Workspace,
        jobs: int,
        signals: Sequence[int],
    ) -> None:
        self._hunt, self._search, self._commentary = hunt, hunt.search, commentary
        self._probe, self._workspace, self._signals = probe, workspace, signals
        self._workers = range(jobs)
        self._jobs: dict[Future[Outcome], _Job] = {}
        self._count = len(self._search.result.probes)
        self._stop: str | None = None  # why no more are started; those that have started are seen out
        self._has_warned = False

    def finish(self) -> str | None:
        """Returns why it stopped short, if something other than the search itself made it."""
        with ThreadPoolExecutor(len(self._workers)) as threads:
            try:
                while self._start_more(threads):
                    self._collect()
            except ValueError:
                if not self._signals:  # Ctrl-C also ends a git that is being asked for a subject
                    raise
            finally:
                for job in self._jobs.values():
                    job.halt.set()
        return f"interrupted by {signal.Signals(self._signals[0]).name}" if self._signals else self._stop

    def _start_more(self, threads: ThreadPoolExecutor) -> bool:
        """Returns whether there is anything to wait for."""
        if nobody_listens.is_set():
            self._stop = self._stop or "standard error is closed"
        busy = {job.worker for job in self._jobs.values()}
        free = [worker for worker in self._workers if worker not in busy]
        if not (self._stop or self._signals):
            self._hunt.refresh()
            asked = self._search.ask(len(free))
            if asked and not self._signals:
                self._commentary.show_change_of_plan()
                for worker, candidate in zip(free, asked, strict=False):
                    job = _Job(candidate, worker, threading.Event())
                    self._jobs[threads.submit(self._work, job, self._announce(candidate))] = job
        return bool(self._jobs) and not self._signals

    def _announce(self, candidate: Any) -> bytes:
        """Returns what starts each line of its output."""
        self._count += 1
        note(f"probe {self._count}: trying {self._commentary.title(candidate)}")
        if not self._has_warned and self._probe.reads_as_option(str(candidate)):
            self._has_warned = True
            note(
                f"warning: {candidate} starts with a dash, so the command may take it for an option; "
                f"if that is not meant, put -- before {{}}, or read ${CANDIDATE_VARIABLE}"
            )
        prefix = f"[{printable(self._commentary.name(candidate))}] " * (len(self._workers) > 1)
        return prefix.encode(sys.stderr.encoding or "utf-8", "backslashreplace")

    def _work(self, job: _Job, prefix: bytes) -> Outcome:
        label = str(job.candidate)
        try:
            launch = self._workspace.prepare(self._probe.launch(label, job.worker), label, job.worker)
        except (OSError, ValueError) as error:
            return Outcome(STOP, str(error))
        if job.halt.is_set():
            return Outcome(STOP, "it never began")
        return self._probe.run(launch, prefix, job.halt)

    def _collect(self) -> None:
        """Waits for a probe to end, and records every one that has."""
        while not (self._signals or wait(self._jobs, POLL_SECONDS, FIRST_COMPLETED).done):
            pass
        if self._signals:  # whatever a command said may be a reaction to the same signal
            return
        ended = [(self._jobs.pop(future), future.result()) for future in list(self._jobs) if future.done()]
        # All are recorded before anything is printed, which may block.
        for message in [self._record(*each) for each in ended]:
            note(message)
        if any(outcome.reply != STOP for _, outcome in ended):
            self._commentary.show_odds()
        for candidate in self._search.needless:
            jobs = [job for job in self._jobs.values() if job.candidate == candidate]
            for job in jobs:
                job.halt.set()
            if not jobs:  # an earlier run left it in flight, or it gave no verdict
                self._search.cancel(candidate)

    def _record(self, job: _Job, outcome: Outcome) -> str:
        name = self._commentary.name(job.candidate)
        if outcome.reply != STOP:
            self._search.tell(job.candidate, VERDICTS[outcome.reply], duration=round(outcome.seconds, 3))
            return f"{name}: {outcome.reply} ({outcome.event}) in {duration(outcome.seconds)}"
        if job.halt.is_set():
            self._search.cancel(job.candidate)
            return f"{name}: ended, since it no longer matters"
        self._stop = self._stop or outcome.event
        return f"{name}: no verdict" + f" ({outcome.event}); waiting for the others" * bool(self._jobs)
