"""The two objectives: the methods that each has by name, and the order in which "auto" tries them.

A method has two functions of (model, limits, meter). `solve` finishes or raises. `attempt` is for "auto":
it returns None for a problem that is not of its kind, or once it has done as much work as the next method
would need. Work is counted, never timed, so both back ends choose alike.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias, get_args

from costsearch._core.errors import Argument, TooLargeError, worded
from costsearch._core.inputs import read_choice
from costsearch._core.model import Model
from costsearch._core.types import ObjectiveName
from costsearch._core.underflow import check_underflow
from costsearch._kernels import Numbers
from costsearch._solvers import (
    classic,
    expected,
    flat,
    frontier,
    interval,
    merge,
    recurrence,
    rising,
    sparse,
    topdown,
)
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.capped import Capped
from costsearch._solvers.chooser import Chooser

MethodName: TypeAlias = Literal[
    "auto", "interval", "frontier", "classic", "rising", "recurrence", "topdown", "merge", "sparse"
]
METHOD_NAMES: tuple[MethodName, ...] = get_args(MethodName)


class Objective(NamedTuple):
    name: ObjectiveName
    figure: str  # the member of a Strategy that it makes least
    is_weighted: bool  # whether weights matter to it; a table's cells are then multiplied by them
    methods: Mapping[str, Callable[[Model, Limits, Meter], Chooser]]
    auto: Sequence[Callable[[Model, Limits, Meter], Chooser | None]]  # the last one takes anything

    def solve(self, model: Model, method: str, limits: Limits, meter: Meter) -> Chooser:
        if method != "auto" and method not in self.methods:
            served = next(name for name, other in OBJECTIVES.items() if method in other.methods)
            raise ValueError(f"method {method!r} solves only the {served!r} objective; use method='auto'")
        if self.is_weighted:
            check_underflow(model)
        if model.is_capped:
            return self._solve_capped(model, method, limits, meter)
        if method != "auto":
            return self.methods[method](model, limits, meter)
        choosers = (attempt(model, limits, meter) for attempt in self.auto)
        return next(chooser for chooser in choosers if chooser is not None)

    def solve_quickly(self, model: Model) -> Chooser | None:
        """None if that would take more than a few seconds, or is past a limit."""
        try:
            return self.solve(model, "auto", Limits(must_be_quick=True), Meter(None))
        except TooLargeError:
            return None

    def tables(self, model: Model, limits: Limits, meter: Meter) -> tuple[Numbers, Numbers | None]:
        """The table, and the one that a fail leads into. That is None if it would leave no fail."""
        if self.is_weighted:
            check_underflow(model)
        if model.is_capped:
            return Capped(model, self.is_weighted).fill_last_two(limits, meter)
        fill_table = expected.fill_table if self.is_weighted else interval.fill_table
        cells = fill_table(model, limits, meter.part())
        return cells, cells

    def _solve_capped(self, model: Model, method: str, limits: Limits, meter: Meter) -> Chooser:
        capped = Capped(model, self.is_weighted)
        if method == "recurrence":
            return self.methods[method](model, limits, meter)
        if method == "interval":
            return capped.solve(limits, meter)
        if method != "auto":
            problem = f"method {method!r} cannot keep to "
            raise worded(ValueError, problem, Argument("max_fails"), "; use method='auto'")
        attempt_flat = flat.attempt_expected if self.is_weighted else flat.attempt_worst
        solve_uncapped = partial(self.solve, model.replace(max_fails=None), "auto")
        return (
            attempt_flat(model, limits, meter)
            or capped.ignoring_the_cap(solve_uncapped, limits, meter)
            or capped.solve(limits, meter)
        )


_WORST = Objective(
    name="worst",
    figure="worst_cost",
    is_weighted=False,
    methods={
        "recurrence": recurrence.solve_worst,
        "interval": interval.solve,
        "classic": classic.solve,
        "rising": rising.solve,
        "topdown": topdown.solve,
        "frontier": frontier.solve,
    },
    auto=(
        classic.attempt,  # guess g costs g
        flat.attempt_worst,  # flat prices
        recurrence.attempt_worst,  # a handful of candidates
        rising.attempt,  # one price that never falls, or never rises
        topdown.attempt,  # smooth integer prices
        frontier.attempt,  # irregular prices
        interval.solve,  # the whole table
    ),
)
_EXPECTED = Objective(
    name="expected",
    figure="expected_cost",
    is_weighted=True,
    methods={
        "recurrence": recurrence.solve_expected,
        "interval": expected.solve,
        "merge": merge.solve,
        "sparse": sparse.solve,
    },
    auto=(
        flat.attempt_expected,  # flat prices and equal weights
        recurrence.attempt_expected,  # a handful of candidates
        merge.attempt,  # a bisection at one flat price
        sparse.attempt,  # irregular prices
        expected.solve,  # the whole table
    ),
)
OBJECTIVES: dict[str, Objective] = {"worst": _WORST, "expected": _EXPECTED}


def read_objective(name: object) -> Objective:
    return OBJECTIVES[read_choice("objective", name, list(OBJECTIVES))]
