"""From the evidence to the next probes."""

from costsearch._search.evidence import Evidence
from costsearch._search.planners.base import Planner
from costsearch._search.planners.flaky.planner import FlakyPlanner
from costsearch._search.planners.flaky.stopping import FlakyAssessment
from costsearch._search.planners.metric.stopping import MetricAssessment
from costsearch._search.planners.reliable import ReliablePlanner


def planner_for(evidence: Evidence) -> Planner:
    settings = evidence.settings
    if settings.flaky:
        return FlakyPlanner(evidence, FlakyAssessment, settings.flaky.confidence)
    if settings.metric:
        return FlakyPlanner(evidence, MetricAssessment, settings.metric.confidence)
    return ReliablePlanner(evidence)
