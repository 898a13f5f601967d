"""A problem as the kernels take it: flat buffers, and the rules of who pays what.

Candidates are the positions [0, n). Guessing k in the range [lo, hi) leaves its lower side, [lo, k), at the
price `failing[k]`, or its higher side, [k + 1, hi), at the price `passing[k]`.

A bisection is *open-ended*: a range has one more outcome than candidates, so an empty side still holds one,
and either answer can always be given. In a game an empty side holds no outcome, so its answer is never given
and never paid for. A game's guess can also be a *hit*, which is free or pays the passing price.
"""

from typing import NamedTuple

from costsearch._kernels._buffers import Numbers


class Pricing(NamedTuple):
    """What the worst cost depends on. With one price, `passing` and `failing` are the same object."""

    passing: Numbers
    failing: Numbers
    free_hit: bool
    open_ended: bool

    @property
    def has_one_price(self) -> bool:
        return self.failing is self.passing


class WeightedPricing(NamedTuple):
    """What the expected cost depends on: floats, with weights scaled so that no total overflows.

    The range [lo, hi) has the outcomes [lo, hi), and hi too if it is `open_ended`. If `hit_pays`, outcome k
    pays for guess k: the failing price in a bisection, and the passing price in a game.
    """

    passing: Numbers
    failing: Numbers
    weights: Numbers
    hit_pays: bool
    open_ended: bool

    @property
    def is_two_price_game(self) -> bool:
        return not self.open_ended and self.failing is not self.passing

    def lower_charge(self, guess: int, weight_before: float) -> float:
        """What the outcomes up to the guess's own pay for it, if those before it weigh `weight_before`."""
        failing: float = self.failing[guess]
        passing: float = self.passing[guess]
        weight: float = self.weights[guess]
        if not self.hit_pays:
            return failing * weight_before
        if self.is_two_price_game:
            return failing * weight_before + passing * weight
        return failing * (weight_before + weight)
