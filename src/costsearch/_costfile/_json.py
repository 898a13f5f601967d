"""JSON -> a table."""

import json
import re
from typing import Any

from costsearch._core.inputs import show
from costsearch._strategy.stored import Decoder

from ._columns import has_cost_word, hints_at_cost, role_of
from ._numbers import looks_like_price
from ._table import COST, LABEL, PRICED, Dialect, FileColumn, Table, quoted_names

# An object becomes a tuple of its pairs, which keeps a key that is listed twice. A number stays as it was
# written, so that the label 1.10 is not 1.1.
_Object = tuple[tuple[str, Any], ...]
_DECODER = Decoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)

_COMMENT = re.compile(r"^ *(?://|# |```).*", re.M)
_OPENS_WITH_BRACKET = re.compile(rf"(?:{_COMMENT.pattern}|\s)*+[\[{{]", re.M)
_OPENS_AS_JSON = re.compile(r"""\s*(\[\s*[\[{"']|\{\s*["']|[\[{] *\n)""")  # '[bold]x' and '{a}' may be labels
_OPENS_WITH_TEXT = re.compile(r'\s*+\[?\s*["{]')
_NOT_SPACE = re.compile(r"\S")
_SHAPES = "give a list of labels or of records, or an object of costs (--delimiter none keeps lines whole)"
_INDEX = ""  # the name that pandas gives its index in CSV


def read_json(text: str, dialect: Dialect) -> Table | None:
    """The table in `text`, or None if it is not JSON."""
    if dialect.delimiter is not None or not _OPENS_WITH_BRACKET.match(text):
        return None
    text, comments = _COMMENT.subn("", text)
    items = _decode(text)
    if items is None:
        return None
    if len(items) == 1:
        items = _items_of(items[0], dialect)
    table = Table(",", unit="item", places=list(range(1, len(items) + 1)))
    _add_items(table, items, dialect)
    if _OPENS_WITH_TEXT.match(text):  # or else they are bare numbers
        table.header = "JSON keys"
    if comments:
        table.skipped.append("comments")
    return table


def _decode(text: str) -> list[Any] | None:
    """One value, or several, as in JSON Lines."""
    values = []
    end = 0
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        raise ValueError(f"JSON that is nested too deeply; {_SHAPES}") from None
    except json.JSONDecodeError as error:
        if not _OPENS_AS_JSON.match(text):
            return None
        raise ValueError(f"line {error.lineno}: broken JSON ({error.msg}); {_SHAPES}") from None
    return values


def _items_of(whole: list[Any] | _Object, dialect: Dialect) -> list[Any]:
    """The candidates in a file that is one JSON value."""
    if isinstance(whole, list):
        return whole
    roles = [role_of(key, dialect) for key, _ in whole]
    names_columns = any(roles) or any(hints_at_cost(key) for key, _ in whole)
    if names_columns and all(isinstance(value, list | tuple) for _, value in whole):
        return _items_of_columns(whole)
    if LABEL in roles and (COST in roles or not all(looks_like_price(str(cost)) for _, cost in whole)):
        return [whole]  # JSON Lines, of one line
    if nested := [key for key, cost in whole if isinstance(cost, list | tuple)]:
        raise _nested_price(nested[0])
    return [((LABEL, key), (COST, cost)) for key, cost in whole]


def _items_of_columns(columns: _Object) -> list[_Object]:
    """Columns such as {"cost": [90, 45]}, or as pandas writes them: {"cost": {"0": 90, "1": 45}}."""
    if len({len(column) for _, column in columns if isinstance(column, list)}) > 1:
        names = quoted_names(name for name, _ in columns)
        raise ValueError(f"JSON whose lists {names} differ in length; give each a value for every candidate")
    rows: dict[str, list[tuple[str, Any]]] = {}
    for name, column in columns:
        is_list = isinstance(column, list)
        for index, value in enumerate(column) if is_list else column:
            rows.setdefault(str(index), [] if is_list else [(_INDEX, index)]).append((name, value))
    order = list(rows)
    if "".join(order).isdecimal() and order == sorted(order):
        order.sort(key=len)  # a tool that sorts keys has put "10" before "2"
    return [tuple(rows[index]) for index in order]


def _add_items(table: Table, items: list[Any], dialect: Dialect) -> None:
    columns: dict[str, FileColumn] = {}
    nested: dict[str, None] = {}  # the keys, in order
    for place, item in enumerate(items, 1):
        for key, value in _pairs_of(item, place, items[0]):
            if not isinstance(value, list | tuple):
                column = columns.get(key) or columns.setdefault(key, FileColumn(key))
                if cell := _cell(value):
                    column.cells[place] = cell
            elif role_of(key, dialect) in PRICED or has_cost_word(key):
                raise _nested_price(key)
            else:
                nested[key] = None
    if nested and not columns:
        raise ValueError(f"JSON with no label or cost, but only lists or objects; {_SHAPES}")
    table.columns = list(columns.values())
    if nested:
        table.skipped.append(f"what is nested in {quoted_names(nested)}")


def _pairs_of(item: Any, place: int, first_item: Any) -> _Object:
    is_record = isinstance(item, tuple)
    if isinstance(item, list) or is_record != isinstance(first_item, tuple):
        raise ValueError(f"item {place}: JSON with lists in a list, or with mixed items; {_SHAPES}")
    pairs: _Object = item if is_record else ((LABEL, item),)
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError(f"item {place}: a JSON record that is empty or repeats a key; {_SHAPES}")
    return pairs


def _nested_price(key: str) -> ValueError:
    return ValueError(f"JSON whose {show(key)} holds a list or an object; {_SHAPES}")


def _cell(value: str | bool | None) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return (value or "").strip()
