"""When a search with a metric has its answer, and which."""

import math
from collections.abc import Iterable

from costsearch._search.direction import Reply
from costsearch._search.events import Readings
from costsearch._search.evidence import Evidence
from costsearch._search.planners.flaky.assessment import Assessment, Doubt
from costsearch._search.planners.flaky.belief import log_or_minus_infinity, normalised, shares_from_logs
from costsearch._search.planners.flaky.information import Outlook, Outlooks
from costsearch._search.planners.metric.ends import Comparison, compare_ends
from costsearch._search.planners.metric.levels import Level, level_of, spread_of
from costsearch._search.planners.metric.line import Line
from costsearch._search.result import Finding, Status
from costsearch._search.spaces.partition import Partition

# If this many pairs are the same to the last digit, the number is taken never to vary.
_PAIRS_TO_SEEM_EXACT = 5
# Where it varies, each bound of the answer is read this often, so that one spike cannot be the step.
_PAIRS_AT_EACH_BOUND = 3
# The late end is read until its standard error is this share of its level, if that takes few enough pairs.
_SHARE_OF_ERROR_AT_END = 1 / 6
_MOST_PAIRS_AT_END = 100
# A level is apart from another if it is this many standard errors away, and this share of the whole change.
_ERRORS_APART = 3
_SHARE_APART = 0.15
_ALWAYS_WORTH_A_SEARCH = math.log(1.1)  # however much larger the step that was found is
# The level beside the answer is that of the nearest nodes: enough to have it to this share of the change.
_SHARE_OF_PRECISION = 0.08
_PAIRS_TO_OUTVOTE_SPIKES = 7
# A gradual change has ever smaller steps. The search does not follow them below this share of the whole.
_LEAST_SHARE_OF_STEP = 0.5
_MOST_PAIRS = 2000  # a change that so many cannot place is too small, or too gradual


class MetricAssessment(Assessment):
    def __init__(self, evidence: Evidence, partition: Partition, confidence: float) -> None:
        self._partition = partition
        self._log_ratios: dict[int, list[float]] = {}
        for verdict in evidence.verdicts:
            if verdict.readings:
                self._log_ratios.setdefault(verdict.node, []).append(verdict.readings.log_ratio)
        self._spread = spread_of(list(self._log_ratios.values()))
        self._late_end = partition.ends().late
        self._early_ends = set(evidence.bracket.vouchers) - {self._late_end}
        self._comparison = self._compare_ends(evidence, confidence)

        self._line: Line | None = None
        beliefs = normalised(partition.weights)
        if self._comparison == "differ" and beliefs:
            whole = self._level_of_end().value
            rough_beliefs = self._beliefs_under(Line(whole / 2, whole, self._spread))
            self._line = self._line_across(rough_beliefs.index(max(rough_beliefs)))
            beliefs = self._beliefs_under(self._line)
        super().__init__(evidence, partition, confidence, beliefs)

    def judge(self, readings: Readings) -> Reply:
        return "fail" if self._line and self._line.is_late(readings.log_ratio) else "pass"

    def doubt(self) -> Doubt:
        return Doubt(self.beliefs, no_change=0)

    def may_probe(self, node: int) -> bool:
        return node != self._evidence.reference and not self._partition.is_other_end(node)

    def outlooks(self, part: int) -> tuple[Outlook, Outlook]:
        error_rate = self._known_line.error_rate
        return _outlook(error_rate), _outlook(1 - error_rate)

    def outlook_if_no_change(self) -> Outlook:
        return _outlook(self._known_line.error_rate)

    def finding(self) -> Finding:
        evidence = self._evidence
        if self._comparison == "undecided" or (self._comparison == "differ" and self._line is None):
            return Finding(self.status, suspects=evidence.space.suspects(evidence.bracket))
        ends_ratio = math.exp(self._level_of_end().value)
        if self._comparison == "alike":
            return Finding(self.status, early=self._late_end, ends_ratio=ends_ratio)
        if self._false_end is not None:
            return Finding(self.status, conflict=(self._false_end, self._false_end), ends_ratio=ends_ratio)

        [leader] = self.leaders(1)
        finding = self._finding_of_change(leader)
        before = self._level_beside(leader.node, self._nodes_on_side(leader.part, is_late=False))
        after = self._level_beside(leader.node, self._nodes_on_side(leader.part, is_late=True))
        return finding._replace(
            stated=[node for node in finding.stated if node != evidence.reference],
            ratio=math.exp(after.value - before.value),
            ends_ratio=ends_ratio,
            unexplained=self._unexplained(finding, before, after) if self.status == "found" else (),
        )

    @property
    def _known_line(self) -> Line:
        assert self._line is not None
        return self._line

    def _compare_ends(self, evidence: Evidence, confidence: float) -> Comparison:
        pairs = [verdict.readings for verdict in evidence.verdicts if verdict.node == self._late_end]
        log_ratios = [pair.log_ratio for pair in pairs if pair]
        if len(pairs) >= _PAIRS_TO_SEEM_EXACT and len(set(pairs)) == 1 and log_ratios:
            return "differ" if log_ratios[0] else "alike"
        comparison = compare_ends(log_ratios, confidence)
        if comparison == "differ" and self._has_faded(log_ratios):
            return "alike"
        return comparison

    def _has_faded(self, log_ratios: list[float]) -> bool:
        """Whether the ends differed only on a lucky run, or are coarse readings that mostly tie."""
        level = level_of(log_ratios)
        if level.pairs >= _MOST_PAIRS_AT_END:
            return abs(level.value) <= _ERRORS_APART * level.error(self._spread)
        return not level.value

    def _decide(self) -> Status:
        if self._late_end is None or self._late_end == self._evidence.reference:
            return "ambiguous"
        if self._comparison == "undecided":
            self.checks[self._late_end] = _PAIRS_TO_SEEM_EXACT  # enough to keep a few workers busy
            return "searching"
        if self._comparison == "alike":
            return "all_pass"
        if self._line is None or len(self._evidence.verdicts) >= _MOST_PAIRS:
            return "ambiguous"
        return self._decide_where(self._late_end)

    def _decide_where(self, late_end: int) -> Status:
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
        level = self._level_of_end()
        is_rough = level.error(self._spread) > _SHARE_OF_ERROR_AT_END * abs(level.value)
        return is_rough and level.pairs < _MOST_PAIRS_AT_END

    def _check_bounds(self, part: int) -> None:
        super()._check_bounds(part)
        if self._spread:
            [(late, _)] = self._partition.leaders(part, 1)
            early = self._partition.before(part, late)
            bounds = [node for node in (early, late) if node is not None and self.may_probe(node)]
            self._require(bounds, _PAIRS_AT_EACH_BOUND)

    def _other_ends(self, part: int) -> list[int]:
        ends = self._partition.other_ends(part)
        [(late, _)] = self._partition.leaders(part, 1)
        early_end = self._partition.ends().early
        if early_end is not None and early_end == self._partition.before(part, late):
            ends = [*ends, early_end]
        return [end for end in ends if end != self._evidence.reference]

    def _has_looked(self, node: int, is_late: bool) -> bool:
        if node == self._evidence.reference:
            return True
        return is_late in map(self._known_line.is_late, self._log_ratios.get(node, ()))

    def _chance_end_is_late(self, end: int, part: int) -> float:
        said = sum(map(self._known_line.says, self._log_ratios.get(end, ())))
        _, chance_late = shares_from_logs([0, said])
        return chance_late

    def _beliefs_under(self, line: Line) -> list[float]:
        said = {node: sum(map(line.says, log_ratios)) for node, log_ratios in self._log_ratios.items()}
        logs = []
        for weight, total in zip(self._partition.weights, self._partition.late_totals(said), strict=True):
            logs.append(log_or_minus_infinity(weight) + total)
        return shares_from_logs(logs)

    def _line_across(self, part: int) -> Line:
        """Halfway between the levels on the two sides, if the change is in `part`."""
        whole = self._level_of_end().value
        early = self._level_of(self._nodes_on_side(part, is_late=False))
        late = self._level_of(self._nodes_on_side(part, is_late=True))
        early_value = early.value if self._is_apart(early, Level(0, 0)) else 0
        share = max(_LEAST_SHARE_OF_STEP, (late.value - early_value) / whole)
        return Line((early_value + late.value) / 2, share * whole, self._spread)

    def _nodes_on_side(self, part: int, is_late: bool) -> list[int]:
        """Of those that have been read. A stated early end is left out, since it may prove to be late."""
        nodes = [node for node in self._log_ratios if node not in self._early_ends]
        return [node for node in nodes if self._partition.late_shares(node, [part]) == (is_late,)]

    def _level_of_end(self) -> Level:
        assert self._late_end is not None
        return self._level_of([self._late_end])

    def _level_of(self, nodes: Iterable[int]) -> Level:
        """With no readings it is that of the reference."""
        log_ratios = [log_ratio for node in nodes for log_ratio in self._log_ratios[node]]
        return level_of(log_ratios) if log_ratios else Level(0, 0)

    def _level_beside(self, answer: int, nodes: list[int]) -> Level:
        enough = _SHARE_OF_PRECISION * abs(self._level_of_end().value)
        nearest_first = sorted(nodes, key=lambda node: abs(node - answer))
        log_ratios = [log_ratio for node in nearest_first for log_ratio in self._log_ratios[node]]
        wanted = 1
        if self._spread:
            wanted = max(_PAIRS_TO_OUTVOTE_SPIKES, math.ceil((self._spread / enough) ** 2))
        return level_of(log_ratios[:wanted]) if log_ratios else Level(0, 0)

    def _is_apart(self, first: Level, second: Level, always_enough: float = math.inf) -> bool:
        """A level with no readings behind it is the reference's, and exact."""
        error = math.hypot(*(level.error(self._spread) for level in (first, second) if level.pairs))
        worth_noting = min(always_enough, _SHARE_APART * abs(self._level_of_end().value))
        least = max(_ERRORS_APART * error, worth_noting)
        return abs(first.value - second.value) > least

    def _unexplained(self, finding: Finding, before: Level, after: Level) -> list[tuple[int, int]]:
        reference = self._evidence.reference
        ranges = []
        if (
            self._is_apart(before, Level(0, 0), _ALWAYS_WORTH_A_SEARCH)
            and reference is not None
            and finding.early is not None
        ):
            ranges.append((reference, finding.early))
        has_more_after = self._is_apart(after, self._level_of_end(), _ALWAYS_WORTH_A_SEARCH)
        if has_more_after and finding.late is not None and self._late_end:
            ranges.append((finding.late, self._late_end))
        return [(early, late) for early, late in ranges if early != late]


def _outlook(fail_rate: float) -> Outlook:
    return Outlooks([fail_rate]).given([1])
