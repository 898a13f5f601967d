"""`Commits`: a range of a git history, fixed as hashes when it is made."""

import os
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, SupportsFloat, TypeAlias

from costsearch._inputs import read_flag, show
from costsearch._pickles import public
from costsearch._problem import Staged
from costsearch._search.spaces.git.plumbing import History, HistoryReader, default_repo
from costsearch._search.spaces.prices import PriceRule, read_price, read_price_map

PerCommit: TypeAlias = SupportsFloat | Mapping[str, Any] | Callable[[str], Any]


@public
@dataclass(frozen=True, init=False, repr=False)
class Commits(Staged[str]):
    """The commits of git's `old..new`, merged branches included, for a `Search`. Candidates are full hashes.

    The answer is a commit that fails while all its parents pass. The repository is only read.

    Args:
        old: A revision, or several, stated to pass (to fail, with `find="first_pass"`).
        new: A revision stated to fail (to pass).
        repo: A directory of the repository. Default: the one that git would use here.
        cost: A number, or a mapping or function from the hash.
        fail_cost: The whole cost of a probe that fails. Default: `cost`.
        first_parent: Whether to stay out of merged branches, so that a merge stands for its branch.

    Raises:
        ValueError: There is no git, no repository or no such revision, or the range is empty or cut short.
        TypeError: An argument is not as above.

    Example:
        >>> import costsearch as cs
        >>> commits = cs.Commits("v1", "v2")
        >>> result = cs.Search(commits).run(lambda commit: commit == commits.candidates[0])
        >>> commits.describe(result.first_fail)  # doctest: +ELLIPSIS
        '... Add a cache'
    """

    old: tuple[str, ...]
    new: str
    _: KW_ONLY
    repo: str
    cost: PriceRule = field(hash=False)
    fail_cost: PriceRule | None = field(hash=False)
    first_parent: bool
    _names: tuple[str, ...] = field(compare=False)  # the revisions as they were typed, with `new` last
    _history: History = field(compare=False)

    def __init__(  # noqa: PLR0913
        self,
        old: str | Iterable[str],
        new: str,
        *,
        repo: str | os.PathLike[str] | None = None,
        cost: PerCommit = 1,
        fail_cost: PerCommit | None = None,
        first_parent: bool = False,
    ) -> None:
        names = (*(old if isinstance(old, Iterable) and not isinstance(old, str) else [old]), new)
        if not all(isinstance(name, str) for name in names):
            raise TypeError(f"old and new must be revisions, as text, not {show(old)} and {show(new)}")
        if len(names) < 2:
            raise ValueError("old must name at least one revision")
        if repo is None:
            repo = default_repo()
        if not isinstance(repo, str | os.PathLike):
            raise TypeError(f"repo must be a path, not {show(repo)}")
        reader = HistoryReader(os.path.abspath(repo))
        *olds, tip = reader.resolve(names)
        is_line = read_flag("first_parent", first_parent)
        history = reader.history(olds, tip, is_line, show(f"{','.join(names[:-1])}..{new}"))
        vars(self).update(old=tuple(olds), new=tip, repo=reader.path, first_parent=is_line)
        vars(self).update(_names=names, _history=history, **_read_prices(history, cost, fail_cost))

    @cached_property
    def candidates(self) -> tuple[str, ...]:
        """The commits of the range, parents before children.

        Example:
            >>> import costsearch as cs
            >>> commits = cs.Commits("v1", "v2")
            >>> len(commits.candidates), commits.candidates[-1] == commits.new
            (4, True)
        """
        return self._history.hashes[self._history.outside :]

    @property
    def ends(self) -> tuple[str, ...]:
        """The commits outside the range that a search may test: `old`, and where branches fork before it.

        Example:
            >>> import costsearch as cs
            >>> commits = cs.Commits("v1", "v2")
            >>> commits.ends == commits.old
            True
        """
        return self._history.hashes[: self._history.outside]

    def describe(self, commit: str) -> str:
        """The short hash and subject of `commit`, a revision. `ValueError` if there is no such commit.

        Example:
            >>> import costsearch as cs
            >>> cs.Commits("v1", "v2").describe("v2")  # doctest: +ELLIPSIS
            '... Release'
        """
        reader = HistoryReader(self.repo)
        return reader.describe(reader.resolve([commit]))[0]

    def parents(self, commit: str) -> tuple[str, ...]:
        """The parents of `commit`, or with `first_parent` the first. `ValueError` if it is no candidate.

        Example:
            >>> import costsearch as cs
            >>> commits = cs.Commits("v1", "v2")
            >>> commits.parents(commits.candidates[0]) == commits.old
            True
        """
        return tuple(self._history.hashes[node] for node in self._history.parents[self._node(commit)])

    def merges(self, commit: str) -> tuple[str, ...]:
        """The merges that brought `commit` into `new`, innermost first. `ValueError` if it is no candidate.

        Example:
            >>> import costsearch as cs
            >>> commits = cs.Commits("v1", "v2")
            >>> [commits.describe(merge)[-11:] for merge in commits.merges(commits.candidates[1])]
            ['Merge cache']
        """
        parents, wanted = self._history.parents, self._node(commit)
        holders = {wanted}
        for node in range(wanted + 1, len(parents)):
            if not holders.isdisjoint(parents[node]):
                holders.add(node)
        merges, node = [], len(parents) - 1
        while node != wanted:
            parent = next(parent for parent in parents[node] if parent in holders)
            if parent != parents[node][0]:
                merges.append(self._history.hashes[node])
            node = parent
        return tuple(reversed(merges))

    def __repr__(self) -> str:
        count = len(self.candidates)
        return f"<Commits {self._names[0]}..{self._names[-1]}, {count:,} candidate{'s' * (count > 1)}>"

    def _node(self, commit: str) -> int:
        if commit not in self.candidates:
            raise ValueError(f"commit must be the full hash of one of the candidates, not {show(commit)}")
        return self._history.hashes.index(commit)


def history_of(commits: Commits) -> History:
    return commits._history


def names_of(commits: Commits) -> tuple[str, ...]:
    return commits._names


def recast(commits: Commits, names: Iterable[str], cost: Any, fail_cost: Any) -> Commits:
    """The same history under other names and prices, without asking git again."""
    other = copy(commits)
    vars(other).update(_names=tuple(names), **_read_prices(commits._history, cost, fail_cost))
    return other


def _read_prices(history: History, cost: Any, fail_cost: Any) -> dict[str, PriceRule | None]:
    def read(name: str, given: Any) -> PriceRule:
        if isinstance(given, Mapping):
            return read_price_map(
                name, given, history.hashes[history.outside :], history.hashes[: history.outside]
            )
        return read_price(name, given)

    return {
        "cost": read("cost", cost),
        "fail_cost": None if fail_cost is None else read("fail_cost", fail_cost),
    }
