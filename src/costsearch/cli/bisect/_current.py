"""The searches that the repository keeps in its git directory.

The *current search* is the one by hand, which checks commits out. With none, it is that of the latest run.
"""

import argparse
from contextlib import suppress
from typing import Any, NamedTuple

from costsearch._git import (
    BY_HAND,
    WAITING,
    GitError,
    Repository,
    check_out_by_hand,
    end_by_hand,
    is_in_use,
    recover,
    retire,
    run_journals,
    set_bisect_head,
    stored_file,
)
from costsearch._run import uninterrupted
from costsearch._search import Search, Terms
from costsearch.cli._console import inform, note
from costsearch.cli.bisect.reporting import Commentary, Report


class Opened(NamedTuple):
    search: Search[Any]
    is_by_hand: bool  # it is the repository's search by hand

    def go_on(self, *, as_json: bool) -> int:
        """Checks out the next commit and then reports, so that no report names one that is not there."""
        if self.is_by_hand:
            check_out_next(self.search)
        Report(self.search).show(as_json=as_json, with_plan=not self.is_by_hand)
        return 0


def find_journal(given: str | None) -> tuple[str | None, bool]:
    """The `given` journal, or else that of the current search, if any; and whether it is the one by hand."""
    if given is not None:
        return given, False
    if by_hand := stored_file(BY_HAND):
        return str(by_hand), True
    if stored_file(WAITING):
        raise ValueError("the search needs both ends first; name them with 'bad' and 'good'")
    runs = run_journals()
    return str(runs[0]) if runs else None, False


def open_search(given: str | None) -> Opened:
    """The search in the `given` journal, or else the current one."""
    journal, is_by_hand = find_journal(given)
    if journal is not None:
        return Opened(Search.open(journal), is_by_hand)
    with suppress(GitError):
        refuse_beside_git_bisect(Repository())
    raise ValueError(
        "no search is under way here; begin one with 'costsearch bisect start', or give a --journal"
    )


def refuse_beside_git_bisect(repository: Repository) -> None:
    if repository.is_bisecting():
        raise ValueError(
            "a 'git bisect' is under way here; 'take-over' goes on with it, and 'git bisect reset' ends it"
        )


def check_out_next(search: Search[Any]) -> None:
    """Raises ValueError if it cannot. The search stands as it is."""
    commit = search.next()
    if commit is None:
        inform("the search is over; 'costsearch bisect reset' puts your branch back")
        return
    if not search.affords(commit):
        note(Commentary(search).budget_spent())
        return
    try:
        if search.notes.get("no_checkout"):
            set_bisect_head(Repository(), commit)
        else:
            with uninterrupted():
                check_out_by_hand(Repository(), commit, with_submodules=not search.notes.get("no_submodules"))
    except ValueError as error:
        raise ValueError(
            f"{error}. Every verdict is recorded; 'costsearch bisect next' checks out the next commit"
        ) from None
    Commentary(search).show_checkout(commit)


def reset(args: argparse.Namespace) -> int:
    if len(args.words) > 1:
        raise ValueError("reset takes at most one commit")
    runs = [path for path in run_journals() if not is_in_use(path)]
    if not (runs or stored_file(BY_HAND) or stored_file(WAITING)):
        inform("no search is under way here")
    end_search_by_hand(_destination(args.words[0]) if args.words else None)
    retired = list(map(retire, runs))
    if retired:
        inform(f"the last run is no longer resumed; its journal is {retired[0]}")
    return 0


def end_search_by_hand(destination: str | None = None) -> None:
    """Puts the branch back too, or goes to `destination`. Raises ValueError if it cannot."""
    repository = Repository()
    recover(repository)
    journal = stored_file(BY_HAND)
    if journal and is_in_use(journal):
        raise ValueError("the search is in use by a run; let that end first")
    with uninterrupted():
        if not end_by_hand(repository, destination):
            raise ValueError("the last search is still checked out")
    (repository.records / WAITING).unlink(missing_ok=True)
    if journal and not repository.is_bisecting():
        set_bisect_head(repository, None)
    if journal:
        inform(f"the search has ended; its journal is {retire(journal)}, until the next one ends")


def _destination(revision: str) -> str:
    """As in git, `bisect/bad` is the first commit that is known to have the change."""
    journal = stored_file(BY_HAND)
    if journal is None or not revision.removeprefix("refs/").startswith("bisect/"):
        return revision
    search: Search[Any] = Search.open(journal)
    bound = search.result.first_fail or search.result.first_pass
    is_late = revision.endswith(f"bisect/{Terms.of_search(search).new}")
    return bound if is_late and bound else revision
