"""Flat prices, with or without a cap on fails, by counting. docs/methods/flat.md has the proof.

In the endless tree of guesses, a node's *depth* is the price of the path to it. The best tree for n
candidates takes the n shallowest nodes that the cap allows. It has the least worst cost, and with equal
weights the least expected cost too. Binomial coefficients count the nodes, so n may be of any size.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from costsearch._core.model import Model, finite
from costsearch._kernels import Guesses
from costsearch._solvers import shapes
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import MOST_LISTED, Chooser, Span, Split, split_at
from costsearch._solvers.heuristics import Midpoint


def attempt_worst(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if not model.is_flat:
        return None
    return Midpoint() if model.has_one_price and not model.is_capped else Shallowest()


def attempt_expected(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    return attempt_worst(model, limits, meter) if model.has_equal_weights else None


class Shallowest(Chooser):
    """The tree of the shallowest nodes. A span's hint is the last depth of its tree."""

    def __init__(self) -> None:
        self._last_depths: dict[_Tree, int] = {}  # a picture meets the same few subtrees again and again

    def rule(self, model: Model) -> str:
        return "capped" if model.is_capped else "shallowest"

    def split(self, model: Model, span: Span) -> Split:
        tree = _tree(model, span)
        last = _last_depth(tree) if span.hint is None else span.hint
        lower_size = tree.lower_size(last)
        return split_at(span, span.lo + lower_size, last - tree.fail_price, last - tree.pass_price)

    def worst_cost(self, model: Model, span: Span) -> float:
        if _is_summed(model, span.size):
            return shapes.worst_cost(self, model, span)
        tree = _tree(model, span)
        if tree not in self._last_depths:
            self._last_depths[tree] = _last_depth(tree)
        units = self._last_depths[tree]
        if model.open_ended:
            units += max(tree.pass_price, tree.fail_price)
        elif not model.free_hit:
            units += tree.pass_price
        if isinstance(model.zero, float):
            return _as_price(model, units)
        return units * _whole_prices(model.passing[0], model.failing[0]).multiplier

    def counted_mean(self, model: Model) -> float | None:
        if not model.has_equal_weights:
            return None
        if _is_summed(model, model.n):
            return shapes.mean_cost(self, model)
        tree = _tree(model, Span(0, model.n))
        units = tree.total_depth()
        if model.open_ended:  # each probe turns one outcome into two, which pay one price each
            return _as_price(model, units + model.n * (tree.pass_price + tree.fail_price), model.n + 1)
        if not model.free_hit:
            units += model.n * tree.pass_price
        return _as_price(model, units, model.n)

    def counted_height(self, model: Model) -> int:
        return _tree(model, Span(0, model.n)).height()

    def _subtree(self, model: Model, span: Span) -> Guesses:
        return shapes.guesses(self, model, span)


def _is_summed(model: Model, size: int) -> bool:
    """A sum of floats rounds at each step. A tree that JSON lists must have the figures of that list."""
    return isinstance(model.zero, float) and size <= MOST_LISTED


class _WholePrices(NamedTuple):
    """Two prices as the least integers in the same ratio, so that ties are exact.

    Each real price is its integer times `multiplier / divisor`.
    """

    passing: int
    failing: int
    multiplier: int
    divisor: int


@lru_cache(maxsize=16)  # it is asked at every guess
def _whole_prices(passing: float, failing: float) -> _WholePrices:
    pass_top, pass_bottom = passing.as_integer_ratio()
    fail_top, fail_bottom = failing.as_integer_ratio()
    whole_pass = pass_top * fail_bottom
    whole_fail = fail_top * pass_bottom
    common = math.gcd(whole_pass, whole_fail)
    if not common:  # both are free
        return _WholePrices(1, 1, 0, 1)
    return _WholePrices(whole_pass // common, whole_fail // common, common, pass_bottom * fail_bottom)


def _as_price(model: Model, units: int, shared_by: int = 1) -> float:
    """A total of whole prices as a real one, rounded once."""
    prices = _whole_prices(model.passing[0], model.failing[0])
    try:
        return units * prices.multiplier / (prices.divisor * shared_by)
    except OverflowError:
        return finite(math.inf)


class _Tree(NamedTuple):
    """The `size` shallowest nodes that have fewer than `fails` fails above them. Prices are integers.

    It may need only some of the nodes at its last depth. It takes those after a fail first, if `fail_first`.
    """

    pass_price: int
    fail_price: int
    size: int
    fails: int
    fail_first: bool

    def lower_size(self, last: int) -> int:
        """How many nodes follow a fail. The tree has every node above the depth `last`, and none below."""
        if self.fail_first:
            most_lower = self.nodes(last - self.fail_price, self.fails - 1)
            least_higher = self.nodes(last - 1 - self.pass_price, self.fails)
            return min(most_lower, self.size - 1 - least_higher)
        least_lower = self.nodes(last - 1 - self.fail_price, self.fails - 1)
        most_higher = self.nodes(last - self.pass_price, self.fails)
        return max(least_lower, self.size - 1 - most_higher)

    def total_depth(self) -> int:
        last = _last_depth(self)
        total = last * (self.size - self.nodes(last - 1, self.fails))
        for times, price, most_others, other_price in self._rows(last - 1, self.fails):
            total += math.comb(times + most_others + 1, times + 1) * times * price
            total += math.comb(times + most_others + 1, times + 2) * (times + 1) * other_price
        return total

    def height(self) -> int:
        """The guesses on the longest path, which has the cheaper answer as often as it can."""
        last = _last_depth(self)
        if self.fail_first and self.fail_price <= self.pass_price:
            fails = min(self.fails - 1, self._times(self.fail_price, within=last))
            return fails + self._times(self.pass_price, within=last - fails * self.fail_price) + 1
        # Of the nodes at one depth, that with only the cheaper answer above it is the last to be taken.
        if self.nodes(last, self.fails) > self.size:
            last = max(0, last - 1)
        return self._times(min(self.pass_price, self.fail_price), within=last) + 1

    def nodes(self, depth: int, fails: int) -> int:
        """How many nodes are no deeper than `depth`, and have fewer than `fails` fails above them."""
        return sum(
            math.comb(times + others + 1, times + 1) for times, _, others, _ in self._rows(depth, fails)
        )

    def _rows(self, depth: int, fails: int) -> Iterator[tuple[int, int, int, int]]:
        """Those nodes, grouped by whichever answer gives fewer rows. There are at most about 2 log n.

        A row says how many times its paths have that answer, and at what price; then the most times that
        they have the other answer, and its price.
        """
        if depth < 0:
            return
        most_fails = min(fails - 1, self._times(self.fail_price, within=depth))
        most_passes = self._times(self.pass_price, within=depth)
        if most_fails <= most_passes:
            for count in range(most_fails + 1):
                passes = self._times(self.pass_price, within=depth - count * self.fail_price)
                yield count, self.fail_price, passes, self.pass_price
        else:
            for count in range(most_passes + 1):
                affordable = self._times(self.fail_price, within=depth - count * self.pass_price)
                yield count, self.pass_price, min(most_fails, affordable), self.fail_price

    def _times(self, price: int, within: int) -> int:
        """How often a path can pay `price`. A free answer is limited by the size of the tree."""
        return within // price if price else self.size - 1


def _tree(model: Model, span: Span) -> _Tree:
    passing, failing, _, _ = _whole_prices(model.passing[0], model.failing[0])
    if model.max_fails is not None and model.is_capped:
        return _Tree(passing, failing, span.size, min(model.max_fails - span.fails, span.size), True)
    # The dearer side is the smaller, so filling it first keeps the guess near the middle.
    return _Tree(passing, failing, span.size, span.size, fail_first=failing >= passing)


def _last_depth(tree: _Tree) -> int:
    """The least depth that has enough nodes, by doubling and then by bisection."""
    too_shallow = -1
    enough = 0
    while tree.nodes(enough, tree.fails) < tree.size:
        too_shallow = enough
        enough = 2 * enough + 1
    while enough - too_shallow > 1:
        middle = (too_shallow + enough) // 2
        if tree.nodes(middle, tree.fails) < tree.size:
            too_shallow = middle
        else:
            enough = middle
    return enough
