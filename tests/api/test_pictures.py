"""Strategy.to_text, to_dot and plot, CostTable.plot, and what a notebook shows."""

import io
import json
import random
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy
import pytest
from matplotlib import pyplot

import costsearch as cs

pytestmark = pytest.mark.once

matplotlib.use("agg")

TEN = """\
worst cost 16; * marks the dearest path
paid
   0 * guess 7
   7   ├─ lower: guess 3
  10   │  ├─ lower: guess 1
  11   │  │  └─ higher: it is 2
  10   │  └─ higher: guess 5
  15   │     ├─ lower: it is 4
  15   │     └─ higher: it is 6
   7 * └─ higher: guess 9
  16 *    ├─ lower: it is 8
  16      └─ higher: it is 10"""
AWKWARD = ['say "hi"', "back\\", "\\N", "a\\nb", "&amp;", "<b>x</b>", "$\\nope$", "$1 or $2", "{a|b}", "é"]
LONG = [f"{place:03}{'W' * 37}" for place in range(200)]
ROW = re.compile(r" *(?P<paid>\S+) (?P<mark>[* ]) [│├└─ ]*(?:\[\d+\] )?(?:(?P<reply>\w+): )?(?P<text>.*)")
CUT = re.compile(r"(\d+)(?:\.\.(\d+))? \(up to (\S+) more\)")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def rows(text):
    return [ROW.fullmatch(line) for line in text.splitlines()[2:]]


def problems(unit):
    rng = random.Random(1)
    cost, fail_cost, weights = ([rng.randint(0, 9) * scale for _ in range(13)] for scale in (unit, unit, 1))
    return [
        cs.Game(13, cost, weights=weights),
        cs.Game(13, cost, weights=weights, pay_for_hit=True),
        cs.Bisection(13, cost, fail_cost=fail_cost, weights=weights),
    ]


def strategies(problem):
    best = cs.solve(problem)
    others = [cs.solve(problem, "expected"), cs.midpoint(problem), cs.greedy(problem)]
    return [best, *others, cs.Strategy.from_json(best.to_json())]


def total(plan, secret):
    return sum(step.paid for step in plan.path(secret))


def chain(n):
    """The strategy that tries 1, 2, 3 and so on."""
    stored = json.loads(cs.midpoint(cs.Game(n)).to_json())
    return cs.Strategy.from_json(json.dumps(stored | {"guesses": list(range(n))}))


def texts_in_html(html):
    texts, parser = [], HTMLParser()
    parser.handle_data = texts.append
    parser.feed(html)
    return texts


def test_the_tree_for_ten():
    assert cs.solve(cs.Game(10)).to_text() == TEN


@pytest.mark.parametrize("unit", [1, 0.25, 10**30])
def test_each_answer_shows_what_its_path_pays(unit):
    read = float if isinstance(unit, float) else int
    for problem in problems(unit):
        for plan in strategies(problem):
            drawn = rows(plan.to_text())
            answers = {}
            for row in drawn:
                if found := re.fullmatch(r"(?:it is|first fail) (\d+)|all pass", row["text"]):
                    answers[found[1] and int(found[1])] = read(row["paid"])
            assert answers
            assert answers == {secret: total(plan, secret) for secret in answers}
            if isinstance(problem, cs.Bisection):
                assert list(answers) == [*problem.candidates, None]
            marked = [row for row in drawn if row["mark"] == "*"]
            assert read(marked[-1]["paid"]) == plan.worst_cost
            last = marked[-1]["text"].split()[-1]
            replies = [step.reply for step in plan.path(None if last == "pass" else int(last))]
            assert [row["reply"] for row in marked[1:]] == replies[: len(marked) - 1]


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_each_cut_shows_the_most_that_its_range_still_pays(depth):
    for problem in problems(1):
        for plan in strategies(problem):
            text = plan.to_text(max_depth=depth)
            assert text.startswith(f"worst cost {plan.worst_cost}, cut at depth {depth};")
            cuts = [(row, cut) for row in rows(text) if (cut := CUT.fullmatch(row["text"]))]
            assert cuts
            for row, cut in cuts:
                secrets = range(int(cut[1]), int(cut[2] or cut[1]) + 1 + isinstance(problem, cs.Bisection))
                dearest = max(total(plan, secret if secret <= 13 else None) for secret in secrets)
                assert int(row["paid"]) + int(cut[3]) == dearest


def test_a_single_candidate():
    assert cs.solve(cs.Game(1)).to_text().endswith("0 * it is 1")
    assert cs.solve(cs.Game(1, pay_for_hit=True)).to_text().endswith("1 * └─ correct: it is 1")
    assert cs.cost_table(cs.Game(1)).plot().images[0].get_array().tolist() == [[0]]


def test_small_trees_are_whole_and_big_ones_are_cut():
    assert len(rows(cs.solve(cs.Game(100)).to_text())) == 100
    plan = cs.solve(cs.Game(10**9))
    text = plan.to_text()
    assert text.startswith(f"worst cost {plan.worst_cost}, cut at depth 4;")
    assert len(CUT.findall(text)) == 16


def test_a_deep_tree_neither_recurses_nor_indents_without_end():
    plan = chain(5000)
    lines = plan.to_text(max_depth=10**6).splitlines()
    assert lines[-1].endswith("[4999] higher: it is 5000")
    assert max(map(len, lines)) < 120
    assert plan.to_dot(max_depth=10**6).count("->") == 4999
    assert len(plan.plot(max_depth=20).lines) == 20


@pytest.mark.parametrize("picture", ["to_text", "to_dot", "plot"])
def test_bad_depths_are_refused(picture):
    draw = getattr(cs.midpoint(cs.Game(10**9)), picture)
    for depth in (17, 10**100):
        with pytest.raises(cs.TooLargeError, match="always fits"):
            draw(max_depth=depth)
    with pytest.raises(ValueError, match="max_depth must be at least 0"):
        draw(max_depth=-1)
    with pytest.raises(TypeError, match="max_depth must be an integer"):
        draw(max_depth=2.0)
    assert not pyplot.get_fignums()


def test_a_plot_holds_fewer_branches_than_text():
    with pytest.raises(cs.TooLargeError, match="a depth of 9 always fits"):
        cs.midpoint(cs.Game(5000)).plot(max_depth=10)


def test_a_tree_too_large_to_cost_is_refused_and_a_notebook_falls_back():
    plan = cs.midpoint(cs.Bisection(10**8, cost=range(10**8), fail_cost=2))
    with pytest.raises(cs.TooLargeError):
        plan.to_text()
    assert plan._repr_html_() is None


def test_control_characters_are_escaped():
    problem = cs.Game(["\x1b[2J", "a\nb", "\u202e"], cost=1)
    plan = cs.solve(problem)
    for picture in (plan.to_text(), plan.to_dot(), plan._repr_html_(), cs.cost_table(problem)._repr_html_()):
        assert "\\x1b[2J" in picture
        assert not re.search("\x1b|a\nb|\u202e", picture)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_labels_as_they_are():
    source = cs.solve(cs.Game([*AWKWARD, "&" * 20_000], cost=1)).to_dot()
    run = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)
    shown = [text.text for text in ElementTree.fromstring(run.stdout).findall(".//{*}text")]
    assert set(AWKWARD) <= {re.sub("^(guess|it is) ", "", text) for text in shown}


def test_dot_marks_the_dearest_path():
    bold = re.findall(r'n\d+ \[label="([^"]*)", style.*penwidth', cs.solve(cs.Game(10)).to_dot())
    assert bold == ["guess 7", "guess 9", "it is 8"]


@pytest.mark.parametrize(
    "problem",
    [cs.Game(10), cs.Game(1000), cs.Game(LONG, cost=1), cs.Bisection(LONG[:5], 0.1, fail_cost=1e9)],
    ids=repr,
)
@pytest.mark.parametrize("own_axes", [False, True])
def test_no_text_in_a_plotted_tree_overlaps_or_leaves_the_axes(problem, own_axes):
    given = pyplot.subplots(figsize=(12, 8), dpi=200)[1] if own_axes else None
    ax = cs.solve(problem).plot(given)
    assert given in (None, ax)
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)


def test_plots_show_labels_as_they_are():
    problem = cs.Game(AWKWARD, cost=1)
    for picture in (cs.solve(problem), cs.cost_table(problem)):
        image = io.BytesIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            picture.plot().figure.savefig(image, format="svg")
        shown = [text.text or "" for text in ElementTree.fromstring(image.getvalue()).findall(".//{*}text")]
        assert set(AWKWARD) <= {re.sub("^(guess|it is) ", "", text) for text in shown}


@pytest.mark.parametrize("objective", ["worst", "expected"])
def test_the_heat_map_holds_the_table(objective):
    table, ax = cs.cost_table(cs.Game(10), objective), pyplot.subplots()[1]
    assert table.plot(ax) is ax
    shades = ax.images[0].get_array()
    assert numpy.array_equal(shades.filled(0), numpy.asarray(table))
    assert numpy.array_equal(shades.mask, numpy.tri(10, k=-1))


def test_a_large_heat_map_is_a_sample_that_keeps_both_ends():
    ax = cs.cost_table(cs.Game(600)).plot()
    assert "501 of 600" in ax.get_title()
    assert ax.images[0].get_array()[0, -1] == cs.get_money_amount(600)


@pytest.mark.parametrize(
    ("unit", "shown"), [(10**5000, "2.00000e+5000"), (5e307, "1e+308")], ids=["int", "float"]
)
def test_huge_costs_are_drawn(unit, shown):
    problem = cs.Game(4, cost=unit)
    plan = cs.solve(problem)
    assert shown in plan.to_dot()
    assert plan.to_text().startswith(f"worst cost {shown[0]}")
    for ax in (plan.plot(), cs.cost_table(problem).plot()):
        ax.figure.canvas.draw()
        assert any(shown in text.get_text() for text in ax.texts)


def test_plots_refuse_what_is_not_axes():
    for picture in (cs.solve(cs.Game(3)), cs.cost_table(cs.Game(3))):
        with pytest.raises(TypeError, match="ax must be a matplotlib Axes"):
            picture.plot(3)


def test_without_matplotlib_plots_give_a_hint_and_notebooks_still_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for picture in (cs.solve(cs.Game(10)), cs.cost_table(cs.Game(10))):
        with pytest.raises(ImportError, match=r"^[^\n]*pip install matplotlib$"):
            picture.plot()
        assert "16" in picture._repr_html_()


def test_matplotlib_is_imported_only_to_plot():
    code = "import sys, costsearch.cli; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_notebooks_show_labels_as_they_are():
    problem = cs.Game(AWKWARD, cost=1)
    plan = cs.solve(problem)
    assert texts_in_html(plan._repr_html_()) == [plan.to_text()]
    assert set(AWKWARD) <= set(texts_in_html(cs.cost_table(problem)._repr_html_()))


def test_reprs_and_notebook_tables_stay_short():
    table = cs.cost_table(cs.Game(200))
    assert repr(table) == "<CostTable for Game of 200 candidates, 1..200: least worst cost 952>"
    assert table._repr_html_().count("<tr>") == 22
    assert len(repr(cs.solve(cs.Game(["a" * 999, "b" * 999], cost=1)))) < 350  # three cut labels
