"""What the evidence amounts to when it is noisy: whether there is an answer, and if not, what is in doubt."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from costsearch._search.direction import Reply
from costsearch._search.events import Readings, Rerun
from costsearch._search.evidence import Evidence
from costsearch._search.planners.flaky.information import Outlook
from costsearch._search.result import Finding, Status
from costsearch._search.spaces.partition import Partition

# A test that fits no hypothesis may never settle one. The least change that is looked for takes far fewer.
MOST_VERDICTS = 20_000
# It takes this much to say that what the user stated is false.
SURE_OF_CONTRADICTION = 0.99


class Leader(NamedTuple):
    belief: float
    node: int
    part: int


class Assessment(ABC):
    """The steps that are the same for a flaky test and for a metric. It is made afresh after each verdict.

    Attributes:
        beliefs: For each part, the belief that the change is there.
        doubts, doubt_of_no_change: The weight of each part, and of no change, in choosing the next probe.
        checks: The runs that some nodes need before the beliefs are taken at their word.
    """

    beliefs: Sequence[float]
    doubts: Sequence[float]
    doubt_of_no_change: float = 0

    def __init__(self, evidence: Evidence, partition: Partition) -> None:
        assert evidence.settings.noise
        self._evidence = evidence
        self._partition = partition
        self._confidence = evidence.settings.noise.confidence
        self._hidden: list[int] = []  # the parts that skips keep from being told apart
        self._false_end: int | None = None  # one that was stated to be early, and behaves as a late one
        self.checks: dict[int, int] = {}
        self._weigh()
        self.status = self._decide()
        if self.status == "searching" and len(evidence.verdicts) >= MOST_VERDICTS:
            self.status = "ambiguous"

    @abstractmethod
    def finding(self) -> Finding: ...

    @abstractmethod
    def outlooks(self, part: int | None) -> tuple[Outlook, Outlook]:
        """Of an early node and a late one, if the change is in `part`. None stands for no change."""

    @abstractmethod
    def _weigh(self) -> None:
        """Sets the beliefs and the doubts."""

    @abstractmethod
    def _decide(self) -> Status:
        """It may also set `checks`."""

    @abstractmethod
    def _has_looked(self, node: int, is_late: bool) -> bool:
        """Whether any verdict on it was that of this side."""

    @abstractmethod
    def _chance_end_is_late(self, end: int, part: int) -> float:
        """For one of the `other_ends` of the part that holds the change, from even odds."""

    def may_probe(self, node: int) -> bool:
        return not self._evidence.is_blocked(node) and node not in self._partition.weighed_apart

    def judge(self, readings: Readings, beside: int | None) -> Reply:
        raise TypeError("only a search with a metric takes readings")

    def reruns(self) -> list[Rerun]:
        """None by default, since the confidence rests on repeated runs already."""
        return []

    def leaders(self, count: int) -> list[Leader]:
        """The likeliest answers."""
        answers = []
        for part, belief in enumerate(self.beliefs):
            if belief:
                for node, share in self._partition.leaders(part, count):
                    answers.append(Leader(belief * share, node, part))
        return heapq.nlargest(count, answers, key=lambda leader: leader.belief)

    def _belief_needed(self, part: int) -> float:
        return self._confidence

    def _sure_part(self) -> int | None:
        """The part that holds the confidence and cannot be split, if there is one."""
        for part, belief in enumerate(self.beliefs):
            if belief >= self._belief_needed(part) and not self._partition.can_split(part):
                return part
        return None

    def _require(self, nodes: Iterable[int], runs: int) -> None:
        for node in nodes:
            missing = runs - self._evidence.runs(node)
            if missing > 0 and not self._evidence.is_blocked(node):
                self.checks[node] = missing

    def _status_of_change(self, part: int) -> Status:
        if not self._partition.is_settled(part):
            self._hidden = [part]
            return "ambiguous"
        self._check_bounds(part)
        if not self.checks and self._evidence.checks_ends:
            self._check_other_ends(part)
        if self._false_end is not None:
            return "contradicted"
        return "searching" if self.checks else "found"

    def _other_ends(self, part: int) -> list[int]:
        """The stated early nodes that its answer rests on, and that the beliefs cannot put in doubt."""
        return self._partition.other_ends(part)

    def _check_bounds(self, part: int) -> None:
        """Weights alone can make a part likely, so each bound must also have shown its own side's verdict."""
        [(late, _)] = self._partition.leaders(part, 1)
        early = self._partition.before(part, late)
        other_ends = self._other_ends(part)
        for node, is_late in ((early, False), (late, True)):
            if node is None or node in other_ends or self._evidence.is_blocked(node):
                continue
            if not self._has_looked(node, is_late):
                self.checks[node] = 1

    def _check_other_ends(self, part: int) -> None:
        """A branch may fail for a reason older than its fork, which no part stands for."""
        for end in self._other_ends(part):
            chance_late = self._chance_end_is_late(end, part)
            if chance_late >= SURE_OF_CONTRADICTION:
                self._false_end = end
                return
            if 1 - chance_late < self._confidence or not self._evidence.runs(end):
                self.checks[end] = 1

    def _finding_of_change(self, leader: Leader) -> Finding:
        beliefs = self.beliefs
        if self._hidden:
            beliefs = [1 if part in self._hidden else 0 for part in range(len(beliefs))]
        suspects = self._partition.suspects(beliefs, self._confidence * sum(beliefs))
        early = self._partition.before(leader.part, leader.node)
        stated = [node for node in self._evidence.untested_bounds if node in (early, leader.node)]
        return Finding(self.status, early, leader.node, stated, suspects, confidence=leader.belief)
