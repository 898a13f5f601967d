"""The least worst cost, from the top down, for smooth integer prices. docs/methods/topdown.md has the proof.

It narrows the budget, and asks of each whether it wins. `_topdown_flat` settles the easy ranges,
`_topdown_sweeps` those whose prices are in order, and `_topdown_branch` cuts the others into such ranges.
"""

from array import array
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from costsearch._kernels._buffers import Guesses, Report
from costsearch._kernels.pricing import Pricing
from costsearch._kernels.python._topdown_branch import Brancher
from costsearch._kernels.python._work import Work, run

_STRIDE_GROWTH = 4


class _Part(NamedTuple):
    """Of a tree that is being listed."""

    span: range
    budget: int
    node: int | None


def best(  # noqa: PLR0913 - a kernel takes flat arguments
    pricing: Pricing,
    corners: Sequence[int],
    span: range,
    hint: int | None,
    allowance: tuple[int, int],
    report: Report,
) -> tuple[int, int, int]:
    """The least cost of a range, a first guess that has it, and the steps taken.

    `corners` are the positions where either price turns, in order. `hint` is a budget that is known to win.
    `allowance` is the most steps and the most records: past them it raises OutOfSteps or OverMemoryLimit.
    """
    work = Work(*allowance, report)
    brancher = Brancher(pricing, corners, work)
    cost = _least_budget(brancher, span, hint, work)
    return cost, brancher.choose(span, cost, None).guess, work.steps


def side_tree(
    pricing: Pricing, corners: Sequence[int], span: range, hint: int | None, is_lower: bool
) -> Guesses:
    """Takes the steps of `best` again, and lists one side of the tree that proved its cost."""
    work = Work(inf, inf, None)
    brancher = Brancher(pricing, corners, work)
    higher, lower = _sides(pricing, brancher, _Part(span, _least_budget(brancher, span, hint, work), None))
    guesses = array("i")
    waiting = [lower if is_lower else higher]
    while waiting:
        part = waiting.pop()
        if part.span:
            higher, lower = _sides(pricing, brancher, part)
            guesses.append(lower.span.stop)
            waiting += [higher, lower]
    return guesses


def _sides(pricing: Pricing, brancher: Brancher, part: _Part) -> tuple[_Part, _Part]:
    """The higher and the lower side of its first guess."""
    choice = brancher.choose(*part)
    guess = choice.guess
    higher = _Part(range(guess + 1, part.span.stop), part.budget - pricing.passing[guess], choice.higher)
    lower = _Part(range(part.span.start, guess), part.budget - pricing.failing[guess], choice.lower)
    return higher, lower


def _least_budget(brancher: Brancher, span: range, hint: int | None, work: Work) -> int:
    extremes = brancher.extremes(span)
    ceiling = max(extremes.most_passing, extremes.most_failing) * len(span).bit_length()
    least = 0
    if hint is None or hint > ceiling:
        most = run(brancher.ask(span, extremes, ceiling))
        stride = most
    else:  # a hint is seldom far out, so the first budgets are just below it
        most = run(brancher.ask(span, extremes, hint))
        stride = 1

    halvings = (most + 1).bit_length()
    while least < most:
        budget = max(most - stride, (least + most) // 2)
        answer = run(brancher.ask(span, extremes, budget))
        if answer > budget:
            least = answer
        else:
            most = answer
        stride = min(stride, most // _STRIDE_GROWTH + 1) * _STRIDE_GROWTH
        work.fraction_done = 1 - (most - least + 1).bit_length() / halvings
    return most
