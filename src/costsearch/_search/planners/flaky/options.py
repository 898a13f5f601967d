"""The probes worth considering next, each scored by the information that it gives for its price."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from operator import mul, sub
from typing import NamedTuple

from costsearch._search.events import Probe
from costsearch._search.planners.flaky.assessment import Assessment
from costsearch._search.planners.flaky.belief import normalised
from costsearch._search.planners.flaky.information import RUNS_AHEAD, Hypothesis, Shares, lessons
from costsearch._search.spaces.arithmetic import share

_MOST_PARTS_SCORED = 20
# As a share of the dearest choice. Without it, a free probe would be repeated for ever.
_LEAST_PRICE = 1e-3
# A probe is always worth something beside another, so that no worker is idle.
_MOST_OVERLAP = 0.9
_HALF_A_BIT = math.log(2) / 2  # in nats


class Option(NamedTuple):
    node: int
    value: float  # information for its price
    gain: float  # from one run, in nats
    late_beliefs: list[float]  # the belief, part by part, that makes it late

    def value_beside(self, others: Sequence["Option"]) -> float:
        """Less what each of the others will tell anyway: much if it is near, and the test is sure."""
        value = self.value
        for other in others:
            belief_between = sum(map(abs, map(sub, self.late_beliefs, other.late_beliefs)))
            nearness = max(0, 1 - 2 * belief_between)
            sureness = min(_MOST_OVERLAP, other.gain / _HALF_A_BIT)
            value *= 1 - nearness * sureness
        return value


def leading_parts(assessment: Assessment, least_share: float) -> list[int]:
    """The part that is most in doubt, and those that hold this share of the rest. They rise."""
    doubts = assessment.doubts
    no_change = assessment.doubt_of_no_change
    leading = heapq.nlargest(_MOST_PARTS_SCORED, range(len(doubts)), key=doubts.__getitem__)
    rest = sum(doubts) + no_change - max(no_change, *doubts)
    return sorted(part for part in leading if part == leading[0] or doubts[part] > least_share * rest)


def scored(
    probes: Mapping[Shares, Probe],
    assessment: Assessment,
    parts: Sequence[int],
    repeat_price: float | None,
    chance_testable: Callable[[int], float],
) -> list[Option]:
    """The key of each probe says how much of each of these parts makes its node late."""
    doubts = [assessment.doubts[part] for part in parts]
    no_change, *beliefs = normalised([assessment.doubt_of_no_change, *doubts])
    hypotheses = []
    for part, belief in zip([*parts, None], [*beliefs, no_change], strict=True):
        hypotheses.append(Hypothesis(belief, *assessment.outlooks(part)))
    lesson_of = lessons(hypotheses, probes)

    # Prices are taken as shares of the dearest, since they may be too large for a float.
    dearest = max([repeat_price or 0, *(probe.dearest for probe in probes.values())]) or 1
    options = []
    for shares, probe in probes.items():
        chance_to_fail, gains = lesson_of[shares]
        price = chance_to_fail * share(probe.fail_price, dearest)
        price += (1 - chance_to_fail) * share(probe.pass_price, dearest)
        first = max(_LEAST_PRICE, price) / chance_testable(probe.node)
        repeat = max(_LEAST_PRICE, price if repeat_price is None else share(repeat_price, dearest))
        values = [gain / (first + (runs - 1) * repeat) for runs, gain in zip(RUNS_AHEAD, gains, strict=True)]
        options.append(Option(probe.node, max(values), gains[0], list(map(mul, shares, beliefs))))
    return options
