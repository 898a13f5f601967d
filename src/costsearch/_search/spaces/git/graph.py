"""Searching `Commits`: a graph, one chain of ancestors at a time."""

import os
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from costsearch._core.scale import Scale
from costsearch._search.direction import Direction
from costsearch._search.spaces.base import Conclusion, Space
from costsearch._search.spaces.git.bracket import Ancestry
from costsearch._search.spaces.git.commits import (
    Commits,
    history_of,
    names_of,
    renamed,
    weights_of,
    with_options,
)
from costsearch._search.spaces.git.finder import CommitFinder
from costsearch._search.spaces.git.partition import CommitPartition
from costsearch._search.spaces.partition import Coverage, never_zero
from costsearch._search.spaces.prices import dump_price, load_price
from costsearch._search.spaces.stage import Ladder, ListedWeights, Stage

_LIKELY_SHARE = 0.3  # of the suspects' weight
_PRICE_NAMES = "weights", "cost", "fail_cost"  # weights are stored as prices are


class CommitSpace(Space[Ancestry]):
    checks_ends = True
    problem: Commits

    def __init__(self, problem: Commits, direction: Direction) -> None:
        self._history = history_of(problem)
        super().__init__(problem, self._history.hashes, direction)
        self.repo = problem.repo
        self.price_rules = problem.cost, problem.fail_cost
        self.first_probes = list(self._history.merge_bases)
        self.early_end = self._history.hashes.index(problem.old[0])

    @classmethod
    def load(cls, data: dict[str, Any], known: Any) -> Commits:
        known = known if isinstance(known, Commits) else None
        stored_range = (tuple(data["old"]), data["new"], data["first_parent"])
        if known and stored_range == (known.old, known.new, known.first_parent):
            commits = known
        else:
            repo = known.repo if known else _present_repo(data["repo"])
            commits = Commits(data["old"], data["new"], repo=repo, first_parent=data["first_parent"])
        prices = {name: load_price(name, data, known) for name in _PRICE_NAMES}
        return with_options(renamed(commits, data["names"]), paths=data["paths"], **prices)

    def dump(self) -> dict[str, Any]:
        commits = self.problem
        data: dict[str, Any] = {"kind": "commits", "names": names_of(commits)}
        data |= {name: getattr(commits, name) for name in ("old", "new", "repo", "first_parent", "paths")}
        return data | {name: dump_price(getattr(commits, name)) for name in _PRICE_NAMES}

    def repriced(self, cost: Any, fail_cost: Any) -> Commits:
        return with_options(self.problem, cost=cost, fail_cost=fail_cost)

    def without_hunches(self) -> Commits:
        return with_options(self.problem, cost=1, fail_cost=None, weights=None, paths=())

    def continuing(self, earlier: Any) -> Commits:
        """Keeps the journal's hashes, although a name such as HEAD may have moved since."""
        if not isinstance(earlier, Commits) or names_of(earlier) != names_of(self.problem):
            return self.problem
        data = self.dump() | {"old": earlier.old, "new": earlier.new}
        data["weights"] = data["weights"] or dump_price(earlier.weights)
        data["paths"] = data["paths"] or earlier.paths
        return self.load(data, self.problem)

    def finder(self, scale: Scale) -> CommitFinder:
        return CommitFinder((*self.problem.candidates, *self.problem.ends), self.problem.repo)

    def for_noise(self, stated: Ancestry) -> Ancestry:
        """No one verdict shows that an imported history can be tested, so its merge stands for it."""
        return stated.without_imports(range(self.size))

    def node_of(self, candidate: Any) -> int | None:
        return self._nodes.get(candidate) if isinstance(candidate, str) else None

    def stated_nodes(self, name: str, given: Any) -> list[int]:
        """In a history, one stated commit does not imply another, so there may be several."""
        if isinstance(given, list | tuple | set | frozenset):
            return sorted({self.locate(name, commit) for commit in given})
        return super().stated_nodes(name, given)

    def bracket(self, early: Sequence[int], late: Sequence[int]) -> Ancestry:
        return Ancestry.stated_in(self._history, early, late)

    def conclusion(self, bracket: Ancestry) -> Conclusion | None:
        return "found" if len(bracket.suspects) == 1 and bracket.early is not None else None

    def suspects(self, bracket: Ancestry) -> tuple[str, ...]:
        return tuple(map(self.label, sorted(bracket.suspects)))

    def untried(self, bracket: Ancestry, blocked: Sequence[int]) -> int:
        return len(bracket.suspects) - 1 - sum(map(bracket.is_live, blocked))

    def stages(self, bracket: Ancestry, blocked: Sequence[int]) -> Iterator[Stage]:
        """The main chain, each commit weighted by all that it brings in; then the other chains."""
        chain = bracket.chain(bracket.late)[:-1]
        passed_over = {bracket.late, *blocked}
        while chain:
            groups = list(bracket.brought_in(chain))
            is_whole = len(groups) == len(bracket.suspects)
            weights = ListedWeights(self._weigh(groups))
            yield Stage(Ladder.of(chain), weights, self.prices, is_whole, is_uneven=not is_whole)
            passed_over.update(chain)
            tip = max(bracket.suspects - passed_over, default=None)
            chain = [] if tip is None else bracket.chain(tip)

    def scout(self, bracket: Ancestry, blocked: Sequence[int]) -> int | None:
        """A likely culprit on a branch is tried itself. A chain would first spend probes on its merge."""
        if self._weights is None:
            return None
        weight = self._weights.__getitem__
        total = sum(map(weight, bracket.suspects))
        likely = [node for node in bracket.suspects if weight(node) > _LIKELY_SHARE * total]
        chain = set(bracket.chain(bracket.late))
        if not likely or chain.issuperset(likely):
            return None
        first = min(likely)  # none of the others is its ancestor, so its verdict tells them apart
        is_open = bracket.is_live(first) and first not in blocked
        return first if is_open and not bracket.is_from_old_fork(first) else None

    def partition(self, stated: Ancestry, coverage: Coverage) -> CommitPartition:
        return CommitPartition(self, self._priors, stated, coverage)

    def _weigh(self, groups: Sequence[Sequence[int]]) -> "array[float]":
        """Where nothing has weight, every tree is "optimal", however wasteful, so the commits are counted."""
        if self._weights is not None:
            weights = array("d", (sum(map(self._weights.__getitem__, group)) for group in groups))
            if any(weights):
                return weights
        return array("d", map(len, groups))

    @cached_property
    def _weights(self) -> list[float] | None:
        return weights_of(self.problem)

    @cached_property
    def _priors(self) -> Sequence[float]:
        return [1] * self.size if self._weights is None else never_zero(self._weights)

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {commit: node for node, commit in enumerate(self._history.hashes)}


def _present_repo(stored: str) -> str:
    """A journal that has travelled, as between the jobs of a CI system, is read where it has arrived."""
    return stored if os.path.isdir(stored) else "."
