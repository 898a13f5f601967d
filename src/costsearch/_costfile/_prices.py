"""Candidates with their prices, and what the price options do to them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from costsearch._core.cheap import Cheap
from costsearch._core.finder import Finder
from costsearch._core.inputs import show
from costsearch._core.model import length

from ._numbers import Price
from ._table import COST, FAIL_COST, WEIGHT, Note, Table
from ._text import MAX_ROWS

_WAYS_OUT = {
    COST: "price the blanks with --cost",
    FAIL_COST: "price the blanks with --fail-cost",
    WEIGHT: "remove the column",
}


@dataclass(frozen=True)
class Sheet:
    """Candidates in order. A cost is one number for all, or a list with one for each."""

    candidates: list[str] | range
    cost: float | list[float] | None
    fail_cost: float | list[float] | None = None
    weights: list[float] | None = None
    cheap: Cheap | None = field(default=None, compare=False, repr=False)  # what gave the costs
    is_in_seconds: bool = field(default=False, compare=False, repr=False)

    def reversed(self) -> "Sheet":
        rows: dict[str, Any] = {
            name: v[::-1] for name, v in vars(self).items() if isinstance(v, list | range)
        }
        return replace(self, **rows)


@dataclass(frozen=True)
class PriceOptions:
    """What the command line says about prices."""

    cost: float | None
    fail_cost: float | None
    default: float | None  # unlike `cost`, it never fills a blank in a cost column
    stated: Sequence[Price]  # every price option, for the check of units
    load_cheap: Callable[[Finder[Any]], Cheap] | None  # None with no --cheap

    def flat(self) -> float | None:
        """The cost of candidates that have no cost column."""
        if self.cost is not None:
            return self.cost
        check_units([*self.stated, Price(1, False, "the cost that stands in for --cost")])
        return self.default


def check_units(prices: Iterable[Price]) -> None:
    """Refuses a bare number beside a duration: 5 could be seconds or minutes. Zero needs no unit."""
    bare = None
    duration = None
    for price in prices:
        if price.is_duration:
            duration = price
        elif price.value:
            bare = price
    if bare and duration:
        raise ValueError(
            f"{bare.source} has no unit, but {duration.source} is a duration; "
            "give every price a unit, as in 90s or 5m, or none"
        )


def price_table(table: Table, candidates: list[str] | range, prices: PriceOptions, note: Note) -> Sheet:
    """The options fill the table's blanks, and --cheap lowers its costs. A blank that is left is refused."""
    check_units(prices.stated)
    values = {role: column.values for role, column in table.priced_columns().items()}
    finder = Finder[Any](candidates)
    cheap = prices.load_cheap(finder) if prices.load_cheap else None
    if cheap and not cheap.is_priced and (COST in values or FAIL_COST in values):
        raise ValueError("it has costs, so give --cheap a price too, as in --cheap builds/=1")
    if prices.cost is not None and COST in values and None not in values[COST]:
        note("every row has its own cost, so --cost is not used")

    def complete(role: str, column: list[float | None]) -> list[float]:
        if None in column:
            row = column.index(None)
            where = f"{table.where(table.places[row])}: {show(str(candidates[row]))}"
            raise ValueError(f"{where} has no {role}; fill it in, or {_WAYS_OUT[role]}")
        return cast(list[float], column)

    flat = prices.cost if COST in table.roles else prices.flat()
    cost: float | list[float] | None = flat
    costs = _filled(values[COST], flat) if COST in values else [flat] * len(candidates)
    fail_costs = _filled(values.get(FAIL_COST, []), prices.fail_cost)
    if cheap and cheap.is_priced:
        lowered = list(map(cheap.now(finder).get, candidates))
        full_costs = complete(COST, _filled(costs, lowered))  # a row with no other cost takes its cheap one
        cheap = replace(cheap, fail_cost=prices.fail_cost).beside(candidates, full_costs, fail_costs)
        cost = complete(COST, _filled(lowered, full_costs))
    elif COST in table.roles:
        cost = complete(COST, costs)

    fail_cost = complete(FAIL_COST, _filled(fail_costs, cost)) if fail_costs else prices.fail_cost
    weights = complete(WEIGHT, values[WEIGHT]) if WEIGHT in values else None
    is_in_seconds = any(price.is_duration for price in prices.stated)
    return Sheet(candidates, cost, fail_cost, weights, cheap, is_in_seconds)


def price_range(numbers: range, prices: PriceOptions) -> Sheet:
    """With no price given, a number costs its own value, as in the classic game."""
    flat = prices.flat()
    if not prices.load_cheap or not numbers:
        return Sheet(numbers, flat, prices.fail_cost)
    if length(numbers) > MAX_ROWS:
        raise ValueError(f"--cheap needs a row for each number, and {MAX_ROWS:,} is the limit; give fewer")
    finder = Finder(numbers)
    lowered = prices.load_cheap(finder).now(finder)
    costs = [lowered.get(number, number if flat is None else flat) for number in numbers]
    return Sheet(numbers, costs, prices.fail_cost)


def _filled(values: list[float | None], filler: float | Sequence[float | None] | None) -> list[float | None]:
    fillers = filler if isinstance(filler, Sequence) else [filler] * len(values)
    return [spare if value is None else value for value, spare in zip(values, fillers, strict=True)]
