"""A cap on fails, at listed prices. docs/methods/capped.md has the method.

A cap of k needs the tables for 2 to k - 1 fails, so a cap of 2 needs none.
"""

import sys
from array import array
from collections.abc import Callable
from typing import Any

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError, check_explicit
from costsearch._core.model import Model, finite
from costsearch._kernels import Guesses, Numbers, Report, bytes_of, cell_count, row_start
from costsearch._kernels.pricing import WeightedPricing
from costsearch._solvers import interval
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed, Span, most_fails

# Work is counted in rough nanoseconds of the compiled kernels.
_WORK_PER_CELL = 10
_WORK_PER_CANDIDATE = 300  # for the worst cost with two fails
_QUICK_WORK = 3 * 10**9
_PYTHON_SLOWDOWN = 100
_BYTES_PER_CANDIDATE = {"compiled": 160, "python": 500}
_BYTES_PER_WEIGHTED_CANDIDATE = 100


class Capped:
    """The method, for the least expected cost if it `is_weighted`, and else for the least worst cost."""

    def __init__(self, model: Model, is_weighted: bool) -> None:
        assert model.max_fails is not None
        self._model = model
        self._cap = model.max_fails
        self._is_weighted = is_weighted

    def solve(self, limits: Limits, meter: Meter) -> Chooser:
        n = self._model.n
        check_explicit(n, f"max_fails={self._cap} with unequal prices or weights")
        if self._cap == 1:
            return Listed(array("i", range(n)))
        is_compiled = _kernels.backend() == "compiled" and self._typecode
        limits.check_time(self._work * (1 if is_compiled else _PYTHON_SLOWDOWN) <= _QUICK_WORK)
        self._check_memory(limits, tables_held=self._cap - 2)
        _kernels.warn_if_slow(self._work * _PYTHON_SLOWDOWN // 1000)
        tables: list[Numbers] = []  # for 2, 3, ... fails
        for tables_to_go in range(self._cap - 2, 0, -1):
            table = self._copy(tables[-1]) if tables else self._table_for_one_fail()
            self._add_a_fail(table, meter.part(1 / tables_to_go))
            if tables and table == tables[-1]:  # and so would all the rest be
                break
            tables.append(table)
        return Listed(self._tree(tables, meter.part()))

    def ignoring_the_cap(
        self, solve_uncapped: Callable[[Limits, Meter], Chooser], limits: Limits, meter: Meter
    ) -> Chooser | None:
        """A cap costs nothing if the best tree with none keeps it, and that tree is quicker to find."""
        n = self._model.n
        # The best tree with no cap is seldom so lopsided that it has far fewer fails than binary search.
        if 2 * self._cap < n.bit_length() or n > MOST_EXPLICIT:
            return None
        uncapped_work = _WORK_PER_CELL * cell_count(n)
        try:
            chooser = solve_uncapped(limits, Meter(meter.part(uncapped_work / (uncapped_work + self._work))))
        except TooLargeError:
            if self._cap < 3 or self._bytes_needed(self._cap - 2) <= limits.memory:
                return None
            raise  # the tables would be refused too, for a far larger need
        guesses = chooser.guesses(self._model.replace(max_fails=None), Span(0, n))
        return Listed(guesses) if most_fails(guesses) <= self._cap else None

    def fill_last_two(self, limits: Limits, meter: Meter) -> tuple[Numbers, Numbers | None]:
        """The table for the whole cap, and that for one fail fewer if the cap is more than 1."""
        self._check_memory(limits, tables_held=min(2, self._cap))
        _kernels.warn_if_slow((self._cap - 1) * self._work_per_table * _PYTHON_SLOWDOWN // 1000)
        table = self._table_for_one_fail()
        after_fail = None
        for tables_to_go in range(self._cap - 1, 0, -1):
            del after_fail  # before its successor takes up memory
            after_fail = self._copy(table)
            self._add_a_fail(table, meter.part(1 / tables_to_go))
            if table == after_fail:
                break
        whole = table[row_start(self._model.n, 0) + self._model.n]
        finite(whole / sum(self._model.weighted_pricing.weights) if self._is_weighted else whole)
        return table, after_fail

    def _tree(self, tables: list[Numbers], report: Report) -> Guesses:
        """One call to the kernel finds the guesses for a range, and for all that passes leave of it."""
        if self._is_weighted:
            pricing: Any = _summable(self._model)
            best_guesses = _kernels.twins.capped.expected_guesses
        else:
            pricing = self._model.pricing(self._typecode)
            best_guesses = _kernels.twins_for(pricing.passing).capped.worst_guesses
        tree = array("i")
        waiting: list[tuple[int, int, int, Guesses | None]] = [(0, self._model.n, self._cap, None)]
        while waiting:
            lo, hi, fails_left, guesses = waiting.pop()
            if fails_left == 1 or hi - lo <= 1:
                tree.extend(range(lo, hi))
                continue
            if guesses is None:
                after_fail = tables[min(fails_left - 2, len(tables)) - 1] if fails_left > 2 else None
                guesses = best_guesses(pricing, after_fail, lo, hi, None if tree else report)
            guess = guesses[lo - hi]  # they end at hi
            tree.append(guess)
            waiting.append((guess + 1, hi, fails_left, guesses))
            waiting.append((lo, guess, fails_left - 1, None))
        return tree

    def _table_for_one_fail(self) -> Numbers:
        table = interval.new_table(self._model.n, self._typecode)
        kernel = _kernels.twins_for(table).capped
        if self._is_weighted:
            kernel.fill_expected(self._model.weighted_pricing, table, True, None)
        else:
            kernel.fill_worst_with_one_fail(self._model.pricing(self._typecode), table)
        return table

    def _add_a_fail(self, table: Numbers, report: Report) -> None:
        """Turns a table into that for one more fail."""
        if self._is_weighted:
            _kernels.twins.capped.fill_expected(self._model.weighted_pricing, table, False, report)
        else:
            interval.fill(self._model, table, True, report)
        if report:
            report(1.0)

    def _copy(self, table: Numbers) -> Numbers:
        copy = interval.new_table(self._model.n, self._typecode)
        copy[:] = table
        return copy

    @property
    def _typecode(self) -> str | None:
        return "d" if self._is_weighted else self._model.typecode(self._model.ceiling, "i")

    def _check_memory(self, limits: Limits, tables_held: int) -> None:
        subject = f"max_fails={self._cap} on {self._model.n:,} candidates"
        way_out = "use fewer candidates, or a lower max_fails" if tables_held else "use fewer candidates"
        limits.check_memory(self._bytes_needed(tables_held), subject, way_out)

    def _bytes_needed(self, tables_held: int) -> int:
        model = self._model
        if self._is_weighted:
            held = tables_held + 1 if tables_held else 0  # the kernel fills one of its own
            return _BYTES_PER_WEIGHTED_CANDIDATE * model.n + 8 * held * cell_count(model.n)
        if self._typecode:
            each = _BYTES_PER_CANDIDATE[_kernels.backend()]
        else:
            each = _BYTES_PER_CANDIDATE["python"] + 8 * bytes_of(model.ceiling)
        return each * model.n + tables_held * interval.table_bytes(model)

    @property
    def _work(self) -> int:
        """That of `solve`."""
        n = self._model.n
        work = cell_count(n) if self._is_weighted else _WORK_PER_CANDIDATE * n
        if self._cap > 2:
            work += (self._cap - 2) * self._work_per_table
        return work

    @property
    def _work_per_table(self) -> int:
        if self._is_weighted:
            return self._model.n**3 // 12  # a sixth of the cube in guesses, tried two at a time
        return _WORK_PER_CELL * interval.table_work(self._model)


def _summable(model: Model) -> WeightedPricing:
    """The kernel sums passing prices. If that could overflow, a power of two moves over to the weights."""
    odds = model.weighted_pricing
    if model.dearest * model.n <= sys.float_info.max / 2:
        return odds
    shift = model.n.bit_length() + 1
    scaled = _kernels.twins.columns.scaled
    passing = scaled(odds.passing, -shift)
    failing = scaled(odds.failing, -shift)
    return odds._replace(passing=passing, failing=failing, weights=scaled(odds.weights, shift))
