"""The figures of a given tree, each in O(n) time and memory, and with no recursion.

Read backwards, a preorder gives each guess just after its sides. The finished subtrees wait on a stack, with
the leftmost range on top, and a guess's sides are those whose ranges touch it. At the end only the root is
left.

The caller promises a true preorder of positions in the buffers, and prices whose type holds any path's sum.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.pricing cimport WeightedPricing, lower_charge, read_weighted_pricing
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, new_growth, new_pulse, nth_from_middle, place,
)

from costsearch._kernels._buffers import new_tree, typecode_of, zeros

ctypedef fused cost_t:
    int64_t
    double

cdef enum:
    EMPTY = 0  # the slot of an empty side, whose figures stay 0
    ROOT = 1  # the bottom of the stack
    WORK_PER_GUESS = 10  # see `beat`


cdef struct Range:
    int32_t lo
    int32_t hi


cdef struct Stack:
    # The finished subtrees. Each kernel keeps their figures in a buffer of its own, by the same slots.
    Range *ranges
    Py_ssize_t top  # the slot where the newest guess's figure goes
    Py_ssize_t lower  # the slots that held that guess's sides
    Py_ssize_t higher


cdef inline Stack new_stack(int32_t[::1] room) noexcept:
    return Stack(<Range *>&room[0], EMPTY, EMPTY, EMPTY)


cdef room_for_ranges(Py_ssize_t count):
    return zeros("i", 2 * (count + 1))


cdef inline void push_guess(Stack *stack, int32_t guess) noexcept nogil:
    # Pops the sides of `guess`, and pushes the range that they and it make up.
    cdef Range whole = Range(guess, guess + 1)
    stack.lower = EMPTY
    stack.higher = EMPTY
    if stack.top != EMPTY and stack.ranges[stack.top].hi == whole.lo:
        stack.lower = stack.top
        whole.lo = stack.ranges[stack.top].lo
        stack.top -= 1
    if stack.top != EMPTY and stack.ranges[stack.top].lo == whole.hi:
        stack.higher = stack.top
        whole.hi = stack.ranges[stack.top].hi
        stack.top -= 1
    stack.top += 1
    stack.ranges[stack.top] = whole


def height(const int32_t[::1] guesses not None):
    cdef Py_ssize_t count = guesses.shape[0]
    cdef Py_ssize_t index
    cdef int32_t[::1] heights = zeros("i", count + 2)
    room = room_for_ranges(count)
    cdef Stack stack = new_stack(room)
    with nogil:
        for index in range(count - 1, -1, -1):
            push_guess(&stack, guesses[index])
            heights[stack.top] = 1 + max(heights[stack.lower], heights[stack.higher])
    return heights[ROOT]


cdef dearest_path(const int32_t[::1] guesses, const cost_t[::1] passing, const cost_t[::1] failing,
                  bint free_hit, bint open_ended):
    cdef Py_ssize_t count = guesses.shape[0]
    cdef Py_ssize_t index
    cdef int32_t guess
    cdef cost_t if_lower, if_higher
    cdef cost_t[::1] costs = zeros(typecode_of(passing.base), count + 2)
    room = room_for_ranges(count)
    cdef Stack stack = new_stack(room)
    with nogil:
        for index in range(count - 1, -1, -1):
            guess = guesses[index]
            push_guess(&stack, guess)
            if_lower = 0
            if_higher = 0
            if open_ended or stack.lower != EMPTY:
                if_lower = failing[guess] + costs[stack.lower]
            if not free_hit or stack.higher != EMPTY:  # a paid hit costs what an empty higher side would
                if_higher = passing[guess] + costs[stack.higher]
            costs[stack.top] = max(if_lower, if_higher)
    return costs[ROOT]


def worst_cost(guesses not None, pricing):
    passing, failing, free_hit, open_ended = pricing
    if typecode_of(passing) == "q":
        return dearest_path[int64_t](guesses, passing, failing, free_hit, open_ended)
    return dearest_path[double](guesses, passing, failing, free_hit, open_ended)


def expected_cost(const int32_t[::1] guesses not None, pricing):
    cdef WeightedPricing given = read_weighted_pricing(pricing)
    cdef Py_ssize_t count = guesses.shape[0]
    cdef Py_ssize_t index
    cdef int32_t guess
    cdef double[::1] totals = zeros("d", count + 2)  # each subtree's weight
    cdef double[::1] costs = zeros("d", count + 2)  # and its mean cost times that weight
    cdef double below, above, charge, total
    room = room_for_ranges(count)
    cdef Stack stack = new_stack(room)
    with nogil:
        for index in range(count - 1, -1, -1):
            guess = guesses[index]
            push_guess(&stack, guess)
            if given.open_ended:  # an empty side still has one outcome
                below = given.weights[guess] if stack.lower == EMPTY else totals[stack.lower]
                above = given.weights[guess + 1] if stack.higher == EMPTY else totals[stack.higher]
                charge = given.failing[guess] * below
                total = below + above
            else:
                below = totals[stack.lower]
                above = totals[stack.higher]
                charge = lower_charge(&given, guess, below)
                total = below + given.weights[guess] + above
            costs[stack.top] = (
                (costs[stack.lower] + charge) + (costs[stack.higher] + given.passing[guess] * above)
            )
            totals[stack.top] = total
    return costs[ROOT] / totals[ROOT]


def midpoint_tree(int32_t lo, int32_t hi):
    cdef Pulse pulse = new_pulse(None)
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], lo, hi)
    with nogil:
        for _ in range(growth.count):  # a single candidate is its own middle
            place(&growth, nth_from_middle(growth.lo, growth.hi, 0))
            beat(&pulse, WORK_PER_GUESS, 0.0)
    return guesses
