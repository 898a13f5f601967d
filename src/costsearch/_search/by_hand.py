"""Records the verdicts that a user types, one at a time or as a log."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from costsearch._core.inputs import show
from costsearch._git import Mark, merge_bases, resolve
from costsearch._search.direction import DIRECTIONS, Direction, Find, Reply
from costsearch._search.evidence import Contradiction, Evidence
from costsearch._search.result import SKIP
from costsearch._search.search import Search, evidence_of, mark_untestable
from costsearch._search.spaces.git.finder import SPAN

VERDICTS: dict[str, Any] = {"pass": True, "fail": False, "skip": SKIP}


class Terms(NamedTuple):
    """What the candidates before the change are called, and those after it, as in `git bisect`."""

    old: str
    new: str
    direction: Direction

    @classmethod
    def of_search(cls, search: Search[Any]) -> "Terms":
        return cls.of(search.notes.get("terms"), search.settings["find"])

    @classmethod
    def of(cls, words: list[str] | None, find: Find) -> "Terms":
        direction = DIRECTIONS[find]
        old, new = words or direction.by_side("good", "bad")
        return cls(old, new, direction)

    @property
    def are_own(self) -> bool:
        return not {self.old, self.new} <= {"good", "bad", "old", "new"}

    def reply(self, word: str) -> Reply:
        """What a word says of the test."""
        if word == "skip":
            return "skip"
        if word in (self.old, "old"):
            return self.direction.early
        if word in (self.new, "new"):
            return self.direction.late
        if word in ("good", "bad") and not self.are_own:
            return "pass" if word == "good" else "fail"
        raise ValueError(f"the terms of this search are {self.old} and {self.new}, not {show(word)}")

    def word(self, reply: str) -> str:
        if reply == "skip":
            return "skip"
        return self.old if reply == self.direction.early else self.new


def record(search: Search[Any], marks: Sequence[Mark], *, ignore_repeat: bool = False) -> list[str]:
    """Records each verdict. The commits of a skipped A..B are marked untestable instead, at no charge.

    It returns those commits. With `ignore_repeat`, a verdict that only says the last one again is left out.
    """
    terms = Terms.of_search(search)
    evidence = evidence_of(search)
    untestable = []
    verdicts = []
    for word, text in marks:
        reply = terms.reply(word)
        if reply == "skip" and evidence.space.repo and SPAN.fullmatch(text):
            untestable += _commits_of_span(evidence, text)
            continue
        for candidate in _candidates_meant(evidence, text, reply):
            if reply != "skip" or candidate not in untestable:
                verdicts.append((candidate, reply))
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
    trial: Search[Any] = Search(search.problem, **evidence_of(search).settings.arguments())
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


def _commits_of_span(evidence: Evidence, span: str) -> list[str]:
    commits = evidence.finder().find_each(span)
    if not commits:
        raise ValueError(f"{show(span)} holds none of the candidates")
    return commits


def _candidates_meant(evidence: Evidence, text: str, reply: str) -> list[Any]:
    """A commit outside the range stands for those within it that it implies, which may be none."""
    finder = evidence.finder()
    if evidence.space.repo is None:
        return [finder.require("candidate", text)]
    commit = finder.find(text) or resolve(text)
    if reply == "skip" and (not finder.find(commit) or commit in evidence.settings.untestable):
        return []
    if finder.find(commit):
        return [commit]
    commits = evidence.space.problem
    shared = merge_bases(commits.repo, commit, commits.new)
    if reply == evidence.direction.early:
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
