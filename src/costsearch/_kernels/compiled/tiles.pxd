# Fills one tile of 64 by 64 cells of the expected-cost table. Row lo and column hi hold
#
#     E(lo, hi) = min over lo <= k < hi of A(lo, k) + B(k + 1, hi)
#
# A square of cells is given a list of the guesses that lie between its rows and its columns. Invariant: in
# each of its cells, every such guess is listed, or has been tried, or does no better than one that is or has.
# With gap(k, c) = min over rows [A(lo, k) - A(lo, c)] + min over columns [B(k + 1, hi) - B(c + 1, hi)]:
#
#     gap(k, c) >= 0                       k does no better than c anywhere in the square  (`prune`)
#     gap(k, c) >= gap(k, g) + gap(g, c)   for any guess g                                 (`screen`)

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from costsearch._kernels.compiled.band cimport (
    BLOCK, TILE, WORK_PER_CELL, WORK_PER_TERM, Band, Grid, Group, a_panel, b_panel, cell, fetch_guess,
    finish_block, finish_diagonal, groups_before, recall,
)
from costsearch._kernels.compiled.support cimport prefetch, row_start


cdef enum:
    DEPTH = 128  # guesses in one pass over a square: their panels then stay in the nearest caches


cdef struct Square:
    Py_ssize_t top
    Py_ssize_t left
    Py_ssize_t side


cdef struct Lines:
    # A square's rows of A, or its columns of B.
    const double *panel  # the first
    Py_ssize_t stride
    Py_ssize_t count  # of panels


cdef inline Lines rows_of(const Band *band, Square square) noexcept nogil:
    return Lines(a_panel(band, square.top), BLOCK * band.grid.room, square.side // BLOCK)


cdef inline Lines columns_of(const Band *band, Square square) noexcept nogil:
    cdef Py_ssize_t width = min(square.side, band.grid.size - square.left)
    return Lines(b_panel(band, square.left), BLOCK * band.grid.room, width // BLOCK)


cdef inline Py_ssize_t append_run(int32_t *guesses, Py_ssize_t count, Py_ssize_t first,
                                  Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(length):
        guesses[count + index] = <int32_t>(first + index)
    return count + length


cdef inline void try_guesses(Band *band, Square square, const int32_t *guesses,
                             Py_ssize_t count) noexcept nogil:
    # The dense kernel: every listed guess in every cell.
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t depth, i, j, ahead
    cdef Lines rows = rows_of(band, square)
    cdef Lines columns = columns_of(band, square)
    while first < count:
        depth = min(count - first, <Py_ssize_t>DEPTH)
        if square.side == TILE:
            recall(band, square.left, guesses + first, depth)
        for j in range(columns.count):
            for i in range(rows.count):
                if square.side == TILE:  # the tile's 64 blocks fetch the next pass's guesses between them
                    ahead = first + DEPTH + 2 * (j * rows.count + i)
                    fetch_guess(band, square.left, guesses[min(ahead, count - 1)])
                    fetch_guess(band, square.left, guesses[min(ahead + 1, count - 1)])
                band.grid.path.min_plus(cell(band, square.top + BLOCK * i, square.left + BLOCK * j), TILE,
                                        rows.panel + i * rows.stride, columns.panel + j * columns.stride,
                                        guesses + first, depth)
        first += depth
    band.work += <int64_t>count * rows.count * columns.count * BLOCK * BLOCK


cdef inline double central(Lines lines, Py_ssize_t k) noexcept nogil:
    return lines.panel[lines.count // 2 * lines.stride + BLOCK * k]


cdef inline void find_gaps(Band *band, double *gaps, Lines lines, Py_ssize_t rival, const int32_t *guesses,
                           Py_ssize_t count) noexcept nogil:
    band.grid.path.find_gaps(gaps, lines.panel, lines.stride, lines.count, rival, guesses, count)
    band.work += WORK_PER_TERM * BLOCK * lines.count * count


cdef inline Py_ssize_t prune(Band *band, Square square, const int32_t *guesses, Py_ssize_t count,
                             int32_t *kept) noexcept nogil:
    # Keeps the champion, which is the best guess of a central cell, and those that might beat it.
    cdef Lines rows = rows_of(band, square)
    cdef Lines columns = columns_of(band, square)
    cdef double *by_rows = band.scratch
    cdef double *by_columns = band.scratch + count
    cdef Py_ssize_t total = 1
    cdef Py_ssize_t index
    cdef int32_t champion = guesses[0]
    cdef double least = INFINITY
    cdef double cost
    for index in range(count):
        cost = central(rows, guesses[index]) + central(columns, guesses[index])
        champion = guesses[index] if cost < least else champion
        least = min(least, cost)
    find_gaps(band, by_rows, rows, champion, guesses, count)
    find_gaps(band, by_columns, columns, champion, guesses, count)
    kept[0] = champion  # the loop drops it, since its own gap is 0
    for index in range(count):
        kept[total] = guesses[index]
        total += by_rows[index] + by_columns[index] < 0
    return total


cdef inline void sum_up(Band *band, Group *group, Lines lines, Py_ssize_t first) noexcept nogil:
    # Leaves what `screen` needs to know of the group that starts at guess `first`.
    cdef Py_ssize_t leader = band.grid.leaders[first // TILE]
    cdef Py_ssize_t j
    cdef double least = 0
    find_gaps(band, group.gaps, lines, leader, band.lists, append_run(band.lists, 0, first, TILE))
    for j in range(TILE):
        least = min(least, group.gaps[j])
    group.central = central(lines, leader)
    group.rival = leader
    group.lead = 0
    group.least_gap = least


cdef inline double lead_of(Band *band, Group *group, Lines lines, int32_t leader) noexcept nogil:
    if group.rival != band.champion:
        group.rival = band.champion
        find_gaps(band, &group.lead, lines, band.champion, &leader, 1)
    return group.lead


cdef inline Py_ssize_t screen(Band *band, Square tile) noexcept nogil:
    # Writes the tile's list, in a few steps for each group that has no hope and 64 for any other.
    cdef const Grid *grid = band.grid
    cdef Lines rows = rows_of(band, tile)
    cdef Lines columns = columns_of(band, tile)
    cdef Py_ssize_t first = tile.top // TILE + 1
    cdef Py_ssize_t stop = tile.left // TILE
    cdef Py_ssize_t total = 1
    cdef Py_ssize_t group, j
    cdef Group *by_rows = band.row_groups
    cdef Group *by_columns = grid.column_groups + groups_before(tile.left)
    cdef int32_t *kept = band.lists
    cdef double *bars = band.scratch  # a guess stays if its gap from its leader is below its group's
    cdef double cost, least
    if first == stop:
        band.champion = grid.leaders[first]
        return 0
    recall(band, tile.left, &band.champion, 1)
    least = central(rows, band.champion) + central(columns, band.champion)
    for group in range(first, stop):
        cost = by_rows[group].central + by_columns[group].central
        if cost < least:
            band.champion = grid.leaders[group]
            least = cost

    kept[0] = band.champion
    for group in range(first, stop):
        kept[total] = grid.leaders[group]
        total += by_columns[group].rival != band.champion
    recall(band, tile.left, kept, total)

    for group in range(first, stop):
        bars[group] = -(lead_of(band, &by_rows[group], rows, grid.leaders[group])
                        + lead_of(band, &by_columns[group], columns, grid.leaders[group]))
        if by_rows[group].least_gap + by_columns[group].least_gap >= bars[group]:
            bars[group] = -INFINITY
        else:
            for j in range(TILE // BLOCK):
                prefetch(&by_columns[group].gaps[BLOCK * j + BLOCK - 1])
        prefetch(by_columns + stop + group)  # the next tile's

    total = 1
    for group in range(first, stop):
        for j in range(TILE if bars[group] > -INFINITY else 0):
            kept[total] = <int32_t>(TILE * group + j)
            total += by_rows[group].gaps[j] + by_columns[group].gaps[j] < bars[group]
    return total


cdef inline void fetch_ahead(const Band *band, size_t top, size_t left) noexcept nogil:
    # Where this block's cells are going, and its share of the A and the diagonal of the next tile.
    cdef const Grid *grid = band.grid
    cdef Py_ssize_t i
    for i in range(BLOCK):
        prefetch(grid.cells + row_start(grid.odds.n, top + i) + left)
        prefetch(a_panel(band, top) + BLOCK * (left + TILE + i))
        if top % TILE <= left % TILE:
            prefetch(grid.diagonals + TILE * (left + TILE) + BLOCK * (top % TILE + i))


cdef inline void fill_square(Band *band, Square square, int32_t *guesses, Py_ssize_t count) noexcept nogil:
    # Its quarters' lists go in the next of `band.lists`.
    cdef const Grid *grid = band.grid
    cdef Py_ssize_t top = square.top
    cdef Py_ssize_t left = square.left
    cdef Py_ssize_t half = square.side // 2
    cdef int32_t *kept = guesses + grid.room
    if left >= grid.size:
        return
    if square.side == BLOCK:
        fetch_ahead(band, top, left)
        grid.path.min_plus(cell(band, top, left), TILE, a_panel(band, top), b_panel(band, left),
                           guesses, count)
        finish_block(band, top, left)
        band.work += BLOCK * BLOCK * (count + WORK_PER_CELL)
        return
    if count > DEPTH and 3 * count > left - top:  # pruning has failed here
        try_guesses(band, square, guesses, count)
        count = 0
    elif count:
        if square.side == TILE:
            recall(band, left, guesses, count)
        count = prune(band, square, guesses, count, kept)
        if square.side == TILE:
            band.champion = kept[0]
    fill_square(band, Square(top + half, left, half), kept, count)
    fill_square(band, Square(top, left, half), kept, append_run(kept, count, top + half, half))
    count = append_run(kept, count, left, half)
    fill_square(band, Square(top + half, left + half, half), kept, count)
    fill_square(band, Square(top, left + half, half), kept, append_run(kept, count, top + half, half))


cdef inline void fill_triangle(Band *band, Py_ssize_t top, Py_ssize_t side) noexcept nogil:
    if top >= band.grid.size:
        return
    if side == BLOCK:
        finish_diagonal(band, top)
        return
    fill_triangle(band, top + side // 2, side // 2)
    fill_triangle(band, top, side // 2)
    fill_square(band, Square(top, top + side // 2, side // 2), band.lists, 0)


cdef inline void fill_tile(Band *band, Py_ssize_t top, Py_ssize_t left) noexcept nogil:
    # The tiles to its left and those below it must be finished.
    cdef const Grid *grid = band.grid
    cdef Square tile = Square(top, left, TILE)
    cdef Py_ssize_t n = grid.odds.n
    cdef Py_ssize_t panels = columns_of(band, tile).count
    cdef Py_ssize_t index, lo, hi
    cdef double *diagonal = grid.diagonals + TILE * left
    cdef double *starts = grid.starts + TILE * groups_before(left)
    cdef int32_t last_guess = <int32_t>(top + TILE - 1)  # whose B is in the band below
    band.work = 0
    for index in range(TILE * TILE):
        band.tile[index] = INFINITY

    if top == left:
        fill_triangle(band, top, TILE)
        for index in range(panels):  # every tile above it will want the B of these guesses
            memcpy(diagonal + index * BLOCK * TILE, b_panel(band, BLOCK * index) + BLOCK * left,
                   BLOCK * BLOCK * (index + 1) * sizeof(double))
    else:
        for index in range(panels):
            memcpy(b_panel(band, BLOCK * index) + BLOCK * left, diagonal + index * BLOCK * TILE,
                   BLOCK * BLOCK * (index + 1) * sizeof(double))
        for lo in range(max(top, 1), top + TILE):
            starts[lo - 1] = band.weight[lo - top]
        recall(band, left, &last_guess, 1)
        fill_square(band, tile, band.lists, screen(band, tile))
        sum_up(band, grid.column_groups + groups_before(left) + top // TILE, columns_of(band, tile), top)
        if left + TILE < grid.size:
            sum_up(band, band.row_groups + left // TILE, rows_of(band, tile), left)

    for lo in range(top, min(top + TILE, n + 1)):
        hi = max(lo, left)
        memcpy(grid.cells + row_start(n, lo) + hi, cell(band, lo, hi),
               (min(left + TILE, n + 1) - hi) * sizeof(double))
