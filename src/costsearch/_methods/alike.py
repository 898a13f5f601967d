"""The least expected cost when all candidates are priced and weighted alike.

docs/methods/expected.md proves it.
"""

import sys
from fractions import Fraction

from costsearch import _by_size
from costsearch._choosers import Midpoint, Shallowest
from costsearch._errors import MOST_EXPLICIT, TooLargeError, check_memory
from costsearch._kernels import Report
from costsearch._methods._base import Limits, Solution
from costsearch._methods._progress import Meter
from costsearch._model import Model

NAME = None
_BYTES_PER_LEVEL = 300
_QUICK_LEVELS = 10**6
_LEVELS_BETWEEN_REPORTS = 1 << 16


def solve(model: Model, limits: Limits, meter: Meter) -> Solution:
    chooser = Midpoint() if model.has_one_price else _shallowest(model, limits, meter.stage())
    if model.dearest * model.n > sys.float_info.max:
        _by_size.expected_cost(chooser.size_rule(model), model)  # refuses one that overflows
    return Solution(chooser)


def attempt(model: Model, limits: Limits, meter: Meter) -> Solution | None:
    if not (model.is_uniform and model.has_equal_weights):
        return None
    too_slow = limits.in_a_hurry and not model.has_one_price and _most_levels(model) > _QUICK_LEVELS
    return None if too_slow else solve(model, limits, meter)


def _shallowest(model: Model, limits: Limits, report: Report) -> Shallowest:
    if _most_levels(model) > MOST_EXPLICIT:
        raise TooLargeError(
            f"with cost and fail_cost so far apart, the least expected cost takes at most {MOST_EXPLICIT:,} "
            f"candidates, not {model.n:,}; use fewer"
        )
    need = _BYTES_PER_LEVEL * _most_levels(model)
    check_memory(need, limits.memory, "a count for each depth", "use fewer candidates")

    # A level is all the nodes of the endless tree that cost the same to reach. Each side of the root is
    # that tree again, deeper by its price, so the levels are a merge of two copies of themselves.
    cheap, dear = _whole_prices(model)
    depths, sizes, dear_sizes = [0], [0, 1], [0, 0]
    cheap_levels = dear_levels = 0
    while sizes[-1] < model.n:
        by_cheap, by_dear = depths[cheap_levels] + cheap, depths[dear_levels] + dear
        if by_cheap <= by_dear:
            cheap_levels += 1
        if by_dear <= by_cheap:
            dear_levels += 1
        depths.append(min(by_cheap, by_dear))
        dear_sizes.append(sizes[dear_levels])
        sizes.append(1 + sizes[cheap_levels] + sizes[dear_levels])
        if report and not len(depths) % _LEVELS_BETWEEN_REPORTS:
            report(sizes[-1] / model.n)
    return Shallowest(sizes, dear_sizes)


def _whole_prices(model: Model) -> tuple[int, int]:
    """The cheaper and the dearer price, as the least integers in the same ratio, so that ties are exact."""
    cheap, dear = sorted(map(Fraction, (model.passing[0], model.failing[0])))
    return (cheap / dear).as_integer_ratio() if dear else (1, 1)


def _most_levels(model: Model) -> int:
    """Binary search's nodes are no deeper than `turns` dear turns. A level is a sum of the two prices."""
    (cheap, dear), turns = _whole_prices(model), model.n.bit_length()
    return min(model.n, turns * dear, turns * turns * dear // cheap) if cheap else model.n
