"""The answer of a search with a metric: where the reading changes, and by how much."""

import math
import shlex
from collections.abc import Iterator
from statistics import median
from typing import Any

from costsearch._core import counted, number
from costsearch.cli.bisect.reporting._answer import Answer
from costsearch.cli.bisect.reporting._wording import difference, percent, replies_of


class Change(Answer):
    def lines(self, is_stopped: bool) -> Iterator[str]:
        result = self._result
        if is_stopped:
            yield from super().lines(is_stopped)
        elif result.status == "all_pass":
            pairs = counted(len(replies_of(result)), "pair")
            yield f"no change: the ends do not differ by more than the noise, in {pairs} of runs"
            yield f"ratio of the ends: {result.ends_ratio:.4g}"
        elif result.status == "found":
            yield from self._change()
        elif result.gradual:
            yield "ambiguous: the reading changes gradually; no one step stands out from those around it"
            yield from self._before_and_after()
            yield f"range: {self._options_for(self._early_bound, self.late_bound)}"
        elif result.contradiction:
            name = self.title(result.contradiction[0])
            yield f"contradicted: {name} reads like the late end, so the change is not within the range"
        else:
            yield from super().lines(is_stopped)

    def _change(self) -> Iterator[str]:
        result = self._result
        if result.suspects[1:] and not self._space.is_listed:
            bounds = f"{self.name(self._early_bound)} and {self.name(self.late_bound)}"
            yield f"found: the reading changes between {bounds}"
        else:
            yield f"found: the reading changes at {self.title(self.late_bound)}"
        yield from self._before_and_after()
        yield f"confidence: {percent(result.confidence or 0)}"
        if self._commits:
            yield from self._merges(self._commits)
        if result.unexplained:
            yield f"this explains only part of the change: the late end reads {difference(result.ends_ratio)}"
        for early, late in result.unexplained:
            yield f"search next: {self._options_for(early, late)}"

    def _before_and_after(self) -> Iterator[str]:
        ratio = self._result.ratio
        before = self._reading_of(self._early_bound)
        if self._early_bound is not None:
            yield f"before: {_brief(before)} at {self.title(self._early_bound)}"
        yield f"after: {_brief(before * ratio)} at {self.title(self.late_bound)}"
        yield f"ratio: {ratio:.4g} ({difference(ratio)})"

    def _reading_of(self, candidate: Any) -> float:
        """Its usual ratio times the reference's usual reading, so that a machine's drift is left out."""
        pairs = self._pairs_with_reference()
        ratios = [own / reference for guess, own, reference in pairs if guess == candidate]
        usual = median(reference for _, _, reference in pairs)
        return usual * median(ratios or [1.0])

    def _options_for(self, early: Any, late: Any) -> str:
        if self._commits:
            return f"--git {self.name(early)}..{self.name(late)}"
        return shlex.join(["--good", self.name(early), "--bad", self.name(late)])


def _brief(reading: float) -> str:
    """A whole number, such as a size, in full. Any other to four figures."""
    if math.isclose(reading, round(reading), rel_tol=1e-12):
        return number(round(reading))
    return number(float(f"{reading:.4g}"))
