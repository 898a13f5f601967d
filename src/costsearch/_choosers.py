"""A chooser says what to guess in a range. It is all that a method adds to a problem to make a strategy."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

from costsearch import _by_size, _kernels
from costsearch._errors import check_explicit
from costsearch._kernels import Guesses, Numbers
from costsearch._model import Model, finite, length


class Span(NamedTuple):
    """Positions lo..hi, without hi, and the place of their subtree in the whole tree's preorder."""

    lo: int
    hi: int
    place: int = 0


class Split(NamedTuple):
    guess: int
    lower: Span
    higher: Span


def _split(span: Span, guess: int) -> Split:
    lo, hi, place = span
    return Split(guess, Span(lo, guess, place + 1), Span(guess + 1, hi, place + 1 + guess - lo))


class Chooser(ABC):
    """Spans passed to a chooser are the whole range or come from its own `split`, and are not empty."""

    @abstractmethod
    def split(self, model: Model, span: Span) -> Split: ...

    def size_rule(self, model: Model) -> _by_size.LowerSize | None:
        """If a range's size alone decides its guess: from that size, the size of its lower side."""
        return None

    def guesses(self, model: Model, span: Span) -> Guesses:
        """The whole tree for `span`, in preorder."""
        check_explicit(span.hi - span.lo, "a walk over the whole tree", "follow single paths instead")
        return self._guesses(model, span)

    def worst_cost(self, model: Model, span: Span) -> float:
        guesses = self.guesses(model, span)
        pricing = model.pricing(model.typecode(model.dearest * model.n))
        return finite(_kernels.twins_for(pricing.passing).walk.worst_cost(guesses, pricing))

    def _guesses(self, model: Model, span: Span) -> Guesses:
        guesses, waiting = array("i"), [span]
        while waiting:
            guess, lower, higher = self.split(model, waiting.pop())
            guesses.append(guess)
            waiting += [side for side in (higher, lower) if side.lo < side.hi]
        return guesses


@dataclass(frozen=True)
class Listed(Chooser):
    preorder: Guesses

    def split(self, model: Model, span: Span) -> Split:
        return _split(span, self.preorder[span.place])

    def _guesses(self, model: Model, span: Span) -> Guesses:
        return self.preorder[span.place : span.place + span.hi - span.lo]


class Midpoint(Chooser):
    def split(self, model: Model, span: Span) -> Split:
        return _split(span, (span.lo + span.hi - 1) // 2)

    def size_rule(self, model: Model) -> _by_size.LowerSize:
        return lambda size: (size - 1) // 2

    def worst_cost(self, model: Model, span: Span) -> float:
        prices = model.passing
        if not model.has_one_price or not (model.is_uniform or isinstance(prices, range)):
            return super().worst_cost(model, span)
        # The spans at one depth have at most two sizes. Of those with one size, the nearest to the dear
        # end has paid the most and has the most to pay, so only it is kept.
        dearest, level = model.zero, [(span, model.zero)]
        while level:
            by_size: dict[int, tuple[Span, float]] = {}
            for span, paid in level:
                dearest = max(dearest, paid)
                if span.hi - span.lo > model.free_size:
                    guess, *sides = self.split(model, span)
                    for side in sides if prices[0] > prices[-1] else reversed(sides):
                        by_size.setdefault(side.hi - side.lo, (side, paid + prices[guess]))
            level = list(by_size.values())
        return finite(dearest)

    def _guesses(self, model: Model, span: Span) -> Guesses:
        return _kernels.twins.walk.midpoint_tree(span.lo, span.hi)


@dataclass(frozen=True)
class BySize(Chooser):
    """For uniform prices, where only a range's size matters: `lower_sizes[size]` go below the guess."""

    lower_sizes: Guesses

    def split(self, model: Model, span: Span) -> Split:
        return _split(span, span.lo + self.lower_sizes[span.hi - span.lo])


@dataclass(frozen=True)
class Shallowest(Chooser):
    """For one passing and one failing price: each range takes the nodes that are cheapest to reach.

    The first t levels of them have `sizes[t]` nodes, `dear_sizes[t]` of them on the dearer side.
    """

    sizes: list[int]
    dear_sizes: list[int]

    def split(self, model: Model, span: Span) -> Split:
        return _split(span, span.lo + self._lower_size(model, span.hi - span.lo))

    def size_rule(self, model: Model) -> _by_size.LowerSize:
        return lambda size: self._lower_size(model, size)

    def worst_cost(self, model: Model, span: Span) -> float:
        return _by_size.worst_cost(self.size_rule(model), span.hi - span.lo, model)

    def _lower_size(self, model: Model, size: int) -> int:
        # The dearer side is the smaller. It has first call on the last level, to stay near the middle.
        last = bisect_left(self.sizes, size)
        dear = min(self.dear_sizes[last], self.dear_sizes[last - 1] + size - self.sizes[last - 1])
        return dear if model.failing[0] > model.passing[0] else size - 1 - dear


class Classic(Chooser):
    """For prices that rise by one."""

    def split(self, model: Model, span: Span) -> Split:
        first, top = model.passing[span.lo], model.passing[span.hi - 1]
        return _split(span, span.lo + _kernels.twins.classic.first_guess(first, top) - first)

    def worst_cost(self, model: Model, span: Span) -> int:
        return _kernels.twins.classic.worst_cost(model.passing[span.lo], model.passing[span.hi - 1])

    def _guesses(self, model: Model, span: Span) -> Guesses:
        _kernels.warn_if_slow(20 * (span.hi - span.lo))
        return _kernels.twins.classic.tree(model.passing[0], span.lo, span.hi)


@dataclass(frozen=True)
class Rising(Chooser):
    """For one price that never falls or never rises.

    Its fields count from the cheap end. `known` has the cost and guess of the ranges solved beforehand.
    """

    prices: Numbers
    is_mirrored: bool
    known: dict[tuple[int, int], tuple[float, int]]

    @property
    def kernel(self) -> ModuleType:
        prices = self.prices
        dearest = prices[-1] + prices.step if isinstance(prices, range) else prices[-1]
        largest_sum = 0 if isinstance(dearest, float) else dearest * (length(prices).bit_length() + 2)
        kernel: ModuleType = _kernels.twins_for(prices, largest_sum).rising
        return kernel

    def is_narrow(self, lo: int, hi: int) -> bool:
        """Whether prices differ so little that every budget is shallow, here and in every subrange."""
        cheapest, dearest = self.prices[lo], self.prices[hi - 1]
        return bool(((hi - lo).bit_length() + 1) * (dearest - cheapest) <= cheapest)

    def split(self, model: Model, span: Span) -> Split:
        guess = self._best(model, span)[1]
        return _split(span, model.n - 1 - guess if self.is_mirrored else guess)

    def worst_cost(self, model: Model, span: Span) -> float:
        return self._best(model, span)[0]

    def _guesses(self, model: Model, span: Span) -> Guesses:
        _kernels.warn_if_slow(20 * (span.hi - span.lo))
        guesses, waiting = array("i"), [span]
        while waiting:
            span = waiting.pop()
            ends = self._ends(span)
            if ends not in self.known and self.is_narrow(*ends):
                guesses += self.kernel.tree(self.prices, model.free_hit, span.lo, span.hi, self.is_mirrored)
            else:
                guess, lower, higher = self.split(model, span)
                guesses.append(guess)
                waiting += [side for side in (higher, lower) if side.lo < side.hi]
        return guesses

    def _ends(self, span: Span) -> tuple[int, int]:
        n = length(self.prices)
        return (n - span.hi, n - span.lo) if self.is_mirrored else (span.lo, span.hi)

    def _best(self, model: Model, span: Span) -> tuple[float, int]:
        ends = self._ends(span)
        return self.known.get(ends) or self.kernel.best(self.prices, model.free_hit, ends, None, 1 << 62)[:2]


class Greedy(Chooser):
    def split(self, model: Model, span: Span) -> Split:
        return _split(span, _kernels.twins.greedy.choose(model.weighted_pricing, span.lo, span.hi))

    def _guesses(self, model: Model, span: Span) -> Guesses:
        _kernels.warn_if_slow(20 * (span.hi - span.lo))
        return _kernels.twins.greedy.tree(model.weighted_pricing, span.lo, span.hi)
