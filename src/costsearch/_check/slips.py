"""Mistakes that are often made in the classic game, each as the answers that it gives."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from operator import add

from costsearch._amount import get_money_amount
from costsearch._core import Game
from costsearch._strategy import solve

ANSWERS_NEEDED = 12  # two slips that agree up to this n give the same answers ever after
_TAKEN_FOR_INFINITY = 10**6  # as 1e9 and sys.maxsize are meant


def _recurrence(
    guesses: Callable[[int, int], Iterable[int]] = range,
    combine: Callable[[float, float], float] = max,
    choose: Callable[[list[float]], float] = min,
) -> Callable[[int], float]:
    """The classic recurrence over the numbers [lo, hi), with parts that can be swapped for wrong ones."""

    @cache
    def cost(lo: int, hi: int) -> float:
        if hi - lo <= 1:
            return 0
        totals = [g + combine(cost(lo, g), cost(g + 1, hi)) for g in guesses(lo, hi)]
        return choose(totals) if totals else math.inf

    return lambda n: cost(1, n + 1)


_BINARY_SEARCH = (
    "playing binary search. The middle makes the fewest guesses, but not the cheapest; "
    "try every guess in the range, and keep the least total."
)
# The answer that each gives for n, and what it is.
SLIPS: list[tuple[Callable[[int], float], str]] = [
    (_recurrence(guesses=lambda lo, hi: [(lo + hi - 1) // 2]), _BINARY_SEARCH),
    (_recurrence(guesses=lambda lo, hi: [(lo + hi) // 2]), _BINARY_SEARCH),  # with the middle rounded up
    (
        lambda n: solve(Game(n, pay_for_hit=True)).worst_cost,
        "paying for the hit. The correct guess is free, so a range of one number costs 0.",
    ),
    (
        lambda n: solve(Game(n, cost=1)).worst_cost,
        "counting the wrong guesses. Each costs the number that was guessed, not 1.",
    ),
    (
        _recurrence(combine=lambda lower, higher: lower),
        "filling the table in the wrong order. With lo rising, the range above a guess is read before it is "
        "filled; go from short ranges to long ones, or let lo fall.",
    ),
    (
        _recurrence(combine=min),
        "hoping for the cheaper reply. A guarantee must cover the dearer side: take the max of the two.",
    ),
    (
        _recurrence(combine=min, choose=max),
        "swapping min and max. The guess is yours to choose: take the min of totals, and the max of sides.",
    ),
    (lambda n: 0, "starting a minimum at 0. No total is below that; start it at infinity."),
    (lambda n: 0, "never paying for a guess. Add the number that was guessed to the dearer side."),
    (
        _recurrence(combine=add),
        "paying for both replies. Only one side is ever searched: take the max of the two, not their sum.",
    ),
    (
        _recurrence(guesses=lambda lo, hi: range(lo + 1, hi)),
        "never guessing the lowest number of a range. Of two numbers, that is the cheaper guess.",
    ),
    (
        _recurrence(guesses=lambda lo, hi: range(lo + 1, hi - 1)),
        "never guessing either end of a range. That leaves a range of two numbers with no guess.",
    ),
    (
        lambda n: get_money_amount(n - 1) if n > 1 else 0,
        "stopping one short. These are the answers for 1..n-1, and for playing on 0..n-1, "
        "but the numbers are 1..n.",
    ),
    (
        lambda n: get_money_amount(n + 1),
        "going one too far. These are the answers for 1..n+1, but the range ends at n.",
    ),
    (
        lambda n: solve(Game(n)).first_guess,
        "returning the best first guess. The question asks for the money that guarantees a win.",
    ),
]


def fitting_slips(answers: list[float]) -> list[str]:
    """The description of each slip that gives these answers for n = 1, 2, ..."""
    answers = [math.inf if answer >= _TAKEN_FOR_INFINITY else answer for answer in answers]
    numbers = range(1, len(answers) + 1)
    fitting = [description for answer, description in SLIPS if list(map(answer, numbers)) == answers]
    return list(dict.fromkeys(fitting))
