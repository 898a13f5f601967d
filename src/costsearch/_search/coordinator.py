"""Keeps the journal, the evidence and the planner in step.

Each change is checked, then written to the journal, and only then made. It is made while `holding`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from costsearch._search.evidence import Evidence, Probe, Verdict
from costsearch._search.planners.base import Planner
from costsearch._search.planners.flaky.planner import FlakyPlanner
from costsearch._search.planners.flaky.stopping import FlakyAssessment
from costsearch._search.planners.reliable import ReliablePlanner
from costsearch._search.settings import Searchable, Settings, dump_searchable, functions_of
from costsearch._search.spaces.prices import is_live
from costsearch._search.storage.journal import Journal


class Coordinator:
    def __init__(self, setup: Settings, journal: Journal | None) -> None:
        asked = Evidence(setup)
        self._journal, self._is_saved = journal, journal is None
        if journal:
            dump_searchable(setup.problem)  # refuses labels that a journal cannot hold
        self._take((journal and self._resumed(journal, asked.settings)) or asked)

    @contextmanager
    def holding(self, *, briefly: bool) -> Iterator[None]:
        """Holds the journal, having read what other writers added. This nests."""
        if self._journal is None:
            yield
            return
        with self._journal.locked(briefly=briefly) as has_changed:
            if has_changed:
                self._catch_up(self._journal)
            yield

    def start(self, probe: Probe) -> None:
        if journal := self._saved():
            journal.write_probe(self.evidence, probe)
        self.evidence.running.append(probe)

    def cancel(self, node: int) -> None:
        if journal := self._saved():
            journal.write("cancel", candidate=self.evidence.label(node))
        self.evidence.cancel(node)

    def add(self, verdict: Verdict) -> None:
        if journal := self._saved():
            journal.write_verdict(self.evidence, verdict)
        self.evidence.add(verdict)
        self.planner.follow(verdict)

    def undo(self) -> None:
        self.evidence.check_undo()
        if journal := self._saved():
            journal.write("undo")
        self.evidence.undo()
        self._take(self.evidence)

    def reprice(self, problem: Searchable) -> None:
        if problem != self.evidence.settings.problem:
            if journal := self._saved():
                journal.write_prices(problem)
        elif not any(map(is_live, functions_of(problem))):
            return
        self.evidence.reprice(problem)
        self._take(self.evidence)

    def save(self, notes: dict[str, Any]) -> None:
        known = self.evidence.notes
        changed = {name: note for name, note in notes.items() if name not in known or known[name] != note}
        if (journal := self._saved()) and changed:
            journal.write("notes", notes=changed)
        known |= changed

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "planner"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take(self.evidence)

    def _take(self, evidence: Evidence) -> None:
        self.evidence, self.planner = evidence, _planner_for(evidence)

    def _saved(self) -> Journal | None:
        """The journal, with the present setup in it."""
        if self._journal and not self._is_saved:
            self._journal.write_setup(self.evidence.settings)
            self._is_saved = True
        return self._journal

    def _resumed(self, journal: Journal, asked: Settings) -> Evidence | None:
        """The journal's events under the setup now asked for. None if it has none."""
        stored = journal.read(asked.problem)
        if stored is None:
            return None
        try:
            setup = asked.resuming(stored.settings)
            _check_direction(stored, setup)
            evidence = stored.restated(setup)
        except ValueError as error:
            raise ValueError(f"{journal.name}: {error}") from None
        self._is_saved = evidence.settings == stored.settings
        return evidence

    def _catch_up(self, journal: Journal) -> None:
        """A setup that is not yet saved stands. Otherwise the journal's does."""
        setup = self.evidence.settings
        try:
            evidence = journal.read(setup.problem) if self._is_saved else self._resumed(journal, setup)
            if evidence is None and self._is_saved:
                raise ValueError(f"{journal.name} was emptied during the search")
        except BaseException:
            journal.forget()
            raise
        if evidence:
            self._take(evidence)


def _planner_for(evidence: Evidence) -> Planner:
    flaky = evidence.settings.flaky
    return FlakyPlanner(evidence, FlakyAssessment, flaky.confidence) if flaky else ReliablePlanner(evidence)


def _check_direction(stored: Evidence, setup: Settings) -> None:
    """Only a search that has come to nothing may turn round: otherwise `find` was left out by mistake."""
    if setup.find != stored.settings.find and stored.verdicts:
        status = _planner_for(stored).finding().status
        if status not in ("contradicted", "all_pass", "all_fail"):
            raise ValueError(
                f"it is a search with find={stored.settings.find!r}; ask for that, or use a new journal"
            )
