"""When a search with a flaky test has its answer, and which."""

from costsearch._search.planners.flaky.assessment import SURE_OF_CONTRADICTION, Assessment
from costsearch._search.planners.flaky.belief import Belief, log_likelihood_of_change, shares_from_logs
from costsearch._search.planners.flaky.guards import LOOKED_FOR, STARK, rules_out, shows_change
from costsearch._search.planners.flaky.information import Outlook
from costsearch._search.planners.flaky.rates import Tally
from costsearch._search.result import Finding, Status

# Before "no change" is believed. It lets a change the wrong way round show itself.
_RUNS_AT_EACH_END = 8
# With no end, a probe stays within four doublings of a place where a stark change may be. Plain doubling has
# then had five passes from there on, which is just enough to rule out that half of the runs fail.
_DOUBLINGS_PAST_DOUBT = 4
_RISK_OF_OVERSHOOT = 0.05
# The belief is right on average over the rates. Where good code fails too, it is a little too sure.
_SHARE_OF_RISK_IF_CLEAN_FAILS = 0.6
# A search that a rerun made flaky gives up once its runs, times its belief in no change, come to this. So the
# longer it has gone on, the less doubt it bears. A real fault seldom gets halfway.
_FUTILE_RUNS_TO_GIVE_UP = 20
_RUNS_TO_GIVE_UP = 750  # whatever it believes


class FlakyAssessment(Assessment):
    def _weigh(self) -> None:
        evidence = self._evidence
        partition = self._partition
        fails = evidence.counts["fail"].copy()
        runs = fails + evidence.counts["pass"]
        for node in runs.keys() & partition.weighed_apart:
            del fails[node], runs[node]
        self._total = Tally(fails.total(), runs.total())
        # For each part, the verdicts that fall on each side if the change is there.
        self._late = list(map(Tally, partition.late_totals(fails), partition.late_totals(runs)))
        early = [self._total.minus(late) for late in self._late]
        self._clean, self._faulty = evidence.direction.by_reply(early, self._late)

        self._belief = Belief(partition.weights, self._faulty, self._total)
        self.beliefs = self._belief.parts
        self.doubts = self._belief.parts
        self.doubt_of_no_change = self._belief.no_change
        self._ceiling = evidence.space.size

    def may_probe(self, node: int) -> bool:
        return node <= self._ceiling and super().may_probe(node)

    def outlooks(self, part: int | None) -> tuple[Outlook, Outlook]:
        return self._evidence.direction.by_side(*self._belief.outlooks(part))

    def finding(self) -> Finding:
        evidence = self._evidence
        tested = [*evidence.counts["pass"], *evidence.counts["fail"]]
        if self.status == "contradicted":
            node = evidence.overturned if self._false_end is None else self._false_end
            conflict = (min(tested), max(tested)) if node is None else (node, node)
            return Finding("contradicted", conflict=conflict)

        rate = self._total.rate
        no_change = Finding(self.status, confidence=self._belief.no_change, rates=(rate, rate))
        if self.status in ("all_pass", "all_fail"):
            if self._all_look_late():
                return no_change._replace(late=min(tested))
            return no_change._replace(early=max(tested))

        leaders = self.leaders(1)
        if not leaders:
            return no_change._replace(suspects=evidence.space.suspects(evidence.bracket))
        rates = evidence.direction.by_side(*self._belief.mean_rates(leaders[0].part))
        return self._finding_of_change(leaders[0])._replace(rates=rates)

    def _decide(self) -> Status:
        invisible = {*self._one_sided(is_late=True), *self._one_sided(is_late=False)}
        invisible = {part for part in invisible if not self._partition.can_split(part)}
        if self._belief.no_change + sum(self.beliefs[part] for part in invisible) >= self._confidence:
            status = self._confirm_no_change(invisible)
        elif (part := self._sure_part()) is not None:
            status = self._confirm_change(part)
        else:
            evidence = self._evidence
            self._require(evidence.space.first_probes, 1)
            if (scout := evidence.space.scout(evidence.bracket, evidence.blocked)) is not None:
                self._require([scout], 1)
            status = "searching"
        if self._should_give_up(status):
            return "contradicted"
        if status == "searching":
            self._hold_back()
        return status

    def _should_give_up(self, status: Status) -> bool:
        """Ruling out a rare fault takes thousands of runs. Nobody asked for that if a rerun began it."""
        if self._evidence.overturned is None:
            return False
        if status != "searching":
            return status in ("all_pass", "all_fail")
        runs = self._total.runs
        return runs * self._belief.no_change >= _FUTILE_RUNS_TO_GIVE_UP or runs >= _RUNS_TO_GIVE_UP

    def _belief_needed(self, part: int) -> float:
        if self._clean[part].fails:
            return 1 - _SHARE_OF_RISK_IF_CLEAN_FAILS * (1 - self._confidence)
        return self._confidence

    def _confirm_change(self, part: int) -> Status:
        if shows_change(self._belief.log_likelihood_of_change, self._total, 1 - self._confidence):
            return self._status_of_change(part)
        self.doubt_of_no_change = 1  # as much as all the parts together
        return "searching"

    def _confirm_no_change(self, invisible: set[int]) -> Status:
        risk = 1 - self._confidence
        standing = []
        for part, faulty in enumerate(self._faulty):
            if part not in invisible and not rules_out(LOOKED_FOR, faulty, self._total, risk):
                standing.append(part)
        if standing:
            self._insist_on(standing)
            return "searching"

        self._require(self._partition.ends, _RUNS_AT_EACH_END)
        if self.checks:
            return "searching"
        reversal = Belief(self._partition.weights, faulty=self._clean, total=self._total)
        if shows_change(reversal.log_likelihood_of_change, self._total, 1 - SURE_OF_CONTRADICTION):
            return "contradicted"
        self._hidden = self._one_sided(is_late=self._all_look_late())
        if self._hidden or not self._total.runs:
            return "ambiguous"
        return "all_fail" if self._total.fails else "all_pass"

    def _hold_back(self) -> None:
        """Where sizes have no end, keeps a few lucky verdicts from leading far past the change."""
        doubling_limit = self._evidence.ceiling
        if doubling_limit >= self._evidence.space.size:
            return
        part = self._first_stark_change()
        if part is None:
            return
        ceiling = self._partition.ceiling_past(part, _DOUBLINGS_PAST_DOUBT)
        if ceiling is not None and ceiling < doubling_limit:
            self._ceiling = ceiling
            self._insist_on([part])

    def _first_stark_change(self) -> int | None:
        """The first part past which half of the runs, or more, may well look late."""
        late_fails = self._evidence.direction.late_fails
        total = self._total if late_fails else self._total.reversed()
        for part, tally in enumerate(self._late):
            late = tally if late_fails else tally.reversed()
            if not rules_out(STARK, late, total, _RISK_OF_OVERSHOOT, self._belief.log_likelihood_of_change):
                return part
        return None

    def _insist_on(self, parts: list[int]) -> None:
        """Gives these parts as much weight in the next choice as all the hypotheses had together."""
        weights = list(self.doubts)
        for part in parts:
            weights[part] += 1 / len(parts)
        self.doubts = weights

    def _one_sided(self, is_late: bool) -> list[int]:
        """The parts that put every testable node on this side, and so look just like no change."""
        furthest = self._partition.early_end if is_late else self._partition.late_end
        late_runs = self._total.runs if is_late else 0
        late_share = 1 if is_late else 0
        parts = [part for part, late in enumerate(self._late) if late.runs == late_runs]
        if furthest is None:
            return parts
        shares = self._partition.late_shares(furthest, parts)
        return [part for part, share in zip(parts, shares, strict=True) if share == late_share]

    def _all_look_late(self) -> bool:
        """With no change, a test that fails at all is said to fail everywhere."""
        return self._evidence.direction.is_late("fail" if self._total.fails else "pass")

    def _has_looked(self, node: int, is_late: bool) -> bool:
        direction = self._evidence.direction
        reply = direction.late if is_late else direction.early
        return self._evidence.counts[reply][node] > 0

    def _chance_end_is_late(self, end: int, part: int) -> float:
        evidence = self._evidence
        own = Tally(evidence.counts["fail"][end], evidence.runs(end))
        total = self._total.plus(own)
        logs = []
        for late in (self._late[part], self._late[part].plus(own)):
            clean, faulty = evidence.direction.by_reply(total.minus(late), late)
            logs.append(log_likelihood_of_change(clean, faulty))
        _, chance_late = shares_from_logs(logs)
        return chance_late
