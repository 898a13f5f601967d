"""The fewest probes on average, by Garsia and Wachs's algorithm, in O(n log n). The Python twin states it.

A weight is an exact integer of `width` 64-bit words, the most significant first. Its top bit is placed so
that the sum of all the weights just fits, so nothing overflows, and the first word decides most comparisons.
The twin numbers items by leaf. Here a new leaf reuses the slot of a merged item, to stay in the cache.
"""

from libc.limits cimport INT_MAX, INT_MIN
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memset

from costsearch._kernels.compiled.arena cimport Arena, allocate, allocate_zeros, free_arena, new_arena
from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, bits_of, highest_bit, lowest_bit, needs_guess, new_growth, new_pulse,
    nth_from_middle, place,
)

from costsearch._kernels._buffers import new_tree

cdef enum:
    NONE = 0  # slots and leaves are numbered from 1
    WORD_BITS = 64
    WORK_PER_MERGE = 100
    FRACTION_BITS = 52  # of a double
    LEAST_EXPONENT = -1074


cdef struct Digits:  # the number odd * 2^exponent
    uint64_t odd
    int exponent


cdef struct Item:  # its weight's words follow it in memory
    int32_t before  # its neighbours in the row
    int32_t after
    int32_t left  # its children in the splay tree
    int32_t right
    int64_t leaf  # the first of those that it is the sum of


cdef struct Merge:  # of two items, by their leaves
    int32_t first
    int32_t second


cdef struct Row:
    char *items
    Py_ssize_t width
    Py_ssize_t item_bytes
    Py_ssize_t leaf_count
    int top_bit
    int32_t slots_used
    int32_t first_spare  # the slots of merged items are a list, through `after`
    int32_t root
    int32_t *waiting
    Merge *merges
    Py_ssize_t merge_count
    Pulse pulse


cdef inline Digits digits_of(double positive) noexcept nogil:
    cdef uint64_t hidden_bit = <uint64_t>1 << FRACTION_BITS
    cdef uint64_t whole = bits_of(positive) & (hidden_bit - 1)
    cdef int biased_exponent = <int>(bits_of(positive) >> FRACTION_BITS)
    cdef int exponent = LEAST_EXPONENT
    if biased_exponent > 0:
        whole |= hidden_bit
        exponent += biased_exponent - 1
    cdef int zeros = lowest_bit(whole)
    return Digits(whole >> zeros, exponent + zeros)


def bit_span(const double[::1] weights not None):
    cdef int lo = INT_MAX
    cdef int hi = INT_MIN
    cdef Digits digits
    cdef Py_ssize_t index
    with nogil:
        for index in range(weights.shape[0]):
            if weights[index] > 0:
                digits = digits_of(weights[index])
                lo = min(lo, digits.exponent)
                hi = max(hi, digits.exponent + highest_bit(digits.odd) + 1)
    return lo, hi


cdef inline Item *at(const Row *row, Py_ssize_t item) noexcept nogil:
    return <Item *>(row.items + item * row.item_bytes)


cdef inline uint64_t *weight(const Row *row, Py_ssize_t item) noexcept nogil:
    return <uint64_t *>(at(row, item) + 1)


cdef inline bint is_at_least(const Row *row, int32_t item, int32_t other) noexcept nogil:
    cdef const uint64_t *ours = weight(row, item)
    cdef const uint64_t *theirs = weight(row, other)
    cdef Py_ssize_t word = 0
    while ours[word] == theirs[word] and word + 1 < row.width:
        word += 1
    return ours[word] >= theirs[word]


cdef inline void add_weight(Row *row, int32_t item, int32_t other) noexcept nogil:
    cdef uint64_t *total = weight(row, item)
    cdef const uint64_t *added = weight(row, other)
    cdef uint64_t partial, carry = 0
    cdef Py_ssize_t word
    for word in range(row.width - 1, -1, -1):
        partial = total[word] + added[word]
        total[word] = partial + carry
        carry = (partial < added[word]) | (total[word] < partial)


cdef inline void set_weight(Row *row, Py_ssize_t item, double value) noexcept nogil:
    # The item's words are 0 so far, and the first of them ends just below 2^top_bit.
    if value == 0:
        return
    cdef Digits digits = digits_of(value)
    cdef Py_ssize_t position = digits.exponent - (row.top_bit - WORD_BITS * row.width)
    cdef Py_ssize_t word = row.width - 1 - position // WORD_BITS
    cdef int shift = position % WORD_BITS
    weight(row, item)[word] = digits.odd << shift
    if shift > 0 and word > 0:
        weight(row, item)[word - 1] = digits.odd >> (WORD_BITS - shift)


cdef inline void link(Row *row, int32_t item, int32_t following) noexcept nogil:
    at(row, item).after = following
    at(row, following).before = item


cdef inline void drop_last(Row *row) noexcept nogil:
    # The twin's split, for a path that only goes right.
    cdef int32_t *parent_link = &row.root
    cdef int32_t item = row.root, child
    while at(row, item).right != NONE:
        child = at(row, item).right
        if at(row, child).right == NONE:
            at(row, item).right = at(row, child).left
            return
        at(row, item).right = at(row, child).left
        at(row, child).left = item
        parent_link[0] = child
        parent_link = &at(row, child).right
        item = parent_link[0]
    parent_link[0] = at(row, item).left


cdef inline bint stays(const Row *row, int32_t item, int32_t total) noexcept nogil:
    return is_at_least(row, item, total) or is_at_least(row, at(row, item).after, total)


cdef inline int32_t split_off_lighter(Row *row, int32_t total) noexcept nogil:
    # Moves the items that `total` passes to its right subtree. Returns the last item that stays.
    cdef int32_t *kept_link = &row.root
    cdef int32_t *cut_link = &at(row, total).right
    cdef int32_t item = row.root, last_kept = NONE, child
    while item != NONE:
        if stays(row, item, total):
            child = at(row, item).right
            if child != NONE and stays(row, child, total):
                at(row, item).right = at(row, child).left
                at(row, child).left = item
                item = child
            kept_link[0] = item
            kept_link = &at(row, item).right
            last_kept = item
            item = kept_link[0]
        else:
            child = at(row, item).left
            if child != NONE and not stays(row, child, total):
                at(row, item).left = at(row, child).right
                at(row, child).right = item
                item = child
            cut_link[0] = item
            cut_link = &at(row, item).left
            item = cut_link[0]
    kept_link[0] = NONE
    cut_link[0] = NONE
    return last_kept


cdef inline void merge_pair(Row *row, int32_t first, int32_t second) noexcept nogil:
    cdef int32_t last = at(row, first).before, following = at(row, second).after
    row.merges[row.merge_count] = Merge(<int32_t>at(row, first).leaf, <int32_t>at(row, second).leaf)
    row.merge_count += 1
    add_weight(row, first, second)
    drop_last(row)
    drop_last(row)
    at(row, last).after = NONE  # which weighs 0, so that the search does not look past the tree
    cdef int32_t last_heavy = split_off_lighter(row, first)
    link(row, last, following)
    link(row, first, at(row, last_heavy).after)
    link(row, last_heavy, first)
    at(row, second).after = row.first_spare
    row.first_spare = second


cdef int settle(Row *row, int32_t newest) except -1 nogil:
    cdef Py_ssize_t top = 0
    cdef int32_t item, first, second
    row.waiting[0] = newest
    while top >= 0:
        item = row.waiting[top]
        second = at(row, item).before
        first = at(row, second).before
        if first != NONE and is_at_least(row, item, first):
            merge_pair(row, first, second)
            top += 1
            row.waiting[top] = first
            beat(&row.pulse, WORK_PER_MERGE, <double>row.merge_count / row.leaf_count)
        else:
            at(row, item).left = row.root
            row.root = item
            top -= 1
    return 0


cdef Py_ssize_t find_leaves(const double[::1] weights, int32_t *starts) noexcept nogil:
    # Leaf i has the outcomes [starts[i], starts[i + 1]): one, or a whole stretch of weight 0.
    cdef Py_ssize_t outcome, count = 1
    starts[1] = 0
    for outcome in range(1, weights.shape[0]):
        if weights[outcome] > 0 or weights[outcome - 1] > 0:
            count += 1
            starts[count] = <int32_t>outcome
    starts[count + 1] = <int32_t>weights.shape[0]
    return count


cdef int start_row(Row *row, Arena *arena, int lowest_exponent) except -1 nogil:
    cdef Py_ssize_t most_items = row.leaf_count + 2
    row.width = (row.top_bit - lowest_exponent + WORD_BITS - 1) // WORD_BITS
    row.item_bytes = sizeof(Item) + sizeof(uint64_t) * row.width
    row.items = <char *>allocate(arena, <size_t>row.item_bytes * most_items)
    row.waiting = <int32_t *>allocate(arena, sizeof(int32_t) * most_items)
    row.merges = <Merge *>allocate(arena, sizeof(Merge) * most_items)
    memset(at(row, NONE), 0, row.item_bytes)
    return 0


cdef inline int32_t add_item(Row *row, int32_t last, Py_ssize_t leaf) noexcept nogil:
    # With a weight of 0, after `last`.
    cdef int32_t item = row.first_spare
    if item == NONE:
        row.slots_used += 1
        item = row.slots_used
    else:
        row.first_spare = at(row, item).after
    memset(at(row, item), 0, row.item_bytes)
    at(row, item).leaf = leaf
    link(row, last, item)
    return item


cdef int merge_all(Row *row, const double[::1] weights, const int32_t *starts) except -1 nogil:
    cdef int32_t last = NONE
    cdef Py_ssize_t leaf
    for leaf in range(1, row.leaf_count + 1):
        last = add_item(row, last, leaf)
        set_weight(row, last, weights[starts[leaf]])
        settle(row, last)
    last = add_item(row, last, NONE)
    memset(weight(row, last), 0xFF, sizeof(uint64_t) * row.width)  # no sum is heavier, so all others merge
    return settle(row, last)


cdef void find_depths(const Row *row, int32_t *depths) noexcept nogil:
    cdef Py_ssize_t index
    cdef Merge merge
    for index in range(row.merge_count - 1, -1, -1):
        merge = row.merges[index]
        depths[merge.first] += 1
        depths[merge.second] = depths[merge.first]


cdef void write_tree(Row *row, const int32_t *starts, int32_t *depths, int32_t *guesses) noexcept nogil:
    # From the right. A subtree that has no parent yet is known by its first leaf, which holds its depth.
    cdef int32_t *finished = row.waiting
    cdef Py_ssize_t leaf, finished_count = 0, slot = starts[row.leaf_count + 1] - 1
    cdef Growth stretch
    for leaf in range(row.leaf_count, 0, -1):
        slot -= starts[leaf + 1] - 1 - starts[leaf]
        if starts[leaf + 1] - starts[leaf] > 1:
            stretch = new_growth(guesses + slot, starts[leaf], starts[leaf + 1] - 1)
            while needs_guess(&stretch):
                place(&stretch, nth_from_middle(stretch.lo, stretch.hi, 0))
        while finished_count > 0 and depths[finished[finished_count - 1]] == depths[leaf]:
            finished_count -= 1
            slot -= 1
            guesses[slot] = starts[finished[finished_count]] - 1
            depths[leaf] -= 1
        finished[finished_count] = <int32_t>leaf
        finished_count += 1


def tree(const double[::1] weights not None, span, report):
    cdef int lowest_exponent = span[0]
    cdef Py_ssize_t count = weights.shape[0]
    guesses = new_tree(count - 1)
    cdef int32_t[::1] slots = guesses
    cdef Arena arena = new_arena(INT64_MAX)  # the caller has checked the need
    cdef int32_t *starts
    cdef int32_t *depths
    cdef Row row
    memset(&row, 0, sizeof(row))
    row.top_bit = span[1] + highest_bit(count) + 1
    row.pulse = new_pulse(report)
    try:
        with nogil:
            starts = <int32_t *>allocate(&arena, sizeof(int32_t) * (count + 2))
            depths = <int32_t *>allocate_zeros(&arena, sizeof(int32_t) * (count + 1))
            row.leaf_count = find_leaves(weights, starts)
            start_row(&row, &arena, lowest_exponent)
            merge_all(&row, weights, starts)
            find_depths(&row, depths)
            write_tree(&row, starts, depths, &slots[0])
    finally:
        free_arena(&arena)
    return guesses
