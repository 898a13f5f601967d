"""Tests that hold whatever the rates and the weights are.

The belief is right on average over its priors. But a user has one test, with one pair of rates, so before a
search says that there is a change, or none, a likelihood ratio must agree. If a hypothesis is true, the
chance that another ever becomes k times as likely is at most 1/k, however the probes are chosen.
"""

import math
from typing import NamedTuple

from costsearch._search.planners.flaky.rates import Tally, odds_of, rate_of


class Changes(NamedTuple):
    """The pairs of rates, on the clean side and the faulty side, that are at least this far apart."""

    least_odds_ratio: float
    least_faulty_rate: float
    most_clean_rate: float


LOOKED_FOR = Changes(least_odds_ratio=2, least_faulty_rate=0.05, most_clean_rate=0.7)
STARK = Changes(least_odds_ratio=4, least_faulty_rate=0.5, most_clean_rate=1)


def shows_change(log_likelihood_of_change: float, total: Tally, risk: float) -> bool:
    """Whether a change explains the verdicts 1/risk times as well as the best single rate does."""
    return log_likelihood_of_change - total.log_likelihood(total.rate) >= -math.log(risk)


def rules_out(changes: Changes, faulty: Tally, total: Tally, risk: float, rival: float = -math.inf) -> bool:
    """Whether a single rate explains the verdicts 1/risk times as well as the best of these changes does.

    `rival` is the log likelihood of another explanation, which will do as well as a single rate.
    """
    clean = total.minus(faulty)
    clean_rate, faulty_rate = _best_rates(changes, clean, faulty)
    of_change = clean.log_likelihood(clean_rate) + faulty.log_likelihood(faulty_rate)
    return max(total.log_likelihood(total.rate), rival) - of_change >= -math.log(risk)


def _best_rates(changes: Changes, clean: Tally, faulty: Tally) -> tuple[float, float]:
    """The likeliest pair among `changes`."""
    ratio = changes.least_odds_ratio
    clean_rate = min(clean.rate, changes.most_clean_rate)
    faulty_rate = max(faulty.rate, changes.least_faulty_rate) if faulty.runs else 1
    if odds_of(faulty_rate) >= ratio * odds_of(clean_rate):
        return clean_rate, faulty_rate

    # The rates that were seen are too close, so the best pair has just the least ratio.
    odds = _best_clean_odds(ratio, clean, faulty)
    odds = max(odds, odds_of(changes.least_faulty_rate) / ratio)
    odds = min(odds, odds_of(changes.most_clean_rate))
    return rate_of(odds), rate_of(ratio * odds)


def _best_clean_odds(ratio: float, clean: Tally, faulty: Tally) -> float:
    """Those at which as many fails are expected as were seen. That is a quadratic; some run has passed."""
    total = clean.plus(faulty)
    square_term = ratio * total.passes
    linear_term = clean.runs + ratio * faulty.runs - (1 + ratio) * total.fails
    root = math.sqrt(linear_term**2 + 4 * square_term * total.fails)
    return (root - linear_term) / (2 * square_term)
