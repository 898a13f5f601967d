"""The least expected cost, trying only the guesses that could be best. The Python twin states the method.

Both meet the same ranges, and count the same steps for each.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.pricing cimport WeightedPricing, lower_charge, read_weighted_pricing
from costsearch._kernels.compiled.stacks cimport Stack, push, resize
from costsearch._kernels.compiled.support cimport (
    Growth, needs_guess, new_growth, new_pulse, nth_from_middle, place, rank_from_middle,
)
from costsearch._kernels.compiled.work cimport Work, give_up, spend

from costsearch._kernels._buffers import new_tree, zeros

cdef double UNKNOWN = -1  # as a cost

cdef enum:
    BLOCK = 32  # a scan passes over this many guesses at once if none is cheap enough
    STEPS_PER_SURVIVOR = 10  # a step is a guess or a block that is scanned
    MOST_PER_BUCKET = 2  # on average
    MOST_ENTRIES = 1 << 30
    NANOSECONDS_PER_STEP = 4
    FIRST_SPREAD = 2  # irregular prices meet about four ranges for each candidate


# ---- The guesses of a range that no other guess beats. Weights are only ever added, as in the twin.

cdef struct Survivor:
    double charge  # what the range's outcomes pay for it, times their weights
    double spared_above  # the weight that it spares from passing an earlier guess
    Py_ssize_t guess


cdef struct Block:
    double weight
    double least_passing
    double least_failing
    double least_dearer  # of a guess's two prices
    double weight_after  # within the range in hand
    double most_passing  # there, any guess of it that is dearer is beaten by a later block


cdef struct Scanner:
    WeightedPricing pricing
    Block *blocks  # n // BLOCK + 1 of them
    Stack found
    double limit
    double slack  # so that a tie on paper survives its rounding
    int64_t steps  # for the range in hand


cdef inline double sum_of(const Scanner *scanner, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t outcome
    for outcome in range(start, stop):
        total += scanner.pricing.weights[outcome]
    return total


cdef inline void sum_up_blocks(Scanner *scanner) noexcept nogil:
    cdef const WeightedPricing *pricing = &scanner.pricing
    cdef Py_ssize_t number, guess
    cdef Block block
    for number in range(pricing.n // BLOCK):
        block = Block(0, INFINITY, INFINITY, INFINITY, 0, 0)
        block.weight = sum_of(scanner, BLOCK * number, BLOCK * (number + 1))
        for guess in range(BLOCK * number, BLOCK * (number + 1)):
            block.least_passing = min(block.least_passing, pricing.passing[guess])
            block.least_failing = min(block.least_failing, pricing.failing[guess])
            block.least_dearer = min(block.least_dearer, max(pricing.passing[guess], pricing.failing[guess]))
        scanner.blocks[number] = block


cdef inline double lowered(const Scanner *scanner, double limit, double charge, double spared) noexcept nogil:
    # The limit, given a guess that costs `charge` and spares this weight from paying another.
    return min(limit, charge / spared * scanner.slack) if spared > 0 else limit


cdef inline int scan(Scanner *scanner, Py_ssize_t start, Py_ssize_t stop, double below,
                     double after, double most_passing) except -1 nogil:
    # A guess is beaten by an earlier one if its failing price is over the limit.
    cdef const WeightedPricing *pricing = &scanner.pricing
    cdef double[BLOCK + 1] above  # from each outcome on
    cdef Py_ssize_t guess, offset
    above[stop - start] = after
    for guess in range(stop - 1, start - 1, -1):
        after += pricing.weights[guess]
        above[guess - start] = after

    cdef Py_ssize_t count = scanner.found.count
    resize(&scanner.found, count + stop - start, sizeof(Survivor))
    cdef Survivor *found = <Survivor *>scanner.found.items
    cdef double limit = scanner.limit
    cdef double charge
    for guess in range(start, stop):
        if pricing.failing[guess] <= limit and pricing.passing[guess] <= most_passing:
            offset = guess - start
            charge = lower_charge(pricing, guess, below) + pricing.passing[guess] * above[offset + 1]
            # In a game a guess spares its own outcome too.
            found[count] = Survivor(charge, above[offset + 1 if pricing.open_ended else offset], guess)
            count += 1
            limit = lowered(scanner, limit, charge, below + pricing.weights[guess])
        below += pricing.weights[guess]
    scanner.found.count = count
    scanner.limit = limit
    scanner.steps += stop - start
    return 0


cdef inline int add_unbeaten_by_earlier(Scanner *scanner, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # The range is a head, then whole blocks, then a tail. Any of them may be empty.
    cdef Py_ssize_t head_stop = min(hi, (lo + BLOCK - 1) // BLOCK * BLOCK)
    cdef Py_ssize_t tail_start = max(head_stop, hi // BLOCK * BLOCK)
    cdef Py_ssize_t first_block = head_stop // BLOCK
    cdef Py_ssize_t end_block = tail_start // BLOCK
    cdef Py_ssize_t number
    cdef Block *block
    scanner.steps = (hi - 1) // BLOCK - lo // BLOCK + 1

    cdef double last_outcome = scanner.pricing.weights[hi] if scanner.pricing.open_ended else 0
    cdef double after = last_outcome + sum_of(scanner, tail_start, hi)
    for number in range(end_block - 1, first_block - 1, -1):
        scanner.blocks[number].weight_after = after
        after += scanner.blocks[number].weight
    cdef double below = sum_of(scanner, lo, head_stop)
    cdef double total = below + after
    if total == 0:
        return 0
    # Some guess of a block charges at most `least_dearer` for each unit of weight, and spares all after it.
    cdef double most_passing = INFINITY
    for number in range(end_block - 1, first_block - 1, -1):
        block = &scanner.blocks[number]
        block.most_passing = most_passing
        most_passing = lowered(scanner, most_passing, block.least_dearer * total, block.weight_after)

    scanner.limit = INFINITY
    if lo < head_stop:
        scan(scanner, lo, head_stop, 0, after, most_passing)
    for number in range(first_block, end_block):
        block = &scanner.blocks[number]
        if block.least_failing <= scanner.limit and block.least_passing <= block.most_passing:
            scan(scanner, BLOCK * number, BLOCK * (number + 1), below, block.weight_after, block.most_passing)
        below += block.weight
    if tail_start < hi:
        scan(scanner, tail_start, hi, below, last_outcome, INFINITY)
    return 0


cdef inline Py_ssize_t add_survivors(Scanner *scanner, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # Pushes them on `found`, and returns their count. It is 0 if there is no weight.
    cdef Py_ssize_t before = scanner.found.count
    add_unbeaten_by_earlier(scanner, lo, hi)
    cdef Survivor *found = <Survivor *>scanner.found.items
    cdef Py_ssize_t end = scanner.found.count
    cdef Py_ssize_t first = end  # the survivors gather at the end, in order
    cdef Py_ssize_t index
    cdef double limit = INFINITY  # a guess is beaten by a later one if its passing price is over this
    for index in range(end - 1, before - 1, -1):
        if scanner.pricing.passing[found[index].guess] <= limit:
            limit = lowered(scanner, limit, found[index].charge, found[index].spared_above)
            first -= 1
            found[first] = found[index]
    for index in range(end - first):
        found[before + index] = found[first + index]
    scanner.found.count = before + end - first
    scanner.steps += STEPS_PER_SURVIVOR * (end - first)
    return end - first


# ---- A hash table from a range to its least cost and guess. A range's bucket lies within the range itself,
# so a search that works along the candidates stays in the cache.

cdef struct Entry:
    double cost
    int32_t lo
    int32_t hi
    int32_t guess
    int32_t older  # in its bucket; entries count from 1, and 0 ends a list


cdef struct RangeMap:
    Py_ssize_t n
    int spread  # each candidate has 2^spread buckets
    int32_t *newest  # of each bucket
    Stack entries


cdef inline int64_t bytes_held(const RangeMap *ranges) noexcept nogil:
    cdef int64_t buckets = <int64_t>ranges.n << ranges.spread
    return buckets * sizeof(int32_t) + <int64_t>ranges.entries.room * sizeof(Entry)


cdef inline Entry *entry_at(const RangeMap *ranges, int32_t number) noexcept nogil:
    return <Entry *>ranges.entries.items + number - 1


cdef inline int32_t *bucket_of(const RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    cdef uint64_t share = <uint32_t>(<uint32_t>(hi - lo) * 2654435761U)  # of 2^32, by the golden ratio
    cdef uint64_t choices = <uint64_t>(hi - lo) << ranges.spread
    return ranges.newest + (lo << ranges.spread) + (share * choices >> 32)


cdef inline const Entry *look_up(const RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi) noexcept nogil:
    # NULL if it is not there.
    cdef int32_t number = bucket_of(ranges, lo, hi)[0]
    cdef const Entry *entry
    while number:
        entry = entry_at(ranges, number)
        if entry.lo == lo and entry.hi == hi:
            return entry
        number = entry.older
    return NULL


cdef inline void link(RangeMap *ranges, int32_t number) noexcept nogil:
    cdef Entry *entry = entry_at(ranges, number)
    cdef int32_t *bucket = bucket_of(ranges, entry.lo, entry.hi)
    entry.older = bucket[0]
    bucket[0] = number


cdef inline int spread_out(RangeMap *ranges, int spread) except -1 nogil:
    # Also makes the first buckets, of a map that has only its `n`.
    cdef int32_t number
    free(ranges.newest)
    ranges.spread = spread
    ranges.newest = <int32_t *>calloc(ranges.n << spread, sizeof(int32_t))
    if not ranges.newest:
        refuse(True)
    for number in range(1, <int32_t>ranges.entries.count + 1):
        link(ranges, number)
    return 0


cdef inline int store(RangeMap *ranges, Py_ssize_t lo, Py_ssize_t hi, double cost,
                      Py_ssize_t guess) except -1 nogil:
    if ranges.entries.count == MOST_ENTRIES:
        refuse(True)
    if ranges.entries.count // MOST_PER_BUCKET > ranges.n << ranges.spread:
        spread_out(ranges, ranges.spread + 1)
    cdef Entry *entry = <Entry *>push(&ranges.entries, sizeof(Entry))
    entry[0] = Entry(cost, <int32_t>lo, <int32_t>hi, <int32_t>guess, 0)
    link(ranges, <int32_t>ranges.entries.count)
    return 0


# ---- The search, with its recursion on the heap.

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
    int64_t most_survivors
    int64_t most_memory
    Work work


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
    cdef Py_ssize_t before = search.scanner.found.count
    cdef Py_ssize_t count = add_survivors(&search.scanner, lo, hi)
    cdef Call *call = <Call *>push(&search.calls, sizeof(Call))
    call[0] = Call(<int32_t>lo, <int32_t>hi, <int32_t>nth_from_middle(lo, hi, 0), 0, UNKNOWN, before)
    if count:
        call.cost = INFINITY

    search.work.fraction_done = 1 - <double>hi / search.known.n
    spend(&search.work, search.scanner.steps)
    if count > search.most_survivors:
        give_up()
    cdef int64_t stacks = search.scanner.found.room * sizeof(Survivor) + search.calls.room * sizeof(Call)
    if bytes_held(&search.known) + stacks > search.most_memory:
        refuse(False)
    return 0


cdef inline void consider(Call *call, Py_ssize_t guess, double cost) noexcept nogil:
    # Of equal guesses it takes the one nearest the middle.
    if cost > call.cost:
        return
    cdef Py_ssize_t rank = rank_from_middle(call.lo, call.hi, guess)
    if cost < call.cost or rank < rank_from_middle(call.lo, call.hi, call.guess):
        call.cost = cost
        call.guess = <int32_t>guess


cdef int run(Search *search) except -1 nogil:
    cdef Call *call
    cdef Survivor survivor
    cdef double lower_cost
    if search.scanner.pricing.n > 1:
        begin_call(search, 0, search.scanner.pricing.n)
    while search.calls.count:
        call = <Call *>search.calls.items + search.calls.count - 1
        if search.scanner.found.count == call.survivors_before:
            store(&search.known, call.lo, call.hi, call.cost, call.guess)
            search.calls.count -= 1
            continue
        survivor = (<Survivor *>search.scanner.found.items)[search.scanner.found.count - 1]
        if call.higher_cost == UNKNOWN:
            call.higher_cost = known_cost(search, survivor.guess + 1, call.hi)
        if call.higher_cost == UNKNOWN:
            begin_call(search, survivor.guess + 1, call.hi)
            continue
        lower_cost = known_cost(search, call.lo, survivor.guess)
        if lower_cost == UNKNOWN:
            begin_call(search, call.lo, survivor.guess)
            continue
        consider(call, survivor.guess, lower_cost + call.higher_cost + survivor.charge)
        call.higher_cost = UNKNOWN
        search.scanner.found.count -= 1
    return 0


cdef void write_tree(const Search *search, int32_t *guesses) noexcept nogil:
    # The parts of a range with no weight were never solved, and get binary search.
    cdef Growth growth = new_growth(guesses, 0, search.scanner.pricing.n)
    cdef const Entry *entry
    while needs_guess(&growth):
        entry = look_up(&search.known, growth.lo, growth.hi)
        place(&growth, entry.guess if entry else nth_from_middle(growth.lo, growth.hi, 0))


def solve(pricing, int64_t most_steps, int64_t most_survivors, int64_t most_memory, report):
    cdef Search search
    memset(&search, 0, sizeof(search))
    search.scanner.pricing = read_weighted_pricing(pricing)
    search.scanner.slack = 1 + (search.scanner.pricing.n + 4096) * DBL_EPSILON
    search.most_survivors = most_survivors
    search.most_memory = most_memory
    search.work = Work(most_steps, 0, NANOSECONDS_PER_STEP, 0.0, new_pulse(report))
    search.known.n = search.scanner.pricing.n
    cdef double[::1] blocks = zeros("d", (search.known.n // BLOCK + 1) * sizeof(Block) // sizeof(double))
    search.scanner.blocks = <Block *>&blocks[0]
    guesses = new_tree(search.scanner.pricing.n)
    cdef int32_t[::1] slots = guesses
    try:
        with nogil:
            sum_up_blocks(&search.scanner)
            spread_out(&search.known, FIRST_SPREAD)
            run(&search)
            write_tree(&search, &slots[0])
    finally:
        free(search.known.newest)
        free(search.known.entries.items)
        free(search.calls.items)
        free(search.scanner.found.items)
    return guesses
