"""Checked ends, finding a fix, untestable candidates, prices that change, and plans that keep their word."""

import copy
import pickle
import random

import pytest
from support import prices

import costsearch as cs
from costsearch import SKIP
from costsearch._search.planners import trees
from costsearch._solvers import OBJECTIVES, Objective

once = pytest.mark.once


def guesses(result):
    return [step.guess for step in result.probes]


@once
@pytest.mark.parametrize(
    ("options", "test", "contradiction"),
    [
        ({"good": 1, "bad": 50}, lambda _: False, (1, 1)),
        ({"good": 1, "bad": 50}, lambda _: True, (50, 50)),
        ({}, lambda k: k > 10, (1, 50)),
        ({}, lambda k: k > 40, (1, 50)),
        ({"untestable": [1, 2]}, lambda k: k > 10, (3, 50)),
        ({"find": "first_pass"}, lambda k: k < 10, (1, 50)),
    ],
)
def test_a_checked_end_contradicts(options, test, contradiction, tmp_path):
    trusting = cs.Search(cs.Bisection(50), **options).run(test)
    search = cs.Search(cs.Bisection(50), check_ends=True, journal=tmp_path / "j", **options)
    result = search.run(test)
    assert (result.status, result.contradiction, search.next()) == ("contradicted", contradiction, None)
    assert (result.first_fail, result.first_pass, result.suspects) == (None, None, ())
    assert result.probes[:-1] == trusting.probes
    assert cs.Search(cs.Bisection(50), journal=tmp_path / "j", **options).result == result
    search.undo()
    assert (search.result.status, search.next()) == ("searching", result.probes[-1].guess)


@once
def test_a_check_costs_a_probe_only_when_the_answer_rests_on_an_end():
    for ends, extra in (({"good": 3, "bad": 18}, {4: [3], 18: [18]}), ({}, {1: [20], 21: [1]})):
        for secret in range(ends.get("good", 0) + 1, ends.get("bad", 21) + 1):
            plain, checked = (
                cs.Search(cs.Bisection(20), check_ends=check, **ends).run(secret.__gt__)
                for check in (None, True)
            )
            assert guesses(checked) == guesses(plain) + extra.get(secret, [])
            assert (checked.status, checked.first_fail, checked.stated) == (
                plain.status,
                plain.first_fail,
                (),
            )


@once
def test_an_end_that_cannot_be_checked_leaves_the_answer_ambiguous():
    result = cs.Search(cs.Bisection(9), good=3, check_ends=True).run(lambda k: SKIP if k == 3 else False)
    assert (result.status, result.first_fail, result.stated) == ("ambiguous", 4, (3,))


@once
def test_a_list_in_the_wrong_order_can_be_turned_round(tmp_path):
    path, test = tmp_path / "j", (10).__lt__
    first = cs.Search(cs.Bisection(50), check_ends=True, journal=path).run(test)
    result = cs.Search(cs.Bisection(50), find="first_pass", journal=path).run(test)
    assert (result.status, result.first_pass, result.probes[: len(first.probes)]) == (
        "found",
        11,
        first.probes,
    )


@once
def test_find_is_not_lost_by_leaving_it_out(tmp_path):
    cs.Search(cs.Bisection(50), find="first_pass", journal=tmp_path / "j").tell(20, False)
    with pytest.raises(ValueError, match="find='first_pass'"):
        cs.Search(cs.Bisection(50), journal=tmp_path / "j")


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_fix_is_the_mirror_image(objective):
    cost, other, weights = (prices("digits", 12, seed) for seed in range(3))
    for secret in range(1, 14):
        fix = cs.Search(
            cs.Bisection(12, cost, fail_cost=other, weights=weights), objective, find="first_pass"
        )
        result = fix.run(secret.__le__)
        mirror = cs.Search(cs.Bisection(12, other, fail_cost=cost, weights=weights), objective).run(
            secret.__gt__
        )
        assert (guesses(result), result.spent, result.suspects) == (
            guesses(mirror),
            mirror.spent,
            mirror.suspects,
        )
        assert (result.last_fail, result.first_pass) == (mirror.last_pass, mirror.first_fail)
        assert (result.last_pass, result.first_fail) == (None, None)
        assert result.status == {1: "all_pass", 13: "all_fail"}.get(secret, "found")
    with pytest.raises(ValueError, match="bad, 5, must come before good, 2; candidates fail first"):
        cs.Search(cs.Bisection(9), good=2, bad=5, find="first_pass")


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("family", ["up", "cached", "tiers", "V"])
@pytest.mark.parametrize("most_walked", [10**6, 30])
def test_no_plan_is_worse_than_binary_search(objective, family, most_walked, monkeypatch, backend):
    monkeypatch.setattr(Objective, "solve_quickly", lambda *_: None)  # as if there were too many to solve
    monkeypatch.setitem(trees._MOST_WALKED, backend, most_walked)
    problem, figure = cs.Bisection(45, prices(family, 45)), f"{objective}_cost"
    spent = [cs.Search(problem, objective).run(secret.__gt__).spent for secret in range(1, 47)]
    real = max(spent) if objective == "worst" else sum(spent) / 46
    assert real <= getattr(cs.midpoint(problem), figure) * (1 + 1e-12)
    forecast = cs.Search(problem, objective).forecast()
    if forecast.plan:
        assert real <= getattr(forecast.plan, figure) * (1 + 1e-12)
        assert getattr(forecast.plan, figure) <= getattr(forecast.binary_search, figure)


@pytest.mark.compiled
def test_the_forecast_for_a_long_ramp():
    forecast = cs.Search(cs.Bisection(30_000, range(1, 30_001)), "worst").forecast()
    assert forecast.plan.worst_cost <= forecast.binary_search.worst_cost == 420007


def test_a_forecast_is_of_what_is_left():
    problem = cs.Bisection(30, prices("random", 30))
    search = cs.Search(problem)
    search.tell(first := search.next(), False)
    rest = cs.solve(cs.Bisection(first - 1, prices("random", 30)[: first - 1]), "expected")
    assert search.forecast().plan == cs.Figures(rest.expected_cost, rest.worst_cost, rest.max_probes)
    assert search.forecast().untried == first - 1


@once
def test_a_block_beside_the_culprit_is_halved_from_its_edges():
    result = cs.Search(cs.Bisection(1000), "worst").run(lambda k: SKIP if 300 <= k <= 700 else k < 299)
    assert (result.first_fail, len(result.probes) <= 20) == (299, True)


@once
def test_it_says_when_only_a_block_is_left():
    search, seen = cs.Search(cs.Bisection(200)), []
    result = search.run(
        lambda k: seen.append((search.plan, search.forecast().untried)) or (SKIP if 50 <= k < 150 else k < 50)
    )
    grinding = [untried for plan, untried in seen if plan == "grinding"]
    assert (result.status, result.suspects) == ("ambiguous", tuple(range(50, 151)))
    assert grinding == list(range(len(grinding), 0, -1))
    assert len(grinding) > 80


@once
def test_prices_count_among_skips():
    rng, paid = random.Random(0), {True: 0, False: 0}
    for _ in range(10):
        broken, cached = (set(rng.sample(range(300), count)) for count in (120, 40))
        secret, real = rng.randrange(300), lambda k, cached=cached: 1 if k in cached else 40
        for is_told in paid:
            search = cs.Search(cs.Bisection(range(300), real if is_told else 1), "worst")
            for k in sorted(broken)[58:62]:
                search.tell(k, SKIP)
            result = search.run(lambda k, b=broken, s=secret: SKIP if k in b else k < s)
            paid[is_told] += sum(map(real, guesses(result)[4:]))
    assert paid[True] < 0.8 * paid[False]


@once
def test_paid_is_at_the_prices_of_the_moment(tmp_path):
    built = set()
    search = cs.Search(cs.Bisection(15, 40), journal=tmp_path / "j")

    def test(candidate):
        built.update((candidate, candidate + 1))
        search.reprice(lambda k: 1 if k in built else 40)
        return candidate < 10

    result = search.run(test)
    assert guesses(result) == [8, 9, 10]
    assert (result.paid, result.spent) == (42, 3)
    assert all(0 < seconds < 60 for seconds in result.durations)
    reopened = cs.Search.open(tmp_path / "j")
    assert (reopened.result.paid, reopened.result.durations) == (result.paid, result.durations)
    assert reopened.problem == search.problem


@once
def test_a_live_function_is_asked_again_only_on_reprice():
    now = {"price": 5}
    search = cs.Search(cs.Sizes(1, 7, cost=(cost := lambda _: now["price"])))
    search.tell(4, True)
    now["price"] = 2
    assert search.result.spent == 5
    search.reprice(cost)
    assert (search.result.spent, search.result.paid, search.result.durations) == (2, 5, (None,))


@once
def test_a_budget_allows_for_the_dearer_verdict(tmp_path):
    problem, path = cs.Bisection(100, 10, fail_cost=25), tmp_path / "j"
    result = cs.Search(problem, budget=44, journal=path).run(lambda _: True)
    assert (result.status, result.paid) == ("searching", 20)
    assert cs.Search.open(path).ask() == ()
    assert cs.Search(problem, budget=45, journal=path).run(lambda _: True).paid == 30
    assert cs.Search(problem, journal=path).run(lambda _: True).status == "all_pass"


@once
def test_widening_keeps_every_verdict(tmp_path):
    path, test = tmp_path / "j", "c".__gt__
    narrow = cs.Search(cs.Bisection(list("egik")), journal=path).run(test)
    wide = cs.Search(cs.Bisection(list("abcdefghijk")), journal=path).run(test)
    assert (narrow.status, wide.first_fail, wide.probes[: len(narrow.probes)]) == (
        "all_fail",
        "c",
        narrow.probes,
    )
    assert cs.Search.open(path).result == wide


@once
def test_a_result_has_a_short_repr():
    assert len(repr(cs.Search(cs.Bisection(100_000)).result)) < 100


@once
def test_a_search_can_be_copied():
    search = cs.Search(cs.Bisection(15))
    search.tell(search.next(), True)
    for other in (copy.deepcopy(search), pickle.loads(pickle.dumps(search))):
        assert other.run(lambda k: k < 11).first_fail == 11
    assert len(search.result.probes) == 1


@once
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"find": "first-pass"}, ValueError, "find must be one of"),
        ({"check_ends": 1}, TypeError, "check_ends must be True or False"),
        ({"untestable": [6]}, ValueError, "each of untestable must be one of the candidates"),
        ({"untestable": "12"}, TypeError, "untestable must be a collection"),
        ({"untestable": range(10**17)}, cs.TooLargeError, "at most 10,000,000"),
        ({"budget": -1}, ValueError, "budget must be"),
        ({"flaky": 0.9}, TypeError, "flaky must be a Flaky"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        cs.Search(cs.Bisection(5), **options)


@once
@pytest.mark.parametrize("options", [{}, {"flaky": cs.Flaky(repeat_cost=0.5), "budget": 10**500}])
def test_prices_past_a_float_go_with_weights_and_with_fractions(tmp_path, options):
    problem = cs.Bisection(8, 10**400, weights=range(8))
    search = cs.Search(problem, "worst", journal=tmp_path / "j", **options)
    result = search.run(lambda k: k < 7)
    assert result.first_fail == 7
    search.reprice(2.5)
    search.tell(6, True)
    assert cs.Search.open(tmp_path / "j").result.paid == result.paid + (0 if options else 2)
