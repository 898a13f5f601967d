"""The user's files that are kept aside, in the git directory, while a search has their tree."""

import filecmp
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from costsearch._core.log import log
from costsearch._core.logfile import sync
from costsearch._git.checkouts.files import (
    below,
    fingerprint,
    first_few,
    is_directory,
    is_filled,
    link_or_copy,
    look_at,
    parents_of,
    remove,
    touch,
)


@dataclass
class Saved:
    """What is known of one path. The versions are as in tree.py."""

    committed: str  # its version in the commit where the search began
    staged: str  # and in the index then
    marks: list[str]
    has_file: bool  # False if the user had nothing there
    written: str = ""  # the version that git was last told to write
    left: str | None = None  # the fingerprint of what the search left there; None if it was cut off
    is_kept: bool = False  # whether that is a copy of the user's


class SavedFiles:
    """`directory` holds the files, under their own names in files/, and what is known of them."""

    def __init__(self, top: Path, directory: Path, records: Path) -> None:
        self._top = top
        self._records = records
        self._list = directory / "list.json"
        self.files = directory / "files"
        self.load()

    def load(self) -> None:
        self.paths: dict[str, Saved] = {}
        self.modes: dict[str, int | None] = {}  # of the directories that git may remove; None if it makes one
        self.began = 0  # in nanoseconds, by the disk's clock
        try:
            stored = json.loads(self._list.read_bytes())
            self.paths = {name: Saved(**fields) for name, fields in stored["paths"].items()}
            self.modes = dict(stored["modes"])
            self.began = stored["began"]
        except FileNotFoundError:
            pass
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ValueError(f"{self._list} is damaged; your own files are in {self.files}") from None

    def open(self) -> None:
        self.files.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.began = self.began or self.files.stat().st_mtime_ns

    def save(self, name: str) -> None:
        """Takes what the tree holds for the user's file. It stays in the tree too."""
        if fingerprint(self.files, name):
            remove(self.files, name)
        self.paths[name].has_file = bool(fingerprint(self._top, name))
        if self.paths[name].has_file:
            link_or_copy(self._top / name, self.files / name)

    def note_directories(self, names: Collection[str], *, are_users: bool) -> None:
        """Those above, at and below each name. Unless they are the user's, they go once they are empty."""
        for name in names:
            inside = () if is_filled(self._top, name) else below(self._top, name)
            for each in (*parents_of(name), name, *inside):
                if each not in self.modes:
                    is_there = are_users and is_directory(self._top, each)
                    self.modes[each] = stat.S_IMODE((self._top / each).stat().st_mode) if is_there else None

    def write_list(self, new_names: Collection[str] = ()) -> None:
        """Returns once the list, and the files that are new in it, are on the disk."""
        _sync_directories(self.files, new_names)
        paths = {name: vars(saved) for name, saved in self.paths.items()}
        draft = self._list.with_suffix(".new")
        draft.write_text(json.dumps({"began": self.began, "paths": paths, "modes": self.modes}))
        sync(draft)
        draft.replace(self._list)
        sync(self._list.parent)

    def is_in_tree(self, name: str) -> bool:
        """Whether the tree holds the same as the user's file."""
        here, saved = self._top / name, self.files / name
        if not (fingerprint(self._top, name) and fingerprint(self.files, name)):
            return False
        if here.is_symlink() or saved.is_symlink():
            return here.is_symlink() == saved.is_symlink() and os.readlink(here) == os.readlink(saved)
        return here.samefile(saved) or filecmp.cmp(here, saved, shallow=False)

    def give_copy(self, name: str) -> None:
        """Puts a copy of the user's file in its emptied place."""
        if self.paths[name].has_file:
            for parent in parents_of(name):
                if fingerprint(self._top, parent):
                    raise ValueError(f"{name} cannot be kept, since {parent} is no directory there")
            (self._top / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.files / name, self._top / name, follow_symlinks=False)
        self.paths[name].is_kept = True

    def give_back(self, names: Collection[str]) -> None:
        """Puts the user's files in their emptied places. Whatever else is in the way is rescued."""
        names = [name for name in names if self.paths[name].has_file]
        in_the_way = {each for name in names for each in parents_of(name) if fingerprint(self._top, each)}
        for name in names:
            if any(fingerprint(self._top, each) for each in below(self._top, name)):
                in_the_way.add(name)
        self.rescue(self._top, in_the_way, "files of yours were in the way")
        for name in (*in_the_way, *names):
            remove(self._top, name)
        for name in names:
            link_or_copy(self.files / name, self._top / name)
            touch(self._top, name)
        _sync_directories(self._top, names)

    def restore_directories(self, start: Path, *, are_all_wanted: bool) -> None:
        """Inner ones come first, since a mode may shut us out."""
        for name, mode in sorted(self.modes.items(), reverse=True):
            path = self._top / name
            if mode is None:
                if is_directory(self._top, name) and not start.is_relative_to(path):
                    with suppress(OSError):  # something has been put in it
                        path.rmdir()
                continue
            if are_all_wanted and not any(fingerprint(self._top, each) for each in (name, *parents_of(name))):
                path.mkdir(parents=True, exist_ok=True)
            if is_directory(self._top, name) and stat.S_IMODE(path.stat().st_mode) != mode:
                path.chmod(mode)

    def rescue(self, top: Path, names: Collection[str], cause: str) -> None:
        """Copies what has no place in the tree to a directory that is never cleared, and says where."""
        if not names:
            return
        directory = Path(tempfile.mkdtemp(prefix="rescued-", dir=self._records))
        for name in names:
            for each in (name, *below(top, name)):
                if is_directory(top, each):
                    (directory / each).mkdir(parents=True, exist_ok=True)
                elif look_at(top, each):
                    link_or_copy(top / each, directory / each)
        sync(directory)
        log.warning(f"warning: {cause} ({first_few(names)}); they are kept in {directory}")

    def clear(self) -> None:
        self._list.unlink(missing_ok=True)
        self._list.with_suffix(".new").unlink(missing_ok=True)
        remove(self.files.parent, self.files.name)
        self.load()


def _sync_directories(top: Path, names: Collection[str]) -> None:
    for directory in {parent for name in names for parent in (*parents_of(name), ".")}:
        sync(top / directory)
