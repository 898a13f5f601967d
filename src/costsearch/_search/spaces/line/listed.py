"""Searching a `Bisection`: one line, whose nodes are its positions."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from costsearch._core.errors import MOST_EXPLICIT, check_explicit
from costsearch._core.inputs import show
from costsearch._core.model import Column, Constant
from costsearch._core.problem import Bisection, model_of, with_prices
from costsearch._search.direction import Direction
from costsearch._search.spaces.line.base import Bounds, LineSpace
from costsearch._search.spaces.line.partition import LinePartition
from costsearch._search.spaces.partition import Coverage, never_zero
from costsearch._search.spaces.stage import EvenWeights, Ladder, ListedWeights, Stage, Weights, between
from costsearch._strategy.stored import dump_problem, load_problem


class BisectionSpace(LineSpace):
    def __init__(self, problem: Bisection, direction: Direction) -> None:
        self._model = model_of(problem)
        super().__init__(problem, problem.candidates, direction)
        check_explicit(self.size, "a Search of a Bisection", "use Sizes, or search a coarser range first")
        self.zero = self._model.zero
        self.last_node = self.size - 1
        self.max_fails = self._model.max_fails

    @classmethod
    def load(cls, data: dict[str, Any], known: Any) -> Bisection:
        problem = load_problem(data)
        if not isinstance(problem, Bisection):
            raise ValueError("its problem is not a bisection")
        return problem

    def dump(self) -> dict[str, Any]:
        return dump_problem(self.problem)

    def repriced(self, cost: Any, fail_cost: Any) -> Bisection:
        return with_prices(self.problem, cost, fail_cost)

    def without_hunches(self) -> Bisection:
        return Bisection(self.labels)

    @property
    def has_prices(self) -> bool:
        columns = self._model.passing, self._model.failing
        return any(not isinstance(column, Constant) or column.value != 1 for column in columns)

    def prices_of(self, node: int) -> tuple[float, float]:
        return self._model.passing[node], self._model.failing[node]

    def pass_and_fail_prices(self, nodes: Ladder) -> tuple[Column, Column]:
        passing = _picked(self._model.passing, nodes)
        return passing, passing if self._model.has_one_price else _picked(self._model.failing, nodes)

    def suspects(self, bracket: Bounds) -> Sequence[Any]:
        return tuple(self.labels[bracket.lo : bracket.hi + 1])

    def untried(self, bracket: Bounds, blocked: Sequence[int]) -> int:
        return bracket.hi - bracket.lo - len(between(blocked, bracket.lo, bracket.hi))

    def stages(self, bracket: Bounds, blocked: Sequence[int]) -> Iterator[Stage]:
        yield Stage(Ladder([range(bracket.lo, bracket.hi)]), self._weights(bracket), self.prices)

    def partition(self, stated: Bounds, coverage: Coverage) -> LinePartition:
        return LinePartition(self, self._priors, stated, coverage)

    def check_holds(self, earlier: Collection[Any]) -> None:
        try:
            super().check_holds(earlier)
        except ValueError:
            if not isinstance(earlier, range) or not earlier[MOST_EXPLICIT:]:
                self._name_the_change(earlier)
            raise

    def _name_the_change(self, earlier: Collection[Any]) -> None:
        """Where nothing was added, the first difference says it best."""
        if len(earlier) < self.size:
            return
        for place, (was, label) in enumerate(zip(earlier, self.labels, strict=False), 1):
            if was != label:
                raise ValueError(f"number {place:,} was {show(was)} and is now {show(label)}")
        raise ValueError(f"there were {len(earlier):,} and are now {self.size:,}")

    def _weights(self, bracket: Bounds) -> Weights:
        weights = () if self._model.has_equal_weights else self._odds[bracket.lo : bracket.hi + 1]
        # Where nothing has weight, every tree is "optimal", however wasteful.
        return ListedWeights(weights) if any(weights) else EvenWeights()

    @cached_property
    def _priors(self) -> Weights:
        return EvenWeights() if self._model.has_equal_weights else ListedWeights(never_zero(self._odds))

    @cached_property
    def _odds(self) -> Sequence[float]:
        """The weights as floats, even where the prices overflow one."""
        unit = Constant(1, self.size)
        model = self._model.replace(passing=unit, failing=unit, max_fails=None)
        weights: Sequence[float] = model.weighted_pricing.weights
        return weights


def _picked(column: Column, nodes: Ladder) -> Column:
    if isinstance(column, Constant):
        return Constant(column.value, nodes.size)
    pieces = [column[run.start : run.stop] for run in nodes.runs]
    return pieces[0] if len(pieces) == 1 else tuple(chain.from_iterable(pieces))
