"""`Command`: a program as the test of a search."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, Literal, SupportsFloat, TypeAlias, get_args

from costsearch._core.errors import Argument, worded
from costsearch._core.inputs import read_choice, read_count, read_flag, read_number, read_paths, show
from costsearch._core.log import log
from costsearch._core.quantities import Quantity, read_quantity
from costsearch._core.types import StrPath
from costsearch._run.ending import signals_noted
from costsearch._run.judge import ON_TIMEOUT, Judge, Meaning
from costsearch._run.pool import Pool
from costsearch._run.readings import METRIC, Printed
from costsearch._run.site import Recipe
from costsearch._run.words import CommandLine
from costsearch._run.workspaces import Needs, open_workspaces
from costsearch._search import Search, evidence_of
from costsearch._search.digest import digest_of
from costsearch._search.evidence import Evidence
from costsearch._search.workers import Test, Workers

Checkout: TypeAlias = Literal["auto", "worktree", "none", "current"]

_TIME = "time"
_FAIL_PATTERN = Argument("fail_pattern")


class Command(Test):
    """A program as the test of `Search.run`. Status 0 is a pass, 1 to 124 a fail, and 125 a skip.

    With `Commits`, each is checked out for it, and the user's branch and files are put back afterwards.

    Args:
        words: The program and its arguments. Each {} becomes the candidate, and no shell reads them.
        setup: A command, as words or as text, that builds a candidate once for all of its runs.
        timeout: The seconds after which the program and its children are ended.
        on_timeout: What that means: "fail", "pass", "skip" or "stop". Default: "fail", but for a metric.
        fail_on: More exit statuses that are a fail. Death by signal S counts as 128 + S.
        fail_pattern: A line of output that matches is a fail, and any other failure is a skip.
        metric: "time", or a pattern whose first group is a reading.
        fail_above, fail_below: Limits on the reading, as numbers or as text such as "200ms". With neither,
            the `Search` needs its `metric`.
        checkout: "auto" is in place, or in temporary worktrees with several jobs or a metric. "worktree" is
            always in those, "none" only passes the hash, and "current" goes on with a search by hand.
        submodules: Whether the submodules follow each commit.
        keep: Files and directories of which every commit gets the user's version.
        directory: Where it runs. Default: the `repo` of `Commits`, and otherwise here.
        quiet: Whether to drop the program's output, which otherwise goes to standard error.

    Raises:
        TypeError, ValueError: An argument is not as above.

    Example:
        >>> import costsearch as cs, sys
        >>> fits = cs.Command([sys.executable, "-c", "raise SystemExit({} > 5)"])
        >>> result = cs.Search(range(8)).run(fits)
        >>> result.first_fail, result.confirmed
        (6, True)
    """

    def __init__(  # noqa: PLR0913 - the public arguments
        self,
        words: Sequence[StrPath],
        *,
        setup: Sequence[StrPath] | None = None,
        timeout: SupportsFloat | None = None,
        on_timeout: Meaning | None = None,
        fail_on: int | Iterable[int] = (),
        fail_pattern: str | re.Pattern[str] | None = None,
        metric: str | re.Pattern[str] | None = None,
        fail_above: SupportsFloat | str | None = None,
        fail_below: SupportsFloat | str | None = None,
        checkout: Checkout = "auto",
        submodules: bool = True,
        keep: StrPath | Iterable[StrPath] = (),
        directory: StrPath | None = None,
        quiet: bool = False,
    ) -> None:
        has_limit = fail_above is not None or fail_below is not None
        if metric is None and has_limit:
            raise worded(
                ValueError, Argument("fail_above"), " and ", Argument("fail_below"), " need ", METRIC
            )
        if metric is not None and fail_pattern is not None:
            raise worded(
                ValueError, _FAIL_PATTERN, " cannot go with ", METRIC, ", whose reading gives the verdict"
            )
        if on_timeout is not None and timeout is None:
            raise worded(ValueError, Argument("on_timeout"), " needs ", Argument("timeout"))
        if on_timeout is None:
            on_timeout = "stop" if metric is not None and not has_limit else "fail"
        statuses = fail_on if isinstance(fail_on, Iterable) else [fail_on]
        judge = Judge(
            fail_on=frozenset(read_count("each of fail_on", status) for status in statuses),
            timeout=_read_timeout(timeout),
            on_timeout=read_choice("on_timeout", on_timeout, ON_TIMEOUT),
            has_metric=metric is not None,
            pattern=_read_pattern(_FAIL_PATTERN, fail_pattern) or _read_metric(metric),
            fail_above=_read_limit(Argument("fail_above"), fail_above),
            fail_below=_read_limit(Argument("fail_below"), fail_below),
            seen=[],
        )
        if judge.compares_readings and (judge.fail_on or on_timeout in ("pass", "fail")):
            raise worded(
                ValueError, METRIC, " compares readings, so a run with none can only be a skip, or stop it"
            )
        self._recipe = Recipe(
            CommandLine.read("words", words),
            None if setup is None else CommandLine.read_setup(setup),
            judge,
            read_flag("quiet", quiet),
        )
        self._checkout = read_choice("checkout", checkout, get_args(Checkout))
        self._submodules = read_flag("submodules", submodules)
        self._directory = None if directory is None else os.path.abspath(os.fsdecode(directory))
        self._keep = read_paths("keep", keep, "files or directories")

    def __repr__(self) -> str:
        return f"<Command {show(self._recipe.test.words[0])}>"  # its arguments may hold a token

    @contextmanager
    def _open(self, evidence: Evidence, jobs: int) -> Iterator[Workers]:
        needs = self._needs(evidence, jobs)
        self._check_fits(evidence)
        if jobs > 1 and self._recipe.judge.has_metric and self._recipe.judge.pattern is None:
            log.warning("warning: probes that run side by side disturb each other's times")
        digest = self._digest(evidence)
        seen = []
        for verdict in evidence.verdicts:
            if verdict.unit and not verdict.is_hint and digest == evidence.command:
                seen.append(Printed(Quantity(1, None), verdict.unit))
        recipe = self._recipe._replace(judge=replace(self._recipe.judge, seen=seen))
        with (
            signals_noted() as signals,  # so that no checkout is left halfway, and no child running
            open_workspaces(evidence.space, needs) as workspaces,
            closing(Pool(recipe, workspaces, jobs, evidence, signals)) as pool,
        ):
            pool.digest = digest
            yield pool

    def _needs(self, evidence: Evidence, jobs: int) -> Needs:
        has_reference = evidence.reference is not None
        checkout: Literal["none", "in place", "worktrees"] = "in place"
        if self._checkout == "none" or evidence.space.repo is None:
            checkout = "none"
        elif self._checkout == "worktree" or jobs > 1 or has_reference:
            checkout = "worktrees"
        cheap = evidence.settings.cheap
        return Needs(
            count=2 * jobs if has_reference and checkout == "worktrees" else jobs,
            checkout=checkout,
            with_submodules=self._submodules,
            test=self._recipe.test.words,
            setup=self._recipe.setup.words if self._recipe.setup else (),
            caches=[path for path, _ in cheap.directories] if cheap else [],
            keep=self._keep,
            directory=self._directory,
            is_current=self._checkout == "current",
        )

    def _check_fits(self, evidence: Evidence) -> None:
        has_reference = evidence.reference is not None
        if has_reference and not self._recipe.judge.compares_readings:
            raise worded(
                ValueError,
                "this search compares readings, so give the command its ",
                METRIC,
                ", with no fixed limit",
            )
        if self._recipe.judge.compares_readings and not has_reference:
            raise ValueError(
                "this command gives readings, so it needs Search(..., metric=True), or a fixed limit"
            )
        for line in filter(None, (self._recipe.test, self._recipe.setup)):
            line.check_stays_text(evidence.settings.problem.candidates)

    def _digest(self, evidence: Evidence) -> str:
        """A digest of its words, and of the options that define the test. Journals hold this form."""
        setup = self._recipe.setup
        judge = self._recipe.judge
        pattern = judge.pattern.pattern if judge.pattern else None
        values = {
            "--setup": setup and shlex.join(setup.words),
            "--fail-pattern": None if judge.has_metric else pattern,
            "--metric": judge.has_metric and (pattern or _TIME),
            "--fail-above": judge.fail_above and str(float(judge.fail_above.value)),
            "--fail-below": judge.fail_below and str(float(judge.fail_below.value)),
        }
        options = [f"{option}={value}" for option, value in values.items() if value]
        return digest_of([*options, "--", *self._recipe.test.words], evidence.command)


def is_last_command(command: Command, search: Search[Any]) -> bool:
    """Whether it is the one that the search was last run with."""
    evidence = evidence_of(search)
    return command._digest(evidence) == evidence.command


def _read_timeout(given: Any) -> float | None:
    if given is None:
        return None
    seconds = read_number("timeout", given)
    if not seconds:
        raise ValueError("timeout must be above 0")
    return seconds


def _read_metric(given: Any) -> re.Pattern[str] | None:
    return None if given == _TIME else _read_pattern(METRIC, given)


def _read_pattern(name: Argument, given: Any) -> re.Pattern[str] | None:
    if given is None:
        return None
    if not isinstance(getattr(given, "pattern", given), str):
        raise TypeError(f"{name} must be a regular expression, as text, not {show(given)}")
    if not given:
        raise worded(ValueError, name, " must be a regular expression, not ''")
    try:
        return re.compile(given)
    except (re.error, OverflowError, RecursionError) as error:
        raise worded(ValueError, name, f" {show(given)} is not a regular expression: {error}") from None


def _read_limit(name: Argument, given: Any) -> Quantity | None:
    if given is None:
        return None
    if not isinstance(given, str):
        return Quantity(read_number(name.name, given), None)
    try:
        return read_quantity(given)
    except ValueError as error:
        raise worded(ValueError, name, f": {error}") from None
