"""What the probe loop needs of a test: workers that turn tasks into outcomes."""

import random
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from costsearch._search.events import Outcome, Probe
from costsearch._search.evidence import Evidence


class NoVerdict(RuntimeError):
    """A run of the test says nothing about its candidate, so the search stops."""


class Interrupted(KeyboardInterrupt):
    """A signal has asked this process to end."""

    def __init__(self, number: int) -> None:
        super().__init__(f"interrupted by {signal.Signals(number).name}")
        self.number = number


class Task(NamedTuple):
    """One probe to run."""

    probe: Probe
    number: int
    candidate: Any
    beside: Any  # with a metric, the candidate that is read beside it
    is_alone: bool  # no other task runs until it has ended
    are_ends_read: bool  # so the test is known to work


class Workers(ABC):
    """Runs tasks. Only the loop's thread calls it."""

    digest: str | None = None  # of the command, if the test is one
    builds_kept: int | None = None  # how many candidates stay built, if it builds them

    @abstractmethod
    def start(self, task: Task) -> Future[Outcome]: ...

    def give_up(self, future: Future[Outcome]) -> None:
        """Ends a task if it can. Its future is then cancelled, or ends with NoVerdict."""
        future.cancel()

    def is_queued(self, future: Future[Outcome]) -> bool:
        """Whether a task is known not to have begun."""
        return False

    def check_signals(self) -> None:
        """Raises Interrupted if one has come, where the workers hold signals back."""
        return

    def check_no_change(self) -> None:
        """Raises NoVerdict if the readings may be alike only because the test does not read the candidate."""
        return


class Test(ABC):
    """A test that brings its own workers. A `Command` is one."""

    @abstractmethod
    def _open(self, evidence: Evidence, jobs: int) -> AbstractContextManager[Workers]: ...


def read_pair(task: Task, read_own: Callable[[], Outcome], read_other: Callable[[], Outcome]) -> Outcome:
    """Reads both candidates of a task, unless the first is skipped.

    Their order is by the toss of a coin, so that whatever favours the first run of two favours neither side.
    The task's number seeds it, so that a search repeats.
    """
    is_other_first = random.Random(task.number).choice([True, False])
    outcomes: dict[bool, Outcome] = {}
    for is_other in (is_other_first, not is_other_first):
        outcome = read_other() if is_other else read_own()
        if outcome.reply == "skip":
            return outcome._replace(is_other_skipped=is_other)
        outcomes[is_other] = outcome
    own = outcomes[False]
    other = outcomes[True]
    return own._replace(
        other_reading=other.reading,
        seconds=own.seconds + other.seconds,
        setup_seconds=own.setup_seconds + other.setup_seconds,
    )
