"""What a search is asked to do, and its stored form."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any, SupportsFloat, TypeAlias, get_args

from costsearch._errors import MOST_EXPLICIT, check_explicit
from costsearch._inputs import read_choice, read_flag, read_number, show
from costsearch._methods import read_objective
from costsearch._model import Constant
from costsearch._pickles import public
from costsearch._problem import Bisection, model_of
from costsearch._search.direction import DIRECTIONS, Direction, Find
from costsearch._search.spaces.base import Space
from costsearch._search.spaces.git.commits import Commits, names_of, recast
from costsearch._search.spaces.git.graph import CommitSpace
from costsearch._search.spaces.line.listed import BisectionSpace
from costsearch._search.spaces.line.sizes import Sizes, SizeSpace
from costsearch._search.spaces.prices import PriceRule, dump_price, load_price
from costsearch._stored import dump_problem, load_problem
from costsearch._types import ObjectiveName

Searchable: TypeAlias = Bisection | Commits | Sizes


@public
@dataclass(frozen=True, init=False)
class Flaky:
    """Makes a `Search` treat verdicts as evidence, not facts. It works out the fail rates for itself.

    Args:
        confidence: How sure it must be before it answers: at least 0.5, and at most 0.999999.
        repeat_cost: The price of probing a candidate again. Default: its first price.

    Raises:
        TypeError, ValueError: An argument is not as above.

    Example:
        >>> import costsearch as cs, random
        >>> chance = random.Random(1).random
        >>> search = cs.Search(cs.Bisection(100, cost=40), flaky=cs.Flaky(repeat_cost=1))
        >>> search.run(lambda k: k < 61 or chance() > 0.3).first_fail
        61
    """

    confidence: float
    repeat_cost: float | None

    def __init__(self, confidence: SupportsFloat = 0.95, repeat_cost: SupportsFloat | None = None) -> None:
        level = read_number("confidence", confidence)
        if not 0.5 <= level <= 0.999999:
            raise ValueError(f"confidence must be from 0.5 to 0.999999, such as 0.95, not {show(level)}")
        price = None if repeat_cost is None else read_number("repeat_cost", repeat_cost)
        vars(self).update(confidence=level, repeat_cost=price)


@dataclass(frozen=True)
class Settings:
    """The checked arguments of `Search`. `good`, `bad` and `untestable` are candidates."""

    problem: Searchable
    objective: ObjectiveName
    good: Any = None
    bad: Any = None
    find: Find = "first_fail"
    check_ends: bool | None = None
    untestable: tuple[Any, ...] = ()
    budget: float | None = None
    flaky: Flaky | None = None

    @classmethod
    def read(cls, problem: Any, objective: Any, good: Any, bad: Any, **more: Any) -> "Settings":
        if not isinstance(problem, Bisection | Commits | Sizes):
            raise TypeError(f"bisection must be a Bisection, a Commits or a Sizes, not {show(problem)}")
        setup = cls(problem, read_objective(objective).name, good, bad, **more)
        read_choice("find", setup.find, get_args(Find))
        if not isinstance(setup.flaky, Flaky | None):
            raise TypeError(f"flaky must be a Flaky, such as Flaky(), or None, not {show(setup.flaky)}")
        if isinstance(setup.untestable, str | bytes) or not isinstance(setup.untestable, Iterable):
            raise TypeError(f"untestable must be a collection of candidates, not {show(more['untestable'])}")
        untestable = tuple(islice(setup.untestable, MOST_EXPLICIT + 1))
        check_explicit(len(untestable), "untestable", "let the test return SKIP for the others")
        return replace(
            setup,
            check_ends=None if setup.check_ends is None else read_flag("check_ends", setup.check_ends),
            untestable=untestable,
            budget=None if setup.budget is None else read_number("budget", setup.budget),
        )

    @property
    def direction(self) -> Direction:
        return DIRECTIONS[self.find]

    def space(self) -> Space[Any]:
        if isinstance(self.problem, Commits):
            return CommitSpace(self.problem, self.direction)
        if isinstance(self.problem, Sizes):
            return SizeSpace(self.problem, self.direction)
        return BisectionSpace(self.problem, self.direction)

    def resuming(self, earlier: "Settings") -> "Settings":
        """With what it leaves out taken from `earlier`, and revisions meaning what they meant then."""
        kept = ("good", "bad", "check_ends", "flaky")
        setup = replace(
            self, **{name: getattr(earlier, name) for name in kept if getattr(self, name) is None}
        )
        now, before = self.problem, earlier.problem
        if isinstance(now, Commits) and isinstance(before, Commits) and names_of(now) == names_of(before):
            data = dump_searchable(now) | {"old": before.old, "new": before.new}
            return replace(setup, problem=load_searchable(data, now))
        return setup

    def dump(self) -> dict[str, Any]:
        flaky = self.flaky and asdict(self.flaky)
        return vars(self) | {"problem": dump_searchable(self.problem), "flaky": flaky}

    @classmethod
    def load(cls, data: dict[str, Any], known: Searchable | None) -> "Settings":
        """Raises KeyError, TypeError or ValueError for anything that `dump` did not write."""
        more = {key: data[key] for key in ("find", "check_ends", "untestable", "budget") if key in data}
        flaky = (
            None
            if data.get("flaky") is None
            else Flaky(data["flaky"]["confidence"], data["flaky"]["repeat_cost"])
        )
        problem = load_searchable(data["problem"], known)
        return cls.read(problem, data["objective"], data["good"], data["bad"], flaky=flaky, **more)


def repriced(problem: Searchable, cost: Any, fail_cost: Any) -> Searchable:
    if isinstance(problem, Commits):
        return recast(problem, names_of(problem), cost, fail_cost)
    if isinstance(problem, Sizes):
        return replace(problem, cost=cost, fail_cost=fail_cost)
    model = model_of(problem)
    weights = model.weights.value if isinstance(model.weights, Constant) else model.weights
    return Bisection(
        problem.candidates, cost, fail_cost=fail_cost, weights=weights, none_weight=model.none_weight
    )


def functions_of(problem: Searchable | None) -> tuple[PriceRule | None, PriceRule | None]:
    """The cost and fail cost, where they may be functions."""
    return (problem.cost, problem.fail_cost) if isinstance(problem, Commits | Sizes) else (None, None)


def dump_searchable(problem: Searchable) -> dict[str, Any]:
    if isinstance(problem, Bisection):
        return dump_problem(problem)
    prices = {"cost": dump_price(problem.cost), "fail_cost": dump_price(problem.fail_cost)}
    if isinstance(problem, Sizes):
        return {"kind": "sizes"} | vars(problem) | prices
    history = {key: getattr(problem, key) for key in ("old", "new", "repo", "first_parent")}
    return {"kind": "commits", "names": names_of(problem)} | history | prices


def load_searchable(data: dict[str, Any], known: Searchable | None) -> Searchable:
    """`known` is the same search as this process has it. It lends its functions, and its repository."""
    if data["kind"] not in ("sizes", "commits"):
        problem = load_problem(data)
        if not isinstance(problem, Bisection):
            raise ValueError("its problem is not a bisection")
        return problem
    cost: Any
    cost, fail_cost = map(
        load_price, ("cost", "fail_cost"), (data["cost"], data["fail_cost"]), functions_of(known)
    )
    if data["kind"] == "sizes":
        ends = data["first"], data["last"], data["step"]
        return Sizes(*ends, precision=data["precision"], cost=cost, fail_cost=fail_cost)
    history = tuple(data["old"]), data["new"], data["first_parent"]
    if not (isinstance(known, Commits) and history == (known.old, known.new, known.first_parent)):
        # A journal that has travelled, as between the jobs of a CI system, is read where it has arrived.
        repo = (
            known.repo if isinstance(known, Commits) else data["repo"] if os.path.isdir(data["repo"]) else "."
        )
        known = Commits(data["old"], data["new"], repo=repo, first_parent=data["first_parent"])
    return recast(known, data["names"], cost, fail_cost)
