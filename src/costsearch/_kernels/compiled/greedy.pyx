"""A quick guess for a low expected cost: the one with the most information for its price.

    score(k) = (information(k) / price(k))^2 * scale(k)

`price` is the guess's mean price in this range, and `scale` the plain mean of its two prices. A range takes
O(size) time and memory, so a tree takes O(n * depth). The Python twin explains the score and its constants,
and the two round alike, since they do the same operations in the same order.
"""

from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t

from costsearch._kernels.compiled.pricing cimport (
    WeightedPricing, outcome_count, read_weighted_pricing, sum_sides,
)
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, needs_guess, new_growth, new_pulse, nth_from_middle, place,
)

from costsearch._kernels._buffers import new_tree, zeros

cdef double FENCE_CREDIT = 0.5
cdef double LEAST_SHARE = 1.0 / 256

cdef enum:
    WORK_PER_GUESS = 20  # see `beat`


cdef struct Scan:
    WeightedPricing pricing
    double *below  # room for sum_sides() on the widest range
    double *above
    Pulse pulse


cdef struct Merit:
    double score
    double information  # which breaks ties


cdef inline double bits(double chance) noexcept nogil:
    return -chance * log2(chance) if chance > 0 else 0.0


cdef inline double score(double information, double price, double scale) noexcept nogil:
    price = max(price, LEAST_SHARE * scale)
    if price == 0 or scale == 0:
        return INFINITY
    return information / price * (scale / price * information)  # in an order that does not overflow


cdef inline Merit merit_of(const Scan *scan, Py_ssize_t lo, Py_ssize_t hi, Py_ssize_t k,
                           double total) noexcept nogil:
    cdef const WeightedPricing *pricing = &scan.pricing
    cdef double own = pricing.weights[k] / total
    cdef double not_higher = scan.below[k + 1 - lo] / total
    cdef double higher = scan.above[k + 1 - lo] / total
    cdef double information
    if pricing.open_ended:
        information = bits(not_higher) + bits(higher) + FENCE_CREDIT * (own + pricing.weights[k + 1] / total)
    else:
        information = bits(scan.below[k - lo] / total) + bits(higher) + bits(own) + FENCE_CREDIT * own

    cdef double pass_price = pricing.passing[k]
    cdef double fail_price = pricing.failing[k]
    cdef double price
    if pricing.is_two_price_game:
        # A price that cannot be paid here must not sway the scale, so the other stands in for it.
        if k == lo:
            fail_price = pass_price
        elif k == hi - 1 and not pricing.hit_pays:
            pass_price = fail_price
        price = fail_price * (scan.below[k - lo] / total) + pass_price * (own + higher)
    else:
        price = fail_price * not_higher + pass_price * higher
    return Merit(score(information, price, pass_price / 2 + fail_price / 2), information)


cdef inline bint is_better(Merit one, Merit other) noexcept nogil:
    if one.score == other.score:
        return one.information > other.information
    return one.score > other.score


cdef Py_ssize_t best_guess(Scan *scan, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # Of equal merits, the one nearest the middle.
    beat(&scan.pulse, WORK_PER_GUESS * (hi - lo), 0.0)
    sum_sides(&scan.pricing, lo, hi, scan.below, scan.above)
    cdef double total = scan.below[outcome_count(&scan.pricing, lo, hi)]
    cdef Py_ssize_t guess = nth_from_middle(lo, hi, 0)
    cdef Py_ssize_t rank, k
    cdef Merit best = Merit(-INFINITY, 0)
    cdef Merit merit
    if total == 0:
        return guess
    for rank in range(hi - lo):
        k = nth_from_middle(lo, hi, rank)
        merit = merit_of(scan, lo, hi, k, total)
        if is_better(merit, best):
            best = merit
            guess = k
    return guess


cdef Scan new_scan(pricing, double[::1] sums) except *:
    # Each half of `sums` has one more place than the range has outcomes.
    return Scan(read_weighted_pricing(pricing), &sums[0], &sums[sums.shape[0] // 2], new_pulse(None))


def choose(pricing, Py_ssize_t lo, Py_ssize_t hi):
    sums = zeros("d", 2 * (hi - lo + 2))
    cdef Scan scan = new_scan(pricing, sums)
    with nogil:
        guess = best_guess(&scan, lo, hi)
    return guess


def tree(pricing, Py_ssize_t lo, Py_ssize_t hi):
    sums = zeros("d", 2 * (hi - lo + 2))
    cdef Scan scan = new_scan(pricing, sums)
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], lo, hi)
    with nogil:
        while needs_guess(&growth):
            place(&growth, best_guess(&scan, growth.lo, growth.hi))
    return guesses
