"""The numbers of a --range, as people type them: 100, 1e9, 0.25 or 256M."""

import argparse
import re
from fractions import Fraction
from typing import NamedTuple

from costsearch._core import show
from costsearch._core.quantities import size_in
from costsearch._search import Scale
from costsearch.cli._console import note

_UNIT = re.compile("[kmgt]", re.IGNORECASE)
_RANGE = re.compile(r"([^:]+):([^:]+)?(?::([^:]+))?")


class Steps(NamedTuple):
    """A --range, in candidates. It reaches `last` exactly, if it has one."""

    first: int
    last: int | None
    step: int
    scale: Scale
    has_units: bool  # such as M or G


def read_range(text: str) -> Steps:
    steps = _read_parts(text)
    first, last, step, scale, _ = steps
    stride = scale.text(step)
    if last is None:
        if step <= 0:
            raise argparse.ArgumentTypeError(f"a range with no end goes up, so its step cannot be {stride}")
        return steps
    if not step or (last - first) * step < 0:
        ends = f"from {scale.text(first)} to {scale.text(last)}"
        raise argparse.ArgumentTypeError(f"steps of {stride} do not lead {ends}")
    reached = last - (last - first) % step
    if reached != last:
        note(f"--range ends at {scale.text(reached)}, because steps of {stride} miss {scale.text(last)}")
    return steps._replace(last=reached)


def _read_parts(text: str) -> Steps:
    match = _RANGE.fullmatch(text)
    if not match:
        raise _not_a_range(text)
    first = _read_part(match[1], text)
    last = _read_part(match[2], text) if match[2] else None
    step = _read_part(match[3] or "1", text)

    places = 0
    while any((value * 10**places).denominator > 1 for value in (first, last or first, step)):
        places += 1
    if places and not match[3]:
        raise argparse.ArgumentTypeError(
            f"expected integers such as 1:100, or decimals with a step such as 0.1:10:0.1, not {show(text)}"
        )
    factor = 10**places
    scaled_last = None if last is None else int(last * factor)
    return Steps(
        int(first * factor), scaled_last, int(step * factor), Scale(places), bool(_UNIT.search(text))
    )


def _read_part(part: str, text: str) -> Fraction:
    value = size_in(part.strip())
    if value is None:
        raise _not_a_range(text)
    if _UNIT.search(part) and value.denominator > 1:
        raise argparse.ArgumentTypeError(f"{part} is not a whole number, as K is 1,024; use a smaller unit")
    return value


def _not_a_range(text: str) -> argparse.ArgumentTypeError:
    examples = "1:100, 32:4096:32, 1:1e9, 0.1:10:0.1, 1G:64G:256M or 1: for no end"
    return argparse.ArgumentTypeError(f"expected integers or decimals, such as {examples}, not {show(text)}")
