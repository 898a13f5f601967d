"""What is searched, as a flaky search sees it: outcomes in parts that no probe so far tells apart."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

SPLITTERS_PER_PART = 7
_LEAST_PRIOR = 1e-3  # as a share of the mean

Summable = TypeVar("Summable", int, float)


def never_zero(weights: Sequence[float]) -> "array[float]":
    """Priors from these weights. No outcome is impossible, or no evidence could lead to it."""
    heaviest = max(weights)
    floor = _LEAST_PRIOR * sum(weights) / heaviest / len(weights)
    return array("d", (weight / heaviest + floor for weight in weights))


class Coverage(NamedTuple):
    """Where the probes have been so far."""

    probed: Sequence[int]  # sorted; each has passed or failed
    blocked: Sequence[int]  # sorted
    top_early: int | None  # the last node to have looked early


class Partition(ABC):
    """An outcome is the node that is the first late one. Parts are numbered, and `weights` has their priors.

    The outcomes that would leave every node on one side are in no part: they count as "no change".

    Attributes:
        early_end, late_end: The first node that may be probed, and the last.
        weighed_apart: Stated nodes that no part can make late, though an answer may rest on them.
    """

    weights: list[float]
    early_end: int | None = None
    late_end: int | None = None
    weighed_apart: Collection[int] = ()

    @property
    def ends(self) -> list[int]:
        return [node for node in (self.early_end, self.late_end) if node is not None]

    @abstractmethod
    def late_totals(self, amounts: Mapping[int, Summable]) -> list[Summable]:
        """For each part, the sum of `amounts` over the probed nodes that it makes late."""

    @abstractmethod
    def late_shares(self, node: int, parts: Sequence[int]) -> tuple[float, ...]:
        """How much of each of these rising parts makes `node` late. It is probed, an end, or a splitter."""

    @abstractmethod
    def splitters(self, part: int) -> list[int]:
        """A few nodes that would split it, cheap and well spread."""

    @abstractmethod
    def can_split(self, part: int) -> bool:
        """Whether it has splitters, or will have. Nothing is priced."""

    @abstractmethod
    def is_settled(self, part: int) -> bool:
        """Whether it is narrow enough to be the answer."""

    def other_ends(self, part: int) -> list[int]:
        """The stated early nodes that its answer rests on, and that are not among the `ends`."""
        return []

    def ceiling_past(self, part: int, doublings: int) -> int | None:
        """Among sizes with no end, the node this many doublings past the part. Otherwise None."""
        return None

    @abstractmethod
    def leaders(self, part: int, count: int) -> list[tuple[int, float]]:
        """Its likeliest answers, each with its share of the part."""

    @abstractmethod
    def predecessors(self, part: int, answer: int) -> Sequence[int]:
        """The early nodes next to one of its leaders. Only a merge has several."""

    def before(self, part: int, answer: int) -> int | None:
        return next(iter(self.predecessors(part, answer)), None)

    @abstractmethod
    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        """The fewest candidates that hold this much of the parts' beliefs; in a line, side by side."""
