"""What a search hands back, and the verdict that is neither pass nor fail."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Generic, Literal, NamedTuple, NoReturn, TypeAlias

from costsearch._core.inputs import counted, read_flag, read_number, show
from costsearch._core.model import length
from costsearch._core.types import Candidate
from costsearch._search.direction import Reply
from costsearch._strategy.strategy import Step

Status: TypeAlias = Literal["searching", "found", "all_pass", "all_fail", "ambiguous", "contradicted"]
PlanKind: TypeAlias = Literal["exact", "greedy", "binary", "staged", "steering", "grinding", "flaky"]
_SHOWN_FIELDS = ("last_pass", "first_fail", "last_fail", "first_pass", "contradiction", "confidence", "ratio")


class Skip(enum.Enum):
    """The type of `SKIP`, the verdict on a candidate that cannot be tested. It is neither true nor false.

    Example:
        >>> import costsearch as cs
        >>> def test(size: int) -> bool | cs.Skip:
        ...     return cs.SKIP if size == 4 else size < 5
        >>> cs.Search(cs.Bisection(8)).run(test).suspects
        (4, 5)
    """

    SKIP = "skip"

    def __bool__(self) -> NoReturn:
        raise TypeError("SKIP is neither true nor false; test for it with `is SKIP`")

    def __repr__(self) -> str:
        return "SKIP"

    __str__ = __repr__


SKIP: Final = Skip.SKIP


def read_reply(name: str, verdict: object) -> Reply:
    if verdict is SKIP:
        return "skip"
    try:
        return "pass" if read_flag(name, verdict) else "fail"
    except TypeError:
        raise TypeError(f"{name} must be True, False or SKIP, not {show(verdict)}") from None


def read_reading(name: str, value: object) -> float:
    try:
        reading = read_number(name, value)
        is_usable = 0 < float(reading) < math.inf
    except TypeError:
        raise TypeError(f"{name} must be a reading, which is a number, or SKIP, not {show(value)}") from None
    except (ValueError, OverflowError):
        is_usable = False
    if not is_usable:
        raise ValueError(f"{name} must be a reading that is finite and above 0, not {show(value)}")
    return reading


@dataclass(frozen=True, repr=False)
class Result(Generic[Candidate]):
    """What a search knows.

    Attributes:
        status: "searching", "found", "all_pass", "all_fail", "ambiguous" or "contradicted".
        last_pass, first_fail: The bounds so far, or None. With `flaky`, the likeliest.
        stated: The candidates that the bounds rest on, and that were stated but never tested.
        suspects: Those that may still be the answer: a tuple, or for `Sizes` a range.
        probes: A `Step` for each verdict, at the present prices. `spent` is their total.
        first_pass, last_fail: The bounds with `find="first_pass"`, in place of the other two.
        contradiction: Two candidates whose verdicts, or stated verdicts, cannot both hold. They are the same
            one if it disagrees with itself.
        paid: The total at the prices of the moment when each probe started.
        durations: The seconds that each probe took, or None where that is not known.
        confidence, rates: With `flaky`, the belief in the answer, and the fail rates before and after it.
            A `metric` gives the confidence too.
        ratio: With a `metric`, the estimated reading after the change over that before it. Like the
            five below, it is otherwise None.
        readings: For each probe, the reading of its candidate and that of another, or None for a skip.
        beside: For each probe, that other: the reference, or in the last test the answer's predecessor.
        gradual: Whether it is "ambiguous" because no one step held. The bounds then hold the change.
        ends_ratio: The reading of the late end over that of the early one, once they have been compared.
        unexplained: The ranges to search next, as (early, late), if the change found is only part of that.
        confirmed: Whether the answer was found, and held when it was tried again.
        why_unconfirmed: The reason, if it was found but not confirmed; otherwise None.
        set_aside: How many verdicts no longer count. They are in `paid`, and not in `probes`.

    Example:
        >>> import costsearch as cs
        >>> cs.Search(cs.Bisection(100)).run(lambda k: k < 77)
        <Result: found, last_pass=76, first_fail=77, 1 suspect, 7 probes, spent=7>
    """

    # `| Any` stands for None, and spares a caller who knows the status from checking for it.
    status: Status
    last_pass: Candidate | Any
    first_fail: Candidate | Any
    stated: tuple[Candidate, ...]
    suspects: tuple[Candidate, ...] | Any
    probes: tuple[Step[Candidate], ...]
    spent: float
    first_pass: Candidate | Any = None
    last_fail: Candidate | Any = None
    contradiction: tuple[Candidate, Candidate] | None = None
    paid: float = field(default=0, compare=False)
    durations: tuple[float | None, ...] = field(default=(), compare=False)
    confidence: float | None = None
    rates: tuple[float, float] | None = None
    ratio: float | Any = None
    readings: tuple[tuple[float, float] | None, ...] | Any = None
    ends_ratio: float | Any = None
    unexplained: tuple[tuple[Candidate, Candidate], ...] | Any = None
    confirmed: bool = field(default=False, compare=False)
    why_unconfirmed: str | None = field(default=None, compare=False)
    set_aside: int = field(default=0, compare=False)
    beside: tuple[Candidate, ...] | Any = None
    gradual: bool | None = None

    def __repr__(self) -> str:
        parts = []
        for name in _SHOWN_FIELDS:
            value = getattr(self, name)
            if value is not None:
                parts.append(f"{name}={show(value)}")
        parts.append(counted(length(self.suspects), "suspect"))
        parts.append(counted(len(self.probes), "probe"))
        return f"<Result: {self.status}, {', '.join(parts)}, spent={show(self.spent)}>"


@dataclass(frozen=True)
class Figures:
    """What following a plan will cost. A figure that overflows a float is None.

    Attributes:
        expected_cost, worst_cost, max_probes: As for a `Strategy`.

    Example:
        >>> import costsearch as cs
        >>> cs.Search(cs.Bisection(7, cost=2)).forecast().plan
        Figures(expected_cost=6.0, worst_cost=6, max_probes=3)
    """

    expected_cost: float | None
    worst_cost: float | None
    max_probes: int | None


@dataclass(frozen=True)
class Forecast:
    """What is left of a search, if it goes on one probe at a time and nothing more is skipped.

    Attributes:
        untried: How many candidates are still worth a probe. While `Sizes` has no end, those within reach.
        plan, binary_search: The `Figures` of each. They are None where the plan does not reach to the answer,
            or is too large to walk.

    Example:
        >>> import costsearch as cs
        >>> forecast = cs.Search(cs.Bisection(3, cost=[1, 40, 1])).forecast()
        >>> forecast.untried, forecast.plan.expected_cost, forecast.binary_search.expected_cost
        (3, 21.75, 41.0)
    """

    untried: int
    plan: Figures | None = None
    binary_search: Figures | None = None


class Finding(NamedTuple):
    """A planner's reading of the evidence, in nodes."""

    status: Status
    early: int | None = None
    late: int | None = None
    stated: Sequence[int] = ()
    suspects: Sequence[Any] = ()  # candidates
    conflict: tuple[int, int] | None = None
    confidence: float | None = None
    rates: tuple[float, float] | None = None
    ratio: float | None = None
    ends_ratio: float | None = None
    unexplained: Sequence[tuple[int, int]] = ()
    is_gradual: bool = False
