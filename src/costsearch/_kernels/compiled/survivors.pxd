# Lists the guesses of a range that no other guess beats. The `_Scanner` of ../python/sparse.py states it.
# Weights are only ever added, since a difference of two large sums could lose a small one.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from costsearch._kernels.compiled.pricing cimport WeightedPricing, lower_charge
from costsearch._kernels.compiled.stacks cimport Stack, resize

cdef enum:
    BLOCK = 32  # a scan passes over this many guesses at once if none is cheap enough
    WORK_PER_SURVIVOR = 10  # work is counted in guesses and blocks scanned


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
    int64_t work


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


cdef inline double lowered(double limit, double charge, double spared) noexcept nogil:
    # The limit, given a guess that costs `charge` and spares this weight from paying another.
    cdef double slack = 1 + 1.0 / (<int64_t>1 << 40)  # a tie on paper survives its rounding
    return min(limit, charge / spared * slack) if spared > 0 else limit


cdef inline int scan(Scanner *scanner, Py_ssize_t start, Py_ssize_t stop, double below,
                     double after, double most_passing) except -1 nogil:
    # A guess is beaten by an earlier one if its failing price is over the limit.
    cdef const WeightedPricing *pricing = &scanner.pricing
    cdef double[BLOCK + 1] above  # from each outcome on
    cdef Py_ssize_t guess, place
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
            place = guess - start
            charge = lower_charge(pricing, guess, below) + pricing.passing[guess] * above[place + 1]
            # In a game a guess spares its own outcome too.
            found[count] = Survivor(charge, above[place + 1 if pricing.open_ended else place], guess)
            count += 1
            limit = lowered(limit, charge, below + pricing.weights[guess])
        below += pricing.weights[guess]
    scanner.found.count = count
    scanner.limit = limit
    scanner.work += stop - start
    return 0


cdef inline int add_unbeaten_by_earlier(Scanner *scanner, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    # The range is a head, then whole blocks, then a tail. Any of them may be empty.
    cdef Py_ssize_t head_stop = min(hi, (lo + BLOCK - 1) // BLOCK * BLOCK)
    cdef Py_ssize_t tail_start = max(head_stop, hi // BLOCK * BLOCK)
    cdef Py_ssize_t first_block = head_stop // BLOCK
    cdef Py_ssize_t end_block = tail_start // BLOCK
    cdef Py_ssize_t number
    cdef Block *block
    scanner.work += (hi - 1) // BLOCK - lo // BLOCK + 1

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
        most_passing = lowered(most_passing, block.least_dearer * total, block.weight_after)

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
            limit = lowered(limit, found[index].charge, found[index].spared_above)
            first -= 1
            found[first] = found[index]
    for index in range(end - first):
        found[before + index] = found[first + index]
    scanner.found.count = before + end - first
    scanner.work += WORK_PER_SURVIVOR * (end - first)
    return end - first
