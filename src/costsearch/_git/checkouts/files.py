"""Looks at, copies and removes files, without following a link out of a tree.

A commit may hold a link to anywhere, in the place where another commit holds a directory.
A *name* is a path from the top of a tree, with forward slashes, as git gives it.
"""

import os
import shutil
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from costsearch._core.logfile import sync

_WINDOWS_JUNCTION = 0xA0000003  # a link to a directory, which has the mode of a directory


def look_at(top: Path, name: str) -> os.stat_result | None:
    """What is at `name` in the tree. None if nothing is, or if it lies beyond a link."""
    with suppress(FileNotFoundError, NotADirectoryError):
        for parent in reversed(parents_of(name)):
            status = os.lstat(f"{top}/{parent}")
            if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", None) == _WINDOWS_JUNCTION:
                return None
        return os.lstat(f"{top}/{name}")
    return None


def is_directory(top: Path, name: str) -> bool:
    status = look_at(top, name)
    return status is not None and stat.S_ISDIR(status.st_mode)


def is_filled(top: Path, name: str) -> bool:
    """Whether a submodule has its files there."""
    return look_at(top, f"{name}/.git") is not None


def fingerprint(top: Path, name: str) -> str:
    """Changes whenever the file or link is written or replaced, or its mode is. Empty if there is none."""
    status = look_at(top, name)
    if status is None or stat.S_ISDIR(status.st_mode):
        return ""
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size} {status.st_mode}"


def parents_of(name: str) -> list[str]:
    """The directories above it, innermost first, without the top."""
    parents = []
    while name := name.rpartition("/")[0]:
        parents.append(name)
    return parents


def is_within(name: str, names: Container[str]) -> bool:
    """Whether it is one of `names`, or lies below one."""
    return any(each in names for each in (name, *parents_of(name)))


def outermost(names: set[str]) -> set[str]:
    """Those that lie below no other."""
    return {name for name in names if names.isdisjoint(parents_of(name))}


def files_in_the_way(top: Path, name: str) -> list[str]:
    """The files and links that are above `name`, at it or below it."""
    return [each for each in (*parents_of(name), name, *below(top, name)) if fingerprint(top, each)]


def below(top: Path, name: str) -> Iterator[str]:
    """The names of everything in a directory, at any depth."""
    if is_directory(top, name):
        for child in os.listdir(top / name):
            yield f"{name}/{child}"
            yield from below(top, f"{name}/{child}")


def remove(top: Path, name: str) -> None:
    """Removes a file, a link or a whole directory."""
    if is_directory(top, name):
        shutil.rmtree(top / name)
    elif look_at(top, name):
        (top / name).unlink()


def make_directory(top: Path, way_down: Path, *, may_replace: bool) -> Path:
    """Makes it inside the tree, and returns its real path.

    A file or a link that leads elsewhere may be in the way. Unless that may be replaced, it is an error.
    """
    directory = top
    for part in way_down.parts:
        step = directory / part
        directory = Path(os.path.realpath(step))
        if directory.is_dir() and directory.is_relative_to(top):
            continue
        if os.path.lexists(step):
            if not may_replace:
                raise ValueError(f"{step.relative_to(top)} is no directory of this commit; give --worktree")
            step.unlink()
        step.mkdir()
        directory = step
    return directory


def prune(directory: Path, kept: Path) -> None:
    """Removes `directory` and those above it, for as long as they are empty and do not hold `kept`."""
    with suppress(OSError):
        while not kept.is_relative_to(directory):
            directory.rmdir()
            directory = directory.parent


def link_or_copy(source: Path, destination: Path) -> None:
    """Gives a file a second name, which keeps its owner and attributes too. Not every disk can."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, destination, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copyfile(source, destination, follow_symlinks=False)
        shutil.copystat(source, destination, follow_symlinks=False)
        if not destination.is_symlink():
            sync(destination)


def touch(top: Path, name: str) -> None:
    """Dates a file now. With its old date, make would take another commit's build for this file's."""
    status = look_at(top, name)
    if status and stat.S_ISREG(status.st_mode):
        os.utime(top / name)


def first_few(names: Iterable[str], count: int = 3) -> str:
    """Lists names for a message, as in "a, b, c and 2 more"."""
    listed = sorted(names)
    if len(listed) > count:
        return f"{', '.join(listed[:count])} and {len(listed) - count} more"
    return ", ".join(listed)
