"""Steering among skips: which candidates are likely to be testable, and a menu that favours them.

Untestable candidates may come in blocks or be scattered, and the search learns which as it goes. Only a
culprit that is testable, and follows a testable candidate, can be named; any other ends the search only
once all its neighbours have been tried, in whatever order. So the weight of an outcome is scaled by the
odds that it can be named, and the price of a probe by the odds that it gives a verdict. Beside a block
that closes in on its edges by halving, and among scattered skips it is nearly the plain plan.
"""

import math
from array import array
from bisect import bisect_left, insort
from dataclasses import replace
from itertools import pairwise, product

from costsearch._core.model import Constant
from costsearch._search.evidence import Evidence
from costsearch._search.spaces.stage import Menu, Stage, between, open_runs, singly

SKIPS_BEFORE_STEERING = 2
_SHARES_UNTESTABLE = (0.1, 0.3, 0.6)
_SCATTERED = 0.01  # a block length so short that neighbours say nothing
_BLOCK_GROWTH = 6
_LEAST_BELIEF = 0.02
# Each skip cuts one of the widest gaps well inside, so looking at no others keeps the work of skipping all
# n candidates to O(n log n).
_MOST_GAPS_SEARCHED = 8
_SAMPLES_PER_GAP = 12


class Terrain:
    """Testability as a two-state Markov chain along the nodes, with its share and block length unknown."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._verdicts_seen = 0
        width = evidence.space.size
        blocks = [
            width / _BLOCK_GROWTH**power for power in range(max(1, int(math.log(width, _BLOCK_GROWTH))))
        ]
        priors = {_SCATTERED: 1 / 2} | {length: 1 / rank for rank, length in enumerate(blocks, 2)}
        self._chains = list(product(_SHARES_UNTESTABLE, priors))
        self._beliefs = [priors[length] for _, length in self._chains]
        self._likely = list(zip(self._beliefs, self._chains, strict=True))
        self._nodes: list[int] = []
        self._is_testable: dict[int, bool] = {}

    def chance_testable(self, node: int) -> float:
        if not self._evidence.skipped:
            return 1
        for verdict in self._evidence.verdicts[self._verdicts_seen :]:
            self._observe(verdict.node, verdict.reply != "skip")
            self._verdicts_seen += 1
        if node in self._is_testable:
            return float(self._is_testable[node])
        sides = self._neighbours(node)
        total = math.fsum(belief * _odds(*chain, *sides) for belief, chain in self._likely)
        return max(total / math.fsum(belief for belief, _ in self._likely), 1e-9)

    def _observe(self, node: int, is_testable: bool) -> None:
        if node in self._is_testable:
            return
        sides = self._neighbours(node)
        odds = (_odds(*chain, *sides) for chain in self._chains)
        beliefs = [
            belief * (each if is_testable else 1 - each)
            for belief, each in zip(self._beliefs, odds, strict=True)
        ]
        total = math.fsum(beliefs) or 1
        self._beliefs = [max(belief / total, 1e-9) for belief in beliefs]  # none is ruled out for good
        least = _LEAST_BELIEF * max(self._beliefs)
        self._likely = [pair for pair in zip(self._beliefs, self._chains, strict=True) if pair[0] >= least]
        insort(self._nodes, node)
        self._is_testable[node] = is_testable

    def _neighbours(self, node: int) -> list[tuple[int, bool]]:
        """The distance to the nearest observation on each side, and whether that was testable."""
        place = bisect_left(self._nodes, node)
        return [
            (abs(other - node), self._is_testable[other])
            for other in self._nodes[max(0, place - 1) : place + 1]
        ]


def _odds(share: float, block_length: float, *neighbours: tuple[int, bool]) -> float:
    """That a node is testable. The chain is reversible, so each neighbour counts alike."""
    testable = 1 - share
    untestable = share
    for distance, is_testable in neighbours:
        forgotten = -math.expm1(-distance / block_length)
        by_chance = forgotten * (1 - share if is_testable else share)
        alike = by_chance + 1 - forgotten
        testable *= alike if is_testable else by_chance
        untestable *= by_chance if is_testable else alike
    return testable / (testable + untestable)


class Gaps:
    """The places of a stage that are closed to probes, and the gaps between its skips by width."""

    def __init__(self, stage: Stage, evidence: Evidence) -> None:
        self.stage = stage
        self.closed = stage.places_of(evidence.blocked)
        self._evidence = evidence
        self._walls = [-1, *stage.places_of(evidence.skipped), stage.nodes.size]
        self._by_width = sorted(self._gap(*walls) for walls in pairwise(self._walls))

    @property
    def has_room(self) -> bool:
        return len(self.closed) < self.stage.nodes.size

    @property
    def open_places(self) -> list[range]:
        return open_runs(range(self.stage.nodes.size), self.closed)

    @property
    def needs_steering(self) -> bool:
        return len(self.stage.nodes.spanned(self._evidence.skipped)) >= SKIPS_BEFORE_STEERING

    @property
    def is_walled_in(self) -> bool:
        """Whether all that is left lies between skips."""
        return not (self._gap(*self._walls[:2])[0] or self._gap(*self._walls[-2:])[0])

    def skip(self, node: int) -> None:
        for place in self.stage.places_of([node]):
            if between(self.closed, place, place + 1):
                continue
            index = bisect_left(self._walls, place)
            left, right = self._walls[index - 1 : index + 1]
            del self._by_width[bisect_left(self._by_width, self._gap(left, right))]
            self._walls.insert(index, place)
            insort(self.closed, place)
            insort(self._by_width, self._gap(left, place))
            insort(self._by_width, self._gap(place, right))

    def menu(self, terrain: Terrain, busy: int) -> Menu:
        """A sample of the outer gaps and the widest, with enough of them for `busy` probes at once."""
        stage = self.stage
        outer = [self._gap(*self._walls[:2]), self._gap(*self._walls[-2:])]
        # A gap between two skips is passed over while one beside a bound is wider, however cheap it is.
        least = max(1, max(outer)[0])
        widest = [gap for gap in self._by_width[-max(_MOST_GAPS_SEARCHED, 2 * busy) :] if gap[0] >= least]
        places: list[int] = []
        weights = array("d", [0])
        for left, right in sorted({gap[1:] for gap in (*outer, *widest)}):
            picks = stage.sample(range(left + 1, right), _SAMPLES_PER_GAP + 2 * busy, self.closed)
            places += picks
            # What lies past one gap's last pick and before the next gap's first is one outcome.
            for index, (first, last) in enumerate(pairwise([left, *picks, right])):
                middle = min((first + last + 1) // 2, stage.nodes.size - 1)
                odds = terrain.chance_testable(stage.nodes[middle])
                if index:
                    weights.append(0)
                weights[-1] += stage.weights.total(first + 1, last + 1) * max(odds, 1e-3)
        menu = stage.menu(singly(places))
        menu = menu.scaled(map(terrain.chance_testable, menu.nodes))
        return replace(menu, weights=weights if any(weights) else Constant(1, len(weights)))

    def _gap(self, left: int, right: int) -> tuple[int, int, int]:
        return right - left - 1 - len(between(self.closed, left + 1, right)), left, right
