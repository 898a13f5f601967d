"""The least worst cost of every range.

    F(lo, hi) = min over k of max(L(k), H(k))
    L(k) = failing[k] + F(lo, k)        H(k) = passing[k] + F(k + 1, hi)

An empty range costs 0, and so does a single candidate with `free_hit`. `cells` starts as zeros.
"""

from collections import deque

from costsearch._kernels._buffers import Guesses, Numbers, Report, row_start
from costsearch._kernels.python._trees import from_middle, grow


def fill_by_queues(
    passing: Numbers, failing: Numbers, free_hit: bool, cells: Numbers, report: Report
) -> None:
    """O(n^2), provided that failing[k] - passing[k] never falls.

    Then L - H rises with k, so H is the cost of the early guesses and L of the late ones. The crossing
    moves right as hi grows and left as lo falls, which makes each side a sliding-window minimum.
    """
    n = len(passing)
    starts = [row_start(n, lo) for lo in range(n + 1)]
    columns: list[deque[int]] = [deque() for _ in range(n + 1)]  # falling k, rising H
    for lo in reversed(range(n)):
        row: deque[int] = deque()  # rising k, rising L
        lower = [0] * n
        cost = 0
        for hi in range(lo + 1, n + 1):
            term = lower[hi - 1] = failing[hi - 1] + cost
            while row and lower[row[-1]] >= term:
                row.pop()
            row.append(hi - 1)
            k = row[0]
            while (higher := passing[k] + cells[starts[k + 1] + hi]) > lower[k] and k < hi - 1:
                row.popleft()
                k = row[0]
            cost = higher if higher > lower[k] else lower[k]

            column = columns[hi]
            term = passing[lo] + cells[starts[lo + 1] + hi]
            while column and passing[column[-1]] + cells[starts[column[-1] + 1] + hi] >= term:
                column.pop()
            column.append(lo)
            k = column[0]
            while (higher := passing[k] + cells[starts[k + 1] + hi]) < lower[k] and k > lo:
                column.popleft()
                k = column[0]
            if higher < cost and lower[k] < cost:
                cost = higher if higher > lower[k] else lower[k]

            if free_hit and hi == lo + 1:
                cost = 0
            cells[starts[lo] + hi] = cost
        if report:
            report(((n - lo) / n) ** 2)


def fill_by_scans(passing: Numbers, failing: Numbers, free_hit: bool, cells: Numbers, report: Report) -> None:
    """Any prices, in O(n^3) at worst.

    A range costs no less than the two ranges just inside it, and their guesses often achieve that.
    Otherwise it scans the guesses that could beat theirs even at the lowest price in reach.
    """
    n = len(passing)
    column = [cells[0]] * (n + 1)  # F(k, hi)
    least_failing = list(failing)  # min(failing[k:hi])
    row_guesses = list(range(n))
    for hi in range(1, n + 1):
        guess = hi - 1
        least_passing = passing[guess]
        column[guess] = cells[row_start(n, guess) + hi] = (
            0 if free_hit else max(passing[guess], failing[guess])
        )
        for lo in reversed(range(hi - 1)):
            row = row_start(n, lo)
            least_passing = min(least_passing, passing[lo])
            least_failing[lo] = min(least_failing[lo + 1], failing[lo])
            best, guess = min(
                (max(failing[k] + cells[row + k], passing[k] + column[k + 1]), k)
                for k in (guess, row_guesses[lo])
            )
            if best > max(column[lo + 1], cells[row + hi - 1]):
                k = guess
                while k > lo and least_passing + column[k] < best:
                    k -= 1
                while k < hi and least_failing[k] + cells[row + k] < best:
                    if failing[k] + cells[row + k] < best and passing[k] + column[k + 1] < best:
                        best, guess = max(failing[k] + cells[row + k], passing[k] + column[k + 1]), k
                    k += 1
            column[lo] = cells[row + hi] = best
            row_guesses[lo] = guess
        if report:
            report((hi / n) ** 2)


def tree(passing: Numbers, failing: Numbers, cells: Numbers) -> Guesses:
    """The optimal tree in a filled table. Of equal guesses it takes the one nearest the middle."""
    n = len(passing)

    def choose(lo: int, hi: int) -> int:
        row = row_start(n, lo)
        return next(
            k
            for k in from_middle(lo, hi)
            if max(failing[k] + cells[row + k], passing[k] + cells[row_start(n, k + 1) + hi])
            <= cells[row + hi]
        )

    return grow(0, n, choose)
