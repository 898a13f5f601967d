"""Sweeps: one tree, whose guesses only rise, decides a budget where neither price falls."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from costsearch._kernels.compiled.stacks cimport Stack, push, resize
from costsearch._kernels.compiled.topdown_flat cimport Flat, last_price, mirrored, widest
from costsearch._kernels.compiled.work cimport hold, spend

cdef enum:
    NO_SIDES = 0  # the root is nobody's side
    UNSEEN = -1  # as a node's cost
    NOT_YET = -1  # as the cost of a higher side, or of a result
    START_PRECISION = 64
    GUESSES_PER_STEP = 8  # of a chain


cdef enum Shape:
    SPLIT  # at its guess, with a node for each side
    UPWARD  # the candidates in turn, until one fails
    DOWNWARD  # from the top, until one passes


cdef struct Node:
    int64_t cost  # of the tree that its last visit found
    int32_t hi  # where that tree ends
    int32_t start
    int32_t guess
    int32_t sides  # the place of its higher side, which its lower side follows
    bint is_started
    Shape shape


cdef struct Visit:  # to a node that waits for one of its sides
    int64_t budget
    int64_t higher_cost
    int32_t node
    int32_t floor
    int32_t hi


cdef struct Tree:
    int32_t lo
    int64_t cost


cdef void free_sweeper(Sweeper *sweeper) noexcept nogil:
    free(sweeper.nodes.items)
    free(sweeper.winning_nodes.items)
    free(sweeper.visits.items)


cdef inline Node *node_at(Sweeper *sweeper, Py_ssize_t place) noexcept nogil:
    return <Node *>sweeper.nodes.items + place


cdef inline int64_t passing_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return sweeper.prices.passing[sweeper.direction * k]


cdef inline int64_t failing_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return sweeper.prices.failing[sweeper.direction * k]


cdef inline int64_t last_price_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return last_price(&sweeper.prices.rules, passing_at(sweeper, k), failing_at(sweeper, k))


cdef inline Flat widest_at(const Sweeper *sweeper, Py_ssize_t k, int64_t budget, int64_t most) noexcept nogil:
    sweeper.work.steps_left -= 1  # the next `spend` looks at it
    return widest(&sweeper.prices.rules, passing_at(sweeper, k), failing_at(sweeper, k), budget, most)


cdef inline int add_node(Sweeper *sweeper) except -1 nogil:
    hold(sweeper.work, 1)
    (<Node *>push(&sweeper.nodes, sizeof(Node)))[0] = Node(UNSEEN, 0, 0, 0, NO_SIDES, False, SPLIT)
    return 0


cdef inline int copy_nodes(Stack *target, const Stack *source) except -1 nogil:
    resize(target, source.count, sizeof(Node))
    memcpy(target.items, source.items, source.count * sizeof(Node))
    return 0


cdef inline int32_t raise_floor(const Sweeper *sweeper, int32_t floor, int32_t hi, int64_t budget,
                                int64_t sure_width) noexcept nogil:
    cdef int64_t width = 2 * sure_width + 1
    cdef int64_t most
    while width < hi - floor:
        most = widest_at(sweeper, hi - width, budget, width).width
        if most < width:
            floor = <int32_t>(hi - most)
        width *= 2
    while hi - floor > sure_width:
        most = widest_at(sweeper, floor, budget, hi - floor).width
        if most == hi - floor:
            break
        floor = <int32_t>(hi - most)
    return floor


cdef inline int32_t raise_guess(const Sweeper *sweeper, int32_t guess, int32_t hi,
                                int64_t budget) noexcept nogil:
    cdef int64_t most
    while guess < hi - 1:
        most = widest_at(sweeper, guess + 1, budget - passing_at(sweeper, guess), hi - guess - 1).width
        if most == hi - guess - 1:
            break
        guess = <int32_t>(hi - most - 1)
    return guess


cdef inline bint can_rotate(const Sweeper *sweeper, int32_t floor, int32_t guess, int32_t hi,
                            int64_t budget) noexcept nogil:
    cdef int64_t left = budget - failing_at(sweeper, hi - 1)
    if guess >= hi - 1 or last_price_at(sweeper, guess) > left:
        return False
    return widest_at(sweeper, guess, left - failing_at(sweeper, guess), guess - floor).width == guess - floor


cdef inline int32_t find_start(const Sweeper *sweeper, int32_t floor, int32_t hi,
                               int64_t budget) noexcept nogil:
    cdef int64_t cautious_budget = budget - failing_at(sweeper, hi - 1) // 2
    cdef int32_t start = floor
    cdef int32_t stride = (hi - floor) // 2
    while stride > (hi - floor) // START_PRECISION:
        if can_rotate(sweeper, floor, start + stride - 1, hi, cautious_budget):
            start += stride
        stride //= 2
    return start


cdef inline int restart(Sweeper *sweeper, int32_t place, int32_t start) except -1 nogil:
    if node_at(sweeper, place).sides == NO_SIDES:
        node_at(sweeper, place).sides = <int32_t>sweeper.nodes.count
        add_node(sweeper)
        add_node(sweeper)
    cdef Node *node = node_at(sweeper, place)
    node.is_started = True
    node.start = start
    node.guess = start
    cdef int32_t side
    for side in range(node.sides, node.sides + 2):
        node_at(sweeper, side).is_started = False
        node_at(sweeper, side).cost = UNSEEN
    return 0


cdef inline Shape shape_for(const Sweeper *sweeper, int32_t floor, int64_t budget) noexcept nogil:
    cdef int64_t left = budget - last_price_at(sweeper, floor)
    if left < failing_at(sweeper, floor):
        return UPWARD
    return DOWNWARD if left < passing_at(sweeper, floor) else SPLIT


cdef inline Tree upward_chain(const Sweeper *sweeper, int32_t floor, int32_t hi,
                              int64_t budget) noexcept nogil:
    cdef Tree tree = Tree(hi, 0)
    cdef int64_t cost = last_price_at(sweeper, hi - 1)
    while cost <= budget:
        tree = Tree(tree.lo - 1, cost)
        if tree.lo == floor:
            break
        cost += passing_at(sweeper, tree.lo - 1)
    return tree


cdef inline Tree downward_chain(const Sweeper *sweeper, int32_t floor, int32_t hi,
                                int64_t budget) noexcept nogil:
    cdef Tree tree = Tree(hi, 0)
    cdef int64_t paid = 0
    while tree.lo > floor and paid + last_price_at(sweeper, tree.lo - 1) <= budget:
        tree.lo -= 1
        tree.cost = max(tree.cost, paid + last_price_at(sweeper, tree.lo))
        paid += failing_at(sweeper, tree.lo)
    return tree


cdef inline int enter(Sweeper *sweeper, int32_t place, int32_t floor, int32_t hi, int64_t budget,
                      Tree *tree) except -1 nogil:
    # Goes down the higher sides, leaving a visit at each node, until one has its tree at once.
    cdef Node *node
    cdef Flat sure
    while floor < hi:
        node = node_at(sweeper, place)
        if node.hi == hi and node.cost != UNSEEN and node.cost <= budget:
            tree[0] = Tree(floor, node.cost)
            return 0
        spend(sweeper.work, 1)
        sure = widest_at(sweeper, hi - 1, budget, hi - floor)
        floor = raise_floor(sweeper, floor, hi, budget, sure.width)
        node.hi = hi
        if hi - floor == sure.width:
            tree[0] = Tree(floor, sure.cost)
            node.cost = tree.cost
            return 0
        node.shape = shape_for(sweeper, floor, budget)
        if node.shape != SPLIT:
            if node.shape == UPWARD:
                tree[0] = upward_chain(sweeper, floor, hi, budget)
            else:
                tree[0] = downward_chain(sweeper, floor, hi, budget)
            node.cost = tree.cost
            return spend(sweeper.work, (hi - tree.lo) // GUESSES_PER_STEP)
        if not node.is_started or (
            node.start > floor and not can_rotate(sweeper, floor, node.start - 1, hi, budget)
        ):
            restart(sweeper, place, find_start(sweeper, floor, hi, budget))
            node = node_at(sweeper, place)
        node.guess = raise_guess(sweeper, max(node.guess, floor), hi, budget)
        (<Visit *>push(&sweeper.visits, sizeof(Visit)))[0] = Visit(budget, NOT_YET, place, floor, hi)
        place = node.sides
        floor = node.guess + 1
        budget -= passing_at(sweeper, node.guess)
    tree[0] = Tree(hi, 0)
    return 0


cdef inline int sweep(Sweeper *sweeper, int64_t budget, Tree *tree) except -1 nogil:
    cdef Visit *visit
    cdef Node *node
    cdef int32_t guess
    cdef int64_t cost, left
    enter(sweeper, 0, sweeper.lo, sweeper.hi, budget, tree)
    while sweeper.visits.count:
        visit = <Visit *>sweeper.visits.items + sweeper.visits.count - 1
        node = node_at(sweeper, visit.node)
        if visit.higher_cost == NOT_YET:
            guess = tree.lo - 1
            node.guess = guess
            visit.higher_cost = passing_at(sweeper, guess) + tree.cost if tree.lo < visit.hi else 0
            if last_price_at(sweeper, guess) <= visit.budget:
                left = visit.budget - failing_at(sweeper, guess)
                enter(sweeper, node.sides + 1, visit.floor, guess, left, tree)
                continue
            tree[0] = Tree(visit.hi, 0)
        else:
            guess = node.guess
            cost = max(visit.higher_cost, last_price_at(sweeper, guess))
            if tree.lo < guess:
                cost = max(cost, failing_at(sweeper, guess) + tree.cost)
            tree.cost = min(cost, visit.budget + 1)
        node.cost = tree.cost
        sweeper.visits.count -= 1
    return 0


cdef int aim(Sweeper *sweeper, const Prices *prices, int32_t lo, int32_t hi,
             Py_ssize_t direction) except -1 nogil:
    # Starts afresh on a range.
    sweeper.prices = prices[0]
    if direction < 0:
        sweeper.prices = Prices(prices.failing, prices.passing, mirrored(&prices.rules))
    sweeper.direction = direction
    sweeper.lo = lo
    sweeper.hi = hi
    sweeper.winning_budget = INT64_MAX
    hold(sweeper.work, -sweeper.nodes.count)
    sweeper.nodes.count = 0
    add_node(sweeper)
    return copy_nodes(&sweeper.winning_nodes, &sweeper.nodes)


cdef int64_t decide_by_sweeps(Sweeper *sweeper, const Prices *prices, int32_t lo, int32_t hi,
                              bint is_mirrored, int64_t budget) except -1 nogil:
    cdef Py_ssize_t direction = -1 if is_mirrored else 1
    cdef Tree tree
    if is_mirrored:
        lo, hi = 1 - hi, 1 - lo
    if lo != sweeper.lo or hi != sweeper.hi or budget > sweeper.winning_budget:
        aim(sweeper, prices, lo, hi, direction)
    while True:
        sweep(sweeper, budget, &tree)
        spend(sweeper.work, 1)
        if tree.lo > lo:
            hold(sweeper.work, sweeper.winning_nodes.count - sweeper.nodes.count)
            copy_nodes(&sweeper.nodes, &sweeper.winning_nodes)
            return budget + 1
        if tree.cost <= budget:
            sweeper.winning_budget = budget
            copy_nodes(&sweeper.winning_nodes, &sweeper.nodes)
            return tree.cost


cdef Choice choice_at(Sweeper *sweeper, int32_t place, int32_t lo, int32_t hi) noexcept nogil:
    if sweeper.direction < 0:
        lo, hi = 1 - hi, 1 - lo
    cdef const Node *node = node_at(sweeper, place)
    while node.shape == SPLIT and node.guess < lo:
        place = node.sides
        node = node_at(sweeper, place)
    cdef Choice choice = Choice(node.guess, node.sides + 1, node.sides)
    if node.shape != SPLIT:
        choice = Choice(lo if node.shape == UPWARD else hi - 1, place, place)
    return Choice(-choice.guess, choice.higher, choice.lower) if sweeper.direction < 0 else choice
