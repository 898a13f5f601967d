"""Branch and bound: decides a budget for any prices, by asking the same of the sides of blocks of guesses.

An *answer* within the budget is the cost of a real tree. One past it is no more than the least cost.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf
from typing import Any, NamedTuple

from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._topdown_flat import Rules
from costsearch._kernels.python._topdown_sweeps import ROOT, Choice, Sweeper
from costsearch._kernels.python._work import Call, Work, run

_STEPS_PER_BLOCK = 10
_READS_PER_STEP = 4  # of corners or facts


class Extremes(NamedTuple):
    """Of the prices in a range."""

    least_passing: int = 0
    least_failing: int = 0
    most_passing: int = 0
    most_failing: int = 0
    corner: int | None = None  # the cheapest one inside the range
    never_falls: bool = True
    never_rises: bool = True

    @property
    def is_monotone(self) -> bool:
        return self.never_falls or self.never_rises


@dataclass(slots=True)
class _Fact:
    """Bounds on the cost of one range."""

    part: range
    least: int = 0
    most: Any = inf

    def answer(self, part: range, budget: int) -> int | None:
        """A range costs no less than one that it holds."""
        if self.least > budget and part.start <= self.part.start and self.part.stop <= part.stop:
            return self.least
        if self.most <= budget and self.part.start <= part.start and part.stop <= self.part.stop:
            return int(self.most)
        return None


class Brancher:
    def __init__(self, pricing: Pricing, corners: Sequence[int], work: Work) -> None:
        self._pricing = pricing
        self._corners = corners
        self._rules = Rules.of(pricing)
        self._work = work
        self._sweeper = Sweeper(pricing, work)
        self._facts_by_lo: dict[int, dict[int, _Fact]] = {}
        self._facts_by_hi: dict[int, list[_Fact]] = {}
        self._guess = 0  # the first of the last tree that `_branch` found

    def extremes(self, part: range) -> Extremes:
        """Neither price turns between two corners, so only those and the ends need be read."""
        if not part:
            return Extremes()
        first = bisect_right(self._corners, part[0])
        corners = self._corners[first : bisect_left(self._corners, part[-1])]
        self._work.spend(len(corners) // _READS_PER_STEP)
        passing = [self._pricing.passing[k] for k in (part[0], *corners, part[-1])]
        failing = [self._pricing.failing[k] for k in (part[0], *corners, part[-1])]
        return Extremes(
            min(passing),
            min(failing),
            max(passing),
            max(failing),
            min(corners, key=lambda k: self._pricing.passing[k] + self._pricing.failing[k], default=None),
            never_falls=passing == sorted(passing) and failing == sorted(failing),
            never_rises=passing[::-1] == sorted(passing) and failing[::-1] == sorted(failing),
        )

    def ask(self, part: range, extremes: Extremes, budget: int) -> Call[int]:
        """The answer, from the first of the three layers that can give it."""
        width = len(part)
        if self._rules.widest(extremes.least_passing, extremes.least_failing, budget, width).width < width:
            return max(0, budget + 1)
        sure = self._rules.widest(extremes.most_passing, extremes.most_failing, budget, width)
        answer = sure.cost if sure.width == width else self._recall(part, budget)
        if answer is not None:
            return answer
        if not extremes.is_monotone:
            return (yield from self._branch(part, extremes.corner, budget))
        answer = self._sweeper.decide(part.start, part.stop, not extremes.never_falls, budget)
        self._remember(part, budget, answer)
        return answer

    def choose(self, part: range, budget: int, node: int | None) -> Choice:
        """The first guess of a tree within a budget that wins. `node` is from the parent's choice."""
        extremes = self.extremes(part)
        prices = extremes.most_passing, extremes.most_failing
        sure = self._rules.widest(*prices, budget, len(part))
        if sure.width == len(part):
            return Choice(part.start + self._rules.lower_size(*prices, sure.cost, len(part)))
        if not extremes.is_monotone:
            run(self._branch(part, extremes.corner, budget))
            return Choice(self._guess)
        if node is None:
            self._sweeper.decide(part.start, part.stop, not extremes.never_falls, budget)
            node = ROOT
        return self._sweeper.choice_at(node, part.start, part.stop)

    def _branch(self, part: range, corner: int | None, budget: int) -> Call[int]:
        self._work.hold(1)
        answer = yield from self._try_blocks(part, corner, budget)
        self._remember(part, budget, answer)
        self._work.hold(-1)
        return answer

    def _try_blocks(self, part: range, corner: int | None, budget: int) -> Call[int]:
        """A block that its bound does not rule out is split about a *pivot*, which is tried alone."""
        if corner is not None:  # if it would lose as a free guess, then one side alone is too dear
            bound = yield from self._bound(part, range(corner, corner + 1), Extremes(), budget)
            if bound > budget:
                return bound
        waiting = _split(part, corner)
        while waiting:
            block = waiting.pop()
            guesses = self.extremes(block)
            bound = yield from self._bound(part, block, guesses, budget)
            if bound <= budget and len(block) == 1:
                self._guess = block.start
                return bound
            if bound <= budget:
                waiting += _split(block, guesses.corner)
        return budget + 1

    def _bound(self, part: range, block: range, guesses: Extremes, budget: int) -> Call[int]:
        """Each of its guesses pays at least its least prices, and leaves at least what lies outside it."""
        self._work.spend(_STEPS_PER_BLOCK)
        lower_side = range(part.start, block.start)
        higher_side = range(block.stop, part.stop)
        lower = self.extremes(lower_side)
        higher = self.extremes(higher_side)
        # First the side that is quicker to decide, or else the one that is likelier to lose.
        if lower.is_monotone != higher.is_monotone:
            is_lower_first = lower.is_monotone
        else:
            is_lower_first = len(lower_side) > len(higher_side)

        cost = self._rules.last_price(guesses.least_passing, guesses.least_failing)
        for is_lower in (is_lower_first, not is_lower_first):
            side = lower_side if is_lower else higher_side
            price = guesses.least_failing if is_lower else guesses.least_passing
            if side:
                answer = yield self.ask(side, lower if is_lower else higher, budget - price)
                cost = max(cost, price + answer)
            if cost > budget:
                break
        return cost

    def _recall(self, part: range, budget: int) -> int | None:
        """From the newest fact that shares an end with it, and settles it."""
        with_this_lo = self._facts_by_lo.get(part.start, {}).values()
        with_this_hi = self._facts_by_hi.get(part.stop, [])
        answer = None
        read = 0
        for fact in chain(reversed(with_this_lo), reversed(with_this_hi)):
            read += 1
            answer = fact.answer(part, budget)
            if answer is not None:
                break
        self._work.spend(read // _READS_PER_STEP)
        return answer

    def _remember(self, part: range, budget: int, answer: int) -> None:
        with_this_lo = self._facts_by_lo.setdefault(part.start, {})
        if part.stop not in with_this_lo:
            self._work.hold(1)
            with_this_lo[part.stop] = _Fact(part)
            self._facts_by_hi.setdefault(part.stop, []).append(with_this_lo[part.stop])
        fact = with_this_lo[part.stop]
        if answer > budget:
            fact.least = max(fact.least, answer)
        else:
            fact.most = min(fact.most, answer)


def _split(block: range, corner: int | None) -> list[range]:
    """Its parts, for a stack: the pivot comes off it first."""
    pivot = _roundest(block) if corner is None else corner
    parts = range(block.start, pivot), range(pivot + 1, block.stop), range(pivot, pivot + 1)
    return [part for part in parts if part]


def _roundest(block: range) -> int:
    """The position in its middle half with the most trailing zeros, which other ranges will choose too."""
    margin = len(block) // 4
    last = block[-1] - margin
    zeros = (((block.start + margin) ^ last) | 1).bit_length() - 1
    return last >> zeros << zeros
