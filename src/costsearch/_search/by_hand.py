"""Records the verdicts that a user types, one at a time or as a log."""

from collections.abc import Sequence
from typing import Any

from costsearch._core.inputs import show
from costsearch._git import Mark, merge_bases, resolve
from costsearch._search.evidence import Contradiction
from costsearch._search.result import SKIP
from costsearch._search.search import Search, arguments_of, finder_of, mark_untestable
from costsearch._search.spaces.git.commits import Commits
from costsearch._search.spaces.git.finder import SPAN
from costsearch._search.terms import Terms

VERDICTS: dict[str, Any] = {"pass": True, "fail": False, "skip": SKIP}


def record(search: Search[Any], marks: Sequence[Mark], *, ignore_repeat: bool = False) -> list[str]:
    """Records each verdict. The commits of a skipped A..B are marked untestable instead, at no charge.

    It returns those commits. With `ignore_repeat`, a verdict that only says the last one again is left out.
    """
    terms = Terms.of_search(search)
    untestable = []
    verdicts = []
    for word, text in marks:
        reply = terms.reply(word)
        if reply == "skip" and isinstance(search.problem, Commits) and SPAN.fullmatch(text):
            untestable += _commits_of_span(search, text)
        else:
            verdicts += [(candidate, reply) for candidate in _candidates_meant(search, text, reply)]
    if untestable:
        mark_untestable(search, untestable)
    for candidate, reply in verdicts:
        if not (ignore_repeat and _is_said_again(search, candidate, reply)):
            _tell(search, candidate, reply)
    return untestable


def follow(search: Search[Any], marks: Sequence[Mark]) -> None:
    """Makes these the only verdicts of the search. It is not changed unless they hold together."""
    if search.reference is not None:
        raise ValueError("this search compares readings, which a log does not hold; 'undo' takes one back")
    trial: Search[Any] = Search(search.problem, **arguments_of(search))
    trial.save(**search.notes)
    record(trial, marks)

    mark_untestable(search, trial.settings["untestable"])
    wanted = [(step.guess, step.reply) for step in trial.result.probes]
    present = [(step.guess, step.reply) for step in search.result.probes]
    while present != wanted[: len(present)]:
        search.undo()
        present.pop()
    for candidate, reply in wanted[len(present) :]:
        _tell(search, candidate, reply)


def _commits_of_span(search: Search[Any], span: str) -> list[str]:
    commits = finder_of(search).find_each(span)
    if not commits:
        raise ValueError(f"{show(span)} holds none of the candidates")
    return commits


def _candidates_meant(search: Search[Any], text: str, reply: str) -> list[Any]:
    """A commit outside the range stands for those within it that it implies, which may be none."""
    finder = finder_of(search)
    commits = search.problem
    if not isinstance(commits, Commits):
        return [finder.require("candidate", text)]
    commit = finder.find(text) or resolve(text)
    if reply == "skip" and (not finder.find(commit) or commit in search.settings["untestable"]):
        return []
    if finder.find(commit):
        return [commit]
    shared = merge_bases(commits.repo, commit, commits.new)
    if reply == Terms.of_search(search).early_reply:
        return [base for base in shared if base in commits.candidates]
    return [] if shared == [commits.new] else [finder.require("candidate", text)]


def _is_said_again(search: Search[Any], candidate: Any, reply: str) -> bool:
    """As after a checkout was refused. Only a flaky test is worth running twice."""
    steps = search.result.probes
    if not steps or search.settings["flaky"] or search.next() == candidate:
        return False
    return (steps[-1].guess, steps[-1].reply) == (candidate, reply)


def _tell(search: Search[Any], candidate: Any, reply: str) -> None:
    if search.reference is not None and reply != "skip":
        raise ValueError(
            "this search compares readings, so it takes no pass or fail; go on with 'run --metric'"
        )
    try:
        search.tell(candidate, VERDICTS[reply])
    except Contradiction as error:
        way_out = "to correct an earlier verdict, save the output of 'log', edit it, and 'replay' it"
        raise ValueError(f"{error}; {way_out}") from None
