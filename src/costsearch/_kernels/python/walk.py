"""The figures of a given tree, in O(n) time and with no recursion."""

from collections.abc import Callable
from typing import Any, TypeVar

from costsearch._kernels._buffers import Guesses
from costsearch._kernels.pricing import Pricing, WeightedPricing
from costsearch._kernels.python._trees import grow, middle

_Figure = TypeVar("_Figure")
_CostAndWeight = tuple[float, float]  # of a subtree: its mean cost times its weight, and that weight


def _fold(guesses: Guesses, combine: Callable[[int, _Figure | None, _Figure | None], _Figure]) -> _Figure:
    """Calls combine(guess, lower, higher) from the leaves up, with None for an empty side.

    Read backwards, a preorder gives each guess just after its sides, which are the finished subtrees
    that touch it.
    """
    finished: list[tuple[int, int, _Figure]] = []  # lo, hi and the figure; the leftmost range is last
    for guess in reversed(guesses):
        lo = guess
        hi = guess + 1
        lower = None
        higher = None
        if finished and finished[-1][1] == lo:
            lo, _, lower = finished.pop()
        if finished and finished[-1][0] == hi:
            _, hi, higher = finished.pop()
        finished.append((lo, hi, combine(guess, lower, higher)))
    _, _, figure = finished.pop()
    return figure


def height(guesses: Guesses) -> int:
    """The number of guesses on the longest path."""

    def combine(guess: int, lower: int | None, higher: int | None) -> int:
        return 1 + max(lower or 0, higher or 0)

    return _fold(guesses, combine)


def worst_cost(guesses: Guesses, pricing: Pricing) -> Any:
    """The total price of the dearest path."""
    passing, failing, free_hit, open_ended = pricing
    zero = 0 * passing[0]  # of the prices' type

    def combine(guess: int, lower: Any, higher: Any) -> Any:
        if_lower = zero
        if_higher = zero
        if lower is not None or open_ended:
            if_lower = failing[guess] + (lower or 0)
        if higher is not None or not free_hit:  # a paid hit costs what an empty higher side would
            if_higher = passing[guess] + (higher or 0)
        return max(if_lower, if_higher)

    return _fold(guesses, combine)


def expected_cost(guesses: Guesses, pricing: WeightedPricing) -> float:
    """The mean price of a path, by the outcomes' weights."""
    passing, failing, weights, _, open_ended = pricing

    def in_a_bisection(guess: int, lower: _CostAndWeight | None, higher: _CostAndWeight | None) -> Any:
        lower_cost, below = lower or (0.0, weights[guess])
        higher_cost, above = higher or (0.0, weights[guess + 1])
        cost = (lower_cost + failing[guess] * below) + (higher_cost + passing[guess] * above)
        return cost, below + above

    def in_a_game(guess: int, lower: _CostAndWeight | None, higher: _CostAndWeight | None) -> Any:
        lower_cost, below = lower or (0.0, 0.0)
        higher_cost, above = higher or (0.0, 0.0)
        cost = (lower_cost + pricing.lower_charge(guess, below)) + (higher_cost + passing[guess] * above)
        return cost, below + weights[guess] + above

    whole: _CostAndWeight = _fold(guesses, in_a_bisection if open_ended else in_a_game)
    cost, weight = whole
    return cost / weight


def midpoint_tree(lo: int, hi: int) -> Guesses:
    """The tree of binary search."""
    return grow(lo, hi, middle)
