"""Labels and numbers as they are shown to people."""

import unicodedata
from collections.abc import Iterable
from decimal import Decimal


def printable(label: object) -> str:
    """`label` as text, with anything that could steer a terminal escaped."""
    text = number(label) if type(label) is int else str(label)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def number(value: float) -> str:
    """An integer in full; a float to six figures, or to the unit if it has more."""
    if isinstance(value, int):
        return str(Decimal(value))  # str() refuses very long integers
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"


def brief_number(value: float) -> str:
    """As `number`, but an integer too long for a drawing is rounded too."""
    return f"{Decimal(value):.5e}" if isinstance(value, int) and value >= 10**20 else number(value)


def shortened(text: str, most: int) -> str:
    """`text` without its middle if it is too long. Labels tend to differ at one end or the other."""
    kept = (most - 3) // 2
    return text if len(text) <= most else f"{text[:kept]}...{text[-kept:]}"


def columns(text: str) -> int:
    """The width of `text` in a fixed-width font."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me")
    )


def packed(phrases: Iterable[str], width: float) -> list[str]:
    """As many whole phrases on each line as fit in `width`, and at least one."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and columns(lines[-1]) + 1 + columns(phrase) <= width:
            lines[-1] += f" {phrase}"
        else:
            lines.append(phrase)
    return lines
