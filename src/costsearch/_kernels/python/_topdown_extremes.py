"""The least and greatest prices of any range, and whether they are in order, from a tree of groups."""

from functools import reduce
from math import inf
from typing import Any, NamedTuple

from costsearch._kernels._buffers import Numbers

_GROUP = 16  # candidates in a leaf of the tree


class Extremes(NamedTuple):
    least_passing: Any = inf
    least_failing: Any = inf
    most_passing: int = 0
    most_failing: int = 0
    least_sum: Any = inf  # of a candidate's two prices
    cheapest: int = 0  # the first candidate with that sum
    never_falls: bool = True
    never_rises: bool = True

    @property
    def is_monotone(self) -> bool:
        return self.never_falls or self.never_rises

    def join(self, right: "Extremes") -> "Extremes":
        steps_up = self.most_passing <= right.least_passing and self.most_failing <= right.least_failing
        steps_down = self.least_passing >= right.most_passing and self.least_failing >= right.most_failing
        return Extremes(
            min(self.least_passing, right.least_passing),
            min(self.least_failing, right.least_failing),
            max(self.most_passing, right.most_passing),
            max(self.most_failing, right.most_failing),
            min(self.least_sum, right.least_sum),
            self.cheapest if self.least_sum <= right.least_sum else right.cheapest,
            self.never_falls and right.never_falls and steps_up,
            self.never_rises and right.never_rises and steps_down,
        )


class Prices:
    def __init__(self, passing: Numbers, failing: Numbers) -> None:
        self.passing = passing
        self.failing = failing
        self._groups = len(passing) // _GROUP
        # Group g is at groups + g, and node i joins 2i and 2i + 1.
        leaves = [self._scan(_GROUP * group, _GROUP * (group + 1)) for group in range(self._groups)]
        self._tree = [Extremes()] * self._groups + leaves
        for node in range(self._groups - 1, 0, -1):
            self._tree[node] = self._tree[2 * node].join(self._tree[2 * node + 1])

    def extremes(self, lo: int, hi: int) -> Extremes:
        first = (lo + _GROUP - 1) // _GROUP
        end = hi // _GROUP
        if first >= end:
            return self._scan(lo, hi)
        left = self._scan(lo, _GROUP * first)
        right = self._scan(_GROUP * end, hi)
        first += self._groups
        end += self._groups
        while first < end:
            if first % 2:
                left = left.join(self._tree[first])
            if end % 2:
                right = self._tree[end - 1].join(right)
            first = (first + 1) // 2
            end //= 2
        return left.join(right)

    def _scan(self, lo: int, hi: int) -> Extremes:
        return reduce(Extremes.join, map(self._alone, range(lo, hi)), Extremes())

    def _alone(self, k: int) -> Extremes:
        passing = self.passing[k]
        failing = self.failing[k]
        return Extremes(passing, failing, passing, failing, passing + failing, k)
