"""A problem with its labels taken off: the checked numbers that methods work on, by position."""

import heapq
import math
import sys
from array import array
from collections.abc import Iterator, Sequence, Sized
from functools import cached_property
from itertools import repeat
from operator import eq
from typing import Any

from costsearch import _kernels
from costsearch._kernels import Numbers, bytes_of
from costsearch._kernels.pricing import Pricing, WeightedPricing

# A Constant, a range, an array('q'), an array('d'), or a tuple when integers pass 64 bits.
Column = Sequence[Any]
_TIE_TOLERANCE = 1e-12
_PAST_32_BITS = 1 << 31
_PAST_64_BITS = 1 << 63
_HIGHEST_SAFE_EXPONENT = 1020  # of a float, with a little to spare


class Constant(Sequence[Any]):
    """One number for every candidate, so that a huge range needs no list."""

    def __init__(self, value: float, length: int) -> None:
        self.value = value
        self.length = length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and (self.value, self.length) == (other.value, other.length)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, position: Any) -> Any:
        picked = range(self.length)[position]
        return Constant(self.value, length(picked)) if isinstance(picked, range) else self.value

    def __iter__(self) -> Iterator[float]:
        if self.length > sys.maxsize:
            return (self.value for _ in range(self.length))
        return repeat(self.value, self.length)


class Model:
    """The prices, weights and rules of a problem. `passing` is also a game's price of the reply "higher".

    It and `failing` are both integers or both floats, and are one object if they are equal.
    A model never changes. It is no dataclass only because importing `dataclasses` would slow every start.
    """

    def __init__(  # noqa: PLR0913
        self,
        passing: Column,
        failing: Column,
        weights: Column,
        *,
        free_hit: bool = False,
        open_ended: bool = False,
        none_weight: float | None = None,
        max_fails: int | None = None,
    ) -> None:
        self.passing = passing
        self.failing = failing
        self.weights = weights
        self.free_hit = free_hit
        self.open_ended = open_ended  # a bisection: "none fails" is one more outcome
        self.none_weight = none_weight
        self.max_fails = max_fails

    def replace(self, **changes: Any) -> "Model":
        return Model(**self.__getstate__() | changes)

    def __getstate__(self) -> dict[str, Any]:
        """Its arguments, without what it has cached."""
        names = ("passing", "failing", "weights", "free_hit", "open_ended", "none_weight", "max_fails")
        return {name: getattr(self, name) for name in names}

    @cached_property
    def n(self) -> int:
        return length(self.passing)

    @property
    def rules(self) -> tuple[object, ...]:
        """Everything but its columns."""
        return self.free_hit, self.open_ended, self.none_weight, self.max_fails

    @property
    def has_one_price(self) -> bool:
        """Whether every probe pays the same whether it passes or fails."""
        return self.failing is self.passing

    @cached_property
    def is_capped(self) -> bool:
        """Whether it has a cap on fails that a tree could break."""
        return self.max_fails is not None and self.max_fails < self.n

    @property
    def free_size(self) -> int:
        """The most candidates that a range can have and cost nothing."""
        return 1 if self.free_hit else 0

    def prices_at_stake(self, lo: int, hi: int, guess: int) -> tuple[float, float]:
        """What the guess pays in [lo, hi) on its lower side and its higher. A paid hit counts as higher."""
        can_be_lower = self.open_ended or guess > lo
        pays_unless_lower = not self.free_hit or guess < hi - 1
        lower = self.failing[guess] if can_be_lower else self.zero
        higher = self.passing[guess] if pays_unless_lower else self.zero
        return lower, higher

    def outcomes(self, lo: int, hi: int) -> slice:
        """Where the outcomes of the range [lo, hi) stand among `weighted_pricing.weights`."""
        return slice(lo, hi + 1 if self.open_ended else hi)

    @cached_property
    def zero(self) -> float:
        return 0.0 if isinstance(self.passing[0], float) else 0

    @cached_property
    def dearest(self) -> float:
        return max(map(largest, self._price_columns))

    @cached_property
    def is_flat(self) -> bool:
        """Whether every candidate has the same passing price, and the same failing price."""
        return all(map(_is_constant, self._price_columns))

    @cached_property
    def has_equal_weights(self) -> bool:
        """Whether every outcome is as likely as any other."""
        return self.none_weight in (None, self.weights[0]) and _is_constant(self.weights)

    @cached_property
    def ceiling(self) -> float:
        """No less than any range's least worst cost plus any price: with no cap, binary search's bound."""
        if self.is_capped:
            return self.dearest * (self.n + 1)
        guesses = self.n.bit_length()
        rough = self.dearest * (guesses + 1)
        is_worth_refining = isinstance(rough, int) and self.dearest < _PAST_64_BITS <= rough
        if not is_worth_refining:
            return rough
        return self.dearest + sum(heapq.nlargest(guesses, map(max, self.passing, self.failing)))

    def typecode(self, ceiling: float, narrowest: str = "q") -> str | None:
        """The array type for totals up to `ceiling`, or None when only Python integers hold them."""
        if isinstance(self.zero, float):
            return "d"
        if ceiling < _PAST_32_BITS:
            return narrowest
        return "q" if ceiling < _PAST_64_BITS else None

    def prices(self, typecode: str | None) -> tuple[Numbers, Numbers]:
        """The passing and failing prices as flat buffers."""
        if typecode not in self._buffers:
            buffers = [_expand(column, typecode) for column in self._price_columns]
            self._buffers[typecode] = buffers[0], buffers[-1]
        return self._buffers[typecode]

    def pricing(self, typecode: str | None) -> Pricing:
        """The prices and the rules, as the worst-case kernels take them."""
        return Pricing(*self.prices(typecode), self.free_hit, self.open_ended)

    def price_bytes(self, typecode: str | None) -> int:
        """No less than the memory that `prices` adds."""
        each = 8 if typecode else 8 + bytes_of(self.dearest)
        return sum(each * self.n for column in self._price_columns if not _is_array(column, typecode))

    @cached_property
    def weighted_pricing(self) -> WeightedPricing:
        self._check_float_prices()
        passing, failing = self.prices("d")
        shift = self.weight_shift
        if _is_constant(self.weights):  # the mean of these must not be rounded
            mean = _scale(self.weights[0], shift)
            weights = array("d", [mean]) * self.n
        else:
            weights = _scaled(self.weights, shift)
            mean = math.fsum(weights) / self.n
        if self.open_ended:
            weights.append(mean if self.none_weight is None else _scale(self.none_weight, shift))
        return WeightedPricing(passing, failing, weights, not self.free_hit, self.open_ended)

    @property
    def first_weighted_pricing(self) -> WeightedPricing:
        """`weighted_pricing` for the first candidate alone, without listing the rest."""
        self._check_float_prices()
        passing = [float(self.passing[0])]
        failing = passing if self.has_one_price else [float(self.failing[0])]
        weights = [_scale(self.weights[0], self.weight_shift)]
        return WeightedPricing(passing, failing, weights, not self.free_hit, self.open_ended)

    @cached_property
    def heaviest(self) -> float:
        return max(largest(self.weights), self.none_weight or 0)

    @cached_property
    def weight_shift(self) -> int:
        """`weighted_pricing` has the weights times 2 to this power."""
        # Scaling by a power of two is exact. Scaling up as far as is safe keeps small weights from
        # underflowing. A total is below n weights times n prices.
        headroom = _HIGHEST_SAFE_EXPONENT - 2 * (self.n + 1).bit_length() - max(0, exponent(self.dearest))
        return headroom - exponent(self.heaviest)

    def _check_float_prices(self) -> None:
        try:
            float(self.dearest)
        except OverflowError:
            raise ValueError("cost: an expected cost is a float, and these costs overflow one") from None

    @property
    def _price_columns(self) -> tuple[Column, ...]:
        return (self.passing,) if self.has_one_price else (self.passing, self.failing)

    @cached_property
    def _buffers(self) -> dict[str | None, tuple[Numbers, Numbers]]:
        return {}


def length(items: Sized) -> int:
    """`len`, for ranges and Constants too that are longer than a 32-bit Python can count."""
    if isinstance(items, range):
        return max(0, -((items.start - items.stop) // items.step))
    return items.length if type(items) is Constant else len(items)


def largest(column: Column) -> float:
    if isinstance(column, array):
        return _kernels.twins.columns.largest(column)
    most: float = max((column[0], column[-1]) if isinstance(column, Constant | range) else column)
    return most


def smallest_positive(column: Column) -> float:
    """0 if there is none."""
    if isinstance(column, array):
        return _kernels.twins.columns.smallest_positive(column)
    if isinstance(column, Constant | range):
        column = [*column[:2], *column[-2:]]
    least: float = min(filter(None, column), default=0)
    return least


def are_equal_costs(first: float, second: float) -> bool:
    """Floats that are equal on paper may have been summed in different orders."""
    if isinstance(first, int) and isinstance(second, int):
        return first == second
    return math.isclose(first, second, rel_tol=_TIE_TOLERANCE)


def finite(total: float) -> float:
    if total == math.inf:
        raise ValueError("cost: the total overflows a float; scale the costs down, or give them as integers")
    return total


def _is_constant(column: Column) -> bool:
    if isinstance(column, Constant):
        return True
    return column[0] == column[-1] and all(map(eq, column, repeat(column[0])))


def _expand(column: Column, typecode: str | None) -> Numbers:
    if typecode is None:
        return list(column)
    if isinstance(column, Constant):
        return array(typecode, [column.value]) * len(column)
    return column if _is_array(column, typecode) else array(typecode, column)


def _is_array(column: Column, typecode: str | None) -> bool:
    return isinstance(column, array) and column.typecode == typecode


def exponent(number: float) -> int:
    return number.bit_length() if isinstance(number, int) else math.frexp(number)[1]


def _scaled(column: Column, shift: int) -> "array[float]":
    if isinstance(column, array):
        return _kernels.twins.columns.scaled(column, shift)
    return array("d", map(_scale, column, repeat(shift)))


def _scale(number: float, shift: int) -> float:
    if isinstance(number, float):
        return math.ldexp(number, shift)
    return float(number << shift) if shift >= 0 else number / (1 << -shift)
