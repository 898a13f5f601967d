"""Begins a search by hand: at once, when both of its ends have been named, or from a log."""

import argparse
import json
import os
from collections.abc import Sequence
from contextlib import chdir
from typing import Any, NamedTuple

from costsearch._git import (
    BY_HAND,
    WAITING,
    Log,
    Mark,
    Repository,
    begin_by_hand,
    end_git_bisect,
    read_log,
    resolve,
    stored_file,
)
from costsearch._run import uninterrupted
from costsearch._search import Search, Terms, follow, record, space_of
from costsearch.cli._console import inform
from costsearch.cli._files import load_text
from costsearch.cli.bisect import _current
from costsearch.cli.bisect._current import Opened
from costsearch.cli.bisect._spec import SearchSpec, names_candidates, own_terms
from costsearch.cli.bisect._words import marks_of_revisions
from costsearch.cli.bisect.reporting import Commentary

_WAITING_VERSION = 1


class Waiting(NamedTuple):
    """A `start` that lacks an end: where and how it was typed, and the commits that have been marked."""

    directory: str
    words: list[str]
    marks: list[Mark]

    @classmethod
    def load(cls, journal: str | None) -> "Waiting | None":
        """The repository's, if there is one. An action on a `journal` has nothing to do with it."""
        path = stored_file(WAITING) if journal is None else None
        if path is None:
            return None
        try:
            data = json.loads(path.read_bytes())
            if data["version"] == _WAITING_VERSION:
                return cls(data["directory"], data["words"], [Mark(*mark) for mark in data["marks"]])
        except (KeyError, TypeError, ValueError):
            pass
        raise ValueError(
            f"{str(path)!r} is damaged, or of a newer costsearch; 'costsearch bisect reset' drops it"
        )

    def save(self) -> None:
        path = Repository().records / WAITING
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps({"version": _WAITING_VERSION} | self._asdict()), encoding="ascii")
        draft.replace(path)

    def show(self, options: argparse.Namespace) -> int:
        terms = terms_of(options)
        known = {terms.word(terms.reply(mark.word)) for mark in self.marks}
        missing = [word for word in (terms.old, terms.new) if word not in known]
        print(f"waiting for a commit that is {' and one that is '.join(missing)}")
        return 0


def terms_of(options: argparse.Namespace) -> Terms:
    return Terms.of(own_terms(options), "first_pass" if options.find == "first-pass" else "first_fail")


def start(args: argparse.Namespace) -> int:
    if args.journal is not None:
        return _start_in_journal(args)
    if args.file or args.range:
        raise ValueError("with a file or a --range, a journal is required: --journal")
    _refuse_if_under_way()
    marks = args.marks
    if not (marks or args.git):
        marks = _stated_marks("good", args.good) + _stated_marks("bad", args.bad)
    args.git = args.git or _ends_among(marks, args)
    if args.git:
        return _begin(args, []).go_on(as_json=args.json)
    waiting = Waiting(os.getcwd(), args.typed, _pinned(marks))
    if stored_file(BY_HAND):
        _current.end_search_by_hand()
    waiting.save()
    return waiting.show(args)


def mark_while_waiting(waiting: Waiting, args: argparse.Namespace) -> int:
    marks = waiting.marks + _pinned([Mark(args.word, text) for text in args.words or ["HEAD"]])
    words = waiting.words if waiting.marks else _with_implied_terms(waiting.words, marks, args)
    waiting = Waiting(waiting.directory, words, marks)
    options = args.parse_start(words)
    options.git = _ends_among(marks, options)
    if not options.git:
        waiting.save()
        return waiting.show(options)
    with chdir(waiting.directory):  # paths among the options are from where they were typed
        opened = _begin(options, [mark for mark in marks if mark.word == "skip"])
    return opened.go_on(as_json=args.json)


def replay(args: argparse.Namespace) -> int:
    log = read_log(load_text(args.log))
    marks = log.marks
    if args.journal is None and log.start is not None:
        options, marks = _start_of(log, args, [])
        if not _is_current(options):  # if it is, it keeps its prices and other settings
            return _begin(options, marks).go_on(as_json=args.json)
    opened = _current.open_search(args.journal)
    follow(opened.search, marks)
    return opened.go_on(as_json=args.json)


def take_over(args: argparse.Namespace) -> int:
    repository = Repository()
    if not repository.is_bisecting():
        raise ValueError("no 'git bisect' is under way here")
    text = repository.git.run("bisect", "log").stdout.decode(errors="replace")
    options, marks = _start_of(read_log(text), args, args.typed)
    _refuse_if_under_way()
    copy = repository.records / "git-bisect.log"
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(text, encoding="utf-8")
    inform(f"git's log is kept as {copy}")
    return _begin(options, marks, ends_git_bisect=True).go_on(as_json=args.json)


def _start_in_journal(args: argparse.Namespace) -> int:
    ends = _ends_among(args.marks, args)
    if args.marks and (names_candidates(args) or not ends):
        raise ValueError("with --journal, name both ends once: as BAD GOOD, or as --git GOOD..BAD")
    args.git = args.git or ends
    spec = _spec_of(args, args.journal)
    search = spec.open(args.journal)
    spec.save(search)
    Commentary(search).show_plan()
    return Opened(search, is_by_hand=False).go_on(as_json=args.json)


def _refuse_if_under_way() -> None:
    """Only a search that has its answer, or a `start` that has neither end, makes room for another."""
    waiting = Waiting.load(None)
    journal = stored_file(BY_HAND)
    if (waiting and waiting.marks) or (journal and Search.open(journal).result.status == "searching"):
        raise ValueError(
            "a search is under way here; see it with 'costsearch bisect status', "
            "or end it with 'costsearch bisect reset'"
        )


def _ends_among(marks: Sequence[Mark], options: argparse.Namespace) -> list[str] | None:
    """Every old commit and then the last new one, as --git gives them. None if an end is still missing."""
    terms = terms_of(options)
    olds = [text for word, text in marks if terms.reply(word) == terms.reply("old")]
    news = [text for word, text in marks if terms.reply(word) == terms.reply("new")]
    return [*olds, news[-1]] if olds and news else None


def _stated_marks(word: str, revisions: list[str]) -> list[Mark]:
    """Those of --good, or of --bad. The newest comes last, so that a range up to it holds the rest."""
    if len(revisions) > 1:
        newest = Repository().git.text("merge-base", "--independent", *map(resolve, revisions)).split()
        revisions = sorted(revisions, key=lambda revision: resolve(revision) in newest)
    return [Mark(word, revision) for revision in revisions]


def _with_implied_terms(words: list[str], marks: Sequence[Mark], args: argparse.Namespace) -> list[str]:
    """As in git, a first verdict of `old` or `new` makes those the terms, unless `words` give others."""
    if marks and marks[0].word in ("old", "new") and not own_terms(args.parse_start(words)):
        return ["--term-old=old", "--term-new=new", *words]
    return words


def _pinned(marks: Sequence[Mark]) -> list[Mark]:
    """With hashes, since a name such as HEAD may soon mean another commit."""
    return [Mark(word, "..".join(resolve(end or "HEAD") for end in text.split(".."))) for word, text in marks]


def _start_of(log: Log, args: argparse.Namespace, more: list[str]) -> tuple[argparse.Namespace, list[Mark]]:
    """The options of its `start` and `more`, with the ends as hashes; and the verdicts that are no ends."""
    options = args.parse_start(_with_implied_terms([*more, *(log.start or ())], log.marks, args))
    first = marks_of_revisions(log.ends) or options.marks
    later = list(log.marks)
    while not (ends := options.git or _ends_among(first, options)):
        if not later:
            raise ValueError("the log does not name both ends yet, so begin with 'costsearch bisect start'")
        first.append(later.pop(0))
    options.git = list(map(resolve, ends))
    return options, [mark for mark in first if mark.word == "skip"] + later


def _is_current(options: argparse.Namespace) -> bool:
    """Whether the current search is of the same range."""
    journal = None if stored_file(WAITING) else _current.find_journal(None)[0]
    if journal is None:
        return False
    commits: Any = Search.open(journal).problem
    return ([*commits.old, commits.new], commits.first_parent) == (options.git, options.first_parent)


def _spec_of(options: argparse.Namespace, journal: str | None) -> SearchSpec:
    spec = SearchSpec(options, journal)
    if spec.time_limit is not None:
        raise ValueError(
            "with no prices, a --budget that is a duration counts the clock, so give it to 'run'"
        )
    return spec


def _begin(options: argparse.Namespace, marks: Sequence[Mark], *, ends_git_bisect: bool = False) -> Opened:
    """Begins the repository's search by hand, with these verdicts, in place of any earlier one.

    Nothing is ended unless the verdicts hold together, or written unless commits can be checked out here.
    """
    repository = Repository()
    has_earlier = stored_file(BY_HAND)
    if has_earlier:  # HEAD is that search's, and is about to move
        options.git = list(map(resolve, options.git))
    spec = _spec_of(options, None)
    spec.notes["no_checkout"] = options.no_checkout or repository.top is None
    trial = spec.open(None)
    spec.save(trial)
    record(trial, marks)

    if ends_git_bisect:
        end_git_bisect(repository)
    _current.refuse_beside_git_bisect(repository)
    if has_earlier:
        _current.end_search_by_hand()
    repository.records.mkdir(exist_ok=True)
    search = spec.open(str(repository.records / BY_HAND))
    with uninterrupted():
        if not spec.notes["no_checkout"]:
            commits = space_of(search.problem).labels
            with_submodules = not spec.notes.get("no_submodules")
            begin_by_hand(repository, commits, keep=options.keep, with_submodules=with_submodules)
        spec.save(search)
    (repository.records / WAITING).unlink(missing_ok=True)
    record(search, marks)
    Commentary(search).show_plan()
    return Opened(search, is_by_hand=True)
