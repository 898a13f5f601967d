from libc.stdint cimport int32_t, uint32_t

from costsearch._kernels.compiled.arena cimport Arena
from costsearch._kernels.compiled.support cimport Pulse


cdef struct Record:
    int32_t end
    int32_t guess
    uint32_t earlier  # the last one before it with the same start


cdef struct Records:  # they are numbered from 1, so that 0 means none
    Py_ssize_t n
    Record **pages
    size_t page_count
    uint32_t count
    uint32_t *latest  # for each start
    Arena *arena


cdef int new_records(Records *records, Py_ssize_t n, Arena *arena) except -1 nogil
cdef void forget(Records *records) noexcept nogil
cdef int record(Records *records, int32_t start, int32_t end, int32_t guess) except -1 nogil
cdef int copy_block(Records *records, const Records *block, int32_t base) except -1 nogil
cdef int write_tree(Records *records, int32_t *guesses, Pulse *pulse) except -1 nogil
