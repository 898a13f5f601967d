"""The things that happen in a search."""

import math
from typing import NamedTuple

from costsearch._search.direction import Reply


class Readings(NamedTuple):
    """The two runs of a probe with a metric."""

    candidate: float
    reference: float

    @property
    def log_ratio(self) -> float:
        return math.log(self.candidate) - math.log(self.reference)


class Verdict(NamedTuple):
    node: int
    reply: Reply
    paid: float = 0
    seconds: float | None = None
    may_conflict: bool = False  # it checked an end or ran beside another, so a conflict is news, not a slip
    readings: Readings | None = None


class Probe(NamedTuple):
    """One in flight, with the prices of the moment when it started."""

    node: int
    pass_price: float
    fail_price: float

    @property
    def dearest(self) -> float:
        return max(self.pass_price, self.fail_price)

    def price(self, reply: Reply) -> float:
        return self.fail_price if reply == "fail" else self.pass_price
