"""The whole table of least expected costs. docs/methods/expected.md has the method."""

import math

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT
from costsearch._core.model import Model, finite
from costsearch._kernels import Numbers, Report, cell_count, row_start, zeros
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed

# Each thread of the kernel keeps its own terms, so this also bounds their memory.
_CANDIDATES_PER_THREAD = 512
# If it must be quick: the most candidates, for 600 MB or a few seconds, and the most work, for when pruning
# fails. That is in pairs tried, and is enough for 5,000 or 650 candidates with no pruning at all.
QUICK_CANDIDATES = {"compiled": 12_000, "python": 1200}
QUICK_WORK = {"compiled": 3e10, "python": 7e7}


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    cells = fill_table(model, limits, meter.part())
    return Listed(_kernels.twins.expected.tree(model.weighted_pricing, cells))


def fill_table(model: Model, limits: Limits, report: Report) -> Numbers:
    """Each range's least cost, weighted by `model.weighted_pricing`."""
    n = model.n
    limits.check_time(_is_quick(model))
    threads = max(1, min(limits.usable_threads(), n // _CANDIDATES_PER_THREAD))
    way_out = f"use fewer candidates; in Python, greedy() comes close for up to {MOST_EXPLICIT:,}"
    need = bytes_needed(n, threads)
    limits.check_memory(need, f"the least expected cost of {n:,} candidates", way_out)
    _kernels.warn_if_slow(2 * n * n)
    odds = model.weighted_pricing
    cells = zeros("d", cell_count(n))
    most_work = QUICK_WORK[_kernels.backend()] if limits.must_be_quick else math.inf
    is_full = _kernels.twins.expected.fill(odds, cells, threads, most_work, report)
    limits.check_time(is_full)
    finite(cells[row_start(n, 0) + n] / sum(odds.weights))
    return cells


def fits(model: Model, limits: Limits) -> bool:
    """Whether the table would be tried, on either back end."""
    return _python_bytes(model.n) <= limits.memory and not (limits.must_be_quick and not _is_quick(model))


def bytes_needed(n: int, threads: int = 1) -> int:
    if _kernels.backend() == "python":
        return _python_bytes(n)
    return n * (17 * n // 4 + 550 + 1100 * threads)  # E and its summaries, and 64 lines of A and B a thread


def _is_quick(model: Model) -> bool:
    return model.n <= QUICK_CANDIDATES[_kernels.backend()]


def _python_bytes(n: int) -> int:
    return n * (8 * n + 640)  # E and B, and 64 rows of A
