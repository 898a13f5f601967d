"""Sets a search up from the options of `start` and `run`. Nothing is written until it is saved."""

import argparse
from contextlib import suppress
from dataclasses import replace
from typing import Any

from costsearch._search import Commits, Flaky, Metric, Search, Sizes
from costsearch._search.spaces.git.commits import with_priors
from costsearch.cli._files import load_list, value_of
from costsearch.cli.bisect import _sources
from costsearch.cli.bisect._hunt import Hunt, reopen
from costsearch.cli.bisect._labels import CommitFinder, Labels
from costsearch.cli.bisect._sources import Source

_DEFAULTS = {"objective": "expected", "find": "first_fail"}
# These make the candidates, so a search that goes on from its journal has them already.
_ONLY_WITH_CANDIDATES = ("reverse", "first_parent", "precision", "max_fails")


def set_up(args: argparse.Namespace, journal: str | None) -> Hunt:
    """With no candidates named, it goes on with the journal's search, and changes only what is given."""
    if _sources.names_candidates(args) or journal is None:
        earlier = _search_in(journal)
        source = _sources.read_source(args, earlier)
        kept: dict[str, Any] = dict(_DEFAULTS)
    else:
        stored = reopen(journal)
        earlier = stored.search
        source = _changed_source(stored, args)
        kept = earlier.settings

    settings = kept | _given_settings(args, source, kept)
    settings |= _noise_settings(args, earlier.settings if earlier else {})
    with source.labels.in_errors():
        search: Search[Any] = Search(source.problem, journal=journal, **settings)
    return Hunt(search, source.labels, source.tariff, source.is_in_seconds, journal)


def notes_of(args: argparse.Namespace) -> dict[str, Any]:
    """What the journal keeps of the options, besides the search itself."""
    notes: dict[str, Any] = {"submodules": True} if args.submodules else {}
    if _sources.names_candidates(args):
        notes["git"] = _sources.git_note(args)
    return notes


def _search_in(journal: str | None) -> Search[Any] | None:
    if journal:
        with suppress(ValueError):  # it is new, or the search itself will refuse it
            return Search.open(journal, cost=1, fail_cost=1)
    return None


def _changed_source(stored: Hunt, args: argparse.Namespace) -> Source:
    problem = stored.search.problem
    is_range = isinstance(problem.candidates, range)
    for name in _ONLY_WITH_CANDIDATES:
        if getattr(args, name):
            raise ValueError(f"--{name.replace('_', '-')} goes with the candidates, so name them again")
    _sources.check_options_fit(args, is_git=isinstance(problem, Commits), is_range=isinstance(problem, Sizes))
    if isinstance(problem, Sizes):
        problem = _sources.with_start(problem, stored.labels.scale, args.start)
    if isinstance(problem, Commits) and args.path:
        problem = with_priors(problem, problem.weights, args.path)
        _sources.warn_if_paths_are_untouched(problem)

    if args.cost is None and args.fail_cost is None and not args.cheap:
        return Source(problem, stored.labels, stored.tariff, stored.is_in_seconds)
    if not isinstance(problem, Commits) and not is_range:
        raise ValueError("new prices go with the file of candidates, so name it again")
    if args.cost is None:
        raise ValueError("new prices replace all of the old ones, so give --cost too")
    return _sources.priced(problem, stored.labels.scale, args)


def _given_settings(args: argparse.Namespace, source: Source, kept: dict[str, Any]) -> dict[str, Any]:
    find = args.find.replace("-", "_") if args.find else kept["find"]
    untestable = list(kept.get("untestable", ()))
    for path in args.skip:
        untestable += load_list("--skip", path, source.labels.finder, args)
    given = {
        "objective": args.objective,
        "find": find,
        "good": _stated_end("good", args.good, source.labels, is_early=find == "first_fail"),
        "bad": _stated_end("bad", args.bad, source.labels, is_early=find == "first_pass"),
        "check_ends": args.check_ends,
        "untestable": list(dict.fromkeys(untestable)),
        "budget": value_of(args.budget),
    }
    return {name: value for name, value in given.items() if value is not None}


def _stated_end(role: str, texts: list[str], labels: Labels, *, is_early: bool) -> Any:
    """All of them hold. On a line, the one that is nearest to the change implies the others."""
    ends = [labels.find(role, text) for text in texts]
    if len(ends) <= 1:
        return ends[0] if ends else None
    if isinstance(labels.finder, CommitFinder):
        return ends
    nearest = max if is_early else min
    return nearest(ends, key=labels.all.index)


def _noise_settings(args: argparse.Namespace, earlier: dict[str, Any]) -> dict[str, Any]:
    """What is left out stays as the journal has it, so that resuming never lowers the confidence."""
    options = {"confidence": args.confidence, "repeat_cost": value_of(args.repeat_cost)}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    is_paired = compares_readings(args) or "metric" in earlier
    is_flaky = bool(args.flaky or earlier.get("flaky") or (given and not is_paired))
    if hasattr(args, "setup"):  # each worker keeps its last build
        given["builds_kept"] = args.jobs if args.setup else None

    settings: dict[str, Any] = {}
    if is_flaky:
        settings["flaky"] = replace(earlier.get("flaky") or Flaky(), **given)
    if is_paired:
        settings["metric"] = replace(earlier.get("metric") or Metric(), **given)
    return settings


def compares_readings(args: argparse.Namespace) -> bool:
    """Whether there is a --metric with no fixed limit."""
    return bool(getattr(args, "metric", None)) and args.fail_above is None and args.fail_below is None
