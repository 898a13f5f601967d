"""Branch and bound: decides a budget for any prices, by asking the same of the sides of blocks of guesses.

An *answer* within the budget is the cost of a real tree. One past it is no more than the least cost.
"""

from dataclasses import dataclass
from itertools import chain
from math import inf
from typing import NamedTuple

from costsearch._kernels.python._topdown_extremes import Extremes, Prices
from costsearch._kernels.python._topdown_flat import Rules
from costsearch._kernels.python._topdown_sweeps import Sweeper
from costsearch._kernels.python._topdown_work import Call, Work, run

_STEPS_PER_BLOCK = 5
_FACTS_PER_STEP = 16


@dataclass(slots=True)
class _Fact:
    """Bounds on the cost of one range."""

    lo: int
    hi: int
    least: int = 0
    most: int | None = None

    def answer(self, lo: int, hi: int, budget: int) -> int | None:
        """A range costs no less than one that it holds."""
        if self.least > budget and lo <= self.lo and self.hi <= hi:
            return self.least
        if self.most is not None and self.most <= budget and self.lo <= lo and hi <= self.hi:
            return self.most
        return None


class _Bound(NamedTuple):
    """On the trees whose first guess is in some block. For a block of one it is an answer."""

    cost: int
    is_from_lower_side: bool


class Brancher:
    """Decides budgets for [lo, hi), each less than any that has won. A win leaves its first `guess`."""

    def __init__(self, prices: Prices, rules: Rules, span: range, work: Work) -> None:
        self.guess = 0
        self.extremes = prices.extremes(span.start, span.stop)
        self._prices = prices
        self._rules = rules
        self._span = span
        self._work = work
        self._sweeper = Sweeper(prices, rules, work)
        self._facts_by_lo: dict[int, dict[int, _Fact]] = {}
        self._facts_by_hi: dict[int, list[_Fact]] = {}
        if self.extremes.is_monotone:
            self._sweeper.aim(span.start, span.stop, is_mirrored=not self.extremes.never_falls)

    def decide(self, budget: int) -> int:
        extremes = self.extremes
        lo = self._span.start
        hi = self._span.stop
        answer = self._flat_answer(extremes, hi - lo, budget)
        if answer is not None:
            if answer <= budget:
                self.guess = lo + self._rules.lower_size(
                    extremes.most_passing, extremes.most_failing, answer, hi - lo
                )
            return answer
        if not extremes.is_monotone:
            return run(self._branch(lo, hi, extremes.cheapest, budget))
        answer = self._sweeper.decide(budget)
        if answer <= budget:
            self.guess = self._sweeper.first_guess
        return answer

    def _ask(self, lo: int, hi: int, extremes: Extremes, budget: int) -> Call[int]:
        answer = self._flat_answer(extremes, hi - lo, budget)
        if answer is None:
            answer = self._recall(lo, hi, budget)
        if answer is not None:
            return answer
        if not extremes.is_monotone:
            return (yield from self._branch(lo, hi, extremes.cheapest, budget))
        self._sweeper.aim(lo, hi, is_mirrored=not extremes.never_falls)
        answer = self._sweeper.decide(budget)
        self._remember(lo, hi, budget, answer)
        return answer

    def _branch(self, lo: int, hi: int, cheapest: int, budget: int) -> Call[int]:
        self._work.hold(1)
        answer = yield from self._try_blocks(lo, hi, cheapest, budget)
        self._remember(lo, hi, budget, answer)
        self._work.hold(-1)
        return answer

    def _try_blocks(self, lo: int, hi: int, cheapest: int, budget: int) -> Call[int]:
        """A block that its bound does not rule out is split about a *pivot*, which is tried alone."""
        waiting: list[range] = []
        block = _split(range(lo, hi), cheapest, waiting)
        is_pivot = True
        least_dropped = inf
        while True:
            bound: _Bound = yield from self._bound(lo, hi, block, budget)
            if bound.cost <= budget and len(block) == 1:
                if range(lo, hi) == self._span:
                    self.guess = block.start
                return bound.cost
            if bound.cost <= budget:
                block = _split(block, self._prices.extremes(block.start, block.stop).cheapest, waiting)
                is_pivot = True
                continue

            least_dropped = min(least_dropped, bound.cost)
            if is_pivot and bound.is_from_lower_side:  # a lower guess is the likelier cure, so it goes first
                waiting[-2:] = reversed(waiting[-2:])
            while waiting and not waiting[-1]:
                waiting.pop()
            if not waiting:
                return int(least_dropped)
            block = waiting.pop()
            is_pivot = False

    def _bound(self, lo: int, hi: int, block: range, budget: int) -> Call[_Bound]:
        """Each of its guesses pays at least its least prices, and leaves at least what lies outside it."""
        self._work.spend(_STEPS_PER_BLOCK)
        guesses = self._prices.extremes(block.start, block.stop)
        lower = self._prices.extremes(lo, block.start)
        higher = self._prices.extremes(block.stop, hi)
        # First the side that is quicker to decide, or else the one that is likelier to lose.
        if lower.is_monotone != higher.is_monotone:
            is_lower_first = lower.is_monotone
        else:
            is_lower_first = block.start - lo > hi - block.stop

        cost = self._rules.last_price(guesses.least_passing, guesses.least_failing)
        for is_lower in (is_lower_first, not is_lower_first):
            side = range(lo, block.start) if is_lower else range(block.stop, hi)
            price = guesses.least_failing if is_lower else guesses.least_passing
            if side:
                answer = yield self._ask(side.start, side.stop, lower if is_lower else higher, budget - price)
                cost = max(cost, price + answer)
            if cost > budget:
                break
        return _Bound(cost, is_lower)

    def _flat_answer(self, extremes: Extremes, width: int, budget: int) -> int | None:
        if self._rules.widest(extremes.least_passing, extremes.least_failing, budget, width).width < width:
            return max(0, budget + 1)
        sure = self._rules.widest(extremes.most_passing, extremes.most_failing, budget, width)
        return sure.cost if sure.width == width else None

    def _recall(self, lo: int, hi: int, budget: int) -> int | None:
        """From the newest fact that shares an end with it, and settles it."""
        with_this_lo = self._facts_by_lo.get(lo, {}).values()
        with_this_hi = self._facts_by_hi.get(hi, [])
        answer = None
        read = 0
        for fact in chain(reversed(with_this_lo), reversed(with_this_hi)):
            read += 1
            answer = fact.answer(lo, hi, budget)
            if answer is not None:
                break
        self._work.spend(read // _FACTS_PER_STEP)
        return answer

    def _remember(self, lo: int, hi: int, budget: int, answer: int) -> None:
        with_this_lo = self._facts_by_lo.setdefault(lo, {})
        if hi not in with_this_lo:
            self._work.hold(1)
            with_this_lo[hi] = _Fact(lo, hi)
            self._facts_by_hi.setdefault(hi, []).append(with_this_lo[hi])
        if answer > budget:
            with_this_lo[hi].least = answer
        else:
            with_this_lo[hi].most = answer


def _split(block: range, cheapest: int, waiting: list[range]) -> range:
    """Returns the pivot, as a block of one, and leaves the two other parts waiting.

    It is in the middle half: the cheapest guess, or else the roundest, which other ranges will choose too.
    """
    margin = len(block) // 4
    first = block.start + margin
    last = block.stop - 1 - margin
    pivot = cheapest
    if not first <= cheapest <= last:
        zeros = (first ^ last).bit_length() - 1
        pivot = last >> zeros << zeros
    waiting += [range(block.start, pivot), range(pivot + 1, block.stop)]
    return range(pivot, pivot + 1)
