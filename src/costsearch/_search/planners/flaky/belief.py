"""Bayes' rule over where the change is, jointly with the fail rate on either side of it.

The *faulty* side is the one that fails more, and the other is *clean*. One more hypothesis, *no change*, has
the same rate everywhere. docs/methods/flaky.md states the priors.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from costsearch._search.planners.flaky.information import Outlook, Outlooks
from costsearch._search.planners.flaky.rates import RATES, Tally, odds_of

_NO_CHANGE_PRIOR = 0.05
# The pairs of rates reach a little past the least change that is looked for, so as to surround it.
_MOST_CLEAN_RATE = 0.76
_LEAST_FAULTY_RATE = 0.045
_LEAST_ODDS_RATIO = 1.8
# Many tests never fail, or always do. These are the weights of those rates, where any other has 1.
_NEVER_WEIGHT_IF_CLEAN = 1.5
_ALWAYS_WEIGHT_IF_FAULTY = 2
_NEVER_WEIGHT_IF_NO_CHANGE = 20
_ALWAYS_WEIGHT_IF_NO_CHANGE = 10
# A probe changes one side of each part, so the other is met again.
_SIDES_REMEMBERED = 1024


def normalised(weights: Iterable[float]) -> list[float]:
    weights = list(weights)
    total = sum(weights) or 1
    return [weight / total for weight in weights]


def shares_from_logs(logs: Sequence[float]) -> list[float]:
    largest = max(logs)
    return normalised(math.exp(log - largest) for log in logs)


def log_or_minus_infinity(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


def _clean_prior() -> list[float]:
    """Good code seldom fails, so this falls as the rate rises."""
    weights = [(1 - rate) ** 2 for rate in RATES if rate <= _MOST_CLEAN_RATE]
    weights[0] *= _NEVER_WEIGHT_IF_CLEAN
    return normalised(weights)


def _first_faulty_index(clean_rate: float) -> int:
    least_odds = max(_LEAST_ODDS_RATIO * odds_of(clean_rate), odds_of(_LEAST_FAULTY_RATE))
    return bisect_left(RATES, least_odds, key=odds_of)


# Clean rate i goes with the faulty rates from _FIRST_FAULTY[i] on, and faulty rate j with the first
# _CLEAN_COUNT[j] clean ones. The prior of such a pair is _CLEAN_FACTORS[i] * _FAULTY_FACTORS[j].
_CLEAN_PRIOR = _clean_prior()
_FIRST_FAULTY = [_first_faulty_index(rate) for rate in RATES[: len(_CLEAN_PRIOR)]]
_CLEAN_COUNT = [bisect_left(_FIRST_FAULTY, index + 1) for index in range(len(RATES))]
_FAULTY_FACTORS = [1] * (len(RATES) - 1) + [_ALWAYS_WEIGHT_IF_FAULTY]
_CLEAN_FACTORS = [
    prior / sum(_FAULTY_FACTORS[first:]) for prior, first in zip(_CLEAN_PRIOR, _FIRST_FAULTY, strict=True)
]
_SAME_PRIOR = normalised([_NEVER_WEIGHT_IF_NO_CHANGE, *[1] * (len(RATES) - 2), _ALWAYS_WEIGHT_IF_NO_CHANGE])
_OUTLOOKS = Outlooks(RATES)


class _Side(NamedTuple):
    """The verdicts on one side of a change, weighed. Both lists are in units of exp(log_unit)."""

    by_own_rate: list[float]  # the prior's factor times the likelihood
    by_other_rate: list[float]  # for each rate of the other side, the sum of those that go with it
    log_unit: float


@lru_cache(_SIDES_REMEMBERED)
def _clean_side(tally: Tally) -> _Side:
    likelihoods, log_unit = tally.likelihoods()
    weights = list(map(mul, _CLEAN_FACTORS, likelihoods))
    sum_before = list(accumulate(weights, initial=0.0))
    return _Side(weights, [sum_before[count] for count in _CLEAN_COUNT], log_unit)


@lru_cache(_SIDES_REMEMBERED)
def _faulty_side(tally: Tally) -> _Side:
    likelihoods, log_unit = tally.likelihoods()
    weights = list(map(mul, _FAULTY_FACTORS, likelihoods))
    sum_from = list(accumulate(reversed(weights)))[::-1]
    return _Side(weights, [sum_from[first] for first in _FIRST_FAULTY], log_unit)


def log_likelihood_of_change(clean: Tally, faulty: Tally) -> float:
    """Of a change with these verdicts on its sides, averaged over the pairs of rates."""
    clean_side = _clean_side(clean)
    faulty_side = _faulty_side(faulty)
    likelihood = sum(map(mul, clean_side.by_own_rate, faulty_side.by_other_rate))
    return log_or_minus_infinity(likelihood) + clean_side.log_unit + faulty_side.log_unit


class Belief:
    """`faulty` has, for each part, the verdicts that fall on the faulty side if the change is there.

    Attributes:
        parts, no_change: The belief in each hypothesis. Together they come to 1.
        log_likelihood_of_change: That of all the verdicts, given that there is a change somewhere.
    """

    def __init__(self, weights: Sequence[float], faulty: Sequence[Tally], total: Tally) -> None:
        self._faulty = faulty
        self._clean = [total.minus(tally) for tally in faulty]

        likelihoods, log_unit = total.likelihoods()
        self._by_same_rate = list(map(mul, _SAME_PRIOR, likelihoods))
        log_of_no_change = math.log(_NO_CHANGE_PRIOR * sum(self._by_same_rate)) + log_unit

        logs = []
        for part, prior in enumerate(normalised(weights)):
            log_likelihood = log_likelihood_of_change(self._clean[part], faulty[part])
            logs.append(log_or_minus_infinity(prior) + log_likelihood)
        self.log_likelihood_of_change = _log_of_sum(logs)

        log_prior_of_change = math.log1p(-_NO_CHANGE_PRIOR)
        logs = [log + log_prior_of_change for log in logs]
        *self.parts, self.no_change = shares_from_logs([*logs, log_of_no_change])

    def mean_rates(self, part: int) -> tuple[float, float]:
        """The fail rates on the clean side and the faulty side, if the change is in `part`."""
        clean, faulty = self._beliefs_in_rates(part)
        return sum(map(mul, clean, RATES)), sum(map(mul, faulty, RATES))

    def outlooks(self, part: int | None) -> tuple[Outlook, Outlook]:
        """Of a clean node and a faulty one, if the change is in `part`. None stands for no change."""
        if part is None:
            outlook = _OUTLOOKS.given(normalised(self._by_same_rate))
            return outlook, outlook
        clean, faulty = self._beliefs_in_rates(part)
        return _OUTLOOKS.given(clean), _OUTLOOKS.given(faulty)

    def _beliefs_in_rates(self, part: int) -> tuple[list[float], list[float]]:
        clean = _clean_side(self._clean[part])
        faulty = _faulty_side(self._faulty[part])
        return (
            normalised(map(mul, clean.by_own_rate, faulty.by_other_rate)),
            normalised(map(mul, faulty.by_own_rate, clean.by_other_rate)),
        )


def _log_of_sum(logs: Sequence[float]) -> float:
    largest = max(logs, default=-math.inf)
    if largest == -math.inf:
        return largest
    return largest + math.log(sum(math.exp(log - largest) for log in logs))
