"""The classic game with no table. The method is stated in the Python twin.

Why 64 bits are enough. The caller promises top <= 10^17 < 2^57 - 1, so a perfect tree has at most 56
levels and no budget passes 56 * 10^17. Every other product is (levels + 1) * top or less, and a discount
is a sum of at most 57 distances below 2^57 = 1.5 * 10^17. All stay under 8.3 * 10^18 < 2^63.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.support cimport Pulse, beat, grow, highest_bit, new_pulse

from costsearch._kernels._buffers import new_tree

cdef int64_t LARGEST = 10 ** 17

cdef enum:
    MOST_LEVELS = 56
    WORK_PER_STEP = 60

# most_discount[levels][turns], written once at import and never again.
cdef int64_t[MOST_LEVELS + 1][MOST_LEVELS + 3] most_discount


cdef void tabulate_discounts() noexcept:
    cdef int64_t levels, turns, half
    for levels in range(1, MOST_LEVELS + 1):
        half = <int64_t>1 << (levels - 1)
        for turns in range(MOST_LEVELS + 2 - levels):
            most_discount[levels][turns] = max(
                (levels + turns) * half - 1 + most_discount[levels - 1][turns],
                1 + 2 * turns * half + most_discount[levels - 1][turns + 1],
            )


tabulate_discounts()


cdef inline int64_t perfect_size(int64_t levels) noexcept nogil:
    return (<int64_t>1 << levels) - 1


cdef inline int64_t perfect_cost(int64_t top, int64_t levels) noexcept nogil:
    return (levels - 1) * top - (perfect_size(levels) - levels)


cdef inline int64_t perfect_levels(int64_t top, int64_t budget) noexcept nogil:
    cdef int64_t levels = min(budget // top + 2, <int64_t>highest_bit(top + 1))
    return levels - (perfect_cost(top, levels) > budget)


cdef inline bint is_shallow(int64_t top, int64_t budget, int64_t levels) noexcept nogil:
    return (levels + 1) * (top - perfect_size(levels + 1)) > budget


cdef inline int64_t extra_leaves(int64_t levels, int64_t turns, int64_t need) noexcept nogil:
    if most_discount[levels][turns] < need:
        return 0
    cdef int64_t leaves = 1, half, right, go_right
    while levels:
        levels -= 1
        half = <int64_t>1 << levels
        right = 1 + 2 * turns * half
        go_right = -<int64_t>(right + most_discount[levels][turns + 1] >= need)  # a mask: no branch to miss
        need -= (right & go_right) | (((levels + 1 + turns) * half - 1) & ~go_right)
        leaves += half & go_right
        turns -= go_right
    return leaves


cdef int64_t reach(int64_t floor, int64_t top, int64_t budget, Pulse *pulse) noexcept nogil:
    cdef int64_t levels, first, guess
    while top > floor:
        if budget < top - 1:
            return top
        levels = perfect_levels(top, budget)
        first = top + 1 - perfect_size(levels)
        if first <= floor:
            break
        if is_shallow(top, budget, levels):
            return max(floor, first - extra_leaves(levels, 0, levels * top - budget))
        guess = least_guess(floor, top, budget, pulse)
        top = guess - 1
        budget -= guess
    return floor


cdef int64_t least_guess(int64_t floor, int64_t top, int64_t budget, Pulse *pulse) noexcept nogil:
    cdef int64_t guess = floor, levels, jump, rounds = budget // top
    if rounds:
        guess = max(floor, min(top - 1, top + 1 - 2 * top // rounds))
    while True:
        pulse.work += WORK_PER_STEP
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
        jump = reach(guess + 1, top, budget - guess, pulse) - 1
        if jump == guess:
            return guess
        guess = jump


cdef int64_t least_budget(int64_t first, int64_t top, int64_t enough, Pulse *pulse) except -1 nogil:
    cdef int64_t guesses = highest_bit(top - first + 1)
    cdef int64_t too_little = guesses * first - 1, stride = 1, budget
    if not 0 <= enough < guesses * top:
        enough = stride = guesses * top
    while enough - too_little > 1:
        budget = enough - min(stride, (enough - too_little) // 2)
        if reach(first, top, budget, pulse) == first:
            enough = budget
            if stride < enough // 8:
                stride *= 8
        else:
            too_little = budget
        beat(pulse, WORK_PER_STEP, 0.0)
    return enough


cdef int check_range(int64_t first, int64_t top) except -1:
    if not 0 <= first <= top <= LARGEST:
        raise ValueError("the range is outside 0..10**17")
    return 0


def worst_cost(int64_t first, int64_t top, int64_t enough):
    check_range(first, top)
    cdef Pulse pulse = new_pulse(None)
    with nogil:
        enough = least_budget(first, top, enough, &pulse)
    return enough


def first_guess(int64_t first, int64_t top, int64_t budget):
    check_range(first, top)
    cdef Pulse pulse = new_pulse(None)
    return first if first == top else least_guess(first, top, budget, &pulse)


def fill_amounts(int64_t[::1] amounts not None, report):
    cdef Py_ssize_t top, n = amounts.shape[0] - 1
    cdef Pulse pulse = new_pulse(report)
    cdef int64_t too_little, enough, budget, stride, guess, lower_side
    with nogil:
        for top in range(2, n + 1):
            too_little = max(amounts[top - 1] - 1, top - 2)
            enough = top - 1 + amounts[top - 2]
            budget = 2 * amounts[top - 1] - amounts[top - 2]
            stride = 1
            while enough - too_little > 1:
                if not too_little < budget < enough:
                    budget = too_little + (enough - too_little) // 2
                guess = least_guess(1, top, budget, &pulse)
                lower_side = guess + amounts[guess - 1]
                if lower_side <= budget:
                    enough = budget
                    budget -= stride
                else:
                    too_little = budget
                    enough = min(enough, lower_side)
                    budget += stride
                stride *= 2
            amounts[top] = enough
            beat(&pulse, 0, <double>top / n)


cdef struct Walk:
    int64_t first
    Pulse pulse


cdef Py_ssize_t choose(void *context, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Walk *walk = <Walk *>context
    cdef int64_t first = walk.first + lo, top = walk.first + hi - 1
    return least_guess(first, top, least_budget(first, top, -1, &walk.pulse), &walk.pulse) - walk.first


def tree(int64_t first, int32_t lo, int32_t hi):
    check_range(first + lo, first + hi - 1)
    cdef Walk walk = Walk(first, new_pulse(None))
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    with nogil:
        grow(&slots[0], lo, hi, choose, &walk)
    return guesses
