"""The bracket of a line: two bounds."""

from typing import NamedTuple

from costsearch._search.spaces.base import Conclusion


class Bounds(NamedTuple):
    """Of `size` nodes in a line, those below `lo` are early, and those from `hi` on are late."""

    lo: int
    hi: int
    size: int

    @classmethod
    def stated(cls, early: int | None, late: int | None, size: int) -> "Bounds":
        return cls(0 if early is None else early + 1, size if late is None else late, size)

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
    def conclusion(self) -> Conclusion | None:
        if self.lo < self.hi:
            return None
        return "all_early" if self.late is None else "all_late" if self.early is None else "found"

    def narrowed(self, node: int, is_late: bool) -> "Bounds":
        return self._replace(hi=min(self.hi, node)) if is_late else self._replace(lo=max(self.lo, node + 1))

    def opponent(self, node: int, is_late: bool) -> int | None:
        if is_late:
            return self.early if node < self.lo else None
        return self.late if node >= self.hi else None

    def is_live(self, node: int) -> bool:
        return self.lo <= node < self.hi
