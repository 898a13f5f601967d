"""Text -> a table, by the layout rules of docs/reference/cost-files.md.

Labels may hold any delimiter, so lines are split only on evidence: a header, or a column of numbers.
"""

import re
from dataclasses import replace
from itertools import islice, pairwise, takewhile, zip_longest

from costsearch._inputs import show

from ._base import SAMPLE, SPACES, UNSPLIT, Dialect, Note, Table, most
from ._columns import is_numeric, listed
from ._header import find_header, line_at, may_have_title
from ._numbers import is_duration, is_number, is_quantity
from ._rows import COMMENT, DELIMITERS, LOG_LINE, RULE, Lines, numbered_lines, split, tabulate, unquote

_BLANK = re.compile(r'(?:[\s,;]|"")*+')
_KEEP_WHOLE = "--delimiter none keeps each line whole"
_BY_CHANCE = 4  # so many subjects in a log may end as 'Retry, 3' does, and not be a column of costs


def find_table(text: str, dialect: Dialect, note: Note) -> Table:  # noqa: C901
    declared = re.match(r'"?sep=([^"\w\n])"?[,; \t]*$', text, re.I | re.M)
    if declared and dialect.delimiter is None:
        dialect = replace(dialect, delimiter=declared[1])
    body = numbered_lines(text, "\t;,|" if dialect.delimiter is None else dialect.delimiter)
    _drop_above(2 if declared else 1, body)
    for mark in ",;" * (dialect.delimiter != UNSPLIT):  # a spreadsheet ends each line with its empty columns
        if empty := min((len(line) - len(line.rstrip(mark)) for line in _head(body).values()), default=0):
            body = {number: line.removesuffix(mark * empty) for number, line in body.items()}
            dialect = replace(dialect, is_padded=True)
    table = None if dialect.header is False else find_header(head := _head(body), dialect)
    if table:
        if table.header_line != min(head):
            note(f"the header is on line {table.header_line}; what is above it is skipped")
        _drop_above(table.header_line + 1, body)
        if body and RULE.fullmatch(body[first := min(body)]):
            del body[first]
    comments = [number for number, line in body.items() if line[:1] in "#`(|-:" and COMMENT.fullmatch(line)]
    if comments and (table or dialect.delimiter != UNSPLIT):
        note(f"comment lines skipped: {len(comments)}, from line {comments[0]}")
        for number in comments:
            del body[number]
    if not table:
        return _headerless(body, dialect, note)
    ends = [re.search(r'[,;\t] ?"?\d', line) and not is_quantity(line) for line in _head(body).values()]
    if table.delimiter in (UNSPLIT, SPACES) and table.delimiter != dialect.delimiter and most(ends):
        kind = "is split at spaces, so the rows are too" if table.delimiter else "names one column"
        note(f"the header, on line {table.header_line}, {kind}; if it is a title, start it with '# '")
    return tabulate(body, table) if table.delimiter else _one_column(body, table, dialect)


def _head(body: Lines) -> Lines:
    return dict(islice(((line, text) for line, text in body.items() if not _BLANK.fullmatch(text)), SAMPLE))


def _drop_above(start: int, body: Lines) -> None:
    for line in list(takewhile(start.__gt__, body)):
        del body[line]


def _headerless(body: Lines, dialect: Dialect, note: Note) -> Table:
    head, table = _head(body), Table(None, UNSPLIT)
    if not head or dialect.delimiter == UNSPLIT:
        return _one_column(body, table, dialect)
    top, (first, *rest) = min(head), map(str.strip, head.values())
    if not rest and dialect.delimiter is None and (numbers := _numbers_in(first, dialect)):
        if len(numbers) > 1 and not dialect.bare_numbers_are_costs:
            note(f"line {top} is read as {len(numbers)} labels ({_KEEP_WHOLE})")
        return _one_column(dict(enumerate(numbers, 1)), replace(table, unit="item"), dialect)
    # Rare delimiters go last, so that a stray one inside a label decides nothing.
    delimiters = sorted(DELIMITERS, key=lambda d: d == SPACES or most(d not in t for t in head.values()))
    for delimiter in delimiters if dialect.delimiter is None else [dialect.delimiter]:
        rows = [split(text, delimiter, 2) for text in head.values()]
        is_divided = any(any(row[1:]) for row in rows)
        if is_divided and (dialect.delimiter or _is_table(head, rows, delimiter, dialect, note)):
            table.delimiter = delimiter
            _drop_above(_first_row(head, rows, dialect, note), body)
            break
    else:
        if dialect.header is None and rest[1:] and all(map(is_number, rest)) and not re.search(r"\d", first):
            raise ValueError(f"line {top}: {show(first)} could be a header; give --header or --no-header")
    if top in body and dialect.header is None and may_have_title(head, dialect):
        note(f"line {top} is read as a row; if it is a title, start it with '# ' (or give --no-header)")
    return tabulate(body, table) if table.delimiter else _one_column(body, table, dialect)


def _numbers_in(text: str, dialect: Dialect) -> list[str]:
    """The numbers on a line that holds nothing else."""
    text = text.removeprefix("[").removesuffix("]").strip(" \t,;")
    patterns = [", +"] * (", " in text) + [r",?[ \t;]+"] + [r"[ \t;,]+"] * (dialect.decimal != "comma")
    for pattern in patterns if re.search(r"[ \t;]", text) else patterns[-1:]:
        cells = [unquote(cell) for cell in re.split(pattern, text)]
        if all(map(is_quantity, cells[:SAMPLE])):
            return cells
    return []


def _is_table(head: Lines, rows: list[list[str]], delimiter: str, dialect: Dialect, note: Note) -> bool:
    """Whether the numbers in these lines are a column, and not the ends of labels: rules 4 and 5."""
    texts = [text.strip() for text in head.values()]
    divided = {line: row for line, row in zip(head, rows, strict=True) if any(row[1:])}
    priced = [row for row in divided.values() if is_quantity(row[1]) and not any(row[2:])]
    blank, log = sum(len(row) > 1 for row in rows) - len(divided), list(filter(LOG_LINE.match, texts))
    where = f"line {min(divided)}: {show(head[min(divided)])}"
    if all(is_number(text) or is_duration(text) for text in texts):
        is_whole = all(map(is_duration, texts)) if delimiter == SPACES else dialect.decimal == "comma"
        is_whole |= len(priced) + blank < len(rows) or any(re.match(r"0\d", row[1]) for row in priced)
        return not is_whole and _numbers_divide(rows, delimiter, where, note)
    if delimiter == SPACES:
        return _spaces_divide(texts, priced, where, note)
    if delimiter != "\t" and 2 * len(log) > len(texts) and len(priced) <= _BY_CHANCE:
        is_prose = all(re.search(r"[,;] [^,;|]+$|\d,\d\d\d$", text) for text in texts)
        if len(priced) == len(log) == len(rows) and is_prose:  # 'Retry, 3' or 'Allow 2,000'
            raise _doubt(where, delimiter)
        if len(priced) + blank < len(log) and not all(re.search(rf"[{delimiter}]\d", text) for text in log):
            return False
    if priced and 2 * (len(priced) + blank) >= len(rows):
        if delimiter == "," and all(re.search(r"[ |]\W?[\d:.]+,\d+$", head[line]) for line in divided):
            note(f"{where} is split at a comma that may be part of a number (or give --delimiter)")
        return True
    if len(priced) == len(divided) and not any(" " in row[0] for row in priced):
        raise _doubt(where, delimiter)
    return 2 * len(divided) > len(rows) and any(map(is_numeric, zip_longest(*divided.values())))


def _numbers_divide(rows: list[list[str]], delimiter: str, where: str, note: Note) -> bool:
    """'32,5' and '1 200' are a label and a cost if the labels rise or fall steadily."""
    labels = [(len(row[0]), row[0]) for row in rows]
    if not any(all(a < b for a, b in pairwise(order)) for order in (labels, labels[::-1])):
        raise _doubt(where, delimiter)
    note(f"{where} is read as a label and a cost ({_KEEP_WHOLE})")
    return True


def _spaces_divide(texts: list[str], priced: list[list[str]], where: str, note: Note) -> bool:
    """'build 1', 'a81f3c9 Fix bug 12', 'gcc 9.4.0' and '2024-01-01 10:00' merely end in a number."""
    if any(len(text.split()) > 2 and all(map(is_number, text.split())) for text in texts):
        raise ValueError(f"{where} starts rows of numbers; put one on each line, or add a header row")
    if 2 * len(priced) <= len(texts):
        return False
    paired = sum(len(row) == 2 and is_quantity(row[1]) for row in (split(text, SPACES) for text in texts))
    is_repeated = 2 * len({row[0] for row in priced}) <= len(priced)
    is_sure = any(is_number(cost) or (is_duration(cost) and cost.islower()) for _, cost in priced)
    if paired < len(priced) or is_repeated or not is_sure:
        note(f"{where} is read as one label (--delimiter space reads its last word as the cost)")
        return False
    note(f"{where} is read as a label and a cost ({_KEEP_WHOLE})")
    return True


def _doubt(where: str, delimiter: str) -> ValueError:
    way_out = f"give --delimiter none or --delimiter {delimiter!r}"
    return ValueError(f"{where} could be one value, or a label and a cost; {way_out}")


def _first_row(head: Lines, rows: list[list[str]], dialect: Dialect, note: Note) -> int:
    """Where the labels and costs begin, under a title of phrases with no cost. Other tables are refused."""
    count = next((i for i, row in enumerate(rows) if any(row[1:]) and any(map(is_quantity, row))), 0)
    start, last, is_wide = line_at(head, count), rows[count - 1], any(rows[count][2:])
    if start.above and dialect.header is not False:
        # In a double-spaced file, 'old build,' is a row like the others.
        is_apart = start.follows_gap or (start.follows_blank and last[1:] != [""])
        is_unlike = all((" " in row[0]) == (i < count) for i, row in enumerate(rows))
        is_apart &= all(" " in text for text in start.above)
        may_be_row = dialect.has_cost_option or re.fullmatch(r"n/?a|nan|tbd|\W+", last[-1], re.I)
        if not is_wide and (is_apart or (is_unlike and not may_be_row)):
            note(f"{show(start.above[-1])} is skipped as a title; the second column below it is the cost")
            return start.number
        if is_unlike or any(last[1:]):
            raise ValueError(
                f"line {list(head)[count - 1]}: {listed(last)} has no cost, nor the name of one; start a "
                "title with '# ', or give --no-header, or --header with --label-column and --cost-column"
            )
    if is_wide or not any(is_quantity(row[1]) for row in rows if row[1:]):
        raise ValueError(
            f"line {start.number}: {show(start.text)} is not a label and a cost; "
            f"add a header row such as candidate,cost ({_KEEP_WHOLE})"
        )
    return 0


def _one_column(body: Lines, table: Table, dialect: Dialect) -> Table:
    cells = {line: cell for line, text in body.items() if (cell := text.strip())}
    if dialect.delimiter != UNSPLIT:
        # Quotes are part of a label, unless a CSV writer would have put them there.
        everywhere = all(cell.startswith('"') for cell in cells.values())
        for line, cell in cells.items():
            if cell[0] == '"' and (everywhere or re.search('[,;"\n]|^$', cell[1:-1])):
                cells[line] = unquote(cell)
    table.cells[0] = cells if all(cells.values()) else {line: cell for line, cell in cells.items() if cell}
    table.places = places = list(table.cells[0])
    if dialect.bare_numbers_are_costs and is_numeric(cells.values()):
        # Dropping a blank cost would renumber the rest.
        table.places = [line for line in cells if places[0] <= line <= places[-1]]
    return table
