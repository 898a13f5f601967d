# The least and greatest prices of any range, and whether they are in order, from a tree over groups of them.

from libc.stdint cimport INT64_MAX, int32_t, int64_t

cdef enum:
    GROUP = 16  # candidates in a leaf of the tree


cdef struct Extremes:
    int64_t least_passing
    int64_t least_failing
    int64_t most_passing
    int64_t most_failing
    int64_t least_sum  # of a candidate's two prices
    int32_t cheapest  # the first candidate with that sum
    unsigned char never_falls
    unsigned char never_rises


cdef struct Prices:
    const int64_t *passing
    const int64_t *failing
    Py_ssize_t groups
    Extremes *tree  # group g is at groups + g, and node i joins 2i and 2i + 1


cdef inline Extremes no_extremes() noexcept nogil:
    return Extremes(INT64_MAX, INT64_MAX, 0, 0, INT64_MAX, 0, True, True)


cdef inline bint is_monotone(const Extremes *extremes) noexcept nogil:
    return extremes.never_falls or extremes.never_rises


cdef inline Extremes join(Extremes left, Extremes right) noexcept nogil:
    cdef bint steps_up = left.most_passing <= right.least_passing and left.most_failing <= right.least_failing
    cdef bint steps_down = (left.least_passing >= right.most_passing
                            and left.least_failing >= right.most_failing)
    return Extremes(
        min(left.least_passing, right.least_passing),
        min(left.least_failing, right.least_failing),
        max(left.most_passing, right.most_passing),
        max(left.most_failing, right.most_failing),
        min(left.least_sum, right.least_sum),
        left.cheapest if left.least_sum <= right.least_sum else right.cheapest,
        left.never_falls & right.never_falls & steps_up,
        left.never_rises & right.never_rises & steps_down,
    )


cdef inline Extremes scan(const Prices *prices, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef Extremes found = no_extremes()
    cdef Extremes alone
    cdef int64_t passing, failing
    cdef Py_ssize_t k
    for k in range(lo, hi):
        passing = prices.passing[k]
        failing = prices.failing[k]
        alone = Extremes(passing, failing, passing, failing, passing + failing, <int32_t>k, True, True)
        found = join(found, alone)
    return found


cdef inline void fill_tree(Prices *prices) noexcept nogil:
    cdef Py_ssize_t node
    for node in range(prices.groups):
        prices.tree[prices.groups + node] = scan(prices, GROUP * node, GROUP * (node + 1))
    for node in range(prices.groups - 1, 0, -1):
        prices.tree[node] = join(prices.tree[2 * node], prices.tree[2 * node + 1])


cdef inline Extremes extremes_of(const Prices *prices, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef Py_ssize_t first = (lo + GROUP - 1) // GROUP
    cdef Py_ssize_t end = hi // GROUP
    if first >= end:
        return scan(prices, lo, hi)
    cdef Extremes left = scan(prices, lo, GROUP * first)
    cdef Extremes right = scan(prices, GROUP * end, hi)
    first += prices.groups
    end += prices.groups
    while first < end:
        if first % 2:
            left = join(left, prices.tree[first])
        if end % 2:
            right = join(prices.tree[end - 1], right)
        first = (first + 1) // 2
        end //= 2
    return join(left, right)
