"""The state of a search: its evidence, its planner and its journal, kept in step."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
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
from costsearch._search.storage.records import probe_fields, verdict_fields


class State:
    """Checks each change, writes it to the journal, and only then makes it. Make changes while `writing`.

    `stored` is what the journal holds. A probe is *cut off* if it is in flight, but nobody is working on it.
    """

    def __init__(self, settings: Settings, journal: Journal | None, stored: Evidence | None) -> None:
        self.lock = threading.RLock()  # a test on another thread may reprice
        self._journal = journal
        self._is_saved = False  # whether the journal has the present settings
        self._cut_off: list[int] = []
        self._plan_afresh(Evidence(settings))
        if journal:
            self.evidence.space.dump()  # refuses labels that a journal cannot hold
        if journal and stored:
            self._resume(journal, stored)

    @property
    def running(self) -> list[int]:
        return [probe.node for probe in self.evidence.running]

    @property
    def pending(self) -> int | None:
        """The first probe in flight that still matters."""
        return next(filter(self._matters, self._planned), None)

    @property
    def needless(self) -> list[int]:
        return [node for node in self._planned if not self._matters(node)]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Shuts out other threads and processes, and reads what those added to the journal. This nests."""
        with self.lock, self._journal_held(briefly=True):
            self._catch_up()
            yield

    @contextmanager
    def taking_over(self) -> Iterator[None]:
        """Holds the journal for a whole run, and counts every probe in flight as cut off."""
        with self._journal_held(briefly=False):
            with self.writing():
                self._save_settings()
                self._mark_cut_off()
            try:
                yield
            finally:
                self._cut_off = []

    def start_next(self, count: int, fits: Callable[[Probe], bool] | None = None) -> list[Probe]:
        """Starts up to `count` probes, beginning with those that were cut off. Each must pass `fits`."""
        self.refresh_prices()
        self._cancel_needless_cut_off()
        again = self._cut_off[:count]
        room = count - len(again)
        new = self.planner.choose(room, self.running) if room else []

        started = []
        for index, node in enumerate([*again, *new]):
            probe = self.evidence.probe(node)
            if not self.evidence.affords(probe, idle=self._cut_off) or (fits and not fits(probe)):
                continue
            if index < len(again):  # it starts afresh, at the present price
                self.cancel(node)
            self.start(probe)
            started.append(probe)
        return started

    def start(self, probe: Probe) -> None:
        if self._journal:
            self._write("probe", **probe_fields(probe, self.evidence))
        self.evidence.running.append(probe)

    def cancel(self, node: int) -> None:
        self._write("cancel", candidate=self.evidence.label(node))
        self.evidence.cancel(node)
        if node in self._cut_off:
            self._cut_off.remove(node)

    def add(self, verdict: Verdict) -> None:
        evidence = self.evidence
        verdict = evidence.checked_and_billed(verdict)
        if self._journal:
            self._write("verdict", **verdict_fields(verdict, evidence))
        standing = len(evidence.verdicts)
        evidence.add(verdict)
        if evidence.verdicts[standing:] == [verdict]:
            self.planner.follow(verdict)
        else:  # some were set aside
            self._plan_afresh(evidence)
        # A noisy search may have several probes of one node, so only the one that has ended is forgotten.
        if self._cut_off.count(verdict.node) > self.running.count(verdict.node):
            self._cut_off.remove(verdict.node)

    def undo(self) -> None:
        self.evidence.check_undo()
        self._write("undo")
        self.evidence.undo()
        self._plan_afresh(self.evidence)

    def change_command(self, digest: str) -> None:
        self._write("command", digest=digest)
        self.evidence.change_command(digest)
        self._plan_afresh(self.evidence)

    def discard_command_verdicts(self) -> None:
        self._write("discard")
        self.evidence.discard_command_verdicts()
        self._plan_afresh(self.evidence)

    def restate(self, **changes: Any) -> None:
        """Changes some of the settings."""
        evidence = self.evidence.restated(replace(self.evidence.settings, **changes))
        self._write_settings(evidence.settings)
        self._plan_afresh(evidence)

    def reprice(self, problem: Searchable) -> None:
        if problem != self.evidence.settings.problem:
            self._save_settings()
            self._write_settings(replace(self.evidence.settings, problem=problem))
        elif not any(map(is_function, self.evidence.space.price_rules)):
            return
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
        self._save_settings()
        known = self.evidence.notes
        changed = {name: note for name, note in notes.items() if name not in known or known[name] != note}
        if changed:
            self._write("notes", notes=changed)
        known |= changed

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"lock": None, "planner": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, lock=threading.RLock())
        self._plan_afresh(self.evidence)

    def _plan_afresh(self, evidence: Evidence) -> None:
        self.planner = planner_for(evidence)
        self.evidence = evidence

    @property
    def _planned(self) -> list[int]:
        """The probes in flight, but for reruns, which no plan asked for."""
        return [probe.node for probe in self.evidence.running if not probe.is_rerun]

    def _matters(self, node: int) -> bool:
        """After an undo, a probe in flight may be larger than it is safe to try again."""
        return self.planner.matters(node) and node <= self.evidence.ceiling

    def _mark_cut_off(self) -> None:
        if self.running and self.evidence.fails_left is not None:
            name = self.evidence.name(self.running[0])
            cause = f"the probe of {name} was cut off. It may have been a fail, so with "
            way_on = " it is not tried again; tell its verdict first"
            raise worded(ValueError, cause, Argument("max_fails"), way_on)
        for probe in [probe for probe in self.evidence.running if probe.is_rerun]:
            self.cancel(probe.node)  # it is made again if it is still due
        self._cut_off = self.running
        self._cancel_needless_cut_off()

    def _cancel_needless_cut_off(self) -> None:
        for node in [node for node in self._cut_off if not self._matters(node)]:
            self.cancel(node)

    def _journal_held(self, *, briefly: bool) -> AbstractContextManager[object]:
        return self._journal.file.locked(briefly=briefly) if self._journal else nullcontext()

    def _write(self, kind: str, **fields: Any) -> None:
        if self._journal:
            self._save_settings()
            self._journal.write(kind, fields)

    def _save_settings(self) -> None:
        if not self._is_saved:
            self._write_settings(self.evidence.settings)

    def _write_settings(self, settings: Settings) -> None:
        if self._journal:
            self._journal.write_settings(settings)
            self._is_saved = True

    def _resume(self, journal: Journal, stored: Evidence) -> None:
        """Takes the journal's events, under the settings that are now asked for."""
        try:
            settings = self.evidence.settings.resuming(stored.settings)
            _check_direction(stored, settings)
            evidence = stored.restated(settings)
        except ValueError as error:
            raise worded(ValueError, f"{journal.name}: ", *pieces_of(error)) from None
        self._is_saved = evidence.settings == stored.settings
        self._plan_afresh(evidence)

    def _catch_up(self) -> None:
        """Settings that are not yet saved stand. Otherwise the journal's do."""
        journal = self._journal
        if not journal or not journal.file.has_changed():
            return
        try:
            stored = journal.read(self.evidence.settings.problem)
            if self._is_saved and stored is None:
                raise ValueError(f"{journal.name} was emptied during the search")
            if stored and self._is_saved:
                self._plan_afresh(stored)
            elif stored:
                self._resume(journal, stored)
        except BaseException:
            journal.file.forget()  # so that the next write tries again
            raise


def _check_direction(stored: Evidence, settings: Settings) -> None:
    """Only a search that has come to nothing may turn round: otherwise `find` was left out by mistake."""
    if settings.find == stored.settings.find or not stored.verdicts:
        return
    if planner_for(stored).finding().status not in ("contradicted", "all_pass", "all_fail"):
        find = Argument("find", stored.settings.find)
        raise worded(ValueError, "it is a search with ", find, "; ask for that, or use a new journal")
