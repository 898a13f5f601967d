"""The cells of a history: the suspects that the same probed commits descend from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from costsearch._search.spaces.base import Space
from costsearch._search.spaces.git.bracket import Ancestry
from costsearch._search.spaces.partition import SPLITTERS_PER_CELL, Cells
from costsearch._search.spaces.stage import Ladder, ListedWeights, Stage


class GraphCells(Cells):
    def __init__(
        self, space: Space[Ancestry], stated: Ancestry, probed: Sequence[int], blocked: Sequence[int]
    ) -> None:
        self._space, self._stated, self._blocked = space, stated, blocked
        self._closed = {*blocked, *probed}
        self._bits = {node: 1 << index for index, node in enumerate(probed)}
        descendants = [0] * space.size  # for each node, a bit for each probed one that descends from it
        for node in reversed(range(space.size)):
            descendants[node] |= self._bits.get(node, 0)
            for parent in stated.history.parents[node]:
                descendants[parent] |= descendants[node]
        members: dict[int, list[int]] = {}
        for node in sorted(stated.suspects):
            members.setdefault(descendants[node], []).append(node)
        self._masks, self._members = list(members), list(members.values())
        self._cell_of = {node: cell for cell, nodes in enumerate(self._members) for node in nodes}
        self.weights = [len(nodes) for nodes in self._members]
        self._holds: dict[int, Counter[int]] = {}  # for each splitter, how many of each cell it descends from
        self._splitters: dict[int, list[int]] = {}

    def late_totals(self, counts: Mapping[int, int]) -> list[int]:
        return [sum(counts[node] for node, bit in self._bits.items() if mask & bit) for mask in self._masks]

    def late_shares(self, node: int, cells: Sequence[int]) -> tuple[float, ...]:
        if node in self._bits:
            return tuple(1 if self._masks[cell] & self._bits[node] else 0 for cell in cells)
        if node in self._holds:
            return tuple(self._holds[node][cell] / self.weights[cell] for cell in cells)
        return (1 if node == self._stated.late else 0,) * len(cells)

    def splitters(self, cell: int) -> list[int]:
        if cell not in self._splitters:
            self._splitters[cell] = self._sampled(cell)
        return self._splitters[cell]

    def can_split(self, cell: int) -> bool:
        return next(self._tips(cell), None) is not None

    def is_settled(self, cell: int) -> bool:
        return self.weights[cell] == 1

    def ends(self) -> tuple[list[int], list[int]]:
        *earlies, late = self._stated.vouchers
        testable = [node for node in earlies if node not in self._blocked]
        return testable[-1:], [late] * (late not in self._blocked)

    def other_ends(self, cell: int) -> list[int]:
        stated, [answer] = self._stated, self._members[cell]
        parents = set(stated.history.parents[answer]) - stated.suspects
        return sorted({stated.cleared_by[parent] for parent in parents} - {*self.ends()[0], *self._blocked})

    def leaders(self, cell: int, count: int) -> list[tuple[int, float]]:
        return [(node, 1 / self.weights[cell]) for node in self._members[cell][:count]]

    def before(self, cell: int, answer: int) -> int | None:
        return next(iter(self._stated.history.parents[answer]), None)

    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        nodes = []
        for cell in sorted(range(len(beliefs)), key=lambda cell: -beliefs[cell] / self.weights[cell]):
            if least <= 0 or not beliefs[cell]:
                break
            needed = int(least / beliefs[cell] * self.weights[cell]) + 1 if least < beliefs[cell] else None
            nodes += self._members[cell][: needed if self.can_split(cell) else None]
            least -= beliefs[cell]
        return tuple(map(self._space.label, sorted(nodes)))

    def _tips(self, cell: int) -> Iterator[int]:
        """Its open members, latest first, but for one that descends from all the others."""
        *others, last = self._members[cell]
        if last not in self._closed and others:
            with_children = {
                parent for node in self._members[cell] for parent in self._stated.history.parents[node]
            }
            if not with_children.issuperset(others):
                yield last
        yield from (node for node in reversed(others) if node not in self._closed)

    def _sampled(self, cell: int) -> list[int]:
        """From the chain below its latest open member."""
        tip = next(self._tips(cell), None)
        if tip is None:
            return []
        chain = [node for node in self._stated.chain(tip) if self._cell_of[node] == cell]
        steps = [Counter(map(self._cell_of.__getitem__, nodes)) for nodes in self._stated.brought_in(chain)]
        stage = Stage(Ladder.of(chain), ListedWeights([step[cell] for step in steps]), self._space.prices)
        places = stage.sample(range(len(chain)), SPLITTERS_PER_CELL, stage.places_of(self._blocked))
        held: Counter[int] = Counter()
        for place in range(places[-1] + 1):
            held.update(steps[place])
            if place in places:
                self._holds[chain[place]] = held.copy()
        return [chain[place] for place in places]
