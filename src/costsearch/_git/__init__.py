"""Reads a git history. Only `checkouts` changes a repository.

program, repository   runs git; finds the repository, and the place of a search's files in it
history, viewing      the commits of a range; what a report says of one
journals, bisect_log  the searches that the repository keeps; reads the output of `git bisect log`
"""

from costsearch._git.bisect_log import Log, Mark, read_log
from costsearch._git.checkouts.by_hand import (
    begin_by_hand,
    check_out_by_hand,
    commit_under_test,
    end_by_hand,
    end_git_bisect,
    set_bisect_head,
)
from costsearch._git.checkouts.recovery import recover
from costsearch._git.history import merge_bases, resolve
from costsearch._git.journals import (
    BY_HAND,
    WAITING,
    is_in_use,
    new_run_journal,
    retire,
    run_journals,
    stored_file,
)
from costsearch._git.program import GitError
from costsearch._git.repository import Repository
from costsearch._git.viewing import changed_files, details_of, show_git_log

__all__ = [
    "BY_HAND",
    "WAITING",
    "GitError",
    "Log",
    "Mark",
    "Repository",
    "begin_by_hand",
    "changed_files",
    "check_out_by_hand",
    "commit_under_test",
    "details_of",
    "end_by_hand",
    "end_git_bisect",
    "is_in_use",
    "merge_bases",
    "new_run_journal",
    "read_log",
    "recover",
    "resolve",
    "retire",
    "run_journals",
    "set_bisect_head",
    "show_git_log",
    "stored_file",
]
