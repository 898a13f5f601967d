"""Refuses lines that would be taken whole, as labels, though they seem to hold their costs."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from costsearch._core.inputs import show
from costsearch._core.quantities import quantity_in

from ._cells import LOG_LINE
from ._numbers import any_price, is_duration
from ._table import SAMPLE, Lines, mostly_differ

_SEPARATOR = re.compile(r" *(?<![<>~!=:])[=:,;|\t](?![=:]) *| +")
_COLUMN_GAP = re.compile(r"[;|\t]|  ")
_LONGEST_QUANTITY = 50
_NAME_WITH_A_NUMBER = re.compile(
    r""".*(\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\d[-/]\d+[-/]\d+|\.\d{4}),?[ T]\d+:\d\d\S*  # a time of day
      | \S*\.[a-z]+:\d+                                                                  # a line of a file
      | (test|benchmark)\w*/\S*                                                          # a subtest""",
    re.VERBOSE | re.IGNORECASE,
)


class _Pieces(NamedTuple):
    quantity: str
    separator: str
    rest: str


def refuse_unread_costs(lines: Lines) -> None:
    """Refuses them if most begin or end with a quantity, or have one in a column between others."""
    top = dict(islice(lines.items(), SAMPLE))
    for end, split_off in (("ends", _split_off_last), ("begins", _split_off_first)):
        splits = {number: split for number, line in top.items() if (split := split_off(line))}
        # What is left of each line must tell it from the others, to be its label.
        if 2 * len(splits) <= len(top) or not mostly_differ([split.rest for split in splits.values()]):
            continue
        if _count_up_as_versions([split.quantity for split in splits.values()]):
            continue
        number, first = min(splits.items())
        delimiter = first.separator.strip(" ") or " "
        way_out = f"give --delimiter {delimiter!r}"
        if end == "begins":
            way_out += f" and a header row {f'cost{delimiter}label'!r}"
        elif first.quantity.startswith("("):
            way_out = f"the brackets, and {way_out}"
        raise ValueError(
            f"line {number}: {show(top[number])} {end} with a number, as most lines do; if it is a cost, "
            f"remove any line that has none and {way_out}; if not, give --delimiter none"
        )
    wide = [number for number, line in top.items() if _has_inner_quantity(line)]
    if 2 * len(wide) > len(top):
        raise ValueError(
            f"line {wide[0]}: {show(top[wide[0]])} has a number among its columns, as most lines do; "
            "if it is a cost, add a header row that calls its column 'cost'; if not, give --delimiter none"
        )


def _has_inner_quantity(line: str) -> bool:
    return any(_is_quantity(cell.strip()) for cell in _COLUMN_GAP.split(line)[1:-1])


def _split_off_last(line: str) -> _Pieces | None:
    if _is_quantity(line) or _NAME_WITH_A_NUMBER.fullmatch(line):
        return None
    for gap in _SEPARATOR.finditer(line, max(1, len(line) - _LONGEST_QUANTITY)):
        split = _Pieces(line[gap.end() :], gap[0], line[: gap.start()])
        if _is_quantity(split.quantity) or is_duration(split.quantity.strip("()")):
            has_subject = LOG_LINE.match(split.rest) and re.search(r" .*[^\W\d]", split.rest[:200])
            return None if has_subject and gap[0] not in ",;|\t" else split
    return None


def _split_off_first(line: str) -> _Pieces | None:
    if _is_quantity(line) or LOG_LINE.match(line):
        return None
    for gap in reversed(list(_SEPARATOR.finditer(line, 1, _LONGEST_QUANTITY))):
        if gap[0] != ":" and _is_quantity(line[: gap.start()]):  # 1:2.30 is a version
            return _Pieces(line[: gap.start()], gap[0], line[gap.end() :])
    return None


def _is_quantity(text: str) -> bool:
    """A sign or a leading zero makes it part of a name, as in +0100 and 007."""
    return not re.match(r"[-+]|0\d+$", text) and bool(any_price(text) or quantity_in(text, "point"))


def _count_up_as_versions(numbers: list[str]) -> bool:
    """As 1.8, 1.9, 1.10 and 2.0 do, or the items 1. and 2. of a list."""
    parts = [re.fullmatch(r"(\d+)\.(\d*)", number) for number in numbers]
    versions = [(int(part[1]), int(part[2] or 0)) for part in parts if part]
    return all(parts) and all(
        later in ((major, minor), (major, minor + 1), (major + 1, 0))
        for (major, minor), later in pairwise(versions)
    )
