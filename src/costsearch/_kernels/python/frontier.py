"""The least worst cost by way of the maximal ranges alone. docs/methods/frontier.md has the proof.

A range here is (start, end): the candidates start..end, without end. Guess k joins a range that holds
(.., k) to one that holds (k + 1, ..). Ranges are found in order of cost, as in Dijkstra's algorithm.

With one price, each block of candidates is solved first, alone, which keeps the compiled twin in the
cache. A last search then finds only the ranges that cross from one block into another.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator
from heapq import heappop, heappush
from typing import Any

from costsearch._kernels._buffers import Guesses, Numbers, OverMemoryLimit, Report, bytes_of
from costsearch._kernels.python._trees import grow

_OPEN = -1  # the missing end of a one-sided offer, or the guess of a range that is on record already
_BYTES_PER_CANDIDATE, _BYTES_PER_RANGE, _BYTES_PER_OFFER = 120, 20, 200

_Offer = tuple[int, int, int]  # start, end, guess


class _Positions:
    """A set of positions that finds neighbours at C speed."""

    def __init__(self, members: range, n: int) -> None:
        self.flags = bytearray(n + 1)
        self.flags[members.start : members.stop] = b"\1" * len(members)

    def at_or_before(self, position: int) -> int:
        return self.flags.rfind(1, 0, position + 1)

    def at_or_after(self, position: int) -> int:
        """One past the last position if there is none."""
        found = self.flags.find(1, position)
        return len(self.flags) if found < 0 else found


class _Frontier:
    """The ranges that are maximal at the present budget. None holds another, so they sort by either end."""

    def __init__(self, passing: Numbers, failing: Numbers, one_price: bool, free_hit: bool) -> None:
        self.passing, self.failing, self.one_price = passing, failing, one_price
        n = self.n = len(passing)
        free = self.free_size = 1 if free_hit else 0  # the candidates in a range that costs nothing
        self.starts, self.ends = _Positions(range(n + 1 - free), n), _Positions(range(free, n + 1), n)
        self.end_of = array("i", range(free, n + 1 + free))
        self.start_of = array("i", range(-free, n + 1 - free))
        self.covered_from, self.covered_to = array("i", [_OPEN]) * n, array("i", [_OPEN]) * n
        self.previous, self.next = self._skips()
        self.block_bits = 0  # when set, only offers that cross from one block into another are made
        self.near, self.far = 1 + free, n - 1 - free
        self.offers: dict[Any, list[_Offer]] = {}
        self.budgets: list[Any] = []
        self.waiting = self.work = 0

    def beats(self, rival: int, guess: int) -> bool:
        """Whether `rival` is no dearer in either price.

        An exact tie goes to the rounder position, so that a few skips cross any run of equal prices.
        """
        passing, failing = self.passing, self.failing
        wins_tie = (rival & -rival, rival) > (guess & -guess, guess)
        return bool(
            passing[rival] <= passing[guess]
            and failing[rival] <= failing[guess]
            and (wins_tie or passing[rival] < passing[guess] or failing[rival] < failing[guess])
        )

    def _skips(self) -> tuple["array[int]", "array[int]"]:
        """For each guess, the nearest one on each side that it does not beat."""
        n = self.n
        previous, following = array("i", range(-1, n - 1)), array("i", range(1, n + 1))
        for skips, order in ((previous, range(n)), (following, reversed(range(n)))):
            for guess in order:
                while 0 <= skips[guess] < n and self.beats(guess, skips[guess]):
                    skips[guess] = skips[skips[guess]]
        return previous, following

    def offer(self, budget: Any, start: int, end: int, guess: int) -> None:
        if self.block_bits and guess != _OPEN and start >> self.block_bits == (end - 1) >> self.block_bits:
            return
        if budget not in self.offers:
            self.offers[budget] = []
            heappush(self.budgets, budget)
        self.offers[budget].append((start, end, guess))
        self.waiting += 1

    def next_round(self) -> tuple[Any, list[_Offer]]:
        """Takes the cheapest offers in order of arrival. Returns those that are maximal afterwards."""
        budget = heappop(self.budgets)
        offers = self.offers.pop(budget)
        self.waiting -= len(offers)
        taken = []
        for start, end, guess in offers:
            if not self.one_price:
                start = self.covered_from[guess] = self.covered_from[guess] if start == _OPEN else start
                end = self.covered_to[guess] = self.covered_to[guess] if end == _OPEN else end
            if _OPEN not in (start, end) and self.insert(start, end):
                taken.append((start, end, guess))
        return budget, [new for new in taken if self.starts.flags[new[0]] and self.end_of[new[0]] == new[1]]

    def insert(self, start: int, end: int) -> bool:
        """Adds a range and removes those that it holds, unless one holds it."""
        if self.end_of[self.starts.at_or_before(start)] >= end:
            return False
        while (inner := self.starts.at_or_after(start)) <= end and self.end_of[inner] <= end:
            self.starts.flags[inner] = self.ends.flags[self.end_of[inner]] = 0
        self.starts.flags[start] = self.ends.flags[end] = 1
        self.end_of[start], self.start_of[end] = end, start
        return True

    def announce(self, budget: Any, start: int, end: int, fresh: Container[int]) -> None:
        """Makes the offers that a new range allows. `fresh` has the starts of this round's new ranges."""
        # It is the best lower side for guesses past its predecessor's end, and the best higher side
        # for those before its successor's start.
        previous_end, next_start = self.ends.at_or_before(end - 1), self.starts.at_or_after(start + 1)
        self.work += 1
        if not self.one_price:
            for guess in self.unbeaten(min(end, self.n - 1), max(previous_end + 1, start), self.previous):
                self.offer(budget + self.failing[guess], start, _OPEN, guess)
            for guess in self.unbeaten(max(start - 1, 0), min(next_start - 2, end - 1), self.next):
                self.offer(budget + self.passing[guess], _OPEN, end, guess)
            return
        # With one price both sides are ready together, so two ranges are joined at once, through the
        # cheapest guess that they share.
        guess = end if end < self.n else -1
        while guess > previous_end and guess >= next_start - 1:
            self.work += 1
            partner = self.starts.at_or_before(guess + 1)
            if self.previous[guess] + 1 < partner:
                self.offer(budget + self.passing[guess], start, self.end_of[partner], guess)
            guess = self.previous[guess]
        guess = start - 1 if start > 0 else self.n
        while guess <= previous_end and guess < next_start - 1:
            self.work += 1
            partner = self.ends.at_or_after(guess)
            if self.next[guess] > min(partner, self.n - 1) and self.start_of[partner] not in fresh:
                self.offer(budget + self.passing[guess], self.start_of[partner], end, guess)
            guess = self.next[guess]

    def unbeaten(self, guess: int, last: int, skips: "array[int]") -> Iterator[int]:
        """The guesses from `guess` to `last`, less some that an earlier one of them beats."""
        step = -1 if skips is self.previous else 1
        champion = guess
        while (last - guess) * step >= 0:
            self.work += 1
            if guess == champion or not self.beats(champion, guess):
                yield guess
                prices = self.passing[guess], self.failing[guess]
                if max(prices) <= max(self.passing[champion], self.failing[champion]):
                    champion = guess
            guess = skips[guess]

    def at_edges(self, new: list[_Offer]) -> Iterator[tuple[int, int]]:
        """The ranges that have just come within one guess of the first range, or of the last."""
        yield from ((start, end) for start, end, _ in new if start <= self.near or end >= self.far)
        while self.near <= self.end_of[0] and self.near < self.n:
            self.near += 1
            if self.starts.flags[self.near]:
                yield self.near, self.end_of[self.near]
        while self.far >= self.start_of[self.n] and self.far > 0:
            self.far -= 1
            if self.ends.flags[self.far]:
                yield self.start_of[self.far], self.far

    def rounds(self) -> Iterator[tuple[Any, list[_Offer]]]:
        """Each budget with its new ranges, from the free ones until one range holds everything."""
        budget = 0 * self.passing[0]
        new = [(start, start + self.free_size, _OPEN) for start in range(self.n + 1 - self.free_size)]
        if self.block_bits:  # only those beside a block's edge can be part of a crossing range
            new = [free for free in new if (free[0] + 2) % (1 << self.block_bits) < 4]
        fresh: Container[int] = range(self.n + 1)
        while True:
            for start, end, _ in new:
                self.announce(budget, start, end, fresh)
            yield budget, new
            if self.end_of[0] == self.n:
                return
            budget, new = self.next_round()
            fresh = {start for start, _, _ in new}


def solve(  # noqa: C901, PLR0913
    passing: Numbers,
    failing: Numbers,
    one_price: bool,
    free_hit: bool,
    most_work: int,
    most_memory: int,
    report: Report,
    block_bits: int = 11,
) -> tuple[Any, Guesses] | None:
    """The least worst cost and its tree, or None after more than `most_work` steps.

    `one_price` says that the two buffers are equal, and `free_hit` needs it. Both twins count the same
    steps, but each counts its own memory, and raises OverMemoryLimit at `most_memory` bytes.
    """
    n = len(passing)
    ceiling = max(max(passing), max(failing)) * n.bit_length() or 1
    per_offer = _BYTES_PER_OFFER + (bytes_of(ceiling) if isinstance(passing, list) else 0)
    if _BYTES_PER_CANDIDATE * n + per_offer * n * (1 if one_price else 2) > most_memory:
        raise OverMemoryLimit
    whole, block = _Frontier(passing, failing, one_price, free_hit), 1 << block_bits
    bases = range(0, n, block) if one_price and n > block else range(0)
    whole.block_bits = block_bits if bases else 0
    found = array("i")  # start, end, guess of every maximal range, in the order found
    work = reported = 0

    for stage in [*bases, None]:
        if stage is None:
            frontier, base, done, share = whole, 0, 0.5 if bases else 0.0, 0.5 if bases else 1.0
        else:
            prices = passing[stage : stage + block]
            frontier, base = _Frontier(prices, prices, one_price, free_hit), stage
            done, share = base / n / 2, len(prices) / n / 2
        frontier.work, widest = work, 0
        for budget, new in frontier.rounds():
            for start, end, guess in new:
                if guess != _OPEN:
                    found.extend((base + start, base + end, base + guess))
                    widest = max(widest, end - start)
            if frontier is not whole and widest:
                for start, end in frontier.at_edges(new):
                    whole.offer(budget, base + start, base + end, _OPEN)
            work, waiting = frontier.work, frontier.waiting + whole.waiting * (frontier is not whole)
            if work > most_work and frontier.end_of[0] < frontier.n:
                return None
            held = _BYTES_PER_CANDIDATE * n + _BYTES_PER_RANGE * len(found) // 3 + per_offer * waiting
            if held > most_memory:
                raise OverMemoryLimit
            if report and work > reported + 5000:
                reported = work
                report(done + share * max(budget / ceiling, widest / frontier.n))
    return budget, _tree(n, found)


def _tree(n: int, found: "array[int]") -> Guesses:
    """A range's guess is that of the first found range to hold it."""
    starting_at = [array("i") for _ in range(n)]
    for index in range(0, len(found), 3):
        starting_at[found[index]].append(index)
    # Of the ranges that start early enough, those that no earlier one reaches past. Ends are negated
    # so that changes, which are mostly to short ranges, fall near the back of the lists.
    minus_ends: list[int] = []
    minus_indexes: list[int] = []
    admitted = 0

    def choose(lo: int, hi: int) -> int:
        nonlocal admitted
        while admitted <= lo:  # in preorder, lo never falls
            for index in starting_at[admitted]:
                minus_end = -found[index + 1]
                earlier = bisect_left(minus_indexes, -index)
                if earlier == len(minus_ends) or minus_ends[earlier] > minus_end:
                    outreached = slice(bisect_left(minus_ends, minus_end), earlier)
                    minus_ends[outreached], minus_indexes[outreached] = [minus_end], [-index]
            admitted += 1
        return found[2 - minus_indexes[bisect_right(minus_ends, -hi) - 1]]

    return grow(0, n, choose)
