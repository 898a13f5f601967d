"""Runs git and captures its output. Only `git log` with its pager, in viewing.py, is run otherwise."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from subprocess import CompletedProcess

from costsearch._core.system import OWN_SESSION, is_disk_full
from costsearch._core.types import StrPath

# In a hook or an alias these name one repository, and would lead git away from any other.
_LOCATING_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
# Nobody could answer a prompt. And `git status` must not rewrite the index, which is the user's.
_SETTINGS = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
_IN_UTF_8 = "-c", "i18n.logOutputEncoding=UTF-8"


class GitError(ValueError):
    """Git cannot do what was asked of it."""


@dataclass(frozen=True)
class Git:
    """Runs git in `directory`, whatever the environment says. No caller may rely on git's wording.

    Ctrl-C does not reach git itself, so a caller that holds the signal back leaves no checkout half done.
    """

    directory: StrPath
    options: tuple[StrPath, ...] = ()  # git's own, which come before each command
    is_url_trusted: bool = True  # if not, it uses only the protocols that `git submodule` allows

    def text(self, *arguments: StrPath, stdin: str = "") -> str:
        """Its output without the last line ending, decoded as file names are. Raises GitError if it fails."""
        return os.fsdecode(self.run(*arguments, stdin=stdin).stdout).removesuffix("\n")

    def fields(self, *arguments: StrPath, stdin: str = "") -> list[str]:
        """The output of a command that was given -z."""
        return self.text(*arguments, stdin=stdin).split("\0")[:-1]

    def text_if_any(self, *arguments: StrPath) -> str:
        """For a question that git answers "no" to by failing. Then the text is empty."""
        done = self.run(*arguments, may_fail=True)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def run(self, *arguments: StrPath, stdin: str = "", may_fail: bool = False) -> CompletedProcess[bytes]:
        environment = without_git_location(os.environ) | _SETTINGS
        if not self.is_url_trusted:
            environment["GIT_PROTOCOL_FROM_USER"] = "0"
        try:
            done = subprocess.run(
                ["git", "-C", self.directory, *_IN_UTF_8, *self.options, *arguments],
                input=os.fsencode(stdin),
                capture_output=True,
                env=environment,
                check=False,
                **OWN_SESSION,
            )
        except OSError as error:
            raise GitError(f"cannot run git ({error.strerror}); install it, and put it on PATH") from None
        if done.returncode < 0:
            raise GitError(f"git was killed by signal {-done.returncode}")
        if done.returncode and not may_fail:
            raise GitError(self._complaint(done))
        return done

    def _complaint(self, done: CompletedProcess[bytes]) -> str:
        said = " ".join(done.stderr.decode(errors="replace").split())
        said = said.removeprefix("fatal: ").removeprefix("error: ")
        cause = said or f"it exited with status {done.returncode}"
        place = repr(os.fspath(self.directory))
        if is_disk_full(self.directory):
            return f"the disk that holds {place} is full (git: {cause})"
        return f"git failed in {place}: {cause}"


def ambient_git() -> Git:
    """For where no repository is named: the one that git would use here, by $GIT_DIR and $GIT_WORK_TREE."""
    options = []
    for variable, option in (("GIT_DIR", "--git-dir"), ("GIT_WORK_TREE", "--work-tree")):
        if os.environ.get(variable):
            options += [option, os.path.abspath(os.environ[variable])]
    return Git(os.getcwd(), tuple(options))


def without_git_location(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _LOCATING_VARIABLES}
