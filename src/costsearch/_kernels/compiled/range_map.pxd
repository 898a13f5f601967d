# A hash table from a range to its least cost and guess. A range's bucket lies within the range itself, so a
# search that works along the candidates stays in the cache.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.stacks cimport Stack, push

cdef enum:
    MOST_PER_BUCKET = 2  # on average
    MOST_ENTRIES = 1 << 30


cdef struct Entry:
    double cost
    int32_t lo
    int32_t hi
    int32_t guess
    int32_t older  # in its bucket; entries count from 1, and 0 ends a list


cdef struct RangeMap:
    Py_ssize_t n
    int spread  # each candidate has 2^spread buckets
    int32_t *newest  # of each bucket
    Stack entries


cdef inline void free_range_map(RangeMap *ranges) noexcept nogil:
    free(ranges.newest)
    free(ranges.entries.items)


cdef inline int64_t bytes_held(const RangeMap *ranges) noexcept nogil:
    cdef int64_t buckets = <int64_t>ranges.n << ranges.spread
    return buckets * sizeof(int32_t) + <int64_t>ranges.entries.room * sizeof(Entry)


cdef inline Entry *entry_at(const RangeMap *ranges, int32_t number) noexcept nogil:
    return <Entry *>ranges.entries.items + number - 1


cdef inline int32_t *bucket_of(const RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef uint64_t share = <uint32_t>(<uint32_t>(hi - lo) * 2654435761U)  # of 2^32, by the golden ratio
    cdef uint64_t choices = <uint64_t>(hi - lo) << ranges.spread
    return ranges.newest + (lo << ranges.spread) + (share * choices >> 32)


cdef inline const Entry *look_up(const RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    # NULL if it is not there.
    cdef int32_t number = bucket_of(ranges, lo, hi)[0]
    cdef const Entry *entry
    while number:
        entry = entry_at(ranges, number)
        if entry.lo == lo and entry.hi == hi:
            return entry
        number = entry.older
    return NULL


cdef inline void link(RangeMap *ranges, int32_t number) noexcept nogil:
    cdef Entry *entry = entry_at(ranges, number)
    cdef int32_t *bucket = bucket_of(ranges, entry.lo, entry.hi)
    entry.older = bucket[0]
    bucket[0] = number


cdef inline int spread_out(RangeMap *ranges, int spread) except -1 nogil:
    # Also makes the first buckets, of a map that has only its `n`.
    cdef int32_t number
    free(ranges.newest)
    ranges.spread = spread
    ranges.newest = <int32_t *>calloc(ranges.n << spread, sizeof(int32_t))
    if not ranges.newest:
        refuse(True)
    for number in range(1, <int32_t>ranges.entries.count + 1):
        link(ranges, number)
    return 0


cdef inline int store(RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi, double cost,
                      Py_ssize_t guess) except -1 nogil:
    if ranges.entries.count == MOST_ENTRIES:
        refuse(True)
    if ranges.entries.count // MOST_PER_BUCKET > ranges.n << ranges.spread:
        spread_out(ranges, ranges.spread + 1)
    cdef Entry *entry = <Entry *>push(&ranges.entries, sizeof(Entry))
    entry[0] = Entry(cost, <int32_t>lo, <int32_t>hi, <int32_t>guess, 0)
    link(ranges, <int32_t>ranges.entries.count)
    return 0
