"""Arguments, or a journal -> a Search, at the prices of the moment."""

import argparse
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from costsearch._errors import MOST_EXPLICIT
from costsearch._problem import Bisection
from costsearch._search import Commits, Flaky, Search, Sizes
from costsearch.cli._console import note
from costsearch.cli._files import OWN_SIZE, load_cheap, load_file, load_list, load_range, names_directory
from costsearch.cli._finder import Finder
from costsearch.cli._prices import Cheap, Sheet
from costsearch.cli.bisect._checkout import recover
from costsearch.cli.costfile import Price

Problem = Bisection | Commits | Sizes
# The cost and the fail cost, with the --cheap directories read again.
PricesNow = Callable[[], tuple[Any, Any]]


class Steps(NamedTuple):
    """A --range. It reaches `last` exactly, if it has one."""

    first: int
    last: int | None
    step: int


class Hunt:
    """A search that has been set up from arguments. Nothing is written until `save`."""

    def __init__(self, args: argparse.Namespace) -> None:
        _check_sources(args)
        self._args, self._find = args, args.find.replace("-", "_")
        problem, self._prices_now = self._commits() if args.git else self._sizes() or self._rows()
        labels = Labels(problem)
        self.search = self._search(
            problem,
            objective=args.objective,
            good=labels.find(args.good),
            bad=labels.find(args.bad),
            check_ends=args.check_ends,
            untestable=[
                each for path in args.skip for each in load_list("--skip", path, labels.finder, args)
            ],
            budget=_value(args.budget),
            flaky=_flaky(args),
        )
        self.directories = [
            (os.path.abspath(path), price.value) for path, price in args.cheap if names_directory(path)
        ]

    def save(self, **notes: Any) -> None:
        """Writes the setup, with what later commands need of these arguments."""
        self._reprice()
        cheap = self._cheap_note() if self.directories and self._args.journal else None
        known, notes = self.search.notes, notes | {"cheap": cheap, "git": self._git_note()}
        self.search.save(**{name: value for name, value in notes.items() if value or name in known})

    def refresh(self) -> None:
        """Reads the --cheap directories again."""
        if self.directories:
            self._reprice()

    def _reprice(self) -> None:
        if self._prices_now:
            cost, fail_cost = self._prices_now()
            self.search.reprice(cost, fail_cost=fail_cost)

    def _search(self, problem: Problem, **options: Any) -> Search[Any]:
        try:
            return Search(problem, journal=self._args.journal, find=self._find, **options)
        except ValueError as error:
            message = str(error)
            for find in ("first_fail", "first_pass"):
                message = message.replace(f"find={find!r}", f"--find {find.replace('_', '-')}")
            raise ValueError(message) from None

    def _commits(self) -> tuple[Problem, PricesNow | None]:
        args = self._args
        recover(args.git)
        usual, fail_cost = _value(args.cost, 1), _value(args.fail_cost)
        typed: Commits | None = None
        try:
            typed = Commits(*args.git, cost=usual, fail_cost=fail_cost, first_parent=args.first_parent)
        except ValueError:  # as when the branch has been merged or deleted since
            if not (stored := self._stored_commits()):
                raise
            commits: Problem = stored
        else:
            commits = self._search(typed).problem if args.journal else typed
        assert isinstance(commits, Commits)
        if not typed or (typed.old, typed.new) != (commits.old, commits.new):
            old, new = (commits.describe(end).split()[0] for end in (*commits.old, commits.new))
            note(f"{'..'.join(args.git)} has moved since the search began, and still means {old}..{new}")
        labels = Labels(commits)
        cheap = load_cheap(labels.finder, args)
        if typed and not args.cheap:
            return commits, None
        return commits, lambda: (dict.fromkeys(labels.all, usual) | cheap.now(), fail_cost)

    def _stored_commits(self) -> Commits | None:
        """The journal's, if it was begun with the same range as this."""
        with suppress(ValueError):
            stored = reopen(self._args.journal or "")
            if isinstance(stored.problem, Commits) and stored.notes.get("git") == self._git_note():
                return stored.problem
        return None

    def _git_note(self) -> list[Any] | None:
        return self._args.git and [*self._args.git, self._args.first_parent]

    def _sizes(self) -> tuple[Problem, None] | None:
        """None for a range that can be listed, and needs nothing that only `Sizes` has."""
        args = self._args
        if args.range is None:
            return None
        first, last, step = args.range
        is_long = last is None or (last - first) // step >= MOST_EXPLICIT
        obstacle = (
            "--cheap" if args.cheap else "--reverse" if args.reverse else "a negative step" * (step < 0)
        )
        if not (is_long or args.precision or (args.cost == OWN_SIZE and not obstacle)):
            return None
        if obstacle:
            raise ValueError(
                f"{obstacle} needs a --range with an end, no --precision "
                f"and at most {MOST_EXPLICIT:,} numbers"
            )
        cost = int if args.cost == OWN_SIZE else _value(args.cost, 1)
        sizes = Sizes(
            first, last, step, precision=args.precision or 0, cost=cost, fail_cost=_value(args.fail_cost)
        )
        load_cheap(Finder(sizes.candidates), args)  # for its check of the units
        return sizes, None

    def _rows(self) -> tuple[Problem, PricesNow | None]:
        args = self._args
        if args.range is None:
            sheet = load_file(args.file, args, bare_numbers_are_costs=False, default_cost=1)
        else:
            first, last, step = args.range
            sheet = load_range(range(first, last + step, step), args, default_cost=1)
        if args.reverse:
            sheet = sheet.reversed()
        cost, fail_cost = _prices_of(sheet)
        problem = Bisection(sheet.candidates, cost, fail_cost=fail_cost, weights=sheet.weights)
        return problem, (lambda: _prices_of(sheet.repriced())) if args.cheap else None

    def _cheap_note(self) -> dict[str, Any]:
        assert self._prices_now
        labels, (cost, fail_cost) = Labels(self.search.problem), self._prices_now()
        prices = cost if isinstance(cost, dict) else dict(zip(labels.all, cost, strict=True))
        cached = Cheap(labels.finder, [], self.directories).now()
        others = {label: price for label, price in prices.items() if label not in cached}
        usual = _value(self._args.cost, max(others.values(), default=1))
        exceptions = [pair for pair in others.items() if pair[1] != usual]
        return {"directories": self.directories, "usual": usual, "others": exceptions, "fail_cost": fail_cost}


class Labels:
    """Finds the candidates that people name."""

    def __init__(self, problem: Problem) -> None:
        self._commits = problem if isinstance(problem, Commits) else None
        self.all: Sequence[Any] = problem.candidates
        if self._commits:
            self.all = (*self.all, *self._commits.ends)
        self.finder = Finder(self.all)

    def find(self, text: str | None) -> Any:
        """The candidate that `text` names. Failing that, `text` itself, for the search to refuse."""
        label = None if text is None else self.finder.find(text)
        if label is None and text is not None and self._commits:
            label = self.finder.find(self._commits.describe(text).split()[0])  # any revision will do
        return text if label is None else label


def reopen(path: str) -> Search[Any]:
    if not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
        raise ValueError(f"there is no search in {path!r}; begin one with 'costsearch bisect start'")
    return Search.open(path)


def reprice_from_notes(search: Search[Any]) -> None:
    """Reads again the --cheap directories that the search was set up with."""
    if cheap := search.notes.get("cheap"):
        labels = Labels(search.problem)
        cached = Cheap(labels.finder, [], cheap["directories"]).now()
        prices = dict(cheap["others"]) | cached
        cost = {label: prices.get(label, cheap["usual"]) for label in labels.all}
        search.reprice(cost, fail_cost=cheap["fail_cost"])


def _check_sources(args: argparse.Namespace) -> None:
    if [args.file, args.range, args.git].count(None) != 2:
        raise ValueError(
            "give the candidates once: as FILE (- for stdin), as --range FIRST:LAST, or as --git OLD..NEW"
        )
    for name in ("first_parent", "worktree", "no_checkout"):
        if getattr(args, name, False) and not args.git:
            raise ValueError(f"--{name.replace('_', '-')} needs --git")
    if args.precision is not None and not args.range:
        raise ValueError("--precision needs --range")
    if args.git and args.cost == OWN_SIZE:
        raise ValueError(f"--cost {OWN_SIZE} needs --range")
    if args.git and args.reverse:
        raise ValueError("--git always goes from old to new; to look for a fix, give --find first-pass")


def _flaky(args: argparse.Namespace) -> Flaky | None:
    """What is left out stays as the journal has it, so that resuming never lowers the confidence."""
    options = {"confidence": args.confidence, "repeat_cost": _value(args.repeat_cost)}
    given = {name: value for name, value in options.items() if value is not None}
    if not (given or args.flaky):
        return None
    earlier = None
    if args.journal:
        with suppress(ValueError):  # it is new, or the search itself will refuse it
            earlier = Search.open(args.journal, cost=1, fail_cost=1).settings["flaky"]
    return replace(earlier or Flaky(), **given)


def _prices_of(sheet: Sheet) -> tuple[Any, Any]:
    return sheet.candidates if sheet.cost is None else sheet.cost, sheet.fail_cost


def _value(price: Price | str | None, default: Any = None) -> Any:
    return price.value if isinstance(price, Price) else default
