"""How much a probe would tell about where the change is.

That is the entropy of its verdicts as they are expected now, less their mean entropy if the place of the
change were known. One run says little while the rates are unknown, so a probe is also scored as the first of
several runs.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import mul, sub
from typing import NamedTuple, TypeAlias

# For each number of runs, the numbers of fails are counted in bins, which start as listed.
_BIN_STARTS = {1: (0, 1), 4: (0, 1, 2, 3, 4), 16: (0, 1, 2, 4, 6, 9, 12, 15)}
RUNS_AHEAD = tuple(_BIN_STARTS)
_BIN_SLICES = [slice(*ends) for ends in pairwise(accumulate(map(len, _BIN_STARTS.values()), initial=0))]
_BIN_COUNT = _BIN_SLICES[-1].stop
_ONE_FAIL = 1  # the bin of a single run that fails
_ROUNDING = 1e-12  # keeps a chance above 0 through the sums and differences below

# What runs of a node would give: the chance of each bin, and then the entropy for each of RUNS_AHEAD.
# It is one flat list because both are averaged over hypotheses in the same way.
Outlook: TypeAlias = list[float]
Shares: TypeAlias = tuple[float, ...]  # a probe, as the share of each hypothesis that makes its node late


class Hypothesis(NamedTuple):
    belief: float
    if_early: Outlook  # of a node that it makes early
    if_late: Outlook


class Outlooks:
    """Works out the outlook of a node whose fail rate is one of `rates`."""

    def __init__(self, rates: Sequence[float]) -> None:
        self._chances_by_bin = []
        for runs, starts in _BIN_STARTS.items():
            for start, stop in pairwise([*starts, runs + 1]):
                self._chances_by_bin.append([_chance_of(range(start, stop), runs, rate) for rate in rates])

    def given(self, beliefs: Sequence[float]) -> Outlook:
        """`beliefs` has the chance of each rate."""
        chances = [sum(map(mul, beliefs, by_rate)) for by_rate in self._chances_by_bin]
        return chances + _entropies(chances)


def lessons(
    hypotheses: Sequence[Hypothesis], probes: Iterable[Shares]
) -> dict[Shares, tuple[float, list[float]]]:
    """For each probe, its chance to fail, and the nats that it gains for each of RUNS_AHEAD.

    Each is worked out from the one before, in order: in a line, neighbours then differ in a share or two.
    """
    mean = [_ROUNDING] * len(hypotheses[0].if_early)
    for hypothesis in hypotheses:
        mean = _add_scaled(mean, hypothesis.belief, hypothesis.if_early)
    late_less_early = [list(map(sub, each.if_late, each.if_early)) for each in hypotheses]

    previous: Sequence[float] = [0] * len(hypotheses)
    lesson_of = {}
    for shares in sorted(probes):
        for index, rise in enumerate(map(sub, shares, previous)):
            if rise:
                mean = _add_scaled(mean, rise * hypotheses[index].belief, late_less_early[index])
        previous = shares
        entropies_now = _entropies(mean[:_BIN_COUNT])
        entropies_if_known = mean[_BIN_COUNT:]
        lesson_of[shares] = mean[_ONE_FAIL], list(map(sub, entropies_now, entropies_if_known))
    return lesson_of


def _add_scaled(outlook: Outlook, factor: float, other: Outlook) -> Outlook:
    return [value + factor * added for value, added in zip(outlook, other, strict=True)]


def _chance_of(fails: range, runs: int, rate: float) -> float:
    return sum(math.comb(runs, count) * rate**count * (1 - rate) ** (runs - count) for count in fails)


def _entropies(chances: Sequence[float]) -> list[float]:
    terms = list(map(mul, chances, map(math.log, chances)))
    return [-sum(terms[bins]) for bins in _BIN_SLICES]
