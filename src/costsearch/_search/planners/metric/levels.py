"""Estimates from log ratios that a few spikes cannot sway. A *level* is the true log ratio of some nodes."""

import math
import statistics
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from costsearch._search.events import Rerun, Verdict

PAIRS_TO_OUTVOTE_SPIKES = 7
_DEVIATION_PER_MEDIAN_ERROR = 1.48  # of a normal distribution
# An error counts for no more than this many deviations.
_CLIP_FOR_LEVEL = 1.3
_CLIP_FOR_SPREAD = 2.2
# A level is apart from another if it is this many standard errors away, and this share of the whole change.
ERRORS_APART = 3
_SHARE_APART = 0.15
# The level near a node is that of the nearest ones: enough to have it to this share of the change.
_SHARE_OF_PRECISION = 0.08


class Level(NamedTuple):
    value: float
    pairs: int  # how many log ratios are behind it

    def error(self, spread: float) -> float:
        return spread / math.sqrt(self.pairs)


REFERENCE_LEVEL = Level(0, 0)  # which is exact


class Levels:
    """All the readings of a search.

    Attributes:
        log_ratios: For each node, those of its pairs with the reference.
        steps: For each last test, those of its pairs.
        errors: How far each log ratio lies from others of its kind.
        spread: Their deviation. It is 0 if the readings never vary.
        end: The level of the late end, which is the whole change.
    """

    def __init__(self, verdicts: Iterable[Verdict], late_end: int | None) -> None:
        self.log_ratios: dict[int, list[float]] = {}
        self.steps: dict[Rerun, list[float]] = {}
        # A last test that is under way must not shake the belief, or its builds would be swapped in and out.
        past_steps: list[list[float]] = []
        for verdict in verdicts:
            if verdict.readings and verdict.beside is None:
                self.log_ratios.setdefault(verdict.node, []).append(verdict.readings.log_ratio)
                past_steps = [log_ratios.copy() for log_ratios in self.steps.values()]
            elif verdict.readings:
                pair = Rerun(verdict.node, verdict.beside)
                self.steps.setdefault(pair, []).append(verdict.readings.log_ratio)
        self.errors = _errors_of([*self.log_ratios.values(), *past_steps])
        self.spread = _spread_of(self.errors)
        self.end = self.of([late_end])

    def of(self, nodes: Iterable[int | None]) -> Level:
        read = [node for node in nodes if node in self.log_ratios]
        return level_of(tuple(log_ratio for node in read for log_ratio in self.log_ratios[node]))

    def near(self, node: int, among: Iterable[int]) -> Level:
        nearest_first = sorted(among, key=lambda other: abs(other - node))
        log_ratios = [log_ratio for other in nearest_first for log_ratio in self.log_ratios[other]]
        wanted = 1
        if self.spread:
            enough = _SHARE_OF_PRECISION * self.end.value
            wanted = max(PAIRS_TO_OUTVOTE_SPIKES, math.ceil((self.spread / enough) ** 2))
        return level_of(tuple(log_ratios[:wanted]))

    def are_apart(self, first: Level, second: Level, always_enough: float = math.inf) -> bool:
        error = math.hypot(*(level.error(self.spread) for level in (first, second) if level.pairs))
        worth_noting = min(always_enough, _SHARE_APART * abs(self.end.value))
        return abs(first.value - second.value) > max(ERRORS_APART * error, worth_noting)


def clipped(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


@lru_cache(256)  # a pair changes the level of one node, and the others are met again
def level_of(log_ratios: tuple[float, ...]) -> Level:
    """The median, moved by the mean of the clipped errors about it."""
    if not log_ratios:
        return REFERENCE_LEVEL
    median = statistics.median(log_ratios)
    errors = [log_ratio - median for log_ratio in log_ratios]
    limit = _CLIP_FOR_LEVEL * _rough_deviation(errors)
    return Level(median + statistics.fmean([clipped(error, limit) for error in errors]), len(log_ratios))


def _errors_of(groups: Sequence[Sequence[float]]) -> list[float]:
    errors = []
    for group in groups:
        if len(group) == 2:
            errors.append((group[0] - group[1]) / math.sqrt(2))
        elif len(group) > 1:
            level = level_of(tuple(group)).value
            stretch = math.sqrt(len(group) / (len(group) - 1))  # a level is nearer to its own group
            errors += [(log_ratio - level) * stretch for log_ratio in group]
    return errors


def _spread_of(errors: Sequence[float]) -> float:
    if not errors:
        return 0
    limit = _CLIP_FOR_SPREAD * _rough_deviation(errors) or math.inf  # coarse readings mostly tie
    return math.sqrt(statistics.fmean([clipped(error, limit) ** 2 for error in errors]))


def _rough_deviation(errors: Sequence[float]) -> float:
    return _DEVIATION_PER_MEDIAN_ERROR * statistics.median(map(abs, errors))
