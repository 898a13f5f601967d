"""Sweeps: one tree, whose guesses only rise, decides a budget where neither price falls.

A *visit* gives a node a floor, an end `hi` and a budget. It returns a real tree for some [lo, hi), with that
tree's cost. No tree within the budget reaches below `lo`, unless `lo` is the floor.
"""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from costsearch._kernels.python._topdown_extremes import Prices
from costsearch._kernels.python._topdown_flat import Flat, Rules
from costsearch._kernels.python._topdown_work import Call, Work, run

_START_PRECISION = 64  # a start is found to within this share of its range
_LINKS_PER_STEP = 64


class _Tree(NamedTuple):
    lo: int
    cost: int


@dataclass(slots=True)
class _Node:
    cost: int | None = None  # of the tree that its last visit found
    hi: int = 0  # where that tree ends
    start: int | None = None
    guess: int = 0
    sides: int | None = None  # the place of its higher side, which its lower side follows


class Sweeper:
    """Falling prices are read in a mirror, where position k is candidate -k and the answers change places."""

    def __init__(self, prices: Prices, rules: Rules, work: Work) -> None:
        self._prices = prices
        self._unmirrored_rules = rules
        self._work = work
        self._nodes: list[_Node] = []

    def aim(self, lo: int, hi: int, is_mirrored: bool) -> None:
        """Starts afresh on a range."""
        self._is_mirrored = is_mirrored
        self._rules = self._unmirrored_rules.mirrored() if is_mirrored else self._unmirrored_rules
        self._lo = 1 - hi if is_mirrored else lo
        self._hi = 1 - lo if is_mirrored else hi
        self._work.hold(1 - len(self._nodes))
        self._nodes = [_Node()]
        self._winning_nodes = [_Node()]  # as the last budget that won left them

    def decide(self, budget: int) -> int:
        """The cost of a tree within the budget, or else one more than it. No less has won since `aim`."""
        while True:
            tree = run(self._visit(0, self._lo, self._hi, budget))
            if tree.lo > self._lo:
                self._work.hold(len(self._winning_nodes) - len(self._nodes))
                self._nodes = list(map(copy, self._winning_nodes))
                return budget + 1
            if tree.cost <= budget:
                self._winning_nodes = list(map(copy, self._nodes))
                return tree.cost

    @property
    def first_guess(self) -> int:
        guess = self._nodes[0].guess
        return -guess if self._is_mirrored else guess

    def _visit(self, place: int, floor: int, hi: int, budget: int) -> Call[_Tree]:
        node = self._nodes[place]
        if floor >= hi:
            return _Tree(hi, 0)
        if node.hi == hi and node.cost is not None and node.cost <= budget:
            return _Tree(floor, node.cost)
        self._work.spend(1)
        sure = self._widest(hi - 1, budget, hi - floor)
        floor = self._raised(floor, hi, budget, sure.width)
        if hi - floor == sure.width:
            tree = _Tree(floor, sure.cost)
        elif budget < self._failing(floor) + self._last_price(floor):
            tree = self._chain(floor, hi, budget)
            node.guess = tree.lo
        else:
            tree = yield from self._move_guess(node, floor, hi, budget)
        node.hi = hi
        node.cost = tree.cost
        return tree

    def _chain(self, floor: int, hi: int, budget: int) -> _Tree:
        """The widest tree in which nothing follows a fail, so that the candidates are tried in turn."""
        lo = hi - 1
        cost = self._last_price(lo)
        if cost > budget:
            return _Tree(hi, 0)
        while lo > floor and cost + self._passing(lo - 1) <= budget:
            lo -= 1
            cost += self._passing(lo)
        self._work.spend((hi - lo) // _LINKS_PER_STEP)
        return _Tree(lo, cost)

    def _move_guess(self, node: _Node, floor: int, hi: int, budget: int) -> Call[_Tree]:
        """Moves it once, to just below the reach of its higher side, and then visits its lower side."""
        if not self._has_valid_start(node, floor, hi, budget):
            self._restart(node, self._find_start(floor, hi, budget))
        assert node.sides is not None
        node.guess = max(node.guess, floor)
        higher: _Tree = yield self._visit(node.sides, node.guess + 1, hi, budget - self._passing(node.guess))

        guess = higher.lo - 1
        node.guess = guess
        cost = self._last_price(guess)
        if cost > budget:
            return _Tree(hi, 0)
        lower: _Tree = yield self._visit(node.sides + 1, floor, guess, budget - self._failing(guess))
        if higher.lo < hi:
            cost = max(cost, self._passing(guess) + higher.cost)
        if lower.lo < guess:
            cost = max(cost, self._failing(guess) + lower.cost)
        return _Tree(lower.lo, min(cost, budget + 1))  # any cost past the budget says the same

    def _raised(self, floor: int, hi: int, budget: int, sure_width: int) -> int:
        """The floor, past each start that would lose even if every price were that start's own."""
        width = 2 * sure_width + 1
        while width < hi - floor:
            most = self._widest(hi - width, budget, width).width
            if most < width:
                floor = hi - most
            width *= 2
        while hi - floor > sure_width:
            most = self._widest(floor, budget, hi - floor).width
            if most == hi - floor:
                break
            floor = hi - most
        return floor

    def _has_valid_start(self, node: _Node, floor: int, hi: int, budget: int) -> bool:
        if node.start is None:
            return False
        return node.start <= floor or self._can_rotate(floor, node.start - 1, hi, budget)

    def _can_rotate(self, floor: int, guess: int, hi: int, budget: int) -> bool:
        """Whether a winning tree with this first guess, or a lower, can be turned into one with a higher."""
        left = budget - self._failing(hi - 1)
        if guess >= hi - 1 or self._last_price(guess) > left:
            return False
        return self._widest(guess, left - self._failing(guess), guess - floor).width == guess - floor

    def _find_start(self, floor: int, hi: int, budget: int) -> int:
        """With half a price to spare, so that it stays valid while the budget falls."""
        cautious_budget = budget - self._failing(hi - 1) // 2
        start = floor
        stride = (hi - floor) // 2
        while stride > (hi - floor) // _START_PRECISION:
            if self._can_rotate(floor, start + stride - 1, hi, cautious_budget):
                start += stride
            stride //= 2
        return start

    def _restart(self, node: _Node, start: int) -> None:
        if node.sides is None:
            self._work.hold(2)
            node.sides = len(self._nodes)
            self._nodes += [_Node(), _Node()]
        node.start = start
        node.guess = start
        for side in self._nodes[node.sides : node.sides + 2]:
            side.start = None
            side.cost = None

    def _passing(self, k: int) -> int:
        price: int = self._prices.failing[-k] if self._is_mirrored else self._prices.passing[k]
        return price

    def _failing(self, k: int) -> int:
        price: int = self._prices.passing[-k] if self._is_mirrored else self._prices.failing[k]
        return price

    def _last_price(self, k: int) -> int:
        return self._rules.last_price(self._passing(k), self._failing(k))

    def _widest(self, k: int, budget: int, most: int) -> Flat:
        """If every guess had the prices of k."""
        return self._rules.widest(self._passing(k), self._failing(k), budget, most)
