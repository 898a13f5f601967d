"""Temporary worktrees, in which everything is ours to overwrite."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from costsearch._core.system import is_disk_full
from costsearch._git.checkouts.careful import Kept
from costsearch._git.checkouts.copies import Copies
from costsearch._git.checkouts.files import (
    fingerprint,
    is_filled,
    look_at,
    outermost,
    parents_of,
    prune,
    remove,
    touch,
)
from costsearch._git.checkouts.keeping import UsersFiles
from costsearch._git.checkouts.record import CheckoutRecord
from costsearch._git.checkouts.submodules import submodules_to_follow
from costsearch._git.checkouts.tree import Tree
from costsearch._git.repository import Repository

_PREFIX = "costsearch-"  # of a run's temporary directory, and of its record
# Git would note relative paths in the repository's configuration, for good.
_ADD = "-c", "worktree.useRelativePaths=false", "worktree", "add", "--detach", "--no-checkout"


class Worktree:
    def __init__(self, top: Path, commit: str, copies: Copies) -> None:
        self._tree_at = cache(Tree)
        self.tree = self._tree_at(top)
        self.users = copies.users
        self._copies = copies
        self._visited = [commit]
        self._holds_commit = False
        self._given: dict[str, str] = {}  # the fingerprint of each copy, when it was made

    def check_out(self, commit: str) -> None:
        """Drops what the last probe did to tracked files. Untracked ones stay, for the next build."""
        self.warn_of_orphans()
        self._visited = [self._visited[-1], commit]
        users, copies = self.users, self._copies
        for name in copies.links:  # git must not reach the user's files
            remove(self.tree.top, name)
        with self.tree.stamps.kept_apart(users.kept.where_lacking):
            self._force_with_submodules(self.tree, commit, users.kept, users.repository.git_directory)
            for name in copies.untracked:
                if not any(fingerprint(self.tree.top, parent) for parent in parents_of(name)):
                    self._give_if_missing(name)
            for name in (*copies.each_time, *copies.links):
                self._give(name)
            self._holds_commit = True
            self.give_kept_files_again()

    def give_kept_files_again(self) -> None:
        """A command may have cleaned them away, or have had git restore them."""
        if not self._holds_commit:
            return
        top = self.tree.top
        changed = [name for name in self._copies.each_time if fingerprint(top, name) != self._given[name]]
        versions = self.tree.versions("HEAD", changed)
        for name in changed:
            if not look_at(top, name) or self.tree.holds(name, versions.get(name, "")):
                self._give(name)
        for name in self._copies.untracked & self.users.kept.always:
            self._give_if_missing(name)
        for name in self.users.kept.where_lacking:
            if self._give_if_missing(name):
                touch(top, name)

    def hold_only_kept_files(self) -> None:
        """A copy that a build has replaced goes too. A named file that no commit changes stays."""
        top, copies = self.tree.top, self._copies
        self._holds_commit = False
        untouched = [name for name in copies.untracked if fingerprint(top, name) == self._given.get(name)]
        for name in os.listdir(top):
            if name != ".git":
                remove(top, name)
        self.tree.write_files("HEAD", self.tree.versions("HEAD", self.users.unchanging), top)
        for name in (*untouched, *copies.each_time, *self.users.kept.where_lacking):
            self._give(name)

    def warn_of_orphans(self) -> None:
        self.tree.warn_of_orphans(self._visited)

    def _give_if_missing(self, name: str) -> bool:
        is_missing = not os.path.lexists(self.tree.top / name)
        if is_missing:
            self._give(name)
        return is_missing

    def _give(self, name: str) -> None:
        self._copies.give(self.tree.top, name)
        self._given[name] = fingerprint(self.tree.top, name)

    def _force_with_submodules(self, tree: Tree, commit: str, kept: Kept, users: Path | None) -> None:
        """`users` is the git directory of the user's own clone of `tree`, if they have one."""
        users_top = self.users.top / tree.top.relative_to(self.tree.top)
        submodules = submodules_to_follow(tree, commit, kept, users_top)
        for name in submodules_to_follow(tree, tree.head(), kept, users_top).keys() - submodules.keys():
            remove(tree.top, name)
        tree.force_to(commit)
        for name, submodule in submodules.items():
            source = submodule.stored_clone(users)
            if is_filled(users_top, name):
                source = self._tree_at(users_top / name).git_directory
            elif not submodule.is_initialised(users):
                continue
            inner = self._tree_at(tree.top / name)
            if not is_filled(tree.top, name):
                remove(tree.top, name)
                submodule.clone(inner, source)
            submodule.fetch_if_missing(inner)
            self._force_with_submodules(inner, submodule.commit, kept.inside(name), source)


@contextmanager
def temporary_worktrees(
    users: UsersFiles, count: int, commit: str, caches: Collection[str]
) -> Iterator[list[Worktree]]:
    """Empty ones, that only the user can enter. All are made first, as git trips over a half-made one.

    They link to the user's `caches`, which are paths of directories.
    """
    repository = users.repository
    parent = Path(tempfile.gettempdir()).resolve()
    if is_disk_full(parent):
        raise ValueError(f"the disk that holds {str(parent)!r} is full; set TMPDIR to another directory")
    directory = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    tops = [directory / str(index) for index in range(count)]
    record = CheckoutRecord(repository.records / directory.name)
    caches = [each for each in caches if not repository.start.is_relative_to(repository.start / each)]
    links = outermost(set(filter(None, map(repository.name_of, caches))))
    with ExitStack() as stack:
        for path in (users.top / name for name in links):  # one that is missing is made, to be linked to
            stack.callback(prune, path, kept=next(filter(os.path.lexists, [path, *path.parents])))
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        stack.callback(record.path.unlink, missing_ok=True)
        is_held = stack.enter_context(record.held())
        assert is_held  # its name is new
        record.write({"worktrees": list(map(str, tops))})
        stack.callback(_remove_worktrees, repository, tops)
        copies = Copies(directory / "copies", users, links)
        worktrees = []
        for top in tops:
            repository.git.run(*_ADD, top, commit)
            worktree = Worktree(top, commit, copies)
            stack.callback(worktree.warn_of_orphans)
            worktrees.append(worktree)
        yield worktrees


def remove_abandoned_worktrees(repository: Repository) -> None:
    """Those of runs that died."""
    for path in sorted(repository.records.glob(f"{_PREFIX}*")):
        record = CheckoutRecord(path)
        with record.held() as is_held:
            tops = record.read(lambda fields: list(map(Path, fields["worktrees"]))) if is_held else None
            if not tops:
                continue
            for top in tops:
                Tree(top).warn_of_orphans([])
            _remove_worktrees(repository, tops)
        path.unlink(missing_ok=True)


def _remove_worktrees(repository: Repository, tops: Sequence[Path]) -> None:
    for top in tops:  # one that was cut off while it was made is locked, which takes a second --force
        repository.git.run("worktree", "remove", "--force", "--force", top, may_fail=True)
    shutil.rmtree(tops[0].parent / "copies", ignore_errors=True)
    with suppress(OSError):
        tops[0].parent.rmdir()
