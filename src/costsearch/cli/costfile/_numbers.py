"""Cells -> numbers, with one decimal mark for the whole file."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from costsearch._inputs import show

from ._base import Note, Number, Table
from ._durations import seconds

_MAX_DIGITS = 4000  # Python converts no longer integer to or from text
_LONGEST_DURATION = 60
_SPACERS = " \u00a0\u202f\u2009'\u2019_"
_CURRENCIES = "$€£¥₹"
_PADDING = _CURRENCIES + " \u00a0\u202f"


def _spelling(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}{_SPACERS}]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return re.compile(rf"[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?", re.A)


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_TO_PLAIN = {"point": str.maketrans("", "", "," + _SPACERS), "comma": str.maketrans(",", ".", "." + _SPACERS)}
_MARKED = re.compile(r"(?<!\d)\d++(?:[.,]\d+)+")  # a number in a duration that needs the decimal mark
_DIGIT = re.compile(r"\d")
_SHORT_CLOCK = re.compile(r"\d+:\d\d")
_QUANTITY = re.compile(r"[-(\u2212]?[$€£¥₹]?\d[\d.,]*(:\d\d)* ?(%|\)|[mµun]?s|m|h|mins?)?", re.I)


class Price(NamedTuple):
    value: Number  # in seconds, if it is a duration
    is_duration: bool
    source: str  # what was written, for a message


def is_number(cell: str) -> bool:
    return any(spelling.fullmatch(cell.strip(_PADDING)) for spelling in _SPELLINGS.values())


def is_duration(cell: str) -> bool:
    return any(_duration(cell, mark) is not None for mark in _SPELLINGS)


def is_quantity(cell: str) -> bool:
    """Whether the cell was meant as a number or a duration, even one that will be refused, such as '40%'."""
    if not _DIGIT.search(cell):
        return False
    return is_number(cell) or (len(cell) < 40 and bool(_QUANTITY.fullmatch(cell))) or is_duration(cell)


def read_price(text: str) -> Price:
    """A number or a duration on the command line, where a point is always the decimal mark."""
    text = text.strip()
    marks = _marks_that_fit(text)
    if len(marks) == 2 and re.search(r"\d,\d", text):
        raise ValueError(f"{_both_readings(text)}; write it without the comma")
    if _SHORT_CLOCK.fullmatch(text):
        raise ValueError(f"{show(text)} could be minutes or hours; write it like 1m30s or 1h30m")
    return Price(*_convert(text, marks[0] if marks else "point"), show(text))


def read_numbers(
    table: Table, position: int, name: str, mark: str, note: Note
) -> tuple[list[Number | None], list[Price]]:
    """A column's numbers, with None for a blank; and one of its bare numbers and one of its durations."""
    cells = table.cells[position]
    values: dict[str, Number] = {}
    examples: dict[bool, Price] = {}
    for place, cell in cells.items():
        if cell in values:
            continue
        try:
            value, timed = _convert(cell, mark)
        except ValueError as error:
            raise ValueError(f"{table.where(place)}: the {name} {error}") from None
        values[cell] = value
        if value and timed not in examples:
            examples[timed] = Price(value, timed, f"the {name} {show(cell)} ({table.where(place)})")
    if True in examples and (clock := next(filter(_SHORT_CLOCK.fullmatch, values), None)):
        note(f"{show(clock)} is read as minutes and seconds; for hours, write {clock}:00")
    text = "".join(values)
    if len(used := [symbol for symbol in _CURRENCIES if symbol in text]) > 1:
        where = next(table.where(place) for place, cell in cells.items() if used[1] in cell)
        raise ValueError(f"{where}: the {name} is in {used[1]}, others in {used[0]}; use one currency")
    return [values.get(cells.get(place, "")) for place in table.places], list(examples.values())


def _marks_that_fit(cell: str) -> list[str]:
    bare = cell.strip(_PADDING)
    return [m for m in _SPELLINGS if _SPELLINGS[m].fullmatch(bare) or _duration(cell, m) is not None]


def decimal_mark(table: Table, positions: Iterable[int], note: Note) -> str:
    """The mark of the first cell that can be read only one way; _convert refuses cells that disagree."""
    columns, doubtful = [table.cells[position] for position in positions], None
    for cells in columns:
        for place, cell in cells.items():
            if ("." in cell or "," in cell) and ", " not in cell:  # as in '1 day, 0:00:05'
                marks = _marks_that_fit(cell)
                if len(marks) == 1:
                    return marks[0]
                if marks and (doubtful is None or ("," in cell and "," not in doubtful[1])):
                    doubtful = place, cell
    if doubtful is None or ("." in doubtful[1] and table.delimiter == ","):
        return "point"
    place, cell = doubtful
    doubt = f"{table.where(place)}: {_both_readings(cell)}"
    # Three decimals on every number is how programs print; '1.200' beside '900' is how spreadsheets group.
    uniform = all("." in other for cells in columns for other in cells.values())
    if "," in cell or table.delimiter == ";" or (table.delimiter == "\t" and not uniform):
        raise ValueError(f"{doubt}; choose with --decimal comma or --decimal point")
    note(f"{doubt}; the point is read as the decimal mark (or give --decimal comma)")
    return "point"


def _both_readings(cell: str) -> str:
    small, large = sorted(_convert(cell.removeprefix("-"), mark)[0] for mark in _SPELLINGS)
    return f"{show(cell)} could be {small} or {large}"


def _duration(cell: str, mark: str) -> Number | None:
    if len(cell) > _LONGEST_DURATION or not all(map(_SPELLINGS[mark].fullmatch, _MARKED.findall(cell))):
        return None
    return seconds(_MARKED.sub(lambda numeral: numeral[0].translate(_TO_PLAIN[mark]), cell))


def _convert(cell: str, mark: str) -> tuple[Number, bool]:
    """The cell's value, and whether it is a duration."""
    if len(cell) > _MAX_DIGITS:
        raise ValueError(f"{show(cell)} is too long; a number has at most {_MAX_DIGITS} digits")
    if cell.isascii() and cell.isdigit():
        return int(cell), False
    # Most cells are short plain fractions, and a million of them should not wait for the general case.
    whole_part, _, fraction = cell.partition("." if mark == "point" else ",")
    if len(cell) < 16 and cell.isascii() and whole_part.isdigit() and fraction.isdigit():
        return float(f"{whole_part}.{fraction}") if fraction.strip("0") else int(whole_part), False
    bare = cell.strip(_PADDING)
    if not _SPELLINGS[mark].fullmatch(bare):
        if (duration := _duration(cell, mark)) is not None:
            return duration, True
        if _marks_that_fit(cell):
            raise ValueError(f"{show(cell)} does not fit a decimal {mark}; write all one way (--decimal)")
        raise ValueError(f"{show(cell)} is not a number or a duration; write it like 40, 1.5 or 1m30s")
    plain = bare.translate(_TO_PLAIN[mark])
    value = float(plain)
    if value < 0:
        raise ValueError(f"{show(cell)} is negative; it must be 0 or more")
    if (value.is_integer() or math.isinf(value)) and (exact := Decimal(plain)) == int(exact):
        return int(exact), False
    if math.isinf(value):
        raise ValueError(f"{show(cell)} is too large for a fraction; round it")
    return value, False
