"""Copies of the user's files, which each temporary worktree is given."""

import os
import shutil
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from costsearch._core.log import log
from costsearch._git.checkouts.files import (
    fingerprint,
    first_few,
    is_directory,
    is_within,
    look_at,
    outermost,
    parents_of,
    remove,
)
from costsearch._git.checkouts.keeping import UsersFiles

_MOST_BYTES_A_FILE = 1 << 20
_MOST_FILES = 1000
_COARSEST_TIME_STAMP_SECONDS = 2  # that of FAT
_STATUS = "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules"


class Copies:
    """Copies the user's files once, into `top`, so that they may go on working. `links` are not copied."""

    def __init__(self, top: Path, users: UsersFiles, links: set[str]) -> None:
        self.top = top
        self.users = users
        self.links = links
        self._before_any_checkout = time.time() - _COARSEST_TIME_STAMP_SECONDS
        always = outermost({name for name in users.kept.always if not is_within(name, links)})
        changed = {each for name in users.changed for each in (name, *parents_of(name))}
        # A checkout leaves the others alone, so they are copied only while they are missing.
        self.each_time = {name for name in always if name in changed or users.is_tracked(name)}
        self.untracked = always - self.each_time
        top.mkdir()
        for name in (*always, *users.kept.where_lacking):
            self._take(name)
        self._take_small_files({*always, *users.kept.where_lacking, *links})

    def give(self, top: Path, name: str) -> None:
        """Puts one in a worktree, with its old date, in place of whatever is in the way."""
        for parent in parents_of(name):
            if fingerprint(top, parent):
                remove(top, parent)
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        remove(top, name)
        if name in self.links:
            self._link(top, name)
        elif is_directory(self.top, name):
            shutil.copytree(self.top / name, top / name, symlinks=True)
        elif look_at(self.top, name):
            shutil.copy2(self.top / name, top / name, follow_symlinks=False)

    def _link(self, top: Path, name: str) -> None:
        directory = self.users.top / name
        directory.mkdir(parents=True, exist_ok=True)
        try:
            (top / name).symlink_to(directory, target_is_directory=True)
        except OSError:  # Windows allows links only in developer mode
            self.links = self.links - {name}
            log.warning(
                f"warning: cannot link {directory} into a worktree; reach it by $COSTSEARCH_START_DIR"
            )

    def _take(self, name: str) -> None:
        remove(self.top, name)
        if source := self.users.find(name):
            self._copy(source, name)
        for each, saved in self.users.saved.items():
            if name in parents_of(each):
                remove(self.top, each)
                if saved:
                    self._copy(saved, each)

    def _copy(self, source: Path, name: str) -> None:
        copy = self.top / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            copy.symlink_to(self._link_target(source, name))
        elif source.is_dir():
            copy.mkdir()
            for child in source.iterdir():
                if child.name != ".git":  # through which a command would reach the user's repository
                    self._copy(child, f"{name}/{child.name}")
        elif source.is_file():
            shutil.copy(source, copy)
            # It may be the user's own build, which make would leave be if it were newer than the sources.
            seconds = min(source.stat().st_mtime, self._before_any_checkout)
            os.utime(copy, (seconds, seconds))

    def _link_target(self, link: Path, name: str) -> str:
        """One that leads out of the tree must lead to the same place from a worktree."""
        target = os.readlink(link)
        place = os.path.normpath((self.users.top / name).parent / target)
        return target if Path(place).is_relative_to(self.users.top) else place

    def _take_small_files(self, settled: Collection[str]) -> None:
        names = [name for name in self._not_tracked() if name not in self.users.saved]
        names = [name for name in names if not is_within(name.removesuffix("/"), settled)]
        left_out = {name for name in names if name.endswith("/")}
        count = 0
        for name in sorted(names, key=lambda name: (name.count("/"), name)):
            status = look_at(self.users.top, name)
            if status is None or name.endswith("/"):
                continue
            if status.st_size > _MOST_BYTES_A_FILE or count == _MOST_FILES:
                left_out.add(name)
                continue
            try:
                self._copy(self.users.top / name, name)
            except OSError:  # it may not be read, or has just gone
                left_out.add(name)
            else:
                self.untracked.add(name)
                count += 1
        if left_out:
            log.warning(
                f"not copied to the worktrees: {first_few(left_out, 8)}; if the test needs one, --keep it"
            )

    def _not_tracked(self) -> Iterator[str]:
        """The names of the user's untracked and ignored files, and with a slash, of ignored directories."""
        for prefix, careful in self.users.trees.items():
            lines = [line for line in careful.tree.git.fields(*_STATUS) if line[:2] in ("??", "!!")]
            # A virtual environment ignores itself from within.
            ignored = {line[3:].removesuffix("/.gitignore") for line in lines if _is_ignored_gitignore(line)}
            yield from (f"{prefix}{name}/" for name in outermost(ignored))
            yield from (prefix + line[3:] for line in lines if not is_within(line[3:], ignored))


def _is_ignored_gitignore(line: str) -> bool:
    return line.startswith("!!") and line.endswith("/.gitignore")
