"""Sizes as people type them, what counts as a fail, and what the report says."""

import re
from pathlib import Path

import pytest
from bisecting import bisect_fixture, fails_from, journalled, python, shell  # noqa: F401
from support import posix_only

from costsearch.cli.bisect.reporting import duration

pytestmark = pytest.mark.once


def guesses(done):
    return [probe["guess"] for probe in done.answer["probes"]]


@pytest.mark.parametrize(
    "source", ["0.1:10:0.1", "0.1::0.1", "0.1:10:0.1 --cost size", "0.1:10:0.1 --start 0.5 --good 0.2"]
)
def test_decimals_are_handed_over_as_typed(bisect, source):
    test = python("assert len(label.split('.')[1]) == 1; print('got', label); sys.exit(float(label) >= 0.7)")
    done = bisect(f"run --range {source} --json --journal j", *test)
    assert (done.answer["last_pass"], done.answer["first_fail"]) == (0.6, 0.7)
    assert list(map(float, re.findall("got (.*)", done.stderr))) == guesses(done)
    assert bisect("status --journal j").stdout.startswith("found: 0.7 is the first to fail\nlast pass: 0.6")
    assert "candidate 0.3 cannot fail, because 0.6 passed" in bisect("bad --journal j 0.30").stderr
    if "size" in source:
        assert done.answer["paid"] == pytest.approx(sum(guesses(done)))


def test_units_are_powers_of_1024(bisect):
    done = bisect("run --range 1G:64G:256M --good 1.5GiB --start 2g --json", *fails_from(5 * 2**30 + 1))
    assert (guesses(done)[:3], done.answer["first_fail"]) == ([2**31, 2**32, 2**33], 5 * 2**30 + 2**28)


def test_the_top_can_be_tried_first(bisect):
    assert guesses(bisect("run --range 1:1000 --start 1000 --json", *fails_from(5000))) == [1000]


@pytest.mark.parametrize("more", ["", "--precision 1%", "--cost size"])
def test_an_open_range_takes_cheap_sizes_and_keeps_them(bisect, more):
    Path("cache").mkdir()
    Path("cache/70001").touch()
    cost = "" if "size" in more else "--cost 100"
    bisect(f"start --range 1: --good 50000 --cheap cache=1 --journal j {more} {cost}")
    assert bisect("next --journal j").stdout == "70001\n"
    done = bisect("run --journal j --json", *fails_from(60_000))
    assert done.answer["probes"][0] == {"guess": 70001, "reply": "fail", "paid": 1}
    assert done.answer["last_pass"] < 60_000 <= done.answer["first_fail"]


def test_a_journal_goes_on_with_all_that_it_was_given(bisect):
    Path("list").write_text("4\n")
    bisect("start --range 1:9 --find first-pass --objective worst --skip list --budget 50 --journal j")
    settings = journalled().settings
    done = bisect("run --journal j --json", *python("sys.exit(int(label) < 7)"))
    assert (done.answer["first_pass"], journalled().settings) == (7, settings)


@pytest.mark.parametrize(
    ("source", "change", "message"),
    [
        ("--range 1:9 --cost 40", "--budget 2h", "the cost of a probe has no unit"),
        ("--range 1:9 --cost 40m", "--budget 100", "--budget '100' has no unit"),
        ("--range 1:9 --cost 40", "--fail-cost 3", "give --cost too"),
        ("--range 1:9", "--precision 1%", "name them again"),
        ("-", "--cost 2", "name it again"),
    ],
)
def test_what_a_journal_cannot_go_on_with(bisect, source, change, message):
    bisect(f"start {source} --journal j", stdin="a\nb\n")
    before = Path("j").read_bytes()
    done = bisect(f"start {change} --journal j")
    assert (done.returncode, message in done.stderr, Path("j").read_bytes()) == (2, True, before)


def test_a_journal_takes_new_prices_and_a_start(bisect):
    bisect("start --range 1: --journal j")
    assert bisect("start --cost size --start 8 --journal j --json").answer["next"] == 8
    assert bisect("good 8 --journal j --json").answer["paid"] == 8


@posix_only
def test_a_pattern_tells_this_failure_from_others(bisect):
    code = "[ $1 = 5 ] && { echo no disk; exit 1; }; [ $1 -lt 8 ] || echo 'KeyError: 3' >&2"
    answer = bisect("run --range 1:9 --json --fail-pattern Key[E]rror", *shell(code)).answer
    assert (answer["first_fail"], answer["probes"][0]["reply"]) == (8, "skip")


@posix_only
@pytest.mark.parametrize(("status", "outcome"), [(1, 0), (125, 0), (126, 6)])
def test_a_setup_that_fails_is_a_skip(bisect, status, outcome):
    done = bisect("run --range 1:9 --json --setup", f"sh -c '[ {{}} != 5 ] || exit {status}'", *fails_from(8))
    assert done.returncode == outcome
    assert [probe["reply"] for probe in done.answer["probes"][:1]] == ([] if outcome else ["skip"])


def test_quiet_leaves_the_answer(bisect):
    done = bisect("run --range 1:9 -q", *python("print('noise'); sys.exit(int(label) >= 4)"))
    confirmed = "confirmed: each bound was run again, alone\n"
    assert done[1:] == (
        "found: 4 is the first to fail\nlast pass: 3 (tested)\nfirst fail: 4 (tested)\n" + confirmed,
        "",
    )


def test_it_says_when_the_command_must_read_the_variable(bisect):
    assert (
        "must read the candidate from $COSTSEARCH_CANDIDATE"
        in bisect("run --range 1:3", *python("0")[:-1], "x").stderr
    )
    assert "must read" not in bisect("run --range 1:3", *fails_from(2)).stderr


@pytest.mark.parametrize("first_fail", range(1, 17, 3))
def test_it_forecasts_and_ends_with_what_binary_search_would_have_paid(bisect, first_fail):
    prices = {k: 60 if k % 5 == 0 else 3600 + 60 * k for k in range(1, 16)}
    Path("costs.csv").write_text("build,cost\n" + "".join(f"{k},{price}s\n" for k, price in prices.items()))
    done = bisect("run costs.csv --no-confirm", *fails_from(first_fail))
    total = 0
    low, high = 1, 15
    while low <= high:
        middle = (low + high) // 2
        total += prices[middle]
        low, high = (low, middle - 1) if middle >= first_fail else (middle + 1, high)
    assert f"\nbinary search would have paid: {total} on 4 probes ({duration(total)})\n" in done.stdout
    assert len(re.findall(r"up to \d probes? left, costing about \d+[hm]", done.stderr)) == done.stderr.count(
        "trying"
    )


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.254, "0.25s"), (40, "40s"), (90, "1m 30s"), (3599.7, "1h"), (12_310, "3h 25m"), (200_000, "2d 8h")],
)
def test_durations(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --range 0.1G:1G -- true", "0.1G is not a whole number"),
        ("run --range 1:9:2 --start 4 -- true", "--start must be one of the candidates"),
        ("run --range 1:9 --path src -- true", "--path needs --git"),
        ("run --range 1: --max-fails 2 -- true", "--max-fails needs a --range with an end"),
        ("run --range 1:9 --max-fails 2 --flaky -- true", "cannot keep to --max-fails"),
        ("run --range 1:9 --max-fails 0 -- true", "at least 1"),
        ("run --range 1:9 --fail-pattern ( -- true", "not a regular expression"),
        ("run --range 1:9 --setup ' -- true", "no closing quotation"),
        ("run --range 1:9 --fail-above 3 -- true", "need --metric"),
        ("run --range 1:9 --metric time --flaky -- true", "cannot go with --flaky"),
        ("run --range 1:9 --metric time --fail-on 3 -- true", "--metric compares readings"),
        ("run --range 1:9 --plot a.png -- true", "needs a --metric"),
        ("run --range 1:9 --metric time --plot a.txt -- true", "must end in .svg or .png"),
        ("run -- true", "give the candidates"),
        ("good", "no search is under way"),
    ],
)
def test_bad_input(bisect, line, message):
    done = bisect(line)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize("source", ["--range 1:100", "--range 1:100 --cost size -j 4", "--range 0.01:1:0.01"])
def test_a_cap_on_fails(bisect, source):
    done = bisect(
        f"run {source} --max-fails 2 --json",
        *python("sys.exit(float(label) >= 37 or 0.37 <= float(label) < 1)"),
    )
    replies = [probe["reply"] for probe in done.answer["probes"]]
    assert (done.answer["first_fail"] in (37, 0.37), replies.count("fail") <= 2) == (True, True)
    assert "binary search" not in done.stderr


def test_under_a_cap_a_probe_with_no_verdict_is_asked_for(bisect):
    line = "run --range 1:100 --max-fails 2 --journal j"
    assert "'tell' its verdict" in bisect(line, *python("sys.exit(200)")).stderr
    [cut_off] = journalled().running
    assert bisect(line, *fails_from(3)).returncode == 2
    bisect(f"bad --journal j {cut_off}")
    assert bisect(f"{line} --json", *fails_from(3)).answer["first_fail"] == 3


@posix_only
def test_a_setup_that_always_fails_is_warned_of(bisect):
    done = bisect("run --range 1:9 -q --setup false", *fails_from(8))
    assert done.stderr.count("every probe so far was a skip (the setup exited with status 1)") == 1
