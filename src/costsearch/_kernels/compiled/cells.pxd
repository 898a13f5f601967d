# What the three kernels of the interval method share.
#
# `cells` is a triangle with F(lo, hi) at row_start(n, lo) + hi. It has the prices' type, and the caller
# promises that this holds any price plus any cell, so no sum overflows. Each kernel picks that type by hand,
# because Cython's own dispatch on memoryviews imports NumPy.

from libc.stdint cimport int32_t, int64_t

from costsearch._kernels.compiled.support cimport row_start

ctypedef fused cost_t:
    int32_t
    int64_t
    double


cdef inline int check_sizes(pricing, cells) except -1:
    cdef Py_ssize_t n = len(pricing.passing)
    if n == 0 or len(pricing.failing) != n or len(cells) != row_start(n, n) + n + 1:
        raise ValueError("the buffers' sizes do not match")
    return 0
