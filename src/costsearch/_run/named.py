"""The files that a command line names.

The test's program is kept, so that every commit takes the same test. A tracked file among its arguments is
the commit's own, if the commit has one. All that --setup names is the commit's, unless it is untracked.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from costsearch._git.checkouts.careful import Kept
from costsearch._git.checkouts.keeping import UsersFiles

# These ask about the files that they are given, so a commit that lacks one must be seen to.
_ASK_ABOUT_FILES = {"[", "cat", "grep", "ls", "stat", "test", "wc"}


class NamedFiles:
    """Finds the files among a command's words. Probes need the user's versions of those in `kept`."""

    def __init__(self, users: UsersFiles, test: Sequence[str], setup: Sequence[str]) -> None:
        self.kept = Kept()
        self._users = users
        self._tracked_programs: dict[str, str] = {}  # by word, the name of each
        self._untracked: dict[str, tuple[str, str | None]] = {}  # by word, its path and its name in the tree
        self._seen: set[Path] = set()  # those of the untracked ones that a worktree has held
        for words in (test, setup):
            for place, word in enumerate(words):
                # A bare name of a program is looked for on PATH.
                if place or os.path.dirname(word) or sys.platform == "win32":
                    self._note(word, words[0] if words is test else None, is_program=place == 0)

    def word_from(self, top: Path, word: str) -> str:
        """Gives the full path of a file that the word would not lead to in the worktree at `top`."""
        if word in self._tracked_programs:
            return str(top / self._tracked_programs[word])
        if word not in self._untracked:
            return word
        path, name = self._untracked[word]
        if name and (top / name in self._seen or (top / name).exists()):  # a copy, or this commit's build
            self._seen.add(top / name)
            return word
        before, _, after = word.rpartition(path)
        return before + os.path.normpath(self._users.repository.start / path) + after

    def _note(self, word: str, test_program: str | None, *, is_program: bool) -> None:
        """`test_program` is None for a word of the setup."""
        users = self._users
        path = next(filter(self._is_file, (word, word.partition("::")[0], word.partition("=")[2])), None)
        if path is None:
            return
        name = users.repository.name_of(path)
        if name is None or not users.is_tracked(name):
            self._untracked[word] = path, name
            if name and not os.path.isabs(path) and not (is_program and self._needs_its_surroundings(name)):
                self.kept.always.add(name)
        elif is_program:
            self._tracked_programs[word] = name
            if test_program:
                target = users.repository.name_of(os.path.realpath(users.top / name))  # it may be a link
                self.kept.always |= {name, target or name}
        elif test_program and test_program not in _ASK_ABOUT_FILES:
            self.kept.where_lacking.add(name)

    def _is_file(self, text: str) -> bool:
        with suppress(OSError, ValueError):  # it may be too long to be a path
            name = self._users.repository.name_of(text)
            path = self._users.find(name) if name else self._users.repository.start / text
            return bool(path and os.path.lexists(path) and not path.is_dir())
        return False

    def _needs_its_surroundings(self, name: str) -> bool:
        """A program does if it is a link, or is in an ignored directory. A virtual environment's is both."""
        path = self._users.top / name
        return path.is_symlink() or self._users.repository.ignores(path.parent / "_")
