"""What a search by hand does to the repository. Its checkouts last from one command to the next."""

from collections.abc import Sequence

from costsearch._core.log import log
from costsearch._git.checkouts.careful import Kept
from costsearch._git.checkouts.files import first_few
from costsearch._git.checkouts.keeping import UsersFiles
from costsearch._git.checkouts.own_tree import holding_own_tree
from costsearch._git.checkouts.tree import BRANCHES, Position, Tree
from costsearch._git.history import resolve
from costsearch._git.repository import Repository


def begin_by_hand(
    repository: Repository, commits: Sequence[str], *, keep: Sequence[str], with_submodules: bool
) -> None:
    """Raises ValueError if `commits`, the range and its ends, cannot safely be checked out here."""
    with holding_own_tree(repository) as own_tree:
        own_tree.begin(by_hand=True, with_submodules=with_submodules)
        UsersFiles(repository, with_submodules, own_tree).choose(commits, keep, Kept())
        own_tree.write_record()


def check_out_by_hand(repository: Repository, commit: str, *, with_submodules: bool) -> None:
    with holding_own_tree(repository) as own_tree:
        own_tree.begin(by_hand=True, with_submodules=with_submodules)
        own_tree.check_out(commit)


def commit_under_test(repository: Repository, *, is_skip: bool) -> str:
    """The commit that a verdict is about, if it names none."""
    advice = "run 'costsearch bisect next' and test again, or name the commit"
    with holding_own_tree(repository) as own_tree:
        tree, failed = own_tree.tree, own_tree.entry.failed
        if is_skip:
            return failed or tree.head()
        is_cut_off = any(careful.is_cut_off() for careful in own_tree.trees().values())
        if failed and (is_cut_off or tree.position() == own_tree.home):
            raise ValueError(f"{tree.short_hash(failed)} could not be checked out; skip it, or {advice}")
        if stale := own_tree.stale_submodules():
            raise ValueError(
                f"some submodules are not those of HEAD ({first_few(stale)}), so the verdict may be of "
                f"another commit; {advice}"
            )
        return tree.head()


def end_by_hand(repository: Repository, destination: str | None = None) -> bool:
    """Puts the user's files back, on their branch or at `destination`. If it cannot, it says why."""
    if destination is None and not repository.own_tree_record.exists():
        return True
    with holding_own_tree(repository) as own_tree:
        target = None
        if destination is not None:
            target = _position_of(own_tree.tree, destination)
            own_tree.write_record()
        if not own_tree.is_under_way:
            return True
        if not own_tree.put_back(target):
            return False
    log.info(f"checked out {target}" if target else f"put back {own_tree.home}")
    return True


def set_bisect_head(repository: Repository, commit: str | None) -> None:
    """Points BISECT_HEAD at the commit to test, as git's --no-checkout does. None removes it."""
    change = ["BISECT_HEAD", commit] if commit else ["-d", "BISECT_HEAD"]
    repository.git.run("update-ref", "--no-deref", *change)


def end_git_bisect(repository: Repository) -> None:
    repository.git.run("bisect", "reset")


def _position_of(tree: Tree, revision: str) -> Position:
    """A branch wins over a tag of its name, as it does for git checkout."""
    if tip := tree.git.text_if_any("show-ref", "--verify", "--hash", BRANCHES + revision):
        return Position(revision, tip)
    return Position("", resolve(revision))
