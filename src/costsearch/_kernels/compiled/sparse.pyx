"""The least expected cost by the recurrence, from the top down, trying only the guesses that could be best.

Put a guess j on top of a tree whose root is k. Every outcome now pays for j, and those on the far side of j
no longer pay for k. If that is a saving, k is not the best guess. Among irregular prices about three guesses
of a range *survive*, whatever its size, so few ranges are ever met. docs/methods/sparse.md has the proof.

The Python twin meets the same ranges, and counts the same work for each.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.pricing cimport WeightedPricing, lower_charge, read_weighted_pricing
from costsearch._kernels.compiled.range_map cimport (
    Entry, RangeMap, bytes_held, free_range_map, look_up, spread_out, store,
)
from costsearch._kernels.compiled.stacks cimport Stack, push
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, needs_guess, new_growth, new_pulse, nth_from_middle, place,
)
from costsearch._kernels.compiled.survivors cimport (
    BLOCK, Block, Scanner, Survivor, add_survivors, sum_up_blocks,
)

from costsearch._kernels._buffers import new_tree, zeros

cdef double UNKNOWN = -1  # as a cost

cdef enum:
    NANOSECONDS_PER_WORK = 4
    FIRST_SPREAD = 2  # irregular prices meet about four ranges for each candidate


cdef struct Call:  # a range that is being solved
    int32_t lo
    int32_t hi
    int32_t guess  # the best so far
    double cost
    double higher_cost  # of the survivor in hand, which is the last on the stack
    Py_ssize_t survivors_before  # those from here on are its own


cdef struct Search:
    Scanner scanner
    RangeMap known
    Stack calls
    int64_t most_work
    int64_t most_survivors
    int64_t most_memory
    Pulse pulse


cdef inline double known_cost(const Search *search, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef const WeightedPricing *pricing = &search.scanner.pricing
    cdef const Entry *entry
    if hi - lo > 1:
        entry = look_up(&search.known, lo, hi)
        return entry.cost if entry else UNKNOWN
    if hi == lo:
        return 0
    cdef double above = pricing.weights[hi] if pricing.open_ended else 0
    return lower_charge(pricing, lo, 0) + pricing.passing[lo] * above


cdef int begin_call(Search *search, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # Returns whether the search is still within its limits on work.
    cdef Py_ssize_t before = search.scanner.found.count
    cdef int64_t work_before = search.scanner.work
    cdef Py_ssize_t count = add_survivors(&search.scanner, lo, hi)
    cdef Call *call = <Call *>push(&search.calls, sizeof(Call))
    call[0] = Call(<int32_t>lo, <int32_t>hi, <int32_t>nth_from_middle(lo, hi, 0), 0, UNKNOWN, before)
    if count:
        call.cost = INFINITY

    if search.scanner.work > search.most_work or count > search.most_survivors:
        return False
    cdef int64_t stacks = search.scanner.found.room * sizeof(Survivor) + search.calls.room * sizeof(Call)
    if bytes_held(&search.known) + stacks > search.most_memory:
        refuse(False)
    beat(&search.pulse, NANOSECONDS_PER_WORK * (search.scanner.work - work_before),
         1 - <double>hi / search.known.n)
    return True


cdef inline Py_ssize_t rank_from_middle(const Call *call, Py_ssize_t guess) noexcept nogil:
    cdef Py_ssize_t distance = guess - nth_from_middle(call.lo, call.hi, 0)
    return 2 * distance - 1 if distance > 0 else -2 * distance


cdef inline void consider(Call *call, Py_ssize_t guess, double cost) noexcept nogil:
    # Of equal guesses it takes the one nearest the middle.
    if cost > call.cost:
        return
    if cost < call.cost or rank_from_middle(call, guess) < rank_from_middle(call, call.guess):
        call.cost = cost
        call.guess = <int32_t>guess


cdef int run(Search *search) except -1 nogil:
    # Returns whether it finished within its limits on work.
    cdef Call *call
    cdef Survivor survivor
    cdef double lower_cost
    cdef bint may_go_on = search.scanner.pricing.n == 1 or begin_call(search, 0, search.scanner.pricing.n)
    while may_go_on and search.calls.count:
        call = <Call *>search.calls.items + search.calls.count - 1
        if search.scanner.found.count == call.survivors_before:
            store(&search.known, call.lo, call.hi, call.cost, call.guess)
            search.calls.count -= 1
            continue
        survivor = (<Survivor *>search.scanner.found.items)[search.scanner.found.count - 1]
        if call.higher_cost == UNKNOWN:
            call.higher_cost = known_cost(search, survivor.guess + 1, call.hi)
        if call.higher_cost == UNKNOWN:
            may_go_on = begin_call(search, survivor.guess + 1, call.hi)
            continue
        lower_cost = known_cost(search, call.lo, survivor.guess)
        if lower_cost == UNKNOWN:
            may_go_on = begin_call(search, call.lo, survivor.guess)
            continue
        consider(call, survivor.guess, lower_cost + call.higher_cost + survivor.charge)
        call.higher_cost = UNKNOWN
        search.scanner.found.count -= 1
    return may_go_on


cdef void write_tree(const Search *search, int32_t *guesses) noexcept nogil:
    # The parts of a range with no weight were never solved, and get binary search.
    cdef Growth growth = new_growth(guesses, 0, search.scanner.pricing.n)
    cdef const Entry *entry
    while needs_guess(&growth):
        entry = look_up(&search.known, growth.lo, growth.hi)
        place(&growth, entry.guess if entry else nth_from_middle(growth.lo, growth.hi, 0))


def solve(pricing, int64_t most_work, int64_t most_survivors, int64_t most_memory, report):
    cdef Search search
    memset(&search, 0, sizeof(search))
    search.scanner.pricing = read_weighted_pricing(pricing)
    search.most_work = most_work
    search.most_survivors = most_survivors
    search.most_memory = most_memory
    search.pulse = new_pulse(report)
    search.known.n = search.scanner.pricing.n
    cdef double[::1] blocks = zeros("d", (search.known.n // BLOCK + 1) * sizeof(Block) // sizeof(double))
    search.scanner.blocks = <Block *>&blocks[0]
    guesses = new_tree(search.scanner.pricing.n)
    cdef int32_t[::1] slots = guesses
    cdef bint is_finished
    try:
        with nogil:
            sum_up_blocks(&search.scanner)
            spread_out(&search.known, FIRST_SPREAD)
            is_finished = run(&search)
            if is_finished:
                write_tree(&search, &slots[0])
    finally:
        free_range_map(&search.known)
        free(search.calls.items)
        free(search.scanner.found.items)
    return guesses if is_finished else None
