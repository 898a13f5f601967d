"""From the evidence to the next probes, when verdicts are facts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from costsearch._search.events import Rerun, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners.base import Planner
from costsearch._search.planners.parallel import choose_together
from costsearch._search.planners.skips import SKIPS_BEFORE_STEERING, Gaps, Terrain
from costsearch._search.planners.trees import Plan, figures_of, make_plan
from costsearch._search.result import Finding, Forecast, PlanKind, Status
from costsearch._search.spaces.stage import EvenWeights, singly
from costsearch._solvers import OBJECTIVES, Greedy, Listed, Midpoint

# Probes that run together are chosen from a sample of the nodes.
_CHOICES_PER_PROBE = 8
_LEAST_CHOICES = 256


class ReliablePlanner(Planner):
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._objective = OBJECTIVES[evidence.settings.objective]
        self._terrain = Terrain(evidence)
        self._known_gaps: Gaps | None = None
        self._known_plan: Plan | None = None

    @property
    def kind(self) -> PlanKind:
        evidence = self._evidence
        if self._untried:
            return self._plan().kind if self._scout() is None else "staged"
        if evidence.conclusion or evidence.fails_left is not None:
            return "exact"
        skips_left = sum(map(evidence.bracket.is_live, evidence.skipped))
        return "grinding" if skips_left >= SKIPS_BEFORE_STEERING else "exact"

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        """Checks and scouts come first. Then one probe follows the plan, or several are spread out."""
        evidence = self._evidence
        due = evidence.nodes_to_check
        if evidence.untried and (scout := self._scout()) is not None:
            due.append(scout)
        chosen = [node for node in due if node not in running][:count]
        if len(chosen) == count or not evidence.untried:
            return chosen
        busy = [node for node in running if evidence.bracket.is_live(node)]
        if count - len(chosen) == 1 and not busy and self._scout() is None:
            return [*chosen, self._plan().node]
        for gaps in self._open_stages():
            chosen += self._several(gaps, [*busy, *chosen], count - len(chosen))
            if len(chosen) == count:
                break
        return chosen

    def matters(self, node: int) -> bool:
        evidence = self._evidence
        is_open = evidence.bracket.is_live(node) and not evidence.is_blocked(node)
        return (is_open and self._untried > 0) or node in evidence.nodes_to_check

    def follow(self, verdict: Verdict) -> None:
        if verdict.reply == "skip":
            self._known_plan = None
            if self._known_gaps:
                self._known_gaps.skip(verdict.node)
            return
        self._known_gaps = None
        plan = self._known_plan
        is_late = self._evidence.direction.is_late(verdict.reply)
        if not (plan and plan.node == verdict.node and plan.follow(is_late)):
            self._known_plan = None

    def finding(self) -> Finding:
        evidence = self._evidence
        if evidence.conflict:  # no bound can be trusted
            return Finding("contradicted", conflict=evidence.conflict)
        bracket = evidence.bracket
        suspects = evidence.space.suspects(bracket)
        return Finding(self._status(), bracket.early, bracket.late, evidence.untested_bounds, suspects)

    def reruns(self) -> list[Rerun]:
        evidence = self._evidence
        done = {
            verdict.node
            for verdict in evidence.verdicts
            if verdict.is_rerun and verdict.reply != "skip" and not verdict.is_hint
        }
        return [Rerun(node) for node in dict.fromkeys(self._nodes_to_rerun()) if node not in done]

    def forecast(self) -> Forecast:
        if not self._untried or self._scout() is not None:
            return Forecast(self._untried)
        if self._plan().span.size < self._plan().nodes.size:  # the figures are of what is left
            self._known_plan = None
        return self._forecast_of(self._plan())

    def _forecast_of(self, plan: Plan) -> Forecast:
        """By the stage's own weights, whether or not the objective heeds them."""
        if plan.kind not in ("exact", "greedy", "binary") or not plan.is_quick_to_walk:
            return Forecast(self._untried)
        tree = Listed(plan.chooser.guesses(plan.model, plan.span))
        model = self._gaps().stage.menu(self._gaps().open_places).model()
        return Forecast(self._untried, figures_of(model, tree), figures_of(model, Midpoint()))

    @property
    def _untried(self) -> int:
        return 0 if self._evidence.fails_left == 0 else self._evidence.untried

    def _nodes_to_rerun(self) -> Sequence[int]:
        """The nodes on whose verdicts the finding rests, where one run of each is too little."""
        evidence = self._evidence
        if evidence.conflict:
            return [node for node in evidence.conflict if evidence.runs(node)]
        bracket = evidence.bracket
        status = self._status()
        if status == "searching":
            return []
        if status != "found":
            shared = {verdict.node for verdict in evidence.verdicts if verdict.is_shared}
            return [*evidence.shared_skips, *(node for node in bracket.vouchers if node in shared)]
        # A commit's parent is better tested itself than implied by a later commit.
        return bracket.vouchers if any(map(evidence.is_blocked, bracket.neighbours)) else bracket.neighbours

    def _status(self) -> Status:
        evidence = self._evidence
        if self._untried or evidence.nodes_to_check:
            return "searching"
        conclusion = evidence.conclusion
        if conclusion is None:
            return "ambiguous"
        if conclusion == "found":
            return "found"
        reply = evidence.direction.early if conclusion == "all_early" else evidence.direction.late
        return "all_pass" if reply == "pass" else "all_fail"

    def _scout(self) -> int | None:
        return self._evidence.space.scout(self._evidence.bracket, self._evidence.blocked)

    def _plan(self) -> Plan:
        if self._known_plan is None:
            self._known_plan = self._new_plan()
        return self._known_plan

    def _new_plan(self) -> Plan:
        gaps = self._gaps()
        if not gaps.needs_steering:
            return make_plan(gaps.stage, gaps.open_places, self._objective)
        menu = gaps.menu(self._terrain, busy=0)
        kind: PlanKind = "grinding" if gaps.is_walled_in else "steering"
        return Plan(kind, menu.nodes, menu.model(), Greedy(), least_share=1)

    def _several(self, gaps: Gaps, running: Sequence[int], count: int) -> list[int]:
        stage = gaps.stage
        probes = len(running) + count
        if gaps.needs_steering:
            return choose_together(gaps.menu(self._terrain, probes), running, count)
        choices = max(_LEAST_CHOICES, _CHOICES_PER_PROBE * probes)
        spread = replace(stage, weights=EvenWeights()) if stage.is_priced_lazily else stage
        places = spread.sample(range(stage.nodes.size), choices, gaps.closed)
        last = stage.nodes.size - 1
        if last not in gaps.closed[-1:] and last not in places[-1:]:  # it may be the way out of the stage
            places.append(last)
        return choose_together(stage.menu(singly(places)).scaled(), running, count)

    def _gaps(self) -> Gaps:
        if not (self._known_gaps and self._known_gaps.has_room):
            self._known_gaps = next(self._open_stages())
        return self._known_gaps

    def _open_stages(self) -> Iterator[Gaps]:
        """The gaps of each stage that has a node left to probe."""
        evidence = self._evidence
        for stage in evidence.space.stages(evidence.bracket, evidence.blocked):
            gaps = Gaps(stage, evidence)
            if gaps.has_room:
                yield gaps
