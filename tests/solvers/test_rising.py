"""The rising method, against the cubic recurrence and the other methods."""

import json
import math
import pickle
import random
import tracemalloc
from array import array

import pytest
from oracles import Rules
from support import (
    MODELS,
    SAMPLES,
    check_by_playing,
    costs_at_nodes,
    is_optimal_in_every_range,
    nodes,
    on_both,
    spent,
)

import costsearch as cs
from costsearch import _kernels
from costsearch._solvers import rising

ONE_PRICE = ["game", "paid hit", "bisection"]


def steps(rng, n):
    """A few plateaus, the dearest often short, after some zeros."""
    cost, price = [], 0
    while len(cost) < n:
        cost += [price] * int(n ** rng.random())
        price += max(1, int(price * rng.lognormvariate(0, 1.5))) * (price < 10**12)
    return sorted(cost[-n:])


SHAPES = {
    "ramp": lambda rng, n: [*range(rng.randrange(4), 10**6, rng.randint(1, 40))[:n]],
    "range": lambda rng, n: range(rng.choice([0, 1, 7, 900]), 10**6, rng.choice([1, 2, 32]))[:n],
    "squares": lambda rng, n: [k * k for k in range(n)],
    "sorted": lambda rng, n: sorted(rng.randint(0, rng.choice([3, 10**6])) for _ in range(n)),
    "steps": steps,
    "ramp, then flat": lambda rng, n: [min(k, n // 2) for k in range(n)],
    "flat, then ramp": lambda rng, n: [max(k, n // 2) for k in range(n)],
    "steep": lambda rng, n: [int(2 ** (k * min(0.4, 50 / n))) for k in range(n)],
    "spike": lambda rng, n: [*range(n - 1), 10**9],
    "past 64 bits": lambda rng, n: sorted(rng.getrandbits(rng.choice([61, 62, 63])) for _ in range(n)),
    "eighths": lambda rng, n: sorted(rng.randint(0, 999) / 8 for _ in range(n)),
}
ROUNDED = {
    "k log k": lambda rng, n: [k * math.log(k) for k in range(1, n + 1)],
    "geometric": lambda rng, n: [1.3**k for k in range(n)],
    "log-normal": lambda rng, n: sorted(rng.lognormvariate(0, 5) for _ in range(n)),
    "tenths": lambda rng, n: [price / 10 for price in steps(rng, n)],
    "tiny": lambda rng, n: sorted(rng.randint(0, 99) * 5e-324 for _ in range(n)),
}


def shaped(shape, n, seed=0):
    """Odd seeds fall."""
    cost = (SHAPES | ROUNDED)[shape](random.Random(f"{shape} {n} {seed}"), n)
    return cost[::-1] if seed % 2 else cost


@pytest.mark.parametrize("model", ONE_PRICE)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_subtree_matches_the_cubic_recurrence(shape, model):
    for seed, n in enumerate([1, 2, 3, 4, 5, 8, 9, 16, 17, 23, 38, 45]):
        cost = shaped(shape, n, seed)
        rules = Rules(model, cost, cost)
        want, plan = rules.worst_table(), cs.solve(MODELS[model](cost, None), method="rising")
        assert (plan.worst_cost, type(plan.worst_cost)) == (want[1][n], type(cost[0]))
        assert all(rules.worst_after(want, lo, hi, k) == want[lo][hi] for lo, hi, k in nodes(plan))
        assert json.loads(plan.to_json())["guesses"] == [k - 1 for _, _, k in nodes(plan)]
        check_by_playing(plan)


@pytest.mark.parametrize("model", ONE_PRICE)
@pytest.mark.parametrize("shape", ROUNDED)
def test_floats_are_optimal_but_for_rounding_and_true_of_the_tree(shape, model, backend):
    for seed in range(12 if backend == "compiled" else 2):
        n = 30 + 17 * seed
        problem = MODELS[model](shaped(shape, n, seed), None)
        table, plan = cs.cost_table(problem), cs.solve(problem, method="rising")
        assert 0 <= plan.worst_cost - table[1, n] <= 4 * math.ulp(table[1, n])
        for least, cost in costs_at_nodes(plan, table):
            assert cost - least <= 4 * math.ulp(least)
        check_by_playing(plan)


def test_only_a_total_that_overflows_a_float_is_refused():
    assert cs.solve(cs.Bisection(3, [1.0, 2.0, 1.7e308]), method="rising").worst_cost == 1.7e308
    # Binary search overflows here, but the best tree does not.
    problem = cs.Bisection(15, [1.0] * 7 + [3e307] * 6 + [6e307] * 2)
    assert cs.solve(problem, method="rising").worst_cost == cs.cost_table(problem)[1, 15]
    with pytest.raises(ValueError, match="overflows a float"):
        cs.solve(cs.Bisection(3, [1.0, 1e308, 1.5e308]), method="rising")


@pytest.mark.compiled
@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - {"past 64 bits"}))
def test_the_table_and_the_frontier_agree_at_thousands(shape):
    for seed, model in enumerate(ONE_PRICE):
        n = 1000 + 300 * seed
        problem = MODELS[model](shaped(shape, n, seed), None)
        table, plan = cs.cost_table(problem), cs.solve(problem, method="rising")
        assert plan.worst_cost == table[1, n] == cs.solve(problem, method="frontier").worst_cost
        assert is_optimal_in_every_range(plan, table)


@pytest.mark.compiled
def test_staircases_match_the_frontier():
    for seed in range(40):
        problem = MODELS[ONE_PRICE[seed % 3]](shaped("steps", 10_000, seed), None)
        assert len({cs.solve(problem, method=method).worst_cost for method in ("rising", "frontier")}) == 1


@pytest.mark.compiled
@pytest.mark.parametrize("shape", ["squares", "ramp, then flat", "steep", "k log k", "steps"])
def test_the_whole_tree_of_many_prices_costs_what_was_said(shape):
    plan = cs.solve(cs.Bisection(100_000, shaped(shape, 100_000, len(shape))), method="rising")
    assert cs.Strategy.from_json(plan.to_json()).worst_cost == plan.worst_cost
    assert pickle.loads(pickle.dumps(plan)).path(77_777) == plan.path(77_777)


def test_the_classic_method_agrees_at_huge_n(backend):
    rng = random.Random(0)
    for digits in range(1, 18, 1 if backend == "compiled" else 4):
        top = rng.randint(10 ** (digits - 1), 10**digits)
        for first in (1, rng.randint(0, top)):
            problem = cs.Game(range(first, top + 1))
            assert cs.solve(problem, method="rising").worst_cost == cs.solve(problem).worst_cost


@pytest.mark.parametrize("step", [32, 10**30])
def test_scaled_and_falling_ranges_cost_a_multiple_of_the_classic_game(step):
    n = 10**17
    prices = range(step, step * n + 1, step)
    for problem in (cs.Game(prices), cs.Game(n, prices[::-1])):
        assert cs.solve(problem, max_memory=0).worst_cost == step * cs.get_money_amount(n)


@pytest.mark.compiled
def test_a_range_costs_what_its_list_does():
    assert cs.solve(cs.Game(10_000, pay_for_hit=True)).worst_cost == 106932
    assert cs.solve(cs.Game(30_000, pay_for_hit=True)).worst_cost == 360111
    assert cs.solve(cs.Game(range(32, 960_001, 32))).worst_cost == 10741248
    for prices in (range(300_000), range(10**6, 3, -7)):
        as_range, as_list = (cs.Bisection(len(prices), cost) for cost in (prices, array("q", prices)))
        assert cs.solve(as_range).worst_cost == cs.solve(as_list).worst_cost


@pytest.mark.compiled
@pytest.mark.parametrize("prices", [range(1, 10**8), range(10**8, 0, -3)], ids=["rising", "falling"])
def test_a_huge_strategy_is_played_drawn_and_stored(prices):
    n = len(prices)
    plan = cs.solve(cs.Bisection(n, prices))
    paths = [plan.path(n // 2), plan.path(n)]
    assert all(spent(path) <= plan.worst_cost for path in paths)
    assert plan.to_text(2).startswith(f"worst cost {plan.worst_cost},")
    stored = json.loads(plan.to_json())
    assert (stored["version"], stored["rule"]) == (3, "rising")
    for copy in (cs.Strategy.from_json(plan.to_json()), pickle.loads(pickle.dumps(plan))):
        assert (copy.worst_cost, copy.path(n)) == (plan.worst_cost, paths[1])
    with pytest.raises(ValueError, match="damaged: rule must be"):
        cs.Strategy.from_json(json.dumps(stored | {"rule": "risen"}))
    with pytest.raises(cs.TooLargeError, match="single paths"):
        plan.expected_cost  # noqa: B018


@pytest.mark.compiled
def test_a_large_tree_at_listed_prices_is_stored_as_its_guesses():
    stored = json.loads(cs.solve(cs.Game(150_000, int, pay_for_hit=True)).to_json())
    assert len(stored["guesses"]) == 150_000


def test_the_stored_sample_of_version_2():
    plan = cs.Strategy.from_json((SAMPLES / "strategies-v2.jsonl").read_text())
    assert plan.problem == cs.Game(range(32, 32 * 10**9 + 1, 32))
    assert (plan.objective, plan.worst_cost) == ("worst", 32 * cs.get_money_amount(10**9))


@pytest.mark.compiled
@pytest.mark.parametrize("shape", SHAPES | ROUNDED)
def test_both_back_ends_choose_alike(shape):
    for seed, model in enumerate(ONE_PRICE):
        problem = MODELS[model](shaped(shape, 90 + 40 * seed, seed), None)
        compiled, python = on_both(
            lambda p=problem: [cs.solve(p, method=method).to_json() for method in ("rising", "auto")]
        )
        assert compiled == python


@pytest.mark.compiled
@pytest.mark.parametrize("prices", [array("q", shaped("sorted", 500)), array("d", shaped("k log k", 500))])
def test_both_back_ends_count_the_same_steps(prices):
    def best(most_steps):
        return on_both(lambda: _kernels.twins.rising.best(prices, True, (0, 500), None, most_steps))

    compiled, python = best(10**9)
    assert compiled == python
    assert best(compiled[-1]) == [compiled] * 2
    assert best(compiled[-1] - 1) == [None] * 2


@pytest.mark.compiled
@pytest.mark.parametrize(("shape", "method"), [("squares", "rising"), ("geometric", "frontier")])
def test_auto_takes_the_quicker_method(shape, method):
    problem = cs.Bisection(1000, shaped(shape, 1000))
    assert type(cs.solve(problem)._chooser) is type(cs.solve(problem, method=method)._chooser)


def test_past_its_steps_it_raises_by_name_and_gives_way_in_auto(monkeypatch):
    problem = cs.Bisection(200, shaped("squares", 200))
    want = cs.solve(problem, method="rising").worst_cost
    monkeypatch.setattr(rising, "_MOST_STEPS_PER_RANGE", 500)
    with pytest.raises(cs.TooLargeError, match=r"more than 500 steps.*method='auto'"):
        cs.solve(problem, method="rising")
    assert cs.solve(problem).worst_cost == want


@pytest.mark.parametrize(
    ("problem", "error", "message"),
    [
        (cs.Game(3, [1, 3, 2]), ValueError, "never fall, or never rise"),
        (cs.Game(4, [2, 1, 3, 2]), ValueError, "never fall, or never rise"),
        (cs.Bisection(3, [1, 2, 3], fail_cost=5), ValueError, "no separate fail_cost"),
        (cs.Game(10**17 + 1, pay_for_hit=True), cs.TooLargeError, r"at most 10\*\*17"),
    ],
)
def test_what_it_refuses(problem, error, message):
    with pytest.raises(error, match=message):
        cs.solve(problem, method="rising")


@pytest.mark.parametrize("as_given", [tuple, lambda cost: cost])
def test_a_search_gets_an_exact_plan(as_given):
    n = 30_000
    problem = cs.Bisection(n, as_given(range(1, n + 1)))
    search = cs.Search(problem, "worst")
    assert search.exact
    assert search.run(lambda size: size < 20_000).spent <= 360111


@pytest.mark.parametrize("model", ONE_PRICE)
def test_binary_search_on_a_range_costs_what_it_does_on_its_list(model):
    for n in range(1, 70):
        for prices in (range(n), range(n, 0, -1), range(900 + n, 900, -1)):
            as_range, as_list = (MODELS[model](cost, None) for cost in (prices, list(prices)))
            assert cs.midpoint(as_range).worst_cost == cs.midpoint(as_list).worst_cost


def test_binary_search_on_a_huge_falling_range():
    n = 2**50 - 1  # a perfect tree, so its mirror image is the same tree
    rising, falling = (cs.midpoint(cs.Bisection(n, range(1, n + 1)[::step])) for step in (1, -1))
    assert falling.worst_cost == rising.worst_cost == spent(falling.path(1))


@pytest.mark.parametrize(
    ("problem", "method"),
    [
        (cs.Game(10**7, pay_for_hit=True), "frontier"),
        (cs.Bisection(10**7, range(10**7), fail_cost=2**300), "auto"),
        (cs.Bisection(10**15, range(10**15), fail_cost=2**62), "auto"),
        (cs.Bisection(15_000, range(2**3000, 2**3000 + 15_000)), "frontier"),
        (cs.Bisection(100, range(100), fail_cost=2**20_000), "frontier"),
        (cs.Bisection(10**6, range(10**6), fail_cost=2**300), "interval"),
        (cs.Bisection(200_000, array("q", range(200_000, 0, -1))), "rising"),
    ],
    ids=repr,
)
def test_no_method_passes_max_memory_before_it_refuses(problem, method):
    def refuse():
        with pytest.raises(cs.TooLargeError):
            cs.solve(problem, method=method, max_memory=10**6)

    refuse()  # and load what it needs
    tracemalloc.start()
    try:
        refuse()
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()
