"""costsearch bisect among other processes: signals, timeouts, several at once, and closed streams."""

import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from bisecting import (  # noqa: F401
    COSTSEARCH,
    bisect_fixture,
    fails_from,
    is_alive,
    journalled,
    python,
    shell,
    start_until_ready,
)
from support import needs_processes, posix_only

from costsearch.cli import _main

pytestmark = pytest.mark.once


@needs_processes
def test_a_missing_command_stops_the_search(bisect):
    done = bisect("run --range 1:3 --journal j -- ./missing {}")
    assert (done.returncode, journalled().result.probes) == (6, ())
    assert "cannot run './missing'" in done.stderr


@posix_only
def test_death_by_signal_stops_the_search_and_the_probe_is_tried_again(bisect):
    done = bisect("run --range 1:7 --journal j -- sh -c", "kill -9 $$")
    assert (done.returncode, journalled().result.probes) == (6, ())
    assert "--fail-on 137" in done.stderr
    assert "4 was in flight" in bisect("run --range 1:7 --journal j", *fails_from(6)).stderr
    assert [step.guess for step in journalled().result.probes] == [4, 6, 5, 5, 6]


@needs_processes
@pytest.mark.parametrize(
    ("choice", "exit_status"),
    [("", 4), ("--on-timeout pass", 3), ("--on-timeout skip", 5), ("--on-timeout stop", 6)],
)
def test_a_timeout_has_the_chosen_verdict(bisect, choice, exit_status):
    done = bisect(f"run --range 1:1 --timeout 0.1 {choice}", *python("import time; time.sleep(100)"))
    assert done.returncode == exit_status
    assert "timed out after 0.1 s" in done.stderr


@posix_only
@pytest.mark.parametrize(
    ("name", "child"),
    [
        ("SIGINT", "pass"),
        ("SIGTERM", "signal.signal(signal.SIGTERM, signal.SIG_IGN)"),
        pytest.param(
            "SIGTERM",
            "os.setpgid(0, 0)",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs /proc"),
        ),
    ],
)
def test_a_signal_ends_the_children_and_records_no_verdict(name, child):
    code = f"import os, signal, time; {child}; print('ready', os.getpid(), flush=True); time.sleep(100)"
    process, [pid] = start_until_ready(
        "--range 1:7 --journal j", "--", "sh", "-c", '"$@" & wait', "sh", sys.executable, "-c", code
    )
    process.send_signal(signal.Signals[name])
    output, _ = process.communicate(timeout=60)
    assert not is_alive(pid)
    assert (process.returncode, output.split(":")[0]) == (128 + signal.Signals[name], "stopped")
    assert (journalled().pending, journalled().result.probes) == (4, ())


@posix_only
def test_a_run_holds_the_journal_until_it_is_killed_though_its_probe_lives_on(bisect):
    process, [probe] = start_until_ready(
        "--range 1:7 --journal j", "--", "sh", "-c", "[ {} = 4 ] || { echo ready $$; exec sleep 100; }"
    )
    with process:
        try:
            before, second = Path("j").read_bytes(), bisect("tell --journal j 6 fail")
            assert (second.returncode, Path("j").read_bytes()) == (2, before)
            assert "in use" in second.stderr
            process.kill()
            process.wait()
            assert "in flight: 6" in bisect("status --journal j").stdout
            assert bisect("tell --journal j 6 fail").returncode == 0
        finally:
            process.kill()
            os.kill(probe, signal.SIGKILL)
    done = bisect("run --range 1:7 --journal j", *fails_from(6))
    assert (done.returncode, re.findall(r"trying (\d)", done.stderr)) == (0, ["5"])


@needs_processes
def test_during_a_run_another_process_can_read_the_journal_but_not_write(bisect):
    each = f"subprocess.call([*{COSTSEARCH}, 'bisect', *line.split(), '--journal', 'j'])"
    code = f"import subprocess; [{each} for line in ('status', 'tell 1 fail')]"
    done = bisect("run --range 1:1 --journal j", *python(code))
    assert "in flight: 1" in done.stderr
    assert "in use" in done.stderr
    assert (done.returncode, journalled().result.status) == (3, "all_pass")


@needs_processes
def test_a_run_does_not_wait_for_a_probe_that_no_longer_matters(bisect):
    code = "import time; time.sleep(100 * (label == '6')); sys.exit(label != '1')"
    done = bisect("run --range 1:8 -j 2 --json", *python(code))
    assert (done.answer["first_fail"], done.answer["running"]) == (2, [])
    assert "6: ended, with no verdict needed" in done.stderr


@needs_processes
def test_each_line_names_its_candidate(bisect):
    talk = "print('out', label, flush=True); sys.stderr.write('worker ' + os.environ['COSTSEARCH_WORKER'])"
    done = bisect("run --range 1:3 -j 3 --no-confirm", *python(f"{talk}; sys.exit(125)"))
    lines = [line for line in done.stderr.splitlines() if not line.startswith("costsearch: ")]
    assert sorted(lines) == [f"[{k}] {text}" for k in (1, 2, 3) for text in (f"out {k}", f"worker {k - 1}")]


@posix_only
def test_no_two_probes_share_a_worker(bisect):
    alone = "pid=w$COSTSEARCH_WORKER; [ -s $pid ] && kill -0 $(cat $pid) && touch shared; echo $$ > $pid"
    done = bisect("run --range 1: -j 4 --json", *shell(f"{alone}; sleep 0.0$(($1 % 3)); [ $1 -lt 77 ]"))
    assert (done.answer["first_fail"], done.answer["running"]) == (77, [])
    assert sorted(os.listdir()) == ["w0", "w1", "w2", "w3"]


@posix_only
def test_a_probe_that_no_longer_matters_is_ended(bisect):
    slow = "[ $1 = 6 ] && { sleep 100 & echo $! > pid; wait; }; until [ -s pid ]; do sleep 0.01; done"
    done = bisect("run --range 1:8 -j 2 --json", *shell(f"{slow}; [ $1 -lt 2 ]"))
    assert (done.answer["first_fail"], done.answer["running"]) == (2, [])
    assert "6: ended, with no verdict needed" in done.stderr
    assert not is_alive(int(Path("pid").read_text()))


@posix_only
def test_the_others_are_seen_out_when_one_gives_no_verdict(bisect):
    done = bisect("run --range 1:8 -j 2 --json", *shell("[ $1 = 6 ] && exit 127; sleep 0.3"))
    assert (done.returncode, done.answer["last_pass"], done.answer["running"]) == (6, 3, [6])


@posix_only
def test_one_stray_fail_is_reported_as_that(bisect):
    done = bisect("run --range 1:7", *shell("[ -e ran ] || { touch ran; false; }"))
    assert (done.returncode, done.stdout.splitlines()[0]) == (7, "contradicted: 4 failed, but it passed")
    assert re.search(r"flaky: 1 of \d\d runs failed\n.*--flaky", done.stdout)


@posix_only
def test_timeouts_leave_no_child_behind(bisect):
    done = bisect(
        "run --range 1:2 -j 2 --timeout 0.3 --on-timeout skip", *shell("sleep 100 & echo $! >> pids; wait")
    )
    assert done.returncode == 5
    assert [is_alive(int(pid)) for pid in Path("pids").read_text().split()] == [
        False
    ] * 4  # each is tried again alone


@posix_only
def test_ctrl_c_ends_every_worker_and_their_probes_are_named(bisect):
    line = "--range 1:99 -j 3 --journal j"
    process, pids = start_until_ready(line, *shell("sleep 100 & echo ready $!; wait"), count=3)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert (process.returncode, any(map(is_alive, pids))) == (130, False)
    done = bisect(f"run {line} --json", *fails_from(60))
    assert re.findall(r"(\d+) was in flight", done.stderr) == ["25", "50", "75"]
    assert done.answer["first_fail"] == 60


@needs_processes
def test_verdicts_told_at_once_are_all_kept(bisect):
    bisect("start --range 1:99 --journal j")
    tell = [*COSTSEARCH, "bisect", "tell", "--journal", "j"]
    processes = [subprocess.Popen([*tell, str(k), "pass"]) for k in range(1, 9)]
    assert [process.wait(60) for process in processes] == [0] * 8
    assert sorted(step.guess for step in journalled().result.probes) == list(range(1, 9))


def with_streams(redirections, *arguments):
    command = ["sh", "-c", f'"$@" {redirections}', "sh", *COSTSEARCH, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@posix_only
@pytest.mark.parametrize("closed", ["2>&-", ">&-", "<&- >&- 2>&-"])
def test_closed_streams_harm_neither_the_search_nor_the_journal(closed):
    talk = shell("echo $1$1$1 && echo $1$1$1 >&2 && [ $1 -lt 3 ]")
    done = with_streams(closed, "bisect", "run", "--range", "1:7", "--journal", "j", *talk)
    assert (done.returncode, journalled().result.first_fail) == (0, 3)
    assert "Traceback" not in done.stderr
    assert "costsearch:" not in done.stdout
    assert all(line.startswith("{") for line in Path("j").read_text().splitlines())


@posix_only
@pytest.mark.parametrize("line", ["solve 10", "tree 10", "table 5", "--version"])
def test_every_command_bears_closed_streams(line):
    assert with_streams(">&- 2>&-", *line.split()).returncode == 0


@posix_only
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_gets_one_line():
    done = with_streams("> /dev/full", "solve", "10")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@posix_only
def test_a_broken_pipe_neither_loses_nor_changes_a_verdict():
    wait = "echo ready $$; until [ -e go ]; do sleep 0.01; done; echo more && sleep 0.1 && echo more >&2"
    process, _ = start_until_ready("--range 1:7 --journal j", *shell(wait))
    with process:
        process.stderr.close()
        Path("go").touch()
        assert process.wait(60) == 141
    assert [(step.guess, step.reply) for step in journalled().result.probes] == [(4, "pass")]


def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, capfd):
    def write(text):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys.stdout, "write", write)
    status = _main(["solve", "10"])
    monkeypatch.undo()
    assert (status, capfd.readouterr().err) == (141, "")
