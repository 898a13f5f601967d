"""The least expected cost of every range, as a min-plus product that skips the guesses that cannot win.

With W(lo, hi) the sum of weights[lo:hi], added from the left:

    E(lo, hi) = min over k of A(lo, k) + B(k + 1, hi)
    A(lo, k) = E(lo, k) + lower_charge(k, W(lo, k))
    B(lo, hi) = E(lo, hi) + passing[lo - 1] * W(lo, hi), with outcome hi too if it is open-ended

Nearby cells have nearly the same few good guesses. So a square of cells drops each guess that does no better
than its champion in any of them, and hands the rest on to its quarters. No minimum changes, and none depends
on order, so every way of cutting up the table gives the same bits. docs/methods/expected.md has the proof.
"""

from array import array
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import inf
from operator import itemgetter, mul

from costsearch._kernels._buffers import Guesses, Numbers, Report, row_start
from costsearch._kernels.pricing import WeightedPricing
from costsearch._kernels.python._trees import from_middle, grow

_TILE = 64  # the side of the largest square
_BLOCK = 8  # and of the smallest
_MARGIN = 2.0**-49
# Work is counted in pairs tried. These are what the other steps take, by that measure.
_WORK_PER_CELL = 15
_WORK_PER_TERM = 2


def _gaps(lines: Iterable[Numbers], guesses: list[int], rival: int) -> Iterator[float]:
    """For each guess, no more than its term exceeds the rival's by in any of these rows, or columns."""
    pick = itemgetter(*guesses)
    excesses = []
    for line in lines:
        bar = line[rival]
        excesses.append([term - bar for term in pick(line)])
    least_excesses = map(min, zip(*excesses, strict=True))
    return (gap - _MARGIN * abs(gap) for gap in least_excesses)


def _halves(lines: range) -> tuple[range, range]:
    middle = len(lines) // 2
    return lines[:middle], lines[middle:]


class _Table:
    """Fills bands of rows from the bottom up, each from left to right."""

    def __init__(self, pricing: WeightedPricing, cells: Numbers) -> None:
        self._pricing = pricing
        self._n = len(pricing.passing)
        self._cells = cells
        # `lower_charge`, taken apart for speed. In a game with two prices, a hit has a charge of its own.
        has_own_hit = pricing.hit_pays and pricing.is_two_price_game
        self._hit_is_lower = pricing.hit_pays and not has_own_hit
        self._hit_charges = (
            list(map(mul, pricing.passing, pricing.weights)) if has_own_hit else [0.0] * self._n
        )
        self._sums: dict[int, float] = {}  # W up to the last finished column, for each row of the band
        self._a: dict[int, Numbers] = {}  # A(lo, k) at [lo][k], likewise
        self._b = [array("d", [0.0]) * hi for hi in range(self._n + 1)]  # B(k + 1, hi) at [hi][k]
        self.work = 0

    def fill_band(self, rows: range) -> None:
        n = self._n
        self._sums = dict.fromkeys(rows, 0.0)
        self._a = {lo: array("d", [0.0]) * n for lo in rows}
        self._fill_triangle(rows)
        for left in range(rows.stop, n + 1, _TILE):
            self._fill_square(rows, range(left, n + 1)[:_TILE], [*range(rows.stop, left)])

    def _fill_triangle(self, rows: range) -> None:
        if len(rows) <= _BLOCK:
            self._try(rows, rows, [])
        else:
            upper, lower = _halves(rows)
            self._fill_triangle(lower)
            self._fill_triangle(upper)
            self._fill_square(upper, lower, [])

    def _fill_square(self, rows: range, columns: range, guesses: list[int]) -> None:
        """`guesses` has a best one, for each cell, of those that lie between the rows and the columns."""
        kept = self._prune(rows, columns, guesses) if len(guesses) > 1 else guesses
        pruning_has_failed = len(kept) > _TILE and 2 * len(kept) > columns.start - rows.stop
        if pruning_has_failed or min(len(rows), len(columns)) <= _BLOCK:
            self._try(rows, columns, kept)
            return
        upper, lower = _halves(rows)
        left, right = _halves(columns)
        self._fill_square(lower, left, kept)
        self._fill_square(upper, left, [*kept, *lower])
        self._fill_square(lower, right, [*kept, *left])
        self._fill_square(upper, right, [*kept, *lower, *left])

    def _prune(self, rows: range, columns: range, guesses: list[int]) -> list[int]:
        """The champion, which is the best guess of the central cell, and those that might beat it."""
        a = [self._a[lo] for lo in rows]
        b = self._b[columns.start : columns.stop]
        central_a = a[len(a) // 2]
        central_b = b[len(b) // 2]
        champion = min(guesses, key=lambda k: central_a[k] + central_b[k])
        self.work += _WORK_PER_TERM * len(guesses) * (len(a) + len(b))
        gaps = zip(guesses, _gaps(a, guesses, champion), _gaps(b, guesses, champion), strict=True)
        return [champion, *(k for k, by_rows, by_columns in gaps if by_rows + by_columns < 0)]

    def _try(self, rows: range, columns: range, guesses: list[int]) -> None:
        """Finishes each cell, from these guesses and those among the square's own rows and columns."""
        for lo in reversed(rows):
            first = max(lo, columns.start)
            own_guesses = range(lo, min(rows.stop, first))
            tried = self._finish_row(lo, range(first, columns.stop), [*guesses, *own_guesses])
            self.work += len(columns) * (tried + _WORK_PER_CELL)

    def _finish_row(self, lo: int, columns: range, guesses: list[int]) -> int:
        """Each column is a guess for those after it. Returns how many guesses there were by the end."""
        pricing = self._pricing
        cells = self._cells
        row = row_start(self._n, lo)
        a = self._a[lo]
        terms = [(k, a[k]) for k in guesses]
        price_before = pricing.passing[lo - 1]
        # W(lo, hi) for each column, and for one more.
        sums = list(accumulate(pricing.weights[columns.start : columns.stop], initial=self._sums[lo]))
        self._sums[lo] = sums[-1]
        lower_weights = sums[1:] if self._hit_is_lower else sums
        range_weights = sums[1:] if pricing.open_ended else sums
        failing = pricing.failing
        n = self._n

        # The last column has no guess, so it may have no lower weight.
        for hi, lower_weight, range_weight in zip(
            columns, [*lower_weights, 0.0], range_weights, strict=False
        ):
            b = self._b[hi]
            cost = inf if terms else 0.0
            for k, term in terms:  # much faster than min()
                if term + b[k] < cost:
                    cost = term + b[k]
            cells[row + hi] = cost
            if hi < n:
                term = cost + (failing[hi] * lower_weight + self._hit_charges[hi])
                a[hi] = term
                terms.append((hi, term))
            if lo > 0:
                b[lo - 1] = cost + price_before * range_weight
        return len(terms)


def fill(
    pricing: WeightedPricing,
    cells: Numbers,
    threads: int,
    most_work: float,
    report: Report,
) -> bool:
    """Writes E into `cells`, unless that takes over `most_work`. Only the compiled twin uses `threads`."""
    table = _Table(pricing, cells)
    rows = range(len(pricing.passing) + 1)
    for top in reversed(rows[::_TILE]):
        table.fill_band(rows[top : top + _TILE])
        if table.work > most_work:
            return False
        if report:
            report((1 - top / len(rows)) ** 2)
    return True


def tree(pricing: WeightedPricing, cells: Numbers) -> Guesses:
    """The optimal tree in a filled table. Of equal guesses it takes the one nearest the middle."""
    n = len(pricing.passing)

    def choose(lo: int, hi: int) -> int:
        outcomes = pricing.weights[lo : hi + 1] if pricing.open_ended else pricing.weights[lo:hi]
        below = list(accumulate(outcomes, initial=0.0))  # below[j] is the weight of the first j outcomes
        above = list(accumulate(reversed(outcomes), initial=0.0))[::-1]  # and above[j] that of the rest

        def cost(k: int) -> float:
            lower: float = cells[row_start(n, lo) + k] + pricing.lower_charge(k, below[k - lo])
            higher: float = cells[row_start(n, k + 1) + hi] + pricing.passing[k] * above[k + 1 - lo]
            return lower + higher

        return min(from_middle(lo, hi), key=cost)

    return grow(0, n, choose)
