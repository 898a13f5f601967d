"""The table of least worst costs, for any prices, and the tree in it. docs/methods/interval.md explains it.

    F(lo, hi) = min over lo <= k < hi of max(L(k), H(k))
    L(k) = failing[k] + F(lo, k)
    H(k) = passing[k] + F(k + 1, hi)

An empty range costs 0. In a game L(lo) is 0, since that answer cannot be given, and with a free hit so is
H(hi - 1). `cells` holds F(lo, hi) at row_start(n, lo) + hi.

A range costs no less than the two ranges just inside it, and one of their guesses usually achieves that.
Only the other ranges are scanned. A scan looks near the last best guesses, and skips each block of guesses
that cannot do better.
"""

from array import array
from math import inf
from typing import Any

from costsearch._kernels._buffers import Guesses, Numbers, Report, row_start, typecode_of
from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._trees import from_middle, grow

_BLOCK = 16


class _Table:
    """Fills the rows from the bottom up, each from left to right.

    A guess only gets dearer along a row, or up a column. So a *bound*, which no guess of some set costs less
    than, stays true there.
    """

    def __init__(self, pricing: Pricing, cells: Numbers) -> None:
        n = len(pricing.passing)
        self.pricing = pricing
        self.cells = cells
        self.starts = [row_start(n, lo) for lo in range(n + 1)]
        self.least_passing = [min(pricing.passing[k - k % _BLOCK : k + 1]) for k in range(n)]
        # For each column:
        self.guesses = list(range(-1, n))  # a best guess of its last finished cell
        self.own_block: list[Any] = [inf] * (n + 1)  # the least H of the row's block,
        self.least_higher: list[Numbers] = [self.own_block for _ in range(0, n, _BLOCK)]  # and of each
        self.first_blocks = [0] * (n + 1)  # where a scan starts,
        self.left_bounds: list[Any] = [0] * (n + 1)  # and a bound for the guesses before that
        # For the row in hand:
        self.lower_terms: list[Any] = [0] * n
        self.bounds: list[Any] = [0] * len(self.least_higher)  # for each block
        self.last_block = 0  # where a scan ends,
        self.right_bound: Any = 0  # and a bound for the guesses after that
        self.unseen = 0  # the first guess that is newer than the row's bounds

    def fill_row(self, lo: int, is_capped: bool) -> None:
        passing, failing, free_hit, open_ended = self.pricing
        cells, starts, guesses, lower_terms = self.cells, self.starts, self.guesses, self.lower_terms
        row = starts[lo]
        least_higher = self.own_block
        self.unseen = lo
        self.right_bound = 0

        lower_terms[lo] = failing[lo] if open_ended else cells[row + lo]
        least_higher[lo + 1] = cells[row + lo] if free_hit else passing[lo]
        lower_side = cells[row + lo + 1]  # under a cap, what a cell held before is a lower side's cost
        cells[row + lo + 1] = max(lower_terms[lo], least_higher[lo + 1])
        for hi in range(lo + 2, len(failing) + 1):
            left = cells[row + hi - 1]
            below = cells[starts[lo + 1] + hi]
            lower_terms[hi - 1] = failing[hi - 1] + (lower_side if is_capped else left)
            lower_side = cells[row + hi]
            first_higher = passing[lo] + below
            if first_higher < least_higher[hi]:
                least_higher[hi] = first_higher
            if first_higher < self.left_bounds[hi]:
                self.left_bounds[hi] = first_higher

            best = lower_terms[guesses[hi]]  # only L has grown for the guess of the cell below
            if best <= below:
                cells[row + hi] = below
                continue
            k = guesses[hi - 1]  # and only H for that of the cell to the left
            cost = max(left, passing[k] + cells[starts[k + 1] + hi])
            if cost < best:
                best = cost
                guesses[hi] = k
            if best > max(left, below):
                best = self.scan(lo, hi, best)
            cells[row + hi] = best

    def finish_block(self, lo: int) -> None:
        """Packs its least H for the columns past `lo`, as `max_memory` counts on. They end at column n."""
        terms = self.own_block[lo + 1 :]
        is_list = isinstance(self.cells, list)
        self.least_higher[lo // _BLOCK] = terms if is_list else array(typecode_of(self.cells), terms)
        self.own_block[lo + 1 :] = [inf] * len(terms)

    def scan(self, lo: int, hi: int, best: Any) -> Any:
        """The cost of [lo, hi), given that of a good guess."""
        bounds = self.bounds
        for block in range(self.unseen // _BLOCK, (hi - 1) // _BLOCK + 1):
            bounds[block] = 0
        self.right_bound = min(self.right_bound, *self.lower_terms[self.unseen : hi])
        self.unseen = hi

        looks_left = self.left_bounds[hi] < best
        looks_right = self.right_bound < best
        first = lo // _BLOCK if looks_left else self.first_blocks[hi]
        last = (hi - 1) // _BLOCK if looks_right else self.last_block
        from_end = hi - len(self.own_block)
        for block in range(first, last + 1):
            least_higher = self.least_higher[block][from_end]
            if bounds[block] < least_higher:
                bounds[block] = least_higher
            if bounds[block] < best:
                best = self.scan_block(block, lo, hi, best)

        # The next best guess is likely to be in the same block.
        if looks_left:
            self.first_blocks[hi] = min(self.guesses[hi] // _BLOCK, last)
            self.left_bounds[hi] = min(bounds[first : self.first_blocks[hi]], default=inf)
        if looks_right:
            self.last_block = max(self.guesses[hi] // _BLOCK, first)
            self.right_bound = min(bounds[self.last_block + 1 : last + 1], default=inf)
        return best

    def scan_block(self, block: int, lo: int, hi: int, best: Any) -> Any:
        """Lowers `best` by the guesses of a block, and renews its bound."""
        least = inf
        for k in reversed(range(max(lo, block * _BLOCK), min(hi, (block + 1) * _BLOCK))):
            cost = self.lower_terms[k]
            if cost < best and not (self.pricing.free_hit and k == hi - 1):
                higher_side = self.cells[self.starts[k + 1] + hi]
                if self.least_passing[k] + higher_side >= best:  # and so for every earlier guess
                    least = min(least, self.least_passing[k] + higher_side)
                    break
                cost = max(cost, self.pricing.passing[k] + higher_side)
            if cost < best:
                best = cost
                self.guesses[hi] = k
            if cost < least:
                least = cost
        self.bounds[block] = least
        return best


def fill(pricing: Pricing, cells: Numbers, is_capped: bool, report: Report) -> None:
    """Writes F into `cells`, which start as zeros.

    If `is_capped`, they start as the table for one fail fewer, and L reads that table in place of F.
    """
    n = len(pricing.passing)
    table = _Table(pricing, cells)
    for lo in reversed(range(n)):
        table.fill_row(lo, is_capped)
        if lo % _BLOCK == 0:
            table.finish_block(lo)
        if report:
            report(((n - lo) / n) ** 2)


def tree(pricing: Pricing, cells: Numbers) -> Guesses:
    """The optimal tree in a filled table. Of equal guesses it takes the one nearest the middle."""
    passing, failing, free_hit, open_ended = pricing
    n = len(passing)

    def is_optimal(lo: int, hi: int, k: int) -> bool:
        cost = cells[row_start(n, lo) + hi]
        if (open_ended or k > lo) and failing[k] + cells[row_start(n, lo) + k] > cost:
            return False
        if free_hit and k == hi - 1:
            return True
        return bool(passing[k] + cells[row_start(n, k + 1) + hi] <= cost)

    def choose(lo: int, hi: int) -> int:
        return next(k for k in from_middle(lo, hi) if is_optimal(lo, hi, k))

    return grow(0, n, choose)
