"""One workspace's part in a probe: the checkout, the setup and the test. It never touches the search."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from costsearch._core.inputs import show
from costsearch._run.judge import SKIP_STATUS, Judge
from costsearch._run.output import Output
from costsearch._run.process import Exit, Launch, describe_exit, run_program
from costsearch._run.readings import Watcher
from costsearch._run.words import CANDIDATE_VARIABLE, WORKER_VARIABLE, CommandLine
from costsearch._run.workspaces import Workspace
from costsearch._search.events import Outcome
from costsearch._search.workers import NoVerdict


class Recipe(NamedTuple):
    """What every probe does."""

    test: CommandLine
    setup: CommandLine | None
    judge: Judge
    is_quiet: bool


class Site:
    """A workspace, with the candidate that is set up in it. Its methods raise ValueError or OSError.

    `output_of` says how a candidate's output is shown. Another thread may set `halt`, to end what is running.
    """

    def __init__(self, recipe: Recipe, workspace: Workspace, output_of: Callable[[str], Output]) -> None:
        self.built: str | None = None
        self.halt = threading.Event()
        self._recipe = recipe
        self._workspace = workspace
        self._output_of = output_of
        self._left_by_setup = ExitStack()
        self._uncounted_seconds = 0.0  # spent on making it ready, and not yet part of an outcome

    def clear(self) -> None:
        """Ends what the setup left running. The next probe is set up afresh."""
        self.built = None
        self._left_by_setup.close()

    def prepare(self, label: str) -> Outcome | None:
        """None if the candidate is ready to test, and otherwise its skip."""
        recipe = self._recipe
        if self.built == label and (recipe.setup or recipe.judge.compares_readings):
            return None
        began = time.perf_counter()
        self.clear()
        self._workspace.check_out(label)
        status = self._set_up(recipe.setup, label) if recipe.setup else 0
        self._uncounted_seconds += time.perf_counter() - began
        if status == 0:
            self.built = label
            return None
        cause = f"the setup {describe_exit(status)}"
        if not 0 < status <= SKIP_STATUS:
            raise NoVerdict(cause)
        return self._with_preparation(Outcome("skip", 0, cause=cause))

    def test(self, label: str, are_ends_read: bool) -> Outcome:
        if skip := self.prepare(label):
            return skip
        ending, watcher = self._run_test(label)
        self._workspace.check_undisturbed(label, has_succeeded=ending.status == 0)
        outcome = self._recipe.judge.outcome(ending, watcher, are_ends_read)
        return self._with_preparation(outcome)._replace(last_lines=watcher.last_lines)

    def reads_without_sources(self, label: str) -> bool:
        """Whether the test gives a reading where none of the commit's files is."""
        self.built = None
        self._workspace.hold_only_kept_files()
        try:
            ending, watcher = self._run_test(label)
            return self._recipe.judge.outcome(ending, watcher, are_ends_read=True).reading is not None
        except (NoVerdict, ValueError):
            return False

    def _set_up(self, setup: CommandLine, label: str) -> int:
        launch = self._workspace.setup_launch(setup.words_for(label))
        ending = self._run(label, launch, self._output_of(label), self._left_by_setup)
        self._workspace.check_undisturbed(label, has_succeeded=ending.status == 0)
        assert ending.status is not None  # it has no timeout
        return ending.status

    def _run_test(self, label: str) -> tuple[Exit, Watcher]:
        judge = self._recipe.judge
        watcher = Watcher(judge.pattern)
        launch = self._workspace.test_launch(self._recipe.test.words_for(label))
        output = replace(self._output_of(label), watch=watcher.see)
        return self._run(label, replace(launch, timeout=judge.timeout), output), watcher

    def _run(self, label: str, launch: Launch, output: Output, later: ExitStack | None = None) -> Exit:
        if self.halt.is_set():
            raise NoVerdict("it never began")
        variables = {CANDIDATE_VARIABLE: label, WORKER_VARIABLE: str(self._workspace.worker)}
        launch = replace(launch, environment={**(launch.environment or {}), **variables})
        try:
            ending = run_program(launch, output, self.halt, later)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise NoVerdict(f"cannot run {show(launch.words[0])}: {cause}") from None
        if ending.status is None and self.halt.is_set():
            raise NoVerdict("the command was ended")
        return ending

    def _with_preparation(self, outcome: Outcome) -> Outcome:
        seconds = self._uncounted_seconds
        self._uncounted_seconds = 0
        setup_seconds = round(seconds, 6) if self._recipe.setup else 0
        return outcome._replace(seconds=round(outcome.seconds + seconds, 6), setup_seconds=setup_seconds)
