"""Fits text to what a terminal, or a picture, has room for and can show."""

import math
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_WIDEST_CHARACTER = 2  # columns
_BOLD_RED = "\x1b[1;31m"
_RESET = "\x1b[0m"


class Screen(NamedTuple):
    """The default is a file: any width, any character, no colour."""

    width: float = math.inf
    encoding: str = "utf-8"
    colour: bool = False

    def spell(self, text: str) -> str:
        """`text` with what cannot be shown escaped, so that it can be measured."""
        return text.encode(self.encoding, "backslashreplace").decode(self.encoding)

    def wrap(self, text: str, first: str = "", rest: str = "", *, is_stressed: bool = False) -> list[str]:
        """Lines that fit. The first starts with `first`, and the others with `rest`, which is no shorter."""
        text = self.spell(text)
        lines = [first + text]
        if len(first) + columns(text) > self.width:
            room = max(self.width - len(rest), _WIDEST_CHARACTER)
            pieces = []
            for word in text.split(" "):
                pieces += packed(word, room, between="")  # breaks a word that is too long
            first_line, *other_lines = packed(pieces, room)
            lines = [first + first_line, *(rest + line for line in other_lines)]
        if is_stressed and self.colour:
            return [f"{_BOLD_RED}{line}{_RESET}" for line in lines]
        return lines


def packed(parts: Iterable[str], width: float, between: str = " ") -> list[str]:
    """As many whole parts on each line as fit in `width`, and at least one."""
    lines: list[str] = []
    for part in parts:
        if lines and columns(lines[-1] + between + part) <= width:
            lines[-1] += between + part
        else:
            lines.append(part)
    return lines or [""]


def right_aligned(text: str, width: int) -> str:
    return " " * (width - columns(text)) + text


def columns(text: str) -> int:
    """The width of `text` in a fixed-width font."""
    if text.isascii():
        return len(text)
    return sum(_character_columns(char) for char in text)


def _character_columns(char: str) -> int:
    is_combining_mark = unicodedata.category(char) in ("Mn", "Me")
    if is_combining_mark:
        return 0
    is_wide = unicodedata.east_asian_width(char) in ("W", "F")
    return 2 if is_wide else 1
