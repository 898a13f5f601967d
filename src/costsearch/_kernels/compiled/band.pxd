# Where the expected-cost kernel keeps its terms, and how each is formed. With W the running sum of weights:
#
#     A(lo, k)  = E(lo, k)  + failing[k]      * W(lo, k + hit_pays) + hit_charges[k]
#     B(lo, hi) = E(lo, hi) + passing[lo - 1] * W(lo, hi + open_ended)
#
# Only E is kept whole. A thread holds A for its own rows, and B for the columns of its tile: that of a
# finished row is formed again, by the same operations, when a guess needs it.

from libc.math cimport INFINITY
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.pricing cimport WeightedPricing
from costsearch._kernels.compiled.support cimport prefetch, row_start


cdef extern from "minplus.h" nogil:
    ctypedef struct VectorPath:
        const char *name
        void (*min_plus)(double *block, ptrdiff_t stride, const double *a, const double *b,
                         const int32_t *guesses, ptrdiff_t count) noexcept nogil
        void (*find_gaps)(double *gaps, const double *panel, ptrdiff_t stride, ptrdiff_t panels,
                          ptrdiff_t rival, const int32_t *guesses, ptrdiff_t count) noexcept nogil
    const VectorPath *vector_paths
    int count_usable_paths()


cdef enum:
    BLOCK = 8  # the side of the smallest square, and the width of a panel
    TILE = 64  # the side of the largest, and the number of guesses in a group
    LISTS = 4  # one for each side from TILE down to BLOCK
    # Work is counted in pairs tried. These are what the other steps take, by that measure.
    WORK_PER_CELL = 70
    WORK_PER_TERM = 5  # that is formed again, or compared with a rival's


cdef struct Group:
    # 64 guesses, one of them their leader, as seen from a tile's rows alone or its columns alone.
    double central  # the leader's A in the central row, or its B in the central column
    Py_ssize_t rival  # the last champion that it met; champions seldom change
    double lead  # gap(leader, rival)
    double least_gap  # of these:
    double[TILE] gaps  # gap(k, leader)


cdef struct Grid:
    WeightedPricing odds  # padded with zeros, so that the last block needs no special case
    const double *hit_charges  # in a game with two prices, what each hit pays times its weight; else zeros
    Py_ssize_t size  # n + 1, rounded up to whole blocks
    Py_ssize_t room  # the guesses that a list or a panel has room for; odd, so panels share no cache sets
    double *cells  # E
    int32_t *leaders  # one guess of each group
    double *diagonals  # for each tile on the diagonal, the B of its own guesses
    # For each column of tiles, about the groups before it; see `groups_before`.
    Group *column_groups
    double *starts  # W(k + 1, the first column) for each of their guesses
    VectorPath path


cdef struct Band:
    # One thread's 64 rows, and the tile of them that it is filling.
    const Grid *grid
    int32_t champion  # of the last tile
    int64_t work  # on this tile
    double *a  # a panel for each 8 rows: A(lo, k) at [8k + lo % 8]
    double *b  # a panel for each 8 columns: B(k + 1, hi) at [8k + hi % 8], from k = -1
    Group *row_groups
    double *scratch  # two numbers for each guess of a list
    int32_t *lists  # LISTS lists of guesses, `room` apart
    double[TILE] weight  # of each row, up to its last finished column
    double[TILE * TILE] tile  # the least of the guesses tried so far


cdef inline Py_ssize_t groups_before(Py_ssize_t left) noexcept nogil:
    # Column j of tiles has j groups, and they follow those of the columns to its left.
    return left // TILE * (left // TILE - 1) // 2


cdef inline double *a_panel(const Band *band, size_t lo) noexcept nogil:
    return band.a + lo % TILE // BLOCK * BLOCK * band.grid.room


cdef inline double *b_panel(const Band *band, size_t hi) noexcept nogil:
    return band.b + hi % TILE // BLOCK * BLOCK * band.grid.room


cdef inline double *cell(Band *band, size_t lo, size_t hi) noexcept nogil:
    return &band.tile[lo % TILE * TILE + hi % TILE]


cdef inline void settle(const Grid *grid, Py_ssize_t lo, Py_ssize_t hi, double cost, double *weight,
                        double *a, double *b) noexcept nogil:
    # Turns a finished cell into its A and B.
    cdef const WeightedPricing *odds = &grid.odds
    cdef double before = weight[0]
    cdef double after = before + odds.weights[hi]
    weight[0] = after
    a[0] = cost + (odds.failing[hi] * (after if odds.hit_pays else before) + grid.hit_charges[hi])
    b[0] = cost + odds.passing[lo - 1] * (after if odds.open_ended else before)


cdef inline void fetch_guess(const Band *band, Py_ssize_t left, Py_ssize_t k) noexcept nogil:
    # Asks for the memory that `recall` will read and write.
    cdef const double *row = band.grid.cells + row_start(band.grid.odds.n, k + 1) + left
    cdef Py_ssize_t j
    for j in range(TILE // BLOCK):
        prefetch(row + BLOCK * j)
        prefetch(b_panel(band, BLOCK * j) + BLOCK * k)
    prefetch(row + TILE - 1)


cdef inline double form_b(double *b, const double *costs, const double *weights, double price,
                          double weight) noexcept nogil:
    # For 8 columns of a row, from the first one's weight. Returns the weight of the column after them.
    cdef double[BLOCK] terms
    cdef Py_ssize_t j
    for j in range(BLOCK):
        terms[j] = weight
        weight += weights[j]
    for j in range(BLOCK):
        terms[j] = costs[j] + price * terms[j]
    for j in range(BLOCK):
        b[j] = terms[j]
    return weight


cdef inline void recall(Band *band, Py_ssize_t left, const int32_t *guesses, Py_ssize_t count) noexcept nogil:
    # Forms B for guesses before the tile's columns, whose rows are finished.
    cdef const Grid *grid = band.grid
    cdef const double *starts = grid.starts + TILE * groups_before(left)
    cdef const double *weights = grid.odds.weights + left + (1 if grid.odds.open_ended else 0)
    cdef const double *row
    cdef Py_ssize_t n = grid.odds.n
    cdef Py_ssize_t width = min(n + 1 - left, <Py_ssize_t>TILE)
    cdef Py_ssize_t index, j, k, first
    cdef double[BLOCK] edge
    cdef double price, weight
    for index in range(count):
        k = guesses[index]
        row = grid.cells + row_start(n, k + 1) + left
        price = grid.odds.passing[k]
        weight = starts[k] + grid.odds.weights[left] if grid.odds.open_ended else starts[k]
        first = 0
        while first + BLOCK <= width:
            weight = form_b(b_panel(band, first) + BLOCK * k, row + first, weights + first, price, weight)
            first += BLOCK
        if first < width:  # the padding repeats column n, so it keeps no guess alive
            for j in range(BLOCK):
                edge[j] = row[min(first + j, width - 1)]
            form_b(b_panel(band, first) + BLOCK * k, edge, weights + first, price, weight)
    band.work += WORK_PER_TERM * TILE * count


cdef inline void finish_diagonal(Band *band, Py_ssize_t top) noexcept nogil:
    cdef double *a = a_panel(band, top)
    cdef double *b = b_panel(band, top)
    cdef Py_ssize_t lo, hi, k
    cdef double cost
    for lo in range(top + BLOCK - 1, top - 1, -1):
        band.weight[lo % TILE] = 0
        for hi in range(lo, top + BLOCK):
            cost = INFINITY if hi > lo else 0
            for k in range(lo, hi):
                cost = min(cost, a[BLOCK * k + lo - top] + b[BLOCK * k + hi - top])
            cell(band, lo, hi)[0] = cost
            settle(band.grid, lo, hi, cost, &band.weight[lo % TILE], &a[BLOCK * hi + lo - top],
                   &b[BLOCK * (lo - 1) + hi - top])


cdef inline void pass_on(double *costs, Py_ssize_t j, double a, double *slot, const double *b) noexcept nogil:
    # Column j of a row is finished, and its A is `a`: try guess j in the columns after it.
    cdef Py_ssize_t later
    slot[BLOCK * j] = a
    for later in range(j + 1, BLOCK):
        costs[later] = min(costs[later], a + b[BLOCK * j + later])


cdef inline void finish_block(Band *band, Py_ssize_t top, Py_ssize_t left) noexcept nogil:
    # Tries the guesses among the block's own rows and columns, row by row. All others have been tried.
    cdef const WeightedPricing *odds = &band.grid.odds
    cdef double *a = a_panel(band, top)
    cdef double *b = b_panel(band, left)
    cdef const double *own = b + BLOCK * left
    cdef const double *fails = odds.failing + left
    cdef const double *hits = band.grid.hit_charges + left
    cdef Py_ssize_t hit_outcomes = 1 if odds.hit_pays else 0  # that pay the failing price besides those below
    cdef Py_ssize_t end_outcomes = 1 if odds.open_ended else 0  # that a range has besides its candidates
    cdef const double *below
    cdef double *row
    cdef double *slot
    cdef double[BLOCK][BLOCK + 1] weights
    cdef double[BLOCK] costs, charges, new_b
    cdef Py_ssize_t i, j, k, lo
    for i in range(BLOCK):
        weights[i][0] = band.weight[<size_t>top % TILE + i]
        for j in range(BLOCK):
            weights[i][j + 1] = weights[i][j] + odds.weights[left + j]
        band.weight[<size_t>top % TILE + i] = weights[i][BLOCK]
    for i in range(BLOCK - 1, -1, -1):
        lo = top + i
        row = cell(band, lo, left)
        slot = a + BLOCK * left + i
        below = &weights[i][hit_outcomes]
        for j in range(BLOCK):
            charges[j] = fails[j] * below[j] + hits[j]
        for j in range(BLOCK):
            costs[j] = row[j]
        for k in range(top + BLOCK - 1, lo - 1, -1):
            for j in range(BLOCK):
                costs[j] = min(costs[j], a[BLOCK * k + i] + b[BLOCK * k + j])
        # Written out, since compilers otherwise keep the costs in memory, at half the speed.
        pass_on(costs, 0, costs[0] + charges[0], slot, own)
        pass_on(costs, 1, costs[1] + charges[1], slot, own)
        pass_on(costs, 2, costs[2] + charges[2], slot, own)
        pass_on(costs, 3, costs[3] + charges[3], slot, own)
        pass_on(costs, 4, costs[4] + charges[4], slot, own)
        pass_on(costs, 5, costs[5] + charges[5], slot, own)
        pass_on(costs, 6, costs[6] + charges[6], slot, own)
        pass_on(costs, 7, costs[7] + charges[7], slot, own)
        for j in range(BLOCK):
            new_b[j] = costs[j] + odds.passing[lo - 1] * weights[i][j + end_outcomes]
        for j in range(BLOCK):
            row[j] = costs[j]
        for j in range(BLOCK):
            b[BLOCK * (lo - 1) + j] = new_b[j]
