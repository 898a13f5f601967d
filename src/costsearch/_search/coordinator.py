"""Keeps the journal, the evidence and the planner in step.

Each change is checked, then written to the journal, and only then made. It is made while `holding`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from costsearch._core.errors import Argument, pieces_of, worded
from costsearch._search.events import Probe, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners import planner_for
from costsearch._search.settings import Settings
from costsearch._search.spaces.prices import is_function
from costsearch._search.spaces.searchable import Searchable
from costsearch._search.storage.journal import Journal


class Coordinator:
    def __init__(self, settings: Settings) -> None:
        self._journal: Journal | None = None
        self._is_saved = True  # whether the journal, if any, has the present settings
        self._plan_afresh(Evidence(settings))

    def resume(self, journal: Journal, stored: Evidence | None) -> None:
        """Keeps the search in `journal` from now on. `stored` is what that holds."""
        self.evidence.space.dump()  # refuses labels that a journal cannot hold
        self._journal = journal
        self._is_saved = False
        if stored:
            self._take_restated(journal, stored)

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
        if journal := self._save_settings():
            journal.write_probe(self.evidence, probe)
        self.evidence.running.append(probe)

    def cancel(self, node: int) -> None:
        if journal := self._save_settings():
            journal.write("cancel", {"candidate": self.evidence.label(node)})
        self.evidence.cancel(node)

    def add(self, verdict: Verdict) -> None:
        verdict = self.evidence.checked_and_billed(verdict)
        if journal := self._save_settings():
            journal.write_verdict(self.evidence, verdict)
        standing = len(self.evidence.verdicts)
        self.evidence.add(verdict)
        if self.evidence.verdicts[standing:] == [verdict]:
            self.planner.follow(verdict)
        else:  # some were set aside
            self._plan_afresh(self.evidence)

    def change_command(self, digest: str) -> None:
        if journal := self._save_settings():
            journal.write("command", {"digest": digest})
        self.evidence.change_command(digest)
        self._plan_afresh(self.evidence)

    def discard_command_verdicts(self) -> None:
        if journal := self._save_settings():
            journal.write("discard", {})
        self.evidence.discard_command_verdicts()
        self._plan_afresh(self.evidence)

    def restate(self, **changes: Any) -> None:
        """Changes some of the settings."""
        evidence = self.evidence.restated(replace(self.evidence.settings, **changes))
        if self._journal:
            self._journal.write_settings(evidence.settings)
            self._is_saved = True
        self._plan_afresh(evidence)

    def undo(self) -> None:
        self.evidence.check_undo()
        if journal := self._save_settings():
            journal.write("undo", {})
        self.evidence.undo()
        self._plan_afresh(self.evidence)

    def reprice(self, problem: Searchable) -> None:
        is_new = problem != self.evidence.settings.problem
        if not is_new and not any(map(is_function, self.evidence.space.price_rules)):
            return
        if is_new and (journal := self._save_settings()):
            journal.write_prices(problem)
        self.evidence.reprice(problem)
        self._plan_afresh(self.evidence)

    def refresh_prices(self) -> None:
        """Reads the caches again, and takes in the times measured."""
        cheap = self.evidence.settings.cheap
        if cheap and (cheap.directories or cheap.is_measured):
            problem, cached = self.evidence.settings.problem_now(self.evidence.biller.times)
            self.reprice(problem)
            self.evidence.cached = cached

    def save(self, notes: dict[str, Any]) -> None:
        known = self.evidence.notes
        changed = {name: note for name, note in notes.items() if name not in known or known[name] != note}
        journal = self._save_settings()
        if journal and changed:
            journal.write("notes", {"notes": changed})
        known |= changed

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "planner"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._plan_afresh(self.evidence)

    def _plan_afresh(self, evidence: Evidence) -> None:
        self.planner = planner_for(evidence)
        self.evidence = evidence

    def _save_settings(self) -> Journal | None:
        """Writes the present settings to the journal if it lacks them, and returns it."""
        if self._journal and not self._is_saved:
            self._journal.write_settings(self.evidence.settings)
            self._is_saved = True
        return self._journal

    def _take_restated(self, journal: Journal, stored: Evidence) -> None:
        """Takes the journal's events, under the settings that are now asked for."""
        try:
            settings = self.evidence.settings.resuming(stored.settings)
            _check_direction(stored, settings)
            evidence = stored.restated(settings)
        except ValueError as error:
            raise worded(ValueError, f"{journal.name}: ", *pieces_of(error)) from None
        self._is_saved = evidence.settings == stored.settings
        self._plan_afresh(evidence)

    def _catch_up(self, journal: Journal) -> None:
        """Settings that are not yet saved stand. Otherwise the journal's do."""
        try:
            stored = journal.read(self.evidence.settings.problem)
            if self._is_saved and stored is None:
                raise ValueError(f"{journal.name} was emptied during the search")
            if stored and self._is_saved:
                self._plan_afresh(stored)
            elif stored:
                self._take_restated(journal, stored)
        except BaseException:
            journal.forget()
            raise


def _check_direction(stored: Evidence, settings: Settings) -> None:
    """Only a search that has come to nothing may turn round: otherwise `find` was left out by mistake."""
    if settings.find == stored.settings.find or not stored.verdicts:
        return
    if planner_for(stored).finding().status not in ("contradicted", "all_pass", "all_fail"):
        find = Argument("find", stored.settings.find)
        raise worded(ValueError, "it is a search with ", find, "; ask for that, or use a new journal")
