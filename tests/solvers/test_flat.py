"""Flat prices, which are solved by counting."""

import json
import math
import pickle
from fractions import Fraction
from functools import cache

import pytest
from oracles import Rules
from support import MODELS, check_by_playing, nodes

import costsearch as cs
from costsearch._solvers import Shallowest
from costsearch.cli import _main

PAIRS = [(1, 2), (2, 1), (3, 10), (1, 40), (0, 5), (5, 0), (0.1, 0.3), (2**0.5, 1.0), (1e-9, 1.0)]
CASES = [(model, price, price) for model in ("game", "paid hit", "bisection") for price in (7, 0.1, 0)]
CASES += [("fail cost", *pair) for pair in PAIRS]


def figures(plan):
    return plan.worst_cost, plan.expected_cost, plan.max_probes


@pytest.mark.once
@pytest.mark.parametrize(("model", "passing", "failing"), CASES)
def test_every_subtree_is_optimal_in_exact_fractions(model, passing, failing):
    rules = Rules(model, [passing] * 24, [failing] * 24)
    extra = 0 if rules.is_game else 1
    means = rules.mean_table([1] * (24 + extra))
    totals = [0, *(means[1, n] * (n + extra) for n in range(1, 25))]
    for n in range(1, 25):
        plan = cs.solve(MODELS[model]([passing] * n, [failing] * n, weights=[0.3] * n), "expected")
        for lo, hi, k in nodes(plan):
            fails, passes = k - lo + (0 if model == "game" else 1), hi - k + extra
            paid = Fraction(failing) * fails + Fraction(passing) * passes
            assert paid + totals[k - lo] + totals[hi - k] == totals[hi - lo + 1]
        assert plan.expected_cost == pytest.approx(float(means[1, n]), rel=1e-14)
        check_by_playing(plan)


@pytest.mark.parametrize(("model", "passing", "failing"), CASES)
def test_the_figures_are_those_of_a_walk_and_the_guesses_those_of_the_table(model, passing, failing):
    for n in (100, 127, 143):
        problem = MODELS[model]([passing] * n, [failing] * n)
        plan = cs.solve(problem, "expected", max_memory=50_000)
        for tree in (plan, cs.midpoint(problem)):
            assert figures(tree) == figures(cs.Strategy.from_json(tree.to_json()))
        assert pickle.loads(pickle.dumps(plan)).to_json() == plan.to_json()
        if isinstance(passing, int):  # with floats, rounding breaks the table's ties
            assert plan.to_json() == cs.solve(problem, "expected", method="interval").to_json()


@pytest.mark.parametrize("n", [10**6, 2**30 - 1, 2**30, 10**18])
def test_one_price_in_closed_form(n):
    bits = n.bit_length()
    guesses = bits * (n + 1) - 2**bits + 1  # over all secrets
    for problem, mean, most in [
        (cs.Bisection(n, 3), Fraction(guesses + n, n + 1), bits),
        (cs.Game(n, 3, pay_for_hit=True), Fraction(guesses, n), bits),
        (cs.Game(n, 3), Fraction(guesses - n, n), bits - 1),
    ]:
        plan = cs.solve(problem, "expected", max_memory=0)
        assert figures(plan) == (3 * most, pytest.approx(float(3 * mean), rel=1e-15), most)
        assert figures(cs.Strategy.from_json(plan.to_json())) == figures(plan)


def test_prices_1_and_2_give_fibonacci_trees_at_any_size():
    fibonacci = [0, 1]
    while len(fibonacci) < 88:
        fibonacci.append(fibonacci[-1] + fibonacci[-2])
    plan = cs.solve(cs.Bisection(fibonacci[87] - 1, 1, fail_cost=2), "expected")
    assert (plan.first_guess, plan.worst_cost, plan.max_probes) == (fibonacci[85], 86, 85)
    assert plan.expected_cost == pytest.approx(85 + fibonacci[85] / fibonacci[87], rel=1e-14)
    assert "worst cost 86" in plan.to_text()


@pytest.mark.parametrize("objective", ["worst", "expected"])
def test_prices_far_apart_need_no_memory(objective):
    # A budget under 3 * 10**7 pays for two fails at most. These are the outcomes with none, one and two.
    def outcomes(budget):
        return 1 + (budget - 10**7 + 1) + math.comb(budget - 2 * 10**7 + 2, 2)

    plan = cs.solve(cs.Bisection(10**12, 1, fail_cost=10**7), objective, max_memory=0)
    assert outcomes(plan.worst_cost - 1) <= 10**12 < outcomes(plan.worst_cost)
    assert plan.root.lower.guess < plan.first_guess < 2 * 10**6
    one_by_one = cs.solve(cs.Bisection(10**9, 1, fail_cost=10**9), objective)
    assert (one_by_one.worst_cost, one_by_one.max_probes) == (2 * 10**9 - 1, 10**9)


@cache  # counting uses no kernel, so both back ends share it
def counted(n, passing, failing, cap):
    plan = cs.solve(cs.Bisection(n, passing, fail_cost=failing, max_fails=cap))
    return figures(plan), plan.to_json()


@pytest.mark.parametrize("cap", [1, 2, 3, None])
@pytest.mark.parametrize(("passing", "failing"), [(0.1, 0.1), (0.1, 0.7), (0.3, 0.1)])
def test_float_figures_are_those_of_the_tree(cap, passing, failing):
    for n in range(1, 60):
        found, tree = counted(n, passing, failing, cap)
        assert found == figures(cs.Strategy.from_json(tree))
    assert cs.solve(cs.Bisection(21, 0.1, max_fails=2)).worst_cost == 0.6


@pytest.mark.once
@pytest.mark.parametrize("pay_for_hit", [False, True])
@pytest.mark.parametrize(("higher", "lower"), [(1, 2), (2, 1), (10, 3), (1, 40), (40, 1), (0, 5), (5, 0)])
def test_a_game_with_two_prices_agrees_with_the_recurrence(pay_for_hit, higher, lower):
    for n in range(1, 30):
        game = cs.Game(n, higher, lower_cost=lower, pay_for_hit=pay_for_hit)
        plan = cs.solve(game)
        assert figures(plan) == figures(cs.Strategy.from_json(plan.to_json()))
        assert plan.worst_cost == cs.solve(game, method="recurrence").worst_cost
        assert plan.expected_cost == cs.solve(game, "expected", method="recurrence").expected_cost


@pytest.mark.parametrize(("passing", "failing"), [(0.1, 0.7), (2**0.5, 3**0.5)])
def test_float_figures_take_a_step_for_each_shape_of_subtree(passing, failing, monkeypatch):
    splits = []
    split = Shallowest.split
    monkeypatch.setattr(Shallowest, "split", lambda *arguments: splits.append(1) or split(*arguments))
    with monkeypatch.context() as patch:
        patch.setattr(Shallowest, "guesses", lambda *_: pytest.fail("the tree was listed"))
        plan = cs.solve(cs.Game(20_000, passing, lower_cost=failing, pay_for_hit=True))
        found = figures(plan)
    assert 0 < len(splits) < 500
    assert found == figures(cs.Strategy.from_json(plan.to_json()))


def test_unequal_odds_that_none_fails_need_the_table():
    assert cs.solve(cs.Bisection(7, none_weight=100), "expected").first_guess == 7


@pytest.mark.parametrize(
    "more", [{}, {"fail_cost": 10}, {"weights": [0.1] * 24_576}, {"fail_cost": 10, "weights": [0.1] * 24_576}]
)
def test_a_search_is_exact_past_the_tables_limit(more):
    assert cs.Search(cs.Bisection(24_576, **more)).exact


def test_the_command(capsys):
    assert _main(["solve", "1e12", "--bisect", "--fail-cost", "2", "--objective", "expected", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["expected_cost"] < found["binary_search"]["expected_cost"] < 60
    assert (found["worst_cost"], found["binary_search"]["max_probes"]) == (59, 40)
