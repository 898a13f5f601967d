"""costsearch solve, and what every command shares."""

import json
import os
import subprocess
import sys

import pytest
from support import needs_processes, posix_only, run_python

import costsearch as cs
from costsearch.cli import _main


def answer(capsys, *arguments):
    assert _main(["solve", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@needs_processes
def test_solve_ten(backend):
    done = run_python("-m", "costsearch", "solve", "10")
    assert (done.returncode, done.stderr) == (0, "")
    assert "objective: worst" in done.stdout
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["worst", "cost", "16", "22"] in rows
    assert ["first", "guess", "7", "5"] in rows
    version = run_python("-m", "costsearch", "--version").stdout
    assert version.startswith(f"costsearch {cs.__version__} ({backend} back end")


def test_json(capsys, backend):
    want = {"worst_cost": 16, "expected_cost": 10.7, "first_guess": 7, "max_probes": 3, "backend": backend}
    assert answer(capsys, "10").items() >= want.items()
    assert answer(capsys, "10", "--objective", "expected")["expected_cost"] == 9.8
    assert answer(capsys, "10", "--pay-for-hit")["worst_cost"] == 26
    assert answer(capsys, "1023", "--bisect")["worst_cost"] == 10
    crash = answer(capsys, "1024", "--bisect", "--fail-cost", "10")
    assert (crash["worst_cost"], crash["binary_search"]["worst_cost"]) == (44, 100)


@pytest.mark.parametrize("n", ["100000000", "1e8", "100_000_000", "100,000,000", "0.1E9"])
def test_ways_to_write_n(n, capsys):
    found = answer(capsys, n)
    assert (found["worst_cost"], found["expected_cost"], found["max_probes"]) == (2193553177, None, None)


def test_a_cost_file(tmp_path, capsys):
    path = tmp_path / "costs.csv"
    path.write_text("name,cost\n007,8\n\x1b[2J,24\nc,12\nd,6\n")
    assert answer(capsys, str(path), "--bisect")["worst_cost"] == 42
    assert _main(["solve", str(path), "--bisect"]) == 0
    assert "\\x1b[2J" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["solve", "0"], "at least 1"),
        (["solve", "-5"], "at least 1"),
        (["solve", "2.5"], "whole number"),
        (["solve", "1e18"], "10**17"),
        (["solve", "1e400"], "at most"),
        (["solve", "no-such-file.csv"], "no-such-file.csv"),
        (["solve", "10", "--fail-cost", "3"], "add --bisect"),
        (["solve", "10", "--bisect", "--pay-for-hit"], "every probe pays"),
        (["solve", "10", "--max-memory", "lots"], "such as 500M"),
        (["solve", "5000", "--objective", "expected", "--max-memory", "1M"], "--max-memory is 1,048,576"),
        (["solve", "5000", "--objective", "expected", "--max-memory", "1MB"], "--max-memory is 1,000,000"),
        (["solve", "10", "--max-memory=-1K"], "such as 500M"),
        (["solve", "10", "--js"], "unrecognized"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert _main(arguments) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert printed.err.count("\n") == 1
    assert message in printed.err


@posix_only
@pytest.mark.once
def test_long_work_on_a_terminal_shows_a_bar():
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-m", "costsearch", "solve", "12000", "--objective", "expected"]
    with subprocess.Popen(command, stderr=theirs) as child, open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        shown = b""
        while b"%|" not in shown:  # reading fails if the command ends without a bar
            shown += terminal.read(100) or pytest.fail("no bar")
        child.kill()
    assert b"solving" in shown
