# The ranges that the frontier found, in order, and the tree that they give: a range's guess is that of
# the first found range to hold it.

from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros, enlarge, refuse
from costsearch._kernels.compiled.support cimport Growth, Pulse, beat, needs_guess, new_growth, place

cdef enum:
    PAGE = 1024  # ranges
    GUESS_BITS = 24  # enough for the 10^7 candidates that the method takes


cdef struct Found:
    int32_t end
    int32_t guess
    uint32_t earlier  # the last one before it with the same start


cdef struct Log:
    Py_ssize_t n
    Found **pages  # ranges are numbered from 1, so that 0 means none
    uint32_t count
    uint32_t *latest  # for each start
    Arena *arena

    # While the tree is read. A rank is how early a range was found, above its guess.
    Py_ssize_t admitted  # the ranges that start before this are in `best`
    uint64_t *best  # a Fenwick tree: best[e] is the top rank among ends e..e + lowest bit of e
    Pulse *pulse


cdef inline int new_log(Log *log, Py_ssize_t n, Arena *arena) except -1 nogil:
    log.n = n
    log.count = 0
    log.arena = arena
    log.latest = <uint32_t *>allocate_zeros(arena, n * sizeof(uint32_t))
    log.pages = <Found **>allocate(arena, sizeof(Found *))
    log.pages[0] = <Found *>allocate(arena, PAGE * sizeof(Found))
    return 0


cdef inline Found *numbered(Log *log, uint32_t number) noexcept nogil:
    return &log.pages[number // PAGE][number % PAGE]


cdef inline Found *append(Log *log) except NULL nogil:
    log.count += 1
    cdef size_t page = log.count // PAGE
    if log.count % PAGE == 0:
        if log.count == 0:  # it wrapped, after 48 GiB
            refuse(True)
        if page & (page - 1) == 0:
            log.pages = <Found **>enlarge(log.arena, log.pages, page * sizeof(Found *))
        log.pages[page] = <Found *>allocate(log.arena, PAGE * sizeof(Found))
    return numbered(log, log.count)


cdef inline int record(Log *log, Py_ssize_t start, Py_ssize_t end, Py_ssize_t guess) except -1 nogil:
    cdef Found *found = append(log)
    found.end = <int32_t>end
    found.guess = <int32_t>guess
    found.earlier = log.latest[start]
    log.latest[start] = log.count
    return 0


cdef inline int repeat(Log *log, uint32_t count, Py_ssize_t base, Py_ssize_t shift) except -1 nogil:
    # Records the last `count` ranges again, moved by `shift`. They are all that start in base - shift..base.
    cdef Found *copy
    cdef Found *found
    cdef Py_ssize_t start
    for _ in range(count):
        copy = append(log)
        found = numbered(log, log.count - count)
        copy.end = <int32_t>(found.end + shift)
        copy.guess = <int32_t>(found.guess + shift)
        copy.earlier = found.earlier + count if found.earlier else 0
    for start in range(base, base + shift):
        log.latest[start] = log.latest[start - shift] + count if log.latest[start - shift] else 0
    return 0


cdef inline Py_ssize_t first_holders_guess(Log *log, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # O(log n), and as much again for each range that it admits.
    cdef Found *found
    cdef uint32_t number
    cdef Py_ssize_t work = 100
    cdef Py_ssize_t end
    cdef uint64_t rank
    while log.admitted <= lo:  # in preorder, lo never falls
        number = log.latest[log.admitted]
        while number:
            found = numbered(log, number)
            rank = <uint64_t>(UINT32_MAX - number) << GUESS_BITS | <uint64_t>found.guess
            end = found.end
            if end <= lo + 1:  # earlier ones are shorter still
                break
            while end > lo + 1 and log.best[end] < rank:
                log.best[end] = rank
                end &= end - 1
            number = found.earlier
            work += 20
        log.admitted += 1
    rank = 0
    while hi <= log.n:
        rank = max(rank, log.best[hi])
        hi += hi & -hi
    beat(log.pulse, work, 1.0)
    return rank & ((1 << GUESS_BITS) - 1)


cdef inline int write_tree(Log *log, int32_t *guesses, Pulse *pulse) except -1 nogil:
    log.admitted = 0
    log.pulse = pulse
    log.best = <uint64_t *>allocate_zeros(log.arena, (log.n + 1) * sizeof(uint64_t))
    cdef Growth growth = new_growth(guesses, 0, log.n)
    while needs_guess(&growth):
        place(&growth, first_holders_guess(log, growth.lo, growth.hi))
    return 0
