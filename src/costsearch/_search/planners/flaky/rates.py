"""Counts of verdicts, and how well a fail rate explains them."""

import math
from typing import NamedTuple

# Every hypothesis takes its rates from this one grid. If one had a finer grid than another, then enough runs
# at a rate between two points would prove it right, whatever the truth. The points are evenly spaced in
# arcsin(sqrt(rate)), where any two neighbours are equally hard to tell apart.
_GRID_STEPS = 21
_LEAST_RATE = 0.0005  # the ends stop short of 0 and 1, so that no verdict is impossible
RATES = [
    _LEAST_RATE,
    *(math.sin(step / _GRID_STEPS * math.pi / 2) ** 2 for step in range(1, _GRID_STEPS)),
    1 - _LEAST_RATE,
]
_LOGS = [(math.log(rate), math.log1p(-rate)) for rate in RATES]


class Tally(NamedTuple):
    fails: int
    runs: int

    @property
    def passes(self) -> int:
        return self.runs - self.fails

    @property
    def rate(self) -> float:
        return self.fails / self.runs if self.runs else 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.fails + other.fails, self.runs + other.runs)

    def minus(self, other: "Tally") -> "Tally":
        return Tally(self.fails - other.fails, self.runs - other.runs)

    def reversed(self) -> "Tally":
        """With passes and fails swapped."""
        return Tally(self.passes, self.runs)

    def log_likelihood(self, rate: float) -> float:
        of_fails = self.fails * math.log(rate) if self.fails else 0
        of_passes = self.passes * math.log1p(-rate) if self.passes else 0
        return of_fails + of_passes

    def likelihoods(self) -> tuple[list[float], float]:
        """That of each of `RATES` as a share of the largest, and the log of the largest."""
        fails = self.fails
        passes = self.passes
        logs = [fails * of_fail + passes * of_pass for of_fail, of_pass in _LOGS]
        largest = max(logs)
        return [math.exp(log - largest) for log in logs], largest


def odds_of(rate: float) -> float:
    return rate / (1 - rate) if rate < 1 else math.inf


def rate_of(odds: float) -> float:
    return odds / (1 + odds) if odds < math.inf else 1
