"""The one translation between what a test says, pass or fail, and where that puts a candidate.

A candidate is *early* if it comes before the change that is looked for, and otherwise *late*.
"""

from typing import Literal, NamedTuple, TypeAlias, TypeVar, get_args

Reply: TypeAlias = Literal["pass", "fail", "skip"]
Find: TypeAlias = Literal["first_fail", "first_pass"]
REPLIES: tuple[Reply, ...] = get_args(Reply)

_T = TypeVar("_T")


class Direction(NamedTuple):
    early: Reply  # what an early candidate gives
    late: Reply

    @property
    def late_fails(self) -> bool:
        return self.late == "fail"

    @property
    def order_in_words(self) -> str:
        return f"candidates {self.early} first and then {self.late}"

    def is_late(self, reply: Reply) -> bool:
        return reply == self.late

    def by_side(self, on_pass: _T, on_fail: _T) -> tuple[_T, _T]:
        """The two values as (early, late)."""
        if self.late_fails:
            return on_pass, on_fail
        return on_fail, on_pass

    def by_reply(self, early: _T, late: _T) -> tuple[_T, _T]:
        """The two values as (on a pass, on a fail)."""
        return self.by_side(early, late)


DIRECTIONS: dict[Find, Direction] = {
    "first_fail": Direction(early="pass", late="fail"),
    "first_pass": Direction(early="fail", late="pass"),
}
