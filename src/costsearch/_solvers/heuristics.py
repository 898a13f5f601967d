"""Two trees that need no solving, and are not always optimal: binary search, and the greedy tree."""

from costsearch import _kernels
from costsearch._core.model import Model, finite
from costsearch._kernels import Guesses
from costsearch._solvers import shapes
from costsearch._solvers.chooser import Chooser, Span, Split, split_at


class Greedy(Chooser):
    python_microseconds_per_guess = 20

    def split(self, model: Model, span: Span) -> Split:
        return split_at(span, _kernels.twins.greedy.choose(model.weighted_pricing, span.lo, span.hi))

    def _subtree(self, model: Model, span: Span) -> Guesses:
        return _kernels.twins.greedy.tree(model.weighted_pricing, span.lo, span.hi)


class Midpoint(Chooser):
    """Binary search. Its figures are counted where that gives the same bits as a walk over the tree."""

    def rule(self, model: Model) -> str:
        return "midpoint"

    def split(self, model: Model, span: Span) -> Split:
        return split_at(span, (span.lo + span.hi - 1) // 2)

    def worst_cost(self, model: Model, span: Span) -> float:
        if model.is_flat and model.has_one_price:
            cost = model.zero
            for _ in range(span.size.bit_length() - model.free_size):  # floats round at each step
                cost += model.passing[0]
            return finite(cost)
        if model.is_flat:
            return shapes.worst_cost(self, model, span)
        if model.has_one_price and isinstance(model.passing, range):
            return self._ramp_worst_cost(model, span)
        return super().worst_cost(model, span)

    def counted_mean(self, model: Model) -> float | None:
        if model.is_flat and model.has_equal_weights:
            return shapes.mean_cost(self, model)
        return None

    def counted_height(self, model: Model) -> int:
        return model.n.bit_length()

    def _subtree(self, model: Model, span: Span) -> Guesses:
        return _kernels.twins.walk.midpoint_tree(span.lo, span.hi)

    def _ramp_worst_cost(self, model: Model, span: Span) -> float:
        prices = model.passing
        # The spans at one depth have at most two sizes. Of those with one size, the nearest to the dear
        # end has paid the most and has the most to pay, so only it is kept.
        is_falling = prices[0] > prices[-1]
        dearest = model.zero
        level = [(span, model.zero)]
        while level:
            by_size: dict[int, tuple[Span, float]] = {}
            for part, paid in level:
                dearest = max(dearest, paid)
                if part.size > model.free_size:
                    guess, lower, higher = self.split(model, part)
                    dear_side_first = (lower, higher) if is_falling else (higher, lower)
                    for side in dear_side_first:
                        by_size.setdefault(side.size, (side, paid + prices[guess]))
            level = list(by_size.values())
        return dearest
