"""Candidates with their prices, and what the price options do to them."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar, cast

from costsearch._inputs import show
from costsearch.cli._finder import Finder, Label
from costsearch.cli.costfile import COST, FAIL_COST, WEIGHT, Contents, Note, Number, Price, check_rows

_T = TypeVar("_T")


@dataclass(frozen=True)
class Sheet:
    """Candidates in order. A cost is one number for all, or a list with one for each."""

    candidates: list[str] | range
    cost: Number | list[Number] | None
    fail_cost: Number | list[Number] | None = None
    weights: list[Number] | None = None
    _again: Callable[[], "Sheet"] | None = field(default=None, compare=False, repr=False)

    def reversed(self) -> "Sheet":
        again = None if self._again is None else lambda: self.repriced().reversed()
        return Sheet(
            self.candidates[::-1], _flip(self.cost), _flip(self.fail_cost), _flip(self.weights), again
        )

    def repriced(self) -> "Sheet":
        """This sheet at the prices of the moment; it is `==` to this one if none has changed.

        Only the --cheap directories are read again. It never prints or fails.
        """
        return self if self._again is None else self._again()


@dataclass(frozen=True)
class Cheap(Generic[Label]):
    """The prices that --cheap gives: lists are read once, directories whenever asked."""

    finder: Finder[Label]
    lists: Sequence[tuple[list[Label], Number]]
    directories: Sequence[tuple[str, Number]]

    def now(self) -> dict[Label, Number]:
        """The lowest price of each candidate that is cheap at this moment. It never prints or fails."""
        offers = [*self.lists, *((self._labels_in(path), price) for path, price in self.directories)]
        dearest_first = sorted(offers, key=lambda offer: offer[1], reverse=True)
        return {label: price for labels, price in dearest_first for label in labels}

    def _labels_in(self, directory: str) -> list[Label]:
        # A cache holds other things too, and may be wiped while a search runs. Neither should stop it.
        with suppress(OSError):
            matches = map(self.finder.matches, os.listdir(directory))
            return [labels[0] for labels in matches if len(labels) == 1]
        return []


@dataclass(frozen=True)
class Prices:
    """What the command line says about prices."""

    cost: Number | None
    fail_cost: Number | None
    default: Number | None  # unlike `cost`, it never fills a blank in a cost column
    stated: Sequence[Price]  # every price option, for the check of units
    match_cheap: Callable[[Sequence[Any]], Cheap[Any]] | None

    def flat(self) -> Number | None:
        """The cost of candidates that have no cost column."""
        if self.cost is not None:
            return self.cost
        check_units([*self.stated, Price(1, False, "the cost that stands in for --cost")])
        return self.default


def check_units(prices: Iterable[Price]) -> None:
    """Refuses a bare number beside a duration: 5 could be seconds or minutes. Zero needs no unit."""
    example = {price.is_duration: price.source for price in prices if price.value or price.is_duration}
    if len(example) == 2:
        raise ValueError(
            f"{example[False]} has no unit, but {example[True]} is a duration; "
            "give every price a unit, as in 90s or 5m, or none"
        )


def price_file(contents: Contents, prices: Prices, note: Note) -> Sheet:
    table, candidates, numbers, examples = contents
    prices = replace(prices, stated=[*examples, *prices.stated])
    check_units(prices.stated)

    def complete(role: str, values: list[Number | None], way_out: str) -> list[Number]:
        if None in values:
            row = values.index(None)
            where = table.where(table.places[row])
            raise ValueError(f"{where}: {show(str(candidates[row]))} has no {role}; {way_out}")
        return cast(list[Number], values)

    cheap = prices.match_cheap and prices.match_cheap(candidates)
    cost: Number | list[Number] | None
    if COST in numbers or cheap:
        costs = _filled(numbers[COST], prices.cost) if COST in numbers else [prices.flat()] * len(candidates)
        if cheap:
            costs = _filled(costs, list(map(cheap.now().get, candidates)))
        cost = complete(COST, costs, "fill it in, or price the blanks with --cost")
        if prices.cost is not None and COST in numbers and None not in numbers[COST]:
            note("every row has its own cost, so --cost is not used")
    else:
        cost = prices.flat()

    in_use = {role for role, values in numbers.items() if values.count(None) < len(values)}
    fail_costs = weights = None
    if FAIL_COST in in_use:
        fail_costs = _filled(numbers[FAIL_COST], prices.fail_cost)
        complete(FAIL_COST, _filled(fail_costs, cost), "fill it in, or price the blanks with --fail-cost")
    if WEIGHT in in_use:
        weights = complete(WEIGHT, numbers[WEIGHT], "fill it in, or remove the column")
    return _discounted(Sheet(candidates, cost, prices.fail_cost, weights), fail_costs, cheap)


def price_range(numbers: range, prices: Prices) -> Sheet:
    flat = prices.flat()
    if not prices.match_cheap or not numbers:
        return Sheet(numbers, flat, prices.fail_cost)
    try:
        check_rows((numbers[-1] - numbers[0]) // numbers.step + 1)  # len() overflows
    except ValueError as error:
        raise ValueError(f"--cheap needs a row for each candidate: {error}") from None
    # With no price given, a number costs its own value, as in the classic game.
    costs: list[Number] = list(numbers) if flat is None else [flat] * len(numbers)
    return _discounted(Sheet(numbers, costs, prices.fail_cost), None, prices.match_cheap(numbers))


def _discounted(full: Sheet, fail_costs: list[Number | None] | None, cheap: Cheap[Any] | None) -> Sheet:
    """`full` at the present --cheap prices. A blank among `fail_costs` follows its row's cost."""
    sheet = full
    if cheap:
        assert isinstance(full.cost, list)
        costs = list(map(cheap.now().get, full.candidates, full.cost))
        sheet = replace(full, cost=costs, _again=lambda: _discounted(full, fail_costs, cheap))
    if fail_costs:
        sheet = replace(sheet, fail_cost=cast(list[Number], _filled(fail_costs, sheet.cost)))
    return sheet


def _filled(
    values: list[Number | None], filler: Number | Sequence[Number | None] | None
) -> list[Number | None]:
    fillers = filler if isinstance(filler, Sequence) else [filler] * len(values)
    return [spare if value is None else value for value, spare in zip(values, fillers, strict=True)]


def _flip(values: _T) -> _T:
    return cast(_T, values[::-1]) if isinstance(values, list) else values
