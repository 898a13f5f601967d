"""A cost table drawn by matplotlib."""

import math
from typing import Any

from costsearch._core.words import brief_number, shortened
from costsearch._strategy.cells import Cells
from costsearch._strategy.render._canvas import LITERAL, POINTS_PER_INCH
from costsearch._strategy.render._grid import Grid, even_places
from costsearch._strategy.render._screen import columns

_STEPS = 500  # in a sample of a large table: about one for each pixel

_MOST_LABELLED = 20  # a table with no more candidates shows every label and every cost
_TICK_STEPS = 10  # in any other
_LONGEST_TICK = 40  # characters
_LONGEST_UPRIGHT_TICK = 3  # longer ones would collide, so they slant
_TICK_POINTS = 9
_LARGEST_COST_POINTS = 10
_SMALLEST_COST_POINTS = 6  # anything less cannot be read
_CHARACTER_EMS = 0.65
_WIDTH_INCHES = 7  # without the labels
_HEIGHT_INCHES = 6
# Integer costs may be past the range of a float, and matplotlib overflows near its end.
_LEAST_SCALED_COST = 1e100


class HeatMap:
    def __init__(self, cells: Cells) -> None:
        grid = Grid(cells, _STEPS)
        self._grid = grid
        self._dearest = max(max(row) for row in grid.costs)
        n = len(grid.labels)
        self._is_small = n <= _MOST_LABELLED
        self._tick_places = even_places(n, n if self._is_small else _TICK_STEPS)
        self._tick_labels = [shortened(grid.labels[place], _LONGEST_TICK) for place in self._tick_places]
        self._tick_width = max(columns(label) for label in self._tick_labels)

    def fill(self, figure: Any) -> Any:
        """Gives an empty figure room for the labels, and draws on it."""
        label_inches = self._tick_width * _CHARACTER_EMS * _TICK_POINTS / POINTS_PER_INCH
        figure.set_size_inches(_WIDTH_INCHES + label_inches, _HEIGHT_INCHES + label_inches)
        figure.set_layout_engine("compressed")
        return self.draw(figure.add_subplot())

    def draw(self, ax: Any) -> Any:
        self._shade_cells(ax)
        ax.set(title=self._grid.title, xlabel="hi", ylabel="lo")
        ax.grid(False)
        self._write_ticks(ax)
        if self._is_small:
            self._write_costs(ax)
        return ax

    def _shade_cells(self, ax: Any) -> None:
        unit = 1
        legend = "cost"
        if self._dearest >= _LEAST_SCALED_COST:
            power = int(math.log10(self._dearest))
            unit = 10**power
            legend = f"cost / 1e{power}"
        shades = self._grid.square(lambda cost: cost / unit, math.nan)
        brightest = self._dearest / unit if self._dearest else 1
        image = ax.imshow(
            shades, cmap="viridis", vmin=0, vmax=brightest, origin="upper", interpolation="nearest"
        )
        ax.figure.colorbar(image, ax=ax, label=legend)

    def _write_ticks(self, ax: Any) -> None:
        font = {"size": _TICK_POINTS, **LITERAL}
        slant = {}
        if self._tick_width > _LONGEST_UPRIGHT_TICK:
            slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(self._tick_places, self._tick_labels, **font, **slant)
        ax.set_yticks(self._tick_places, self._tick_labels, **font)

    def _write_costs(self, ax: Any) -> None:
        """In each cell, if they can be large enough to read."""
        rows = self._grid.costs
        cell_points = min(ax.bbox.size) * POINTS_PER_INCH / ax.figure.dpi / len(rows)
        longest = max(len(brief_number(cost)) for row in rows for cost in row)
        size = min(_LARGEST_COST_POINTS, cell_points / ((longest + 1) * _CHARACTER_EMS))
        if size < _SMALLEST_COST_POINTS:
            return
        font = {"size": size, "ha": "center", "va": "center", **LITERAL}
        for lo, row in enumerate(rows):
            for hi, cost in enumerate(row, lo):
                is_bright = 2 * cost > self._dearest
                ax.text(hi, lo, brief_number(cost), color="black" if is_bright else "white", **font)
