"""Sums and shares of prices, which may be floats or integers of any size."""

import math
from collections.abc import Iterable


def total(prices: Iterable[float], start: float = 0) -> float:
    """Their sum. Beside an integer that overflows a float, fractions are far too small to count."""
    for price in prices:
        try:
            start += price
        except OverflowError:
            start = start if start == math.inf else int(start) + int(price)
    return start


def share(price: float, dearest: float) -> float:
    try:
        return price / dearest
    except OverflowError:
        return int(price) / dearest
