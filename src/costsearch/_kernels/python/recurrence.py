"""The interval DP as it is taught: for every range of candidates, shortest first, try every guess.

Candidates are numbered from 0, and the range [lo, hi) holds lo but not hi. A guess leaves [lo, guess) if
the answer is "lower", and [guess + 1, hi) if it is "higher". Both are shorter, so both are already solved.
In a pass/fail search, "lower" is a fail and "higher" is a pass. In the classic game (LeetCode 375), the
candidate at `guess` is the number guess + 1, and that is both of its prices.

`least[lo, hi]` becomes the least cost of [lo, hi). It starts as zeros, which is right for the empty ranges.
`after_lower` is the same table as `least`. Only under a cap on fails is it another, with one fail less left.

This takes O(n^3) time and O(n^2) memory. docs/methods/recurrence.md derives it, and
../compiled/recurrence.pyx is the same code with C types.
"""

from math import inf

from costsearch._kernels._buffers import Numbers, Report
from costsearch._kernels.pricing import Pricing, WeightedPricing


def fill_worst(pricing: Pricing, least: Numbers, after_lower: Numbers, report: Report) -> None:
    """The least cost that is enough whatever the answers are."""
    lower_price = pricing.failing
    higher_price = pricing.passing
    is_game = not pricing.open_ended
    hit_is_free = pricing.free_hit
    n = len(lower_price)

    for size in range(1, n + 1):
        for lo in range(n - size + 1):
            hi = lo + size
            best = inf
            for guess in range(lo, hi):
                if_lower = lower_price[guess] + after_lower[lo, guess]
                if_higher = higher_price[guess] + least[guess + 1, hi]
                if is_game and guess == lo:
                    if_lower = 0  # nothing is lower, so that answer never comes
                if hit_is_free and guess == hi - 1:
                    if_higher = 0  # nothing is higher, so what is left is the hit, which is free
                best = min(best, max(if_lower, if_higher))
            least[lo, hi] = best
        if report:
            report(size / n)


def fill_expected(
    pricing: WeightedPricing, weight: Numbers, least: Numbers, after_lower: Numbers, report: Report
) -> None:
    """The least mean cost, as `least[lo, hi] / weight[lo, hi]`.

    `weight[lo, hi]` says how likely the secret is to be in that range. Each answer's price counts in
    proportion to the weight of the side that it leads to.
    """
    lower_price = pricing.failing
    higher_price = pricing.passing
    hit_is_paid = pricing.hit_pays and not pricing.open_ended
    n = len(lower_price)

    for size in range(1, n + 1):
        for lo in range(n - size + 1):
            hi = lo + size
            best = inf
            for guess in range(lo, hi):
                if_lower = lower_price[guess] * weight[lo, guess] + after_lower[lo, guess]
                if_higher = higher_price[guess] * weight[guess + 1, hi] + least[guess + 1, hi]
                if hit_is_paid:
                    if_higher += higher_price[guess] * weight[guess, guess + 1]
                best = min(best, if_lower + if_higher)
            least[lo, hi] = best
        if report:
            report(size / n)
