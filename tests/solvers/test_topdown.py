"""The top-down method against the table, its twins against each other, and the work of its paths."""

import itertools
import math
import pickle
import random
from array import array

import pytest
from support import is_optimal_in_every_range, on_both, secrets, spent

import costsearch as cs
from costsearch import _kernels
from costsearch._core.problem import model_of
from costsearch._solvers import interval, topdown

ALLOWANCE = 10**15, 10**15


def smooth(rng, n):
    """With plateaus, zeros, a few cached, and turns."""
    top = rng.choice([3, 20, 1000, 10**6])
    base = rng.choice([0, 0, 1, top])
    prices = sorted(base + rng.randint(0, top) for _ in range(n))
    shape = rng.choice(
        ["up", "up", "down", "hump", "valley", "cached", "flat", "steep"] + ["noise"] * (n <= 40)
    )
    if shape == "cached":
        return [rng.randint(0, 1) if rng.random() < 3 / n else price for price in prices]
    return {
        "up": prices,
        "down": prices[::-1],
        "hump": prices[::2] + prices[1::2][::-1],
        "valley": prices[::2][::-1] + prices[1::2],
        "flat": prices[-1:] * n,
        "steep": [int(1.15**k) for k in range(n)],
        "noise": rng.sample(prices, n),
    }[shape]


def smooth_problem(rng, n):
    prices = smooth(rng, n)
    scaled = [price * rng.choice([2, 10]) for price in prices[:1]] + [price * 10 for price in prices[1:]]
    second = rng.choice([None, smooth(rng, n), scaled, rng.randint(0, max(prices))])
    if rng.random() < 0.5:
        return cs.Bisection(n, prices, fail_cost=second)
    return cs.Game(n, prices, lower_cost=second, pay_for_hit=rng.random() < 0.5)


def proof(problem, span, hint=None):
    """The kernel's cost, the tree that proves it, and its steps."""
    kernel = _kernels.twins.topdown
    pricing = model_of(problem).pricing("q")
    corners, _ = topdown.find_corners(model_of(problem), len(pricing.passing))
    search = pricing, corners, span, hint
    cost, guess, steps = kernel.best(*search, ALLOWANCE, None)
    tree = array("i", [guess]) + kernel.side_tree(*search, True) + kernel.side_tree(*search, False)
    return cost, tree, steps


@pytest.mark.parametrize("seed", range(60))
def test_the_cost_and_its_proof_on_hard_small_ranges(seed):
    rng = random.Random(seed)
    n = rng.randint(2, 40)
    problem = smooth_problem(rng, n)
    table = cs.cost_table(problem)
    for _ in range(6):
        lo = rng.randrange(n // 2)
        hi = rng.randint(lo + 1, n)
        wanted = table[lo + 1, hi]
        hint = rng.choice([None, wanted, wanted + rng.randint(0, 50)])
        cost, tree, _ = proof(problem, range(lo, hi), hint)
        assert cost == wanted == table.options(lo + 1, hi)[tree[0] - lo]
        assert sorted(tree) == list(range(lo, hi))
        assert _kernels.twins.walk.worst_cost(tree, model_of(problem).pricing("q")) == wanted


@pytest.mark.parametrize("seed", range(10))
def test_trees_are_optimal_in_every_range(seed):
    rng = random.Random(seed)
    problem = smooth_problem(rng, rng.randint(65, 80))
    plan = cs.solve(problem, method="topdown")
    assert plan.worst_cost == cs.solve(problem, method="recurrence").worst_cost
    copy = pickle.loads(pickle.dumps(plan))
    listed = cs.Strategy.from_json(copy.to_json())
    assert plan.worst_cost == max(spent(listed.path(secret)) for secret in secrets(problem))
    assert plan.path(7) == listed.path(7)
    assert is_optimal_in_every_range(listed, cs.cost_table(problem))


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(25))
def test_twins_take_the_same_steps(seed):
    rng = random.Random(seed)
    n = rng.randint(2, 90)
    problem = smooth_problem(rng, n)
    compiled, python = on_both(lambda: proof(problem, range(n)))
    assert compiled == python


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(25))
def test_longer_ranges(seed):
    problem = smooth_problem(random.Random(seed), 200)
    plan = cs.solve(problem, method="topdown")
    assert plan.worst_cost == cs.solve(problem, method="interval").worst_cost
    assert is_optimal_in_every_range(plan, cs.cost_table(problem))


@pytest.mark.compiled
def test_a_deep_tree_does_not_overflow_the_stack():
    n = 300_000
    plan = cs.solve(cs.Bisection(n, cost=1, fail_cost=range(n, 2 * n)), method="topdown")
    assert 2 * n <= plan.worst_cost < 3 * n  # which trying each in turn costs


def test_it_takes_huge_integers_and_no_floats():
    problem = cs.Bisection(70, cost=lambda k: k * 2**70, fail_cost=2**75)
    assert cs.solve(problem, method="topdown").worst_cost == cs.solve(problem, method="interval").worst_cost
    with pytest.raises(ValueError, match="only integer costs"):
        cs.solve(cs.Game(5, 0.5), method="topdown")


class Count:
    """The steps of the top-down kernel and the cells of the table, from now on."""

    def __init__(self, monkeypatch):
        self.steps = 0
        self.cells = 0
        self.kept = 0  # the candidates in subtrees that were kept from a proof
        self._steps_by_range = {}
        kernel = _kernels.twins.topdown
        self._best = kernel.best
        self._side_tree = kernel.side_tree
        self._fill_table = interval.fill_table
        monkeypatch.setattr(kernel, "best", self.best)
        monkeypatch.setattr(kernel, "side_tree", self.side_tree)
        monkeypatch.setattr(interval, "fill_table", self.fill_table)

    def best(self, *arguments):
        most_steps = arguments[-2][0]
        self.steps += most_steps
        cost, guess, steps = self._best(*arguments)
        self.steps -= most_steps - steps
        self._steps_by_range[arguments[2:4]] = steps
        return cost, guess, steps

    def side_tree(self, *arguments):
        self.steps += self._steps_by_range[arguments[2:4]]  # it takes those of `best` again
        guesses = self._side_tree(*arguments)
        self.kept += len(guesses)
        return guesses

    def fill_table(self, model, *rest):
        self.cells += _kernels.cell_count(model.n)
        return self._fill_table(model, *rest)


SHAPES = {
    "flat": lambda k, n: 1,
    "ramp": lambda k, n: k,
    "falling": lambda k, n: 10 * (n - k),
    "geometric": lambda k, n: int(2 ** (20 * k / n)),
    "valley": lambda k, n: abs(k - n // 3),
    "wave": lambda k, n: int(n * (1.2 + math.sin(9 * k / n))),
    "cached": lambda k, n: 1 if k in (5, n // 2) else k,
}


@pytest.mark.compiled
@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(SHAPES, 2)))
def test_the_whole_tree_takes_a_few_times_the_tables_work(first, second, monkeypatch):
    n = 700
    problem = cs.Bisection(n, lambda k: SHAPES[first](k, n), fail_cost=lambda k: SHAPES[second](k, n))
    wanted = cs.solve(problem, method="interval").worst_cost
    monkeypatch.setattr(topdown, "_LEAST_CANDIDATES", n)
    count = Count(monkeypatch)
    plan = cs.Strategy.from_json(cs.solve(problem).to_json())
    assert plan.worst_cost == wanted
    assert count.steps > 0
    assert count.kept == 0
    assert 2 * count.steps + count.cells <= 2.5 * _kernels.cell_count(n)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "make",
    [
        lambda n: cs.Bisection(n, int, fail_cost=100),
        lambda n: cs.Bisection(n, int, fail_cost=n // 2),
        lambda n: cs.Bisection(n, lambda k: int(2 ** (20 * k / n)), fail_cost=1),
        lambda n: cs.Bisection(n, 1, fail_cost=lambda k: abs(k - n // 3)),
        lambda n: cs.Bisection(n, lambda k: 1 if k in (5, n - 40) else k),
    ],
)
def test_with_no_table_a_path_and_a_search_have_a_limit(make, monkeypatch):
    n = 100_000
    problem = make(n)
    count = Count(monkeypatch)
    plan = cs.solve(problem)
    root_steps = count.steps
    path = plan.path(1)
    assert (path[-1].guess, path[-1].reply) == (1, "fail")
    assert count.steps <= 2 * root_steps + 6 * 10**7
    assert plan.worst_cost == cs.Strategy.from_json(plan.to_json()).worst_cost
    assert count.steps <= 3000 * n
    assert count.cells <= 64 * n

    count.steps = 0
    search = cs.Search(problem, "worst")
    assert (search.exact, search.next()) == (True, plan.first_guess)
    assert search.run(lambda _: False).spent <= plan.worst_cost
    assert count.steps <= 2 * root_steps + 6 * 10**7


@pytest.mark.compiled
def test_a_kept_subtree_is_the_same_in_any_order_and_on_both_back_ends(monkeypatch):
    monkeypatch.setattr(topdown, "_PATH_CELLS_WITH_NO_TABLE", 20_000)
    problem = cs.Bisection(500, int, fail_cost=3)

    def solve():
        return cs.solve(problem, method="topdown", max_memory=interval.table_bytes(model_of(problem)) - 1)

    count = Count(monkeypatch)
    plan = solve()
    paths = [plan.path(secret) for secret in reversed(secrets(problem))]
    assert count.kept > 0
    assert max(map(spent, paths)) == plan.worst_cost == cs.solve(problem, method="interval").worst_cost
    assert on_both(lambda: solve().to_json()) == [plan.to_json()] * 2


@pytest.mark.compiled
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("cached", [[5], [999_995], [5, 142_857, 500_003, 999_960]])
def test_a_cached_candidate_anywhere_leaves_the_root_quick(cached, direction, monkeypatch):
    prices = array("q", range(1, 10**6 + 1))
    for position in cached:
        prices[position] = 1
    count = Count(monkeypatch)
    cs.solve(cs.Bisection(len(prices), prices[::direction]))
    assert 0 < count.steps < 10**6
