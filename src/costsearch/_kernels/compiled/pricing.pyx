"""Reads a WeightedPricing, and sums its weights."""


cdef WeightedPricing read_weighted_pricing(pricing) except *:
    # The pointers are good while the caller holds `pricing`.
    cdef const double[::1] passing = pricing.passing
    cdef const double[::1] failing = pricing.failing
    cdef const double[::1] weights = pricing.weights
    return WeightedPricing(
        passing.shape[0], &passing[0], &failing[0], &weights[0], pricing.hit_pays, pricing.open_ended,
        pricing.is_two_price_game,
    )


cdef void sum_sides(const WeightedPricing *pricing, Py_ssize_t lo, Py_ssize_t hi, double *below,
                    double *above) noexcept nogil:
    # Sets below[j] to the weight of the range's first j outcomes, and above[j] to that of the rest.
    cdef Py_ssize_t count = outcome_count(pricing, lo, hi)
    cdef Py_ssize_t j
    cdef double from_left = 0
    cdef double from_right = 0
    below[0] = 0
    above[count] = 0
    for j in range(count):
        from_left += pricing.weights[lo + j]
        from_right += pricing.weights[lo + count - 1 - j]
        below[j + 1] = from_left
        above[count - 1 - j] = from_right
