"""Searching sizes: a range that is never listed, perhaps with no end, and perhaps only to a precision."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, SupportsFloat, SupportsIndex

from costsearch._errors import TooLargeError
from costsearch._inputs import read_count, read_number, show
from costsearch._model import Column, length
from costsearch._pickles import public
from costsearch._problem import Staged
from costsearch._search.direction import Direction
from costsearch._search.spaces.base import Conclusion, Space
from costsearch._search.spaces.line.bracket import Bounds
from costsearch._search.spaces.line.partition import LinePartition
from costsearch._search.spaces.partition import Coverage
from costsearch._search.spaces.prices import PriceList, PriceRule, read_price
from costsearch._search.spaces.stage import EvenWeights, Ladder, Stage, Weights, between, open_runs

LARGEST = 10**18
# With no end known, the odds that what works at one size still works at twice that are 2 ** -0.3, or 81%.
_TAIL_POWER = 0.3
_NEARLY_FLAT_POWER = 1e-3  # every doubling is as likely as another, as every rung of a ladder is
# A ladder of more rungs than this widens its stride only when that gains 1%, and so has few runs.
_MOST_EXACT_RUNGS = 1 << 16
_STRIDE_SLACK = Fraction(101, 100)
# Between skips, sizes are tried this many times as densely as the precision asks.
_DENSITY_AMONG_SKIPS = 4


@public
@dataclass(frozen=True, init=False, repr=False)
class Sizes(Staged[int]):
    """The integers first, first + step, ... for a `Search`. They are never listed.

    Args:
        first: The smallest size.
        last: The largest. With none, they go up to 10**18, and no probe is more than twice the largest size
            that has passed, or one step more, until something fails.
        step: The distance between sizes.
        precision: The search is done once first_fail <= last_pass * (1 + precision).
        cost: A number, or a function of the size. With `int`, a size costs its own value.
        fail_cost: The whole cost of a probe that fails. Default: `cost`.

    Raises:
        TypeError, ValueError: An argument is not as above.
        TooLargeError: A size is past 10**18.

    Example:
        >>> import costsearch as cs
        >>> result = cs.Search(cs.Sizes(1, precision=0.01, cost=int)).run(lambda size: size <= 70_000)
        >>> result.last_pass <= 70_000 < result.first_fail <= 1.01 * result.last_pass
        True
    """

    first: int
    last: int | None
    step: int
    _: KW_ONLY
    precision: float
    cost: PriceRule
    fail_cost: PriceRule | None

    def __init__(  # noqa: PLR0913
        self,
        first: SupportsIndex,
        last: SupportsIndex | None = None,
        step: SupportsIndex = 1,
        *,
        precision: SupportsFloat = 0,
        cost: SupportsFloat | Callable[[int], Any] = 1,
        fail_cost: SupportsFloat | Callable[[int], Any] | None = None,
    ) -> None:
        share = read_number("precision", precision)
        if share > LARGEST:
            raise ValueError(f"precision is a share, such as 0.01, and at most 10**18, not {show(share)}")
        # Doubling, shares and sizes as prices mean nothing below zero.
        is_signed = last is not None and not share and cost is not int and fail_cost is not int
        start = read_count("first", first, least=-LARGEST if is_signed else 0)
        end = None if last is None else read_count("last", last, least=start)
        if max(start, end or 0) > LARGEST:
            raise TooLargeError(f"sizes go up to 10**18, not {show(max(start, end or 0))}; use a larger unit")
        vars(self).update(
            first=start,
            last=end,
            step=read_count("step", step),
            precision=share,
            cost=read_price("cost", cost),
            fail_cost=None if fail_cost is None else read_price("fail_cost", fail_cost),
        )

    @property
    def candidates(self) -> range:
        """The sizes, as a `range`.

        Example:
            >>> import costsearch as cs
            >>> cs.Sizes(32, 4096, 32).candidates
            range(32, 4097, 32)
        """
        return range(self.first, (LARGEST if self.last is None else self.last) + 1, self.step)

    def __repr__(self) -> str:
        steps = f" in steps of {self.step}" * (self.step > 1)
        within = f", within {self.precision * 100:g}%" * (self.precision > 0)
        return f"<Sizes {self.first}..{'' if self.last is None else self.candidates[-1]}{steps}{within}>"


class SizeSpace(Space[Bounds]):
    """Node i is the size first + i * step. Only the *rungs* that the precision needs are planned on."""

    first_node, is_range = 0, True

    def __init__(self, problem: Sizes, direction: Direction) -> None:
        super().__init__(length(problem.candidates), direction)
        self._problem, self._sizes = problem, problem.candidates
        self._precision = Fraction(repr(problem.precision))  # 0.1 means a tenth
        self._prices = PriceList(problem.cost, problem.fail_cost, self.label)
        self.last_node = None if problem.last is None else self.size - 1

    def label(self, node: int) -> int:
        return self._sizes.start + node * self._sizes.step

    def node_of(self, candidate: Any) -> int | None:
        try:
            whole = int(candidate)
        except (TypeError, ValueError, OverflowError):
            return None
        return self._sizes.index(whole) if whole == candidate and whole in self._sizes else None

    def pass_and_fail_prices(self, nodes: Ladder) -> tuple[Column, Column]:
        return self._prices.of(nodes)

    def bracket(self, early: int | None, late: int | None) -> Bounds:
        return Bounds.stated(early, late, self.size)

    def conclusion(self, bracket: Bounds) -> Conclusion | None:
        early, late = bracket.early, bracket.late
        if early is not None and late is not None and late <= self._reach(early):
            return "found"
        return bracket.conclusion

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
            _Tail(self, bracket.lo - 1, nodes) if is_open else EvenWeights(),
            self.prices,
            is_whole=nodes.size == bracket.hi - bracket.lo,
            is_uneven=is_open or not is_rung_open,
            is_priced_lazily=True,
        )

    def partition(self, stated: Bounds, coverage: Coverage) -> LinePartition:
        weights: Weights = EvenWeights()
        if self._is_open(stated) or self._precision:
            power = _TAIL_POWER if self._is_open(stated) else _NEARLY_FLAT_POWER
            weights = _Tail(self, -1, Ladder([range(self.size)]), power)
        return LinePartition(self, weights, stated, coverage)

    def ceiling(self, bracket: Bounds, blocked: Sequence[int], top_early: int | None) -> int:
        if not self._is_open(bracket):
            return self.size
        bracket = bracket if top_early is None else bracket.narrowed(top_early, is_late=False)
        return self._allowed(bracket, blocked).stop - 1

    def _is_open(self, bracket: Bounds) -> bool:
        return self._problem.last is None and bracket.late is None

    def _allowed(self, bracket: Bounds, blocked: Sequence[int]) -> range:
        """The live nodes that may be probed now."""
        if not self._is_open(bracket):
            return range(bracket.lo, bracket.hi)
        if bracket.early is None and not between(blocked, 0, 1):
            return range(1)
        return range(bracket.lo, min(self.size, self._doubled(bracket.early or 0) + 1))

    def _doubled(self, node: int) -> int:
        return node + max(1, self.label(node) // self._sizes.step)

    def _reach(self, node: int) -> int:
        """The last node that is within the precision of this one, or else the next."""
        size, share = self.label(node), self._precision
        # The promise holds both exactly and as a caller's floats will work it out.
        largest = min(
            size + size * share.numerator // share.denominator, int(size * (1 + self._problem.precision))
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
        step, precision = self._sizes.step, self._precision
        rung = allowed.start if bracket.early is None else self._reach(bracket.early)
        stop = (
            allowed.stop - 1 if bracket.late is None else allowed.stop
        )  # with nothing late, the top is a rung
        span = math.log(max(1, self.label(stop) / max(self.label(rung), step / self._problem.precision)))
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
        rungs, inside = self._rungs(bracket, allowed), between(blocked, allowed.start, allowed.stop)
        return rungs.size > len(inside) or rungs.size > sum(blocked[index] in rungs for index in inside)

    def _among_skips(self, bracket: Bounds, blocked: Sequence[int]) -> Ladder:
        """The middle of each gap between blocked nodes that is still wide."""
        gaps = ((run.start - 1, run.stop) for run in open_runs(self._allowed(bracket, blocked), blocked))
        return Ladder.of(
            (left + right) // 2
            for left, right in gaps
            if right - left > max(1, (self._reach(max(0, left)) - left) // _DENSITY_AMONG_SKIPS)
        )

    @cached_property
    def _last_ladder(self) -> dict[tuple[Bounds, range], Ladder]:
        return {}


class _Tail(Weights):
    """A power law, which has no scale of its own. The last outcome is all that lies past the nodes."""

    def __init__(self, line: SizeSpace, early: int, nodes: Ladder, power: float = _TAIL_POWER) -> None:
        self._line, self._early, self._nodes, self._power = line, early, nodes, power

    def total(self, start: int, stop: int) -> float:
        below = self._scale(start - 1)
        beyond: float = below**-self._power
        if stop > self._nodes.size:
            return beyond
        return -beyond * math.expm1(-self._power * math.log1p((self._scale(stop - 1) - below) / below))

    def _scale(self, place: int) -> int:
        """The size there, moved up so that the one before the first is above 0."""
        node = self._early if place < 0 else self._nodes[place]
        return self._line.label(node + 1) + 1
