"""Trees at flat prices, where a subtree's shape depends only on its size and, under a cap, on its fails.

So a figure takes a step for each shape, and not for each guess. Floats are added in the order in which a walk
over the whole tree adds them, and so have the same bits.
"""

from array import array
from collections import defaultdict
from typing import NamedTuple

from costsearch._core.model import Model, finite
from costsearch._core.underflow import checked_mean
from costsearch._kernels import Guesses
from costsearch._solvers.chooser import Chooser, Span


class _Shape(NamedTuple):
    """Sorted, shapes come after their sides."""

    size: int
    fails: int


def worst_cost(chooser: Chooser, model: Model, span: Span) -> float:
    costs: dict[_Shape, float] = defaultdict(lambda: model.zero)
    for shape, (lower, higher) in sorted(_sides(chooser, model, span).items()):
        lower_price, higher_price = model.prices_at_stake(0, shape.size, lower.size)
        costs[shape] = max(lower_price + costs[lower], higher_price + costs[higher])
    return finite(costs[_shape(model, span)])


def mean_cost(chooser: Chooser, model: Model) -> float:
    """With equal weights."""
    whole = Span(0, model.n)
    pricing = model.first_weighted_pricing
    empty_weight = pricing.weights[0] if model.open_ended else 0.0
    hit_weight = 0.0 if model.open_ended else pricing.weights[0]
    costs_and_weights: dict[_Shape, tuple[float, float]] = defaultdict(lambda: (0.0, empty_weight))
    for shape, (lower, higher) in sorted(_sides(chooser, model, whole).items()):
        lower_cost, below = costs_and_weights[lower]
        higher_cost, above = costs_and_weights[higher]
        lower_cost += pricing.failing[0] * below if model.open_ended else pricing.lower_charge(0, below)
        higher_cost += pricing.passing[0] * above
        costs_and_weights[shape] = lower_cost + higher_cost, below + hit_weight + above
    cost, weight = costs_and_weights[_shape(model, whole)]
    return checked_mean(model, cost / weight)


def guesses(chooser: Chooser, model: Model, span: Span) -> Guesses:
    sides = _sides(chooser, model, span)
    preorder = array("i")
    waiting = [(span.lo, _shape(model, span))]
    while waiting:
        lo, shape = waiting.pop()
        if shape in sides:
            lower, higher = sides[shape]
            guess = lo + lower.size
            preorder.append(guess)
            waiting += (guess + 1, higher), (lo, lower)
    return preorder


def _sides(chooser: Chooser, model: Model, whole: Span) -> dict[_Shape, tuple[_Shape, _Shape]]:
    """Each shape that the tree has, with those of its two sides. An empty one is not listed."""
    sides = {}
    waiting = [(_shape(model, whole), whole)]
    while waiting:
        shape, span = waiting.pop()
        if shape.size and shape not in sides:
            _, lower, higher = chooser.split(model, span)
            sides[shape] = _shape(model, lower), _shape(model, higher)
            waiting += zip(sides[shape], (lower, higher), strict=True)
    return sides


def _shape(model: Model, span: Span) -> _Shape:
    return _Shape(span.size, span.fails if model.is_capped else 0)
