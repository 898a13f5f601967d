"""The least worst cost for smooth integer prices, with no table. docs/methods/topdown.md has the proof."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError, check_explicit
from costsearch._core.model import Column, Constant, Model
from costsearch._kernels import Guesses, Report, cell_count
from costsearch._kernels.pricing import Pricing
from costsearch._solvers import interval
from costsearch._solvers._base import NO_LIMIT, Limits, Meter
from costsearch._solvers.chooser import Chooser, Span, Split, split_at

# Both twins are held to what the Python one needs, so that memory decides nothing between them.
_BYTES_PER_CANDIDATE = 30
_BYTES_PER_RECORD = 250
_PYTHON_MICROSECONDS_PER_CANDIDATE = 100

# What "auto" takes for smooth: prices that change often, and seldom turn from rising to falling or back.
_LEAST_CANDIDATES = 3000
_MOST_TURNS = 40
_LEAST_CHANGES_PER_RUN = 16

_CELLS_PER_STEP = 2  # of the table, in the time that a step takes
_STEPS_PER_CALL = 1000  # likewise, for calling the kernel
_SHARE_OF_TABLE = 0.5  # of its least time: for the root, and as much again for each path
_ROOT_STEPS_PER_CANDIDATE = 3000  # at most
_PATH_STEPS_PER_CANDIDATE = 1000
_PATH_CELLS_WITH_NO_TABLE = 8 * 10**7


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    if isinstance(model.zero, float):
        raise ValueError("method 'topdown' solves only integer costs; use method='auto'")
    check_explicit(model.n, "the top-down method")
    corners, _ = find_corners(model, model.n)
    return _search(model, corners, limits, meter.part(), NO_LIMIT)


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if isinstance(model.zero, float) or not _LEAST_CANDIDATES <= model.n <= MOST_EXPLICIT:
        return None
    corners, is_smooth = find_corners(model, _MOST_TURNS)
    if not is_smooth:
        return None
    share = _steps_for(cell_count(model.n) * _SHARE_OF_TABLE, model, limits)
    most_steps = min(share, _ROOT_STEPS_PER_CANDIDATE * model.n)
    with suppress(_kernels.OutOfSteps, TooLargeError):
        return _search(model, corners, limits, meter.part(0.5), most_steps)
    return None


def find_corners(model: Model, most_turns: int) -> tuple[Sequence[int], bool]:
    """The positions where either price turns, and whether the prices are smooth. Stops past `most_turns`."""
    columns = (model.passing,) if model.has_one_price else (model.passing, model.failing)
    turns, changes = zip(*(_turns_and_changes(column, most_turns) for column in columns), strict=True)
    runs = max(map(len, turns)) + 1
    is_smooth = runs <= _MOST_TURNS + 1 and max(changes) >= _LEAST_CHANGES_PER_RUN * runs
    return array("i", sorted(set().union(*turns))), is_smooth


def _turns_and_changes(column: Column, most_turns: int) -> Any:
    if isinstance(column, Constant):
        return [], 0
    if isinstance(column, range):
        return [], len(column) - 1
    return _kernels.twins_for(column).columns.turns_and_changes(column, most_turns)


def _steps_for(cells: float, model: Model, limits: Limits) -> int:
    """The steps that take as long as this many cells of the table, or as a quick plan may take."""
    if limits.must_be_quick:
        cells = min(cells, interval.quick_work(model))
    return int(cells) // _CELLS_PER_STEP


def _search(model: Model, corners: Sequence[int], limits: Limits, report: Report, most_steps: int) -> Chooser:
    subject = f"the top-down method for {model.n:,} prices"
    fixed = model.price_bytes(_typecode(model)) + _BYTES_PER_CANDIDATE * model.n
    limits.check_memory(fixed, subject)
    _kernels.warn_if_slow(_PYTHON_MICROSECONDS_PER_CANDIDATE * model.n)
    with limits.memory_beside(fixed, subject) as allowance:
        chooser = TopDown(model, corners, limits, allowance // _BYTES_PER_RECORD)
        chooser.solve_root(model, most_steps, report)
    return chooser


class _Solved(NamedTuple):
    """A range whose best first guess is known. Its sides are not solved yet."""

    span: range
    hint: int | None  # the budget that its search began from
    cost: int
    guess: int
    steps_left: int  # for each path below it


class _Subtree(NamedTuple):
    """A range whose guesses are all known."""

    place: int  # of the first of them, in the whole tree
    guesses: Guesses


class TopDown(Chooser):
    """Solves each range when it is first asked for. A span's `hint` is what is known of its parent.

    A path has only so many steps. When they run out, the range in hand is solved by the table. If no table
    fits, the range keeps the tree that proved its parent's cost, which may not be the best for it alone.
    """

    python_microseconds_per_guess = _PYTHON_MICROSECONDS_PER_CANDIDATE

    def __init__(self, model: Model, corners: Sequence[int], limits: Limits, most_records: int) -> None:
        self._most_records = most_records
        self._corners = corners
        self._known: dict[tuple[int, int], _Solved | _Subtree] = {}
        self._has_table = interval.table_bytes(model) <= limits.memory
        if limits.must_be_quick and not interval.is_quick(model):
            self._has_table = False
        cells = cell_count(model.n) * _SHARE_OF_TABLE if self._has_table else _PATH_CELLS_WITH_NO_TABLE
        self._path_steps = _steps_for(cells, model, limits)

    def solve_root(self, model: Model, most_steps: int, report: Report) -> None:
        """Raises OutOfSteps or OverMemoryLimit."""
        root = self._solve(model, range(model.n), None, most_steps, report)
        self._known[0, model.n] = root._replace(steps_left=self._path_steps)

    def split(self, model: Model, span: Span) -> Split:
        known = self._look_up(model, span)
        guess = known.guess if isinstance(known, _Solved) else known.guesses[span.place - known.place]
        return split_at(span, guess, known, known)

    def worst_cost(self, model: Model, span: Span) -> float:
        known = self._look_up(model, span)
        return known.cost if isinstance(known, _Solved) else super().worst_cost(model, span)

    def _subtree(self, model: Model, span: Span) -> Guesses | None:
        known = self._look_up(model, span)
        if isinstance(known, _Solved):
            return None
        first = span.place - known.place
        return known.guesses[first : first + span.size]

    def _look_up(self, model: Model, span: Span) -> _Solved | _Subtree:
        if isinstance(span.hint, _Subtree):
            return span.hint
        if (span.lo, span.hi) not in self._known:
            self._known[span.lo, span.hi] = self._solve_side(model, span, parent=span.hint)
        return self._known[span.lo, span.hi]

    def _solve_side(self, model: Model, span: Span, parent: _Solved) -> _Solved | _Subtree:
        if span.size <= interval.ALWAYS_QUICKEST:
            return _Subtree(span.place, _short_tree(model, span))
        is_lower = span.hi == parent.guess
        paid = (model.failing if is_lower else model.passing)[parent.guess]
        most_steps = min(parent.steps_left, self._steps_worth_taking(model, span)) - _STEPS_PER_CALL
        with suppress(_kernels.OutOfSteps, _kernels.OverMemoryLimit):
            return self._solve(model, range(span.lo, span.hi), parent.cost - paid, most_steps, None)
        if self._has_table:
            return _Subtree(span.place, _tree_by_table(model, span))
        pricing = _pricing(model)
        guesses = _kernel(pricing).side_tree(pricing, self._corners, parent.span, parent.hint, is_lower)
        return _Subtree(span.place, guesses)

    def _steps_worth_taking(self, model: Model, span: Span) -> int:
        """On any path through it. They shrink with the range, which bounds the work of the whole tree too."""
        for_table = self._path_steps * span.size**2 // model.n**2 if self._has_table else 0
        return for_table + _PATH_STEPS_PER_CANDIDATE * span.size

    def _solve(self, model: Model, span: range, hint: int | None, most_steps: int, report: Report) -> _Solved:
        allowance = most_steps, self._most_records
        pricing = _pricing(model)
        cost, guess, steps = _kernel(pricing).best(pricing, self._corners, span, hint, allowance, report)
        return _Solved(span, hint, cost, guess, most_steps - steps)


def _short_tree(model: Model, span: Span) -> Guesses:
    """As `_tree_by_table`, with none of its preparation, since a whole tree has thousands of these."""
    whole = _pricing(model)
    part = whole._replace(passing=whole.passing[span.lo : span.hi], failing=whole.failing[span.lo : span.hi])
    cells = interval.new_table(span.size, _typecode(model))
    kernel = _kernels.twins_for(cells).interval
    kernel.fill(part, cells, False, None)
    return array("i", [span.lo + guess for guess in kernel.tree(part, cells)])


def _tree_by_table(model: Model, span: Span) -> Guesses:
    passing = model.passing[span.lo : span.hi]
    failing = passing if model.has_one_price else model.failing[span.lo : span.hi]
    part = model.replace(passing=passing, failing=failing, weights=Constant(1, span.size))
    chooser = interval.solve(part, Limits(memory=NO_LIMIT), Meter(None))
    return array("i", [span.lo + guess for guess in chooser.guesses(part, Span(0, span.size))])


def _kernel(pricing: Pricing) -> Any:
    return _kernels.twins_for(pricing.passing).topdown


def _pricing(model: Model) -> Pricing:
    return model.pricing(_typecode(model))


def _typecode(model: Model) -> str | None:
    """With room for a budget, and a stride as large."""
    return model.typecode(2 * model.dearest * (model.n.bit_length() + 2))
