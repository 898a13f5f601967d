"""A cost table drawn by matplotlib."""

import math
from typing import Any

from costsearch._render._canvas import LITERAL, POINTS_PER_INCH
from costsearch._render._rows import Grid, even_places
from costsearch._render._words import brief_number, columns, shortened

STEPS = 500  # in a sample of a large table: about one for each pixel

_MOST_TICKS, _LONGEST_TICK, _LONGEST_UPRIGHT_TICK = 20, 40, 3
_TICK_POINTS, _LEAST_CELL_POINTS = 9, 6
_CHARACTER = 0.65  # ems


class HeatMap:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        n = len(grid.labels)
        places = even_places(n, n if n <= _MOST_TICKS else 10)
        self._ticks = {place: shortened(grid.labels[place], _LONGEST_TICK) for place in places}
        self._tick_width = max(map(columns, self._ticks.values()))

    def fill(self, figure: Any) -> Any:
        """Gives an empty figure room for the labels, and draws on it."""
        labels = self._tick_width * _CHARACTER * _TICK_POINTS / POINTS_PER_INCH
        figure.set_size_inches(7 + labels, 6 + labels)
        figure.set_layout_engine("compressed")
        return self.draw(figure.add_subplot())

    def draw(self, ax: Any) -> Any:
        grid = self._grid
        # Integer costs may be past the range of a float, and matplotlib overflows near its end.
        dearest = max(map(max, grid.rows))
        power = int(math.log10(dearest)) if dearest >= 1e100 else 0
        unit = 10**power
        shades = [[math.nan] * lo + [cost / unit for cost in row] for lo, row in enumerate(grid.rows)]
        image = ax.imshow(
            shades, cmap="viridis", vmin=0, vmax=dearest / unit or 1, origin="upper", interpolation="nearest"
        )
        ax.figure.colorbar(image, ax=ax, label=f"cost / 1e{power}" if power else "cost")
        ax.set(title=grid.title(), xlabel="hi", ylabel="lo")
        ax.grid(False)
        font = {"size": _TICK_POINTS, **LITERAL}
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        slant = slant if self._tick_width > _LONGEST_UPRIGHT_TICK else {}
        ax.set_xticks(list(self._ticks), list(self._ticks.values()), **font, **slant)
        ax.set_yticks(list(self._ticks), list(self._ticks.values()), **font)
        if len(grid.labels) <= _MOST_TICKS:
            self._write_costs(ax, dearest)
        return ax

    def _write_costs(self, ax: Any, dearest: float) -> None:
        """In each cell, if they can be large enough to read."""
        rows = self._grid.rows
        cell_points = min(ax.bbox.size) * POINTS_PER_INCH / ax.figure.dpi / len(rows)
        longest = max(len(brief_number(cost)) for row in rows for cost in row)
        size = min(_TICK_POINTS + 1, cell_points / ((longest + 1) * _CHARACTER))
        if size < _LEAST_CELL_POINTS:
            return
        for lo, row in enumerate(rows):
            for hi, cost in enumerate(row, lo):
                colour = "black" if 2 * cost > dearest else "white"
                ax.text(
                    hi, lo, brief_number(cost), size=size, color=colour, ha="center", va="center", **LITERAL
                )
