"""The least worst cost, from the top down, for smooth integer prices. docs/methods/topdown.md has the proof.

It narrows the budget, and decides each one by flat bounds, sweeps, and branch and bound. The Python twin is
the readable statement: it takes the same steps, and counts them alike. Here its recursion is on explicit
stacks. The caller promises fewer than 2^24 candidates, and that no sum passes 62 bits.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport calloc, free

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.stacks cimport Stack, push
from costsearch._kernels.compiled.support cimport highest_bit, new_pulse
from costsearch._kernels.compiled.topdown_flat cimport (
    MOST_BITS, TABULATED, WIDEST, Flat, NodeCounts, Rules, last_price, widest,
)
from costsearch._kernels.compiled.topdown_sweeps cimport (
    Choice, Prices, Sweeper, choice_at, decide_by_sweeps, free_sweeper,
)
from costsearch._kernels.compiled.work cimport Work, hold, spend

from costsearch._kernels._buffers import new_tree

cdef enum:
    NONE = -1  # in place of an answer, a corner or a node
    STRIDE_GROWTH = 4
    STEPS_PER_BLOCK = 10
    NANOSECONDS_PER_STEP = 50  # with those that are counted apart from `spend`
    READS_PER_STEP = 4  # of corners or facts


cdef struct Range:
    int32_t lo
    int32_t hi


cdef struct Extremes:
    int64_t least_passing
    int64_t least_failing
    int64_t most_passing
    int64_t most_failing
    int32_t corner  # the cheapest one inside the range
    bint never_falls
    bint never_rises


cdef struct Fact:  # bounds on the cost of one range
    int64_t least
    int64_t most
    Range range
    int32_t older_with_lo  # facts count from 1, and 0 ends a list
    int32_t older_with_hi


cdef struct Question:  # whether a range can be won within the budget
    Range range
    int64_t budget
    Py_ssize_t blocks_before  # the waiting blocks from here on are its own
    # The block in hand:
    Range block
    bint is_free  # it is a corner, tried as if it cost nothing
    Extremes guesses
    Extremes lower
    Extremes higher
    bint asks_lower
    bint is_second_side
    int64_t cost  # so far


cdef struct Part:  # of a tree that is being listed
    Range range
    int64_t budget
    int32_t node


cdef NodeCounts node_counts  # written once at import and never again


cdef void count_nodes() noexcept:
    # Pascal's triangle: the twin's comb(dear + cheap + 1, dear + 1), which sums the row before.
    cdef int32_t dear, cheap, total
    for dear in range(MOST_BITS):
        total = 0
        for cheap in range(TABULATED):
            total = min(total + (node_counts[dear - 1][cheap] if dear else 1), WIDEST)
            node_counts[dear][cheap] = total


count_nodes()


cdef inline bint is_monotone(const Extremes *extremes) noexcept nogil:
    return extremes.never_falls or extremes.never_rises


cdef inline void widen(Extremes *extremes, int64_t passing, int64_t failing) noexcept nogil:
    extremes.never_falls &= passing >= extremes.most_passing and failing >= extremes.most_failing
    extremes.never_rises &= passing <= extremes.least_passing and failing <= extremes.least_failing
    extremes.least_passing = min(extremes.least_passing, passing)
    extremes.least_failing = min(extremes.least_failing, failing)
    extremes.most_passing = max(extremes.most_passing, passing)
    extremes.most_failing = max(extremes.most_failing, failing)


cdef inline int32_t roundest(Range block) noexcept nogil:
    cdef int32_t margin = (block.hi - block.lo) // 4
    cdef int32_t last = block.hi - 1 - margin
    cdef int32_t zeros = highest_bit(((block.lo + margin) ^ last) | 1)
    return last >> zeros << zeros


@cython.final
cdef class _Search:
    cdef const int64_t[::1] passing
    cdef const int64_t[::1] failing
    cdef const int32_t[::1] corners
    cdef Prices prices
    cdef Range whole  # every question is about a part of it
    cdef int64_t hint
    cdef Work work
    cdef Sweeper sweeper
    cdef Stack questions
    cdef Stack blocks
    cdef Stack facts
    cdef Stack parts
    cdef int32_t *newest_facts  # two for each candidate: of the ranges that start at it, and that end at it
    cdef int32_t guess  # the first of the last tree that `branch` found

    def __cinit__(self, pricing, corners, span, hint, allowance, report):
        self.passing = pricing.passing
        self.failing = pricing.failing
        self.corners = corners
        cdef Rules rules = Rules(not pricing.free_hit, pricing.open_ended, &node_counts)
        self.prices = Prices(&self.passing[0], &self.failing[0], rules)
        self.whole.lo = span.start
        self.whole.hi = span.stop
        self.hint = INT64_MAX if hint is None else hint
        self.work = Work(allowance[0], allowance[1], NANOSECONDS_PER_STEP, 0.0, new_pulse(report))
        self.sweeper.work = &self.work

    def __dealloc__(self):
        free(self.questions.items)
        free(self.blocks.items)
        free(self.facts.items)
        free(self.parts.items)
        free(self.newest_facts)
        free_sweeper(&self.sweeper)

    cdef int64_t least_budget(self) except -1 nogil:
        cdef Extremes extremes
        self.find_extremes(self.whole, &extremes)
        cdef int64_t dearest = max(extremes.most_passing, extremes.most_failing)
        cdef int64_t ceiling = dearest * (highest_bit(self.whole.hi - self.whole.lo) + 1)
        cdef int64_t least = 0
        cdef int64_t most = self.decide(&extremes, min(self.hint, ceiling))
        cdef int64_t stride = 1 if self.hint <= ceiling else most
        cdef int64_t budget, answer
        cdef int halvings = highest_bit(most + 1) + 1
        while least < most:
            budget = max(most - stride, least + (most - least) // 2)
            answer = self.decide(&extremes, budget)
            if answer > budget:
                least = answer
            else:
                most = answer
            stride = min(stride, most // STRIDE_GROWTH + 1) * STRIDE_GROWTH
            self.work.fraction_done = 1 - (highest_bit(most - least + 1) + 1.0) / halvings
        return most

    cdef int64_t decide(self, const Extremes *extremes, int64_t budget) except -1 nogil:
        cdef int64_t answer = self.ask(self.whole, extremes[0], budget)
        return self.branch() if answer == NONE else answer

    cdef int choose(self, Part part, Choice *choice) except -1 nogil:
        # The first guess of a tree within the part's budget.
        cdef Extremes extremes
        self.find_extremes(part.range, &extremes)
        cdef const Rules *rules = &self.prices.rules
        cdef int64_t passing = extremes.most_passing
        cdef int64_t failing = extremes.most_failing
        cdef int64_t others = part.range.hi - part.range.lo - 1
        cdef Flat sure = widest(rules, passing, failing, part.budget, others + 1)
        cdef int64_t least, most
        if sure.width > others:
            most = widest(rules, passing, failing, sure.cost - failing, others).width
            least = others - widest(rules, passing, failing, sure.cost - passing, others).width
            choice[0] = Choice(<int32_t>(part.range.lo + max(least, min(others // 2, most))), NONE, NONE)
        elif is_monotone(&extremes):
            if part.node == NONE:
                self.sweep(part.range, &extremes, part.budget)
                part.node = 0
            choice[0] = choice_at(&self.sweeper, part.node, part.range.lo, part.range.hi)
        else:
            self.open_question(part.range, extremes.corner, part.budget)
            self.branch()
            choice[0] = Choice(self.guess, NONE, NONE)
        return 0

    cdef int32_t push_sides(self, Part part) except -1 nogil:
        # The higher and then the lower side of its first guess, which it returns.
        cdef Choice choice
        self.choose(part, &choice)
        cdef int32_t guess = choice.guess
        cdef Part *side = <Part *>push(&self.parts, sizeof(Part))
        side[0] = Part(Range(guess + 1, part.range.hi), part.budget - self.passing[guess], choice.higher)
        side = <Part *>push(&self.parts, sizeof(Part))
        side[0] = Part(Range(part.range.lo, guess), part.budget - self.failing[guess], choice.lower)
        return guess

    cdef int list_tree(self, int32_t *guesses, Py_ssize_t count) except -1 nogil:
        # Of the last part on the stack.
        cdef Part part
        cdef Py_ssize_t place = 0
        while place < count:
            self.parts.count -= 1
            part = (<Part *>self.parts.items)[self.parts.count]
            if part.range.lo < part.range.hi:
                guesses[place] = self.push_sides(part)
                place += 1
                spend(&self.work, 1)
        return 0

    cdef int find_extremes(self, Range part, Extremes *extremes) except -1 nogil:
        extremes[0] = Extremes(INT64_MAX, INT64_MAX, 0, 0, NONE, True, True)
        if part.lo == part.hi:
            return 0
        cdef Py_ssize_t first = 0
        cdef Py_ssize_t end = self.corners.shape[0]
        cdef Py_ssize_t middle
        while first < end:
            middle = (first + end) // 2
            if self.corners[middle] <= part.lo:
                first = middle + 1
            else:
                end = middle
        cdef int64_t least_sum = INT64_MAX
        cdef int32_t corner
        widen(extremes, self.passing[part.lo], self.failing[part.lo])
        while end < self.corners.shape[0] and self.corners[end] < part.hi - 1:
            corner = self.corners[end]
            widen(extremes, self.passing[corner], self.failing[corner])
            if self.passing[corner] + self.failing[corner] < least_sum:
                least_sum = self.passing[corner] + self.failing[corner]
                extremes.corner = corner
            end += 1
        widen(extremes, self.passing[part.hi - 1], self.failing[part.hi - 1])
        return spend(&self.work, (end - first) // READS_PER_STEP)

    # Branch and bound.

    cdef int64_t ask(self, Range part, Extremes extremes, int64_t budget) except -2 nogil:
        # The answer, or NONE with a new question on the stack.
        cdef const Rules *rules = &self.prices.rules
        cdef int64_t width = part.hi - part.lo
        if widest(rules, extremes.least_passing, extremes.least_failing, budget, width).width < width:
            return max(0, budget + 1)
        cdef Flat sure = widest(rules, extremes.most_passing, extremes.most_failing, budget, width)
        cdef int64_t answer = sure.cost if sure.width == width else self.recall(part, budget)
        if answer != NONE:
            return answer
        if not is_monotone(&extremes):
            self.open_question(part, extremes.corner, budget)
            return NONE
        answer = self.sweep(part, &extremes, budget)
        self.remember(part, budget, answer)
        return answer

    cdef int64_t sweep(self, Range part, const Extremes *extremes, int64_t budget) except -1 nogil:
        cdef bint is_mirrored = not extremes.never_falls
        return decide_by_sweeps(&self.sweeper, &self.prices, part.lo, part.hi, is_mirrored, budget)

    cdef int open_question(self, Range part, int32_t corner, int64_t budget) except -1 nogil:
        hold(&self.work, 1)
        cdef Question *question = <Question *>push(&self.questions, sizeof(Question))
        question.range = part
        question.budget = budget
        question.blocks_before = self.blocks.count
        if corner == NONE:
            return self.split_block(question, part, NONE)
        return self.take_block(question, Range(corner, corner + 1), True)

    cdef int64_t branch(self) except -1 nogil:
        # Answers the question on the stack.
        cdef Question *question
        cdef Range side
        cdef int64_t price
        cdef int64_t answer = NONE
        while self.questions.count:
            question = <Question *>self.questions.items + self.questions.count - 1
            if question.asks_lower:
                side = Range(question.range.lo, question.block.lo)
                price = question.guesses.least_failing
            else:
                side = Range(question.block.hi, question.range.hi)
                price = question.guesses.least_passing
            if side.lo < side.hi and answer == NONE:
                answer = self.ask(side, question.lower if question.asks_lower else question.higher,
                                  question.budget - price)
                continue
            answer = self.weigh_side(question, price + answer if side.lo < side.hi else 0)
            if answer != NONE:
                self.remember(question.range, question.budget, answer)
                self.blocks.count = question.blocks_before
                self.questions.count -= 1
                hold(&self.work, -1)
        return answer

    cdef int64_t weigh_side(self, Question *question, int64_t side_cost) except -2 nogil:
        # The question's answer, or NONE when it has another side to ask about.
        question.cost = max(question.cost, side_cost)
        if question.cost > question.budget:
            return question.cost if question.is_free else self.next_block(question)
        if not question.is_second_side:
            question.is_second_side = True
            question.asks_lower = not question.asks_lower
        elif question.is_free:
            self.split_block(question, question.range, question.block.lo)
        elif question.block.hi - question.block.lo > 1:
            self.split_block(question, question.block, question.guesses.corner)
        else:
            self.guess = question.block.lo
            return question.cost
        return NONE

    cdef int64_t next_block(self, Question *question) except -2 nogil:
        cdef Range block
        while self.blocks.count > question.blocks_before:
            self.blocks.count -= 1
            block = (<Range *>self.blocks.items)[self.blocks.count]
            if block.lo < block.hi:
                self.take_block(question, block, False)
                return NONE
        return question.budget + 1

    cdef int split_block(self, Question *question, Range block, int32_t corner) except -1 nogil:
        cdef int32_t pivot = roundest(block) if corner == NONE else corner
        (<Range *>push(&self.blocks, sizeof(Range)))[0] = Range(block.lo, pivot)
        (<Range *>push(&self.blocks, sizeof(Range)))[0] = Range(pivot + 1, block.hi)
        return self.take_block(question, Range(pivot, pivot + 1), False)

    cdef int take_block(self, Question *question, Range block, bint is_free) except -1 nogil:
        spend(&self.work, STEPS_PER_BLOCK)
        question.block = block
        question.is_free = is_free
        self.find_extremes(block, &question.guesses)
        self.find_extremes(Range(question.range.lo, block.lo), &question.lower)
        self.find_extremes(Range(block.hi, question.range.hi), &question.higher)
        if is_free:
            widen(&question.guesses, 0, 0)
        question.cost = last_price(&self.prices.rules, question.guesses.least_passing,
                                   question.guesses.least_failing)
        question.is_second_side = False
        if is_monotone(&question.lower) != is_monotone(&question.higher):
            question.asks_lower = is_monotone(&question.lower)
        else:
            question.asks_lower = block.lo - question.range.lo > question.range.hi - block.hi
        return 0

    # What it has learned.

    cdef inline Fact *fact_at(self, int32_t number) noexcept nogil:
        return <Fact *>self.facts.items + number - 1

    cdef int64_t recall(self, Range part, int64_t budget) except -2 nogil:
        if not self.facts.count:
            return NONE
        cdef int64_t answer = NONE
        cdef int64_t read = 0
        cdef int32_t with_lo = self.newest_facts[2 * (part.lo - self.whole.lo)]
        cdef int32_t with_hi = self.newest_facts[2 * (part.hi - self.whole.lo) - 1]
        cdef const Fact *fact
        while (with_lo or with_hi) and answer == NONE:
            fact = self.fact_at(with_lo or with_hi)
            if with_lo:
                with_lo = fact.older_with_lo
            else:
                with_hi = fact.older_with_hi
            read += 1
            if fact.least > budget and part.lo <= fact.range.lo and fact.range.hi <= part.hi:
                answer = fact.least
            elif fact.most <= budget and fact.range.lo <= part.lo and part.hi <= fact.range.hi:
                answer = fact.most
        spend(&self.work, read // READS_PER_STEP)
        return answer

    cdef int remember(self, Range part, int64_t budget, int64_t answer) except -1 nogil:
        if not self.newest_facts:
            self.newest_facts = <int32_t *>calloc(2 * (self.whole.hi - self.whole.lo), sizeof(int32_t))
            if not self.newest_facts:
                refuse(True)
        cdef int32_t *with_lo = &self.newest_facts[2 * (part.lo - self.whole.lo)]
        cdef int32_t *with_hi = &self.newest_facts[2 * (part.hi - self.whole.lo) - 1]
        cdef int32_t number = with_lo[0]
        while number and self.fact_at(number).range.hi != part.hi:
            number = self.fact_at(number).older_with_lo
        if not number:
            hold(&self.work, 1)
            (<Fact *>push(&self.facts, sizeof(Fact)))[0] = Fact(0, INT64_MAX, part, with_lo[0], with_hi[0])
            number = <int32_t>self.facts.count
            with_lo[0] = number
            with_hi[0] = number
        if answer > budget:
            self.fact_at(number).least = max(self.fact_at(number).least, answer)
        else:
            self.fact_at(number).most = min(self.fact_at(number).most, answer)
        return 0


def best(pricing, corners, span, hint, allowance, report):
    cdef _Search search = _Search(pricing, corners, span, hint, allowance, report)
    cdef int64_t cost
    cdef int32_t guess
    with nogil:
        cost = search.least_budget()
        guess = search.push_sides(Part(search.whole, cost, NONE))
    return cost, guess, allowance[0] - search.work.steps_left


def side_tree(pricing, corners, span, hint, is_lower):
    cdef _Search search = _Search(pricing, corners, span, hint, (INT64_MAX, INT64_MAX), None)
    cdef int32_t guess
    with nogil:
        guess = search.push_sides(Part(search.whole, search.least_budget(), NONE))
    if not is_lower:
        search.parts.count -= 1
    guesses = new_tree(guess - span.start if is_lower else span.stop - guess - 1)
    cdef int32_t[::1] slots = guesses
    if slots.shape[0]:
        with nogil:
            search.list_tree(&slots[0], slots.shape[0])
    return guesses
