"""The plain DP, for every problem and both objectives. docs/methods/recurrence.md has the method.

The kernel has the triple loop. This file makes the tables for it, and reads the best guesses out of them.
"""

import math
from array import array
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from costsearch import _kernels
from costsearch._core.model import Model, finite
from costsearch._kernels import Guesses, Numbers, Report, bytes_of, zeros
from costsearch._kernels.python._trees import from_middle
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed

# Up to this many candidates, "auto" uses this method: a cleverer one would save only microseconds.
SMALLEST = 4
_BYTES_PER_DICT_ENTRY = 200


def solve_worst(model: Model, limits: Limits, meter: Meter) -> Chooser:
    typecode = model.typecode(model.ceiling + 1 + model.dearest, "i")
    tables = _Tables(model, typecode, limits)
    pricing = model.pricing(typecode)
    tables.fill(partial(_kernels.twins_for(pricing.passing).recurrence.fill_worst, pricing), meter)

    def cost(lo: int, hi: int, least: Numbers, after_lower: Numbers, guess: int) -> Any:
        lower_price, higher_price = model.prices_at_stake(lo, hi, guess)
        return max(lower_price + after_lower[lo, guess], higher_price + least[guess + 1, hi])

    return Listed(tables.tree(cost), finite(tables.least_cost))


def solve_expected(model: Model, limits: Limits, meter: Meter) -> Chooser:
    tables = _Tables(model, "d", limits)
    pricing = model.weighted_pricing
    weight = tables.new_table()
    for lo in range(model.n + 1):
        # In a bisection even an empty range has an outcome. In a game it takes a candidate.
        first_hi = lo if model.open_ended else lo + 1
        for hi, total in enumerate(accumulate(pricing.weights[lo:]), first_hi):
            weight[lo, hi] = total
    tables.fill(partial(_kernels.twins.recurrence.fill_expected, pricing, weight), meter)
    finite(tables.least_cost / weight[0, model.n])

    def cost(lo: int, hi: int, least: Numbers, after_lower: Numbers, guess: int) -> Any:
        if_lower = pricing.failing[guess] * weight[lo, guess] + after_lower[lo, guess]
        if_higher = pricing.passing[guess] * weight[guess + 1, hi] + least[guess + 1, hi]
        if pricing.hit_pays and not pricing.open_ended:
            if_higher += pricing.passing[guess] * weight[guess, guess + 1]
        return if_lower + if_higher

    return Listed(tables.tree(cost))


def attempt_worst(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    return solve_worst(model, limits, meter) if model.n <= SMALLEST else None


def attempt_expected(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    return solve_expected(model, limits, meter) if model.n <= SMALLEST else None


class _Tables:
    """One table in all or, under a cap, one for each number of fails that may be left."""

    def __init__(self, model: Model, typecode: str | None, limits: Limits) -> None:
        self._model = model
        self._typecode = typecode
        self._tables: list[Numbers] = []  # by the fails so far
        self._cap = model.max_fails if model.is_capped else None
        filled = self._cap or 1
        held = filled + 2  # with the weights, and the one for no fail left
        each = 8 if typecode else _BYTES_PER_DICT_ENTRY + bytes_of(model.ceiling)
        subject = f"the recurrence for {model.n:,} candidates"
        limits.check_memory(held * each * (model.n + 1) ** 2, subject, "use method='auto'")
        _kernels.warn_if_slow(filled * model.n**3 // 20)

    def fill(self, kernel: Callable[[Numbers, Numbers, Report], None], meter: Meter) -> None:
        if self._cap is None:
            least = self.new_table()
            kernel(least, least, meter.part())
            self._tables = [least, least]
            return
        self._tables = [self._table_with_no_fail_left()]
        for tables_to_go in range(self._cap, 0, -1):
            least = self.new_table()
            kernel(least, self._tables[0], meter.part(1 / tables_to_go))
            self._tables.insert(0, least)

    @property
    def least_cost(self) -> Any:
        return self._tables[0][0, self._model.n]

    def tree(self, cost: Callable[..., Any]) -> Guesses:
        """In preorder. Of equally good guesses, it takes the one nearest the middle."""
        guesses = array("i")
        waiting = [(0, self._model.n, 0)]
        while waiting:
            lo, hi, fails = waiting.pop()
            if lo < hi:
                cost_of_guess = partial(cost, lo, hi, self._tables[fails], self._tables[fails + 1])
                guess = min(from_middle(lo, hi), key=cost_of_guess)
                guesses.append(guess)
                waiting += (guess + 1, hi, fails), (lo, guess, fails + 1 if self._cap else 0)
        return guesses

    def new_table(self) -> Numbers:
        """Zeros, to be indexed as [lo, hi]. Integers past 64 bits need a dict."""
        side = self._model.n + 1
        if self._typecode is None:
            return {(lo, hi): 0 for lo in range(side) for hi in range(lo, side)}
        raw = memoryview(zeros(self._typecode, side * side)).cast("B")
        return raw.cast(self._typecode, (side, side))  # type: ignore[call-overload]

    def _table_with_no_fail_left(self) -> Numbers:
        """Any probe might fail, so only the empty ranges can be finished."""
        out_of_reach = math.inf if self._typecode == "d" else self._model.ceiling + 1
        table = self.new_table()
        for lo in range(self._model.n):
            for hi in range(lo + 1, self._model.n + 1):
                table[lo, hi] = out_of_reach
        return table
