"""The least worst cost of every range of candidates: the interval DP, laid out for the cache.

Candidates are positions 0..n-1, and a range lo..hi leaves out hi. A guess k in it is answered "lower", which
costs L(k) in all, or "higher", which costs H(k):

    F(lo, hi) = min over lo <= k < hi of max(L(k), H(k))
    L(k) = failing[k] + F(lo, k)
    H(k) = passing[k] + F(k + 1, hi)

An empty range costs 0, and so does a single candidate with `free_hit`. Every shortcut below rests on one
fact: a subrange never costs more. So F(lo, hi) rises with hi, and falls as lo rises.

`cells` is a triangle that starts as zeros, with F(lo, hi) at row_start(n, lo) + hi. It has the prices' type,
and the caller promises that this holds any price plus any cell, so no sum here overflows.

../python/interval.py is the same method in plain Python, and docs/methods/interval.md explains it.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t

from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, lowest_bit, needs_guess, new_growth, new_pulse, nth_from_middle, place, prefetch,
    row_start,
)

from costsearch._kernels._buffers import cell_count, new_tree, typecode_of, zeros

ctypedef fused cost_t:
    int32_t
    int64_t
    double

cdef enum:
    TILE = 64  # so that one word has a bit for each guess of a block
    CACHE_LINE = 64  # bytes
    ROWS_AHEAD = 4  # how far the scans prefetch


# Types are picked by hand in these three, because Cython's own dispatch on memoryviews imports NumPy.

def fill_by_queues(passing not None, failing not None, bint free_hit, cells not None, report):
    """Fills the table in O(n^2) time, provided that failing[k] - passing[k] never falls."""
    check_sizes(passing, failing, cells)
    if typecode_of(cells) == "i":
        by_queues[int32_t](passing, failing, free_hit, cells, INT32_MAX, report)
    elif typecode_of(cells) == "q":
        by_queues[int64_t](passing, failing, free_hit, cells, INT64_MAX, report)
    else:
        by_queues[double](passing, failing, free_hit, cells, INFINITY, report)


def fill_by_scans(passing not None, failing not None, bint free_hit, cells not None, report):
    """Fills the table for any prices, in O(n^3) time at worst and near O(n^2) for irregular ones."""
    check_sizes(passing, failing, cells)
    if typecode_of(cells) == "i":
        by_scans[int32_t](passing, failing, free_hit, cells, report)
    elif typecode_of(cells) == "q":
        by_scans[int64_t](passing, failing, free_hit, cells, report)
    else:
        by_scans[double](passing, failing, free_hit, cells, report)


def tree(passing not None, failing not None, cells not None):
    """The optimal tree in a filled table, in preorder. O(n^2) time at worst."""
    check_sizes(passing, failing, cells)
    if typecode_of(cells) == "i":
        return read_tree[int32_t](passing, failing, cells)
    if typecode_of(cells) == "q":
        return read_tree[int64_t](passing, failing, cells)
    return read_tree[double](passing, failing, cells)


cdef check_sizes(passing, failing, cells):
    if not 0 < len(passing) == len(failing) or len(cells) != cell_count(len(passing)):
        raise ValueError("the buffers' sizes do not match")


# ---- By queues.
#
# When failing[k] - passing[k] never falls, neither does L(k) - H(k), so the sides cross once:
#
#     F(lo, hi) = min(least H(k) before the crossing, least L(k) from the crossing on)
#
# The crossing moves right as hi rises, and left as lo falls. So the least L is the minimum of a window that
# slides along row lo, and the least H of one that slides up column hi. Each such line has a monotone queue.
#
# The table is filled in tiles of TILE by TILE, whose rows start at `top` and whose columns at `base` + 1.
# The guesses of a cell in it are of three kinds:
#
#     lo <= k < top + TILE     near the rows:     H(k) reads this tile
#     top + TILE <= k < base   far:               both sides read finished tiles
#     base <= k < hi           near the columns:  L(k) reads this tile
#
# Near guesses are tried on a whole row of the tile at once, in loops that compilers vectorise. Only far ones
# are queued, in blocks of TILE, each by its least term. Just the front block is opened into single guesses.
#
#     a row's queue:     k rises and L(k) rises;  every far k before its front has L(k) < H(k)
#     a column's queue:  k falls and H(k) rises;  every far k after its front has H(k) < L(k)

cdef struct Queue:
    uint64_t opened  # a bit for each guess of the front block that is still queued; the lowest leaves first
    Py_ssize_t origin  # the guess that bit 0 stands for
    Py_ssize_t head  # the shut blocks are the entries head..tail of `blocks` and `leasts`
    Py_ssize_t tail


cdef inline Py_ssize_t queue_count(Py_ssize_t n) noexcept nogil:
    # One for each column, then one for each row of the band in hand. Their entries are interleaved, so that
    # neighbours share the cache, and a queue's own are this far apart.
    return n + TILE


cdef by_queues(const cost_t[::1] passing, const cost_t[::1] failing, bint free_hit, cost_t[::1] cells,
               cost_t never, report):
    # `never` is dearer than any cost.
    cdef Py_ssize_t n = passing.shape[0], tiles = (n + TILE - 1) // TILE
    cdef Py_ssize_t index, band, tile, top, base
    cdef int32_t[::1] blocks = zeros("i", queue_count(n) * tiles)
    cdef cost_t[::1] leasts = zeros(typecode_of(cells.base), queue_count(n) * tiles)
    cdef int64_t[::1] queue_words = zeros("q", queue_count(n) * sizeof(Queue) // sizeof(int64_t))
    cdef Queue *queues = <Queue *>&queue_words[0]
    cdef int64_t[::1] row_words = zeros("q", n + 1)
    cdef cost_t **F = <cost_t **>&row_words[0]  # so that the table reads as F[lo][hi]
    cdef Pulse pulse = new_pulse(report)
    with nogil:
        for index in range(n + 1):
            F[index] = &cells[row_start(n, index)]
        for index in range(n):
            queues[index] = Queue(0, 0, index, index)
        # Bands of rows go upwards, and a band's tiles rightwards: all below and left of a tile is finished.
        for band in range(tiles - 1, -1, -1):
            top = band * TILE
            for index in range(n, queue_count(n)):
                queues[index] = Queue(0, 0, index, index)
            fill_diagonal_tile(passing, failing, F, top, free_hit, never)
            for tile in range(band + 1, tiles):
                base = tile * TILE
                fill_tile(passing, failing, F, blocks, leasts, &queues[n], &queues[base], top, base, never)
                beat(&pulse, 4 * TILE * TILE, <double>(n - top) * (n - top) / n / n)


cdef void fill_diagonal_tile(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F,
                             Py_ssize_t base, bint free_hit, cost_t never) noexcept nogil:
    # The recurrence as it stands. Once guess base + j is tried, best[j] has seen all of its guesses.
    cdef Py_ssize_t j, lo, width = min(passing.shape[0] - base, <Py_ssize_t>TILE)
    cdef cost_t[TILE] best
    for lo in range(base + width - 1, base - 1, -1):
        for j in range(width):
            best[j] = 0 if free_hit and base + j == lo else never
        for j in range(lo - base, width):
            try_guess(passing, failing, F, lo, base + j, base, width, &best[0])
            F[lo][base + 1 + j] = best[j]


cdef void fill_tile(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F,
                    int32_t[::1] blocks, cost_t[::1] leasts, Queue *rows, Queue *columns, Py_ssize_t top,
                    Py_ssize_t base, cost_t never) noexcept nogil:
    cdef Py_ssize_t j, k, lo, n = passing.shape[0]
    cdef Py_ssize_t bottom = top + TILE - 1, width = min(n - base, <Py_ssize_t>TILE)
    # Index j stands for column base + 1 + j, and for guess base + j.
    cdef cost_t[TILE] best  # the least cost so far in row lo; it rises with j
    cdef cost_t[TILE] least_higher  # the least H(k) over lo <= k <= bottom
    cdef cost_t[TILE * TILE] far_higher  # the least H among far guesses before the crossing, bottom row first
    cdef cost_t least_lower  # the least L(k) over the guesses near the columns
    cdef cost_t price, left, least_failing = never
    cdef cost_t *row
    cdef cost_t *below
    cdef Queue *queue

    for j in range(width):
        sweep(passing, failing, F, blocks, leasts, &columns[j], False, base + 1 + j, bottom, TILE, never,
              &far_higher[j])
        least_higher[j] = never
        least_failing = min(least_failing, failing[base + j])

    for lo in range(bottom, top - 1, -1):
        row, queue = F[lo] + base + 1, &rows[lo - top]

        # The far guesses.
        sweep(passing, failing, F, blocks, leasts, queue, True, lo, base + 1, width, never, &best[0])
        prefetch_tile_row(row + width)
        if queue.opened & (queue.opened - 1):  # the front is on the move: fetch the H that it will reach
            k = min(queue.origin + lowest_bit(queue.opened) + lo - top, base)
            prefetch_tile_row(F[k + 1] + base + width)
        price, below = passing[lo], F[lo + 1] + base + 1
        for j in range(width):
            least_higher[j] = min(least_higher[j], <cost_t>(price + below[j]))
            best[j] = min(best[j], far_higher[(bottom - lo) * TILE + j])

        # Those near the rows.
        if compare_sides(passing, failing, F, lo, bottom, base + 1) <= 0:  # all are before the crossing
            for j in range(width):
                best[j] = min(best[j], least_higher[j])
        else:
            for k in range(lo, bottom + 1):
                if failing[k] + F[lo][k] < best[width - 1]:
                    try_guess(passing, failing, F, lo, k, base, width, &best[0])

        # Those near the columns. Each one's L is its price plus the cell just finished, on the `left`.
        left, least_lower = F[lo][base], never
        if least_failing + left >= best[width - 1]:  # as is usual, none is cheap enough to matter
            for j in range(width):
                row[j] = best[j]
            for j in range(width):
                least_lower = min(least_lower, <cost_t>(failing[base + j] + row[j - 1]))
        elif compare_sides(passing, failing, F, lo, base, base + width) >= 0:  # all are past the crossing
            for j in range(width):
                least_lower = min(least_lower, <cost_t>(failing[base + j] + left))
                left = row[j] = min(best[j], least_lower)
        else:
            for j in range(width):
                least_lower = min(least_lower, <cost_t>(failing[base + j] + left))
                if failing[base + j] + left < best[width - 1]:
                    try_guess(passing, failing, F, lo, base + j, base, width, &best[0])
                left = row[j] = best[j]

        # What was near here is far for the tiles to the right, and for those above.
        push_block(blocks, leasts, queue, queue_count(n), base // TILE, least_lower)
    for j in range(width):
        push_block(blocks, leasts, &columns[j], queue_count(n), top // TILE, least_higher[j])


cdef inline void try_guess(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F,
                           Py_ssize_t lo, Py_ssize_t k, Py_ssize_t base, Py_ssize_t width,
                           cost_t *best) noexcept nogil:
    # best[j] = min(best[j], max(L(k), H(k))) for each range lo..base + 1 + j of the tile that holds k.
    cdef cost_t lower = failing[k] + F[lo][k], price = passing[k]
    cdef const cost_t *beyond = F[k + 1] + base + 1
    cdef Py_ssize_t j
    for j in range(max(k - base, 0), width):
        best[j] = min(best[j], max(lower, <cost_t>(price + beyond[j])))


cdef inline void push_block(int32_t[::1] blocks, cost_t[::1] leasts, Queue *queue, Py_ssize_t stride,
                            Py_ssize_t block, cost_t least) noexcept nogil:
    # An older block leaves sooner, so one that is no cheaper can never be the least again.
    while queue.tail > queue.head and leasts[queue.tail - stride] >= least:
        queue.tail -= stride
    blocks[queue.tail], leasts[queue.tail] = <int32_t>block, least
    queue.tail += stride


cdef inline int compare_sides(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F, Py_ssize_t lo,
                              Py_ssize_t k, Py_ssize_t hi) noexcept nogil:
    # The sign of L(k) - H(k). Equal prices are left out of both sides, since adding them might round.
    cdef cost_t lower = F[lo][k], higher = F[k + 1][hi]
    if failing[k] != passing[k]:
        lower, higher = failing[k] + lower, passing[k] + higher
    return (lower > higher) - (lower < higher)


cdef inline cost_t side_of(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F,
                           bint is_row, Py_ssize_t line, Py_ssize_t k) noexcept nogil:
    # The side that is the same all along a line: L(k) for a row, and H(k) for a column.
    return failing[k] + F[line][k] if is_row else passing[k] + F[k + 1][line]


cdef inline void sweep(const cost_t[::1] passing, const cost_t[::1] failing, cost_t **F,
                       const int32_t[::1] blocks, const cost_t[::1] leasts, Queue *queue, bint is_row,
                       Py_ssize_t line, Py_ssize_t first, Py_ssize_t count, cost_t never,
                       cost_t *fronts) noexcept nogil:
    # Moves a queue over `count` cells: along row `line` from column `first`, or up column `line` from row
    # `first`. Its front's term at each goes to `fronts`, side by side for a row and TILE apart for a column.
    # A guess leaves once its other side is the dearer. That side only grows, so it never comes back.
    cdef Py_ssize_t way = 1 if is_row else -1, spacing = 1 if is_row else TILE
    cdef Py_ssize_t step = 0, last = first + way * (count - 1), origin = queue.origin, bit, k
    cdef uint64_t opened = queue.opened
    cdef cost_t term, least, next_least, price
    cdef const cost_t *beyond
    while True:
        next_least = leasts[queue.head] if queue.head < queue.tail else never
        while opened:
            k = origin + way * lowest_bit(opened)
            term = side_of(passing, failing, F, is_row, line, k)
            if term >= next_least:  # the next block is no dearer than anything left in this one
                opened = 0
            elif step == 0 and term >= side_of(passing, failing, F, not is_row, last, k):
                break  # k stays for all of the cells
            else:
                price, beyond = (passing[k] if is_row else failing[k]), F[k + 1] + first  # the other side's
                while step < count and term >= price + (beyond[step] if is_row else F[first - step][k]):
                    fronts[step * spacing] = term
                    step += 1
                if step == count:
                    break
                opened &= opened - 1
        if opened:
            break

        term = next_least
        if queue.head == queue.tail:
            break
        origin = blocks[queue.head] * TILE + (0 if is_row else TILE - 1)
        if (compare_sides(passing, failing, F, line, origin, last) >= 0 if is_row
                else compare_sides(passing, failing, F, last, origin, line) <= 0):
            break  # even its first guess stays for all of the cells, so the block stays shut

        # Open it: queue each guess that is cheaper than all of those that leave after it.
        queue.head += queue_count(passing.shape[0])
        least = never
        for bit in range(TILE - 1, -1, -1):
            term = side_of(passing, failing, F, is_row, line, origin + way * bit)
            opened = 2 * opened + (1 if term < least else 0)
            least = min(least, term)
    queue.opened, queue.origin = opened, origin
    for step in range(step, count):
        fronts[step * spacing] = term


cdef inline void prefetch_tile_row(const cost_t *first) noexcept nogil:
    cdef size_t line
    for line in range(TILE * sizeof(cost_t) // CACHE_LINE + 1):
        prefetch(<const char *>first + CACHE_LINE * line)


# ---- By scans.
#
# With any prices the sides may cross many times. But a range costs no less than the two just inside it:
#
#     F(lo, hi) >= floor = max(F(lo + 1, hi), F(lo, hi - 1))
#
# and one of their guesses usually achieves that. If neither does, the guesses that could beat the better of
# them are a run: F(k + 1, hi) rules out those too far left, and F(lo, k) those too far right, even at the
# lowest price in the range.

cdef by_scans(const cost_t[::1] passing, const cost_t[::1] failing, bint free_hit, cost_t[::1] cells,
              report):
    cdef Py_ssize_t lo, hi, row, k, guess, start, work, n = passing.shape[0]
    cdef cost_t[::1] column = zeros(typecode_of(cells.base), n + 1)  # F(k, hi), side by side for the cache
    cdef cost_t[::1] least_failing = zeros(typecode_of(cells.base), n)  # min(failing[k:hi])
    cdef int32_t[::1] row_guess = zeros("i", n)  # the guess of lo..hi - 1; `guess` is that of lo + 1..hi
    cdef cost_t least_passing  # min(passing[lo:hi])
    cdef cost_t best, term, floor
    cdef Pulse pulse = new_pulse(report)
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


# ---- Reading the tree.

cdef read_tree(const cost_t[::1] passing, const cost_t[::1] failing, const cost_t[::1] cells):
    # A range's guess is the one nearest its middle with max(L(k), H(k)) <= F(lo, hi).
    cdef Py_ssize_t lo, hi, rank, k = 0, n = passing.shape[0]
    cdef const cost_t *row
    guesses = new_tree(n)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], 0, n)
    cdef Pulse pulse = new_pulse(None)
    with nogil:
        while needs_guess(&growth):
            lo, hi = growth.lo, growth.hi
            row = &cells[row_start(n, lo)]
            for rank in range(hi - lo):
                k = nth_from_middle(lo, hi, rank)
                if failing[k] + row[k] <= row[hi] and passing[k] + cells[row_start(n, k + 1) + hi] <= row[hi]:
                    break
            place(&growth, k)
            beat(&pulse, 5 * (hi - lo), 1.0)
    return guesses
