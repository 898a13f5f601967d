"""What is known in a search: the settings, the probes in flight, the verdicts, and what follows from them."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from costsearch._core.finder import Finder
from costsearch._core.inputs import show
from costsearch._core.problem import same_items
from costsearch._search.billing import Biller
from costsearch._search.direction import REPLIES, Reply
from costsearch._search.events import Probe, Verdict
from costsearch._search.settings import Settings
from costsearch._search.spaces.arithmetic import total
from costsearch._search.spaces.base import Bracket, Conclusion
from costsearch._search.spaces.searchable import Searchable, space_of


class Contradiction(ValueError):
    """A verdict cannot be so, given the earlier ones."""


class Evidence:
    """The verdicts so far, and the `bracket` that they leave.

    A noisy test's verdicts are only counted, so its bracket holds no more than what is stated. A *hint* is
    the verdict of an earlier command: it steers the search, but no answer may rest on it.

    Attributes:
        history: Every verdict, with those that were set aside.
        verdicts: Those that stand.
        conflict: A late node, and an early one that does not come before it.
        overturned: A node whose rerun disagreed with an earlier run.
        skipped: The nodes that the test has skipped, in order.
        blocked: Those and the untestable ones, in order.
        stated_early: The nodes that the user stated to be early.
        reference: With a metric, the node that every other is compared with.
        command: The digest of the last command that was run.
        must_run_alone: Whether workers have been seen to disturb each other, under that command.
        cached: The candidates that were cheap when `cheap` was last read.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.direction = settings.direction
        space = space_of(settings.problem, self.direction)
        self.space = space
        self.history: list[Verdict] = []
        self.running: list[Probe] = []
        self.notes: dict[str, Any] = {}
        self.command: str | None = None
        self.cached: Collection[Any] = ()

        self.untestable = {space.locate("each of untestable", label) for label in settings.untestable}
        good = space.stated_nodes("good", settings.good)
        bad = space.stated_nodes("bad", settings.bad)
        self.stated_early, stated_late = self.direction.by_side(good, bad)
        self._stated_bracket = self._bracket_of(self.stated_early, stated_late)
        self.settings = replace(  # in the space's own labels
            settings,
            good=_one_or_several(self.labels(good)),
            bad=_one_or_several(self.labels(bad)),
            untestable=self.labels(sorted(self.untestable)),
        )
        self.reference = self._choose_reference() if settings.metric else None
        self._recount()

    @property
    def checks_ends(self) -> bool:
        if self.settings.check_ends is None:
            return self.space.checks_ends
        return self.settings.check_ends

    @property
    def fails_left(self) -> int | None:
        """Under a cap on fails."""
        cap = self.space.max_fails
        return None if cap is None else max(0, cap - self._fails_caused)

    @property
    def set_aside_count(self) -> int:
        return len(self.history) - len(self.verdicts)

    @property
    def flaky_nodes(self) -> list[int]:
        """Those that have both passed and failed."""
        return sorted(self.counts["pass"].keys() & self.counts["fail"].keys())

    @property
    def should_go_on_as_flaky(self) -> bool:
        """Whether a test that was taken to be reliable is not. Repeated probes cannot keep to a cap."""
        return bool(self.conflict and self.flaky_nodes) and self.fails_left is None

    @property
    def has_tested_both_ends(self) -> bool:
        if self.reference is None:
            return bool(self.counts["pass"] and self.counts["fail"])
        return bool(self.counts["pass"] or self.counts["fail"])  # a metric's first probe reads both

    @property
    def shared_skips(self) -> list[int]:
        """The suspects that were skipped only while other workers were at work, as when two builds clash."""
        skips = [verdict for verdict in self.verdicts if verdict.reply == "skip"]
        alone = {verdict.node for verdict in skips if not verdict.is_shared}
        return [node for node in self.skipped if node not in alone and self.bracket.is_live(node)]

    @property
    def conclusion(self) -> Conclusion | None:
        return self.space.conclusion(self.bracket)

    @property
    def untried(self) -> int:
        return 0 if self.conflict else self.space.untried(self.bracket, self.blocked)

    @property
    def top_early(self) -> int | None:
        """The last node to have looked early."""
        return max(self.counts[self.direction.early], default=None)

    @property
    def ceiling(self) -> int:
        return self.space.ceiling(self.bracket, self.blocked, self.top_early)

    @property
    def untested_bounds(self) -> list[int]:
        return [node for node in self.bracket.vouchers if not self.runs(node)]

    @property
    def nodes_to_check(self) -> list[int]:
        """The nodes that must be tested, although the bracket claims to know their verdicts."""
        if self.conflict or self.fails_left == 0:
            return []
        due = list(self.space.first_probes)
        if not self.untried:
            due += filter(self.has_only_hints, self.bracket.vouchers)
        if self.checks_ends and not self.untried:
            due += self.untested_bounds
            if self.conclusion == "all_early":
                due += self._testable_from(self.space.first_node, step=1)
            elif self.conclusion == "all_late":
                due += self._testable_from(self.space.last_node, step=-1)
        untested = [node for node in dict.fromkeys(due) if not self.runs(node) or self.has_only_hints(node)]
        return [node for node in untested if not self.is_blocked(node)]

    def runs(self, node: int) -> int:
        """How often it has passed or failed."""
        return self.counts["pass"][node] + self.counts["fail"][node]

    def is_blocked(self, node: int) -> bool:
        return node in self.untestable or node in self.counts["skip"]

    def finder(self) -> Finder[Any]:
        """For the candidates that a user types."""
        return self.space.finder(self.settings.scale)

    def label(self, node: int | None) -> Any:
        return None if node is None else self.space.label(node)

    def labels(self, nodes: Iterable[int | None]) -> tuple[Any, ...]:
        return tuple(map(self.label, nodes))

    def name(self, node: int) -> str:
        """For a message."""
        label = self.label(node)
        return self.settings.scale.text(label) if self.settings.places else show(label)

    def has_only_hints(self, node: int) -> bool:
        return 0 < self._hints[node] == self.runs(node)

    def probe(self, node: int, beside: int | None = None) -> Probe:
        """A probe of `node` at the present prices."""
        probe = self.biller.probe(node, beside)
        if self.biller.is_built(node):
            return probe._replace(build="reused")
        if self.cached and self.label(node) in self.cached:
            return probe._replace(build="cached")
        return probe

    def new_biller(self, past: Iterable[Verdict] = ()) -> Biller:
        return Biller(self.space, self.settings, self.reference, past)

    def affords(self, probe: Probe, idle: Iterable[int]) -> bool:
        """Whether the budget covers it and those in flight, but for the `idle`, however they all turn out."""
        if self.settings.budget is None:
            return True
        probes = [*self.running, probe]
        for node in idle:
            probes.remove(next(each for each in probes if each.node == node))
        return total((each.dearest for each in probes), self.paid) <= self.settings.budget

    def in_flight(self, node: int) -> Probe | None:
        return next((probe for probe in self.running if probe.node == node), None)

    def checked_and_billed(self, verdict: Verdict) -> Verdict:
        """The verdict as `add` would take it. Raises ValueError if it cannot be so."""
        node = verdict.node
        started = self.in_flight(node)
        probe = started or self.probe(node)
        verdict = verdict._replace(paid=probe.price(verdict.reply), build=probe.build)
        if self.settings.is_measured and verdict.seconds is not None:
            verdict = verdict._replace(paid=verdict.seconds)
        if self._opponent(verdict) is not None:
            is_stated_end = self.checks_ends and node in self._stated_bracket.vouchers
            is_check = is_stated_end or node in self.nodes_to_check
            verdict = verdict._replace(may_conflict=bool(started) or is_check)
            self._check(verdict)
        return verdict

    def add(self, verdict: Verdict) -> None:
        self._check(verdict)
        if verdict.is_shared and self.must_run_alone:  # it was in flight when that came to light
            verdict = verdict._replace(is_set_aside=True)
        self._keep(verdict)
        self.cancel(verdict.node)  # its probe, if it had one, is no longer in flight
        if self.conflict or verdict.node in self.counts["skip"]:
            self._set_aside_refuted(verdict)

    def change_command(self, digest: str) -> None:
        """The verdicts of the last command become hints. Those that no rerun could check are set aside."""
        self.command = digest
        self.history = [verdict._replace(is_hint=verdict.by_command) for verdict in self.history]
        self._recount()
        are_useless = bool(self.settings.noise or self.conflict)
        self._set_aside(lambda verdict: verdict.is_hint and (are_useless or verdict.reply == "skip"))

    def discard_command_verdicts(self) -> None:
        """Sets aside all that a command gave, once it has shown itself to be unsound."""
        self._set_aside(lambda verdict: verdict.by_command)

    def cancel(self, node: int) -> None:
        if probe := self.in_flight(node):
            self.running.remove(probe)

    def check_undo(self) -> None:
        if not self.verdicts:
            raise ValueError("there is no verdict to undo")

    def undo(self) -> None:
        self.check_undo()
        last = max(index for index, verdict in enumerate(self.history) if not verdict.is_set_aside)
        del self.history[last]
        self._recount()

    def reprice(self, problem: Searchable) -> None:
        """`problem` has the same candidates."""
        self.settings = replace(self.settings, problem=problem)
        self.space = space_of(problem, self.direction)
        self.biller = self.new_biller(self.history)

    def restated(self, settings: Settings) -> "Evidence":
        """The same events under other settings. Raises ValueError if they do not fit them."""
        other = Evidence(settings)
        self._check_same_reference(other)
        moved = self._nodes_in(other)
        for verdict in self.history:
            beside = None if verdict.beside is None else moved[verdict.beside]
            kept = verdict._replace(node=moved[verdict.node], beside=beside)
            if not kept.is_set_aside:
                other._check_stated(kept)
                other._check(kept)
            other._keep(kept)
        other.running = [probe._replace(node=moved[probe.node]) for probe in self.running]
        other.notes = dict(self.notes)
        other.command = self.command
        return other

    def _recount(self) -> None:
        """Works out afresh all that follows from the history."""
        self.verdicts: list[Verdict] = []
        self.counts: dict[Reply, Counter[int]] = {reply: Counter() for reply in REPLIES}
        self.skipped: list[int] = []
        self.blocked = sorted(self.untestable)
        self.bracket = self._stated_bracket
        self.conflict: tuple[int, int] | None = None
        self.overturned: int | None = None
        self.paid: float = 0
        self.biller = self.new_biller()
        self._hints: Counter[int] = Counter()
        self._fails_caused = 0
        self.must_run_alone = False
        history = self.history
        self.history = []
        for verdict in history:
            self._keep(verdict)

    def _keep(self, verdict: Verdict) -> None:
        """Adds it to the history. Even one that is set aside was paid for, and may have been a fail."""
        self.history.append(verdict)
        self.paid = total([verdict.paid], self.paid)
        self.biller.follow(verdict)
        if verdict.reply == "fail":
            self._fails_caused += 1
        if not verdict.is_set_aside:
            self._count(verdict)
        elif verdict.is_shared and not verdict.is_hint:
            self.must_run_alone = True

    def _count(self, verdict: Verdict) -> None:
        node = verdict.node
        if verdict.reply == "skip" and not self.is_blocked(node):
            insort(self.skipped, node)
            insort(self.blocked, node)
        if verdict.reply != "skip" and not self.settings.noise:
            self._narrow(verdict)
        if verdict.is_hint:
            self._hints[node] += 1
        self.counts[verdict.reply][node] += 1
        if verdict.is_rerun and node in self.flaky_nodes:
            self.overturned = node
        self.verdicts.append(verdict)

    def _narrow(self, verdict: Verdict) -> None:
        is_late = self.direction.is_late(verdict.reply)
        other = self._opponent(verdict)
        if other is None:
            self.bracket = self.bracket.narrowed(verdict.node, is_late)
        elif self.conflict is None:
            self.conflict = (verdict.node, other) if is_late else (other, verdict.node)

    def _set_aside_refuted(self, latest: Verdict) -> None:
        """When one hint proves wrong, they all go. The same holds for verdicts from side by side."""
        # A node that was both skipped and tested shows one of those verdicts to be wrong too.
        skipped = [latest.node] if latest.node in self.counts["skip"] and self.runs(latest.node) else []
        if any(self._hints[node] for node in (*(self.conflict or ()), *self._disagreeing(), *skipped)):
            self._set_aside(lambda verdict: verdict.is_hint)
        doubted = {*self._disagreeing(), *skipped}
        if doubted and any(verdict.is_shared and verdict.node in doubted for verdict in self.verdicts):
            self._set_aside(lambda verdict: verdict.is_shared)

    def _disagreeing(self) -> Sequence[int]:
        """Nodes whose verdicts cannot all be right, whatever was stated."""
        if not self.conflict:
            return []
        late, early = self.conflict
        are_both_tested = late != early and self.runs(late) and self.runs(early)
        return self.flaky_nodes or (self.conflict if are_both_tested else [])

    def _set_aside(self, is_doubtful: Callable[[Verdict], bool]) -> None:
        for index, verdict in enumerate(self.history):
            if is_doubtful(verdict):
                self.history[index] = verdict._replace(is_set_aside=True)
        self._recount()

    def _bracket_of(self, early: Sequence[int], late: Sequence[int]) -> Bracket:
        """Raises ValueError if these stated ends contradict each other, or the problem's own."""
        so_far: Bracket = self.space.bracket((), ())
        for nodes, is_late in ((early, False), (late, True)):
            for node in nodes:
                other = so_far.opponent(node, is_late)
                if other is not None:
                    first, second = map(self.name, (other, node) if is_late else (node, other))
                    first_role, second_role = self.direction.by_side("good", "bad")
                    rule = f"{first_role}, {first}, must come before {second_role}, {second}"
                    raise ValueError(f"{rule}; {self.direction.order_in_words}")
                so_far = so_far.narrowed(node, is_late)
        bracket: Bracket = self.space.bracket(early, late)
        return self.space.for_noise(bracket) if self.settings.noise else bracket

    def _choose_reference(self) -> int:
        if self.stated_early:
            reference = max(self.stated_early)
        else:
            [reference] = self._testable_from(self.space.early_end, step=1) or [self.space.early_end]
        if reference in self.untestable:
            raise ValueError(
                f"every probe reads the reference, so {show(self.label(reference))} must be testable"
            )
        return reference

    def _testable_from(self, node: int | None, step: int) -> list[int]:
        """The first node from this one on that is not declared untestable, if there is one."""
        if node is None:
            return []
        while node in self.untestable:
            node += step
        return [node] if 0 <= node < self.space.size else []

    def _opponent(self, verdict: Verdict) -> int | None:
        if verdict.reply == "skip" or self.settings.noise:
            return None
        return self.bracket.opponent(verdict.node, self.direction.is_late(verdict.reply))

    def _check(self, verdict: Verdict) -> None:
        other = None if verdict.may_conflict else self._opponent(verdict)
        if other is None:
            return
        witness = "it" if other == verdict.node else self.name(other)
        if self.runs(other):
            deed = "failed" if verdict.reply == "pass" else "passed"
        else:
            deed = "was stated to be bad" if verdict.reply == "pass" else "was stated to be good"
        claim = f"candidate {self.name(verdict.node)} cannot {verdict.reply}"
        raise Contradiction(f"{claim}, because {witness} {deed}; {self.direction.order_in_words}")

    def _check_stated(self, verdict: Verdict) -> None:
        """An old verdict is a fact, so the blame goes to a new end."""
        other = None if verdict.may_conflict else self._opponent(verdict)
        if other is None or self.runs(other):
            return
        end, deed = ("bad", "passed") if verdict.reply == "pass" else ("good", "failed")
        raise ValueError(f"{end} cannot be {self.name(other)}, because {self.name(verdict.node)} {deed}")

    def _check_same_reference(self, other: "Evidence") -> None:
        was = self.label(self.reference)
        has_runs = self.counts["pass"] or self.counts["fail"]
        if not has_runs or was == other.label(other.reference):
            return
        if self.reference is None:
            raise ValueError("it holds verdicts, not the readings of a metric; use a new journal")
        raise ValueError(f"its readings were compared with {show(was)}; keep that end, or use a new journal")

    def _nodes_in(self, other: "Evidence") -> dict[int, int]:
        """For each node of an event here, the same candidate's node there."""
        before = self.settings.problem.candidates
        now = other.settings.problem.candidates
        nodes = [verdict.node for verdict in self.history] + [probe.node for probe in self.running]
        nodes += [verdict.beside for verdict in self.history if verdict.beside is not None]
        try:
            if type(before) is not type(now) or not same_items(before, now):
                other.space.check_holds(before)
            return {node: other.space.kept_node(self.label(node)) for node in nodes}
        except ValueError as error:
            raise ValueError(
                f"the candidates have changed: {error}; keep them all, in order, or use a new journal"
            ) from None


def _one_or_several(labels: tuple[Any, ...]) -> Any:
    if len(labels) > 1:
        return labels
    return labels[0] if labels else None
