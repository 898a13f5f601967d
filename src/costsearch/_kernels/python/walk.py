"""The figures of a given tree, in O(n) and with no recursion."""

from collections.abc import Callable
from typing import Any, TypeVar

from costsearch._kernels._buffers import Guesses, Numbers
from costsearch._kernels.python._trees import grow

_Figure = TypeVar("_Figure")


def _fold(guesses: Guesses, combine: Callable[[int, _Figure | None, _Figure | None], _Figure]) -> _Figure:
    """Calls combine(guess, lower, higher) from the leaves up, with None for an empty side.

    Read backwards, a preorder gives each guess just after its sides, which are the finished subtrees
    that touch it.
    """
    finished: list[tuple[int, int, _Figure]] = []
    for guess in reversed(guesses):
        lo, hi, lower, higher = guess, guess + 1, None, None
        if finished and finished[-1][1] == lo:
            lo, _, lower = finished.pop()
        if finished and finished[-1][0] == hi:
            _, hi, higher = finished.pop()
        finished.append((lo, hi, combine(guess, lower, higher)))
    return finished[0][2]


def height(guesses: Guesses) -> int:
    """The number of guesses on the longest path."""

    def combine(guess: int, lower: int | None, higher: int | None) -> int:
        return 1 + max(lower or 0, higher or 0)

    return _fold(guesses, combine)


def worst_cost(guesses: Guesses, passing: Numbers, failing: Numbers, free_hit: bool) -> Any:
    def combine(guess: int, lower: Any, higher: Any) -> Any:
        if free_hit and lower is None and higher is None:
            return 0 * passing[guess]
        return max(failing[guess] + (lower or 0), passing[guess] + (higher or 0))

    return _fold(guesses, combine)


def expected_cost(  # noqa: PLR0913
    guesses: Guesses, passing: Numbers, failing: Numbers, weights: Numbers, hit_pays: bool, open_ended: bool
) -> float:
    # A figure is (weighted cost, weight).
    def combine(
        guess: int, lower: tuple[float, float] | None, higher: tuple[float, float] | None
    ) -> tuple[float, float]:
        below_cost, below = lower or (0.0, weights[guess] if open_ended else 0.0)
        above_cost, above = higher or (0.0, weights[guess + 1] if open_ended else 0.0)
        hit = 0.0 if open_ended else weights[guess]
        fails = below + hit if hit_pays else below
        cost = (below_cost + failing[guess] * fails) + (above_cost + passing[guess] * above)
        return cost, below + hit + above

    cost, weight = _fold(guesses, combine)
    return cost / weight


def midpoint_tree(lo: int, hi: int) -> Guesses:
    return grow(lo, hi, lambda lo, hi: (lo + hi - 1) // 2)
