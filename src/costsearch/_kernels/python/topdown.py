"""The least worst cost, from the top down, for smooth integer prices. docs/methods/topdown.md has the proof.

It narrows the budget, and asks of each whether it wins. `_topdown_flat` settles the easy ranges,
`_topdown_sweeps` those whose prices are in order, and `_topdown_branch` cuts the others into such ranges.
"""

from array import array

from costsearch._kernels._buffers import Guesses, Report, cell_count, row_start
from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python import interval, interval_scans
from costsearch._kernels.python._topdown_branch import Brancher
from costsearch._kernels.python._topdown_extremes import Prices
from costsearch._kernels.python._topdown_flat import Rules
from costsearch._kernels.python._topdown_work import Work

_STRIDE_GROWTH = 4


class Solver:
    def __init__(self, pricing: Pricing) -> None:
        self._pricing = pricing
        self._prices = Prices(pricing.passing, pricing.failing)
        self._rules = Rules(not pricing.free_hit, pricing.open_ended)

    def best(
        self, lo: int, hi: int, hint: int | None, allowance: tuple[int, int], report: Report
    ) -> tuple[int, int, int]:
        """The least cost of [lo, hi), a first guess that has it, and the steps taken.

        `hint` is a budget that is known to win. `allowance` is the most steps and the most records: past
        them it raises OutOfSteps or OverMemoryLimit.
        """
        work = Work(*allowance, report)
        brancher = Brancher(self._prices, self._rules, range(lo, hi), work)
        dearest = max(brancher.extremes.most_passing, brancher.extremes.most_failing)
        ceiling = dearest * (hi - lo).bit_length()
        least = 0
        if hint is None or hint > ceiling:
            most = brancher.decide(ceiling)
            stride = most
        else:  # a hint is seldom far out, so the first budgets are just below it
            most = brancher.decide(hint)
            stride = 1

        halvings = (most + 1).bit_length()
        while least < most:
            budget = max(most - stride, (least + most) // 2)
            answer = brancher.decide(budget)
            if answer > budget:
                least = answer
            else:
                most = answer
            stride = min(stride, most // _STRIDE_GROWTH + 1) * _STRIDE_GROWTH
            work.fraction_done = 1 - (most - least + 1).bit_length() / halvings
        return most, brancher.guess, work.steps

    def short_tree(self, lo: int, hi: int) -> tuple[int, Guesses]:
        """The least cost and the whole tree of up to 64 candidates, by the table."""
        pricing = self._pricing._replace(
            passing=self._pricing.passing[lo:hi], failing=self._pricing.failing[lo:hi]
        )
        cells = [0] * cell_count(hi - lo)
        interval_scans.fill(pricing, cells, None)
        guesses = array("i", [lo + guess for guess in interval.tree(pricing, cells)])
        return cells[row_start(hi - lo, 0) + hi - lo], guesses
