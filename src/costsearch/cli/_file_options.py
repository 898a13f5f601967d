"""The options that read and price candidates. The cost-file reader is loaded only if one of them is given."""

import argparse
from typing import TYPE_CHECKING

from costsearch._core import show

if TYPE_CHECKING:
    from costsearch._costfile import Price

_DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "none": ""}


def add_file_options(parser: argparse.ArgumentParser, *, labels_flag: bool) -> None:
    add = parser.add_argument_group("costs: numbers, or durations such as 1m30s").add_argument
    add(
        "--cost",
        type=cost_option,
        metavar="X",
        help="the cost of whatever has none; 'size': a number's own value",
    )
    add("--fail-cost", type=price_option, metavar="X", help="the whole cost of a probe that fails")
    add(
        "--cheap",
        type=_cheap_list if labels_flag else _cheap_list_to_measure,
        action="append",
        default=[],
        metavar="PATH=COST" if labels_flag else "PATH[=COST]",
        help="the cost of the labels that a file lists, or that name a directory's entries; may be repeated",
    )
    add = parser.add_argument_group("reading a file, where it leaves room for doubt").add_argument
    if labels_flag:
        add("--labels", action="store_true", help="bare numbers are labels, not the costs of 1..n")
    add("--label-column", metavar="NAME", help="the column that names the candidates")
    add("--cost-column", metavar="NAME", help="the column that holds the costs")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--delimiter", type=_delimiter, metavar="D", help="a character, tab, space, or none for whole lines")
    add("--header", action=argparse.BooleanOptionalAction, help="whether there is a header row")
    add("--keep-order", action="store_true", help="take versions or numbers that seem to be sorted as text")
    add("--encoding", metavar="NAME", help="such as cp1251; default: by the BOM, or UTF-8, or Windows-1252")


def price_option(text: str) -> "Price":
    """The argparse `type` of a price: a number, or a duration, whose `value` is in seconds.

    The loaders in _files.py find every option of this type, and refuse a bare number beside a duration.
    """
    from costsearch._costfile import read_price

    try:
        return read_price(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def cost_option(text: str) -> "Price | str":
    """The argparse `type` of --cost: a price, or OWN_SIZE."""
    from costsearch._costfile import OWN_SIZE

    if text == OWN_SIZE:
        return text
    return price_option(text)


def _cheap_list(text: str) -> tuple[str, "Price"]:
    path, _, cost = text.rpartition("=")
    if not path:
        raise argparse.ArgumentTypeError(f"expected PATH=COST, such as cached.txt=1, not {show(text)}")
    return path, price_option(cost)


def _cheap_list_to_measure(text: str) -> tuple[str, "Price | None"]:
    """A real search can do without the price."""
    if text and "=" not in text:
        return text, None
    return _cheap_list(text)


def _delimiter(text: str) -> str:
    if text in _DELIMITER_NAMES:
        return _DELIMITER_NAMES[text]
    if len(text) != 1 or text in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, tab, space or none, not {show(text)}")
    return text
