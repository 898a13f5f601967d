"""Fills the table of `interval` for any prices, in O(n^3) time at worst and near O(n^2) for irregular ones.

A range costs no less than the two ranges just inside it, and one of their guesses often achieves that.
Otherwise it scans the guesses that could do better even at the lowest price in the range.
"""

from typing import Any

from costsearch._kernels._buffers import Numbers, Report, row_start
from costsearch._kernels.pricing import Pricing


class _Table:
    """Fills the columns from left to right, each from the diagonal up."""

    def __init__(self, pricing: Pricing, cells: Numbers) -> None:
        self.passing, self.failing, self.free_hit, self.open_ended = pricing
        self.n = len(self.passing)
        self.cells = cells
        self.guesses = list(range(self.n))  # for each row, a best guess of its last finished cell
        # For the column in hand:
        self.column = [cells[0]] * (self.n + 1)  # F(k, hi)
        self.least_failing = list(self.failing)  # min(failing[k:hi])
        self.least_passing = self.passing[0]  # min(passing[lo:hi])

    def fill_column(self, hi: int) -> None:
        self.least_passing = self.passing[hi - 1]
        self.finish(hi - 1, hi, self.cost_alone(hi - 1), hi - 1)
        for lo in reversed(range(hi - 1)):
            self.least_passing = min(self.least_passing, self.passing[lo])
            self.least_failing[lo] = min(self.least_failing[lo + 1], self.failing[lo])
            cost, guess = self.best_of_likely(lo, hi)
            floor = max(self.column[lo + 1], self.cells[row_start(self.n, lo) + hi - 1])
            if cost > floor:
                cost, guess = self.scan(lo, hi, cost, guess)
            self.finish(lo, hi, cost, guess)

    def finish(self, lo: int, hi: int, cost: Any, guess: int) -> None:
        self.cells[row_start(self.n, lo) + hi] = cost
        self.column[lo] = cost
        self.guesses[lo] = guess

    def cost_alone(self, k: int) -> Any:
        """The cost of a single candidate."""
        if self.open_ended:
            return max(self.passing[k], self.failing[k])
        return 0 if self.free_hit else self.passing[k]

    def best_of_likely(self, lo: int, hi: int) -> tuple[Any, int]:
        """The least cost, and its guess, among the guesses of the two ranges just inside, and the ends."""
        row = row_start(self.n, lo)
        options = [
            (max(self.failing[k] + self.cells[row + k], self.passing[k] + self.column[k + 1]), k)
            for k in (self.guesses[lo + 1], self.guesses[lo])
        ]
        # Everywhere else both answers are charged for. A guess at either end of a game may pay for one.
        if not self.open_ended:
            options.append((self.passing[lo] + self.column[lo + 1], lo))
        if self.free_hit:
            options.append((self.failing[hi - 1] + self.cells[row + hi - 1], hi - 1))
        return min(options)

    def scan(self, lo: int, hi: int, cost: Any, guess: int) -> tuple[Any, int]:
        """The least cost and its guess, given that `guess` achieves `cost`."""
        row = row_start(self.n, lo)
        first = guess  # any guess before this one leaves too dear a higher side
        while first > lo and self.least_passing + self.column[first] < cost:
            first -= 1
        for k in range(first, hi):
            lower_side = self.cells[row + k]
            if self.least_failing[k] + lower_side >= cost:  # and so for every later guess
                break
            lower = self.failing[k] + lower_side
            higher = self.passing[k] + self.column[k + 1]
            if lower < cost and higher < cost:
                cost = max(lower, higher)
                guess = k
        return cost, guess


def fill(pricing: Pricing, cells: Numbers, report: Report) -> None:
    """`cells` starts as zeros."""
    table = _Table(pricing, cells)
    for hi in range(1, table.n + 1):
        table.fill_column(hi)
        if report:
            report((hi / table.n) ** 2)
