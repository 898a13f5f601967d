"""Searches in generated repositories: what each probe sees, and that all is as it was afterwards."""

import contextlib
import errno
import itertools
import os
import random
import subprocess
from pathlib import Path

import pytest
from bisecting import (  # noqa: F401
    Gitlink,
    bisect_fixture,
    everything,
    git,
    line_of,
    make_history,
    needs_git,
    put,
    shell,
)
from support import posix_only

pytestmark = [pytest.mark.once, needs_git, posix_only]

COMMITS = 5
LAST = f"c{COMMITS}"
VARYING = (
    "book.nb",
    "dos.txt",
    "key",
    "assumed",
    "skipped",
    "patched",
    "logs/keep",
    "new/deep/test",
    "d/f",
    "named",
)
ATTRIBUTES = "*.nb filter=strip\ndos.txt text\n"


class Generated:
    """A history with a submodule, and a user's tree that git could not give back.

    `sources` has each commit's files, and `users` the files that every probe must see as the user has them.
    """

    def __init__(self, rng):
        Path("../library").mkdir()
        with contextlib.chdir("../library"):
            library = make_history(line_of(2), {f"c{k}": {"code": f"library {k}"} for k in range(3)})
        modules = '[submodule "lib"]\n\tpath = lib\n\turl = ../library\n'
        self.sources, files = {}, {}
        for number in range(COMMITS + 1):
            commit = f"c{number}"
            # Sizes differ, so that no checkout waits for the next second.
            own = {name: rng.choice([None, "same\n", "+" * number + "\n"]) for name in VARYING}
            kind = rng.choice(["c0", "c1", "c2", "directory", "nothing"])
            if commit == LAST:
                own = dict.fromkeys(VARYING, "same\n") | {"logs/keep": None}
                kind = "c2"
            own |= {"d": None if own["d/f"] else "a file", "steady": "steady\n", ".gitattributes": ATTRIBUTES}
            own |= {"lib/code": "plain" if kind == "directory" else None, "lib": None, ".gitmodules": None}
            files[commit] = own
            self.sources[commit] = {name: text for name, text in own.items() if text is not None}
            if kind in library:
                own |= {"lib": Gitlink(library[kind]), ".gitmodules": modules}
                self.sources[commit] |= {".gitmodules": modules, "lib/code": f"library {kind[1]}"}
        self.hashes = make_history(line_of(COMMITS), files)
        git("-c protocol.file.allow=always submodule --quiet update --init")
        git("-C lib switch -q -C mine")
        self._make_users_tree(rng)

    def _make_users_tree(self, rng):
        git("config filter.strip.clean", "sed /OUTPUT/d")
        put("book.nb", "same\nOUTPUT of a long run\n")
        put("dos.txt", "same\r\n")
        git("add book.nb dos.txt")
        Path("key").chmod(0o600)
        Path("lib/code").chmod(0o600)
        Path("d").chmod(0o750)
        Path("logs/empty").mkdir(0o700, parents=True)
        git("update-index --assume-unchanged assumed")
        git("update-index --skip-worktree skipped")
        put("assumed", "my own\n")
        put("skipped", "my own\n", 0o640)
        put(".git/info/exclude", ".env\n")
        self.users = {"steady": "edited\n", "patched": "my patch\n", ".env": "secret", "fresh": "new\n"}
        for name, text in self.users.items():
            put(name, text)
        git(rng.choice(["add patched", "add steady fresh", "add -N fresh"]))
        self.users["new/deep/test"] = "same\n"
        self.keep = "--keep patched --keep new"

    def expected(self, commit):
        return {"named": "same\n"} | self.sources[commit] | self.users


def state():
    configurations = [Path(path).read_bytes() for path in (".git/config", ".git/modules/lib/config")]
    lines = "ls-files -v -s", "diff --cached", "-C lib status --porcelain --branch", "-C lib show-ref"
    return everything(), configurations, list(map(git, lines)), list(Path(".git/costsearch").glob("[rs]*/"))


def files_in(directory):
    names = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    names = (name for name in names if not {".git", "has"}.intersection(name.parts))
    return {name.as_posix(): (directory / name).read_text() for name in names}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("mode", ["in place", "-j 2", "by hand", "by hand, then -j 2"])
def test_every_probe_sees_the_commit_and_the_users_things(bisect, tmp_path_factory, seed, mode):
    generated = Generated(random.Random(f"{seed} {mode}"))
    seen = tmp_path_factory.mktemp("seen")
    before = state()
    test = shell(f"mkdir {seen}/$1 && tar c --exclude=./.git . | tar x -C {seen}/$1; exit 125")
    test = *test, "named"
    jobs = "-j 2" if "-j" in mode else ""
    if "by hand" in mode:
        assert bisect(f"start --git good..bad {generated.keep}").returncode == 0
        done = bisect(f"run {jobs}", *test)
        assert bisect("reset").returncode == 0
    else:
        done = bisect(f"run --git good..bad {generated.keep} {jobs}", *test)
    assert done.returncode == 5, done.stderr
    assert state() == before
    for commit, name in generated.hashes.items():
        if commit not in ("c0", LAST) or (seen / name).exists():
            found = files_in(seen / name)
            # Git takes the notebook with its outputs for the commit's.
            if "book.nb" in found:
                found["book.nb"] = found["book.nb"].replace("OUTPUT of a long run\n", "")
            assert found == generated.expected(commit), commit


@contextlib.contextmanager
def interrupted(step, interrupt):
    """Calls `interrupt` just before the given change to a file or run of git. Yields the count of those."""
    count = itertools.count()

    def counted(function):
        def call(*arguments, **options):
            if next(count) == step:
                interrupt()
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "run", counted(subprocess.run))
        for name in ("link", "unlink", "rename", "replace", "rmdir", "mkdir", "chmod", "utime"):
            patch.setattr(os, name, counted(getattr(os, name)))
        yield count


def disk_is_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("seed", "how"), [(0, "kill -9"), (2, "an error")])
def test_all_is_put_back_wherever_it_is_interrupted(bisect, seed, how):
    rng = random.Random(seed)
    generated = Generated(rng)
    before = state()
    options = f"--budget 2 --no-check-ends --journal .git/j {generated.keep}"
    line = f"run --git good..bad {options} -- test ! -e has/c3"
    with interrupted(None, None) as count:
        bisect(line)
    steps = next(count)
    assert state() == before
    for step in rng.sample(range(steps), 5):
        Path(".git/j").unlink(missing_ok=True)
        if how == "an error":
            with interrupted(step, disk_is_full):
                bisect(line)
        elif child := os.fork():
            os.waitpid(child, 0)
        else:
            try:
                with interrupted(step, lambda: os._exit(0)):
                    bisect(line)
            finally:
                os._exit(0)
        done = bisect("reset")
        assert (done.returncode, state()) == (0, before), (step, done.stderr)
