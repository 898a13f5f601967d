"""What the belief of a flaky search amounts to: whether it has an answer, and which."""

import heapq
from operator import add

from costsearch._search.direction import Reply
from costsearch._search.evidence import Evidence
from costsearch._search.planners.flaky.belief import Belief, Tally
from costsearch._search.result import Finding, Status
from costsearch._search.spaces.partition import Cells

# A test that fits no hypothesis may never settle one. The least change that is looked for takes far fewer.
MOST_VERDICTS = 20_000
_RUNS_AT_EACH_END = 8  # before "no change" is believed
_SURE_OF_REVERSAL = 0.99


class Reading:
    """`checks` has the runs that each end still needs before the belief is taken at its word."""

    def __init__(self, evidence: Evidence, cells: Cells, confidence: float) -> None:
        self._evidence, self._cells, self._confidence = evidence, cells, confidence
        fails, passes = evidence.counts["fail"], evidence.counts["pass"]
        self._total = Tally(fails.total(), fails.total() + passes.total())
        late_fails = cells.late_totals(fails)
        self._late = list(map(Tally, late_fails, map(add, late_fails, cells.late_totals(passes))))
        self.belief = Belief(cells.weights, self._side(is_late=evidence.direction.late_fails), self._total)
        self.checks: dict[int, int] = {}
        self._hidden: list[int] = []  # the cells that skips keep from being told apart
        self._false_end: int | None = None  # one that was stated to be early, and behaves as a late one
        self.status = self._decide()

    def leaders(self, count: int) -> list[tuple[float, int, int]]:
        """The likeliest answers, as (belief, node, cell)."""
        answers = (
            (belief * share, node, cell)
            for cell, belief in enumerate(self.belief.cells)
            if belief
            for node, share in self._cells.leaders(cell, count)
        )
        return heapq.nlargest(count, answers, key=lambda answer: answer[0])

    def finding(self) -> Finding:
        evidence, cells, belief = self._evidence, self._cells, self.belief
        tested = [*+evidence.counts["pass"], *+evidence.counts["fail"]]
        if self.status == "contradicted":
            nodes = tested if self._false_end is None else [self._false_end]
            return Finding("contradicted", conflict=(min(nodes), max(nodes)))
        leaders = self.leaders(1)
        if self.status in ("all_pass", "all_fail") or not leaders:
            rate = self._total.fails / (self._total.runs or 1)
            found = Finding(self.status, confidence=belief.no_change, rates=(rate, rate))
            if self.status not in ("all_pass", "all_fail"):
                return found._replace(suspects=evidence.space.suspects(evidence.bracket))
            if (self.status == "all_pass") == evidence.direction.late_fails:
                return found._replace(early=max(tested))
            return found._replace(late=min(tested))
        [(confidence, late, cell)] = leaders
        beliefs = (
            [float(each in self._hidden) for each in range(len(belief.cells))]
            if self._hidden
            else belief.cells
        )
        suspects = cells.suspects(beliefs, self._confidence * sum(beliefs))
        early, rates = cells.before(cell, late), belief.rates(cell)
        stated = [node for node in evidence.untested_bounds if node in (early, late)]
        rates = rates if evidence.direction.late_fails else (rates[1], rates[0])
        return Finding(self.status, early, late, stated, suspects, confidence=confidence, rates=rates)

    def _side(self, is_late: bool) -> list[Tally]:
        fails, runs = self._total
        return self._late if is_late else [Tally(fails - late.fails, runs - late.runs) for late in self._late]

    def _decide(self) -> Status:
        evidence, cells, belief = self._evidence, self._cells, self.belief
        early_ends, late_ends = cells.ends()
        unseen = [cell for cell in {*self._unseen(True), *self._unseen(False)} if not cells.can_split(cell)]
        best = max(range(len(belief.cells)), key=belief.cells.__getitem__, default=None)
        status: Status = "searching"
        if belief.no_change + sum(belief.cells[cell] for cell in unseen) >= self._confidence:
            self._require(early_ends + late_ends, _RUNS_AT_EACH_END)
            status = "searching" if self.checks else self._no_change()
        elif best is not None and belief.cells[best] >= self._confidence and not cells.can_split(best):
            status = self._change(best)
        else:
            self._require([node for node in evidence.space.first_probes if not evidence.is_blocked(node)], 1)
        return "ambiguous" if status == "searching" and len(evidence.verdicts) >= MOST_VERDICTS else status

    def _unseen(self, is_late: bool) -> list[int]:
        """The cells that put every testable node on this side, and so look just like no change."""
        ends = self._cells.ends()[0 if is_late else 1]
        cells = [
            cell for cell, late in enumerate(self._late) if late.runs == (self._total.runs if is_late else 0)
        ]
        return [
            cell for cell in cells if all(self._cells.late_shares(end, [cell]) == (is_late,) for end in ends)
        ]

    def _change(self, cell: int) -> Status:
        if not self._cells.is_settled(cell):
            self._hidden = [cell]
            return "ambiguous"
        # Weights alone can make a cell likely, so each bound must also have shown its own side's verdict.
        evidence = self._evidence
        [(late, _)] = self._cells.leaders(cell, 1)
        exempt = self._cells.other_ends(cell)  # `_checked` sees to those
        for node, is_late in ((self._cells.before(cell, late), False), (late, True)):
            reply: Reply = "fail" if is_late == evidence.direction.late_fails else "pass"
            if node is None or node in exempt or evidence.is_blocked(node):
                continue
            if not evidence.counts[reply][node]:
                self.checks[node] = 1
        if self.checks:
            return "searching"
        return self._checked(cell) if evidence.checks_ends else "found"

    def _checked(self, cell: int) -> Status:
        """A branch may fail for a reason older than its fork, which no cell stands for."""
        evidence = self._evidence
        faulty = self._side(is_late=evidence.direction.late_fails)[cell]
        sign = 1 if evidence.direction.late_fails else -1
        for end in self._cells.other_ends(cell):
            runs = evidence.runs(end)
            if_late = Tally(faulty.fails + sign * evidence.counts["fail"][end], faulty.runs + sign * runs)
            early, late = Belief([1, 1], [faulty, if_late], self._total).cells
            if late >= _SURE_OF_REVERSAL * (early + late):
                self._false_end = end
                return "contradicted"
            if not runs or early < self._confidence * (early + late):
                self.checks[end] = 1
        return "searching" if self.checks else "found"

    def _no_change(self) -> Status:
        evidence, total = self._evidence, self._total
        reversal = Belief(self._cells.weights, self._side(is_late=not evidence.direction.late_fails), total)
        if 1 - reversal.no_change >= _SURE_OF_REVERSAL:
            return "contradicted"
        self._hidden = self._unseen(is_late=bool(total.fails) == evidence.direction.late_fails)
        return "ambiguous" if self._hidden or not total.runs else "all_fail" if total.fails else "all_pass"

    def _require(self, nodes: list[int], runs: int) -> None:
        self.checks = {node: runs - done for node in nodes if (done := self._evidence.runs(node)) < runs}
