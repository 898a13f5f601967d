"""A search, with what the command knows about it besides. A journal keeps that in its notes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from costsearch._search import Commits, Search, Sizes
from costsearch._search.spaces.prices import Discounted
from costsearch._search.storage.journal import Journal
from costsearch.cli._cheap import Cheap, Tariff, by_label
from costsearch.cli._files import OWN_SIZE
from costsearch.cli.bisect._labels import Labels, Problem
from costsearch.cli.bisect._numbers import Scale


@dataclass
class Hunt:
    search: Search[Any]
    labels: Labels
    tariff: Tariff | None  # None if the prices can neither change nor be lost in a journal
    is_in_seconds: bool  # whether the prices are durations
    journal: str | None

    @property
    def caches(self) -> Sequence[str]:
        """The --cheap directories."""
        return [path for path, _ in self.tariff.cheap.directories] if self.tariff else []

    def refresh(self) -> None:
        """Reads the --cheap directories again."""
        if self.caches:
            self.reprice()

    def reprice(self) -> None:
        if self.tariff:
            cost, fail_cost = prices_now(self.tariff, self.search.problem, self.labels)
            self.search.reprice(cost, fail_cost=fail_cost)

    def save(self, **more: Any) -> None:
        """Writes the setup, with what later commands need of it."""
        notes = {
            "cheap": self._tariff_note(),
            "places": self.labels.scale.places,
            "seconds": self.is_in_seconds,
        }
        known = self.search.notes
        self.search.save(**{name: note for name, note in (notes | more).items() if note or name in known})

    def restate(self, **settings: Any) -> None:
        """Changes some settings of a search that has a journal."""
        self.search = Search(self.search.problem, journal=self.journal, **self.search.settings | settings)
        self.search.save()

    def _tariff_note(self) -> dict[str, Any] | None:
        tariff = self.tariff
        is_needed = self.caches or isinstance(self.search.problem, Sizes)  # whose cost is then a function
        if not (tariff and self.journal and is_needed):
            return None
        return {
            "directories": tariff.cheap.directories,
            "lists": tariff.cheap.lists,
            "usual": OWN_SIZE if callable(tariff.usual) else tariff.usual,
            "others": list(tariff.others.items()),
            "fail_cost": tariff.fail_cost,
            "own_fail_costs": list(tariff.own_fail_costs.items()),
        }


def prices_now(tariff: Tariff, problem: Problem, labels: Labels) -> tuple[Any, Any]:
    """The cost and the fail cost, in forms that the problem takes."""
    if isinstance(problem, Sizes):
        return Discounted(tariff.usual, tariff.exceptions()), tariff.fail_cost
    cost, fail_cost = tariff.columns(labels.all)
    if isinstance(problem, Commits):
        return dict(zip(labels.all, cost, strict=True)), fail_cost
    return cost, fail_cost


def reopen(path: str) -> Hunt:
    """The search in a journal, as it was last set up."""
    if not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
        raise ValueError(f"there is no search in {path!r}; begin one with 'costsearch bisect start'")
    try:
        search: Search[Any] = Search.open(path)
    except ValueError:
        stored = Journal(path).read(known=None)
        if not (stored and stored.notes.get("cheap")):
            raise
        # Its cost was a function, which the notes describe.
        labels, tariff = _read_notes(stored.settings.problem, stored.notes)
        assert tariff is not None
        search = Search.open(path, cost=prices_now(tariff, stored.settings.problem, labels)[0])
    notes = search.notes
    labels, tariff = _read_notes(search.problem, notes)
    return Hunt(search, labels, tariff, bool(notes.get("seconds")), path)


def _read_notes(problem: Problem, notes: dict[str, Any]) -> tuple[Labels, Tariff | None]:
    labels = Labels(problem, Scale(notes.get("places") or 0))
    note = notes.get("cheap")
    if not note:
        return labels, None
    usual = labels.scale.value if note["usual"] == OWN_SIZE else note["usual"]
    cheap = Cheap(labels.finder, note.get("lists", []), note["directories"])
    others = dict(note["others"])
    if isinstance(note["fail_cost"], list):  # as version 2 of the journal has it
        return labels, Tariff(usual, None, cheap, others, by_label(labels.all, note["fail_cost"]))
    return labels, Tariff(usual, note["fail_cost"], cheap, others, dict(note.get("own_fail_costs", [])))
