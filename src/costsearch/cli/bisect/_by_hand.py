"""The actions that drive a search one step at a time, through its journal."""

import argparse
import io
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from costsearch._inputs import show
from costsearch._render._words import printable
from costsearch.cli._console import note
from costsearch.cli.bisect._commentary import Commentary
from costsearch.cli.bisect._probe import VERDICTS
from costsearch.cli.bisect._report import Report
from costsearch.cli.bisect._setup import Hunt, Labels, reopen, reprice_from_notes

_NOTHING_NEXT = 1
_FINISHED = "nothing is left to try; 'costsearch bisect status' has the answer"


def start(args: argparse.Namespace) -> int:
    hunt = Hunt(args)
    hunt.save()
    Commentary(hunt.search).show_plan()
    Report(hunt.search).show(as_json=args.json)
    return 0


def show_next(args: argparse.Namespace) -> int:
    search = reopen(args.journal)
    with suppress(ValueError, OSError):  # it must work on a journal that is read-only, or held by a run
        reprice_from_notes(search)
    candidate = search.next()
    if candidate is None or not search.affords(candidate):
        note(_FINISHED if candidate is None else Report(search).budget_spent())
        return _NOTHING_NEXT
    _print_labels([candidate])
    return 0


def ask(args: argparse.Namespace) -> int:
    search = reopen(args.journal)
    reprice_from_notes(search)
    if candidates := search.ask(args.count):
        _print_labels(candidates)
        return 0
    if search.result.status != "searching":
        note(_FINISHED)
    elif search.running:
        note("nothing more can start until a probe in flight ends, by 'tell' or 'cancel'")
    else:
        note(Report(search).budget_spent())
    return _NOTHING_NEXT


def tell(args: argparse.Namespace) -> int:
    words = args.words
    if len(words) != 2 or words[1] not in VERDICTS:
        raise ValueError(f"tell takes a candidate and then pass, fail or skip, not {show(' '.join(words))}")
    search = reopen(args.journal)
    search.tell(Labels(search.problem).find(words[0]), VERDICTS[words[1]])
    # After the verdict, which is billed at the price before its build was cached, and stands come what may.
    with suppress(ValueError, OSError):
        reprice_from_notes(search)
    Report(search).show(as_json=args.json)
    return 0


def cancel(args: argparse.Namespace) -> int:
    if len(args.words) != 1:
        raise ValueError(f"cancel takes one candidate, not {show(' '.join(args.words))}")
    search = reopen(args.journal)
    search.cancel(Labels(search.problem).find(args.words[0]))
    Report(search).show(as_json=args.json)
    return 0


def undo(args: argparse.Namespace) -> int:
    search = reopen(args.journal)
    steps = search.result.probes
    search.undo()
    report = Report(search)
    note(f"took back {report.name(steps[-1].guess)}: {steps[-1].reply}")
    report.show(as_json=args.json)
    return 0


def status(args: argparse.Namespace) -> int:
    Report(reopen(args.journal)).show(as_json=args.json)
    return 0


def _print_labels(candidates: Iterable[Any]) -> None:
    if sys.stdout.isatty():
        candidates = map(printable, candidates)
    elif isinstance(sys.stdout, io.TextIOWrapper):  # so that a label survives as an argument to tell
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")
    print(*candidates, sep="\n")
