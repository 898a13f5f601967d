"""`Search`, the public face: it checks arguments, and turns candidates into nodes and back."""

import json
import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from typing import Any, Generic, Self, SupportsFloat

from costsearch._core.cheap import Cheap
from costsearch._core.inputs import counted, read_count, read_flag, read_number
from costsearch._core.problem import Bisection, Staged
from costsearch._core.types import Amount, Candidate, ObjectiveName, StrPath
from costsearch._search.answer import has_ended, result_of
from costsearch._search.direction import Find
from costsearch._search.events import Event, Readings, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.function import open_function
from costsearch._search.loop import Loop
from costsearch._search.noise import Flaky, Metric
from costsearch._search.result import SKIP, Forecast, PlanKind, Result, Skip, read_reading, read_reply
from costsearch._search.settings import Settings
from costsearch._search.state import State
from costsearch._search.storage.journal import Journal
from costsearch._search.times import Times
from costsearch._search.workers import Test, Workers


class Search(Generic[Candidate]):
    """Finds where candidates start to fail, or to pass, at the least cost.

    Args:
        bisection: What is searched: a `Bisection`, a `Commits` or a `Sizes`. A list or a range is taken
            as a `Bisection` of it.
        objective: Whether to make the "expected" or the "worst" cost least.
        good, bad: Candidates stated to pass and to fail. For `Commits`, either may be several.
        journal: The path of a file that keeps the verdicts. If it exists, the search resumes from it.
        find: "first_fail", or "first_pass" where the candidates fail up to some point and then pass.
        check_ends: Whether to test what an answer rests on, if nothing has. Default: only for `Commits`.
        untestable: Candidates that are never probed, and stay suspects.
        budget: No probe is started that could take `Result.paid` past it.
        flaky: A `Flaky`, or True, if one verdict cannot be trusted.
        metric: A `Metric`, or True, if the test gives a number and the search is for a change in it.
        cheap: Directories whose entries name cheap candidates, as a mapping to their prices. As a list, with
            no prices, it makes the search take every price from the times that it measures.
        places: For a range, the decimal places of the numbers that it stands for. With 2, 25 is 0.25.

    Raises:
        TypeError, ValueError: An argument is not as above, or the journal is refused.
        TooLargeError: It has `max_fails`, and too many prices to plan for.

    Example:
        >>> import costsearch as cs
        >>> builds = cs.Bisection(["a1", "b2", "c3", "d4"], cost=[40, 1, 40, 40])
        >>> cs.Search(builds).run(lambda build: build < "c3").first_fail
        'c3'
    """

    def __init__(  # noqa: PLR0913 - the public arguments
        self,
        bisection: Bisection[Candidate] | Staged[Candidate] | list[Candidate] | tuple[Candidate, ...] | range,
        objective: ObjectiveName = "expected",
        *,
        good: Any = None,
        bad: Any = None,
        journal: StrPath | None = None,
        find: Find = "first_fail",
        check_ends: bool | None = None,
        untestable: Iterable[Any] = (),
        budget: Amount | None = None,
        flaky: Flaky | bool | None = None,
        metric: Metric | bool | None = None,
        cheap: StrPath | Iterable[StrPath] | Mapping[Any, SupportsFloat] | Cheap | None = None,
        places: int = 0,
    ) -> None:
        settings = Settings.read(
            bisection,
            objective,
            good=good,
            bad=bad,
            find=find,
            check_ends=check_ends,
            untestable=untestable,
            budget=budget,
            flaky=flaky,
            metric=metric,
            cheap=cheap,
            places=places,
        )
        if settings.cheap:
            settings = replace(settings, problem=settings.problem_now(Times())[0])
        file = None if journal is None else Journal(journal)
        stored = file.read(settings.problem) if file else None
        self._state = State(settings, file, stored)
        if stored is None:
            self._state.planner.refuse_if_too_large()

    @classmethod
    def open(cls, journal: StrPath, *, cost: Any = None, fail_cost: Any = None) -> Self:
        """The search as it was last set up, from its journal alone.

        Args:
            journal: The path of the journal.
            cost, fail_cost: New prices, as for `reprice`. A cost that was a function must be given again.

        Raises:
            ValueError: The journal holds no search, is refused, or needs its function.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(100), journal="open.jsonl").tell(40, True)
            >>> cs.Search.open("open.jsonl").result.last_pass
            40
        """
        file = Journal(journal)
        stored = file.read(known=None)
        if stored is None:
            raise ValueError(f"there is no search in {os.fsdecode(journal)!r}")
        search = cls.__new__(cls)
        search._state = State(stored.settings.with_prices_given(cost, fail_cost), file, stored)
        return search

    @property
    def problem(self) -> Bisection[Candidate] | Any:
        """What is searched, at the present prices: a `Bisection`, a `Commits` or a `Sizes`.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Sizes(1)).problem
            <Sizes 1..>
        """
        return self._evidence.settings.problem

    @property
    def settings(self) -> dict[str, Any]:
        """The other arguments in force, by name, with those that a journal supplied.

        Example:
            >>> import costsearch as cs
            >>> settings = cs.Search(cs.Bisection(9), good=2).settings
            >>> settings["good"], settings["find"], settings["check_ends"]
            (2, 'first_fail', False)
        """
        return self._evidence.settings.arguments() | {"check_ends": self._evidence.checks_ends}

    @property
    def reference(self) -> Candidate | Any:
        """With a `metric`, the early end, which is read beside every candidate. Otherwise None.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15), good=3, metric=cs.Metric()).reference
            3
        """
        return self._evidence.label(self._evidence.reference)

    def next(self) -> Candidate | Any:
        """The candidate to probe, or None when nothing more can be learned. A `pending` one comes first.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15)).next()
            8
        """
        with self._state.lock:
            pending = self._state.pending
            nodes = self._state.planner.choose(1, ()) if pending is None else [pending]
            return self._evidence.label(nodes[0]) if nodes else None

    def affords(self, candidate: Candidate) -> bool:
        """Whether the budget covers a probe of `candidate`. `ask` and `run` check it; `next` does not.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(3, cost=[1, 40, 1]), budget=10)
            >>> search.affords(1), search.affords(2)
            (True, False)
        """
        with self._state.lock:
            node = self._locate(candidate)
            idle = [node] if self._evidence.in_flight(node) else []
            return self._evidence.affords(self._evidence.probe(node), idle)

    def ask(self, count: int = 1) -> tuple[Candidate, ...]:
        """Up to `count` more candidates to probe at once, chosen with the running ones in mind.

        They are `running` until `tell` or `cancel`. There are fewer when no more would help, or the budget
        allows no more.

        Raises:
            TypeError, ValueError: `count` is not a whole number, at least 0, or the journal is refused.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(99))
            >>> search.ask(3), search.running
            ((25, 50, 75), (25, 50, 75))
        """
        count = read_count("count", count, least=0)
        with self._state.writing():
            return self._evidence.labels(probe.node for probe in self._state.start_next(count))

    def tell(
        self,
        candidate: Candidate,
        verdict: bool | Skip | SupportsFloat,
        *,
        duration: SupportsFloat | None = None,
        reference_reading: SupportsFloat | None = None,
    ) -> None:
        """Records a `verdict` on any `candidate`: True (pass), False (fail) or SKIP. `duration` is seconds.

        With a `metric`, the verdict is SKIP or a reading, and `reference_reading` is the one taken beside it.

        Raises:
            ValueError: It contradicts what is known, and nothing changes. If it was running, or checked an
                end, it is recorded instead, and the status becomes "contradicted".
            TypeError: The verdict is none of these.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15))
            >>> search.tell(3, False)
            >>> search.result.suspects
            (1, 2, 3)
        """
        seconds = None if duration is None else read_number("duration", duration)
        has_metric = self._evidence.settings.metric is not None
        if reference_reading is not None and not has_metric:
            raise TypeError("reference_reading is only for a search with a metric")
        with self._state.writing():
            if has_metric and verdict is not SKIP:
                own = read_reading("verdict", verdict)
                readings = Readings(own, read_reading("reference_reading", reference_reading))
                reply = self._state.planner.judge(readings, beside=None)
            else:
                readings = None
                reply = read_reply("verdict", verdict)
            self._state.add(Verdict(self._locate(candidate), reply, seconds=seconds, readings=readings))

    def cancel(self, candidate: Candidate) -> None:
        """Gives up the probe of `candidate`, at no charge. `ValueError` if it is not running.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15))
            >>> search.cancel(*search.ask())
            >>> search.running
            ()
        """
        with self._state.writing():
            node = self._locate(candidate)
            if not self._evidence.in_flight(node):
                raise ValueError(f"candidate {self._evidence.name(node)} is not running")
            self._state.cancel(node)

    def undo(self) -> None:
        """Takes back the last verdict. `ValueError` if there is none.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15))
            >>> search.tell(3, False)
            >>> search.undo()
            >>> search.result.probes
            ()
        """
        with self._state.writing():
            self._state.undo()

    def reprice(self, cost: Any, *, fail_cost: Any = None) -> None:
        """Sets new prices, in any form that the problem takes. It may be called from inside a test.

        As when the problem is made, `fail_cost` defaults to `cost`. A probe in flight keeps its price.
        The new prices replace those of `cheap` too.

        Raises:
            TypeError, ValueError: The problem would refuse these prices.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15, cost=40))
            >>> search.reprice(lambda k: 1 if k == 7 else 40)
            >>> search.next()
            7
        """
        with self._state.writing():
            problem = self._evidence.space.repriced(cost, fail_cost)
            if self._evidence.settings.cheap:
                self._state.restate(cheap=None, problem=problem)
            self._state.reprice(problem)

    def run(  # noqa: PLR0913 - the public arguments
        self,
        test: Callable[[Candidate], Any] | Test,
        *,
        fails_on: type[BaseException] | Iterable[type[BaseException]] = (),
        jobs: int = 1,
        executor: Executor | None = None,
        confirm: bool | None = None,
        time_limit: SupportsFloat | None = None,
        watch: Callable[[Event], None] | None = None,
    ) -> Result[Candidate]:
        """Runs `test` on candidates until nothing more can be learned, or the budget is spent.

        Args:
            test: A `Command`, or a function of the candidate that returns True (pass), False (fail) or SKIP.
                With a `metric`, it returns a reading or SKIP.
            fails_on: Exceptions that are a fail. Any other propagates, and leaves its candidate `pending`.
            jobs: How many probes to keep going. With more than one, a function runs on threads.
            executor: Where to run a function instead. It is not shut down.
            confirm: Whether to rerun the answer's bounds. Default: for `Commits`, a `Command` or a metric.
            time_limit: The seconds that this call may take.
            watch: Is called as each probe starts and ends, with an event that has a `kind` and a `candidate`.

        Raises:
            TypeError: An argument, or a result of `test`, is not as above.
            RuntimeError: A `Command` gave no verdict.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(1000)).run(lambda k: k < 321, jobs=4).first_fail
            321
        """
        evidence = self._evidence
        has_metric = evidence.reference is not None
        if confirm is None:
            confirm = isinstance(test, Test) or evidence.space.repo is not None or has_metric
        confirm = read_flag("confirm", confirm)
        jobs = read_count("jobs", jobs)
        if evidence.space.max_fails:
            jobs = 1
        seconds = math.inf if time_limit is None else read_number("time_limit", time_limit)
        deadline = time.monotonic() + seconds

        if not isinstance(test, Test):
            opened: AbstractContextManager[Workers] = open_function(
                test, fails_on, jobs, executor, has_metric
            )
        elif fails_on or executor is not None:
            raise TypeError("fails_on and executor are for a function, not for a Command")
        else:
            opened = test._open(evidence, jobs)  # a `Command` checks commits out, and puts the tree back
        with opened as workers, self.take_over():
            Loop(self._state, workers, jobs, confirm, deadline, watch or (lambda event: None)).run()
        return self.result

    def take_over(self) -> AbstractContextManager[None]:
        """Holds the journal as `run` does, for a loop of your own. `ValueError` if a run holds it already.

        Probes that were in flight count as cut off: `ask` offers again those that still matter. With
        `max_fails` none is tried again, and it is a `ValueError` until you `tell` or `cancel` it.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15), journal="loop.jsonl")
            >>> with search.take_over():
            ...     while asked := search.ask():
            ...         search.tell(asked[0], asked[0] < 6)
            >>> search.result.first_fail
            6
        """
        return self._state.taking_over()

    def save(self, **notes: Any) -> None:
        """Writes the setup to the journal now, which otherwise waits for the next event, and adds `notes`.

        Raises:
            TypeError, ValueError: A note cannot be written as JSON, or the journal is refused.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15), journal="saved.jsonl").save(machine="arm64")
            >>> cs.Search.open("saved.jsonl").notes
            {'machine': 'arm64'}
        """
        plain = json.loads(json.dumps(notes, allow_nan=False))
        with self._state.writing():
            self._state.save(plain)

    @property
    def notes(self) -> dict[str, Any]:
        """A copy of what `save` has recorded.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15)).notes
            {}
        """
        return deepcopy(self._evidence.notes)

    @property
    def running(self) -> tuple[Candidate, ...]:
        """The probes in flight: started by `ask` or `run`, here or in the journal, and not yet answered.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15))
            >>> search.ask() == search.running == (8,)
            True
        """
        with self._state.lock:
            return self._evidence.labels(self._state.running)

    @property
    def needless(self) -> tuple[Candidate, ...]:
        """The running probes that no longer matter, and may as well be ended and cancelled.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(99))
            >>> first, second, third = search.ask(3)
            >>> search.tell(second, False)
            >>> search.needless == (third,)
            True
        """
        with self._state.lock:
            return self._evidence.labels(self._state.needless)

    @property
    def pending(self) -> Candidate | Any:
        """The first probe in flight that still matters, as after a run was cut off; otherwise None.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(15))
            >>> search.ask() == (search.pending,)
            True
        """
        with self._state.lock:
            return self._evidence.label(self._state.pending)

    @property
    def plan(self) -> PlanKind:
        """How the next probe is chosen.

        It is "exact", "greedy", "binary", "staged", "steering", "grinding" or "flaky".

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15)).plan, cs.Search(cs.Sizes(1)).plan
            ('exact', 'staged')
        """
        with self._state.lock:
            return self._state.planner.kind

    @property
    def exact(self) -> bool:
        """Whether the present plan, for one probe at a time, is optimal.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15)).exact
            True
        """
        return self.plan == "exact"

    def forecast(self) -> Forecast:
        """What is left to try, and the plan's mean cost, worst cost and most probes beside binary search's.

        Example:
            >>> import costsearch as cs
            >>> forecast = cs.Search(cs.Bisection(3, cost=[1, 40, 1])).forecast()
            >>> forecast.plan.worst_cost, forecast.binary_search.worst_cost
            (42, 41)
        """
        with self._state.lock:
            return self._state.planner.forecast()

    def odds(self, count: int = 3) -> tuple[tuple[Candidate, float], ...]:
        """With `flaky` or `metric`, the `count` leading suspects, each with the belief in it.

        Raises:
            TypeError, ValueError: `count` is not a whole number, at least 1.

        Example:
            >>> import costsearch as cs
            >>> search = cs.Search(cs.Bisection(9), flaky=cs.Flaky())
            >>> result = search.run(lambda k: k < 4)
            >>> search.odds(1) == ((4, result.confidence),)
            True
        """
        with self._state.lock:
            leaders = self._state.planner.odds(read_count("count", count))
            return tuple((self._evidence.label(node), belief) for node, belief in leaders)

    @property
    def result(self) -> Result[Candidate]:
        """What is known now.

        Example:
            >>> import costsearch as cs
            >>> cs.Search(cs.Bisection(15), good=5).result
            <Result: searching, last_pass=5, 10 suspects, 0 probes, spent=0>
        """
        with self._state.lock:
            return result_of(self._state)

    def __repr__(self) -> str:
        probes = counted(len(self._evidence.verdicts), "probe")
        return f"<Search of {repr(self.problem)[1:-1]}: {self.result.status} after {probes}>"

    @property
    def _evidence(self) -> Evidence:
        return self._state.evidence

    def _locate(self, candidate: Any) -> int:
        return self._evidence.space.locate("candidate", candidate)


# The command line needs these besides the public members.


def evidence_of(search: Search[Any]) -> Evidence:
    return search._evidence


def refresh_prices(search: Search[Any]) -> None:
    """Reads the directories of `cheap` again, as `ask` does."""
    if search._evidence.settings.cheap:
        with search._state.writing():
            search._state.refresh_prices()


def mark_untestable(search: Search[Any], candidates: Iterable[Any]) -> None:
    with search._state.writing():
        search._state.restate(untestable=(*search._evidence.settings.untestable, *candidates))


def is_finished(search: Search[Any], *, confirm: bool) -> bool:
    """Whether `run` has nothing more to try, whatever the budget."""
    return has_ended(search._state, confirm=confirm)
