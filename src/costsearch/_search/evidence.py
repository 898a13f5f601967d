"""What is known in a search: the setup, the probes in flight, the verdicts, and what follows from them."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, get_args

from costsearch._inputs import show
from costsearch._problem import same_items
from costsearch._search.direction import Reply
from costsearch._search.settings import Searchable, Settings
from costsearch._search.spaces.arithmetic import total
from costsearch._search.spaces.base import Bracket, Conclusion
from costsearch._search.spaces.stage import Ladder
from costsearch._strategy import Step

REPLIES: tuple[Reply, ...] = get_args(Reply)


class Verdict(NamedTuple):
    node: int
    reply: Reply
    paid: float
    seconds: float | None = None
    may_conflict: bool = False  # it checked an end or ran beside another, so a conflict is news, not a slip


class Probe(NamedTuple):
    """One in flight, with the prices of the moment when it started."""

    node: int
    pass_price: float
    fail_price: float

    def price(self, reply: Reply) -> float:
        return self.fail_price if reply == "fail" else self.pass_price


class _State(NamedTuple):
    bracket: Bracket
    paid: float = 0
    conflict: tuple[int, int] | None = None  # a late node, and an early one that does not come before it


class Evidence:
    """With `flaky`, verdicts are only counted, and the bracket holds no more than what is stated."""

    def __init__(self, setup: Settings) -> None:
        self.space = setup.space()
        self.direction = setup.direction
        self.verdicts: list[Verdict] = []
        self.running: list[Probe] = []
        self.notes: dict[str, Any] = {}
        self.skipped: list[int] = []  # sorted, as is `blocked`, which has the untestable too
        self._untestable = {self.locate("each of untestable", label) for label in setup.untestable}
        self.blocked = sorted(self._untestable)
        self.counts: dict[Reply, Counter[int]] = {reply: Counter() for reply in REPLIES}
        good = None if setup.good is None else self.locate("good", setup.good)
        bad = None if setup.bad is None else self.locate("bad", setup.bad)
        untestable = tuple(map(self.space.label, self.blocked))
        self.settings = replace(setup, good=self.label(good), bad=self.label(bad), untestable=untestable)
        self._states = [_State(self._stated(*self.direction.by_side(good, bad)))]

    @property
    def bracket(self) -> Bracket:
        return self._states[-1].bracket

    @property
    def paid(self) -> float:
        return self._states[-1].paid

    @property
    def conflict(self) -> tuple[int, int] | None:
        return self._states[-1].conflict

    @property
    def checks_ends(self) -> bool:
        return self.space.checks_ends if self.settings.check_ends is None else self.settings.check_ends

    @property
    def repeat_price(self) -> float | None:
        """Of a probe of a node that has been run, if that differs from its first."""
        return self.settings.flaky.repeat_cost if self.settings.flaky else None

    @property
    def conclusion(self) -> Conclusion | None:
        return self.space.conclusion(self.bracket)

    @property
    def untried(self) -> int:
        return 0 if self.conflict else self.space.untried(self.bracket, self.blocked)

    @property
    def top_early(self) -> int | None:
        """The last node to have looked early."""
        return max(+self.counts["pass" if self.direction.late_fails else "fail"], default=None)

    @property
    def ceiling(self) -> int:
        return self.space.ceiling(self.bracket, self.blocked, self.top_early)

    @property
    def untested_bounds(self) -> list[int]:
        return [node for node in self.bracket.vouchers if not self.runs(node)]

    @property
    def checks(self) -> list[int]:
        """The nodes that must be tested, although the bracket claims to know their verdicts."""
        due = list(self.space.first_probes)
        if self.checks_ends and not self.untried:
            due += self.untested_bounds
            if self.conclusion == "all_early":
                due += self.testable_from(self.space.first_node, 1)
            elif self.conclusion == "all_late":
                due += self.testable_from(self.space.last_node, -1)
        due = [node for node in dict.fromkeys(due) if not (self.runs(node) or self.is_blocked(node))]
        return [] if self.conflict else due

    def testable_from(self, node: int | None, step: int) -> list[int]:
        """The first node from this one on that is not declared untestable, if there is one."""
        while node in self._untestable:
            node += step
        return [node] if node is not None and 0 <= node < self.space.size else []

    def runs(self, node: int) -> int:
        """How often it has passed or failed."""
        return self.counts["pass"][node] + self.counts["fail"][node]

    def is_blocked(self, node: int) -> bool:
        return node in self._untestable or self.counts["skip"][node] > 0

    def is_late(self, reply: Reply) -> bool:
        return (reply == "fail") == self.direction.late_fails

    def label(self, node: int | None) -> Any:
        return None if node is None else self.space.label(node)

    def locate(self, name: str, candidate: Any) -> int:
        node = self.space.node_of(candidate)
        if node is None:
            raise ValueError(f"{name} must be one of the candidates, not {show(candidate)}")
        return node

    def probe(self, node: int, is_repeat: bool | None = None) -> Probe:
        """A probe of `node` at the present prices."""
        repeat_cost = self.settings.flaky.repeat_cost if self.settings.flaky else None
        if repeat_cost is not None and (self.runs(node) if is_repeat is None else is_repeat):
            return Probe(node, repeat_cost, repeat_cost)
        passing, failing = self.space.pass_and_fail_prices(Ladder.of([node]))
        return Probe(node, passing[0], failing[0])

    def steps(self) -> tuple[Step, ...]:
        """The verdicts at the present prices."""
        steps, tested = [], set()
        for node, reply, *_ in self.verdicts:
            steps.append(Step(self.label(node), reply, self.probe(node, node in tested).price(reply)))
            if reply != "skip":
                tested.add(node)
        return tuple(steps)

    def affords(self, probe: Probe, idle: Iterable[int]) -> bool:
        """Whether the budget covers it and those in flight, but for the `idle`, however they all turn out."""
        if self.settings.budget is None:
            return True
        probes = [*self.running, probe]
        for node in idle:
            probes.remove(next(each for each in probes if each.node == node))
        return total((max(each[1:]) for each in probes), self.paid) <= self.settings.budget

    def in_flight(self, node: int) -> Probe | None:
        return next((probe for probe in self.running if probe.node == node), None)

    def verdict(self, node: int, reply: Reply, seconds: float | None = None) -> Verdict:
        """The verdict that `add` would take, with its bill. Raises ValueError if it cannot be so."""
        started = self.in_flight(node)
        probe = started or self.probe(node)
        verdict = Verdict(node, reply, probe.price(reply), seconds)
        if self._opponent(verdict) is not None:
            is_end = node in self.checks or (self.checks_ends and node in self._states[0].bracket.vouchers)
            verdict = verdict._replace(may_conflict=started is not None or is_end)
            self._check(verdict)
        return verdict

    def add(self, verdict: Verdict) -> None:
        self._check(verdict)
        node, reply = verdict[:2]
        bracket, paid, conflict = self._states[-1]
        if (other := self._opponent(verdict)) is not None:
            conflict = conflict or ((node, other) if self.is_late(reply) else (other, node))
        elif reply != "skip" and not self.settings.flaky:
            bracket = bracket.narrowed(node, self.is_late(reply))
        elif reply == "skip" and not self.is_blocked(node):
            insort(self.skipped, node)
            insort(self.blocked, node)
        self._states.append(_State(bracket, total([verdict.paid], paid), conflict))
        self.counts[reply][node] += 1
        self.verdicts.append(verdict)
        self.cancel(node)

    def cancel(self, node: int) -> None:
        if probe := self.in_flight(node):
            self.running.remove(probe)

    def check_undo(self) -> None:
        if not self.verdicts:
            raise ValueError("there is no verdict to undo")

    def undo(self) -> None:
        self.check_undo()
        self._states.pop()
        node, reply = self.verdicts.pop()[:2]
        self.counts[reply] -= Counter([node])
        if reply == "skip" and not self.is_blocked(node):
            for nodes in (self.skipped, self.blocked):
                del nodes[bisect_left(nodes, node)]

    def reprice(self, problem: Searchable) -> None:
        """`problem` has the same candidates."""
        self.settings = replace(self.settings, problem=problem)
        self.space = self.settings.space()

    def restated(self, setup: Settings) -> "Evidence":
        """The same events under another setup. Raises ValueError if they do not fit it."""
        other = Evidence(setup)
        before, now = self.settings.problem.candidates, setup.problem.candidates
        try:
            if type(before) is not type(now) or not same_items(before, now):
                other.space.check_holds(before)
            nodes = [verdict.node for verdict in self.verdicts] + [probe.node for probe in self.running]
            moved = {node: other.space.kept_node(self.label(node)) for node in nodes}
        except ValueError as error:
            raise ValueError(
                f"the candidates have changed: {error}; keep them all, in order, or use a new journal"
            ) from None
        for verdict in self.verdicts:
            kept = verdict._replace(node=moved[verdict.node])
            other._check_stated(kept)
            other.add(kept)
        other.running = [probe._replace(node=moved[probe.node]) for probe in self.running]
        other.notes = dict(self.notes)
        return other

    def _stated(self, early: int | None, late: int | None) -> Bracket:
        names = ("good", "bad") if self.direction.late_fails else ("bad", "good")
        bracket: Bracket = self.space.bracket(None, None)
        for name, node, is_late in zip(names, (early, late), (False, True), strict=True):
            if node is None:
                continue
            if (other := bracket.opponent(node, is_late)) is not None:
                ends = [
                    f"{name}, {show(self.label(node))},",
                    f"{names[not is_late]}, {show(self.label(other))},",
                ]
                first, second = reversed(ends) if is_late else ends
                raise ValueError(f"{first} must come before {second[:-1]}; {self._order}")
            bracket = bracket.narrowed(node, is_late)
        stated: Bracket = self.space.bracket(early, late)
        return stated

    def _opponent(self, verdict: Verdict) -> int | None:
        if verdict.reply == "skip" or self.settings.flaky:
            return None
        return self.bracket.opponent(verdict.node, self.is_late(verdict.reply))

    def _check(self, verdict: Verdict) -> None:
        if not verdict.may_conflict and (other := self._opponent(verdict)) is not None:
            tested, stated = ("failed", "bad") if verdict.reply == "pass" else ("passed", "good")
            raise ValueError(
                f"candidate {show(self.label(verdict.node))} cannot {verdict.reply}, because "
                f"{'it' if other == verdict.node else show(self.label(other))} "
                f"{tested if self.runs(other) else f'was stated to be {stated}'}; {self._order}"
            )

    def _check_stated(self, verdict: Verdict) -> None:
        """An old verdict is a fact, so the blame goes to a new end."""
        if (
            not verdict.may_conflict
            and (other := self._opponent(verdict)) is not None
            and not self.runs(other)
        ):
            end, tested = ("bad", "passed") if verdict.reply == "pass" else ("good", "failed")
            stated, told = show(self.label(other)), show(self.label(verdict.node))
            raise ValueError(f"{end} cannot be {stated}, because {told} {tested}")

    @property
    def _order(self) -> str:
        first, then = ("pass", "fail") if self.direction.late_fails else ("fail", "pass")
        return f"candidates {first} first and then {then}"
