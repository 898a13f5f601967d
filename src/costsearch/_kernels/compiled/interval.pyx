"""The worst-case interval DP. The method is stated in the Python twin; this one is laid out for the cache.

The caller promises that a cell's type holds any price plus any cell.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t

from costsearch._kernels.compiled.support cimport (
    Pulse, beat, grow, lowest_bit, new_pulse, nth_from_middle, prefetch, row_start,
)

from costsearch._kernels._buffers import cell_count, new_tree, typecode_of, zeros

ctypedef fused cost_t:
    int32_t
    int64_t
    double

cdef enum:
    TILE = 64  # so that one word has a bit for each guess of a block
    ROWS_AHEAD = 4


cdef int check_sizes(Py_ssize_t n, Py_ssize_t failing, Py_ssize_t cells) except -1:
    if n < 1 or failing != n or cells != cell_count(n):
        raise ValueError("the buffers' sizes do not match")
    return 0


# Types are picked by hand here, because Cython's own dispatch on memoryviews imports NumPy.

def fill_by_queues(passing not None, failing not None, bint free_hit, cells not None, report):
    if typecode_of(cells) == "i":
        by_queues[int32_t](passing, failing, free_hit, cells, INT32_MAX, report)
    elif typecode_of(cells) == "q":
        by_queues[int64_t](passing, failing, free_hit, cells, INT64_MAX, report)
    else:
        by_queues[double](passing, failing, free_hit, cells, INFINITY, report)


def fill_by_scans(passing not None, failing not None, bint free_hit, cells not None, report):
    if typecode_of(cells) == "i":
        by_scans[int32_t](passing, failing, free_hit, cells, report)
    elif typecode_of(cells) == "q":
        by_scans[int64_t](passing, failing, free_hit, cells, report)
    else:
        by_scans[double](passing, failing, free_hit, cells, report)


def tree(passing not None, failing not None, cells not None):
    if typecode_of(cells) == "i":
        return read_tree[int32_t](passing, failing, cells)
    if typecode_of(cells) == "q":
        return read_tree[int64_t](passing, failing, cells)
    return read_tree[double](passing, failing, cells)


# The table is filled in tiles. With L(k) = failing[k] + F(lo, k) and H(k) = passing[k] + F(k + 1, hi), a
# cell's guesses are those among its tile's rows, those among its columns, and the far ones between.
# A far guess has both sides in finished tiles, and is found by two queues as in the twin:
#   a row's holds rising k with rising L(k); every far k before its front has L(k) < H(k)
#   a column's holds falling k with rising H(k); every far k after its front has H(k) < L(k)
# A queue holds whole blocks of TILE guesses, each by its least term. Only the front block is opened.

cdef struct Line:  # the queue of one row or column
    uint64_t opened  # the guesses of the front block that are in the queue, first to leave lowest
    Py_ssize_t origin  # the guess that bit 0 stands for
    Py_ssize_t head  # the other blocks are entries head..tail of `blocks` and `leasts`
    Py_ssize_t tail


cdef struct Grid:
    const void *passing
    const void *failing
    void *cells
    const int64_t *starts
    int32_t *blocks
    void *leasts
    Py_ssize_t lines  # a line's entries are this far apart, so that neighbours' share the cache


cdef inline cost_t lower_term(const Grid *grid, const cost_t *cells, Py_ssize_t lo,
                              Py_ssize_t k) noexcept nogil:
    return (<const cost_t *>grid.failing)[k] + cells[grid.starts[lo] + k]


cdef inline cost_t higher_term(const Grid *grid, const cost_t *cells, Py_ssize_t k,
                               Py_ssize_t hi) noexcept nogil:
    return (<const cost_t *>grid.passing)[k] + cells[grid.starts[k + 1] + hi]


cdef inline cost_t own_term(const Grid *grid, const cost_t *cells, bint is_row, Py_ssize_t line,
                            Py_ssize_t k) noexcept nogil:
    return lower_term(grid, cells, line, k) if is_row else higher_term(grid, cells, k, line)


cdef inline cost_t other_term(const Grid *grid, const cost_t *cells, bint is_row, Py_ssize_t crossing_line,
                              Py_ssize_t k) noexcept nogil:
    return own_term(grid, cells, not is_row, crossing_line, k)


cdef inline void push_block(const Grid *grid, Line *line, Py_ssize_t block, cost_t least) noexcept nogil:
    cdef cost_t *leasts = <cost_t *>grid.leasts
    while line.tail > line.head and leasts[line.tail - grid.lines] >= least:
        line.tail -= grid.lines
    leasts[line.tail] = least
    grid.blocks[line.tail] = <int32_t>block
    line.tail += grid.lines


cdef inline int compare_sides(const Grid *grid, const cost_t *cells, Py_ssize_t lo, Py_ssize_t k,
                              Py_ssize_t hi) noexcept nogil:
    # The sign of L(k) - H(k), which never falls as k rises. Equal prices are left out: they might round.
    cdef cost_t lower = cells[grid.starts[lo] + k], higher = cells[grid.starts[k + 1] + hi]
    if (<const cost_t *>grid.failing)[k] != (<const cost_t *>grid.passing)[k]:
        lower, higher = lower_term(grid, cells, lo, k), higher_term(grid, cells, k, hi)
    return (lower > higher) - (lower < higher)


cdef inline void sweep(const Grid *grid, Line *line, bint is_row, Py_ssize_t fixed, Py_ssize_t first,
                       Py_ssize_t count, cost_t never, cost_t *out) noexcept nogil:
    # Writes the front's term for `count` cells: along row `fixed` from column `first`, or up column
    # `fixed` from row `first`. `out` is indexed by step for a row, and by step * TILE for a column.
    cdef Grid g = grid[0]
    cdef const cost_t *cells = <const cost_t *>g.cells
    cdef Py_ssize_t step = 0, stride = 1 if is_row else TILE, way = 1 if is_row else -1, bit, k
    cdef Py_ssize_t last = first + way * (count - 1), origin = line.origin
    cdef uint64_t opened = line.opened
    cdef cost_t term, least, rival
    while True:
        rival = (<const cost_t *>g.leasts)[line.head] if line.head < line.tail else never
        while opened:
            k = origin + way * lowest_bit(opened)
            term = own_term(&g, cells, is_row, fixed, k)
            if term >= rival:
                opened = 0
            elif step == 0 and term >= other_term(&g, cells, is_row, last, k):
                break
            else:
                while step < count and term >= other_term(&g, cells, is_row, first + way * step, k):
                    out[step * stride] = term
                    step += 1
                if step == count:
                    break
                opened &= opened - 1
        if opened:
            break
        term = rival
        if line.head == line.tail:
            break
        origin = g.blocks[line.head] * TILE + (0 if is_row else TILE - 1)
        if (compare_sides(&g, cells, fixed, origin, last) >= 0 if is_row
                else compare_sides(&g, cells, last, origin, fixed) <= 0):
            break  # none of this block leaves yet, so it stays shut
        line.head += g.lines
        least = never
        for bit in range(TILE - 1, -1, -1):
            term = own_term(&g, cells, is_row, fixed, origin + way * bit)
            opened = 2 * opened + (term < least)
            least = min(least, term)
    line.opened, line.origin = opened, origin
    for step in range(step, count):  # the other side only grows, and it fits even at the last cell
        out[step * stride] = term


cdef inline void try_guess(const Grid *grid, Py_ssize_t lo, Py_ssize_t k, Py_ssize_t base, Py_ssize_t count,
                           cost_t *best) noexcept nogil:
    # On every cell of row lo in the tile that has guess k. best[j] is cell (lo, base + 1 + j).
    cdef cost_t lower = lower_term(grid, <const cost_t *>grid.cells, lo, k)
    cdef cost_t price = (<const cost_t *>grid.passing)[k]
    cdef const cost_t *higher = <const cost_t *>grid.cells + grid.starts[k + 1] + base + 1
    cdef Py_ssize_t j
    for j in range(max(k - base, 0), count):
        best[j] = min(best[j], max(lower, <cost_t>(price + higher[j])))


cdef inline void fetch_tile_row(const cost_t *first) noexcept nogil:
    cdef size_t cache_line
    for cache_line in range(TILE * sizeof(cost_t) // 64 + 1):
        prefetch(<const char *>first + 64 * cache_line)


cdef void fill_tile(const Grid *grid, Line *rows, Line *columns, Py_ssize_t top, Py_ssize_t base,
                    Py_ssize_t count, cost_t never) noexcept nogil:
    # Rows from `top`, columns from base + 1, off the diagonal.
    cdef cost_t *cells = <cost_t *>grid.cells
    cdef const cost_t *failing = <const cost_t *>grid.failing + base
    cdef cost_t[TILE * TILE] by_columns
    cdef cost_t[TILE] best, least_higher
    cdef cost_t least_lower, price, cost, least_failing = never
    cdef cost_t *row
    cdef cost_t *other
    cdef Line *line
    cdef Py_ssize_t j, k, lo, last = top + TILE - 1
    for j in range(count):
        sweep(grid, &columns[j], False, base + 1 + j, last, TILE, never, &by_columns[j])
        least_higher[j] = never
        least_failing = min(least_failing, failing[j])
    for lo in range(last, top - 1, -1):
        row = cells + grid.starts[lo] + base + 1
        line = &rows[lo - top]
        sweep(grid, line, True, lo, base + 1, count, never, &best[0])
        fetch_tile_row(row + count)
        if line.opened & (line.opened - 1):  # the front is on the move: fetch the H that it will reach
            k = min(line.origin + lowest_bit(line.opened) + lo - top, base)
            fetch_tile_row(cells + grid.starts[k + 1] + base + count)

        price, other = (<const cost_t *>grid.passing)[lo], cells + grid.starts[lo + 1] + base + 1
        for j in range(count):
            least_higher[j] = min(least_higher[j], <cost_t>(price + other[j]))
            best[j] = min(best[j], by_columns[(last - lo) * TILE + j])
        if compare_sides(grid, cells, lo, last, base + 1) <= 0:  # H is the cost of every near-row guess
            for j in range(count):
                best[j] = min(best[j], least_higher[j])
        else:
            for k in range(lo, last + 1):
                if lower_term(grid, cells, lo, k) < best[count - 1]:
                    try_guess(grid, lo, k, base, count, &best[0])

        # Near-column guesses read this very row. Most often none is cheap enough to change it.
        cost = cells[grid.starts[lo] + base]
        least_lower = never
        if least_failing + cost >= best[count - 1]:
            for j in range(count):
                row[j] = best[j]
            for j in range(count):
                least_lower = min(least_lower, <cost_t>(failing[j] + row[j - 1]))
        elif compare_sides(grid, cells, lo, base, base + count) >= 0:  # L is the cost of each of them
            for j in range(count):
                least_lower = min(least_lower, <cost_t>(failing[j] + cost))
                cost = row[j] = min(best[j], least_lower)
        else:
            for j in range(count):
                least_lower = min(least_lower, <cost_t>(failing[j] + cost))
                if failing[j] + cost < best[count - 1]:
                    try_guess(grid, lo, base + j, base, count, &best[0])
                cost = row[j] = best[j]
        push_block(grid, line, base // TILE, least_lower)
    for j in range(count):
        push_block(grid, &columns[j], top // TILE, least_higher[j])


cdef void fill_diagonal(const Grid *grid, Py_ssize_t base, Py_ssize_t count, bint free_hit,
                        cost_t never) noexcept nogil:
    cdef cost_t[TILE] best
    cdef Py_ssize_t j, lo
    for lo in range(base + count - 1, base - 1, -1):
        for j in range(count):
            best[j] = 0 if free_hit and base + j == lo else never
        for j in range(lo - base, count):
            try_guess(grid, lo, base + j, base, count, &best[0])
            (<cost_t *>grid.cells)[grid.starts[lo] + base + 1 + j] = best[j]


cdef by_queues(const cost_t[::1] passing, const cost_t[::1] failing, bint free_hit, cost_t[::1] cells,
               cost_t never, report):
    cdef Py_ssize_t n = passing.shape[0]
    check_sizes(n, failing.shape[0], cells.shape[0])
    cdef Py_ssize_t index, band, top, base, count, tiles = (n + TILE - 1) // TILE
    cdef int64_t[::1] starts = zeros("q", n + 1), line_words = zeros("q", (n + TILE) * sizeof(Line) // 8)
    cdef int32_t[::1] blocks = zeros("i", (n + TILE) * tiles)
    cdef cost_t[::1] leasts = zeros(typecode_of(cells.base), (n + TILE) * tiles)
    cdef Line *lines = <Line *>&line_words[0]  # every column's, then those of the rows in hand
    cdef Grid grid = Grid(&passing[0], &failing[0], &cells[0], &starts[0], &blocks[0], &leasts[0], n + TILE)
    cdef Pulse pulse = new_pulse(report)
    with nogil:
        for index in range(n + 1):
            starts[index] = row_start(n, index)
        for index in range(n):
            lines[index] = Line(0, 0, index, index)
        for band in range(tiles - 1, -1, -1):
            top = band * TILE
            for index in range(n, n + TILE):
                lines[index] = Line(0, 0, index, index)
            fill_diagonal(&grid, top, min(n - top, <Py_ssize_t>TILE), free_hit, never)
            for index in range(band + 1, tiles):
                base = index * TILE
                count = min(n - base, <Py_ssize_t>TILE)
                fill_tile(&grid, &lines[n], &lines[base], top, base, count, never)
                beat(&pulse, 4 * TILE * TILE, <double>(n - top) * (n - top) / n / n)


cdef by_scans(const cost_t[::1] passing, const cost_t[::1] failing, bint free_hit, cost_t[::1] cells,
              report):
    cdef Py_ssize_t n = passing.shape[0]
    check_sizes(n, failing.shape[0], cells.shape[0])
    cdef cost_t[::1] column = zeros(typecode_of(cells.base), n + 1)
    cdef cost_t[::1] least_failing = zeros(typecode_of(cells.base), n)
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


cdef read_tree(const cost_t[::1] passing, const cost_t[::1] failing, const cost_t[::1] cells):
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
