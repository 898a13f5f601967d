"""A decision tree for a stage: the optimal one if that is quick, and never one that binary search beats."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from costsearch import _kernels
from costsearch._core.errors import TooLargeError
from costsearch._core.model import Constant, Model
from costsearch._core.problem import Bisection, model_of
from costsearch._search.result import Figures, PlanKind
from costsearch._search.spaces.stage import EvenWeights, Menu, Stage, open_runs, singly
from costsearch._solvers import OBJECTIVES, Chooser, Greedy, Listed, Midpoint, Objective, Span
from costsearch._solvers.topdown import TopDown
from costsearch._strategy.strategy import Strategy

# Walking a whole tree of this many candidates takes a second or two.
_MOST_WALKED = {"compiled": 2 * 10**6, "python": 30_000}
_MOST_WALKED_TOP_DOWN = {"compiled": 30_000, "python": 0}
# A lazily priced stage is planned whole up to the first size. Past it, the plan is for that many outcomes.
_MOST_PRICED = 4096
_COARSE_OUTCOMES = 512
_OPEN_END_CHOICES = 32
# A greedy tree is followed until its range has shrunk to this share, and then made afresh.
_SHARE_BEFORE_REPLANNING = 0.75
# A lopsided tree takes longer to walk: once more for each time that one side is this many times the other.
_IMBALANCE_PER_WALK = 8
_MOST_WALKS = 64


@dataclass
class Plan:
    """`span` is the places of the menu that are left, as the tree is followed."""

    kind: PlanKind
    stage: Stage
    places: Sequence[range]
    menu: Menu
    problem: Bisection[int]
    chooser: Chooser
    least_share: float  # of the menu: the tree is followed while this much is left

    def __post_init__(self) -> None:
        self.span = Span(0, self.menu.nodes.size)
        self._split = self.chooser.split(model_of(self.problem), self.span)

    @property
    def node(self) -> int:
        return self.menu.nodes[self._split.guess]

    @property
    def has_been_followed(self) -> bool:
        return self.span.size < self.menu.nodes.size

    def follow(self, is_late: bool) -> bool:
        """Takes the verdict on `node`. Returns whether the rest of the tree is still worth following."""
        span = self._split.lower if is_late else self._split.higher
        if self.stage.is_uneven or span.lo == span.hi:
            return False
        if span.size < self.least_share * self.menu.nodes.size:
            return False
        weights = self.menu.weights
        if not (isinstance(weights, Constant) or any(weights[span.lo : span.hi + 1])):
            return False  # where nothing has weight, every tree is "optimal", however wasteful
        self.span = span
        self._split = self.chooser.split(model_of(self.problem), span)
        return True

    def figures(self) -> tuple[Figures, Figures] | None:
        """Those of this fresh plan, and of binary search, by the stage's own weights."""
        if self.kind == "staged" or self.menu.nodes.size > _MOST_WALKED[_kernels.backend()]:
            return None
        if (
            isinstance(self.chooser, TopDown)
            and self.menu.nodes.size > _MOST_WALKED_TOP_DOWN[_kernels.backend()]
        ):
            return None
        guesses = self.chooser.guesses(model_of(self.problem), self.span)
        problem = self.stage.menu(self.places).problem()
        return figures_of(Strategy(problem, Listed(guesses))), figures_of(Strategy(problem, Midpoint()))


def make_plan(stage: Stage, closed: Sequence[int], objective: Objective) -> Plan:
    """For the places of `stage` that are not in the sorted `closed`."""
    if stage.is_uneven:
        objective = OBJECTIVES["expected"]
    places = open_runs(range(stage.nodes.size), closed)
    is_coarse = stage.is_priced_lazily and (stage.is_uneven or stage.nodes.size > _MOST_PRICED)
    if is_coarse and not (closed or stage.is_uneven) and _is_formula(stage):
        with suppress(TooLargeError):
            if plan := _optimal_plan(stage, places, stage.menu(places), objective, is_coarse=False):
                return plan
    if is_coarse:
        places = _coarse_places(stage, closed, last=places[-1][-1])

    menu = _menu_for(stage, places, objective)
    if is_coarse and not (closed or stage.is_uneven):
        # The parts differ only by rounding, and equal ones may need no table.
        menu = replace(menu, weights=Constant(1, menu.nodes.size + 1))
    if plan := _optimal_plan(stage, places, menu, objective, is_coarse):
        return plan
    problem = menu.problem()
    chooser, least_share = _no_worse_than_binary(problem, objective)
    kind: PlanKind = "binary" if isinstance(chooser, Midpoint) else "greedy"
    if is_coarse or not stage.is_whole:
        kind = "staged"
    return Plan(kind, stage, places, menu, problem, chooser, least_share)


def figures_of(strategy: Strategy[int]) -> Figures:
    figures: dict[str, Any] = {}
    for each in fields(Figures):
        figures[each.name] = None
        with suppress(ValueError):  # a total that overflows a float is no reason to refuse the search
            figures[each.name] = getattr(strategy, each.name)
    return Figures(**figures)


def _coarse_places(stage: Stage, closed: Sequence[int], last: int) -> list[range]:
    """A sample, to plan on."""
    evened = replace(stage, weights=EvenWeights())
    whole = range(stage.nodes.size)
    if stage.is_uneven:  # with the last place, which may be the way out of the stage
        return singly(sorted({*evened.sample(whole, _OPEN_END_CHOICES, closed), last}))
    if closed:
        return singly(evened.sample(whole, _COARSE_OUTCOMES - 1, closed))
    parts = range(1, _COARSE_OUTCOMES)
    return singly((stage.nodes.size + 1) * part // _COARSE_OUTCOMES - 1 for part in parts)


def _menu_for(stage: Stage, places: Sequence[range], objective: Objective) -> Menu:
    if not objective.is_weighted:
        stage = replace(stage, weights=EvenWeights())
    menu = stage.menu(places)
    return menu.scaled() if stage.is_uneven else menu  # the mean is a float, and the prices may overflow one


def _optimal_plan(
    stage: Stage, places: Sequence[range], menu: Menu, objective: Objective, is_coarse: bool
) -> Plan | None:
    """None if it would take more than a few seconds."""
    problem = menu.problem()
    chooser = objective.solve_quickly(model_of(problem))
    if chooser is None:
        return None
    # Where prices are the same everywhere, a whole ladder does as well as any other probes could.
    is_flat = isinstance(menu.early, Constant) and isinstance(menu.late, Constant)
    loses_nothing = stage.is_whole or (is_flat and menu.nodes.size == stage.nodes.size)
    kind: PlanKind = "exact" if loses_nothing and not (is_coarse or stage.is_uneven) else "staged"
    return Plan(kind, stage, places, menu, problem, chooser, least_share=0)


def _is_formula(stage: Stage) -> bool:
    """Whether its one price follows a rule, which a solver may take at any length."""
    early, late = stage.price(stage.nodes.at([range(1)]))
    is_ramp = isinstance(early, range) and len(stage.nodes.runs) == 1
    return early == late and (is_ramp or isinstance(early, Constant))


def _no_worse_than_binary(problem: Bisection[int], objective: Objective) -> tuple[Chooser, float]:
    """The greedy tree if it measures better, and its `least_share`.

    Later plans only improve on a subtree, so the claim holds for the whole search.
    """
    try:
        rival, least_share = _greedy_rival(model_of(problem))
        if isinstance(rival, Midpoint):
            return rival, least_share
        ours = getattr(Strategy(problem, rival), objective.figure)
        binary = getattr(Strategy(problem, Midpoint()), objective.figure)
    except ValueError:  # the prices overflow a float
        return Midpoint(), 1
    return (rival, least_share) if ours < binary else (Midpoint(), 1)


def _greedy_rival(model: Model) -> tuple[Chooser, float]:
    """The greedy tree. If that is too long to walk, its first guess and then binary search."""
    whole = Span(0, model.n)
    guess, lower, higher = Greedy().split(model, whole)
    imbalance = model.n / (1 + min(lower.size, higher.size))
    walks = min(max(1, imbalance / _IMBALANCE_PER_WALK), _MOST_WALKS)
    if model.n * walks <= _MOST_WALKED[_kernels.backend()]:
        return Listed(Greedy().guesses(model, whole)), _SHARE_BEFORE_REPLANNING
    if guess == Midpoint().split(model, whole).guess:
        return Midpoint(), 1
    guesses = array("i", [guess])
    for side in (lower, higher):
        if side.size:
            guesses.extend(Midpoint().guesses(model, side))
    return Listed(guesses), 1
