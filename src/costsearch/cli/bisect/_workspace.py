"""Where the command runs: as it stands, in the user's tree at a commit, or in a worktree.

In a checkout, the program stays as it was when the run began, so that every commit takes the same test.
Its arguments name the commit's own files.
"""

import argparse
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from costsearch._search import Commits
from costsearch.cli._console import note
from costsearch.cli.bisect import _checkout
from costsearch.cli.bisect._checkout import InPlace, Repository
from costsearch.cli.process import Launch

START_VARIABLE = "COSTSEARCH_START_DIR"


class Workspace:
    def __init__(self) -> None:
        self._start = Path.cwd().resolve()

    def prepare(self, launch: Launch, label: str, worker: int) -> Launch:
        """Makes the worker's files ready for `label`, and points `launch` at them."""
        return replace(launch, environment={**(launch.environment or {}), START_VARIABLE: str(self._start)})


@contextmanager
def open_workspace(args: argparse.Namespace, problem: object, caches: Sequence[str]) -> Iterator[Workspace]:
    if not isinstance(problem, Commits) or args.no_checkout:
        yield Workspace()
        return
    repository = Repository()
    if args.worktree or args.jobs > 1:
        with _checkout.worktrees(repository, args.jobs, problem.new) as trees:
            yield _Worktrees(repository, args.words, trees, caches)
    else:
        with _checkout.in_place(repository) as tree:
            yield _OwnTree(repository, args.words, tree)


class _Checkouts(Workspace):
    def __init__(self, repository: Repository, words: Sequence[str]) -> None:
        super().__init__()
        self._repository, self._top = repository, repository.top or repository.start
        # The files that the command names, by their place in it. A bare program is looked up on PATH.
        self._files = {
            place: Path(os.path.normpath(repository.start / word))
            for place, word in enumerate(words)
            if os.path.isfile(word) and (place or os.path.dirname(word) or sys.platform == "win32")
        }
        self._tracked = {place for place, path in self._files.items() if self._is_tracked(path)}
        self._program = (
            (self._files[0].read_bytes(), self._files[0].stat().st_mode) if 0 in self._tracked else None
        )
        self._said: set[int] = set()

    def _is_tracked(self, path: Path) -> bool:
        return bool(self._repository.git("--literal-pathspecs", "ls-files", "--", path, may_fail=True))

    def _inside(self, tree: Path, path: Path) -> Path:
        return tree / path.relative_to(self._top)

    def _aimed(self, launch: Launch, tree: Path) -> Launch:
        words, directory = list(launch.words), self._inside(tree, self._start)
        directory.mkdir(parents=True, exist_ok=True)
        for place in self._tracked - {0}:
            if not self._inside(tree, self._files[place]).exists():
                self._say(place, f"warning: {words[place]} is tracked, and some commits lack it")
        if self._program:
            words[0] = str(self._same_program(self._inside(tree, self._files[0]), words[0], *self._program))
        more = {"PWD": str(directory), START_VARIABLE: str(self._start)}
        return Launch(words, {**(launch.environment or {}), **more}, str(directory))

    def _same_program(self, path: Path, word: str, content: bytes, mode: int) -> Path:
        """The commit's own if it is the same. Otherwise a copy beside it, which finds the same neighbours."""
        if (
            path.is_file()
            and path.read_bytes() == content
            and not (path.stat().st_mode ^ mode) & stat.S_IXUSR
        ):
            return path
        self._say(
            0,
            f"{word} differs between commits, so all are tested with yours; for their own, run 'env {word}'",
        )
        copy = path.with_name(f".costsearch-{path.name}")
        self._will_copy_to(copy)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        copy.write_bytes(content)
        copy.chmod(mode)
        return copy

    def _will_copy_to(self, path: Path) -> None:
        pass

    def _say(self, place: int, message: str) -> None:
        if place not in self._said:
            self._said.add(place)
            note(message)


class _OwnTree(_Checkouts):
    def __init__(self, repository: Repository, words: Sequence[str], tree: InPlace) -> None:
        super().__init__(repository, words)
        self._tree = tree

    def prepare(self, launch: Launch, label: str, worker: int) -> Launch:
        self._tree.check_out(label)
        return self._aimed(launch, self._top)

    def _will_copy_to(self, path: Path) -> None:
        self._tree.will_copy_to(path)


class _Worktrees(_Checkouts):
    """A worktree has no untracked files, so it is given those that the command line names."""

    def __init__(
        self, repository: Repository, words: Sequence[str], trees: Sequence[Path], caches: Sequence[str]
    ) -> None:
        super().__init__(repository, words)
        self._trees = trees
        self._caches = [
            path
            for path in map(Path, caches)
            if path.is_relative_to(self._top) and not self._start.is_relative_to(path)
        ]
        loose = {place for place in self._files.keys() - self._tracked if not os.path.isabs(words[place])}
        self._copied = {place for place in loose if self._can_move(place)}
        self._left = loose - self._copied

    def _can_move(self, place: int) -> bool:
        """A program in an ignored directory, such as a virtual environment, needs what lies around it."""
        path = self._files[place]
        if not path.is_relative_to(self._top):
            return False
        is_ignored = self._repository.git("check-ignore", "--", path.parent / "_", may_fail=True)
        return place > 0 or not (is_ignored or path.is_symlink())

    def prepare(self, launch: Launch, label: str, worker: int) -> Launch:
        tree, words = self._trees[worker], list(launch.words)
        for cache in self._caches:
            if self._inside(tree, cache).is_symlink():  # git must not reach the user's files
                self._inside(tree, cache).unlink()
        _checkout.check_out_in_worktree(tree, label)
        for cache in self._caches:
            self._link(cache, self._inside(tree, cache))
        for place in self._left:
            words[place] = str(self._files[place])
        for place in self._copied:
            copy = self._inside(tree, self._files[place])
            if not os.path.lexists(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._files[place], copy)
            if not place:  # Windows would look for it in this process's directory
                words[place] = str(copy)
        return self._aimed(Launch(words, _checkout.unbind(launch.environment)), tree)

    def _link(self, cache: Path, link: Path) -> None:
        for directory in (cache, link.parent):
            directory.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(link, ignore_errors=True)  # a commit may hold it, for the sake of a .gitignore
        try:
            link.symlink_to(cache, target_is_directory=True)
        except OSError:  # Windows allows links only in developer mode
            self._say(
                -1, f"warning: cannot link {str(cache)!r} into a worktree; reach it by ${START_VARIABLE}"
            )
