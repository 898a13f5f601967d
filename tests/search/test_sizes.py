"""Searching sizes that are never listed."""

import pickle
import random
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import needs_threads

import costsearch as cs
from costsearch import SKIP

once = pytest.mark.once


def assert_never_oversized(result, step=1):
    largest = None
    for probe in result.probes:
        assert largest is None or probe.guess <= max(2 * largest, largest + step)
        if probe.reply == "fail":
            return
        largest = max(probe.guess, largest or 0) if probe.reply == "pass" else largest


@once
@settings(max_examples=60)
@given(
    st.sampled_from([0, 1, 5, 1000]),
    st.sampled_from([1, 3, 32]),
    st.sampled_from([0, 1e-9, 0.01, 0.15, 1, 3]),
    st.sampled_from([{}, {"cost": int}, {"fail_cost": 30}, {"cost": lambda size: 1 + size % 7}]),
    st.integers(0, 40).flatmap(lambda bits: st.integers(0, 2**bits)),
    st.sampled_from([1, 1, 4]),
)
def test_an_open_end_is_found_without_an_oversized_probe(first, step, precision, prices, limit, count):  # noqa: PLR0913
    search = cs.Search(cs.Sizes(first, step=step, precision=precision, **prices))
    while asked := search.ask(count):
        for size in sorted(asked, reverse=True):
            search.tell(size, size <= limit)
    result = search.result
    assert_never_oversized(result, step)
    if limit < first:
        assert (result.status, [probe.guess for probe in result.probes]) == ("all_fail", [first])
        return
    low, high = result.last_pass, result.first_fail
    assert (result.status, low <= limit < high) == ("found", True)
    assert high - low == step or high <= min(low * (1 + precision), low * (1 + Fraction(str(precision))))
    assert result.suspects == range(low + step, high + 1, step)


@once
def test_at_one_price_an_open_end_doubles_all_the_way():
    result = cs.Search(cs.Sizes(1)).run(lambda _: True)
    assert [probe.guess for probe in result.probes] == [*(2**power for power in range(60)), 10**18]
    assert (result.status, result.last_pass) == ("all_pass", 10**18)


@once
@pytest.mark.parametrize("objective", ["expected", "worst"])
@pytest.mark.parametrize(
    ("good", "bad", "precision"), [(50, 700, 1), (3, 90, 0.25), (10, 64, 0.1), (1, 40, 0.5)]
)
def test_a_precision_takes_the_fewest_probes(good, bad, precision, objective):
    @cache
    def fewest(low, high):
        if high - low == 1 or high <= low * (1 + Fraction(str(precision))):
            return 0
        # Each side needs more probes the wider it is, so the best split is where they cross.
        lo, hi = low + 1, high - 1
        while lo < hi:
            middle = (lo + hi) // 2
            lo, hi = (middle + 1, hi) if fewest(low, middle) < fewest(middle, high) else (lo, middle)
        return 1 + min(max(fewest(low, k), fewest(k, high)) for k in {max(lo - 1, low + 1), lo})

    def search():
        return cs.Search(cs.Sizes(1, precision=precision), objective, good=good, bad=bad)

    assert search().exact
    assert max(len(search().run(limit.__ge__).probes) for limit in range(good, bad)) == fewest(good, bad)


@pytest.mark.parametrize("objective", ["expected", "worst"])
@pytest.mark.parametrize("cost", [1, lambda _: 1], ids=["number", "function"])
def test_one_price_takes_no_more_than_binary_search_and_two(cost, objective):
    rng = random.Random(objective)
    for last in (4097, 2**30 - 1, 10**18):
        limit = rng.choice([0, last, rng.randrange(last)])
        result = cs.Search(cs.Sizes(1, last, cost=cost), objective).run(limit.__ge__)
        assert (result.last_pass or 0, len(result.probes) <= last.bit_length() + 2) == (limit, True)


@once
def test_prices_steer_every_stage():
    def fails(last, **prices):
        result = cs.Search(cs.Sizes(1, last, **prices)).run(lambda size: size < 123_456_789)
        assert result.first_fail == 123_456_789
        return sum(probe.reply == "fail" for probe in result.probes)

    for last in (None, 10**12):
        assert 2 * fails(last, fail_cost=100) < fails(last)
    careful = cs.Search(cs.Sizes(1, fail_cost=1000), good=1000)
    assert 1000 < careful.next() < cs.Search(cs.Sizes(1), good=1000).next() == 2000


@once
@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=needs_threads)])
@pytest.mark.parametrize("cost", [0.5, 10**400], ids=["fraction", "huge"])
def test_prices_past_a_float(cost, jobs):
    search = cs.Search(cs.Sizes(1, cost=cost, fail_cost=10**400), "worst")
    assert search.run(lambda size: size < 9, jobs=jobs).first_fail == 9


def test_a_short_range_is_planned_as_a_bisection_is():
    prices = {"cost": lambda size: size, "fail_cost": lambda size: size + 5000}
    ours, listed = cs.Sizes(32, 4096, 32, **prices), cs.Bisection(range(32, 4097, 32), **prices)
    assert cs.Search(ours).forecast() == cs.Search(listed).forecast()
    assert cs.Search(ours).run((1500).__ge__).probes == cs.Search(listed).run((1500).__ge__).probes


@pytest.mark.parametrize(
    ("sizes", "is_exact"),
    [
        (cs.Sizes(1, 300, cost=abs), True),
        (cs.Sizes(1, 10**18), True),
        (cs.Sizes(1, 10**6, precision=0.1, fail_cost=9), True),
        (cs.Sizes(1, 10**6, precision=0.1, cost=abs), False),
        (cs.Sizes(1, 10**6, cost=abs), False),
        (cs.Sizes(1), False),
    ],
)
def test_exact_is_true_only_of_an_optimal_plan(sizes, is_exact):
    assert cs.Search(sizes, "worst").exact == is_exact


@once
def test_a_function_is_not_asked_about_sizes_out_of_reach():
    asked = []
    cs.Search(cs.Sizes(1, cost=lambda size: asked.append(size) or size)).run((1000).__ge__)
    assert (max(asked), len(set(asked))) == (1024, len(asked))


@once
@pytest.mark.parametrize("precision", [0, 0.01])
def test_skipped_sizes(precision):
    def search(is_untestable):
        sizes = cs.Sizes(3, precision=precision)
        return cs.Search(sizes).run(lambda size: SKIP if is_untestable(size) else size <= 10**6 + 1)

    result = search(lambda size: size % 4 == 0)
    assert (result.status, result.last_pass <= 10**6 + 1 < result.first_fail) == ("found", True)
    assert_never_oversized(result)
    stuck = search(lambda size: size > 10)
    assert (stuck.status, stuck.last_pass, max(probe.guess for probe in stuck.probes)) == (
        "ambiguous",
        10,
        20,
    )
    assert repr(stuck).startswith("<Result: ambiguous, last_pass=10, 999,999,999,999,999,990 suspects")


@once
def test_a_block_of_skips_is_tried_only_as_finely_as_the_precision_needs():
    search = cs.Search(cs.Sizes(1, precision=0.05))
    result = search.run(lambda size: SKIP if 10**9 < size < 1.2 * 10**9 else size <= 10**9)
    assert (result.status, len(result.probes) < 100) == ("ambiguous", True)
    assert 0.98 * 10**9 < result.last_pass < result.first_fail < 1.22 * 10**9


@once
def test_the_least_limit_that_works():
    result = cs.Search(cs.Sizes(64, step=64), find="first_pass").run(lambda limit: limit >= 5000)
    assert (result.last_fail, result.first_pass) == (4992, 5056)
    assert max(probe.guess for probe in result.probes) == 8192


@once
def test_a_range_is_widened_to_sizes(tmp_path):
    path, test = tmp_path / "j", (5000).__ge__
    narrow = cs.Search(cs.Bisection(100), journal=path).run(test)
    wide = cs.Search(cs.Sizes(1, cost=int), journal=path).run(test)
    assert (narrow.status, wide.first_fail) == ("all_pass", 5001)
    assert [probe.guess for probe in wide.probes[: len(narrow.probes) + 1]][-2:] == [100, 200]
    assert cs.Search.open(path).result == wide
    with pytest.raises(ValueError, match="2 is no longer one"):
        cs.Search(cs.Sizes(1, step=2), journal=path)


@once
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cs.Sizes(1.5), TypeError, "first must be an integer"),
        (lambda: cs.Sizes(-1), ValueError, "first must be at least 0"),
        (lambda: cs.Sizes(5, 4), ValueError, "last must be at least 5"),
        (lambda: cs.Sizes(1, 9, 0), ValueError, "step must be at least 1"),
        (lambda: cs.Sizes(1, 10**18 + 1), cs.TooLargeError, r"up to 10\*\*18"),
        (lambda: cs.Sizes(1, precision=-0.1), ValueError, "precision must be"),
        (lambda: cs.Sizes(1, cost=[1, 2]), TypeError, "a number or a function"),
        (lambda: cs.Search(cs.Sizes(1, cost=lambda _: -1)).next(), ValueError, "cost of candidate 1 must"),
        (lambda: cs.Search(cs.Sizes(2, step=2), good=3), ValueError, "good must be one of"),
        (lambda: cs.solve(cs.Sizes(1, 9)), TypeError, "use Search"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@once
def test_it_is_an_immutable_value():
    sizes = cs.Sizes(-(10**12), 10**12, 7, fail_cost=2.5)
    assert {pickle.loads(pickle.dumps(sizes))} == {sizes}
    assert cs.Search(sizes).run((-5).__ge__).last_pass == -8
    with pytest.raises(AttributeError):
        sizes.step = 2


@once
@pytest.mark.parametrize("flaky", [None, cs.Flaky()])
def test_a_probe_that_rested_on_a_verdict_that_is_undone_is_not_tried_again(flaky):
    search = cs.Search(cs.Sizes(1), flaky=flaky)
    search.tell(1, True)
    search.tell(1000, True)
    oversized = tuple(size for size in search.ask(4) if size > 2)
    search.undo()
    assert search.needless == oversized != ()
    assert search.next() <= 2
    assert_never_oversized(search.run(lambda size: size < 5))


@once
@pytest.mark.parametrize("wider", [cs.Sizes(1), cs.Sizes(2, 10**7, 2), cs.Bisection(range(20))])
def test_a_range_is_held_by_a_range_with_all_its_numbers(tmp_path, wider):
    cs.Search(cs.Sizes(4, 16, 4), journal=tmp_path / "j").tell(8, True)
    assert cs.Search(wider, journal=tmp_path / "j").result.last_pass == 8
    for other in (cs.Sizes(4, 12), cs.Sizes(5), cs.Sizes(4, step=12), cs.Bisection([4, 8, 16])):
        with pytest.raises(ValueError, match="candidates have changed"):
            cs.Search(other, journal=tmp_path / "j")
