"""Reads the optimal tree from a table of least worst costs, in O(n^2) time at worst.

    F(lo, hi) = min over lo <= k < hi of max(L(k), H(k))
    L(k) = failing[k] + F(lo, k)
    H(k) = passing[k] + F(k + 1, hi)

An empty range costs 0. In a game L(lo) is 0, since that answer cannot be given, and with a free hit so is
H(hi - 1). interval_queues.pyx or interval_scans.pyx fills the table, and cells.pxd says why nothing
overflows. docs/methods/interval.md explains the method.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.cells cimport check_sizes, cost_t
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, needs_guess, new_growth, new_pulse, nth_from_middle, place, row_start,
)

from costsearch._kernels._buffers import new_tree, typecode_of

cdef enum:
    WORK_PER_GUESS = 5  # see `beat`


def tree(pricing, cells not None):
    check_sizes(pricing, cells)
    if typecode_of(cells) == "i":
        return read_tree[int32_t](pricing, cells)
    if typecode_of(cells) == "q":
        return read_tree[int64_t](pricing, cells)
    return read_tree[double](pricing, cells)


cdef read_tree(pricing, const cost_t[::1] cells):
    # A range's guess is the one nearest its middle with max(L(k), H(k)) <= F(lo, hi).
    cdef const cost_t[::1] passing = pricing.passing
    cdef const cost_t[::1] failing = pricing.failing
    cdef bint free_hit = pricing.free_hit
    cdef bint open_ended = pricing.open_ended
    cdef Py_ssize_t n = passing.shape[0]
    cdef Py_ssize_t k = 0
    cdef Py_ssize_t lo, hi, rank
    cdef const cost_t *row
    guesses = new_tree(n)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], 0, n)
    cdef Pulse pulse = new_pulse(None)
    with nogil:
        while needs_guess(&growth):
            lo = growth.lo
            hi = growth.hi
            row = &cells[row_start(n, lo)]
            for rank in range(hi - lo):
                k = nth_from_middle(lo, hi, rank)
                if failing[k] + row[k] > row[hi] and (open_ended or k > lo):
                    continue
                if passing[k] + cells[row_start(n, k + 1) + hi] <= row[hi] or (free_hit and k == hi - 1):
                    break
            place(&growth, k)
            beat(&pulse, WORK_PER_GUESS * (hi - lo), 1.0)
    return guesses
