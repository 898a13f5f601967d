"""A decision tree for a stage: the optimal one if that is quick, and never one that binary search beats."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from costsearch import _kernels
from costsearch._core.model import Constant, Model
from costsearch._core.problem import bisection_of
from costsearch._search.result import Figures, PlanKind
from costsearch._search.spaces.stage import EvenWeights, Ladder, Menu, Stage, singly
from costsearch._solvers import OBJECTIVES, Chooser, Greedy, Listed, Midpoint, Objective, Span
from costsearch._solvers.topdown import TopDown
from costsearch._strategy.strategy import Strategy

# Walking a whole tree of this many candidates takes a second or two.
_MOST_WALKED = {"compiled": 2 * 10**6, "python": 30_000}
_MOST_WALKED_TOP_DOWN = {"compiled": 30_000, "python": 0}
# A lazily priced stage is planned whole up to this size. Past it, or if it is uneven, it is cut into parts.
_MOST_PRICED = 4096
_PARTS_IF_LONG = 512
_PARTS_IF_UNEVEN = 33
# A greedy tree is followed until its range has shrunk to this share, and then made afresh.
_SHARE_BEFORE_REPLANNING = 0.75
# A lopsided tree takes longer to walk: once more for each time that one side is this many times the other.
_IMBALANCE_PER_WALK = 8
_MOST_WALKS = 64


@dataclass
class Plan:
    """A tree over some nodes. `span` is their places that are left, as it is followed."""

    kind: PlanKind
    nodes: Ladder
    model: Model
    chooser: Chooser
    least_share: float = 0  # of the nodes: the tree is followed while this much is left
    is_mirrored: bool = False  # the model has the nodes in reverse

    def __post_init__(self) -> None:
        self.span = Span(0, self.model.n)
        self._split = self.chooser.split(self.model, self.span)

    @property
    def node(self) -> int:
        place = self._split.guess
        return self.nodes[self.model.n - 1 - place if self.is_mirrored else place]

    def follow(self, is_late: bool) -> bool:
        """Takes the verdict on `node`. Returns whether the rest of the tree is still worth following."""
        span = self._split.higher if is_late == self.is_mirrored else self._split.lower
        if not span.size or span.size < self.least_share * self.model.n:
            return False
        weights = self.model.weights
        has_last_outcome = span.hi == self.model.n and self.model.none_weight
        if not (isinstance(weights, Constant) or has_last_outcome or any(weights[span.lo : span.hi + 1])):
            return False  # where nothing has weight, every tree is "optimal", however wasteful
        self.span = span
        self._split = self.chooser.split(self.model, span)
        return True

    @property
    def is_quick_to_walk(self) -> bool:
        most = _MOST_WALKED_TOP_DOWN if isinstance(self.chooser, TopDown) else _MOST_WALKED
        return self.model.n <= most[_kernels.backend()]


def make_plan(stage: Stage, places: Sequence[range], objective: Objective) -> Plan:
    """For these runs of the stage's places."""
    if stage.is_uneven:
        return _uneven_plan(stage, places)
    if not objective.is_weighted:
        stage = replace(stage, weights=EvenWeights())
    if stage.is_priced_lazily and stage.nodes.size > _MOST_PRICED:
        plan = _long_plan(stage, places, objective)
    else:
        plan = _best_plan(stage.menu(places), objective)
    # Where prices are the same everywhere, a whole ladder does as well as any other probes could.
    is_flat = isinstance(plan.model.passing, Constant) and isinstance(plan.model.failing, Constant)
    if not (stage.is_whole or (is_flat and plan.nodes.size == stage.nodes.size)):
        plan.kind = "staged"
    return plan


def figures_of(model: Model, chooser: Chooser) -> Figures:
    strategy = Strategy(bisection_of(range(model.n), model), chooser)
    figures: dict[str, Any] = {}
    for each in fields(Figures):
        figures[each.name] = None
        with suppress(ValueError):  # a total that overflows a float is no reason to refuse the search
            figures[each.name] = getattr(strategy, each.name)
    return Figures(**figures)


def _uneven_plan(stage: Stage, places: Sequence[range]) -> Plan:
    """It is for the mean, and for one probe, since the next stage may be quite another."""
    if stage.is_priced_lazily:
        last = places[-1][-1]  # which may be the way out of the stage
        places = singly(sorted({*_cuts(places, _PARTS_IF_UNEVEN), last}))
    menu = stage.menu(places).scaled()  # the mean is a float, and the prices may overflow one
    plan = _best_plan(menu, OBJECTIVES["expected"])
    plan.kind = "staged"
    plan.least_share = 1
    return plan


def _long_plan(stage: Stage, places: Sequence[range], objective: Objective) -> Plan:
    """For a stage that is too long to price."""
    if places == [range(stage.nodes.size)] and _is_formula(stage):
        model = stage.menu(places).model()
        if chooser := objective.solve_quickly(model):
            return Plan("exact", stage.nodes, model, chooser)
        del model  # with the buffers that the attempt left in it
    nodes = Ladder.of(stage.nodes[place] for place in _cuts(places, _PARTS_IF_LONG))
    # The parts differ only by rounding, and equal ones may need no table.
    plan = _best_plan(Menu(nodes, *stage.price(nodes), Constant(1, nodes.size + 1)), objective)
    plan.kind = "staged"
    return plan


def _cuts(places: Sequence[range], parts: int) -> list[int]:
    """Those of the places that cut them into this many equal parts."""
    ladder = Ladder(places)
    if ladder.size < parts:
        return list(ladder)
    return [ladder[(ladder.size + 1) * part // parts - 1] for part in range(1, parts)]


def _is_formula(stage: Stage) -> bool:
    """Whether its one price follows a rule, which a solver may take at any length."""
    early, late = stage.price(stage.nodes.at([range(1)]))
    is_ramp = isinstance(early, range) and len(stage.nodes.runs) == 1
    return early == late and (is_ramp or isinstance(early, Constant))


def _best_plan(menu: Menu, objective: Objective) -> Plan:
    """The optimal tree; or else the greedy one, if it measures better than binary search.

    Later plans only improve on a subtree, so that holds for the whole search.
    """
    model = menu.model()
    if chooser := objective.solve_quickly(model):
        return Plan("exact", menu.nodes, model, chooser)
    with suppress(ValueError):  # the prices overflow a float
        plan = _greedy_plan(menu.nodes, model)
        if plan and _cost(model, plan.chooser, objective) < _cost(model, Midpoint(), objective):
            return plan
    return Plan("binary", menu.nodes, model, Midpoint(), least_share=1)


def _greedy_plan(nodes: Ladder, model: Model) -> Plan | None:
    """If its tree is too long to walk, only the first guess is greedy. None if that is binary search."""
    whole = Span(0, model.n)
    guess, lower, higher = Greedy().split(model, whole)
    imbalance = model.n / (1 + min(lower.size, higher.size))
    walks = min(max(1, imbalance / _IMBALANCE_PER_WALK), _MOST_WALKS)
    if model.n * walks <= _MOST_WALKED[_kernels.backend()]:
        return Plan("greedy", nodes, model, Listed(Greedy().guesses(model, whole)), _SHARE_BEFORE_REPLANNING)
    if guess == Midpoint().split(model, whole).guess:
        return None
    guesses = array("i", [guess])
    for side in (lower, higher):
        if side.size:
            guesses.extend(Midpoint().guesses(model, side))
    return Plan("greedy", nodes, model, Listed(guesses), least_share=1)


def _cost(model: Model, chooser: Chooser, objective: Objective) -> float:
    cost: float = getattr(Strategy(bisection_of(range(model.n), model), chooser), objective.figure)
    return cost
