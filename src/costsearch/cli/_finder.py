"""Finds the candidates that people name: one at a time, or in a list."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar, cast

from costsearch._inputs import show
from costsearch.cli.costfile import LABEL, Dialect, Note, numbered_lines, role_of, unquote

Label = TypeVar("Label")

_MIN_DIGITS = 4  # the shortest id that git accepts
_USUAL_DIGITS = 7  # a shorter number before other words, as in '1024 fp16', is not taken for an id
_COMMIT_ID = re.compile(rf"[0-9a-f]{{{_MIN_DIGITS},64}}(?!\S)", re.I)


class Finder(Generic[Label]):
    """Matches text to a whole label or, failing that, to the commit id that starts one.

    Either id may be short for the other. Labels are indexed once, on first use; a `range` is never listed.
    """

    def __init__(self, candidates: Sequence[Label]) -> None:
        self._candidates = candidates

    def find(self, text: str) -> Label | None:
        """The candidate that `text` names, or None. Raises ValueError if it names several."""
        matches = self.matches(text)
        if len(matches) > 1:
            raise ValueError(
                f"{show(text)} matches both {show(matches[0])} and {show(matches[1])}; write the whole label"
            )
        return matches[0] if matches else None

    def find_all(self, text: str, note: Note) -> list[Label]:
        """The candidates listed in `text`. Entries that name none are noted, or refused if all do."""
        found: list[Label] = []
        lost: list[str] = []
        for line, content in numbered_lines(text, ",").items():
            if not (entry := content.strip()):
                continue
            try:
                label = self.find(entry)
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from None
            if label is not None:
                found.append(label)
            elif not entry.startswith("# ") and (found or lost or role_of(entry, Dialect()) != LABEL):
                lost.append(f"{show(entry)} on line {line}")
        if lost and not found:
            raise ValueError(
                f"no entry is a candidate (the first is {lost[0]}); "
                f"list one label a line, such as {show(str(self._candidates[0]))}"
            )
        if lost:
            note(f"entries that match no candidate: {len(lost)}, such as {lost[0]}")
        elif not found:
            note("the list is empty")
        return found

    def matches(self, text: str) -> list[Label]:
        """The candidates that `text` could name."""
        bare = unquote(text.strip())
        if isinstance(self._candidates, range):
            listed = re.fullmatch(r"[+-]?[0-9]{1,4000}", bare) and int(bare) in self._candidates
            return [cast(Label, int(bare))] if listed else []
        for label in (text, bare):
            if label in self._by_label:
                return [self._by_label[label]]
        match = _COMMIT_ID.match(bare)
        if not match or (match[0].isdigit() and match.end() < min(_USUAL_DIGITS, len(bare))):
            return []
        return self._same_commit(match[0].lower())

    def _same_commit(self, wanted: str) -> list[Label]:
        """Candidates whose id begins with this one, or is its beginning. 1024 is not short for 10240."""
        ids = self._sorted_ids
        related = ids[bisect_left(ids, wanted) : bisect_left(ids, wanted + "g")]
        related = [other for other in related if other == wanted or not other.isdigit()]
        if not wanted.isdigit():
            related += [wanted[:length] for length in range(_MIN_DIGITS, len(wanted))]
        return [label for other in related for label in self._by_id.get(other, ())]

    @cached_property
    def _by_label(self) -> dict[str, Label]:
        return {str(label): label for label in self._candidates}

    @cached_property
    def _by_id(self) -> dict[str, tuple[Label, ...]]:
        """The id that starts each label, as in `git log --oneline`; two labels show an ambiguity."""
        by_id: dict[str, tuple[Label, ...]] = {}
        for label in self._candidates:
            if match := _COMMIT_ID.match(str(label)):
                key = match[0].lower()
                by_id[key] = (*by_id.get(key, ())[:1], label)
        return by_id

    @cached_property
    def _sorted_ids(self) -> list[str]:
        return sorted(self._by_id)
