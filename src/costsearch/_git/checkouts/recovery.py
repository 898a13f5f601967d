"""Clears up after runs that died, as by `kill -9` or a power cut."""

import re
from collections.abc import Sequence
from contextlib import suppress

from costsearch._git.checkouts.own_tree import TreeInUse, holding_own_tree
from costsearch._git.checkouts.record import CheckoutRecord
from costsearch._git.checkouts.worktrees import remove_abandoned_worktrees
from costsearch._git.repository import Repository

_NAMES_HEAD = re.compile(r"(HEAD|@)($|[~^@])")


def recover(repository: Repository, revisions: Sequence[str] = ()) -> None:
    """Call this before `revisions` are resolved, since it may move HEAD."""
    remove_abandoned_worktrees(repository)
    if not (repository.top and CheckoutRecord(repository.own_tree_record).read(dict)):
        return
    with suppress(TreeInUse), holding_own_tree(repository) as own_tree:
        if not own_tree.is_under_way:
            return
    if any(map(_NAMES_HEAD.match, revisions)):
        raise ValueError("another search is moving HEAD here; let it end, or name a branch")
