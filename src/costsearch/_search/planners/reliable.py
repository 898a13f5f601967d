"""From the evidence to the next probes, when verdicts are facts."""

from collections.abc import Sequence
from dataclasses import replace

from costsearch._core.problem import model_of
from costsearch._search.direction import Reply
from costsearch._search.events import Readings, Rerun, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners.parallel import choose_together
from costsearch._search.planners.skips import Gaps, Terrain
from costsearch._search.planners.trees import Plan, make_plan
from costsearch._search.result import Finding, Forecast, PlanKind, Status
from costsearch._search.spaces.stage import EvenWeights, Stage, between, singly
from costsearch._solvers import OBJECTIVES, Greedy, Span

_SKIPS_BEFORE_STEERING = 2
# Probes that run together are chosen from a sample of the nodes.
_CHOICES_PER_PROBE = 8
_LEAST_CHOICES = 256


def survey(evidence: Evidence) -> Terrain:
    """All that the verdicts so far say about which nodes can be tested."""
    terrain = Terrain(evidence.space.size)
    for verdict in evidence.verdicts:
        terrain.observe(verdict.node, verdict.reply != "skip")
    return terrain


class ReliablePlanner:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._objective = OBJECTIVES[evidence.settings.objective]
        self._known_gaps: Gaps | None = None
        self._known_plan: Plan | None = None
        self._known_terrain: Terrain | None = None
        self._bracket = evidence.bracket
        self._blocked_count = len(evidence.blocked)

    @property
    def kind(self) -> PlanKind:
        evidence = self._evidence
        if not evidence.untried:
            skips_left = [node for node in evidence.skipped if evidence.bracket.is_live(node)]
            is_walled_in = len(skips_left) >= _SKIPS_BEFORE_STEERING and not evidence.conclusion
            return "grinding" if is_walled_in else "exact"
        if self._scout() is not None:
            return "staged"
        if not self._known_plan and self._is_steering(self._gaps().stage):
            return "grinding" if self._gaps().is_walled_in else "steering"
        return self._plan().kind

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        """Checks and scouts come first. Then one probe follows the plan, or several are spread out."""
        evidence = self._evidence
        due = evidence.checks
        if evidence.untried and (scout := self._scout()) is not None:
            due.append(scout)
        chosen = [node for node in due if node not in running][:count]
        if len(chosen) == count or not evidence.untried:
            return chosen
        busy = [node for node in running if evidence.bracket.is_live(node)]
        if count - len(chosen) == 1 and not busy and self._scout() is None:
            return [*chosen, self._next()]
        for stage in evidence.space.stages(evidence.bracket, evidence.blocked):
            gaps = self._new_gaps(stage)
            if gaps.has_room:
                chosen += self._several(gaps, [*busy, *chosen], count - len(chosen))
            if len(chosen) == count:
                break
        return chosen

    def matters(self, node: int) -> bool:
        evidence = self._evidence
        is_open = evidence.bracket.is_live(node) and not evidence.is_blocked(node)
        return (is_open and evidence.untried > 0) or node in evidence.checks

    def follow(self, verdict: Verdict) -> None:
        evidence = self._evidence
        if self._known_terrain:
            self._known_terrain.observe(verdict.node, verdict.reply != "skip")
        if verdict.reply == "skip":
            if self._known_gaps and len(evidence.blocked) > self._blocked_count:
                self._known_gaps.skip(verdict.node)
            self._known_plan = None
        elif evidence.bracket != self._bracket:
            self._known_gaps = None
            if not self._follow_plan(verdict):
                self._known_plan = None
        self._bracket = evidence.bracket
        self._blocked_count = len(evidence.blocked)

    def judge(self, readings: Readings, beside: int | None) -> Reply:
        raise TypeError("only a search with a metric takes readings")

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
        untried = self._evidence.untried
        if not untried or self.kind in ("staged", "steering", "grinding"):
            return Forecast(untried)
        if self._plan().has_been_followed:
            self._known_plan = None
        figures = self._plan().figures()
        return Forecast(untried, *figures) if figures else Forecast(untried)

    def odds(self, count: int) -> list[tuple[int, float]]:
        return []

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
        if evidence.untried or evidence.checks:
            return "searching"
        return self._final_status()

    def _final_status(self) -> Status:
        evidence = self._evidence
        conclusion = evidence.conclusion
        if conclusion is None:
            return "ambiguous"
        if conclusion == "found":
            return "found"
        reply = evidence.direction.early if conclusion == "all_early" else evidence.direction.late
        return "all_pass" if reply == "pass" else "all_fail"

    def _scout(self) -> int | None:
        return self._evidence.space.scout(self._evidence.bracket, self._evidence.blocked)

    def _follow_plan(self, verdict: Verdict) -> bool:
        """Returns whether the plan still holds."""
        plan = self._known_plan
        if plan is None or plan.node != verdict.node:
            return False
        return plan.follow(self._evidence.direction.is_late(verdict.reply))

    def _next(self) -> int:
        if self._known_plan or not self._is_steering(self._gaps().stage):
            return self._plan().node
        menu = self._gaps().menu(self._terrain(), busy=0)
        return menu.nodes[Greedy().split(model_of(menu.problem()), Span(0, menu.nodes.size)).guess]

    def _several(self, gaps: Gaps, running: Sequence[int], count: int) -> list[int]:
        stage = gaps.stage
        probes = len(running) + count
        if self._is_steering(stage):
            return choose_together(gaps.menu(self._terrain(), probes), running, count)
        choices = max(_LEAST_CHOICES, _CHOICES_PER_PROBE * probes)
        spread = replace(stage, weights=EvenWeights()) if stage.is_priced_lazily else stage
        places = spread.sample(range(stage.nodes.size), choices, gaps.closed)
        last = stage.nodes.size - 1
        if last not in gaps.closed[-1:] and last not in places[-1:]:  # it may be the way out of the stage
            places.append(last)
        return choose_together(stage.menu(singly(places)).scaled(), running, count)

    def _is_steering(self, stage: Stage) -> bool:
        first = stage.nodes[0]
        last = stage.nodes[stage.nodes.size - 1]
        return len(between(self._evidence.skipped, first, last + 1)) >= _SKIPS_BEFORE_STEERING

    def _gaps(self) -> Gaps:
        """Of the first stage that has a node left to probe."""
        if not (self._known_gaps and self._known_gaps.has_room):
            stages = self._evidence.space.stages(self._evidence.bracket, self._evidence.blocked)
            self._known_gaps = next(gaps for gaps in map(self._new_gaps, stages) if gaps.has_room)
        return self._known_gaps

    def _new_gaps(self, stage: Stage) -> Gaps:
        return Gaps(stage, self._evidence.blocked, self._evidence.skipped)

    def _plan(self) -> Plan:
        if self._known_plan is None:
            self._known_plan = make_plan(self._gaps().stage, self._gaps().closed, self._objective)
        return self._known_plan

    def _terrain(self) -> Terrain:
        if self._known_terrain is None:
            self._known_terrain = survey(self._evidence)
        return self._known_terrain
