"""What a command's verdicts are worth: hints, leftovers, readings, secrets and the clock."""

import json
import os
import shutil
import threading
from pathlib import Path

import pytest
from bisecting import (
    bisect_fixture,  # noqa: F401
    everything,
    fails_from,
    git,
    is_alive,
    journalled,
    lacks,
    line_of,
    make_history,
    needs_git,
    shell,
)
from support import SAMPLES

import costsearch as cs

pytestmark = [pytest.mark.once, pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")]


@needs_git
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_command_searches_another_directorys_commits_from_python(tmp_path, monkeypatch, jobs):
    hashes = make_history(line_of(9))
    before, repo, results, events = everything(), os.getcwd(), [], []
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path / "temporary")
        search = cs.Search(cs.Commits("good", "bad", repo=repo))
        command = cs.Command(lacks("c6")[1:])
        thread = threading.Thread(
            target=lambda: results.append(search.run(command, jobs=jobs, watch=events.append))
        )
        thread.start()
        thread.join()
    assert (results[0].first_fail, results[0].confirmed, everything()) == (hashes["c6"], True, before)
    assert {event.candidate for event in events if event.kind == "rerun"} == {hashes["c5"], hashes["c6"]}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"words": "./try.sh"}, TypeError, "words must be a program and its arguments"),
        ({"words": []}, TypeError, "words must be"),
        ({"setup": "make {} && ls"}, ValueError, "no shell runs a setup with"),
        ({"setup": "'make"}, ValueError, "cannot split"),
        ({"timeout": 0}, ValueError, "timeout must be above 0"),
        ({"keep": 5}, TypeError, "keep must be files or directories, not 5"),
        ({"fail_above": 3}, ValueError, "need metric"),
        ({"metric": "("}, ValueError, "not a regular expression"),
        ({"metric": "time", "fail_above": "soon"}, ValueError, "fail_above: 'soon' is not a number"),
        ({"checkout": "always"}, ValueError, "checkout must be one of"),
        ({"metric": "time"}, ValueError, "needs Search"),
        ({"words": ["sh", "-c", "exit 126"]}, RuntimeError, "fail_on 126 makes that a fail"),
    ],
)
def test_bad_commands(options, error, message):
    with pytest.raises(error, match=message):
        cs.Search(range(4)).run(cs.Command(**{"words": ["true"]} | options))


@pytest.mark.parametrize("broken", ["exit 1", "exit 0", "exit 125", "[ $1 -lt 70 ]"])
@pytest.mark.parametrize("options", ["", "--no-confirm", "--check-ends --budget 3", "--flaky --budget 5"])
def test_no_answer_rests_on_the_verdicts_of_another_command(bisect, broken, options):
    bisect(f"run --range 1:99 --journal j {options}", *shell(broken))
    done = bisect(f"run --range 1:99 --journal j {options} --budget 999 --json", *fails_from(42))
    assert (done.answer["status"], done.answer["first_fail"]) == ("found", 42)
    assert "the command has changed" in done.stderr
    assert journalled().result.first_fail == 42


def test_hints_that_hold_save_their_probes(bisect):
    first = bisect("run --range 1:99 --journal j --json", *fails_from(42)).answer
    second = bisect("run --journal j --json --setup true", *fails_from(42)).answer
    added = second["probes"][len(first["probes"]) :]
    assert ({step["guess"] for step in added}, second["set_aside"], second["confirmed"]) == (
        {41, 42},
        0,
        True,
    )


def test_the_journal_holds_no_word_of_the_command(bisect):
    line = "run --range 1:9 --budget 1 --setup true --fail-pattern sesame --journal"
    for journal in "jk":
        bisect(line, journal, "env", "TOKEN=hunter2", "true", "{}")
    texts = [Path(journal).read_text() for journal in "jk"]
    assert not any(word in texts[0] for word in ("hunter2", "TOKEN", "sesame", "env"))
    assert len({json.loads(text.splitlines()[1])["digest"] for text in texts}) == 2


def test_the_command_of_an_older_journal_is_known_but_never_printed(bisect):
    words = "env", "TOKEN=hunter2", "sh", "-c", "case $1 in 0.[1-3]) ;; *) exit 1; esac", "sh", "{}"
    for token, has_changed in (("TOKEN=hunter2", False), ("TOKEN=new", True)):
        shutil.copy(SAMPLES / "journal-v2-command.jsonl", "j")
        done = bisect("run --journal j --budget 9h --setup true --", words[0], token, *words[2:])
        assert done.stdout.startswith("found: 0.4 is the first to fail")
        assert ("has changed" in done.stderr, "hunter2" in done.stdout + done.stderr) == (has_changed, False)
        assert Path("j").read_text().count("hunter2") == 1


def test_workers_that_share_a_build_are_found_out(bisect):
    wait = "until [ $(ls began-* | wc -l) -ge 3 ]; do sleep 0.01; done"
    setup = f"sh -c 'echo $1 > new-$1; mv new-$1 built; touch began-$1; {wait}' sh {{}}"
    # The first three all read one build before any ends, so a wrong verdict is certain.
    test = f"built=$(cat built); touch read-$1; {wait.replace('began', 'read')}; [ $built -lt 42 ]"
    done = bisect("run --range 1:100 -j 3 --json --setup", setup, *shell(test))
    assert (done.answer["first_fail"], done.answer["confirmed"]) == (42, True)
    assert done.answer["set_aside"] > 0


def test_what_a_test_leaves_ends_with_it_and_what_a_setup_leaves_with_its_candidate(bisect):
    setup = "sleep 99 & echo $! > of-setup; echo $! >> all"
    alive = 'ps -o stat= -p "$(cat $1)" | grep -qv Z'
    test = f"""
        alive() {{ {alive}; }}
        alive of-setup || exit 126
        for pid in $(grep -vx $(cat of-setup) all); do echo $pid > old; ! alive old || exit 127; done
        sleep 99 & echo $! >> all
        [ $COSTSEARCH_CANDIDATE -lt 3 ]"""
    done = bisect("run --range 1:7 --json --setup", setup, *shell(test))
    assert (done.returncode, done.answer["first_fail"]) == (0, 3), done.stderr
    pids = Path("all").read_text().split()
    assert len(pids) == 5 + 4  # one rerun finds its candidate built
    assert not any(is_alive(int(pid)) for pid in pids)


def printing(before, after):
    return *shell('[ $1 -lt 3 ] && printf "$2\\n" || printf "$3\\n"'), before, after


@pytest.mark.parametrize(
    ("pattern", "before", "after", "ratio"),
    [
        (
            r"mean.*: +(\S+ \S+)",
            "Time (mean ± sd):  930.0 µs ±  2.1 µs",
            "Time (mean ± sd):  1.2 ms ±  0.1 ms",
            1.2 / 0.93,
        ),
        (r"(\S+) ns/op", "BenchmarkA-8  1000  933 ns/op", "BenchmarkA-8  1000  1120 ns/op", 1120 / 933),
        (
            r"bench: +(\S+)",
            "test a ... bench: 933 ns/iter (+/- 9)",
            "test a ... bench: 1,120 ns/iter",
            1120 / 933,
        ),
        (r"\[\S+ \S+ (\S+)", "a time: [990 ns 995 ns 999 ns]", "a time: [1.1 us 1.2 us 1.3 us]", 1.2 / 0.995),
        (r"^test_a +(\S+)", "Name (time in us) Min\\ntest_a 950.0", "Name (time in ms) Min\\ntest_a 1.9", 2),
        (
            r"clock.*: (\S+)",
            "(wall clock) (h:mm:ss or m:ss): 0:58.00",
            "(wall clock) (h:mm:ss or m:ss): 1:27.00",
            1.5,
        ),
        (r"size (\S+)", "size 980kB", "size 1.2MB", 1200 / 980),
        (r"t (\S+)", "t 0.0012ms", "t 0.0014ms", 14 / 12),
        (r"took (\d+)", "took 930 ms", "took 1.4 s", 1.4 / 0.93),
        (r"took ([\d.]+)", "took 50s", "took 1m30s", 1.8),
        (r"([\d.]+)s$", "real 0m40.000s", "real 1m20.000s", 2),
        (r"took ([\d.]+)", "took 9.5e-05 s", "took 0.00019 s", 2),
        (r"^(\d+)", "560 req/s", "1,120 req/s", 2),
        (r"^(\d+)", "100,200", "200,100", 2),
        (r"(\d+) ms", "930 ms", "1,120 ms", 1120 / 930),
        (r"took (\d+)", r"took \033[1m90\033[0m", r"took \033[1;31m180\033[0m", 2),
    ],
)
def test_it_reads_what_benchmarks_print(bisect, pattern, before, after, ratio):
    answer = bisect("run --range 1:4 --json --no-confirm --metric", pattern, *printing(before, after)).answer
    assert (answer["first_fail"], answer["ratio"]) == (3, pytest.approx(ratio))


@pytest.mark.parametrize(
    ("pattern", "limit", "before", "after", "status"),
    [
        (r"(\d+) allocs", "0", "0 allocs/op", "2 allocs/op", 0),
        (r"took (\d+)", "1s", "took 930 ms", "took 1.4 s", 0),
        (r"took (\d+)", "200", "took 150 ms", "took 250 ms", 0),
        (r"took (\d+)", "1000", "took 930 ms", "took 1.4 s", 6),
        (r"rss (\d+)", "1M", "rss 1000000", "rss 1100000", 0),
    ],
)
def test_limits(bisect, pattern, limit, before, after, status):  # noqa: PLR0913
    done = bisect(f"run --range 1:4 --json --fail-above {limit} --metric", pattern, *printing(before, after))
    assert done.returncode == status
    assert done.answer["first_fail"] == 3 if status == 0 else "unit of the reading" in done.answer["stopped"]


def test_colour_does_not_hide_a_fail_pattern(bisect):
    test = shell(r'[ $1 -lt 3 ] || { printf "\033[31merror\033[0m: boom\n"; exit 1; }')
    done = bisect("run --range 1:7 --fail-pattern", "error: boom", *test)
    assert done.stdout.endswith("the last lines that 3 printed:\n  error: boom\n")


@pytest.mark.parametrize("broken", ["exit 1", "kill -9 $$", "echo oops; exit"])
def test_once_the_ends_are_read_a_broken_candidate_is_a_skip(bisect, broken):
    test = shell(f"case $1 in 4|5) {broken};; esac; echo $(($1 < 8 ? 100 : 150))")
    answer = bisect(r"run --range 1:9 --json --metric (\d+)", *test).answer
    assert (answer["first_fail"], "skip" in [step["reply"] for step in answer["probes"]]) == (8, True)


@needs_git
def test_no_change_is_not_reported_by_a_command_that_never_read_the_worktree(bisect, tmp_path):
    make_history(line_of(3), {"c0": {"speed": "100", "same": "7"}, "c2": {"speed": "150"}})
    line, installed = r"run --git good..bad --journal ../j --metric (\d+)", tmp_path / "installed"
    done = bisect(line, "--setup", f"cp speed {installed}", "cat", str(installed))
    assert (done.returncode, "editable install" in done.stderr) == (6, True)
    assert journalled("../j").result.probes == ()
    assert bisect(line, "cat", "same").returncode == 3


def test_a_budget_with_no_prices_counts_the_clock_of_each_run(bisect):
    test = shell("[ -e hang -a $1 = 2 ] && sleep 99; [ $1 -lt 3 ]")
    Path("hang").touch()
    stopped = bisect("run --range 1:7 --journal j --budget 1s", *test)
    assert (stopped.returncode, "--budget of 1s" in stopped.stderr, journalled().running) == (6, True, ())
    Path("hang").unlink()
    assert bisect("run --range 1:7 --journal j --budget 1h --json", *test).answer["first_fail"] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cost 5m --budget 100", "--budget '100' has no unit, but --cost '5m' is a duration"),
        ("--cost 5 --budget 2h", "--cost '5' has no unit"),
        ("--cheap b/ --budget 9", "--budget '9' has no unit"),
        ("--cheap b/ --cost 5m", "give --cheap one too"),
    ],
)
def test_units_that_do_not_go_together(bisect, options, message):
    done = bisect(f"run --range 1:9 {options}", *fails_from(3))
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_file_with_bare_costs_takes_no_budget_in_time(bisect):
    done = bisect("run - --budget 2h", *fails_from(3), stdin="name,cost\n1,1\n2,2\n")
    assert (done.returncode, "has no unit" in done.stderr) == (2, True)


def test_with_no_prices_it_speaks_of_time_and_tries_the_cache_first(bisect):
    Path("builds").mkdir()
    Path("builds/37").touch()
    done = bisect("run --range 1:99 --cheap builds/ --journal j --setup", "sleep 0.05", *fails_from(40))
    result = journalled().result
    assert (result.probes[0].guess, result.paid) == (37, pytest.approx(sum(result.durations)))
    assert result.durations[0] >= 0.05
    for shown in (done, bisect("run --range 1:99", *fails_from(40))):
        assert "time left: about" in shown.stderr
        assert not any(word in shown.stdout + shown.stderr for word in ("spent", "binary search", "plan"))


def test_with_prices_the_reruns_are_said_to_be_extra_and_count_for_binary_search_too(bisect):
    done = bisect("run --range 1:7 --cost 5", *fails_from(3))
    assert "the 2 runs that confirm the answer are extra" in done.stderr
    assert "spent: 25 on 5 probes" in done.stdout
    assert "would have paid: 25 on 5 probes" in done.stdout


def test_a_range_in_units_is_answered_in_them(bisect):
    done = bisect("run --range 1G:4G:256M -q", *fails_from(2_000_000_000))
    assert done.stdout.startswith(
        "found: 2147483648 (2G) is the first to fail\nlast pass: 1879048192 (1.75G)"
    )


@needs_git
def test_the_json_names_the_culprit_in_utf_8(bisect, monkeypatch):
    hashes = make_history({"base": [], "side": ["base"], "main": ["base"], "join": ["main", "side"]})
    answer = bisect("run --git good..bad --json", *lacks("side")).answer
    assert answer["range"] == {"old": [hashes["base"]], "new": hashes["join"]}
    culprit = answer["culprit"]
    assert (culprit["subject"], culprit["merges"]) == ("side", [hashes["join"]])
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Zoë")
    git("commit -q --allow-empty -m", "naïve")
    git("config i18n.logOutputEncoding ISO-8859-1")
    culprit = bisect("run --git bad..trunk --json --no-check-ends -- false").answer["culprit"]
    assert (culprit["author"], culprit["subject"]) == ("Zoë <test@example.invalid>", "naïve")


def test_a_resumed_search_still_tests_its_stated_ends(bisect):
    bisect("start --range 1:9 --good 1 --bad 9 --journal j")
    assert bisect("run --journal j", *fails_from(0)).returncode == 7


@pytest.mark.parametrize("wrong", ["[ $1 -lt 17 ]", "false", "true", "exit 125"])
def test_a_mended_script_does_not_get_the_old_answer(bisect, wrong):
    for body in (wrong, "[ $1 -lt 21 ]"):
        Path("try.sh").write_text(body)
        answer = bisect("run --range 1:30 --journal j --json sh try.sh {}").answer
    assert (answer["first_fail"], answer["confirmed"], answer["confidence"]) == (21, True, None)


def test_a_spent_cap_leaves_no_answer_resting_on_a_hint(bisect):
    bisect("run --range 1:20 --max-fails 1 --journal j false {}")
    assert bisect("run --journal j", *fails_from(9)).returncode == 5


def test_builds_that_clashed_are_tried_again_alone(bisect):
    setup = "[ $COSTSEARCH_WORKER = 0 ]"
    answer = bisect("run -j3 --range 1:30 --json --setup", setup, *fails_from(21)).answer
    assert (answer["first_fail"], answer["confirmed"]) == (21, True)


def test_a_change_of_unit_is_not_forgotten_by_resuming(bisect):
    line = r"run --range 1:4 --journal j --fail-above 500 --metric"
    for _ in range(2):
        assert bisect(line, r"took ([\d.]+)", *printing("took 300 ms", "took 1.4 s")).returncode == 6


def test_a_replay_cannot_wipe_out_readings(bisect):
    bisect(r"run --range 1:4 --journal j --metric (\d+)", *printing("1", "2"))
    before = Path("j").read_bytes()
    done = bisect("replay - --journal j", stdin="costsearch bisect skip -- 2")
    assert (done.returncode, Path("j").read_bytes()) == (2, before)
