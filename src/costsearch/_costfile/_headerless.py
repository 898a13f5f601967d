"""A file with no header is one line of numbers, or a label and a cost on each line, or whole lines.

Labels may hold any delimiter, so lines are split only where that leaves a column of numbers.
"""

import re
from itertools import pairwise, zip_longest

from costsearch._core.inputs import show

from ._cells import DELIMITERS, LOG_LINE, add_rows, split, unquote
from ._columns import UNNAMED
from ._lines import drop_above, is_blank, top_of
from ._numbers import any_price, is_duration, is_number, is_numeric, looks_like_price
from ._table import (
    SAMPLE,
    SPACES,
    UNSPLIT,
    Dialect,
    FileColumn,
    Lines,
    Table,
    most,
    mostly_differ,
    quoted_names,
)

_KEEP_WHOLE = "--delimiter none keeps each line whole"


def read_headerless(table: Table, lines: Lines, dialect: Dialect) -> None:
    top = {number: line.strip(" ") for number, line in top_of(lines).items()}
    table.columns = [FileColumn()]
    if numbers := _one_line_of_numbers(top, dialect):
        lines = dict(enumerate(numbers, 1))
        table.unit = "item"
    elif delimiter := _delimiter_before_costs(top, dialect):
        table.delimiter = delimiter
        table.columns.append(FileColumn())
        rows = {number: split(line, delimiter, 2) for number, line in top.items()}
        if title := _title(rows, lines, delimiter, dialect):
            table.skipped.append(f"the title {show(top[title[0]])} on {table.where(*title)}")
            drop_above(lines, title[-1] + 1)
        if delimiter == SPACES and not dialect.delimiter:
            _refuse_stray_line(lines)
    if len(top) > 2 and dialect.header is None and dialect.delimiter != UNSPLIT:
        _refuse_unknown_header(top, table.delimiter, dialect)
    add_rows(table, lines, dialect)


def _refuse_unknown_header(top: Lines, delimiter: str, dialect: Dialect) -> None:
    """A word above numbers, or what pandas writes above columns that have no names: 0, or 0,1."""
    first, *rest = (line.strip() for line in top.values())
    if first == UNNAMED and dialect.bare_numbers_are_costs:
        whole = [int(line) for line in rest if re.fullmatch("[0-9]{1,99}", line)]
        is_doubtful = not whole or (0 not in whole and whole != sorted(whole))
    elif first in (UNNAMED, "0,1"):
        is_doubtful = not any(re.match(r"[\d.]+[a-zA-Z]{0,3}($|,)", line) for line in rest)
    else:
        is_doubtful = delimiter == UNSPLIT and not re.search(r"\d", first) and all(map(is_number, rest))
    if is_doubtful:
        raise ValueError(f"line {min(top)}: {show(first)} could be a header; give --header or --no-header")


def _one_line_of_numbers(top: Lines, dialect: Dialect) -> list[str]:
    if len(top) != 1 or dialect.delimiter is not None:
        return []
    line = top[min(top)].strip().removeprefix("[").removesuffix("]").strip(" \t,;")
    # A comma is tried last, since it may be part of a number.
    separators = [", +"] if ", " in line else []
    if re.search(r"[ \t;]", line) or dialect.decimal == "comma":
        separators.append(r",?[ \t;]+")
    if dialect.decimal != "comma":
        separators.append(r"[ \t;,]+")
    for separator in separators:
        cells = [unquote(cell) for cell in re.split(separator, line)]
        if all(map(looks_like_price, cells[:SAMPLE])):
            return cells
    return []


def _delimiter_before_costs(top: Lines, dialect: Dialect) -> str:
    if dialect.delimiter is not None:
        divides = dialect.delimiter and any(any(split(line, dialect.delimiter)[1:]) for line in top.values())
        return dialect.delimiter if divides else UNSPLIT

    def is_weak(delimiter: str) -> bool:
        return delimiter == SPACES or most(delimiter not in line for line in top.values())

    # Rare delimiters go last, so that a stray one inside a label decides nothing.
    for delimiter in sorted(DELIMITERS, key=is_weak):
        if _has_cost_column(top, delimiter, dialect):
            if delimiter == "," and _costs_may_hold_commas(top):
                raise _doubt(top, delimiter, "space")
            return delimiter
    return UNSPLIT


def _costs_may_hold_commas(top: Lines) -> bool:
    """As in 'a 2,5' and 'b 1,200'. But 'gcc 9,40' and 'gcc 10,35' would both be labelled 'gcc'."""
    rows = [split(line, SPACES, 2) for line in top.values()]
    labels_differ = len({row[0] for row in rows}) == len(rows)
    return labels_differ and most("," in row[-1] for row in rows) and _spaces_divide(top)


def _has_cost_column(top: Lines, delimiter: str, dialect: Dialect) -> bool:
    """Whether the numbers in these lines are a column, and not the ends of labels."""
    rows = [split(line, delimiter, 2) for line in top.values()]
    divided = [row for row in rows if any(row[1:])]
    if not divided:
        return False
    priced = [row for row in divided if looks_like_price(row[1]) and not any(row[2:])]
    fitting = len(priced) + sum(len(row) > 1 and not any(row[1:]) for row in rows)  # with blank costs
    if all(map(any_price, top.values())):
        return fitting == len(rows) and _numbers_divide(top, rows, delimiter, dialect)
    if delimiter == SPACES:
        return _spaces_divide(top)
    # Any other table of numbers is taken too, to be refused for want of a header.
    is_table = 2 * len(divided) > len(rows) and any(map(is_numeric, zip_longest(*divided, fillvalue="")))
    commits = sum(bool(LOG_LINE.match(line)) for line in top.values())
    if delimiter != "\t" and 2 * commits > len(rows):  # a subject may end as 'Retry, 3' does, but not all
        return (bool(priced) and fitting >= commits) or (is_table and most(len(row) > 2 for row in rows))
    if 2 * fitting < len(rows) and priced == divided and not any(" " in row[0] for row in priced):
        raise _doubt(top, delimiter)  # a few lines such as 'a,5', among others with no delimiter
    return is_table or (bool(priced) and 2 * fitting >= len(rows))


def _numbers_divide(top: Lines, rows: list[list[str]], delimiter: str, dialect: Dialect) -> bool:
    """'32,5' and '1 200' are a label and a cost if the labels rise or fall."""
    is_one_value = all(map(is_duration, top.values())) if delimiter == SPACES else dialect.decimal == "comma"
    if is_one_value or any(re.match(r"0\d", row[1]) for row in rows):
        return False
    labels = [(len(row[0]), row[0]) for row in rows]  # which sort as their numbers do
    if all(a < b for a, b in pairwise(labels)) or all(a > b for a, b in pairwise(labels)):
        return True
    raise _doubt(top, delimiter)


def _doubt(top: Lines, delimiter: str, other: str = "none") -> ValueError:
    number = next(number for number, line in top.items() if len(split(line, delimiter, 2)) > 1)
    return ValueError(
        f"line {number}: the {delimiter!r} in {show(top[number])} could be part of a value, or stand before "
        f"a cost; give --delimiter {other} or --delimiter {delimiter!r}"
    )


def _spaces_divide(top: Lines) -> bool:
    """'build 1', 'a81f3c9 Fix bug 12', 'gcc 9.4.0' and 'Monday 10:00' merely end in a number."""
    labels = []
    costs = []
    for number, line in top.items():
        row = split(line, SPACES, 2)
        if len(line.split()) > 2 and all(map(is_number, line.split())):
            way_out = "put one on each line, or add a header row"
            raise ValueError(f"line {number}: {show(line)} starts rows of numbers; {way_out}")
        if len(row) == 2 and looks_like_price(row[1]) and _stands_apart(row[0], line):
            labels.append(row[0])
            costs.append(row[1])
    has_sure_cost = any(is_number(cost) or (is_duration(cost) and cost.islower()) for cost in costs)
    return 2 * len(labels) > len(top) and mostly_differ(labels) and has_sure_cost


def _stands_apart(label: str, line: str) -> bool:
    """Whether the label is one word, is quoted, or is two spaces from its cost."""
    is_aligned = "  " not in label and line.startswith((f"{label}  ", f"{label}\t"))
    return " " not in label or line.startswith('"') or is_aligned


def _refuse_stray_line(lines: Lines) -> None:
    for number, line in lines.items():
        if len(line.split()) > 2 and not _stands_apart(split(line, SPACES, 2)[0], line.strip()):
            raise ValueError(
                f"line {number}: {show(line)} is not a label and a cost, as most lines are; "
                f"remove it, or put quotes around a label of several words ({_KEEP_WHOLE})"
            )


def _title(rows: dict[int, list[str]], lines: Lines, delimiter: str, dialect: Dialect) -> list[int]:
    """The lines above the first number, if they are a title. Refuses a table that is not of two columns."""
    divided = {number: row for number, row in rows.items() if any(row[1:])}
    start = min([number for number, row in divided.items() if any(map(looks_like_price, row))] or rows)
    is_narrow = not any(rows[start][2:]) and any(looks_like_price(row[1]) for row in divided.values())
    above = [number for number in rows if number < start]
    if above and dialect.header is not False:
        is_apart = is_blank(lines, start - 1) and all(" " in lines[number].strip() for number in above)
        is_unlike = all((" " in row[0]) == (number in above) for number, row in rows.items())
        if is_narrow and (is_apart or (is_unlike and not dialect.has_cost_option)):
            return above
        if is_unlike or above[-1] in divided:
            raise ValueError(
                f"line {above[-1]}: {quoted_names(rows[above[-1]])} has no cost, nor the name of one; start "
                "a title with '# ', or give --no-header, or --header with --label-column and --cost-column"
            )
    if not is_narrow:
        header = delimiter.join(_header_for(rows[start]))
        raise ValueError(
            f"line {start}: {show(lines[start])} is not a label and then a cost; "
            f"add a header row such as {show(header)} ({_KEEP_WHOLE})"
        )
    return []


def _header_for(row: list[str]) -> list[str]:
    """Names that would fit this row: the first word is its label, and the first other number its cost."""
    label = next((position for position, cell in enumerate(row) if cell and not looks_like_price(cell)), 0)
    numbers = [position for position, cell in enumerate(row) if position != label and looks_like_price(cell)]
    names = {label: "label", **dict.fromkeys(numbers[:1], "cost")}
    return [names.get(position, "other") for position in range(len(row))]
