"""Reads a range of history with git's plumbing, in a few calls. It changes nothing."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from costsearch._inputs import show


class GitError(ValueError):
    """The repository cannot give the history that was asked for."""


@dataclass(frozen=True)
class History:
    """Commits as nodes, parents before children. The first `outside` are not in the range: they bound it."""

    hashes: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    outside: int
    forks: int  # the first of those are where branches forked before the old ends
    merge_bases: dict[int, int]  # each that stands for an old revision off to the side, and that revision


class Repository:
    def __init__(self, path: str) -> None:
        self.path = path

    def resolve(self, revisions: Sequence[str]) -> list[str]:
        """Their full hashes. They go in on standard input, where nothing is an option."""
        for revision in revisions:
            if not revision or not revision.isprintable():
                raise GitError(f"{show(revision)} is not a revision")
        # A suffix would become part of a search by message, so tags are peeled in a second pass.
        return self._look_up(self._look_up(revisions, revisions), revisions, "^{commit}")

    def history(self, olds: Sequence[str], new: str, first_parent: bool, name: str) -> History:
        """The commits of olds..new, which are full hashes. `name` is the range as it was typed."""
        walk = ["rev-list", "--topo-order", "--reverse", "--parents", *["--first-parent"] * first_parent]
        rows = [line.split() for line in self._ask(*walk, new, "--not", *olds, "--").splitlines()]
        if not rows:
            cause = "its ends are the same commit" if new in olds else "the new end is an ancestor of the old"
            raise GitError(f"{name} holds no commits: {cause}; the older revision comes first")
        if any(len(row) == 1 for row in rows) and self._is_shallow():
            raise GitError(f"this shallow clone cuts {name} short; run 'git fetch --unshallow' first")
        if first_parent:
            rows = [row[:2] for row in rows]
        inside = {row[0] for row in rows}
        boundary = dict.fromkeys(parent for row in rows for parent in row[1:] if parent not in inside)
        bases = {
            base: old for old in olds if old not in boundary for base in self._merge_bases(old, new, name)
        }
        asides = {base: old for base, old in bases.items() if base not in olds}
        ends = dict.fromkeys([*olds, *bases])
        outside = [*(commit for commit in boundary if commit not in ends), *ends]
        hashes = (*outside, *(row[0] for row in rows))
        node = {commit: index for index, commit in enumerate(hashes)}
        parents: list[tuple[int, ...]] = [()] * len(outside)
        parents += [tuple([node[parent] for parent in row[1:]]) for row in rows]
        return History(
            hashes,
            tuple(parents),
            len(outside),
            len(outside) - len(ends),
            {node[base]: node[old] for base, old in asides.items()},
        )

    def describe(self, commits: Sequence[str]) -> list[str]:
        """The short hash and subject of each of these full hashes."""
        asked = "".join(f"{commit}\n" for commit in commits)
        walk = "rev-list", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%h %s", "--stdin"
        lines = self._ask(*walk, stdin=asked).split("\n")
        found = dict(zip(lines[0::2], lines[1::2], strict=False))  # "commit HASH", then its line
        return [found[f"commit {commit}"] for commit in commits]

    def _look_up(self, names: Sequence[str], typed: Sequence[str], suffix: str = "") -> list[str]:
        asked = "".join(f"{name}{suffix}\n" for name in names)
        answers = self._ask("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
        for revision, answer in zip(typed, answers, strict=True):
            if " " in answer:
                cause = "is ambiguous" if answer.endswith(" ambiguous") else "is not a commit"
                hint = "; this clone is shallow, so try 'git fetch --unshallow'" if self._is_shallow() else ""
                raise GitError(f"revision {show(revision)} {cause} in {self.path!r}{hint}")
        return answers

    def _merge_bases(self, old: str, new: str, name: str) -> list[str]:
        bases = self._ask("merge-base", "--all", old, new, none_found=1).split()
        if not bases:
            raise GitError(f"the ends of {name} have no history in common")
        return bases

    def _is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository").strip() == "true"

    def _ask(self, *arguments: str, stdin: str = "", none_found: int = 0) -> str:
        try:
            done = subprocess.run(
                ["git", "-C", self.path, *arguments],
                input=os.fsencode(stdin),
                capture_output=True,
                check=False,
            )
        except OSError as error:
            raise GitError(f"cannot run git ({error.strerror}); install it, and put it on PATH") from None
        if done.returncode not in (0, none_found):
            cause = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise GitError(f"git cannot read {self.path!r}: {cause}")
        return done.stdout.decode(errors="replace")
