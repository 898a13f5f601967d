"""Finds the header by its names, under a title if there is one."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from costsearch._core.inputs import show

from ._cells import DELIMITERS, LOG_LINE, split, unquote
from ._columns import UNNAMED, hints_at_cost, hints_at_label, names_cost, role_of
from ._lines import COMMENT, is_blank, top_of
from ._numbers import is_numeric, looks_like_price
from ._table import LABEL, SPACES, UNSPLIT, Dialect, Lines, most

_LINES_SEARCHED = 30
_ROWS_COMPARED = 20
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


class Header(NamedTuple):
    """A line that might be the header, and the first rows below it, split at one delimiter."""

    line: int
    delimiter: str
    names: list[str]
    rows: list[list[str]]


def find_header(lines: Lines, dialect: Dialect) -> Header | None:
    if dialect.header is False:
        return None
    top = top_of(lines)
    searched = list(top)[:_LINES_SEARCHED]  # with the comments, since a header may be written as one
    filled = {number: line for number, line in top.items() if not COMMENT.fullmatch(line)}
    first = min(filled, default=0)

    trials = [trial for number in searched for trial in _trials(number, top[number], filled, dialect)]
    header = _by_known_names(trials, lines, filled, dialect)
    if dialect.header and not header:
        header = next((trial for trial in trials if trial.line == first and _rows_fit(trial, 2)), None)
    if header:
        _refuse_rows_above(header, filled)
        return header
    # A title may be a label's name too, as 'Commits' is, so the lowest line is tried first.
    for number in reversed(searched):
        if (dialect.header and number == first) or _heads_a_list(number, lines, filled, dialect):
            return Header(number, UNSPLIT, [unquote(lines[number].strip())], [])
    return None


def _trials(line: int, text: str, filled: Lines, dialect: Dialect) -> Iterator[Header]:
    below = [row for number, row in filled.items() if number > line][:_ROWS_COMPARED]
    for delimiter in DELIMITERS if dialect.delimiter is None else dialect.delimiter:
        names = _spaced_names(text, below, dialect) if delimiter == SPACES else split(text, delimiter)
        rows = [split(row, delimiter, len(names)) for row in below]
        # Any phrase splits at spaces, and tabs may only line columns up. There a row must bear it out.
        needs_row = rows and (delimiter == SPACES or "\t\t" in text)
        if len(names) > 1 and not (needs_row and len(names) not in map(len, rows)):
            yield Header(line, delimiter, names, rows)


def _by_known_names(trials: list[Header], lines: Lines, filled: Lines, dialect: Dialect) -> Header | None:
    """The first with two known names, or else the first with one, whose rows fit it."""
    with_two = []
    with_one = []
    for trial in trials:
        known = _known_names(trial, lines, dialect)
        count = len(set(known.values()))
        is_phrase = trial.delimiter == SPACES and count < len(trial.names) and not _numbers_follow(trial)
        is_lone_label = trial.line > min(filled, default=0) and not any(trial.names[1:])  # such as 'size,'
        if count > 1 and not is_phrase:
            with_two.append(trial)
        elif known and not is_lone_label and _rows_fit(trial, max(1, *known) + 1):
            with_one.append(trial)
    for trial in with_two:
        # A title or a comment may hold the same names as the header right under it.
        next_line = next((number for number in filled if number > trial.line), None)
        if all(other.line != next_line for other in with_two):
            return trial
    return with_one[0] if with_one else None


def _known_names(trial: Header, lines: Lines, dialect: Dialect) -> dict[int, str]:
    """What each known name stands for, by its position. A line of data has none."""
    first, *others = trial.names
    is_series = others == [UNNAMED] and (not first or role_of(first, dialect) == LABEL)
    if LOG_LINE.match(lines[trial.line]) or (any(map(looks_like_price, trial.names)) and not is_series):
        return {}
    # 'Build times,' is a title, and so is 'Build times, in minutes' with a blank line under it.
    may_be_title = is_blank(lines, trial.line + 1) or not any(others)
    known = {}
    for position, name in enumerate(trial.names):
        cells = [row[position] for row in trial.rows if position < len(row)] if name else []
        if role := role_of(name, dialect):
            known[position] = role
        elif names_cost(name) or (hints_at_cost(name) and not may_be_title and is_numeric(cells)):
            known[position] = name
        elif _names_commits(name, cells):
            known[position] = LABEL
    return known


def _rows_fit(trial: Header, width: int) -> bool:
    has_numbers = any(map(is_numeric, zip_longest(*trial.rows, fillvalue="")))
    if (has_numbers or trial.delimiter == SPACES) and not _numbers_follow(trial):
        return False
    return most(len(row) >= width for row in trial.rows)


def _numbers_follow(trial: Header) -> bool:
    """Whether a column of numbers starts at once. If each has a word on top, that line is the header."""
    tops = [column[0] for column in zip_longest(*trial.rows, fillvalue="") if is_numeric(column)]
    return any(not top or looks_like_price(top) for top in tops)


def _refuse_rows_above(header: Header, filled: Lines) -> None:
    """Sorting a file moves its header down among the rows. One such line may be a title: 'Exported,2024'."""
    line, delimiter, names, _ = header
    above = [split(filled.get(line - step, ""), delimiter, len(names)) for step in (1, 2)]
    if all(len(row) == len(names) and any(map(looks_like_price, row)) for row in above):
        raise ValueError(
            f"line {line}: {show(delimiter.join(names))} could be a header, but the lines above it could be "
            "candidates; put a blank line under a title, move the header to the top, or give --no-header"
        )


def _heads_a_list(line: int, lines: Lines, filled: Lines, dialect: Dialect) -> bool:
    name = unquote(lines[line].strip())
    above = [unquote(text.strip()) for number, text in filled.items() if number < line]
    below = [unquote(text.strip()) for number, text in filled.items() if number > line][:_ROWS_COMPARED]
    if any(map(looks_like_price, [name, *above])):
        return False
    role = role_of(name, dialect)
    if (role or hints_at_cost(name)) and is_numeric(below):
        return True
    if not above:
        return bool(role) or _names_commits(name, below)
    # Further down, 'name' is just another label, unless a title stands above it.
    is_set_apart = is_blank(lines, line - 1) and not is_blank(lines, line + 1)
    are_sentences = all(text[:1].isupper() and " " in text for text in above)
    return role == LABEL and bool(below) and (is_set_apart or are_sentences)


def _names_commits(name: str, cells: list[str]) -> bool:
    return hints_at_label(name) and " " not in name and most(map(_COMMIT_ID.fullmatch, cells))


def _spaced_names(line: str, below: list[str], dialect: Dialect) -> list[str]:
    text = line.removeprefix("# ")
    names = split(text, SPACES)
    words = text.split()
    if '"' not in text and (names == words or all(role_of(word, dialect) for word in words)):
        names = re.findall(r"\S+(?: [(\[]\S+)?", text)  # a unit in brackets belongs to the name before it
    # In a printed DataFrame, each row starts with a number that has no name above it.
    rows = [split(row, SPACES, len(names) + 1) for row in below]
    index = [row[0] for row in rows if len(row) == len(names) + 1 and row[0].isdigit()]
    counts_rows = any(index == [str(first + i) for i in range(len(rows))] for first in (0, 1))
    is_aligned = line.startswith(" ") and all(re.match(r"\d+  ", row) for row in below)
    has_index = rows and len(index) == len(rows) and (counts_rows or is_aligned)
    return ["", *names] if has_index else names
