"""The parts of a history: the suspects that the same probed commits descend from."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from costsearch._search.spaces.base import Space
from costsearch._search.spaces.git.bracket import Ancestry
from costsearch._search.spaces.partition import SPLITTERS_PER_PART, Coverage, Partition, Summable
from costsearch._search.spaces.stage import Ladder, ListedWeights, Stage


class CommitPartition(Partition):
    """Each probed node has a bit, and a part's *mask* has the bits of those that descend from it."""

    def __init__(
        self, space: Space[Ancestry], priors: Sequence[float], stated: Ancestry, coverage: Coverage
    ) -> None:
        self._space = space
        self._priors = priors  # of each node
        self._stated = stated
        self._parents = stated.history.parents
        self._blocked = coverage.blocked
        self._closed = {*coverage.blocked, *coverage.probed}  # these split nothing further
        self._bits = {node: 1 << index for index, node in enumerate(coverage.probed)}

        members_by_mask = self._suspects_by_mask()
        self._masks = list(members_by_mask)
        self._members = list(members_by_mask.values())
        self._part_of = {node: part for part, nodes in enumerate(self._members) for node in nodes}
        self.weights = [sum(map(priors.__getitem__, nodes)) for nodes in self._members]

        self._ancestors: dict[int, dict[int, float]] = {}  # for each splitter, their weight in each part

        *early_ends, late_end = stated.vouchers
        self.early_end = max((node for node in early_ends if node not in self._blocked), default=None)
        self.late_end = None if late_end in self._blocked else late_end
        self.weighed_apart = stated.imported | {*stated.vouchers}.difference(self.ends)

    def late_totals(self, amounts: Mapping[int, Summable]) -> list[Summable]:
        by_bit = [(bit, amounts.get(node, 0)) for node, bit in self._bits.items()]
        return [sum(amount for bit, amount in by_bit if mask & bit) for mask in self._masks]

    def late_shares(self, node: int, parts: Sequence[int]) -> tuple[float, ...]:
        if node in self._bits:
            return tuple(1 if self._masks[part] & self._bits[node] else 0 for part in parts)
        if node in self._ancestors:
            return tuple(self._ancestors[node].get(part, 0) / self.weights[part] for part in parts)
        if node == self._stated.late:
            return (1,) * len(parts)
        return (0,) * len(parts)

    def splitters(self, part: int) -> list[int]:
        """Picks splitters from the chain below the latest one, and counts the ancestors of each."""
        tip = self._latest_splitter(part)
        if tip is None:
            return []
        chain = [node for node in self._stated.chain(tip) if self._part_of[node] == part]
        brought_in = list(map(self._weight_by_part, self._stated.brought_in(chain)))
        weights = ListedWeights([by_part.get(part, 0) for by_part in brought_in])
        stage = Stage(Ladder.of(chain), weights, self._space.prices)
        places = stage.sample(range(len(chain)), SPLITTERS_PER_PART, stage.places_of(self._blocked))

        ancestors: dict[int, float] = defaultdict(float)
        for place in range(places[-1] + 1):
            for other_part, weight in brought_in[place].items():
                ancestors[other_part] += weight
            if place in places:
                self._ancestors[chain[place]] = dict(ancestors)
        return [chain[place] for place in places]

    def can_split(self, part: int) -> bool:
        return self._latest_splitter(part) is not None

    def is_settled(self, part: int) -> bool:
        return len(self._members[part]) == 1

    def other_ends(self, part: int) -> list[int]:
        [answer] = self._members[part]
        cleared_parents = set(self._parents[answer]) - self._stated.suspects
        vouchers = {self._stated.cleared_by[parent] for parent in cleared_parents}
        return sorted(vouchers - {self.early_end, *self._blocked})

    def leaders(self, part: int, count: int) -> list[tuple[int, float]]:
        heaviest = heapq.nlargest(count, self._members[part], key=self._priors.__getitem__)
        return [(node, self._priors[node] / self.weights[part]) for node in heaviest]

    def predecessors(self, part: int, answer: int) -> Sequence[int]:
        return self._parents[answer]

    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        belief_in = {}
        for part, belief in enumerate(beliefs):
            if belief:
                for node in self._members[part]:
                    belief_in[node] = belief * self._priors[node] / self.weights[part]

        nodes = []
        wanted = least
        for node in sorted(belief_in, key=belief_in.__getitem__, reverse=True):
            nodes.append(node)
            wanted -= belief_in[node]
            if wanted <= 0:
                break
        for part in {self._part_of[node] for node in nodes}:
            if not self.can_split(part):
                nodes += self._members[part]
        return tuple(map(self._space.label, sorted(set(nodes))))

    def _suspects_by_mask(self) -> dict[int, list[int]]:
        masks = [0] * self._space.size
        for node in reversed(range(self._space.size)):  # children come before their parents
            masks[node] |= self._bits.get(node, 0)
            for parent in self._parents[node]:
                masks[parent] |= masks[node]
        by_mask: dict[int, list[int]] = {}
        for node in sorted(self._stated.suspects):
            by_mask.setdefault(masks[node], []).append(node)
        return by_mask

    def _latest_splitter(self, part: int) -> int | None:
        """Any open member splits the part, but for one that descends from all the others."""
        *others, last = self._members[part]
        if last not in self._closed:
            with_children = {parent for node in self._members[part] for parent in self._parents[node]}
            if not with_children.issuperset(others):
                return last
        return next((node for node in reversed(others) if node not in self._closed), None)

    def _weight_by_part(self, nodes: Sequence[int]) -> dict[int, float]:
        by_part: dict[int, float] = defaultdict(float)
        for node in nodes:
            by_part[self._part_of[node]] += self._priors[node]
        return by_part
