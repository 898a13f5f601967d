"""Whether the two ends differ: a bet that their ratios keep to one side of 1.

If the ends are alike, each log ratio is as likely to be negative as positive, since the order of its two runs
was drawn by lot. Then no way of betting on the signs multiplies a stake k times with a chance above 1/k.
"""

import statistics
from functools import lru_cache
from typing import Literal, TypeAlias

Comparison: TypeAlias = Literal["undecided", "differ", "alike"]

# The shares of the stake that are bet. Bold ones win soon on a large change, and wary ones on a small.
_BETS = (-0.95, -0.6, -0.3, 0.3, 0.6, 0.95)
# The ends get this share of the risk of a wrong answer.
_SHARE_OF_RISK = 0.5
# With no win by now, at confidence 0.95, they are alike. A surer search waits longer, as it must win more.
_MOST_PAIRS = 70
_PAIRS_PER_DOUBLING_OF_GOAL = 8
_USUAL_GOAL = 40


@lru_cache(1)  # it is asked again after every pair
def compare_ends(log_ratios: tuple[float, ...], confidence: float) -> Comparison:
    """The first decision stands, whatever comes after it."""
    goal = 1 / ((1 - confidence) * _SHARE_OF_RISK)
    most_pairs = _MOST_PAIRS + _PAIRS_PER_DOUBLING_OF_GOAL * int(goal // _USUAL_GOAL // 2).bit_length()
    stakes = [1.0] * len(_BETS)
    sizes = []
    for log_ratio in log_ratios[:most_pairs]:
        sizes.append(abs(log_ratio))
        score = _score(log_ratio, statistics.median(sizes))
        stakes = [stake * (1 + bet * score) for stake, bet in zip(stakes, _BETS, strict=True)]
        if statistics.fmean(stakes) >= goal:
            return "differ"
    return "alike" if len(log_ratios) >= most_pairs else "undecided"


def _score(log_ratio: float, usual_size: float) -> float:
    """From -1 to 1. A small ratio counts for less, and a spike for no more than a usual one."""
    if not log_ratio:
        return 0
    return log_ratio / max(abs(log_ratio), usual_size)
