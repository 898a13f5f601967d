"""From the evidence to the next probe, under a cap on fails. One probe runs at a time."""

from collections.abc import Sequence
from dataclasses import replace

from costsearch._core.errors import Argument, TooLargeError, worded
from costsearch._core.model import Constant, Model
from costsearch._search.planners.reliable import ReliablePlanner
from costsearch._search.planners.trees import Plan, figures_of
from costsearch._search.result import Forecast, PlanKind
from costsearch._search.spaces.stage import Menu
from costsearch._solvers import Shallowest


class CappedPlanner(ReliablePlanner):
    """A solver caps the lower side of a tree. So where the early side fails, the plan is mirrored."""

    _heeds_prices = True  # as the present plan does, unless they are too many. It keeps the cap in any case.

    def choose(self, count: int, running: Sequence[int]) -> list[int]:
        if running or not count:
            return []
        if self._untried:
            return [self._plan().node]
        # Any check might fail. The end that should pass goes first, since it should spend nothing.
        return sorted(self._evidence.nodes_to_check, reverse=self._is_mirrored)[:1]

    def refuse_if_too_large(self) -> None:
        """No quick rule stands in for the exact plan under a cap, as the greedy one does with none."""
        if self.kind == "staged" and not self._heeds_prices:
            cause = "there are too many prices to plan for with "
            way_out = "; use fewer candidates, one price for all, or a lower cap"
            raise worded(TooLargeError, cause, Argument("max_fails"), way_out)

    def _forecast_of(self, plan: Plan) -> Forecast:
        """Binary search would break the cap, so it has no figures."""
        return Forecast(self._untried, figures_of(plan.model, plan.chooser) if self._heeds_prices else None)

    def _new_plan(self) -> Plan:
        """The exact one if that is quick. Otherwise it does without the weights, and then the prices too."""
        gaps = self._gaps()
        menu = gaps.stage.menu(gaps.open_places)
        even = Constant(1, menu.nodes.size + 1)
        unweighted = replace(menu, weights=even)
        choices: list[tuple[PlanKind, Menu]] = [("exact", unweighted)]
        if self._objective.is_weighted:
            choices = [("exact", menu), ("staged", unweighted)]

        self._heeds_prices = True
        for kind, choice in choices:
            model = self._model(choice)
            if chooser := self._objective.solve_quickly(model):
                return Plan(kind, menu.nodes, model, chooser, is_mirrored=self._is_mirrored)
        self._heeds_prices = False
        unit = Constant(1, menu.nodes.size)
        model = self._model(Menu(menu.nodes, unit, unit, even))
        return Plan("staged", menu.nodes, model, Shallowest(), is_mirrored=self._is_mirrored)

    @property
    def _is_mirrored(self) -> bool:
        return not self._evidence.direction.late_fails

    def _model(self, menu: Menu) -> Model:
        if self._is_mirrored:
            menu = Menu(menu.nodes, menu.late[::-1], menu.early[::-1], menu.weights[::-1])
        return menu.model().replace(max_fails=self._evidence.fails_left)
