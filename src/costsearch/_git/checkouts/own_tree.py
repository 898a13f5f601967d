"""A search's hold on the user's own tree, from its first checkout until all is put back."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial

from costsearch._core.log import log
from costsearch._git.checkouts.careful import CarefulTree, Kept
from costsearch._git.checkouts.files import first_few, remove
from costsearch._git.checkouts.nested import TreeWithSubmodules
from costsearch._git.checkouts.record import CheckoutRecord, OwnTreeEntry, TreeEntry, decode_own_tree
from costsearch._git.checkouts.tree import Position, Tree
from costsearch._git.repository import Repository

_NOTHING_CHECKED_OUT = "nothing is checked out here; give --worktree or --no-checkout"


class TreeInUse(ValueError):
    """A run is checking commits out in it."""


class OwnTree:
    """Checks commits out in the user's tree. It goes on from the record, as a search by hand needs."""

    def __init__(self, repository: Repository, record: CheckoutRecord) -> None:
        if repository.top is None:
            raise ValueError(_NOTHING_CHECKED_OUT)
        self.repository = repository
        self.tree = Tree(repository.top, repository)
        self._record = record
        entry = record.read(partial(decode_own_tree, repository.top))
        self.is_under_way = entry is not None
        self.entry = entry or OwnTreeEntry(TreeEntry(*self.tree.position()))
        self.home = self.entry.tree.home
        self.kept = Kept(set(self.entry.kept), all_submodules=not self.entry.with_submodules)
        saved, records = repository.saved_files, repository.records
        self._root = TreeWithSubmodules(self.tree, self.entry.tree, saved, records, self.write_record)

    def begin(self, *, by_hand: bool, with_submodules: bool) -> None:
        """Begins a search, or goes on by hand. Raises ValueError if it cannot. It writes nothing yet."""
        if self.is_under_way and not by_hand:
            raise ValueError(
                "a search by hand is under way here; go on with 'costsearch bisect run -- COMMAND', "
                "or end it with 'costsearch bisect reset'"
            )
        self.entry.by_hand = by_hand
        self.entry.with_submodules = with_submodules
        self.kept.all_submodules = not with_submodules
        if not self.home.commit:
            raise ValueError(_NOTHING_CHECKED_OUT)
        if not self.is_under_way and self.repository.is_bisecting():
            raise ValueError(
                f"a 'git bisect' is under way here; end it with 'git bisect reset'{self._way_out()}"
            )

    def write_record(self) -> None:
        self._record.write(asdict(self.entry))
        self.is_under_way = True

    def trees(self) -> dict[str, CarefulTree]:
        """This one and the submodules that follow it, by the prefix of their files' names."""
        return {"": self._root.careful} | {f"{name}/": each for name, each, _ in self._root.walk(self.kept)}

    def stale_submodules(self) -> list[str]:
        """Of those that follow, the ones that are not at the commit that HEAD names."""
        return [name for name, each, wanted in self._root.walk(self.kept) if each.tree.head() != wanted]

    def changes(self) -> list[str]:
        """The tracked files that have changed since the last checkout."""
        return [prefix + name for prefix, careful in self.trees().items() for name in careful.edits()]

    def refuse_unless_kept(self, changes: Iterable[str]) -> None:
        """Git would carry them into the next probe, or refuse to go on."""
        refused = {name for name in changes if not self.kept.covers(name)}
        for prefix, careful in self.trees().items():
            refused -= {prefix + name for name in careful.saved.paths if careful.is_copy(name)}
        if refused:
            raise ValueError(
                f"there are uncommitted changes ({first_few(refused)}); stash or restore them, "
                f"or give every commit your version with --keep{self._way_out()}"
            )

    def check_out(self, commit: str) -> None:
        """If it fails once it has begun, the tree goes back to where the search began."""
        self.entry.failed = commit
        try:
            self._check_out(Position("", commit))
            self.entry.failed = None
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot check out {self.tree.short_hash(commit)}: {error}") from None
        finally:
            self.write_record()

    def give_kept_files_again(self) -> None:
        """A command may have cleaned them away."""
        if any(careful.has_lost_kept_files() for careful in self.trees().values()):
            self.check_out(self.tree.head())

    def put_back(self, destination: Position | None = None, *, is_recovery: bool = False) -> bool:
        """Ends the search's hold. If it cannot, it says why, keeps the record and returns False."""
        try:
            self._root.put_back(is_recovery=is_recovery)
            if destination:
                self._root.go_for_good(destination)
            _rescue_unrecorded_files(self.repository)
        except (OSError, ValueError) as error:
            saved = self.repository.saved_files
            where = f"; until then, your files are in {saved}" if any(saved.rglob("list.json")) else ""
            log.warning(
                f"warning: cannot put back {destination or self.home} ({error}); "
                f"see to that, then run 'costsearch bisect reset'{where}"
            )
            return False
        self._record.clear()
        return True

    def recover(self) -> None:
        """Puts back after a run that died. If the user has moved HEAD since, only their files are."""
        home, here = self.home, self.tree.position()
        was_left_here = self._root.is_where_it_was_left()
        if not self.put_back(is_recovery=True):
            raise ValueError(f"an earlier run, which began at {home}, is yet to be cleared up")
        if was_left_here:
            log.warning(f"put back {home}, where an earlier run began")
        elif not here.branch and here.commit != home.commit:
            log.warning(
                f"an earlier run began at {home}, but HEAD has been moved since, and is left where it is"
            )

    def _check_out(self, target: Position) -> None:
        edits = {prefix: careful.edits() for prefix, careful in self.trees().items()}
        self.refuse_unless_kept(prefix + name for prefix in edits for name in edits[prefix])
        self.tree.check_is_idle()
        try:
            self._root.check_out(target, self.kept, edits[""], self.tree.git_directory)
        except (OSError, ValueError):
            with suppress(OSError, ValueError):  # the end of the search tries again, and says why it cannot
                self._root.put_back(is_recovery=False)
            raise

    def _way_out(self) -> str:
        return "" if self.entry.by_hand else ", or give --worktree"


@contextmanager
def holding_own_tree(repository: Repository) -> Iterator[OwnTree]:
    """Keeps every other search from checking out in it. First it clears up after a run that died."""
    record = CheckoutRecord(repository.own_tree_record)
    with record.held() as is_held:
        if not is_held:
            raise TreeInUse("another search is checking commits out here; let it end, or give --worktree")
        fields = record.read(dict)
        if fields is None:
            _rescue_unrecorded_files(repository)
        elif not fields.get("by_hand"):
            OwnTree(repository, record).recover()
        yield OwnTree(repository, record)


def _rescue_unrecorded_files(repository: Repository) -> None:
    """Once their record is deleted, nobody knows which commit they belong to."""
    if any(not path.is_dir() for path in repository.saved_files.rglob("*")):
        directory = tempfile.mkdtemp(prefix="rescued-", dir=repository.records)
        shutil.move(repository.saved_files, directory)
        log.warning(f"warning: an earlier search did not put some files back; they are kept in {directory}")
    remove(repository.records, repository.saved_files.name)
