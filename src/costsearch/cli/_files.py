"""The options that read and price candidates, shared by every command."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from costsearch._inputs import show
from costsearch.cli._console import note
from costsearch.cli._finder import Finder
from costsearch.cli._prices import Cheap, Prices, Sheet, check_units, price_file, price_range
from costsearch.cli.costfile import Dialect, Note, Price, read_contents, read_price, read_text

_Label = TypeVar("_Label")
_DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "none": ""}
OWN_SIZE = "size"


def add_file_options(parser: argparse.ArgumentParser, *, labels_flag: bool, sizes: bool = False) -> None:
    """With `sizes`, `args.cost` may be OWN_SIZE as well as a Price: each number costs its own value."""
    parser.set_defaults(stdin_is_read=False)
    add = parser.add_argument_group("costs: numbers, or durations such as 1m30s").add_argument
    add(
        "--cost",
        type=lambda text: text if sizes and text == OWN_SIZE else price_option(text),
        metavar="X",
        help="the cost of whatever has none" + f"; '{OWN_SIZE}': a number's own value" * sizes,
    )
    add("--fail-cost", type=price_option, metavar="X", help="the whole cost of a probe that fails")
    add(
        "--cheap",
        type=_cheap_list,
        action="append",
        default=[],
        metavar="PATH=COST",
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
    add("--encoding", metavar="NAME", help="such as cp1251; default: UTF-8, UTF-16 or Windows-1252")


def price_option(text: str) -> Price:
    """The argparse `type` of a price: a number, or a duration, whose `value` is in seconds.

    The loaders below find every option of this type, and refuse a bare number beside a duration.
    """
    try:
        return read_price(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def load_file(
    path: str, args: argparse.Namespace, *, bare_numbers_are_costs: bool, default_cost: int | None
) -> Sheet:
    """Reads the cost file at `path`, or standard input for "-"."""
    if args.cost == OWN_SIZE:
        raise ValueError(f"--cost {OWN_SIZE} is for a range; give a file a cost column")
    prices = _prices(args, default_cost)
    flags = (args.delimiter, args.header, args.decimal, args.label_column, args.cost_column)
    dialect = Dialect(*flags, bare_numbers_are_costs, has_cost_option=args.cost is not None)
    with _about(_name(path)) as remark:
        contents = read_contents(_text(path, args, args.encoding, remark), dialect, remark)
        sheet = price_file(contents, prices, remark)
        if isinstance(sheet.candidates, range):
            remark(f"the numbers are read as the costs of 1..{len(sheet.candidates)} (or give --labels)")
    return sheet


def load_range(numbers: range, args: argparse.Namespace, *, default_cost: int | None) -> Sheet:
    """Prices a range. A `cost` of None means that each number costs its own value."""
    return price_range(numbers, _prices(args, None if args.cost == OWN_SIZE else default_cost))


def load_cheap(finder: Finder[_Label], args: argparse.Namespace) -> Cheap[_Label]:
    """The --cheap prices of candidates that have no Sheet, such as commits or an endless range.

    It checks the units of every price option, reads the lists and prints their notes. After that, call
    `now()` as often as needed. A candidate that is not in its result costs --cost, or else a bare number.
    """
    _prices(args, None).flat()
    return _cheap(finder, args)


def load_list(option: str, path: str, finder: Finder[_Label], args: argparse.Namespace) -> list[_Label]:
    """The candidates that the file at `path` lists, one a line. `option` is its flag, for messages."""
    with _about(f"{option} {_name(path)}") as remark:
        return finder.find_all(_text(path, args, None, remark), remark)


def _prices(args: argparse.Namespace, default_cost: int | None) -> Prices:
    options = [*vars(args).items(), *(("cheap", price) for _, price in args.cheap)]
    stated = [
        price._replace(source=f"--{name.replace('_', '-')} {price.source}")
        for name, price in options
        if isinstance(price, Price)
    ]
    check_units(stated)

    def match_cheap(candidates: Sequence[_Label]) -> Cheap[_Label]:
        return _cheap(Finder(candidates), args)

    cost, fail_cost = (
        price.value if isinstance(price, Price) else None for price in (args.cost, args.fail_cost)
    )
    return Prices(cost, fail_cost, default_cost, stated, match_cheap if args.cheap else None)


def names_directory(path: str) -> bool:
    """A final slash names one that is yet to be made."""
    return path != "-" and (os.path.isdir(path) or path.endswith(("/", os.sep)))


def _cheap(finder: Finder[_Label], args: argparse.Namespace) -> Cheap[_Label]:
    lists, directories = [], []
    for path, price in args.cheap:
        if names_directory(path):
            with _about(f"--cheap {_name(path)}") as remark:
                try:
                    os.scandir(path).close()  # Cheap takes one that it cannot read for empty
                except FileNotFoundError:
                    remark("there is no such directory yet, so nothing is cheap by it")
            directories.append((os.path.abspath(path), price.value))
        else:
            lists.append((load_list("--cheap", path, finder, args), price.value))
    return Cheap(finder, lists, directories)


@contextmanager
def _about(name: str) -> Iterator[Note]:
    """Puts a file's name on messages. Notes wait for success, so that a refusal stays one line."""
    remarks: list[str] = []
    try:
        yield remarks.append
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror or error}; give a readable file, or - for stdin") from None
    except ValueError as error:
        guess = "".join(f" ({remark})" for remark in remarks if "--encoding" in remark)  # it may be the cause
        raise ValueError(f"{name}: {error}{guess}") from None
    for remark in remarks:
        note(f"{name}: {remark}")


def _name(path: str) -> str:
    return "standard input" if path == "-" else repr(path)


def _text(path: str, args: argparse.Namespace, encoding: str | None, remark: Note) -> str:
    if path != "-":
        with open(path, "rb") as stream:
            return read_text(stream, encoding, remark)
    if args.stdin_is_read:
        raise ValueError("it can be read only once; put the list in a file")
    args.stdin_is_read = True
    if sys.stdin is None:
        raise ValueError("it is closed; give a file")
    if sys.stdin.isatty():
        note("reading from the terminal: one candidate a line, then end of file")
    return read_text(sys.stdin.buffer, encoding, remark)


def _cheap_list(text: str) -> tuple[str, Price]:
    path, _, cost = text.rpartition("=")
    if not path:
        raise argparse.ArgumentTypeError(f"expected PATH=COST, such as cached.txt=1, not {show(text)}")
    return path, price_option(cost)


def _delimiter(text: str) -> str:
    if text in _DELIMITER_NAMES:
        return _DELIMITER_NAMES[text]
    if len(text) != 1 or text in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, tab, space or none, not {show(text)}")
    return text
