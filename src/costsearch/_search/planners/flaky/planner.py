"""From the evidence to the next probes, when verdicts are only evidence.

docs/methods/flaky.md has the method.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from costsearch._search.direction import Reply
from costsearch._search.events import Probe, Readings, Rerun, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners.base import Planner
from costsearch._search.planners.flaky.assessment import Assessment
from costsearch._search.planners.flaky.options import Option, leading_parts, scored
from costsearch._search.planners.skips import Terrain
from costsearch._search.result import Finding, Forecast, PlanKind
from costsearch._search.spaces.arithmetic import total
from costsearch._search.spaces.partition import Coverage, Partition

# To bound the work, a part is scored, or gives new nodes to probe, only if it holds this share of the doubt.
_LEAST_SHARE_SCORED = 0.004
_LEAST_SHARE_SPLIT = 0.03


class FlakyPlanner(Planner):
    """`assess` says what the evidence amounts to."""

    kind: PlanKind = "flaky"

    def __init__(self, evidence: Evidence, assess: Callable[[Evidence, Partition], Assessment]) -> None:
        self._evidence = evidence
        self._assess = assess
        self._known_assessment: Assessment | None = None
        self._terrain = Terrain(evidence)
        self._divide_outcomes()

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        assessment = self._assessment()
        if assessment.status != "searching":
            return []
        if assessment.checks:
            return self._checks_due(running)[:count]

        options = self._options(assessment)
        busy = [option for node in running for option in options if option.node == node]
        chosen: list[int] = []
        for _ in range(count):
            started = {*running, *chosen}
            ready = [option for option in options if not self._must_wait(option.node, started)]
            if not ready:
                break
            best = max(ready, key=lambda option: option.value_beside(busy))
            busy.append(best)
            chosen.append(best.node)
        return chosen

    def matters(self, node: int) -> bool:
        return self._assessment().status == "searching" and not self._evidence.is_blocked(node)

    def follow(self, verdict: Verdict) -> None:
        self._known_assessment = None
        is_first_of_its_kind = self._evidence.counts[verdict.reply][verdict.node] == 1
        if is_first_of_its_kind:
            self._divide_outcomes()

    def judge(self, readings: Readings, beside: int | None) -> Reply:
        return self._assessment().judge(readings, beside)

    def finding(self) -> Finding:
        return self._assessment().finding()

    def reruns(self) -> list[Rerun]:
        return self._assessment().reruns()

    def forecast(self) -> Forecast:
        is_searching = self._assessment().status == "searching"
        return Forecast(self._evidence.untried if is_searching else 0)

    def odds(self, count: int) -> list[tuple[int, float]]:
        return [(leader.node, leader.belief) for leader in self._assessment().leaders(count)]

    def _assessment(self) -> Assessment:
        if self._known_assessment is None:
            self._known_assessment = self._assess(self._evidence, self._partition)
        return self._known_assessment

    def _divide_outcomes(self) -> None:
        evidence = self._evidence
        self._probed = sorted({*evidence.counts["pass"], *evidence.counts["fail"]})
        coverage = Coverage(self._probed, evidence.blocked, evidence.top_early)
        self._partition = evidence.space.partition(evidence.bracket, coverage)
        self._splitters = cache(self._partition.splitters)

    def _options(self, assessment: Assessment) -> list[Option]:
        biller = self._evidence.biller
        nodes = [*self._probed, *self._partition.ends]
        for part in leading_parts(assessment, _LEAST_SHARE_SPLIT):
            nodes += self._splitters(part)

        # Of the nodes that would tell the same, only the cheapest is worth scoring.
        parts = leading_parts(assessment, _LEAST_SHARE_SCORED)
        alike = defaultdict(list)
        for node in filter(assessment.may_probe, dict.fromkeys(nodes)):
            alike[self._partition.late_shares(node, parts)].append(biller.probe(node))
        cheapest = {shares: min(probes, key=_both_prices) for shares, probes in alike.items()}
        return scored(cheapest, assessment, parts, biller.repeat_price, self._terrain.chance_testable)

    def _checks_due(self, running: Sequence[int]) -> list[int]:
        started = set(running)
        due = []
        for node, runs in self._assessment().checks.items():
            for _ in range(runs - running.count(node)):
                if not self._must_wait(node, started):
                    due.append(node)
                    started.add(node)
        return due

    def _must_wait(self, node: int, started: set[int]) -> bool:
        """Whether it would pay its first price a second time, when waiting makes it a repeat."""
        biller = self._evidence.biller
        return node in started and biller.repeat_price is not None and not biller.is_built(node)


def _both_prices(probe: Probe) -> float:
    return total([probe.pass_price, probe.fail_price])
