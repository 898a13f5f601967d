"""What is searched, as a flaky search sees it: outcomes in cells that no probe so far tells apart."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

SPLITTERS_PER_CELL = 7


class Cells(ABC):
    """An outcome is the node that is the first late one. Cells are numbered, and `weights` has their priors.

    The outcomes that would leave every node on one side are not among them: they are "no change".
    """

    weights: list[float]

    @abstractmethod
    def late_totals(self, counts: Mapping[int, int]) -> list[int]:
        """For each cell, the sum of the counts of the probed nodes that it makes late."""

    @abstractmethod
    def late_shares(self, node: int, cells: Sequence[int]) -> tuple[float, ...]:
        """How much of each of these cells makes `node` late. It is a probed node, an end, or a splitter."""

    @abstractmethod
    def splitters(self, cell: int) -> list[int]:
        """A few nodes that would split it, cheap and well spread."""

    @abstractmethod
    def can_split(self, cell: int) -> bool:
        """Whether it has splitters, or will have. Nothing is priced."""

    @abstractmethod
    def is_settled(self, cell: int) -> bool:
        """Whether it is narrow enough to be the answer."""

    @abstractmethod
    def ends(self) -> tuple[list[int], list[int]]:
        """The first nodes that may be probed, and the last. But for skips, all outcomes lie between."""

    def other_ends(self, cell: int) -> list[int]:
        """The stated early nodes that its answer rests on, and that are not among the `ends`."""
        return []

    @abstractmethod
    def leaders(self, cell: int, count: int) -> list[tuple[int, float]]:
        """Its likeliest answers, each with its share of the cell."""

    @abstractmethod
    def before(self, cell: int, answer: int) -> int | None:
        """The early node next to one of its leaders."""

    @abstractmethod
    def suspects(self, beliefs: Sequence[float], least: float) -> Sequence[Any]:
        """The fewest candidates that hold this much of the cells' beliefs; in a line, side by side."""
