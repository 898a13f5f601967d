"""The expected objective and `greedy`."""

import math
import random
from fractions import Fraction
from importlib.util import find_spec
from operator import mul

import pytest
from oracles import Rules
from support import FAMILIES, MODELS, check_by_playing, nodes, prices, spent

import costsearch as cs
from costsearch import _kernels
from costsearch._core.problem import model_of
from costsearch._solvers import OBJECTIVES, expected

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


def filled(odds, threads=1, *path, most_work=math.inf):
    cells = _kernels.zeros("d", _kernels.cell_count(len(odds.passing)))
    is_full = _kernels.twins.expected.fill(odds, cells, threads, most_work, None, *path)
    return bytes(cells) if is_full else None


def with_every_guess_tried(passing, failing, weights, hit_pays, open_ended):
    """The table's bytes by the plain recurrence, a diagonal at a time."""
    import numpy

    n = len(passing)
    passing, failing, weights = (numpy.array([*column, 0, 0]) for column in (passing, failing, weights))
    cost, a, b = numpy.zeros((3, n + 1, n + 1))  # at [lo, size], but b at [hi, size]
    before = numpy.zeros(n + 1)
    for size in range(n + 1):
        lo = numpy.arange(n + 1 - size)
        least = (a[: len(lo), :size] + b[size:, size - 1 :: -1]).min(axis=1) if size else 0
        before, after = before[lo], before[lo] + weights[lo + size]
        cost[lo, size] = least
        a[lo, size] = least + failing[lo + size] * (after if hit_pays else before)
        b[lo + size, size] = least + passing[lo - 1] * (after if open_ended else before)
        before = after
    return b"".join(cost[lo, : n + 1 - lo].tobytes() for lo in range(n + 1))


def check_bits(problem, backend, thread_counts=(1,)):
    odds = model_of(problem).weighted_pricing
    paths = [[path] for path in _kernels.twins.expected.VECTOR_PATHS] if backend == "compiled" else [[]]
    [table] = {filled(odds, threads, *path) for path in paths for threads in thread_counts}
    if find_spec("numpy"):  # a release's wheels are tested without it, and still compare their paths
        assert table == with_every_guess_tried(*odds)


@pytest.mark.parametrize("n", [1, 6, 7, 8, 9, 15, 16, 17, 62, 63, 64, 65, 71, 72, 127, 128, 129, 192, 201])
def test_every_vector_path_and_thread_count_gives_the_plain_recurrences_bits(n, backend):
    for model in ("game", "paid hit", "fail cost"):
        weights = prices("lognormal", n, seed=2)
        problem = MODELS[model](prices("lognormal", n), prices("random", n), weights=weights)
        check_bits(problem, backend, (1, 2, 5) if backend == "compiled" else (1,))


# Numbers with which many guesses tie, differ only by rounding, or are lost in it.
THIN = {
    "equal": lambda rng, k: 1,
    "tenths": lambda rng, k: 0.1,
    "last bits": lambda rng, k: 1 + rng.randrange(4) * 2**-52,
    "a few zeros": lambda rng, k: 0 if rng.random() < 0.2 else rng.random(),
    "nearly all zeros": lambda rng, k: rng.random() if k % 97 == 0 else 0,
    "runs of zeros": lambda rng, k: 0 if k // 90 % 2 else 0.7,
    "53 bits apart": lambda rng, k: rng.random() * (2**53 if rng.random() < 0.03 else 1),
    "200 orders": lambda rng, k: 10 ** rng.uniform(-100, 100),
    "rising": lambda rng, k: 1.2**k,
    "falling": lambda rng, k: 0.7**k,
    "subnormal": lambda rng, k: rng.randint(1, 9) * 5e-324,
}


@pytest.mark.parametrize("price", THIN)
def test_pruning_changes_no_bit_where_the_margin_is_thin(price, backend):
    rng = random.Random(price)
    for weight in THIN if backend == "compiled" else rng.sample(sorted(THIN), 3):
        n = rng.randint(330, 400) if backend == "compiled" else rng.randint(130, 150)
        cost, other, weights = ([THIN[kind](rng, k) for k in range(n)] for kind in (price, price, weight))
        check_bits(MODELS[rng.choice(sorted(MODELS))](cost, other, weights=weights), backend)


@pytest.mark.compiled
@pytest.mark.parametrize("family", ["random", "cached", "up", "zeros"])
def test_many_groups_of_guesses(family):
    check_bits(cs.Bisection(900, prices(family, 900), weights=prices("digits", 900)), "compiled", (1, 3))


@pytest.mark.compiled
def test_the_work_is_the_same_on_every_path_and_thread_count():
    odds = model_of(cs.Bisection(400, prices("up", 400))).weighted_pricing
    too_little, enough = 0, 10**9
    while enough - too_little > 1:
        work = (too_little + enough) // 2
        too_little, enough = (too_little, work) if filled(odds, most_work=work) else (work, enough)
    for path in _kernels.twins.expected.VECTOR_PATHS:
        assert filled(odds, 3, path, most_work=enough)
        assert not filled(odds, 3, path, most_work=too_little)


def must_be_quick(problem):
    return OBJECTIVES["expected"].solve_quickly(model_of(problem))


def test_a_hurry_gives_up_where_pruning_fails(backend, monkeypatch):
    n = 1500 if backend == "compiled" else 400
    monkeypatch.setitem(expected.QUICK_WORK, backend, n * n // 2 * (200 if backend == "compiled" else 100))
    assert must_be_quick(cs.Bisection(n, prices("random", n)))
    assert not must_be_quick(cs.Bisection(n, lambda k: 0.3 * (k % 97 == 0)))


@pytest.mark.compiled
def test_a_search_of_6000_candidates_is_exact():
    assert cs.Search(cs.Bisection(6000, prices("cached", 6000))).exact


@pytest.mark.parametrize("model", ["game", "paid hit", "fail cost"])
def test_extreme_spans_are_solved_or_refused(model):
    rng, refusals = random.Random(model), {}
    for orders in [100, 160, 200, 250, 300] * 12:
        cost, other, weights = ([10 ** rng.uniform(-orders, orders) for _ in range(7)] for _ in range(3))
        rules = Rules(model, cost[:6], other[:6])
        weights = weights[: 7 - rules.is_game]
        problem = weighted(model, cost[:6], other[:6], weights)
        try:
            table, plan = cs.cost_table(problem, "expected"), cs.solve(problem, "expected")
        except ValueError as error:
            refusals[orders] = str(error)
            continue
        for (lo, hi), least in rules.mean_table(weights).items():
            if min(weights[lo - 1 : hi + 1]) > math.ldexp(max(weights), -1900):
                assert table[lo, hi] == pytest.approx(float(least), rel=1e-13, abs=1e-320)
        assert plan.expected_cost == pytest.approx(table[1, 6], rel=1e-13, abs=1e-320)
    assert min(refusals) > 100
    assert all("too many orders of magnitude" in message for message in refusals.values())


def test_underflow_is_never_misread():
    # The heavy secret is free to guess first. The light ones then pay 1e300, and weigh 1e-330 of it.
    problem = cs.Game(3, [1e300, 1e300, 1e-200], weights=[1e-30, 1e-30, 1e300])
    for work in (
        lambda: cs.solve(problem, "expected"),
        lambda: cs.cost_table(problem, "expected"),
        lambda: cs.greedy(problem).expected_cost,
    ):
        with pytest.raises(ValueError, match="too many orders of magnitude"):
            work()
    assert cs.midpoint(problem).expected_cost == 1e300
    assert not must_be_quick(problem)


@pytest.mark.parametrize(("n", "strategy"), [(50, cs.solve), (2, cs.midpoint)])
def test_underflow_is_never_misread_at_flat_prices(n, strategy):
    plan = strategy(cs.Game(n, 1e-308, lower_cost=1e308))  # it never pays the dear one
    with pytest.raises(ValueError, match="too many orders of magnitude"):
        _ = plan.expected_cost


def test_wide_spans_that_do_not_meet_are_solved():
    cost, weights = [2.0 ** (90 * k - 900) for k in range(21)], [2.0 ** (-40 * k) for k in range(22)]
    plan = cs.solve(weighted("bisection", cost, cost, weights), "expected")
    least = Rules("bisection", cost, cost).mean_table(weights)[1, 21]
    assert plan.expected_cost == pytest.approx(float(least), rel=1e-13)
    doubling = cs.Game(60, 1.5, weights=lambda k: 2 ** (50 * k))  # the lightest count as 0
    assert cs.solve(doubling, "expected").first_guess == 60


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
