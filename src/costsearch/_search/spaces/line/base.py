"""What a `Bisection` and `Sizes` share: their candidates lie in a line, so two bounds say all."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from costsearch._core.inputs import show
from costsearch._core.problem import position_of
from costsearch._search.spaces.base import Conclusion, Space


class Bounds(NamedTuple):
    """Of `size` nodes in a line, those below `lo` are early, and those from `hi` on are late."""

    lo: int
    hi: int
    size: int

    @property
    def early(self) -> int | None:
        return self.lo - 1 if self.lo else None

    @property
    def late(self) -> int | None:
        return self.hi if self.hi < self.size else None

    @property
    def vouchers(self) -> list[int]:
        return [node for node in (self.early, self.late) if node is not None]

    @property
    def neighbours(self) -> list[int]:
        return self.vouchers

    def narrowed(self, node: int, is_late: bool) -> "Bounds":
        if is_late:
            return self._replace(hi=min(self.hi, node))
        return self._replace(lo=max(self.lo, node + 1))

    def opponent(self, node: int, is_late: bool) -> int | None:
        if is_late:
            return self.early if node < self.lo else None
        return self.late if node >= self.hi else None

    def is_live(self, node: int) -> bool:
        return self.lo <= node < self.hi


class LineSpace(Space[Bounds]):
    first_node = 0

    def node_of(self, candidate: Any) -> int | None:
        return position_of(self.problem, candidate)

    def bracket(self, early: Sequence[int], late: Sequence[int]) -> Bounds:
        return Bounds(max(early, default=-1) + 1, min(late, default=self.size), self.size)

    def conclusion(self, bracket: Bounds) -> Conclusion | None:
        if bracket.early is not None and bracket.late is not None:
            return "found" if bracket.late <= self._reach(bracket.early) else None
        if bracket.lo < bracket.hi:
            return None
        return "all_early" if bracket.late is None else "all_late"

    def check_holds(self, earlier: Collection[Any]) -> None:
        """They must be in the same order too."""
        if isinstance(earlier, range) and isinstance(self.labels, range):
            earlier = *earlier[:2], earlier[-1]  # these decide it
        previous = -1
        for label in earlier:
            node = self.kept_node(label)
            if node < previous:
                raise ValueError(f"{show(label)} now comes before {show(self.label(previous))}")
            previous = node

    def _reach(self, node: int) -> int:
        """The last node that is near enough to this one for the two to be an answer."""
        return node + 1
