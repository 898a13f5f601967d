"""What a search knows, on standard output: as lines to read, or as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from costsearch._model import length
from costsearch._render._words import number, printable
from costsearch._search import Commits, Search
from costsearch.cli._console import note
from costsearch.cli.bisect._checkout import count_parents
from costsearch.cli.bisect._wording import Wording, counted, duration, replies_of

_MOST_SUSPECTS_LISTED = 20


class Report(Wording):
    """Of this moment. Candidates before the change give the `early` reply, and the rest the `late` one."""

    def __init__(self, search: Search[Any]) -> None:
        super().__init__(search)
        self._result = search.result
        is_usual = self._settings["find"] == "first_fail"
        self._early, self._late = ("pass", "fail") if is_usual else ("fail", "pass")

    def show(self, *, as_json: bool, stopped: str | None = None) -> None:
        if timed := [seconds for seconds in self._result.durations if seconds is not None]:
            note(f"{counted(len(timed), 'probe')} took {duration(sum(timed))} in all")
        doubts = list(self._doubts())
        if as_json or len(self._result.probes) == 1:  # after one probe, the bounds already say it all
            for line in doubts:
                note(line)
            doubts = []
        if as_json:
            print(json.dumps(self._fields() | {"stopped": stopped}))
        else:
            print("\n".join(map(printable, (*self._answer(stopped is not None), *self._state(), *doubts))))

    def _fields(self) -> dict[str, Any]:
        search, suspects = self._search, self._result.suspects
        if self._sizes and suspects:  # there may be 10**18
            suspects = {"first": suspects[0], "last": suspects[-1], "step": self._sizes.step}
        return vars(self._result) | {
            "suspects": suspects or [],
            "probes": list(map(asdict, self._result.probes)),
            "next": search.next(),
            "pending": search.pending,
            "running": search.running,
            "exact": search.exact,
            "odds": search.odds(),
        }

    def _answer(self, is_stopped: bool) -> Iterator[str]:
        result = self._result
        if result.contradiction:
            yield from self._contradiction(*result.contradiction)
            return
        early, late = getattr(result, f"last_{self._early}"), getattr(result, f"first_{self._late}")
        yield self._headline(late, is_stopped)
        is_guess = self._settings["flaky"] and result.status != "found"  # then the odds say it better
        for role, bound in ((f"last {self._early}", early), (f"first {self._late}", late)):
            if bound is not None and not is_guess:
                yield f"{role}: {self.title(bound)} ({self._grounds(bound)})"
        if self._commits and result.status == "found":
            yield from self._merges(self._commits, late)
        if result.status == "ambiguous":
            yield from self._suspects(result.suspects)
        yield from self._odds(result)

    def _headline(self, late: Any, is_stopped: bool) -> str:  # noqa: PLR0911
        status, suspects = self._result.status, self._result.suspects
        verb = {"pass": "passes", "fail": "fails"}[self._late]
        has_ends = self._commits or (self._settings["good"], self._settings["bad"]) != (None, None)
        if status in ("all_pass", "all_fail") and self._settings["flaky"] and has_ends:
            return (
                f"{status.replace('_', ' ')}: nothing changes within the stated ends, so check or widen them"
            )
        if status == f"all_{self._early}":
            return f"all {self._early}: no candidate {verb}"
        if status == f"all_{self._late}":
            return f"all {self._late}: even the first candidate {verb}"
        if status == "found" and self._sizes and suspects[1:]:
            return f"found: the first to {self._late} is from {suspects[0]} to {suspects[-1]}"
        if status == "found":
            return f"found: {self.title(late)} is the first to {self._late}"
        noun = "likely suspect" if self._settings["flaky"] else "suspect"
        if self._is_endless(suspects):
            left = f"every size from {suspects[0]} up"
        else:
            left = counted(length(suspects), noun)
        left += f", or none {verb}" * (late is None)
        if status == "ambiguous":
            has_skips = self._settings["untestable"] or any(
                step.reply == "skip" for step in self._result.probes
            )
            return f"ambiguous: {'skips' if has_skips else 'the verdicts'} leave {left}"
        return f"{'stopped' if is_stopped else 'searching'}: {left}"

    def _grounds(self, bound: Any) -> str:
        replies = replies_of(self._result, bound)
        if replies and self._settings["flaky"]:
            return f"failed {replies.count('fail')} of {counted(len(replies), 'run')}"
        if replies:
            return "tested"
        if bound in self._result.stated:
            return "stated, not tested"
        return "not tested" if self._settings["flaky"] else "not tested, but implied by a later commit"

    def _merges(self, commits: Commits, culprit: str) -> Iterator[str]:
        if len(parents := commits.parents(culprit)) > 1:
            yield f"the merge itself is the cause: its parents, {self.names(parents)}, each {self._early}"
        elif commits.first_parent and count_parents(commits.repo, culprit) > 1:
            yield "it is a merge, and stands for its branch; without --first-parent, the search goes inside"
        for merge in commits.merges(culprit):
            yield f"merged by: {self.title(merge)}"

    def _suspects(self, suspects: Sequence[Any]) -> list[str]:
        if suspects[_MOST_SUSPECTS_LISTED:]:
            more = "" if self._sizes else " (--json lists them)"
            return [f"suspects: {self.name(suspects[0])} to {self.name(suspects[-1])}{more}"]
        return ["suspects:", *(f"  {self.title(suspect)}" for suspect in suspects)]

    def _contradiction(self, late: Any, early: Any) -> Iterator[str]:
        """`late` has the late reply, and yet comes no later than `early`."""

        def claim(candidate: Any, reply: str) -> str:
            return f"{reply}ed" if reply in replies_of(self._result, candidate) else f"was stated to {reply}"

        second = "it" if late == early else f"{self.title(early)}, which comes after it,"
        claims = claim(late, self._late), claim(early, self._early)
        yield f"contradicted: {self.title(late)} {claims[0]}, but {second} {claims[1]}"
        yield "likely causes:"
        yield "  the command is broken: try it by hand, and once it is mended use a new journal"
        other_way = f"--find first-{self._early}"
        if self._commits and late != early and late in self._commits.ends:
            branch = f"{self.name(late)}..{self.name(early)}"
            yield f"  the old end's own branch changed this: look there, with --git {branch} {other_way}"
        elif self._commits:
            yield f"  the ends are wrong: widen the range, or look for the opposite change with {other_way}"
        else:
            reverse = "" if self._sizes else ", or --reverse and a new journal"
            yield f"  the order or an end is wrong: check the ends, or give {other_way}{reverse}"
        if not self._settings["flaky"]:
            yield "  the test is flaky: run again with --flaky"
            yield "  the last verdict was a slip: 'costsearch bisect undo' takes it back"

    def _state(self) -> Iterator[str]:
        search, paid, spent = self._search, number(self._result.paid), number(self._result.spent)
        today = f" ({spent} at the present prices)" * (spent != paid)
        yield f"spent: {paid} on {counted(len(self._result.probes), 'probe')}{today}"
        needless = search.needless
        for candidate in search.running:
            state = "no longer matters" if candidate in needless else "started, with no verdict"
            yield f"in flight: {self.name(candidate)} ({state})"
        if (following := search.next()) is not None:
            yield f"next: {self.title(following)}"
            yield self._plan()

    def _doubts(self) -> Iterator[str]:
        replies = replies_of(self._result)
        is_answered = self._result.status not in ("searching", "contradicted")
        has_tested_ends = self._settings["check_ends"] or self._settings["flaky"]
        is_doubtful = len(set(replies)) == 1 and (len(replies) > 1 or self._result.stated)
        if is_answered and not has_tested_ends and is_doubtful:
            yield (
                f"warning: every probe {replies[0]}ed, as it might with a broken command or the wrong order; "
                "to test the ends, run again with --check-ends"
            )
