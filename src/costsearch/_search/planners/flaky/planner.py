"""From the evidence to the next probes, when verdicts are only evidence.

docs/methods/flaky.md has the method.
"""

from bisect import insort
from collections.abc import Callable, Sequence
from typing import TypeAlias

from costsearch._search.direction import Reply
from costsearch._search.events import Probe, Readings, Rerun, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners.base import Planner
from costsearch._search.planners.flaky.assessment import Assessment
from costsearch._search.planners.flaky.options import Scorer
from costsearch._search.planners.skips import Terrain
from costsearch._search.result import Finding, Forecast, PlanKind
from costsearch._search.spaces.partition import Coverage, Partition

Assess: TypeAlias = Callable[[Evidence, Partition, float], Assessment]


class FlakyPlanner(Planner):
    """`assess` says what the evidence amounts to, at the given `confidence`."""

    kind: PlanKind = "flaky"

    def __init__(self, evidence: Evidence, assess: Assess, confidence: float) -> None:
        self._evidence = evidence
        self._assess = assess
        self._confidence = confidence
        self._probed = sorted({*+evidence.counts["pass"], *+evidence.counts["fail"]})
        self._partition = self._new_partition()
        self._known_assessment: Assessment | None = None
        self._terrain = Terrain(evidence)
        self._known_prices: dict[int, Probe] = {}

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        assessment = self._assessment()
        if assessment.status != "searching":
            return []
        if assessment.checks:
            return self._checks_due(running)[:count]

        scorer = Scorer(self._evidence, self._price, self._terrain.chance_testable)
        options = scorer.options(assessment, self._partition, self._probed)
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
        node = verdict.node
        if verdict.reply != "skip" and self._evidence.runs(node) == 1:
            insort(self._probed, node)
        is_first_of_its_kind = self._evidence.counts[verdict.reply][node] == 1
        if is_first_of_its_kind:
            self._partition = self._new_partition()
        self._forget_prices(node)
        self._known_assessment = None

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
            self._known_assessment = self._assess(self._evidence, self._partition, self._confidence)
        return self._known_assessment

    def _new_partition(self) -> Partition:
        evidence = self._evidence
        coverage = Coverage(tuple(self._probed), evidence.blocked, evidence.top_early)
        return evidence.space.partition(evidence.bracket, coverage)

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

    def _forget_prices(self, probed: int) -> None:
        """A probe builds its node. It may also build the reference, or take the place of another build."""
        settings = self._evidence.settings
        if settings.flaky and settings.flaky.builds_kept is None:
            self._known_prices.pop(probed, None)
        else:
            self._known_prices.clear()

    def _price(self, node: int) -> Probe | None:
        if self._evidence.is_blocked(node):
            return None
        if node not in self._known_prices:
            self._known_prices[node] = self._evidence.probe(node)
        return self._known_prices[node]
