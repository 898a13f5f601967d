# A radix heap of offers. No push is below the last budget taken, and equal budgets keep their order.
#
# An offer waits in the bucket for the highest byte in which its budget differs from the last one taken,
# so a lower bucket holds only cheaper offers, and an offer moves down at most once for each byte.

from libc.stdint cimport int32_t, uint64_t

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros
from costsearch._kernels.compiled.support cimport highest_bit, lowest_bit, prefetch

cdef enum:
    CHUNK = 42  # just under a kilobyte
    WORDS = 32
    BUCKETS = 64 * WORDS  # 256 for each byte
    SOON = 64  # chunks: a bucket no larger than this is used up before it leaves the cache


cdef struct Offer:
    uint64_t budget
    int32_t start
    int32_t end
    int32_t guess


cdef struct Chunk:
    Chunk *next
    int32_t count
    Offer[CHUNK] offers


cdef struct Bucket:
    Chunk *first
    Chunk *last
    uint64_t least
    uint64_t most
    size_t chunks


cdef struct Queue:
    uint64_t budget
    uint64_t filled_words
    uint64_t[WORDS] filled
    Bucket[BUCKETS] buckets
    Chunk *spare
    Arena *arena


ctypedef void (*Fetch)(void *context, const Offer *offer) noexcept nogil


cdef inline Queue *new_queue(Arena *arena) except NULL nogil:
    cdef Queue *queue = <Queue *>allocate_zeros(arena, sizeof(Queue))
    queue.arena = arena
    return queue


cdef inline Chunk *recycle(Queue *queue, Chunk *chunk) noexcept nogil:
    # Returns the chunk that came next.
    cdef Chunk *following = chunk.next
    chunk.next = queue.spare
    queue.spare = chunk
    return following


cdef inline int push(Queue *queue, Offer offer) except -1 nogil:
    cdef size_t shift = highest_bit((offer.budget ^ queue.budget) | 1) & ~7
    cdef size_t index = shift << 5 | (offer.budget >> shift & 255)
    cdef Bucket *bucket = &queue.buckets[index]
    cdef Chunk *chunk = bucket.last
    if not chunk or chunk.count == CHUNK:
        chunk = queue.spare
        if chunk:
            queue.spare = chunk.next
        else:
            chunk = <Chunk *>allocate(queue.arena, sizeof(Chunk))
        chunk.next, chunk.count = NULL, 0
        if bucket.last:
            bucket.last.next = chunk
            bucket.chunks += 1
        else:
            bucket[0] = Bucket(chunk, chunk, offer.budget, offer.budget, 1)
            queue.filled[index >> 6] |= <uint64_t>1 << (index & 63)
            queue.filled_words |= <uint64_t>1 << (index >> 6)
        bucket.last = chunk
    chunk.offers[chunk.count] = offer
    chunk.count += 1
    bucket.least = min(bucket.least, offer.budget)
    bucket.most = max(bucket.most, offer.budget)
    return 0


cdef inline Chunk *take_cheapest(Queue *queue, uint64_t *budget, Fetch fetch, void *context) except NULL nogil:
    # Removes every offer at the least budget; there must be one. `fetch` sees offers whose turn is near.
    cdef size_t word, index
    cdef Bucket bucket
    cdef Chunk *chunk
    while True:
        word = lowest_bit(queue.filled_words)
        index = word << 6 | lowest_bit(queue.filled[word])
        queue.filled[word] &= queue.filled[word] - 1
        queue.filled_words ^= <uint64_t>(queue.filled[word] == 0) << word
        bucket = queue.buckets[index]
        queue.buckets[index].last = NULL
        queue.budget = budget[0] = bucket.least
        if bucket.least == bucket.most:
            return bucket.first
        chunk = bucket.first
        while chunk:
            for index in range(<size_t>chunk.count):
                if chunk.next:
                    prefetch(&chunk.next.offers[index])
                if bucket.chunks <= SOON:
                    fetch(context, &chunk.offers[index])
                push(queue, chunk.offers[index])
            chunk = recycle(queue, chunk)
