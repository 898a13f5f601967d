"""The solvers: they check their arguments, pick a method, and wrap what it finds."""

from array import array
from contextlib import suppress
from typing import SupportsIndex

from costsearch import _kernels, _methods
from costsearch._choosers import Greedy, Midpoint
from costsearch._errors import TooLargeError, check_explicit, check_memory
from costsearch._inputs import read_choice, read_count, show
from costsearch._methods import OBJECTIVES, Limits, Solution
from costsearch._model import Model
from costsearch._problem import Bisection, Game, read_problem
from costsearch._progress import Meter, Progress, metered
from costsearch._strategy import Strategy
from costsearch._table import CostTable

METHODS = ("auto", "interval", "frontier", "classic")

# One step of the frontier takes about as long as this many cells of the table.
_CELLS_PER_STEP = 4
# What a second or two buys: candidates for the expected objective, and cells for the worst case.
_QUICK = {"compiled": (4000, 2 * 10**8), "python": (600, 2 * 10**6)}


def get_money_amount(n: SupportsIndex) -> int:
    """The least cash that guarantees a win on 1..n, when a wrong guess g costs g. 1 <= n <= 10**17."""
    return _methods.classic_cost(1, read_count("n", n))


def money_amounts(
    n: SupportsIndex, *, progress: Progress = None, max_memory: int | None = None
) -> "array[int]":
    """An `array('q')` whose item i is `get_money_amount(i)` for 1 <= i <= n, and whose item 0 is 0."""
    n = read_count("n", n, least=0)
    if n > _methods.LARGEST_CLASSIC:
        raise TooLargeError(f"n must be at most 10**17, not {show(n)}")
    way_out = "call get_money_amount() for single answers"
    check_memory(8 * (n + 1), Limits.read(None, max_memory).memory, f"a list of {n:,} answers", way_out)
    _kernels.warn_if_slow(10 * n)
    with metered(progress) as meter:
        amounts = array("q", [0]) * (n + 1)
        _kernels.twins.classic.fill_amounts(amounts, meter.stage())
    return amounts


def solve(
    problem: Game | Bisection,
    objective: str = "worst",
    *,
    method: str = "auto",
    progress: Progress = None,
    threads: int | None = None,
    max_memory: int | None = None,
) -> Strategy:
    """A strategy with the least "worst" or "expected" cost. Each subtree is optimal for its own range.

    `progress` is True for a bar, or a function of the fraction done. Work that needs more than
    `max_memory` bytes (default 4 GiB) raises `TooLargeError`.
    """
    model = read_problem(problem)._model
    read_choice("objective", objective, OBJECTIVES)
    read_choice("method", method, METHODS)
    limits = Limits.read(threads, max_memory)
    if objective == "expected" and method not in ("auto", "interval"):
        raise ValueError(f"method {method!r} solves only the 'worst' objective; use method='auto'")
    with metered(progress) as meter:
        if objective == "expected":
            solution = _methods.expected(model, limits, meter.stage())
        else:
            solution = _solve_worst(model, method, limits, meter)
    return Strategy(problem, solution.chooser, objective, solution.worst_cost)


def solve_if_quick(problem: Game | Bisection, objective: str) -> Strategy | None:
    """What `solve` returns, unless that takes this back end more than a few seconds."""
    model = problem._model
    most_candidates, most_cells = _QUICK[_kernels.backend()]
    if objective == "expected":
        return solve(problem, objective) if model.n <= most_candidates else None
    if model.is_uniform or _table_work(model) <= most_cells:
        return solve(problem, objective)
    # With two prices the frontier does not work block by block, so at this size it misses the cache.
    most_work = most_cells // _CELLS_PER_STEP // (1 if model.failing is model.passing else 5)
    try:
        solution = _methods.frontier(model, Limits(), None, most_work) if model.n < most_work else None
    except TooLargeError:
        return None
    return solution and Strategy(problem, solution.chooser, objective, solution.worst_cost)


def midpoint(problem: Game | Bisection) -> Strategy:
    """Plain binary search, with the middle rounded down."""
    return Strategy(read_problem(problem), Midpoint())


def greedy(problem: Game | Bisection) -> Strategy:
    """A strategy whose expected cost is close to the least, built on demand for up to 10**7 candidates."""
    check_explicit(read_problem(problem)._model.n, "greedy()", "use midpoint()")
    return Strategy(problem, Greedy())


def cost_table(
    problem: Game | Bisection,
    objective: str = "worst",
    *,
    progress: Progress = None,
    threads: int | None = None,
    max_memory: int | None = None,
) -> CostTable:
    """The least cost of every range of candidates. The arguments are those of `solve`."""
    model = read_problem(problem)._model
    is_worst = read_choice("objective", objective, OBJECTIVES) == "worst"
    fill = _methods.worst_table if is_worst else _methods.expected_table
    limits = Limits.read(threads, max_memory)
    with metered(progress) as meter:
        return CostTable(problem, objective, fill(model, limits, meter.stage()))


def _solve_worst(model: Model, method: str, limits: Limits, meter: Meter) -> Solution:
    if method == "interval":
        return _methods.interval(model, limits, meter.stage())
    too_dear = model.dearest > _methods.LARGEST_CLASSIC >= model.n
    if method == "classic" or (method == "auto" and _methods.is_classic(model) and not too_dear):
        return _methods.classic(model)
    if model.is_uniform and (method == "auto" or model.failing is model.passing):
        return _methods.uniform(model, limits)
    if method == "frontier" or _methods.worst_table_bytes(model) > limits.memory:
        solution = _methods.frontier(model, limits, meter.stage())
        assert solution is not None  # its work had no limit
        return solution
    # Prices do not show which method is faster. The frontier gets as long as the table would take,
    # so the total is within about twice the better of the two.
    most_work = min(_table_work(model) // _CELLS_PER_STEP, _methods.frontier_steps_within(model, limits))
    solution = None
    if model.n > 64 and most_work > model.n:
        with suppress(TooLargeError):
            solution = _methods.frontier(model, limits, meter.stage(0.5), most_work)
    return solution or _methods.interval(model, limits, meter.stage())


def _table_work(model: Model) -> int:
    """The table's time, in cells. Queues are slow near the diagonal, and scans as the ranges widen."""
    cells = _kernels.cell_count(model.n)
    return cells + 250 * model.n if model.crosses_once else cells * (2 + model.n // 1500)
