"""What a search is asked to do, and its stored form."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from typing import Any, TypeVar, get_args

from costsearch._core.cheap import Cheap
from costsearch._core.errors import MOST_EXPLICIT, Argument, check_explicit, worded
from costsearch._core.inputs import read_choice, read_count, read_flag, read_number, read_paths, show
from costsearch._core.scale import Scale
from costsearch._core.types import ObjectiveName
from costsearch._search.direction import DIRECTIONS, Direction, Find
from costsearch._search.noise import Flaky, Metric, Noise
from costsearch._search.spaces.prices import missing_function
from costsearch._search.spaces.searchable import Searchable, load_searchable, read_searchable, space_of
from costsearch._search.times import Times
from costsearch._solvers import read_objective

_Noise = TypeVar("_Noise", bound=Noise)
_MOST_PLACES = 200


@dataclass(frozen=True)
class Settings:
    """The arguments of `Search`. `good`, `bad` and `untestable` are candidates.

    With `cheap`, that holds the full prices, and `problem` has those of the moment.
    """

    problem: Searchable
    objective: ObjectiveName
    good: Any = None
    bad: Any = None
    find: Find = "first_fail"
    check_ends: bool | None = None
    untestable: tuple[Any, ...] = ()
    budget: float | None = None
    flaky: Flaky | None = None
    metric: Metric | None = None
    cheap: Cheap | None = None
    places: int = 0

    @classmethod
    def read(cls, problem: Any, objective: Any, **more: Any) -> "Settings":
        """Checks each argument, and how they go together."""
        given = cls(read_searchable(problem), read_objective(objective).name, **more)
        read_choice("find", given.find, get_args(Find))
        return replace(
            given,
            check_ends=None if given.check_ends is None else read_flag("check_ends", given.check_ends),
            untestable=_read_untestable(given.untestable),
            budget=None if given.budget is None else read_number("budget", given.budget),
            flaky=_read_noise("flaky", Flaky, given.flaky),
            metric=_read_noise("metric", Metric, given.metric),
            cheap=_read_cheap(given.cheap, given.problem),
            places=_read_places(given.places, given.problem),
        )._checked_together()

    @property
    def direction(self) -> Direction:
        return DIRECTIONS[self.find]

    @property
    def noise(self) -> Noise | None:
        return self.flaky or self.metric

    @property
    def scale(self) -> Scale:
        return Scale(self.places)

    @property
    def is_measured(self) -> bool:
        """Whether the prices are the times that probes take."""
        return self.cheap is not None and self.cheap.is_measured

    def arguments(self) -> dict[str, Any]:
        """All but the problem, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "problem"}

    def resuming(self, earlier: "Settings") -> "Settings":
        """With what it leaves out taken from `earlier`."""
        kept = {}
        for name in ("good", "bad", "check_ends", "flaky", "metric"):
            if getattr(self, name) is None:
                kept[name] = getattr(earlier, name)
        problem = space_of(self.problem).continuing(earlier.problem)
        return replace(self, problem=problem, **kept)._checked_together()

    def with_prices_given(self, cost: Any, fail_cost: Any) -> "Settings":
        """With the prices given anew to a journal's search. Functions must be, since it holds none."""
        settings = self
        if cost is not None or fail_cost is not None:
            space = space_of(self.problem)
            stored_cost, stored_fail_cost = space.price_rules
            if cost is None and stored_cost is None:
                raise ValueError("give cost together with fail_cost")
            cost = stored_cost if cost is None else cost
            fail_cost = stored_fail_cost if fail_cost is None else fail_cost
            settings = replace(self, problem=space.repriced(cost, fail_cost), cheap=None)
        for name, price in zip(("cost", "fail_cost"), space_of(settings.problem).price_rules, strict=True):
            if price is missing_function:
                raise ValueError(
                    f"the {name} of this search was a function; give it again, as Search.open(..., {name}=)"
                )
        return settings

    def dump(self) -> dict[str, Any]:
        return self.arguments() | {
            "flaky": self.flaky and asdict(self.flaky),
            "metric": self.metric and asdict(self.metric),
            "cheap": self.cheap and self.cheap.dump(),
            "problem": space_of(self.problem).dump(),  # the long part goes last
        }

    @classmethod
    def load(cls, data: dict[str, Any], known: Searchable | None) -> "Settings":
        """Raises KeyError, TypeError or ValueError for anything that `dump` did not write."""
        plain = ("good", "bad", "find", "check_ends", "untestable", "budget", "places")
        settings = cls.read(
            load_searchable(data["problem"], known),
            data["objective"],
            flaky=_load_noise(Flaky, data["flaky"]),
            metric=_load_noise(Metric, data["metric"]),
            cheap=data["cheap"] and Cheap.load(data["cheap"]),
            **{name: data[name] for name in plain},
        )
        if settings.cheap and data["problem"]["cost"] == "function":  # as that of sizes is stored
            return replace(settings, problem=settings.problem_now(Times())[0])
        return settings

    def problem_now(self, times: Times) -> tuple[Searchable, Collection[Any]]:
        """The problem at the prices that `cheap` gives at this moment, and the candidates that are cheap."""
        cheap = self.cheap
        assert cheap is not None
        space = space_of(self.problem)
        lowered = cheap.now(space.finder(self.scale), default=times.estimate("cached"))
        if cheap.is_measured:
            cheap = replace(cheap, usual=times.estimate("new"))
        return space.repriced(*cheap.rules(lowered, self.scale.value)), lowered

    def _checked_together(self) -> "Settings":
        space = space_of(self.problem)
        if self.noise and space.max_fails is not None:
            noise = Argument("flaky" if self.flaky else "metric")
            raise worded(ValueError, noise, " repeats probes, so it cannot keep to ", Argument("max_fails"))
        if self.metric is None:
            return self
        metric = Argument("metric")
        if self.flaky:
            raise worded(
                ValueError, metric, " allows for noise already, so it cannot go with ", Argument("flaky")
            )
        if self.find != "first_fail":
            raise worded(
                ValueError, metric, " finds a change either way; leave out ", Argument("find", self.find)
            )
        if space.is_endless(space.labels) and self.bad is None:
            raise worded(ValueError, metric, " compares the two ends, so the sizes need a last one")
        return self


def _read_untestable(given: Any) -> tuple[Any, ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"untestable must be a collection of candidates, not {show(given)}")
    untestable = tuple(islice(given, MOST_EXPLICIT + 1))
    check_explicit(len(untestable), "untestable", "let the test return SKIP for the others")
    return untestable


def _read_noise(name: str, kind: type[_Noise], given: Any) -> _Noise | None:
    if given is True:
        return kind()
    if given is None or given is False:
        return None
    if not isinstance(given, kind):
        raise TypeError(
            f"{name} must be a {kind.__name__}, such as {kind.__name__}(), or True, not {show(given)}"
        )
    return given


def _read_cheap(given: Any, problem: Searchable) -> Cheap | None:
    if given is None or isinstance(given, Cheap):
        return given
    paths = read_paths("cheap", given, "directories, or a mapping from them to prices")
    directories = list(map(os.path.abspath, paths))
    space = space_of(problem)
    if isinstance(given, Mapping):
        prices = [read_number("a price in cheap", price) for price in given.values()]
        return space.full_prices(Cheap(directories=tuple(zip(directories, prices, strict=True))))
    if space.has_prices:
        raise ValueError("the problem has prices, so give each directory one too, as in cheap={'builds': 1}")
    return Cheap(directories=tuple((directory, None) for directory in directories))


def _read_places(given: Any, problem: Searchable) -> int:
    places = read_count("places", given, least=0)
    if places and not isinstance(problem.candidates, range):
        raise ValueError("places is for candidates that are a range of integers")
    if places > _MOST_PLACES:
        raise ValueError(f"places must be at most {_MOST_PLACES}, not {show(places)}")
    return places


def _load_noise(kind: type[_Noise], data: Any) -> _Noise | None:
    if data is None:
        return None
    return kind(data["confidence"], data["repeat_cost"], builds_kept=data["builds_kept"])
