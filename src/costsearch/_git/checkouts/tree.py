"""Git's commands for one working tree: the user's own, a temporary one, or a submodule's.

A *version* is what a commit or the index holds at a path: "MODE HASH", or "" for nothing.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from costsearch._core.log import log
from costsearch._git.checkouts.files import fingerprint
from costsearch._git.checkouts.stamps import Stamps
from costsearch._git.program import Git, GitError
from costsearch._git.repository import Repository

BRANCHES = "refs/heads/"
SUBMODULE = "160000"  # how its version begins
UNMERGED = "unmerged"  # in place of a staged version
EACH_PATH = "-r", "-z", "--no-renames", "--ignore-submodules=none"  # options of diff-tree

_SWITCH = "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules"
_FORCE = "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach"
_PATHS_FROM_INPUT = "--pathspec-from-file=-", "--pathspec-file-nul"
_UNFINISHED = "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"
_MARKS = {"h": ["assume-unchanged"], "S": ["skip-worktree"], "s": ["assume-unchanged", "skip-worktree"]}
_INTENT_TO_ADD = "intent-to-add"


class Position(NamedTuple):
    """Where a HEAD is. With no branch, it is detached."""

    branch: str
    commit: str

    def __str__(self) -> str:
        return self.branch or self.commit

    @property
    def revision(self) -> str:
        return BRANCHES + self.branch if self.branch else self.commit


class Differences(NamedTuple):
    """The versions, in each of two commits, of the paths that differ between them."""

    old: dict[str, str]
    new: dict[str, str]


class Edit(NamedTuple):
    """The versions, in HEAD and in the index, of a file that has an uncommitted change."""

    committed: str
    staged: str


class Tree:
    def __init__(self, top: Path, repository: Repository | None = None) -> None:
        """The user's own tree is given with its `repository`."""
        self.top = top
        self.start = top  # where the user stands. Git spares that directory, even in a commit that lacks it.
        # Named outright, so that git cannot fall back on a repository further up.
        self.git = Git(top, ("--git-dir", top / ".git", "--work-tree", top))
        if repository:
            self.start = repository.start
            self.git = repository.git
            self.git_directory = repository.git_directory
        self.stamps = Stamps(top)
        self._has_warned_of_hook = False

    @cached_property
    def git_directory(self) -> Path:
        return Path(self.git.text("rev-parse", "--absolute-git-dir"))

    def commit_named(self, revision: str) -> str:
        """Its full hash. Empty if there is no such commit."""
        return self.git.text_if_any("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    def short_hash(self, commit: str) -> str:
        return self.git.text_if_any("rev-parse", "--short", commit) or commit

    def head(self) -> str:
        noted = self._read_position()
        return noted.commit if noted else self.commit_named("HEAD")

    def position(self) -> Position:
        if noted := self._read_position():
            return noted
        branch = self.git.text_if_any("symbolic-ref", "--quiet", "HEAD")
        return Position(branch.removeprefix(BRANCHES), self.head())

    def check_is_idle(self) -> None:
        if any((self.git_directory / name).exists() for name in _UNFINISHED):
            raise ValueError("a merge, a rebase or a cherry-pick is under way; finish or abort it")

    def versions(self, commit: str, names: Collection[str]) -> dict[str, str]:
        """Of those of `names` that the commit has. A directory has one too."""
        if not names:
            return {}
        versions = {}
        for line in self.git.fields("--literal-pathspecs", "ls-tree", "-z", "-t", commit, "--", *names):
            details, _, name = line.partition("\t")
            mode, _, content = details.split()
            versions[name] = f"{mode} {content}"
        return {name: versions[name] for name in names if name in versions}

    def differences(self, old: str, new: str) -> Differences:
        differences = Differences({}, {})
        fields = self.git.fields("diff-tree", *EACH_PATH, old, new, "--") if old != new else []
        for details, name in zip(fields[0::2], fields[1::2], strict=True):
            old_mode, new_mode, old_hash, new_hash, _ = details.removeprefix(":").split()
            differences.old[name] = _version(old_mode, old_hash)
            differences.new[name] = _version(new_mode, new_hash)
        return differences

    def edits(self, counts: Callable[[str, Edit], bool] = lambda name, edit: True) -> dict[str, Edit]:
        """The tracked files that git calls modified, if that `counts`. A submodule must be staged."""
        options = "--porcelain=v2", "-z", "--no-renames", "-uno", "--ignore-submodules=dirty"
        edits = {}
        for line in self.git.fields("status", *options):
            if line.startswith("u ") and counts(name := line.split(" ", 10)[-1], Edit("", UNMERGED)):
                edits[name] = Edit("", UNMERGED)
            if not line.startswith("1 "):
                continue
            _, state, _, head_mode, index_mode, mode, head_hash, index_hash, name = line.split(" ", 8)
            edit = Edit(_version(head_mode, head_hash), _version(index_mode, index_hash))
            if (index_mode == SUBMODULE and edit.staged == edit.committed) or not counts(name, edit):
                continue
            # Git would store such a file otherwise today, as with other line endings. Nobody has edited it.
            is_untouched = state == ".M" and mode == index_mode and self.holds(name, edit.staged)
            if not is_untouched:
                edits[name] = edit
        return edits

    def hidden_edits(self) -> dict[str, Edit]:
        """Those to files that are marked assume-unchanged or skip-worktree."""
        marked = {name: version for _, version, name in self._marked_files() if fingerprint(self.top, name)}
        return {name: Edit(each, each) for name, each in marked.items() if not self.holds(name, each)}

    def marks(self, edits: Mapping[str, Edit]) -> dict[str, list[str]]:
        """What the index says of files besides their versions. A checkout would forget it."""
        marks = {name: _MARKS[tag] for tag, _, name in self._marked_files()}
        return marks | {name: [_INTENT_TO_ADD] for name, edit in edits.items() if not any(edit)}

    def holds(self, name: str, version: str, top: Path | None = None) -> bool:
        """Whether git could give the file back from `version`, byte for byte. `top` may be another."""
        top = top or self.top
        if not (fingerprint(top, name) and is_file(version)):
            return False
        path = top / name
        content = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
        blob = version.split()[1]
        algorithm = "sha1" if len(blob) == 40 else "sha256"
        if hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == blob:
            return True
        try:
            return content == self.git.run("cat-file", "--filters", f"--path={name}", blob).stdout
        except GitError:  # a filter is broken, or a partial clone cannot fetch
            return False

    def set_index(self, versions: Mapping[str, str]) -> None:
        """Leaves the files alone. Git forgets their marks, sizes and times."""
        if versions:
            nothing = "0 " + "0" * len(self.head())
            lines = (f"{version or nothing}\t{name}" for name, version in versions.items())
            self.git.run("update-index", "-z", "--index-info", stdin=_listed(sorted(lines)))

    def set_marks(self, marks: Mapping[str, Sequence[str]]) -> None:
        """Also has git note the sizes and times of its files again."""
        self.git.run("update-index", "-q", "--refresh", may_fail=True)
        for mark in {mark for each in marks.values() for mark in each}:
            names = _listed(name for name, each in marks.items() if mark in each)
            if mark == _INTENT_TO_ADD:
                self.git.run("--literal-pathspecs", "add", "-f", "-N", *_PATHS_FROM_INPUT, stdin=names)
            else:
                self.git.run("update-index", f"--{mark}", "-z", "--stdin", stdin=names)

    def write_files(self, commit: str, names: Collection[str], top: Path) -> None:
        """Writes the commit's versions of these files under `top`. It leaves the index alone."""
        if names:
            git = Git(top, ("--git-dir", self.git_directory, "--work-tree", top, "--literal-pathspecs"))
            options = f"--source={commit}", "--ignore-skip-worktree-bits", *_PATHS_FROM_INPUT
            git.run("-c", f"core.hooksPath={os.devnull}", "restore", *options, stdin=_listed(names))

    def switch_to(self, target: Position, names: Collection[str] = ()) -> None:
        """Overwrites no edit and no untracked file. It may fail halfway. `names` are those that differ."""
        # The user may have forced the branch into a second worktree.
        place = ["--ignore-other-worktrees", "--"] if target.branch else ["--detach"]
        self.start.mkdir(parents=True, exist_ok=True)
        try:
            Git(self.start, self.git.options).run(*_SWITCH, *place, str(target))
        except GitError as error:
            self._raise_unless_whole(error, target.commit, self.edits().keys() & names)

    def force_to(self, commit: str) -> None:
        """Only for a tree that the search made. Edits are dropped, and untracked files stay."""
        with self.stamps.kept_apart(self.differences(self.head() or commit, commit).new):
            try:
                self.git.run(*_FORCE, commit)
            except GitError as error:
                self._raise_unless_whole(error, commit, self.edits())

    def point_at(self, target: Position) -> None:
        """Moves HEAD once the files and the index are right, and runs the hook as a checkout would."""
        origin = self.position()
        if origin == target:
            return
        reason = "-m", f"checkout: moving from {origin} to {target}"  # which `git switch -` reads
        if target.branch:
            self.git.run("symbolic-ref", *reason, "HEAD", target.revision)
        else:
            self.git.run("update-ref", *reason, "--no-deref", "HEAD", target.commit)
        hook = "post-checkout", "--", origin.commit, target.commit, "1"
        try:
            self.git.run("hook", "run", "--ignore-missing", *hook)
        except GitError:  # before 2.36, git runs a hook only for a checkout
            self.switch_to(target)

    def warn_of_orphans(self, known: Sequence[str]) -> None:
        """Call this before HEAD moves on. The commits in `known` were not made during the search."""
        head = self.head()
        if not head or head in known:
            return
        if self.git.text_if_any("rev-list", "-1", head, "--not", "--branches", "--tags", "--remotes", *known):
            log.warning(
                f"warning: commit {head} was made during the search, and is on no branch; "
                f"to keep it, run 'git branch NAME {head}'"
            )

    def _read_position(self) -> Position | None:
        """From the files of gitrepository-layout(5), to save running git. None if it is not in those."""
        with suppress(OSError, ValueError):
            path, branch = self.git_directory / "HEAD", ""
            if on_branch := re.fullmatch(f"ref: ({BRANCHES}(.+))\n", os.fsdecode(path.read_bytes())):
                path, branch = self.git_directory / on_branch[1], on_branch[2]
            if not path.is_symlink() and (commit := re.fullmatch("([0-9a-f]+)\n", path.read_text("ascii"))):
                return Position(branch, commit[1])
        return None

    def _marked_files(self) -> list[tuple[str, str, str]]:
        """The tag, version and name of each."""
        return re.findall(r"\0([hSs]) (\d+ \w+) 0\t([^\0]+)", "\0" + self.git.text("ls-files", "-vsz"))

    def _raise_unless_whole(self, error: GitError, commit: str, unwritten: Collection[str]) -> None:
        """A checkout also fails when all went well but for the hook."""
        if unwritten or self.head() != commit:
            raise GitError(f"{error}{self._advice_on_fetching(commit)}") from None
        if not self._has_warned_of_hook:
            self._has_warned_of_hook = True
            log.warning(f"warning: the checkout is whole, but the post-checkout hook failed ({error})")

    def _advice_on_fetching(self, commit: str) -> str:
        objects = self.git.text_if_any("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        is_partial = self.git.text_if_any("config", "--get-regexp", r"\.(promisor|partialclone)$")
        if not (is_partial and "\n?" in objects):
            return ""
        return (
            "; this partial clone must fetch the commit's files, and git cannot ask for a password here, "
            "so check the network, and set up a credential helper or an SSH agent"
        )


def is_file(version: str) -> bool:
    """Or a link."""
    return version.startswith(("100", "120"))


def _version(mode: str, content: str) -> str:
    return f"{mode} {content}" if int(mode) else ""


def _listed(lines: Iterable[str]) -> str:
    return "".join(f"{line}\0" for line in lines)
