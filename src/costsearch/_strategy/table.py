"""The whole interval DP, looked up by candidate."""

from typing import Any, Generic

from costsearch._core.inputs import show
from costsearch._core.problem import Bisection, Game, position_of
from costsearch._core.types import ArrayLike, Candidate_co, ObjectiveName
from costsearch._strategy.cells import Cells

_NOTEBOOK_STEPS = 20


class CostTable(Generic[Candidate_co]):
    """The least cost of every range of candidates, made by `cost_table`.

    `table[lo, hi]` is one cost, and `numpy.asarray(table)` is all of them, by position.

    Example:
        >>> import costsearch as cs
        >>> table = cs.cost_table(cs.Game(10))
        >>> table[1, 10], table[1, 6], table[8, 10]
        (16, 8, 9)
    """

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        self._problem: Game[Candidate_co] | Bisection[Candidate_co] = cells.problem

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
        return self._cells.objective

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
        return self._cells.cost(*self._span(*ends))

    __iter__ = None  # or Python would iterate by calling table[0]

    def options(self, lo: Candidate_co | ArrayLike, hi: Candidate_co | ArrayLike) -> list[float]:
        """What each first guess in a range would cost.

        Args:
            lo, hi: The first and the last candidate of the range.

        Returns:
            The cost for each guess in turn. The least is `table[lo, hi]`. A guess that could break
            `max_fails` costs infinity.

        Raises:
            KeyError: An end is not a candidate.
            ValueError: The ends are in the wrong order.

        Example:
            >>> import costsearch as cs
            >>> cs.cost_table(cs.Game(10)).options(1, 10)
            [17, 18, 19, 20, 21, 22, 16, 18, 21, 24]
        """
        return self._cells.options(*self._span(lo, hi))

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
        from costsearch._strategy import render

        return render.plot(render.HeatMap(self._cells), ax)

    def _repr_html_(self) -> str:
        from costsearch._strategy import render

        return render.notebook_html("div", render.grid_html(render.Grid(self._cells, _NOTEBOOK_STEPS)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """An n by n array by position, with 0 below the diagonal."""
        import numpy

        if copy is False:
            raise ValueError("a CostTable is stored as a triangle, so its array is always a copy")
        n = self._cells.model.n
        exact = object if isinstance(self._cells.numbers, list) else numpy.int64
        grid = numpy.zeros((n, n), dtype or (float if isinstance(self._cells.numbers[0], float) else exact))
        for lo in range(n):
            grid[lo, lo:] = self._cells.row(lo)
        return grid

    def __repr__(self) -> str:
        whole = show(self._cells.cost(0, self._cells.model.n))
        return f"<CostTable for {repr(self._problem)[1:-1]}: least {self._cells.objective} cost {whole}>"

    def _span(self, first: Any, last: Any) -> tuple[int, int]:
        """The candidates first..last as the positions [lo, hi)."""
        lo = position_of(self._problem, first)
        top = position_of(self._problem, last)
        if lo is None or top is None:
            if self._is_just_past_an_end(first, last):
                return 0, 0
            raise KeyError(first if lo is None else last)
        if lo > top + 1:
            raise ValueError(f"lo must not come after hi, but {show(first)} comes after {show(last)}")
        return lo, top + 1

    def _is_just_past_an_end(self, first: Any, last: Any) -> bool:
        """The recurrence as taught reads these two empty ranges."""
        start = self._problem.candidates[0]
        end = self._problem.candidates[-1]
        if isinstance(start, int) and position_of(self._problem, first) == 0 and last == start - 1:
            return True
        is_at_end = position_of(self._problem, last) == self._cells.model.n - 1
        return isinstance(end, int) and is_at_end and bool(first == end + 1)


def cells_of(table: CostTable) -> Cells:
    return table._cells
