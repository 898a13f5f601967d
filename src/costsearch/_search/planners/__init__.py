"""From the evidence to the next probes."""

from costsearch._search.evidence import Evidence
from costsearch._search.planners.base import Planner
from costsearch._search.planners.capped import CappedPlanner
from costsearch._search.planners.flaky.planner import FlakyPlanner
from costsearch._search.planners.flaky.stopping import FlakyAssessment
from costsearch._search.planners.metric.stopping import MetricAssessment
from costsearch._search.planners.reliable import ReliablePlanner


def planner_for(evidence: Evidence) -> Planner:
    if evidence.settings.flaky:
        return FlakyPlanner(evidence, FlakyAssessment)
    if evidence.settings.metric:
        return FlakyPlanner(evidence, MetricAssessment)
    if evidence.fails_left is not None:
        return CappedPlanner(evidence)
    return ReliablePlanner(evidence)
