"""Everything that changes a repository. Each change is noted first, so that it can be put back.

_recovery               clears up after a run that died
_own_tree, _worktrees   the two places where commits are checked out
_submodules             brings a tree's submodules along
_tree                   one working tree, and its two kinds of checkout: careful and forced
_snapshot, _stamps      what a checkout would overwrite, and how to undo it; the times of the files it writes
_repository, _record    the user's repository, and the notes that are kept in it
_files                  looks at files and makes directories, without following a link out of a tree

docs/reference/safety.md states the two rules that this code keeps.
"""

from costsearch.cli.bisect.checkouts._files import fingerprint, make_directory, prune, remove
from costsearch.cli.bisect.checkouts._own_tree import OwnTree, holding_own_tree
from costsearch.cli.bisect.checkouts._recovery import recover
from costsearch.cli.bisect.checkouts._repository import Repository
from costsearch.cli.bisect.checkouts._submodules import submodules_moved_in
from costsearch.cli.bisect.checkouts._tree import Tree
from costsearch.cli.bisect.checkouts._worktrees import Worktree, temporary_worktrees

__all__ = [
    "OwnTree",
    "Repository",
    "Tree",
    "Worktree",
    "fingerprint",
    "holding_own_tree",
    "make_directory",
    "prune",
    "recover",
    "remove",
    "submodules_moved_in",
    "temporary_worktrees",
]
