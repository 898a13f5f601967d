"""Reads the values of options. Each function is an argparse `type`."""

import argparse
import re
from contextlib import suppress
from decimal import Decimal

from costsearch._core import show

_MOST_AT_ONCE = 1000
_SHARE = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?) ?(%)?")


def read_revisions(text: str) -> list[str]:
    old, dots, new = text.partition("..")
    if not dots or new.startswith(".") or not (old or new):
        raise _expected("OLD..NEW, with two dots, such as v1.2..HEAD", text)
    return [old or "HEAD", new or "HEAD"]


def read_share(text: str) -> float:
    match = _SHARE.fullmatch(text)
    if not match:
        raise _expected("a share such as 5% or 0.05", text)
    digits, percent_sign = match.groups()
    return float(Decimal(digits) / 100) if percent_sign else float(digits)


def read_small_count(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= _MOST_AT_ONCE):
        raise _expected(f"a number from 1 to {_MOST_AT_ONCE}", text)
    return int(text)


def read_cap(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,30}", text) and int(text)):
        raise _expected("a whole number, at least 1", text)
    return int(text)


def read_depth(text: str) -> int:
    if not text.isdecimal():
        raise _expected("a whole number, at least 0", text)
    return int(text)


def read_size(text: str) -> int:
    from costsearch._core.quantities import size_in  # slow to import

    size = size_in(text)
    if size is None or size < 0:
        raise _expected("a size such as 500M or 8G", text)
    return int(size)


def read_statuses(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,9}(,[1-9]\d{0,9})*", text):
        raise _expected("statuses above 0, such as 137,139", text)
    return list(map(int, text.split(",")))


def read_seconds(text: str) -> float:
    from costsearch._costfile import read_price  # `solve` takes values from here, and needs no reader

    with suppress(ValueError, OverflowError):
        if seconds := float(read_price(text).value):
            return seconds
    raise _expected("seconds above 0, such as 90 or 1m30s", text)


def _expected(what: str, text: str) -> argparse.ArgumentTypeError:
    return argparse.ArgumentTypeError(f"expected {what}, not {show(text)}")
