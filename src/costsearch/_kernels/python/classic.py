"""The classic game, where guess g costs g, with no table. docs/methods/classic.md proves each step.

Ranges here are numbers first..top, both included, with 0 <= first <= top <= 10^17.
"""

from costsearch._kernels._buffers import Guesses, Numbers, Report

_MOST_LEVELS = 56


def _tabulate_discounts() -> list[list[int]]:
    """[levels][turns]: the most that a path to a deep leaf can still save, after `turns` right turns."""
    table = [[0] * (_MOST_LEVELS + 2)]
    for levels in range(1, _MOST_LEVELS + 1):
        half = 1 << (levels - 1)
        below = table[-1]
        table.append(
            [
                max((levels + turns) * half - 1 + below[turns], 1 + 2 * turns * half + below[turns + 1])
                for turns in range(len(below) - 1)
            ]
        )
    return table


_MOST_DISCOUNT = _tabulate_discounts()


def _depth(first: int, top: int) -> int:
    """The most wrong guesses that binary search makes. No strategy always makes fewer."""
    return (top - first + 1).bit_length() - 1


def _perfect_cost(top: int, levels: int) -> int:
    """The cost of the perfect tree on the 2^levels - 1 numbers that end at `top`."""
    return (levels - 1) * top - ((1 << levels) - 1 - levels)


def _perfect_levels(top: int, budget: int) -> int:
    """The levels of the tallest perfect tree that fits in 1..top and within `budget`."""
    levels = min(budget // top + 2, (top + 1).bit_length() - 1)
    return levels - 1 if _perfect_cost(top, levels) > budget else levels


def _is_shallow(top: int, budget: int, levels: int) -> bool:
    """Whether no path can afford levels + 1 wrong guesses."""
    return (levels + 1) * (top - (2 << levels) + 1) > budget


def _extra_leaves(levels: int, turns: int, need: int) -> int:
    """The most leaves under a perfect tree, filled from the left, whose last one saves at least `need`."""
    most = _MOST_DISCOUNT
    if most[levels][turns] < need:
        return 0
    leaves = 0
    while levels > turns:  # from then on, right is the better turn anyway
        half = 1 << (levels - 1)
        right = 1 + 2 * turns * half
        if right + most[levels - 1][turns + 1] >= need:
            need -= right
            leaves += half
            turns += 1
        else:
            need -= (levels + turns) * half - 1
        levels -= 1
    return leaves + (1 << levels)


def _reach(floor: int, top: int, budget: int) -> int:
    """The least first >= floor such that first..top can be won within `budget`."""
    while top > floor and budget < _depth(floor, top) * top:  # or else binary search would do
        if budget < top - 1:
            return top
        levels = _perfect_levels(top, budget)
        first = top + 2 - (1 << levels)
        if first <= floor:
            break
        if _is_shallow(top, budget, levels):
            return max(floor, first - _extra_leaves(levels, 0, levels * top - budget))
        guess = _least_guess(_safe_start(floor, top, budget), top, budget)
        top = guess - 1
        budget = budget - guess
    return floor


def _safe_start(floor: int, top: int, budget: int) -> int:
    """No guess below this one is needed, at this budget or any larger one."""
    rounds = budget // top
    return max(floor, min(top - 1, top + 1 - 2 * top // rounds)) if rounds else floor


def _least_guess(guess: int, top: int, budget: int) -> int:
    """The least guess, from this one on, whose higher side fits in what is left of budget >= top - 1."""
    while True:
        levels = _perfect_levels(top, budget - guess)
        jump = top + 1 - (1 << levels)
        if jump <= guess:
            return guess
        if _is_shallow(top, budget - guess, levels):
            # The guess is one more right turn above its higher side, so one descent finds both.
            jump -= _extra_leaves(levels, 1, (levels + 1) * top - 1 - budget)
            if jump >= guess and jump + _perfect_cost(top, levels) <= budget:
                return jump
            if jump > guess:
                guess = jump
                continue
        jump = _reach(guess + 1, top, budget - guess) - 1
        if jump == guess:
            return guess
        guess = jump


def worst_cost(first: int, top: int) -> int:
    """The least budget that wins first..top."""
    too_little = _depth(first, top) * first - 1
    enough = _depth(first, top) * top
    while enough - too_little > 1:
        budget = (too_little + enough) // 2
        if _reach(first, top, budget) == first:
            enough = budget
        else:
            too_little = budget
    return enough


def first_guess(first: int, top: int) -> int:
    """A guess that wins first..top within its least budget."""
    budget = worst_cost(first, top)
    return first if first == top else _least_guess(_safe_start(first, top, budget), top, budget)


def fill_amounts(amounts: Numbers, report: Report) -> None:
    """Sets amounts[top], which starts as 0, to the cost of 1..top. Each lower side is a look-up."""
    n = len(amounts) - 1
    for top in range(2, n + 1):
        too_little = max(amounts[top - 1] - 1, top - 2)
        enough = top - 1 + amounts[top - 2]
        budget = 2 * amounts[top - 1] - amounts[top - 2]  # the last step, repeated
        stride = 1
        start = _safe_start(1, top, too_little + 1)
        while enough - too_little > 1:
            if not too_little < budget < enough:
                budget = (too_little + enough) // 2
            guess = _least_guess(start, top, budget)
            lower_side = guess + amounts[guess - 1]
            if lower_side <= budget:  # a smaller budget affords no earlier guess
                too_little = max(too_little, lower_side - 1)
                enough = budget
                start = guess
                budget -= stride
            else:
                too_little = budget
                enough = min(enough, lower_side)
                budget += stride
            stride *= 2
        amounts[top] = enough
        if report and top % 1024 == 0:
            report(top / n)


def tree(first: int, lo: int, hi: int) -> Guesses:
    """The tree for positions [lo, hi), where position 0 is the number `first`."""
    from costsearch._kernels.python._trees import grow  # here, so that one answer need not load it

    return grow(lo, hi, lambda lo, hi: first_guess(first + lo, first + hi - 1) - first)
