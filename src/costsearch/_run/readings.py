"""The number that a run of the command gives."""

import re
from collections import deque
from typing import NamedTuple

from costsearch._core.colour import without_colour
from costsearch._core.errors import Argument, worded
from costsearch._core.inputs import show
from costsearch._core.quantities import Quantity, read_quantity, unit_at_start

METRIC = Argument("metric")
_LAST_LINES = 5
_QUANTITY_IN_PARTS = re.compile(
    r"""(\d+[dhm]\ ?)+ \d+(\.\d+)?(ms|[hms])\b     # 1m2.5s
      | \d{1,3}(,\d{3})+(\.\d+)? (?=\ ?[^\W\d])    # 1,120 before a word, and so no row of a CSV file
      | (?<![\w.]) \d+(\.\d+)?([eE][-+]?\d+)? (?!\.?\d)""",
    re.VERBOSE,
)
_UNIT_IN_HEADING = re.compile(r"\(\w+ in (\S+)\)")  # as in "Name (time in us)"


class NoReading(ValueError):
    """The output holds no number where one should be."""


class Printed(NamedTuple):
    """A reading as the command printed it."""

    captured: Quantity  # what the pattern's group holds
    unit_beside: str = ""  # the unit of a bare number, as it stands after it or in a heading above it

    @property
    def whole(self) -> Quantity:
        """With the unit beside it, if it has one."""
        if not self.unit_beside:
            return self.captured
        return read_quantity(f"{self.captured.value!r} {self.unit_beside}")


class Watcher:
    """Keeps the last match of a pattern in a program's output, and the last lines."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self.match: re.Match[str] | None = None
        self._pattern = pattern
        self._lines: deque[bytes] = deque(maxlen=_LAST_LINES)
        self._latest_heading = ""
        self._heading_of_match = ""

    @property
    def last_lines(self) -> list[str]:
        return list(map(without_colour, list(self._lines)))

    def see(self, line: bytes) -> None:
        if line.strip():
            self._lines.append(line)
        if self._pattern is None:
            return
        text = without_colour(line)
        if heading := _UNIT_IN_HEADING.search(text):
            self._latest_heading = heading[1]
        for match in self._pattern.finditer(text):
            self.match = match
            self._heading_of_match = self._latest_heading

    def reading(self) -> Printed:
        """That of the first group of the last match. Raises NoReading if there is none."""
        assert self._pattern is not None
        if self.match is None:
            seen = f"its last line was {show(self.last_lines[-1])}" if self._lines else "it printed nothing"
            pattern = f" '{self._pattern.pattern}'; {seen}"
            raise worded(NoReading, "no line of the command's output matches ", METRIC, pattern)
        line = self.match.string
        start, end = _whole_quantity(self.match)
        try:
            captured = read_quantity(line[start:end])
        except ValueError as error:
            raise NoReading(f"there is no reading in the line {show(line)}: {error}") from None
        if captured.unit:
            return Printed(captured)
        return Printed(captured, unit_at_start(line[end:]) or unit_at_start(self._heading_of_match))


def _whole_quantity(match: re.Match[str]) -> tuple[int, int]:
    """Where the reading is. A group that was written for "930 ms" takes only a part of "1.4 s" or "1m30s"."""
    start, end = match.span(1 if match.re.groups else 0)
    for whole in _QUANTITY_IN_PARTS.finditer(match.string):
        if whole.start() <= start and end <= whole.end():
            return whole.span()
    return start, end
