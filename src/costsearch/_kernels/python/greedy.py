"""A quick guess for a low expected cost: much information for its price. O(size) a range.

A guess scores (information / price)^2 * scale, where `price` is its mean price here and `scale` the plain
mean of its two prices. With one price that is information^2 / price, which leans nearer the middle than
the plain ratio does; with two it keeps the ratio's lopsided split. The constants were fitted against the
exact method on the benchmark's families. A free hit is priced like a paid one, which measured better.
"""

from itertools import accumulate
from math import inf, log2

from costsearch._kernels._buffers import Guesses, Numbers
from costsearch._kernels.python._trees import from_middle, grow

# A likely outcome must be fenced in sooner or later, so a guess beside it earns this share of its chance.
_FENCE_CREDIT = 0.5
# A price counts as no less than this share of the scale, or a free pass would give a tree n deep.
_LEAST_SHARE = 1 / 256


def _bits(chance: float) -> float:
    return -chance * log2(chance) if chance > 0 else 0.0


def choose(  # noqa: PLR0913
    passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool, lo: int, hi: int
) -> int:
    """The guess with the best score, and of those the one nearest the middle."""
    extra = 1 if open_ended else 0  # the outcome that all of a range passes
    below = list(accumulate(weights[lo : hi + extra], initial=0.0))
    above = list(accumulate(reversed(weights[lo + 1 : hi + extra]), initial=0.0))
    total = below[-1]
    if not total:
        return (lo + hi - 1) // 2

    def score(k: int) -> tuple[float, float]:
        higher = above[hi + extra - k - 1] / total
        beside = weights[k] / total
        information = _bits(below[k - lo + extra] / total) + _bits(higher)
        if open_ended:
            beside += weights[k + 1] / total
        else:
            information += _bits(beside)
        information += _FENCE_CREDIT * beside
        scale = passing[k] / 2 + failing[k] / 2
        price = max(failing[k] * (below[k - lo + 1] / total) + passing[k] * higher, _LEAST_SHARE * scale)
        return (information / price * (scale / price * information) if price and scale else inf), information

    return max(from_middle(lo, hi), key=score)


def tree(  # noqa: PLR0913
    passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool, lo: int, hi: int
) -> Guesses:
    return grow(lo, hi, lambda lo, hi: choose(passing, failing, weights, hit_pays, open_ended, lo, hi))
