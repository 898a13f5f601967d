"""The least expected cost of every range, as a min-plus product: O(n^3) time, O(n^2) memory.

With W(lo, hi) the sum of weights[lo:hi], added from the left:

    E(lo, hi) = min over k of A(lo, k) + B(k + 1, hi)
    A(lo, k) = E(lo, k) + failing[k] * W(lo, k + hit_pays)
    B(lo, hi) = E(lo, hi) + passing[lo - 1] * W(lo, hi + open_ended)

A minimum does not depend on order, so any blocking or threading gives the same bits. No weight is a
difference of prefix sums, which would lose small weights that follow large ones.
"""

from array import array
from itertools import accumulate
from math import inf
from operator import add

from costsearch._kernels._buffers import Guesses, Numbers, Report, row_start
from costsearch._kernels.python._trees import from_middle, grow


def fill(
    passing: Numbers,
    failing: Numbers,
    weights: Numbers,
    hit_pays: bool,
    open_ended: bool,
    cells: Numbers,
    threads: int,
    report: Report,
) -> None:
    """Writes E into `cells`, which starts as zeros. Only the compiled twin uses `threads`."""
    n = len(passing)
    columns = [array("d") for _ in range(n + 1)]  # B(k + 1, hi) for falling k
    for lo in range(n, -1, -1):
        sums = list(accumulate(weights[lo:], initial=0.0))
        start = row_start(n, lo)
        row: list[float] = []  # A(lo, k) for falling k
        for hi in range(lo, n + 1):
            cost = inf if row else 0.0
            for option in map(add, row, columns[hi]):  # much faster than min()
                if option < cost:
                    cost = option
            cells[start + hi] = cost
            if hi < n:
                row.insert(0, cost + failing[hi] * sums[hi - lo + hit_pays])
            if lo > 0:
                columns[hi].append(cost + passing[lo - 1] * sums[hi - lo + open_ended])
        if report:
            report(((n - lo) / n) ** 3)


def tree(
    passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool, cells: Numbers
) -> Guesses:
    """The optimal tree in a filled table. Of equal guesses it takes the one nearest the middle."""
    n = len(passing)

    def choose(lo: int, hi: int) -> int:
        below = list(accumulate(weights[lo:hi], initial=0.0))
        above = list(accumulate(reversed(weights[lo + 1 : hi + open_ended]), initial=0.0))

        def cost(k: int) -> float:
            lower: float = cells[row_start(n, lo) + k] + failing[k] * below[k - lo + hit_pays]
            higher: float = cells[row_start(n, k + 1) + hi] + passing[k] * above[hi + open_ended - k - 1]
            return lower + higher

        return min(from_middle(lo, hi), key=cost)

    return grow(0, n, choose)
