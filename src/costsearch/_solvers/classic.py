"""The classic game, where guess g costs g, with no table. docs/methods/classic.md has the proof."""

from costsearch import _kernels
from costsearch._core.errors import TooLargeError
from costsearch._core.inputs import show
from costsearch._core.model import Model
from costsearch._kernels import LARGEST_CLASSIC, Guesses
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Span, Split, split_at


def check_top(top: int) -> None:
    if top > LARGEST_CLASSIC:
        raise TooLargeError(f"the classic game is solved up to 10**17, not {show(top)}; use a smaller range")


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    if not _is_classic(model):
        raise ValueError(
            "method 'classic' solves only a Game on a range of consecutive integers, at the default cost "
            "and without pay_for_hit or lower_cost; use method='auto'"
        )
    check_top(model.passing[-1])
    return Classic()


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if not _is_classic(model):
        return None
    if model.n <= LARGEST_CLASSIC < model.dearest:  # `rising` has this limit only on the number of prices
        return None
    return solve(model, limits, meter)


def _is_classic(model: Model) -> bool:
    rises_by_one = isinstance(model.passing, range) and model.passing.step == 1
    return rises_by_one and model.free_hit and model.has_one_price


class Classic(Chooser):
    """For prices that rise by one."""

    python_microseconds_per_guess = 20

    def rule(self, model: Model) -> str:
        return "classic"

    def split(self, model: Model, span: Span) -> Split:
        first = model.passing[span.lo]
        top = model.passing[span.hi - 1]
        return split_at(span, span.lo + _kernels.twins.classic.first_guess(first, top) - first)

    def worst_cost(self, model: Model, span: Span) -> int:
        return _kernels.twins.classic.worst_cost(model.passing[span.lo], model.passing[span.hi - 1])

    def _subtree(self, model: Model, span: Span) -> Guesses:
        return _kernels.twins.classic.tree(model.passing[0], span.lo, span.hi)
