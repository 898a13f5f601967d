"""The expected-cost DP. It is stated in the Python twin; this one is blocked, vectorised and threaded.

Cells are finished in blocks of 8 by 8, and blocks in tiles of 64 by 64. A thread takes a band of 64 rows
and works along it, one tile behind the band below. So A is kept only for the bands in progress.
"""

from cpython.pythread cimport (
    NOWAIT_LOCK, WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock, PyThread_type_lock,
)
from libc.math cimport INFINITY
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t
from libc.stdlib cimport calloc, free

from costsearch._kernels.compiled.odds cimport Odds, read_odds, sum_sides
from costsearch._kernels.compiled.support cimport Pulse, beat, grow, new_pulse, nth_from_middle, row_start

from threading import Thread

from costsearch._kernels._buffers import cell_count, new_tree, zeros

cdef extern from "minplus.h" nogil:
    ctypedef void (*MinPlus)(double *block, ptrdiff_t stride, const double *a, const double *b,
                             ptrdiff_t count, const double *ahead) noexcept nogil
    const MinPlus *min_plus_paths
    const char *const *min_plus_names
    int count_usable_paths()

cdef enum:
    BLOCK = 8
    TILE = 64
    DEPTH = 128  # guesses in one pass over a tile: its panels of A and B then share the first-level cache

# The instruction sets that this processor can run, fastest last.
VECTOR_PATHS = tuple([min_plus_names[path].decode() for path in range(count_usable_paths())])


cdef struct Grid:
    Odds odds  # padded with zeros, so that the last block needs no special case
    Py_ssize_t size  # n + 1, rounded up to whole blocks
    double *cells
    double *b  # for each 8 columns, B(k + 1, column) at [8k + column % 8]
    MinPlus min_plus


cdef struct Band:
    Py_ssize_t top
    double *a  # for each 8 rows, A(row, k) at [8k + row % 8]
    double[TILE] weight  # of each row, up to the last finished column
    double[TILE * TILE] tile


cdef inline double *a_panel(const Grid *grid, const Band *band, Py_ssize_t top) noexcept nogil:
    return band.a + (top - band.top) * grid.size


cdef inline double *b_panel(const Grid *grid, Py_ssize_t left) noexcept nogil:
    return grid.b + left * (left + BLOCK) // 2


cdef inline void relax(const Grid *grid, Band *band, Py_ssize_t top, Py_ssize_t left, Py_ssize_t first,
                       Py_ssize_t stop, const double *ahead) noexcept nogil:
    # Tries guesses first..stop on one block.
    if first < stop:
        grid.min_plus(&band.tile[top % TILE * TILE + left % TILE], TILE,
                      a_panel(grid, band, top) + BLOCK * first, b_panel(grid, left) + BLOCK * first,
                      stop - first, ahead)


cdef inline void finish_diagonal(const Grid *grid, Band *band, Py_ssize_t top) noexcept nogil:
    cdef double *a = a_panel(grid, band, top)
    cdef double *b = b_panel(grid, top)
    cdef Py_ssize_t lo, hi, k
    cdef double cost
    for lo in range(top + BLOCK - 1, top - 1, -1):
        band.weight[lo % TILE] = 0
        for hi in range(lo, top + BLOCK):
            cost = INFINITY if hi > lo else 0
            for k in range(lo, hi):
                cost = min(cost, a[BLOCK * k + lo - top] + b[BLOCK * k + hi - top])
            band.tile[lo % TILE * TILE + hi % TILE] = cost
            settle(&grid.odds, lo, hi, cost, &band.weight[lo % TILE], &a[BLOCK * hi + lo - top],
                   &b[BLOCK * (lo - 1 if lo else top + BLOCK - 1) + hi - top])


cdef inline void settle(const Odds *odds, Py_ssize_t lo, Py_ssize_t hi, double cost, double *weight,
                        double *a, double *b) noexcept nogil:
    # Turns a finished cell into its A and B.
    cdef double before = weight[0], after = before + odds.weights[hi]
    weight[0] = after
    a[0] = cost + odds.failing[hi] * (after if odds.hit_pays else before)
    b[0] = cost + odds.passing[lo - 1] * (after if odds.open_ended else before)


cdef inline void finish_block(const Grid *grid, Band *band, Py_ssize_t top, Py_ssize_t left) noexcept nogil:
    # Tries the guesses whose A or B lies in this very block, cell by cell.
    cdef Odds odds = grid.odds
    cdef double *a = a_panel(grid, band, top)
    cdef double *b = b_panel(grid, left)
    cdef double *tile_row
    cdef double[BLOCK] costs, new_a, new_b
    cdef double weight
    cdef Py_ssize_t i, j, k, lo
    for i in range(BLOCK - 1, -1, -1):
        lo = top + i
        tile_row = &band.tile[lo % TILE * TILE + left % TILE]
        weight = band.weight[lo % TILE]
        for j in range(BLOCK):
            costs[j] = tile_row[j]
        for k in range(top + BLOCK - 2, lo - 1, -1):
            for j in range(BLOCK):
                costs[j] = min(costs[j], a[BLOCK * k + i] + b[BLOCK * k + j])
        for j in range(BLOCK):
            settle(&odds, lo, left + j, costs[j], &weight, &new_a[j], &new_b[j])
            for k in range(j + 1, BLOCK):
                costs[k] = min(costs[k], new_a[j] + b[BLOCK * (left + j) + k])
        band.weight[lo % TILE] = weight
        for j in range(BLOCK):
            tile_row[j] = costs[j]
            a[BLOCK * (left + j) + i] = new_a[j]
            b[BLOCK * (lo - 1 if lo else left + BLOCK - 1) + j] = new_b[j]  # row 0 has no B: a spare slot


cdef void fill_tile(const Grid *grid, Band *band, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t bottom = min(band.top + TILE, grid.size), stop = min(start + TILE, grid.size)
    cdef Py_ssize_t top, left, lo, hi, last, n = grid.odds.n
    cdef const double *ahead
    for hi in range(TILE * TILE):
        band.tile[hi] = INFINITY

    # Guesses whose A and B both lie in other tiles: nearly all of the work.
    cdef Py_ssize_t first = bottom - 1
    while first < start:
        last = min(first + DEPTH, start)
        left = start
        while left < stop:
            if left + BLOCK < stop:
                ahead = b_panel(grid, left + BLOCK) + BLOCK * first
            else:
                ahead = b_panel(grid, start) + BLOCK * last
            top = band.top
            while top < bottom:
                relax(grid, band, top, left, first, last, ahead)
                ahead += last - first
                top += BLOCK
            left += BLOCK
        first = last

    top = bottom - BLOCK
    while top >= band.top:
        if start == band.top:
            finish_diagonal(grid, band, top)
        left = max(start, top + BLOCK)
        while left < stop:
            relax(grid, band, top, left, top + BLOCK - 1, min(bottom - 1, left), band.tile)
            relax(grid, band, top, left, max(start, bottom - 1), left, band.tile)
            finish_block(grid, band, top, left)
            left += BLOCK
        top -= BLOCK

    for lo in range(band.top, min(bottom, n + 1)):
        for hi in range(max(lo, start), min(stop, n + 1)):
            grid.cells[row_start(n, lo) + hi] = band.tile[lo % TILE * TILE + hi - start]


cdef class Crew:
    """What the threads of one fill share. A tile's lock is held until that tile is finished."""

    cdef Grid grid
    cdef object buffers  # that the grid points into: a helper may outlive an interrupted join
    cdef Py_ssize_t tiles, bands_left
    cdef bint stopped
    cdef double pairs_done
    cdef PyThread_type_lock guard  # for the three fields above it
    cdef PyThread_type_lock *locks

    def __cinit__(self, Py_ssize_t tiles):
        cdef Py_ssize_t index
        self.tiles = self.bands_left = tiles
        self.guard = PyThread_allocate_lock()
        self.locks = <PyThread_type_lock *>calloc(tiles * tiles, sizeof(PyThread_type_lock))
        if not self.guard or not self.locks:
            raise MemoryError
        for index in range(tiles * tiles):
            if index % tiles >= index // tiles:
                self.locks[index] = PyThread_allocate_lock()
                if not self.locks[index]:
                    raise MemoryError
                PyThread_acquire_lock(self.locks[index], NOWAIT_LOCK)

    def __dealloc__(self):
        cdef Py_ssize_t index
        for index in range(self.tiles * self.tiles if self.locks else 0):
            if self.locks[index]:
                PyThread_free_lock(self.locks[index])
        free(self.locks)
        if self.guard:
            PyThread_free_lock(self.guard)

    cdef void stop(self) noexcept nogil:
        PyThread_acquire_lock(self.guard, WAIT_LOCK)
        self.stopped = True
        PyThread_release_lock(self.guard)

    cdef Py_ssize_t next_band(self) noexcept nogil:
        PyThread_acquire_lock(self.guard, WAIT_LOCK)
        self.bands_left -= 1
        cdef Py_ssize_t band = -1 if self.stopped else self.bands_left
        PyThread_release_lock(self.guard)
        return band

    cdef double claim(self, double pairs) noexcept nogil:
        # The fraction of all the work that has been claimed, or -1 once stopped.
        cdef double size = self.tiles * TILE
        PyThread_acquire_lock(self.guard, WAIT_LOCK)
        self.pairs_done += pairs
        cdef double fraction = -1 if self.stopped else 6 * self.pairs_done / (size * size * size)
        PyThread_release_lock(self.guard)
        return fraction

    def work(self, double[::1] scratch, report):
        cdef Pulse pulse = new_pulse(report)
        cdef Band *band = <Band *>&scratch[TILE * self.grid.size]
        cdef Py_ssize_t row = -1, column = self.tiles, pairs
        cdef double fraction = 0
        band.a = &scratch[0]
        try:
            with nogil:
                while fraction >= 0:
                    if column == self.tiles:
                        row = column = self.next_band()
                        if row < 0:
                            break
                        band.top = row * TILE
                    if column > row:
                        PyThread_acquire_lock(self.locks[(row + 1) * self.tiles + column], WAIT_LOCK)
                    pairs = (column - row) * TILE * TILE * TILE
                    fraction = self.claim(pairs)
                    if fraction >= 0:
                        fill_tile(&self.grid, band, column * TILE)
                        PyThread_release_lock(self.locks[row * self.tiles + column])
                        column += 1
                        beat(&pulse, pairs // 16, fraction)
        finally:
            if row >= 0:  # it ends early: the band above must not wait for ever
                self.stop()
                for column in range(column, self.tiles):
                    PyThread_release_lock(self.locks[row * self.tiles + column])


cdef object padded(const double *values, Py_ssize_t count, Py_ssize_t size):
    # With one zero before, for passing[-1].
    cdef double[::1] copy = zeros("d", size + 1)
    cdef Py_ssize_t index
    for index in range(count):
        copy[index + 1] = values[index]
    return copy


def fill(passing, failing, weights, bint hit_pays, bint open_ended, double[::1] cells not None,
         Py_ssize_t threads, report, vector_path=VECTOR_PATHS[len(VECTOR_PATHS) - 1]):
    cdef Odds odds = read_odds(passing, failing, weights, hit_pays, open_ended)
    if cells.shape[0] != cell_count(odds.n) or threads < 1:
        raise ValueError("the buffers' sizes do not match")
    cdef Py_ssize_t n = odds.n, size = (n // BLOCK + 1) * BLOCK, path = VECTOR_PATHS.index(vector_path)
    cdef double[::1] passes = padded(odds.passing, n, size), fails = padded(odds.failing, n, size)
    cdef double[::1] chances = padded(odds.weights, n + open_ended, size)
    cdef double[::1] b = zeros("d", size * (size + BLOCK) // 2)
    cdef Crew crew = Crew((size + TILE - 1) // TILE)
    crew.grid = Grid(Odds(n, &passes[1], &fails[1], &chances[1], hit_pays, open_ended), size, &cells[0],
                     &b[0], min_plus_paths[path])
    crew.buffers = passes, fails, chances, b, cells
    scratches = [zeros("d", TILE * size + sizeof(Band) // 8 + 1) for _ in range(threads)]
    helpers = []
    try:
        for scratch in scratches[1:]:
            helper = Thread(target=crew.work, args=(scratch, None), name="costsearch")
            try:
                helper.start()
            except RuntimeError:  # no more threads to be had: the others take its bands
                break
            helpers.append(helper)
        crew.work(scratches[0], report)
        for helper in helpers:
            helper.join()
    finally:
        crew.stop()
        for helper in helpers:
            helper.join()


cdef struct Table:
    Odds odds
    const double *cells
    double *below
    double *above
    Pulse pulse


cdef Py_ssize_t choose(void *context, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Table *table = <Table *>context
    cdef Odds *odds = &table.odds
    cdef Py_ssize_t rank, k, guess = nth_from_middle(lo, hi, 0)
    cdef double lower, higher, best = INFINITY
    sum_sides(odds, lo, hi, table.below, table.above)
    for rank in range(hi - lo):
        k = nth_from_middle(lo, hi, rank)
        lower = table.cells[row_start(odds.n, lo) + k] + odds.failing[k] * table.below[k + odds.hit_pays - lo]
        higher = table.cells[row_start(odds.n, k + 1) + hi] + odds.passing[k] * table.above[k + 1 - lo]
        if lower + higher < best:
            best, guess = lower + higher, k
    beat(&table.pulse, 10 * (hi - lo), 1.0)
    return guess


def tree(passing, failing, weights, bint hit_pays, bint open_ended, const double[::1] cells not None):
    cdef Odds odds = read_odds(passing, failing, weights, hit_pays, open_ended)
    if cells.shape[0] != cell_count(odds.n):
        raise ValueError("the buffers' sizes do not match")
    cdef double[::1] sums = zeros("d", 2 * (odds.n + 2))
    cdef Table table = Table(odds, &cells[0], &sums[0], &sums[odds.n + 2], new_pulse(None))
    guesses = new_tree(odds.n)
    cdef int32_t[::1] slots = guesses
    with nogil:
        grow(&slots[0], 0, odds.n, choose, &table)
    return guesses
