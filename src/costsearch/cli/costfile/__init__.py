"""A saved file -> candidates, costs, weights.

bytes -> text (_text) -> table (_layout, _header, _json) -> roles (_columns) -> values (_candidates).
A refusal is a one-line ValueError. A reading that the file leaves open to doubt is reported through `note`.
"""

from ._base import Dialect, Note, Number
from ._candidates import Contents, read_contents
from ._columns import COST, FAIL_COST, LABEL, WEIGHT, role_of
from ._numbers import Price, read_price
from ._rows import numbered_lines, unquote
from ._text import check_rows, read_text

__all__ = ["COST", "FAIL_COST", "LABEL", "WEIGHT", "Contents", "Dialect", "Note", "Number", "Price"]
__all__ += ["check_rows", "numbered_lines", "read_contents", "read_price", "read_text", "role_of", "unquote"]
