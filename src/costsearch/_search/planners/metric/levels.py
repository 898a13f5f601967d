"""Estimates from log ratios that a few spikes cannot sway. A *level* is the true log ratio of some nodes."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_DEVIATION_PER_MEDIAN_ERROR = 1.48  # of a normal distribution
# An error counts for no more than this many deviations.
_CLIP_FOR_LEVEL = 1.3
_CLIP_FOR_SPREAD = 2.2


class Level(NamedTuple):
    value: float
    pairs: int  # how many log ratios are behind it

    def error(self, spread: float) -> float:
        return spread / math.sqrt(self.pairs)


def level_of(log_ratios: Sequence[float]) -> Level:
    """The median, moved by the mean of the clipped errors about it."""
    median = statistics.median(log_ratios)
    errors = [log_ratio - median for log_ratio in log_ratios]
    limit = _CLIP_FOR_LEVEL * _rough_deviation(errors)
    return Level(median + statistics.fmean([clipped(error, limit) for error in errors]), len(log_ratios))


def spread_of(groups: Sequence[Sequence[float]]) -> float:
    """The deviation of one log ratio about its level. Each group is those of one node."""
    errors = []
    for group in groups:
        if len(group) == 2:
            errors.append((group[0] - group[1]) / math.sqrt(2))
        elif len(group) > 1:
            level = level_of(group).value
            stretch = math.sqrt(len(group) / (len(group) - 1))  # a level is nearer to its own group
            errors += [(log_ratio - level) * stretch for log_ratio in group]
    if not errors:
        return 0
    limit = _CLIP_FOR_SPREAD * _rough_deviation(errors) or math.inf  # coarse readings mostly tie
    return math.sqrt(statistics.fmean([clipped(error, limit) ** 2 for error in errors]))


def clipped(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def _rough_deviation(errors: Sequence[float]) -> float:
    return _DEVIATION_PER_MEDIAN_ERROR * statistics.median(map(abs, errors))
