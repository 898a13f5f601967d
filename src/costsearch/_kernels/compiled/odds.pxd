# The prices and weights that the expected-cost kernels share.

cdef struct Odds:
    Py_ssize_t n
    const double *passing
    const double *failing
    const double *weights
    bint hit_pays
    bint open_ended


cdef inline Odds read_odds(const double[::1] passing, const double[::1] failing, const double[::1] weights,
                           bint hit_pays, bint open_ended) except *:
    # The pointers are good while the caller holds the buffers.
    if passing is None or failing is None or weights is None:
        raise TypeError("a buffer is None")
    if not 0 < passing.shape[0] == failing.shape[0] == weights.shape[0] - open_ended:
        raise ValueError("the buffers' sizes do not match")
    return Odds(passing.shape[0], &passing[0], &failing[0], &weights[0], hit_pays, open_ended)


cdef inline void sum_sides(const Odds *odds, Py_ssize_t lo, Py_ssize_t hi, double *below,
                           double *above) noexcept nogil:
    # below[j] is the weight of the range's first j outcomes, and above[j] that of the rest.
    cdef Py_ssize_t j, count = hi + odds.open_ended - lo
    cdef double rising = 0, falling = 0
    below[0] = above[count] = 0
    for j in range(count):
        rising += odds.weights[lo + j]
        falling += odds.weights[lo + count - 1 - j]
        below[j + 1] = rising
        above[count - 1 - j] = falling
