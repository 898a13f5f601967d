"""Sweeps: one tree, whose guesses only rise, decides a budget where neither price falls.

A *visit* gives a node a floor, an end `hi` and a budget. It returns a real tree for some [lo, hi), with that
tree's cost. No tree within the budget reaches below `lo`, unless `lo` is the floor.
"""

from copy import copy
from dataclasses import dataclass
from enum import Enum
from math import inf
from typing import NamedTuple

from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._topdown_flat import Flat, Rules
from costsearch._kernels.python._work import Call, Work, run

_START_PRECISION = 64  # a start is found to within this share of its range
_GUESSES_PER_STEP = 8  # of a chain
ROOT = 0  # its place among the nodes


class Choice(NamedTuple):
    """A guess, and the places of the nodes that hold the trees of its sides, if any do."""

    guess: int
    lower: int | None = None
    higher: int | None = None


class _Shape(Enum):
    SPLIT = "at its guess, with a node for each side"
    UPWARD = "a chain: the candidates in turn, until one fails"
    DOWNWARD = "a chain from the top, until one passes"


class _Tree(NamedTuple):
    lo: int
    cost: int


@dataclass(slots=True)
class _Node:
    cost: int | None = None  # of the tree that its last visit found
    hi: int = 0  # where that tree ends
    start: int | None = None
    guess: int = 0
    sides: int = 0  # the place of its higher side, which its lower side follows; 0 until it has any
    shape: _Shape = _Shape.SPLIT


class Sweeper:
    """Falling prices are read in a mirror, where position k is candidate -k and the answers change places."""

    def __init__(self, pricing: Pricing, work: Work) -> None:
        self._pricing = pricing
        self._work = work
        self._nodes: list[_Node] = []
        self._ends = (0, 0)
        self._winning_budget = inf  # the last that won
        self._winning_nodes: list[_Node] = []  # as that budget left them

    def decide(self, lo: int, hi: int, is_mirrored: bool, budget: int) -> int:
        """The cost of a tree within the budget, or else one more than the budget."""
        if is_mirrored:
            lo, hi = 1 - hi, 1 - lo
        if (lo, hi) != self._ends or budget > self._winning_budget:
            self._aim(lo, hi, is_mirrored)
        while True:
            tree = run(self._visit(ROOT, lo, hi, budget))
            self._work.spend(1)
            if tree.lo > lo:
                self._work.hold(len(self._winning_nodes) - len(self._nodes))
                self._nodes = list(map(copy, self._winning_nodes))
                return budget + 1
            if tree.cost <= budget:
                self._winning_budget = budget
                self._winning_nodes = list(map(copy, self._nodes))
                return tree.cost

    def choice_at(self, place: int, lo: int, hi: int) -> Choice:
        """Reads the tree that won, at a node whose range no flat bound wins."""
        if self._is_mirrored:
            lo, hi = 1 - hi, 1 - lo
        node = self._nodes[place]
        while node.shape is _Shape.SPLIT and node.guess < lo:  # its tree reaches further than is needed
            place = node.sides
            node = self._nodes[place]
        if node.shape is _Shape.SPLIT:
            choice = Choice(node.guess, node.sides + 1, node.sides)
        else:
            choice = Choice(lo if node.shape is _Shape.UPWARD else hi - 1, place, place)
        return Choice(-choice.guess, choice.higher, choice.lower) if self._is_mirrored else choice

    def _aim(self, lo: int, hi: int, is_mirrored: bool) -> None:
        """Starts afresh on a range."""
        rules = Rules.of(self._pricing)
        self._rules = rules.mirrored() if is_mirrored else rules
        self._is_mirrored = is_mirrored
        self._ends = lo, hi
        self._winning_budget = inf
        self._work.hold(1 - len(self._nodes))
        self._nodes = [_Node()]
        self._winning_nodes = [_Node()]

    def _visit(self, place: int, floor: int, hi: int, budget: int) -> Call[_Tree]:
        node = self._nodes[place]
        if floor >= hi:
            return _Tree(hi, 0)
        if node.hi == hi and node.cost is not None and node.cost <= budget:
            return _Tree(floor, node.cost)
        self._work.spend(1)
        sure = self._widest(hi - 1, budget, hi - floor)
        floor = self._raise_floor(floor, hi, budget, sure.width)
        if hi - floor == sure.width:
            tree = _Tree(floor, sure.cost)
        else:
            node.shape = self._shape_for(floor, budget)
            if node.shape is _Shape.SPLIT:
                tree = yield from self._move_guess(node, floor, hi, budget)
            else:
                chain = self._upward_chain if node.shape is _Shape.UPWARD else self._downward_chain
                tree = chain(floor, hi, budget)
                self._work.spend((hi - tree.lo) // _GUESSES_PER_STEP)
        node.hi = hi
        node.cost = tree.cost
        return tree

    def _shape_for(self, floor: int, budget: int) -> _Shape:
        """A chain, if the budget cannot pay for any guess after a fail, or for any after a pass."""
        left = budget - self._last_price(floor)
        if left < self._failing(floor):
            return _Shape.UPWARD
        return _Shape.DOWNWARD if left < self._passing(floor) else _Shape.SPLIT

    def _upward_chain(self, floor: int, hi: int, budget: int) -> _Tree:
        tree = _Tree(hi, 0)
        cost = self._last_price(hi - 1)
        while cost <= budget:
            tree = _Tree(tree.lo - 1, cost)
            if tree.lo == floor:
                break
            cost += self._passing(tree.lo - 1)
        return tree

    def _downward_chain(self, floor: int, hi: int, budget: int) -> _Tree:
        tree = _Tree(hi, 0)
        paid = 0
        while tree.lo > floor and paid + self._last_price(tree.lo - 1) <= budget:
            guess = tree.lo - 1
            tree = _Tree(guess, max(tree.cost, paid + self._last_price(guess)))
            paid += self._failing(guess)
        return tree

    def _move_guess(self, node: _Node, floor: int, hi: int, budget: int) -> Call[_Tree]:
        """Moves it once, to just below the reach of its higher side, and then visits its lower side."""
        if not self._has_valid_start(node, floor, hi, budget):
            self._restart(node, self._find_start(floor, hi, budget))
        node.guess = self._raise_guess(max(node.guess, floor), hi, budget)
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

    def _raise_floor(self, floor: int, hi: int, budget: int, sure_width: int) -> int:
        """The floor, past each lo that would lose even if every price were its own."""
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

    def _raise_guess(self, guess: int, hi: int, budget: int) -> int:
        """The guess, past each whose higher side would lose even at the least of its prices."""
        while guess < hi - 1:
            most = self._widest(guess + 1, budget - self._passing(guess), hi - guess - 1).width
            if most == hi - guess - 1:
                break
            guess = hi - most - 1
        return guess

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
        if not node.sides:
            self._work.hold(2)
            node.sides = len(self._nodes)
            self._nodes += [_Node(), _Node()]
        node.start = start
        node.guess = start
        for side in self._nodes[node.sides : node.sides + 2]:
            side.start = None
            side.cost = None

    def _passing(self, k: int) -> int:
        price: int = self._pricing.failing[-k] if self._is_mirrored else self._pricing.passing[k]
        return price

    def _failing(self, k: int) -> int:
        price: int = self._pricing.passing[-k] if self._is_mirrored else self._pricing.failing[k]
        return price

    def _last_price(self, k: int) -> int:
        return self._rules.last_price(self._passing(k), self._failing(k))

    def _widest(self, k: int, budget: int, most: int) -> Flat:
        """If every guess had the prices of k."""
        self._work.spend(1)
        return self._rules.widest(self._passing(k), self._failing(k), budget, most)
