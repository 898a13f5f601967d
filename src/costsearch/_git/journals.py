"""The files in which the repository keeps its searches. docs/reference/safety.md lists them."""

import os
import secrets
from pathlib import Path

from costsearch._core.logfile import LogFile
from costsearch._git.program import GitError
from costsearch._git.repository import Repository

BY_HAND = "current.jsonl"
WAITING = "waiting.json"  # a search by hand that lacks an end
_MOST_RUNS_KEPT = 20


def stored_file(name: str) -> Path | None:
    """The file of this name, if there is a repository here and it has one."""
    try:
        path = Repository().records / name
    except GitError:
        return None
    return path if path.exists() else None


def run_journals(pattern: str = "run-*.jsonl") -> list[Path]:
    """Those of the runs that named none, and have not been reset. The latest comes first."""
    records = stored_file(".")
    return sorted(records.glob(pattern) if records else (), key=os.path.getmtime, reverse=True)


def new_run_journal() -> Path | None:
    """A path that no run has had. It deletes the oldest journals. None if the git directory is read-only."""
    repository = Repository()
    if not os.access(repository.git_directory, os.W_OK):
        return None
    repository.records.mkdir(exist_ok=True)
    for old in run_journals("*run-*.jsonl")[_MOST_RUNS_KEPT:]:
        if not is_in_use(old):
            old.unlink(missing_ok=True)
    return repository.records / f"run-{secrets.token_hex(4)}.jsonl"


def is_in_use(journal: Path) -> bool:
    """Whether a run holds it."""
    try:
        with LogFile(str(journal), "it").locked(briefly=True):
            return False
    except ValueError:
        return True


def retire(journal: Path) -> Path:
    """Renames the journal of a search that has ended, and returns its new path."""
    name = "previous.jsonl" if journal.name == BY_HAND else f"previous-{journal.name}"
    return journal.replace(journal.with_name(name))
