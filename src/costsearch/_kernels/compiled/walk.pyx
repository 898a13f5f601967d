"""The figures of a given tree. The Python twin says how a preorder is folded.

The caller promises that the prices' type holds the sum of any path.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.odds cimport Odds, read_odds
from costsearch._kernels.compiled.support cimport Pulse, beat, grow, new_pulse, nth_from_middle

from costsearch._kernels._buffers import new_tree, typecode_of, zeros

ctypedef fused cost_t:
    int64_t
    double


cdef struct Fold:
    # The finished subtrees are a stack, and each kernel keeps their figures by slot. Slot 0 is "empty".
    int32_t *ends  # lo and hi of each slot
    Py_ssize_t slot  # the top, where the newest guess's figure goes
    Py_ssize_t lower  # the slots of that guess's sides
    Py_ssize_t higher


cdef inline void step(Fold *fold, int32_t guess) noexcept nogil:
    cdef int32_t lo = guess, hi = guess + 1
    fold.lower = fold.higher = 0
    if fold.slot and fold.ends[2 * fold.slot + 1] == lo:
        fold.lower, lo = fold.slot, fold.ends[2 * fold.slot]
        fold.slot -= 1
    if fold.slot and fold.ends[2 * fold.slot] == hi:
        fold.higher, hi = fold.slot, fold.ends[2 * fold.slot + 1]
        fold.slot -= 1
    fold.slot += 1
    fold.ends[2 * fold.slot], fold.ends[2 * fold.slot + 1] = lo, hi


def height(const int32_t[::1] guesses not None):
    cdef Py_ssize_t index, count = guesses.shape[0]
    cdef int32_t[::1] ends = zeros("i", 2 * count + 2), heights = zeros("i", count + 2)
    cdef Fold fold = Fold(&ends[0], 0, 0, 0)
    with nogil:
        for index in range(count - 1, -1, -1):
            step(&fold, guesses[index])
            heights[fold.slot] = 1 + max(heights[fold.lower], heights[fold.higher])
    return heights[1]


cdef dearest_path(const int32_t[::1] guesses, const cost_t[::1] passing, const cost_t[::1] failing,
                  bint free_hit):
    cdef Py_ssize_t index, count = guesses.shape[0]
    cdef int32_t guess
    cdef int32_t[::1] ends = zeros("i", 2 * count + 2)
    cdef cost_t[::1] costs = zeros(typecode_of(passing.base), count + 2)
    cdef Fold fold = Fold(&ends[0], 0, 0, 0)
    with nogil:
        for index in range(count - 1, -1, -1):
            guess = guesses[index]
            step(&fold, guess)
            if free_hit and not fold.lower and not fold.higher:
                costs[fold.slot] = 0
            else:
                costs[fold.slot] = max(failing[guess] + costs[fold.lower],
                                       passing[guess] + costs[fold.higher])
    return costs[1]


def worst_cost(guesses not None, passing not None, failing not None, bint free_hit):
    if typecode_of(passing) == "q":
        return dearest_path[int64_t](guesses, passing, failing, free_hit)
    return dearest_path[double](guesses, passing, failing, free_hit)


def expected_cost(const int32_t[::1] guesses not None, passing, failing, weights, bint hit_pays,
                  bint open_ended):
    cdef Odds odds = read_odds(passing, failing, weights, hit_pays, open_ended)
    cdef Py_ssize_t index, count = guesses.shape[0]
    cdef int32_t guess
    cdef int32_t[::1] ends = zeros("i", 2 * count + 2)
    cdef double[::1] costs = zeros("d", count + 2), totals = zeros("d", count + 2)
    cdef double below, above, hit, fails
    cdef Fold fold = Fold(&ends[0], 0, 0, 0)
    with nogil:
        for index in range(count - 1, -1, -1):
            guess = guesses[index]
            step(&fold, guess)
            below = odds.weights[guess] if open_ended and not fold.lower else totals[fold.lower]
            above = odds.weights[guess + 1] if open_ended and not fold.higher else totals[fold.higher]
            hit = 0 if open_ended else odds.weights[guess]
            fails = below + hit if hit_pays else below
            costs[fold.slot] = ((costs[fold.lower] + odds.failing[guess] * fails)
                                + (costs[fold.higher] + odds.passing[guess] * above))
            totals[fold.slot] = below + hit + above
    return costs[1] / totals[1]


cdef Py_ssize_t choose_middle(void *pulse, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    beat(<Pulse *>pulse, 10, 0.0)
    return nth_from_middle(lo, hi, 0)


def midpoint_tree(int32_t lo, int32_t hi):
    cdef Pulse pulse = new_pulse(None)
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    with nogil:
        grow(&slots[0], lo, hi, choose_middle, &pulse)
    return guesses
