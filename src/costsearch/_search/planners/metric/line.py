"""The line between the early level and the late one, and how much a log ratio on either side of it says."""

import math
from typing import NamedTuple

from costsearch._search.planners.metric.levels import clipped

# One pair never says more than this, in nats, since about one in twenty holds a spike.
_MOST_SAID_IF_NOISY = 3
_MOST_SAID_IF_EXACT = 16
# A log ratio counts for no more than this many deviations from the line, past its own level.
_CLIP_PAST_LEVEL = 1
# The levels and the spread are estimates, so what they imply is discounted.
_TRUST = 0.65
_LOGISTIC_PER_NORMAL = 1.7  # scales the logistic curve to fit the normal one


class Line(NamedTuple):
    position: float
    step: float  # from the early level to the late one; it is negative if the readings fall
    spread: float  # 0 if the readings never vary

    def is_late(self, log_ratio: float) -> bool:
        return (log_ratio - self.position) * self.step > 0

    def says(self, log_ratio: float) -> float:
        """The log of how much likelier it is from a late node than from an early one."""
        if not self.spread:
            return _MOST_SAID_IF_EXACT if self.is_late(log_ratio) else -_MOST_SAID_IF_EXACT
        limit = abs(self.step) / 2 + _CLIP_PAST_LEVEL * self.spread
        distance = clipped(log_ratio - self.position, limit)
        return clipped(_TRUST * self.step * distance / self.spread**2, _MOST_SAID_IF_NOISY)

    @property
    def error_rate(self) -> float:
        """The chance that a pair falls on the wrong side."""
        if not self.spread:
            log_odds: float = _MOST_SAID_IF_EXACT
        else:
            log_odds = min(_MOST_SAID_IF_NOISY, _LOGISTIC_PER_NORMAL * abs(self.step) / 2 / self.spread)
        return 1 / (1 + math.exp(log_odds))
