"""The actions that drive a search one step at a time, through its journal."""

import argparse
import io
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from costsearch._core import printable, show
from costsearch._git import (
    BY_HAND,
    WAITING,
    Mark,
    Repository,
    commit_under_test,
    resolve,
    show_git_log,
    stored_file,
)
from costsearch._search import VERDICTS, Search, Terms, evidence_of, record, refresh_prices, space_of
from costsearch.cli._console import inform, note
from costsearch.cli.bisect._current import Opened, check_out_next, open_search
from costsearch.cli.bisect._start import Waiting, mark_while_waiting, terms_of
from costsearch.cli.bisect.reporting import Plot, Report, Wording, show_log

_NOTHING_NEXT = 1
_FINISHED = "nothing is left to try; 'costsearch bisect status' has the answer"


def mark(args: argparse.Namespace) -> int:
    """Records the verdict that the action's own name gives, on each candidate named or on HEAD."""
    if waiting := Waiting.load(args.journal):
        return mark_while_waiting(waiting, args)
    opened = open_search(args.journal)
    if len(args.words) > 1 and args.word == Terms.of_search(opened.search).new:
        raise ValueError(f"{args.word} takes one candidate, not {show(' '.join(args.words))}")
    texts = args.words or [_commit_tested(opened, args.word)]
    return _record(opened, [Mark(args.word, text) for text in texts], args)


def tell(args: argparse.Namespace) -> int:
    words = args.words
    if len(words) != 2 or words[1] not in VERDICTS:
        raise ValueError(f"tell takes a candidate and then pass, fail or skip, not {show(' '.join(words))}")
    opened = open_search(args.journal)
    return _record(opened, [Mark(Terms.of_search(opened.search).word(words[1]), words[0])], args)


def show_next(args: argparse.Namespace) -> int:
    search, is_by_hand = open_search(args.journal)
    with suppress(ValueError, OSError):  # it must work on a journal that is read-only, or held by a run
        refresh_prices(search)
    candidate = search.next()
    if candidate is None or not search.affords(candidate):
        note(_FINISHED if candidate is None else Wording(search).budget_spent())
        return _NOTHING_NEXT
    if is_by_hand:
        check_out_next(search)
    _print_labels(search, [candidate])
    return 0


def ask(args: argparse.Namespace) -> int:
    search = open_search(args.journal).search
    if candidates := search.ask(args.count):
        _print_labels(search, candidates)
        return 0
    if search.result.status != "searching":
        note(_FINISHED)
    elif search.running:
        note("nothing more can start until a probe in flight ends, by 'tell' or 'cancel'")
    else:
        note(Wording(search).budget_spent())
    return _NOTHING_NEXT


def cancel(args: argparse.Namespace) -> int:
    if len(args.words) != 1:
        raise ValueError(f"cancel takes one candidate, not {show(' '.join(args.words))}")
    opened = open_search(args.journal)
    opened.search.cancel(evidence_of(opened.search).finder().require("candidate", args.words[0]))
    return opened.go_on(as_json=args.json)


def undo(args: argparse.Namespace) -> int:
    opened = open_search(args.journal)
    steps = opened.search.result.probes
    opened.search.undo()
    inform(f"took back {Wording(opened.search).name(steps[-1].guess)}: {steps[-1].reply}")
    return opened.go_on(as_json=args.json)


def log(args: argparse.Namespace) -> int:
    if waiting := Waiting.load(args.journal):
        print("git bisect start", *(f"git bisect {word} {text}" for word, text in waiting.marks), sep="\n")
    else:
        show_log(open_search(args.journal).search, as_json=args.json)
    return 0


def status(args: argparse.Namespace) -> int:
    if waiting := Waiting.load(args.journal):
        return waiting.show(args.parse_start(waiting.words))
    search = open_search(args.journal).search
    plot = Plot(args.plot, search) if args.plot else None
    Report(search).show(as_json=args.json)
    if plot:
        plot.write()
    return 0


def show_terms(args: argparse.Namespace) -> int:
    if waiting := Waiting.load(args.journal):
        terms = terms_of(args.parse_start(waiting.words))
    else:
        terms = Terms.of_search(open_search(args.journal).search)
    if args.side:
        print(getattr(terms, args.side))
    else:
        print(f"Your current terms are {terms.old} for the old state\nand {terms.new} for the new state.")
    return 0


def is_term(word: str) -> bool:
    """Whether it may be a term of the search by hand."""
    if stored_file(WAITING):
        return True
    journal = stored_file(BY_HAND)
    return journal is not None and word in Search.open(journal).notes.get("terms", ())


def visualize(args: argparse.Namespace) -> int:
    search = open_search(args.journal).search
    commits: Any = search.problem
    if not space_of(commits).repo:
        raise ValueError("this search is not of commits; 'status --json' lists its suspects")
    suspects = search.result.suspects
    if not suspects:
        raise ValueError("there are no suspects; 'costsearch bisect status' says why")
    return show_git_log(commits.repo, suspects, commits.first_parent, args.words)


def _commit_tested(opened: Opened, word: str) -> str:
    """The commit that a verdict is about, if it names none."""
    if not opened.is_by_hand:
        raise ValueError(f"nothing is checked out for this search, so {word} needs a candidate")
    if opened.search.notes.get("no_checkout"):
        return resolve("BISECT_HEAD")
    return commit_under_test(Repository(), is_skip=word == "skip")


def _record(opened: Opened, marks: Sequence[Mark], args: argparse.Namespace) -> int:
    if untestable := record(opened.search, marks, ignore_repeat=opened.is_by_hand):
        inform(f"{evidence_of(opened.search).finder().count(untestable)} will never be tried")
    # After the verdict, which is billed at the price before its build was cached, and stands come what may.
    with suppress(ValueError, OSError):
        refresh_prices(opened.search)
    return opened.go_on(as_json=args.json)


def _print_labels(search: Search[Any], candidates: Iterable[Any]) -> None:
    labels = list(map(Wording(search).label, candidates))
    if sys.stdout.isatty():
        labels = list(map(printable, labels))
    elif isinstance(sys.stdout, io.TextIOWrapper):  # so that a label survives as an argument to tell
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")
    print(*labels, sep="\n")
