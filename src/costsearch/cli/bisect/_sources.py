"""The candidates that --range and --git name."""

import argparse
from contextlib import suppress
from typing import Any

from costsearch._core import MOST_EXPLICIT, Bisection
from costsearch._costfile import OWN_SIZE
from costsearch._git import GitError, Repository, recover, resolve
from costsearch._search import Commits, Scale, Searchable, Sizes, names_of, space_of
from costsearch.cli._console import note


def numbers_of(args: argparse.Namespace) -> Searchable:
    """A `Sizes` if the --range must be one. If it can be, it is for --cost size too."""
    first, last, step, _, _ = args.range
    is_unlisted = last is None or args.precision or args.start is not None
    needs_sizes = is_unlisted or ((last - first) // step >= MOST_EXPLICIT and not args.max_fails)
    goes_down = args.reverse or step < 0
    if needs_sizes and goes_down:
        obstacle = "--reverse" if args.reverse else "a negative step"
        raise ValueError(
            f"{obstacle} needs a --range with an end, no --precision or --start, "
            f"and at most {MOST_EXPLICIT:,} numbers"
        )
    if needs_sizes or (args.cost == OWN_SIZE and not (goes_down or args.cheap or args.max_fails)):
        return Sizes(first, last, step, precision=args.precision or 0)
    numbers = range(first, last + step, step)
    return Bisection(numbers[::-1] if args.reverse else numbers, max_fails=args.max_fails)


def commits_of(args: argparse.Namespace, earlier: Any) -> Commits:
    """`earlier` is the problem that the journal holds. Revisions go on meaning what they meant there."""
    if args.reverse:
        raise ValueError("--git always goes from old to new; to look for a fix, give --find first-pass")
    with suppress(GitError):  # Commits says what is wrong with the repository
        recover(Repository(), args.git)
    try:
        typed = _typed_commits(args)
    except ValueError:  # as when the branch has been merged or deleted since
        if not (earlier and space_of(earlier).repo and _is_range_of(earlier, args)):
            raise
        typed = None
    commits: Commits = space_of(typed).continuing(earlier) if typed else earlier
    if not typed or (typed.old, typed.new) != (commits.old, commits.new):
        old, new = (commits.describe(end).split()[0] for end in (commits.old[0], commits.new))
        note(f"{args.git[0]}..{args.git[-1]} has moved since the search began, and still means {old}..{new}")
    return commits


def _typed_commits(args: argparse.Namespace) -> Commits:
    """A --good that lies outside the range is one more old end; with --find first-pass, a --bad is."""
    *olds, new = args.git
    commits = Commits(olds, new, first_parent=args.first_parent)
    finder = space_of(commits).finder(Scale())
    early_ends = args.bad if args.find == "first-pass" else args.good
    outside = [end for end in early_ends if not (finder.find(end) or finder.find(resolve(end)))]
    if not outside:
        return commits
    return Commits([*olds, *outside], new, first_parent=args.first_parent)


def _is_range_of(commits: Commits, args: argparse.Namespace) -> bool:
    names = names_of(commits)
    return (names[0], names[-1], commits.first_parent) == (args.git[0], args.git[-1], args.first_parent)
