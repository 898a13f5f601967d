"""The JSON report. docs/reference/bisect.md lists its fields; none may be taken away."""

from collections.abc import Sequence
from typing import Any

from costsearch._git import details_of
from costsearch.cli.bisect.reporting._wording import Wording

_BOUNDS = ("last_pass", "first_fail", "first_pass", "last_fail", "stated", "suspects", "contradiction")
_WITH_CANDIDATES = (*_BOUNDS, "next", "pending", "running", "reference", "beside", "unexplained")
_ONLY_WITH_METRIC = ("reference", "ratio", "ends_ratio", "readings", "beside", "gradual", "unexplained")


class Fields(Wording):
    def report(self, stopped: str | None, output: Sequence[str]) -> dict[str, Any]:
        """The fields of `Result`, and more."""
        search = self._search
        result = search.result
        fields = vars(result) | {
            "status": "searching" if stopped else result.status,
            "probes": self.probes(),
            "next": search.next(),
            "pending": search.pending,
            "running": search.running,
            "exact": search.exact,
            "odds": [[self._plain(suspect), belief] for suspect, belief in search.odds()],
            "reference": search.reference,
            "stopped": stopped,
            "range": self._range(),
            "culprit": None if stopped else self._culprit(),
            "output": output,
        }
        for name in _WITH_CANDIDATES:
            fields[name] = self._plain(fields[name])
        left_out = () if self._settings.metric else _ONLY_WITH_METRIC
        return {name: value for name, value in fields.items() if name not in left_out}

    def probes(self) -> list[dict[str, Any]]:
        return [step._asdict() | {"guess": self._plain(step.guess)} for step in self._search.result.probes]

    def _plain(self, given: Any) -> Any:
        """A candidate, or several, as the numbers or labels that the user knows."""
        plain = self._plain
        if isinstance(given, range) and given:  # of sizes, of which there may be 10**18
            return {"first": plain(given[0]), "last": plain(given[-1]), "step": plain(given.step)}
        if isinstance(given, tuple | range):
            return list(map(plain, given))
        return None if given is None else self._settings.scale.value(given)

    def _range(self) -> dict[str, Any]:
        if self._commits:
            return {"old": self._commits.old, "new": self._commits.new}
        candidates = self._space.labels
        last = None if self._space.is_endless(candidates) else candidates[-1]
        return {"first": self._plain(candidates[0]), "last": self._plain(last)}

    def _culprit(self) -> dict[str, Any] | None:
        result = self._search.result
        if not self._commits or result.status != "found":
            return None
        commit = result.first_fail or result.first_pass
        details = details_of(self._commits.repo, commit)
        return {"commit": commit} | details._asdict() | {"merges": self._commits.merges(commit)}
