"""The least expected cost by the recurrence, from the top down, trying only the guesses that could be best.

Put a guess j on top of a tree whose root is k. Every outcome now pays for j, and those on the far side of j
no longer pay for k. If that is a saving, k is not the best guess. Among irregular prices about three guesses
of a range *survive*, whatever its size, so few ranges are ever met. docs/methods/sparse.md has the proof.
"""

from itertools import accumulate
from math import inf
from typing import NamedTuple

from costsearch._kernels._buffers import Guesses, OverMemoryLimit, Report
from costsearch._kernels.pricing import WeightedPricing
from costsearch._kernels.python._trees import grow, middle, rank_from_middle

_SLACK = 1 + 2.0**-40  # a tie on paper survives its rounding
# Work is counted in candidates scanned.
_WORK_PER_SURVIVOR = 10
_WORK_BETWEEN_REPORTS = 10**5
_BYTES_PER_RANGE = 300
_BYTES_PER_SURVIVOR = 150


class _Survivor(NamedTuple):
    guess: int
    charge: float  # what the range's outcomes pay for it, times their weights


def solve(
    pricing: WeightedPricing, most_work: int, most_survivors: int, most_memory: int, report: Report
) -> Guesses | None:
    """The optimal tree, or None past `most_work` in all or `most_survivors` in one range.

    Both twins count the same work, but each its own memory, and raise OverMemoryLimit at `most_memory` bytes.
    """
    n = len(pricing.passing)
    known = _Known(pricing)
    waiting = [(0, n)] if n > 1 else []  # a range stays here until both sides of each survivor are known
    survivors_of: dict[tuple[int, int], list[_Survivor]] = {}
    held = 0
    work = 0
    next_report = _WORK_BETWEEN_REPORTS
    while waiting:
        lo, hi = waiting[-1]
        if (lo, hi) in survivors_of:
            survivors = survivors_of.pop(waiting.pop())
            held -= len(survivors)
            known.settle(lo, hi, survivors)
            continue
        if known.has(lo, hi):
            waiting.pop()
            continue

        survivors = _survivors(pricing, lo, hi)
        survivors_of[lo, hi] = survivors
        for guess, _ in survivors:
            waiting += [side for side in ((guess + 1, hi), (lo, guess)) if not known.has(*side)]
        held += len(survivors)
        work += hi - lo + _WORK_PER_SURVIVOR * len(survivors)
        if work > most_work or len(survivors) > most_survivors:
            return None
        if _BYTES_PER_RANGE * len(known) + _BYTES_PER_SURVIVOR * held > most_memory:
            raise OverMemoryLimit
        if report and work > next_report:
            next_report = work + _WORK_BETWEEN_REPORTS
            report(lo / n)
    return grow(0, n, known.guess)


def _survivors(pricing: WeightedPricing, lo: int, hi: int) -> list[_Survivor]:
    """From the last to the first. There are none if the range has no weight."""
    weights = pricing.weights
    end = hi + 1 if pricing.open_ended else hi
    above = list(accumulate(reversed(weights[lo:end]), initial=0.0))[::-1]  # from each outcome on
    if above[0] == 0:
        return []

    # A guess is beaten by an earlier one if its failing price is over the limit.
    unbeaten = []
    limit = inf
    below = 0.0
    for guess in range(lo, hi):
        charge = pricing.lower_charge(guess, below) + pricing.passing[guess] * above[guess + 1 - lo]
        below += weights[guess]
        if pricing.failing[guess] <= limit:
            unbeaten.append(_Survivor(guess, charge))
            limit = _lowered(limit, charge, spared=below)

    # And by a later one if its passing price is. In a game the later one's own outcome is spared too.
    survivors = []
    limit = inf
    for guess, charge in reversed(unbeaten):
        if pricing.passing[guess] <= limit:
            survivors.append(_Survivor(guess, charge))
            first_spared = guess + 1 if pricing.open_ended else guess
            limit = _lowered(limit, charge, spared=above[first_spared - lo])
    return survivors


def _lowered(limit: float, charge: float, spared: float) -> float:
    """The limit, given a guess that costs `charge` and spares this weight from paying another."""
    return min(limit, charge / spared * _SLACK) if spared > 0 else limit


class _Known:
    """The least weighted cost and the guess of each range of two or more that has been solved."""

    def __init__(self, pricing: WeightedPricing) -> None:
        self._pricing = pricing
        self._best: dict[tuple[int, int], tuple[float, int]] = {}

    def __len__(self) -> int:
        return len(self._best)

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
            for guess, charge in survivors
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
