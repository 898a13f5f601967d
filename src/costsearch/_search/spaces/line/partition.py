"""The parts of a line, of candidates or of sizes: the stretches between its probed nodes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from costsearch._search.spaces.base import Space
from costsearch._search.spaces.line.base import Bounds
from costsearch._search.spaces.partition import SPLITTERS_PER_PART, Coverage, Partition, Summable
from costsearch._search.spaces.stage import EvenWeights, Weights, open_runs

# Up to this many outcomes of uneven weight, the shortest run of suspects is found exactly.
_MOST_WEIGHED_SINGLY = 2000


class LinePartition(Partition):
    """Part i is the outcomes [cuts[i], cuts[i + 1])."""

    def __init__(self, space: Space[Bounds], weights: Weights, stated: Bounds, coverage: Coverage) -> None:
        self._space = space
        self._outcome_weights = weights
        self._stated = stated
        self._probed = coverage.probed
        self._blocked = coverage.blocked

        first_outcome = max(1, stated.lo)
        last_outcome = min(stated.hi, space.size - 1)
        ceiling = space.ceiling(stated, coverage.blocked, coverage.top_early)
        # The nodes that may be probed now. There is at least one, even in a line with no outcomes.
        self._allowed = range(first_outcome - 1, max(first_outcome, min(ceiling, last_outcome) + 1))
        if runs := open_runs(self._allowed, self._blocked):
            self.early_end = runs[0][0]
            self.late_end = runs[-1][-1]

        self._cuts = []
        if first_outcome <= last_outcome:
            inner_cuts = [node + 1 for node in self._probed if first_outcome <= node < last_outcome]
            self._cuts = [first_outcome, *inner_cuts, last_outcome + 1]
        self.weights = [weights.total(start, stop) for start, stop in pairwise(self._cuts)]

    def late_totals(self, amounts: Mapping[int, Summable]) -> list[Summable]:
        below = list(accumulate((amounts.get(node, 0) for node in self._probed), initial=0))
        return [below[-1] - below[bisect_left(self._probed, start)] for start in self._cuts[:-1]]

    def late_shares(self, node: int, parts: Sequence[int]) -> tuple[float, ...]:
        # The outcomes up to `node` make it late: all those of the parts before `next_part`, and some of its.
        next_part = bisect_right(self._cuts, node + 1) - 1
        shares: list[float] = [1] * bisect_left(parts, next_part)
        if next_part in parts and self._cuts[next_part] <= node:
            weight = self._outcome_weights.total(self._cuts[next_part], node + 1)
            shares.append(weight / self.weights[next_part])
        shares += [0] * (len(parts) - len(shares))
        return tuple(shares)

    def splitters(self, part: int) -> list[int]:
        if not self._has_open_node(part):
            return []
        stage = next(self._space.stages(self._reachable(part), self._blocked))
        places = stage.sample(range(stage.nodes.size), SPLITTERS_PER_PART, stage.places_of(self._blocked))
        return [stage.nodes[place] for place in places]

    def can_split(self, part: int) -> bool:
        is_out_of_reach = self._bounds(part).hi > self._allowed.stop
        may_reach_further = self._allowed[-1] not in self._blocked
        return (is_out_of_reach and may_reach_further) or self._has_open_node(part)

    def is_settled(self, part: int) -> bool:
        return self._space.conclusion(self._bounds(part)) is not None

    def ceiling_past(self, part: int, doublings: int) -> int | None:
        node = self._bounds(part).hi
        for _ in range(doublings):
            node = self._space.ceiling(self._stated, self._blocked, top_early=node)
            if node >= self._space.size:
                return None
        return node

    def leaders(self, part: int, count: int) -> list[tuple[int, float]]:
        start, stop = self._cuts[part : part + 2]
        if self.is_settled(part):
            return [(stop - 1, 1)]
        weights = self._outcome_weights
        heaviest = weights.heaviest(start, stop, count)
        return [(node, weights.total(node, node + 1) / self.weights[part]) for node in heaviest]

    def predecessors(self, part: int, answer: int) -> list[int]:
        return [self._cuts[part] - 1 if self.is_settled(part) else answer - 1]

    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        for part, belief in enumerate(beliefs):
            if belief >= least and not self.can_split(part):
                return self._all_suspects(part)
        cuts, masses = self._finest_beliefs(beliefs)
        first, last = min(self._runs_holding(least, cuts, masses), key=lambda run: run[1] - run[0])
        return self._space.suspects(Bounds(first, last, self._space.size))

    def _all_suspects(self, part: int) -> Sequence[Any]:
        bounds = self._bounds(part)
        # That the very first is late counts as no change, but while it is skipped it is a suspect too.
        if bounds.lo == 1 and self._stated.early is None and 0 in self._blocked[:1]:
            bounds = bounds._replace(lo=0)
        return self._space.suspects(bounds)

    def _finest_beliefs(self, beliefs: Sequence[float]) -> tuple[list[int], list[float]]:
        """Cuts and the belief between each two: outcome by outcome, where that matters and is quick."""
        cuts = self._cuts
        if isinstance(self._outcome_weights, EvenWeights) or cuts[-1] - cuts[0] > _MOST_WEIGHED_SINGLY:
            return cuts, list(beliefs)
        masses = []
        for part, (start, stop) in enumerate(pairwise(cuts)):
            for weight in self._outcome_weights.each(start, stop):
                masses.append(beliefs[part] * weight / self.weights[part])
        return list(range(cuts[0], cuts[-1] + 1)), masses

    def _runs_holding(self, least: float, cuts: list[int], masses: list[float]) -> Iterator[tuple[int, int]]:
        """The first and last outcome of each run that holds `least`, and that starts or ends at a cut."""
        mass_before = list(accumulate(masses, initial=0.0))

        def outcome_reaching(mass: float) -> int:
            index = bisect_left(mass_before, mass, 1, len(masses)) - 1
            start, stop = cuts[index : index + 2]
            share = (mass - mass_before[index]) / (masses[index] or 1)
            weight = share * self._outcome_weights.total(start, stop)
            return self._outcome_weights.cut(start, stop, weight)

        yield cuts[0], cuts[-1] - 1
        for cut, mass in zip(cuts, mass_before, strict=True):
            if mass + least <= mass_before[-1]:
                yield cut, max(cut, outcome_reaching(mass + least))
            if mass > least:
                yield min(cut - 1, outcome_reaching(mass - least)), cut - 1

    def _has_open_node(self, part: int) -> bool:
        bounds = self._reachable(part)
        return bounds.lo < bounds.hi and self._space.untried(bounds, self._blocked) > 0

    def _bounds(self, part: int) -> Bounds:
        """What would be known if the change were known to be in this part."""
        return Bounds(self._cuts[part], self._cuts[part + 1] - 1, self._space.size)

    def _reachable(self, part: int) -> Bounds:
        bounds = self._bounds(part)
        return bounds._replace(hi=min(bounds.hi, self._allowed.stop))
