"""Whoever types `git costsearch` in place of `git bisect` gets git's answer."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bisecting import (
    bisect_fixture,  # noqa: F401
    everything,
    git,
    lacks,
    line_of,
    make_history,
    needs_git,
    shell,
    start_until_ready,
)
from histories import branching
from support import SAMPLES, needs_processes

from costsearch.cli import _git_main, _main
from costsearch.cli._app import build_parser

pytestmark = [pytest.mark.once, needs_processes, needs_git]

# What is typed before the first probe, the words for a verdict, and what is then tested.
HABITS = [
    (["start", "bad", "good c0"], "good", "bad", "HEAD"),
    (["start", "good c0", "good c1", "bad trunk"], "good", "bad", "HEAD"),
    (["start HEAD", "good c1"], "good", "bad", "HEAD"),
    (["start trunk c0 c1"], "good", "bad", "HEAD"),
    (["start trunk c1 -- has", "good c0"], "good", "bad", "HEAD"),
    (["start trunk c0 has"], "good", "bad", "HEAD"),
    (["start --first-parent trunk c0"], "good", "bad", "HEAD"),
    (["start --no-checkout trunk c0"], "good", "bad", "BISECT_HEAD"),
    (["start", "new", "old c0"], "old", "new", "HEAD"),
    (["start --term-old slow --term-new=fast trunk c0"], "slow", "fast", "HEAD"),
    (["start --term-good=slow --term-bad=fast", "fast", "slow c0"], "slow", "fast", "HEAD"),
]


def generated(seed):
    """The hashes, and a culprit that the first two commits lack."""
    rng = random.Random(seed)
    parents = branching(rng, 12, merge_share=0.6)
    names = {f"c{index}": [f"c{link}" for link in links] for index, links in enumerate(parents)}
    return make_history(names, tags={"c0": "c0", "c1": "c1"}), f"c{rng.randrange(2, len(names))}"


def has(revision, culprit):
    return bool(git("ls-tree", revision, f"has/{culprit}"))


def by_git(lines, old, new, tested, culprit):
    """Git's answer, its terms and its log."""
    for line in lines:
        said = git(f"bisect {line}")
    while "is the first" not in said and "is the first" not in (
        said := git("bisect", new if has(tested, culprit) else old)
    ):
        pass
    answer, terms, log = said.split()[0], git("bisect terms"), git("bisect log")
    git("bisect reset")
    return answer, terms, log


@pytest.mark.parametrize("habit", range(len(HABITS)), ids=lambda habit: "; ".join(HABITS[habit][0]))
def test_the_same_words_give_gits_answer(bisect, habit):
    lines, old, new, tested = HABITS[habit]
    _, culprit = generated(habit)
    answer, terms, log = by_git(lines, old, new, tested, culprit)
    before = everything()
    for line in lines:
        done = bisect(line)
        assert done.returncode == 0, done.stderr
    while "next:" in done.stdout:
        done = bisect(new if has(tested, culprit) else old)
    assert f"\ncommit:  {answer}\n" in done.stdout
    assert re.findall(r"(\w+)'? for the", bisect("terms").stdout) == re.findall(r"(\w+)'? for the", terms)
    assert bisect("terms --term-bad").stdout == f"{new}\n"
    assert (bisect("reset").returncode, everything()) == (0, before)
    assert not Path(".git/BISECT_HEAD").exists()
    replayed = bisect("replay - --json", stdin=log).answer
    assert answer in replayed["suspects"]
    assert len(replayed["suspects"]) == 1


@pytest.mark.parametrize("start", ["start good..bad", "start --no-checkout bad good"])
def test_run_needs_no_dashes(bisect, start):
    hashes = make_history(line_of(9))
    bisect(start)
    tested = "BISECT_HEAD" if "--no" in start else "HEAD"
    answer = bisect(f"run --json git diff --quiet good {tested} -- has/c4").answer
    assert (answer["first_fail"], answer["confirmed"]) == (hashes["c4"], True)
    assert bisect("start bad good").returncode == 0  # a search that has its answer makes room


def test_an_edited_log_corrects_a_verdict_and_keeps_the_prices(bisect):
    hashes = make_history(line_of(9))
    bisect("start bad good --cost 7")
    bisect("bad", hashes["c8"])
    bisect("good", hashes["c5"])
    refused = bisect("bad", hashes["c3"])
    assert (refused.returncode, "'replay'" in refused.stderr) == (2, True)
    log = bisect("log").stdout
    assert bisect("replay -", stdin=f"{log}git bisect bad {hashes['c3']}\n").returncode == 2
    assert bisect("log").stdout == log
    answer = bisect(
        "replay - --json", stdin=log.replace("bisect good", "bisect bad").replace("\n", "\r\n")
    ).answer
    assert (answer["first_fail"], answer["spent"], git("rev-parse HEAD")) == (
        hashes["c5"],
        14,
        answer["next"],
    )
    bisect("reset")
    Path("../log").write_text(log)
    git("bisect replay ../log")
    assert git("rev-parse refs/bisect/bad") == hashes["c8"]


def test_the_log_of_a_list_is_replayed_too(bisect):
    bisect("start - --journal j", stdin="a\n-O2 it's\nc\nd\n")
    bisect("good --journal j --", "-O2 it's")
    log = bisect("log --journal j").stdout
    answer = bisect("replay - --journal j --json", stdin=log.replace("good", "bad")).answer
    assert (answer["first_fail"], len(answer["probes"])) == ("-O2 it's", 1)


def test_it_takes_over_from_git(bisect):
    hashes = make_history(line_of(20))
    before = everything()
    assert "no 'git bisect'" in bisect("take-over").stderr
    for line in ("start HEAD good", "skip", f"bad {hashes['c12']}", f"good {hashes['c3']}"):
        git(f"bisect {line}")
    answer = bisect("take-over --cost 2 --json").answer
    assert (answer["last_pass"], answer["first_fail"], answer["spent"]) == (hashes["c3"], hashes["c12"], 6)
    assert not Path(".git/BISECT_START").exists()
    assert bisect("run --json", *lacks("c6")).answer["first_fail"] == hashes["c6"]
    assert (bisect("reset").returncode, everything()) == (0, before)


def test_view_lists_the_suspects_and_reset_goes_to_a_commit(bisect):
    hashes = make_history(line_of(6))
    bisect("start bad good")
    bisect("good", hashes["c3"])
    assert (
        bisect("view --format=%s").stdout == bisect("visualize --format=%s -- has").stdout == "c6\nc5\nc4\n"
    )
    assert (bisect("reset", hashes["c2"]).returncode, git("rev-parse HEAD")) == (0, hashes["c2"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["start --term-old=skip"], "no other meaning"),
        (["start --term-old=bad --term-new=good"], "no other meaning"),
        (
            ["start --term-new=fixed --term-old=broken bad good", "bad"],
            "terms of this search are broken and fixed",
        ),
        (["start good...bad"], "with two dots"),
        (["start bad nowhere"], "'nowhere' is not a commit"),
        (["start", "bad", "run true"], "needs both ends"),
        (["start", "bad", "start"], "under way"),
        (["start bad good", "start bad good"], "under way"),
        (["start bad good", "run --git good..bad true"], "under way"),
        (["start", "bad good", "good bad"], "older revision comes first"),
        (["start bad good --budget 5m"], "give it to 'run'"),
        (["start --no-checkout bad good", "run --metric time true"], "BISECT_HEAD names one commit"),
        (["replay has/c0"], "empty"),
    ],
)
def test_refusals_change_nothing(bisect, lines, message):
    make_history(line_of(4))
    for line in lines[:-1]:
        assert bisect(line).returncode == 0
    before = bisect("log").stdout, everything()
    done = bisect(lines[-1])
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert (bisect("log").stdout, everything()) == before


def test_skips_wait_for_the_ends_too(bisect):
    hashes = make_history(line_of(4), tags={"v1": "c1", "v2": "c2", "v3": "c3"})
    for line in ("start", "skip v3 v1..v2", "bad"):
        assert bisect(line).stdout.startswith("waiting for a commit that is good")
    answer = bisect("good good --json").answer
    assert (answer["next"], [step["guess"] for step in answer["probes"]]) == (hashes["c1"], [hashes["c3"]])
    assert f"git bisect skip {hashes['c2']}" in bisect("log").stdout


@pytest.mark.parametrize("stated", ["--bad bad --bad v3", "--bad v3 --bad bad"])
def test_several_stated_ends_hold_in_any_order(bisect, stated):
    hashes = make_history(line_of(4), tags={"v3": "c3"})
    answer = bisect(f"start --good good {stated} --json").answer
    assert (answer["range"]["new"], answer["first_fail"]) == (hashes["c4"], hashes["c3"])


def test_a_first_old_leaves_the_users_terms_alone(bisect):
    make_history(line_of(2))
    bisect("start --term-new=slow")
    bisect("old good")
    assert bisect("terms --term-old").stdout == "good\n"


def test_a_replayed_skip_within_a_skipped_range_is_free(bisect):
    make_history(line_of(4), tags={"v1": "c1", "v2": "c2"})
    log = "git bisect start bad good\ngit bisect skip v1..v2\ngit bisect skip v2"
    assert bisect("replay - --json", stdin=log).answer["probes"] == []


def test_a_search_that_has_its_answer_ends_only_for_one_that_can_begin(bisect):
    hashes = make_history(line_of(2))
    bisect("start bad good")
    bisect("bad")
    assert (bisect("good --json").answer["status"], git("rev-parse HEAD")) == ("found", hashes["c0"])
    wrong_log = f"git bisect start {hashes['c1']} good\ngit bisect good nowhere"
    for done in (bisect("start bad good --cost 1m --budget 4"), bisect("replay -", stdin=wrong_log)):
        assert (done.returncode, bisect("status --json").answer["first_fail"]) == (2, hashes["c1"])
    assert bisect("start bad HEAD --json").answer["range"] == {"old": [hashes["c0"]], "new": hashes["c2"]}


def test_the_version_1_sample_of_a_waiting_search_goes_on(bisect):
    hashes = make_history(line_of(4))
    Path(".git/costsearch").mkdir()
    shutil.copy(SAMPLES / "waiting-v1.json", ".git/costsearch/waiting.json")
    assert bisect("status").stdout == "waiting for a commit that is slow\n"
    answer = bisect("slow good --json").answer
    assert (answer["first_fail"], answer["last_pass"]) == (hashes["c4"], hashes["c0"])


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_run_is_never_forgotten(bisect):
    hashes = make_history(line_of(15))
    line = "--git good..bad --worktree"
    test = shell(
        '[ -e $COSTSEARCH_START_DIR/../hang -a ! -e has/c6 ] && echo "ready $$" && sleep 99; [ ! -e has/c3 ]'
    )
    Path("../hang").touch()
    process, _ = start_until_ready(line, *test)
    beside = bisect(f"run {line} --json", *lacks("c12"))
    process.terminate()
    process.communicate()
    Path("../hang").unlink()
    assert "in flight" in bisect("status --journal", str(min(runs(), key=os.path.getsize))).stdout
    assert beside.answer["first_fail"] == hashes["c12"]
    assert bisect(f"run {line} ./mistyped.sh").returncode == 6
    assert bisect(f"run {line} --budget 1", *test).returncode == 6
    assert bisect("log").stdout.count("git bisect bad") == 1
    resumed = bisect(f"run {line} --json", *test)
    assert ("resuming after 1 verdict" in resumed.stderr, resumed.answer["first_fail"]) == (
        True,
        hashes["c3"],
    )

    finished = {path: path.read_bytes() for path in runs()}
    assert "resuming" not in bisect(f"run {line} --budget 1", *test).stderr
    assert all(path.read_bytes() == content for path, content in finished.items())
    assert "resuming" not in bisect(f"run {line} --budget 1", *lacks("c3")).stderr
    assert "resuming" not in bisect("run --git good..bad~ --budget 1", *lacks("c3")).stderr


def runs():
    return list(Path(".git/costsearch").glob("run-*"))


def test_only_the_latest_journals_are_kept(bisect, monkeypatch):
    monkeypatch.setattr("costsearch._git.journals._MOST_RUNS_KEPT", 1)
    make_history(line_of(1))
    for _ in range(4):
        bisect("run --git good..bad --no-checkout", *lacks("c1"))
    assert len(runs()) == 2
    assert (bisect("reset").returncode, runs()) == (0, [])


def test_more_of_gits_habits(bisect):
    hashes = make_history(line_of(6))
    bisect("start")
    assert (bisect("reset", hashes["c2"]).returncode, git("rev-parse HEAD")) == (0, hashes["c2"])
    Path("../plain").write_text("test ! -e has/c4\n")
    Path("../plain").chmod(0o755)
    bisect("start bad", hashes["c1"])
    assert bisect("skip good").returncode == 0
    bisect("skip", f"{hashes['c4']}..{hashes['c5']}")
    log = bisect("log").stdout
    assert bisect("replay - --json", stdin=log).answer["probes"] == []
    assert f"git bisect skip {hashes['c5']}" in log
    assert bisect("run --json ../plain").answer["first_fail"] == hashes["c4"]
    assert (bisect("reset bisect/bad").returncode, git("rev-parse HEAD")) == (0, hashes["c4"])
    git("bisect start bad good")
    assert all("take-over" in bisect(line).stderr for line in ("good", "start bad good"))


def test_git_finds_the_command(monkeypatch, capfd):
    monkeypatch.setattr("sys.argv", ["git-costsearch", "status"])
    assert (_git_main(), "no search is under way" in capfd.readouterr().err) == (2, True)


def test_help_is_short_unless_all_is_asked_for(capfd):
    counts = []
    for flag in ("--help", "--help-all"):
        with pytest.raises(SystemExit, match="0"):
            build_parser("bisect").parse_args(["bisect", "run", flag])
        counts.append(len(re.findall(r"^  -", capfd.readouterr().out, re.M)))
    short, whole = counts
    assert (short, whole > 44) == (12 + 2, True)


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_completion(name, capfd):
    assert _main(["completion", name]) == 0
    Path("script").write_text(capfd.readouterr().out, encoding="utf-8")
    assert "fail-pattern" in Path("script").read_text(encoding="utf-8")
    if shutil.which(name):
        subprocess.run([name, "-n", "script"], check=True)
