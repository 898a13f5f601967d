"""The user's repository, and where a search keeps its notes in it."""

import os
from functools import cache
from pathlib import Path

from costsearch._git.history import default_repo
from costsearch._git.program import Git, ambient_git

_SEPARATOR = "--and"  # rev-parse repeats an option that it does not know. A path may hold a line break.


class Repository:
    """`top` is its working tree, or None if it is bare. `start` is where the user stands."""

    def __init__(self, directory: str | None = None) -> None:
        """By default it is the one that git would use here, which $GIT_DIR may name."""
        if directory is None or directory in (os.getcwd(), default_repo()):
            git = ambient_git()
        else:
            git = Git(directory)
        self.start = Path(git.directory).resolve()
        # The command line asks again and again. A program that names a directory may outlive its repository.
        self.git_directory, self.top = _locate(git) if directory else _locate_once(git)
        self.git = Git(self.top or self.start, git.options)

        self.records = self.git_directory / "costsearch"
        self.own_tree_record = self.records / "checkout"
        self.saved_files = self.records / "saved"

    def is_bisecting(self) -> bool:
        """Whether a `git bisect` is under way."""
        return (self.git_directory / "BISECT_START").exists()

    def ignores(self, path: Path) -> bool:
        return bool(self.git.text_if_any("check-ignore", "--", path))

    def name_of(self, path: str | Path) -> str | None:
        """Its name in the tree. None if it lies outside, or is git's own. A relative one is from `start`."""
        top = self.top or self.start
        whole = Path(os.path.normpath(self.start / path))
        real = Path(os.path.realpath(whole.parent), whole.name)
        if top not in real.parents or ".git" in real.relative_to(top).parts:
            return None
        return real.relative_to(top).as_posix()


def _locate(git: Git) -> tuple[Path, Path | None]:
    """The git directory, and the top of the working tree."""
    answers = git.text("rev-parse", "--absolute-git-dir", _SEPARATOR, "--show-cdup")
    git_directory, _, way_up = answers.rpartition(f"\n{_SEPARATOR}")
    top = Path(git.directory, way_up.removeprefix("\n")).resolve() if way_up else None
    return Path(git_directory).resolve(), top


_locate_once = cache(_locate)
