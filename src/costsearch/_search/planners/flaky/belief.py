"""The belief behind a flaky search: where the change is, jointly with the fail rate on either side of it.

The *faulty* side is the one that fails more. Outcomes that no probe so far tells apart form a *cell*, and
one more hypothesis, *no change*, has the same rate everywhere. docs/methods/flaky.md has the reasons.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import mul, sub
from typing import NamedTuple

# Each rate with its prior weight. The ends stop short of 0 and 1, so that no verdict is impossible.
_CLEAN = {0.0005: 2, 0.018: 1.6, 0.055: 1.7, 0.11: 1.6, 0.18: 1.2, 0.27: 1, 0.39: 0.8, 0.53: 0.5, 0.7: 0.25}
_FAULTY = {
    0.05: 0.6,
    0.1: 0.8,
    0.18: 1,
    0.3: 1.2,
    0.45: 1.2,
    0.6: 1.2,
    0.75: 1,
    0.87: 0.9,
    0.95: 0.6,
    0.998: 1,
}
_LEAST_ODDS_RATIO = 1.9
_NO_CHANGE_SHARE = 0.05
# A rate between two of these must look more like one of them than like a change.
_SAME = {0.0001: 8, 0.9999: 4} | dict.fromkeys([0.005, 0.015, *(k / 32 for k in range(1, 32))], 0.25)
# One run says little while the rates are unknown, so a probe is also scored as the first of several.
# Their numbers of fails are counted in bins, which start as listed.
_BINS = {1: (0, 1), 4: (0, 1, 2, 3, 4), 16: (0, 1, 2, 4, 6, 9, 12, 15)}
RUNS_AHEAD = tuple(_BINS)
_OFFSETS = list(accumulate(map(len, _BINS.values()), initial=0))
_NEGLIGIBLE = 25  # in nats


def _odds(rate: float) -> float:
    return rate / (1 - rate)


def _normalised(weights: Iterable[float], total: float = 1) -> list[float]:
    weights = list(weights)
    scale = total / (sum(weights) or 1)
    return [weight * scale for weight in weights]


def _chance(rate: float, runs: int, fails: range) -> float:
    return sum(math.comb(runs, count) * rate**count * (1 - rate) ** (runs - count) for count in fails)


class _Rates:
    def __init__(self, rates: Iterable[float]) -> None:
        self.rates = list(rates)
        self._logs = [(math.log(rate), math.log1p(-rate)) for rate in self.rates]
        self._chances = [
            [_chance(rate, runs, range(*fails)) for rate in self.rates]
            for runs, bins in _BINS.items()
            for fails in pairwise([*bins, runs + 1])
        ]

    def likelihoods(self, fails: int, runs: int) -> tuple[list[float], float]:
        """Of each rate, as shares of the largest; and the log of that."""
        passes = runs - fails
        logs = [fails * of_fail + passes * of_pass for of_fail, of_pass in self._logs]
        top = max(logs)
        return [math.exp(log - top) for log in logs], top

    def forecast(self, beliefs: list[float]) -> list[float]:
        """For each of RUNS_AHEAD, the chance of each bin of fails. Then the entropy of each."""
        chances = [sum(map(mul, beliefs, row)) for row in self._chances]
        return chances + _entropies(chances)


def _entropies(chances: Sequence[float]) -> list[float]:
    terms = [chance * math.log(chance) if chance > 0 else 0 for chance in chances]
    return [-sum(terms[start:stop]) for start, stop in pairwise(_OFFSETS)]


_clean, _faulty, _same = _Rates(_CLEAN), _Rates(_FAULTY), _Rates(_SAME)
_SAME_PRIOR = _normalised(_SAME.values(), _NO_CHANGE_SHARE)
_BY_CLEAN = [
    _normalised(
        (weight * (_odds(high) >= _LEAST_ODDS_RATIO * _odds(low)) for high, weight in _FAULTY.items()),
        share * (1 - _NO_CHANGE_SHARE),
    )
    for low, share in zip(_CLEAN, _normalised(_CLEAN.values()), strict=True)
]
_BY_FAULTY = list(zip(*_BY_CLEAN, strict=True))


class Tally(NamedTuple):
    fails: int
    runs: int


class Belief:
    """`faulty` has, for each cell, the verdicts that fall on the faulty side if the change is there."""

    def __init__(self, weights: Sequence[float], faulty: Sequence[Tally], total: Tally) -> None:
        same, top = _same.likelihoods(*total)
        self._same = list(map(mul, same, _SAME_PRIOR))
        no_change = top + math.log(sum(self._same))
        scale = math.log(sum(weights) or 1)
        self._sides = []
        ceilings = []
        for weight, (fails, runs) in zip(weights, faulty, strict=True):
            low, low_top = _clean.likelihoods(total.fails - fails, total.runs - runs)
            high, high_top = _faulty.likelihoods(fails, runs)
            self._sides.append((low, high))
            ceilings.append(math.log(weight) - scale + low_top + high_top if weight > 0 else -math.inf)
        logs, best = [-math.inf] * len(weights), no_change
        for cell in sorted(range(len(weights)), key=ceilings.__getitem__, reverse=True):
            if ceilings[cell] < best - _NEGLIGIBLE:
                break
            if share := sum(self._clean_rates(cell)):
                logs[cell] = ceilings[cell] + math.log(share)
                best = max(best, logs[cell])
        *self.cells, self.no_change = _normalised(math.exp(log - best) for log in (*logs, no_change))

    def rates(self, cell: int) -> tuple[float, float]:
        """The mean fail rates on the clean side and the faulty side, if the change is in `cell`."""
        return (
            sum(map(mul, _normalised(self._clean_rates(cell)), _clean.rates)),
            sum(map(mul, _normalised(self._faulty_rates(cell)), _faulty.rates)),
        )

    def gains(
        self, cells: Sequence[int], shares: Sequence[tuple[float, ...]]
    ) -> list[tuple[float, list[float]]]:
        """For each probe, its chance to fail, and what each of RUNS_AHEAD would tell of the change's place.

        A probe is given as the share of each of `cells` that puts it on the faulty side. Other cells are
        taken to be ruled out.
        """
        no_change, *masses = _normalised([self.no_change, *(self.cells[cell] for cell in cells)])
        if_clean = [[no_change * each for each in _same.forecast(_normalised(self._same))]]
        differences = []
        for cell, mass in zip(cells, masses, strict=True):
            clean = [mass * each for each in _clean.forecast(_normalised(self._clean_rates(cell)))]
            faulty = _faulty.forecast(_normalised(self._faulty_rates(cell)))
            if_clean.append(clean)
            differences.append([mass * one - other for one, other in zip(faulty, clean, strict=True)])
        mixed: list[float] = list(map(sum, zip(*if_clean, strict=True)))
        found = {}
        previous: Sequence[float] = [0] * len(cells)
        for row in sorted(shares):  # in a line, each then differs from the last in a cell or two
            for old, new, difference in zip(previous, row, differences, strict=True):
                if old != new:
                    mixed = [
                        total + (new - old) * each for total, each in zip(mixed, difference, strict=True)
                    ]
            previous = row
            found[row] = mixed[1], list(map(sub, _entropies(mixed), mixed[_OFFSETS[-1] :]))
        return [found[row] for row in shares]

    def _clean_rates(self, cell: int) -> list[float]:
        low, high = self._sides[cell]
        return [each * sum(map(mul, priors, high)) for each, priors in zip(low, _BY_CLEAN, strict=True)]

    def _faulty_rates(self, cell: int) -> list[float]:
        low, high = self._sides[cell]
        return [each * sum(map(mul, priors, low)) for each, priors in zip(high, _BY_FAULTY, strict=True)]
