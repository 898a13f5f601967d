"""Reads and prices candidates, as the options of _file_options.py say."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from costsearch._costfile import (
    OWN_SIZE,
    Cheap,
    Dialect,
    Finder,
    Label,
    Note,
    Price,
    PriceOptions,
    Sheet,
    Text,
    check_units,
    price_range,
    read_list,
    read_sheet,
    read_text,
)
from costsearch.cli._console import inform, note

STANDARD_INPUT = "-"


def value_of(option: Price | str | None, default: float | None = None) -> float | None:
    """The number that a price option gives, or else `default`."""
    if isinstance(option, Price):
        return option.value
    return default


def load_file(
    path: str, args: argparse.Namespace, *, bare_numbers_are_costs: bool, default_cost: int | None
) -> Sheet:
    """Reads the cost file at `path`, and says how it was read."""
    if args.cost == OWN_SIZE:
        raise ValueError(f"--cost {OWN_SIZE} is for a range; give a file a cost column")
    prices = _prices(args, default_cost)
    dialect = Dialect(
        delimiter=args.delimiter,
        header=args.header,
        decimal=args.decimal,
        label_column=args.label_column,
        cost_column=args.cost_column,
        bare_numbers_are_costs=bare_numbers_are_costs,
        has_cost_option=args.cost is not None,
        keep_order=args.keep_order,
    )
    with _about(_name(path)) as warn, _reading(path, args.encoding) as text:
        sheet, reading = read_sheet(text, dialect, prices, warn)
        inform(f"{_name(path)}: {reading}")
    return sheet


def load_range(numbers: range, args: argparse.Namespace, *, default_cost: int | None) -> Sheet:
    """Prices a range. A `cost` of None means that each number costs its own value."""
    if args.cost == OWN_SIZE:
        default_cost = None
    return price_range(numbers, _prices(args, default_cost))


def load_cheap(finder: Finder[Label], args: argparse.Namespace) -> Cheap:
    """The --cheap prices of candidates that have no Sheet, such as commits or an endless range.

    It checks the units of the price options, reads the lists and prints their notes.
    """
    _prices(args, None).flat()
    return _cheap(finder, args)


def stated_prices(args: argparse.Namespace) -> list[Price]:
    """Every price that an option gives. A --budget is none, since it may be a time on the clock."""
    options = [(name, value) for name, value in vars(args).items() if name != "budget"]
    options += [("cheap", price) for _, price in args.cheap]
    return [
        price._replace(source=f"--{name.replace('_', '-')} {price.source}")
        for name, price in options
        if isinstance(price, Price)
    ]


def load_list(option: str, path: str, finder: Finder[Label]) -> list[Label]:
    """The candidates that the file at `path` lists, one a line. `option` is its flag, for messages."""
    name = f"{option} {_name(path)}"
    with _about(name) as warn, _reading(path) as text:
        found = read_list(text.content, finder, warn)
        encoding = f"; read as {text.encoding}" if text.encoding else ""
        inform(f"{name}: {finder.count(found)} listed{encoding}")
    return found


def load_text(path: str) -> str:
    with _about(_name(path)), _reading(path) as text:
        return text.content


def _prices(args: argparse.Namespace, default_cost: int | None) -> PriceOptions:
    stated = stated_prices(args)
    check_units(stated)
    unpriced = [path for path, price in args.cheap if price is None]
    if unpriced and (stated or args.cost):
        raise ValueError(f"other prices are given, so give --cheap one too, as in --cheap {unpriced[0]}=1")
    load = partial(_cheap, args=args) if args.cheap else None
    fail_cost = args.fail_cost or getattr(args, "lower_cost", None)
    return PriceOptions(value_of(args.cost), value_of(fail_cost), default_cost, stated, load)


def _cheap(finder: Finder[Label], args: argparse.Namespace) -> Cheap:
    lists = []
    directories = []
    for path, price in args.cheap:
        is_directory = os.path.isdir(path) or path.endswith(("/", os.sep))  # or one that is yet to be made
        if is_directory and path != STANDARD_INPUT:
            _look_into(path, finder)
            directories.append((os.path.abspath(path), value_of(price)))
        else:
            lists.append((load_list("--cheap", path, finder), value_of(price)))
    return Cheap(tuple(lists), tuple(directories))


def _look_into(directory: str, finder: Finder[Label]) -> None:
    """Says how many candidates a cache holds. Later readings are silent, and take an error for none."""
    name = f"--cheap {_name(directory)}"
    with _about(name) as warn:
        try:
            entries = os.listdir(directory)
        except FileNotFoundError:
            warn("there is no such directory yet, so nothing is cheap by it")
        else:
            cached = finder.find_cached(entries)
            inform(f"{name}: {finder.count(cached)} matched by its {len(entries):,} entries")


@contextmanager
def _about(name: str) -> Iterator[Note]:
    """Puts a file's name on messages. Warnings wait for success, so that a refusal stays one line."""
    warnings: list[str] = []
    try:
        yield warnings.append
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror or error}; give a readable file, or - for stdin") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    for warning in warnings:
        note(f"{name}: {warning}")


@contextmanager
def _reading(path: str, encoding: str | None = None) -> Iterator[Text]:
    """The file's text. An encoding other than UTF-8 may be the cause of a refusal, so that names it."""
    with _standard_input() if path == STANDARD_INPUT else open(path, "rb") as stream:
        text = read_text(stream, encoding)
    try:
        yield text
    except ValueError as error:
        if text.encoding is None:
            raise
        raise ValueError(f"{error} (read as {text.encoding}; --encoding names another)") from None


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise ValueError("it is closed; give a file")
    if sys.stdin.closed:
        raise ValueError("it can be read only once; put the list in a file")
    if sys.stdin.isatty():
        note("reading from the terminal: one candidate a line, then end of file")
    return sys.stdin.buffer


def _name(path: str) -> str:
    if path == STANDARD_INPUT:
        return "standard input"
    return repr(path)
