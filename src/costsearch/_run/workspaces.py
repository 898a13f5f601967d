"""Where a worker runs the user's commands: as things stand, in their own tree, or in a temporary worktree."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from costsearch._core.system import is_disk_full
from costsearch._git.checkouts.files import first_few, make_directory
from costsearch._git.checkouts.keeping import UsersFiles
from costsearch._git.checkouts.own_tree import OwnTree, holding_own_tree
from costsearch._git.checkouts.tree import Tree
from costsearch._git.checkouts.worktrees import Worktree, temporary_worktrees
from costsearch._git.program import without_git_location
from costsearch._git.repository import Repository
from costsearch._run.named import NamedFiles
from costsearch._run.process import Launch
from costsearch._search.spaces.base import Space


@dataclass(frozen=True)
class Needs:
    """What a `Command` asks of its workspaces."""

    count: int
    checkout: Literal["none", "in place", "worktrees"]
    with_submodules: bool
    test: Sequence[str]
    setup: Sequence[str]
    caches: Sequence[str]  # the --cheap directories
    keep: Sequence[str]
    is_current: bool  # whether it is the search by hand, which keeps the tree after the run
    directory: str | None = None  # where the commands run; by default, `repo` for commits, and otherwise here


class Workspace:
    """Where one worker runs; this kind checks nothing out. A ValueError or an OSError stops the search."""

    def __init__(self, worker: int, start: Path) -> None:
        self.worker = worker
        self._start = start  # where the user stands

    def check_out(self, label: str) -> None:
        """Makes the files here those of the candidate."""

    def setup_launch(self, words: Sequence[str]) -> Launch:
        """How to run the command of --setup here."""
        directory = self._make_directory()
        if sys.platform == "win32" and (directory / words[0]).is_file():
            # It would be looked for in this process's directory.
            words = [str(directory / words[0]), *words[1:]]
        environment = os.environ | {"COSTSEARCH_START_DIR": str(self._start), "PWD": str(directory)}
        return Launch(words, environment, str(directory))

    def test_launch(self, words: Sequence[str]) -> Launch:
        """How to run the test here. The kept files are given again, in case the setup cleaned up."""
        return self.setup_launch(words)

    def check_undisturbed(self, label: str, has_succeeded: bool) -> None:
        """Raises ValueError if the command that has just ended may not have been judging the candidate."""

    def hold_only_kept_files(self) -> None:
        """In a temporary worktree, removes all but the user's files, until the next `check_out`."""

    def _make_directory(self) -> Path:
        """The one that commands run in, which a commit may lack."""
        return self._start

    def _way_down(self, top: Path) -> Path:
        """To where the user stands. With $GIT_WORK_TREE that may be outside, so commands run at `top`."""
        return self._start.relative_to(top) if self._start.is_relative_to(top) else Path()


class _InOwnTree(Workspace):
    def __init__(self, own_tree: OwnTree) -> None:
        super().__init__(0, own_tree.tree.start)
        self._own_tree = own_tree

    def check_out(self, label: str) -> None:
        self._own_tree.check_out(label)

    def test_launch(self, words: Sequence[str]) -> Launch:
        self._own_tree.give_kept_files_again()
        return super().test_launch(words)

    def check_undisturbed(self, label: str, has_succeeded: bool) -> None:
        _check_tree(self._own_tree.tree, label, has_succeeded)
        if changes := self._own_tree.changes():
            raise ValueError(
                f"tracked files changed while the command ran ({first_few(changes)}), so its verdict "
                "does not count; restore them, and if the command changed them, give --worktree"
            )

    def _make_directory(self) -> Path:
        top = self._own_tree.tree.top
        return make_directory(top, self._way_down(top), may_replace=False)


class _InWorktree(Workspace):
    def __init__(self, worker: int, worktree: Worktree, named: NamedFiles) -> None:
        super().__init__(worker, worktree.users.repository.start)
        self._worktree = worktree
        self._named = named

    def check_out(self, label: str) -> None:
        self._worktree.check_out(label)

    def setup_launch(self, words: Sequence[str]) -> Launch:
        top = self._worktree.tree.top
        launch = super().setup_launch([self._named.word_from(top, word) for word in words])
        return replace(launch, environment=without_git_location(launch.environment or os.environ))

    def test_launch(self, words: Sequence[str]) -> Launch:
        self._worktree.give_kept_files_again()
        return super().test_launch(words)

    def check_undisturbed(self, label: str, has_succeeded: bool) -> None:
        _check_tree(self._worktree.tree, label, has_succeeded)

    def hold_only_kept_files(self) -> None:
        self._worktree.hold_only_kept_files()

    def _make_directory(self) -> Path:
        way_down = self._way_down(self._worktree.users.top)
        return make_directory(self._worktree.tree.top, way_down, may_replace=True)


@contextmanager
def open_workspaces(space: Space[Any], needs: Needs) -> Iterator[Sequence[Workspace]]:
    """Afterwards they are cleared away, and the user's tree is put back."""
    directory = needs.directory or space.repo or os.getcwd()
    if needs.checkout == "none":
        yield [Workspace(worker, Path(directory).resolve()) for worker in range(needs.count)]
        return
    opening = _in_place if needs.checkout == "in place" else _in_worktrees
    with opening(Repository(directory), space.labels, needs) as workspaces:
        yield workspaces


@contextmanager
def _in_place(repository: Repository, commits: Sequence[str], needs: Needs) -> Iterator[list[Workspace]]:
    with holding_own_tree(repository) as own_tree:
        own_tree.begin(by_hand=needs.is_current, with_submodules=needs.with_submodules)
        users = UsersFiles(repository, needs.with_submodules, own_tree)
        users.choose(commits, needs.keep, NamedFiles(users, needs.test, needs.setup).kept)
        try:
            yield [_InOwnTree(own_tree)]
        finally:
            if own_tree.is_under_way and not needs.is_current:
                own_tree.put_back()


@contextmanager
def _in_worktrees(repository: Repository, commits: Sequence[str], needs: Needs) -> Iterator[list[Workspace]]:
    users = UsersFiles(repository, needs.with_submodules)
    named = NamedFiles(users, needs.test, needs.setup)
    users.choose(commits, needs.keep, named.kept)
    with temporary_worktrees(users, needs.count, commits[-1], needs.caches) as worktrees:
        yield [_InWorktree(worker, worktree, named) for worker, worktree in enumerate(worktrees)]


def _check_tree(tree: Tree, label: str, has_succeeded: bool) -> None:
    head = tree.head()
    if head != label:
        raise ValueError(
            f"HEAD moved to {head or 'nothing'} while the command ran, so its verdict does not count; "
            "the command must leave HEAD at the commit that it is given"
        )
    if not has_succeeded and is_disk_full(tree.top):
        raise ValueError(
            f"the disk that holds {str(tree.top)!r} is full, which may be why the command failed"
        )
