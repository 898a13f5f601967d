"""Searching with a test that cannot be trusted. benchmarks/searches.py measures how often it is right."""

import math
import random
import shutil
from itertools import product

import pytest
from histories import branching, descendants, write

import costsearch as cs
from costsearch import SKIP
from costsearch._search.planners.flaky import assessment

pytestmark = pytest.mark.once
SURE = cs.Flaky(confidence=0.999)


def failing(before, after, is_after, seed=0):
    chance = random.Random(seed).random
    return lambda candidate: chance() >= (after if is_after(candidate) else before)


GRID = [0.0005, *(math.sin(k * math.pi / 42) ** 2 for k in range(1, 21)), 0.9995]


def shares_of(weights):
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


def prior_of_each_pair_of_rates():
    """As docs/methods/flaky.md states it."""
    clean = {rate: (1 - rate) ** 2 for rate in GRID if rate <= 0.76}
    clean[GRID[0]] *= 1.5
    priors = {}
    for low, prior in shares_of(clean).items():
        faulty = {high: 1 for high in GRID if high >= 0.045 and high * (1 - low) >= 1.8 * low * (1 - high)}
        faulty[GRID[-1]] = 2
        priors |= {(low, high): prior * share for high, share in shares_of(faulty).items()}
    return priors


@pytest.mark.parametrize("seed", range(5))
def test_the_belief_is_bayes_rule_over_every_culprit_and_pair_of_rates(seed):
    rng = random.Random(seed)
    n, find = 12, rng.choice(["first_fail", "first_pass"])
    weights = [rng.uniform(1, 5) for _ in range(n)]
    told = [(rng.randrange(n), rng.random() < 0.6) for _ in range(25)]
    search = cs.Search(cs.Bisection(range(n), weights=weights), find=find, flaky=cs.Flaky(0.9))
    for candidate, verdict in told:
        search.tell(candidate, verdict)

    def likelihood(rate_of):
        return math.prod(1 - rate_of(k) if passed else rate_of(k) for k, passed in told)

    floor = 1e-3 * sum(weights) / n
    share = {c: (weights[c] + floor) / sum(weight + floor for weight in weights[1:]) for c in range(1, n)}
    joint = dict.fromkeys(share, 0)
    for c in share:
        for (low, high), prior in prior_of_each_pair_of_rates().items():
            rates = (low, high) if find == "first_fail" else (high, low)
            joint[c] += 0.95 * share[c] * prior * likelihood(lambda k, c=c, r=rates: r[k >= c])
    weights_if_same = dict.fromkeys(GRID, 1) | {GRID[0]: 20, GRID[-1]: 10}
    same = 0.05 * sum(p * likelihood(lambda _, r=r: r) for r, p in shares_of(weights_if_same).items())
    wanted = {c: weight / (same + sum(joint.values())) for c, weight in joint.items()}
    assert dict(search.odds(n)) == pytest.approx(wanted)

    runs = [range(a, b + 1) for a in share for b in range(a, n)]
    enough = [run for run in runs if sum(map(joint.get, run)) >= 0.9 * sum(joint.values())]
    assert search.result.suspects in [tuple(run) for run in enough if len(run) == min(map(len, enough))]
    assert search.result.confidence == pytest.approx(max(wanted.values()))


@pytest.mark.parametrize(("before", "after"), [(0, 1), (0, 0.3), (0.13, 0.67), (0.55, 0.97)])
def test_it_finds_the_culprit_and_the_rates(before, after):
    for seed, secret in enumerate((2, 23, 40)):
        result = cs.Search(cs.Bisection(40), flaky=SURE).run(failing(before, after, secret.__le__, seed))
        assert (result.status, result.last_pass, result.first_fail) == ("found", secret - 1, secret)
        assert (result.suspects, result.confidence >= 0.999) == ((secret,), True)
        assert result.rates == pytest.approx((before, after), abs=0.25)


@pytest.mark.parametrize(("before", "after"), [(0.17, 0.64), (0, 0.5)])
def test_its_confidence_is_true(before, after):
    """Bayes' rule with the true rates gives each answer's chance of being wrong, so few searches tell."""
    n, count = 16, 40
    problem = cs.Bisection(n, random.Random(n).choices([1, 5, 40], k=n))
    risk = 0
    for seed in range(count):
        secret = random.Random(-seed).randint(2, n)
        result = cs.Search(problem, flaky=cs.Flaky()).run(failing(before, after, secret.__le__, seed))
        likelihoods = dict.fromkeys(range(2, n + 1), 1)
        for step, culprit in product(result.probes, likelihoods):
            rate = after if step.guess >= culprit else before
            likelihoods[culprit] *= rate if step.reply == "fail" else 1 - rate
        assert result.status == "found"
        risk += 1 - shares_of(likelihoods)[result.first_fail]
    assert risk / count <= 0.05


def test_it_wants_more_belief_once_good_code_has_failed():
    for seed in range(4):
        result = cs.Search(cs.Bisection(8), flaky=cs.Flaky()).run(failing(0.3, 0.7, (5).__le__, seed))
        assert result.confidence >= 0.97


def test_a_fix_for_a_flaky_test():
    result = cs.Search(cs.Bisection(40), find="first_pass", flaky=SURE).run(failing(0.4, 0, (17).__le__))
    assert (result.last_fail, result.first_pass, result.first_fail) == (16, 17, None)
    assert result.rates[0] > 0.2 > result.rates[1]


def test_it_reruns_what_is_built_when_that_is_cheaper():
    def builds(repeat_cost):
        searches = (
            cs.Search(cs.Bisection(100, 40), flaky=cs.Flaky(repeat_cost=repeat_cost)) for _ in range(4)
        )
        results = [search.run(failing(0, 0.4, (61).__le__, seed)) for seed, search in enumerate(searches)]
        count = sum(len({step.guess for step in result.probes}) for result in results)
        repeats = sum(len(result.probes) for result in results) - count
        assert sum(result.paid for result in results) == sum(result.spent for result in results)
        assert sum(result.paid for result in results) == 40 * count + (repeat_cost or 40) * repeats
        return count

    assert 1.5 * builds(1) < builds(None)


@pytest.mark.parametrize("ends", [{}, {"good": 1, "bad": 30}, {"find": "first_pass"}])
@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_no_change_ends_with_its_rate(rate, ends):
    result = cs.Search(cs.Bisection(30), flaky=cs.Flaky(), **ends).run(failing(rate, rate, bool))
    assert (result.status, result.confidence >= 0.95) == ("all_fail" if rate else "all_pass", True)
    assert result.rates == pytest.approx((rate, rate), abs=0.1)


def test_a_list_in_the_wrong_order_is_contradicted():
    result = cs.Search(cs.Bisection(30), flaky=cs.Flaky()).run(failing(0.9, 0, (9).__le__))
    assert (result.status, result.contradiction) == ("contradicted", (1, 30))


def test_a_test_that_fits_nothing_still_ends(monkeypatch):
    monkeypatch.setattr(assessment, "MOST_VERDICTS", 12)
    result = cs.Search(cs.Bisection(30), flaky=SURE).run(failing(0.3, 0.4, (9).__le__))
    assert (result.status, len(result.probes)) == ("ambiguous", 12)


@pytest.mark.parametrize(
    ("broken", "secret", "suspects"),
    [
        (range(10, 15), 12, range(10, 16)),
        (range(1, 4), 2, range(1, 5)),
        (range(1, 2), 1, range(1, 3)),
        (range(27, 31), 29, range(27, 31)),
        (range(1, 31), 9, range(1, 31)),
    ],
)
def test_skips_that_hide_the_answer(broken, secret, suspects):
    test = failing(0, 0.6, secret.__le__)
    result = cs.Search(cs.Bisection(30), flaky=cs.Flaky()).run(lambda k: SKIP if k in broken else test(k))
    assert (result.status, result.suspects) == ("ambiguous", tuple(suspects))
    assert sum(step.reply == "skip" for step in result.probes) == len(broken)


def test_weights_alone_name_no_culprit():
    problem = cs.Bisection(9, weights=[0, 0, 0, 1, 0, 0, 0, 0, 0], none_weight=0)
    assert cs.Search(problem, flaky=cs.Flaky(0.5)).run(lambda _: False).status == "all_fail"
    for secret in range(2, 10):
        assert cs.Search(problem, flaky=cs.Flaky(0.5)).run(secret.__gt__).first_fail == secret


@pytest.mark.parametrize("n", [1, 2])
def test_the_shortest_lines(n):
    for secret, status in ((1, "all_fail"), (n, "found" if n > 1 else "all_fail"), (n + 1, "all_pass")):
        assert cs.Search(cs.Bisection(n), flaky=cs.Flaky()).run(secret.__gt__).status == status


@pytest.mark.parametrize(
    "sizes", [cs.Sizes(1), cs.Sizes(8, 10**9, 8), cs.Sizes(1, precision=0.05, cost=int)], ids=repr
)
def test_sizes(sizes):
    result = cs.Search(sizes, flaky=SURE).run(failing(0.02, 0.8, (5000).__lt__))
    assert (result.status, result.last_pass <= 5000 < result.first_fail) == ("found", True)
    assert result.first_fail <= max(result.last_pass * (1 + sizes.precision), result.last_pass + sizes.step)
    largest = 1
    for step in result.probes if sizes.last is None else ():
        assert step.guess <= 2 * largest
        largest = max(largest, step.guess * (step.reply == "pass"))


def test_the_fails_past_a_change_do_not_hold_an_open_end_far_below_it():
    """Counted together with the passes before it, they look like a stark change at a much smaller size."""
    result = cs.Search(cs.Sizes(1), flaky=SURE, budget=150).run(failing(0.02, 0.8, (5000).__lt__))
    assert (result.status, result.first_fail) == ("found", 5001)


def test_an_open_end_is_followed_all_the_way():
    assert cs.Search(cs.Sizes(1, precision=1), flaky=SURE).run((10**15).__ge__).last_pass > 10**15 / 2
    result = cs.Search(cs.Sizes(10**15), flaky=cs.Flaky()).run(lambda _: True)
    assert (result.status, result.last_pass) == ("all_pass", 10**18)
    assert cs.Search(cs.Sizes(1), flaky=cs.Flaky()).run(lambda _: False).status == "all_fail"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_every_commit_of_a_history(tmp_path):
    parents = branching(random.Random(1), 24, merge_share=0.5)
    hashes = write(tmp_path, parents)
    commits = cs.Commits(hashes[0], "trunk", repo=tmp_path)
    for culprit in range(1, len(parents)):
        test = failing(0.02, 0.7, descendants(parents, hashes, culprit).__contains__, culprit)
        result = cs.Search(commits, flaky=SURE).run(test)
        assert (result.status, result.suspects) == ("found", (hashes[culprit],))
    assert cs.Search(commits, flaky=cs.Flaky()).run(lambda _: False).status == "all_fail"


def test_several_at_once_build_each_candidate_once():
    search, test = cs.Search(cs.Bisection(60, 40), flaky=cs.Flaky(0.999, 1)), failing(0, 0.4, (21).__le__)
    rounds = 0
    while asked := search.ask(4):
        rounds += 1
        for candidate in asked:
            search.tell(candidate, test(candidate))
    result = search.result
    built = len({step.guess for step in result.probes})
    assert (result.first_fail, result.paid) == (21, 39 * built + len(result.probes))
    assert len(result.probes) > 3 * rounds


def test_a_resumed_search_stays_flaky(tmp_path):
    search = cs.Search(cs.Bisection(9), flaky=cs.Flaky(), journal=tmp_path / "j")
    search.tell(4, True)
    search.tell(5, False)
    assert cs.Search(cs.Bisection(9), journal=tmp_path / "j").result == search.result
    assert search.result.status == "searching"


@pytest.mark.parametrize(
    "options", [{"confidence": 1}, {"confidence": 95}, {"confidence": 0.4}, {"repeat_cost": -1}]
)
def test_bad_arguments(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        cs.Flaky(**options)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("find", ["first_fail", "first_pass"])
@pytest.mark.parametrize("rate", [1, 0.5])
def test_a_branch_is_not_blamed_for_what_its_fork_does(tmp_path, find, rate):
    hashes = write(tmp_path, [[], [0], [1], [2], [0], [4], [5], [3, 6], [7]])
    commits = cs.Commits(hashes[1], hashes[-1], repo=tmp_path)
    rates = (0, rate) if find == "first_fail" else (rate, 0)

    def run(late):
        return cs.Search(commits, find=find, flaky=SURE).run(failing(*rates, late.__contains__))

    result = run({hashes[0], *hashes[4:]})
    assert (result.status, result.contradiction) == ("contradicted", (hashes[0], hashes[0]))
    result = run(hashes[4:])
    assert (result.status, result.suspects, result.stated) == ("found", (hashes[4],), ())
