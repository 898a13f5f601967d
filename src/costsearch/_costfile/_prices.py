"""Candidates with their prices, and what the price options do to them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from costsearch._core.cheap import OWN_SIZE, Cheap, PriceRule, price_of
from costsearch._core.finder import Finder
from costsearch._core.inputs import show
from costsearch._core.model import length

from ._base import Note, Number
from ._candidates import Contents
from ._columns import COST, FAIL_COST, WEIGHT
from ._numbers import Price
from ._text import check_rows

_T = TypeVar("_T")


@dataclass(frozen=True)
class Sheet:
    """Candidates in order. A cost is one number for all, or a list with one for each."""

    candidates: list[str] | range
    cost: Number | list[Number] | None
    fail_cost: Number | list[Number] | None = None
    weights: list[Number] | None = None
    cheap: Cheap | None = field(default=None, compare=False, repr=False)  # what gave the costs
    is_in_seconds: bool = field(default=False, compare=False, repr=False)

    def reversed(self) -> "Sheet":
        return replace(
            self,
            candidates=self.candidates[::-1],
            cost=_flip(self.cost),
            fail_cost=_flip(self.fail_cost),
            weights=_flip(self.weights),
        )

    def lowered_by(self, cheap: Cheap) -> "Sheet":
        """At the prices that `cheap` gives at this moment, unless those are yet to be measured."""
        if cheap.is_measured:
            return replace(self, cheap=cheap)
        cost, fail_cost = cheap.rules(cheap.now(Finder(self.candidates)))
        if callable(fail_cost):
            return replace(self, cost=self._listed(cost), fail_cost=self._listed(fail_cost), cheap=cheap)
        return replace(self, cost=self._listed(cost), fail_cost=fail_cost, cheap=cheap)

    def _listed(self, rule: PriceRule) -> list[Number]:
        return [price_of(rule, label) for label in self.candidates]


@dataclass(frozen=True)
class PriceOptions:
    """What the command line says about prices."""

    cost: Number | None
    fail_cost: Number | None
    default: Number | None  # unlike `cost`, it never fills a blank in a cost column
    stated: Sequence[Price]  # every price option, for the check of units
    load_cheap: Callable[[Finder[Any]], Cheap] | None  # None with no --cheap

    def flat(self) -> Number | None:
        """The cost of candidates that have no cost column."""
        if self.cost is not None:
            return self.cost
        check_units([*self.stated, Price(1, False, "the cost that stands in for --cost")])
        return self.default

    @property
    def are_in_seconds(self) -> bool:
        return any(price.is_duration for price in self.stated)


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


def price_file(contents: Contents, prices: PriceOptions, warn: Note) -> Sheet:
    prices = replace(prices, stated=[*contents.examples, *prices.stated])
    check_units(prices.stated)
    cheap = prices.load_cheap(Finder(contents.candidates)) if prices.load_cheap else None
    if cheap and not cheap.is_priced and any(map(contents.has_values, (COST, FAIL_COST))):
        raise ValueError("it has costs, so give --cheap a price too, as in --cheap builds/=1")
    cost = _full_costs(contents, prices, cheap)
    if prices.cost is not None and None not in contents.numbers.get(COST, [None]):
        warn("every row has its own cost, so --cost is not used")

    fail_costs = None
    if contents.has_values(FAIL_COST):
        fail_costs = _filled(contents.numbers[FAIL_COST], prices.fail_cost)
        way_out = "fill it in, or price the blanks with --fail-cost"
        _complete(contents, FAIL_COST, _filled(fail_costs, cost), way_out)
    weights = None
    if contents.has_values(WEIGHT):
        weights = _complete(contents, WEIGHT, contents.numbers[WEIGHT], "fill it in, or remove the column")

    sheet = Sheet(contents.candidates, cost, prices.fail_cost, weights, is_in_seconds=prices.are_in_seconds)
    if cheap and not cheap.is_priced:
        return sheet.lowered_by(cheap)
    if cheap:
        assert isinstance(cost, list)
        cheap = replace(cheap, fail_cost=prices.fail_cost)
        return sheet.lowered_by(cheap.beside(contents.candidates, cost, fail_costs))
    if fail_costs:
        return replace(sheet, fail_cost=cast(list[Number], _filled(fail_costs, cost)))
    return sheet


def _full_costs(
    contents: Contents, prices: PriceOptions, cheap: Cheap | None
) -> Number | list[Number] | None:
    """The costs before any discount. A row that has no other cost takes its --cheap one."""
    if COST in contents.numbers:
        costs = _filled(contents.numbers[COST], prices.cost)
    elif cheap:
        costs = [prices.flat()] * len(contents.candidates)
    else:
        return prices.flat()
    if cheap:
        cheap_prices = cheap.now(Finder(contents.candidates))
        costs = _filled(costs, [cheap_prices.get(label) for label in contents.candidates])
    return _complete(contents, COST, costs, "fill it in, or price the blanks with --cost")


def _complete(contents: Contents, role: str, values: list[Number | None], way_out: str) -> list[Number]:
    if None in values:
        row = values.index(None)
        where = contents.records.where(contents.records.places[row])
        raise ValueError(f"{where}: {show(str(contents.candidates[row]))} has no {role}; {way_out}")
    return cast(list[Number], values)


def price_range(numbers: range, prices: PriceOptions) -> Sheet:
    flat = prices.flat()
    sheet = Sheet(numbers, flat, prices.fail_cost, is_in_seconds=prices.are_in_seconds)
    if not prices.load_cheap or not numbers:
        return sheet
    check_rows_for_cheap(numbers)
    cheap = prices.load_cheap(Finder(numbers))
    if not cheap.is_priced:
        return sheet.lowered_by(cheap)
    # With no price given, a number costs its own value, as in the classic game.
    return sheet.lowered_by(
        replace(cheap, usual=OWN_SIZE if flat is None else flat, fail_cost=prices.fail_cost)
    )


def check_rows_for_cheap(numbers: range) -> None:
    try:
        check_rows(length(numbers))
    except ValueError as error:
        raise ValueError(f"--cheap needs a row for each candidate: {error}") from None


def _filled(
    values: list[Number | None], filler: Number | Sequence[Number | None] | None
) -> list[Number | None]:
    fillers = filler if isinstance(filler, Sequence) else [filler] * len(values)
    return [spare if value is None else value for value, spare in zip(values, fillers, strict=True)]


def _flip(values: _T) -> _T:
    return cast(_T, values[::-1]) if isinstance(values, list) else values
