"""costsearch tree and costsearch table."""

import csv
import io
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import IS_PYODIDE, needs_processes

import costsearch as cs
from costsearch.cli import _main

pytestmark = pytest.mark.once

needs_matplotlib = pytest.mark.skipif(IS_PYODIDE, reason="matplotlib has no wheel for Pyodide on PyPI")
COMMAND = [sys.executable, "-m", "costsearch"]


@pytest.fixture(autouse=True)
def _plain_surroundings(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("COLUMNS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run(capsys):
    def run(line):
        assert _main(line.split()) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(capsys):
    def refusal(line):
        assert _main(line.split()) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return refusal


def pretend_terminal(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)


def write_costs(rows, header=("candidate", "cost")):
    with open("costs.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def test_tree_prints_what_the_library_returns(run):
    plan = cs.solve(cs.Game(10))
    assert run("tree 10") == plan.to_text() + "\n"
    assert run("tree 10 --max-depth 1") == plan.to_text(1) + "\n"
    assert run("tree 10 --format dot") == plan.to_dot()
    assert cs.Strategy.from_json(run("tree 10 --format json")).to_text() == plan.to_text()
    assert (
        run("tree 9 --bisect --objective expected") == cs.solve(cs.Bisection(9), "expected").to_text() + "\n"
    )


def test_a_billion_fits_one_screen(run):
    lines = run("tree 1000000000").splitlines()
    assert "cut at depth 4" in lines[0]
    assert len(lines) == 33
    assert max(map(len, lines)) <= 80


@needs_matplotlib
@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("tree 5 --output a.txt", b"worst cost"),
        ("tree 5 --output a.gv", b"digraph"),
        ("tree 5 --output a.json", b'{"format"'),
        ("tree 5 --output a.PNG", b"\x89PNG"),
        ("tree 5 --format dot --output a.png", b"digraph"),
        ("table 5 --output a.csv", b"lo\\hi,1"),
        ("table 5 --output a.png", b"\x89PNG"),
        ("table 5 --output a.svg", b"<?xml"),
    ],
)
def test_the_format_follows_the_extension_unless_given(run, tmp_path, line, start):
    assert run(line) == ""
    assert (tmp_path / line.split()[-1]).read_bytes().startswith(start)


@needs_matplotlib
def test_svg_keeps_labels_as_text(run):
    write_costs([("<b>&$x$", 1), ("b", 1)])
    shown = ElementTree.fromstring(run("tree costs.csv --format svg").encode()).findall(".//{*}text")
    assert any(text.text.endswith("<b>&$x$") for text in shown)


@needs_matplotlib
def test_png_goes_down_a_pipe(capsysbinary):
    assert _main(["tree", "3", "--format", "png"]) == 0
    assert capsysbinary.readouterr().out.startswith(b"\x89PNG")


def test_png_never_goes_to_a_terminal(refusal, monkeypatch):
    pretend_terminal(monkeypatch)
    assert "--output" in refusal("tree 3 --format png")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tree 1e9 --max-depth 40", "a depth of 16 always fits"),
        ("tree 5 --max-depth -1", "--max-depth"),
        ("tree 5 --max-depth 2 --format json", "whole strategy"),
        ("tree 5 --output a.pdf", "--format"),
        ("tree 5 --output missing/a.txt", "directory"),
        ("tree 5 --output .", "directory"),
        ("table 1e9", "at most"),
        ("table 5 --explain 1 6", "'6' is not one of the candidates"),
        ("table 5 --explain 1 nan", "'nan' is not one of the candidates"),
        ("table 5 --explain 3 2", "LO must not come after HI"),
        ("table 5 --explain 1 5 --format csv", "prints text"),
    ],
)
def test_bad_input_gets_one_line(refusal, line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize("line", ["tree 1e9 --max-depth 40", "tree 0", "table 500 --max-memory 1K"])
def test_failed_work_leaves_the_output_alone(refusal, tmp_path, line):
    (tmp_path / "kept.txt").write_text("precious")
    refusal(f"{line} --output kept.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("command", ["tree", "table"])
def test_missing_matplotlib_gets_a_hint(refusal, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in refusal(f"{command} 5 --output a.png")
    assert not os.listdir()


@pytest.mark.parametrize("line", ["tree 10", "table 10 --explain 1 10"])
def test_colour_needs_a_terminal_that_wants_it(run, monkeypatch, line):
    assert "\x1b" not in run(line)
    pretend_terminal(monkeypatch)
    assert "\x1b[" in run(line)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run(line)


@pytest.mark.parametrize(
    "line",
    ["tree 100", "tree 1e6", "tree costs.csv", "table 30", "table costs.csv", "table 30 --explain 1 30"],
)
@pytest.mark.parametrize("width", [24, 40])
def test_text_fits_a_narrow_terminal(run, monkeypatch, line, width):
    write_costs((f"{'x' * 39}{place}", 10**9 + place) for place in range(9))
    monkeypatch.setenv("COLUMNS", str(width))
    assert max(map(len, run(line).splitlines())) <= width


def test_wrapping_loses_nothing(run, monkeypatch):
    write_costs((f"{'x' * 39}{place}", place) for place in range(9))
    wide = run("tree costs.csv")
    monkeypatch.setenv("COLUMNS", "40")
    assert re.sub(r"[\s│]", "", run("tree costs.csv")) == re.sub(r"[\s│]", "", wide)


def test_an_ascii_stream_gets_ascii_text_but_true_data(monkeypatch):
    write_costs([("café", 1), ("b", 2), ("c", 3)])

    def written(*arguments):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
        assert _main(arguments) == 0
        return sys.stdout.buffer.getvalue()

    assert "|- lower: it is caf\\xe9" in written("tree", "costs.csv").decode("ascii")
    assert "café" in written("tree", "costs.csv", "--format", "dot").decode()
    assert "café" in written("table", "costs.csv", "--format", "csv").decode()


@needs_processes
def test_a_pipe_that_closes_is_no_error():
    arguments = [*COMMAND, "table", "300", "--format", "csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"lo\\hi,1,2")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_the_grid(run):
    assert run("table 4").splitlines() == [
        "least worst cost of lo..hi",
        "lo\\hi  1  2  3  4",
        "    1  0  1  2  4",
        "    2     0  2  3",
        "    3        0  3",
        "    4           0",
    ]


def test_a_large_grid_says_that_it_is_a_sample(run):
    title, headings, first, *_ = run("table 200").splitlines()
    assert "11 of 200" in title
    assert first.split()[1:] == [str(cs.get_money_amount(int(top))) for top in headings.split()[1:]]


def test_wide_characters_keep_the_grid_in_line(run):
    write_costs([("日本", 1), ("b", 2)])
    assert run("table costs.csv").splitlines()[1:3] == ["lo\\hi  日本     b", " 日本     0     1"]


@pytest.mark.parametrize("objective", ["worst", "expected"])
def test_csv_has_every_cell_in_full(run, objective):
    table = cs.cost_table(cs.Game(12), objective)
    headings, *rows = csv.reader(run(f"table 12 --format csv --objective {objective}").splitlines())
    assert headings[1:] == [str(top) for top in range(1, 13)]
    for lo, row in enumerate(rows, 1):
        assert row == [str(lo), *(repr(table[lo, hi]) if lo <= hi else "" for hi in range(1, 13))]


def test_csv_labels_are_not_formulas(run):
    write_costs((label, 1) for label in ["=1+1", "+a", "-a", "@a", 'a,"b"'])
    rows = list(csv.reader(run("table costs.csv --format csv").splitlines()))
    assert rows[0][1:] == [row[0] for row in rows[1:]] == ["'=1+1", "'+a", "'-a", "'@a", 'a,"b"']


def test_explain_marks_the_best_guess_and_ties(run):
    marked = [line for line in run("table 10 --explain 1 10").splitlines() if "<-" in line]
    assert marked == ["guess  7: 7 + max(F[1..6] = 8, F[8..10] = 9) = 16  <- best"]
    assert re.findall(r"guess (\d).*best \(tie\)", run("table 10 --explain 2 5")) == ["2", "4"]


@pytest.mark.parametrize("objective", ["worst", "expected"])
@pytest.mark.parametrize("kind", ["", "--pay-for-hit", "--bisect", "--bisect --fail-cost 2.5"])
@pytest.mark.parametrize("ends", ["a e", "b d", "c c", "d d", "e e"])
def test_each_explained_sum_is_right(run, objective, kind, ends):
    write_costs(zip("abcde", [3, 1, 4, 1, 5], [2, 7, 1, 0, 8], strict=True), ("candidate", "cost", "weight"))
    title, *lines = run(f"table costs.csv {kind} --objective {objective} --explain {ends}").splitlines()
    least = re.search("= (.*),", title)[1]
    assert len(lines) == ord(ends[2]) - ord(ends[0]) + 1
    for line in lines:
        formula, cost, mark = re.fullmatch(r"guess \w: (.*) = (\S+)(  <-.*)?", line).groups()
        assert eval(re.sub(r"F\[.*?\] = ", "", formula)) == pytest.approx(float(cost), rel=1e-4)
        assert bool(mark) == (cost == least)
