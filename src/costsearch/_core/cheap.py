"""The lower prices of --cheap. A cache may fill or empty, so they are read again as a search goes."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, TypeAlias

from costsearch._core.finder import Finder
from costsearch._core.inputs import read_number

OWN_SIZE: Final = "size"  # as a cost: each number costs its own value
PriceRule: TypeAlias = float | Callable[[Any], Any]  # one price for all, or a function of the candidate


def price_of(rule: PriceRule, candidate: Any) -> Any:
    return rule(candidate) if callable(rule) else rule


@dataclass(frozen=True)
class PriceMap:
    """A rule with exceptions. It keeps a journal short, and shows a plan which candidates are cheap."""

    usual: PriceRule
    exceptions: Mapping[Any, float] = field(hash=False)

    @classmethod
    def of(cls, prices: Mapping[Any, float]) -> "PriceMap":
        [(usual, _)] = Counter(prices.values()).most_common(1)
        return cls(usual, {candidate: price for candidate, price in prices.items() if price != usual})

    def __call__(self, candidate: Any) -> Any:
        return price_of(self.exceptions.get(candidate, self.usual), candidate)


@dataclass(frozen=True)
class Cheap:
    """The lists and directories that name cheap candidates, each with its price, and the full prices.

    Where `usual` is None, no price is given, and a search takes them all from the times that it measures.
    """

    lists: Sequence[tuple[list[Any], float | None]] = ()
    directories: Sequence[tuple[str, float | None]] = ()
    usual: float | Literal["size"] | None = None
    fail_cost: float | None = None
    others: Mapping[Any, float] = field(default_factory=dict)  # the full costs that are not the usual one
    own_fail_costs: Mapping[Any, float] = field(default_factory=dict)

    @property
    def is_measured(self) -> bool:
        return self.usual is None

    @property
    def is_priced(self) -> bool:
        return any(price is not None for _, price in (*self.lists, *self.directories))

    def beside(
        self, candidates: Sequence[Any], costs: Sequence[float], fail_costs: Sequence[float | None] | None
    ) -> "Cheap":
        """With these full prices. A candidate with no fail cost of its own pays its cost of the moment."""
        full: Any = PriceMap.of(dict(zip(candidates, costs, strict=True)))
        rows = zip(candidates, fail_costs or (), strict=False)
        own_fail_costs = {label: price for label, price in rows if price is not None}
        return replace(self, usual=full.usual, others=full.exceptions, own_fail_costs=own_fail_costs)

    def now(self, finder: Finder[Any], default: float = 0) -> dict[Any, float]:
        """The lowest price of each candidate that is cheap at this moment. It never prints or fails."""
        sources = list(self.lists)
        sources += [(_cached_in(path, finder), price) for path, price in self.directories]
        priced = [(labels, default if price is None else price) for labels, price in sources]
        dearest_first = sorted(priced, key=lambda source: source[1], reverse=True)
        return {label: price for labels, price in dearest_first for label in labels}

    def rules(
        self, lowered: Mapping[Any, float], size_of: Callable[[Any], float] = int
    ) -> tuple[PriceRule, PriceRule | None]:
        """The cost and the fail cost, where `lowered` is what `now` gave."""
        usual = size_of if isinstance(self.usual, str) else self.usual
        assert usual is not None
        exceptions = {**self.others, **lowered}
        cost = PriceMap(usual, exceptions) if exceptions else usual
        if not self.own_fail_costs:
            return cost, self.fail_cost
        return cost, PriceMap(usual, {**exceptions, **self.own_fail_costs})

    def dump(self) -> dict[str, Any]:
        pairs = {"others": list(self.others.items()), "own_fail_costs": list(self.own_fail_costs.items())}
        return vars(self) | pairs

    @classmethod
    def load(cls, data: dict[str, Any]) -> "Cheap":
        """Raises KeyError, TypeError or ValueError for anything that `dump` did not write."""
        return cls(
            tuple((list(labels), _price_if_any(price)) for labels, price in data["lists"]),
            tuple((str(path), _price_if_any(price)) for path, price in data["directories"]),
            OWN_SIZE if data["usual"] == OWN_SIZE else _price_if_any(data["usual"]),
            _price_if_any(data["fail_cost"]),
            dict(data["others"]),
            dict(data["own_fail_costs"]),
        )


def _cached_in(directory: str, finder: Finder[Any]) -> list[Any]:
    try:
        return finder.find_cached(os.listdir(directory))
    except OSError:  # a cache may be wiped while a search runs, and that should not stop it
        return []


def _price_if_any(price: Any) -> float | None:
    return None if price is None else read_number("a price", price)
