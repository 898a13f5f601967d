"""Searching `Commits`: a graph, one chain of ancestors at a time."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from costsearch._model import Column
from costsearch._search.direction import Direction
from costsearch._search.spaces.base import Conclusion, Space
from costsearch._search.spaces.git.bracket import Ancestry
from costsearch._search.spaces.git.commits import Commits, history_of
from costsearch._search.spaces.git.partition import CommitPartition
from costsearch._search.spaces.partition import Coverage
from costsearch._search.spaces.prices import PriceList
from costsearch._search.spaces.stage import Ladder, ListedWeights, Stage


class CommitSpace(Space[Ancestry]):
    checks_ends = True

    def __init__(self, problem: Commits, direction: Direction) -> None:
        super().__init__(len(history_of(problem).hashes), direction)
        self._history = history_of(problem)
        self._prices = PriceList(problem.cost, problem.fail_cost, self.label)
        self.first_probes = list(self._history.merge_bases)

    def label(self, node: int) -> str:
        return self._history.hashes[node]

    def node_of(self, candidate: Any) -> int | None:
        return self._nodes.get(candidate) if isinstance(candidate, str) else None

    def pass_and_fail_prices(self, nodes: Ladder) -> tuple[Column, Column]:
        return self._prices.of(nodes)

    def bracket(self, early: int | None, late: int | None) -> Ancestry:
        return Ancestry.stated_in(self._history, early, late)

    def conclusion(self, bracket: Ancestry) -> Conclusion | None:
        return "found" if len(bracket.suspects) == 1 else None

    def suspects(self, bracket: Ancestry) -> tuple[str, ...]:
        return tuple(map(self.label, sorted(bracket.suspects)))

    def untried(self, bracket: Ancestry, blocked: Sequence[int]) -> int:
        return len(bracket.suspects) - 1 - sum(map(bracket.is_live, blocked))

    def stages(self, bracket: Ancestry, blocked: Sequence[int]) -> Iterator[Stage]:
        """The main chain, each commit weighted by all that it brings in; then the other chains."""
        chain = bracket.chain(bracket.late)[:-1]
        passed_over = {bracket.late, *blocked}
        while chain:
            weights = array("d", map(len, bracket.brought_in(chain)))
            is_whole = len(weights) == len(bracket.suspects)
            yield Stage(
                Ladder.of(chain), ListedWeights(weights), self.prices, is_whole, is_uneven=not is_whole
            )
            passed_over.update(chain)
            tip = max(bracket.suspects - passed_over, default=None)
            chain = [] if tip is None else bracket.chain(tip)

    def partition(self, stated: Ancestry, coverage: Coverage) -> CommitPartition:
        return CommitPartition(self, stated, coverage)

    def check_holds(self, earlier: Collection[Any]) -> None:
        """A wider range may list the same commits in another order."""
        for label in earlier:
            self.kept_node(label)

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {commit: node for node, commit in enumerate(self._history.hashes)}
