"""Lines -> cells, for a given delimiter."""

import csv
import re
from functools import cache
from typing import Any

from costsearch._core.inputs import show

from ._lines import QUOTED
from ._numbers import any_price, is_numeric
from ._table import SPACES, UNSPLIT, Dialect, Lines, Table

DELIMITERS = ("\t", ";", ",", "|", SPACES)
_LABEL_AND_COST = 2  # the width of a table with no header
_COLOUR = r"\x1b\[[\d;]*m"
# As `git log --oneline` prints it, with or without --graph and --color.
LOG_LINE = re.compile(rf"(\* )?({_COLOUR})*[0-9a-f]{{7,}}({_COLOUR})?[ \xa0]+[^\s,;|]", re.I)
_WORD = re.compile(rf"{QUOTED}(?!\S)|\S+")
_MOST_WORDS_IN_A_COST = 8  # as in '1 day 2 hours 3 minutes 4 seconds'


def add_rows(table: Table, lines: Lines, dialect: Dialect) -> None:
    """Moves the lines that are not blank into the table's columns."""
    if table.delimiter == UNSPLIT:
        _add_whole_lines(table, lines, dialect)
        return
    columns = [column.cells for column in table.columns]
    width = len(columns)
    for number in list(lines):
        row = _row_of(number, lines.pop(number), table.delimiter, width)  # a large file is not held twice
        if any(row):
            table.places.append(number)
        for cells, cell in zip(columns, row):  # noqa: B905  (a keyword here slows every row)
            if cell:
                cells[number] = cell


def split(line: str, delimiter: str, width: int | None = None, *, strict: bool = False) -> list[str]:
    """A line's cells. `width` is how many to expect between spaces. If `strict`, bad quotes are an error."""
    if delimiter == SPACES:
        return _split_at_spaces(line.strip(), width)
    if '"' in line:
        if '" ' in line:  # csv allows no spaces after a closing quote
            line = re.sub(rf"({QUOTED})(?: +(?={re.escape(delimiter)}|$))?", r"\1", line)
        try:
            return [*map(str.strip, next(csv.reader([line], _csv_dialect(delimiter, strict))))]
        except csv.Error:
            if strict:
                raise
    return [*map(str.strip, line.split(delimiter))]


def unquote(cell: str) -> str:
    if cell.startswith('"') and re.fullmatch(QUOTED, cell):
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _row_of(number: int, line: str, delimiter: str, width: int) -> list[str]:
    """A row may stop short, or go on with empty cells, if it is still clear which cell is which."""
    try:
        row = split(line, delimiter, width, strict=True)
    except csv.Error:
        way_out = 'write a quote inside a cell as in "a ""b"" c"'
        raise ValueError(f"line {number}: an unmatched quote or an overlong cell; {way_out}") from None
    if len(row) > width and any(row[width:]):
        way_out = f"quote a cell that holds {delimiter!r}, or give --delimiter (none keeps lines whole)"
    elif delimiter == SPACES and width > _LABEL_AND_COST and 0 < len(row) < width:
        way_out = "spaces do not show which is blank, so fill it in"
    else:
        return row
    raise ValueError(f"line {number}: {show(line)} has {len(row)} cells, not {width}; {way_out}")


def _add_whole_lines(table: Table, lines: Lines, dialect: Dialect) -> None:
    cells = {number: cell for number, line in lines.items() if (cell := line.strip())}
    places = list(cells)
    quoted = [number for number, cell in cells.items() if cell[0] == '"' and dialect.delimiter != UNSPLIT]
    for number in quoted:  # quotes are part of a label, unless a CSV writer would have put them there
        if len(quoted) == len(places) or re.search('^$|[,;"\n]', cells[number][1:-1]):
            cells[number] = unquote(cells[number])
        if not cells[number]:
            del cells[number]
    table.columns[0].cells = cells
    table.places = list(cells)
    if dialect.bare_numbers_are_costs and is_numeric(cells.values()):
        # A cost that is "" keeps its place, since dropping it would renumber the rest.
        table.places = [number for number in places if table.places[0] <= number <= table.places[-1]]


@cache
def _csv_dialect(delimiter: str, strict: bool) -> Any:
    return csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=strict).dialect


def _split_at_spaces(line: str, width: int | None) -> list[str]:
    words = [unquote(word) for word in _WORD.findall(line)] if '"' in line else line.split()
    if len(words) == width:
        return words
    # Aligned columns are two or more spaces apart, which lets a cell hold single ones.
    cells = [unquote(cell) for cell in re.split(r"\s{2,}|\t", line)]
    if len(cells) == width or (width is None and len(cells) > 1):
        return cells
    if width != _LABEL_AND_COST or len(words) < 2:
        return words
    # The cost is the longest price that ends the line, such as '40 min' or 'CHF 40', or else its last word.
    counts = range(min(_MOST_WORDS_IN_A_COST, len(words) - 1), 1, -1)
    count = next((count for count in counts if _has_unit(" ".join(words[-count:]))), 1)
    label, *cost = line.rsplit(None, count)
    return [unquote(label), " ".join(cost)]


def _has_unit(text: str) -> bool:
    """Whether it is a price that spaces do not merely group, as they might in 'build 1 200'."""
    return not re.fullmatch(r"[\d .,]+", text) and bool(any_price(text))
