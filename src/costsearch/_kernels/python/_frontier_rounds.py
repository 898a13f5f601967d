"""One search of the frontier method: it raises the budget, round by round, until one range holds everything.

Guess k joins a range that holds [.., k) to one that holds [k + 1, ..). A new range *offers* itself through
the guesses beside it, at the present budget plus their price.
"""

from array import array
from collections.abc import Container, Iterator
from heapq import heappop, heappush
from typing import Any

from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._maximal_ranges import MaximalRanges

OPEN = -1  # the missing end of a one-sided offer, or the guess of a range that is on record already
_EDGE_WIDTH = 2  # a free range can be part of a crossing one only if it starts this near a block's edge

Offer = tuple[int, int, int]  # start, end, guess


class Frontier:
    """With `block_bits`, only offers that cross from one block into another are made."""

    def __init__(self, pricing: Pricing, block_bits: int = 0) -> None:
        n = len(pricing.passing)
        self.n = n
        self.work = 0
        self.waiting = 0  # the offers not yet taken
        self._passing = pricing.passing
        self._failing = pricing.failing
        self._has_one_price = pricing.has_one_price
        self._block_bits = block_bits
        self._free_size = 1 if pricing.free_hit else 0  # the candidates in a range that costs nothing
        self._ranges = MaximalRanges(n, self._free_size)
        self._previous = self._skips(step=-1)
        self._next = self._skips(step=1)
        self._offers: dict[Any, list[Offer]] = {}
        self._budgets: list[Any] = []
        # With two prices: how far each side of a guess is paid for. A side that a game never pays is at once.
        self._covered_from = array("i", [OPEN]) * n if pricing.open_ended else array("i", range(n))
        self._covered_to = array("i", range(1, n + 1)) if pricing.free_hit else array("i", [OPEN]) * n
        # Ranges that start by `near`, or end from `far`, have been given by `at_edges`.
        self._near = 1 + self._free_size
        self._far = n - 1 - self._free_size

    @property
    def is_finished(self) -> bool:
        return self._ranges.end_of[0] == self.n

    def rounds(self) -> Iterator[tuple[Any, list[Offer]]]:
        """Each budget with its new ranges, beginning with the free ones."""
        budget = 0 * self._passing[0]
        starts = filter(self._may_cross, range(self.n + 1 - self._free_size))
        new = [(start, start + self._free_size, OPEN) for start in starts]
        fresh: Container[int] = range(self.n + 1)
        while True:
            for start, end, _ in new:
                self._announce(budget, start, end, fresh)
            yield budget, new
            if self.is_finished:
                return
            budget, new = self._next_round()
            fresh = {start for start, _, _ in new}

    def offer(self, budget: Any, start: int, end: int, guess: int) -> None:
        bits = self._block_bits
        if bits and guess != OPEN and start >> bits == (end - 1) >> bits:
            return  # it was found when its block was solved
        if budget not in self._offers:
            self._offers[budget] = []
            heappush(self._budgets, budget)
        self._offers[budget].append((start, end, guess))
        self.waiting += 1

    def at_edges(self, new: list[Offer]) -> Iterator[tuple[int, int]]:
        """The ranges that have just come within one guess of the first range, or of the last."""
        ranges = self._ranges
        for start, end, _ in new:
            if start <= self._near or end >= self._far:
                yield start, end
        while self._near <= ranges.end_of[0] and self._near < self.n:
            self._near += 1
            if ranges.starts.flags[self._near]:
                yield self._near, ranges.end_of[self._near]
        while self._far >= ranges.start_of[self.n] and self._far > 0:
            self._far -= 1
            if ranges.ends.flags[self._far]:
                yield ranges.start_of[self._far], self._far

    def _may_cross(self, start: int) -> bool:
        return not self._block_bits or (start + _EDGE_WIDTH) % (1 << self._block_bits) < 2 * _EDGE_WIDTH

    def _beats(self, rival: int, guess: int) -> bool:
        """Whether `rival` is no dearer in either price.

        An exact tie goes to the rounder position, so that a few skips cross any run of equal prices.
        """
        passing = self._passing
        failing = self._failing
        if passing[rival] > passing[guess] or failing[rival] > failing[guess]:
            return False
        if passing[rival] < passing[guess] or failing[rival] < failing[guess]:
            return True
        return (rival & -rival, rival) > (guess & -guess, guess)

    def _skips(self, step: int) -> "array[int]":
        """For each guess, the nearest one in that direction that it does not beat."""
        skips = array("i", range(step, self.n + step))
        for guess in range(self.n)[::-step]:
            while 0 <= skips[guess] < self.n and self._beats(guess, skips[guess]):
                skips[guess] = skips[skips[guess]]
        return skips

    def _next_round(self) -> tuple[Any, list[Offer]]:
        """Takes the cheapest offers in order of arrival. Returns those that are maximal afterwards."""
        budget = heappop(self._budgets)
        offers = self._offers.pop(budget)
        self.waiting -= len(offers)
        taken = []
        for offer in offers:
            start, end, guess = offer if self._has_one_price else self._completed(*offer)
            if OPEN not in (start, end) and self._ranges.insert(start, end):
                taken.append((start, end, guess))
        return budget, [offer for offer in taken if self._ranges.has(offer[0], offer[1])]

    def _completed(self, start: int, end: int, guess: int) -> Offer:
        """Notes the side that a one-sided offer covers, and fills in the other if that is known."""
        if end == OPEN:
            self._covered_from[guess] = start
        else:
            self._covered_to[guess] = end
        return self._covered_from[guess], self._covered_to[guess], guess

    def _announce(self, budget: Any, start: int, end: int, fresh: Container[int]) -> None:
        """Makes the offers that a new range allows. `fresh` has the starts of this round's new ranges.

        It is the best lower side for the guesses past its predecessor's end, and the best higher side for
        those before its successor's start.
        """
        self.work += 1
        previous_end = self._ranges.ends.at_or_before(end - 1)
        next_start = self._ranges.starts.at_or_after(start + 1)
        last_guess = self.n - 1
        if not self._has_one_price:
            for guess in self._unbeaten(min(end, last_guess), max(previous_end + 1, start), step=-1):
                self.offer(budget + self._failing[guess], start, OPEN, guess)
            for guess in self._unbeaten(max(start - 1, 0), min(next_start - 2, end - 1), step=1):
                self.offer(budget + self._passing[guess], OPEN, end, guess)
            return
        # With one price both sides are ready together, so two ranges are joined at once.
        if end <= last_guess:
            self._join_as_lower(budget, start, end, lowest=max(previous_end + 1, next_start - 1))
        if start > 0:
            self._join_as_higher(budget, start, end, min(previous_end, next_start - 2), fresh)

    def _join_as_lower(self, budget: Any, start: int, end: int, lowest: int) -> None:
        """To each partner, through the cheapest guess that they share."""
        ranges = self._ranges
        guess = end
        while guess >= lowest:
            self.work += 1
            partner = ranges.starts.at_or_before(guess + 1)
            if self._previous[guess] + 1 < partner:
                self.offer(budget + self._passing[guess], start, ranges.end_of[partner], guess)
            guess = self._previous[guess]

    def _join_as_higher(self, budget: Any, start: int, end: int, highest: int, fresh: Container[int]) -> None:
        """A fresh partner makes the same offer itself."""
        ranges = self._ranges
        guess = start - 1
        while guess <= highest:
            self.work += 1
            partner = ranges.ends.at_or_after(guess)
            if self._next[guess] > min(partner, self.n - 1) and ranges.start_of[partner] not in fresh:
                self.offer(budget + self._passing[guess], ranges.start_of[partner], end, guess)
            guess = self._next[guess]

    def _unbeaten(self, guess: int, last: int, step: int) -> Iterator[int]:
        """The guesses from `guess` to `last`, less some that an earlier one of them beats."""
        skips = self._next if step > 0 else self._previous
        champion = guess
        while (last - guess) * step >= 0:
            self.work += 1
            if guess == champion or not self._beats(champion, guess):
                yield guess
                if self._dearer_price(guess) <= self._dearer_price(champion):
                    champion = guess
            guess = skips[guess]

    def _dearer_price(self, guess: int) -> Any:
        return max(self._passing[guess], self._failing[guess])
