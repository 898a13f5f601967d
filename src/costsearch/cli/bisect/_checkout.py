"""Changes to the user's repository, each noted in its git directory first, so that it can be put back.

A run holds the lock on its record. So a record that has an entry and no lock was left by a run that died.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from costsearch._search.storage.logfile import LogFile
from costsearch._system import OWN_SESSION as APART
from costsearch.cli._console import note

_VERSION = 1
_RECORDS, _IN_PLACE, _WORKTREES = "costsearch", "checkout", "costsearch-"
_NAMES_HEAD = re.compile(r"(HEAD|@)($|[~^@])")
# In a hook or an alias these name the user's own tree, and would lead git out of a worktree.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def git(directory: str | Path, *arguments: str | Path, may_fail: bool = False, unbound: bool = False) -> str:
    """Its output; none if it fails and may. Ctrl-C does not reach it, so no checkout is left half done."""
    try:
        done = subprocess.run(
            ["git", "-C", directory, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=unbind(os.environ) if unbound else None,
            check=False,
            **APART,
        )
    except OSError as error:
        raise ValueError(f"cannot run git ({error.strerror}); install it, and put it on PATH") from None
    if done.returncode and not may_fail:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise ValueError(f"git: {cause.removeprefix('fatal: ').removeprefix('error: ')}")
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def unbind(environment: Any) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _LOCATING_VARIABLES}


def count_parents(repository: str, commit: str) -> int:
    return len(git(repository, "rev-parse", f"{commit}^@").split())


class Repository:
    """The one that holds the working directory. `top` is None if it is bare."""

    def __init__(self) -> None:
        self.start = Path.cwd().resolve()
        self.records = Path(git(self.start, "rev-parse", "--absolute-git-dir"), _RECORDS)
        top = git(self.start, "rev-parse", "--show-toplevel", may_fail=True)
        self.top = Path(top).resolve() if top else None

    def git(self, *arguments: str | Path, may_fail: bool = False) -> str:
        """Runs where the user stands: git spares that directory, even in a commit that lacks it."""
        self.start.mkdir(parents=True, exist_ok=True)
        return git(self.start, *arguments, may_fail=may_fail)

    def branch(self) -> str:
        return self.git("symbolic-ref", "--quiet", "HEAD", may_fail=True).removeprefix("refs/heads/")

    def head(self) -> str:
        return self.git("rev-parse", "--quiet", "--verify", "HEAD", may_fail=True)

    def changes(self) -> str:
        """The tracked files that differ from HEAD, for a message. Checkouts leave submodules alone."""
        lines = self.git(
            "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all"
        ).splitlines()
        return ", ".join(line[3:] for line in lines[:3]) + ", ..." * (len(lines) > 3)

    def switch(self, *target: str) -> None:
        # Unlike checkout, switch refuses in the middle of a merge or a rebase.
        self.git(
            "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules", *target
        )


class InPlace:
    """Checks commits out in the user's own tree, and never by force."""

    def __init__(self, repository: Repository, record: "_Record", entry: dict[str, Any]) -> None:
        self._repository, self._record, self._entry = repository, record, entry

    def check_out(self, commit: str) -> None:
        self._take_back_copy()
        if changes := self._repository.changes():  # git would carry them into the next probe
            raise ValueError(
                f"tracked files have changed during the search ({changes}); "
                "make the command restore them, or give --worktree"
            )
        self._note(visited=[*self._entry["visited"][-1:], commit])
        try:
            self._repository.switch("--detach", commit)
        except ValueError as error:
            raise ValueError(f"cannot check it out ({error}); --worktree does without your files") from None

    def will_copy_to(self, path: Path) -> None:
        self._note(copy=path.relative_to(self._repository.top or "").as_posix())

    def put_back(self) -> bool:
        branch, commit = self._entry["branch"], self._entry["commit"]
        target = ["--", branch] if branch else ["--detach", commit]
        try:
            self._take_back_copy()
            if self._repository.branch() != branch or not (branch or self._repository.head() == commit):
                self._repository.switch(*target)
        except (OSError, ValueError) as error:
            way_back = f"git switch {branch or ' '.join(target)}"
            note(f"warning: cannot put back {branch or commit} ({error}); see to that, then run '{way_back}'")
            return False
        self._record.clear()
        return True

    def recover(self) -> None:
        """Puts back after a run that died, unless the user has moved on since."""
        repository, home = self._repository, self._entry["branch"] or self._entry["commit"]
        if repository.branch() or repository.head() not in self._entry["visited"]:
            self._take_back_copy()
            self._record.clear()
            if not repository.branch() and repository.head() != self._entry["commit"]:
                note(
                    f"an earlier run began at {home}, but HEAD has been moved since, and is left where it is"
                )
        elif self.put_back():
            note(f"put back {home}, where an earlier run began")
        else:
            raise ValueError(f"an earlier run left HEAD detached from {home}")

    def _take_back_copy(self) -> None:
        if self._entry["copy"] and self._repository.top:
            copy = self._repository.top / self._entry["copy"]
            copy.unlink(missing_ok=True)
            with suppress(OSError):  # the directories that were made for it
                for directory in copy.parents:
                    if directory == self._repository.start:
                        break
                    directory.rmdir()

    def _note(self, **changes: Any) -> None:
        self._entry |= changes
        self._record.write(self._entry)


@contextmanager
def in_place(repository: Repository) -> Iterator[InPlace]:
    if not (repository.top and (commit := repository.head())):
        raise ValueError("nothing is checked out here; give --worktree or --no-checkout")
    with _held(repository.records / _IN_PLACE) as record:
        if record is None:
            raise ValueError("another search is checking commits out here; let it end, or give --worktree")
        if changes := repository.changes():
            raise ValueError(
                f"there are uncommitted changes ({changes}); commit or stash them, or give --worktree"
            )
        entry: dict[str, Any] = {"branch": repository.branch(), "commit": commit, "visited": [], "copy": None}
        tree = InPlace(repository, record, entry)
        try:
            yield tree
        finally:
            tree.put_back()


@contextmanager
def worktrees(repository: Repository, count: int, commit: str) -> Iterator[list[Path]]:
    """Empty ones. They are all made first, because git can trip over one that is half made."""
    directory = Path(tempfile.mkdtemp(prefix=_WORKTREES)).resolve()
    trees = [directory / str(worker) for worker in range(count)]
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        stack.callback((repository.records / directory.name).unlink, missing_ok=True)
        record = stack.enter_context(_held(repository.records / directory.name))
        assert record  # its name is new
        record.write({"worktrees": list(map(str, trees))})
        stack.callback(_remove_worktrees, repository, trees)
        for tree in trees:
            repository.git("worktree", "add", "--detach", "--no-checkout", tree, commit)
        yield trees


def check_out_in_worktree(tree: Path, commit: str) -> None:
    """Drops what the last probe did to tracked files. Untracked ones stay, for the next build."""
    only_here = "--git-dir", tree / ".git", "--work-tree", tree
    git(
        tree,
        *only_here,
        "checkout",
        "--quiet",
        "--force",
        "--no-recurse-submodules",
        "--detach",
        commit,
        unbound=True,
    )


def recover(revisions: Sequence[str]) -> None:
    """Clears up after runs that died. It comes before `revisions` are resolved, since it may move HEAD."""
    repository = Repository()
    for path in sorted(repository.records.glob("*")):
        with _held(path) as record:
            entry = record and record.read()
            if record is None and path.name == _IN_PLACE and any(map(_NAMES_HEAD.match, revisions)):
                raise ValueError("another search is moving HEAD here; let it end, or name a branch")
            if not (record and entry):
                continue
            if path.name == _IN_PLACE:
                InPlace(repository, record, entry).recover()
                continue
            _remove_worktrees(repository, list(map(Path, entry["worktrees"])))
        path.unlink(missing_ok=True)


def _remove_worktrees(repository: Repository, trees: Sequence[Path]) -> None:
    for tree in trees:  # one that was cut off while it was made is locked, hence twice
        repository.git("worktree", "remove", "--force", "--force", tree, may_fail=True)
    with suppress(OSError):
        trees[0].parent.rmdir()


class _Record:
    """Its last whole line is its entry."""

    def __init__(self, file: LogFile, path: Path) -> None:
        self._file, self._path, self._content = file, path, file.read()
        file.keep(self._content, self._content.rfind(b"\n") + 1)

    def read(self) -> dict[str, Any] | None:
        lines = self._content.split(b"\n")[:-1]
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry: dict[str, Any] = json.loads(lines[-1]) if lines and lines[-1] else {}
            if not entry or entry.pop("version") == _VERSION:
                return entry
        raise ValueError(
            f"{str(self._path)!r} is damaged, or from a newer costsearch; check HEAD, and delete it"
        )

    def write(self, entry: dict[str, Any]) -> None:
        self._file.append(json.dumps({"version": _VERSION} | entry).encode())

    def clear(self) -> None:
        self._file.keep(self._file.read(), 0)
        self._file.append(b"")


@contextmanager
def _held(path: Path) -> Iterator[_Record | None]:
    """None if a run has it."""
    path.parent.mkdir(exist_ok=True)
    file = LogFile(str(path), repr(str(path)))
    with ExitStack() as stack:
        try:
            stack.enter_context(file.locked(briefly=False))
        except ValueError:
            record = None
        else:
            record = _Record(file, path)
        yield record
