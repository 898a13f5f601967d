from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.stacks cimport Stack
from costsearch._kernels.compiled.topdown_flat cimport Rules
from costsearch._kernels.compiled.work cimport Work


cdef struct Prices:
    const int64_t *passing
    const int64_t *failing
    Rules rules


cdef struct Choice:  # a guess, and the nodes that hold the trees of its sides
    int32_t guess
    int32_t lower
    int32_t higher


cdef struct Sweeper:  # it starts as zeros, but for `work`
    # Falling prices are read in a mirror, where position k is candidate -k and the answers change places.
    Prices prices
    Py_ssize_t direction
    int32_t lo
    int32_t hi
    int64_t winning_budget  # the last that won
    Stack winning_nodes  # as that budget left them
    Stack nodes
    Stack visits
    Work *work


cdef int64_t decide_by_sweeps(Sweeper *sweeper, const Prices *prices, int32_t lo, int32_t hi,
                              bint is_mirrored, int64_t budget) except -1 nogil
cdef Choice choice_at(Sweeper *sweeper, int32_t place, int32_t lo, int32_t hi) noexcept nogil
cdef void free_sweeper(Sweeper *sweeper) noexcept nogil
