"""A cost table, or a sample of it, as text, HTML or CSV."""

import csv
import io
from collections.abc import Callable, Iterator
from html import escape
from itertools import chain
from typing import TypeVar

from costsearch._core.words import brief_number, number, printable
from costsearch._strategy.cells import Cells
from costsearch._strategy.render._screen import Screen, columns, right_aligned

_Cell = TypeVar("_Cell")
_CORNER = "lo\\hi"
_LONGEST_HEADING = 10  # longer labels go in a legend
_GAP = "  "
_FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet runs text that starts with one of these


class Grid:
    """A sample of a table in `steps` steps, or all of it if that is n or more."""

    def __init__(self, cells: Cells, steps: int) -> None:
        n = cells.model.n
        places = even_places(n, steps)
        self.labels = [printable(cells.problem.candidates[place]) for place in places]
        self.costs = []  # each row from the diagonal on
        for index, lo in enumerate(places):
            row = cells.row(lo)
            self.costs.append([row[top - lo] for top in places[index:]])
        self.title = f"least {cells.objective} cost of lo..hi"
        if len(places) < n:
            self.title += f", at {len(places):,} of {n:,} candidates"

    def square(self, convert: Callable[[float], _Cell], blank: _Cell) -> list[list[_Cell]]:
        """Whole rows, which are `blank` below the diagonal."""
        return [[blank] * lo + list(map(convert, row)) for lo, row in enumerate(self.costs)]


def even_places(n: int, steps: int) -> list[int]:
    """The first of n places, and then no more than `steps` even steps up to the last."""
    places = {(n * step - 1) // steps for step in range(1, steps + 1)}
    return sorted(places | {0})


def grid_lines(grid: Grid, screen: Screen) -> Iterator[str]:
    yield from screen.wrap(grid.title)
    labels = [screen.spell(label) for label in grid.labels]
    headings = labels
    if max(columns(label) for label in labels) > _LONGEST_HEADING:
        headings = [f"#{count}" for count in range(1, len(labels) + 1)]
        indent = len(headings[-1]) + len(_GAP)
        for heading, label in zip(headings, labels, strict=True):
            yield from screen.wrap(label, heading.ljust(indent), " " * indent)
        yield ""
    yield from _block_lines(headings, grid.square(number, ""), screen)


def _block_lines(headings: list[str], rows: list[list[str]], screen: Screen) -> Iterator[str]:
    """Columns that do not fit on the screen go in further blocks below."""
    heading_width = max(columns(text) for text in [_CORNER, *headings])
    cell_width = max(columns(text) for text in chain(headings, *rows))
    cells_that_fit = (screen.width - heading_width) / (cell_width + len(_GAP))
    block_size = int(max(1, min(len(headings), cells_that_fit)))

    def line(heading: str, cells: list[str]) -> str:
        aligned_cells = [right_aligned(cell, cell_width) for cell in cells]
        return _GAP.join([right_aligned(heading, heading_width), *aligned_cells])

    for start in range(0, len(headings), block_size):
        stop = min(start + block_size, len(headings))
        if start > 0:
            yield ""
        yield line(_CORNER, headings[start:stop])
        for lo in range(stop):  # later rows are blank in this block
            yield line(headings[lo], rows[lo][start:stop])


def grid_html(grid: Grid) -> str:
    headings = [f"<th>{escape(label)}</th>" for label in grid.labels]
    rows = [f"<tr><th>{_CORNER}</th>{''.join(headings)}</tr>"]
    for heading, costs in zip(headings, grid.square(brief_number, ""), strict=True):
        cells = "".join(f"<td>{cost}</td>" for cost in costs)
        rows.append(f"<tr>{heading}{cells}</tr>")
    return f"<table><caption>{grid.title}</caption>{''.join(rows)}</table>"


def csv_lines(cells: Cells) -> Iterator[str]:
    """Costs keep every digit."""
    headings = [_csv_heading(label) for label in cells.problem.candidates]
    yield ",".join([_CORNER, *headings])
    for lo, heading in enumerate(headings):
        below_diagonal = [""] * lo
        yield ",".join([heading, *below_diagonal, *map(repr, cells.row(lo))])


def _csv_heading(label: object) -> str:
    text = printable(label)
    if not isinstance(label, int | float) and text.lstrip().startswith(_FORMULA_STARTS):
        text = f"'{text}"
    field = io.StringIO()
    csv.writer(field, lineterminator="").writerow([text])
    return field.getvalue()
