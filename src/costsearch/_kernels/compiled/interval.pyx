"""The worst-case interval DP. The method is stated in the Python twin; this one is laid out for the cache.

The caller promises that a cell's type holds any price plus any cell.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t

from costsearch._kernels.compiled.support cimport (
    Pulse, beat, grow, highest_bit, lowest_bit, new_pulse, nth_from_middle, prefetch, row_start,
)

from costsearch._kernels._buffers import cell_count, new_tree, zeros

ctypedef fused cost_t:
    int32_t
    int64_t
    double

cdef enum:
    # Columns are filled a strip at a time. Neighbouring columns branch alike and share cache lines,
    # and a row's queue needs one 64-bit word for each strip.
    STRIP = 64
    ROWS_AHEAD = 4


cdef int check_sizes(Py_ssize_t n, Py_ssize_t failing, Py_ssize_t cells) except -1:
    if n < 1 or failing != n or cells != cell_count(n):
        raise ValueError("the buffers' sizes do not match")
    return 0


def fill_by_queues(const cost_t[::1] passing not None, const cost_t[::1] failing not None, bint free_hit,
                   cost_t[::1] cells not None, report):
    cdef Py_ssize_t n = passing.shape[0]
    check_sizes(n, failing.shape[0], cells.shape[0])
    cdef Py_ssize_t strips = (n + STRIP - 1) // STRIP, columns = min(n, <Py_ssize_t>STRIP)

    # Row lo's queue is the set bits of members[strip * n + lo] from fronts[lo] to the end of the row.
    # earlier[strip * n + lo] is the last strip before this one in which the row has a member.
    cdef uint64_t[::1] members = zeros("Q", strips * n)
    cdef int32_t[::1] earlier = zeros("i", strips * n)
    cdef int32_t[::1] fronts = zeros("i", n)
    # Entry e of a column's queue is at e * columns + column, so that neighbours share cache lines.
    cdef int32_t[::1] queued_guess = zeros("i", columns * n)
    cdef cost_t[::1] queued_term = zeros(memoryview(cells.base).format, columns * n)
    cdef Py_ssize_t[STRIP] heads, tails

    cdef Pulse pulse = new_pulse(report)
    cdef Py_ssize_t strip, base, stop, lo, k, column, row, under, front, front_row, back, head, tail, slot
    cdef Py_ssize_t guess, ahead
    cdef cost_t term, front_term, back_term, other, best, passed
    cdef uint64_t word

    # With L(k) = failing[k] + F(lo, k) and H(k) = passing[k] + F(k + 1, hi):
    #   the row's queue holds rising k with rising L(k); every k before its front has L(k) <= H(k)
    #   the column's holds falling k with rising H(k); every k after its front has H(k) <= L(k)
    #   F(lo, hi) = the lesser, over the two fronts, of max(L(k), H(k))
    with nogil:
        for strip in range(strips):
            base = strip * STRIP
            stop = min(base + STRIP, n)
            for column in range(columns):
                heads[column] = column
                tails[column] = column - columns
            for lo in range(stop - 1, -1, -1):
                row = row_start(n, lo)
                under = row + n - lo
                passed = passing[lo]
                if lo >= ROWS_AHEAD:
                    ahead = row_start(n, lo - ROWS_AHEAD)
                    k = base
                    while k <= stop:
                        prefetch(&cells[ahead + k])
                        k += 64 // sizeof(cost_t)
                    prefetch(&cells[ahead + fronts[lo - ROWS_AHEAD]])
                    prefetch(&cells[ahead + queued_guess[heads[0]]])

                word = 0
                if lo >= base:  # the row starts here: its first push will replace this stand-in
                    front = back = lo
                else:
                    front = fronts[lo]
                    back = base - 1
                front_term = failing[front] + cells[row + front]
                back_term = failing[back] + cells[row + back]
                front_row = row_start(n, front + 1) + 1

                for k in range(max(lo, base), stop):  # the cell is (lo, k + 1)
                    column = k - base
                    term = failing[k] + cells[row + k]
                    if term <= front_term:
                        word = 0
                        front = k
                        front_term = term
                        front_row = row_start(n, k + 1) + 1
                    else:
                        while back_term >= term:  # the front is cheaper, so this stops
                            if word:
                                word ^= <uint64_t>1 << (back - base)
                            else:
                                members[back // STRIP * n + lo] ^= <uint64_t>1 << (back % STRIP)
                            if word:
                                back = base + highest_bit(word)
                            else:
                                slot = back // STRIP
                                if not members[slot * n + lo]:
                                    slot = earlier[slot * n + lo]
                                back = slot * STRIP + highest_bit(members[slot * n + lo])
                            back_term = failing[back] + cells[row + back]
                        if not word:
                            earlier[strip * n + lo] = <int32_t>(back // STRIP)
                    word |= <uint64_t>1 << column
                    back = k
                    back_term = term

                    other = passing[front] + cells[front_row + k]
                    while front_term < other and front < k:
                        front = next_member(&members[lo], n, front + 1, strip, word)
                        front_term = failing[front] + cells[row + front]
                        front_row = row_start(n, front + 1) + 1
                        other = passing[front] + cells[front_row + k]
                    best = max(front_term, other)

                    term = passed + cells[under + k + 1]
                    head = heads[column]
                    tail = tails[column]
                    while tail >= head and queued_term[tail] >= term:
                        tail -= columns
                    tail += columns
                    queued_term[tail] = term
                    queued_guess[tail] = <int32_t>lo
                    tails[column] = tail

                    guess = queued_guess[head]
                    other = failing[guess] + cells[row + guess]
                    while queued_term[head] < other and head < tail:
                        head += columns
                        heads[column] = head
                        guess = queued_guess[head]
                        other = failing[guess] + cells[row + guess]
                    best = min(best, max(queued_term[head], other))
                    cells[row + k + 1] = 0 if k == lo and free_hit else best

                members[strip * n + lo] = word
                fronts[lo] = <int32_t>front
            beat(&pulse, 4 * STRIP * stop, <double>stop * stop / n / n)


cdef inline Py_ssize_t next_member(const uint64_t *members, Py_ssize_t stride, Py_ssize_t k,
                                   Py_ssize_t open_strip, uint64_t open_word) noexcept nogil:
    # The row's first member at or after k. There is one: the newest guess.
    cdef size_t strip = <size_t>k // STRIP
    cdef uint64_t word = open_word if strip == <size_t>open_strip else members[strip * stride]
    word &= ~<uint64_t>0 << (<size_t>k % STRIP)
    while not word:
        strip += 1
        word = open_word if strip == <size_t>open_strip else members[strip * stride]
    return strip * STRIP + lowest_bit(word)


def fill_by_scans(const cost_t[::1] passing not None, const cost_t[::1] failing not None, bint free_hit,
                  cost_t[::1] cells not None, report):
    cdef Py_ssize_t n = passing.shape[0]
    check_sizes(n, failing.shape[0], cells.shape[0])
    cdef cost_t[::1] column = zeros(memoryview(cells.base).format, n + 1)
    cdef cost_t[::1] least_failing = zeros(memoryview(cells.base).format, n)
    cdef int32_t[::1] row_guess = zeros("i", n)
    cdef Pulse pulse = new_pulse(report)
    cdef Py_ssize_t lo, hi, row, k, guess, start, work
    cdef cost_t best, term, floor, least_passing

    # column[k] = F(k, hi), and least_failing[k] = min(failing[k:hi])
    with nogil:
        for hi in range(1, n + 1):
            lo = guess = hi - 1
            row_guess[lo] = <int32_t>lo
            least_passing = passing[lo]
            least_failing[lo] = failing[lo]
            column[lo] = cells[row_start(n, lo) + hi] = 0 if free_hit else max(passing[lo], failing[lo])
            for lo in range(hi - 2, -1, -1):
                row = row_start(n, lo)
                if lo >= ROWS_AHEAD:
                    prefetch(&cells[row_start(n, lo - ROWS_AHEAD) + hi])
                    prefetch(&cells[row_start(n, lo - ROWS_AHEAD) + guess])
                least_passing = min(least_passing, passing[lo])
                least_failing[lo] = min(least_failing[lo + 1], failing[lo])
                floor = max(column[lo + 1], cells[row + hi - 1])
                best = max(failing[guess] + cells[row + guess], passing[guess] + column[guess + 1])
                k = row_guess[lo]
                term = max(failing[k] + cells[row + k], passing[k] + column[k + 1])
                if term < best:
                    best, guess = term, k
                work = 10
                if best > floor:
                    start = guess
                    while start > lo and least_passing + column[start] < best:
                        start -= 1
                    for k in range(start, hi):
                        if least_failing[k] + cells[row + k] >= best:
                            break
                        term = max(failing[k] + cells[row + k], passing[k] + column[k + 1])
                        if term < best:
                            best, guess = term, k
                    work += 2 * (k - start)
                column[lo] = cells[row + hi] = best
                row_guess[lo] = <int32_t>guess
                beat(&pulse, work, <double>hi * hi / n / n)


cdef struct Table:
    Py_ssize_t n
    const void *passing
    const void *failing
    const void *cells
    Pulse pulse


cdef inline Py_ssize_t choose(Table *table, const cost_t *cells, Py_ssize_t lo,
                              Py_ssize_t hi) except -1 nogil:
    cdef const cost_t *passing = <const cost_t *>table.passing
    cdef const cost_t *failing = <const cost_t *>table.failing
    cdef const cost_t *row = cells + row_start(table.n, lo)
    cdef Py_ssize_t rank, k = lo
    for rank in range(hi - lo):
        k = nth_from_middle(lo, hi, rank)
        if failing[k] + row[k] <= row[hi] and passing[k] + cells[row_start(table.n, k + 1) + hi] <= row[hi]:
            break
    beat(&table.pulse, 5 * (hi - lo), 1.0)
    return k


cdef Py_ssize_t choose_int32(void *table, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    return choose(<Table *>table, <const int32_t *>(<Table *>table).cells, lo, hi)


cdef Py_ssize_t choose_int64(void *table, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    return choose(<Table *>table, <const int64_t *>(<Table *>table).cells, lo, hi)


cdef Py_ssize_t choose_double(void *table, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    return choose(<Table *>table, <const double *>(<Table *>table).cells, lo, hi)


def tree(const cost_t[::1] passing not None, const cost_t[::1] failing not None,
         const cost_t[::1] cells not None):
    cdef Py_ssize_t n = passing.shape[0]
    check_sizes(n, failing.shape[0], cells.shape[0])
    cdef Table table = Table(n, &passing[0], &failing[0], &cells[0], new_pulse(None))
    guesses = new_tree(n)
    cdef int32_t[::1] slots = guesses
    with nogil:
        if cost_t is int32_t:
            grow(&slots[0], 0, n, choose_int32, &table)
        elif cost_t is int64_t:
            grow(&slots[0], 0, n, choose_int64, &table)
        else:
            grow(&slots[0], 0, n, choose_double, &table)
    return guesses
