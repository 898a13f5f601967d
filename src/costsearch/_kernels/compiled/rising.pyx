"""The least worst cost when the price never falls. The Python twin states each function.

Both take the same steps, and count them alike. Memory is a few words for each guess on the left edge.

Floats that are not negative sort as their bits do, so every amount here is an int64_t, and only arithmetic
asks which kind it is.

Why 64 bits are enough. The caller promises n <= 10^17 < 2^57, so a perfect tree that stops short of the
floor has at most 56 levels, and that (bit_length(n) + 2) * (dearest price + rise) < 2^63. No sum or product
of prices has more terms than that, and a path's saving is below 58 * 2^57.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free

from costsearch._kernels.compiled.stacks cimport Stack, push
from costsearch._kernels.compiled.support cimport (
    Growth, bits_of, double_of, highest_bit, lowest_bit, needs_guess, new_growth, new_pulse, place,
)
from costsearch._kernels.compiled.work cimport Work, give_up, spend

from costsearch._kernels._buffers import OutOfSteps, new_tree, typecode_of

cdef enum:
    MOST_LEVELS = 56
    MOST_NESTED = 100
    NANOSECONDS_PER_STEP = 2
    NONE = -1  # no guess, or no hint

# By [levels to go][right turns taken], written once at import and never again.
cdef int64_t[MOST_LEVELS + 1][MOST_LEVELS + 2] most_saving


cdef struct Tree:
    int64_t lo
    int64_t cost
    int64_t guess


cdef struct EdgeGuess:
    int64_t guess
    int64_t higher  # what its higher side costs


cdef struct Solver:
    const int64_t *listed  # NULL for a range, whose price k is first + rise * k
    int64_t first
    int64_t rise
    bint is_float
    int64_t unit
    Stack left_edges  # of every reach() that is under way
    int64_t mirror  # the last position when tree() counts from the far end, and otherwise NONE
    Work work


cdef void tabulate() noexcept:
    cdef int64_t levels, right_turns, half
    for right_turns in range(MOST_LEVELS + 2):
        most_saving[0][right_turns] = 1
    for levels in range(1, MOST_LEVELS + 1):
        half = power(levels - 1)
        for right_turns in range(MOST_LEVELS + 2 - levels):
            most_saving[levels][right_turns] = max(
                (levels + 1 - right_turns) * half + most_saving[levels - 1][right_turns],
                2 * half + most_saving[levels - 1][right_turns + 1],
            )


tabulate()


cdef inline int64_t power(int64_t levels) noexcept nogil:
    return <int64_t>1 << levels


cdef inline int64_t price(const Solver *solver, int64_t guess) noexcept nogil:
    return solver.listed[guess] if solver.listed else solver.first + solver.rise * guess


cdef inline int64_t add(const Solver *solver, int64_t one, int64_t other) noexcept nogil:
    return <int64_t>bits_of(double_of(one) + double_of(other)) if solver.is_float else one + other


cdef int64_t left_after(const Solver *solver, int64_t budget, int64_t paid) noexcept nogil:
    if not solver.is_float:
        return budget - paid
    cdef double half_ulp = (double_of(budget | 1) - double_of(budget & ~1)) / 2
    cdef int64_t rest = min(budget, <int64_t>bits_of(double_of(budget) - double_of(paid) + half_ulp) + 1)
    while add(solver, paid, rest) > budget:
        rest -= 1
    return rest


cdef inline bint cannot_pay(const Solver *solver, int64_t count, int64_t each, int64_t budget) noexcept nogil:
    if solver.is_float:
        return count * (1 - 1.0 / power(40)) * double_of(each) > double_of(budget)
    return count * each > budget


cdef int64_t perfect_tree(Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                          int64_t *cost) except -1 nogil:
    cdef int64_t width = solver.unit
    cdef int64_t levels = 0
    cdef int64_t total = 0
    cdef int64_t taller, dearest
    if solver.listed:
        while hi - width >= floor:
            taller = add(solver, solver.listed[hi - width], total)
            if taller > budget:
                break
            width = 2 * width
            levels = levels + 1
            total = taller
    elif hi - width >= floor:
        levels = highest_bit((hi - floor) >> (width - 1)) + 1
        dearest = price(solver, hi - width)
        if budget < levels * dearest:
            levels = min(levels, budget // dearest + 2)
        while True:
            total = levels * dearest - width * solver.rise * (power(levels) - 1 - levels)
            if total <= budget:
                break
            levels -= 1
    spend(&solver.work, levels + 8)
    cost[0] = total
    return levels


cdef int64_t raised_floor(const Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                          int64_t levels) noexcept nogil:
    cdef int64_t width = solver.unit << (levels + 1)
    while hi - width >= floor:
        if cannot_pay(solver, levels + 2, price(solver, hi - width), budget):
            return hi - width + 1
        width = 2 * width
        levels = levels + 1
    return floor


cdef int64_t filled_tree(Solver *solver, int64_t hi, int64_t levels, int64_t budget, int64_t guess,
                         int64_t *cost) except -1 nogil:
    # `cost` comes in as the perfect tree's, and goes out as the filled tree's.
    if not solver.listed:
        return filled_tree_in_range(solver, hi, levels, budget, guess != NONE, cost)
    cdef const int64_t *prices = solver.listed
    cdef int64_t unit = solver.unit
    cdef int64_t unfilled = 0
    cdef int64_t height = levels
    cdef int64_t level, _level, cheapest, to_the_right, goes_right, deep, beside
    while not unfilled >> levels:
        spend(&solver.work, levels + 1)
        cheapest = prices[hi - unit * (unfilled + power(height))]
        deep = cheapest
        for _level in range(height):
            deep = add(solver, deep, cheapest)
        for level in range(height, levels):
            to_the_right = unfilled >> level << level
            goes_right = (unfilled >> level & 1) - 1  # as a mask: a branch here would often be mispredicted
            to_the_right += (to_the_right + power(level + 1) - unfilled) & goes_right
            deep = add(solver, deep, prices[hi - unit * to_the_right])
        beside = 0 if guess == NONE else prices[max(guess, hi - unit * (power(levels + 1) - unfilled))]
        if add(solver, beside, deep) > budget:
            unfilled += power(height)
            height = lowest_bit(unfilled)
        elif height:
            height -= 1
        else:
            cost[0] = max(cost[0], deep)
            break
    return unfilled


cdef int64_t filled_tree_in_range(const Solver *solver, int64_t hi, int64_t levels, int64_t budget,
                                  int64_t beside, int64_t *cost) noexcept nogil:
    cdef int64_t per_leaf = solver.unit * solver.rise
    cdef int64_t full_price = price(solver, hi)
    cdef int64_t needed = ((levels + 1 + beside) * full_price - budget - 1) // per_leaf + 1
    cdef int64_t unfilled = 0
    cdef int64_t saving = 0
    cdef int64_t right_turns = beside
    cdef int64_t height, half
    needed -= beside * power(levels + 1)
    if most_saving[levels][beside] < needed:
        return power(levels)
    for height in range(levels, 0, -1):
        half = power(height - 1)
        if saving + 2 * half + most_saving[height - 1][right_turns + 1] >= needed:
            saving += 2 * half
            right_turns += 1
        else:
            saving += (height + 1 - right_turns) * half
            unfilled += half
    cost[0] = max(cost[0], (levels + 1) * full_price - per_leaf * (saving + 1 + beside * unfilled))
    return unfilled


cdef int64_t safe_start(Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                        int64_t levels) except -1 nogil:
    cdef int64_t start = floor
    cdef int64_t unsure = hi - (solver.unit << (levels - 1))
    cdef int64_t dearest, farthest, guess, lower, rest
    cdef const int64_t *prices = solver.listed
    if not prices:
        dearest = price(solver, hi - solver.unit)
        farthest = 2 * (dearest // solver.rise + 1) // (budget // dearest)
        return max(floor, hi - max(2 * solver.unit, farthest))
    rest = left_after(solver, budget, prices[hi - (solver.unit << max(1, levels - 2))])
    while unsure - start > (hi - unsure) >> 3 or add(solver, prices[start], prices[start]) < prices[unsure]:
        guess = (start + unsure) // 2
        perfect_tree(solver, floor, guess, INT64_MAX, &lower)
        if add(solver, prices[guess], lower) <= rest:
            start = guess + 1
        else:
            unsure = guess
    return start


cdef int least_affordable(Solver *solver, int64_t guess, int64_t hi, int64_t budget, int nested,
                          EdgeGuess *taken) except -1 nogil:
    cdef int64_t rest, levels, floor, beside_tree, unfilled
    cdef Tree higher
    while True:
        rest = left_after(solver, budget, price(solver, guess))
        levels = perfect_tree(solver, guess + 1, hi, rest, &higher.cost)
        beside_tree = hi - (solver.unit << levels)
        if beside_tree <= guess:
            break
        if levels < 2:
            guess = beside_tree
            continue
        floor = raised_floor(solver, guess + 1, hi, rest, levels)
        if cannot_pay(solver, levels + 2, price(solver, floor), rest):
            unfilled = filled_tree(solver, hi, levels, budget, guess, &higher.cost)
            beside_tree = max(guess, hi - solver.unit * (power(levels + 1) - unfilled))
            if add(solver, price(solver, beside_tree), higher.cost) <= budget:
                guess = beside_tree
                break
            if beside_tree > guess:
                guess = beside_tree
                continue
        reach(solver, floor, hi, rest, nested + 1, &higher)
        guess = higher.lo - 1
        if add(solver, price(solver, guess), higher.cost) <= budget:
            break
    taken[0] = EdgeGuess(guess, higher.cost)
    return 0


cdef int reach(Solver *solver, int64_t floor, int64_t hi, int64_t budget, int nested,
               Tree *tree) except -1 nogil:
    cdef int64_t levels, unfilled
    cdef Py_ssize_t earlier = solver.left_edges.count
    cdef EdgeGuess taken
    if nested > MOST_NESTED:
        give_up()
    while True:
        levels = perfect_tree(solver, floor, hi, budget, &tree.cost)
        unfilled = power(levels)
        if hi - (solver.unit << levels) < floor or levels < 2:
            break
        floor = raised_floor(solver, floor, hi, budget, levels)
        if cannot_pay(solver, levels + 2, price(solver, floor), budget):
            unfilled = filled_tree(solver, hi, levels, budget, NONE, &tree.cost)
            break
        least_affordable(solver, safe_start(solver, floor, hi, budget, levels), hi, budget, nested, &taken)
        (<EdgeGuess *>push(&solver.left_edges, sizeof(EdgeGuess)))[0] = taken
        hi = taken.guess
        budget = left_after(solver, budget, price(solver, taken.guess))
    tree.lo = max(floor, hi + 1 - solver.unit * (power(levels + 1) - unfilled))
    tree.guess = hi - solver.unit * max(power(levels) >> 1, power(levels) - unfilled)
    while solver.left_edges.count > earlier:
        solver.left_edges.count -= 1
        taken = (<EdgeGuess *>solver.left_edges.items)[solver.left_edges.count]
        tree.guess = taken.guess
        tree.cost = add(solver, price(solver, taken.guess), max(tree.cost, taken.higher))
    return 0


cdef int least_budget(Solver *solver, int64_t lo, int64_t hi, int64_t hint, Tree *best) except -1 nogil:
    cdef int64_t levels = perfect_tree(solver, lo, hi, INT64_MAX, &best.cost)
    cdef int64_t all_cheapest = 0
    cdef int64_t first_enough = 0
    cdef int64_t too_little, tried, _level
    cdef bint trusts_hint = hint != NONE
    cdef Tree found
    best.guess = hi - (solver.unit << (levels - 1)) if levels else lo
    if not levels:
        return 0
    for _level in range(levels):
        all_cheapest = add(solver, all_cheapest, price(solver, lo))
    too_little = max(price(solver, hi - solver.unit), all_cheapest) - 1
    tried = min(best.cost - 1, hint) if trusts_hint else best.cost - 1
    while too_little < best.cost - 1:
        reach(solver, lo, hi, tried, 0, &found)
        if found.lo > lo:
            too_little = tried
            tried = best.cost - 1
            trusts_hint = False
            continue
        best[0] = found
        tried = too_little + (best.cost - too_little) // 2
        if trusts_hint:
            first_enough = first_enough or best.cost
            tried = max(tried, best.cost - 1 - (first_enough - best.cost))
    return 0


cdef int prepare(Solver *solver, prices, bint free_hit, int64_t lo, int64_t hi) except -1:
    # The solver borrows the buffer of `prices`, which its caller holds and nobody resizes.
    cdef const int64_t[::1] amounts
    # On a 32-bit Python, `len` overflows on a long range.
    n = -((prices.start - prices.stop) // prices.step) if isinstance(prices, range) else len(prices)
    if not 0 <= lo < hi <= n < power(MOST_LEVELS + 1):
        raise ValueError("the range is empty, outside the prices or too long")
    cdef int unit = 2 if free_hit else 1
    cdef Work work = Work(INT64_MAX, 0, NANOSECONDS_PER_STEP, 0.0, new_pulse(None))
    solver[0] = Solver(NULL, 0, 0, False, unit, Stack(NULL, 0, 0), NONE, work)
    if isinstance(prices, range):
        solver.first = prices.start
        solver.rise = prices.step
    else:
        amounts = memoryview(prices).cast("B").cast("q")
        solver.listed = &amounts[0]
        solver.is_float = typecode_of(prices) == "d"
    return 0


cdef number(const Solver *solver, int64_t amount):
    if solver.is_float:
        return double_of(amount)
    return amount


def best(prices not None, bint free_hit, ends, hint, int64_t most_steps):
    cdef int64_t lo, hi
    lo, hi = ends
    cdef Solver solver
    cdef Tree found
    cdef int64_t budget = NONE
    prepare(&solver, prices, free_hit, lo, hi)
    solver.work.steps_left = most_steps
    if hint is not None:
        budget = <int64_t>bits_of(hint) if solver.is_float else <int64_t>hint
    try:
        with nogil:
            least_budget(&solver, lo, hi, budget, &found)
    except OutOfSteps:
        return None
    finally:
        free(solver.left_edges.items)
    cost = number(&solver, found.cost)
    rest = None
    if 0 < cost < float("inf"):
        rest = number(&solver, left_after(&solver, found.cost, price(&solver, found.guess)))
    return cost, found.guess, rest, most_steps - solver.work.steps_left


cdef Py_ssize_t choose(Solver *solver, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Tree found
    if solver.mirror == NONE:
        least_budget(solver, lo, hi, NONE, &found)
        return found.guess
    least_budget(solver, solver.mirror + 1 - hi, solver.mirror + 1 - lo, NONE, &found)
    return solver.mirror - found.guess


def tree(prices not None, bint free_hit, int32_t lo, int32_t hi, bint is_mirrored):
    cdef Solver solver
    prepare(&solver, prices, free_hit, lo, hi)
    if is_mirrored:
        solver.mirror = len(prices) - 1
    guesses = new_tree(hi - lo)
    cdef int32_t[::1] slots = guesses
    cdef Growth growth = new_growth(&slots[0], lo, hi)
    try:
        with nogil:
            while needs_guess(&growth):
                place(&growth, choose(&solver, growth.lo, growth.hi))
    finally:
        free(solver.left_edges.items)
    return guesses
