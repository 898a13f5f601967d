# Sweeps: one tree, whose guesses only rise, decides a budget where neither price falls.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from costsearch._kernels.compiled.stacks cimport Stack, push, resize
from costsearch._kernels.compiled.topdown_extremes cimport Prices
from costsearch._kernels.compiled.topdown_flat cimport Flat, Rules, last_price, widest
from costsearch._kernels.compiled.topdown_work cimport Work, hold, spend

cdef enum:
    NO_SIDES = 0  # the root is nobody's side
    UNSEEN = -1  # as a node's cost
    NOT_YET = -1  # as the cost of a higher side, or of a result
    START_PRECISION = 64
    LINKS_PER_STEP = 64


cdef struct Node:
    int64_t cost  # of the tree that its last visit found
    int32_t hi  # where that tree ends
    int32_t start
    int32_t guess
    int32_t sides  # the place of its higher side, which its lower side follows
    bint is_started


cdef struct Visit:  # to a node that waits for one of its sides
    int64_t budget
    int64_t higher_cost
    int32_t node
    int32_t floor
    int32_t hi


cdef struct Tree:
    int32_t lo
    int64_t cost


cdef struct Sweeper:
    # Falling prices are read in a mirror, where position k is candidate -k.
    const int64_t *passing
    const int64_t *failing
    Py_ssize_t direction
    Rules rules
    int32_t lo
    int32_t hi
    Stack nodes
    Stack winning_nodes  # as the last budget that won left them
    Stack visits
    Work *work


cdef inline void free_sweeper(Sweeper *sweeper) noexcept nogil:
    free(sweeper.nodes.items)
    free(sweeper.winning_nodes.items)
    free(sweeper.visits.items)


cdef inline Node *node_at(Sweeper *sweeper, Py_ssize_t place) noexcept nogil:
    return <Node *>sweeper.nodes.items + place


cdef inline int64_t passing_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return sweeper.passing[sweeper.direction * k]


cdef inline int64_t failing_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return sweeper.failing[sweeper.direction * k]


cdef inline int64_t last_price_at(const Sweeper *sweeper, Py_ssize_t k) noexcept nogil:
    return last_price(&sweeper.rules, passing_at(sweeper, k), failing_at(sweeper, k))


cdef inline Flat widest_at(const Sweeper *sweeper, Py_ssize_t k, int64_t budget, int64_t most) noexcept nogil:
    return widest(&sweeper.rules, passing_at(sweeper, k), failing_at(sweeper, k), budget, most)


cdef inline int add_node(Sweeper *sweeper) except -1 nogil:
    hold(sweeper.work, 1)
    (<Node *>push(&sweeper.nodes, sizeof(Node)))[0] = Node(UNSEEN, 0, 0, 0, NO_SIDES, False)
    return 0


cdef inline int copy_nodes(Stack *target, const Stack *source) except -1 nogil:
    resize(target, source.count, sizeof(Node))
    memcpy(target.items, source.items, source.count * sizeof(Node))
    return 0


cdef inline int aim(Sweeper *sweeper, const Prices *prices, Rules rules, Py_ssize_t lo, Py_ssize_t hi,
                    bint is_mirrored) except -1 nogil:
    # Starts afresh on a range.
    sweeper.rules = rules
    if is_mirrored:
        sweeper.passing = prices.failing
        sweeper.failing = prices.passing
        sweeper.direction = -1
        sweeper.rules.last_pays_passing = rules.last_pays_failing
        sweeper.rules.last_pays_failing = rules.last_pays_passing
        sweeper.lo = <int32_t>(1 - hi)
        sweeper.hi = <int32_t>(1 - lo)
    else:
        sweeper.passing = prices.passing
        sweeper.failing = prices.failing
        sweeper.direction = 1
        sweeper.lo = <int32_t>lo
        sweeper.hi = <int32_t>hi
    hold(sweeper.work, -sweeper.nodes.count)
    sweeper.nodes.count = 0
    add_node(sweeper)
    return copy_nodes(&sweeper.winning_nodes, &sweeper.nodes)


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


cdef inline int find_chain(Sweeper *sweeper, int32_t floor, int32_t hi, int64_t budget,
                           Tree *tree) except -1 nogil:
    # The widest tree in which nothing follows a fail, so that the candidates are tried in turn.
    cdef int32_t lo = hi - 1
    cdef int64_t cost = last_price_at(sweeper, lo)
    if cost > budget:
        tree[0] = Tree(hi, 0)
        return 0
    while lo > floor and cost + passing_at(sweeper, lo - 1) <= budget:
        lo -= 1
        cost += passing_at(sweeper, lo)
    tree[0] = Tree(lo, cost)
    return spend(sweeper.work, (hi - lo) // LINKS_PER_STEP)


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
        if hi - floor == sure.width:
            tree[0] = Tree(floor, sure.cost)
            node.hi = hi
            node.cost = sure.cost
            return 0
        if budget < failing_at(sweeper, floor) + last_price_at(sweeper, floor):
            find_chain(sweeper, floor, hi, budget, tree)
            node.guess = tree.lo
            node.hi = hi
            node.cost = tree.cost
            return 0
        if not node.is_started or (
            node.start > floor and not can_rotate(sweeper, floor, node.start - 1, hi, budget)
        ):
            restart(sweeper, place, find_start(sweeper, floor, hi, budget))
            node = node_at(sweeper, place)
        node.guess = max(node.guess, floor)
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
        node.hi = visit.hi
        node.cost = tree.cost
        sweeper.visits.count -= 1
    return 0


cdef inline int64_t sweep_until_sure(Sweeper *sweeper, int64_t budget) except -1 nogil:
    # The budget is less than any that has won since `aim`.
    cdef Tree tree
    while True:
        sweep(sweeper, budget, &tree)
        if tree.lo > sweeper.lo:
            hold(sweeper.work, sweeper.winning_nodes.count - sweeper.nodes.count)
            copy_nodes(&sweeper.nodes, &sweeper.winning_nodes)
            return budget + 1
        if tree.cost <= budget:
            copy_nodes(&sweeper.winning_nodes, &sweeper.nodes)
            return tree.cost


cdef inline Py_ssize_t first_guess(Sweeper *sweeper) noexcept nogil:
    return sweeper.direction * node_at(sweeper, 0).guess
