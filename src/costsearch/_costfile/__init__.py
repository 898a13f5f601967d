"""A saved file -> candidates, costs and weights, by the steps of docs/reference/cost-files.md.

bytes -> text      _text
text -> a table    _json; or _lines, then _header or _headerless, and _cells
table -> a sheet   _columns, _labels, _numbers and _prices

`_reader` takes the steps in order. A refusal is a one-line ValueError. What a step leaves out goes in
`Table.skipped`, for the line that says how the file was read. Any other doubt is reported through `note`.
"""

from costsearch._core.cheap import OWN_SIZE, Cheap
from costsearch._core.finder import Finder, Label

from ._lists import read_list
from ._numbers import Price, read_price
from ._prices import PriceOptions, Sheet, check_units, price_range
from ._reader import read_sheet
from ._table import Dialect, Note
from ._text import Text, read_text

__all__ = [
    "OWN_SIZE",
    "Cheap",
    "Dialect",
    "Finder",
    "Label",
    "Note",
    "Price",
    "PriceOptions",
    "Sheet",
    "Text",
    "check_units",
    "price_range",
    "read_list",
    "read_price",
    "read_sheet",
    "read_text",
]
