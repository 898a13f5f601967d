"""The numbers of a cost table, by position: [lo, hi) is a range, and is empty if lo == hi."""

import math
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from costsearch._core.model import finite
from costsearch._core.problem import Bisection, Game, model_of
from costsearch._core.types import ObjectiveName
from costsearch._kernels import Numbers, row_start


class Cells:
    """Reads a filled table. Under a cap, `after_fail` is the table for one fail fewer, or None at 0."""

    def __init__(
        self,
        problem: Game | Bisection,
        objective: ObjectiveName,
        numbers: Numbers,
        after_fail: Numbers | None,
    ) -> None:
        self.problem = problem
        self.model = model_of(problem)
        self.objective: ObjectiveName = objective
        self.is_weighted = objective == "expected"  # each cell is then its cost times its range's weight
        self.numbers = numbers
        self._after_fail = after_fail if self.model.is_capped else numbers

    def __reduce__(self) -> tuple[Any, ...]:
        after_fail = _picklable(self._after_fail) if self.model.is_capped else None
        return Cells, (self.problem, self.objective, _picklable(self.numbers), after_fail)

    def lower_cell(self, lo: int, hi: int) -> Any:
        """The cell of a lower side."""
        if self._after_fail is None:
            return self.cell(lo, lo) if lo == hi else math.inf
        return self._after_fail[row_start(self.model.n, lo) + hi]

    def cell(self, lo: int, hi: int) -> Any:
        return self.numbers[row_start(self.model.n, lo) + hi]

    def weight(self, lo: int, hi: int) -> float:
        total = 0.0
        for weight in self.model.weighted_pricing.weights[self.model.outcomes(lo, hi)]:
            total += weight  # not sum(), whose rounding depends on the Python version
        return total

    def cost(self, lo: int, hi: int) -> float:
        """The least cost of the positions [lo, hi)."""
        cell: float = self.cell(lo, hi)
        return mean(cell, self.weight(lo, hi)) if self.is_weighted else cell

    def row(self, lo: int) -> Sequence[float]:
        """`cost(lo, hi)` for each hi past lo."""
        n = self.model.n
        cells: Sequence[float] = self.numbers[row_start(n, lo) + lo + 1 : row_start(n, lo) + n + 1]
        if not self.is_weighted:
            return cells
        weights = accumulate(self.model.weighted_pricing.weights[lo:])
        if self.model.open_ended:
            next(weights)  # that of the empty range
        return list(map(mean, cells, weights))

    def options(self, lo: int, hi: int) -> list[float]:
        stop = min(hi, lo + 1) if self._after_fail is None else hi  # with one fail, only the first is safe
        if self.is_weighted:
            costs = self._mean_options(lo, hi, range(lo, stop))
        else:
            costs = [self._worst_option(lo, hi, guess) for guess in range(lo, stop)]
        return costs + [math.inf] * (hi - stop)

    def _worst_option(self, lo: int, hi: int, guess: int) -> float:
        lower_price, higher_price = self.model.prices_at_stake(lo, hi, guess)
        if_lower = lower_price + self.lower_cell(lo, guess)
        if_higher = higher_price + self.cell(guess + 1, hi)
        return finite(max(if_lower, if_higher))

    def _mean_options(self, lo: int, hi: int, guesses: range) -> list[float]:
        pricing = self.model.weighted_pricing
        # Each sum runs from the left, as the kernel's do, so the least option is the cell to the last bit.
        below = list(accumulate(pricing.weights[self.model.outcomes(lo, hi)], initial=0.0))
        costs = []
        for guess in guesses:
            if_lower = self.lower_cell(lo, guess) + pricing.lower_charge(guess, below[guess - lo])
            if_higher = self.cell(guess + 1, hi) + pricing.passing[guess] * self.weight(guess + 1, hi)
            costs.append(mean(if_lower + if_higher, below[-1]))
        return costs


def _picklable(cells: Numbers) -> Numbers:
    return array(cells.format, cells.tobytes()) if isinstance(cells, memoryview) else cells


def mean(weighted_cost: float, weight: float) -> float:
    return finite(weighted_cost / weight) if weight else 0.0
