"""JSON -> a table."""

import json
import re
from typing import Any

from costsearch._inputs import show
from costsearch._stored import Decoder

from ._base import Dialect, Table
from ._columns import COST, LABEL, role_of, suggests_cost
from ._numbers import is_quantity

_COMMENT = r"^ *(?://|# |```).*"
_OPENING = r"""\s*(\[\s*[\[{"']|\{\s*["']|[\[{] *\n)"""  # '[bold]x' and '{a}' may be labels
_NOT_SPACE = re.compile(r"\S")
_SHAPES = "give a list of labels or of records, or an object of costs (--delimiter none keeps lines whole)"
# A number stays as written, so that the label 1.10 is not 1.1. An object becomes a tuple of its pairs, which
# keeps a key that is listed twice.
_DECODER = Decoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)


def json_table(text: str, dialect: Dialect) -> Table | None:  # noqa: C901, PLR0912
    """The table in `text`, or None if it is not JSON."""
    if not re.match(rf"(?:{_COMMENT}|\s)*+[\[{{]", text, re.M):
        return None
    text, values, end = re.sub(_COMMENT, "", text, flags=re.M), [], 0
    try:
        while start := _NOT_SPACE.search(text, end):  # one value, or several, as in JSON Lines
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        raise ValueError(f"JSON that is nested too deeply; {_SHAPES}") from None
    except json.JSONDecodeError as error:
        if not re.match(_OPENING, text):
            return None
        raise ValueError(f"line {error.lineno}: broken JSON ({error.msg}); {_SHAPES}") from None
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    elif len(values) == 1 and not _is_record(values[0], dialect):
        values = [((LABEL, key), (COST, _cell(key, cost))) for key, cost in values[0]]

    table, columns = Table(None, ",", unit="item", places=list(range(1, len(values) + 1))), dict[str, int]()
    for place, value in enumerate(values, 1):
        record = value if isinstance(value, tuple) else ((LABEL, value),)
        if isinstance(value, list) or isinstance(value, tuple) != isinstance(values[0], tuple):
            raise ValueError(f"item {place}: JSON with lists in a list, or with mixed items; {_SHAPES}")
        if not record or len(dict(record)) < len(record):
            raise ValueError(f"item {place}: a JSON record that is empty or repeats a key; {_SHAPES}")
        for key, field in record:
            is_nested = isinstance(field, list | tuple)
            if is_nested and role_of(key, dialect) in (None, LABEL) and not suggests_cost(key):
                continue
            column = table.cells[columns.setdefault(key, len(columns))]
            if cell := _cell(key, field):
                column[place] = cell
    if re.match(r'\s*+\[?\s*["{]', text):  # otherwise they are bare numbers
        table.header = list(columns)
    return table


def _is_record(pairs: tuple[tuple[str, Any], ...], dialect: Dialect) -> bool:
    """Whether a lone object is one candidate's record, and not the costs of several."""
    roles = {role_of(key, dialect) for key, _ in pairs}
    return LABEL in roles and (COST in roles or not all(is_quantity(_cell(*pair)) for pair in pairs))


def _cell(key: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        raise ValueError(f"JSON whose {show(key)} holds a list or an object; {_SHAPES}")
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)
