"""The things that happen in a search."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from costsearch._search.direction import Reply

# What a probe finds when it begins: nothing, a build in a cache, or the build of an earlier probe.
Build: TypeAlias = Literal["new", "cached", "reused"]


class Readings(NamedTuple):
    """The two runs of a probe with a metric."""

    candidate: float
    reference: float

    @property
    def log_ratio(self) -> float:
        return math.log(self.candidate) - math.log(self.reference)


class Outcome(NamedTuple):
    """What one run of the test gave, or a metric's pair of runs."""

    reply: Reply | None  # None for a reading, which the planner judges
    seconds: float
    reading: float | None = None
    other_reading: float | None = None  # that of the candidate beside it
    is_other_skipped: bool = False  # the skip is of the candidate beside it
    setup_seconds: float = 0
    unit: str = ""  # as it was printed beside the reading
    cause: str = ""  # what earned it, in words
    last_lines: Sequence[str] = ()  # of what it printed


class Verdict(NamedTuple):
    node: int
    reply: Reply
    paid: float = 0
    seconds: float | None = None
    setup_seconds: float = 0  # the part of `seconds` that went on its checkout and setup
    build: Build = "new"
    readings: Readings | None = None
    beside: int | None = None  # the node that gave the second reading, if that was not the reference
    unit: str = ""  # as the command printed it beside its reading
    may_conflict: bool = False  # it checked an end or ran beside another, so a conflict is news, not a slip
    is_rerun: bool = False  # it ran alone, to confirm an answer
    is_shared: bool = False  # other workers were at work, and may have spoiled it
    by_command: bool = False
    # These two follow from later events.
    is_hint: bool = False  # the command has changed since
    is_set_aside: bool = False


class Probe(NamedTuple):
    """One in flight, with the prices of the moment when it started."""

    node: int
    pass_price: float
    fail_price: float
    build: Build = "new"
    is_rerun: bool = False
    beside: int | None = None  # as in a `Rerun`

    @property
    def dearest(self) -> float:
        return max(self.pass_price, self.fail_price)

    def price(self, reply: Reply) -> float:
        return self.fail_price if reply == "fail" else self.pass_price


class Rerun(NamedTuple):
    """A probe that an answer needs before it is confirmed."""

    node: int
    beside: int | None = None  # with a metric, the node to read in place of the reference


class Event(NamedTuple):
    """What `Search.run` tells its `watch`."""

    kind: Literal["begin", "probe", "rerun", "verdict", "no verdict", "given up"]
    candidate: Any = None
    outcome: Outcome | None = None  # of a verdict
    error: BaseException | None = None  # why there is none
