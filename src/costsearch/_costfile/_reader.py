"""Takes the reader's steps in order, and says in one line how the file was read."""

from dataclasses import replace

from costsearch._core.inputs import counted, show
from costsearch._core.words import number

from ._cells import add_rows
from ._columns import assign_roles
from ._header import find_header
from ._headerless import read_headerless
from ._json import read_json
from ._labels import read_labels
from ._lines import drop_above, drop_comments, plain_lines, top_of
from ._numbers import decimal_mark, read_numbers
from ._prices import PriceOptions, Sheet, price_table
from ._table import COST, FAIL_COST, UNSPLIT, Dialect, FileColumn, Note, Table
from ._text import Text, check_rows


def read_sheet(text: Text, dialect: Dialect, prices: PriceOptions, note: Note) -> tuple[Sheet, str]:
    """The priced candidates, and how they were read, in words."""
    table = read_json(text.content, dialect) or _read_lines(text.content, dialect)
    if not table.places:
        raise ValueError("no candidates; write one on each line")
    check_rows(len(table.places))
    assign_roles(table, dialect)
    candidates = read_labels(table, dialect)
    mark = dialect.decimal or decimal_mark(table, note)
    examples = {role: read_numbers(table, role, mark, note) for role in table.priced_columns()}
    stated = [*examples.get(COST, ()), *examples.get(FAIL_COST, ()), *prices.stated]
    sheet = price_table(table, candidates, replace(prices, stated=stated), note)
    return sheet, _describe(sheet, table, text.encoding)


def _read_lines(text: str, dialect: Dialect) -> Table:
    """Takes the steps that docs/reference/cost-files.md lists under "Layout", in that order."""
    table = Table()
    lines, delimiter = plain_lines(text, dialect.delimiter, table)
    dialect = replace(dialect, delimiter=delimiter)
    header = find_header(lines, dialect)
    if header:
        if title := [line for line in top_of(lines) if line < header.line]:
            table.skipped.append(f"{table.where(*title)} above the header")
        drop_above(lines, header.line + 1)
        drop_comments(lines, table)
        table.header = table.where(header.line)
        table.delimiter = header.delimiter
        table.columns = [FileColumn(name) for name in header.names]
        add_rows(table, lines, dialect)
    else:
        if delimiter != UNSPLIT:
            drop_comments(lines, table)
        read_headerless(table, lines, dialect)
    return table


def _describe(sheet: Sheet, table: Table, encoding: str | None) -> str:
    labels = sheet.candidates
    if isinstance(labels, range):
        ends = f"numbered 1..{len(labels)} (or give --labels)"
    else:
        ends = " to ".join(map(show, dict.fromkeys([labels[0], labels[-1]])))
    parts = [f"{counted(len(labels), 'candidate')}, {ends}"]
    priced = table.priced_columns()
    if COST not in priced:
        parts.append(_describe_cost(sheet))
    for role, column in priced.items():
        unit = " in seconds" if role == COST and sheet.is_in_seconds else ""
        name = show(column.name) if table.header and column.name else table.columns.index(column) + 1
        parts.append(f"{role.replace('_', ' ')}s{unit} from column {name}")
    if encoding:
        parts.append(f"read as {encoding}")
    if table.skipped:
        parts.append(f"skipped {', and '.join(table.skipped)}")
    return "; ".join(parts)


def _describe_cost(sheet: Sheet) -> str:
    if sheet.cheap or isinstance(sheet.cost, list):
        return "costs from the options"
    return "no costs" if sheet.cost is None else f"all cost {number(sheet.cost)}"
