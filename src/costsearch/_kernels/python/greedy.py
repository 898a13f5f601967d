"""A quick guess for a low expected cost: the most information for its price. O(size) a range."""

from itertools import accumulate
from math import inf, sqrt

from costsearch._kernels._buffers import Guesses, Numbers
from costsearch._kernels.python._trees import from_middle, grow


def choose(
    passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool, lo: int, hi: int
) -> int:
    below = list(accumulate(weights[lo : hi + open_ended], initial=0.0))
    above = list(accumulate(reversed(weights[lo + 1 : hi + open_ended]), initial=0.0))
    total = below[-1]
    if not total:
        return (lo + hi - 1) // 2

    def score(k: int) -> float:
        p, q = below[k - lo + open_ended] / total, above[hi + open_ended - k - 1] / total
        price = failing[k] * below[k - lo + hit_pays] / total + passing[k] * q
        x = 4 * p * q
        return sqrt(x * sqrt(x)) / price if price else inf

    return max(from_middle(lo, hi), key=score)


def tree(
    passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool, lo: int, hi: int
) -> Guesses:
    return grow(lo, hi, lambda lo, hi: choose(passing, failing, weights, hit_pays, open_ended, lo, hi))
