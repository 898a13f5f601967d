"""From the evidence to the next probe, under a cap on fails. One probe runs at a time."""

from collections.abc import Sequence

from costsearch._core.model import Constant
from costsearch._core.problem import Bisection, bisection_of, model_of
from costsearch._search.events import Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.planners.reliable import ReliablePlanner
from costsearch._search.planners.trees import figures_of
from costsearch._search.result import Forecast, PlanKind, Status
from costsearch._search.spaces.stage import Ladder, Menu, open_runs
from costsearch._solvers import Chooser, Shallowest, Span
from costsearch._strategy.strategy import Strategy


class _CappedPlan:
    """A tree whose lower side is the fail. Where the early side is, it has the nodes in reverse."""

    def __init__(self, nodes: Ladder, is_mirrored: bool, problem: Bisection[int], chooser: Chooser) -> None:
        self.kind: PlanKind = "staged"
        self.heeds_prices = False
        self.strategy = Strategy(problem, chooser)
        self._nodes = nodes
        self._is_mirrored = is_mirrored
        self._model = model_of(problem)
        self._chooser = chooser
        self._split = chooser.split(self._model, Span(0, nodes.size))
        self.has_been_followed = False

    @property
    def node(self) -> int:
        place = self._split.guess
        return self._nodes[self._nodes.size - 1 - place if self._is_mirrored else place]

    def follow(self, has_failed: bool) -> bool:
        """Takes the verdict on `node`. Returns whether any of the tree is left."""
        span = self._split.lower if has_failed else self._split.higher
        self.has_been_followed = True
        if span.size:
            self._split = self._chooser.split(self._model, span)
        return span.size > 0


class CappedPlanner(ReliablePlanner):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._capped_plan: _CappedPlan | None = None

    @property
    def kind(self) -> PlanKind:
        return self._tree().kind if self._can_search else "exact"

    @property
    def heeds_prices(self) -> bool:
        """False if there are too many candidates for that. The cap is kept in any case."""
        return self._tree().heeds_prices if self._can_search else True

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        if running or not count:
            return []
        return [self._tree().node] if self._can_search else self._checks()[:1]

    def matters(self, node: int) -> bool:
        return self._fails_left > 0 and super().matters(node)

    def follow(self, verdict: Verdict) -> None:
        super().follow(verdict)
        plan = self._capped_plan
        is_as_planned = plan and plan.node == verdict.node and verdict.reply != "skip"
        if not (plan and is_as_planned and plan.follow(verdict.reply == "fail")):
            self._capped_plan = None

    def forecast(self) -> Forecast:
        if not self._can_search:
            return Forecast(0)
        if self._tree().has_been_followed:
            self._capped_plan = None
        plan = self._tree()
        return Forecast(self._evidence.untried, figures_of(plan.strategy) if plan.heeds_prices else None)

    @property
    def _fails_left(self) -> int:
        return self._evidence.fails_left or 0

    @property
    def _can_search(self) -> bool:
        return self._fails_left > 0 and self._evidence.untried > 0

    def _status(self) -> Status:
        return "searching" if self._can_search or self._checks() else self._final_status()

    def _checks(self) -> list[int]:
        """Any of them might fail. The end that should pass goes first, since it should spend nothing."""
        if not self._fails_left:
            return []
        return sorted(self._evidence.checks, reverse=not self._evidence.direction.late_fails)

    def _tree(self) -> _CappedPlan:
        if self._capped_plan is None:
            self._capped_plan = self._new_tree()
        return self._capped_plan

    def _new_tree(self) -> _CappedPlan:
        """The exact one if that is quick. Otherwise it does without the weights, and then the prices too."""
        gaps = self._gaps()
        places = open_runs(range(gaps.stage.nodes.size), gaps.closed)
        nodes = gaps.stage.nodes.at(places)
        even = Constant(1, nodes.size + 1)
        if self._objective.is_weighted and (plan := self._optimal(gaps.stage.menu(places))):
            plan.kind = "exact"
            return plan
        if plan := self._optimal(Menu(nodes, *gaps.stage.price(nodes), even)):
            plan.kind = "staged" if self._objective.is_weighted else "exact"
            return plan
        unit = Constant(1, nodes.size)
        return _CappedPlan(
            nodes, self._is_mirrored, self._problem(Menu(nodes, unit, unit, even)), Shallowest()
        )

    def _optimal(self, menu: Menu) -> _CappedPlan | None:
        problem = self._problem(menu)
        chooser = self._objective.solve_quickly(model_of(problem))
        if chooser is None:
            return None
        plan = _CappedPlan(menu.nodes, self._is_mirrored, problem, chooser)
        plan.heeds_prices = True
        return plan

    @property
    def _is_mirrored(self) -> bool:
        return not self._evidence.direction.late_fails

    def _problem(self, menu: Menu) -> Bisection[int]:
        if self._is_mirrored:
            menu = Menu(menu.nodes, menu.late[::-1], menu.early[::-1], menu.weights[::-1])
        problem = menu.problem()
        return bisection_of(problem.candidates, model_of(problem).replace(max_fails=self._fails_left))
