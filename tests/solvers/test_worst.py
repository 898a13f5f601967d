"""The interval and frontier methods, against the oracles and each other."""

import json
import random

import pytest
from oracles import Rules
from support import (
    FAMILIES,
    MODELS,
    check_by_playing,
    frontier_by_blocks,
    is_optimal_in_every_range,
    nodes,
    prices,
)

import costsearch as cs

METHODS = ["interval", "frontier", "auto"]


@pytest.mark.parametrize("model", MODELS)
def test_no_decision_tree_does_better(model):
    rng = random.Random(model)
    for n in [*range(1, 8)] * 6:
        cost, other = ([rng.randint(0, 9) for _ in range(n)] for _ in range(2))
        best = min(map(max, Rules(model, cost, other).every_tree(1, n)))
        for method in METHODS:
            plan = cs.solve(MODELS[model](cost, other), method=method)
            assert plan.worst_cost == best
            assert type(plan.worst_cost) is int
            check_by_playing(plan)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_cell_and_subtree_matches_the_cubic_recurrence(family, model):
    for n in (2, 13, 40):
        cost, other = prices(family, n), prices(family, n, seed=1)[::-1]
        rules, problem = Rules(model, cost, other), MODELS[model](cost, other)
        want, table = rules.worst_table(), cs.cost_table(problem)
        for lo in range(1, n + 1):
            assert [table[lo, hi] for hi in range(lo, n + 1)] == want[lo][lo : n + 1]
        assert table.options(1, n) == [rules.worst_after(want, 1, n, k) for k in range(1, n + 1)]
        for method in METHODS:
            plan = cs.solve(problem, method=method)
            assert plan.worst_cost == want[1][n]
            assert all(rules.worst_after(want, lo, hi, k) == want[lo][hi] for lo, hi, k in nodes(plan))
            check_by_playing(plan)


@pytest.mark.compiled
@pytest.mark.parametrize("family", ["random", "up", "down", "geometric", "zeros"])
def test_a_table_of_several_blocks_matches_the_cubic_recurrence(family):
    n = 135
    cost = prices(family, n)
    want, table = Rules("game", cost, cost).worst_table(), cs.cost_table(cs.Game(n, cost))
    assert all(table[lo, hi] == want[lo][hi] for lo in range(1, n + 1) for hi in range(lo, n + 1))


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("cost", "fail_cost"),
    [
        (lambda k: 10**6 + abs(k - 900), lambda k: 10**6 + abs(k - 900)),
        (lambda k: 2500 - k, lambda k: 10**6),
        (lambda k: k + k % 7, lambda k: 3000 - k + k % 5),
    ],
)
def test_a_wide_table_whose_best_guesses_keep_moving(cost, fail_cost):
    n = 2500  # so that the compiled scans have margins
    table = cs.cost_table(cs.Bisection(n, cost, fail_cost=fail_cost))
    mirror = cs.cost_table(
        cs.Bisection(n, lambda k: fail_cost(n + 1 - k), fail_cost=lambda k: cost(n + 1 - k))
    )
    for lo in range(1, n, 200):
        assert all(table[lo, hi] == mirror[n + 1 - hi, n + 1 - lo] for hi in range(lo, n + 1))
    rng = random.Random(0)
    for _ in range(20):
        lo = rng.randint(1, 400)
        hi = rng.randint(lo + 2048, n)
        assert table[lo, hi] == min(table.options(lo, hi))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_frontier_agrees_with_the_table_at_every_node(family, model, backend):
    n = 700 if backend == "compiled" else 110
    problem = MODELS[model](prices(family, n), prices("digits", n))
    table = cs.cost_table(problem)
    for method in ("frontier", "auto"):
        plan = cs.solve(problem, method=method)
        assert plan.worst_cost == table[1, n]
        assert is_optimal_in_every_range(plan, table)


@pytest.mark.compiled
@pytest.mark.parametrize("family", ["random", "digits", "cached", "lognormal", "zeros"])
def test_the_frontier_at_size(family):
    small = cs.Bisection(5000, prices(family, 5000))
    assert cs.solve(small, method="frontier").worst_cost == cs.solve(small, method="interval").worst_cost
    # Past 64**3 positions every level of the sets is in use. The mirror image must cost the same.
    cost = prices(family, 270_000)
    plan = cs.solve(cs.Bisection(len(cost), cost))
    assert cs.solve(cs.Bisection(len(cost), cost[::-1])).worst_cost == plan.worst_cost
    assert cs.Strategy.from_json(plan.to_json()).worst_cost == plan.worst_cost


@pytest.mark.parametrize("method", METHODS)
def test_a_crash_that_costs_a_reboot(method, backend):
    n, want = (1024, 44) if backend == "compiled" or method != "interval" else (100, 31)
    problem = cs.Bisection(n, 1, fail_cost=10)
    # The outcomes that a budget can tell apart, counted directly.
    reach = [1] * 10
    while reach[-1] <= n:
        reach.append(reach[-1] + reach[-10])
    assert cs.solve(problem, method=method).worst_cost == len(reach) - 1 == want


def test_binary_search_pays_every_reboot():
    assert cs.midpoint(cs.Bisection(1024, 1, fail_cost=10)).worst_cost == 100


def test_equal_prices_need_no_search():
    assert cs.solve(cs.Bisection(10**15, 3), max_memory=1).worst_cost == 3 * 50
    assert cs.solve(cs.Game(50_000, [2.5] * 50_000), method="frontier", max_memory=1).worst_cost == 2.5 * 15


@pytest.mark.parametrize(
    "scale", [2**31 // 40, 2**31, 2**63 // 40, 2**63, 10**400], ids=lambda s: s.bit_length()
)
@pytest.mark.parametrize("method", METHODS)
def test_integers_are_exact_at_any_magnitude(method, scale):
    cost = [scale * digit + digit % 3 for digit in prices("digits", 20)]
    plan = cs.solve(cs.Bisection(20, cost), method=method)
    assert plan.worst_cost == Rules("bisection", cost, cost).worst_table()[1][20]
    check_by_playing(plan)


@pytest.mark.parametrize("method", METHODS)
def test_only_a_total_that_overflows_a_float_is_refused(method):
    assert cs.solve(cs.Bisection(3, [1e308, 1.0, 1e308]), method=method).worst_cost == 1e308
    with pytest.raises(ValueError, match="overflows a float"):
        cs.solve(cs.Bisection(3, [1e308, 1.5e308, 1e308]), method=method)
    with pytest.raises(ValueError, match="overflows a float"):
        cs.solve(cs.Bisection(3, 1e308), method=method)


@pytest.mark.parametrize("method", METHODS)
def test_free_guesses_give_a_shallow_tree(method):
    assert cs.solve(cs.Bisection(255, [0] * 254 + [1]), method=method).max_probes <= 9


def test_published_figures():
    # OEIS A276128, A007078; Project Euler 328; Google Code Jam 2015 "Costly Binary Search"; BZOJ 2448.
    table = cs.cost_table(cs.Game(100))
    assert [table[1, n] for n in (8, 10, 16, 20, 64, 100)] == [12, 16, 34, 49, 230, 400]
    assert sum(table[1, n] for n in range(1, 101)) == 17575
    table = cs.cost_table(cs.Bisection(53, lambda guess: guess))
    assert [table[1, n] for n in (1, 2, 6, 10, 25, 53)] == [1, 3, 12, 26, 89, 221]
    samples = {(1, 1, 1): 2, (1,) * 4: 3, (1,) * 7: 3, (1,) * 6 + (9,): 10, (8, 24, 12, 6): 42}
    for cost, want in samples.items():
        assert {cs.solve(cs.Bisection(len(cost), cost), method=m).worst_cost for m in METHODS} == {want}


@pytest.mark.parametrize("model", ["game", "bisection"])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_frontier_with_blocks_of_any_size(family, model):
    for n in (3, 5, 33, 70):
        problem = MODELS[model](prices(family, n), None)
        table = cs.cost_table(problem)
        for block_bits in (1, 2, 3, 5):
            cost, guesses = frontier_by_blocks(problem, block_bits)
            stored = json.loads(cs.midpoint(problem).to_json()) | {"guesses": list(guesses)}
            plan = cs.Strategy.from_json(json.dumps(stored))
            assert cost == plan.worst_cost == table[1, n]
            assert is_optimal_in_every_range(plan, table)
