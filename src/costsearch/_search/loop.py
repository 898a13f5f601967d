"""The one probe loop: it keeps the workers busy, records what they find, and confirms the answer.

The state starts a `Probe` of a node. The workers get it as a `Task` about a candidate, and give back an
`Outcome`. The loop records that as a `Verdict`, and tells the watcher of each step as an `Event`.
"""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, replace

from costsearch._core.log import log
from costsearch._search.answer import has_ended, possible_reruns
from costsearch._search.events import Event, Outcome, Probe, Readings, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.noise import Flaky
from costsearch._search.state import State
from costsearch._search.workers import Interrupted, NoVerdict, Task, Workers

# A wait is not broken into by a signal that is held back, by Ctrl-C on Windows, or by a cancelled future.
_WAKE_SECONDS = 0.05


@dataclass
class Loop:
    """One call of `Search.run`. After an error it starts no more probes, but sees out those under way."""

    state: State
    workers: Workers
    jobs: int
    confirm: bool
    deadline: float  # by `time.monotonic`
    watch: Callable[[Event], None]

    def __post_init__(self) -> None:
        self._tasks: dict[Future[Outcome], Task] = {}
        self._given_up: set[Future[Outcome]] = set()
        self._errors: list[BaseException] = []
        self._count = len(self._evidence.history)

    def run(self) -> None:
        with self.state.writing():
            self._note_command()
            self._note_builds_kept()
        self.watch(Event("begin"))
        try:
            self._start_more()
            while self._tasks:
                self._wait()
                self._collect()
                self._give_up_unwanted()
                self._start_more()
        except BaseException as error:
            self._abandon(error)
            raise
        if self._errors:
            raise self._errors[0]
        self._check_no_change()

    @property
    def _evidence(self) -> Evidence:
        return self.state.evidence

    def _note_command(self) -> None:
        """Records the command. If it may differ from the last, earlier verdicts only steer the search."""
        digest = self.workers.digest
        if digest is None:
            return
        has_run = any(verdict.by_command for verdict in self._evidence.verdicts)
        if digest != self._evidence.command:
            if has_run:
                log.warning("the command has changed, so no answer will rest on its earlier verdicts")
            self.state.change_command(digest)
        elif has_run and self._is_worth_checking_again():
            log.info("this search had ended; it is checked again, in case the test has been mended")
            self.state.change_command(digest)

    def _is_worth_checking_again(self) -> bool:
        """No digest shows that a script was edited, but a second run of a finished search suggests it."""
        settings = self._evidence.settings
        has_limits = settings.budget is not None or self._evidence.fails_left is not None
        if has_limits or settings.noise or not self.confirm:
            return False
        return has_ended(self.state, confirm=True)

    def _note_builds_kept(self) -> None:
        settings = self._evidence.settings
        builds_kept = self.workers.builds_kept
        if settings.noise and builds_kept not in (None, settings.noise.builds_kept):
            name = "flaky" if settings.flaky else "metric"
            self.state.restate(**{name: replace(settings.noise, builds_kept=builds_kept)})

    def _start_more(self) -> None:
        self.workers.check_signals()
        jobs = 1 if self._evidence.must_run_alone else self.jobs
        if self._errors or len(self._tasks) >= jobs:
            return
        unsent: list[Probe] = []
        try:
            with self.state.writing():
                unsent = self._start_probes(jobs - len(self._tasks))
            while unsent:
                self._send(unsent[0], is_alone=jobs == 1 or unsent[0].is_rerun)
                del unsent[0]
        except Exception as error:
            self._errors.append(error)
            for probe in unsent:
                self._cancel(probe.node)
            self._give_up_unwanted()

    def _start_probes(self, count: int) -> list[Probe]:
        """The planner's next probes. When it has none and all is quiet, a rerun that confirms its answer."""
        if self.confirm and self._evidence.should_go_on_as_flaky:
            log.warning(
                "the verdicts disagree, so the test is taken to be flaky; the search goes on with them all"
            )
            self.state.restate(flaky=Flaky(builds_kept=self.workers.builds_kept))
        probes = self.state.start_next(count, self._fits)
        if probes or self._tasks or not self.confirm:
            # One that is built goes first, so that no other takes the worker that has it.
            return sorted(probes, key=lambda probe: probe.build != "reused")
        rerun = self._next_rerun()
        if rerun is None or not self._fits(rerun):
            return []
        self.state.start(rerun)
        return [rerun]

    def _next_rerun(self) -> Probe | None:
        """The bound that is still built goes first. Under a cap, the one that should spend no fail does."""
        evidence = self._evidence
        reruns = [evidence.probe(*rerun)._replace(is_rerun=True) for rerun in possible_reruns(self.state)]
        if evidence.fails_left is not None:
            return min(reruns, key=lambda rerun: evidence.counts["fail"][rerun.node], default=None)
        return min(reruns, key=lambda rerun: rerun.build != "reused", default=None)

    def _fits(self, probe: Probe) -> bool:
        """Whether it should end before the deadline, if it takes as long as others of its kind."""
        seconds = self._evidence.biller.times.measured(probe.build) or 0
        return time.monotonic() + seconds < self.deadline

    def _send(self, probe: Probe, *, is_alone: bool) -> None:
        evidence = self._evidence
        self._count += 1
        candidate = evidence.label(probe.node)
        beside = evidence.label(evidence.biller.other_node(probe.beside))
        task = Task(probe, self._count, candidate, beside, is_alone, evidence.has_tested_both_ends)
        self.watch(Event("rerun" if probe.is_rerun else "probe", candidate))
        self._tasks[self.workers.start(task)] = task

    def _wait(self) -> None:
        while not any(future.done() for future in self._tasks):
            wait(self._tasks, _WAKE_SECONDS, FIRST_COMPLETED)
            self.workers.check_signals()
            # Under a cap, a probe that is ended may have been a fail, so it is seen out.
            if time.monotonic() >= self.deadline and self._evidence.fails_left is None:
                for future in self._tasks:
                    self._give_up(future)
        self.workers.check_signals()

    def _collect(self) -> None:
        """All that have ended are recorded before anyone is told, since telling may block."""
        was_alone = self._evidence.must_run_alone
        earlier_count = self._evidence.set_aside_count
        events = [self._end(future) for future in list(self._tasks) if future.done()]
        try:
            for event in events:
                self.watch(event)
        except Exception as error:
            self._errors.append(error)
        if self._evidence.must_run_alone and not was_alone:
            log.warning(
                "the verdicts disagree, as when workers share a directory or a port; "
                "those from side by side are set aside, and the search goes on with one worker"
            )
        elif not was_alone and self._evidence.set_aside_count > earlier_count:
            log.warning("an earlier verdict has proved wrong, so those of the earlier runs are all set aside")

    def _end(self, future: Future[Outcome]) -> Event:
        task = self._tasks.pop(future)
        if future in self._given_up and (future.cancelled() or isinstance(future.exception(), NoVerdict)):
            self._cancel(task.probe.node)
            return Event("given up", task.candidate)
        try:
            if future.cancelled():
                name = self._evidence.name(task.probe.node)
                raise CancelledError(f"the executor cancelled the probe of {name}")
            return self._record(task, future.result())
        except Exception as error:
            self._errors.append(error)
            return Event("no verdict", task.candidate, error=error)

    def _record(self, task: Task, outcome: Outcome) -> Event:
        probe = task.probe
        node = self._skipped_beside(probe, outcome) if outcome.is_other_skipped else probe.node
        verdict = Verdict(
            node,
            outcome.reply or "skip",
            seconds=outcome.seconds,
            setup_seconds=outcome.setup_seconds,
            unit=outcome.unit,
            is_rerun=probe.is_rerun,
            # Only a confirmation could show that it was spoiled.
            is_shared=not task.is_alone and self.confirm and not self._evidence.settings.noise,
            by_command=self.workers.digest is not None,
        )
        with self.state.writing():
            if outcome.reading is not None and outcome.other_reading is not None:
                readings = Readings(outcome.reading, outcome.other_reading)
                reply = self.state.planner.judge(readings, probe.beside)
                verdict = verdict._replace(reply=reply, readings=readings, beside=probe.beside)
            self.state.add(verdict)
        return Event("verdict", self._evidence.label(node), outcome)

    def _skipped_beside(self, probe: Probe, skip: Outcome) -> int:
        """Gives up a probe whose other reading was skipped, and returns the node that the skip is of."""
        reference = self._evidence.reference
        assert reference is not None
        if probe.beside is not None and probe.beside != reference:
            self._cancel(probe.node)
            return probe.beside
        name = self._evidence.name(reference)
        if self.workers.digest is None:
            raise ValueError(f"the test skipped the reference, {name}, which every probe needs")
        raise NoVerdict(f"every probe needs a reading of the reference, {name}, but there {skip.cause}")

    def _give_up_unwanted(self) -> None:
        with self.state.lock:
            needless = self.state.needless
        for future, task in self._tasks.items():
            is_spoiled = self._evidence.must_run_alone and not task.is_alone
            is_withdrawn = self._errors and self.workers.is_queued(future)
            if task.probe.node in needless or is_spoiled or is_withdrawn:
                self._give_up(future)

    def _give_up(self, future: Future[Outcome]) -> None:
        self._given_up.add(future)
        self.workers.give_up(future)

    def _abandon(self, error: BaseException) -> None:
        """Keeps the verdicts that have come in, and waits for no more."""
        for future in list(self._tasks):
            self.workers.give_up(future)
            has_outcome = future.done() and not future.cancelled() and future.exception() is None
            # Whatever a command said may be a reaction to the same signal.
            if has_outcome and not isinstance(error, Interrupted):
                self._end(future)

    def _check_no_change(self) -> None:
        if self._evidence.reference is None or self.state.planner.finding().status != "all_pass":
            return
        try:
            self.workers.check_no_change()
        except NoVerdict:
            with self.state.writing():
                self.state.discard_command_verdicts()
            raise

    def _cancel(self, node: int) -> None:
        with self.state.writing():
            self.state.cancel(node)
