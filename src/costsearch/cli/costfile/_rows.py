"""Text -> lines -> cells, for a given delimiter."""

import csv
import re
from functools import cache
from typing import Any

from costsearch._inputs import show

from ._base import SPACES, Table
from ._numbers import is_duration

Lines = dict[int, str]  # by their numbers, in order

DELIMITERS = ("\t", ";", ",", "|", SPACES)
COMMENT = re.compile(r"#([ \t].*)?|```\w*|(?=.*-)(?=.*\|)[-|: ]+|\(\d+ rows?\)")  # '#123' is a label
RULE = re.compile(r"(?=.*[-=]{2})[-=+|:\s]*+")  # under a header
LOG_LINE = re.compile(r"(\* )?(\x1b\[[\d;]*m)*[0-9a-f]{7,}(\x1b\[0?m)?[ \xa0]+[^\s,;|]", re.I)  # from git
_QUOTED = r'"(?:[^"]|"")*+"'
_WORD = re.compile(rf"{_QUOTED}(?!\S)|\S+")
_ODD_QUOTE = re.compile(r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+"', re.M)
_DURATION_WORDS = 8  # as in '1 day 2 hours 3 minutes 4 seconds'


def numbered_lines(text: str, delimiters: str) -> Lines:
    """A line goes on to the end of a quoted cell that stands between `delimiters`."""
    if not (delimiters and '"' in text and _ODD_QUOTE.search(text)):
        return dict(enumerate(text.split("\n"), 1))
    lines, number, marks = {}, 1, re.escape(delimiters)
    cell = rf"(?: *+{_QUOTED} *+(?=[\n{marks}])|[^\n{marks}]*+)"
    for line in re.findall(rf"({cell}(?:[{marks}]{cell})*+)\n", text + "\n"):
        lines[number] = line
        number += 1 + line.count("\n")
    return lines


def unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if cell[:1] == '"' and re.fullmatch(_QUOTED, cell) else cell


def split(line: str, delimiter: str, width: int | None = None, *, strict: bool = False) -> list[str]:
    """A line's cells. `width` is how many to expect between spaces. If `strict`, bad quotes are an error."""
    if delimiter == SPACES:
        return _split_at_spaces(line.strip(), width)
    if '"' in line:
        if '" ' in line:  # csv allows no spaces after a closing quote
            line = re.sub(rf"({_QUOTED})(?: +(?={re.escape(delimiter)}|$))?", r"\1", line)
        try:
            return [*map(str.strip, next(csv.reader([line], _csv_dialect(delimiter, strict))))]
        except csv.Error:
            if strict:
                raise
    return [*map(str.strip, line.split(delimiter))]


def tabulate(body: Lines, table: Table) -> Table:
    """Moves the rows that are not blank from `body` to `table`. With no header, they have two cells."""
    delimiter, width = table.delimiter, len(table.header) if table.header else 2
    columns = [table.cells[position] for position in range(width)]
    for line in list(body):
        try:
            row = split(text := body.pop(line), delimiter, width, strict=True)
        except csv.Error:
            way_out = 'write a quote inside a cell as in "a ""b"" c"'
            raise ValueError(f"line {line}: an unmatched quote or an overlong cell; {way_out}") from None
        if not any(row):
            continue
        if len(row) != width and (any(row[width:]) or (delimiter == SPACES and width > 2)):
            way_out = f"quote a cell that holds {delimiter!r}, or give --delimiter (none keeps lines whole)"
            way_out = way_out if len(row) > width else "spaces do not show which is blank, so fill it in"
            raise ValueError(f"line {line}: {show(text)} has {len(row)} cells, not {width}; {way_out}")
        table.places.append(line)
        for column, cell in zip(columns, row):  # noqa: B905  (a keyword here slows every row)
            if cell:
                column[line] = cell
    return table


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
    if width != 2 or len(words) < 2:
        return words
    # A label, then a cost: the longest duration that ends the line, or else its last word.
    lengths = (n for n in range(_DURATION_WORDS, 1, -1) if n < len(words) and words[-n][:1].isdigit())
    label, *cost = line.rsplit(None, next((n for n in lengths if is_duration(" ".join(words[-n:]))), 1))
    return [label, " ".join(cost)]
