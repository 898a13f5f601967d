"""Runs the manual's examples: `pycon` blocks by doctest, and `console` blocks by bash."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT

pytestmark = pytest.mark.once

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


@pages_with("pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    failed, tried = doctest.DocTestRunner(verbose=False).run(examples)
    assert tried
    assert not failed


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="the examples are for bash")
@pages_with("console")
def test_shell_examples(page, tmp_path):
    alias = f'costsearch() {{ {shlex.quote(sys.executable)} -m costsearch "$@"; }}'
    environment = {name: value for name, value in os.environ.items() if name != "COLUMNS"} | {
        "PYTHONUTF8": "1"
    }
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(
            ["bash", "-c", f"{alias}\n{command}"],
            cwd=tmp_path,
            env=environment,
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, done.stdout) == (0, shown), f"{command}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.skipif(sys.platform == "emscripten", reason="it needs processes")
def test_the_tutorial_shows_what_check_says(tmp_path):
    page = ROOT / "docs" / "tutorial.md"
    (tmp_path / "mine.py").write_text(*blocks(page, "python"))
    command = [sys.executable, "-m", "costsearch", "check", "mine.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert [done.stdout] == blocks(page, "text")
