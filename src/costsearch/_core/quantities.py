"""Reads a number, a duration or a size, as people and benchmarks write it. Prices and readings share this."""

import math
import re
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple

from costsearch._core.inputs import show

Unit = Literal["seconds", "bytes"]
MARKS = {"point": ".", "comma": ","}  # the decimal marks, by name
MAX_DIGITS = 4000  # Python converts no longer integer to or from text

_Exact = int | Fraction
_DAY = 86400
_TIME_UNITS: dict[str, _Exact] = {
    "w wk wks week weeks": 7 * _DAY,
    "d day days": _DAY,
    "h hr hrs hour hours": 3600,
    "m min mins minute minutes": 60,
    "s sec secs second seconds": 1,
    "ms msec msecs millis millisecond milliseconds": Fraction(1, 10**3),
    "us \u00b5s \u03bcs usec usecs microsecond microseconds": Fraction(1, 10**6),
    "ns nsec nsecs nanosecond nanoseconds": Fraction(1, 10**9),
    "ps": Fraction(1, 10**12),
}
_SIZE_UNITS = {
    "b byte bytes": 1,
    "kb": 10**3,
    "mb": 10**6,
    "gb": 10**9,
    "tb": 10**12,
    "k ki kib": 2**10,
    "m mi mib": 2**20,
    "g gi gib": 2**30,
    "t ti tib": 2**40,
}
_SECONDS_IN = {name: seconds for names, seconds in _TIME_UNITS.items() for name in names.split()}
_BYTES_IN = {name: size for names, size in _SIZE_UNITS.items() for name in names.split()}

_DIGIT_SPACERS = " \u00a0\u202f\u2009'\u2019_"
_TO_PLAIN = {
    "point": str.maketrans("", "", "," + _DIGIT_SPACERS),
    "comma": str.maketrans(",", ".", "." + _DIGIT_SPACERS),
}
_WORD = r"[^\W\d_]+"
_COMMIT_ID = r"[0-9a-f]{6,}[bd]"  # 311251d is no number of days
_ISO_DURATION = r"P(\d+D)?(?:T(\d[\d.HMS]+))?"
_DAYS_BEFORE_CLOCK = r"^(\d{1,3})[-.](?=\d\d:\d\d:\d\d)"  # as Slurm and .NET write them


class Quantity(NamedTuple):
    value: int | float  # an exact int if it is whole, and else the nearest float
    unit: Unit | None  # None for a bare number


def read_quantity(text: str) -> Quantity:
    """The quantity in `text`. A comma groups digits where it can, so 1,120 is 1120 and 1,5 is 1.5."""
    text = text.strip()
    quantity = quantity_in(text, "point") or quantity_in(text, "comma")
    if quantity is None:
        raise ValueError(f"{show(text)} is not a number, a duration or a size, such as 1.5, 1m30s or 980kB")
    check_value(quantity, text)
    return quantity


def unit_at_start(text: str) -> str:
    """The unit that `text` begins with, after any spaces, as it is written there; or "" if there is none."""
    word = re.match(_WORD, text.lstrip(" \t\u00a0\u202f"))
    if word and (word[0].lower() in _SECONDS_IN or word[0].lower() in _BYTES_IN):
        return word[0]
    return ""


def quantity_in(text: str, mark: str) -> Quantity | None:
    """The quantity that `text` spells with this decimal mark, if any. It has yet to pass `check_value`."""
    if len(text) > MAX_DIGITS:
        return None
    if text.isascii() and text.isdigit():  # the usual case, which should not wait for the general one
        return Quantity(int(text), None)
    number = _number_pattern(mark).match(text)
    if number and number.end() == len(text):
        nearest = float(text.translate(_TO_PLAIN[mark]))
        return Quantity(nearest, None) if nearest % 1 > 0 else _quantity(_exact(text, mark), None)
    if re.fullmatch(_COMMIT_ID, text):
        return None
    size = size_in(text, mark)
    if size is not None and not text.endswith("m"):  # here "m" is minutes, and "M" is mebibytes
        return _quantity(size, "bytes")
    seconds = _seconds_in(text, mark)
    return None if seconds is None else _quantity(seconds, "seconds")


def size_in(text: str, mark: str = "point") -> Fraction | None:
    """The exact number in `text`, times its unit of size if it has one. K is 1,024, and kB is 1,000."""
    number = _number_pattern(mark).match(text)
    if not number or len(text) > MAX_DIGITS:
        return None
    unit = text[number.end() :]
    factor = _BYTES_IN.get(unit.lstrip().lower()) if unit else 1
    return None if factor is None else Fraction(_exact(number[0], mark) * factor)


def check_value(quantity: Quantity, text: str) -> None:
    if quantity.value < 0:
        raise ValueError(f"{show(text)} is negative; it must be 0 or more")
    if quantity.value == math.inf:
        raise ValueError(f"{show(text)} is too large for a fraction; round it")


def _quantity(value: _Exact, unit: Unit | None) -> Quantity:
    if value.denominator == 1:
        return Quantity(value.numerator, unit)
    try:
        return Quantity(float(value), unit)
    except OverflowError:
        return Quantity(math.inf, unit)


def _seconds_in(text: str, mark: str) -> _Exact | None:
    """Adds up parts such as '2 hours, 5 minutes', from the largest unit down. A clock may follow days."""
    if iso := re.fullmatch(_ISO_DURATION, text):
        text = "".join(iso.groups(""))
    rest = re.sub(_DAYS_BEFORE_CLOCK, r"\1d ", text)
    parts: list[_Exact] = []
    last_unit: Fraction | float = math.inf
    while part := _part_pattern(mark, is_first=not parts).match(rest):
        unit = _SECONDS_IN.get(part["unit"].lower())
        if unit is None or unit >= last_unit:
            return None
        parts.append(_exact(part["number"], mark) * unit)
        last_unit = unit
        rest = rest[part.end() :]
    if last_unit >= _DAY and re.fullmatch(rf"[0-9]+(:[0-5][0-9]){{1,2}}([{MARKS[mark]}][0-9]+)?", rest):
        for power, digits in enumerate(reversed(rest.split(":"))):
            parts.append(_exact(digits, mark) * 60**power)
    elif rest or not parts:
        return None
    if text.startswith("-"):  # the sign is that of the whole duration
        return parts[0] - sum(parts[1:])
    return sum(parts)


def _exact(number: str, mark: str) -> _Exact:
    return int(number) if number.isdigit() else Fraction(number.translate(_TO_PLAIN[mark]))


@cache
def _number_pattern(mark: str) -> re.Pattern[str]:
    """A number with this decimal mark. The other mark may group its digits."""
    other = "," if mark == "point" else "."
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{other}{_DIGIT_SPACERS}]\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    whole = rf"(?:{in_thousands}|{in_lakhs}|\d+)"
    digits = rf"(?:{whole}(?:[{MARKS[mark]}]\d*)?|[{MARKS[mark]}]\d+)"
    return re.compile(rf"[+-]?{digits}(?:[eE][+-]?\d{{1,3}})?", re.ASCII)


@cache
def _part_pattern(mark: str, *, is_first: bool) -> re.Pattern[str]:
    """A number and its unit. Only the first part may group digits, so a shell's 0m1,120s is 1.12 seconds."""
    number = _number_pattern(mark).pattern if is_first else rf"\d+(?:[{MARKS[mark]}]\d+)?"
    return re.compile(rf"(?P<number>(?a:{number}))\s*(?P<unit>{_WORD})(?:,?\s+)?")
