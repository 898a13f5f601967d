"""From the evidence to the next probes, when verdicts are facts."""

from collections.abc import Sequence
from dataclasses import replace

from costsearch._choosers import Greedy, Span
from costsearch._methods import OBJECTIVES
from costsearch._problem import model_of
from costsearch._search.evidence import Evidence, Verdict
from costsearch._search.planners.parallel import choose_together
from costsearch._search.planners.skips import Gaps, Terrain
from costsearch._search.planners.trees import Plan, make_plan
from costsearch._search.result import Finding, Forecast, PlanKind, Status
from costsearch._search.spaces.stage import EvenWeights, Stage, between, singly

_SKIPS_BEFORE_STEERING = 2
_CHOICES_PER_PROBE, _LEAST_CHOICES = 8, 256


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
        self._bracket, self._blocked_count = evidence.bracket, len(evidence.blocked)

    @property
    def kind(self) -> PlanKind:
        evidence = self._evidence
        if evidence.untried and not self._known_plan and self._is_steering(self._gaps().stage):
            return "grinding" if self._gaps().is_walled_in else "steering"
        if evidence.untried:
            return self._plan().kind
        left = [node for node in evidence.skipped if evidence.bracket.is_live(node)]
        return "grinding" if len(left) >= _SKIPS_BEFORE_STEERING and not evidence.conclusion else "exact"

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        evidence = self._evidence
        chosen = [node for node in evidence.checks if node not in running][:count]
        if len(chosen) == count or not evidence.untried:
            return chosen
        busy = [node for node in running if evidence.bracket.is_live(node)]
        if count - len(chosen) == 1 and not busy:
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
        evidence, plan = self._evidence, self._known_plan
        if self._known_terrain:
            self._known_terrain.observe(verdict.node, verdict.reply != "skip")
        if verdict.reply == "skip":
            if self._known_gaps and len(evidence.blocked) > self._blocked_count:
                self._known_gaps.skip(verdict.node)
            self._known_plan = None
        elif evidence.bracket != self._bracket:
            is_followed = plan and plan.node == verdict.node and plan.follow(evidence.is_late(verdict.reply))
            self._known_gaps, self._known_plan = None, plan if is_followed else None
        self._bracket, self._blocked_count = evidence.bracket, len(evidence.blocked)

    def finding(self) -> Finding:
        evidence, bracket = self._evidence, self._evidence.bracket
        if evidence.conflict:  # no bound can be trusted
            return Finding("contradicted", conflict=evidence.conflict)
        status: Status
        if evidence.untried or evidence.checks:
            status = "searching"
        elif (conclusion := evidence.conclusion) is None:
            status = "ambiguous"
        elif conclusion == "found":
            status = "found"
        else:
            status = (
                "all_pass" if (conclusion == "all_early") == evidence.direction.late_fails else "all_fail"
            )
        return Finding(
            status, bracket.early, bracket.late, evidence.untested_bounds, evidence.space.suspects(bracket)
        )

    def forecast(self) -> Forecast:
        untried = self._evidence.untried
        if not untried or self.kind in ("steering", "grinding"):
            return Forecast(untried)
        if self._plan().has_been_followed:
            self._known_plan = None
        return Forecast(untried, *self._plan().figures() or ())

    def odds(self, count: int) -> list[tuple[int, float]]:
        return []

    def _next(self) -> int:
        if self._known_plan or not self._is_steering(self._gaps().stage):
            return self._plan().node
        menu = self._gaps().menu(self._terrain(), busy=0)
        return menu.nodes[Greedy().split(model_of(menu.problem()), Span(0, menu.nodes.size)).guess]

    def _several(self, gaps: Gaps, running: Sequence[int], count: int) -> list[int]:
        stage, probes = gaps.stage, len(running) + count
        if self._is_steering(stage):
            return choose_together(gaps.menu(self._terrain(), probes), running, count)
        choices = max(_LEAST_CHOICES, _CHOICES_PER_PROBE * probes)
        spread = replace(stage, weights=EvenWeights()) if stage.is_priced_lazily else stage
        places = spread.sample(range(stage.nodes.size), choices, gaps.closed)
        if stage.nodes.size - 1 not in (
            *gaps.closed[-1:],
            *places[-1:],
        ):  # it may be the way out of the stage
            places.append(stage.nodes.size - 1)
        return choose_together(stage.menu(singly(places)).scaled(), running, count)

    def _is_steering(self, stage: Stage) -> bool:
        first, last = stage.nodes[0], stage.nodes[stage.nodes.size - 1]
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
