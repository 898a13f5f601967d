"""The classic game, where guess g costs g, with no table. docs/methods/classic.md proves each step.

Ranges here are numbers first..top, both included. The least budget is found by bisection on `reach`, the
least first such that first..top can be won within a budget. With g the least guess whose higher side fits:

    reach(top, budget) = reach(g - 1, budget - g),  where  reach(top, budget - g) <= g + 1

Shallow budgets have a closed form, a perfect tree with extra leaves on its left, which ends the recursion.
Only `fill_amounts` and `tree` take memory, and only for their results.

Why 64 bits are enough. The caller promises top <= 10^17 < 2^57 - 1, so a perfect tree has at most 56
levels and no budget passes 56 * 10^17. Every other product is (levels + 1) * top or less, and a discount
is a sum of at most 57 distances below 2^57 = 1.5 * 10^17. All stay under 8.3 * 10^18 < 2^63.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, highest_bit, needs_guess, new_growth, new_pulse, place,
)

from costsearch._kernels._buffers import new_tree

cdef int64_t LARGEST = 10 ** 17

cdef enum:
    MOST_LEVELS = 56
    WORK_PER_NUMBER = 150

# By [levels][turns], written once at import and never again. most_discount is the most that a path to a deep
# leaf can still save after so many right turns, and right_loss is how much of that turning right gives up.
cdef int64_t[MOST_LEVELS + 1][MOST_LEVELS + 3] most_discount, right_loss


cdef void tabulate_discounts() noexcept:
    cdef int64_t levels, turns, half, left, right
    for levels in range(1, MOST_LEVELS + 1):
        half = <int64_t>1 << (levels - 1)
        for turns in range(MOST_LEVELS + 2 - levels):
            left = (levels + turns) * half - 1 + most_discount[levels - 1][turns]
            right = 1 + 2 * turns * half + most_discount[levels - 1][turns + 1]
            most_discount[levels][turns] = max(left, right)
            right_loss[levels][turns] = max(left, right) - right


tabulate_discounts()


cdef inline int64_t perfect_size(int64_t levels) noexcept nogil:
    return (<int64_t>1 << levels) - 1


cdef inline int64_t perfect_cost(int64_t top, int64_t levels) noexcept nogil:
    # Of the perfect tree on the 2^levels - 1 numbers that end at `top`.
    return (levels - 1) * top - (perfect_size(levels) - levels)


cdef inline int64_t perfect_levels(int64_t top, int64_t budget) noexcept nogil:
    # Of the tallest perfect tree that fits in 1..top and within `budget`.
    cdef int64_t levels = min(budget // top + 2, <int64_t>highest_bit(top + 1))
    return levels - 1 if perfect_cost(top, levels) > budget else levels


cdef inline bint is_shallow(int64_t top, int64_t budget, int64_t levels) noexcept nogil:
    # Whether no path can afford levels + 1 wrong guesses.
    return (levels + 1) * (top - perfect_size(levels + 1)) > budget


cdef inline int64_t extra_leaves(int64_t levels, int64_t turns, int64_t need) noexcept nogil:
    # The most leaves under a perfect tree, filled from the left, whose last one saves at least `need`. It
    # descends to that leaf, turning right whenever the slack allows, in O(levels).
    cdef int64_t slack = most_discount[levels][turns] - need
    if slack < 0:
        return 0
    # Both next losses are loaded before this turn is known, and the turn is a mask: no branch to miss.
    cdef int64_t path = 0
    cdef int64_t loss = right_loss[levels][turns]
    cdef int64_t left_next, right_next, go_left
    while levels > turns:
        levels -= 1
        left_next = right_loss[levels][turns]
        right_next = right_loss[levels][turns + 1]
        go_left = -<int64_t>(slack < loss)
        slack -= loss & ~go_left
        loss = right_next ^ ((left_next ^ right_next) & go_left)
        path = 2 * path + 1 + go_left
        turns += 1 + go_left
    return (path + 1) << levels


cdef int64_t reach(int64_t floor, int64_t top, int64_t budget) noexcept nogil:
    # The least first >= floor such that first..top can be won within `budget`. The loop ends early once
    # binary search would do.
    cdef int64_t levels, first, guess
    while top > floor and budget < highest_bit(top - floor + 1) * top:
        if budget < top - 1:
            return top
        levels = perfect_levels(top, budget)
        first = top + 1 - perfect_size(levels)
        if first <= floor:
            break
        if is_shallow(top, budget, levels):
            return max(floor, first - extra_leaves(levels, 0, levels * top - budget))
        guess = least_guess(safe_start(floor, top, budget), top, budget)
        top = guess - 1
        budget -= guess
    return floor


cdef inline int64_t safe_start(int64_t floor, int64_t top, int64_t budget) noexcept nogil:
    # No guess below this one is needed, at this budget or any larger one.
    cdef int64_t rounds = budget // top
    return max(floor, min(top - 1, top + 1 - 2 * top // rounds)) if rounds else floor


cdef int64_t least_guess(int64_t guess, int64_t top, int64_t budget) noexcept nogil:
    # The least guess, from this one on, whose higher side fits in what is left of budget >= top - 1. A larger
    # guess leaves less, so every guess that a jump passes over fails too.
    cdef int64_t levels, jump
    while True:
        levels = perfect_levels(top, budget - guess)
        jump = top - perfect_size(levels)
        if jump <= guess:
            return guess
        if is_shallow(top, budget - guess, levels):
            jump -= extra_leaves(levels, 1, (levels + 1) * top - 1 - budget)
            if jump >= guess and jump + perfect_cost(top, levels) <= budget:
                return jump
            if jump > guess:
                guess = jump
                continue
        jump = reach(guess + 1, top, budget - guess) - 1
        if jump == guess:
            return guess
        guess = jump


cdef int64_t least_budget(int64_t first, int64_t top) noexcept nogil:
    # Invariant: too_little < the answer <= enough. No strategy always makes fewer wrong guesses than binary
    # search, and each costs from first to top.
    cdef int64_t guesses = highest_bit(top - first + 1)
    cdef int64_t too_little = guesses * first - 1
    cdef int64_t enough = guesses * top
    cdef int64_t budget
    while enough - too_little > 1:
        budget = too_little + (enough - too_little) // 2
        if reach(first, top, budget) == first:
            enough = budget
        else:
            too_little = budget
    return enough


cdef int64_t best_guess(int64_t first, int64_t top) noexcept nogil:
    cdef int64_t budget = least_budget(first, top)
    return first if first == top else least_guess(safe_start(first, top, budget), top, budget)


cdef int check_range(int64_t first, int64_t top) except -1:
    if not 0 <= first <= top <= LARGEST:
        raise ValueError("the range is outside 0..10**17")
    return 0


# These two take under a millisecond, so they neither poll nor give up the GIL.

def worst_cost(int64_t first, int64_t top):
    check_range(first, top)
    return least_budget(first, top)


def first_guess(int64_t first, int64_t top):
    check_range(first, top)
    return best_guess(first, top)


def fill_amounts(int64_t[::1] amounts not None, report):
    # Sets amounts[top], which starts as 0, to the cost of 1..top, so each lower side is a look-up. The search
    # gallops from a repeat of the last step, and keeps too_little < amounts[top] <= enough.
    cdef Py_ssize_t n = amounts.shape[0] - 1
    cdef Py_ssize_t top
    cdef Pulse pulse = new_pulse(report)
    cdef int64_t too_little, enough, budget, stride, start, guess, lower_side
    with nogil:
        for top in range(2, n + 1):
            too_little = max(amounts[top - 1] - 1, top - 2)
            enough = top - 1 + amounts[top - 2]
            budget = 2 * amounts[top - 1] - amounts[top - 2]
            stride = 1
            start = safe_start(1, top, too_little + 1)
            while enough - too_little > 1:
                if not too_little < budget < enough:
                    budget = too_little + (enough - too_little) // 2
                guess = least_guess(start, top, budget)
                lower_side = guess + amounts[guess - 1]
                if lower_side <= budget:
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
            beat(&pulse, WORK_PER_NUMBER, <double>top / n)


def tree(int64_t first, int32_t lo, int32_t hi):
    # The tree for positions [lo, hi), where position 0 is the number `first`.
    check_range(first + lo, first + hi - 1)
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], lo, hi)
    cdef Pulse pulse = new_pulse(None)
    with nogil:
        while needs_guess(&growth):
            place(&growth, best_guess(first + growth.lo, first + growth.hi - 1) - first)
            beat(&pulse, WORK_PER_NUMBER, 0.0)
    return guesses
