"""Looks at commits for a report."""

import subprocess
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from costsearch._git.program import Git

_LIST_FILES = "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only"


class Details(NamedTuple):
    author: str
    date: str
    subject: str
    parents: list[str]


def title_of(repo: str, commit: str) -> str:
    """The short hash and subject of a full hash."""
    short_hash, _, _, _, subject = _fields_of(repo, commit)
    return f"{short_hash} {subject}"


def details_of(repo: str, commit: str) -> Details:
    _, parents, author, date, subject = _fields_of(repo, commit)
    return Details(author, date, subject, parents.split())


def changed_files(repo: str, commit: str) -> list[str]:
    """Since its first parent."""
    compared = [*details_of(repo, commit).parents[:1], commit]
    return Git(repo).fields(*_LIST_FILES, *compared, "--")


@lru_cache(maxsize=1024)  # a report names the same few commits again and again
def _fields_of(repo: str, commit: str) -> list[str]:
    done = Git(repo).run("rev-list", "-1", "--format=%h%n%P%n%an <%ae>%n%ai%n%s", commit, "--")
    return done.stdout.decode(errors="replace").split("\n")[1:6]


def show_git_log(repo: str, commits: Sequence[str], first_parent: bool, options: Sequence[str]) -> int:
    """Lets `git log` show these commits, with its pager. Returns its exit status."""
    listed = "".join(f"{commit}\n" for commit in commits)
    lines = Git(repo).text("rev-list", "--no-walk", "--parents", "--stdin", stdin=listed).splitlines()
    parents = {parent for line in lines for parent in line.split()[1 : 2 if first_parent else None]}
    listed += "".join(f"^{parent}\n" for parent in parents.difference(commits))
    walk = ["--stdin", "--topo-order"]
    if first_parent:
        walk.append("--first-parent")
    return subprocess.run(
        ["git", "-C", repo, "log", *walk, *options], input=listed.encode(), check=False
    ).returncode
