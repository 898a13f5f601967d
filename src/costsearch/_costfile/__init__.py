"""A saved file -> candidates, costs and weights, by the steps of docs/reference/cost-files.md.

bytes -> text             _text
text -> records           _json, or _decoration, _header, _headerless and _rows
records -> columns' roles _columns
columns -> values         _candidates, with _footer, _numbers, and the checks of _unread and _order

A refusal is a one-line ValueError. Whatever a step leaves out goes in `Records.skipped`, for the line that
tells the user how the file was read. A doubt that this line would not show is reported through `note`.
"""

from costsearch._core.cheap import OWN_SIZE, Cheap
from costsearch._core.finder import Finder, Label

from ._base import Dialect, Note, Number
from ._candidates import Contents, read_contents
from ._columns import COST, FAIL_COST, WEIGHT
from ._lists import read_list
from ._numbers import Price, read_price
from ._prices import PriceOptions, Sheet, check_units, price_file, price_range
from ._summary import describe_reading
from ._text import Text, check_rows, read_text

__all__ = [
    "COST",
    "FAIL_COST",
    "OWN_SIZE",
    "WEIGHT",
    "Cheap",
    "Contents",
    "Dialect",
    "Finder",
    "Label",
    "Note",
    "Number",
    "Price",
    "PriceOptions",
    "Sheet",
    "Text",
    "check_rows",
    "check_units",
    "describe_reading",
    "price_file",
    "price_range",
    "read_contents",
    "read_list",
    "read_price",
    "read_text",
]
