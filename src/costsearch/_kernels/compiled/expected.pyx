"""Shares the expected-cost table out among threads. The Python twin states the method.

    E(lo, hi) = min over lo <= k < hi of A(lo, k) + B(k + 1, hi)

A thread takes a band of 64 rows and works along it, one tile behind the band below. Invariant: when a tile
starts, all tiles to its left and below it are finished. expected_tiles.pyx fills it.
The caller has scaled the weights so that every sum is below 2^1020.
"""

cimport cython
from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
    PyThread_type_lock,
)
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from costsearch._kernels.compiled.expected_tiles cimport (
    BLOCK, LISTS, TILE, Band, Grid, Group, count_usable_paths, fill_tile, groups_before, vector_paths,
)
from costsearch._kernels.compiled.pricing cimport (
    WeightedPricing, lower_charge, outcome_count, read_weighted_pricing, sum_sides,
)
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, needs_guess, new_growth, new_pulse, nth_from_middle, place, row_start,
)

from costsearch._kernels._buffers import new_tree, zeros
from costsearch._kernels._threads import share_work

# The instruction sets that this processor can run, fastest last.
VECTOR_PATHS = tuple([vector_paths[path].name.decode() for path in range(count_usable_paths())])


cdef class SharedWork:
    """What the threads of one fill share.

    A thread holds the lock of its tile's column, and takes the next one before it lets go. So no band
    overtakes the band below it. A band that ends early leaves zeros, but the table is then thrown away.
    """

    cdef Grid grid
    cdef list buffers  # that the grid points into: a helper may outlive an interrupted join
    cdef Py_ssize_t tiles  # along one side
    cdef PyThread_type_lock *locks  # for each column of tiles, and one past the last
    cdef cython.pymutex guard  # for the three fields below it
    cdef Py_ssize_t bands_left, tiles_done
    cdef double work_left  # each tile's work is the same on any thread, so the end's sign is too

    def __cinit__(self, cells, Py_ssize_t tiles, double most_work):
        self.buffers = [cells]
        self.tiles = tiles
        self.bands_left = tiles
        self.work_left = most_work
        self.locks = <PyThread_type_lock *>calloc(tiles + 1, sizeof(PyThread_type_lock))
        if not self.locks:
            raise MemoryError
        for column in range(tiles + 1):
            self.locks[column] = PyThread_allocate_lock()
            if not self.locks[column]:
                raise MemoryError

    def __dealloc__(self):
        for column in range(self.tiles + 1 if self.locks else 0):
            if self.locks[column]:
                PyThread_free_lock(self.locks[column])
        free(self.locks)

    cdef void *take(self, Py_ssize_t size) except NULL:
        # That many zero bytes, from the start of a cache line, for as long as this object lasts.
        cdef double[::1] buffer = zeros("d", size // 8 + 9)
        self.buffers.append(buffer)
        return <char *>&buffer[0] + -<uintptr_t>&buffer[0] % 64

    cdef double *padded(self, const double *values, Py_ssize_t count) except NULL:
        # With one zero before, for passing[-1].
        cdef double *copy = <double *>self.take(8 * self.grid.room) + 1
        memcpy(copy, values, 8 * count)
        return copy

    cdef Band *new_band(self) except NULL:
        cdef Py_ssize_t room = self.grid.room
        cdef Band *band = <Band *>self.take(sizeof(Band))
        band.grid = &self.grid
        band.a = <double *>self.take(8 * (2 * TILE * room + BLOCK))
        band.b = band.a + TILE * room + BLOCK
        band.row_groups = <Group *>self.take(sizeof(Group) * self.tiles)
        band.scratch = <double *>self.take(8 * 2 * room)
        band.lists = <int32_t *>self.take(4 * LISTS * room)
        return band

    def work(self, report):
        cdef Pulse pulse = new_pulse(report)
        cdef Band *band = self.new_band()
        cdef Py_ssize_t row
        with nogil:
            while True:
                with self.guard:
                    if not self.bands_left or self.work_left < 0:
                        break
                    self.bands_left -= 1
                    row = self.bands_left
                    PyThread_acquire_lock(self.locks[row], WAIT_LOCK)
                self.fill_band(band, row, &pulse)

    cdef int fill_band(self, Band *band, Py_ssize_t row, Pulse *pulse) except -1 nogil:
        cdef Py_ssize_t column = row
        cdef double fraction
        try:
            while column < self.tiles:
                fill_tile(band, row * TILE, column * TILE)
                PyThread_acquire_lock(self.locks[column + 1], WAIT_LOCK)
                PyThread_release_lock(self.locks[column])
                column += 1
                with self.guard:
                    self.tiles_done += 1
                    fraction = 2.0 * self.tiles_done / self.tiles / (self.tiles + 1)
                    self.work_left -= band.work
                    if self.work_left < 0:
                        break
                beat(pulse, band.work // 8, fraction)
        finally:
            PyThread_release_lock(self.locks[column])
        return 0


cdef void find_leaders(const WeightedPricing *pricing, int32_t *leaders) noexcept:
    # The cheapest guess of each group, and of those the one with most weight beside it.
    cdef Py_ssize_t k
    cdef double least = 0
    cdef double most = 0
    cdef double price, beside
    for k in range(pricing.n):
        price = pricing.passing[k] / 2 + pricing.failing[k] / 2
        beside = pricing.weights[k] + pricing.weights[k + 1]
        if k % TILE == 0 or price < least or (price == least and beside > most):
            leaders[k // TILE], least, most = <int32_t>k, price, beside


def fill(pricing, double[::1] cells not None,
         Py_ssize_t threads, double most_work, report, vector_path=VECTOR_PATHS[len(VECTOR_PATHS) - 1]):
    cdef WeightedPricing given = read_weighted_pricing(pricing)
    cdef Py_ssize_t n = given.n
    cdef Py_ssize_t path = VECTOR_PATHS.index(vector_path)
    cdef Py_ssize_t guess
    cdef SharedWork shared = SharedWork(cells, n // TILE + 1, most_work)
    cdef Grid *grid = &shared.grid
    grid.size = (n // BLOCK + 1) * BLOCK
    grid.room = grid.size + TILE + 1
    grid.pricing = given
    grid.pricing.passing = shared.padded(given.passing, n)
    grid.pricing.failing = shared.padded(given.failing, n)
    grid.pricing.weights = shared.padded(given.weights, outcome_count(&given, 0, n))
    cdef double *hit_charges = <double *>shared.padded(given.passing, 0)
    if given.hit_pays and given.is_two_price_game:  # a hit does not pay the lower side's price
        grid.pricing.hit_pays = False
        for guess in range(n):
            hit_charges[guess] = given.passing[guess] * given.weights[guess]
    grid.hit_charges = hit_charges
    grid.cells = &cells[0]
    grid.path = vector_paths[path]
    grid.leaders = <int32_t *>shared.take(4 * shared.tiles)
    grid.diagonals = <double *>shared.take(8 * TILE * TILE * shared.tiles)
    grid.column_groups = <Group *>shared.take(sizeof(Group) * groups_before(TILE * shared.tiles))
    grid.starts = <double *>shared.take(8 * TILE * groups_before(TILE * shared.tiles))
    find_leaders(&grid.pricing, grid.leaders)
    share_work(shared.work, threads, report)
    return shared.work_left >= 0


cdef struct Table:
    WeightedPricing pricing
    const double *cells
    double *below
    double *above
    Pulse pulse


cdef Py_ssize_t choose(Table *table, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef WeightedPricing *pricing = &table.pricing
    cdef Py_ssize_t guess = nth_from_middle(lo, hi, 0)
    cdef Py_ssize_t rank, k
    cdef double best = INFINITY
    cdef double lower, higher, cost
    sum_sides(pricing, lo, hi, table.below, table.above)
    for rank in range(hi - lo):
        k = nth_from_middle(lo, hi, rank)
        lower = table.cells[row_start(pricing.n, lo) + k] + lower_charge(pricing, k, table.below[k - lo])
        higher = table.cells[row_start(pricing.n, k + 1) + hi] + pricing.passing[k] * table.above[k + 1 - lo]
        cost = lower + higher
        if cost < best:
            best = cost
            guess = k
    beat(&table.pulse, 10 * (hi - lo), 1.0)
    return guess


def tree(pricing, const double[::1] cells not None):
    cdef WeightedPricing given = read_weighted_pricing(pricing)
    cdef double[::1] sums = zeros("d", 2 * (given.n + 2))
    cdef Table table = Table(given, &cells[0], &sums[0], &sums[given.n + 2], new_pulse(None))
    guesses = new_tree(given.n)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], 0, given.n)
    with nogil:
        while needs_guess(&growth):
            place(&growth, choose(&table, growth.lo, growth.hi))
    return guesses
