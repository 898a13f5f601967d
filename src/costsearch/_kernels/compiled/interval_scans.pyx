"""Fills the table of interval.pyx for any prices, in O(n^3) time at worst and near O(n^2) for irregular ones.

With any prices, L and H may cross many times. But a range costs no less than the two just inside it:

    F(lo, hi) >= floor = max(F(lo + 1, hi), F(lo, hi - 1))

One of their guesses usually achieves that. If neither does, the guesses that could beat the better of them
are a run: F(k + 1, hi) rules out those too far left, and F(lo, k) those too far right, even at the lowest
price in the range. cells.pxd says why nothing overflows.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.cells cimport check_sizes, cost_t
from costsearch._kernels.compiled.support cimport Pulse, beat, new_pulse, prefetch, row_start

from costsearch._kernels._buffers import typecode_of, zeros

cdef enum:
    ROWS_AHEAD = 4  # how far to prefetch
    WORK_PER_CELL = 10  # see `beat`
    WORK_PER_GUESS = 2


def fill(pricing, cells not None, report):
    check_sizes(pricing, cells)
    if typecode_of(cells) == "i":
        fill_table[int32_t](pricing, cells, report)
    elif typecode_of(cells) == "q":
        fill_table[int64_t](pricing, cells, report)
    else:
        fill_table[double](pricing, cells, report)


cdef fill_table(pricing, cost_t[::1] cells, report):
    # Columns go from left to right, and each is filled from the diagonal up.
    cdef const cost_t[::1] passing = pricing.passing
    cdef const cost_t[::1] failing = pricing.failing
    cdef bint free_hit = pricing.free_hit
    cdef bint open_ended = pricing.open_ended
    cdef Py_ssize_t n = passing.shape[0]
    cdef int32_t[::1] row_guesses = zeros("i", n)  # for each row, a best guess of its last finished cell
    cdef cost_t[::1] column = zeros(typecode_of(cells.base), n + 1)  # F(k, hi), side by side for the cache
    cdef cost_t[::1] least_failing = zeros(typecode_of(cells.base), n)  # min(failing[k:hi])
    cdef cost_t least_passing  # min(passing[lo:hi])
    cdef cost_t best, cost, floor
    cdef cost_t *row
    cdef Py_ssize_t lo, hi, k, guess, first, work
    cdef Pulse pulse = new_pulse(report)
    with nogil:
        for hi in range(1, n + 1):
            # A single candidate.
            guess = hi - 1
            if open_ended:
                best = max(passing[guess], failing[guess])
            else:
                best = 0 if free_hit else passing[guess]
            cells[row_start(n, guess) + hi] = best
            column[guess] = best
            row_guesses[guess] = <int32_t>guess
            least_passing = passing[guess]
            least_failing[guess] = failing[guess]

            for lo in range(hi - 2, -1, -1):
                row = &cells[row_start(n, lo)]
                if lo >= ROWS_AHEAD:
                    prefetch(&cells[row_start(n, lo - ROWS_AHEAD) + hi])
                    prefetch(&cells[row_start(n, lo - ROWS_AHEAD) + guess])
                least_passing = min(least_passing, passing[lo])
                least_failing[lo] = min(least_failing[lo + 1], failing[lo])

                # The guesses of the two ranges just inside this one. `guess` is still that of the one below.
                best = max(failing[guess] + row[guess], passing[guess] + column[guess + 1])
                k = row_guesses[lo]
                cost = max(failing[k] + row[k], passing[k] + column[k + 1])
                if cost < best:
                    best = cost
                    guess = k

                # Everywhere else both answers are charged for. At either end of a game, one may be enough.
                if not open_ended:
                    if passing[lo] + column[lo + 1] < best:
                        best = passing[lo] + column[lo + 1]
                        guess = lo
                    if free_hit and failing[hi - 1] + row[hi - 1] < best:
                        best = failing[hi - 1] + row[hi - 1]
                        guess = hi - 1

                # The run of guesses that could do better.
                work = WORK_PER_CELL
                floor = max(column[lo + 1], row[hi - 1])
                if best > floor:
                    first = guess
                    while first > lo and least_passing + column[first] < best:
                        first -= 1
                    for k in range(first, hi):
                        if least_failing[k] + row[k] >= best:
                            break
                        cost = max(failing[k] + row[k], passing[k] + column[k + 1])
                        if cost < best:
                            best = cost
                            guess = k
                    work += WORK_PER_GUESS * (k - first)

                row[hi] = best
                column[lo] = best
                row_guesses[lo] = <int32_t>guess
                beat(&pulse, work, <double>hi * hi / n / n)
