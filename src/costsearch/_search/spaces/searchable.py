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

_SPACES: dict[type, type[Space[Any]]] = {Bisection: BisectionSpace, Commits: CommitSpace, Sizes: SizeSpace}
_STORED_KINDS = {"commits": Commits, "sizes": Sizes}


def read_searchable(given: Any) -> Searchable:
    if isinstance(given, list | tuple | range):
        return Bisection(given)
    if not isinstance(given, Searchable):
        kinds = "a Bisection, a Commits or a Sizes, or a list or a range"
        raise TypeError(f"bisection must be {kinds}, not {show(given)}")
    return given


def space_of(problem: Searchable, direction: Direction = DIRECTIONS["first_fail"]) -> Space[Any]:
    [space] = [space for kind, space in _SPACES.items() if isinstance(problem, kind)]
    return space(problem, direction)


def load_searchable(data: dict[str, Any], known: Searchable | None) -> Searchable:
    """`known` is the same search as this process has it. It lends its functions, and its repository."""
    kind = _STORED_KINDS.get(data["kind"], Bisection)
    problem: Searchable = _SPACES[kind].load(data, known if isinstance(known, kind) else None)
    return problem
