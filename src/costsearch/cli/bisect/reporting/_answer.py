"""The lines of a report that give the answer, or say why there is none."""

from collections.abc import Iterator, Sequence
from typing import Any

from costsearch._core import counted, length
from costsearch._git import changed_files, details_of
from costsearch._search import Commits, Search, Terms, evidence_of
from costsearch.cli.bisect.reporting._wording import Wording, replies_of

_MOST_SUSPECTS_LISTED = 20
_MOST_FILES_LISTED = 10
_VERBS = {"pass": "passes", "fail": "fails"}


class Answer(Wording):
    """Words the present result. Candidates before the change give the `early` reply, the rest the `late`."""

    def __init__(self, search: Search[Any]) -> None:
        super().__init__(search)
        self._result = search.result
        self._early, self._late = self._settings.direction
        self._early_bound = getattr(self._result, f"last_{self._early}")
        self.late_bound = getattr(self._result, f"first_{self._late}")

    def lines(self, is_stopped: bool) -> Iterator[str]:
        result = self._result
        if is_stopped and result.status != "searching":
            yield f"stopped: the finding so far, {result.status.replace('_', ' ')}, has yet to be confirmed"
            yield from self._bounds()
            return
        if result.contradiction:
            yield from self._contradiction(*result.contradiction)
            return
        yield self._headline(is_stopped)
        if result.status == "found" or not self._settings.noise:  # otherwise the odds say it better
            yield from self._bounds()
        if self._commits and result.status == "found":
            yield from self._merges(self._commits)
        if result.status == "ambiguous":
            yield from self._suspects(result.suspects)
        yield from self._odds(result)

    def details(self) -> Iterator[str]:
        """The author, date, subject and files of a commit that has been found."""
        if not self._commits or self._result.status != "found":
            return
        details = details_of(self._commits.repo, self.late_bound)
        yield f"commit:  {self.late_bound}"
        yield f"author:  {details.author}"
        yield f"date:    {details.date}"
        yield f"subject: {details.subject}"
        files = changed_files(self._commits.repo, self.late_bound)
        yield f"changed: {counted(len(files), 'file')}"
        for file in files[:_MOST_FILES_LISTED]:
            yield f"  {file}"
        if len(files) > _MOST_FILES_LISTED:
            yield f"  and {len(files) - _MOST_FILES_LISTED:,} more"

    def _headline(self, is_stopped: bool) -> str:
        status = self._result.status
        if status in ("all_pass", "all_fail"):
            return self._no_change()
        if status == "found":
            return f"found: {self._finding()}"
        if status == "ambiguous":
            return f"ambiguous: {self._obstacle()} {self._what_is_left()}"
        return f"{'stopped' if is_stopped else 'searching'}: {self._what_is_left()}"

    def _no_change(self) -> str:
        status = self._result.status.replace("_", " ")
        has_ends = self._commits or (self._settings.good, self._settings.bad) != (None, None)
        if self._settings.noise and has_ends:
            return f"{status}: nothing changes within the stated ends, so check or widen them"
        if status == f"all {self._early}":
            return f"{status}: no candidate {_VERBS[self._late]}"
        return f"{status}: even the first candidate {_VERBS[self._late]}"

    def _finding(self) -> str:
        suspects = self._result.suspects
        terms = Terms.of_search(self._search)
        if suspects[1:] and not self._space.is_listed:
            return (
                f"the first to {self._late} is from {self.title(suspects[0])} to {self.title(suspects[-1])}"
            )
        if terms.are_own:
            return f"{self.title(self.late_bound)} is the first that is {terms.new}"
        return f"{self.title(self.late_bound)} is the first to {self._late}"

    def _obstacle(self) -> str:
        replies = [step.reply for step in self._result.probes]
        cap = self._space.max_fails
        if cap is not None and replies.count("fail") >= cap:
            return "--max-fails is spent, which leaves"
        skipped = {step.guess for step in self._result.probes if step.reply == "skip"}
        for end in self._result.stated:
            if end in skipped or end in self._settings.untestable:
                return f"the check of {self.name(end)} was skipped, which leaves"
        if self._settings.untestable or skipped:
            return "skips leave"
        return "the verdicts leave"

    def _what_is_left(self) -> str:
        suspects = self._result.suspects
        if self._space.is_endless(suspects):
            left = f"every size from {self.name(suspects[0])} up"
        else:
            left = counted(length(suspects), "likely suspect" if self._settings.noise else "suspect")
        if self.late_bound is None:
            return f"{left}, or none {_VERBS[self._late]}"
        return left

    def _bounds(self) -> Iterator[str]:
        for role, bound in (
            (f"last {self._early}", self._early_bound),
            (f"first {self._late}", self.late_bound),
        ):
            if bound is not None:
                yield f"{role}: {self.title(bound)} ({self._grounds(bound)})"

    def _grounds(self, bound: Any) -> str:
        replies = replies_of(self._result, bound)
        if replies and self._settings.noise:
            return f"failed {replies.count('fail')} of {counted(len(replies), 'run')}"
        if replies:
            return "tested"
        if bound in self._result.stated:
            return "stated, not tested"
        return "not tested" if self._settings.noise else "not tested, but implied by a later commit"

    def _merges(self, commits: Commits) -> Iterator[str]:
        culprit = self.late_bound
        parents = commits.parents(culprit)
        untested = [parent for parent in parents if not replies_of(self._result, parent)]
        if len(parents) > 1 and not untested:
            yield f"the merge itself is the cause: its parents, {self.names(parents)}, each {self._early}"
        elif len(parents) > 1:
            grounds = "; ".join(f"{self.name(parent)}: {self._grounds(parent)}" for parent in parents)
            yield f"the merge itself is the cause, if its parents {self._early} ({grounds})"
        elif commits.first_parent and len(details_of(commits.repo, culprit).parents) > 1:
            yield "it is a merge, and stands for its branch; without --first-parent, the search goes inside"
        for merge in commits.merges(culprit):
            yield f"merged by: {self.title(merge)}"

    def _suspects(self, suspects: Sequence[Any]) -> list[str]:
        if suspects[_MOST_SUSPECTS_LISTED:]:
            more = " (--json lists them)" if self._space.is_listed else ""
            return [f"suspects: {self.name(suspects[0])} to {self.name(suspects[-1])}{more}"]
        return ["suspects:", *(f"  {self.title(suspect)}" for suspect in suspects)]

    def _contradiction(self, late: Any, early: Any) -> Iterator[str]:
        """`late` has the late reply, and yet comes no later than `early`."""
        second = "it" if late == early else f"{self.title(early)}, which comes after it,"
        late_claim = self._claim(late, self._late)
        early_claim = self._claim(early, self._early)
        yield f"contradicted: {self.title(late)} {late_claim}, but {second} {early_claim}"
        evidence = evidence_of(self._search)
        if self._settings.flaky and late == evidence.label(evidence.overturned):
            replies = [step.reply for step in self._result.probes]
            yield f"the test is flaky: {replies.count('fail')} of {counted(len(replies), 'run')} failed"
            yield "no change stood out; to look for a rare fault, begin a new search with --flaky"
            return
        yield "likely causes:"
        yield "  the command is broken: try it by hand, mend it, and run again"
        if self._commits:
            yield "  it does not test the commit's own files, as with an editable install or a shared build"
        if (self._settings.good, self._settings.bad) != (None, None):
            yield "  a --good or a --bad is wrong"
        yield f"  {self._wrong_ends(late, early)}"
        if not self._settings.noise:
            yield "  the test is flaky: run again with --flaky"
        if not self._settings.noise and self._result.durations[-1] is None:  # so it was given by hand
            yield "  a verdict was a slip: 'undo' it, or 'replay' an edited log"

    def _claim(self, candidate: Any, reply: str) -> str:
        if reply in replies_of(self._result, candidate):
            return f"{reply}ed"
        return f"was stated to {reply}"

    def _wrong_ends(self, late: Any, early: Any) -> str:
        other_way = f"--find first-{self._early}"
        if self._commits and late != early and late in self._commits.ends:
            branch = f"{self.name(late)}..{self.name(early)}"
            return f"the old end's own branch changed this: look there, with --git {branch} {other_way}"
        if self._commits:
            return f"the ends are wrong: widen the range, or look for the opposite change with {other_way}"
        reverse = ", or --reverse and a new journal" if self._space.is_listed else ""
        return f"the order or an end is wrong: check the ends, or give {other_way}{reverse}"
