"""The least worst cost when the price never falls. docs/methods/rising.md has the proof.

With reach(hi, B) the least lo whose range [lo, hi) can be won within B, and k the least affordable guess:

    reach(hi, B) = reach(k, B - price[k])

That ends at a perfect tree, or one with some of its slots filled. The Python twin states each function,
takes the same steps and counts them alike. Memory is a few words for each guess on the left edge.

Floats that are not negative sort as their bits do, so every amount here is an int64_t, and only arithmetic
asks which kind it is.

Why 64 bits are enough. The caller promises n <= 10^17 < 2^57, so a perfect tree that stops short of the
floor has at most 56 levels, and that (bit_length(n) + 2) * (dearest price + step) < 2^63. No sum or product
of prices has more terms than that, and a path's sum of u is below 58 * 2^57.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free, realloc

from costsearch._kernels.compiled.support cimport (
    Growth, Pulse, beat, bits_of, double_of, highest_bit, lowest_bit, needs_guess, new_growth, new_pulse,
    place,
)

from costsearch._kernels._buffers import new_tree, typecode_of

cdef enum:
    MOST_LEVELS = 56
    MOST_NESTED = 100
    NONE = -1  # no guess, or no hint

# By [levels][turns], written once at import and never again.
cdef int64_t[MOST_LEVELS + 1][MOST_LEVELS + 2] most_leaves_passed


cdef struct Tree:
    int64_t lo
    int64_t cost
    int64_t guess


cdef struct Turn:
    int64_t guess
    int64_t higher  # what its higher side costs


cdef struct Solver:
    const int64_t *listed  # NULL for a range, whose price k is first + step * k
    int64_t first
    int64_t step
    bint is_float
    int64_t unit
    int64_t work
    int64_t most_work
    Turn *left_edges  # a stack: the turns of every reach() that is under way
    size_t turns
    size_t room
    int64_t mirror  # the last position when tree() counts from the far end, and otherwise NONE
    Pulse pulse


class _OutOfWork(Exception):
    pass


cdef void tabulate() noexcept:
    cdef int64_t levels, turns, half
    for turns in range(MOST_LEVELS + 2):
        most_leaves_passed[0][turns] = 1
    for levels in range(1, MOST_LEVELS + 1):
        half = power(levels - 1)
        for turns in range(MOST_LEVELS + 2 - levels):
            most_leaves_passed[levels][turns] = max(
                (levels + 1 - turns) * half + most_leaves_passed[levels - 1][turns],
                2 * half + most_leaves_passed[levels - 1][turns + 1],
            )


tabulate()


cdef inline int64_t power(int64_t levels) noexcept nogil:
    return <int64_t>1 << levels


cdef inline int64_t price(const Solver *solver, int64_t guess) noexcept nogil:
    return solver.listed[guess] if solver.listed else solver.first + solver.step * guess


cdef inline int64_t add(const Solver *solver, int64_t one, int64_t other) noexcept nogil:
    return <int64_t>bits_of(double_of(one) + double_of(other)) if solver.is_float else one + other


cdef int64_t left_after(const Solver *solver, int64_t budget, int64_t paid) noexcept nogil:
    if not solver.is_float:
        return budget - paid
    cdef double half_ulp = (double_of(budget | 1) - double_of(budget & ~1)) / 2
    cdef int64_t left = min(budget, <int64_t>bits_of(double_of(budget) - double_of(paid) + half_ulp) + 1)
    cdef int64_t tries = 0
    while add(solver, paid, left) > budget:
        # Three tries do, unless sums are rounded twice, as on x87. The steps then grow.
        left -= min(left, power(tries // 4))
        tries += 1
    return left


cdef inline bint is_over(const Solver *solver, int64_t count, int64_t each, int64_t budget) noexcept nogil:
    if solver.is_float:
        return count * (1 - 1.0 / power(40)) * double_of(each) > double_of(budget)
    return count * each > budget


cdef int give_up() except -1 with gil:
    raise _OutOfWork


cdef inline int spend(Solver *solver, int64_t work) except -1 nogil:
    solver.work += work
    if solver.work > solver.most_work:
        give_up()
    return beat(&solver.pulse, 2 * work, 0.0)


cdef int64_t perfect(Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                     int64_t *cost) except -1 nogil:
    cdef int64_t width = solver.unit
    cdef int64_t levels = 0
    cdef int64_t total = 0
    cdef int64_t taller, top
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
        top = price(solver, hi - width)
        if budget < levels * top:
            levels = min(levels, budget // top + 2)
        while True:
            total = levels * top - width * solver.step * (power(levels) - 1 - levels)
            if total <= budget:
                break
            levels -= 1
    spend(solver, levels + 8)
    cost[0] = total
    return levels


cdef int64_t raised(const Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                    int64_t levels) noexcept nogil:
    cdef int64_t width = solver.unit << (levels + 1)
    while hi - width >= floor:
        if is_over(solver, levels + 2, price(solver, hi - width), budget):
            return hi - width + 1
        width = 2 * width
        levels = levels + 1
    return floor


cdef int64_t fill(Solver *solver, int64_t hi, int64_t levels, int64_t budget, int64_t guess,
                  int64_t *cost) except -1 nogil:
    # `cost` comes in as the perfect tree's, and goes out as the filled tree's.
    if not solver.listed:
        return fill_range(solver, hi, levels, budget, guess != NONE, cost)
    cdef const int64_t *prices = solver.listed
    cdef int64_t unit = solver.unit
    cdef int64_t empty = 0
    cdef int64_t height = levels
    cdef int64_t level, _level, lowest, passed, deep, beside
    while not empty >> levels:
        spend(solver, levels + 1)
        lowest = prices[hi - unit * (empty + power(height))]
        deep = lowest
        for _level in range(height):
            deep = add(solver, deep, lowest)
        for level in range(height, levels):
            passed = empty >> level << level
            passed += (passed + power(level + 1) - empty) & ((empty >> level & 1) - 1)  # if it turns right
            deep = add(solver, deep, prices[hi - unit * passed])
        beside = 0 if guess == NONE else prices[max(guess, hi - unit * (power(levels + 1) - empty))]
        if add(solver, beside, deep) > budget:
            empty += power(height)
            height = lowest_bit(empty)
        elif height:
            height -= 1
        else:
            cost[0] = max(cost[0], deep)
            break
    return empty


cdef int64_t fill_range(const Solver *solver, int64_t hi, int64_t levels, int64_t budget, int64_t beside,
                        int64_t *cost) noexcept nogil:
    cdef int64_t per_leaf = solver.unit * solver.step
    cdef int64_t at_hi = price(solver, hi)
    cdef int64_t need = ((levels + 1 + beside) * at_hi - budget - 1) // per_leaf + 1
    cdef int64_t empty = 0
    cdef int64_t passed = 0
    cdef int64_t turns = beside
    cdef int64_t height, half
    need -= beside * power(levels + 1)
    if most_leaves_passed[levels][beside] < need:
        return power(levels)
    for height in range(levels, 0, -1):
        half = power(height - 1)
        if passed + 2 * half + most_leaves_passed[height - 1][turns + 1] >= need:
            passed += 2 * half
            turns += 1
        else:
            passed += (height + 1 - turns) * half
            empty += half
    cost[0] = max(cost[0], (levels + 1) * at_hi - per_leaf * (passed + 1 + beside * empty))
    return empty


cdef int64_t safe_start(Solver *solver, int64_t floor, int64_t hi, int64_t budget,
                        int64_t levels) except -1 nogil:
    cdef int64_t start = floor
    cdef int64_t unsure = hi - (solver.unit << (levels - 1))
    cdef int64_t top, guess, lower, spare
    cdef const int64_t *prices = solver.listed
    if not prices:
        top = price(solver, hi - solver.unit)
        return max(floor, min(hi - 2 * solver.unit, hi - 2 * (top // solver.step + 1) // (budget // top)))
    spare = left_after(solver, budget, prices[hi - (solver.unit << max(1, levels - 2))])
    while unsure - start > (hi - unsure) >> 3 or add(solver, prices[start], prices[start]) < prices[unsure]:
        guess = (start + unsure) // 2
        perfect(solver, floor, guess, INT64_MAX, &lower)
        if add(solver, prices[guess], lower) <= spare:
            start = guess + 1
        else:
            unsure = guess
    return start


cdef int least_guess(Solver *solver, int64_t guess, int64_t hi, int64_t budget, int nested,
                     Turn *turn) except -1 nogil:
    cdef int64_t left, levels, floor, jump
    cdef Tree higher
    while True:
        left = left_after(solver, budget, price(solver, guess))
        levels = perfect(solver, guess + 1, hi, left, &higher.cost)
        jump = hi - (solver.unit << levels)
        if jump <= guess:
            break
        if levels < 2:
            guess = jump
            continue
        floor = raised(solver, guess + 1, hi, left, levels)
        jump = NONE
        if is_over(solver, levels + 2, price(solver, floor), left):
            jump = fill(solver, hi, levels, budget, guess, &higher.cost)
            jump = max(guess, hi - solver.unit * (power(levels + 1) - jump))
            if add(solver, price(solver, jump), higher.cost) <= budget:
                guess = jump
                break
        if jump > guess:
            guess = jump
            continue
        reach(solver, floor, hi, left, nested + 1, &higher)
        guess = higher.lo - 1
        if add(solver, price(solver, guess), higher.cost) <= budget:
            break
    turn[0] = Turn(guess, higher.cost)
    return 0


cdef int push(Solver *solver, Turn turn) except -1 nogil:
    cdef Turn *larger
    if solver.turns == solver.room:
        solver.room = 2 * solver.room + 32
        larger = <Turn *>realloc(solver.left_edges, solver.room * sizeof(Turn))
        if not larger:
            raise MemoryError
        solver.left_edges = larger
    solver.left_edges[solver.turns] = turn
    solver.turns += 1
    return 0


cdef int reach(Solver *solver, int64_t floor, int64_t hi, int64_t budget, int nested,
               Tree *tree) except -1 nogil:
    cdef int64_t levels, empty
    cdef size_t earlier_turns = solver.turns
    cdef Turn turn
    if nested > MOST_NESTED:
        give_up()
    while True:
        levels = perfect(solver, floor, hi, budget, &tree.cost)
        empty = power(levels)
        if hi - (solver.unit << levels) < floor or levels < 2:
            break
        floor = raised(solver, floor, hi, budget, levels)
        if is_over(solver, levels + 2, price(solver, floor), budget):
            empty = fill(solver, hi, levels, budget, NONE, &tree.cost)
            break
        least_guess(solver, safe_start(solver, floor, hi, budget, levels), hi, budget, nested, &turn)
        push(solver, turn)
        hi = turn.guess
        budget = left_after(solver, budget, price(solver, turn.guess))
    tree.lo = max(floor, hi + 1 - solver.unit * (power(levels + 1) - empty))
    tree.guess = hi - solver.unit * max(power(levels) >> 1, power(levels) - empty)
    while solver.turns > earlier_turns:
        solver.turns -= 1
        turn = solver.left_edges[solver.turns]
        tree.guess = turn.guess
        tree.cost = add(solver, price(solver, turn.guess), max(tree.cost, turn.higher))
    return 0


cdef int best_tree(Solver *solver, int64_t lo, int64_t hi, int64_t hint, Tree *best) except -1 nogil:
    cdef int64_t levels = perfect(solver, lo, hi, INT64_MAX, &best.cost)
    cdef int64_t all_lowest = 0
    cdef int64_t first_enough = 0
    cdef int64_t too_little, tried, _level
    cdef bint is_near = hint != NONE
    cdef Tree found
    best.guess = hi - (solver.unit << (levels - 1)) if levels else lo
    if not levels:
        return 0
    for _level in range(levels):
        all_lowest = add(solver, all_lowest, price(solver, lo))
    too_little = max(price(solver, hi - solver.unit), all_lowest) - 1
    tried = min(best.cost - 1, hint) if is_near else best.cost - 1
    while too_little < best.cost - 1:
        reach(solver, lo, hi, tried, 0, &found)
        if found.lo > lo:
            too_little = tried
            tried = best.cost - 1
            is_near = False
            continue
        best[0] = found
        tried = too_little + (best.cost - too_little) // 2
        if is_near:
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
    solver[0] = Solver(NULL, 0, 0, False, unit, 0, INT64_MAX, NULL, 0, 0, NONE, new_pulse(None))
    if isinstance(prices, range):
        solver.first = prices.start
        solver.step = prices.step
    else:
        amounts = memoryview(prices).cast("B").cast("q")
        solver.listed = &amounts[0]
        solver.is_float = typecode_of(prices) == "d"
    return 0


cdef number(const Solver *solver, int64_t amount):
    if solver.is_float:
        return double_of(amount)
    return amount


def best(prices not None, bint free_hit, ends, hint, int64_t most_work):
    cdef int64_t lo, hi
    lo, hi = ends
    cdef Solver solver
    cdef Tree found
    cdef int64_t budget = NONE
    prepare(&solver, prices, free_hit, lo, hi)
    solver.most_work = most_work
    if hint is not None:
        budget = <int64_t>bits_of(hint) if solver.is_float else <int64_t>hint
    try:
        with nogil:
            best_tree(&solver, lo, hi, budget, &found)
    except _OutOfWork:
        return None
    finally:
        free(solver.left_edges)
    cost = number(&solver, found.cost)
    left = None
    if 0 < cost < float("inf"):
        left = number(&solver, left_after(&solver, found.cost, price(&solver, found.guess)))
    return cost, found.guess, left, solver.work


cdef Py_ssize_t choose(Solver *solver, Py_ssize_t lo, Py_ssize_t hi) except -1 nogil:
    cdef Tree found
    if solver.mirror == NONE:
        best_tree(solver, lo, hi, NONE, &found)
        return found.guess
    best_tree(solver, solver.mirror + 1 - hi, solver.mirror + 1 - lo, NONE, &found)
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
        free(solver.left_edges)
    return guesses
