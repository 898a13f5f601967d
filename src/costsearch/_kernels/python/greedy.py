"""A quick guess for a low expected cost: much information for its price. A range takes O(size) time.

A guess scores (information / price)^2 * scale, where `price` is its mean price here and `scale` the plain
mean of its two prices. With one price that is information^2 / price, which leans nearer the middle than
the plain ratio does; with two it keeps the ratio's lopsided split. The constants were fitted against the
exact method on the benchmark's families. A free hit is priced like a paid one, which measured better.
"""

from itertools import accumulate
from math import inf, log2

from costsearch._kernels._buffers import Guesses
from costsearch._kernels.pricing import WeightedPricing
from costsearch._kernels.python._trees import from_middle, grow, middle

# A likely outcome must be fenced in sooner or later, so a guess beside it earns this share of its chance.
_FENCE_CREDIT = 0.5
# A price counts as no less than this share of the scale, or a free pass would give a tree n deep.
_LEAST_SHARE = 1 / 256


def _bits(chance: float) -> float:
    """One answer's part of the entropy."""
    return -chance * log2(chance) if chance > 0 else 0.0


def _score(information: float, price: float, scale: float) -> float:
    price = max(price, _LEAST_SHARE * scale)
    if price == 0 or scale == 0:
        return inf
    return information / price * (scale / price * information)  # in an order that does not overflow


def choose(pricing: WeightedPricing, lo: int, hi: int) -> int:
    """The guess with the best score. Ties go to the most information, and then to the nearest the middle."""
    passing, failing, weights, hit_pays, open_ended = pricing
    is_two_price_game = pricing.is_two_price_game
    outcomes = weights[lo : hi + 1] if open_ended else weights[lo:hi]
    below = list(accumulate(outcomes, initial=0.0))  # below[j] is the weight of the first j outcomes
    above = list(accumulate(reversed(outcomes), initial=0.0))[::-1]  # and above[j] that of the rest
    total = below[-1]
    if total == 0:
        return middle(lo, hi)

    def merit(k: int) -> tuple[float, float]:
        own = weights[k] / total
        not_higher = below[k + 1 - lo] / total
        higher = above[k + 1 - lo] / total
        if open_ended:
            information = _bits(not_higher) + _bits(higher) + _FENCE_CREDIT * (own + weights[k + 1] / total)
        else:
            information = _bits(below[k - lo] / total) + _bits(higher) + _bits(own) + _FENCE_CREDIT * own

        pass_price = passing[k]
        fail_price = failing[k]
        if is_two_price_game:
            # A price that cannot be paid here must not sway the scale, so the other stands in for it.
            if k == lo:
                fail_price = pass_price
            elif k == hi - 1 and not hit_pays:
                pass_price = fail_price
            price = fail_price * (below[k - lo] / total) + pass_price * (own + higher)
        else:
            price = fail_price * not_higher + pass_price * higher
        return _score(information, price, pass_price / 2 + fail_price / 2), information

    return max(from_middle(lo, hi), key=merit)


def tree(pricing: WeightedPricing, lo: int, hi: int) -> Guesses:
    """The tree for [lo, hi) in which `choose` makes every guess."""
    return grow(lo, hi, lambda lo, hi: choose(pricing, lo, hi))
