"""One table of a bisection with a cap on fails, from the table for one fail fewer.

    table(lo, hi) = min over guess of the dearer, or for the expected cost the sum, of
        the lower side:   failing[guess] + after_fail(lo, guess)
        the higher side:  passing[guess] + table(guess + 1, hi)

The Python twin explains each function, and docs/methods/capped.md has the proofs. The caller picks a type
that holds the cost of trying every candidate in turn, plus one more price, and no sum here is larger.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.support cimport Pulse, beat, new_pulse, nth_from_middle, row_start

from costsearch._kernels._buffers import cell_count, typecode_of, zeros

ctypedef fused cost_t:
    int32_t
    int64_t
    double


cdef struct Queue:  # its guesses are `queued[front:back]`, in an array that all the queues share
    int64_t front
    int64_t back
    int64_t front_guess


cdef inline double share_done(Py_ssize_t n, Py_ssize_t lo, int power) noexcept nogil:
    return (<double>(n - lo) / n) ** power


def fill_worst_by_queues(pricing, cost_t[::1] after_fail not None, cost_t[::1] table not None, report):
    cdef const cost_t[::1] price = pricing.passing
    cdef Py_ssize_t n = price.shape[0]
    cdef cost_t[::1] least_lower = zeros(typecode_of(table), n)
    cdef int32_t[::1] queued = zeros("i", cell_count(n))
    cdef int64_t[::1] queue_ends = zeros("q", 3 * (n + 1))
    # The higher sides of the guesses at the two ends of each queue, so that most cells read no queue.
    cdef cost_t[::1] front_costs = zeros(typecode_of(table), n + 1)
    cdef cost_t[::1] back_costs = zeros(typecode_of(table), n + 1)
    cdef Queue *queues = <Queue *>&queue_ends[0]
    cdef Queue *queue
    cdef Py_ssize_t lo, hi, row, guess, crossing
    cdef cost_t if_higher, best
    cdef Pulse pulse = new_pulse(report)

    with nogil:
        for hi in range(1, n + 1):  # the queue for hi is given each lo below it, so it has hi slots
            queues[hi].front = queues[hi - 1].front + hi - 1
            queues[hi].back = queues[hi].front

        for lo in range(n - 1, -1, -1):
            row = row_start(n, lo)
            least_lower[n - 1] = price[n - 1] + after_fail[row + n - 1]
            for guess in range(n - 2, lo - 1, -1):
                least_lower[guess] = min(least_lower[guess + 1], price[guess] + after_fail[row + guess])

            crossing = lo
            for hi in range(lo + 1, n + 1):
                while after_fail[row + crossing] < table[row_start(n, crossing + 1) + hi]:
                    crossing += 1

                queue = &queues[hi]
                if_higher = price[lo] + table[row_start(n, lo + 1) + hi]
                while queue.front < queue.back and back_costs[hi] >= if_higher:
                    queue.back -= 1
                    if queue.front < queue.back:
                        guess = queued[queue.back - 1]
                        back_costs[hi] = price[guess] + table[row_start(n, guess + 1) + hi]
                if queue.front == queue.back:
                    queue.front_guess = lo
                    front_costs[hi] = if_higher
                queued[queue.back] = <int32_t>lo
                back_costs[hi] = if_higher
                queue.back += 1

                while queue.front < queue.back and queue.front_guess >= crossing:
                    queue.front += 1
                    if queue.front < queue.back:
                        guess = queued[queue.front]
                        queue.front_guess = guess
                        front_costs[hi] = price[guess] + table[row_start(n, guess + 1) + hi]

                best = least_lower[crossing]
                if queue.front < queue.back:
                    best = min(best, front_costs[hi])
                table[row + hi] = best
            beat(&pulse, 10 * (n - lo), share_done(n, lo, 2))


cdef inline Py_ssize_t first_above(const cost_t *row, cost_t cost, Py_ssize_t start,
                                   Py_ssize_t stop) noexcept nogil:
    # The first place in [start, stop) where the rising `row` is above `cost`, or else stop.
    cdef Py_ssize_t middle
    while start < stop:
        middle = (start + stop) // 2
        if row[middle] > cost:
            stop = middle
        else:
            start = middle + 1
    return start


def fill_worst_by_scans(pricing, after_fail, cost_t[::1] table not None, report):
    cdef const cost_t[::1] passing = pricing.passing
    cdef const cost_t[::1] failing = pricing.failing
    cdef const cost_t[::1] lower_table = after_fail
    cdef Py_ssize_t n = passing.shape[0]
    cdef Py_ssize_t lo, hi, guess, first_hi
    cdef cost_t *row
    cdef const cost_t *higher_row
    cdef cost_t if_lower, pass_price
    cdef Pulse pulse = new_pulse(report)

    with nogil:
        for lo in range(n - 1, -1, -1):
            row = &table[row_start(n, lo)]
            higher_row = &table[row_start(n, lo + 1)]
            for hi in range(lo + 1, n + 1):
                row[hi] = max(failing[lo], passing[lo] + higher_row[hi])
            beat(&pulse, n - lo, share_done(n, lo, 3))
            if after_fail is None:
                continue

            for guess in range(lo + 1, n):
                if_lower = failing[guess] + lower_table[row_start(n, lo) + guess]
                pass_price = passing[guess]
                higher_row = &table[row_start(n, guess + 1)]
                first_hi = first_above(row, if_lower, guess + 1, n + 1)
                for hi in range(first_hi, n + 1):
                    row[hi] = min(row[hi], max(if_lower, pass_price + higher_row[hi]))
                beat(&pulse, 20 + n - first_hi, share_done(n, lo, 3))


def worst_guess(pricing, cost_t[::1] after_fail not None, cost_t[::1] table not None,
                Py_ssize_t lo, Py_ssize_t hi):
    cdef const cost_t[::1] passing = pricing.passing
    cdef const cost_t[::1] failing = pricing.failing
    cdef Py_ssize_t n = passing.shape[0]
    cdef Py_ssize_t row = row_start(n, lo)
    cdef Py_ssize_t rank, guess
    cdef cost_t if_lower, if_higher

    for rank in range(hi - lo):
        guess = nth_from_middle(lo, hi, rank)
        if_lower = failing[guess] + after_fail[row + guess]
        if_higher = passing[guess] + table[row_start(n, guess + 1) + hi]
        if max(if_lower, if_higher) <= table[row + hi]:
            return guess
    raise ValueError("the table is not filled")


def fill_expected(pricing, after_fail, double[::1] table not None, report):
    cdef const double[::1] passing = pricing.passing
    cdef const double[::1] failing = pricing.failing
    cdef const double[::1] weights = pricing.weights
    cdef const double[::1] lower_table = after_fail
    cdef Py_ssize_t n = passing.shape[0]
    # What the higher side [guess + 1, hi) costs, with the guess's own price. It is laid out as a table is.
    cdef double[::1] higher_sides = zeros("d", cell_count(n))
    cdef Py_ssize_t lo, hi, guess, stop
    cdef double *row
    cdef double *if_higher
    cdef double if_lower, weight
    cdef Pulse pulse = new_pulse(report)

    with nogil:
        for lo in range(n - 1, -1, -1):
            row = &table[row_start(n, lo)]
            if_higher = &higher_sides[row_start(n, lo + 1)]
            weight = 0
            for hi in range(lo + 1, n + 1):
                weight += weights[hi]
                if_higher[hi] = table[row_start(n, lo + 1) + hi] + passing[lo] * weight
                row[hi] = INFINITY

            stop = lo + 1 if after_fail is None else n
            weight = 0
            for guess in range(lo, stop):
                weight += weights[guess]
                if_lower = failing[guess] * weight
                if after_fail is not None:
                    if_lower += lower_table[row_start(n, lo) + guess]
                if_higher = &higher_sides[row_start(n, guess + 1)]
                for hi in range(guess + 1, n + 1):
                    row[hi] = min(row[hi], if_lower + if_higher[hi])
                beat(&pulse, n - guess, share_done(n, lo, 3))


def expected_guess(pricing, const double[::1] after_fail not None, const double[::1] table not None,
                   Py_ssize_t lo, Py_ssize_t hi):
    cdef const double[::1] passing = pricing.passing
    cdef const double[::1] failing = pricing.failing
    cdef const double[::1] weights = pricing.weights
    cdef Py_ssize_t n = passing.shape[0]
    cdef double[::1] costs = zeros("d", hi - lo)  # of each guess, counted from lo
    cdef Py_ssize_t rank, guess, best
    cdef double weight = 0

    for guess in range(lo, hi):
        weight += weights[guess]
        costs[guess - lo] = failing[guess] * weight + after_fail[row_start(n, lo) + guess]
    weight = 0
    for guess in range(hi - 1, lo - 1, -1):
        weight += weights[guess + 1]
        costs[guess - lo] += passing[guess] * weight + table[row_start(n, guess + 1) + hi]

    best = nth_from_middle(lo, hi, 0)
    for rank in range(1, hi - lo):
        guess = nth_from_middle(lo, hi, rank)
        if costs[guess - lo] < costs[best - lo]:
            best = guess
    return best
