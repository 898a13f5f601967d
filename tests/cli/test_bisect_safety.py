"""The two rules: a search harms no file of the user's, and a verdict is of the commit that was asked for."""

import contextlib
import os
import random
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
from bisecting import (  # noqa: F401
    Gitlink,
    Link,
    bisect_fixture,
    everything,
    git,
    journalled,
    lacks,
    line_of,
    make_history,
    needs_git,
    put,
    script,
    shell,
)
from support import posix_only

pytestmark = [pytest.mark.once, needs_git, posix_only]

MODES = pytest.mark.parametrize("mode", ["", "--worktree"])
PATHS = ["a", "a/b", "a/b/c", "builds", "builds/release", "builds/release/x", "notes", "notes/today"]


def random_files(rng, names):
    """Each commit turns a path into a file or a link, or removes it."""
    files = {}
    for name in names[:-1]:
        path = rng.choice(PATHS)
        in_the_way = [
            other for other in PATHS if f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/")
        ]
        content = rng.choice([name, name, Link("../outside"), Link(str(Path("../outside").resolve())), None])
        files[name] = dict.fromkeys(in_the_way) | {path: content}
    return files | {names[-1]: dict.fromkeys(PATHS)}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("mode", ["", "--worktree", "-j 2", "by hand"])
def test_every_file_is_as_it_was(bisect, seed, mode):
    rng = random.Random(seed)
    history = line_of(10)
    hashes = make_history(history, random_files(rng, list(history)))
    put("../outside/release/x")
    put("../outside/b/c")
    for path in rng.sample(PATHS, seed % 4):
        with contextlib.suppress(OSError):  # another is in its way
            put(path)
    put(".git/info/exclude", "\n".join(rng.sample(PATHS, 3)))
    culprit = rng.choice(list(history)[1:])
    folders = map(Path, ["builds", "builds/release", "a/b"])
    possible = [folder for folder in folders if not (folder.is_file() or folder.parent.is_file())]
    caches = " ".join(f"--cheap {folder}/=1" for folder in possible) + " --cost 9"
    before = everything()

    if mode == "by hand":
        bisect(f"start --git good..bad {caches}")
        done = bisect("run --json --no-confirm", *lacks(culprit))
        assert bisect("reset").returncode == 0
    else:
        done = bisect(f"run --git good..bad --json --no-confirm {mode} {caches}", *lacks(culprit))
    assert everything() == before
    if done.returncode == 0 or mode in ("--worktree", "-j 2"):
        assert done.answer["first_fail"] == hashes[culprit]
    else:
        assert "it would overwrite your own files" in done.answer["stopped"]


def test_caches_within_caches_are_seen_in_a_worktree(bisect):
    hashes = make_history(line_of(5))
    put("builds/release/kept")
    before = everything()
    line = "run --git good..bad --json --worktree --cheap builds/=1 --cheap builds/release/=1"
    done = bisect(line, *shell("test -e builds/release/kept || exit 127; ! test -e has/c3"))
    assert done.answer["first_fail"] == hashes["c3"]
    assert everything() == before


def test_a_cache_that_cannot_be_linked_to_is_named_once(bisect, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("not here")

    hashes = make_history(line_of(5))
    before = everything()
    monkeypatch.setattr(os, "symlink", refuse)
    done = bisect("run --git good..bad --json --worktree --cost 9 --cheap new/builds/=1", *lacks("c3"))
    assert (done.answer["first_fail"], everything()) == (hashes["c3"], before)
    assert done.stderr.count("cannot link") == 1


def with_submodule(files_before=None):
    """c0 to c6, which take the library's commits c0 to c6 at lib. Returns the hashes of the outer commits."""
    Path("../library").mkdir()
    with contextlib.chdir("../library"):
        inner = make_history(line_of(6))
    modules = f'[submodule "lib"]\n\tpath = lib\n\turl = {Path("../library").resolve()}\n'
    files = {name: {"lib": Gitlink(commit), ".gitmodules": modules} for name, commit in inner.items()}
    hashes = make_history(line_of(6), files | (files_before or {}))
    git("-c protocol.file.allow=always submodule --quiet update --init")
    return hashes


@pytest.mark.parametrize("flag", ["", "--no-submodules"])
def test_work_in_a_submodule_survives_a_file_at_its_path(bisect, flag):
    with_submodule({f"c{k}": {"lib": "a file"} for k in range(4)})
    put("lib/unsaved")
    before = everything()
    assert bisect(f"run --git good..bad {flag}", *lacks("c2")).returncode == (6 if flag else 0)
    assert everything() == before


@pytest.mark.parametrize("mode", ["", "--worktree", "by hand"])
def test_submodules_follow_each_checkout_and_are_put_back(bisect, mode):
    hashes = with_submodule()
    git("-C lib switch -q -C mine")
    before = everything()
    test = "--", "test", "!", "-e", "lib/has/c2"
    if mode == "by hand":
        bisect("start --git good..bad --submodules")
        done = bisect("run --json", *test)
        bisect("reset")
    else:
        done = bisect(f"run --git good..bad --json --submodules {mode}", *test)
    assert done.answer["first_fail"] == hashes["c2"], done.stderr
    assert (everything(), git("-C lib branch --show-current")) == (before, "mine")


@MODES
def test_a_commit_made_during_a_probe_is_named_and_gives_no_verdict(bisect, mode):
    make_history(line_of(6))
    done = bisect(
        f"run --git good..bad --journal ../j {mode}",
        *shell("git commit -q --allow-empty -m work; git rev-parse HEAD"),
    )
    [made] = re.findall("^[0-9a-f]{40}$", done.stderr, re.MULTILINE)
    assert (done.returncode, journalled("../j").result.probes) == (6, ())
    assert "HEAD moved" in done.stderr
    assert "git branch" in done.stderr
    assert made[:7] in done.stderr.split("git branch")[1]
    assert git("branch --show-current") == "trunk"


def test_a_checkout_that_fails_halfway_is_undone(bisect):
    files = {"c0": {"a": "old", "m.bin": "old", "z": "old"}, "c5": {"a": "new", "m.bin": None, "z": "new"}}
    make_history(line_of(5), files)
    put(".git/info/attributes", "*.bin filter=big")
    for name, value in {"smudge": "false", "clean": "cat", "required": "true"}.items():
        git(f"config filter.big.{name} {value}")
    before = everything()
    done = bisect("run --git good..bad", *lacks("c2"))
    assert (done.returncode, everything()) == (6, before)
    assert "cannot put back" not in done.stderr


def test_line_endings_that_git_would_renormalise(bisect):
    files = {
        "c0": {"dos.txt": "a\r\nb\r\n", ".gitattributes": "* text eol=lf\n"},
        "c6": {"dos.txt": "a\nb\n"},
    }
    hashes = make_history(line_of(6), files)
    before = everything()
    done = bisect("run --git good..bad --json", *lacks("c2"))
    assert (done.answer["first_fail"], everything()) == (hashes["c2"], before)


@MODES
def test_a_hook_that_fails_is_no_failed_checkout(bisect, mode):
    hashes = make_history(line_of(6))
    script(".git/hooks/post-checkout", "exit 1")
    before = everything()
    done = bisect(f"run --git good..bad --json {mode}", *lacks("c2"))
    assert (done.answer["first_fail"], everything()) == (hashes["c2"], before)
    assert "cannot put back" not in done.stderr


def test_gits_own_bisect_is_left_alone(bisect):
    hashes = make_history(line_of(6))
    git("bisect start bad good")
    before = everything()
    for done in (bisect("run --git good..bad", *lacks("c2")), bisect("start --git good..bad")):
        assert (done.returncode, "'git bisect' is under way" in done.stderr) == (2, True)
    assert bisect("run --git good..bad --worktree --json", *lacks("c2")).answer["first_fail"] == hashes["c2"]
    assert everything() == before


@MODES
def test_a_partial_clone_that_cannot_fetch_says_so(bisect, monkeypatch, mode):
    make_history(line_of(6), {f"c{k}": {"data": str(k)} for k in range(7)})
    git("config uploadpack.allowFilter true")
    git(f"clone -q --filter=blob:none file://{Path.cwd()} ../clone")
    monkeypatch.chdir("../clone")
    shutil.rmtree("../work")
    before = everything()
    done = bisect(f"run --git good..bad {mode}", *lacks("c2"))
    assert (done.returncode, everything()) == (6, before)
    assert "partial clone" in done.stderr


def test_an_untracked_test_does_not_give_way_to_an_old_tracked_one(bisect):
    hashes = make_history(line_of(8), {"c0": {"try.sh": "#!/bin/sh\nexit 0"}, "c7": {"try.sh": None}})
    script("try.sh", "! test -e has/c2")
    for command in ("./try.sh", "sh try.sh"):
        assert (
            bisect(f"run --git good..bad --worktree --json -- {command}").answer["first_fail"] == hashes["c2"]
        )


@pytest.mark.parametrize("how", ["--setup", "in the test"])
def test_the_users_own_build_is_not_taken_for_a_commits(bisect, how):
    build = "#!/bin/sh\n[ -e bench ] && ! [ source -nt bench ] || cp source bench"
    files = {"c0": {"source": "#!/bin/sh\nexit 0", "build": build}, "c3": {"source": "#!/bin/sh\nexit 1"}}
    hashes = make_history(line_of(8), files)
    shutil.copy("source", "bench")
    if how == "--setup":
        words = "--setup", "./build", "--", "./bench"
    else:
        words = "--", "sh", "-c", './build && "$0"', "./bench"
    before = everything()
    done = bisect("run --git good..bad --worktree --json", *words)
    assert (done.answer["first_fail"], everything()) == (hashes["c3"], before)


@pytest.mark.parametrize(("mode", "culprit"), [("", 2), ("--worktree", 7)])
def test_python_never_gets_the_last_commits_bytecode(bisect, monkeypatch, mode, culprit):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr("costsearch._git.checkouts.stamps.time", time)
    hashes = make_history(line_of(9), {f"c{k}": {"module.py": f"VALUE = {k}"} for k in range(10)})
    test = f"import module; raise SystemExit(module.VALUE >= {culprit})"
    done = bisect(f"run --git good..bad --json {mode}", "--", sys.executable, "-S", "-c", test)
    assert done.answer["first_fail"] == hashes[f"c{culprit}"]
    assert os.system(f"{sys.executable} -S -c 'import module; assert module.VALUE == 9'") == 0


def test_a_skipped_merge_base_and_a_skipped_end_are_ambiguous(bisect):
    hashes = make_history({"base": [], "old": ["base"], "a": ["base"], "b": ["a"]}, tags={"v1": "old"})
    test = shell(f'[ "$1" = {hashes["base"]} ] && exit 125; test -e has/old')
    assert bisect("run --git v1..bad", *test).returncode == 5
    done = bisect("run --git good..bad", *test)
    assert done.returncode == 5
    assert f"ambiguous: the check of {hashes['base'][:7]} was skipped" in done.stdout


def test_a_parent_that_is_only_implied_to_pass_is_not_said_to(bisect):
    history = {"root": [], "a": ["root"], "b": ["root"], "later": ["b"], "merge": ["a", "b"]}
    hashes = make_history(history | {"tip": ["merge", "later"]})
    bisect("start --git good..bad --journal ../j")
    bisect(f"good --journal ../j {hashes['a']} {hashes['later']}")
    shown = bisect(f"bad --journal ../j {hashes['merge']}").stdout
    assert f"{hashes['b'][:7]}: not tested, but implied" in shown
    assert "each pass" not in shown
