"""Finds prices and weights that together span more than a float does, so that no expected cost is misread."""

from itertools import accumulate

from costsearch._core.errors import MOST_EXPLICIT, TooLargeError
from costsearch._core.model import Model, exponent, finite, smallest_positive

# A weight under 2 to this power of the largest may count as 0.
_NEGLIGIBLE_EXPONENT = -1900
# Two numbers whose exponents add up to this have a normal product.
_LEAST_EXPONENT = -1020
# Underflow cannot reach the last bit of a mean that is at least this share of the dearest price.
_SAFE_SHARE = 2.0**-900


def _underflows(model: Model) -> bool:
    """Whether a scaled weight, or its product with a price, is too small to keep all its digits."""
    negligible = exponent(model.heaviest) + _NEGLIGIBLE_EXPONENT

    def is_too_small(price: float, weight: float) -> bool:
        scaled = max(negligible, exponent(weight)) + model.weight_shift
        return bool(price and weight) and scaled + min(0, exponent(price)) < _LEAST_EXPONENT

    # The heaviest stands for the weights' mean, which is at least 1/n of it.
    none_weight = model.heaviest if model.none_weight is None else model.none_weight
    last_weights = [none_weight] if model.open_ended else []
    cheapest = smallest_positive([smallest_positive(model.passing), smallest_positive(model.failing)])
    lightest = smallest_positive([smallest_positive(model.weights), *last_weights])
    if not is_too_small(cheapest, lightest):
        return False
    if model.n > MOST_EXPLICIT:  # too many to look closer at
        return True
    weights = [*model.weights, *last_weights]
    # The least that a price is paid on is the nearest weight on its side that is not 0.
    below = list(accumulate(weights, _latest, initial=0.0))
    above = list(accumulate(reversed(weights[1:]), _latest))[::-1]
    charges = [
        (model.failing, below[1:] if model.open_ended else below),
        (model.passing, above),
    ]
    if not model.free_hit and not model.open_ended:
        charges.append((model.passing, weights))
    return any(any(map(is_too_small, prices, paid_on)) for prices, paid_on in charges)


def check_underflow(model: Model) -> None:
    if _underflows(model):
        raise TooLargeError(
            "cost and weights together span too many orders of magnitude for an expected cost, which is a "
            "float; bring the smallest nearer the largest, or make them 0"
        )


def checked_mean(model: Model, mean: float) -> float:
    """An expected cost from the scaled weights, unless it overflowed or underflow may have changed it."""
    if mean < model.dearest * _SAFE_SHARE:
        check_underflow(model)
    return finite(mean)


def _latest(earlier: float, weight: float) -> float:
    return weight or earlier
