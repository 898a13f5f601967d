"""The classic method, against the table and by playing it."""

import random
from array import array

import pytest
from support import check_by_playing, is_optimal_in_every_range, on_both, spent

import costsearch as cs
from costsearch import _kernels


def test_every_n_matches_the_table(backend):
    n = 6000 if backend == "compiled" else 1000
    table = cs.cost_table(cs.Game(n))
    want = [table[1, top] for top in range(1, n + 1)]
    assert [cs.get_money_amount(top) for top in range(1, n + 1)] == want
    assert cs.money_amounts(n) == array("q", [0, *want])


def test_every_range_matches_the_table():
    table = cs.cost_table(cs.Game(range(301)))
    for lo in range(301):
        want = [table[lo, hi] for hi in range(lo, 301)]
        assert [_kernels.twins.classic.worst_cost(lo, hi) for hi in range(lo, 301)] == want
        for hi in (lo, (lo + 300) // 2, 300):
            assert cs.solve(cs.Game(range(lo, hi + 1)), method="classic").worst_cost == table[lo, hi]


@pytest.mark.parametrize("first", [1, 2000, 10**5, 10**17 - 399])
def test_every_subtree_is_optimal(first):
    plan = cs.solve(cs.Game(400, range(first, first + 400)))
    table = cs.cost_table(cs.Game(400, list(range(first, first + 400))))
    assert is_optimal_in_every_range(plan, table)
    paths = check_by_playing(plan)
    assert plan.expected_cost == pytest.approx(sum(map(spent, paths)) / 400)


@pytest.mark.compiled
@pytest.mark.parametrize("first", [1, 30_000, 10**6])
def test_long_ranges_match_the_other_methods(first):
    for n, method in ((6000, "interval"), (20_000, "topdown")):
        problem = cs.Game(range(first, first + n))
        assert cs.solve(problem).worst_cost == cs.solve(problem, method=method).worst_cost


def test_published_figures():
    # Project Euler 328, and the last entry of the table at OEIS A276128.
    amounts = cs.money_amounts(200_000)
    assert (amounts[8], amounts[100], sum(amounts[:101]), sum(amounts)) == (12, 400, 17575, 260511850222)
    assert cs.get_money_amount(1000) == 6753
    assert amounts[200_000] == cs.get_money_amount(200_000)
    assert list(cs.money_amounts(0)) == [0]


@pytest.mark.compiled
def test_beside_powers_of_two():
    amounts = cs.money_amounts(2**20 + 2)
    for power in range(2, 57):
        beside = range(2**power - 2, 2**power + 3)
        costs = [cs.get_money_amount(n) for n in beside]
        assert costs == sorted(set(costs))
        assert power > 20 or costs == [amounts[n] for n in beside]


@pytest.mark.compiled
@pytest.mark.parametrize(
    "numbers",
    [range(1, 2**24), range(1, 10**9 + 1), range(8 * 10**11, 10**12), range(1, 10**17 + 1)],
    ids=str,
)
def test_the_back_ends_agree_at_large_n(numbers):
    compiled, python = on_both(lambda: repr(cs.solve(cs.Game(numbers))))
    assert compiled == python


def test_a_large_strategy_spends_its_worst_cost_and_no_more(backend):
    n = 10**17 if backend == "compiled" else 10**9
    plan = cs.solve(cs.Game(n))
    rng = random.Random(0)
    for secret in [1, n, *(rng.randint(1, n) for _ in range(20))]:
        steps = plan.path(secret)
        assert (steps[-1].guess, steps[-1].reply) == (secret, "correct")
        assert spent(steps) <= plan.worst_cost

    def cost(lo, hi):
        return cs.solve(cs.Game(range(lo, hi + 1))).worst_cost if lo <= hi else -1

    lo, hi, node = 1, n, plan.root
    while lo < hi:  # an adversary that always leaves the dearer side
        if cost(lo, node.guess - 1) > cost(node.guess + 1, hi):
            hi, node = node.guess - 1, node.lower
        else:
            lo, node = node.guess + 1, node.higher
    assert spent(plan.path(lo)) == plan.worst_cost


def test_the_limit_itself():
    # The figure comes from a separate implementation, in C++, without the one-descent shortcut.
    assert cs.get_money_amount(10**17) == 5079624805041963063


@pytest.mark.parametrize("call", [cs.get_money_amount, cs.money_amounts, lambda n: cs.solve(cs.Game(n))])
def test_past_the_limit(call):
    with pytest.raises(cs.TooLargeError, match=r"10\*\*17"):
        call(10**17 + 1)


def test_a_short_range_past_the_limit_uses_another_method():
    assert cs.solve(cs.Game(range(10**30, 10**30 + 3))).worst_cost == 10**30 + 1


def test_midpoint_at_any_size():
    for n in range(1, 70):
        check_by_playing(cs.midpoint(cs.Game(n)))
        check_by_playing(cs.midpoint(cs.Game(n, pay_for_hit=True)))
    plan = cs.midpoint(cs.Game(10**17))
    assert plan.worst_cost == spent(plan.path(10**17))
    assert plan.max_probes == len(plan.path(10**17)) - 1 == 56
    with pytest.raises(cs.TooLargeError, match="10,000,000"):
        _ = plan.expected_cost
