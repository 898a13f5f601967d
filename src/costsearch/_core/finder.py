"""Finds the candidates that people name: one at a time, in a list, or by the entries of a cache."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar, cast

from costsearch._core.inputs import counted, show
from costsearch._core.scale import Scale

Label = TypeVar("Label")

_MIN_DIGITS = 4  # the shortest id that git accepts
_USUAL_DIGITS = 7  # a shorter one among other words, as in '1024 fp16', is not taken for an id
_LEADING_ID = re.compile(rf"[0-9a-f]{{{_MIN_DIGITS},64}}(?!\S)", re.I)
# `git describe` puts a "g" before the id.
_ID_IN_NAME = re.compile(rf"(?<![0-9a-z])g?([0-9a-f]{{{_USUAL_DIGITS},64}})(?![0-9a-z])", re.I)
_UNFINISHED = (".part", ".tmp", ".lock", ".log")
_PAST_EVERY_DIGIT = "g"


class Finder(Generic[Label]):
    """Matches text to a whole label or, failing that, to the commit id that starts one.

    Either id may be short for the other. Labels are indexed once, on first use; a `range` is never listed.
    """

    noun = "candidate"

    def __init__(self, candidates: Sequence[Label], scale: Scale | None = None) -> None:
        self.candidates = candidates
        self._scale = scale or Scale()

    def find(self, text: str) -> Label | None:
        """The candidate that `text` names, or None. Raises ValueError if it names several."""
        matches = self.matches(text)
        if len(matches) > 1:
            raise ValueError(
                f"{show(text)} matches both {show(matches[0])} and {show(matches[1])}; write the whole label"
            )
        return matches[0] if matches else None

    def require(self, role: str, text: str) -> Label:
        """The candidate that `text` names. `role` says what it is for, in a refusal."""
        label = self.find(text)
        if label is None:
            raise ValueError(f"{role} must be one of the candidates, not {show(text)}")
        return label

    def find_each(self, text: str) -> list[Label]:
        """The candidates that one entry of a list stands for."""
        label = self.find(text)
        return [] if label is None else [label]

    def find_cached(self, names: Iterable[str]) -> list[Label]:
        """The candidates that a cache's entries name. It holds other things too, which are passed over."""
        found = []
        for name in names:
            matches = self.matches(name) or self._matches_within(name)
            if len(matches) == 1:
                found += matches
        return found

    def count(self, labels: Iterable[Label]) -> str:
        return counted(len(set(labels)), self.noun)

    def matches(self, text: str) -> list[Label]:
        """The candidates that `text` could name."""
        bare = text.strip()
        if isinstance(self.candidates, range):
            number = self._scale.candidate(bare)
            return [] if number is None or number not in self.candidates else [cast(Label, number)]
        for label in (text, bare):
            if label in self._by_label:
                return [self._by_label[label]]
        match = _LEADING_ID.match(bare)
        if not match:
            return []
        commit_id = match[0].lower()
        is_number_before_words = commit_id.isdigit() and len(commit_id) < min(_USUAL_DIGITS, len(bare))
        if is_number_before_words:
            return []
        return self._same_commit(commit_id)

    def _matches_within(self, name: str) -> list[Label]:
        """The candidates whose id is part of a file's name, as in tool-2024-1a2b3c4d5.tar.zst."""
        if isinstance(self.candidates, range) or name.lower().endswith(_UNFINISHED):
            return []
        matches = []
        for commit_id in _ID_IN_NAME.findall(name):
            matches += self._same_commit(commit_id.lower())
        return list(dict.fromkeys(matches))

    def _same_commit(self, wanted: str) -> list[Label]:
        """Candidates whose id begins with this one, or is its beginning. 1024 is not short for 10240."""
        ids = self._sorted_ids
        longer = ids[bisect_left(ids, wanted) : bisect_left(ids, wanted + _PAST_EVERY_DIGIT)]
        related = [other for other in longer if other == wanted or not other.isdigit()]
        if not wanted.isdigit():
            related += [wanted[:length] for length in range(_MIN_DIGITS, len(wanted))]
        return [label for other in related for label in self._by_id.get(other, ())]

    @cached_property
    def _by_label(self) -> dict[str, Label]:
        return {str(label): label for label in self.candidates}

    @cached_property
    def _by_id(self) -> dict[str, list[Label]]:
        """The id that starts each label, as in `git log --oneline`."""
        by_id: dict[str, list[Label]] = {}
        for label in self.candidates:
            match = _LEADING_ID.match(str(label))
            if match:
                labels = by_id.setdefault(match[0].lower(), [])
                if len(labels) < 2:  # two are enough to show an ambiguity
                    labels.append(label)
        return by_id

    @cached_property
    def _sorted_ids(self) -> list[str]:
        return sorted(self._by_id)
