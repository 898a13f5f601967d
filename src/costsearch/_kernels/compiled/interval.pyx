"""The table of least worst costs, for any prices, and the tree in it. The Python twin states the method.

Filling takes close to O(n^2) time, and O(n^3) at worst. Reading the tree takes O(n^2) at worst.
"""

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, cost_t, needs_guess, never, new_growth, new_pulse, nth_from_middle, place, prefetch,
    row_start,
)

from costsearch._kernels._buffers import new_tree, typecode_of, zeros

cdef enum:
    BLOCK = 32
    COLUMNS_AHEAD = 8
    CANDIDATES_PER_MARGIN_BLOCK = 2048
    WORK_PER_CELL = 3  # see `beat`
    WORK_PER_GUESS = 5


cdef struct Table:
    # The twin says what each field is. A struct cannot have a fused type, so a `void *` points to costs.
    Py_ssize_t n
    bint free_hit
    const void *passing
    void *least_passing
    int32_t *guesses
    void *least_higher
    int32_t *first_blocks
    void *left_bounds
    void *lower_terms
    void *bounds
    Py_ssize_t last_block
    Py_ssize_t unseen
    # Not in the twin: for each guess of the block last scanned, the least L from it to that block's stop.
    void *least_later
    Py_ssize_t later_stop
    Pulse pulse


cdef inline Py_ssize_t block_start(Py_ssize_t n, Py_ssize_t block) noexcept nogil:
    # A block is in no column to its left, so `least_higher` is a triangle, as the table is.
    return <size_t>row_start(n, block * BLOCK) // BLOCK


cdef inline cost_t least_of(const cost_t *costs, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef cost_t least = never(costs)
    cdef Py_ssize_t index
    for index in range(start, stop):
        least = min(least, costs[index])
    return least


cdef inline Py_ssize_t first_too_dear(Table *table, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t guess,
                                      cost_t best) noexcept nogil:
    # A place at or past `guess` from which L alone is at least `best`, up to `stop`.
    # A row scans one block again and again, so that block's minima are kept.
    cdef cost_t *least_later = <cost_t *>table.least_later
    cdef Py_ssize_t k
    if table.later_stop != stop:
        table.later_stop = stop
        least_later[stop] = never(least_later)
        for k in range(stop - 1, start - 1, -1):
            least_later[k] = min(least_later[k + 1], (<cost_t *>table.lower_terms)[k])
    k = max(start, min(guess, stop))
    while k < stop and least_later[k] < best:
        k += 1
    return k


cdef inline cost_t scan_block(Table *table, const cost_t *cells, Py_ssize_t block, Py_ssize_t lo,
                              Py_ssize_t hi, cost_t best) noexcept nogil:
    cdef const cost_t *passing = <const cost_t *>table.passing
    cdef const cost_t *least_passing = <cost_t *>table.least_passing
    cdef Py_ssize_t start = max(lo, block * BLOCK)
    cdef Py_ssize_t stop = first_too_dear(table, start, min(hi, (block + 1) * BLOCK), table.guesses[hi], best)
    cdef cost_t least = (<cost_t *>table.least_later)[stop]
    cdef cost_t cost, higher_side
    cdef Py_ssize_t k
    for k in range(stop - 1, start - 1, -1):
        cost = (<cost_t *>table.lower_terms)[k]
        if cost < best and not (table.free_hit and k == hi - 1):
            higher_side = cells[row_start(table.n, k + 1) + hi]
            if least_passing[k] + higher_side >= best:  # and so for every earlier guess
                least = min(least, <cost_t>(least_passing[k] + higher_side))
                break
            cost = max(cost, <cost_t>(passing[k] + higher_side))
        if cost < best:
            best = cost
            table.guesses[hi] = <int32_t>k
        least = min(least, cost)
    (<cost_t *>table.bounds)[block] = least
    return best


cdef cost_t scan(Table *table, const cost_t *cells, Py_ssize_t lo, Py_ssize_t hi, cost_t best,
                 cost_t *right_bound) noexcept nogil:
    cdef cost_t *bounds = <cost_t *>table.bounds
    cdef const cost_t *least_higher = <cost_t *>table.least_higher
    cdef cost_t *left_bound = <cost_t *>table.left_bounds + hi
    cdef Py_ssize_t ahead = min(hi + COLUMNS_AHEAD, table.n)  # scans come in runs, each reading other rows
    prefetch(cells + row_start(table.n, table.guesses[ahead]) + ahead)
    prefetch(cells + row_start(table.n, table.guesses[ahead] + 1) + ahead)
    cdef Py_ssize_t block
    for block in range(table.unseen // BLOCK, (hi - 1) // BLOCK + 1):
        bounds[block] = 0
    right_bound[0] = min(right_bound[0], least_of(<cost_t *>table.lower_terms, table.unseen, hi))
    table.unseen = hi

    cdef bint looks_left = left_bound[0] < best
    cdef bint looks_right = right_bound[0] < best
    cdef Py_ssize_t first = lo // BLOCK if looks_left else table.first_blocks[hi]
    cdef Py_ssize_t last = (hi - 1) // BLOCK if looks_right else table.last_block
    for block in range(first, last + 1):
        if bounds[block] >= best and not looks_left:  # which spares a read from far away
            continue
        bounds[block] = max(bounds[block], least_higher[block_start(table.n, block) + hi])
        if bounds[block] < best:
            best = scan_block(table, cells, block, lo, hi, best)
            table.pulse.work += BLOCK

    # Looking at a whole side misses the cache, so a wide range leaves its guess more room to move.
    cdef Py_ssize_t margin = (hi - lo) // CANDIDATES_PER_MARGIN_BLOCK
    block = table.guesses[hi] // BLOCK
    if looks_left:
        table.first_blocks[hi] = <int32_t>max(first, min(block - margin, last))
        left_bound[0] = least_of(bounds, first, table.first_blocks[hi])
    if looks_right:
        table.last_block = min(last, max(block + margin, first))
        right_bound[0] = least_of(bounds, table.last_block + 1, last + 1)
    return best


cdef fill_table(pricing, cost_t[::1] cells, bint is_capped, report):
    cdef const cost_t[::1] passing = pricing.passing
    cdef const cost_t[::1] failing = pricing.failing
    cdef bint open_ended = pricing.open_ended
    cdef Py_ssize_t n = passing.shape[0]
    typecode = typecode_of(cells.base)
    cdef cost_t[::1] least_passing = zeros(typecode, n)
    cdef int32_t[::1] guesses = zeros("i", n + 1)
    cdef cost_t[::1] least_higher = zeros(typecode, block_start(n, n // BLOCK) + n + 1)
    cdef int32_t[::1] first_blocks = zeros("i", n + 1)
    cdef cost_t[::1] left_bounds = zeros(typecode, n + 1)
    cdef cost_t[::1] lower_terms = zeros(typecode, n)
    cdef cost_t[::1] bounds = zeros(typecode, n // BLOCK + 1)
    cdef cost_t[::1] least_later = zeros(typecode, n + 1)
    cdef Table table = Table(
        n, pricing.free_hit, &passing[0], &least_passing[0], &guesses[0], &least_higher[0], &first_blocks[0],
        &left_bounds[0], &lower_terms[0], &bounds[0], 0, 0, &least_later[0], 0, new_pulse(report),
    )
    cdef cost_t *row
    cdef cost_t *below
    cdef cost_t *own_block
    cdef cost_t best, cost, price, right_bound
    cdef Py_ssize_t lo, hi, k
    with nogil:
        least_higher[:] = never(&cells[0])
        for k in range(n):
            least_passing[k] = min(least_passing[k - 1], passing[k]) if k % BLOCK else passing[k]
        for lo in range(n - 1, -1, -1):
            row = &cells[row_start(n, lo)]
            below = &cells[row_start(n, lo + 1)]
            own_block = &least_higher[block_start(n, lo // BLOCK)]
            price = passing[lo]
            own_block[lo + 1] = 0 if table.free_hit else price
            for hi in range(lo + 2, n + 1):
                cost = price + below[hi]
                own_block[hi] = min(own_block[hi], cost)
                left_bounds[hi] = min(left_bounds[hi], cost)
            lower_terms[lo] = failing[lo] if open_ended else 0
            if is_capped:
                for k in range(lo + 1, n):
                    lower_terms[k] = failing[k] + row[k]
            table.unseen = lo
            table.later_stop = 0
            right_bound = 0

            best = max(lower_terms[lo], own_block[lo + 1])
            row[lo + 1] = best
            guesses[lo + 1] = <int32_t>lo
            for hi in range(lo + 2, n + 1):
                if not is_capped:
                    lower_terms[hi - 1] = failing[hi - 1] + best
                best = below[hi]
                if lower_terms[guesses[hi]] > best:
                    best = lower_terms[guesses[hi]]
                    k = guesses[hi - 1]
                    cost = max(row[hi - 1], <cost_t>(passing[k] + cells[row_start(n, k + 1) + hi]))
                    if cost < best:
                        best = cost
                        guesses[hi] = <int32_t>k
                    if best > max(row[hi - 1], below[hi]):
                        best = scan(&table, &cells[0], lo, hi, best, &right_bound)
                row[hi] = best
            beat(&table.pulse, WORK_PER_CELL * (n - lo), <double>(n - lo) * (n - lo) / n / n)


def fill(pricing, cells not None, is_capped, report):
    if typecode_of(cells) == "i":
        fill_table[int32_t](pricing, cells, is_capped, report)
    elif typecode_of(cells) == "q":
        fill_table[int64_t](pricing, cells, is_capped, report)
    else:
        fill_table[double](pricing, cells, is_capped, report)


def tree(pricing, cells not None):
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
