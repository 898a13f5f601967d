"""The three things that can be searched, and the space of each."""

from typing import Any, TypeAlias

from costsearch._core.inputs import show
from costsearch._core.problem import Bisection
from costsearch._search.direction import DIRECTIONS, Direction
from costsearch._search.spaces.base import Space
from costsearch._search.spaces.git.commits import Commits
from costsearch._search.spaces.git.graph import CommitSpace
from costsearch._search.spaces.line.listed import BisectionSpace
from costsearch._search.spaces.line.sizes import Sizes
from costsearch._search.spaces.line.unlisted import SizeSpace

Searchable: TypeAlias = Bisection | Commits | Sizes

_SPACES_BY_KIND: dict[str, type[Space[Any]]] = {"commits": CommitSpace, "sizes": SizeSpace}


def read_searchable(given: Any) -> Searchable:
    if isinstance(given, list | tuple | range):
        return Bisection(given)
    if not isinstance(given, Searchable):
        kinds = "a Bisection, a Commits or a Sizes, or a list or a range"
        raise TypeError(f"bisection must be {kinds}, not {show(given)}")
    return given


def space_of(problem: Searchable, direction: Direction = DIRECTIONS["first_fail"]) -> Space[Any]:
    if isinstance(problem, Commits):
        return CommitSpace(problem, direction)
    if isinstance(problem, Sizes):
        return SizeSpace(problem, direction)
    return BisectionSpace(problem, direction)


def load_searchable(data: dict[str, Any], known: Searchable | None) -> Searchable:
    """`known` is the same search as this process has it. It lends its functions, and its repository."""
    problem: Searchable = _SPACES_BY_KIND.get(data["kind"], BisectionSpace).load(data, known)
    return problem
