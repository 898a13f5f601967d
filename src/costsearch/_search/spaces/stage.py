"""A stage: the line of candidates that the planner chooses from. It may be far too long to list."""

import heapq
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise

from costsearch._core.model import Column, Constant, Model, length
from costsearch._core.problem import Bisection, model_of
from costsearch._search.spaces.arithmetic import share

_WEIGHTS_PER_BLOCK = 256


class Ladder:
    """Rising integers, held as runs. An integer's *place* is how many come before it."""

    def __init__(self, runs: Iterable[range]) -> None:
        self.runs = [run for run in runs if run]
        self._starts = [run.start for run in self.runs]
        self._places = list(accumulate(map(length, self.runs), initial=0))
        self.size = self._places[-1]

    @classmethod
    def of(cls, rising: Iterable[int]) -> "Ladder":
        return cls(range(rung, rung + 1) for rung in rising)

    def __getitem__(self, place: int) -> int:
        index = bisect_right(self._places, place) - 1
        return self.runs[index][place - self._places[index]]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self.runs)

    def __contains__(self, rung: int) -> bool:
        return self.count_below(rung + 1) > self.count_below(rung)

    def count_below(self, limit: int) -> int:
        index = bisect_right(self._starts, limit) - 1
        if index < 0:
            return 0
        run = self.runs[index]
        return self._places[index] + length(range(run.start, min(limit, run.stop), run.step))

    def spanned(self, rising: Sequence[int]) -> range:
        """The indexes of the members of `rising` that lie from its first integer to its last."""
        return between(rising, self.runs[0][0], self.runs[-1][-1] + 1)

    def at(self, places: Iterable[range]) -> "Ladder":
        """The part at these runs of consecutive places."""
        return Ladder(
            self.runs[index][max(0, run.start - self._places[index]) : run.stop - self._places[index]]
            for run in places
            for index in range(
                bisect_right(self._places, run.start) - 1, bisect_right(self._places, run.stop - 1)
            )
        )


class Weights(ABC):
    """How likely each outcome of a stage is. Outcome i is that place i is the first late one."""

    @abstractmethod
    def total(self, start: int, stop: int) -> float: ...

    def each(self, start: int, stop: int) -> Iterable[float]:
        return (self.total(outcome, outcome + 1) for outcome in range(start, stop))

    def heaviest(self, start: int, stop: int, count: int) -> Iterable[int]:
        return range(start, stop)[:count]

    def cut(self, start: int, stop: int, weight: float) -> int:
        """The least outcome of [start, stop) where the total from `start` reaches `weight`; or the last."""
        lo = start
        hi = stop - 1
        while lo < hi:
            middle = (lo + hi) // 2
            lo, hi = (lo, middle) if self.total(start, middle + 1) >= weight else (middle + 1, hi)
        return lo


class EvenWeights(Weights):
    def total(self, start: int, stop: int) -> float:
        return stop - start

    def each(self, start: int, stop: int) -> Iterable[float]:
        return array("d", [1.0]) * (stop - start)

    def cut(self, start: int, stop: int, weight: float) -> int:
        return max(start, min(stop, start - int(-weight // 1)) - 1)


class ListedWeights(Weights):
    """Totals add up blocks: differences of running sums would lose small weights."""

    def __init__(self, each: Sequence[float]) -> None:
        self._each = each
        starts = range(0, len(each), _WEIGHTS_PER_BLOCK)
        self._blocks = [sum(each[start : start + _WEIGHTS_PER_BLOCK]) for start in starts]

    def total(self, start: int, stop: int) -> float:
        first = -(-start // _WEIGHTS_PER_BLOCK)
        last = stop // _WEIGHTS_PER_BLOCK
        if first >= last:
            return sum(self._each[start:stop])
        head, tail = (
            self._each[start : first * _WEIGHTS_PER_BLOCK],
            self._each[last * _WEIGHTS_PER_BLOCK : stop],
        )
        return sum(head) + sum(self._blocks[first:last]) + sum(tail)

    def each(self, start: int, stop: int) -> Iterable[float]:
        return self._each[start:stop]

    def heaviest(self, start: int, stop: int, count: int) -> Iterable[int]:
        return heapq.nlargest(count, range(start, stop), key=self._each.__getitem__)


@dataclass(frozen=True)
class Menu:
    """Some nodes, priced and weighted: what a solver is given."""

    nodes: Ladder
    early: Column  # the price of each if it turns out early
    late: Column
    weights: Column  # with one more at the end, for "none is late"

    def scaled(self, odds: Iterable[float] | None = None) -> "Menu":
        """With prices as floats of at most 1, which cannot overflow, and then divided by `odds`."""
        dearest = max(*self.early, *self.late) or 1
        divisors = [1.0] * self.nodes.size if odds is None else list(odds)
        early, late = (
            [share(price, dearest) / divisor for price, divisor in zip(prices, divisors, strict=True)]
            for prices in (self.early, self.late)
        )
        return replace(self, early=early, late=late)

    def model(self) -> Model:
        early, late = (
            prices.value if isinstance(prices, Constant) else prices for prices in (self.early, self.late)
        )
        priced = model_of(Bisection(range(self.nodes.size), early, fail_cost=late))
        return priced.replace(weights=self.weights[:-1], none_weight=self.weights[-1])


@dataclass(frozen=True)
class Stage:
    nodes: Ladder
    weights: Weights
    price: Callable[[Ladder], tuple[Column, Column]]  # of some of the nodes: if early, and if late
    is_whole: bool = True  # it holds every candidate that could teach something
    is_uneven: bool = False  # its heavier outcomes leave more to search, so weights matter to every objective
    is_priced_lazily: bool = False  # only the nodes that a plan looks at may be priced

    def places_of(self, nodes: Sequence[int]) -> list[int]:
        """Of those of these sorted nodes that are on it."""
        near = self.nodes.spanned(nodes)
        return [self.nodes.count_below(node) for node in nodes[near.start : near.stop] if node in self.nodes]

    def menu(self, places: Sequence[range]) -> Menu:
        """The nodes at these runs of places. An outcome that they cannot tell apart joins the next."""
        nodes = self.nodes.at(places)
        outcomes = self.nodes.size + 1
        if nodes.size == self.nodes.size and isinstance(self.weights, EvenWeights):
            return Menu(nodes, *self.price(nodes), Constant(1, outcomes))
        weights = array("d")
        start = 0
        for run in places:
            weights.append(self.weights.total(start, run.start + 1))
            weights.extend(self.weights.each(run.start + 1, run.stop))
            start = run.stop
        weights.append(self.weights.total(start, outcomes))
        return Menu(nodes, *self.price(nodes), weights)

    def sample(self, places: range, count: int, closed: Sequence[int]) -> list[int]:
        """Up to `count` of these places, none of them in the sorted `closed`, spread evenly by weight.

        Each is the cheapest of its slice, where prices can be read freely.
        """
        start = places.start
        stop = places.stop
        if stop - start <= count:
            return [place for run in open_runs(places, closed) for place in run]
        total = self.weights.total(start, stop + 1)
        weights, total = (self.weights, total) if total else (EvenWeights(), stop + 1 - start)
        # A slice runs between the places that are half a step to either side of its own.
        marks = [
            min(stop - 1, weights.cut(start, stop + 1, total * half / (2 * count + 2)))
            for half in range(1, 2 * count + 2)
        ]
        is_flat = self.is_priced_lazily or all(
            isinstance(prices, Constant) for prices in self.price(self.nodes.at([range(start, start + 1)]))
        )
        picks = set()
        for (first, last), middle in zip(pairwise(marks[::2]), marks[1::2], strict=True):
            if runs := open_runs(range(first, last + 1), closed):
                picks.add(_nearest(runs, middle) if is_flat else self._cheapest(runs, middle))
        return sorted(picks) or [run.start for run in open_runs(places, closed)[:count]]

    def _cheapest(self, runs: list[range], wanted: int) -> int:
        """Of the cheapest places, the one nearest to `wanted`."""
        early, late = self.price(self.nodes.at(runs))
        prices = early if early is late else list(map(max, early, late))
        least = min(prices)
        places = (place for place, price in zip(chain(*runs), prices, strict=True) if price == least)
        return min(places, key=lambda place: abs(place - wanted))


def _nearest(runs: list[range], wanted: int) -> int:
    places = (min(max(wanted, run.start), run.stop - 1) for run in runs)
    return min(places, key=lambda place: abs(place - wanted))


def between(rising: Sequence[int], start: int, stop: int) -> range:
    """The indexes of the members of `rising` that lie in [start, stop)."""
    return range(bisect_right(rising, start - 1), bisect_right(rising, stop - 1))


def open_runs(places: range, closed: Sequence[int]) -> list[range]:
    """`places` without those in the sorted `closed`."""
    inside = between(closed, places.start, places.stop)
    walls = [places.start - 1, *closed[inside.start : inside.stop], places.stop]
    return [range(left + 1, right) for left, right in pairwise(walls) if right - left > 1]


def singly(places: Iterable[int]) -> list[range]:
    return [range(place, place + 1) for place in places]
