"""The whole interval DP, looked up by candidate."""

import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import Any, Generic

from costsearch._inputs import show
from costsearch._kernels import Numbers, row_start
from costsearch._methods import OBJECTIVES
from costsearch._model import finite
from costsearch._pickles import public
from costsearch._problem import Bisection, Game, model_of, position_of
from costsearch._render import _heat_map
from costsearch._render._canvas import new_figure, read_axes
from costsearch._render._html import grid_html
from costsearch._render._rows import Grid, Option, Side, Working, even_places
from costsearch._render._words import printable
from costsearch._types import ArrayLike, Candidate_co, ObjectiveName

_NOTEBOOK_STEPS = 20
# Floats that are equal on paper may have been summed in different orders.
_TIE_TOLERANCE = 1e-12


@public
class CostTable(Generic[Candidate_co]):
    """The least cost of every range of candidates, made by `cost_table`.

    `table[lo, hi]` is one cost, and `numpy.asarray(table)` is all of them, by position.

    Example:
        >>> import costsearch as cs
        >>> table = cs.cost_table(cs.Game(10))
        >>> table[1, 10], table[1, 6], table[8, 10]
        (16, 8, 9)
    """

    def __init__(
        self, problem: Game[Candidate_co] | Bisection[Candidate_co], objective: ObjectiveName, cells: Numbers
    ) -> None:
        self._problem = problem
        self._model = model_of(problem)
        self._objective = objective
        self._is_weighted = OBJECTIVES[objective].is_weighted  # each cell is then times its range's weight
        self._cells = cells

    @property
    def problem(self) -> Game[Candidate_co] | Bisection[Candidate_co]:
        """The `Game` or `Bisection` that this is the table of.

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10)).problem
            <Game of 10 candidates, 1..10>
        """
        return self._problem

    @property
    def objective(self) -> ObjectiveName:
        """Which cost the table holds: "worst" or "expected".

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10)).objective
            'worst'
        """
        return self._objective

    def __getitem__(self, ends: tuple[Candidate_co | ArrayLike, Candidate_co | ArrayLike]) -> float:
        """The least cost once only some candidates are left to try.

        Args:
            ends: The first and the last of them. `table[k, k - 1]` is the empty range.

        Returns:
            The worst cost, or the mean cost given that range, which is 0 if it has no weight.

        Raises:
            KeyError: An end is not a candidate.
            ValueError: The ends are in the wrong order.

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10))[1, 6]
            8
        """
        if not isinstance(ends, tuple) or len(ends) != 2:
            raise TypeError(f"a table takes two candidates, as in table[lo, hi], not {show(ends)}")
        return self._cost(*self._span(*ends))

    __iter__ = None  # or Python would iterate by calling table[0]

    def options(self, lo: Candidate_co | ArrayLike, hi: Candidate_co | ArrayLike) -> list[float]:
        """What each first guess in a range would cost.

        Args:
            lo, hi: The first and the last candidate of the range.

        Returns:
            The cost for each guess in turn. The least is `table[lo, hi]`.

        Raises:
            KeyError: An end is not a candidate.
            ValueError: The ends are in the wrong order.

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10)).options(1, 10)
            [17, 18, 19, 20, 21, 22, 16, 18, 21, 24]
        """
        return self._options(*self._span(lo, hi))

    def plot(self, ax: Any = None) -> Any:
        """Draws the table as a heat map, with matplotlib.

        Args:
            ax: The axes to draw on. Default: those of a new figure.

        Returns:
            The axes.

        Raises:
            ImportError: matplotlib, the `plot` extra, is not installed.

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10)).plot().figure.savefig("table.png")
        """
        read_axes(ax)
        drawing = heat_map_of(self)
        return drawing.fill(new_figure()) if ax is None else drawing.draw(ax)

    def _repr_html_(self) -> str:
        return grid_html(grid_of(self, _NOTEBOOK_STEPS))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """An n by n array by position, with 0 below the diagonal."""
        import numpy

        if copy is False:
            raise ValueError("a CostTable is stored as a triangle, so its array is always a copy")
        n = self._model.n
        exact = object if isinstance(self._cells, list) else numpy.int64
        grid = numpy.zeros((n, n), dtype or (float if isinstance(self._cells[0], float) else exact))
        for lo in range(n):
            grid[lo, lo:] = self._row(lo)
        return grid

    def __reduce__(self) -> tuple[Any, ...]:
        cells = self._cells
        if isinstance(cells, memoryview):
            cells = array(cells.format, cells.tobytes())
        return CostTable, (self._problem, self._objective, cells)

    def __repr__(self) -> str:
        whole = show(self._cost(0, self._model.n))
        return f"<CostTable for {repr(self._problem)[1:-1]}: least {self._objective} cost {whole}>"

    def _span(self, first: Any, last: Any) -> tuple[int, int]:
        """Candidates first..last as positions lo..hi, without hi."""
        lo, top = position_of(self._problem, first), position_of(self._problem, last)
        if lo is None or top is None:
            # The recurrence as taught reads the empty ranges just past each end.
            known, unknown = (last, first) if lo is None else (first, last)
            edge, step = (self._model.n - 1, 1) if lo is None else (0, -1)
            end = self._problem.candidates[edge]
            if position_of(self._problem, known) == edge and isinstance(end, int) and unknown == end + step:
                return 0, 0
            raise KeyError(unknown)
        if lo > top + 1:
            raise ValueError(f"lo must not come after hi, but {show(first)} comes after {show(last)}")
        return lo, top + 1

    def _cell(self, lo: int, hi: int) -> Any:
        return self._cells[row_start(self._model.n, lo) + hi]

    def _weight(self, lo: int, hi: int) -> float:
        total = 0.0
        for weight in self._model.weighted_pricing.weights[self._model.outcomes(lo, hi)]:
            total += weight  # not sum(), whose rounding depends on the Python version
        return total

    def _cost(self, lo: int, hi: int) -> float:
        """The least cost of positions lo..hi, without hi."""
        cell: float = self._cell(lo, hi)
        return _mean(cell, self._weight(lo, hi)) if self._is_weighted else cell

    def _row(self, lo: int) -> Sequence[float]:
        """`_cost(lo, hi)` for each hi past lo."""
        n = self._model.n
        cells: Sequence[float] = self._cells[row_start(n, lo) + lo + 1 : row_start(n, lo) + n + 1]
        if not self._is_weighted:
            return cells
        weights = islice(
            accumulate(self._model.weighted_pricing.weights[lo:]), 1 if self._model.open_ended else 0, None
        )
        return list(map(_mean, cells, weights))

    def _options(self, lo: int, hi: int) -> list[float]:
        model, cell = self._model, self._cell
        if not self._is_weighted:
            if hi - lo == 1:
                return [cell(lo, hi)]
            return [
                finite(max(model.failing[k] + cell(lo, k), model.passing[k] + cell(k + 1, hi)))
                for k in range(lo, hi)
            ]
        passing, failing, weights, hit_pays, _ = model.weighted_pricing
        # Each sum runs from the left, as the kernel's do, so the least option is the cell to the last bit.
        below = list(accumulate(weights[model.outcomes(lo, hi)], initial=0.0))
        return [
            _mean(
                (cell(lo, k) + failing[k] * below[(k + 1 if hit_pays else k) - lo])
                + (cell(k + 1, hi) + passing[k] * self._weight(k + 1, hi)),
                below[-1],
            )
            for k in range(lo, hi)
        ]

    def _label(self, position: int) -> str:
        return printable(self._problem.candidates[position])

    def _name(self, lo: int, hi: int) -> str:
        return f"{self._label(lo)}..{self._label(hi - 1)}" if lo < hi else ""


def rows_of(table: CostTable) -> Iterator[Sequence[float]]:
    """Each row of costs, from its diagonal on."""
    return map(table._row, range(table._model.n))


def heat_map_of(table: CostTable) -> _heat_map.HeatMap:
    return _heat_map.HeatMap(grid_of(table, _heat_map.STEPS))


def grid_of(table: CostTable, steps: int) -> Grid:
    """A sample of the table, or all of it if `steps` is n or more."""
    n = table._model.n
    places = even_places(n, steps)
    rows = []
    for index, lo in enumerate(places):
        row = table._row(lo)
        rows.append([row[top - lo] for top in places[index:]])
    return Grid(table.objective, [table._label(place) for place in places], rows, n)


def working_of(table: CostTable, lo: int, hi: int) -> Working:
    """The terms behind `options`, for positions lo..hi, without hi."""
    model, least = table._model, table._cost(lo, hi)
    total = table._weight(lo, hi) if table._is_weighted else 0.0

    def side(price: float, start: int, stop: int, paying_stop: int) -> Side:
        if model.free_hit and hi - lo == 1:
            price = model.zero
        chance, paying = (table._weight(start, end) / total if total else 0.0 for end in (stop, paying_stop))
        return Side(price, paying, table._name(start, stop), table._cost(start, stop), chance)

    hit_pays = not (model.free_hit or model.open_ended)
    costs = table._options(lo, hi)
    options = [
        Option(
            table._label(k),
            side(model.failing[k], lo, k, k + 1 if hit_pays else k),
            side(model.passing[k], k + 1, hi, hi),
            cost,
            math.isclose(cost, least, rel_tol=_TIE_TOLERANCE) if isinstance(cost, float) else cost == least,
        )
        for k, cost in enumerate(costs, lo)
    ]
    return Working(table.objective, table._is_weighted, table._name(lo, hi), least, options)


def _mean(weighted_cost: float, weight: float) -> float:
    return finite(weighted_cost / weight) if weight else 0.0
