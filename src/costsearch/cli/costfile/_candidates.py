"""Text -> the candidates, and the numbers beside them."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from costsearch._inputs import show

from ._base import Column, Dialect, Note, Number, Table
from ._columns import COST, LABEL, WEIGHT, assign_roles
from ._json import json_table
from ._layout import find_table
from ._numbers import Price, decimal_mark, is_quantity, read_numbers
from ._text import check_rows

_TOTAL = re.compile(r"\**((grand )?totals?|sum)\b", re.I)
_ROUNDING = Fraction(1, 100)  # a spreadsheet adds up more digits than it saves
_UNIX_TIMES = [range(10**9 * unit, 2**31 * unit) for unit in (1, 1000)]  # 2001 to 2038, in s and in ms


class Contents(NamedTuple):
    table: Table
    candidates: list[str] | range
    numbers: dict[str, list[Number | None]]  # by role; None is a blank
    examples: list[Price]  # of each kind of price, bare or a duration


def read_contents(text: str, dialect: Dialect, note: Note) -> Contents:
    table = (dialect.delimiter is None and json_table(text, dialect)) or find_table(text, dialect, note)
    if not table.places:
        raise ValueError("no candidates; write one on each line")
    check_rows(len(table.places))
    roles = assign_roles(table, dialect, note)
    candidates: list[str] | range = range(1, len(table.places) + 1)
    if (label_at := roles.pop(LABEL, None)) is not None:
        _drop_footer(table, table.cells[label_at], roles, note)
        candidates = _labels(table, table.cells[label_at], note)
    elif len({later - earlier for earlier, later in pairwise(table.places)}) > 1:
        note('blank lines are not counted as candidates; write "" for a cost that is blank')
    mark = dialect.decimal or decimal_mark(table, roles.values(), note)
    numbers, examples = {}, []
    for role, position in roles.items():
        try:
            numbers[role], kinds = read_numbers(table, position, role, mark, note)
        except ValueError as error:
            is_bare = label_at is None and table.header is None
            raise ValueError(f"{error}{'; if these are labels, give --labels' * is_bare}") from None
        examples += kinds * (role != WEIGHT)
    costs = numbers.get(COST, [])
    if costs and any(all(int(cost or 0) in times for cost in costs) for times in _UNIX_TIMES):
        note(f"the costs look like dates, such as {costs[0]} in Unix time; if so, leave them out")
    return Contents(table, candidates, numbers, examples)


def _drop_footer(table: Table, labels: Column, roles: dict[str, int], note: Note) -> None:
    """Drops the last rows while they are a total, or hold only remarks in columns that are not read."""
    places, columns = table.places, [labels, *(table.cells[position] for position in roles.values())]
    dropped = None
    while len(places) > 1 and not any(places[-1] in cells for cells in columns):
        dropped = places.pop()
    if len(places) > 2 and roles and _is_total(table, labels.get(places[-1], ""), roles):
        dropped = places.pop()
        for cells in columns:
            cells.pop(dropped, None)
    if dropped:
        note(f"from {table.where(dropped)} on, rows are skipped as a total or a remark")
    for place in places[-3:] if roles else ():
        if _TOTAL.match(label := labels.get(place, "")):
            note(f"{table.where(place)}: {show(label)} is a candidate; a total is last, and is the sum")


def _is_total(table: Table, label: str, roles: dict[str, int]) -> bool:
    role, position = min(roles.items())  # the cost, if there is one
    if not is_quantity(table.cells[position].get(table.places[-1], "")):  # blank, or a formula
        return bool(re.fullmatch(r"\W*(grand )?totals?\W*", label, re.I))
    for mark in ("point", "comma") if _TOTAL.match(label) else ():  # either, so that 1,200 raises no doubt
        with suppress(ValueError):
            numbers, _ = read_numbers(table, position, role, mark, lambda _: None)
            *parts, last = (Fraction(value or 0) for value in numbers)
            if abs(last - sum(parts)) <= last * _ROUNDING:
                return True
    return False


def _labels(table: Table, cells: Column, note: Note) -> list[str]:
    places: dict[str, int] = {}
    for place in table.places:
        label = cells.get(place, "")
        if label[:2] == '="' and label[-1] == '"':  # ="0012" keeps a spreadsheet from dropping the zeros
            label = label[2:-1]
        if not label:
            raise ValueError(f"{table.where(place)}: the label is blank; fill it in, or remove the row")
        if places.setdefault(label, place) != place:
            both = f"{table.unit}s {places[label]} and {place}"
            raise ValueError(f"{both}: {show(label)} is listed twice; remove or rename one")
    if tall := next((label for label in places if "\n" in label), None):
        note(f"{table.where(places[tall])}: {show(tall)} is read as one label of several lines")
    return list(places)
