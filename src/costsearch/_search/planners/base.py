"""What a search needs from a planner."""

from collections.abc import Sequence
from typing import Protocol

from costsearch._search.direction import Reply
from costsearch._search.events import Readings, Rerun, Verdict
from costsearch._search.result import Finding, Forecast, PlanKind


class Planner(Protocol):
    """Chooses probes when asked. It hears of each new verdict, and is made afresh after any other change."""

    @property
    def kind(self) -> PlanKind: ...

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        """Up to `count` nodes to probe beside the running ones."""

    def matters(self, node: int) -> bool:
        """Whether a verdict on it is still of use."""

    def follow(self, verdict: Verdict) -> None:
        """Takes in the verdict that was just added to the evidence."""

    def finding(self) -> Finding: ...

    def reruns(self) -> list[Rerun]:
        """What `run` has yet to try, alone, before it believes the finding."""

    def forecast(self) -> Forecast: ...

    def odds(self, count: int) -> list[tuple[int, float]]:
        """The likeliest nodes to be the first late one, where the planner holds a belief."""
        return []

    def judge(self, readings: Readings, beside: int | None) -> Reply:
        """What a metric's pair of readings counts as, by all that is known now."""
        raise TypeError("only a search with a metric takes readings")

    def refuse_if_too_large(self) -> None:
        """Raises TooLargeError if a new search should not start on the plan that it would get."""
        return
