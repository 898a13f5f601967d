"""The least expected cost by the recurrence, from the top down, trying only the guesses that could be best.

Put a guess j on top of a tree whose root is k. Every outcome now pays for j, and those on the far side of j
no longer pay for k. If that is a saving, k is not the best guess. Among irregular prices about three guesses
of a range *survive*, whatever its size, so few ranges are ever met. docs/methods/sparse.md has the proof.
"""

from functools import reduce
from itertools import accumulate, pairwise
from math import inf
from operator import add
from typing import NamedTuple

from costsearch._kernels._buffers import Guesses, OutOfSteps, Report
from costsearch._kernels.pricing import WeightedPricing
from costsearch._kernels.python._trees import grow, middle, rank_from_middle
from costsearch._kernels.python._work import Work

_BLOCK = 32  # a scan passes over this many guesses at once if none is cheap enough
_STEPS_PER_SURVIVOR = 10  # a step is a guess or a block that is scanned
_BYTES_PER_RANGE = 300
_BYTES_PER_SURVIVOR = 150


class _Survivor(NamedTuple):
    guess: int
    charge: float  # what the range's outcomes pay for it, times their weights
    spared_above: float  # the weight that it spares from passing an earlier guess


def solve(
    pricing: WeightedPricing, most_steps: int, most_survivors: int, most_memory: int, report: Report
) -> Guesses:
    """The optimal tree. Raises OutOfSteps past `most_steps` in all, or `most_survivors` in one range.

    Both twins count the same steps, but each its own memory, and raise OverMemoryLimit past `most_memory`.
    """
    n = len(pricing.passing)
    work = Work(most_steps, most_memory, report)
    scanner = _Scanner(pricing, work)
    known = _Known(pricing)
    waiting = [(0, n)] if n > 1 else []  # a range stays here until both sides of each survivor are known
    survivors_of: dict[tuple[int, int], list[_Survivor]] = {}
    while waiting:
        lo, hi = waiting[-1]
        if (lo, hi) in survivors_of:
            survivors = survivors_of.pop(waiting.pop())
            work.hold(_BYTES_PER_RANGE - _BYTES_PER_SURVIVOR * len(survivors))
            known.settle(lo, hi, survivors)
            continue
        if known.has(lo, hi):
            waiting.pop()
            continue

        work.fraction_done = lo / n
        survivors = scanner.survivors(lo, hi)
        if len(survivors) > most_survivors:
            raise OutOfSteps
        work.hold(_BYTES_PER_SURVIVOR * len(survivors))
        survivors_of[lo, hi] = survivors
        for guess, _, _ in survivors:
            waiting += [side for side in ((guess + 1, hi), (lo, guess)) if not known.has(*side)]
    return grow(0, n, known.guess)


class _Summary(NamedTuple):
    """Of a block."""

    weight: float
    least_passing: float
    least_failing: float
    least_dearer: float  # of a guess's two prices


class _Place(NamedTuple):
    """Of a piece within the range in hand."""

    below: float  # the weight before it
    after: float
    most_passing: float  # any guess of it that is dearer is beaten by a later block


class _Scanner:
    """Weights are only ever added, since a difference of two large sums could lose a small one."""

    def __init__(self, pricing: WeightedPricing, work: Work) -> None:
        self._work = work
        self._pricing = pricing
        self._slack = 1 + (len(pricing.passing) + 4096) * 2.0**-52  # a tie on paper survives its rounding
        starts = range(0, len(pricing.passing) - _BLOCK + 1, _BLOCK)
        self._blocks = [self._summary(range(start, start + _BLOCK)) for start in starts]

    def survivors(self, lo: int, hi: int) -> list[_Survivor]:
        """From the last to the first. There are none if the range has no weight."""
        survivors = []
        limit = inf  # a guess is beaten by a later one if its passing price is over this
        for each in reversed(self._unbeaten_by_earlier(lo, hi)):
            if self._pricing.passing[each.guess] <= limit:
                survivors.append(each)
                limit = self._lowered(limit, each.charge, each.spared_above)
        self._work.spend(_STEPS_PER_SURVIVOR * len(survivors))
        return survivors

    def _unbeaten_by_earlier(self, lo: int, hi: int) -> list[_Survivor]:
        pieces = _pieces(lo, hi)
        last_outcome = self._pricing.weights[hi] if self._pricing.open_ended else 0.0
        summaries = list(map(self._summary_of, pieces))
        weights = [summary.weight for summary in summaries]
        total, *above = list(accumulate(reversed(weights), initial=last_outcome))[::-1]
        self._work.spend(len(pieces))
        if total == 0:
            return []
        # Some guess of a block charges at most `least_dearer` a unit of weight, and spares all after it.
        ceilings = [inf]
        for summary, after in zip(summaries[:0:-1], above[:0:-1], strict=True):
            ceilings.append(self._lowered(ceilings[-1], summary.least_dearer * total, after))

        unbeaten: list[_Survivor] = []
        limit = inf  # a guess is beaten by an earlier one if its failing price is over this
        below = 0.0
        for piece, summary, after, most_passing in zip(
            pieces, summaries, above, reversed(ceilings), strict=True
        ):
            if summary.least_failing <= limit and summary.least_passing <= most_passing:
                limit = self._scan(piece, _Place(below, after, most_passing), limit, unbeaten)
            below += summary.weight
        return unbeaten

    def _scan(self, piece: range, where: _Place, limit: float, unbeaten: list[_Survivor]) -> float:
        """Returns the new limit."""
        pricing = self._pricing
        below, after, most_passing = where
        own_weights = pricing.weights[piece.start : piece.stop]
        above = list(accumulate(reversed(own_weights), initial=after))[::-1]  # from each outcome on
        for place, guess in enumerate(piece):
            if pricing.failing[guess] <= limit and pricing.passing[guess] <= most_passing:
                charge = pricing.lower_charge(guess, below) + pricing.passing[guess] * above[place + 1]
                # In a game a guess spares its own outcome too.
                unbeaten.append(_Survivor(guess, charge, above[place + 1 if pricing.open_ended else place]))
                limit = self._lowered(limit, charge, below + own_weights[place])
            below += own_weights[place]
        self._work.spend(len(piece))
        return limit

    def _lowered(self, limit: float, charge: float, spared: float) -> float:
        """The limit, given a guess that costs `charge` and spares this weight from paying another."""
        return min(limit, charge / spared * self._slack) if spared > 0 else limit

    def _summary_of(self, piece: range) -> _Summary:
        """Part of a block is always scanned, and beats nothing before that."""
        if len(piece) == _BLOCK:
            return self._blocks[piece.start // _BLOCK]
        return _Summary(self._sum(piece.start, piece.stop), 0, 0, inf)

    def _summary(self, block: range) -> _Summary:
        passing = self._pricing.passing[block.start : block.stop]
        failing = self._pricing.failing[block.start : block.stop]
        weight = self._sum(block.start, block.stop)
        return _Summary(weight, min(passing), min(failing), min(map(max, passing, failing)))

    def _sum(self, start: int, stop: int) -> float:
        total: float = reduce(add, self._pricing.weights[start:stop])  # sum() rounds otherwise, from 3.12
        return total


def _pieces(lo: int, hi: int) -> list[range]:
    """The range, cut where blocks start."""
    cuts = [lo, *range(lo - lo % _BLOCK + _BLOCK, hi, _BLOCK), hi]
    return [range(start, stop) for start, stop in pairwise(cuts)]


class _Known:
    """The least weighted cost and the guess of each range of two or more that has been solved."""

    def __init__(self, pricing: WeightedPricing) -> None:
        self._pricing = pricing
        self._best: dict[tuple[int, int], tuple[float, int]] = {}

    def has(self, lo: int, hi: int) -> bool:
        return hi - lo <= 1 or (lo, hi) in self._best

    def guess(self, lo: int, hi: int) -> int:
        """The parts of a range with no weight were never solved, and get binary search."""
        return self._best[lo, hi][1] if (lo, hi) in self._best else middle(lo, hi)

    def settle(self, lo: int, hi: int, survivors: list[_Survivor]) -> None:
        """Of equal guesses it takes the one nearest the middle."""
        options = [
            (
                self._cost(lo, guess) + self._cost(guess + 1, hi) + charge,
                rank_from_middle(lo, hi, guess),
                guess,
            )
            for guess, charge, _ in survivors
        ]
        cost, _, guess = min(options, default=(0.0, 0, middle(lo, hi)))
        self._best[lo, hi] = cost, guess

    def _cost(self, lo: int, hi: int) -> float:
        if hi - lo > 1:
            return self._best[lo, hi][0]
        if hi == lo:
            return 0.0
        pricing = self._pricing
        above = pricing.weights[hi] if pricing.open_ended else 0.0
        cost: float = pricing.lower_charge(lo, 0.0) + pricing.passing[lo] * above
        return cost
