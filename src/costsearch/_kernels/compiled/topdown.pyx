"""The least worst cost, from the top down, for smooth integer prices. docs/methods/topdown.md has the proof.

It narrows the budget, and decides each one by flat bounds, sweeps, and branch and bound, in the three .pxd
files of those names. The Python twin is the readable statement: it takes the same steps, and counts them
alike. Here its recursion is on explicit stacks. The caller promises that no sum passes 62 bits.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from costsearch._kernels.compiled.support cimport (
    Growth, highest_bit, needs_guess, new_growth, new_pulse, nth_from_middle, place,
)
from costsearch._kernels.compiled.topdown_branch cimport Brancher, begin, decide, free_brancher
from costsearch._kernels.compiled.topdown_extremes cimport GROUP, Extremes, Prices, fill_tree
from costsearch._kernels.compiled.topdown_flat cimport (
    WIDEST, NodeCounts, Rules, count_nodes, last_price,
)
from costsearch._kernels.compiled.topdown_work cimport Work

from costsearch._kernels._buffers import new_tree

cdef enum:
    MOST_SHORT = 64
    STRIDE_GROWTH = 4

cdef NodeCounts node_counts  # written once at import and never again
count_nodes(&node_counts)


cdef int64_t least_budget(Brancher *brancher, int64_t hint) except -1 nogil:
    cdef int64_t dearest = max(brancher.extremes.most_passing, brancher.extremes.most_failing)
    cdef int64_t ceiling = dearest * (highest_bit(brancher.hi - brancher.lo) + 1)
    cdef int64_t least = 0
    cdef int64_t most = decide(brancher, min(hint, ceiling))
    cdef int64_t stride = 1 if hint <= ceiling else most
    cdef int64_t budget, answer
    cdef int halvings = highest_bit(most + 1) + 1
    while least < most:
        budget = max(most - stride, least + (most - least) // 2)
        answer = decide(brancher, budget)
        if answer > budget:
            least = answer
        else:
            most = answer
        stride = min(stride, most // STRIDE_GROWTH + 1) * STRIDE_GROWTH
        brancher.work.fraction_done = 1 - (highest_bit(most - least + 1) + 1.0) / halvings
    return most


cdef struct ShortTable:
    # What each guess and one of its sides cost, laid out so that a range reads both in order.
    int64_t with_lower[MOST_SHORT + 1][MOST_SHORT]  # by [lo][guess]
    int64_t with_higher[MOST_SHORT + 1][MOST_SHORT]  # by [hi][guess]


cdef inline int64_t least_cost(const ShortTable *table, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef int64_t least = INT64_MAX
    cdef Py_ssize_t guess
    for guess in range(lo, hi):
        least = min(least, max(table.with_lower[lo][guess], table.with_higher[hi][guess]))
    return least


cdef int64_t fill_short(ShortTable *table, const Rules *rules, const int64_t *passing, const int64_t *failing,
                        Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t lo, hi
    cdef int64_t cost = 0
    for lo in range(width - 1, -1, -1):
        table.with_lower[lo][lo] = last_price(rules, passing[lo], failing[lo])
        table.with_higher[lo + 1][lo] = table.with_lower[lo][lo]
        for hi in range(lo + 1, width + 1):
            cost = least_cost(table, lo, hi)
            if hi < width:
                table.with_lower[lo][hi] = max(failing[hi] + cost, table.with_lower[hi][hi])
            if lo > 0:
                table.with_higher[hi][lo - 1] = passing[lo - 1] + cost
    return cost


cdef Py_ssize_t best_guess(const ShortTable *table, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef int64_t cost = least_cost(table, lo, hi)
    cdef Py_ssize_t rank, guess = lo
    for rank in range(hi - lo):
        guess = nth_from_middle(lo, hi, rank)
        if max(table.with_lower[lo][guess], table.with_higher[hi][guess]) == cost:
            break
    return guess


cdef class Solver:
    cdef const int64_t[::1] passing
    cdef const int64_t[::1] failing
    cdef Prices prices
    cdef Rules rules

    def __cinit__(self, pricing):
        self.passing = pricing.passing
        self.failing = pricing.failing
        if self.passing.shape[0] >= WIDEST:
            raise ValueError("too many candidates for the top-down kernel")
        self.rules = Rules(not pricing.free_hit, pricing.open_ended, &node_counts)
        cdef Py_ssize_t groups = self.passing.shape[0] // GROUP
        cdef Extremes *tree = <Extremes *>malloc((2 * groups + 1) * sizeof(Extremes))
        if not tree:
            raise MemoryError
        self.prices = Prices(&self.passing[0], &self.failing[0], groups, tree)
        with nogil:
            fill_tree(&self.prices)

    def __dealloc__(self):
        free(self.prices.tree)

    def best(self, Py_ssize_t lo, Py_ssize_t hi, hint, allowance, report):
        cdef int64_t most_steps = allowance[0]
        cdef Work work = Work(most_steps, allowance[1], 0.0, new_pulse(report))
        cdef int64_t known_to_win = INT64_MAX if hint is None else hint
        cdef int64_t cost
        cdef Brancher brancher
        memset(&brancher, 0, sizeof(brancher))
        try:
            with nogil:
                begin(&brancher, &self.prices, self.rules, lo, hi, &work)
                cost = least_budget(&brancher, known_to_win)
        finally:
            free_brancher(&brancher)
        return cost, brancher.guess, most_steps - work.steps_left

    def short_tree(self, Py_ssize_t lo, Py_ssize_t hi):
        if not 0 < hi - lo <= MOST_SHORT:
            raise ValueError(f"a short range has 1 to {MOST_SHORT} candidates")
        tree = new_tree(hi - lo)
        cdef int32_t[::1] guesses = tree
        cdef Growth growth = new_growth(&guesses[0], lo, hi)
        cdef int64_t cost
        cdef ShortTable *table = <ShortTable *>malloc(sizeof(ShortTable))  # too large for a small stack
        if not table:
            raise MemoryError
        cost = fill_short(table, &self.rules, &self.passing[lo], &self.failing[lo], hi - lo)
        while needs_guess(&growth):
            place(&growth, lo + best_guess(table, growth.lo - lo, growth.hi - lo))
        free(table)
        return cost, tree
