"""The frontier method. It is stated in the Python twin, and this one takes the same steps in the same order.

A budget is 64 bits: an integer, or the bits of a float, which sort as the floats do since none is
negative. The caller promises that a budget plus a price fits.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros, free_arena, new_arena
from costsearch._kernels.compiled.offers cimport Chunk, Offer, Queue, new_queue, push, recycle, take_cheapest
from costsearch._kernels.compiled.positions cimport (
    Positions, add, at_or_after, at_or_before, discard, has, new_positions,
)
from costsearch._kernels.compiled.support cimport (
    Pulse, beat, bits_of, double_of, grow, highest_bit, new_pulse, prefetch,
)

from costsearch._kernels._buffers import new_tree, typecode_of

cdef enum:
    OPEN = -1
    WORK_PER_STEP = 30
    PAGE = 1024
    GUESS_BITS = 24


cdef struct Site:  # what is known about one position, on one cache line
    uint64_t passing
    int32_t previous
    int32_t next
    int32_t end_of
    int32_t start_of
    uint32_t round_found  # of the range that ends here
    uint32_t ranges_found


cdef struct Found:
    int32_t start
    int32_t end
    int32_t guess


cdef struct Page:
    Page *next
    Found[PAGE] found


cdef struct Cover:
    int32_t start
    int32_t end


cdef struct Frontier:
    Py_ssize_t n
    bint one_price
    bint floats
    const uint64_t *failing
    Site *sites
    Cover *covers
    Positions starts
    Positions ends
    Queue *queue
    Arena *arena
    Page *first_page
    Page *last_page
    size_t found_count
    Py_ssize_t widest
    uint64_t budget
    uint32_t round
    int64_t work
    Pulse pulse


cdef inline uint64_t after_paying(Frontier *f, uint64_t price) noexcept nogil:
    return bits_of(double_of(f.budget) + double_of(price)) if f.floats else f.budget + price


cdef inline bint beats(Frontier *f, Py_ssize_t rival, Py_ssize_t guess) noexcept nogil:
    cdef uint64_t rival_pass = f.sites[rival].passing, own_pass = f.sites[guess].passing
    cdef uint64_t rival_fail = f.failing[rival], own_fail = f.failing[guess]
    return (rival_pass <= own_pass and rival_fail <= own_fail
            and (rival > guess or rival_pass < own_pass or rival_fail < own_fail))


cdef int prepare(Frontier *f, const uint64_t *passing, bint free_hit) except -1 nogil:
    cdef Py_ssize_t k, rival, n = f.n
    f.sites = <Site *>allocate_zeros(f.arena, (n + 2) * sizeof(Site))
    f.covers = <Cover *>allocate(f.arena, 0 if f.one_price else n * sizeof(Cover))
    f.queue = new_queue(f.arena)
    f.first_page = f.last_page = <Page *>allocate(f.arena, sizeof(Page))
    new_positions(&f.starts, n, f.arena)
    new_positions(&f.ends, n, f.arena)
    for k in range(n + 1):
        f.sites[k].end_of = <int32_t>(k + free_hit)
        f.sites[k].start_of = <int32_t>(k - free_hit)
        if k + free_hit <= n:
            add(&f.starts, k)
            add(&f.ends, k + free_hit)
    for k in range(n):
        f.sites[k].passing = passing[k]
        rival = k - 1
        while rival >= 0 and beats(f, k, rival):
            rival = f.sites[rival].previous
        f.sites[k].previous = <int32_t>rival
        if not f.one_price:
            f.covers[k] = Cover(OPEN, OPEN)
    for k in range(n - 1, -1, -1):
        rival = k + 1
        while rival < n and beats(f, k, rival):
            rival = f.sites[rival].next
        f.sites[k].next = <int32_t>rival
    return 0


cdef inline bint insert(Frontier *f, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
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
    cdef Site *sites = f.sites
    cdef Py_ssize_t partner, guess = end if end < f.n else -1
    while guess > previous_end and guess >= next_start - 1:
        f.work += 1
        partner = at_or_before(&f.starts, guess + 1)
        if sites[guess].previous + 1 < partner:
            push(f.queue, Offer(after_paying(f, sites[guess].passing), <int32_t>start,
                                sites[partner].end_of, <int32_t>guess))
        guess = sites[guess].previous
    guess = start - 1 if start > 0 else f.n
    while guess <= previous_end and guess < next_start - 1:
        f.work += 1
        partner = at_or_after(&f.ends, guess)
        if (sites[guess].next > partner or sites[guess].next == f.n) and sites[partner].round_found != f.round:
            push(f.queue, Offer(after_paying(f, sites[guess].passing), sites[partner].start_of,
                                <int32_t>end, <int32_t>guess))
        guess = sites[guess].next
    return 0


cdef int cover(Frontier *f, Py_ssize_t guess, Py_ssize_t last, Py_ssize_t start,
               Py_ssize_t end) except -1 nogil:
    # Offers one side, whose other end is OPEN, to the unbeaten guesses from `guess` to `last`.
    cdef bint is_lower = end == OPEN
    cdef Py_ssize_t champion = guess
    cdef uint64_t passing, failing
    while guess >= last if is_lower else guess <= last:
        f.work += 1
        if guess == champion or not beats(f, champion, guess):
            passing, failing = f.sites[guess].passing, f.failing[guess]
            push(f.queue, Offer(after_paying(f, failing if is_lower else passing), <int32_t>start,
                                <int32_t>end, <int32_t>guess))
            if max(passing, failing) <= max(f.sites[champion].passing, f.failing[champion]):
                champion = guess
        guess = f.sites[guess].previous if is_lower else f.sites[guess].next
    return 0


cdef inline int announce(Frontier *f, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    cdef Py_ssize_t previous_end = at_or_before(&f.ends, end - 1) if start else -1
    cdef Py_ssize_t next_start = at_or_after(&f.starts, start + 1)
    f.work += 1
    if f.one_price:
        return join(f, start, end, previous_end, next_start)
    cover(f, min(end, f.n - 1), max(previous_end + 1, start), start, OPEN)
    return cover(f, max(start - 1, 0), min(next_start - 2, end - 1), OPEN, end)


cdef inline int record(Frontier *f, const Offer *offer) except -1 nogil:
    f.last_page.found[f.found_count % PAGE] = Found(offer.start, offer.end, offer.guess)
    f.found_count += 1
    if f.found_count % PAGE == 0:
        f.last_page.next = <Page *>allocate(f.arena, sizeof(Page))
        f.last_page = f.last_page.next
    f.sites[offer.start].ranges_found += 1
    f.widest = max(f.widest, <Py_ssize_t>(offer.end - offer.start))
    return 0


cdef inline bint complete(Frontier *f, Offer *offer) noexcept nogil:
    # Notes the side that a one-sided offer covers, and fills in the other if that is known.
    cdef Cover *known = &f.covers[offer.guess]
    if offer.end == OPEN:
        known.start, offer.end = offer.start, known.end
    else:
        known.end, offer.start = offer.end, known.start
    return offer.start != OPEN and offer.end != OPEN


cdef inline void fetch_sites(void *sites, const Offer *offer) noexcept nogil:
    prefetch(<Site *>sites + max(offer.start, 1) - 1)
    prefetch(<Site *>sites + offer.start + 1)
    prefetch(<Site *>sites + offer.guess)
    prefetch(<Site *>sites + offer.end + 1)


cdef inline void look_ahead(Frontier *f, const Chunk *chunk, Py_ssize_t index) noexcept nogil:
    # In a long round, fetches the sites of the next chunk, and the chunk after it.
    chunk = chunk.next
    if chunk:
        if index < chunk.count:
            fetch_sites(f.sites, &chunk.offers[index])
        if chunk.next:
            prefetch(<const char *>chunk.next + index * sizeof(Offer))


cdef inline int next_round(Frontier *f, double fraction) except -1 nogil:
    cdef Chunk *cheapest = take_cheapest(f.queue, &f.budget, fetch_sites, f.sites)
    cdef Chunk *chunk = cheapest
    cdef Offer *offer
    cdef Py_ssize_t index, taken
    cdef int64_t work
    f.round += 1
    while chunk:
        taken = 0
        for index in range(chunk.count):
            look_ahead(f, chunk, index)
            offer = &chunk.offers[index]
            if (f.one_price or complete(f, offer)) and insert(f, offer.start, offer.end):
                chunk.offers[taken] = offer[0]
                taken += 1
        beat(&f.pulse, WORK_PER_STEP * chunk.count, fraction)
        chunk.count = taken
        chunk = chunk.next
    chunk = cheapest
    while chunk:
        work = f.work
        for index in range(chunk.count):
            look_ahead(f, chunk, index)
            offer = &chunk.offers[index]
            if f.sites[offer.start].end_of == offer.end and has(&f.starts, offer.start):
                record(f, offer)
                announce(f, offer.start, offer.end)
        beat(&f.pulse, WORK_PER_STEP * (f.work - work), fraction)
        chunk = recycle(f.queue, chunk)
    return 0


cdef int search(Frontier *f, const uint64_t *passing, bint free_hit, int64_t most_work) except -1 nogil:
    # Returns whether it reached the whole range within `most_work`.
    cdef Py_ssize_t k, n = f.n
    cdef uint64_t dearest = 1
    prepare(f, passing, free_hit)
    for k in range(n):
        dearest = max(dearest, passing[k], f.failing[k])
    cdef double per_budget = 1 / (max(as_double(f, dearest), 1e-300) * (highest_bit(n) + 1))
    cdef double per_width = 1.0 / n
    for k in range(n + 1 - free_hit):
        announce(f, k, k + free_hit)
        beat(&f.pulse, WORK_PER_STEP, 0.0)
    while f.sites[0].end_of < n:
        if f.work > most_work:
            return False
        next_round(f, max(as_double(f, f.budget) * per_budget, f.widest * per_width))
    return True


cdef inline double as_double(Frontier *f, uint64_t amount) noexcept nogil:
    return double_of(amount) if f.floats else <double><int64_t>amount


cdef packed struct Holder:
    uint64_t rank  # how early it was found, above its guess: the first found has the highest rank
    int32_t end


cdef struct Holders:
    Py_ssize_t n
    Holder *by_start
    size_t *stops  # where each start's run in by_start ends
    Py_ssize_t admitted
    uint64_t *best  # a Fenwick tree: best[e] is the top rank among ends e..e + lowest bit of e
    Pulse *pulse


cdef Py_ssize_t choose(void *context, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Holders *h = <Holders *>context
    cdef size_t index
    cdef Py_ssize_t end
    cdef uint64_t rank
    while h.admitted <= lo:
        for index in range(h.stops[h.admitted - 1] if h.admitted else 0, h.stops[h.admitted]):
            rank, end = h.by_start[index].rank, h.by_start[index].end
            while end > lo and h.best[end] < rank:
                h.best[end] = rank
                end &= end - 1
        h.admitted += 1
    rank = 0
    while hi <= h.n:
        rank = max(rank, h.best[hi])
        hi += hi & -hi
    beat(h.pulse, 200, 1.0)
    return rank & ((1 << GUESS_BITS) - 1)


cdef int write_tree(Frontier *f, int32_t *guesses) except -1 nogil:
    cdef Holders h = Holders(f.n, NULL, NULL, 0, NULL, &f.pulse)
    h.by_start = <Holder *>allocate(f.arena, f.found_count * sizeof(Holder))
    h.stops = <size_t *>allocate(f.arena, f.n * sizeof(size_t))
    h.best = <uint64_t *>allocate_zeros(f.arena, (f.n + 1) * sizeof(uint64_t))
    cdef size_t index, first = 0, total = 0
    cdef Py_ssize_t start
    for start in range(f.n):
        h.stops[start] = total
        total += f.sites[start].ranges_found
    cdef Page *page = f.first_page
    cdef Found *found
    while first < total:  # a counting sort
        for index in range(min(total - first, <size_t>PAGE)):
            found = &page.found[index]
            h.by_start[h.stops[found.start]] = Holder(
                <uint64_t>(total - first - index) << GUESS_BITS | <uint64_t>found.guess, found.end)
            h.stops[found.start] += 1
        first += PAGE
        if first < total:
            page = page.next
        beat(&f.pulse, 10 * PAGE, 1.0)
    return grow(guesses, 0, f.n, choose, &h)


def solve(passing, failing, bint one_price, bint free_hit, int64_t most_work, int64_t most_memory, report):
    cdef const uint64_t[::1] passing_bits = memoryview(passing).cast("B").cast("Q")
    cdef const uint64_t[::1] failing_bits = memoryview(failing).cast("B").cast("Q")
    cdef Py_ssize_t n = passing_bits.shape[0]
    if not 0 < n == failing_bits.shape[0] < 1 << GUESS_BITS:
        raise ValueError("the buffers' sizes do not match")
    guesses = new_tree(n)
    cdef int32_t[::1] slots = guesses
    cdef Arena arena = new_arena(most_memory)
    cdef bint finished
    cdef Frontier f
    memset(&f, 0, sizeof(f))
    f.n, f.one_price, f.floats, f.failing = n, one_price, typecode_of(passing) == "d", &failing_bits[0]
    f.arena, f.pulse = &arena, new_pulse(report)
    try:
        with nogil:
            finished = search(&f, &passing_bits[0], free_hit, most_work)
            if finished:
                write_tree(&f, &slots[0])
    finally:
        free_arena(&arena)
    if not finished:
        return None
    if f.floats:
        return double_of(f.budget), guesses
    return f.budget, guesses
