"""One table of a bisection with a cap on fails, from the table for one fail fewer.

A fail leads into `after_fail`, and a pass stays in `table`, which starts as zeros. `after_fail` is None when
only one fail is left: the only safe guess is then the first of the range, whose fail ends the search.

`after_fail` is finished, so the lower side of every guess is known before a row is begun. That is what makes
these simpler than the kernels with no cap. docs/methods/capped.md has the proofs.
"""

from array import array
from bisect import bisect_right
from collections import deque
from itertools import accumulate
from math import inf

from costsearch._kernels._buffers import Numbers, Report, row_start
from costsearch._kernels.pricing import Pricing, WeightedPricing
from costsearch._kernels.python._trees import from_middle


def fill_worst_by_queues(pricing: Pricing, after_fail: Numbers, table: Numbers, report: Report) -> None:
    """O(n^2), for one price and at least two fails.

    Guesses before the *crossing* cost their higher side, and the others their lower side.
    """
    price = pricing.passing
    n = len(price)
    rows = [row_start(n, lo) for lo in range(n + 1)]
    # For each hi, the guesses that may yet have the cheapest higher side. They fall, and their costs rise.
    queues: list[deque[int]] = [deque() for _ in range(n + 1)]
    for lo in reversed(range(n)):
        row = rows[lo]
        least_lower = [inf] * (n + 1)  # the cheapest lower side of any guess from this one on
        for guess in reversed(range(lo, n)):
            least_lower[guess] = min(least_lower[guess + 1], price[guess] + after_fail[row + guess])
        crossing = lo
        for hi in range(lo + 1, n + 1):
            # The last guess has an empty higher side, so the crossing stays below hi.
            while after_fail[row + crossing] < table[rows[crossing + 1] + hi]:
                crossing += 1
            queue = queues[hi]
            if_higher = price[lo] + table[rows[lo + 1] + hi]
            while queue and price[queue[-1]] + table[rows[queue[-1] + 1] + hi] >= if_higher:
                queue.pop()
            queue.append(lo)
            while queue and queue[0] >= crossing:
                queue.popleft()
            best = least_lower[crossing]
            if queue:
                best = min(best, price[queue[0]] + table[rows[queue[0] + 1] + hi])
            table[row + hi] = best
        if report:
            report(((n - lo) / n) ** 2)


def fill_worst_by_scans(pricing: Pricing, after_fail: Numbers | None, table: Numbers, report: Report) -> None:
    """Any prices, in O(n^3) at worst. Each guess is tried in every range of a row that it might improve."""
    n = len(pricing.passing)
    for lo in reversed(range(n)):
        row = row_start(n, lo)
        for hi in range(lo + 1, n + 1):
            if_higher = pricing.passing[lo] + table[row_start(n, lo + 1) + hi]
            table[row + hi] = max(pricing.failing[lo], if_higher)
        if after_fail is not None:
            for guess in range(lo + 1, n):
                if_lower = pricing.failing[guess] + after_fail[row + guess]
                higher_row = row_start(n, guess + 1)
                # The row rises, so the ranges that cost more than this lower side are its last ones.
                first_hi = bisect_right(table, if_lower, row + guess + 1, row + n + 1) - row
                for hi in range(first_hi, n + 1):
                    if_higher = pricing.passing[guess] + table[higher_row + hi]
                    if if_higher < table[row + hi]:
                        table[row + hi] = max(if_lower, if_higher)
        if report:
            report(((n - lo) / n) ** 3)


def worst_guess(pricing: Pricing, after_fail: Numbers, table: Numbers, lo: int, hi: int) -> int:
    """The best guess for [lo, hi) in a filled table. Of equal ones it takes the one nearest the middle."""
    n = len(pricing.passing)
    row = row_start(n, lo)

    def is_best(guess: int) -> bool:
        if_lower = pricing.failing[guess] + after_fail[row + guess]
        if_higher = pricing.passing[guess] + table[row_start(n, guess + 1) + hi]
        return bool(max(if_lower, if_higher) <= table[row + hi])

    return next(filter(is_best, from_middle(lo, hi)))


def fill_expected(
    pricing: WeightedPricing, after_fail: Numbers | None, table: Numbers, report: Report
) -> None:
    """O(n^3). Each guess is tried in every range of a row, which the compiled twin does several at a time."""
    n = len(pricing.passing)
    higher_sides: dict[int, Numbers] = {}  # for each guess, what its higher side costs for each hi past it
    for lo in reversed(range(n)):
        row = row_start(n, lo)
        higher_row = row_start(n, lo + 1)
        higher_sides[lo] = array("d")
        for hi, weight in enumerate(accumulate(pricing.weights[lo + 1 :]), lo + 1):
            higher_sides[lo].append(table[higher_row + hi] + pricing.passing[lo] * weight)
            table[row + hi] = inf
        stop = lo + 1 if after_fail is None else n
        for guess, weight in enumerate(accumulate(pricing.weights[lo:stop]), lo):
            if_lower = pricing.failing[guess] * weight
            if after_fail is not None:
                if_lower += after_fail[row + guess]
            for place, if_higher in enumerate(higher_sides[guess], row + guess + 1):
                if if_lower + if_higher < table[place]:
                    table[place] = if_lower + if_higher
        if report:
            report(((n - lo) / n) ** 3)


def expected_guess(pricing: WeightedPricing, after_fail: Numbers, table: Numbers, lo: int, hi: int) -> int:
    """As `worst_guess`."""
    n = len(pricing.passing)
    weight_up_to = list(accumulate(pricing.weights[lo:hi]))
    weight_after = list(accumulate(reversed(pricing.weights[lo + 1 : hi + 1])))[::-1]

    def cost(guess: int) -> float:
        if_lower: float = pricing.failing[guess] * weight_up_to[guess - lo]
        if_higher: float = pricing.passing[guess] * weight_after[guess - lo]
        lower_side: float = after_fail[row_start(n, lo) + guess]
        higher_side: float = table[row_start(n, guess + 1) + hi]
        return (if_lower + lower_side) + (if_higher + higher_side)

    return min(from_middle(lo, hi), key=cost)
