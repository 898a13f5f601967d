"""The least worst cost by way of the maximal ranges alone. docs/methods/frontier.md has the proof."""

from contextlib import suppress

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError, check_explicit
from costsearch._core.model import Model, finite
from costsearch._kernels import Report
from costsearch._solvers import interval
from costsearch._solvers._base import NO_LIMIT, Limits, Meter
from costsearch._solvers.chooser import Chooser, Listed
from costsearch._solvers.heuristics import Midpoint

# One step of the frontier takes about as long as this many cells of the table.
_CELLS_PER_STEP = 4
_CELLS_PER_CANDIDATE = 100  # what the table takes besides its cells

# There are five to ten blocks, if that keeps their size between these powers of 2.
_LEAST_BLOCK_BITS = 10
_MOST_BLOCK_BITS = 14
_CANDIDATES_PER_THREAD = 2048
_BYTES_PER_THREAD = 1 << 28  # so that sharing out the memory decides nothing


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    if model.is_flat and model.has_one_price:
        return Midpoint()
    return _search(model, limits, meter.part(), NO_LIMIT)


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if limits.must_be_quick and not interval.is_quick(model):
        # With two prices the frontier does not work block by block, so at this size it misses the cache.
        most_steps = interval.quick_work(model) // _CELLS_PER_STEP // (1 if model.has_one_price else 5)
        return _try(model, limits, meter, most_steps)
    if model.n > MOST_EXPLICIT or interval.table_bytes(model) > limits.memory:
        return solve(model, limits, meter)
    # Prices do not show which method is faster, nor how long the table will take. The frontier gets the
    # table's least time, so the total is within about twice the table's. Two prices double a step's time.
    cells = _kernels.cell_count(model.n)
    most_cells = cells + _CELLS_PER_CANDIDATE * model.n if model.has_one_price else cells // 2
    return within(model, limits, meter, most_cells)


def within(model: Model, limits: Limits, meter: Meter, most_cells: int) -> Chooser | None:
    """The solution, if it takes no longer than that many cells of the table."""
    return _try(model, limits, meter, min(most_cells // _CELLS_PER_STEP, _affordable_steps(model, limits)))


def _try(model: Model, limits: Limits, meter: Meter, most_steps: int) -> Chooser | None:
    if interval.ALWAYS_QUICKEST < model.n < most_steps:
        with suppress(_kernels.OutOfSteps, TooLargeError):
            return _search(model, limits, meter.part(0.5), most_steps)
    return None


def _search(model: Model, limits: Limits, report: Report, most_steps: int) -> Chooser:
    check_explicit(model.n, "the frontier method")
    typecode = model.typecode(model.ceiling)
    block_bits = min(max((model.n // 10).bit_length(), _LEAST_BLOCK_BITS), _MOST_BLOCK_BITS)
    fixed = model.price_bytes(typecode) + 4 * model.n  # and the tree
    with limits.memory_beside(fixed, f"the frontier method for {model.n:,} prices") as allowance:
        most_threads = min(model.n // _CANDIDATES_PER_THREAD, allowance // _BYTES_PER_THREAD)
        threads = max(1, min(limits.usable_threads(), most_threads))
        _kernels.warn_if_slow(50 * model.n)
        pricing = model.pricing(typecode)
        kernel = _kernels.twins_for(pricing.passing).frontier
        cost, guesses = kernel.solve(pricing, (most_steps, allowance), report, block_bits, threads)
    return Listed(guesses, finite(cost))


def _affordable_steps(model: Model, limits: Limits) -> int:
    """How many steps both twins can afford, so that their different use of memory decides nothing."""
    return (limits.memory - (1 << 20) - 2000 * model.n) // 25
