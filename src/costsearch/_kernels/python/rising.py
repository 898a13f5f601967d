"""The least worst cost when the price never falls, with no table. docs/methods/rising.md proves each step.

`prices` is a sequence or a range. A *leaf* is a range that needs no paid guess. A full leaf and a guess
take up `unit` candidates, so the guess that has u full leaves to its right is hi - unit * u.
"""

import math
import struct
from functools import cache
from typing import Any

from costsearch._kernels._buffers import Guesses, Numbers
from costsearch._kernels.python._trees import grow

_MOST_LEVELS = 56
_MOST_NESTED = 100
_MOST_NUDGES = 8  # more than the roundings in `left_after` can call for
_FLOAT = struct.Struct("d")
_BITS = struct.Struct("q")


class _OutOfWork(Exception):
    pass


class _Solver:
    """For listed integers. Work is counted in prices read, roughly, and alike in both twins."""

    def __init__(self, prices: Numbers, free_hit: bool, most_work: float) -> None:
        self.prices = prices
        self.unit = 2 if free_hit else 1
        self.zero = 0 * prices[0]
        self.work = 0
        self.most_work = most_work

    def rank(self, budget: Any) -> int:
        """Numbers the budgets in order, with no gaps."""
        return int(budget)

    def budget_at(self, rank: int) -> Any:
        return rank

    def left_after(self, budget: Any, price: Any) -> Any:
        """The most that the guesses after one at `price` may cost."""
        return budget - price

    def is_over(self, count: int, price: Any, budget: Any) -> bool:
        """Whether `count` guesses at `price` are sure to cost more than `budget`."""
        return bool(count * price > budget)

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.most_work:
            raise _OutOfWork

    def perfect(self, floor: int, hi: int, budget: Any) -> tuple[int, Any]:
        """The levels and cost of the tallest perfect tree within budget, or the first to get to `floor`."""
        prices = self.prices
        width = self.unit
        levels = 0
        cost = self.zero
        while hi - width >= floor and (taller := prices[hi - width] + cost) <= budget:
            width = 2 * width
            levels = levels + 1
            cost = taller
        self.spend(levels + 8)
        return levels, cost

    def raised(self, floor: int, hi: int, budget: Any, levels: int) -> int:
        """The floor, moved up past what a count of guesses shows to be out of reach."""
        while (lo := hi - (self.unit << (levels + 1))) >= floor:
            if self.is_over(levels + 2, self.prices[lo], budget):
                return lo + 1
            levels += 1
        return floor

    def fill(self, hi: int, levels: int, budget: Any, guess: int | None) -> tuple[int, Any]:
        """The fewest slots to leave empty under a perfect tree, and the cost of its last deep path.

        With `guess`, the budget also pays for the candidate just left of the tree, or for `guess` if later.
        """
        prices = self.prices
        unit = self.unit
        empty = 0
        height = levels  # in question are the 2^height slots from `empty` on
        while not empty >> levels:
            self.spend(levels + 1)
            lowest = prices[hi - unit * (empty + (1 << height))]
            cost = lowest
            for _ in range(height):
                cost += lowest
            for level in range(height, levels):
                passed = empty >> level << level
                turns_left = empty >> level & 1
                cost += prices[hi - unit * (passed if turns_left else 2 * passed + (2 << level) - empty)]
            beside = 0 if guess is None else prices[max(guess, hi - unit * ((2 << levels) - empty))]
            if beside + cost > budget:
                empty += 1 << height
                height = (empty & -empty).bit_length() - 1
            elif height:
                height -= 1
            else:
                return empty, cost
        return empty, self.zero

    def start(self, floor: int, hi: int, budget: Any, levels: int) -> int:
        """No first guess below this one is needed."""
        prices = self.prices
        start = floor
        unsure = hi - (self.unit << (levels - 1))
        spare = self.left_after(budget, prices[hi - (self.unit << max(1, levels - 2))])
        # Near enough will do, unless it lets in far cheaper guesses: those nest deeply.
        while unsure - start > (hi - unsure) >> 3 or prices[start] + prices[start] < prices[unsure]:
            guess = (start + unsure) // 2
            if prices[guess] + self.perfect(floor, guess, math.inf)[1] <= spare:
                start = guess + 1
            else:
                unsure = guess
        return start

    def least_guess(self, guess: int, hi: int, budget: Any, nested: int) -> tuple[int, Any]:
        """The least affordable guess from this one on, and the cost of a tree for its higher side."""
        prices = self.prices
        unit = self.unit
        while True:
            left = self.left_after(budget, prices[guess])
            levels, cost = self.perfect(guess + 1, hi, left)
            if hi - (unit << levels) <= guess:
                return guess, cost
            if levels < 2:
                guess = hi - (unit << levels)
                continue
            floor = self.raised(guess + 1, hi, left, levels)
            if self.is_over(levels + 2, prices[floor], left):
                empty, deep = self.fill(hi, levels, budget, guess)
                jump = max(guess, hi - unit * ((2 << levels) - empty))
                cost = max(cost, deep)
                if prices[jump] + cost <= budget:
                    return jump, cost
                if jump > guess:
                    guess = jump
                    continue
            lo, cost, _ = self.reach(floor, hi, left, nested + 1)
            guess = lo - 1
            if prices[guess] + cost <= budget:
                return guess, cost

    def reach(self, floor: int, hi: int, budget: Any, nested: int) -> tuple[int, Any, int]:
        """The least lo >= floor with a tree for [lo, hi) within budget, its cost and its first guess."""
        if nested > _MOST_NESTED:
            raise _OutOfWork
        left_edge = []
        while True:
            levels, cost = self.perfect(floor, hi, budget)
            empty = 1 << levels
            if hi - (self.unit << levels) < floor or levels < 2:
                break
            floor = self.raised(floor, hi, budget, levels)
            if self.is_over(levels + 2, self.prices[floor], budget):
                empty, deep = self.fill(hi, levels, budget, None)
                cost = max(cost, deep)
                break
            hi, higher = self.least_guess(self.start(floor, hi, budget, levels), hi, budget, nested)
            budget = self.left_after(budget, self.prices[hi])
            left_edge.append((hi, higher))
        lo = max(floor, hi + 1 - self.unit * ((2 << levels) - empty))
        guess = hi - self.unit * max(1 << levels >> 1, (1 << levels) - empty)
        for guess, higher in reversed(left_edge):
            cost = self.prices[guess] + max(cost, higher)
        return lo, cost, guess

    def best(self, lo: int, hi: int, hint: Any = None) -> tuple[Any, int]:
        """The least budget for [lo, hi), and a first guess. A budget that wins drops to its tree's cost."""
        levels, cost = self.perfect(lo, hi, math.inf)
        if not levels:
            return cost, lo
        guess = hi - (self.unit << (levels - 1))
        least = self.prices[hi - self.unit]
        all_lowest = self.zero
        for _ in range(levels):
            all_lowest += self.prices[lo]
        too_little = self.rank(max(least, all_lowest)) - 1
        enough = self.rank(cost)
        # A hint is seldom far above the answer, so the first steps from it are short, and double.
        is_near = hint is not None
        tried = min(enough - 1, self.rank(hint)) if is_near else enough - 1
        first_enough = 0
        while too_little < enough - 1:
            reached, found, first = self.reach(lo, hi, self.budget_at(tried), 0)
            if reached > lo:
                too_little = tried
                tried = enough - 1
                is_near = False
                continue
            cost = found
            guess = first
            enough = self.rank(found)
            tried = too_little + (enough - too_little) // 2
            if is_near:
                first_enough = first_enough or enough
                tried = max(tried, enough - 1 - (first_enough - enough))
        return cost, guess


class _FloatSolver(_Solver):
    """A path is summed from its last guess back, and every comparison allows for that rounding."""

    def rank(self, budget: float) -> int:
        return int(_BITS.unpack(_FLOAT.pack(budget))[0])

    def budget_at(self, rank: int) -> float:
        return float(_FLOAT.unpack(_BITS.pack(rank))[0])

    def left_after(self, budget: float, price: float) -> float:
        left = min(budget, math.nextafter(budget - price + math.ulp(budget) / 2, math.inf))
        for _ in range(_MOST_NUDGES):
            if price + left <= budget:
                return left
            left = math.nextafter(left, 0)
        # Only where Python uses the x87 unit, which rounds a sum twice: first to 11 more bits.
        return left - math.ulp(budget) / 2**11

    def is_over(self, count: int, price: float, budget: float) -> bool:
        return count * (1 - 2**-40) * price > budget


class _RangeSolver(_Solver):
    """Prices rise by equal steps, so three of the searches above have closed forms."""

    def perfect(self, floor: int, hi: int, budget: Any) -> tuple[int, int]:
        levels = ((hi - floor) // self.unit).bit_length()
        top = self.prices[max(0, hi - self.unit)]
        per_leaf = self.unit * self.prices.step
        # Together the guesses fall short of `top` by less than twice `top`.
        if budget < levels * top:
            levels = min(levels, budget // top + 2)
        while (cost := levels * top - per_leaf * ((1 << levels) - 1 - levels)) > budget:
            levels -= 1
        self.spend(levels + 8)
        return levels, cost

    def fill(self, hi: int, levels: int, budget: int, guess: int | None) -> tuple[int, int]:
        most = _most_leaves_passed()
        beside = int(guess is not None)
        per_leaf = self.unit * self.prices.step
        at_hi = self.prices[hi - 1] + self.prices.step
        need = ((levels + 1 + beside) * at_hi - budget - 1) // per_leaf + 1 - beside * (2 << levels)
        if most[levels][beside] < need:
            return 1 << levels, 0
        empty = 0
        passed = 0
        turns = beside
        for height in range(levels, 0, -1):
            half = 1 << (height - 1)
            if passed + 2 * half + most[height - 1][turns + 1] >= need:
                passed += 2 * half
                turns += 1
            else:
                passed += (height + 1 - turns) * half
                empty += half
        return empty, (levels + 1) * at_hi - per_leaf * (passed + 1 + beside * empty)

    def start(self, floor: int, hi: int, budget: int, levels: int) -> int:
        top = self.prices[hi - self.unit]
        return max(floor, hi - max(2 * self.unit, 2 * (top // self.prices.step + 1) // (budget // top)))


@cache
def _most_leaves_passed() -> list[list[int]]:
    """[levels][turns]: the most that the rest of a deep path adds to its sum of u, after `turns` right."""
    table = [[1] * (_MOST_LEVELS + 2)]
    for levels in range(1, _MOST_LEVELS + 1):
        half = 1 << (levels - 1)
        below = table[-1]
        turns_left = [(levels + 1 - turns) * half + rest for turns, rest in enumerate(below)]
        table.append(list(map(max, turns_left, (2 * half + rest for rest in below[1:]))))
    return table


def _solver(prices: Numbers, free_hit: bool, most_work: float) -> _Solver:
    if isinstance(prices, range):
        return _RangeSolver(prices, free_hit, most_work)
    return (_FloatSolver if isinstance(prices[0], float) else _Solver)(prices, free_hit, most_work)


def best(
    prices: Numbers, free_hit: bool, ends: tuple[int, int], hint: Any, most_work: int
) -> tuple[Any, int, Any, int] | None:
    """The cost of [lo, hi), its first guess, a hint for both sides, and the work done; None past `most_work`.

    `hint` is None, or a budget that is thought to be enough.
    """
    solver = _solver(prices, free_hit, most_work)
    try:
        cost, guess = solver.best(*ends, hint)
    except _OutOfWork:
        return None
    left = solver.left_after(cost, prices[guess]) if 0 < cost < math.inf else None
    return cost, guess, left, solver.work


def tree(prices: Numbers, free_hit: bool, lo: int, hi: int, is_mirrored: bool) -> Guesses:
    """The tree for a narrow range. If mirrored, the range and the guesses count from the far end."""
    solver = _solver(prices, free_hit, math.inf)
    n = len(prices)
    if is_mirrored:
        return grow(lo, hi, lambda lo, hi: n - 1 - solver.best(n - hi, n - lo)[1])
    return grow(lo, hi, lambda lo, hi: solver.best(lo, hi)[1])
