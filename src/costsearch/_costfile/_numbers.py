"""Cells -> prices, with one decimal mark for the whole file."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from costsearch._core.inputs import show
from costsearch._core.quantities import MARKS, MAX_DIGITS, Quantity, check_value, quantity_in

from ._table import COST, SAMPLE, FileColumn, Note, Table, most

# The codes are listed, since JDK 17 and RFC 2616 are labels.
_CODES = "AUD|BRL|CAD|CHF|CNY|CZK|DKK|EUR|GBP|HKD|HUF|INR|JPY|KRW|MXN|NOK|NZD|PLN|SEK|SGD|USD|ZAR"
_CURRENCY = re.compile(rf"(?:US|R)?\$|[€£¥₹]|zł|Kč|kr\.?|{_CODES}")
_MONEY = re.compile(rf"(?:{_CURRENCY.pattern})\s*+(.+)|(.*\S)\s*+(?:{_CURRENCY.pattern})")
_EITHER_WAY = re.compile(r"[1-9]\d?\d?[.,]\d{3}")  # a quick test, for a column of such cells
_MARK = re.compile(r"[.,](?! )")  # but not as in '1 day, 0:00:05'
_SHORT_CLOCK = re.compile(r"\d+:\d\d")
_LOOKALIKE = re.compile(r"[-(\u2212]?[$€£¥₹]?\d[\d.,]{0,38}(:\d\d)* ?(%|\)|[mµun]?s|m|h|mins?)?", re.I)
_DATE = re.compile(
    r"""(1\d|2[01])\d{8}(\d{3}){0,3}(\.\d+)?    # Unix time from 2001 to 2039, in s, ms, us or ns
      | 20\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4,6})?  # 20240131, with or without the time of day
      | \d\d?\.\d\d?\.20\d\d | 20\d\d\.\d\d?\.\d\d?""",
    re.VERBOSE,
)


class Price(NamedTuple):
    """A price as the user wrote it."""

    value: float  # in seconds, if it is a duration
    is_duration: bool
    source: str  # what was written, for a message


def price_in(cell: str, mark: str) -> Quantity | None:
    """The number, sum of money or duration that `cell` spells with this decimal mark, if any."""
    quantity = quantity_in(cell, mark)
    if quantity is None and (money := _MONEY.fullmatch(cell)):
        amount = money[1] or money[2]
        quantity = quantity_in("0" if amount == "-" else amount, mark)  # a spreadsheet writes $- for zero
    return quantity if quantity and quantity.unit != "bytes" else None


def any_price(cell: str) -> Quantity | None:
    return price_in(cell, "point") or price_in(cell, "comma")


def is_number(cell: str) -> bool:
    price = any_price(cell)
    return price is not None and price.unit is None


def is_duration(cell: str) -> bool:
    price = any_price(cell)
    return price is not None and price.unit == "seconds"


def looks_like_price(cell: str) -> bool:
    """Whether the cell was meant as a price, even one that will be refused, such as '40%'."""
    return bool(_LOOKALIKE.fullmatch(cell) or any_price(cell))


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether most of the filled cells look like prices, so that one typo does not hide a column."""
    return most(map(looks_like_price, islice(filter(None, cells), SAMPLE)))


def are_dates(column: FileColumn) -> bool:
    """Whether these are dates of a kind that could pass for numbers."""
    return all(map(_DATE.fullmatch, column.cells.values()))


def read_price(text: str) -> Price:
    """A number or a duration on the command line, where a point is always the decimal mark."""
    text = text.strip()
    readings = _readings(text)
    if "," in text and (doubt := _doubt(text, readings)):
        raise ValueError(f"{doubt}; write it without the comma")
    if _SHORT_CLOCK.fullmatch(text):
        raise ValueError(f"{show(text)} could be minutes or hours; write it like 1m30s or 1h30m")
    value, unit = _convert(text, "point" if "point" in readings else "comma")
    return Price(value, unit is not None, show(text))


def read_numbers(table: Table, role: str, mark: str, note: Note) -> list[Price]:
    """Gives this role's column its values. Returns one bare number and one duration, if it has them."""
    column = table.roles[role]
    value_of: dict[str, float] = {}  # costs repeat, and each is converted once
    examples: dict[str | None, Price] = {}
    for place, cell in column.cells.items():
        if cell in value_of:
            continue
        try:
            value, unit = _convert(cell, mark)
        except ValueError as error:
            is_bare = len(table.columns) == 1 and not table.header
            way_out = "; if these are labels, give --labels" if is_bare else ""
            raise ValueError(f"{table.where(place)}: the {role} {error}{way_out}") from None
        value_of[cell] = value
        if value and unit not in examples:
            examples[unit] = Price(value, unit is not None, f"the {role} {show(cell)} ({table.where(place)})")
    usual, *others = dict.fromkeys(_CURRENCY.findall(" ".join(value_of))) or [""]
    if others:
        where = table.where(next(place for place, cell in column.cells.items() if others[0] in cell))
        raise ValueError(f"{where}: the {role} is in {others[0]}, others in {usual}; use one currency")
    if "seconds" in examples and (clock := next(filter(_SHORT_CLOCK.fullmatch, value_of), None)):
        note(f"{show(clock)} is read as minutes and seconds; for hours, write {clock}:00")
    if role == COST and are_dates(column):
        note(f"the costs look like dates, such as {next(iter(value_of))}; if so, leave them out")
    column.values = [value_of.get(column.cells.get(place, "")) for place in table.places]
    return list(examples.values())


def decimal_mark(table: Table, note: Note) -> str:
    """The mark of the first cell that can be read only one way. `_convert` refuses those that disagree."""
    doubts: dict[str, str] = {}  # about the first cell such as '1,200', and the first such as '1.200'
    has_no_point = False
    for column in table.priced_columns().values():
        for place, cell in column.cells.items():
            has_no_point |= "." not in cell
            if not (mark := _MARK.search(cell)) or (mark[0] in doubts and _EITHER_WAY.fullmatch(cell)):
                continue
            readings = _readings(cell)
            if len(readings) == 1:
                return next(iter(readings))
            if doubt := _doubt(cell, readings):
                doubts.setdefault(mark[0], f"{table.where(place)}: {doubt}")
    # Between tabs, programs print three decimals on every number; a spreadsheet groups '1.200' but not '900'.
    point_may_group = table.delimiter == ";" or (table.delimiter == "\t" and has_no_point)
    doubt = doubts.get(",") or doubts.get(".")
    if doubt and ("," in doubts or point_may_group):
        raise ValueError(f"{doubt}; choose with --decimal comma or --decimal point")
    if doubt and table.delimiter != ",":
        note(f"{doubt}; the point is read as the decimal mark (or give --decimal comma)")
    return "point"


def _readings(cell: str) -> dict[str, float]:
    """Its value by each decimal mark that fits it."""
    return {mark: price.value for mark in MARKS if (price := price_in(cell, mark))}


def _doubt(cell: str, readings: dict[str, float]) -> str | None:
    values = sorted(set(readings.values()))
    return f"{show(cell)} could be {values[0]} or {values[1]}" if len(values) > 1 else None


def _convert(cell: str, mark: str) -> Quantity:
    if price := price_in(cell, mark):
        check_value(price, cell)
        return price
    if len(cell) > MAX_DIGITS:
        raise ValueError(f"{show(cell)} is too long; a number has at most {MAX_DIGITS} digits")
    if any_price(cell):
        raise ValueError(f"{show(cell)} does not fit a decimal {mark}; write all one way (--decimal)")
    raise ValueError(f"{show(cell)} is not a number or a duration; write it like 40, 1.5 or 1m30s")
