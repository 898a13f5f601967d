"""The least expected cost of a bisection at one flat price. docs/methods/merge.md has the proof."""

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, check_explicit
from costsearch._core.model import Model
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed
from costsearch._solvers.heuristics import Midpoint

# Besides these, each sum of weights is an exact integer.
_BYTES_PER_OUTCOME = {"compiled": 80, "python": 400}
_PYTHON_MICROSECONDS_PER_OUTCOME = 15
_LEAST_CANDIDATES = 65  # "auto" leaves fewer to the table, whose ties go to the middle
_QUICK_CANDIDATES = {"compiled": 5 * 10**6, "python": 10**5}


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    if not _is_flat_bisection(model):
        raise ValueError(
            "method 'merge' solves only a Bisection with one cost for all candidates, and no separate "
            "fail_cost; use method='auto'"
        )
    check_explicit(model.n, "the merge method")
    limits.check_time(model.n <= _QUICK_CANDIDATES[_kernels.backend()])
    subject = f"the merge method for {model.n:,} weights"
    per_outcome = _BYTES_PER_OUTCOME[_kernels.backend()]
    limits.check_memory(per_outcome * model.n, subject)
    weights = model.weighted_pricing.weights
    lowest, highest = _kernels.twins.merge.bit_span(weights)
    per_outcome += _kernels.bytes_of(model.n << (highest - lowest)) - _kernels.bytes_of(1)
    limits.check_memory(per_outcome * model.n, subject)
    _kernels.warn_if_slow(_PYTHON_MICROSECONDS_PER_OUTCOME * model.n)
    return Listed(_kernels.twins.merge.tree(weights, (lowest, highest), meter.part()))


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if not _LEAST_CANDIDATES <= model.n <= MOST_EXPLICIT or not _is_flat_bisection(model):
        return None
    if not model.dearest:  # every tree is free, and the table's is binary search
        return Midpoint()
    return solve(model, limits, meter)


def _is_flat_bisection(model: Model) -> bool:
    return model.open_ended and model.has_one_price and model.is_flat
