"""The types in the API's annotations, so that a type checker catches a user's slips."""

from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Protocol, SupportsFloat, TypeAlias

# With a default, a bare `Strategy` is still a whole annotation. `typing` has defaults only from 3.13.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Candidate = TypeVar("Candidate", default=Any)
    Candidate_co = TypeVar("Candidate_co", default=Any, covariant=True)  # for what never changes
else:
    from typing import TypeVar

    Candidate = TypeVar("Candidate")
    Candidate_co = TypeVar("Candidate_co", covariant=True)

StrPath: TypeAlias = str | PathLike[str]
ObjectiveName: TypeAlias = Literal["worst", "expected"]
StepReply: TypeAlias = Literal["lower", "higher", "correct", "pass", "fail", "skip"]


class ArrayLike(Protocol):
    """An array, or one of NumPy's scalars. It stands for built-in values of a type that it does not state."""

    def tolist(self) -> Any: ...


class Duration(Protocol):
    """A timedelta, which is read as seconds."""

    def total_seconds(self) -> float: ...


Amount: TypeAlias = SupportsFloat | Duration  # a price or a budget
