"""The solvers: they check their arguments, pick a method, and wrap what it finds."""

import sys
from array import array
from typing import SupportsIndex

from costsearch import _kernels
from costsearch._core.errors import Argument, check_explicit, worded
from costsearch._core.inputs import read_choice, read_count
from costsearch._core.problem import Bisection, Game, model_of, read_problem
from costsearch._core.types import Candidate, ObjectiveName
from costsearch._solvers import classic
from costsearch._solvers._base import Limits, Progress, metered
from costsearch._solvers.heuristics import Greedy, Midpoint
from costsearch._solvers.objectives import METHOD_NAMES, MethodName, read_objective
from costsearch._strategy.cells import Cells
from costsearch._strategy.strategy import Strategy
from costsearch._strategy.table import CostTable


def money_amounts(
    n: SupportsIndex, *, progress: Progress = None, max_memory: int | None = None
) -> "array[int]":
    """`get_money_amount` for every n up to this one, far sooner than by asking for each.

    Args:
        n: The last n, at least 0.
        progress, max_memory: As for `solve`.

    Returns:
        An `array('q')` whose item i is `get_money_amount(i)`, and whose item 0 is 0.

    Raises:
        TypeError, ValueError: `n` is not an integer, or is negative.
        TooLargeError: The array needs more than `max_memory`.

    Example:
        >>> import costsearch as cs
        >>> cs.money_amounts(10).tolist()
        [0, 0, 1, 2, 4, 6, 8, 10, 12, 14, 16]
    """
    n = read_count("n", n, least=0)
    classic.check_top(n)
    way_out = "call get_money_amount() for single answers"
    Limits.read(None, max_memory).check_memory(8 * (n + 1), f"a list of {n:,} answers", way_out)
    _kernels.warn_if_slow(10 * n)
    with metered(progress) as meter:
        amounts = array("q", [0]) * (n + 1)
        _kernels.twins.classic.fill_amounts(amounts, meter.part())
    return amounts


def solve(  # noqa: PLR0913 - the public arguments
    problem: Game[Candidate] | Bisection[Candidate],
    objective: ObjectiveName = "worst",
    *,
    method: MethodName = "auto",
    progress: Progress = None,
    threads: int | None = None,
    max_memory: int | None = None,
) -> Strategy[Candidate]:
    """Finds the cheapest way to search, exactly.

    Args:
        problem: A `Game` or a `Bisection`.
        objective: Whether to make the "worst" or the "expected" cost least.
        method: "auto", or the name of one exact method. All give the same cost, but for rounding.
        progress: True for a bar on standard error, or a function that is called with the fraction done.
        threads: The most threads to use. Default: one for each core that this process may use.
        max_memory: The most bytes for the method's own work. Default: 4 GiB.

    Returns:
        An optimal `Strategy`. Each subtree is optimal for its own range too, except that one which
        "topdown" is slow to solve, where no table fits, only keeps within the whole tree's worst cost.

    Raises:
        TypeError: An argument is none of the above.
        ValueError: The method cannot solve this problem, or the total overflows a float.
        TooLargeError: The work needs more than `max_memory`, or there are too many candidates.

    Example:
        >>> import costsearch as cs
        >>> plan = cs.solve(cs.Game(10))
        >>> plan.first_guess, plan.worst_cost
        (7, 16)
        >>> cs.solve(cs.Bisection(4, cost=[40, 40, 1, 40]), "expected").expected_cost
        57.0
    """
    model = model_of(read_problem(problem))
    goal = read_objective(objective)
    read_choice("method", method, METHOD_NAMES)
    limits = Limits.read(threads, max_memory)
    with metered(progress) as meter:
        plan = Strategy(problem, goal.solve(model, method, limits, meter), goal.name)
        if not goal.is_weighted or model.dearest * model.n > sys.float_info.max:
            getattr(plan, goal.figure)  # refuses a total that overflows; a mean may need a walk, so it waits
    return plan


def midpoint(problem: Game[Candidate] | Bisection[Candidate]) -> Strategy[Candidate]:
    """Plain binary search, to compare with.

    Args:
        problem: A `Game` or a `Bisection`.

    Returns:
        The `Strategy` that always guesses the middle, rounded down.

    Raises:
        TypeError: `problem` is something else.
        ValueError: It has `max_fails`.

    Example:
        >>> import costsearch as cs
        >>> plan = cs.midpoint(cs.Game(10))
        >>> plan.first_guess, plan.worst_cost
        (5, 22)
    """
    _refuse_cap(problem, "midpoint()")
    return Strategy(problem, Midpoint())


def greedy(problem: Game[Candidate] | Bisection[Candidate]) -> Strategy[Candidate]:
    """Comes close to the least expected cost, where there are too many candidates for `solve`.

    Args:
        problem: A `Game` or a `Bisection`.

    Returns:
        A `Strategy` whose guesses are worked out on demand.

    Raises:
        TypeError: `problem` is something else.
        ValueError: It has `max_fails`.
        TooLargeError: It has more than 10**7 candidates.

    Example:
        >>> import costsearch as cs
        >>> builds = cs.Bisection(100_000, cost=lambda build: 1 if build % 7000 == 0 else 40)
        >>> cs.greedy(builds).first_guess
        49000
    """
    _refuse_cap(problem, "greedy()")
    check_explicit(model_of(problem).n, "greedy()", "use midpoint()")
    return Strategy(problem, Greedy())


def cost_table(
    problem: Game[Candidate] | Bisection[Candidate],
    objective: ObjectiveName = "worst",
    *,
    progress: Progress = None,
    threads: int | None = None,
    max_memory: int | None = None,
) -> CostTable[Candidate]:
    """Fills the whole table of the interval DP, in memory that grows as the square of the candidates.

    Args:
        problem, objective, progress, threads, max_memory: As for `solve`.

    Returns:
        A `CostTable` of the least cost of every range of candidates. A cap on fails is unspent in each.

    Raises:
        TypeError, ValueError, TooLargeError: As for `solve`.

    Example:
        >>> import costsearch as cs
        >>> F = cs.cost_table(cs.Game(10))
        >>> F[1, 10] == min(k + max(F[1, k - 1], F[k + 1, 10]) for k in range(1, 11)) == 16
        True
    """
    model = model_of(read_problem(problem))
    goal = read_objective(objective)
    limits = Limits.read(threads, max_memory)
    with metered(progress) as meter:
        return CostTable(Cells(problem, goal.name, *goal.tables(model, limits, meter)))


def _refuse_cap(problem: object, strategy: str) -> None:
    if model_of(read_problem(problem)).max_fails is not None:
        raise worded(ValueError, f"{strategy} cannot keep to ", Argument("max_fails"), "; use solve()")
