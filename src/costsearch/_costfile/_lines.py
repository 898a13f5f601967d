"""Text -> numbered lines, without what programs put around the data: a sep= line, a box and comments."""

import re
from itertools import islice

from costsearch._core.inputs import counted

from ._numbers import looks_like_price
from ._table import SAMPLE, UNSPLIT, Lines, Table

QUOTED = r'"(?:[^"]|"")*+"'
_UNCLOSED_QUOTE = re.compile(r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+"', re.M)
BLANK = re.compile(r'(?:[\s,;]|"")*+')
COMMENT = re.compile(
    r"""\#([ \t].*)?                           # but '#123' is a label
      | ```\w*                                 # a Markdown fence
      | (?=.*([-=]{3}|-[:\ ]*\|))[-=+|:\s]*+   # a rule under a header
      | \(\d+\ rows?\)                         # psql's last line""",
    re.VERBOSE,
)
_SEP_LINE = re.compile(r'"?sep=([^"\w\n])"?[,; \t]*$', re.I | re.M)
_BORDER = re.compile(r"\s*([┌┏╭╔├┠┡┣╞╟╠└┗╰╚][\u2500-\u257f]+|\+[-=][-=+]*\+)\s*")
_WALL = "│"


def plain_lines(text: str, delimiter: str | None, table: Table) -> tuple[Lines, str | None]:
    """The lines, and the delimiter if it was given or their decoration shows it. Comments stay for now."""
    declared = _SEP_LINE.match(text)
    if declared and delimiter is None:
        delimiter = declared[1]
    lines = numbered_lines(text, "\t;,|" if delimiter is None else delimiter)
    if declared:
        del lines[1]
    top = top_of(lines)
    borders = [number for number, line in top.items() if _BORDER.fullmatch(line)]
    if delimiter is None and borders and _inside_walls(lines.get(borders[0] + 1, "")):
        return _unbox(lines, borders, table), _WALL
    if delimiter != UNSPLIT:
        for mark in ",;":  # a spreadsheet ends every line with one for each empty column
            counts = [len(line) - len(line.rstrip(mark)) for line in top.values()]
            if padding := mark * min(counts, default=0):
                lines = {number: line.removesuffix(padding) for number, line in lines.items()}
    return lines, delimiter


def numbered_lines(text: str, delimiters: str) -> Lines:
    """A line goes on to the end of a quoted cell that stands between `delimiters`."""
    if not (delimiters and '"' in text and _UNCLOSED_QUOTE.search(text)):
        return dict(enumerate(text.split("\n"), 1))
    marks = re.escape(delimiters)
    cell = rf"(?: *+{QUOTED} *+(?=[\n{marks}])|[^\n{marks}]*+)"
    lines = {}
    number = 1
    for line in re.findall(rf"({cell}(?:[{marks}]{cell})*+)\n", text + "\n"):
        lines[number] = line
        number += 1 + line.count("\n")
    return lines


def top_of(lines: Lines) -> Lines:
    """The first lines that are not blank, by which a layout is judged."""
    filled = ((number, line) for number, line in lines.items() if not BLANK.fullmatch(line))
    return dict(islice(filled, SAMPLE))


def is_blank(lines: Lines, number: int) -> bool:
    """Whether there is such a line, and it holds nothing but delimiters."""
    return number in lines and bool(BLANK.fullmatch(lines[number]))


def drop_above(lines: Lines, start: int) -> None:
    for number in range(1, start):
        lines.pop(number, None)


def drop_comments(lines: Lines, table: Table) -> None:
    comments = [n for n, line in lines.items() if not line[:1].isalnum() and COMMENT.fullmatch(line)]
    for number in comments:
        del lines[number]
    if comments:
        table.skipped.append(f"{counted(len(comments), 'comment')} on {table.where(*comments)}")


def _unbox(lines: Lines, borders: list[int], table: Table) -> Lines:
    """The rows of a box-drawn table."""
    rows = {number: row for number, line in lines.items() if (row := _inside_walls(line))}
    outside = [n for n, line in lines.items() if line.strip() and not (n in rows or _BORDER.fullmatch(line))]
    if outside:
        table.skipped.append(f"the text around the table, from line {outside[0]}")
    for number, row in list(rows.items()):
        if row[0] in ("·", "…"):
            raise ValueError(f"line {number}: rows were left out of this table; save all of it, as CSV")
        if len(row) == 1 and re.match(r"\d+ rows?\b", row[0]):  # DuckDB's last line
            del rows[number]
    # DuckDB and Polars name each column's type in a line or two between the header and its border.
    types = range(borders[0] + 2, borders[1]) if len(borders) > 1 else range(0)
    is_header = 0 < len(types) <= 2 and types.stop + 1 in rows
    if is_header and not any(looks_like_price(cell) for number in types for cell in rows.get(number, ())):
        table.skipped.append(f"the columns' types on {table.where(*types)}")
        rows = {number: row for number, row in rows.items() if number not in types}
    return {number: _WALL.join(row) for number, row in rows.items()}


def _inside_walls(line: str) -> list[str]:
    """The cells of a box's row, or none for any other line."""
    line = line.strip()
    for walls in ("│┃║┆", "|"):
        if len(line) > 1 and line[0] in walls and line[-1] in walls:
            return [cell.strip() for cell in re.split(f"[{walls}]", line[1:-1])]
    return []
