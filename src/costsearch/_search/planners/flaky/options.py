"""The probes worth considering next, each scored by the information that it gives for its price."""

import heapq
import math
from collections.abc import Callable, Sequence
from operator import mul, sub
from typing import NamedTuple, TypeAlias

from costsearch._search.events import Probe
from costsearch._search.evidence import Evidence
from costsearch._search.planners.flaky.assessment import Assessment, Doubt
from costsearch._search.planners.flaky.belief import normalised
from costsearch._search.planners.flaky.information import RUNS_AHEAD, Hypothesis, Lesson, lessons
from costsearch._search.spaces.arithmetic import share, total
from costsearch._search.spaces.partition import Partition

# These bound the work. The shares are of the doubt that is left beside the leading hypothesis.
_MOST_PARTS_SCORED = 20
_LEAST_SHARE_SCORED = 0.004
_LEAST_SHARE_SPLIT = 0.03
# As a share of the dearest choice. Without it, a free probe would be repeated for ever.
_LEAST_PRICE = 1e-3
# A probe is always worth something beside another, so that no worker is idle.
_MOST_OVERLAP = 0.9
_HALF_A_BIT = math.log(2) / 2  # in nats

Shares: TypeAlias = tuple[float, ...]  # of each scored part, how much makes a node late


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


class Scorer:
    """`price` gives a probe of a node at the present prices, or None if it must not be probed."""

    def __init__(
        self,
        evidence: Evidence,
        price: Callable[[int], Probe | None],
        chance_testable: Callable[[int], float],
    ) -> None:
        self._evidence = evidence
        self._price = price
        self._chance_testable = chance_testable

    def options(self, assessment: Assessment, partition: Partition, probed: Sequence[int]) -> list[Option]:
        doubt = assessment.doubt()
        scored, worth_splitting = _leading_parts(doubt)
        nodes = [*probed, *partition.ends().nodes]
        for part in worth_splitting:
            nodes += partition.splitters(part)
        probes = self._cheapest_of_each_kind(list(filter(assessment.may_probe, nodes)), partition, scored)

        no_change, *beliefs = normalised([doubt.no_change, *(doubt.parts[part] for part in scored)])
        hypotheses = []
        for part, belief in zip(scored, beliefs, strict=True):
            hypotheses.append(Hypothesis(belief, *assessment.outlooks(part)))
        outlook = assessment.outlook_if_no_change()
        hypotheses.append(Hypothesis(no_change, outlook, outlook))

        kinds = sorted(probes)
        lesson_of = dict(zip(kinds, lessons(hypotheses, kinds), strict=True))
        dearest = self._dearest(list(probes.values()))
        options = []
        for shares, probe in probes.items():
            lesson = lesson_of[shares]
            value = self._value(probe, lesson, dearest)
            options.append(Option(probe.node, value, lesson.gains[0], list(map(mul, shares, beliefs))))
        return options

    def _cheapest_of_each_kind(
        self, nodes: Sequence[int], partition: Partition, scored: Sequence[int]
    ) -> dict[Shares, Probe]:
        """Of the nodes that would tell the same, only the cheapest is worth scoring."""
        cheapest: dict[Shares, Probe] = {}
        for node in nodes:
            probe = self._price(node)
            if probe is None:
                continue
            shares = partition.late_shares(node, scored)
            if shares not in cheapest or _both_prices(probe) < _both_prices(cheapest[shares]):
                cheapest[shares] = probe
        return cheapest

    def _dearest(self, probes: Sequence[Probe]) -> float:
        """Prices are taken as shares of this, since they may be too large for a float."""
        prices = [self._evidence.biller.repeat_price or 0]
        for probe in probes:
            prices += [probe.pass_price, probe.fail_price]
        return max(prices) or 1

    def _value(self, probe: Probe, lesson: Lesson, dearest: float) -> float:
        """The best information for the price, among the numbers of runs."""
        price = lesson.chance_to_fail * share(probe.fail_price, dearest)
        price += (1 - lesson.chance_to_fail) * share(probe.pass_price, dearest)
        first = max(_LEAST_PRICE, price) / self._chance_testable(probe.node)
        repeat_price = self._evidence.biller.repeat_price
        repeat = max(_LEAST_PRICE, price if repeat_price is None else share(repeat_price, dearest))
        return max(
            [
                gain / (first + (runs - 1) * repeat)
                for runs, gain in zip(RUNS_AHEAD, lesson.gains, strict=True)
            ]
        )


def _leading_parts(doubt: Doubt) -> tuple[list[int], list[int]]:
    """Those that take part in the scores, and those of them that new nodes are drawn from. Both rise."""
    weights = doubt.parts
    leading = heapq.nlargest(_MOST_PARTS_SCORED, range(len(weights)), key=weights.__getitem__)
    left = sum(weights) + doubt.no_change - max(doubt.no_change, *weights)
    scored = []
    worth_splitting = []
    for part in sorted(leading):
        is_first = part == leading[0]
        if is_first or weights[part] > _LEAST_SHARE_SCORED * left:
            scored.append(part)
        if is_first or weights[part] > _LEAST_SHARE_SPLIT * left:
            worth_splitting.append(part)
    return scored, worth_splitting


def _both_prices(probe: Probe) -> float:
    return total([probe.pass_price, probe.fail_price])
