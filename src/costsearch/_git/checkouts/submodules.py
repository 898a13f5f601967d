"""Finds a commit's submodules, and gets their commits.

`git submodule update` would do that, but it changes the user's configuration, forgets their branches and
overwrites their ignored files. So each submodule is checked out as a tree of its own.
"""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from costsearch._git.checkouts.careful import Kept
from costsearch._git.checkouts.tree import SUBMODULE, Tree
from costsearch._git.program import Git, GitError

_CLONE = "clone", "--quiet", "--no-checkout"
_BY_HASH = "-c", "protocol.version=2"  # with an older git's default, a server refuses to be asked for a hash
_FETCH = *_BY_HASH, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--refmap=", "--"


class Submodule(NamedTuple):
    """As one commit has it. `users` is the git directory of the user's `parent`, if they have one."""

    parent: Tree
    name: str  # its path
    key: str  # what git's configuration calls it
    url: str  # anyone can write this, so it is not trusted
    commit: str
    base: Path  # what a relative URL is from, if the parent has no remote

    def is_initialised(self, users: Path | None) -> bool:
        """By the rule of gitsubmodules(7). With nobody's choice to go by, every submodule is wanted."""
        if users is None:
            return True
        git, file = self.parent.git, _configuration_of(users)
        settings = _settings(git, *file)
        if settings.get(f"{self.key}.update") == "none":
            return False
        if active := git.text_if_any("config", *file, "--bool", f"{self.key}.active"):
            return active == "true"
        if patterns := git.text_if_any("config", *file, "--get-all", "submodule.active"):
            return self.name in git.fields("ls-files", "-z", "--", *patterns.splitlines())
        return f"{self.key}.url" in settings

    def stored_clone(self, users: Path | None) -> Path | None:
        """The git directory that git keeps for it, even while it has no files."""
        stored = users and users / "modules" / self.key.removeprefix("submodule.")
        return stored if stored and (stored / "HEAD").exists() else None

    def clone(self, tree: Tree, source: Path | None) -> None:
        """Makes `tree` a repository with no files yet, which borrows the objects of `source`."""
        if source is None:
            Git(self.parent.top, is_url_trusted=False).run(*_CLONE, "--", self._full_url(), tree.top)
            return
        Git(self.parent.top).run(*_CLONE, "--shared", "-o", "origin", source, tree.top)
        for url in _remote_urls(self.parent.git, *_configuration_of(source))[:1]:
            tree.git.run("remote", "set-url", "--", "origin", url)

    def fetch_if_missing(self, tree: Tree) -> None:
        """From any of its remotes, or from the URL that the commit gives. No reference changes."""
        if tree.commit_named(self.commit):
            return
        for remote in tree.git.text("remote").splitlines():
            tree.git.run(*_FETCH, remote, self.commit, may_fail=True)
            if tree.commit_named(self.commit):
                return
        try:
            replace(tree.git, is_url_trusted=False).run(*_FETCH, self._full_url(), self.commit)
        except GitError as error:
            raise GitError(f"submodule {self.name} lacks a commit, see --no-submodules: {error}") from None

    def _full_url(self) -> str:
        """One that begins with a dot is relative to the parent's own."""
        url = self.url
        if not url.startswith(("./", "../")):
            return url
        base = [*_remote_urls(self.parent.git), self.base.as_posix()][0].rstrip("/") + "/"
        while url.startswith(("./", "../")):
            step, _, url = url.partition("/")
            if step == "..":
                base = re.sub("[^/:]*/$", "", base)
        return base + url


def submodules_to_follow(tree: Tree, commit: str, kept: Kept, users_top: Path) -> dict[str, Submodule]:
    """By name, those that are not kept. `commit` is a full hash, or is empty if the tree has none yet."""
    if kept.all_submodules or not commit:
        return {}
    return {each.name: each for each in _submodules_of(tree, commit, users_top) if not kept.covers(each.name)}


@lru_cache(maxsize=256)
def _submodules_of(tree: Tree, commit: str, users_top: Path) -> list[Submodule]:
    settings = _settings(tree.git, "--blob", f"{commit}:.gitmodules")
    keys = {
        value: key.removesuffix(".path")
        for key, value in settings.items()
        if key.endswith(".path") and not {"", ".."}.intersection(value.split("/"))
    }
    return [
        Submodule(
            tree, name, keys[name], settings.get(f"{keys[name]}.url", ""), version.split()[1], users_top
        )
        for name, version in tree.versions(commit, keys).items()
        if version.startswith(SUBMODULE)
    ]


def _remote_urls(git: Git, *source: str) -> list[str]:
    """That of origin comes first."""
    settings = _settings(git, *source)
    keys = [key for key in settings if key.startswith("remote.") and key.endswith(".url")]
    return [settings[key] for key in sorted(keys, key=lambda key: key != "remote.origin.url")]


def _configuration_of(git_directory: Path) -> tuple[str, str]:
    """Git's options to read it. Git cannot enter that of a submodule whose files are elsewhere."""
    common = git_directory / "commondir"  # which a linked worktree has
    if common.exists():
        git_directory /= common.read_text().strip()
    return "--file", str(git_directory / "config")


def _settings(git: Git, *source: str) -> dict[str, str]:
    lines = git.text_if_any("config", "-z", *source, "--list").split("\0")
    return {key: value for key, _, value in (line.partition("\n") for line in lines)}
