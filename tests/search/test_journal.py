import errno
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from histories import write
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, SAMPLES, needs_processes, posix_only

import costsearch as cs
from costsearch import SKIP

pytestmark = pytest.mark.once

PROBLEM = cs.Bisection(15)
SAMPLE = SAMPLES / "journal-v1.jsonl"
FORMAT_PAGE = ROOT / "docs" / "reference" / "journal-format.md"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.jsonl"


@pytest.fixture
def begun(path):
    """A journal of three lines, in which 4 passed and 12 failed."""
    search = cs.Search(PROBLEM, journal=path)
    search.tell(4, True)
    search.tell(12, False)
    return path


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_refused(path, message, problem=PROBLEM, **options):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        cs.Search(problem, journal=path, **options).tell(1, SKIP)
    assert path.read_bytes() == before


def test_the_stored_sample_opens():
    search = cs.Search.open(SAMPLE)
    probes = cs.Step(7, "skip", 4), cs.Step("04e4683", "pass", 2), cs.Step(7.5, "fail", 9)
    assert search.result == cs.Result("searching", "04e4683", 7.5, (), ("café", 7, 7.5), probes, 15)
    assert search.pending == search.next() == "café"


def test_the_version_1_sample_can_be_continued(path):
    path.write_bytes(before := SAMPLE.read_bytes())
    search = cs.Search.open(path)
    assert (search.result.paid, search.result.durations, search.running) == (12, (None,) * 3, ("café",))
    result = search.run(lambda _: False)
    assert (result.status, result.first_fail, result.paid) == ("found", "café", 21)
    assert cs.Search.open(path).result == result
    assert path.read_bytes().startswith(before + b'{"record":"upgrade","version":4}\n')


def test_a_version_1_probe_ends_the_one_before(path):
    path.write_bytes(SAMPLE.read_bytes() + b'{"record":"probe","candidate":"04e4683"}\n')
    assert cs.Search.open(path).running == ("04e4683",)


def test_the_prices_that_the_command_kept_in_its_notes_are_taken_over(path):
    path.write_bytes(SAMPLE.with_name("journal-v2-cheap.jsonl").read_bytes())
    rows = cs.Search.open(path)
    assert rows.problem == cs.Bisection(list("abcde"), [9, 8, 1, 7, 5], fail_cost=[9, 20, 1, 3, 5])
    rows.ask()  # the cache is gone, so c has its full price again
    assert cs.Search.open(path).problem == cs.Bisection(
        list("abcde"), [9, 8, 9, 7, 5], fail_cost=[9, 20, 1, 3, 5]
    )
    sizes = cs.Search.open(SAMPLE.with_name("journal-v3-cheap.jsonl"))
    assert (list(map(sizes.problem.cost, (3, 4, 5))), sizes.result.last_pass) == ([3, 2, 5], 4)


def test_the_version_4_sample_opens():
    search = cs.Search.open(SAMPLE.with_name("journal-v4.jsonl"))
    result = search.result
    assert (result.first_fail, result.confirmed, result.set_aside, len(result.probes)) == (5, True, 8, 6)
    assert (search.settings["places"], result.paid) == (1, pytest.approx(0.111198))


def test_the_version_2_samples_open():
    line = cs.Search.open(SAMPLE.with_name("journal-v2.jsonl"))
    assert line.problem == cs.Bisection(list("abcdefg"), [1, 2, 3, 4, 5, 6, 7], fail_cost=9)
    assert (line.result.status, line.result.contradiction, line.running) == (
        "contradicted",
        ("c", "e"),
        ("f",),
    )
    assert (line.result.paid, line.result.spent, line.result.durations) == (12, 4 + 5 + 9, (1.5, None, None))
    assert (line.notes, line.settings["untestable"], line.settings["budget"]) == (
        {"command": ["./try"]},
        ("b",),
        99,
    )

    sizes = cs.Search.open(SAMPLE.with_name("journal-v2-sizes.jsonl"), fail_cost=lambda size: 2 * size)
    assert (sizes.problem.precision, sizes.problem.cost, sizes.settings["flaky"]) == (
        0.01,
        int,
        cs.Flaky(0.9, 1),
    )
    assert [step.paid for step in sizes.result.probes] == [8, 1, 32]
    assert (sizes.result.paid, sizes.running) == (109, (16,))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_version_2_sample_of_commits_opens_in_its_repository(tmp_path, monkeypatch):
    hashes = write(tmp_path, [[], [0], [0], [1, 2]])
    monkeypatch.chdir(tmp_path)
    result = cs.Search.open(SAMPLE.with_name("journal-v2-commits.jsonl")).result
    assert (result.first_fail, result.last_pass, result.paid) == (hashes[2], hashes[0], 41)


@needs_processes
def test_writers_at_once_all_get_through(path):
    cs.Search(PROBLEM, journal=path).save()
    script = "import sys, costsearch as cs; s = cs.Search.open(sys.argv[1]); print(flush=True); input()\n"
    script += "for k in sys.argv[2:]: s.tell(int(k), cs.SKIP)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    commands = [[sys.executable, "-c", script, path, *map(str, range(first, 16, 5))] for first in range(1, 6)]
    with ExitStack() as stack:
        writers = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.write(b"\n")
            writer.stdin.flush()
    assert sorted(step.guess for step in cs.Search.open(path).result.probes) == list(PROBLEM.candidates)


def test_a_writer_keeps_the_setup_that_another_has_saved(begun):
    behind = cs.Search.open(begun)
    cs.Search(cs.Bisection(20, 3), journal=begun).save(by="other")
    behind.tell(18, False)
    assert (behind.problem, behind.notes) == (cs.Bisection(20, 3), {"by": "other"})


def test_a_writer_whose_setup_no_longer_fits_is_refused_each_time(begun):
    behind = cs.Search(PROBLEM, good=8, journal=begun)
    cs.Search(PROBLEM, journal=begun).tell(6, False)
    for _ in range(2):
        with pytest.raises(ValueError, match="good cannot be 8, because 6 failed"):
            behind.tell(9, True)


@posix_only
def test_the_journal_never_takes_the_place_of_a_closed_stream(path):
    script = """
import os, sys, costsearch as cs
def test(k):
    try:
        os.write(2, b"chatter")
    except OSError:
        return k < 6
os.close(2)
cs.Search(cs.Bisection(15), journal=sys.argv[1]).run(test)
"""
    subprocess.run([sys.executable, "-c", script, path], check=True)
    assert cs.Search.open(path).result.first_fail == 6


def test_the_documented_example_is_what_gets_written(path):
    example = re.search(r"```json\n(.*?)```", FORMAT_PAGE.read_text("utf-8"), re.DOTALL)[1]
    search = cs.Search(cs.Bisection(["a", "b", "c"], [1, 40, 1]), journal=path)
    search.tell(*search.ask(), False, duration=2.5)
    search.ask()
    assert path.read_bytes() == example.encode()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 15), st.sampled_from(["test", "skip", "undo"])), max_size=8))
def test_reopening_at_every_step_matches_a_search_in_memory(tmp_path_factory, steps):
    path, memory = tmp_path_factory.mktemp("reopened") / "journal", cs.Search(PROBLEM)
    for candidate, action in steps:
        for search in (cs.Search(PROBLEM, journal=path), memory):
            if action == "undo" and search.result.probes:
                search.undo()
            else:
                search.tell(candidate, SKIP if action == "skip" else candidate < 6)
        reopened = cs.Search(PROBLEM, journal=path)
        assert (reopened.result, reopened.next()) == (memory.result, memory.next())


def test_each_record_is_synced_before_the_search_goes_on(path, monkeypatch):
    synced, seen = [], []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(records(path)[-1]))
    cs.Search(cs.Bisection(3), journal=path).run(lambda k: seen.append(synced[-1]) or True)
    assert seen == [{"record": "probe", "candidate": k, "prices": [1, 1]} for k in (2, 3)]
    assert synced[-4:] == records(path)[1:]


@pytest.mark.parametrize("filler", [b"", b"\0" * 50], ids=["short", "zeroed"])
def test_a_cut_at_any_byte_loses_no_whole_record(path, filler, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    whole = cs.Search(PROBLEM, journal=path).run(lambda k: k < 6)
    content, resumed = path.read_bytes(), set()
    for size in range(len(content)):
        torn = content[:size] + filler
        path.write_bytes(torn)
        search = cs.Search(PROBLEM, journal=path)
        kept = re.findall(rb'"verdict":"\w+"}' + b"\n" * bool(filler), torn)
        assert search.result.probes == whole.probes[: len(kept)]
        assert path.read_bytes() == torn
        assert search.run(lambda k: k < 6) == whole
        resumed.add(path.read_bytes())
    for content in resumed:
        path.write_bytes(content)
        assert cs.Search(PROBLEM, journal=path).result == whole


def test_a_last_line_whose_first_block_was_lost_is_torn(begun):
    begun.write_bytes(begun.read_bytes() + b'\0\0\0\0"verdict":"pass"}\n')
    cs.Search(PROBLEM, journal=begun).tell(8, True)
    assert [record["candidate"] for record in records(begun)[1:]] == [4, 12, 8]


@needs_processes
def test_a_killed_process_leaves_its_probe_pending_and_the_journal_free(path):
    script = (
        "import os, sys, costsearch as cs\n"
        "cs.Search(cs.Bisection(15), journal=sys.argv[1]).run(lambda k: k == 8 or os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode != 0
    search = cs.Search(PROBLEM, journal=path)
    assert (search.result.last_pass, search.pending) == (8, 12)
    search.tell(12, False)
    assert search.pending is None
    assert [step.guess for step in search.run(lambda _: False).probes] == [8, 12, 10, 9]


def test_a_changed_setup_is_written_with_the_next_record(begun):
    search = cs.Search(cs.Bisection(list(range(1, 16)), 5), "worst", good=6, journal=begun)
    assert (search.result.spent, len(records(begun))) == (10, 3)
    search.tell(9, False)
    search.tell(8, False)
    assert [record["record"] for record in records(begun)[3:]] == ["setup", "verdict", "verdict"]
    assert cs.Search.open(begun).result == search.result


def test_ends_are_inherited_and_can_be_moved(path):
    cs.Search(PROBLEM, good=3, bad=9, journal=path).tell(5, SKIP)
    assert cs.Search(PROBLEM, journal=path).result.stated == (3, 9)
    assert cs.Search(PROBLEM, good=1, journal=path).result.stated == (1, 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problem": cs.Bisection(14)}, "candidates have changed: there were 15 and are now 14"),
        ({"problem": cs.Bisection(range(2, 20))}, "candidates have changed: 1 is no longer one"),
        ({"problem": cs.Bisection(range(20, 0, -1))}, "candidates have changed: 2 now comes before 1"),
        ({"find": "first_pass"}, "it is a search with find='first_fail'"),
        ({"problem": cs.Bisection(range(15, 0, -1))}, "number 1 was 1 and is now 15"),
        ({"good": 12}, "good cannot be 12, because 12 failed"),
        ({"bad": 3}, "bad cannot be 3, because 4 passed"),
    ],
)
def test_another_search_is_refused_even_with_a_torn_line_to_cut(begun, options, message):
    begun.write_bytes(begun.read_bytes() + b'{"rec')
    assert_refused(begun, message, **options)


@pytest.mark.parametrize(
    "content",
    [b"notes", b"a,1\nb,2\n", b"\n", b'{"a": 1}', b'{"a": 1', b"{\n}\n", b"\0\0\0 ftyp", b"{\xff\n", b"[]\n"],
)
def test_another_file_is_refused(path, content):
    path.write_bytes(content)
    assert_refused(path, "not a costsearch journal")


def test_a_directory_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not a regular file"):
        cs.Search(PROBLEM, journal=tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version":4', b'"version":5', "version 5.*upgrade"),
        (b'"cost":1', b'"cost":', "line 1: it is not a JSON object"),
        (b'"cost":1', b'"cost":-1', "line 1: cost must be"),
        (b'"pass"}', b'"pa\0\0\0', "line 2: it is not a JSON object"),
        (b'"candidate":4,', b"", "line 2: it lacks 'candidate'"),
        (b'"candidate":4', b'"candidate":[4]', "line 2: candidate must be one of"),
        (b'"verdict","candidate":4', b'"undo","candidate":4', "line 2: there is no verdict"),
        (b'"candidate":12', b'"candidate":2', "line 3: candidate 2 cannot fail"),
        (b'"fail"}', b"fail}", "line 3: it is not a JSON object"),
    ],
)
def test_damage_is_refused_with_its_line(begun, old, new, message):
    begun.write_bytes(begun.read_bytes().replace(old, new))
    assert_refused(begun, message)


def test_a_second_writer_is_refused_during_a_run(path):
    def test(candidate):
        assert cs.Search(PROBLEM, journal=path).pending == candidate
        assert_refused(path, "in use by another search")
        return True

    assert cs.Search(PROBLEM, journal=path).run(test).status == "all_pass"


def test_a_writer_that_has_fallen_behind_reads_what_it_missed(begun):
    line = b'{"record":"verdict","candidate":8,"paid":1,"verdict":"pass"}\n'
    begun.write_bytes(begun.read_bytes() + b"\0" * len(line))  # so that the size does not give it away
    behind, size = cs.Search(PROBLEM, journal=begun), begun.stat().st_size
    cs.Search(PROBLEM, journal=begun).tell(8, True)
    before = begun.read_bytes()
    assert len(before) == size
    with pytest.raises(ValueError, match="7 cannot fail, because 8 passed"):
        behind.tell(7, False)
    assert begun.read_bytes() == before
    behind.tell(9, False)
    assert behind.result == cs.Search.open(begun).result
    assert [step.guess for step in behind.result.probes] == [4, 12, 8, 9]


@pytest.mark.skipif(os.name != "posix", reason="an open file can be removed only on POSIX")
def test_a_removed_journal_stops_the_search(begun):
    search = cs.Search(PROBLEM, journal=begun)
    for change in (lambda: search.run(lambda _: begun.unlink() or True), search.undo):
        with pytest.raises(ValueError, match="was removed"):
            change()
    assert not begun.exists()


def test_a_failed_write_changes_nothing_and_can_be_retried(begun, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    search = cs.Search(PROBLEM, journal=begun)
    before = begun.read_bytes(), search.result
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for change in (lambda: search.tell(8, True), search.undo, lambda: search.run(pytest.fail)):
            with pytest.raises(OSError, match="No space"):
                change()
    assert (begun.read_bytes(), search.result, search.pending) == (*before, None)
    search.tell(8, True)
    assert cs.Search(PROBLEM, journal=begun).result.last_pass == 8


def test_a_label_that_cannot_be_stored_is_refused_before_any_write(path):
    with pytest.raises(TypeError, match="must be a str, an int or a float"):
        cs.Search(cs.Bisection([(1, 0), (1, 1)]), journal=path)
    assert not path.exists()


def test_the_journal_stays_put_when_a_probe_changes_directory(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    result = cs.Search(PROBLEM, journal=path.name).run(lambda _: os.chdir(path.parents[1]) or True)
    assert cs.Search(PROBLEM, journal=path).result == result
