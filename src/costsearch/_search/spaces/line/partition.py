"""The cells of a line, of candidates or of sizes: the stretches between its probed nodes."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from costsearch._search.spaces.base import Space
from costsearch._search.spaces.line.bracket import Bounds
from costsearch._search.spaces.partition import SPLITTERS_PER_CELL, Cells
from costsearch._search.spaces.stage import EvenWeights, Weights, open_runs

_MOST_WEIGHED_SINGLY = 2000


class LineCells(Cells):
    """Cell i is the outcomes cuts[i]..cuts[i + 1], without the last. No node past `top` may be probed."""

    def __init__(  # noqa: PLR0913
        self,
        space: Space[Bounds],
        weights: Weights,
        stated: Bounds,
        probed: Sequence[int],
        blocked: Sequence[int],
        top: int,
    ) -> None:
        self._space, self._weights, self._probed, self._blocked = space, weights, probed, blocked
        first, last = max(1, stated.lo), min(stated.hi, space.size - 1)
        self._stated = stated
        self._first, self._top = first - 1, max(first - 1, min(top, last))
        inner = [node + 1 for node in probed if first <= node < last]
        self._cuts = [first, *inner, last + 1] if first <= last else []
        self.weights = [weights.total(start, stop) for start, stop in pairwise(self._cuts)]

    def late_totals(self, counts: Mapping[int, int]) -> list[int]:
        below = list(accumulate((counts[node] for node in self._probed), initial=0))
        return [below[-1] - below[bisect_left(self._probed, start)] for start in self._cuts[:-1]]

    def late_shares(self, node: int, cells: Sequence[int]) -> tuple[float, ...]:
        cuts = self._cuts
        return tuple(
            [
                1 if cuts[cell + 1] <= node + 1
                else 0 if cuts[cell] > node
                else self._weights.total(cuts[cell], node + 1) / self.weights[cell]
                for cell in cells
            ]
        )  # fmt: skip

    def splitters(self, cell: int) -> list[int]:
        if not self._has_open_node(cell):
            return []
        stage = next(self._space.stages(self._reachable(cell), self._blocked))
        places = stage.sample(range(stage.nodes.size), SPLITTERS_PER_CELL, stage.places_of(self._blocked))
        return [stage.nodes[place] for place in places]

    def can_split(self, cell: int) -> bool:
        waits_for_a_pass = self._bounds(cell).hi > self._top + 1 and self._top not in self._blocked
        return waits_for_a_pass or self._has_open_node(cell)

    def is_settled(self, cell: int) -> bool:
        return self._space.conclusion(self._bounds(cell)) is not None

    def ends(self) -> tuple[list[int], list[int]]:
        runs = open_runs(range(self._first, self._top + 1), self._blocked)
        return [run[0] for run in runs[:1]], [run[-1] for run in runs[-1:]]

    def leaders(self, cell: int, count: int) -> list[tuple[int, float]]:
        start, stop = self._cuts[cell : cell + 2]
        if self.is_settled(cell):
            return [(stop - 1, 1)]
        heaviest = self._weights.heaviest(start, stop, count)
        return [(node, self._weights.total(node, node + 1) / self.weights[cell]) for node in heaviest]

    def before(self, cell: int, answer: int) -> int | None:
        return self._cuts[cell] - 1 if self.is_settled(cell) else answer - 1

    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        cuts, masses = self._cuts, list(beliefs)
        whole = [cell for cell, belief in enumerate(beliefs) if belief >= least and not self.can_split(cell)]
        if whole:
            bounds = self._bounds(whole[0])
            # That the very first is late counts as no change, but while it is skipped it is a suspect too.
            is_first_hidden = bounds.lo == 1 and self._stated.early is None and 0 in self._blocked[:1]
            return self._space.suspects(bounds._replace(lo=0) if is_first_hidden else bounds)
        if not isinstance(self._weights, EvenWeights) and cuts[-1] - cuts[0] <= _MOST_WEIGHED_SINGLY:
            masses = [
                belief * weight / total
                for belief, total, ends in zip(beliefs, self.weights, pairwise(cuts), strict=True)
                for weight in self._weights.each(*ends)
            ]
            cuts = list(range(cuts[0], cuts[-1] + 1))
        first, last = min(self._runs(cuts, masses, least), key=lambda run: run[1] - run[0])
        return self._space.suspects(Bounds(first, last, self._space.size))

    def _runs(self, cuts: list[int], masses: list[float], least: float) -> Iterator[tuple[int, int]]:
        """The first and last outcome of each run that holds `least`, and starts or ends with a cell."""
        before = list(accumulate(masses, initial=0.0))

        def reaching(mass: float) -> int:
            cell = min(max(bisect_left(before, mass), 1), len(masses)) - 1
            start, stop = cuts[cell : cell + 2]
            share = (mass - before[cell]) / (masses[cell] or 1)
            return self._weights.cut(start, stop, share * self._weights.total(start, stop))

        yield cuts[0], cuts[-1] - 1
        for cut, mass in zip(cuts, before, strict=True):
            if mass + least <= before[-1]:
                yield cut, max(cut, reaching(mass + least))
            if mass > least:
                yield min(cut - 1, reaching(mass - least)), cut - 1

    def _has_open_node(self, cell: int) -> bool:
        bounds = self._reachable(cell)
        return bounds.lo < bounds.hi and self._space.untried(bounds, self._blocked) > 0

    def _bounds(self, cell: int) -> Bounds:
        return Bounds(self._cuts[cell], self._cuts[cell + 1] - 1, self._space.size)

    def _reachable(self, cell: int) -> Bounds:
        bounds = self._bounds(cell)
        return bounds._replace(hi=min(bounds.hi, self._top + 1))
