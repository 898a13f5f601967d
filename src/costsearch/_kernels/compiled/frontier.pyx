"""The least worst cost by way of the maximal ranges alone. docs/methods/frontier.md has the proof.

Ranges [start, end) are found in order of cost, as Dijkstra's algorithm finds
distances. After the rounds at budget t:

    a range costs at most t  <=>  a range of the frontier holds it
    no range of the frontier holds another, so they sort alike by start and by end

A new range offers itself, through each guess beside it, to the range on that guess's other side. Time and
memory are about linear in the ranges found: 5n to 7n for irregular prices, and n^2 / 2 at worst. The Python
twin takes the same steps in the same order, and counts them alike.

A budget is 64 bits: an integer, or the bits of a float, which sort as the floats do since none is
negative. The caller promises fewer than 2^24 candidates, and that a budget plus a price fits.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from costsearch._kernels.compiled.arena cimport Arena, allocate, enlarge, free_arena, new_arena
from costsearch._kernels.compiled.frontier_positions cimport (
    Positions, add, at_or_after, at_or_before, discard, has, new_positions, reset,
)
from costsearch._kernels.compiled.frontier_queue cimport (
    Chunk, Offer, Queue, clear, new_queue, push, recycle, take_cheapest,
)
from costsearch._kernels.compiled.frontier_records cimport (
    Records, copy_block, forget, new_records, record, write_tree,
)
from costsearch._kernels.compiled.support cimport (
    WORK_BETWEEN_POLLS, Pulse, bits_of, double_of, highest_bit, new_pulse, poll,
)
from costsearch._kernels.compiled.work cimport give_up

from costsearch._kernels._buffers import new_tree, typecode_of
from costsearch._kernels._threads import share_work

cdef enum:
    OPEN = -1  # the missing end of a one-sided offer, or the guess of a range that is on record already
    WORK_PER_STEP = 40


cdef struct Site:  # what is known about one position, on one cache line
    uint64_t passing
    int32_t previous  # the nearest guess on each side that this one does not beat
    int32_t next
    int32_t end_of  # the frontier range that starts here, if `starts` has this position
    int32_t start_of  # the one that ends here, if `ends` has it
    uint64_t round_found  # of the range that ends here


cdef struct Cover:  # with two prices: how far each side of a guess is paid for, or OPEN
    int32_t start
    int32_t end


cdef struct Frontier:  # the search of one block, or of everything
    Py_ssize_t n
    const uint64_t *passing
    const uint64_t *failing
    int block_bits  # while the blocks are being joined, and otherwise 0
    Queue *queue
    Offer *exported  # for the last search, by the block in hand; otherwise NULL
    size_t exported_count
    size_t exported_room
    int32_t near  # ranges that start by `near`, or end from `far`, have been exported
    int32_t far

    bint one_price
    bint is_game
    bint floats
    int free_size  # the candidates in a range that costs nothing
    Site *sites
    Cover *covers
    Positions starts  # of the frontier's ranges
    Positions ends
    uint64_t round  # only ever rises, even from block to block
    int64_t work  # the steps so far
    int64_t most_work
    Records records

    # For progress alone.
    Pulse pulse
    double done  # the share of all the work before this search, and this search's own
    double share
    double most_budget  # what binary search might pay
    int32_t widest  # of the ranges found


cdef inline int offer(Frontier *f, uint64_t price, int32_t start, int32_t end, int32_t guess) except -1 nogil:
    # At the present budget plus `price`. A range inside one block was found when that block was solved.
    if f.block_bits and start >> f.block_bits == (end - 1) >> f.block_bits:
        return 0
    cdef uint64_t budget = f.queue.budget
    if f.floats:
        budget = bits_of(double_of(budget) + double_of(price))
    else:
        budget += price
    return push(f.queue, budget, start, end, guess)


cdef inline double as_double(Frontier *f, uint64_t amount) noexcept nogil:
    return double_of(amount) if f.floats else <double><int64_t>amount


cdef inline int pass_time(Frontier *f, int64_t steps) except -1 nogil:
    # As `beat` does for the other kernels. The fraction is a guess, and is worked out only when it is needed.
    cdef double fraction
    f.pulse.work += WORK_PER_STEP * steps
    if f.pulse.work >= WORK_BETWEEN_POLLS:
        fraction = max(as_double(f, f.queue.budget) / f.most_budget, <double>f.widest / f.n)
        poll(&f.pulse, f.done + f.share * fraction)
    return 0


cdef inline bint beats(Frontier *f, Py_ssize_t rival, Py_ssize_t guess) noexcept nogil:
    # Whether `rival` is no dearer in either price. An exact tie goes to the rounder position, so that a few
    # skips cross any run of equal prices.
    cdef uint64_t rival_pass = f.sites[rival].passing
    cdef uint64_t own_pass = f.sites[guess].passing
    cdef uint64_t rival_fail = f.failing[rival]
    cdef uint64_t own_fail = f.failing[guess]
    cdef Py_ssize_t rival_roundness = rival & -rival
    cdef Py_ssize_t own_roundness = guess & -guess
    # These use & and |, since the branches of `and` and `or` would be mispredicted half the time.
    cdef bint wins_tie = ((rival_roundness > own_roundness)
                          | ((rival_roundness == own_roundness) & (rival > guess)))
    return ((rival_pass <= own_pass) & (rival_fail <= own_fail)
            & (wins_tie | (rival_pass < own_pass) | (rival_fail < own_fail)))


cdef void prepare(Frontier *f) noexcept nogil:
    # Starts the frontier as the free ranges, and links each guess to `previous` and `next`, in O(n).
    cdef Py_ssize_t n = f.n
    cdef int free_size = f.free_size
    cdef Py_ssize_t k, rival
    reset(&f.starts, n)
    reset(&f.ends, n)
    f.round += 1
    f.near = 1 + free_size
    f.far = <int32_t>(n - 1 - free_size)
    f.widest = 0
    for k in range(n + 1):
        f.sites[k].end_of = <int32_t>(k + free_size)
        f.sites[k].start_of = <int32_t>(k - free_size)
        f.sites[k].round_found = f.round
        if k + free_size <= n:
            add(&f.starts, k)
            add(&f.ends, k + free_size)
    for k in range(n):
        f.sites[k].passing = f.passing[k]
        f.sites[k].next = <int32_t>n
        rival = k - 1
        while rival >= 0 and beats(f, k, rival):
            f.sites[rival].next = <int32_t>k
            rival = f.sites[rival].previous
        f.sites[k].previous = <int32_t>rival
    if f.one_price:  # of any two guesses one beats the other, so `next` is already right
        return
    for k in range(n - 1, -1, -1):
        # A side that a game never pays for is covered at once.
        f.covers[k].start = <int32_t>k if f.is_game else OPEN
        f.covers[k].end = <int32_t>(k + 1) if free_size else OPEN
        rival = k + 1
        while rival < n and beats(f, k, rival):
            rival = f.sites[rival].next
        f.sites[k].next = <int32_t>rival


cdef inline bint insert(Frontier *f, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    # Adds a range and removes those that it holds, unless one holds it. Returns whether it was added.
    cdef Py_ssize_t inner = at_or_before(&f.starts, start)
    if f.sites[inner].end_of >= end:
        return False
    if inner == start:
        discard(&f.ends, f.sites[start].end_of)
    else:
        add(&f.starts, start)
    while True:
        inner = at_or_after(&f.starts, start + 1)
        if inner > end or f.sites[inner].end_of > end:
            break
        discard(&f.starts, inner)
        discard(&f.ends, f.sites[inner].end_of)
    add(&f.ends, end)
    f.sites[start].end_of = <int32_t>end
    f.sites[end].round_found = f.round
    f.sites[end].start_of = <int32_t>start
    return True


cdef inline int join(Frontier *f, Py_ssize_t start, Py_ssize_t end, Py_ssize_t previous_end,
                     Py_ssize_t next_start) except -1 nogil:
    # With one price both sides are ready together, so a new range is joined to a partner at once, through the
    # cheapest guess that they share: first as the lower side, then as the higher.
    cdef Site *sites = f.sites
    cdef Py_ssize_t guess = end if end < f.n else -1
    cdef Py_ssize_t partner
    while guess > previous_end and guess >= next_start - 1:
        f.work += 1
        partner = at_or_before(&f.starts, guess + 1)
        if sites[guess].previous + 1 < partner:
            offer(f, sites[guess].passing, <int32_t>start, sites[partner].end_of, <int32_t>guess)
        guess = sites[guess].previous
    guess = start - 1 if start > 0 else f.n
    while guess <= previous_end and guess < next_start - 1:
        f.work += 1
        partner = at_or_after(&f.ends, guess)
        if sites[guess].next > min(partner, f.n - 1) and sites[partner].round_found != f.round:
            offer(f, sites[guess].passing, sites[partner].start_of, <int32_t>end, <int32_t>guess)
        guess = sites[guess].next
    return 0


cdef int offer_side(Frontier *f, Py_ssize_t guess, Py_ssize_t last, Py_ssize_t start,
                    Py_ssize_t end) except -1 nogil:
    # Offers one side, whose other end is OPEN, to the unbeaten guesses from `guess` to `last`.
    cdef bint is_lower = end == OPEN
    cdef Py_ssize_t champion = guess
    cdef uint64_t passing, failing
    while guess >= last if is_lower else guess <= last:
        f.work += 1
        if guess == champion or not beats(f, champion, guess):
            passing = f.sites[guess].passing
            failing = f.failing[guess]
            offer(f, failing if is_lower else passing, <int32_t>start, <int32_t>end, <int32_t>guess)
            if max(passing, failing) <= max(f.sites[champion].passing, f.failing[champion]):
                champion = guess
        guess = f.sites[guess].previous if is_lower else f.sites[guess].next
    return 0


cdef inline int announce(Frontier *f, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    # Makes the offers that a new range allows. It is the best lower side for the guesses past its
    # predecessor's end, and the best higher side for those before its successor's start.
    cdef Py_ssize_t previous_end = at_or_before(&f.ends, end - 1) if start else -1
    cdef Py_ssize_t next_start = at_or_after(&f.starts, start + 1)
    f.work += 1
    if f.one_price:
        return join(f, start, end, previous_end, next_start)
    offer_side(f, min(end, f.n - 1), max(previous_end + 1, start), start, OPEN)
    return offer_side(f, max(start - 1, 0), min(next_start - 2, end - 1), OPEN, end)


cdef inline bint complete(Frontier *f, Offer *side) noexcept nogil:
    # Notes the side that a one-sided offer covers, and fills in the other if that is known.
    cdef Cover *known = &f.covers[side.guess]
    if side.end == OPEN:
        known.start = side.start
        side.end = known.end
    else:
        known.end = side.end
        side.start = known.start
    return side.start != OPEN and side.end != OPEN


cdef inline int export(Frontier *f, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    if f.exported_count == f.exported_room:
        f.exported_room *= 2
        f.exported = <Offer *>enlarge(f.records.arena, f.exported, f.exported_count * sizeof(Offer))
    f.exported[f.exported_count] = Offer(f.queue.budget, <int32_t>start, <int32_t>end, OPEN)
    f.exported_count += 1
    return 0


cdef int export_reached(Frontier *f) except -1 nogil:
    # Exports the ranges that have just come within one guess of the block's first range, or of its last.
    cdef Py_ssize_t at
    while f.near <= f.sites[0].end_of and f.near < f.n:
        f.near += 1
        at = f.near
        if has(&f.starts, at):
            export(f, at, f.sites[at].end_of)
    while f.far >= f.sites[f.n].start_of and f.far > 0:
        f.far -= 1
        at = f.far
        if has(&f.ends, at):
            export(f, f.sites[at].start_of, at)
    return 0


cdef inline void drop_held(void *frontier, Chunk *chunk) noexcept nogil:
    # About half of all offers are held by now, and so for good. Here that costs no mispredicted branch.
    cdef Frontier *f = <Frontier *>frontier
    cdef Py_ssize_t kept = 0
    cdef Py_ssize_t index, holder
    cdef bint is_new
    if f.one_price:
        for index in range(chunk.count):
            holder = at_or_before(&f.starts, chunk.offers[index].start)
            is_new = f.sites[holder].end_of < chunk.offers[index].end
            chunk.offers[kept] = chunk.offers[index]
            kept += is_new
        chunk.count = <int32_t>kept


cdef inline int next_round(Frontier *f) except -1 nogil:
    # Inserts all the offers at the least budget. Only then are those that survive recorded and announced.
    cdef Chunk *cheapest = take_cheapest(f.queue, drop_held, f)
    cdef Chunk *chunk = cheapest
    cdef Offer *new
    cdef Py_ssize_t index, taken
    cdef int64_t work
    cdef bint at_edge = False
    f.round += 1
    while chunk:
        taken = 0
        for index in range(chunk.count):
            new = &chunk.offers[index]
            if (f.one_price or complete(f, new)) and insert(f, new.start, new.end):
                chunk.offers[taken] = new[0]
                taken += 1
        pass_time(f, chunk.count)
        chunk.count = <int32_t>taken
        chunk = chunk.next
    chunk = cheapest
    while chunk:
        for index in range(chunk.count):
            new = &chunk.offers[index]
            if f.sites[new.start].end_of == new.end and has(&f.starts, new.start):
                if new.guess != OPEN:
                    record(&f.records, new.start, new.end, new.guess)
                if f.exported and (new.start <= f.near or new.end >= f.far):
                    export(f, new.start, new.end)
                    at_edge = True
                f.widest = max(f.widest, new.end - new.start)
                work = f.work
                announce(f, new.start, new.end)
                pass_time(f, f.work - work)
        chunk = recycle(f.queue, chunk)
    return export_reached(f) if at_edge else 0


cdef int search(Frontier *f) except -1 nogil:
    # Until one range holds everything.
    cdef Py_ssize_t k
    prepare(f)
    for k in range(f.n + 1 - f.free_size):
        if not f.block_bits or (k + 2) & ((1 << f.block_bits) - 1) < 4:
            announce(f, k, k + f.free_size)
        pass_time(f, 1)
    while f.sites[0].end_of < f.n:
        if f.work > f.most_work:
            give_up()
        next_round(f)
    return 0


cdef int allocate_frontier(Frontier *f, Arena *arena) except -1 nogil:
    f.sites = <Site *>allocate(arena, (f.n + 1) * sizeof(Site))
    f.covers = <Cover *>allocate(arena, 0 if f.one_price else f.n * sizeof(Cover))
    f.queue = new_queue(arena)
    new_records(&f.records, f.n, arena)
    new_positions(&f.starts, f.n, arena)
    return new_positions(&f.ends, f.n, arena)


cdef struct Exports:
    Offer *offers
    size_t count


@cython.final
cdef class _Run:
    """What the threads of one solve share. They take the blocks in any order, with the same result."""

    cdef const uint64_t[::1] passing
    cdef const uint64_t[::1] failing
    cdef Frontier whole
    cdef Frontier blank  # the rules alone, which each thread copies for its blocks
    cdef Arena arena
    cdef cython.pymutex lock  # guards `whole`, `arena`, `lent` and `next_block`
    cdef int64_t lent  # the memory that the threads have taken for their own arenas
    cdef Py_ssize_t next_block
    cdef Py_ssize_t block_count
    cdef Py_ssize_t threads
    cdef Exports *exports  # of each block

    def __cinit__(self, pricing, int64_t most_work, int64_t most_memory, report):
        self.passing = memoryview(pricing.passing).cast("B").cast("Q")
        self.failing = memoryview(pricing.failing).cast("B").cast("Q")
        self.arena = new_arena(most_memory)
        cdef Frontier *f = &self.whole
        f.n = self.passing.shape[0]
        f.passing = &self.passing[0]
        f.failing = &self.failing[0]
        f.one_price = pricing.has_one_price
        f.is_game = not pricing.open_ended
        f.floats = typecode_of(pricing.passing) == "d"
        f.free_size = 1 if pricing.free_hit else 0
        f.most_work = most_work
        f.pulse = new_pulse(report)
        f.share = 1
        cdef uint64_t dearest = 1
        cdef Py_ssize_t k
        for k in range(f.n):
            dearest = max(dearest, f.passing[k], f.failing[k])
        f.most_budget = as_double(f, dearest) * (highest_bit(f.n) + 1)
        self.blank = self.whole
        allocate_frontier(f, &self.arena)

    def __dealloc__(self):
        free_arena(&self.arena)

    cdef solve_blocks(self, int block_bits, Py_ssize_t threads, report):
        # Leaves their exports in the queue of the last search.
        self.whole.block_bits = block_bits
        self.whole.done = self.whole.share = 0.5
        self.block_count = ((self.whole.n - 1) >> block_bits) + 1
        self.threads = threads
        self.exports = <Exports *>allocate(&self.arena, self.block_count * sizeof(Exports))
        share_work(self.work, threads, report)
        self.arena.allowance += self.lent
        cdef Py_ssize_t block
        cdef size_t index
        cdef int32_t base
        cdef const Offer *sent
        with nogil:
            for block in range(self.block_count):  # in order, since that breaks ties
                base = <int32_t>(block << block_bits)
                for index in range(self.exports[block].count):
                    sent = &self.exports[block].offers[index]
                    push(self.whole.queue, sent.budget, base + sent.start, base + sent.end, OPEN)

    def work(self, report):
        cdef Arena arena = new_arena(0)
        cdef int64_t granted = 0  # of the memory, when the block in hand was taken
        cdef Py_ssize_t block = -1
        cdef Frontier f = self.blank
        f.n = 1 << self.whole.block_bits
        f.pulse = new_pulse(report)
        f.share = 0.5 / self.block_count
        try:
            with nogil:
                while True:
                    with self.lock:
                        if block >= 0:
                            self.hand_in(&f, block)
                        self.lent += granted - arena.allowance
                        self.arena.allowance -= granted - arena.allowance
                        granted = arena.allowance = self.arena.allowance // self.threads
                        f.most_work = self.whole.most_work - self.whole.work
                        block = self.next_block
                        self.next_block += 1
                    if block >= self.block_count:
                        break
                    self.solve_block(&f, block, &arena)
        finally:
            free_arena(&arena)

    cdef int solve_block(self, Frontier *f, Py_ssize_t block, Arena *arena) except -1 nogil:
        cdef Py_ssize_t base = block << self.whole.block_bits
        cdef Py_ssize_t n = min(f.n, self.whole.n - base)  # only the last block is short
        cdef const uint64_t *prices = self.whole.passing + base
        f.done = f.share * block
        if not f.sites:
            allocate_frontier(f, arena)
            f.exported = <Offer *>allocate(arena, sizeof(Offer))
            f.exported_room = 1
        elif n == f.n and memcmp(prices, f.passing, n * sizeof(uint64_t)) == 0:
            # A long run of one price: this block would take the very steps that the one in hand took.
            return pass_time(f, f.records.count // 8)
        f.n = n
        f.passing = f.failing = prices
        f.work = 0
        f.exported_count = 0
        forget(&f.records)
        clear(f.queue)
        return search(f)

    cdef int hand_in(self, const Frontier *f, Py_ssize_t block) except -1 nogil:
        cdef size_t size = f.exported_count * sizeof(Offer)
        self.exports[block].offers = <Offer *>memcpy(allocate(&self.arena, size), f.exported, size)
        self.exports[block].count = f.exported_count
        copy_block(&self.whole.records, &f.records, <int32_t>(block << self.whole.block_bits))
        self.whole.work += f.work
        if self.whole.work > self.whole.most_work:
            give_up()
        return 0


def solve(pricing, allowance, report, int block_bits, Py_ssize_t threads):
    cdef _Run run = _Run(pricing, allowance[0], allowance[1], report)
    cdef Frontier *whole = &run.whole
    guesses = new_tree(whole.n)
    cdef int32_t[::1] slots = guesses
    if whole.one_price and whole.n > 1 << block_bits:
        run.solve_blocks(block_bits, threads, report)
    with nogil:
        search(whole)
        write_tree(&whole.records, &slots[0], &whole.pulse)
    return double_of(whole.queue.budget) if whole.floats else whole.queue.budget, guesses
