"""The least worst cost when one price never falls, or never rises. docs/methods/rising.md has the proof."""

from contextlib import suppress
from types import ModuleType

from costsearch import _kernels
from costsearch._core.errors import TooLargeError
from costsearch._core.model import Model, finite, length
from costsearch._kernels import Guesses, Numbers, Report
from costsearch._solvers import frontier, interval
from costsearch._solvers._base import NO_LIMIT, Limits, Meter
from costsearch._solvers.chooser import Chooser, Span, Split, split_at
from costsearch._solvers.heuristics import Midpoint

# A step is about one price read. This limit is there for a shape that defeats the bounds.
_MOST_STEPS_PER_RANGE = 10**8
_STEPS_PER_CALL = 2000
_STEPS_PER_CELL = 4  # in the time that one cell of the table takes
_BYTES_PER_RANGE = 300


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    if model.has_one_price and model.is_flat:
        return Midpoint()
    if not _is_monotone(model):
        raise ValueError(
            "method 'rising' solves only costs that never fall, or never rise, along the candidates, "
            "with no separate fail_cost or lower_cost; use method='auto'"
        )
    chooser = _Run(model, limits, meter.part()).until(NO_LIMIT)
    if chooser is None:
        raise TooLargeError(
            f"the rising method needs more than {_MOST_STEPS_PER_RANGE:,} steps for one range of these "
            f"{model.n:,} prices; use method='auto'"
        )
    return chooser


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if model.n <= interval.ALWAYS_QUICKEST or not _is_monotone(model):
        return None
    if isinstance(model.passing, range):
        return solve(model, limits, meter)
    most_cells = interval.quick_work(model) if limits.must_be_quick else NO_LIMIT
    if interval.table_bytes(model) <= limits.memory:
        most_cells = min(most_cells, interval.table_work(model))
    # The frontier's least time, roughly, is plenty for most prices. Steep ones take longer, and may be
    # quicker by the frontier, so it gets a turn before this run goes on.
    head_start = min(most_cells, 70 * model.n + 10_000)
    with suppress(TooLargeError):
        run = _Run(model, limits, meter.part(0.5))
        return (
            run.until(head_start)
            or frontier.within(model, limits, meter, min(run.cells_ahead, 4 * head_start, most_cells))
            or run.until(most_cells)
        )
    return None


def _is_monotone(model: Model) -> bool:
    prices = model.passing
    return model.has_one_price and (
        isinstance(prices, range)
        or _kernels.twins_for(prices).columns.is_sorted(prices, prices[0] > prices[-1])
    )


class _Run:
    """Solves the tree from its root down to the narrow ranges. Those are quick, and wait until asked for."""

    def __init__(self, model: Model, limits: Limits, report: Report) -> None:
        self._model = model
        self._limits = limits
        self._report = report
        prices = model.passing
        n = model.n
        if n > _kernels.LARGEST_CLASSIC:
            raise TooLargeError(f"the rising method takes at most 10**17 candidates, not {n:,}; use fewer")
        self._is_listed = not isinstance(prices, range)
        is_falling = prices[0] > prices[-1]
        self._bytes = 0
        self._steps = 0
        self._settled = 0
        if isinstance(prices, tuple) and (typecode := model.typecode(model.dearest)):
            self._hold(model.price_bytes(typecode))
            prices = model.prices(typecode)[0]
        if is_falling:
            self._hold(8 * n if self._is_listed else 0)
            prices = prices[::-1]
        self._chooser = Rising(prices, is_falling)
        self._waiting: list[tuple[int, int, float | None]] = [(0, n, None)]  # each with its hint

    @property
    def cells_ahead(self) -> int:
        """The work still to do, if the candidates that are left take as much as those before them."""
        return self._steps * (self._model.n - self._settled) // max(1, self._settled) // _STEPS_PER_CELL

    def until(self, most_cells: int) -> Chooser | None:
        """Goes on, unless its work so far comes to more than that many cells of the table."""
        chooser = self._chooser
        waiting = self._waiting
        free_hit = self._model.free_hit
        best = chooser.kernel.best
        while waiting:
            lo, hi, hint = waiting[-1]
            most_steps = min(most_cells * _STEPS_PER_CELL - self._steps, _MOST_STEPS_PER_RANGE)
            found = best(chooser.prices, free_hit, (lo, hi), hint, most_steps)
            if found is None:
                self._steps += most_steps
                return None
            waiting.pop()
            cost, guess, hint, steps = found
            chooser.known[lo, hi] = finite(cost), guess
            self._steps += steps + _STEPS_PER_CALL
            if self._is_listed and not chooser.is_narrow(lo, hi):
                waiting += [(*side, hint) for side in ((lo, guess), (guess + 1, hi)) if side[0] < side[1]]
                self._settled += 1
                self._hold(2 * (_BYTES_PER_RANGE + _kernels.bytes_of(cost)))
                _kernels.warn_if_slow(self._steps // 5)
            else:
                self._settled += hi - lo
                if self._report:
                    self._report(self._settled / self._model.n)
        self._sum_up()
        return chooser

    def _sum_up(self) -> None:
        """With floats, a side may be found a last bit cheaper or dearer than its parent took it to be."""
        known = self._chooser.known
        prices = self._chooser.prices
        for (lo, hi), (_, guess) in reversed(known.items()):
            if sides := [known[side][0] for side in ((lo, guess), (guess + 1, hi)) if side in known]:
                known[lo, hi] = finite(prices[guess] + max(sides)), guess

    def _hold(self, more_bytes: int) -> None:
        self._bytes += more_bytes
        self._limits.check_memory(self._bytes, f"the rising method for {self._model.n:,} prices")


class Rising(Chooser):
    """For one price that never falls or never rises.

    Its fields count from the cheap end. `known` has the cost and guess of the ranges solved beforehand.
    """

    python_microseconds_per_guess = 20

    def __init__(self, prices: Numbers, is_mirrored: bool) -> None:
        self.prices = prices
        self.is_mirrored = is_mirrored
        self.known: dict[tuple[int, int], tuple[float, int]] = {}

    def rule(self, model: Model) -> str | None:
        return "rising" if isinstance(self.prices, range) else None  # listed prices take long to solve again

    @property
    def kernel(self) -> ModuleType:
        prices = self.prices
        dearest = prices[-1] + prices.step if isinstance(prices, range) else prices[-1]
        largest_sum = 0 if isinstance(dearest, float) else dearest * (length(prices).bit_length() + 2)
        kernel: ModuleType = _kernels.twins_for(prices, largest_sum).rising
        return kernel

    def is_narrow(self, lo: int, hi: int) -> bool:
        """Whether prices differ so little that every budget is shallow, here and in every subrange."""
        cheapest = self.prices[lo]
        dearest = self.prices[hi - 1]
        return bool(((hi - lo).bit_length() + 1) * (dearest - cheapest) <= cheapest)

    def split(self, model: Model, span: Span) -> Split:
        guess = self._best(model, span)[1]
        return split_at(span, model.n - 1 - guess if self.is_mirrored else guess)

    def worst_cost(self, model: Model, span: Span) -> float:
        return self._best(model, span)[0]

    def _subtree(self, model: Model, span: Span) -> Guesses | None:
        ends = self._ends(span)
        if ends in self.known or not self.is_narrow(*ends):
            return None
        guesses: Guesses = self.kernel.tree(self.prices, model.free_hit, span.lo, span.hi, self.is_mirrored)
        return guesses

    def _ends(self, span: Span) -> tuple[int, int]:
        n = length(self.prices)
        return (n - span.hi, n - span.lo) if self.is_mirrored else (span.lo, span.hi)

    def _best(self, model: Model, span: Span) -> tuple[float, int]:
        ends = self._ends(span)
        if ends in self.known:
            return self.known[ends]
        cost, guess, _, _ = self.kernel.best(self.prices, model.free_hit, ends, None, NO_LIMIT)
        return cost, guess
