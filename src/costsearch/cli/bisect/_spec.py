"""Turns the options of `start` and `run` into a `Search`. Nothing is written until it is saved."""

import argparse
from contextlib import suppress
from dataclasses import replace
from typing import Any

from costsearch._core import Bisection, show
from costsearch._costfile import OWN_SIZE, Cheap, Finder, Price, check_units
from costsearch._search import Flaky, Metric, Scale, Search, evidence_of, space_of, touching_of, with_options
from costsearch.cli._console import note
from costsearch.cli._files import load_cheap, load_file, load_list, stated_prices, value_of
from costsearch.cli.bisect._sources import commits_of, numbers_of

# These make the candidates, so a search that goes on from its journal has them already.
_ONLY_WITH_CANDIDATES = ("reverse", "first_parent", "precision", "max_fails")
_ONLY_WITH_GIT = ("first_parent", "path", "submodules", "keep", "worktree", "no_checkout")


def names_candidates(args: argparse.Namespace) -> bool:
    return (args.file, args.range, args.git) != (None, None, None)


def own_terms(args: argparse.Namespace) -> list[str] | None:
    """The user's words for old and new, if --term-old or --term-new is given."""
    if args.term_old is None and args.term_new is None:
        return None
    if args.term_old == args.term_new:
        raise ValueError("--term-old and --term-new must differ")
    return [args.term_old or "good", args.term_new or "bad"]


class SearchSpec:
    """The arguments of a `Search`, as the options give them.

    With no candidates named, it goes on with the journal's search, and changes only what is given.

    Attributes:
        notes: What later commands need to know, besides the arguments of `Search`.
        time_limit: A --budget that counts the clock.
    """

    def __init__(self, args: argparse.Namespace, journal: str | None, *, has_readings: bool = False) -> None:
        self._args = args
        self._problem: Any = None
        self._settings: dict[str, Any] = {"find": "first_fail", "untestable": (), "cheap": None, "places": 0}
        self.notes: dict[str, Any] = {"seconds": False}
        self.time_limit: float | None = None

        if journal is None or names_candidates(args):
            earlier = self._read_candidates(journal)
        else:
            earlier = self._go_on_with(journal)
        self._check_options_fit()
        self._read_start_and_paths()
        if args.git or args.range or (self._gives_prices and not args.file):
            self._read_prices()
        self._read_settings()
        self._read_noise(earlier.settings if earlier else {}, has_readings)
        self._read_budget()
        if self._gains_by_measuring():
            self._settings["cheap"] = Cheap()
            self.notes["seconds"] = True

    def open(self, journal: str | None) -> Search[Any]:
        return Search(self._problem, journal=journal, **self._settings)

    def save(self, search: Search[Any]) -> None:
        search.save(**{name: note for name, note in self.notes.items() if note or name in search.notes})

    def _read_candidates(self, journal: str | None) -> Search[Any] | None:
        """Makes the problem from --git, --range or FILE. Returns the journal's earlier search, if any."""
        args = self._args
        if [args.file, args.range, args.git].count(None) != 2:
            raise ValueError(
                "give the candidates once, before the command: as --git OLD..NEW, as --range FIRST:LAST, "
                "or as FILE (- for stdin) with -- after it"
            )
        earlier: Search[Any] | None = None
        with suppress(ValueError):  # it is new, or the search itself will refuse it
            earlier = Search.open(journal, cost=1, fail_cost=1) if journal else None
        if args.git:
            self._problem = commits_of(args, earlier and earlier.problem)
        elif args.range:
            self._problem = numbers_of(args)
            self._settings["places"] = args.range.scale.places
            self.notes["units"] = args.range.has_units
        else:
            self._read_file()
        return earlier

    def _read_file(self) -> None:
        args = self._args
        sheet = load_file(args.file, args, bare_numbers_are_costs=False, default_cost=1)
        if args.reverse:
            sheet = sheet.reversed()
        assert sheet.cost is not None
        self._problem = Bisection(
            sheet.candidates,
            sheet.cost,
            fail_cost=sheet.fail_cost,
            weights=sheet.weights,
            max_fails=args.max_fails,
        )
        self._settings["cheap"] = sheet.cheap
        self.notes["seconds"] = sheet.is_in_seconds or bool(sheet.cheap and sheet.cheap.is_measured)

    def _go_on_with(self, journal: str) -> Search[Any]:
        args = self._args
        earlier: Search[Any] = Search.open(journal)
        self._problem = earlier.problem
        self._settings = evidence_of(earlier).settings.arguments()
        self.notes |= earlier.notes
        for name in _ONLY_WITH_CANDIDATES:
            if getattr(args, name):
                raise ValueError(f"--{name.replace('_', '-')} goes with the candidates, so name them again")
        if self._gives_prices:
            if not self._is_range and not space_of(self._problem).repo:
                raise ValueError("new prices go with the file of candidates, so name it again")
            if args.cost is None and stated_prices(args):
                raise ValueError("new prices replace all of the old ones, so give --cost too")
        return earlier

    def _check_options_fit(self) -> None:
        args = self._args
        space = space_of(self._problem)
        for name in _ONLY_WITH_GIT:
            if getattr(args, name, None) and not space.repo:
                raise ValueError(f"--{name.replace('_', '-')} needs --git")
        if space.is_listed and (args.precision or args.start is not None):
            raise ValueError(f"--{'precision' if args.precision else 'start'} needs --range")
        if args.cost == OWN_SIZE and not self._is_range:
            raise ValueError(f"--cost {OWN_SIZE} needs --range")
        if args.max_fails and not space.max_fails:
            raise ValueError(
                "--max-fails needs a --range with an end and no --precision or --start, or a file"
            )

    def _read_start_and_paths(self) -> None:
        args = self._args
        if args.start is not None:
            self._problem = replace(self._problem, start=self._finder().require("--start", args.start))
        if args.path:
            self._problem = with_options(self._problem, paths=args.path)
            if not touching_of(self._problem):
                paths = ", ".join(map(show, args.path))
                note(f"warning: no commit of the range changes {paths}, so --path makes no difference")

    def _read_prices(self) -> None:
        """Prices the commits or the numbers. A file's prices are read with its candidates."""
        args = self._args
        space = space_of(self._problem)
        cheap = load_cheap(self._finder(), args)
        usual: Any = OWN_SIZE if args.cost == OWN_SIZE else value_of(args.cost, 1)
        fail_cost = value_of(args.fail_cost)
        self.notes["seconds"] = any(price.is_duration for price in stated_prices(args))
        if args.cheap and not cheap.is_priced:
            self._settings["cheap"] = cheap
            self.notes["seconds"] = True
        elif args.cheap or (usual == OWN_SIZE and self._settings["places"]):
            self._settings["cheap"] = replace(cheap, usual=usual, fail_cost=fail_cost)
        else:
            own_size = space.labels if space.is_listed else int
            self._problem = space.repriced(own_size if usual == OWN_SIZE else usual, fail_cost)
            self._settings["cheap"] = None

    def _read_settings(self) -> None:
        args = self._args
        find = args.find.replace("-", "_") if args.find else self._settings["find"]
        given = {
            "objective": args.objective,
            "find": find,
            "good": self._stated_end("good", args.good, is_early=find == "first_fail"),
            "bad": self._stated_end("bad", args.bad, is_early=find == "first_pass"),
            "check_ends": args.check_ends,
        }
        self._settings |= {name: value for name, value in given.items() if value is not None}
        for path in args.skip:
            self._settings["untestable"] += tuple(load_list("--skip", path, self._finder()))
        if args.submodules is not None:
            self.notes["no_submodules"] = not args.submodules
        if terms := own_terms(args):
            self.notes["terms"] = terms

    def _stated_end(self, role: str, texts: list[str], *, is_early: bool) -> Any:
        """Reads every --good, or every --bad. On a line, the one nearest to the change implies the rest."""
        finder = self._finder()
        ends = [finder.require(role, text) for text in texts]
        if space_of(self._problem).repo:
            return ends or None
        nearest = max if is_early else min
        return nearest(ends, key=finder.candidates.index, default=None)

    def _read_noise(self, earlier: dict[str, Any], has_readings: bool) -> None:
        """What is left out stays as the journal has it, so that resuming never lowers the confidence."""
        args = self._args
        options = {"confidence": args.confidence, "repeat_cost": value_of(args.repeat_cost)}
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        has_metric = has_readings or earlier.get("metric")
        if args.flaky or earlier.get("flaky") or (given and not has_metric):
            self._settings["flaky"] = replace(earlier.get("flaky") or Flaky(), **given)
        if has_metric:
            self._settings["metric"] = replace(earlier.get("metric") or Metric(), **given)

    def _read_budget(self) -> None:
        """With no prices, a --budget that is a duration counts the clock. Any other is a price."""
        budget: Price | None = self._args.budget
        if budget is None:
            return
        stated = stated_prices(self._args)
        if budget.is_duration and not self._has_prices() and not stated:
            self.time_limit = budget.value
            return
        price = Price(1, self.notes["seconds"], "the cost of a probe")
        check_units([price, *stated, budget._replace(source=f"--budget {budget.source}")])
        self._settings["budget"] = budget.value

    def _gains_by_measuring(self) -> bool:
        """Where candidates are built and then run many times, a plan should know what each step takes."""
        noise = self._settings.get("flaky") or self._settings.get("metric")
        if not noise or not self._args.setup or self._settings["cheap"]:
            return False
        return not self._has_prices() and noise.repeat_cost is None and self._settings.get("budget") is None

    def _has_prices(self) -> bool:
        if cheap := self._settings["cheap"]:
            return not cheap.is_measured
        return self.notes["seconds"] or space_of(self._problem).has_prices

    @property
    def _gives_prices(self) -> bool:
        return bool(self._args.cost or self._args.fail_cost or self._args.cheap)

    @property
    def _is_range(self) -> bool:
        return isinstance(self._problem.candidates, range)

    def _finder(self) -> Finder[Any]:
        return space_of(self._problem).finder(Scale(self._settings["places"]))
