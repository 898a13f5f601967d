"""When a search with a metric has its answer, and which."""

import math
from collections.abc import Iterable
from functools import lru_cache

from costsearch._search.direction import Reply
from costsearch._search.events import Readings, Rerun
from costsearch._search.planners.flaky.assessment import Assessment
from costsearch._search.planners.flaky.belief import log_or_minus_infinity, normalised, shares_from_logs
from costsearch._search.planners.flaky.information import Outlook, Outlooks
from costsearch._search.planners.metric.ends import Comparison, compare_ends
from costsearch._search.planners.metric.last_test import bets_so_far
from costsearch._search.planners.metric.levels import (
    ERRORS_APART,
    PAIRS_TO_OUTVOTE_SPIKES,
    REFERENCE_LEVEL,
    Level,
    Levels,
    level_of,
)
from costsearch._search.planners.metric.line import Line, line_of_best_step, line_through_widest_gap
from costsearch._search.result import Finding, Status

# If this many pairs are the same to the last digit, the number is taken never to vary.
_PAIRS_TO_SEEM_EXACT = 5
# Where it varies, each bound of the answer is read this often, so that one spike cannot be the step.
_PAIRS_AT_EACH_BOUND = 3
# The late end is read until its standard error is this share of its level, if that takes few enough pairs.
_SHARE_OF_ERROR_AT_END = 1 / 6
_MOST_PAIRS_AT_END = 100
_ALWAYS_WORTH_A_SEARCH = math.log(1.1)  # however much larger the step that was found is
# Where a bound does not read like its end, the nodes this far out from it are read as often.
_DISTANCES_AROUND = (1, 2, 4, 8)
_SAID_BY_LOST_BET = 10  # in nats
# After this many lost bets, it looks for a step at other levels. After that many, the change is gradual.
_LOSSES_TO_LOOK_ELSEWHERE = 2
_MOST_LOSSES = 4
_SHARE_LEFT_OUT = 0.1  # of a gradual change, at either end of its range
_MOST_PAIRS = 2000  # a change that so many cannot place is too small


class MetricAssessment(Assessment):
    def _weigh(self) -> None:
        self._late_end = self._partition.late_end
        self._levels = Levels(self._evidence.verdicts, self._late_end)
        # A stated early end is left out of the steps that are fitted, since it may prove to be late.
        early_ends = set(self._evidence.bracket.vouchers) - {self._late_end}
        self._nodes_read = [node for node in self._levels.log_ratios if node not in early_ends]
        self._comparison = self._compare_ends()

        self._has_line = self._comparison == "differ" and bool(self._partition.weights)
        self.beliefs = normalised(self._partition.weights)
        if self._has_line:
            self._bets = bets_so_far(self._levels, self._confidence)
            self._losses = sum(bet.losses for bet in self._bets.values())
            self._line = self._place_line()
            self.beliefs = self._beliefs_under(self._line)
        self.doubts = self.beliefs

    def judge(self, readings: Readings, beside: int | None) -> Reply:
        log_ratio = readings.log_ratio + self._levels.of([beside]).value
        return "fail" if self._has_line and self._line.is_late(log_ratio) else "pass"

    def reruns(self) -> list[Rerun]:
        if self.status != "found":
            return []
        [(_, late, part)] = self.leaders(1)
        pairs = [Rerun(late, early) for early in self._partition.predecessors(part, late)]
        return [pair for pair in pairs if pair not in self._bets or not self._bets[pair].is_won]

    def may_probe(self, node: int) -> bool:
        return node != self._evidence.reference and super().may_probe(node)

    def outlooks(self, part: int | None) -> tuple[Outlook, Outlook]:
        return _outlooks(self._line.error_rate)

    def finding(self) -> Finding:
        evidence = self._evidence
        if self._comparison != "alike" and not self._has_line:
            return Finding(self.status, suspects=evidence.space.suspects(evidence.bracket))
        ends_ratio = math.exp(self._levels.end.value)
        if self._comparison == "alike":
            return Finding(self.status, early=self._late_end, ends_ratio=ends_ratio)
        if self._false_end is not None:
            return Finding(self.status, conflict=(self._false_end, self._false_end), ends_ratio=ends_ratio)
        if self._losses >= _MOST_LOSSES:
            return self._finding_of_range()._replace(ends_ratio=ends_ratio)

        [leader] = self.leaders(1)
        finding = self._finding_of_change(leader)
        before = self._levels.near(leader.node, self._nodes_on_side(leader.part, is_late=False))
        after = self._levels.near(leader.node, self._nodes_on_side(leader.part, is_late=True))
        last_test = self._levels.steps.get(Rerun(leader.node, finding.early))
        return finding._replace(
            stated=[node for node in finding.stated if node != evidence.reference],
            ratio=math.exp(level_of(tuple(last_test)).value if last_test else after.value - before.value),
            ends_ratio=ends_ratio,
            unexplained=self._unexplained(finding, before, after) if self.status == "found" else (),
        )

    def _place_line(self) -> Line:
        if self._losses >= _LOSSES_TO_LOOK_ELSEWHERE:
            lost = [self._levels.of(pair) for pair, bet in self._bets.items() if bet.losses]
            return line_through_widest_gap(self._levels, lost)
        return line_of_best_step(self._levels, self._nodes_read, self._partition)

    def _compare_ends(self) -> Comparison:
        verdicts = [verdict for verdict in self._evidence.verdicts if verdict.beside is None]
        pairs = [verdict.readings for verdict in verdicts if verdict.node == self._late_end]
        log_ratios = tuple(pair.log_ratio for pair in pairs if pair)
        if len(pairs) >= _PAIRS_TO_SEEM_EXACT and len(set(pairs)) == 1 and log_ratios:
            return "differ" if log_ratios[0] else "alike"
        comparison = compare_ends(log_ratios, self._confidence)
        if comparison == "differ" and self._has_faded():
            return "alike"
        return comparison

    def _has_faded(self) -> bool:
        """Whether the ends differed only on a lucky run, or are coarse readings that mostly tie."""
        end = self._levels.end
        if end.pairs >= _MOST_PAIRS_AT_END:
            return abs(end.value) <= ERRORS_APART * end.error(self._levels.spread)
        return not end.value

    def _decide(self) -> Status:
        if self._late_end is None or self._late_end == self._evidence.reference:
            return "ambiguous"
        if self._comparison == "undecided":
            self.checks[self._late_end] = _PAIRS_TO_SEEM_EXACT  # enough to keep a few workers busy
            return "searching"
        if self._comparison == "alike":
            return "all_pass"
        if not self._has_line or len(self._evidence.verdicts) >= _MOST_PAIRS:
            return "ambiguous"
        return self._decide_where(self._late_end)

    def _decide_where(self, late_end: int) -> Status:
        if self._losses >= _MOST_LOSSES:
            self._require_pairs([*self._range_of_change(), late_end], PAIRS_TO_OUTVOTE_SPIKES)
            return "searching" if self.checks else "ambiguous"
        if self._is_end_too_rough():
            self.checks[late_end] = 1
            return "searching"
        part = self._sure_part()
        if part is None:
            self._require(self._evidence.space.first_probes, 1)
            return "searching"
        return self._status_of_change(part)

    def _is_end_too_rough(self) -> bool:
        """The ends stop being compared on a lucky run, so the step between them is at first too large."""
        end = self._levels.end
        is_rough = end.error(self._levels.spread) > _SHARE_OF_ERROR_AT_END * abs(end.value)
        return is_rough and end.pairs < _MOST_PAIRS_AT_END

    def _check_bounds(self, part: int) -> None:
        super()._check_bounds(part)
        [(late, _)] = self._partition.leaders(part, 1)
        self._require_pairs([late], _PAIRS_AT_EACH_BOUND)
        for early in self._partition.predecessors(part, late):
            before = self._around(early, REFERENCE_LEVEL, stride=early - late)
            after = self._around(late, self._levels.end, stride=late - early)
            self._require_pairs([early, *before, *after], _PAIRS_AT_EACH_BOUND)

    def _around(self, bound: int, end: Level, stride: int) -> list[int]:
        """A bound that does not read like its end may be just an odd build. These nodes would show that."""
        if not self._levels.are_apart(self._levels.of([bound]), end):
            return []
        nodes = [bound + distance * stride for distance in _DISTANCES_AROUND]
        return list(filter(self._evidence.bracket.is_live, nodes))

    def _require_pairs(self, nodes: Iterable[int], pairs: int) -> None:
        """With the reference, so those of a last test do not count."""
        for node in filter(self.may_probe, nodes):
            missing = pairs - self._levels.of([node]).pairs
            if missing > 0 and self._levels.spread:
                self.checks[node] = missing

    def _other_ends(self, part: int) -> list[int]:
        ends = self._partition.other_ends(part)
        [(late, _)] = self._partition.leaders(part, 1)
        early_end = self._partition.early_end
        if early_end is not None and early_end == self._partition.before(part, late):
            ends = [*ends, early_end]
        return [end for end in ends if end != self._evidence.reference]

    def _has_looked(self, node: int, is_late: bool) -> bool:
        if node == self._evidence.reference:
            return True
        return is_late in map(self._line.is_late, self._levels.log_ratios.get(node, ()))

    def _chance_end_is_late(self, end: int, part: int) -> float:
        said = sum(map(self._line.says, self._levels.log_ratios.get(end, ())))
        _, chance_late = shares_from_logs([0, said])
        return chance_late

    def _beliefs_under(self, line: Line) -> list[float]:
        said = {node: sum(map(line.says, log_ratios)) for node, log_ratios in self._levels.log_ratios.items()}
        for pair, bet in self._bets.items():
            # This counts against just those parts that make its node late and the one beside it early.
            for node, sign in zip(pair, (-1, 1), strict=True):
                if node in said:
                    said[node] += sign * _SAID_BY_LOST_BET * bet.losses
        logs = []
        for weight, total in zip(self._partition.weights, self._partition.late_totals(said), strict=True):
            logs.append(log_or_minus_infinity(weight) + total)
        return shares_from_logs(logs)

    def _nodes_on_side(self, part: int, is_late: bool) -> list[int]:
        return [node for node in self._nodes_read if self._partition.late_shares(node, [part]) == (is_late,)]

    def _unexplained(self, finding: Finding, before: Level, after: Level) -> list[tuple[int, int]]:
        ranges = []
        if self._levels.are_apart(before, REFERENCE_LEVEL, _ALWAYS_WORTH_A_SEARCH):
            ranges.append((self._evidence.reference, finding.early))
        if self._levels.are_apart(after, self._levels.end, _ALWAYS_WORTH_A_SEARCH):
            ranges.append((finding.late, self._late_end))
        return [(early, late) for early, late in ranges if early is not None and late not in (None, early)]

    def _range_of_change(self) -> tuple[int, int]:
        """The first node that reads like the late end, after the last that reads like the reference."""
        levels = self._levels
        shares = {node: levels.of([node]).value / levels.end.value for node in levels.log_ratios}
        late = min(node for node, share in shares.items() if share >= 1 - _SHARE_LEFT_OUT)
        bracket = self._evidence.bracket.narrowed(late, is_late=True)
        low = [node for node, share in shares.items() if share <= _SHARE_LEFT_OUT and bracket.is_live(node)]
        assert self._evidence.reference is not None
        return max(low, default=self._evidence.reference), late

    def _finding_of_range(self) -> Finding:
        early, late = self._range_of_change()
        bracket = self._evidence.bracket.narrowed(late, is_late=True).narrowed(early, is_late=False)
        ratio = math.exp(self._levels.of([late]).value - self._levels.of([early]).value)
        suspects = self._evidence.space.suspects(bracket)
        is_gradual = self.status == "ambiguous"
        return Finding(self.status, early, late, suspects=suspects, ratio=ratio, is_gradual=is_gradual)


@lru_cache(1)  # they are the same for every part
def _outlooks(error_rate: float) -> tuple[Outlook, Outlook]:
    return Outlooks([error_rate]).given([1]), Outlooks([1 - error_rate]).given([1])
