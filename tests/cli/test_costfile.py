"""Cost files as people save them: each is read rightly, or refused in one clear line."""

import argparse
import io
import re
import sys
import tracemalloc
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from costsearch._core.cheap import price_of
from costsearch._core.finder import Finder
from costsearch._costfile import Sheet, _text, read_price
from costsearch.cli._file_options import add_file_options, price_option
from costsearch.cli._files import load_cheap, load_file, load_list, load_range

pytestmark = pytest.mark.once

PARSER = argparse.ArgumentParser(exit_on_error=False)
add_file_options(PARSER, labels_flag=True)
PARSER.add_argument("--budget", type=price_option)


def load(content, *flags, default_cost=None):
    data = content.encode() if isinstance(content, str) else content
    args = PARSER.parse_args(flags)
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))):
        return load_file("-", args, bare_numbers_are_costs=not args.labels, default_cost=default_cost)


def refusal(content, *flags, **options):
    with pytest.raises(ValueError, match=r"^standard input: ") as caught:
        load(content, *flags, **options)
    assert str(caught.value).isprintable()
    return str(caught.value)


CLEAN = "candidate,cost\n007,30\n2e3,2.5\nRenée,1200\n"
SHEET = Sheet(["007", "2e3", "Renée"], [30, 2.5, 1200])
ROWS = CLEAN.partition("\n")[2]
SQLITE_BOX = """\
┌───────┬────────┐
│  id   │  cost  │
├───────┼────────┤
│ 007   │ 30.0   │
│ 2e3   │ 2.5    │
│ Renée │ 1200.0 │
└───────┴────────┘
"""
DUCKDB_BOX = """\
┌─────────┬────────┐
│   id    │  cost  │
│ varchar │ double │
├─────────┼────────┤
│ 007     │   30.0 │
│ 2e3     │    2.5 │
│ Renée   │ 1200.0 │
└─────────┴────────┘
"""
MYSQL_BOX = """\
+-------+------+
| id    | cost |
+-------+------+
| 007   |   30 |
| 2e3   |  2.5 |
| Renée | 1200 |
+-------+------+
3 rows in set (0.00 sec)
"""


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",,\n", "\n,\n")),
        *(text.replace(",", d) for text in (CLEAN, ROWS) for d in (",", ";", "\t", "|", " , ", " ", "    ")),
        *(
            f"{header}\n{ROWS}"
            for header in ("ID, COST ", "commit,minutes", "Commit,Cost (min)", "build,cost")
        ),
        *(title + text for text in (CLEAN, ROWS) for title in ("Build cost, by name\n\n", "Build times,\n")),
        "Exported,2024\n" + CLEAN,
        "# timings\n" + ROWS + "# old,4\n",
        "```csv\n" + CLEAN + "```\n",
        CLEAN + "Total,1232.5\n",
        CLEAN + "Grand\u00a0Total,1232.5\n",
        ROWS.replace("\n", ",,\n"),
        CLEAN.replace("cost", '"Cost\n(min)"'),
        CLEAN + "Total,=SUM(B2:B4)\n",
        CLEAN + "**Total**,1232.5\n",
        "name\t\tcost\n" + ROWS.replace(",", "\t"),
        "id | cost\n-|-\n" + ROWS.replace(",", " | ") + "(3 rows)\n",
        "   label    cost\n2    007    30.0\n0    2e3     2.5\n7  Renée  1200.0\n",
        *(f"id,{name}\n{ROWS}" for name in ("buildCost", "DurationSeconds")),
        *(f"id,{name}\n{ROWS}" for name in ("time", "elapsed", "Build time (s)")),
        "headSha,title,cost\n007,Fix,30\n2e3,Tidy,2.5\nRenée,Add,1200\n",
        "id,cost\n007,30 €\n2e3,2.5 €\nRenée,1200 €\n",
        '{"id":{"0":"007","1":"2e3","2":"Ren\\u00e9e"},"cost":{"0":30.0,"1":2.5,"2":1200.0}}',
        SQLITE_BOX,
        DUCKDB_BOX,
        MYSQL_BOX,
        '{"007": 30, "2e3": 2.5, "Ren\\u00e9e": 1.2e3}',
        '[{"id": "007", "cost": 30}, {"cost": 2.5, "id": 2e3, "x": [1]}, {"id": "Renée", "cost": "1200"}]',
        '// runs\n{"id":"007","cost":30}\n{"id":"2e3","cost":2.5}\n\n{"id":"Renée","cost":1200}\n',
        *(f"{header}007,30s\n2e3,2.5 s\nRenée,20m\n" for header in ("", "commit,duration\n")),
        "007;30 s\n2e3;2,5 s\nRenée;0:20:00\n",
        "commit duration\n007 30 s\n2e3 2500ms\nRenée 0 days 00:20:00\n",
        *(f"{header}\n{ROWS}" for header in (",cost", ",0", "commit,0", "Cost by commit\n\nid,cost")),
        '{"id": ["007", "2e3", "Renée"], "cost": [30.0, 2.5, 1200.0]}',
        "id;cost\n007;CHF 30.00\n2e3;CHF 2.50\nRenée;CHF 1'200.00\n",
        "007 30 EUR\n2e3 2,50 EUR\nRenée 1200 EUR\n",
        "007 30 s\n2e3 2.5 s\nRenée 20 min\n",
        "id   cost\n---  ----\n" + ROWS.replace(",", "  "),
        *(
            CLEAN + f"{footer}\n"
            for footer in ("Average,411", "Grand Total,77", "Median:,30", "Min,2.5\nMax,1200")
        ),
        CLEAN + "Total,1232.5\nAverage,410.83\nMax,1200\nCount,3\n",
        "sep=;\nLabel;Cost\n007;30\n2e3;2,5\nRenée;1.200",
        "007;30\n2e3;2,5\nRenée;1\u202f200\n",
        "007 30\n2e3 2,5\nRenée 1200\n",
        '"name","cost"\n"007","$30.00"\n"2e3" ,"$2.50"\n"Renée","$1,200.00"\n',
        ",size,cost\n0,007,30.0\n1,2e3,2.5\n2,Renée,1.2e3\n",
        "  label    cost\n0   007    30.0\n1   2e3     2.5\n2 Renée  1200.0\n",
        "commit cost (min)\n007 30\n2e3 2.5\nRenée 1200\n",
        "| label | cost |\n|---|--:|\n| 007 | 30 |\n| 2e3 | 2.5 |\n| Renée | 1200 |\n",
        'cost,id,note,commit\n30,1,"a, b",007\n2.5,2,"two\nlines",2e3\n1200,3,,Renée\n,,checked,\n',
    ],
)
def test_every_way_of_saving_reads_as_the_clean_file(content):
    sheet = load(content)
    assert sheet == SHEET
    assert [type(cost) for cost in sheet.cost] == [int, float, int]


@pytest.mark.parametrize(
    "labels",
    [
        ["a81f3c9 Fix a, b; and c", "04e4683 Rename id, name, cost", "b00c1d2 Bump to 2", '77aa001 Say "hi'],
        ["a81f3c9 Rename id, name, cost", "04e4683 Fix bug 12", "b00c1d2 Tidy"],
        ["a81f3c9 fix name", "04e4683 add cost", "b00c1d2 drop id"],
        ["a81f3c9 commit 1", "04e4683 commit 2", "b00c1d2 commit 3"],
        ["a81f3c9 Retry 1, 2", "04e4683 Tidy", "b00c1d2 Tidy up"],
        ["d00d123 Wait, 4", "f00d456 Sort, then merge", "ace0789 Cap, 9"],
        ["d00d123 Allow 2,000", "f00d456 Tidy"],
        ["Not yet committed", "d00d123 Sort, then merge", "f00d456 Wait, 4", "ace0789 Cap, 9"],
        ["a81f3c9\tFix", "04e4683\tTidy"],
        [
            "two words",
            "it's",
            '"quoted"',
            "$(touch x)",
            "{}",
            "a,b",
            "[bold]x[/]",
            "<b>",
            "#12",
            "a|b",
            "a;b",
        ],
        ["build 1", "build 2", "build 3"],
        ["Makefile", "tags", "util.c"],
        ["numpy 1.26.4", "pandas 2.2.1"],
        ["LICENSE", "Makefile", "VERSION", "build", "src"],
        ["README", "VERSION", "setup.py", "src"],
        ["0001_initial", "0002_users", "tags", "posts"],
        ["red", "green", "name", "cost", "blue"],
        ["0032", "64", "1e5"],
        ["0,5", "1", "1,5"],
        ["1.9", "1.10", "1.10.1"],
        ["2024-01-01 10:00", "2024-01-02 10:00"],
        ["a\x0cb", "c\u2028d"],
        ["Monday 10:00", "Tuesday 11:30"],
        ["2024-01-01 10:00:00 +0100", "2024-01-02 11:00:00 +0100"],
        ["2024-01-01T10:00:00", "2024-01-02T11:00:00"],
        ["a81f3c9 Set n=3", "1234567 Fix bug 12"],
        ["1.9 beta", "1.9 final", "1.10 Oak", "2.0 Pine"],
        ["1:2.30-1", "1:2.31-1"],
        ["JDK 11", "JDK 17"],
        ["numpy>=1.25", "scipy==1.11"],
        ["8 threads", "16 threads"],
        ["001 init", "002 users"],
        ["a.py::test_x[1]", "a.py::test_y[n=2]", "b.py::test_3"],
        ["TestSort/n=10", "TestScan/size=100"],
        ["spec/a_spec.rb:12", "spec/b_spec.rb:40"],
        ["0", "0.1", "0.2"],
        ["only"],
        ["32"],
    ],
)
@pytest.mark.parametrize("header", ["", "Commit\n"])
def test_a_list_keeps_its_lines_whole(labels, header):
    assert load(header + "\n".join(labels), "--labels") == Sheet(labels, None)


@pytest.mark.parametrize(
    "content",
    [
        "8 24 12",
        "8,24,12\n",
        "[8, 24, 12]",
        "8;24;12",
        "8\n24\n\n12\n",
        "cost\n8\n24\n12",
        "minutes\n8\n24\n12",
    ],
)
def test_bare_numbers_are_costs_or_labels(content, capsys):
    assert load(content) == Sheet(range(1, 4), [8, 24, 12])
    assert "numbered 1..3" in capsys.readouterr().err
    assert load(content, "--labels", "--cost", "5") == Sheet(["8", "24", "12"], 5)


@pytest.mark.parametrize(
    ("content", "flags", "candidates", "cost"),
    [
        ("1,5\n40\n2,25", "", range(1, 4), [1.5, 40, 2.25]),
        ("1,5 40 2,25", "", range(1, 4), [1.5, 40, 2.25]),
        ("1,5\n2,25", "--decimal comma", range(1, 3), [1.5, 2.25]),
        ("32,5\n64,25", "", ["32", "64"], [5, 25]),
        ("32 100\n64 250", "", ["32", "64"], [100, 250]),
        ("a\t1,200\nb\t900", "--decimal point", ["a", "b"], [1200, 900]),
        ("a\t1,200\nb\t900", "--decimal comma", ["a", "b"], [1.2, 900]),
        ("a\t1,200\nb\t0,125", "", ["a", "b"], [1.2, 0.125]),
        ("a\t1.125\nb\t2.250", "", ["a", "b"], [1.125, 2.25]),
        ("a,1.125\nb,900", "", ["a", "b"], [1.125, 900]),
        (f"a,{10**30 + 1}\nb,{10**30 + 1}.0", "", ["a", "b"], [10**30 + 1] * 2),
        ("a,1\nb,\nc\nd,0", "--cost 7", ["a", "b", "c", "d"], [1, 7, 7, 0]),
        ("old build   40\nnew build    2", "", ["old build", "new build"], [40, 2]),
        ("label cost\nold build 40\nnew 2", "", ["old build", "new"], [40, 2]),
        ("build 1\nbuild 2\nold build 3", "--delimiter none", ["build 1", "build 2", "old build 3"], None),
        ("my old one 4\nmy new one 2", "--delimiter space", ["my old one", "my new one"], [4, 2]),
        ("Times, in minutes\n\na;1,5\nb;2,5", "", ["a", "b"], [1.5, 2.5]),
        ("a&nbsp;,1\nb,2\nc,3", "", ["a&nbsp;", "b", "c"], [1, 2, 3]),
        ("1m 30s\n2m 10s", "", range(1, 3), [90, 130]),
        ("a,5m\nb,\nc,0", "--cost 1h", ["a", "b", "c"], [300, 3600, 0]),
        ("commit,duration\na,slow", "--cost 3", ["a"], 3),
        ('"one\n\n# two"\nb', "", ["one\n\n# two", "b"], None),
        ('"one\ntwo",4\nb,5', "", ["one\ntwo", "b"], [4, 5]),
        ("p,4\nq,9\nTotal,3", "", ["p", "q", "Total"], [4, 9, 3]),
        ("low,1\nhigh,40\nmax,40", "", ["low", "high", "max"], [1, 40, 40]),
        ("low,1\nhigh,4\nmax,9\nTotal,14", "", ["low", "high", "max"], [1, 4, 9]),
        ("p,1\nq,2\nmean,9", "", ["p", "q", "mean"], [1, 2, 9]),
        ("p,5\nq,5\nmin cut,5", "", ["p", "q", "min cut"], [5, 5, 5]),
        ("low,1\nhigh,4\nmax,9\nGrand Total,4.7", "", ["low", "high", "max"], [1, 4, 9]),
        ("My machines\n\n32,5\n64,7", "", ["32", "64"], [5, 7]),
        ("0\n5\n10", "", range(1, 4), [0, 5, 10]),
        ("0\n5\n0\n3", "", range(1, 5), [0, 5, 0, 3]),
        ("a,0\nb,4", "", ["a", "b"], [0, 4]),
        (b"a\x81,1\nb,2", "", ["a\x81", "b"], [1, 2]),
        ("Tags\n2.0\n2.1rc1", "--labels", ["2.0", "2.1rc1"], None),
        ("Nightly builds\ncommit\nd00d123\nf00d456", "", ["d00d123", "f00d456"], None),
        ("Nightly builds\ncommit\nred\nblue", "", ["red", "blue"], None),
        ("Cost report\nExported on Monday\nname\nred", "", ["red"], None),
        ("Nightly builds\ncommit\nd00d123 Fix it", "", ["d00d123 Fix it"], None),
        ("main\nversion\nv1", "", ["main", "version", "v1"], None),
        ("red\n\nname\n\nblue", "", ["red", "name", "blue"], None),
        ("red,,\nname,,\nblue,,", "", ["red", "name", "blue"], None),
        ("Build times\n\nold one,4\n\nnew one,", "--cost 7", ["old one", "new one"], [4, 7]),
        ("Timings (minutes)\n\na 4\n\nb 5\n\nc 6", "", ["a", "b", "c"], [4, 5, 6]),
        ("id  Cost (min)  note\n\na   4   x\nb   5   y", "", ["a", "b"], [4, 5]),
        ("step,build minutes\na; b,48", "", ["a; b"], [48]),
        ("a\t900\nb\t300\nTotal\t1,200", "", ["a", "b"], [900, 300]),
        ("Cost report\nTeam: infra\ncost\n4\n5\n6", "", range(1, 4), [4, 5, 6]),
        ("311251d,14", "", ["311251d"], [14]),
        ("test,p50,p99\nx,1.5,2", "--label-column test --cost-column p99", ["x"], [2]),
        ("d00d123 Wait,4\nf00d456 Cap,9", "", ["d00d123 Wait", "f00d456 Cap"], [4, 9]),
        ('["8", "a, b", 1.10]', "", ["8", "a, b", "1.10"], None),
        ('{"commit": "a", "cost": 4}', "", ["a"], [4]),
        ('{"name": 5, "size": 3}', "", ["name", "size"], [5, 3]),
        ('{"lr": 1}\n{"lr": 2}', "--delimiter none", ['{"lr": 1}', '{"lr": 2}'], None),
        ('"a:\nb" : "4"\nc:2', "--delimiter :", ["a:\nb", "c"], [4, 2]),
        ('id, cost\n"one\ntwo" , 4\nb, 5', "", ["one\ntwo", "b"], [4, 5]),
        ('| "" | "id" | "cost" |\n| "0" | "a" | "" |', "--cost 7", ["a"], [7]),
        ("5 minutes\n10 minutes\n7 minutes", "", range(1, 4), [300, 600, 420]),
        ("100 200 300", "", range(1, 4), [100, 200, 300]),
        ('[{"sha": "a", "commit": {"by": "b"}, "tags": [], "cost": 4}]', "", ["a"], [4]),
        ("d00d123 Wait | 4\nf00d456 Cap | 9", "", ["d00d123 Wait", "f00d456 Cap"], [4, 9]),
        ("name cost note\n\na 1,5 x\nb 2 y", "", ["a", "b"], [1.5, 2]),
        ("5 min, 10 min", "", range(1, 3), [300, 600]),
        ("a  0 days 00:01:30\nb  0 days 00:02:00", "", ["a", "b"], [90, 120]),
        ("Commit ID\nd00d123 Fix it\nf00d456 Add one", "", ["d00d123 Fix it", "f00d456 Add one"], None),
        ("Version name\nBig Sur\nMojave", "--header", ["Big Sur", "Mojave"], None),
        ("d00d123 | 5\nf00d456 | 7", "", ["d00d123", "f00d456"], [5, 7]),
        ("32,7\n64,5\n128,\n256,9", "--cost 1", ["32", "64", "128", "256"], [7, 5, 1, 9]),
        ("    name  cost\n512 fp16     4\n768 fp16     5", "", ["512 fp16", "768 fp16"], [4, 5]),
        ("Last week, by team\na,4\nb,5", "", ["a", "b"], [4, 5]),
        ("id,SECTION\na,x\nb,y", "", ["a", "b"], None),
        ("commit,elapsed\na,1m\nb,5s", "", ["a", "b"], [60, 5]),
        ("commit,elapsed\na,1m\nb,5s", "--cost 3s", ["a", "b"], 3),
        ("commit,time,cost\na,7,1\nb,8,2", "", ["a", "b"], [1, 2]),
        ("commit,time\na,2024-01-01 10:00\nb,2024-01-02 11:00", "", ["a", "b"], None),
        ("| Build | Time |\n|---|---|\n| a | 1 |\n| b | 2 |", "", ["a", "b"], [1, 2]),
        ("id,cost\na,$-\nb,$4.00", "", ["a", "b"], [0, 4]),
        ("a,120:30\nb,1:05", "", ["a", "b"], [7230, 65]),
        ("lint ✓,4\ntest ✓,9", "", ["lint ✓", "test ✓"], [4, 9]),
        ("v1.0\nv1.1", "", ["v1.0", "v1.1"], None),
        ("a,1\nb,2".encode("utf-16-le"), "--encoding utf-16-le", ["a", "b"], [1, 2]),
        ("a:4\nb:2", "--delimiter :", ["a", "b"], [4, 2]),
        ('label\n"a, b"\n"say ""x"""\nc', "", ["a, b", 'say "x"', "c"], None),
        ("My builds\n\ncommit\na\nb", "", ["a", "b"], None),
        ("a,,\nb,,\n,,", "", ["a", "b"], None),
        ("commit,subject\na,Fix\nb,Tidy", "", ["a", "b"], None),
        ("commit,pr\na,17\nb,18", "--cost 3", ["a", "b"], 3),
        ("commit,pr\na,17\nb,18", "--cost-column PR", ["a", "b"], [17, 18]),
        ("id,tag,cost\n1,a,5\n2,b,6", "--label-column Tag", ["a", "b"], [5, 6]),
        ("Bau,Preis\na,5\nb,6", "--header --cost-column Preis", ["a", "b"], [5, 6]),
        ("name\nid\nx", "--no-header", ["name", "id", "x"], None),
        ("batch\n32\n64", "--header", ["32", "64"], None),
        ("я,1\nб,2".encode("cp1251"), "--encoding cp1251", ["я", "б"], [1, 2]),  # noqa: RUF001
    ],
)
def test_evidence_and_flags(content, flags, candidates, cost):
    assert load(content, *flags.split()) == Sheet(candidates, cost)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name,cost\na,1\nb,\n", ["line 3", "'b'", "--cost"]),
        ("name,cost\na,1\nb,2\na,3\n", ["lines 2 and 4", "'a'"]),
        ("name\tcost\na\t2,500\nb\t7\n", ["line 2", "2.5 or 2500", "--decimal"]),
        ("a;2.500\nb;7\n", ["line 1", "2.5 or 2500", "--decimal"]),
        ("a;1,5\nb;2.5\n", ["line 2", "'2.5'", "--decimal"]),
        ("name,cost\na,1\nb,-2\n", ["line 3", "negative"]),
        ("name,cost\na,nan\n", ["line 2", "'nan'"]),
        ("a,40 min\nb,2\n", ["'2' (line 2) has no unit", "'40 min' (line 1) is a duration"]),
        ("id,cost,fail_cost\na,5m,7\n", ["fail_cost '7'", "no unit"]),
        ("a,5m\nb,1,200 s\n".replace(",", ";", 2), ["line 2", "1.2 or 1200", "--decimal"]),
        ("commit,duration\na,slow\nb,quick\n", ["line 2", "'slow'"]),
        ("commit,duration,note\na,,x\nb,,y\n", ["line 2", "no cost"]),
        ("commit,minutes,price\na,1,2\nb,3,4\n", ["'minutes', 'price'", "--cost-column"]),
        ("test,p50,p99\nx,1.5,2\ny,3,4\n", ["line 1", "'test', 'p50', 'p99'", "--cost-column"]),
        ("a,1\nb,2\ncommit,cost\nd,3\n", ["line 3", "--no-header"]),
        ("id,cost\na,1\nid,cost\nb,2\n", ["line 3", "'cost'"]),
        ('{"runs": [1, 2]}', ["JSON", "'runs'"]),
        ('[["a", 1], ["b", 2]]', ["item 1", "JSON"]),
        ('["a", {"id": "b"}]', ["item 2", "JSON"]),
        ('[{"id": "a", "cost": 1, "cost": 2}]', ["item 1", "repeats a key"]),
        ('[{"id": "a", "cost": {"mean": 1}}]', ["JSON", "'cost'"]),
        ("first,TBD\nb,5\nc,6\n", ["line 1", "no cost"]),
        ("commit,buildCost\na,5 coins\nb,7 coins\n", ["line 2", "'5 coins'"]),
        ("id,cost\na,5 USD\nb,CHF 7\n", ["line 3", "one currency"]),
        ("id,cost\na,4K\n", ["line 2", "'4K' is not a number or a duration"]),
        ("id,cost\na,-5s\n", ["line 2", "negative"]),
        ('{"id": ["a", "b"], "cost": [1]}', ["'id', 'cost'", "differ in length"]),
        ("a,5\nb\nc\nd\n", ["line 1", "--delimiter"]),
        ("a  40  2024-01-02\nb   2  2024-01-03\n", ["line 1", "header row", "--delimiter none"]),
        ("Commits\na|40 min|x\nb|2 min|y\n", ["line 2", "header row"]),
        ("0,1\na,40\nb,2\n", ["line 1", "--header"]),
        ("0\nd00d123\n0f00d45\n", ["line 1", "--header"]),
        ("id,cost\na," + "111s" * 14 + "!\n", ["line 2", "not a number"]),
        ('{"a": 1, "a": 2}', ["items 1 and 2", "twice"]),
        ('{"a": 1, "b": null}', ["item 2", "'b' has no cost"]),
        ('[\n{"id": "a"},\n', ["line 3", "broken JSON"]),
        pytest.param("[" * 10**5, ["JSON", "deeply"], id="deep"),
        ('[{"run": {"id": "a"}}]', ["JSON", "no label"]),
        ("-\n\na,1\nb,2", ["line 1", "no cost"]),
        ("a,1\nb,oops\n", ["line 2", "'oops'"]),
        ("[]", ["no candidates"]),
        ("a,$4\nb,€2\n", ["line 2", "currency"]),
        ("name,cost\na,1\n,2\n", ["line 3", "blank"]),
        ("name,cost\na,1,5\n", ["line 2", "3 cells"]),
        ('name,cost,note\na,1,"open\nb,2,x\n', ["line 2", "quote"]),
        ("name cost weight\na 1 2\nb 3 1\nc   2\n", ["line 4", "blank"]),
        ("name,cost,weight\na,1,\nb,1,2\n", ["line 2", "weight"]),
        ("name,cost,Cost\na,1,2\n", ["line 1", "rename"]),
        ("commit,pr\na,17\nb,18\n", ["'pr'", "--cost-column"]),
        ("x,y,cost\na,b,1\n", ["line 1", "--label-column"]),
        ("Bau,Preis\na,5\nb,6\n", ["line 1", "--header"]),
        ("batch\n32\n64\n", ["line 1", "--no-header"]),
        ("a,1,2\nb,3,4\n", ["line 1", "header"]),
        ("40,a\n2,b\n", ["line 1", "header"]),
        ("1 2 3\n4 5 6\n", ["line 1", "one on each line"]),
        ("1,5\n7,25\n2,5\n", ["line 1", "--delimiter"]),
        ("8\n2x4\n12\n", ["line 2", "--labels"]),
        (("\x1b[2J\n" * 2).encode("utf-16"), ["\\x1b[2J"]),
        ("", ["no candidates"]),
        ("Some title\n\nname,cost\n", ["no candidates"]),
        (b"PK\x03\x04\x14\x00", ["workbook", "CSV"]),
        (b"abcdefg,1\nb\x00,2\n", ["line 2", "not text"]),
        (CLEAN.encode("utf-16-le"), ["--encoding utf-16-le"]),
        (CLEAN.encode("utf-16-be"), ["utf-16-be"]),
        ("commit,time\na,1700000000\nb,1700000900\n", ["'time'", "--cost-column"]),
        (DUCKDB_BOX.replace("2e3 ", " ·  "), ["line 6", "left out"]),
    ],
)
def test_refusals_name_the_place_and_the_way_out(content, words):
    message = refusal(content, default_cost=1)
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("content", "line", "advice"),
    [
        ("a=40\nb=2\nc=12", 1, "--delimiter '='"),
        ("a:40\nb:2\nc:12", 1, "--delimiter ':'"),
        ("a 0:00:40\nb 0:00:02\nc 0:00:12", 1, "--delimiter ' '"),
        ("commit\na  40\nb   2\nc  12\nName: cost, dtype: int64", 2, "--delimiter ' '"),
        ("a (40 s)\nb (2 s)\nc (12 s)", 1, "the brackets, and give --delimiter ' '"),
        (" 40 a\n  2 b\n 12 c", 1, "--delimiter ' ' and a header row 'cost label'"),
        ("40 s a\n2 s b\n12 s c", 1, "--delimiter ' ' and a header row 'cost label'"),
        ("40: a\n2: b\n12: c", 1, "--delimiter ':' and a header row 'cost:label'"),
    ],
)
def test_costs_are_never_dropped_and_the_advice_reads_them(content, line, advice):
    message = refusal(content, default_cost=1)
    assert f"line {line}:" in message
    assert advice in message
    delimiter, *header = advice.split("'")[1::2]
    rows = [re.sub("[()]", "", row) for row in content.splitlines() if re.search(r"\b\d", row)]
    assert load("\n".join(header + rows), f"--delimiter={delimiter}") == Sheet(["a", "b", "c"], [40, 2, 12])
    whole = [row.strip() for row in content.splitlines()[line - 1 :]]
    assert load(content, "--delimiter=none").candidates == load(content, "--cost=1").candidates == whole


def test_the_advised_header_names_the_columns_in_their_order():
    assert r"'cost\tlabel'" in refusal("40\tbuilds/a\n2\tbuilds/b")
    assert load("cost\tlabel\n40\tbuilds/a\n2\tbuilds/b") == Sheet(["builds/a", "builds/b"], [40, 2])


@pytest.mark.parametrize("gap", [" ", "   "])
def test_a_comma_within_each_cost_is_not_taken_for_the_delimiter(gap):
    content = f"a81f3c9{gap}7,9\nv2{gap}89,25\n"
    assert "--delimiter space or --delimiter ','" in refusal(content)
    assert load(content, "--delimiter=space") == Sheet(["a81f3c9", "v2"], [7.9, 89.25])
    assert load(content, "--delimiter=,").cost == [9, 25]
    assert load("build 1,40\nbuild 2,5\n") == Sheet(["build 1", "build 2"], [40, 5])
    assert load("gcc 9,40\ngcc 10,35\nicc 3,7\n") == Sheet(["gcc 9", "gcc 10", "icc 3"], [40, 35, 7])


@pytest.mark.parametrize("place", [0, 1, 300])
def test_a_stray_line_is_named_wherever_it_stands(place):
    lines = [f"v{i} 4.5" for i in range(300)]
    lines.insert(place, "Command exited with status 1")
    assert f"line {place + 1}: 'Command" in refusal("\n".join(lines), default_cost=1)


@pytest.mark.parametrize("costs", [[40, 2, 12], [2.5, 12.0, 40.0]])
def test_the_header_that_pandas_gives_a_series_is_no_cost(costs):
    content = "\n".join(map(str, [0, *costs]))
    assert "line 1: '0' could be a header" in refusal(content)
    assert load(content, "--header").cost == costs
    assert load(content, "--no-header").cost == [0, *costs]


@pytest.mark.parametrize(
    ("in_order", "pair"),
    [
        ("1.1 1.2 1.9 1.10 1.11 2.0", "'1.11' comes before '1.2'"),
        ("3.8 3.9 3.12 3.13", "'3.13' comes before '3.8'"),
        ("v1.0.0 v1.2.0 v1.10.0 v2.0.0 vnext", "'v1.10.0' comes before 'v1.2.0'"),
        ("0.9 1.0rc1 1.0 1.1", "'1.0' comes before '1.0rc1'"),
        ("build-1 build-2 build-10 build-11", "'build-11' comes before 'build-2'"),
        ("32 64 128 256", "'256' comes before '32'"),
        ("0.5 2.5 8 16", "'16' comes before '2.5'"),
        ("128M 256M 1G 2G", "'1G' comes before '256M'"),
    ],
)
def test_labels_that_were_sorted_as_text_are_refused(in_order, pair):
    labels = in_order.split()
    for given_order in (labels, labels[::-1]):
        assert load("\n".join(given_order), "--labels").candidates == given_order
    as_text = sorted(labels)
    assert pair in refusal("\n".join(as_text), "--labels")
    assert pair in refusal("id,cost\n" + "".join(f"{label},1\n" for label in as_text))
    assert "sort -V, or insist with --keep-order" in refusal("\n".join(as_text[::-1]), "--labels")
    assert load("\n".join(as_text), "--labels", "--keep-order").candidates == as_text


@pytest.mark.parametrize(
    "labels",
    [
        "0.1 0.25 0.5 0.75 1.0 1.25 1.5",
        "0,25 0,5 1",
        "100 20 3",
        "1e-3 1e-4 1e-5",
        "1.1.1 1.1.1a 1.1.1b",
        "10ab3f2 2bcd111 3aaaaaa 45bbbbb",
        "test_1 test_10 test_2",
    ],
)
def test_alphabetical_order_may_be_the_right_one(labels):
    assert load(labels.replace(" ", "\n"), "--labels").candidates == labels.split()


def test_all_columns_their_defaults_and_reversal():
    content = "Weight,Fail cost,label,cost\n1,9,a,2\n0.5,,b,3\n"
    assert load(content) == Sheet(["a", "b"], [2, 3], [9, 3], [1, 0.5])
    assert load(content, "--fail-cost", "1,5").reversed() == Sheet(["b", "a"], [3, 2], [1.5, 9], [0.5, 1])
    assert load("a\nb", "--fail-cost", "4", default_cost=1).reversed() == Sheet(["b", "a"], 1, 4)


@pytest.mark.parametrize("flag", ["--cost=-1", "--cost=inf", "--cost=1,200", "--cheap=x", "--delimiter=ab"])
def test_bad_flags(flag):
    with pytest.raises(argparse.ArgumentError):
        PARSER.parse_args([flag])


def test_unreadable_paths(tmp_path):
    for path in (tmp_path, tmp_path / "missing.csv"):
        with pytest.raises(ValueError, match=f"{path.name}.*readable file"):
            load_file(str(path), PARSER.parse_args([]), bare_numbers_are_costs=True, default_cost=None)


@pytest.fixture
def cheap(tmp_path):
    def write(content, cost=1):
        path = tmp_path / f"cached={cost}.txt"
        path.write_text(content)
        return f"--cheap={path}={cost}"

    return write


def test_cheap_matches_short_and_long_commit_ids(cheap, capsys):
    commits = f"{'1234567a' * 5}\nbeef012 Fix it\n{'c' * 40}\n10240\nv1"
    listed = cheap(f"commit\n1234567\nBEEF012{'f' * 33}\n1024\nv1\ngone\n")
    assert load(commits, "--cost=40", listed, cheap("v1\ncccc Tidy", 2)).cost == [1, 1, 2, 40, 1]
    assert "no candidate: 2, such as '1024' on line 4" in capsys.readouterr().err


def test_cheap_overrides_a_column_and_fills_its_blanks(cheap):
    sheet = load("id,cost,fail_cost\na,5,\nb,,8\nc,7,\n", cheap("a\nb"))
    assert (sheet.cost, sheet.fail_cost) == ([1, 1, 7], [1, 8, 7])
    assert load("a\nb", cheap(""), default_cost=3).cost == [3, 3]


def test_cheap_may_list_a_label_of_two_lines(cheap):
    assert load('"one\ntwo",4\nb,5', cheap('"one\ntwo"\n')).cost == [1, 5]


def test_cheap_refusals(cheap):
    assert "matches both" in refusal("abcd01\nabcd02", "--cost=4", cheap("abcd"))
    assert "no entry is a candidate" in refusal("a\nb", "--cost=4", cheap("c"))
    assert "--cost" in refusal("a\nb", cheap("a"))
    with pytest.raises(ValueError, match="only once"):
        load("a\nb", "--cheap=-=1")


def test_ranges(cheap):
    def priced(numbers, *flags):
        return load_range(numbers, PARSER.parse_args(flags), default_cost=None)

    huge = range(10**30)
    assert priced(huge) == Sheet(huge, None)
    assert priced(huge, "--cost=2", "--fail-cost=3").reversed() == Sheet(huge[::-1], 2, 3)
    assert priced(range(32, 97, 32), "--cost=9", cheap("64")).cost == [9, 1, 9]
    assert priced(range(32, 97, 32), cheap("64")).cost == [32, 1, 96]
    with pytest.raises(ValueError, match="limit"):
        priced(huge, cheap("64"))


@pytest.mark.parametrize(
    ("piece", "limit"), [(b"y\n", "10,000,000 rows"), (b"y\r", "rows"), (b"yy", "32 MiB")]
)
def test_endless_input_is_refused(piece, limit, monkeypatch):
    monkeypatch.setattr(_text, "MAX_BYTES", 32 * 2**20)
    with pytest.raises(ValueError, match=limit):
        _text.read_text(SimpleNamespace(read=lambda size: piece * (size // 2)), None)


PIECES = [
    *'\n\n\n,,;\t| "#.-$e[]{}:ms',
    "1",
    "200",
    "a",
    "cost",
    "id",
    "weight",
    "fail_cost",
    "sep=",
    "--",
    "total",
    "max",
    "0",
    "=",
    "CHF",
]
FLAGS = ["--labels", "--header", "--no-header", "--cost=1", "--decimal=comma", "--label-column=a"]
FLAGS += ["--cost-column=a", "--delimiter=none", "--delimiter=space", "--delimiter=,", "--encoding=utf-16"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    st.lists(st.sampled_from(FLAGS), max_size=2),
)
def test_any_bytes_give_a_sheet_or_a_clear_error(content, flags):
    try:
        sheet = load(content, *flags, default_cost=1)
    except ValueError:
        message = refusal(content, *flags, default_cost=1)
        assert "; " in message or "is not among" in message  # a way out, which Python's own errors lack
        return
    assert len(set(sheet.candidates)) == len(sheet.candidates) > 0
    for values in (sheet.cost, sheet.fail_cost, sheet.weights):
        if isinstance(values, list):
            assert len(values) == len(sheet.candidates)
            assert all(0 <= value < float("inf") for value in values)


def test_a_blank_among_bare_costs_keeps_its_place(capsys):
    assert load('cost\n5\n""\n3\n', "--cost=40") == Sheet(range(1, 4), [5, 40, 3])
    assert "line 3" in refusal('cost\n5\n""\n3\n')
    assert load("5\n\n3\n9\n").cost == [5, 3, 9]
    assert "skipped blank lines" in capsys.readouterr().err


def test_a_first_row_with_no_cost_is_not_lost_as_a_title():
    content = "first build,\nv2,5\nv3,3\n"
    assert "--no-header" in refusal(content, "--cost=40")
    assert load(content, "--cost=40", "--no-header").cost == [40, 5, 3]


def test_a_coloured_log_keeps_its_lines_whole():
    log = ["\x1b[33md00d123\x1b[m Sort, then merge", "\x1b[33mf00d456\x1b[m Wait, 4", "ace0789 Cap, 9"]
    assert load("\n".join(log), "--encoding=utf-8") == Sheet(log, None)


def test_a_doubtful_total_must_add_up():
    assert load("step,cost\nmap,40\nfilter,1\nsum,3\n").cost == [40, 1, 3]
    assert load("step,cost\nmap,40\nfilter,1\nTotal (min),41\n").cost == [40, 1]


def test_a_size_is_not_a_commit_id(tmp_path):
    (tmp_path / "cheap").write_text("1024 fp32\n")
    assert "1024 fp32" in refusal("512 fp16\n1024 fp16\n", "--cost=40", f"--cheap={tmp_path / 'cheap'}=1")


def test_price_options_take_durations():
    assert load("a\nb", "--cost=1m30s", "--fail-cost=0", "--budget=2h") == Sheet(["a", "b"], 90, 0)


def test_a_size_may_cost_its_own_value():
    args = PARSER.parse_args(["--cost=size"])
    assert load_range(range(5), args, default_cost=1) == Sheet(range(5), None)
    with pytest.raises(ValueError, match="for a range"):
        load("a\nb", "--cost=size")


def test_one_typed_label():
    finder = Finder(["beef012 Fix it", "beef9" + "0" * 35, 7])
    assert finder.find("beef012") == finder.find("BEEF012" + "a" * 33) == "beef012 Fix it"
    assert (finder.find("beef9"), finder.find("7"), finder.find("gone")) == ("beef9" + "0" * 35, 7, None)
    with pytest.raises(ValueError, match="matches both"):
        finder.find("beef")
    assert [Finder(range(0, 10**40, 2)).find(text) for text in ("0", "+4", "5", "x")] == [0, 4, None, None]


def test_a_list_for_another_option(tmp_path):
    path = tmp_path / "skip"
    path.write_text("12\n# slow\n7\n")
    assert load_list("--skip", str(path), Finder(range(10**40))) == [12, 7]
    with pytest.raises(ValueError, match=r"^--skip .*no entry is a candidate"):
        load_list("--skip", str(path), Finder(["a"]))


def test_a_cheap_directory_is_read_again(tmp_path, cheap, capsys):
    cache = tmp_path / "cache"
    cache.mkdir()
    flags = [f"--cheap={cache}=2", cheap("c\ngone", 3)]
    sheet = load("id,cost,fail_cost\nabcd01,9,\nabcd02,8,20\nc,7,", *flags).reversed()
    finder = Finder(["abcd01" + "f" * 34, "abcd02", "c"])
    mapping = load_cheap(finder, PARSER.parse_args(flags))

    def prices_now():
        rules = sheet.cheap.rules(sheet.cheap.now(Finder(sheet.candidates)))
        return Sheet(sheet.candidates, *([price_of(rule, c) for c in sheet.candidates] for rule in rules))

    assert sheet == prices_now() == Sheet(["c", "abcd02", "abcd01"], [3, 8, 9], [3, 20, 9])
    capsys.readouterr()
    for name in ("abcd01", "abcd", "c", ".lock"):
        (cache / name).touch()
    assert prices_now() == Sheet(sheet.candidates, [2, 8, 2], [2, 20, 2])
    assert mapping.now(finder) == {"abcd01" + "f" * 34: 2, "c": 2}
    cache.rename(tmp_path / "wiped")
    assert prices_now() == sheet
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("0m45.125s", 45.125),
        ("1.01 min", 60.6),
        ("1,5 h", 5400),
        ("250ms", 0.25),
        ("12µs", 12e-6),
        ("0.0014ms", 1.4e-6),
        ("1e3s", 1000),
        ("1min 30s", 90),
        ("2 Hours, 5 Minutes", 7500),
        ("1:02:03", 3723),
        ("0:01.50", 1.5),
        ("1 day, 0:00:05", 86405),
        ("0 days 00:00:01.250000", 1.25),
        ("1-02:03:04", 93784),
        ("1.02:03:04", 93784),
        ("P1D", 86400),
        ("PT1M30S", 90),
        ("P1DT0H0M0.5S", 86400.5),
    ],
)
def test_durations(text, seconds):
    assert read_price(text).value == seconds
    assert load(f'id,duration\na,"{text}"\nb,0s').cost == [seconds, 0]


@pytest.mark.parametrize(
    "text",
    [
        "1.2.3s",
        "1:75",
        "1:30",
        "1M",
        "P1M",
        "1mo",
        "1y",
        "1h30",
        "1h,30m",
        "5 dogs",
        "9" * 30 + "d",
    ],
)
def test_what_only_looks_like_a_duration_is_refused(text):
    with pytest.raises(ValueError, match="write it like"):
        read_price(text)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,1:30\nb,12:05", "minutes and seconds"),
        ("d00d123,1700000000\nf00d456,1700000900", "look like dates"),
    ],
)
def test_a_doubtful_number_is_noted(content, words, capsys):
    load(content)
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (ROWS, "3 candidates, '007' to 'Renée'; costs from column 2"),
        (CLEAN.encode("utf-8-sig"), "3 candidates, '007' to 'Renée'; costs from column 'cost'"),
        (
            CLEAN.encode("cp1252"),
            "3 candidates, '007' to 'Renée'; costs from column 'cost'; read as windows-1252",
        ),
        ("release\nv1\nv2", "3 candidates, 'release' to 'v2'; all cost 1"),
        ("40\t2048\n44\t4096", "2 candidates, '40' to '44'; costs from column 2"),
        (
            "id,cost,duration\na,1,slow",
            "1 candidate, 'a'; costs from column 'cost'; skipped column 'duration'",
        ),
        (
            "Batch size,Accuracy\n32,0.9\n64,0.8",
            "2 candidates, '32' to '64'; costs from column 2; "
            "skipped the title 'Batch size,Accuracy' on line 1",
        ),
        (
            "id,time,weight\na,1m,1\nb,2m,3\nTotal,3m,4",
            "2 candidates, 'a' to 'b'; costs in seconds from column 'time'; weights from column 'weight'; "
            "skipped the total on line 4",
        ),
    ],
)
def test_one_line_says_how_the_file_was_read(content, line, capsys):
    load(content, default_cost=1)
    assert capsys.readouterr().err == f"costsearch: standard input: {line}\n"


def test_a_refusal_names_an_encoding_that_was_guessed():
    assert "read as windows-1252; --encoding" in refusal((CLEAN + "Zoé,slow\n").encode("cp1252"))


def test_memory_follows_the_size_of_a_file_and_not_its_width():
    rows = "".join(f"v{i},5\n" for i in range(2000))
    load(CLEAN)  # imports
    tracemalloc.start()
    try:
        assert load(f"id,cost{',' * 16382}\n{rows}last,5{',' * 16382}ok").cost == [5] * 2001
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6  # a pointer for each cell would be 260 MB
