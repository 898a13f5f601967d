"""Searching a git history."""

import pickle
import random
import shutil
import subprocess
from collections import Counter

import pytest
from histories import branching, descendants, git, git_bisect, write

import costsearch as cs
from costsearch import SKIP

pytestmark = [pytest.mark.once, pytest.mark.skipif(not shutil.which("git"), reason="needs git")]

#   0 - 1 - 2 ------- 7 - 8       4 is a nested branch, and 7 an octopus merge
#        \- 3 --- 5 -/ /
#        |   \- 4 -/  /
#        \------- 6 -/
NESTED = [[], [0], [1], [1], [3], [3, 4], [1], [2, 5, 6], [7]]


@pytest.fixture
def hashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, NESTED, tags={"old": 0})


def without(culprit, hashes, parents=NESTED):
    fails = descendants(parents, hashes, culprit)
    return lambda commit: commit not in fails


@pytest.mark.parametrize("seed", range(2))
def test_every_culprit_is_the_one_that_git_bisect_finds(tmp_path, seed):
    parents = branching(random.Random(seed), 18, merge_share=0.5)
    hashes = write(tmp_path, parents)
    commits, ours, theirs = cs.Commits(hashes[0], "trunk", repo=tmp_path), 0, 0
    assert sorted(commits.candidates) == sorted(hashes[1:])
    for culprit in range(1, len(parents)):
        fails = descendants(parents, hashes, culprit)
        result = cs.Search(commits).run(lambda commit, fails=fails: commit not in fails)
        answer, tested = git_bisect(tmp_path, hashes[0], "trunk", fails)
        assert (result.status, result.first_fail, result.stated) == ("found", answer, ())
        assert (answer, result.last_pass) == (hashes[culprit], hashes[parents[culprit][0]])
        assert result.confirmed
        ours, theirs = ours + len({step.guess for step in result.probes}), theirs + len(tested)
    assert ours <= theirs + len(parents)


def test_the_merges_that_a_culprit_came_through(hashes):
    commits = cs.Commits("old", "trunk")
    through = {
        index: [hashes.index(merge) for merge in commits.merges(hashes[index])] for index in range(1, 9)
    }
    assert through == {1: [], 2: [], 3: [7], 4: [5, 7], 5: [7], 6: [7], 7: [], 8: []}
    assert commits.parents(hashes[7]) == (hashes[2], hashes[5], hashes[6])
    assert commits.describe(hashes[4]) == f"{hashes[4][:7]} Change 4"


def test_a_merge_is_blamed_only_once_every_parent_has_passed(hashes):
    result = cs.Search(cs.Commits("old", "trunk")).run(without(7, hashes))
    passed = {step.guess for step in result.probes if step.reply == "pass"}
    assert (result.first_fail, passed >= {hashes[2], hashes[5], hashes[6]}) == (hashes[7], True)


def test_first_parent_stops_at_the_merge_and_can_be_widened(hashes):
    result = cs.Search(cs.Commits("old", "trunk", first_parent=True), journal="j").run(without(4, hashes))
    assert result.first_fail == hashes[7]
    wider = cs.Search(cs.Commits("old", "trunk"), journal="j").run(without(4, hashes))
    assert (wider.first_fail, wider.probes[: len(result.probes)]) == (hashes[4], result.probes)


@pytest.mark.parametrize(("verdict", "end"), [(False, 0), (True, 8)])
def test_a_broken_test_is_caught_at_an_end(hashes, verdict, end):
    result = cs.Search(cs.Commits("old", "trunk")).run(lambda _: verdict)
    assert (result.status, result.contradiction, result.first_fail) == (
        "contradicted",
        (hashes[end],) * 2,
        None,
    )
    trusting = cs.Search(cs.Commits("old", "trunk"), check_ends=False).run(lambda _: verdict)
    assert (trusting.status, trusting.stated) == ("found", (hashes[end],))


def test_a_fix_is_found(hashes):
    is_broken = without(4, hashes)
    result = cs.Search(cs.Commits("old", "trunk"), find="first_pass").run(
        lambda commit: not is_broken(commit)
    )
    assert (result.first_pass, result.last_fail, result.first_fail) == (hashes[4], hashes[3], None)


def test_the_merge_base_is_tested_first(hashes):
    commits = cs.Commits(hashes[2], hashes[5])
    assert (commits.ends, set(commits.candidates)) == ((hashes[2], hashes[1]), set(hashes[3:6]))
    result = cs.Search(commits, check_ends=False).run(without(4, hashes))
    assert (result.probes[0].guess, result.first_fail) == (hashes[1], hashes[4])
    fixed_on_the_side = cs.Search(commits).run(lambda commit: commit == hashes[2])
    assert (fixed_on_the_side.contradiction, len(fixed_on_the_side.probes)) == (
        (hashes[1], hashes[2]),
        2,
    )  # with its rerun


@pytest.mark.parametrize("olds", [[2], [2, 4], [3, 6], [5, 2, 6]])
def test_branches_that_fork_before_the_old_ends(hashes, olds):
    commits = cs.Commits([hashes[old] for old in olds], "trunk")
    assert set(commits.candidates) == set(git(".", "rev-list", "trunk", "--not", *commits.old).split())
    for commit in commits.candidates:
        result = cs.Search(commits).run(without(hashes.index(commit), hashes))
        assert (result.status, result.first_fail, result.stated) == ("found", commit, ())


def test_a_branch_that_fails_for_an_older_reason_is_not_blamed(tmp_path):
    # 1 mends a fault of 0. The branch 2..21 forks before it, and 23 merges that branch.
    parents = [[], [0], [0], *([k] for k in range(2, 21)), [1], [22, 21], [23]]
    hashes = write(tmp_path, parents)
    commits, unmended = cs.Commits(hashes[1], "trunk", repo=tmp_path), {hashes[0], *hashes[2:22]}
    for culprit, status in ((22, "found"), (24, "found"), (23, "contradicted")):
        fails = unmended | descendants(parents, hashes, culprit)
        result = cs.Search(commits).run(lambda commit, fails=fails: commit not in fails)
        assert (result.status, result.first_fail) == (status, hashes[culprit] if status == "found" else None)
    assert result.contradiction == (hashes[0], hashes[0])


def test_a_long_branch_is_searched_as_part_of_the_line(tmp_path):
    hashes = write(tmp_path, [[], *([k] for k in range(62)), [0], [63, 62]])
    assert cs.Search(cs.Commits(hashes[0], "trunk", repo=tmp_path)).next() in hashes[30:34]


def test_it_goes_round_a_merge_that_cannot_be_tested(hashes):
    test = without(4, hashes)
    result = cs.Search(cs.Commits("old", "trunk")).run(
        lambda c: SKIP if c in (hashes[7], hashes[5]) else test(c)
    )
    assert (result.status, result.first_fail) == ("found", hashes[4])
    hidden = cs.Search(cs.Commits("old", "trunk"), untestable=[hashes[4]]).run(test)
    assert (hidden.status, hidden.suspects) == ("ambiguous", (hashes[4], hashes[5]))


def test_prices_are_asked_once_and_only_for_commits_in_play(hashes):
    asked = Counter()
    commits = cs.Commits("old", "trunk", cost=lambda commit: asked.update([commit]) or 3)
    assert not asked
    assert cs.Search(commits).run(without(2, hashes)).first_fail == hashes[2]
    assert set(asked.values()) == {1}
    assert not asked.keys() & set(hashes[3:7])


def test_cached_commits_are_tried_first(tmp_path):
    hashes = write(tmp_path, [[], *([index] for index in range(40))])
    prices = dict.fromkeys(hashes[1:], 40) | {hashes[13]: 1}
    search = cs.Search(cs.Commits(hashes[0], "trunk", repo=tmp_path, cost=prices), journal=tmp_path / "j")
    assert (search.next(), search.exact) == (hashes[13], True)
    result = search.run(lambda commit: commit == hashes[0], confirm=False)
    assert result.probes[-1] == cs.Step(hashes[0], "pass", 40)  # an end with no entry gets the dearest price
    assert cs.Search.open(tmp_path / "j").result == result


def test_a_branch_that_moves_changes_nothing(hashes):
    cs.Search(cs.Commits("old", "trunk"), journal="j").tell(hashes[2], True)
    git(".", "update-ref", "refs/heads/trunk", hashes[5])
    for search in (cs.Search.open("j"), cs.Search(cs.Commits("old", "trunk"), journal="j")):
        assert search.problem.new == hashes[8]
        assert search.run(without(6, hashes)).first_fail == hashes[6]
    with pytest.raises(ValueError, match=r"candidates have changed.*is no longer one"):
        cs.Search(cs.Commits("old", hashes[5]), journal="j")


def test_a_function_is_given_again_to_open(hashes):
    cs.Search(cs.Commits("old", "trunk", cost=lambda _: 7), journal="j").ask()
    with pytest.raises(ValueError, match="cost of this search was a function"):
        cs.Search.open("j")
    search = cs.Search.open("j", cost=lambda _: 2)
    search.tell(search.pending, True)
    assert (search.result.paid, search.result.spent) == (7, 2)


def test_git_is_asked_a_few_times(tmp_path, monkeypatch):
    parents = branching(random.Random(0), 300)
    hashes, calls, run = write(tmp_path, parents), [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *given, **more: calls.append(given) or run(*given, **more))
    cs.Search(cs.Commits(hashes[0], "trunk", repo=tmp_path)).run(without(150, hashes, parents))
    assert len(calls) == 2


def test_it_is_an_immutable_value_that_solve_refuses(hashes):
    git(".", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "tag", "-am", "note", "v1", "old")
    commits = cs.Commits("v1", ":/Change 8", cost=dict.fromkeys(hashes, 2))
    assert {pickle.loads(pickle.dumps(commits))} == {commits}
    assert (commits.old, commits.new) == ((hashes[0],), hashes[8])
    with pytest.raises(AttributeError):
        commits.new = "old"
    with pytest.raises(TypeError, match="use Search"):
        cs.solve(commits)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nowhere", "trunk", "revision 'nowhere' is not a commit"),
        ("--output=made", "trunk", "revision '--output=made' is not a commit"),
        ("old", "--all", "revision '--all' is not a commit"),
        ("old^{tree}", "trunk", "is not a commit"),
        ("old..trunk", "trunk", "is not a commit"),
        ("old\ntrunk", "trunk", "is not a revision"),
        ("", "trunk", "is not a revision"),
        ([], "trunk", "at least one"),
        ("trunk", "trunk", "holds no commits: its ends are the same"),
        ("trunk", "old", "holds no commits.*older revision comes first"),
    ],
)
def test_bad_ranges_get_one_line(hashes, tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message) as raised:
        cs.Commits(old, new)
    assert "\n" not in str(raised.value)
    assert [path.name for path in tmp_path.iterdir()] == [".git"]


def test_a_missing_price_is_refused_at_once(hashes):
    with pytest.raises(ValueError, match=f"cost has no entry for candidate '{hashes[4]}'"):
        cs.Commits("old", "trunk", cost={commit: 1 for commit in hashes if commit != hashes[4]})


def test_a_shallow_clone_is_refused_only_if_it_cuts_the_range(hashes, tmp_path):
    git(".", "clone", "--quiet", "--depth=3", tmp_path.as_uri(), "shallow")
    assert cs.Commits("trunk~1", "trunk", repo="shallow").candidates == (hashes[8],)
    with pytest.raises(ValueError, match=r"shallow clone cuts .*git fetch --unshallow"):
        cs.Commits("trunk~2", "trunk", repo="shallow")


def test_no_repository_and_no_git(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("LC_ALL", "C")
    with pytest.raises(ValueError, match="not a git repository"):
        cs.Commits("a", "b", repo=tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match="cannot run git"):
        cs.Commits("a", "b")


@pytest.mark.parametrize("flaky", [False, True])
@pytest.mark.parametrize("jobs", [1, 3])
def test_the_merge_stands_for_a_root_commit(tmp_path, flaky, jobs):
    parents = [[], [0], [], [2], [3], [1, 4], [5]]
    hashes = write(tmp_path, parents)
    commits = cs.Commits(hashes[0], "trunk", repo=tmp_path)
    result = cs.Search(commits, flaky=flaky).run(without(2, hashes, parents), jobs=jobs)
    assert (result.status, result.first_fail, result.last_pass) == ("found", hashes[5], hashes[1])
    assert result.suspects == (hashes[5],)
    inside = cs.Search(commits, flaky=flaky).run(without(3, hashes, parents), jobs=jobs)
    assert (inside.status, inside.first_fail) == ("found", hashes[5 if flaky else 3])


def test_a_failing_root_does_not_hide_an_earlier_culprit(tmp_path):
    parents = [[], [0], [1], [], [2, 3]]
    hashes = write(tmp_path, parents)
    search = cs.Search(cs.Commits(hashes[0], "trunk", repo=tmp_path))
    search.tell(hashes[3], False)
    assert search.run(lambda commit: commit in hashes[:2]).first_fail == hashes[2]


@pytest.mark.parametrize("culprit", [1, 2, 5, 6])
@pytest.mark.parametrize("is_flaky", [True, False])
def test_an_imported_history_that_always_fails_misleads_no_flaky_search(tmp_path, culprit, is_flaky):
    parents = [[], [0], [1], [], [3], [2, 4], [5]]
    hashes = write(tmp_path, parents)
    fails = descendants(parents, hashes, culprit) | set(hashes[3:5])
    search = cs.Search(cs.Commits(hashes[0], "trunk", repo=tmp_path), flaky=is_flaky, budget=200)
    search.tell(hashes[4], False)
    lies = iter([] if is_flaky else [True])
    result = search.run(lambda commit: (commit not in fails) != next(lies, False))
    assert (result.status, result.first_fail) == ("found", hashes[culprit])
