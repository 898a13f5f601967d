"""What the tests of costsearch bisect share: running it, scripts, and git repositories."""

import io
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from support import ROOT

from costsearch._git.checkouts import stamps
from costsearch._search import Search
from costsearch.cli import _app, _main

COSTSEARCH = [sys.executable, "-m", "costsearch"]
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
_build_parser_once = cache(_app.build_parser)  # which takes longer than most commands


class Done(NamedTuple):
    returncode: int
    stdout: str
    stderr: str

    @property
    def answer(self):
        return json.loads(self.stdout)


@pytest.fixture(name="bisect", autouse=True)
def bisect_fixture(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in a new directory, away from the user's settings for git."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:  # a hook's would name its own repo
        monkeypatch.delenv(name)
    for name in ("work", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LC_ALL", "C")  # git speaks English, and every program starts sooner
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    # A checkout waits for the next second where two versions of a file have one size. Only caches care.
    monkeypatch.setattr(stamps, "time", SimpleNamespace(time=time.time, sleep=lambda seconds: None))
    monkeypatch.setattr(_app, "build_parser", _build_parser_once)

    def run(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Done(_main(["bisect", *line.split(), *more]), *capfd.readouterr())

    return run


def python(code):
    return "--", sys.executable, "-S", "-c", f"import os, sys; label = sys.argv[1]; {code}", "{}"


def fails_from(first):
    if os.name == "posix":  # much quicker to start
        return "--", "test", "{}", "-lt", str(first)
    return python(f"sys.exit(int(label) >= {first})")


def shell(code):
    return "--", "sh", "-c", code, "sh", "{}"


def journalled(path="j"):
    return Search.open(path)


def put(path, text="mine", mode=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    if mode:
        Path(path).chmod(mode)


def script(name, body):
    put(name, f"#!/bin/sh\n{body}\n", 0o755)


def run_example(page, heading):
    """Runs the first sh block after `heading`."""
    text = (ROOT / page).read_text("utf-8")
    example = re.search(f"{heading}.*?```sh\n(.*?)```", text, re.DOTALL)[1]
    alias = f'costsearch() {{ {shlex.join(COSTSEARCH)} "$@"; }}\n'
    return subprocess.run(["sh", "-ec", alias + example], capture_output=True, text=True, timeout=60)


def start_until_ready(line, *more, count=1):
    """A run, and the numbers after "ready", once `count` probes have printed "ready PID"."""
    process = subprocess.Popen(
        [*COSTSEARCH, "bisect", "run", *line.split(), *more],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    ready = filter(None, (re.match(r"(?:\[\w+\] )?ready (\d+)", line) for line in process.stderr))
    return process, [int(next(ready)[1]) for _ in range(count)]


def is_alive(pid):
    """One that has ended, but that nobody has waited for, is not."""
    try:
        os.kill(pid, 0)
        return not os.path.isdir("/proc") or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def git(line, *more):
    return subprocess.check_output(["git", *line.split(), *more], text=True).strip()


class Link(str):
    """In a history, a symbolic link to this path."""


class Gitlink(str):
    """In a history, a submodule at this commit."""


def _entry(path, text):
    if isinstance(text, Gitlink):
        return [f"M 160000 {text} {path}"]
    mode = 755 if text.startswith("#!") else 644
    if isinstance(text, Link):
        mode = 120000
    return [f"M {mode} inline {path}", f"data {len(text)}", text]


def make_history(parents, files=None, tags=None):
    """A repository here, on the branch trunk at the last commit. Returns the hash of each.

    `parents` maps each commit's name, which is its subject, to its parents' names. A commit holds a file
    in has/ for each of its ancestors, and their `files`, later ones last. None deletes one.
    """
    ancestors, stream, names = {}, [], list(parents)
    for mark, (name, before) in enumerate(parents.items(), 1):
        ancestors[name] = {name}.union(*(ancestors[parent] for parent in before))
        stream += ["reset refs/heads/trunk", "commit refs/heads/trunk", f"mark :{mark}"]
        stream += [f"committer Test <test@example.invalid> {mark} +0000", f"data {len(name)}", name]
        stream += [f"{'merge' if k else 'from'} :{names.index(each) + 1}" for k, each in enumerate(before)]
        tree = {}
        for each in sorted(ancestors[name], key=names.index):
            tree |= {f"has/{each}": ""} | (files or {}).get(each, {})
        stream.append("deleteall")
        for path, text in tree.items():
            if text is not None:
                stream += _entry(path, text)
    for tag, name in ({"good": names[0], "bad": names[-1]} | (tags or {})).items():
        stream += [f"reset refs/tags/{tag}", f"from :{names.index(name) + 1}"]
    git("init -qb trunk --template=")
    subprocess.run(
        ["git", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--export-marks=.git/marks"],
        input="\n".join([*stream, ""]).encode(),
        check=True,
    )
    git("reset -q --hard")
    marks = dict(line.split() for line in Path(".git/marks").read_text().splitlines())
    return {name: marks[f":{mark}"] for mark, name in enumerate(names, 1)}


def line_of(count):
    """The commits c0 to c`count`, one after another."""
    return {f"c{k}": [f"c{k - 1}"][:k] for k in range(count + 1)}


def lacks(name):
    return "--", "test", "!", "-e", f"has/{name}"


def everything():
    """Every file of the user's, in the repository and beside it, and where git's references point."""
    files = {}
    for directory, folders, names in os.walk(Path.cwd().parent):
        folders[:] = [folder for folder in folders if folder != ".git"]
        for path in (Path(directory, name) for name in names + folders):
            if path.is_symlink():
                files[str(path)] = "link", os.readlink(path)
            else:
                files[str(path)] = path.stat().st_mode, path.is_file() and path.read_bytes()
    return files, checked_out(), git("show-ref")


def checked_out():
    """The branch, the hash of HEAD, every file that git would mention, and the other worktrees."""
    worktrees = list(Path(".git/worktrees").glob("*")) if Path(".git").is_dir() else git("worktree list")
    return git("status --porcelain=v2 --branch --untracked-files=all"), worktrees
