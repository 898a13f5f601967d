# A set of positions 0..n below 2^24, as a tree of 64-bit words: a bit says that the word below has one.

from libc.stdint cimport uint64_t
from libc.string cimport memset

from costsearch._kernels.compiled.arena cimport Arena, allocate
from costsearch._kernels.compiled.support cimport highest_bit, lowest_bit

cdef enum:
    LEVELS = 4


cdef struct Positions:
    uint64_t *words[LEVELS]


cdef inline size_t level_bytes(size_t n, int level) noexcept nogil:
    return (((n + 1) >> 6 * (level + 1)) + 1) * sizeof(uint64_t)


cdef inline int new_positions(Positions *p, size_t n, Arena *arena) except -1 nogil:
    cdef int level
    for level in range(LEVELS):
        p.words[level] = <uint64_t *>allocate(arena, level_bytes(n, level))
    return 0


cdef inline void reset(Positions *p, size_t n) noexcept nogil:
    # Leaves only n + 1, so that at_or_after always finds something.
    cdef int level
    for level in range(LEVELS):
        memset(p.words[level], 0, level_bytes(n, level))
    add(p, n + 1)


cdef inline bint has(const Positions *p, size_t position) noexcept nogil:
    return p.words[0][position >> 6] >> (position & 63) & 1


cdef inline void add(Positions *p, size_t position) noexcept nogil:
    cdef int level
    cdef uint64_t before
    for level in range(LEVELS):
        before = p.words[level][position >> 6]
        p.words[level][position >> 6] = before | <uint64_t>1 << (position & 63)
        if before:
            return
        position >>= 6


cdef inline void discard(Positions *p, size_t position) noexcept nogil:
    cdef int level
    for level in range(LEVELS):
        p.words[level][position >> 6] &= ~(<uint64_t>1 << (position & 63))
        if p.words[level][position >> 6]:
            return
        position >>= 6


cdef inline Py_ssize_t at_or_before(const Positions *p, size_t position) noexcept nogil:
    # There must be one.
    cdef int level = 0
    cdef uint64_t word = p.words[0][position >> 6] << (63 - (position & 63))
    while not word:
        position = (position >> 6) - 1
        level += 1
        word = p.words[level][position >> 6] << (63 - (position & 63))
    position -= 63 - highest_bit(word)
    while level:
        level -= 1
        position = position << 6 | highest_bit(p.words[level][position])
    return position


cdef inline Py_ssize_t at_or_after(const Positions *p, size_t position) noexcept nogil:
    cdef int level = 0
    cdef uint64_t word = p.words[0][position >> 6] >> (position & 63)
    while not word:
        position = (position >> 6) + 1
        level += 1
        word = p.words[level][position >> 6] >> (position & 63)
    position += lowest_bit(word)
    while level:
        level -= 1
        position = position << 6 | lowest_bit(p.words[level][position])
    return position
