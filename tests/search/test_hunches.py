"""What the user knows beforehand: several ends, weights, paths and a first size."""

import json
import random
from statistics import fmean

import pytest
from histories import branching, descendants, git_bisect, write

import costsearch as cs
from costsearch import SKIP


def line_of(count):
    return [[]] + [[index] for index in range(count)]


def tried(result):
    return [probe.guess for probe in result.probes]


def test_several_goods_all_hold(tmp_path):
    hashes = write(tmp_path, [[], [0], [1], [0], [3], [2, 4], [5], [6]])
    commits = cs.Commits(hashes[0], hashes[-1], repo=tmp_path)
    journal = tmp_path / "j"
    search = cs.Search(commits, good=[hashes[2], hashes[4]], journal=journal)
    search.save()
    assert search.result.suspects == cs.Search.open(journal).result.suspects == tuple(hashes[5:])


@pytest.fixture(scope="module")
def parser_history(tmp_path_factory):
    """Its repository and hashes, and git's probes for each culprit that changes the parser."""
    repo = tmp_path_factory.mktemp("parser")
    touching = sorted(random.Random(1).sample(range(1, 200), 12))
    hashes = write(repo, line_of(200), touched=dict.fromkeys(touching, "parser/a.c"))
    by_git = {k: git_bisect(repo, hashes[0], hashes[-1], set(hashes[k:]), ["parser"])[1] for k in touching}
    return repo, hashes, by_git


def test_paths_cost_little_more_than_git_and_miss_nothing(parser_history):
    repo, hashes, by_git = parser_history
    commits = cs.Commits(hashes[0], hashes[-1], repo=repo, paths=["parser"])
    extra = []
    for culprit, tested in by_git.items():
        result = cs.Search(commits).run(set(hashes[:culprit]).__contains__, confirm=False)
        assert result.first_fail == hashes[culprit]
        extra.append(len(result.probes) - len(tested))
    assert fmean(extra) <= 1.5
    for culprit in range(1, 201, 7):
        assert cs.Search(commits).run(set(hashes[:culprit]).__contains__).first_fail == hashes[culprit]


@pytest.mark.parametrize("flaky", [None, cs.Flaky(0.99)])
@pytest.mark.parametrize("seed", range(4))
def test_any_weights_still_lead_to_the_culprit(tmp_path, seed, flaky):
    rng = random.Random(seed)
    parents = branching(rng, 30)
    hashes = write(tmp_path, parents)
    weights = {commit: rng.choice([0, 0, 1, 50]) for commit in hashes}
    commits = cs.Commits(hashes[0], hashes[-1], repo=tmp_path, weights=weights)
    for culprit in rng.sample(range(1, len(hashes)), 4):
        late = descendants(parents, hashes, culprit)
        result = cs.Search(commits, flaky=flaky).run(lambda commit, late=late: commit not in late)
        assert (result.status, result.first_fail) == ("found", hashes[culprit])


def test_a_heavy_commit_is_tried_first_and_a_journal_keeps_the_hunch(tmp_path):
    hashes = write(tmp_path, line_of(64), touched={9: "a", 50: "a"})
    options = {"weights": lambda commit: 999 if commit == hashes[9] else 1, "paths": ["a"]}
    commits = cs.Commits(hashes[0], hashes[-1], repo=tmp_path, **options)
    journal = tmp_path / "j"
    result = cs.Search(commits, journal=journal).run(set(hashes[:9]).__contains__, confirm=False)
    assert sorted(tried(result)) == sorted(hashes[8:10])
    assert json.loads(journal.read_text().splitlines()[0])["version"] == 4
    assert cs.Search.open(journal).problem == commits
    assert cs.Search(cs.Commits(hashes[0], hashes[-1], repo=tmp_path), journal=journal).problem == commits


def test_bad_weights_and_paths_are_refused(tmp_path):
    hashes = write(tmp_path, line_of(3))
    for options, cause in [
        ({"weights": 0}, "must not all be zero"),
        ({"weights": {}}, "weights has no entry"),
        ({"weights": -1}, "weights"),
        ({"paths": [3]}, "paths must be git pathspecs"),
        ({"paths": [""]}, "empty"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            cs.Commits(hashes[0], hashes[-1], repo=tmp_path, **options)


def test_a_start_doubles_from_a_pass_and_halves_from_a_fail():
    assert tried(cs.Search(cs.Sizes(1, start=100)).run(lambda size: size < 700))[:4] == [100, 200, 400, 800]
    assert tried(cs.Search(cs.Sizes(1, start=100)).run(lambda size: size < 20))[:4] == [100, 50, 25, 12]
    assert tried(cs.Search(cs.Sizes(1, 64, start=64)).run(lambda size: True)) == [64]
    assert tried(cs.Search(cs.Sizes(1, 64, start=40)).run(lambda size: True)) == [40, 64]
    assert cs.Search(cs.Sizes(1, start=100), flaky=cs.Flaky()).next() == 100
    with pytest.raises(ValueError, match="start must be one of the sizes, not 9"):
        cs.Sizes(2, 20, 2, start=9)


@pytest.mark.parametrize("seed", range(60))
def test_any_start_leads_to_the_same_answer(tmp_path, seed):
    rng = random.Random(seed)
    last = rng.choice([None, 300])
    first = rng.choice([0, 1, 7] if last is None else [-50, 0, 7])
    step = rng.choice([1, 3])
    grid = range(first, 301, step)
    change = rng.choice(grid[1:])
    broken = set(rng.sample(grid, 10)) - {change, change - step}
    find = rng.choice(["first_fail", "first_pass"])

    def test(size):
        return SKIP if size in broken else (size < change) == (find == "first_fail")

    sizes = cs.Sizes(first, last, step, start=rng.choice(grid))
    result = cs.Search(sizes, find=find, journal=tmp_path / "j").run(test, jobs=rng.choice([1, 3]))
    assert (result.status, getattr(result, find)) == ("found", change)
    assert len(set(tried(result))) == len(result.probes)
    assert cs.Search.open(tmp_path / "j").problem == sizes


def test_a_likely_culprit_on_a_branch_is_tried_before_its_merge(tmp_path):
    hashes = write(tmp_path, [[], [0], [1], [2], [1], [4], [3, 5], [6]], touched={5: "src/parser"})
    search = cs.Search(cs.Commits(hashes[0], hashes[-1], repo=tmp_path, paths=["src"]))
    result = search.run(lambda commit: commit not in hashes[5:], confirm=False)
    assert [step.guess for step in result.probes] == [hashes[5], hashes[4]]
