"""A search never causes more fails than its cap."""

import random

import pytest

import costsearch as cs
from costsearch import SKIP


def fails(search):
    return sum(step.reply == "fail" for step in search.result.probes)


@pytest.mark.parametrize("objective", ["worst", "expected"])
@pytest.mark.parametrize("cap", [1, 2, 3])
def test_it_follows_the_optimal_tree(cap, objective):
    rng = random.Random(cap)
    costs = [rng.randint(1, 50) for _ in range(20)]
    problem = cs.Bisection(20, costs, max_fails=cap)
    mirrored = cs.Bisection(range(20, 0, -1), costs[::-1], max_fails=cap)
    plan = cs.solve(problem, objective)
    for first in range(1, 22):
        path = plan.path(first if first <= 20 else None)
        for search in (cs.Search(problem, objective), cs.Search(mirrored, objective, find="first_pass")):
            assert list(search.run(lambda k, first=first: k < first, jobs=3).probes) == path


@pytest.mark.parametrize("seed", range(60))
def test_through_skips_new_prices_and_resuming(seed, tmp_path):
    rng = random.Random(seed)
    n, cap, change = rng.randint(1, 40), rng.randint(1, 4), rng.randint(1, 41)
    find = rng.choice(["first_fail", "first_pass"])
    broken = set(rng.sample(range(1, 41), rng.choice([0, 4, 12])))
    search = cs.Search(cs.Bisection(n, max_fails=cap), find=find, journal=tmp_path / "j", check_ends=True)
    while asked := search.ask(4):
        [k] = asked
        assert search.ask() == ()
        search.tell(k, SKIP if k in broken else (k < change) == (find == "first_fail"))
        if rng.random() < 0.3:
            search.reprice([rng.randint(0, 20) for _ in range(n)], fail_cost=rng.choice([None, 30]))
        if rng.random() < 0.3:
            search = cs.Search.open(tmp_path / "j")
    assert fails(search) <= cap == search.problem.max_fails
    assert change > n or change in search.result.suspects
    assert search.result.status != "ambiguous" or broken & {change - 1, change}


def test_a_probe_that_was_cut_off_is_not_tried_again(tmp_path):
    [cut_off] = cs.Search(cs.Bisection(100, max_fails=2), journal=tmp_path / "j").ask()
    search = cs.Search.open(tmp_path / "j")
    with pytest.raises(ValueError, match=f"the probe of {cut_off} was cut off"):
        search.run(lambda k: k < 5)
    search.tell(cut_off, False)
    assert (search.run(lambda k: k < 5).first_fail, fails(search)) == (5, 2)


def test_the_users_own_probes_may_spend_it_and_undo_gives_one_back():
    search = cs.Search(cs.Bisection(100, max_fails=2))
    search.tell(90, False)
    search.tell(50, False)
    assert (search.result.status, search.next(), len(search.result.suspects)) == ("ambiguous", None, 50)
    search.undo()
    assert (search.result.status, search.next()) == ("searching", 1)


def test_a_check_that_could_break_it_is_left_out():
    def search(cap):
        problem = cs.Bisection(9, max_fails=cap)
        return cs.Search(problem, good=3, bad=5, check_ends=True).run(lambda k: k < 4)

    assert (search(1).status, search(1).stated, len(search(1).probes)) == ("found", (3,), 1)
    assert (search(2).status, search(2).stated) == ("found", ())


def test_one_price_needs_no_table_even_with_skips():
    search = cs.Search(cs.Bisection(10**5, max_fails=8))
    skipped = search.next()
    assert search.run(lambda k: SKIP if k == skipped else k < 4321).first_fail == 4321
    assert fails(search) <= 8


def test_too_many_prices_are_refused_at_the_start_but_not_halfway():
    with pytest.raises(cs.TooLargeError, match="max_fails"):
        cs.Search(cs.Bisection(30_000, cost=int, max_fails=4))
    search = cs.Search(cs.Bisection(30_000, max_fails=4))
    search.reprice(range(30_000))
    assert search.forecast().binary_search is None
    assert (search.run(lambda k: k < 12_345).first_fail, fails(search) <= 4) == (12_345, True)
