"""The expected objective and `greedy`."""

import random
from fractions import Fraction
from operator import mul

import pytest
from oracles import Rules
from support import FAMILIES, MODELS, check_by_playing, nodes, prices, spent, using

import costsearch as cs
from costsearch import _kernels

WEIGHTS = {
    "equal": lambda rng, k: 1,
    "random": lambda rng, k: rng.random(),
    "halving": lambda rng, k: 0.5 ** (8 * k),
    "doubling": lambda rng, k: 2 ** (8 * k),
    "mostly zero": lambda rng, k: int(k % 11 == 0),
    "huge floats": lambda rng, k: rng.uniform(1e307, 1.7e308),
    "huge integers": lambda rng, k: rng.randint(1, 9) * 10**400,
    "tiny": lambda rng, k: rng.randint(1, 9) * 5e-324,
}


def weighted(model, cost, other, weights):
    n = len(cost)
    more = {"none_weight": weights[n]} if len(weights) > n else {}
    return MODELS[model](cost, other, weights=weights[:n], **more)


def mean(paid, weights):
    return sum(map(mul, map(Fraction, paid), map(Fraction, weights))) / sum(map(Fraction, weights))


@pytest.mark.parametrize("model", MODELS)
def test_no_decision_tree_does_better(model):
    rng = random.Random(model)
    for n in [*range(1, 7)] * 5:
        cost, other = ([rng.randint(0, 9) for _ in range(n)] for _ in range(2))
        rules = Rules(model, cost, other)
        weights = [1, *(rng.randint(0, 5) for _ in range(n - rules.is_game))]
        plan = cs.solve(weighted(model, cost, other, weights), "expected")
        assert plan.expected_cost == float(min(mean(paid, weights) for paid in rules.every_tree(1, n)))


@pytest.mark.parametrize("model", ["game", "paid hit", "fail cost"])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_exact_fractions(kind, model):
    n, rng = 21, random.Random(kind)
    cost, other = prices("random", n), prices("random", n, seed=1)
    rules = Rules(model, cost, other)
    weights = [WEIGHTS[kind](rng, k) for k in range(n + 1 - rules.is_game)]
    problem, want = weighted(model, cost, other, weights), rules.mean_table(weights)
    table, plan = cs.cost_table(problem, "expected"), cs.solve(problem, "expected")
    for (lo, hi), least in want.items():
        assert table[lo, hi] == pytest.approx(float(least), rel=1e-13, abs=0)
        assert min(table.options(lo, hi)) == table[lo, hi]
    for lo, hi, k in nodes(plan):
        assert table.options(lo, hi)[k - lo] == pytest.approx(table[lo, hi], rel=1e-13, abs=0)
    assert plan.expected_cost == pytest.approx(float(want[1, n]), rel=1e-13)
    for any_plan in (plan, cs.greedy(problem), cs.midpoint(problem), cs.solve(problem)):
        played = mean(map(spent, check_by_playing(any_plan)), weights)
        assert any_plan.expected_cost == pytest.approx(float(played), rel=1e-13)


def test_published_figures():
    assert cs.solve(cs.Game(10), "expected").expected_cost == 9.8
    table = cs.cost_table(cs.Game(46, pay_for_hit=True), "expected")
    for n, total in {1: 1, 2: 4, 5: 31, 10: 153, 25: 1252, 46: 5021}.items():  # OEIS A007077
        assert table[1, n] == total / n


def test_none_weight_defaults_to_the_mean():
    given = cs.Bisection(3, [5, 1, 7], weights=[1, 2, 6], none_weight=3)
    default = cs.Bisection(3, [5, 1, 7], weights=[1, 2, 6])
    assert cs.midpoint(default).expected_cost == cs.midpoint(given).expected_cost == (3 * 6 + 9 * 8) / 12


@pytest.mark.parametrize("solver", [lambda problem: cs.solve(problem, "expected"), cs.greedy])
def test_zero_weights_give_a_shallow_tree(solver):
    plan = solver(cs.Bisection(200, weights=lambda k: int(k == 77), none_weight=0))
    assert plan.expected_cost == 2
    assert plan.max_probes <= 9


def filled(odds, *options):
    cells = _kernels.zeros("d", _kernels.cell_count(len(odds.passing)))
    _kernels.twins.expected.fill(*odds, cells, *options)
    return bytes(cells)


@pytest.mark.compiled
@pytest.mark.parametrize("n", [1, 6, 7, 8, 9, 15, 16, 62, 63, 64, 65, 71, 72, 126, 127, 128, 129, 192, 321])
def test_every_vector_path_and_thread_count_gives_the_twins_bits(n):
    for model in ("game", "paid hit", "fail cost"):
        weights = prices("lognormal", n, seed=2)
        odds = MODELS[model](prices("lognormal", n), prices("random", n), weights=weights)._model.odds
        with using("python"):
            want = filled(odds, 1, None)
        for path in _kernels.twins.expected.VECTOR_PATHS:
            assert all(filled(odds, threads, None, path) == want for threads in (1, 2, 5))


@pytest.mark.compiled
def test_threads_do_not_change_the_strategy():
    problem = cs.Bisection(1600, prices("lognormal", 1600))
    assert len({cs.solve(problem, "expected", threads=t).to_json() for t in (1, 2, 3, 10**9, None)}) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_is_near_the_optimum(family):
    n = 120
    for weights in (None, prices("lognormal", n, seed=3)):
        for model in ("game", "bisection"):
            problem = MODELS[model](prices(family, n), None, weights=weights)
            best, plan = cs.solve(problem, "expected").expected_cost, cs.greedy(problem)
            assert best * (1 - 1e-12) <= plan.expected_cost <= best * 1.1
            assert plan.objective is None


def test_greedy_is_built_on_demand(backend):
    n = 10**6 if backend == "compiled" else 20_000
    steps = cs.greedy(cs.Bisection(n, lambda k: 1 if k % 20 == 0 else 40)).path(12_345)
    assert {12_344, 12_345} <= {step.guess for step in steps}
    assert spent(steps) < 40 * 5 + 20
