import copy
import dataclasses
import pickle
import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import costsearch as cs
from costsearch import SKIP
from costsearch._search.spaces import stage
from costsearch._solvers import expected

OBJECTIVES = ("expected", "worst")
quick = settings(derandomize=True, deadline=None, max_examples=120)


@st.composite
def priced(draw):
    """Costs, fail costs, and a weight for each outcome, of which the last is "none fails"."""
    n = draw(st.integers(1, 10))
    prices = st.lists(st.integers(0, 30), min_size=n, max_size=n)
    weights = st.lists(st.integers(0, 4), min_size=n + 1, max_size=n + 1).filter(any)
    return draw(prices), draw(prices), draw(weights)


def bisection(cost, fail_cost, weights):
    return cs.Bisection(
        range(len(cost)), cost, fail_cost=fail_cost, weights=weights[:-1], none_weight=weights[-1]
    )


def cost_by_first_guess(numbers, objective, lo, hi, skipped):
    """By brute force: the least cost of outcomes lo..hi after each first guess."""
    cost, fail_cost, weights = numbers
    if not any(weights[lo : hi + 1]):
        weights = [1] * len(weights)

    @cache
    def options(lo, hi):
        found = {}
        for k in set(range(lo, hi)) - skipped:
            below, above = (min(options(*side).values(), default=0) for side in ((lo, k), (k + 1, hi)))
            if objective == "worst":
                found[k] = max(fail_cost[k] + below, cost[k] + above)
            else:
                paid = fail_cost[k] * sum(weights[lo : k + 1]) + cost[k] * sum(weights[k + 1 : hi + 1])
                found[k] = paid + below + above
        return found

    return options(lo, hi)


@quick
@given(priced(), st.sampled_from(OBJECTIVES), st.data())
def test_any_mix_of_skips_undos_and_own_picks(numbers, objective, data):
    cost, fail_cost, _ = numbers
    n = len(cost)
    secret = data.draw(st.integers(0, n))
    search, told = cs.Search(bisection(*numbers), objective), []
    actions = st.sampled_from(["follow", "follow", "skip", "pick", "skip a pick", "undo"])
    for action in data.draw(st.lists(actions, max_size=12)):
        candidate = data.draw(st.integers(0, n - 1)) if "pick" in action else search.next()
        if action == "undo" and told:
            search.undo()
            told.pop()
        elif candidate is not None:
            reply = "skip" if "skip" in action else "pass" if candidate < secret else "fail"
            search.tell(candidate, SKIP if reply == "skip" else reply == "pass")
            told.append(cs.Step(candidate, reply, (fail_cost if reply == "fail" else cost)[candidate]))

        lo = max((step.guess + 1 for step in told if step.reply == "pass"), default=0)
        hi = min((step.guess for step in told if step.reply == "fail"), default=n)
        skipped = {step.guess for step in told if lo <= step.guess < hi}
        result, options = search.result, cost_by_first_guess(numbers, objective, lo, hi, skipped)
        assert (result.last_pass, result.first_fail) == (lo - 1 if lo else None, hi if hi < n else None)
        assert result.suspects == tuple(range(lo, min(hi + 1, n)))
        assert (result.probes, result.spent) == (tuple(told), sum(step.paid for step in told))
        assert search.exact == (len(skipped) < 2)
        if not options:
            settled = {0: "all_fail", n: "all_pass"}.get(lo, "found")
            assert (search.next(), result.status) == (None, "ambiguous" if skipped else settled)
        elif search.exact:
            assert (options[search.next()], result.status) == (min(options.values()), "searching")
        else:
            distance = {k: min(abs(k - skip) for skip in skipped) for k in options}
            assert 2 * distance[search.next()] >= max(distance.values())


@quick
@given(st.integers(1, 60), st.sampled_from(OBJECTIVES), st.data())
def test_a_run_learns_all_that_skips_allow_and_repeats_nothing(n, objective, data):
    secret, broken = data.draw(st.integers(0, n)), data.draw(st.sets(st.integers(0, n - 1)))
    problem = cs.Bisection(range(n), lambda k: 0.5 + k % 7)
    result = cs.Search(problem, objective).run(lambda k: SKIP if k in broken else k < secret)
    testable = set(range(n)) - broken
    assert result.last_pass == max((k for k in testable if k < secret), default=None)
    assert result.first_fail == min((k for k in testable if k >= secret), default=None)
    assert len({step.guess for step in result.probes}) == len(result.probes)


@pytest.fixture
def planned_sizes(monkeypatch):
    """The size of each problem that gets planned."""
    sizes, narrowed = [], stage.Menu.model

    def counting(*arguments):
        model = narrowed(*arguments)
        sizes.append(model.n)
        return model

    monkeypatch.setattr(stage.Menu, "model", counting)
    return sizes


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_runs_cost_what_the_optimal_strategy_promises(objective):
    costs = random.Random(1).choices([1, 40], [1, 6], k=25)
    problem = cs.Bisection(25, costs, fail_cost=[cost + 3 for cost in costs])
    spent = [cs.Search(problem, objective).run(secret.__gt__).spent for secret in range(1, 27)]
    figure = max(spent) if objective == "worst" else sum(spent) / 26
    assert figure == pytest.approx(getattr(cs.solve(problem, objective), f"{objective}_cost"))


@pytest.mark.once
def test_it_plans_only_when_asked_and_follows_an_exact_plan(planned_sizes):
    search = cs.Search(cs.Bisection(100))
    search.tell(10, True)
    assert search.result.status == "searching"
    assert planned_sizes == []
    assert search.run(lambda k: k < 77).first_fail == 77
    assert planned_sizes == [90]


@pytest.mark.once
def test_skipping_everything_is_not_quadratic(planned_sizes):
    n = 3000
    search = cs.Search(cs.Bisection(n))
    search.tell(1, SKIP)
    search.tell(2, SKIP)
    result = search.run(lambda _: SKIP)
    assert (result.status, len(result.suspects), result.spent) == ("ambiguous", n, n)
    assert sum(planned_sizes) < 5 * n * n.bit_length()


def test_it_steers_round_a_block_of_cheap_untestable_candidates():
    block = range(100, 200)
    problem = cs.Bisection(300, lambda k: 1 if k in block else 3)
    result = cs.Search(problem).run(lambda k: SKIP if k in block else k < 260)
    assert (result.status, result.first_fail) == ("found", 260)
    assert 2 <= sum(step.reply == "skip" for step in result.probes) <= 4


def test_a_million_candidates_start_greedy_and_end_exact():
    search = cs.Search(cs.Bisection(10**6, range(10**12, 10**12 + 10**6)))
    assert not search.exact
    assert abs(search.next() - 500_000) <= 1
    search.tell(654_300, True)
    search.tell(654_400, False)
    assert search.exact
    assert search.run(lambda k: k < 654_321).first_fail == 654_321


def test_greedy_hands_over_to_the_exact_method_during_a_run(monkeypatch):
    monkeypatch.setitem(expected.QUICK_CANDIDATES, cs.backend(), 50)
    search, exactness = cs.Search(cs.Bisection(1000, range(10**9, 10**9 + 1000))), []
    result = search.run(lambda k: exactness.append(search.exact) or k < 321)
    assert result.first_fail == 321
    assert exactness == [False] * 5 + [True] * 5


def test_outcomes_of_no_weight_are_searched_as_if_equally_likely():
    problem = cs.Bisection(64, lambda k: 1, weights=[1] + [0] * 63, none_weight=0)
    for secret in (2, 40, 65):
        assert len(cs.Search(problem).run(secret.__gt__).probes) == 7


def test_huge_integer_costs_stay_exact():
    result = cs.Search(cs.Bisection(3, [10**400, 1, 10**400 + 1]), "worst").run(lambda k: k < 3)
    assert result.spent == 10**400 + 2


@pytest.mark.once
def test_stated_ends_are_free_and_marked_until_tested():
    search = cs.Search(cs.Bisection(list("abcdef")), good="b", bad="d")
    assert search.result == cs.Result("searching", "b", "d", ("b", "d"), ("c", "d"), (), 0)
    result = search.run(lambda _: True)
    assert result == cs.Result("found", "c", "d", ("d",), ("d",), (cs.Step("c", "pass", 1),), 1)
    search.tell("d", False)
    assert search.result.stated == ()


@pytest.mark.parametrize(
    ("candidate", "verdict", "message"),
    [
        (2, False, "2 cannot fail, because 3 was stated to be good"),
        (7, True, "7 cannot pass, because it failed"),
        (9, True, "9 cannot pass, because 7 failed"),
        (11, True, "candidate must be one of the candidates, not 11"),
        ([1], SKIP, "candidate must be one of the candidates"),
    ],
)
@pytest.mark.once
def test_a_refused_verdict_changes_nothing(candidate, verdict, message):
    search = cs.Search(cs.Bisection(10), good=3)
    search.tell(7, False)
    before = search.result, search.next()
    with pytest.raises(ValueError, match=message):
        search.tell(candidate, verdict)
    assert (search.result, search.next()) == before


@pytest.mark.once
def test_an_exception_leaves_its_probe_pending_until_it_is_settled():
    search = cs.Search(cs.Bisection(15))
    with pytest.raises(ZeroDivisionError):
        search.run(lambda _: 1 / 0, fails_on=KeyError)
    assert (search.pending, search.result.probes) == (8, ())
    search.tell(6, True)
    assert (search.pending, search.next()) == (8, 8)
    search.tell(9, True)
    assert search.pending is None
    assert search.next() > 9


@pytest.mark.parametrize("fails_on", [ArithmeticError, (KeyError, ZeroDivisionError), [ZeroDivisionError]])
@pytest.mark.once
def test_a_chosen_exception_is_a_fail(fails_on):
    result = cs.Search(cs.Bisection(9)).run(lambda k: k < 4 or 1 / 0, fails_on=fails_on)
    assert result.first_fail == 4


@pytest.mark.parametrize("answer", [None, 0, 1, "pass", [True]])
@pytest.mark.once
def test_only_a_bool_or_skip_is_a_verdict(answer):
    search = cs.Search(cs.Bisection(3))
    with pytest.raises(TypeError, match=r"result of test\(2\) must be True, False or SKIP"):
        search.run(lambda _: answer, fails_on=TypeError)
    with pytest.raises(TypeError, match="verdict must be True, False or SKIP"):
        search.tell(1, answer)
    assert search.result.probes == ()


@pytest.mark.once
def test_numpy_bools_are_verdicts():
    numpy = pytest.importorskip("numpy")
    assert cs.Search(cs.Bisection(9)).run(lambda k: numpy.int64(k) < 4).first_fail == 4


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cs.Search(cs.Game(5)), TypeError, "must be a Bisection"),
        (lambda: cs.Search(cs.Bisection(5), "mean"), ValueError, "objective must be one of"),
        (lambda: cs.Search(cs.Bisection(5), good=6), ValueError, "good must be one of the candidates"),
        (lambda: cs.Search(cs.Bisection(5), good=3, bad=3), ValueError, "must come before bad"),
        (lambda: cs.Search(cs.Bisection(5), journal=1), TypeError, "journal must be a path"),
        (lambda: cs.Search(cs.Bisection(10**7 + 1)), cs.TooLargeError, "at most 10,000,000"),
        (lambda: cs.Search(cs.Bisection(5)).undo(), ValueError, "no verdict to undo"),
        (lambda: cs.Search(cs.Bisection(5)).run(None), TypeError, "test must be a function"),
        (lambda: cs.Search(cs.Bisection(5)).run(bool, fails_on=KeyError()), TypeError, "fails_on must be"),
    ],
)
@pytest.mark.once
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.once
def test_skip_is_one_object_with_no_truth_value():
    assert pickle.loads(pickle.dumps(SKIP)) is copy.copy(SKIP) is copy.deepcopy(SKIP) is SKIP
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(SKIP)


@pytest.mark.once
def test_a_result_is_a_frozen_value():
    result = cs.Search(cs.Bisection(5)).run(lambda k: k < 3)
    assert {pickle.loads(pickle.dumps(result))} == {result}
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.status = "searching"
