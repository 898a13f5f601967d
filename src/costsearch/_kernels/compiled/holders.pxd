# The ranges that the frontier found, in order, and the tree that they give: a range's guess is that of
# the first found range to hold it.

from libc.stdint cimport int32_t, uint64_t

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros
from costsearch._kernels.compiled.support cimport Pulse, beat, grow

cdef enum:
    PAGE = 1024
    GUESS_BITS = 24


cdef struct Found:
    int32_t start
    int32_t end
    int32_t guess


cdef struct Page:
    Page *next
    Found[PAGE] found


cdef struct Log:
    Page *first
    Page *last
    size_t count
    Arena *arena


cdef packed struct Holder:
    uint64_t rank  # how early it was found, above its guess: the first found has the highest rank
    int32_t end


cdef struct Holders:
    Py_ssize_t n
    Holder *by_start
    size_t *stops  # where each start's run in by_start ends
    Py_ssize_t admitted  # the ranges that start before this are in `best`
    uint64_t *best  # a Fenwick tree: best[e] is the top rank among ends e..e + lowest bit of e
    Pulse *pulse


cdef inline int new_log(Log *log, Arena *arena) except -1 nogil:
    cdef Page *page = <Page *>allocate(arena, sizeof(Page))
    page.next = NULL
    log[0] = Log(page, page, 0, arena)
    return 0


cdef inline int record(Log *log, Py_ssize_t start, Py_ssize_t end, Py_ssize_t guess) except -1 nogil:
    cdef Found *found = &log.last.found[log.count % PAGE]
    found.start, found.end, found.guess = <int32_t>start, <int32_t>end, <int32_t>guess
    log.count += 1
    if log.count % PAGE == 0:
        log.last.next = <Page *>allocate(log.arena, sizeof(Page))
        log.last = log.last.next
        log.last.next = NULL
    return 0


cdef inline Py_ssize_t first_holders_guess(void *context, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Holders *h = <Holders *>context
    cdef size_t index
    cdef Py_ssize_t end
    cdef uint64_t rank
    if h.admitted <= lo:  # in preorder, lo never falls
        for index in range(h.stops[h.admitted - 1] if h.admitted else 0, h.stops[lo]):
            rank, end = h.by_start[index].rank, h.by_start[index].end
            while end > lo + 1 and h.best[end] < rank:
                h.best[end] = rank
                end &= end - 1
        h.admitted = lo + 1
    rank = 0
    while hi <= h.n:
        rank = max(rank, h.best[hi])
        hi += hi & -hi
    beat(h.pulse, 200, 1.0)
    return rank & ((1 << GUESS_BITS) - 1)


cdef inline int write_tree(Log *log, Py_ssize_t n, int32_t *guesses, Pulse *pulse) except -1 nogil:
    cdef Holders h = Holders(n, NULL, NULL, 0, NULL, pulse)
    h.by_start = <Holder *>allocate(log.arena, log.count * sizeof(Holder))
    h.stops = <size_t *>allocate_zeros(log.arena, (n + 1) * sizeof(size_t))
    h.best = <uint64_t *>allocate_zeros(log.arena, (n + 1) * sizeof(uint64_t))
    cdef size_t index, left = log.count
    cdef Found *found
    cdef Holder *holder
    cdef Page *page = log.first
    while page:  # a counting sort
        for index in range(<size_t>PAGE if page.next else log.count % PAGE):
            h.stops[page.found[index].start + 1] += 1
        page = page.next
        beat(pulse, 3 * PAGE, 1.0)
    for index in range(<size_t>n):
        h.stops[index + 1] += h.stops[index]
    page = log.first
    while page:
        for index in range(<size_t>PAGE if page.next else log.count % PAGE):
            found = &page.found[index]
            holder = &h.by_start[h.stops[found.start]]
            holder.rank, holder.end = <uint64_t>left << GUESS_BITS | <uint64_t>found.guess, found.end
            h.stops[found.start] += 1
            left -= 1
        page = page.next
        beat(pulse, 10 * PAGE, 1.0)
    return grow(guesses, 0, n, first_holders_guess, &h)
