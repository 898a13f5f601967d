"""`Commits`: a range of a git history, fixed as hashes when it is made."""

import os
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, TypeAlias

from costsearch._core.cheap import PriceMap, PriceRule, price_of
from costsearch._core.inputs import counted, read_flag, read_paths, show
from costsearch._core.problem import Staged
from costsearch._core.types import Amount, StrPath
from costsearch._git.history import History, HistoryReader, default_repo
from costsearch._git.viewing import title_of
from costsearch._search.spaces.arithmetic import share
from costsearch._search.spaces.prices import read_price_of, read_price_rule, read_prices

PerCommit: TypeAlias = Amount | Mapping[str, Any] | Callable[[str], Any]
_SHARE_OFF_THE_PATHS = 0.02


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
        weights: How likely each commit is to be the culprit, in the forms of `cost`. Default: equal.
        paths: Git pathspecs, from `repo`. The commits that change none of them together keep 2% of the
            weight, so they are tried last, and still found.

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
    weights: PriceMap | None = field(default=None, hash=False)
    paths: tuple[str, ...] = ()
    _touching: frozenset[str] = field(default=frozenset(), compare=False)  # the commits that change a path

    def __init__(  # noqa: PLR0913 - the public arguments
        self,
        old: str | Iterable[str],
        new: str,
        *,
        repo: StrPath | None = None,
        cost: PerCommit = 1,
        fail_cost: PerCommit | None = None,
        first_parent: bool = False,
        weights: PerCommit | None = None,
        paths: Iterable[StrPath] = (),
    ) -> None:
        names = _read_names(old, new)
        if repo is None:
            repo = default_repo()
        if not isinstance(repo, str | os.PathLike):
            raise TypeError(f"repo must be a path, not {show(repo)}")
        reader = HistoryReader(os.path.abspath(repo))
        *olds, tip = reader.resolve(names)
        is_line = read_flag("first_parent", first_parent)
        history = reader.history(olds, tip, is_line, show(f"{','.join(names[:-1])}..{new}"))
        vars(self).update(old=tuple(olds), new=tip, repo=reader.path, first_parent=is_line)
        vars(self).update(_names=names, _history=history)
        self._set_options(cost, fail_cost, weights, paths)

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
        if commit not in self._history.hashes:
            [commit] = HistoryReader(self.repo).resolve([commit])
        return title_of(self.repo, commit)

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
        parents = self._history.parents
        wanted = self._node(commit)
        descendants = self._descendants(wanted)
        merges = []
        node = len(parents) - 1
        while node != wanted:
            parent = next(parent for parent in parents[node] if parent in descendants)
            if parent != parents[node][0]:
                merges.append(self._history.hashes[node])
            node = parent
        return tuple(reversed(merges))

    def __repr__(self) -> str:
        return f"<Commits {self._names[0]}..{self._names[-1]}, {counted(len(self.candidates), 'candidate')}>"

    def _set_options(self, cost: Any, fail_cost: Any, weights: Any, paths: Any) -> None:
        vars(self)["cost"] = self._read_rule("cost", cost)
        vars(self)["fail_cost"] = None if fail_cost is None else self._read_rule("fail_cost", fail_cost)
        vars(self)["weights"] = None if weights is None else self._read_weights(weights)
        pathspecs = _read_pathspecs(paths)
        if pathspecs == self.paths:
            return
        touching = set()
        if pathspecs:
            touching = HistoryReader(self.repo).touching(self.old, self.new, self.first_parent, pathspecs)
        vars(self).update(paths=pathspecs, _touching=frozenset(touching))

    def _read_rule(self, name: str, given: Any) -> PriceRule:
        """An end with no entry in a mapping gets the dearest price."""
        if not isinstance(given, Mapping):
            return read_price_rule(name, given)
        prices = read_prices(name, given, self.candidates)
        dearest = max(prices.values())
        for end in self.ends:
            try:
                prices[end] = read_price_of(name, end, given[end])
            except KeyError:
                prices[end] = dearest
        return PriceMap.of(prices)

    def _read_weights(self, given: Any) -> PriceMap:
        """A plan needs them all, so a function is asked at once, and a journal can hold its answers."""
        if not isinstance(given, Mapping):
            rule = read_price_rule("weights", given)
            given = {commit: price_of(rule, commit) for commit in self.candidates}
        weights = PriceMap.of(read_prices("weights", given, self.candidates))
        if not weights.usual and not weights.exceptions:
            raise ValueError("weights must not all be zero")
        return weights

    def _descendants(self, wanted: int) -> set[int]:
        """The nodes that have this one in their history."""
        parents = self._history.parents
        descendants = {wanted}
        for node in range(wanted + 1, len(parents)):
            if not descendants.isdisjoint(parents[node]):
                descendants.add(node)
        return descendants

    def _node(self, commit: str) -> int:
        if commit not in self.candidates:
            raise ValueError(f"commit must be the full hash of one of the candidates, not {show(commit)}")
        return self._history.hashes.index(commit)


def history_of(commits: Commits) -> History:
    return commits._history


def names_of(commits: Commits) -> tuple[str, ...]:
    return commits._names


def touching_of(commits: Commits) -> frozenset[str]:
    return commits._touching


def weights_of(commits: Commits) -> list[float] | None:
    """Of each node, as floats of at most 1, with the paths allowed for. None if they are all equal."""
    if commits.weights is None and not commits._touching:
        return None
    given = list(map(commits.weights or PriceMap(1, {}), commits.candidates))
    heaviest = max(given)
    weights = [share(weight, heaviest) for weight in given]

    is_touching = [commit in commits._touching for commit in commits.candidates]
    on_paths = sum(compress(weights, is_touching))
    elsewhere = sum(weights) - on_paths
    if on_paths and elsewhere > 0:
        factor = min(1, _SHARE_OFF_THE_PATHS / (1 - _SHARE_OFF_THE_PATHS) * on_paths / elsewhere)
        for index, touches in enumerate(is_touching):
            if not touches:
                weights[index] *= factor
    return [0.0] * len(commits.ends) + weights


def with_options(commits: Commits, **changes: Any) -> Commits:
    """The same history, which is not read again, with another cost, fail_cost, weights or paths."""
    options = {name: getattr(commits, name) for name in ("cost", "fail_cost", "weights", "paths")}
    other = copy(commits)
    other._set_options(**options | changes)
    return other


def renamed(commits: Commits, names: Iterable[str]) -> Commits:
    other = copy(commits)
    vars(other)["_names"] = tuple(names)
    return other


def _read_names(old: Any, new: Any) -> tuple[str, ...]:
    is_several = isinstance(old, Iterable) and not isinstance(old, str)
    olds = tuple(old) if is_several else (old,)
    names = (*olds, new)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"old and new must be revisions, as text, not {show(old)} and {show(new)}")
    if not olds:
        raise ValueError("old must name at least one revision")
    return names


def _read_pathspecs(given: Any) -> tuple[str, ...]:
    paths = read_paths("paths", given, "git pathspecs, as text")
    if not all(paths) or any("\0" in path for path in paths):
        raise ValueError(f"paths must be git pathspecs, and {show(given)} holds an empty or broken one")
    return paths
