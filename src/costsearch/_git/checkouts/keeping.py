"""Finds the user's files as they were when the search began, and decides which of them every probe gets."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from costsearch._core.inputs import show
from costsearch._core.log import log
from costsearch._git.checkouts.careful import Kept
from costsearch._git.checkouts.files import first_few, is_within, look_at, parents_of
from costsearch._git.checkouts.own_tree import OwnTree
from costsearch._git.checkouts.record import CheckoutRecord
from costsearch._git.checkouts.tree import EACH_PATH
from costsearch._git.repository import Repository

_MOST_PATHSPECS = 100  # a command line is short, and git is slow to match many
_DIFF_PAIRS = "--literal-pathspecs", "diff-tree", "--stdin", "--no-commit-id", "--name-status", *EACH_PATH


class UsersFiles:
    """The user's own files. Once a search has the tree, some are in it, and some are kept aside."""

    def __init__(self, repository: Repository, with_submodules: bool, held: OwnTree | None = None) -> None:
        """`held` is their tree, if the search is in place. Otherwise it is only read, if there is one."""
        self.repository = repository
        self.top = repository.top or repository.start
        self._held = held
        self._own_tree = own_tree = held or _look_at_own_tree(repository)
        self.kept = own_tree.kept if own_tree else Kept()
        self.kept.all_submodules = not with_submodules
        self.trees = own_tree.trees() if own_tree else {}
        # By name, where each saved file is. None if the user had nothing there.
        self.saved = {
            prefix + name: careful.saved.files / name if saved.has_file else None
            for prefix, careful in self.trees.items()
            for name, saved in careful.saved.paths.items()
        }
        self.changed: set[str] = set()  # of the paths in question, those that differ between commits
        self.unchanging: set[str] = set()  # the files that were wanted where lacking, and are alike in all

    def find(self, name: str) -> Path | None:
        """Where the user's file or directory is now. None if they have none."""
        if name in self.saved:
            return self.saved[name]
        return self.top / name if look_at(self.top, name) else None

    def is_tracked(self, name: str) -> bool:
        for prefix, careful in self.trees.items():
            if name.startswith(prefix) and careful.tree.versions(careful.home.commit, [name[len(prefix) :]]):
                return True
        return False

    def choose(self, commits: Sequence[str], keep: Sequence[str], named: Kept) -> None:
        """Adds to `kept`, and says what. In place, it raises ValueError for an edit that is not kept.

        `commits` are all that may be checked out, with related ones side by side. `keep` has paths as the
        user gave them, and `named` is what the command needs.
        """
        kept, own_tree = self.kept, self._own_tree
        earlier = set(kept.always)
        asked = set(map(self._name_to_keep, keep))
        kept.always |= asked | named.always
        if own_tree is None:
            _announce(asked, set(), set())
            return
        seen_by_git = {prefix + name for prefix, each in self.trees.items() for name in each.edits()}
        hidden = {prefix + name for prefix, each in self.trees.items() for name in each.tree.hidden_edits()}
        edits = seen_by_git | hidden
        lacked = self._find_changes(own_tree, commits, kept.always | edits | named.where_lacking)

        lasting = asked | earlier | {name for name in edits if not is_within(name, self.changed)}
        kept.always |= lasting
        lacking = {name for name in named.where_lacking & lacked if not kept.covers(name)}
        # What a submodule's commits lack is not known until they are fetched.
        unsure = {name for name in named.where_lacking if not self.changed.isdisjoint(parents_of(name))}
        kept.where_lacking = lacking | unsure
        self.unchanging = {name for name in named.where_lacking if not is_within(name, self.changed)}
        if self._held:
            self._held.entry.kept = sorted(lasting)
            self._held.refuse_unless_kept(seen_by_git)
        differing = {name for name in named.always if name in edits or is_within(name, self.changed)}
        _announce((lasting | differing) - earlier, lacking, {name for name in edits if not kept.covers(name)})

    def _name_to_keep(self, path: str) -> str:
        name = self.repository.name_of(path)
        if name is None:
            raise ValueError(f"--keep takes a path inside the working tree, not {show(path)}")
        if not (self.find(name) or self.is_tracked(name)):
            raise ValueError(f"cannot keep {show(path)}: there is no such file or directory")
        return name

    def _find_changes(self, own_tree: OwnTree, commits: Sequence[str], names: Collection[str]) -> set[str]:
        """Sets `changed` for the paths at or below `names`, and returns those that some commit lacks."""
        if not names:
            return set()
        submodules = [prefix.removesuffix("/") for prefix in self.trees if prefix]
        paths = [*names, *submodules] if len(names) <= _MOST_PATHSPECS else []
        pairs = "".join(f"{one} {other}\n" for one, other in pairwise([own_tree.home.commit, *commits]))
        fields = own_tree.tree.git.fields(*_DIFF_PAIRS, "--", *paths, stdin=pairs)
        self.changed = {*fields[1::2], *own_tree.stale_submodules()}
        return {name for status, name in zip(fields[0::2], fields[1::2], strict=True) if status in ("A", "D")}


def _look_at_own_tree(repository: Repository) -> OwnTree | None:
    if repository.top is None:
        return None
    own_tree = OwnTree(repository, CheckoutRecord(repository.own_tree_record))
    return own_tree if own_tree.home.commit else None


def _announce(always: set[str], where_lacking: set[str], left_out: set[str]) -> None:
    parts = []
    if always:
        parts.append(f"every commit gets your {first_few(always, 8)}")
    if where_lacking:
        parts.append(f"a commit that lacks {first_few(where_lacking, 8)} gets yours")
    if parts:
        log.warning(f"kept: {'; '.join(parts)}")
    if left_out:
        log.warning(
            f"warning: your changes to {first_few(left_out)} are not tested, since the range "
            "changes these files too; to give every commit your version, use --keep"
        )
