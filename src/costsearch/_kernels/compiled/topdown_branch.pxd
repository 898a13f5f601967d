# Branch and bound: decides a budget for any prices, by asking the same of the sides of blocks of guesses.

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport calloc, free

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.stacks cimport Stack, push
from costsearch._kernels.compiled.support cimport highest_bit
from costsearch._kernels.compiled.topdown_extremes cimport Extremes, Prices, extremes_of, is_monotone
from costsearch._kernels.compiled.topdown_flat cimport Flat, Rules, flat_lower_size, last_price, widest
from costsearch._kernels.compiled.topdown_sweeps cimport (
    Sweeper, aim, first_guess, free_sweeper, sweep_until_sure,
)
from costsearch._kernels.compiled.topdown_work cimport Work, hold, spend

cdef enum:
    OPEN = -1  # in place of an answer
    STEPS_PER_BLOCK = 5
    FACTS_PER_STEP = 16


cdef struct Fact:  # bounds on the cost of one range
    int64_t least
    int64_t most
    int32_t lo
    int32_t hi
    int32_t older_in_row  # facts count from 1, and 0 ends a list
    int32_t older_in_column


cdef struct Block:
    int32_t lo
    int32_t hi


cdef struct Question:  # whether [lo, hi) can be won within the budget
    int32_t lo
    int32_t hi
    int64_t budget
    int64_t least_dropped  # no block that it has dropped has a cheaper tree
    Py_ssize_t blocks_before  # the waiting blocks from here on are its own
    # The block in hand:
    Block block
    Extremes guesses
    Extremes lower
    Extremes higher
    bint is_pivot
    bint asks_lower
    bint is_second_side
    int64_t cost  # so far


cdef struct Brancher:
    const Prices *prices
    Rules rules
    Py_ssize_t lo  # every question is about a part of [lo, hi)
    Py_ssize_t hi
    Extremes extremes
    Py_ssize_t guess  # the first of the last tree that won
    Stack questions
    Stack blocks
    Stack facts
    int32_t *newest_in_row  # by position from lo on; the columns' follow in the same memory
    int32_t *newest_in_column
    Sweeper sweeper
    Work *work


cdef inline void free_brancher(Brancher *brancher) noexcept nogil:
    free(brancher.questions.items)
    free(brancher.blocks.items)
    free(brancher.facts.items)
    free(brancher.newest_in_row)
    free_sweeper(&brancher.sweeper)


cdef inline Fact *fact_at(Brancher *brancher, int32_t number) noexcept nogil:
    return <Fact *>brancher.facts.items + number - 1


cdef inline int64_t answer_from(const Fact *fact, int32_t lo, int32_t hi, int64_t budget) noexcept nogil:
    if fact.least > budget and lo <= fact.lo and fact.hi <= hi:
        return fact.least
    if fact.most <= budget and fact.lo <= lo and hi <= fact.hi:
        return fact.most
    return OPEN


cdef inline int64_t recall(Brancher *brancher, int32_t lo, int32_t hi, int64_t budget) except -2 nogil:
    if not brancher.facts.count:
        return OPEN
    cdef int64_t answer = OPEN
    cdef int64_t read = 0
    cdef int32_t number = brancher.newest_in_row[lo - brancher.lo]
    while number and answer == OPEN:
        answer = answer_from(fact_at(brancher, number), lo, hi, budget)
        number = fact_at(brancher, number).older_in_row
        read += 1
    number = brancher.newest_in_column[hi - 1 - brancher.lo]
    while number and answer == OPEN:
        answer = answer_from(fact_at(brancher, number), lo, hi, budget)
        number = fact_at(brancher, number).older_in_column
        read += 1
    spend(brancher.work, read // FACTS_PER_STEP)
    return answer


cdef inline int remember(Brancher *brancher, int32_t lo, int32_t hi, int64_t budget,
                         int64_t answer) except -1 nogil:
    if not brancher.newest_in_row:
        brancher.newest_in_row = <int32_t *>calloc(2 * (brancher.hi - brancher.lo), sizeof(int32_t))
        if not brancher.newest_in_row:
            refuse(True)
        brancher.newest_in_column = brancher.newest_in_row + (brancher.hi - brancher.lo)
    cdef int32_t *row = &brancher.newest_in_row[lo - brancher.lo]
    cdef int32_t *column = &brancher.newest_in_column[hi - 1 - brancher.lo]
    cdef int32_t number = row[0]
    while number and fact_at(brancher, number).hi != hi:
        number = fact_at(brancher, number).older_in_row
    if not number:
        hold(brancher.work, 1)
        (<Fact *>push(&brancher.facts, sizeof(Fact)))[0] = Fact(0, INT64_MAX, lo, hi, row[0], column[0])
        number = <int32_t>brancher.facts.count
        row[0] = number
        column[0] = number
    if answer > budget:
        fact_at(brancher, number).least = answer
    else:
        fact_at(brancher, number).most = answer
    return 0


cdef inline int64_t flat_answer(const Rules *rules, const Extremes *extremes, int64_t width,
                                int64_t budget) noexcept nogil:
    if widest(rules, extremes.least_passing, extremes.least_failing, budget, width).width < width:
        return max(0, budget + 1)
    cdef Flat sure = widest(rules, extremes.most_passing, extremes.most_failing, budget, width)
    return sure.cost if sure.width == width else OPEN


cdef inline int add_block(Brancher *brancher, int32_t lo, int32_t hi) except -1 nogil:
    (<Block *>push(&brancher.blocks, sizeof(Block)))[0] = Block(lo, hi)
    return 0


cdef inline int32_t choose_pivot(Block block, int32_t cheapest) noexcept nogil:
    cdef int32_t margin = (block.hi - block.lo) // 4
    cdef int32_t first = block.lo + margin
    cdef int32_t last = block.hi - 1 - margin
    if first <= cheapest <= last:
        return cheapest
    cdef int32_t zeros = highest_bit(first ^ last)
    return last >> zeros << zeros


cdef inline int take_block(Brancher *brancher, Question *question, Block block,
                           bint is_pivot) except -1 nogil:
    spend(brancher.work, STEPS_PER_BLOCK)
    question.block = block
    question.is_pivot = is_pivot
    question.guesses = extremes_of(brancher.prices, block.lo, block.hi)
    question.lower = extremes_of(brancher.prices, question.lo, block.lo)
    question.higher = extremes_of(brancher.prices, block.hi, question.hi)
    question.cost = last_price(&brancher.rules, question.guesses.least_passing,
                               question.guesses.least_failing)
    question.is_second_side = False
    if is_monotone(&question.lower) != is_monotone(&question.higher):
        question.asks_lower = is_monotone(&question.lower)
    else:
        question.asks_lower = block.lo - question.lo > question.hi - block.hi
    return 0


cdef inline int split_block(Brancher *brancher, Question *question, Block block,
                            int32_t cheapest) except -1 nogil:
    cdef int32_t pivot = choose_pivot(block, cheapest)
    add_block(brancher, block.lo, pivot)
    add_block(brancher, pivot + 1, block.hi)
    return take_block(brancher, question, Block(pivot, pivot + 1), True)


cdef inline int open_question(Brancher *brancher, int32_t lo, int32_t hi, int32_t cheapest,
                              int64_t budget) except -1 nogil:
    hold(brancher.work, 1)
    cdef Question *question = <Question *>push(&brancher.questions, sizeof(Question))
    question.lo = lo
    question.hi = hi
    question.budget = budget
    question.least_dropped = INT64_MAX
    question.blocks_before = brancher.blocks.count
    return split_block(brancher, question, Block(lo, hi), cheapest)


cdef inline int64_t ask(Brancher *brancher, int32_t lo, int32_t hi, Extremes extremes,
                        int64_t budget) except -2 nogil:
    # The answer, or OPEN with a new question on the stack.
    cdef int64_t answer = flat_answer(&brancher.rules, &extremes, hi - lo, budget)
    if answer == OPEN:
        answer = recall(brancher, lo, hi, budget)
    if answer != OPEN:
        return answer
    if is_monotone(&extremes):
        aim(&brancher.sweeper, brancher.prices, brancher.rules, lo, hi, not extremes.never_falls)
        answer = sweep_until_sure(&brancher.sweeper, budget)
        remember(brancher, lo, hi, budget, answer)
        return answer
    open_question(brancher, lo, hi, extremes.cheapest, budget)
    return OPEN


cdef inline Block side_of(const Question *question) noexcept nogil:
    if question.asks_lower:
        return Block(question.lo, question.block.lo)
    return Block(question.block.hi, question.hi)


cdef inline int64_t price_of_side(const Question *question) noexcept nogil:
    return question.guesses.least_failing if question.asks_lower else question.guesses.least_passing


cdef inline int64_t drop_block(Brancher *brancher, Question *question) except -2 nogil:
    cdef Block *waiting = <Block *>brancher.blocks.items
    cdef Py_ssize_t last = brancher.blocks.count - 1
    question.least_dropped = min(question.least_dropped, question.cost)
    if question.is_pivot and question.asks_lower:  # a lower guess is the likelier cure, so it goes first
        waiting[last - 1], waiting[last] = waiting[last], waiting[last - 1]
    while brancher.blocks.count > question.blocks_before:
        brancher.blocks.count -= 1
        if waiting[brancher.blocks.count].lo < waiting[brancher.blocks.count].hi:
            take_block(brancher, question, waiting[brancher.blocks.count], False)
            return OPEN
    return question.least_dropped


cdef inline int64_t weigh_side(Brancher *brancher, Question *question, int64_t side_cost) except -2 nogil:
    # The question's answer, or OPEN when it has another side to ask about.
    question.cost = max(question.cost, side_cost)
    if question.cost > question.budget:
        return drop_block(brancher, question)
    if not question.is_second_side:
        question.is_second_side = True
        question.asks_lower = not question.asks_lower
        return OPEN
    if question.block.hi - question.block.lo > 1:
        split_block(brancher, question, question.block, question.guesses.cheapest)
        return OPEN
    if brancher.questions.count == 1:
        brancher.guess = question.block.lo
    return question.cost


cdef inline int64_t branch(Brancher *brancher, int64_t budget) except -1 nogil:
    cdef Question *question
    cdef Block side
    cdef int64_t answer = OPEN
    open_question(brancher, <int32_t>brancher.lo, <int32_t>brancher.hi, brancher.extremes.cheapest, budget)
    while brancher.questions.count:
        question = <Question *>brancher.questions.items + brancher.questions.count - 1
        side = side_of(question)
        if side.lo == side.hi:
            answer = weigh_side(brancher, question, 0)
        elif answer != OPEN:
            answer = weigh_side(brancher, question, price_of_side(question) + answer)
        else:
            answer = ask(
                brancher,
                side.lo,
                side.hi,
                question.lower if question.asks_lower else question.higher,
                question.budget - price_of_side(question),
            )
            continue
        if answer != OPEN:
            remember(brancher, question.lo, question.hi, question.budget, answer)
            brancher.blocks.count = question.blocks_before
            brancher.questions.count -= 1
            hold(brancher.work, -1)
    return answer


cdef inline int begin(Brancher *brancher, const Prices *prices, Rules rules, Py_ssize_t lo, Py_ssize_t hi,
                      Work *work) except -1 nogil:
    # On a Brancher of zeros.
    brancher.prices = prices
    brancher.rules = rules
    brancher.lo = lo
    brancher.hi = hi
    brancher.extremes = extremes_of(prices, lo, hi)
    brancher.work = work
    brancher.sweeper.work = work
    if is_monotone(&brancher.extremes):
        aim(&brancher.sweeper, prices, rules, lo, hi, not brancher.extremes.never_falls)
    return 0


cdef inline int64_t decide(Brancher *brancher, int64_t budget) except -1 nogil:
    # For the whole range, with a budget that is less than any that has won. A win leaves its `guess`.
    cdef const Extremes *extremes = &brancher.extremes
    cdef int64_t width = brancher.hi - brancher.lo
    cdef int64_t answer = flat_answer(&brancher.rules, extremes, width, budget)
    if answer > budget:
        return answer
    if answer != OPEN:
        brancher.guess = brancher.lo + flat_lower_size(
            &brancher.rules, extremes.most_passing, extremes.most_failing, answer, width
        )
        return answer
    if not is_monotone(extremes):
        return branch(brancher, budget)
    answer = sweep_until_sure(&brancher.sweeper, budget)
    if answer <= budget:
        brancher.guess = first_guess(&brancher.sweeper)
    return answer
