"""Reads a range of history with git's plumbing, in a few calls. It changes nothing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from costsearch._core.inputs import show
from costsearch._core.log import log
from costsearch._git.program import Git, GitError, ambient_git


@dataclass(frozen=True)
class History:
    """Commits as nodes, parents before children. The first `outside` are not in the range: they bound it."""

    hashes: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    outside: int
    forks: int  # the first of those are where branches forked before the old ends
    merge_bases: dict[int, int]  # each that stands for an old revision off to the side, and that revision


def default_repo() -> str:
    """The working directory, unless $GIT_DIR names a repository that cannot be found from there."""
    ambient = ambient_git()
    if ambient.options:
        named = ambient.text("rev-parse", "--absolute-git-dir")
        if named != Git(ambient.directory).text_if_any("rev-parse", "--absolute-git-dir"):
            return named
    return os.getcwd()


def resolve(revision: str) -> str:
    """The full hash of a revision of the repository that git would use here. Raises GitError."""
    return HistoryReader(default_repo()).resolve([revision])[0]


def merge_bases(repo: str, first: str, second: str) -> list[str]:
    return Git(repo).text_if_any("merge-base", "--all", first, second).split()


class HistoryReader:
    def __init__(self, path: str) -> None:
        self.path = path
        self._git = Git(path)

    def resolve(self, revisions: Sequence[str]) -> list[str]:
        """Their full hashes. They go in on standard input, where nothing is an option."""
        for revision in revisions:
            if not revision or not revision.isprintable():
                raise GitError(f"{show(revision)} is not a revision")
        # A tag is peeled, but a suffix would become part of a search by message.
        peeled = [each if each.startswith(":/") else f"{each}^{{commit}}" for each in revisions]
        asked = "".join(f"{name}\n" for name in (*peeled, *revisions))
        done = self._git.run("cat-file", "--batch-check=%(objectname)", stdin=asked)
        answers = os.fsdecode(done.stdout).splitlines()
        commits, objects = answers[: len(revisions)], answers[len(revisions) :]
        for revision, commit, named in zip(revisions, commits, objects, strict=True):
            if " " in commit or " " in named:  # git then answers "NAME missing" or "NAME ambiguous"
                cause = "is ambiguous" if named.endswith(" ambiguous") else "is not a commit"
                hint = "; this clone is shallow, so try 'git fetch --unshallow'" if self._is_shallow() else ""
                raise GitError(f"revision {show(revision)} {cause} in {self.path!r}{hint}")
        for warning in dict.fromkeys(os.fsdecode(done.stderr).splitlines()):
            log.warning(f"git: {warning}")  # such as that a tag and a branch have one name
        return commits

    def history(self, olds: Sequence[str], new: str, first_parent: bool, name: str) -> History:
        """The commits of olds..new, which are full hashes. `name` is the range as it was typed."""
        inside = self._parents_in_range(olds, new, first_parent, name)
        boundary = dict.fromkeys(
            parent for parents in inside.values() for parent in parents if parent not in inside
        )
        old_by_base: dict[str, str] = {}
        for old in olds:
            if old not in boundary:
                bases = merge_bases(self.path, old, new)
                if not bases:
                    raise GitError(f"the ends of {name} have no history in common")
                old_by_base |= dict.fromkeys(bases, old)
        ends = dict.fromkeys([*olds, *old_by_base])
        forks = [commit for commit in boundary if commit not in ends]
        hashes = (*forks, *ends, *inside)
        outside = len(forks) + len(ends)

        node = {commit: index for index, commit in enumerate(hashes)}
        links: list[tuple[int, ...]] = [()] * outside
        links += [tuple([node[parent] for parent in parents]) for parents in inside.values()]
        stand_ins = {node[base]: node[old] for base, old in old_by_base.items() if base not in olds}
        return History(hashes, tuple(links), outside, len(forks), stand_ins)

    def touching(self, olds: Sequence[str], new: str, first_parent: bool, paths: Sequence[str]) -> set[str]:
        """The commits of olds..new that change one of `paths`. A merge counts only for its own change."""
        if first_parent:
            walks = [["--first-parent"]]
        else:
            walks = [["--full-history", "--no-merges"], ["--merges"]]
        commits: set[str] = set()
        for options in walks:
            commits.update(self._git.text("rev-list", *options, new, "--not", *olds, "--", *paths).split())
        return commits

    def _parents_in_range(
        self, olds: Sequence[str], new: str, first_parent: bool, name: str
    ) -> dict[str, list[str]]:
        """The parents of each commit, oldest commit first."""
        walk = ["rev-list", "--topo-order", "--reverse", "--parents"]
        if first_parent:
            walk.append("--first-parent")
        parents_of = {}
        for line in self._git.text(*walk, new, "--not", *olds, "--").splitlines():
            commit, *parents = line.split()
            parents_of[commit] = parents[:1] if first_parent else parents
        if not parents_of:
            cause = "its ends are the same commit" if new in olds else "the new end is an ancestor of the old"
            raise GitError(f"{name} holds no commits: {cause}; the older revision comes first")
        if not all(parents_of.values()) and self._is_shallow():
            raise GitError(f"this shallow clone cuts {name} short; run 'git fetch --unshallow' first")
        return parents_of

    def _is_shallow(self) -> bool:
        return self._git.text("rev-parse", "--is-shallow-repository") == "true"
