"""An answer's bounds are run again, and a search recovers from the verdicts that then prove wrong."""

import random
import threading
from statistics import fmean

import pytest
from builds import total_seconds
from support import needs_processes

import costsearch as cs

pytestmark = pytest.mark.once


def tried(result):
    return [step.guess for step in result.probes]


def lying_once(culprit, lie_at):
    """A test whose run number `lie_at` gives the wrong verdict."""
    runs = []

    def test(k):
        runs.append(k)
        return (k < culprit) != (len(runs) == lie_at)

    return test


@pytest.mark.parametrize("culprit", range(2, 33))
def test_a_reliable_test_takes_two_more_runs_and_one_more_build(culprit):
    plain = cs.Search(range(1, 33)).run(lambda k: k < culprit)
    result = cs.Search(range(1, 33)).run(lambda k: k < culprit, confirm=True)
    assert (plain.confirmed, plain.why_unconfirmed) == (False, "its bounds were not run again")
    assert (result.confirmed, result.why_unconfirmed, result.first_fail) == (True, None, culprit)
    *before, first, second = tried(result)
    assert (before, {first, second}, first) == (tried(plain), {culprit - 1, culprit}, before[-1])


@pytest.mark.parametrize("lie_at", range(1, 8))
@pytest.mark.parametrize("find", ["first_fail", "first_pass"])
def test_one_wrong_verdict_anywhere_changes_no_answer(lie_at, find, caplog):
    test = lying_once(13, lie_at)
    search = cs.Search(range(1, 32), find=find, check_ends=True)
    result = search.run(lambda k: test(k) == (find == "first_fail"), confirm=True)
    assert (result.status, getattr(result, find), result.confirmed) == ("found", 13, True)
    assert (search.settings["flaky"], result.set_aside) == (cs.Flaky(), 0)
    assert "taken to be flaky" in caplog.text


def test_it_survives_an_interruption_at_any_run(tmp_path):
    whole = cs.Search(range(1, 32)).run(lying_once(13, 2), confirm=True)
    for cut in range(len(whole.probes)):
        journal, test, runs = tmp_path / str(cut), lying_once(13, 2), iter(range(cut))

        def until_cut(k, runs=runs, test=test):
            if next(runs, None) is None:
                raise KeyboardInterrupt
            return test(k)

        with pytest.raises(KeyboardInterrupt):
            cs.Search(range(1, 32), journal=journal).run(until_cut, confirm=True)
        assert not cs.Search.open(journal).result.confirmed
        resumed = cs.Search(range(1, 32), journal=journal).run(test, confirm=True)
        assert (resumed, resumed.confirmed) == (whole, True)


@needs_processes
def test_verdicts_that_workers_spoiled_are_set_aside(tmp_path, caplog):
    together, runs = threading.Barrier(3), []

    def test(k):
        runs.append(k)
        if len(runs) > 3:
            return k < 42
        together.wait(timeout=30)
        return False  # as when a port is taken

    result = cs.Search(range(1, 101), journal=tmp_path / "j").run(test, jobs=3, confirm=True)
    assert (result.first_fail, result.confirmed, result.confidence) == (42, True, None)
    assert result.paid == len(result.probes) + result.set_aside > len(result.probes)
    assert all((step.reply == "pass") == (step.guess < 42) for step in result.probes)
    assert "one worker" in caplog.text
    reopened = cs.Search.open(tmp_path / "j").result
    assert (reopened, reopened.set_aside, reopened.confirmed) == (result, result.set_aside, True)


def test_a_stated_end_is_tested_unless_that_is_turned_off():
    def run(test, **options):
        return cs.Search(range(1, 9), good=1, bad=8, **options).run(test, confirm=True)

    assert run(lambda k: False).status == "contradicted"
    assert run(lambda k: k == 1).confirmed
    assert run(lambda k: cs.SKIP if k == 1 else False).suspects == (1, 2)
    unchecked = run(lambda k: False, check_ends=False)
    assert (unchecked.status, unchecked.confirmed, 1 in tried(unchecked)) == ("found", False, False)


def test_a_steady_contradiction_is_not_taken_for_a_flaky_test():
    search = cs.Search(range(1, 8), check_ends=True)
    result = search.run(lambda k: k == 7, confirm=True)
    assert (result.status, result.contradiction, search.settings["flaky"]) == ("contradicted", (1, 7), None)


@pytest.mark.parametrize("everywhere", [0, 99], ids=["fails", "passes"])
@pytest.mark.parametrize("ends", [{}, {"good": 1, "bad": 31}])
def test_one_stray_verdict_and_no_change_soon_end_as_a_contradiction(everywhere, ends, tmp_path):
    search = cs.Search(range(1, 32), journal=tmp_path / "j", **ends)
    result = search.run(lying_once(everywhere, 1), confirm=True)
    stray = result.probes[0].guess
    assert (result.status, result.contradiction) == ("contradicted", (stray, stray))
    assert len(result.probes) < 100
    assert cs.Search.open(tmp_path / "j").run(pytest.fail, confirm=True) == result


def test_a_search_that_a_rerun_made_flaky_has_a_limit_on_its_runs(monkeypatch):
    monkeypatch.setattr("costsearch._search.planners.flaky.stopping._RUNS_TO_GIVE_UP", 10)
    result = cs.Search(range(1, 32)).run(lying_once(99, 1), confirm=True)
    assert (result.status, len(result.probes)) == ("contradicted", 10)
    asked_for = cs.Search(range(1, 32), flaky=True, budget=20).run(lying_once(99, 1), confirm=True)
    assert (asked_for.status, len(asked_for.probes)) == ("searching", 20)


def test_it_keeps_to_the_budget():
    result = cs.Search(range(1, 8), budget=4).run(lambda k: k < 3, confirm=True)
    assert (result.status, result.paid, result.confirmed) == ("found", 4, False)
    assert "budget" in result.why_unconfirmed


@pytest.mark.parametrize("cap", [1, 2, 3])
def test_it_keeps_to_a_cap(cap):
    for culprit in range(2, 21):
        problem = cs.Bisection(20, max_fails=cap)
        spent = [step.reply for step in cs.Search(problem).run(culprit.__gt__).probes].count("fail")
        result = cs.Search(problem).run(culprit.__gt__, confirm=True)
        assert [step.reply for step in result.probes].count("fail") == min(cap, spent + 1)
        assert (result.first_fail, result.confirmed) == (culprit, spent < cap)


def test_a_rerun_that_is_skipped_confirms_nothing():
    seen = []
    result = cs.Search(range(1, 8)).run(
        lambda k: cs.SKIP if k in seen else seen.append(k) or k < 3, confirm=True
    )
    assert (result.first_fail, result.why_unconfirmed) == (3, "a bound could not be tested")


@pytest.mark.parametrize(("before", "after"), [(0.05, 1), (0.02, 0.98)])
def test_spurious_verdicts_seldom_lead_to_a_wrong_answer(before, after):
    rng, wrong, runs = random.Random(0), 0, []
    for _ in range(100):
        culprit = rng.randint(2, 1000)
        search = cs.Search(range(1, 1001), good=1, bad=1000)
        result = search.run(lambda k, c=culprit: rng.random() >= (after if k >= c else before), confirm=True)
        wrong += result.first_fail != culprit
        runs.append(len(result.probes))
    assert wrong <= 3  # without the reruns, about 20
    assert fmean(runs) <= 20


def test_a_list_and_true_stand_for_the_defaults():
    assert cs.Search(["a", "b"]).problem == cs.Bisection(["a", "b"])
    assert cs.Search(range(3), flaky=True).settings["flaky"] == cs.Flaky()
    assert cs.Search(range(3), metric=True, flaky=False).settings["metric"] == cs.Metric()


def test_measured_times_plan_nearly_as_well_as_stated_ones(tmp_path):
    def mean(make, **options):
        seeds = map(random.Random, range(12))
        return fmean(total_seconds(rng, tmp_path, make, True, count=300, **options) for rng in seeds)

    measuring = mean(lambda: cs.Search(range(1, 301), cheap=tmp_path))
    assert measuring <= 1.1 * mean(lambda: cs.Search(cs.Bisection(300, 40), cheap={tmp_path: 1}))
    assert measuring <= 0.6 * mean(lambda: cs.Search(range(1, 301)), confirm=False)


def test_a_cache_lowers_prices_and_a_journal_keeps_the_full_ones(tmp_path):
    cache, journal = tmp_path / "cache", tmp_path / "j"
    cache.mkdir()
    (cache / "b").touch()
    cs.Search(cs.Bisection(list("abcde"), 40, fail_cost=50), cheap={cache: 1}, journal=journal).save()
    search = cs.Search.open(journal)
    assert search.problem == cs.Bisection(list("abcde"), [40, 1, 40, 40, 40], fail_cost=50)
    (cache / "b").rename(cache / "d")
    search.ask()
    assert search.problem == cs.Bisection(list("abcde"), [40, 40, 40, 1, 40], fail_cost=50)
    search.reprice(7)
    assert cs.Search.open(journal).settings["cheap"] is None
    with pytest.raises(ValueError, match="give each directory one too"):
        cs.Search(cs.Bisection(5, 40), cheap=cache)
