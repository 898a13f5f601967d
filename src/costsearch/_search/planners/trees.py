"""A decision tree for a stage: the optimal one if that is quick, and never one that binary search beats."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from costsearch import _kernels
from costsearch._choosers import Chooser, Greedy, Listed, Midpoint, Span
from costsearch._errors import TooLargeError
from costsearch._methods import OBJECTIVES, Limits, Meter, Objective
from costsearch._model import Constant
from costsearch._problem import Bisection, model_of
from costsearch._search.result import Figures, PlanKind
from costsearch._search.spaces.stage import EvenWeights, Menu, Stage, open_runs, singly
from costsearch._strategy import Strategy

# Walking a whole tree of this many candidates takes a second or two.
_MOST_WALKED = {"compiled": 2 * 10**6, "python": 30_000}
# A lazily priced stage is planned whole up to the first size. Past it, the plan is for that many outcomes.
_MOST_PRICED = 4096
_COARSE_OUTCOMES = 512
_OPEN_END_CHOICES = 32
# A greedy tree is followed until its range has shrunk to this share, and then made afresh.
_SHARE_BEFORE_REPLANNING = 0.75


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
        return self.span.hi - self.span.lo < self.menu.nodes.size

    def follow(self, is_late: bool) -> bool:
        """Takes the verdict on `node`. Returns whether the rest of the tree is still worth following."""
        span = self._split.lower if is_late else self._split.higher
        if self.stage.is_uneven or span.lo == span.hi:
            return False
        if span.hi - span.lo < self.least_share * self.menu.nodes.size:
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
        guesses = self.chooser.guesses(model_of(self.problem), self.span)
        problem = self.stage.menu(self.places).problem()
        return _figures(Strategy(problem, Listed(guesses))), _figures(Strategy(problem, Midpoint()))


def make_plan(stage: Stage, closed: Sequence[int], objective: Objective) -> Plan:
    """For the places of `stage` that are not in the sorted `closed`."""
    objective = OBJECTIVES["expected"] if stage.is_uneven else objective
    evened = replace(stage, weights=EvenWeights())
    whole = range(stage.nodes.size)
    places = open_runs(whole, closed)
    is_coarse = stage.is_priced_lazily and (stage.is_uneven or stage.nodes.size > _MOST_PRICED)
    if is_coarse and not (closed or stage.is_uneven) and _is_formula(stage):
        with suppress(TooLargeError):
            menu = stage.menu(places)
            plan = _plan(stage, places, menu, menu.problem(), objective, is_coarse=False)
            if plan:
                return plan
    if is_coarse and stage.is_uneven:  # with the last place, which may be the way out of the stage
        places = singly(sorted({*evened.sample(whole, _OPEN_END_CHOICES, closed), places[-1][-1]}))
    elif is_coarse and closed:
        places = singly(evened.sample(whole, _COARSE_OUTCOMES - 1, closed))
    elif is_coarse:
        parts = range(1, _COARSE_OUTCOMES)
        places = singly((stage.nodes.size + 1) * part // _COARSE_OUTCOMES - 1 for part in parts)
    menu = (stage if objective.is_weighted else evened).menu(places)
    if stage.is_uneven:  # the mean is a float, and the prices may overflow one
        menu = menu.scaled()
    elif is_coarse and not closed:  # the parts differ only by rounding, and equal ones may need no table
        menu = replace(menu, weights=Constant(1, menu.nodes.size + 1))
    problem = menu.problem()
    if plan := _plan(stage, places, menu, problem, objective, is_coarse):
        return plan
    chooser, least_share = _no_worse_than_binary(problem, objective)
    is_staged = is_coarse or not stage.is_whole
    kind: PlanKind = "staged" if is_staged else "binary" if isinstance(chooser, Midpoint) else "greedy"
    return Plan(kind, stage, places, menu, problem, chooser, least_share)


def _plan(  # noqa: PLR0913
    stage: Stage,
    places: Sequence[range],
    menu: Menu,
    problem: Bisection[int],
    objective: Objective,
    is_coarse: bool,
) -> Plan | None:
    """The optimal one for `menu` and its `problem`, if that takes no more than a few seconds."""
    try:
        solution = objective.attempt(model_of(problem), Limits(in_a_hurry=True), Meter(None))
    except TooLargeError:
        return None
    if solution is None:
        return None
    # Where prices are the same everywhere, a whole ladder does as well as any other probes could.
    is_flat = isinstance(menu.early, Constant) and isinstance(menu.late, Constant)
    loses_nothing = stage.is_whole or (is_flat and menu.nodes.size == stage.nodes.size)
    kind: PlanKind = "exact" if loses_nothing and not (is_coarse or stage.is_uneven) else "staged"
    return Plan(kind, stage, places, menu, problem, solution.chooser, least_share=0)


def _is_formula(stage: Stage) -> bool:
    """Whether its one price follows a rule, which a solver may take at any length."""
    early, late = stage.price(stage.nodes.at([range(1)]))
    is_ramp = isinstance(early, range) and len(stage.nodes.runs) == 1
    return early == late and (is_ramp or isinstance(early, Constant))


def _no_worse_than_binary(problem: Bisection[int], objective: Objective) -> tuple[Chooser, float]:
    """The greedy tree if it measures better, and its `least_share`.

    Later plans only improve on a subtree, so the claim holds for the whole search.
    """
    model = model_of(problem)
    midpoint = Midpoint()
    whole = Span(0, model.n)
    try:
        guess, lower, higher = Greedy().split(model, whole)
        # A lopsided tree takes longer to walk. If that is too long, binary search finishes it.
        lopsidedness = min(max(1, model.n / (1 + min(guess, model.n - 1 - guess)) / 8), 64)
        if model.n * lopsidedness <= _MOST_WALKED[_kernels.backend()]:
            rival = Listed(Greedy().guesses(model, whole)), _SHARE_BEFORE_REPLANNING
        elif guess == midpoint.split(model, whole).guess:
            return midpoint, 1
        else:
            sides = [midpoint.guesses(model, side) for side in (lower, higher) if side.lo < side.hi]
            rival = Listed(sum((array("i", side) for side in sides), array("i", [guess]))), 1
        ours, binary = (
            getattr(Strategy(problem, chooser), objective.figure) for chooser in (rival[0], midpoint)
        )
    except ValueError:  # the prices overflow a float
        return midpoint, 1
    return rival if ours < binary else (midpoint, 1)


def _figures(strategy: Strategy[int]) -> Figures:
    figures: dict[str, Any] = {}
    for each in fields(Figures):
        figures[each.name] = None
        with suppress(ValueError):  # a total that overflows a float is no reason to refuse the search
            figures[each.name] = getattr(strategy, each.name)
    return Figures(**figures)
