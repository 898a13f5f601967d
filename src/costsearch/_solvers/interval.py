"""The whole table of least worst costs, for any prices. docs/methods/interval.md has the method."""

from costsearch import _kernels
from costsearch._core.errors import check_explicit
from costsearch._core.model import Model, finite
from costsearch._kernels import Numbers, Report, bytes_of, cell_count, row_start, zeros
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed

ALWAYS_QUICKEST = 64  # up to this many candidates, "auto" prefers the table to a method that may give up


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    limits.check_time(is_quick(model))
    cells = fill_table(model, limits, meter.part())
    pricing = model.pricing(model.typecode(model.ceiling, "i"))
    guesses = _kernels.twins_for(cells).interval.tree(pricing, cells)
    return Listed(guesses, cells[row_start(model.n, 0) + model.n])


def fill_table(model: Model, limits: Limits, report: Report) -> Numbers:
    n = model.n
    way_out = "use fewer candidates; solving by the default method needs no table"
    check_explicit(n, "a table", way_out)
    limits.check_memory(table_bytes(model), f"a table of {n:,} candidates", way_out)
    _kernels.warn_if_slow(n * n // 3)
    cells = new_table(n, model.typecode(model.ceiling, "i"))
    fill(model, cells, False, report)
    finite(cells[row_start(n, 0) + n])
    return cells


def new_table(n: int, typecode: str | None) -> Numbers:
    return zeros(typecode, cell_count(n)) if typecode else [0] * cell_count(n)


def fill(model: Model, cells: Numbers, is_capped: bool, report: Report) -> None:
    """If `is_capped`, the cells start as the table for one fail fewer."""
    pricing = model.pricing(model.typecode(model.ceiling, "i"))
    _kernels.twins_for(cells).interval.fill(pricing, cells, is_capped, report)


def table_bytes(model: Model) -> int:
    typecode = model.typecode(model.ceiling, "i")
    cell = {"i": 4, "q": 8, "d": 8}[typecode] if typecode else 8 + bytes_of(model.ceiling)
    beside_each_column = 40 + cell * (model.n // 32 + 66)  # the least terms of its blocks, and its bounds
    return cell * cell_count(model.n) + (model.n + 64) * beside_each_column


def table_work(model: Model) -> int:
    """The table's time, in cells. Short ranges take longest, since more of them are scanned."""
    return cell_count(model.n) + 250 * model.n


def quick_work(model: Model) -> int:
    """The cells that a second or two buys."""
    is_compiled = _kernels.backend() == "compiled" and model.typecode(model.ceiling)
    return 2 * 10**8 if is_compiled else 2 * 10**6


def is_quick(model: Model) -> bool:
    return table_work(model) <= quick_work(model)
