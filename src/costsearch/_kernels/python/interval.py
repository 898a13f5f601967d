"""The table of least worst costs, and the tree in it. docs/methods/interval.md explains the method.

    F(lo, hi) = min over lo <= k < hi of max(L(k), H(k))
    L(k) = failing[k] + F(lo, k)
    H(k) = passing[k] + F(k + 1, hi)

An empty range costs 0. In a game L(lo) is 0, since that answer cannot be given, and with a free hit so is
H(hi - 1). `cells` holds F(lo, hi) at row_start(n, lo) + hi. `interval_queues` or `interval_scans` fills it.
"""

from costsearch._kernels._buffers import Guesses, Numbers, row_start
from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._trees import from_middle, grow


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
