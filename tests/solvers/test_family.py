"""A game with two prices, and a cap on fails, against a naive search of every tree."""

import json
import math
import pickle
import random
from fractions import Fraction
from functools import cache

import pytest
from support import SAMPLES, nodes, on_both, secrets, spent

import costsearch as cs

OBJECTIVES = ("worst", "expected")


def naive_game(higher, lower, weights, pay_for_hit, objective):
    """The least cost of a range, from what each secret pays."""

    @cache
    def least(lo, hi):
        return min((of_guess(lo, hi, guess) for guess in range(lo, hi)), default=0)

    def of_guess(lo, hi, guess):
        hit = higher[guess] if pay_for_hit else 0
        if objective == "expected":
            paid = lower[guess] * sum(weights[lo:guess]) + higher[guess] * sum(weights[guess + 1 : hi])
            return paid + hit * weights[guess] + least(lo, guess) + least(guess + 1, hi)
        outcomes = [hit]
        if guess > lo:
            outcomes.append(lower[guess] + least(lo, guess))
        if guess + 1 < hi:
            outcomes.append(higher[guess] + least(guess + 1, hi))
        return max(outcomes)

    return least


def naive_capped(passing, failing, weights, objective):
    @cache
    def least(lo, hi, fails):
        if lo == hi:
            return 0
        if not fails:
            return math.inf
        costs = []
        for guess in range(lo, hi):
            lower, higher = least(lo, guess, fails - 1), least(guess + 1, hi, fails)
            if objective == "worst":
                costs.append(max(failing[guess] + lower, passing[guess] + higher))
            else:
                paid = failing[guess] * sum(weights[lo : guess + 1])
                costs.append(paid + passing[guess] * sum(weights[guess + 1 : hi + 1]) + lower + higher)
        return min(costs)

    return least


def column(rng, n):
    kind = rng.choice(["flat", "few", "wide", "ramp", "float", "huge"])
    if kind == "flat":
        return [rng.randint(0, 9)] * n
    if kind == "ramp":
        return list(range(1, n + 1))
    if kind == "float":
        return [rng.randint(0, 99) / 8 for _ in range(n)]
    return [rng.randint(0, {"few": 3, "wide": 1000, "huge": 2**70}[kind]) for _ in range(n)]


def weights_for(rng, count):
    return rng.choice([[1] * count, [1] + [rng.randint(0, 5) for _ in range(count - 1)]])


def figure(plan, objective):
    return getattr(plan, f"{objective}_cost")


def check_paths(plan, weights):
    """Its figures are those of playing it."""
    paths = [plan.path(secret) for secret in secrets(plan.problem)]
    assert plan.worst_cost == pytest.approx(max(map(spent, paths)), rel=1e-12)
    mean = sum(weight * spent(path) for weight, path in zip(weights, paths, strict=True)) / sum(weights)
    assert plan.expected_cost == pytest.approx(mean, rel=1e-12)
    return paths


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(60))
def test_two_prices(seed, objective):
    rng = random.Random(seed)
    n = rng.choice([1, 2, 3, 5, 9, 14, 22])
    higher, lower, weights = column(rng, n), column(rng, n), weights_for(rng, n)
    pay_for_hit = rng.random() < 0.5
    game = cs.Game(range(n), higher, lower_cost=lower, weights=weights, pay_for_hit=pay_for_hit)
    least = naive_game(higher, lower, weights, pay_for_hit, objective)

    def cost(lo, hi):
        total = sum(weights[lo:hi]) if objective == "expected" else 1
        return pytest.approx(least(lo, hi) / total if total else 0, rel=1e-12)

    for method in ["auto", "recurrence", "interval"] + ["frontier"] * (objective == "worst"):
        plan = cs.solve(game, objective, method=method)
        assert figure(plan, objective) == cost(0, n), method
        check_paths(plan, weights)
        assert cs.Strategy.from_json(plan.to_json()).to_text() == plan.to_text()
    check_paths(cs.midpoint(game), weights)
    check_paths(cs.greedy(game), weights)
    table = cs.cost_table(game, objective)
    for lo in range(n):
        hi = rng.randint(lo + 1, n)
        assert table[lo, hi - 1] == min(table.options(lo, hi - 1)) == cost(lo, hi)


@cache  # the second back end is held to the first one's recurrence
def by_recurrence(problem, objective):
    return figure(cs.solve(problem, objective, method="recurrence"), objective)


@pytest.mark.parametrize("seed", range(12))
def test_two_prices_past_the_smallest_blocks(seed):
    rng = random.Random(seed)
    n = rng.randint(70, 100)
    game = cs.Game(n, column(rng, n), lower_cost=column(rng, n), pay_for_hit=seed % 2 == 0)
    for objective in OBJECTIVES:
        wanted = by_recurrence(game, objective)
        for method in ["auto", "interval"] + ["frontier"] * (objective == "worst"):
            assert figure(cs.solve(game, objective, method=method), objective) == pytest.approx(
                wanted, rel=1e-12
            )


@pytest.mark.parametrize(
    ("n", "higher", "lower", "cost"),
    [
        (5, 2, 3, 5),
        (500, 2**0.5, 3**0.5, 13.22073197),
        (20_000, 5, 7, 82),
        (2 * 10**6, 5**0.5, 7**0.5, 49.63755955),
    ],
)
def test_the_published_values_of_project_euler_406(n, higher, lower, cost):
    assert cs.solve(cs.Game(n, higher, lower_cost=lower)).worst_cost == pytest.approx(cost, abs=1e-8)


@pytest.mark.parametrize(("higher", "lower"), [(5, 7), (3, 1), (1, 40)])
def test_flat_prices_at_any_size(higher, lower):
    @cache
    def reach(budget):
        return 0 if budget < 0 else 1 + reach(budget - higher) + reach(budget - lower)

    for n in (9_999, 10_001, 10**7 + 1, 10**18):
        budget = next(budget for budget in range(10**4) if reach(budget) >= n)
        plan = cs.solve(cs.Game(n, higher, lower_cost=lower))
        assert plan.worst_cost == budget >= spent(plan.path(n // 3))
        assert cs.solve(cs.Bisection(n, higher, fail_cost=lower)).worst_cost == budget + max(higher, lower)
    assert cs.Strategy.from_json(plan.to_json()).path(12345) == plan.path(12345)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(80))
def test_a_cap(seed, objective):
    rng = random.Random(seed)
    n = rng.choice([1, 2, 3, 6, 10, 17])
    cap = rng.randint(1, 4)
    passing = column(rng, n)
    failing = rng.choice([passing, column(rng, n)])
    weights = weights_for(rng, n + 1)
    if seed % 4 == 0:
        passing, failing, weights = [rng.randint(0, 4)] * n, [rng.randint(0, 4)] * n, [1] * (n + 1)
    problem = cs.Bisection(
        range(n), passing, fail_cost=failing, weights=weights[:-1], none_weight=weights[-1], max_fails=cap
    )
    least = naive_capped(passing, failing, weights, objective)

    def cost(lo, hi):
        total = sum(weights[lo : hi + 1]) if objective == "expected" else 1
        return pytest.approx(least(lo, hi, cap) / total if total else 0, rel=1e-12)

    for method in ("auto", "recurrence", "interval"):
        plan = cs.solve(problem, objective, method=method)
        assert figure(plan, objective) == cost(0, n), method
        paths = check_paths(plan, weights)
        assert max(sum(step.reply == "fail" for step in path) for path in paths) <= cap
        assert plan.max_probes == max(map(len, paths))
        loaded = cs.Strategy.from_json(plan.to_json())
        assert (loaded.problem, loaded.to_text()) == (problem, plan.to_text())
    table = pickle.loads(pickle.dumps(cs.cost_table(problem, objective)))
    for lo in range(n):
        hi = rng.randint(lo + 1, n)
        assert table[lo, hi - 1] == cost(lo, hi) == min(table.options(lo, hi - 1))


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(8))
def test_a_cap_on_more_candidates_is_the_same_on_both_back_ends(seed):
    rng = random.Random(seed)
    n = rng.randint(40, 70)
    problem = cs.Bisection(
        n, column(rng, n), fail_cost=rng.choice([None, column(rng, n)]), max_fails=2 + seed % 4
    )
    for objective in OBJECTIVES:
        plan = cs.solve(problem, objective)
        wanted = cs.solve(problem, objective, method="recurrence")
        assert figure(plan, objective) == pytest.approx(figure(wanted, objective), rel=1e-12)
        assert len(set(on_both(lambda objective=objective: cs.solve(problem, objective).to_json()))) == 1


@pytest.mark.parametrize(("floors", "eggs"), [(2, 1), (6, 2), (14, 3), (100, 2), (10**4, 100), (10**18, 3)])
def test_egg_drop(floors, eggs):
    plan = cs.solve(cs.Bisection(floors, max_fails=eggs))

    def reach(drops):
        return sum(math.comb(drops, broken) for broken in range(1, eggs + 1))

    assert reach(plan.worst_cost - 1) < floors <= reach(plan.worst_cost)
    assert cs.Strategy.from_json(plan.to_json()).first_guess == plan.first_guess


def test_one_egg_needs_no_table():
    n = 10**18
    plan = cs.solve(cs.Bisection(n, max_fails=1), "expected")
    assert (plan.first_guess, plan.worst_cost, plan.max_probes) == (1, n, n)
    assert plan.expected_cost == float(Fraction(n * (n + 3), 2 * (n + 1)))


def test_the_published_values_of_uva_882():
    for mailboxes, crackers, needed in [(1, 10, 55), (1, 100, 5050), (3, 73, 382), (5, 100, 495)]:
        assert cs.solve(cs.Bisection(crackers, cost=int, max_fails=mailboxes)).worst_cost == needed


def test_what_cannot_keep_a_cap_refuses_it():
    eggs = cs.Bisection(50, cost=int, max_fails=2)
    for refusing in (cs.midpoint, cs.greedy, lambda problem: cs.solve(problem, method="frontier")):
        with pytest.raises(ValueError, match="cannot keep to max_fails"):
            refusing(eggs)
    with pytest.raises(cs.TooLargeError, match="max_memory"):
        cs.solve(eggs, max_memory=1000)
    with pytest.raises(ValueError, match="max_fails"):
        cs.Bisection(5, max_fails=0)
    stored = json.loads(cs.solve(cs.Bisection(50, cost=int)).to_json())
    stored["problem"]["max_fails"] = 2
    with pytest.raises(ValueError, match="more than 2 fails"):
        cs.Strategy.from_json(json.dumps(stored))
    for method in ("classic", "rising"):
        with pytest.raises(ValueError, match="lower_cost"):
            cs.solve(cs.Game(9, lower_cost=3), method=method)


def test_a_paid_hit_is_drawn_where_it_is_the_dearest_outcome():
    plan = cs.solve(cs.Game(2, [1, 9], lower_cost=0, pay_for_hit=True))
    assert (plan.first_guess, plan.worst_cost, len(list(nodes(plan)))) == (2, 9, 2)
    assert "correct" in plan.to_text().splitlines()[-1]


def test_version_3_of_the_format_loads():
    lines = (SAMPLES / "strategies-v3.jsonl").read_text().splitlines()
    plans = list(map(cs.Strategy.from_json, lines))
    assert {json.loads(line)["version"] for line in lines} == {3}
    assert [plan.problem for plan in plans] == [
        cs.Game(5, 2, lower_cost=3),
        cs.Bisection(6, max_fails=2),
        cs.Game(10**9, 5, lower_cost=7),
        cs.Bisection(10**9, max_fails=3),
    ]
    assert [plan.worst_cost for plan in plans] == [cs.solve(plan.problem).worst_cost for plan in plans]
