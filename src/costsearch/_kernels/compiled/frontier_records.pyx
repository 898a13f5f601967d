"""The ranges that the frontier found, in order, and the tree that they give."""

from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros, enlarge, refuse
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, needs_guess, new_growth, place, prefetch,
)

cdef enum:
    GUESS_BITS = 24  # enough for the 10^7 candidates that the method takes
    PAGE = 1024  # records
    STARTS_AT_ONCE = 32
    MOST_CACHED = 1 << 17  # records


cdef int new_records(Records *records, Py_ssize_t n, Arena *arena) except -1 nogil:
    records[0] = Records(n, NULL, 1, 0, <uint32_t *>allocate_zeros(arena, n * sizeof(uint32_t)), arena)
    records.pages = <Record **>allocate(arena, sizeof(Record *))
    records.pages[0] = <Record *>allocate(arena, PAGE * sizeof(Record))
    records.pages[0][0].earlier = 0
    return 0


cdef void forget(Records *records) noexcept nogil:
    records.count = 0
    memset(records.latest, 0, records.n * sizeof(uint32_t))


cdef inline Record *numbered(const Records *records, uint32_t number) noexcept nogil:
    return &records.pages[number // PAGE][number % PAGE]


cdef inline Record *append(Records *records) except NULL nogil:
    if records.count == UINT32_MAX:  # after 48 GiB
        refuse(True)
    records.count += 1
    cdef size_t page = records.count // PAGE
    if page == records.page_count:
        if page & (page - 1) == 0:
            records.pages = <Record **>enlarge(records.arena, records.pages, page * sizeof(Record *))
        records.pages[page] = <Record *>allocate(records.arena, PAGE * sizeof(Record))
        records.page_count += 1
    return numbered(records, records.count)


cdef int record(Records *records, int32_t start, int32_t end, int32_t guess) except -1 nogil:
    append(records)[0] = Record(end, guess, records.latest[start])
    records.latest[start] = records.count
    return 0


cdef int copy_block(Records *records, const Records *block, int32_t base) except -1 nogil:
    # Adds the records of a block that starts at `base`.
    cdef uint32_t before = records.count
    cdef uint32_t number
    cdef Record found
    cdef Py_ssize_t start
    for number in range(block.count):
        found = numbered(block, number + 1)[0]
        append(records)[0] = Record(found.end + base, found.guess + base,
                                    found.earlier + before if found.earlier else 0)
    for start in range(min(block.n, records.n - base)):
        records.latest[base + start] = block.latest[start] + before if block.latest[start] else 0
    return 0


cdef void prefetch_starts(const Records *records, Py_ssize_t first) noexcept nogil:
    # Follows the lists of several starts side by side, so that their cache misses overlap.
    cdef uint32_t[STARTS_AT_ONCE] numbers
    cdef Py_ssize_t count = min(STARTS_AT_ONCE, records.n - first)
    cdef Py_ssize_t index, kept
    memcpy(numbers, records.latest + first, count * sizeof(uint32_t))
    while count:
        kept = 0
        for index in range(count):
            numbers[kept] = numbered(records, numbers[index]).earlier
            prefetch(numbered(records, numbers[kept]))
            kept += numbers[kept] != 0
        count = kept


cdef inline Py_ssize_t admit(const Records *records, uint64_t *best, Py_ssize_t start,
                             Py_ssize_t lo) noexcept nogil:
    # Enters in `best` the records of one start that could hold a range from `lo` on. Returns their number.
    cdef uint32_t number = records.latest[start]
    cdef const Record *found
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t end
    cdef uint64_t rank
    if start % STARTS_AT_ONCE == 0 and records.count > MOST_CACHED:
        prefetch_starts(records, start)
    while number:
        found = numbered(records, number)
        rank = <uint64_t>(UINT32_MAX - number) << GUESS_BITS | <uint64_t>found.guess
        end = found.end
        if end <= lo + 1:  # earlier ones are shorter still
            break
        while end > lo + 1 and best[end] < rank:
            best[end] = rank
            end &= end - 1
        number = found.earlier
        count += 1
    return count


cdef int write_tree(Records *records, int32_t *guesses, Pulse *pulse) except -1 nogil:
    # A range takes the guess of the first record to hold it. A rank is how early a record is, above its
    # guess. `best` is a Fenwick tree: best[e] has the top rank among the ends e to e + its lowest bit.
    cdef uint64_t *best = <uint64_t *>allocate_zeros(records.arena, (records.n + 1) * sizeof(uint64_t))
    cdef Growth growth = new_growth(guesses, 0, records.n)
    cdef Py_ssize_t start = 0
    cdef Py_ssize_t end, admitted
    cdef uint64_t rank
    while needs_guess(&growth):
        admitted = 0
        while start <= growth.lo:  # in preorder, lo never falls
            admitted += admit(records, best, start, growth.lo)
            start += 1
        rank = 0
        end = growth.hi
        while end <= records.n:
            rank = max(rank, best[end])
            end += end & -end
        place(&growth, rank & ((1 << GUESS_BITS) - 1))
        beat(pulse, 100 + 20 * admitted, 1.0)
    return 0
