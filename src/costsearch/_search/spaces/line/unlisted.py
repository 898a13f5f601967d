"""Searching `Sizes`: a line that is never listed, perhaps with no end, and perhaps only to a precision."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from costsearch._core.cheap import OWN_SIZE, Cheap, PriceMap, PriceRule, price_of
from costsearch._core.model import Column, length
from costsearch._search.direction import Direction
from costsearch._search.spaces.line.base import Bounds, LineSpace
from costsearch._search.spaces.line.partition import LinePartition
from costsearch._search.spaces.line.sizes import Sizes
from costsearch._search.spaces.partition import Coverage
from costsearch._search.spaces.prices import dump_price, load_price
from costsearch._search.spaces.stage import EvenWeights, Ladder, Stage, Weights, between, open_runs

# With no end known, the odds that what works at one size still works at twice that are 2 ** -0.3, or 81%.
_TAIL_POWER = 0.3
_NEARLY_FLAT_POWER = 1e-3  # every doubling is as likely as another, as every rung of a ladder is
# A ladder of more rungs than this widens its stride only when that gains 1%, and so has few runs.
_MOST_EXACT_RUNGS = 1 << 16
_STRIDE_SLACK = Fraction(101, 100)
# Between skips, sizes are tried this many times as densely as the precision asks.
_DENSITY_AMONG_SKIPS = 4
# A plan prices only some sizes if there are more than this, or a precision. It would miss those that are
# known to be cheap, so it starts with any that is this many times cheaper than usual.
_MOST_SIZES_ALL_PRICED = 1000
_BARGAIN_FACTOR = 3


class SizeSpace(LineSpace):
    """Node i is the size first + i * step. Only the *rungs* that the precision needs are planned on."""

    is_listed = False
    problem: Sizes

    def __init__(self, problem: Sizes, direction: Direction) -> None:
        super().__init__(problem, problem.candidates, direction)
        self.price_rules = problem.cost, problem.fail_cost
        self._sizes = problem.candidates
        self._start = self.node_of(problem.start)
        self._precision = Fraction(repr(problem.precision))  # 0.1 means a tenth
        self._last_ladder: dict[tuple[Bounds, range], Ladder] = {}
        self.last_node = None if problem.last is None else self.size - 1

    @classmethod
    def load(cls, data: dict[str, Any], known: Any) -> Sizes:
        bounds = data["first"], data["last"], data["step"]
        sizes = Sizes(*bounds, precision=data["precision"], start=data["start"])
        prices = {name: load_price(name, data, known) for name in ("cost", "fail_cost")}
        return replace(sizes, **prices)

    def dump(self) -> dict[str, Any]:
        data = {name: getattr(self.problem, name) for name in ("first", "last", "step", "precision", "start")}
        prices = {name: dump_price(getattr(self.problem, name)) for name in ("cost", "fail_cost")}
        return {"kind": "sizes"} | data | prices

    def repriced(self, cost: Any, fail_cost: Any) -> Sizes:
        return replace(self.problem, cost=cost, fail_cost=fail_cost)

    def full_prices(self, cheap: Cheap) -> Cheap:
        usual: Any = OWN_SIZE if self.problem.cost is int else self.problem.cost
        fail_cost = self.problem.fail_cost
        if callable(usual) or callable(fail_cost):
            raise ValueError("cheap cannot lower the prices of Sizes that are a function; let it look itself")
        return replace(cheap, usual=usual, fail_cost=fail_cost)

    def without_hunches(self) -> Sizes:
        return replace(self.problem, cost=1, fail_cost=None, start=None)

    def continuing(self, earlier: Any) -> Sizes:
        start = getattr(earlier, "start", None)
        if self._start is None and self.node_of(start) is not None:
            return replace(self.problem, start=start)
        return self.problem

    def is_endless(self, candidates: Sequence[Any]) -> bool:
        return self.problem.last is None and self._sizes[-1] in candidates

    def label(self, node: int) -> int:
        """It may lie just past either end."""
        return self._sizes.start + node * self._sizes.step

    def suspects(self, bracket: Bounds) -> range:
        return self._sizes[bracket.lo : bracket.hi + 1]

    def untried(self, bracket: Bounds, blocked: Sequence[int]) -> int:
        if self.conclusion(bracket):
            return 0
        allowed = self._allowed(bracket, blocked)
        inside = between(blocked, allowed.start, allowed.stop)
        if self._precision and inside and not self._has_open_rung(bracket, blocked):
            return self._among_skips(bracket, blocked).size
        return length(allowed) - len(inside)

    def stages(self, bracket: Bounds, blocked: Sequence[int]) -> Iterator[Stage]:
        allowed = self._allowed(bracket, blocked)
        is_rung_open = self._has_open_rung(bracket, blocked)
        nodes = self._rungs(bracket, allowed) if is_rung_open else self._among_skips(bracket, blocked)
        is_open = self._is_open(bracket)
        yield Stage(
            nodes,
            _Tail(self.label, bracket.lo - 1, nodes) if is_open else EvenWeights(),
            self.prices,
            is_whole=nodes.size == bracket.hi - bracket.lo,
            is_uneven=is_open or not is_rung_open,
            is_priced_lazily=True,
        )

    def partition(self, stated: Bounds, coverage: Coverage) -> LinePartition:
        weights: Weights = EvenWeights()
        if self._is_open(stated) or self._precision:
            power = _TAIL_POWER if self._is_open(stated) else _NEARLY_FLAT_POWER
            weights = _Tail(self.label, -1, Ladder([range(self.size)]), power)
        return LinePartition(self, weights, stated, coverage)

    def scout(self, bracket: Bounds, blocked: Sequence[int]) -> int | None:
        node = self._next_from_start(bracket, blocked)
        return self._middle_bargain(bracket, blocked) if node is None else node

    def _middle_bargain(self, bracket: Bounds, blocked: Sequence[int]) -> int | None:
        cost = self.problem.cost
        if not isinstance(cost, PriceMap):
            return None
        allowed = self._allowed(bracket, blocked)
        if not self._precision and length(allowed) <= _MOST_SIZES_ALL_PRICED:
            return None
        bargains = []
        for size, price in sorted(cost.exceptions.items()):
            node = self._sizes.index(size)
            is_open = node in allowed and not between(blocked, node, node + 1)
            if is_open and price * _BARGAIN_FACTOR <= price_of(cost.usual, size):
                bargains.append(node)
        return bargains[len(bargains) // 2] if bargains else None

    def _next_from_start(self, bracket: Bounds, blocked: Sequence[int]) -> int | None:
        if self._start is None:
            return None
        if bracket.is_live(self._start):
            node = self._start
        elif bracket.late is None and bracket.early is not None:
            node = min(self._doubled(bracket.early), self.size - 1)
        elif bracket.early is None and bracket.late is not None:
            node = max(self._halved(bracket.late), 0)
        else:
            return None
        is_open = bracket.is_live(node) and not between(blocked, node, node + 1)
        return node if is_open else None

    def ceiling(self, bracket: Bounds, blocked: Sequence[int], top_early: int | None) -> int:
        if not self._is_open(bracket):
            return self.size
        bracket = bracket if top_early is None else bracket.narrowed(top_early, is_late=False)
        return self._allowed(bracket, blocked).stop - 1

    def _column(self, name: str, rule: PriceRule, nodes: Ladder) -> Column:
        if rule is int and len(nodes.runs) == 1:  # as a range, which a solver may take at any length
            [run] = nodes.runs
            return self._sizes[run.start : run.stop : run.step]
        return super()._column(name, rule, nodes)

    def _is_open(self, bracket: Bounds) -> bool:
        return self.problem.last is None and bracket.late is None

    def _allowed(self, bracket: Bounds, blocked: Sequence[int]) -> range:
        """The live nodes that may be probed now."""
        if not self._is_open(bracket):
            return range(bracket.lo, bracket.hi)
        if bracket.early is None and not between(blocked, 0, 1):
            top = 0
        else:
            top = self._doubled(bracket.early or 0)
        top = max(top, self._start or 0)
        return range(bracket.lo, min(self.size, top + 1))

    def _doubled(self, node: int) -> int:
        return node + max(1, self._steps_in(node))

    def _halved(self, node: int) -> int:
        return node - max(1, (self._steps_in(node) + 1) // 2)

    def _steps_in(self, node: int) -> int:
        """How many steps its size is from 0, or from the first size if that is below 0."""
        return max(node, self.label(node) // self._sizes.step)

    def _reach(self, node: int) -> int:
        """The last node that is within the precision of this one, or else the next."""
        size = self.label(node)
        share = self._precision
        # The promise holds both exactly and as a caller's floats will work it out.
        largest = min(
            size + size * share.numerator // share.denominator, int(size * (1 + self.problem.precision))
        )
        return node + max(1, (largest - size) // self._sizes.step)

    def _rungs(self, bracket: Bounds, allowed: range) -> Ladder:
        """The fewest nodes whose verdicts settle the search: each is as far past the last as it may be."""
        if not self._precision:
            return Ladder([allowed])
        key = bracket, allowed
        if key not in self._last_ladder:
            self._last_ladder.clear()
            self._last_ladder[key] = Ladder(self._runs(bracket, allowed))
        return self._last_ladder[key]

    def _runs(self, bracket: Bounds, allowed: range) -> Iterator[range]:
        step = self._sizes.step
        precision = self._precision
        rung = allowed.start if bracket.early is None else self._reach(bracket.early)
        # With nothing late, the top is a rung.
        stop = allowed.stop - 1 if bracket.late is None else allowed.stop
        span = math.log(max(1, self.label(stop) / max(self.label(rung), step / self.problem.precision)))
        slack = _STRIDE_SLACK if span > _MOST_EXACT_RUNGS * precision else 1
        numerator, denominator = (step * slack / precision).as_integer_ratio()  # the size that a stride needs
        while rung < stop:
            stride = self._reach(rung) - rung
            outgrown = ((stride + 1) * numerator // denominator - self._sizes.start) // step
            run = range(rung, min(stop, max(rung + 1, outgrown)), stride)
            yield run
            rung = run[-1] + stride
        yield range(stop, allowed.stop)

    def _has_open_rung(self, bracket: Bounds, blocked: Sequence[int]) -> bool:
        allowed = self._allowed(bracket, blocked)
        rungs = self._rungs(bracket, allowed)
        inside = between(blocked, allowed.start, allowed.stop)
        return rungs.size > len(inside) or rungs.size > sum(blocked[index] in rungs for index in inside)

    def _among_skips(self, bracket: Bounds, blocked: Sequence[int]) -> Ladder:
        """The middle of each gap between blocked nodes that is still wide."""
        gaps = ((run.start - 1, run.stop) for run in open_runs(self._allowed(bracket, blocked), blocked))
        return Ladder.of(
            (left + right) // 2
            for left, right in gaps
            if right - left > max(1, (self._reach(max(0, left)) - left) // _DENSITY_AMONG_SKIPS)
        )


@dataclass(frozen=True)
class _Tail(Weights):
    """A power law, which has no scale of its own. The last outcome is all that lies past the nodes."""

    size_of: Callable[[int], int]
    early: int  # the node before the first
    nodes: Ladder
    power: float = _TAIL_POWER

    def total(self, start: int, stop: int) -> float:
        below = self._scale(start - 1)
        beyond: float = below**-self.power
        if stop > self.nodes.size:
            return beyond
        return -beyond * math.expm1(-self.power * math.log1p((self._scale(stop - 1) - below) / below))

    def _scale(self, place: int) -> int:
        """The size there, moved up so that the one before the first is above 0."""
        node = self.early if place < 0 else self.nodes[place]
        return self.size_of(node + 1) + 1
