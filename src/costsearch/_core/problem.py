"""The two problems. Their input is checked and copied here, once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from operator import eq
from typing import Any, Generic, NoReturn, Self, SupportsFloat, SupportsIndex, TypeAlias, overload

from costsearch._core.inputs import (
    as_floats,
    counted,
    read_candidates,
    read_column,
    read_count,
    read_flag,
    read_number,
    show,
)
from costsearch._core.model import Column, Constant, Model, largest, length
from costsearch._core.types import Amount, ArrayLike, Candidate, Candidate_co

Candidates: TypeAlias = SupportsIndex | Iterable[Any] | ArrayLike
PerCandidate: TypeAlias = Amount | Iterable[Any] | Mapping[Any, Any] | Callable[[Candidate], Any]

_OWN_VALUE: Any = object()  # as a cost: each candidate costs its own value


class Problem(Generic[Candidate_co]):
    """Labels in order, and the model that holds their numbers by position."""

    _candidates: Sequence[Any]
    _model: Model

    def __init__(self, candidates: Sequence[Any], model: Model) -> None:
        if not (largest(model.weights) or model.none_weight):
            raise ValueError("weights must not all be zero")
        vars(self).update(_candidates=candidates, _model=model)

    @classmethod
    def _unchecked(cls, candidates: Sequence[Any], model: Model) -> Self:
        problem = cls.__new__(cls)
        Problem.__init__(problem, candidates, model)
        return problem

    @property
    def candidates(self) -> Sequence[Candidate_co]:
        """The candidates in order: a `range` or a tuple.

        Example:
            >>> import costsearch as cs
            >>> cs.Game(10).candidates, cs.Bisection(["a1", "b2"]).candidates
            (range(1, 11), ('a1', 'b2'))
        """
        return self._candidates

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    __delattr__ = __setattr__

    def __getstate__(self) -> dict[str, Any]:
        return {"_candidates": self._candidates, "_model": self._model}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Problem):
            return NotImplemented
        ours = self._model
        theirs = other._model
        return (
            ours.rules == theirs.rules
            and same_items(self._candidates, other._candidates)
            and same_items(ours.passing, theirs.passing)
            and same_items(ours.failing, theirs.failing)
            and same_items(ours.weights, theirs.weights)
        )

    def __hash__(self) -> int:
        return hash((self._model.n, self._candidates[0], self._candidates[-1]))

    def __repr__(self) -> str:
        ends = f"{show(self._candidates[0])}..{show(self._candidates[-1])}"
        return f"<{type(self).__name__} of {counted(self._model.n, 'candidate')}, {ends}>"

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {candidate: position for position, candidate in enumerate(self._candidates)}


class Game(Problem[Candidate_co]):
    """One candidate is the secret, and a guess is answered lower, higher or correct.

    A problem copies its input, and cannot be changed.

    Args:
        candidates: An integer n for 1..n, or distinct, hashable values in order. Nothing is sorted.
        cost: What a wrong guess pays: one number, one for each position, a mapping from candidates, or a
            function of the candidate. Default: the candidate's own value.
        weights: How likely each candidate is to be the secret, in the same forms. Default: equal.
        pay_for_hit: Whether the correct guess pays too. It pays `cost`.
        lower_cost: What a guess pays instead when it is answered "lower", in the same forms. Default: `cost`.

    Raises:
        TypeError: An argument is none of the above.
        ValueError: A number is negative or not finite, a candidate is repeated, or all weights are zero.
        TooLargeError: More than 10**7 candidates are listed, or priced one by one.

    Example:
        >>> import costsearch as cs
        >>> cs.solve(cs.Game(10)).worst_cost
        16
        >>> cs.solve(cs.Game(["low", "mid", "high"], cost=[1, 9, 1])).worst_cost
        2
    """

    @overload
    def __init__(
        self: "Game[Any]",
        candidates: ArrayLike,
        cost: PerCandidate[Any] | None = None,
        *,
        weights: PerCandidate[Any] | None = None,
        pay_for_hit: bool = False,
        lower_cost: PerCandidate[Any] | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self,
        candidates: Iterable[Candidate_co],
        cost: PerCandidate[Candidate_co] | None = None,
        *,
        weights: PerCandidate[Candidate_co] | None = None,
        pay_for_hit: bool = False,
        lower_cost: PerCandidate[Candidate_co] | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self: "Game[int]",
        candidates: SupportsIndex,
        cost: PerCandidate[int] | None = None,
        *,
        weights: PerCandidate[int] | None = None,
        pay_for_hit: bool = False,
        lower_cost: PerCandidate[int] | None = None,
    ) -> None: ...

    def __init__(
        self,
        candidates: Candidates,
        cost: PerCandidate | None = None,
        *,
        weights: PerCandidate | None = None,
        pay_for_hit: bool = False,
        lower_cost: PerCandidate | None = None,
    ) -> None:
        free_hit = not read_flag("pay_for_hit", pay_for_hit)
        labels = read_candidates(candidates)
        cost = _OWN_VALUE if cost is None else cost
        higher, lower = _read_prices(cost, "lower_cost", lower_cost, labels, candidates)
        model = Model(higher, lower, _read_weights(weights, labels, candidates), free_hit=free_hit)
        super().__init__(labels, model)

    @property
    def pay_for_hit(self) -> bool:
        """Whether the correct guess is paid for too.

        Example:
            >>> import costsearch as cs
            >>> cs.Game(10).pay_for_hit
            False
        """
        return not self._model.free_hit


class Bisection(Problem[Candidate_co]):
    """The candidates pass up to some point and fail from there on; perhaps all pass, or all fail.

    A problem copies its input, and cannot be changed.

    Args:
        candidates: An integer n for 1..n, or distinct, hashable values in order. Nothing is sorted.
        cost: What a probe pays: one number, one for each position, a mapping from candidates, or a
            function of the candidate.
        fail_cost: What it pays instead when it fails, in the same forms. Default: `cost`.
        weights: How likely each candidate is to be the first to fail, in the same forms. Default: equal.
        none_weight: The weight of "none fails". Default: the mean of `weights`.
        max_fails: No path has more fails than this, which is at least 1. Default: no cap.

    Raises:
        TypeError: An argument is none of the above.
        ValueError: A number is negative or not finite, a candidate is repeated, or all weights are zero.
        TooLargeError: More than 10**7 candidates are listed, or priced one by one.

    Example:
        >>> import costsearch as cs
        >>> builds = cs.Bisection(["a1", "b2", "c3", "d4"], cost=[40, 40, 1, 40])
        >>> cs.solve(builds, "expected").first_guess
        'c3'
    """

    @overload
    def __init__(
        self: "Bisection[Any]",
        candidates: ArrayLike,
        cost: PerCandidate[Any] = 1,
        *,
        fail_cost: PerCandidate[Any] | None = None,
        weights: PerCandidate[Any] | None = None,
        none_weight: SupportsFloat | None = None,
        max_fails: SupportsIndex | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self,
        candidates: Iterable[Candidate_co],
        cost: PerCandidate[Candidate_co] = 1,
        *,
        fail_cost: PerCandidate[Candidate_co] | None = None,
        weights: PerCandidate[Candidate_co] | None = None,
        none_weight: SupportsFloat | None = None,
        max_fails: SupportsIndex | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self: "Bisection[int]",
        candidates: SupportsIndex,
        cost: PerCandidate[int] = 1,
        *,
        fail_cost: PerCandidate[int] | None = None,
        weights: PerCandidate[int] | None = None,
        none_weight: SupportsFloat | None = None,
        max_fails: SupportsIndex | None = None,
    ) -> None: ...

    def __init__(  # noqa: PLR0913 - the public arguments
        self,
        candidates: Candidates,
        cost: PerCandidate = 1,
        *,
        fail_cost: PerCandidate | None = None,
        weights: PerCandidate | None = None,
        none_weight: SupportsFloat | None = None,
        max_fails: SupportsIndex | None = None,
    ) -> None:
        labels = read_candidates(candidates)
        passing, failing = _read_prices(cost, "fail_cost", fail_cost, labels, candidates)
        model = Model(
            passing,
            failing,
            _read_weights(weights, labels, candidates),
            open_ended=True,
            none_weight=None if none_weight is None else read_number("none_weight", none_weight),
            max_fails=None if max_fails is None else read_count("max_fails", max_fails),
        )
        super().__init__(labels, model)

    @property
    def max_fails(self) -> int | None:
        """The most fails that a path may have, or None.

        Example:
            >>> import costsearch as cs
            >>> eggs = cs.Bisection(100, max_fails=2)
            >>> eggs.max_fails, cs.solve(eggs).worst_cost
            (2, 14)
        """
        return self._model.max_fails


def bisection_of(candidates: Sequence[Candidate], model: Model) -> Bisection[Candidate]:
    """A Bisection that takes a range or tuple, and an open-ended model, as they are: nothing is checked."""
    return Bisection._unchecked(candidates, model)


def with_prices(problem: Bisection[Candidate], cost: Any, fail_cost: Any) -> Bisection[Candidate]:
    passing, failing = _read_prices(cost, "fail_cost", fail_cost, problem.candidates)
    return bisection_of(problem.candidates, problem._model.replace(passing=passing, failing=failing))


def model_of(problem: Problem) -> Model:
    return problem._model


def position_of(problem: Problem, candidate: Any) -> int | None:
    """Where `candidate` stands, or None if it is not one."""
    candidates = problem.candidates
    try:
        if not isinstance(candidates, range):
            return problem._positions.get(candidate)
        whole = int(candidate)  # range.index() compares any other type with every item in turn
        return candidates.index(whole) if whole == candidate else None
    except (TypeError, ValueError, OverflowError):
        return None


class Staged(Generic[Candidate]):
    """What only a `Search` takes, since it is never laid out as one line."""


def read_problem(problem: object) -> Game | Bisection:
    if isinstance(problem, Staged):
        name = type(problem).__name__
        raise TypeError(f"a {name} is searched in stages, and has no one strategy; use Search(problem)")
    if not isinstance(problem, Game | Bisection):
        raise TypeError(f"problem must be a Game or a Bisection, such as Game(10), not {show(problem)}")
    return problem


def same_items(first: Sequence[Any], second: Sequence[Any]) -> bool:
    if type(first) is type(second):
        return first == second
    return length(first) == length(second) and all(map(eq, first, second))


def _read_prices(
    cost: Any, second_name: str, second: Any, labels: Sequence[Any], source: Any = None
) -> tuple[Column, Column]:
    """The passing and failing prices. Both are integers or both floats, and equal ones share a column."""
    passing = _own_values(labels) if cost is _OWN_VALUE else read_column("cost", cost, labels, source)
    if second is None or second is cost:
        return passing, passing
    failing = read_column(second_name, second, labels, source)
    if type(passing[0]) is not type(failing[0]):
        passing = as_floats("cost", passing)
        failing = as_floats(second_name, failing)
    if same_items(passing, failing):
        return passing, passing
    return passing, failing


def _read_weights(weights: PerCandidate | None, labels: Sequence[Any], source: Any) -> Column:
    return Constant(1, length(labels)) if weights is None else read_column("weights", weights, labels, source)


def _own_values(labels: Sequence[Any]) -> Column:
    rule = (
        "with cost=None a candidate costs its own value, so candidates must be rising, non-negative numbers"
    )
    sample = labels[:2] if isinstance(labels, range) else labels
    try:
        prices = read_column("the value", sample, sample)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{rule} ({error}); give each a cost with cost=") from None
    for earlier, later in pairwise(sample):
        if later < earlier:
            raise ValueError(
                f"{rule}, but {show(later)} follows {show(earlier)}; "
                "if these are the costs, use Game(len(costs), cost=costs)"
            )
    return labels if isinstance(labels, range) else prices
