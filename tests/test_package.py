"""What importing does, which back end it picks, and what is public."""

import os
from importlib import resources

import pytest
from support import run_python

import costsearch as cs

WITHOUT_EXTENSION = "import sys; sys.modules['costsearch._kernels.compiled.frontier'] = None\n"


def asking_for(backend):
    return {"env": os.environ | {"COSTSEARCH_BACKEND": backend}}


def test_only_the_standard_library_is_loaded(backend):
    script = """
import sys
before = set(sys.modules)
import costsearch as cs
for objective in ("worst", "expected"):
    cs.solve(cs.Game(200, lambda k: k % 7), objective).to_text()
    cs.cost_table(cs.Game(9), objective)
print(cs.backend(), *{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    name, *loaded = run_python("-c", script).stdout.split()
    assert name == backend
    assert [module for module in loaded if "cython" not in module] == ["costsearch"]


def test_a_missing_extension_warns_once_before_slow_work():
    script = """
import warnings, costsearch as cs
warnings.simplefilter("always")
print(cs.backend(), cs.get_money_amount(200))
print("quick work is done", file=sys.stderr)
for _ in range(2):
    try:
        cs.cost_table(cs.Game(5000), progress=lambda done: done and 1 / 0)
    except ZeroDivisionError:
        pass
"""
    done = run_python("-c", WITHOUT_EXTENSION + script, **asking_for("auto"))
    assert done.stdout == "python 952\n"
    assert done.stderr.startswith("quick work is done")
    assert done.stderr.count("RuntimeWarning") == 1
    assert "the extension did not load" in done.stderr
    assert "Warning" not in run_python("-c", WITHOUT_EXTENSION + script, **asking_for("python")).stderr


def test_version_says_why_the_extension_did_not_load():
    script = WITHOUT_EXTENSION + "from costsearch.cli import _main; _main(['--version'])"
    assert "python back end: the extension did not load" in run_python("-c", script, **asking_for("")).stdout


@pytest.mark.parametrize(("asked", "message"), [("compiled", "did not load"), ("fast", "must be auto,")])
def test_a_back_end_that_cannot_be_had_fails_loudly(asked, message):
    done = run_python("-c", WITHOUT_EXTENSION + "import costsearch", **asking_for(asked))
    assert done.returncode == 1
    assert message in done.stderr.splitlines()[-1]


def test_nothing_is_public_by_accident():
    public = {
        cs: {*cs.__all__, "cli"},
        cs.Game: {"candidates", "pay_for_hit"},
        cs.Bisection: {"candidates"},
        cs.Node: {"guess", "lower", "higher"},
        cs.CostTable: {"options", "plot", "problem", "objective"},
        cs.Search: {"next", "tell", "undo", "run", "pending", "exact", "result"},
        cs.Strategy: {
            *("worst_cost", "expected_cost", "max_probes", "first_guess", "problem", "objective", "root"),
            *("path", "to_json", "from_json", "to_text", "to_dot", "plot"),
        },
    }
    for owner, names in public.items():
        assert {name for name in dir(owner) if not name.startswith("_")} | (names & {"cli"}) == names


def test_types_are_shipped():
    package = resources.files("costsearch")
    assert (package / "py.typed").is_file()
    for name in cs._kernels.python.__all__:
        assert (package / "_kernels" / "compiled" / f"{name}.pyi").is_file()
