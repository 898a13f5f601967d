"""Each exact method: what it accepts, what it needs, and how its kernel is called."""

import os
import sys
from dataclasses import dataclass
from typing import NamedTuple

from costsearch import _kernels
from costsearch._choosers import BySize, Chooser, Classic, Listed, Midpoint, Span
from costsearch._errors import (
    DEFAULT_MAX_MEMORY,
    MOST_EXPLICIT,
    TooLargeError,
    check_explicit,
    check_memory,
    describe_bytes,
)
from costsearch._inputs import read_count, show
from costsearch._kernels import Numbers, Report, cell_count, row_start, zeros
from costsearch._model import Model, finite

OBJECTIVES = ("worst", "expected")
LARGEST_CLASSIC = 10**17
# Each thread of the expected-cost kernel keeps 512 bytes a candidate, so this also bounds their memory.
_CANDIDATES_PER_THREAD = 512


@dataclass(frozen=True)
class Limits:
    threads: int | None = None
    memory: int = DEFAULT_MAX_MEMORY

    @classmethod
    def read(cls, threads: object, max_memory: object) -> "Limits":
        return cls(
            None if threads is None else read_count("threads", threads),
            DEFAULT_MAX_MEMORY if max_memory is None else read_count("max_memory", max_memory, least=0),
        )


class Solution(NamedTuple):
    chooser: Chooser
    worst_cost: float | None = None  # when the method found it anyway


def is_classic(model: Model) -> bool:
    return model.free_hit and isinstance(model.passing, range) and model.passing.step == 1


def classic_cost(first: int, top: int) -> int:
    if top > LARGEST_CLASSIC:
        raise TooLargeError(f"the classic game is solved up to 10**17, not {show(top)}; use a smaller range")
    return _kernels.twins.classic.worst_cost(first, top)


def classic(model: Model) -> Solution:
    if not is_classic(model):
        raise ValueError(
            "method 'classic' solves only a Game on a range of consecutive integers, at the default cost "
            "and without pay_for_hit; use method='auto'"
        )
    return Solution(Classic(), classic_cost(model.passing[0], model.passing[-1]))


def uniform(model: Model, limits: Limits) -> Solution:
    """When all candidates are priced alike, a range's cost depends only on its size."""
    if model.failing is model.passing:
        return Solution(Midpoint(), Midpoint().worst_cost(model, Span(0, model.n)))
    check_explicit(model.n, "a separate fail_cost", "use fewer")
    check_memory(48 * model.n, limits.memory, "a cost for each size", "use fewer candidates")
    passing, failing = model.passing[0], model.failing[0]
    costs, lower_sizes, lower = [model.zero, max(passing, failing)], _kernels.new_tree(model.n + 1), 0
    for size in range(2, model.n + 1):
        # One more candidate goes to whichever side then costs less. Both sides' costs rise with their
        # sizes, so this merges two sorted lists, and the larger of the two stays as small as it can be.
        if failing + costs[lower + 1] < passing + costs[size - 1 - lower]:
            lower += 1
        lower_sizes[size] = lower
        costs.append(max(failing + costs[lower], passing + costs[size - 1 - lower]))
    return Solution(BySize(lower_sizes), finite(costs[-1]))


def frontier(model: Model, limits: Limits, report: Report, most_work: int | None = None) -> Solution | None:
    """None if it would take more than `most_work` steps."""
    way_out = "use fewer candidates"
    check_explicit(model.n, "the frontier method", way_out)
    _kernels.warn_if_slow(50 * model.n)
    prices = model.prices(model.typecode(model.ceiling))
    try:
        found = _kernels.twins_for(prices[0]).frontier.solve(
            *prices,
            model.failing is model.passing,
            model.free_hit,
            sys.maxsize if most_work is None else most_work,
            min(limits.memory, sys.maxsize),
            report,
        )
    except _kernels.OverMemoryLimit:
        raise TooLargeError(
            f"the frontier method needs more than max_memory, {describe_bytes(limits.memory)}, for these "
            f"{model.n:,} prices; raise max_memory, or {way_out}"
        ) from None
    return None if found is None else Solution(Listed(found[1]), finite(found[0]))


def frontier_steps_within(model: Model, limits: Limits) -> int:
    """How many steps both twins can afford, so that their different use of memory decides nothing."""
    return (limits.memory - (1 << 20) - 2000 * model.n) // 25


def worst_table_bytes(model: Model) -> int:
    typecode = model.typecode(model.ceiling, "i")
    cell = {"i": 4, "q": 8, "d": 8}[typecode] if typecode else 8 + sys.getsizeof(model.ceiling)
    queues = (model.n + 64) * (40 + (cell + 4) * (model.n // 64 + 1))
    return cell * cell_count(model.n) + queues


def worst_table(model: Model, limits: Limits, report: Report) -> Numbers:
    n, way_out = model.n, "use fewer candidates; solving by the default method needs no table"
    check_explicit(n, "a table", way_out)
    check_memory(worst_table_bytes(model), limits.memory, f"a table of {n:,} candidates", way_out)
    _kernels.warn_if_slow(n * n // 3)
    typecode = model.typecode(model.ceiling, "i")
    cells = zeros(typecode, cell_count(n)) if typecode else [0] * cell_count(n)
    kernel = _kernels.twins_for(cells).interval
    fill = kernel.fill_by_queues if model.crosses_once else kernel.fill_by_scans
    fill(*model.prices(typecode), model.free_hit, cells, report)
    finite(cells[row_start(n, 0) + n])
    return cells


def interval(model: Model, limits: Limits, report: Report) -> Solution:
    cells = worst_table(model, limits, report)
    prices = model.prices(model.typecode(model.ceiling, "i"))
    guesses = _kernels.twins_for(cells).interval.tree(*prices, cells)
    return Solution(Listed(guesses), cells[row_start(model.n, 0) + model.n])


def expected_table(model: Model, limits: Limits, report: Report) -> Numbers:
    """Each range's least cost, weighted by `model.odds`."""
    n = model.n
    threads = max(1, min(limits.threads or _usable_cores(), n // _CANDIDATES_PER_THREAD))
    need = 8 * (n + 8) ** 2 + 512 * (n + 8) * threads
    way_out = f"use fewer candidates; in Python, greedy() comes close for up to {MOST_EXPLICIT:,}"
    check_memory(need, limits.memory, f"the least expected cost of {n:,} candidates", way_out)
    _kernels.warn_if_slow(n**3 // 120)
    odds, cells = model.odds, zeros("d", cell_count(n))
    _kernels.twins.expected.fill(*odds, cells, threads, report)
    finite(cells[row_start(n, 0) + n] / sum(odds.weights))
    return cells


def expected(model: Model, limits: Limits, report: Report) -> Solution:
    cells = expected_table(model, limits, report)
    return Solution(Listed(_kernels.twins.expected.tree(*model.odds, cells)))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
