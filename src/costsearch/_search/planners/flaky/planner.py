"""From the evidence to the next probes, when verdicts are only evidence.

docs/methods/flaky.md has the method.
"""

import heapq
from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from operator import mul, sub

from costsearch._search.evidence import Evidence, Probe, Verdict
from costsearch._search.planners.flaky.belief import RUNS_AHEAD
from costsearch._search.planners.flaky.stopping import Reading
from costsearch._search.planners.reliable import survey
from costsearch._search.planners.skips import Terrain
from costsearch._search.result import Finding, Forecast, PlanKind
from costsearch._search.settings import Flaky
from costsearch._search.spaces.arithmetic import share, total
from costsearch._search.spaces.partition import Cells

# Cells with less than this share of the doubt that is left take no part in choosing a probe.
_LEAST_SHARE_SCORED, _LEAST_SHARE_SPLIT, _MOST_CELLS_SCORED = 0.004, 0.03, 20
_LEAST_PRICE = 1e-3  # as a share of the dearest choice, or a free probe would be repeated for ever


class FlakyPlanner:
    kind: PlanKind = "flaky"

    def __init__(self, evidence: Evidence, flaky: Flaky) -> None:
        self._evidence, self._flaky = evidence, flaky
        self._probed = sorted({*+evidence.counts["pass"], *+evidence.counts["fail"]})
        self._terrain: Terrain | None = None
        self._known_reading: Reading | None = None
        self._cells = self._new_cells()
        self._prices: dict[int, Probe] = {}

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        reading = self._reading
        if reading.status != "searching":
            return []
        if reading.checks:
            due = [node for node, runs in reading.checks.items() for _ in range(runs - running.count(node))]
            return self._built_first(due, running)[:count]
        options = self._options()
        busy = [option for node in running for option in options if option.node == node]
        chosen: list[int] = []
        for _ in range(count):
            ready = [option for option in options if self._built_first([option.node], [*running, *chosen])]
            if not ready:
                break
            busy.append(max(ready, key=lambda option: option.value_beside(busy)))
            chosen.append(busy[-1].node)
        return chosen

    def matters(self, node: int) -> bool:
        return self._reading.status == "searching" and not self._evidence.is_blocked(node)

    def follow(self, verdict: Verdict) -> None:
        node, is_testable = verdict.node, verdict.reply != "skip"
        if self._terrain:
            self._terrain.observe(node, is_testable)
        if is_testable and self._evidence.runs(node) == 1:
            insort(self._probed, node)
        if not is_testable or self._evidence.counts[verdict.reply][node] == 1:
            self._cells = self._new_cells()
        self._prices.pop(node, None)
        self._known_reading = None

    def finding(self) -> Finding:
        return self._reading.finding()

    def forecast(self) -> Forecast:
        return Forecast(self._evidence.untried if self._reading.status == "searching" else 0)

    def odds(self, count: int) -> list[tuple[int, float]]:
        return [(node, belief) for belief, node, _ in self._reading.leaders(count)]

    @property
    def _reading(self) -> Reading:
        if self._known_reading is None:
            self._known_reading = Reading(self._evidence, self._cells, self._flaky.confidence)
        return self._known_reading

    def _new_cells(self) -> Cells:
        evidence = self._evidence
        probed = tuple(self._probed)
        return evidence.space.cells(evidence.bracket, probed, evidence.blocked, evidence.top_early)

    def _built_first(self, nodes: Sequence[int], running: Sequence[int]) -> list[int]:
        """Less those that would pay their first price a second time, when waiting makes them a repeat."""
        started, kept = set(running), []
        for node in nodes:
            if node not in started or self._flaky.repeat_cost is None or self._evidence.runs(node):
                kept.append(node)
            started.add(node)
        return kept

    def _options(self) -> list["_Option"]:
        evidence, cells, belief = self._evidence, self._cells, self._reading.belief
        doubt = 1 - max(belief.no_change, *belief.cells)
        ranked = heapq.nlargest(_MOST_CELLS_SCORED, range(len(belief.cells)), key=belief.cells.__getitem__)
        scored = ranked[:1] + [
            cell for cell in ranked[1:] if belief.cells[cell] > _LEAST_SHARE_SCORED * doubt
        ]
        scored.sort()
        early_ends, late_ends = cells.ends()
        nodes = [*self._probed, *early_ends, *late_ends]
        for cell in scored:
            if belief.cells[cell] >= _LEAST_SHARE_SPLIT * doubt or cell == ranked[0]:
                nodes += cells.splitters(cell)

        # Of the nodes that would tell the same, only the cheapest is scored.
        cheapest: dict[tuple[float, ...], Probe] = {}
        for node in nodes:
            if not evidence.is_blocked(node):
                if node not in self._prices:
                    self._prices[node] = evidence.probe(node)
                probe, shares = self._prices[node], cells.late_shares(node, scored)
                if shares not in cheapest or total(probe[1:]) < total(cheapest[shares][1:]):
                    cheapest[shares] = probe
        rows = [
            row if evidence.direction.late_fails else tuple([1 - part for part in row]) for row in cheapest
        ]
        masses = [belief.cells[cell] for cell in scored]
        repeat_cost = self._flaky.repeat_cost
        dearest = max([repeat_cost or 0, *(max(probe[1:]) for probe in cheapest.values())]) or 1
        options = []
        for row, probe, (chance, gains) in zip(
            rows, cheapest.values(), belief.gains(scored, rows), strict=True
        ):
            price = chance * share(probe.fail_price, dearest) + (1 - chance) * share(
                probe.pass_price, dearest
            )
            repeat = max(_LEAST_PRICE, price if repeat_cost is None else share(repeat_cost, dearest))
            first = max(_LEAST_PRICE, price) / self._chance_testable(probe.node)
            value = max(
                gain / (first + (runs - 1) * repeat) for runs, gain in zip(RUNS_AHEAD, gains, strict=True)
            )
            options.append(_Option(probe.node, value, gains[0], list(map(mul, row, masses))))
        return options

    def _chance_testable(self, node: int) -> float:
        if not self._evidence.skipped:
            return 1
        self._terrain = self._terrain or survey(self._evidence)
        return self._terrain.chance_testable(node)


@dataclass
class _Option:
    node: int
    value: float  # information for its price
    gain: float  # from one run, in nats
    faulty: list[float]  # the belief, cell by cell, that puts it on the faulty side

    def value_beside(self, others: Sequence["_Option"]) -> float:
        """Less what each of the others will tell anyway: much if it is near, and the test is sure."""
        value = self.value
        for other in others:
            distance = sum(map(abs, map(sub, self.faulty, other.faulty)))
            value *= 1 - max(0, 1 - 2 * distance) * min(0.9, 2 * other.gain / log(2))
        return value
