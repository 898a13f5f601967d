"""What each release pickled still loads. Beside each object, a sample has what that release said of it."""

import pickle

import pytest
from support import SAMPLES, needs_processes, run_python

import costsearch as cs

FIRST_RELEASE = SAMPLES / "pickles-0.1.0.pickle"
SECOND_RELEASE = SAMPLES / "pickles-second-release.pickle"


@pytest.fixture(params=[FIRST_RELEASE, SECOND_RELEASE], ids=lambda path: path.stem)
def sample(request):
    return pickle.loads(request.param.read_bytes())


def test_problems(sample):
    assert sample["problems"] == [
        cs.Game(10),
        cs.Bisection(
            ["a1", "b2", "c3", "d4"], [8, 24, 12, 6], fail_cost=9.5, weights=[1, 2, 0, 4], none_weight=3
        ),
        cs.Game(4, [2**70, 1, 2**65, 3], pay_for_hit=True),
    ]


def test_strategies_of_every_chooser(sample):
    for plan, stored, worst_cost, expected_cost in sample["strategies"]:
        assert (plan.to_json(), plan.worst_cost, plan.expected_cost) == (stored, worst_cost, expected_cost)
    assert (sample["node"].guess, sample["node"].higher.guess) == (3, 5)
    assert sample["steps"] == [cs.Step(7, "higher", 7), cs.Step(9, "correct", 0)]


def test_tables(sample):
    for table, options in sample["tables"]:
        first, *_, last = table.problem.candidates
        assert table.options(first, last) == options
        assert table[first, last] == min(options)


def test_results(sample):
    for result, fields in sample["results"]:
        assert {name: getattr(result, name) for name in fields} == fields
        assert {result} == {cs.Result(**fields)}
        assert repr(result) == repr(cs.Result(**fields))
    assert sample["results"][1][0] == cs.Search(cs.Bisection(3)).run(lambda candidate: candidate < 2)


def test_names(sample):
    assert sample["constants"] == [
        cs.SKIP,
        cs.get_money_amount,
        cs.solve,
        cs.TooLargeError,
        cs.Result,
        cs.Search,
    ]


def test_what_the_second_release_added():
    sample = pickle.loads(SECOND_RELEASE.read_bytes())
    plan, first_guess, worst_cost = sample["huge"]
    assert (plan.first_guess, plan.worst_cost) == (first_guess, worst_cost)
    assert sample["flaky"] == cs.Flaky(0.99, 2)
    assert sample["forecast"] == cs.Search(cs.Bisection(3, cost=[1, 40, 1])).forecast()
    assert sample["sizes"] == [
        cs.Sizes(32, step=32, cost=int),
        cs.Sizes(1, 2000, precision=0.05, cost=3, fail_cost=7),
    ]
    for commits, candidates in sample["commits"]:
        assert commits.candidates == candidates
        assert cs.Search(commits).run(candidates[0].__eq__).first_fail in candidates[1:3]


@needs_processes
@pytest.mark.once
@pytest.mark.parametrize("path", [FIRST_RELEASE, SECOND_RELEASE], ids=lambda path: path.stem)
def test_a_sample_loads_before_anything_is_imported(path):
    done = run_python("-c", "import pickle, sys; pickle.load(open(sys.argv[1], 'rb'))", path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.once
def test_public_classes_pickle_under_the_package():
    things = [getattr(cs, name) for name in cs.__all__]
    assert {thing.__module__ for thing in things if isinstance(thing, type)} == {"costsearch"}
