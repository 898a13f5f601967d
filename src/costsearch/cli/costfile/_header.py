"""Finds the header by its names, under a title if there is one."""

import re
from itertools import pairwise, zip_longest
from typing import NamedTuple

from costsearch._inputs import show

from ._base import SPACES, UNSPLIT, Dialect, Table, most
from ._columns import LABEL, is_known, is_numeric, role_of
from ._numbers import is_quantity
from ._rows import COMMENT, DELIMITERS, LOG_LINE, RULE, Lines, split, unquote

_LINES_SEARCHED, _ROWS_COMPARED, _TITLE_LINES = 30, 20, 3


class Line(NamedTuple):
    """A line among its neighbours. A gap is more blank lines than the file has elsewhere."""

    number: int
    text: str
    above: list[str]
    below: list[str]
    follows_blank: bool
    follows_gap: bool
    precedes_gap: bool


def line_at(head: Lines, position: int) -> Line:
    numbers, texts = list(head), list(head.values())
    blanks = [later - earlier - 1 - head[earlier].count("\n") for earlier, later in pairwise(numbers)]
    usual, (before, after) = min(blanks, default=0), [0, *blanks, 0][position : position + 2]
    above, below = (
        [text for text in side if not (COMMENT.fullmatch(text) or RULE.fullmatch(text))]
        for side in (texts[:position], texts[position + 1 :][:_ROWS_COMPARED])
    )
    return Line(numbers[position], texts[position], above, below, before > 0, before > usual, after > usual)


def find_header(head: Lines, dialect: Dialect) -> Table | None:
    """An empty table with the header, if there is one."""
    lines = [line_at(head, position) for position in range(min(len(head), _LINES_SEARCHED))]
    stated = next((line for line in lines if dialect.header and not COMMENT.fullmatch(line.text)), None)
    best, table = 0, None
    for line in lines:
        for delimiter in DELIMITERS if dialect.delimiter is None else filter(None, [dialect.delimiter]):
            names = _spaced_names(line, dialect) if delimiter == SPACES else split(line.text, delimiter)
            if names[1:] and (signs := _count_signs(line, names, delimiter, line is stated, dialect)) > best:
                best, table = signs, Table(names, delimiter, line.number)
    # A title may be a label's name too, as 'Commits' is, so the lowest line is tried first.
    if not table and (sole := next((line for line in lines[::-1] if _heads_a_list(line, dialect)), stated)):
        return Table([unquote(sole.text.strip())], UNSPLIT, sole.number)
    return table


def _count_signs(line: Line, names: list[str], delimiter: str, is_stated: bool, dialect: Dialect) -> int:
    """Counts the signs of a table's header, if there are enough: a known name, a second, rows that fit."""
    is_data = LOG_LINE.match(line.text) or any(map(is_quantity, names))
    if not is_stated and (is_data or not any(is_known(n, dialect, above_numbers=True) for n in {*names})):
        return 0
    width = len(names)
    above, below = ([split(text, delimiter, width) for text in texts] for texts in (line.above, line.below))
    columns = zip(range(width), zip_longest(*below, fillvalue=""), strict=False)
    numeric = {i: cells[0] for i, cells in columns if is_numeric(cells)}
    named = [i for i, name in enumerate(names) if is_known(name, dialect, above_numbers=i in numeric)]
    known = len({role_of(names[i], dialect) or i for i in named})  # 'Commit ID' is one name
    full = [len(row) == width if delimiter == SPACES else len(row) > max([1, *named]) for row in below]
    starts_here = not numeric or any(not first or is_quantity(first) for first in numeric.values())
    fits = most(full) and starts_here and not most(_splits_sooner(text, delimiter) for text in line.below)
    if delimiter == SPACES and known < width and not (numeric and (fits if line.precedes_gap else any(full))):
        return 0  # prose that holds a known word
    if line.precedes_gap and not (is_stated or any(is_known(n, dialect, above_numbers=False) for n in names)):
        return 0  # a title, as 'Build times, in minutes' is
    rows_above = sum(len(r) == width and (is_quantity(r[max(numeric)]) if numeric else all(r)) for r in above)
    if known < 2 or (above and below and not numeric):
        return 1 + bool(known) if fits and (known or is_stated) and not rows_above else 0
    if rows_above > 1 and not line.follows_gap:  # one may be a title, such as 'Exported,2024'
        raise _title_or_rows(line)
    return 2 + fits


def _splits_sooner(text: str, delimiter: str) -> bool:
    """Whether another delimiter comes first and gives a cost: 'Times, in minutes' does not head 'a;1,5'."""
    others = {*split(text, delimiter, 2)[0]} & ({*DELIMITERS} - {delimiter, SPACES})
    return any(is_quantity(split(text, other)[-1]) for other in others)


def _spaced_names(line: Line, dialect: Dialect) -> list[str]:
    """A header between spaces: a unit belongs to the name before it, and a pandas index has no name."""
    names = split(text := line.text.removeprefix("# "), SPACES)
    if '"' not in text and (names == text.split() or all(role_of(word, dialect) for word in text.split())):
        names = re.findall(r"\S+(?: [(\[]\S+)?", text)
    rows = [split(row, SPACES, len(names) + 1) for row in line.below]
    index = [row[0] for row in rows if len(row) == len(names) + 1 and row[0].isdigit()]
    is_counted = index in ([str(i + first) for i in range(len(rows))] for first in (0, 1))
    is_aligned = len(index) == len(rows) and all(re.match(r"\d+  ", row) for row in line.below)
    return ["", *names] if rows and (is_counted or (is_aligned and text[:1] == " ")) else names


def _heads_a_list(line: Line, dialect: Dialect) -> bool:
    name, *cells = (unquote(text.strip()) for text in (line.text, *line.below))
    role, above = role_of(name, dialect), line.above
    if (role and not above) or (is_numeric(cells) and is_known(name, dialect, above_numbers=True)):
        return not any(map(is_quantity, [*above, name]))
    if role != LABEL or not cells or (above[1:] and LABEL in (role_of(text, dialect) for text in above)):
        return False
    # Further down, 'name' is just another label, unless a title stands above it.
    phrases = [" " in text for text in above]
    if line.follows_gap and (any(phrases) or len(above) == 1):
        return True
    is_unlike = {*map(_style, above)}.isdisjoint(map(_style, cells))
    is_apart = line.follows_blank or dialect.is_padded
    is_title = (is_unlike or any(phrases)) if is_apart else (is_unlike and all(phrases))
    if is_title and above[1:] and set.intersection(*({*enumerate(text.split())} for text in above)):
        raise _title_or_rows(line)  # they share a word, as 'old one' and 'new one' do
    return is_title


def may_have_title(head: Lines, dialect: Dialect) -> bool:
    """Whether the top of a file with no header is set apart from the rest, or unlike it."""
    first, *top = (line_at(head, position) for position in range(min(len(head), _TITLE_LINES + 1)))
    is_unlike = len(first.below) > 1 and _style(first.text) not in map(_style, first.below)
    return is_unlike or any(line.follows_gap or role_of(line.text, dialect) == LABEL for line in top)


def _style(text: str) -> tuple[bool, bool, bool]:
    return " " in text.strip() and not LOG_LINE.match(text), text[:1].isupper(), any(map(str.isdigit, text))


def _title_or_rows(line: Line) -> ValueError:
    return ValueError(
        f"line {line.number}: {show(line.text)} could be a header, but the lines above it could be "
        "candidates; put a blank line under a title, move the header to the top, or give --no-header"
    )
