"""What the rest of a search needs from whatever is searched."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Generic, Literal, Protocol, Self, TypeAlias, TypeVar

from costsearch._core.cheap import Cheap, PriceRule
from costsearch._core.finder import Finder
from costsearch._core.inputs import show
from costsearch._core.model import Column, Constant, length
from costsearch._core.scale import Scale
from costsearch._search.direction import Direction
from costsearch._search.spaces.partition import Coverage, Partition
from costsearch._search.spaces.prices import read_price_of
from costsearch._search.spaces.stage import Ladder, Stage

Conclusion: TypeAlias = Literal["found", "all_early", "all_late"]


class Bracket(Protocol):
    """What follows from some nodes being early and others late. `narrowed` returns a new one."""

    @property
    def early(self) -> int | None:
        """The early node next to the suspects."""

    @property
    def late(self) -> int | None:
        """The first node that is known to be late."""

    @property
    def vouchers(self) -> Sequence[int]:
        """The nodes, stated or tested, on which these bounds rest."""

    @property
    def neighbours(self) -> Sequence[int]:
        """The late bound, and the nodes right before the suspects, whether or not those were tested."""

    def narrowed(self, node: int, is_late: bool) -> Self: ...

    def opponent(self, node: int, is_late: bool) -> int | None:
        """The stated or tested node that rules this out, if any does."""

    def is_live(self, node: int) -> bool:
        """Whether it could be either."""


_Bracket = TypeVar("_Bracket", bound=Bracket)


class Space(ABC, Generic[_Bracket]):
    """A problem as nodes. `blocked` is always the sorted nodes that must not be probed."""

    zero: float = 0  # of the type of the prices, where that is known
    checks_ends = False  # the default of `check_ends`
    first_probes: Sequence[int] = ()  # taken to be early, which nobody stated, so they are tested first
    early_end = 0  # the node that stands for the early side, if none is stated
    first_node: int | None = None  # tested before "all early" is believed
    last_node: int | None = None  # and before "all late"
    max_fails: int | None = None
    price_rules: tuple[Any, Any] = (None, None)  # the cost and the fail cost, where each is a `PriceRule`
    repo: str | None = None  # where the candidates are commits
    is_listed = True  # whether the candidates are few enough to list

    def __init__(self, problem: Any, labels: Sequence[Any], direction: Direction) -> None:
        self.problem = problem
        self.labels = labels  # of the nodes, in order
        self.size = length(labels)
        self._direction = direction
        self._known_prices: dict[str, dict[int, float]] = {"cost": {}, "fail_cost": {}}

    @classmethod
    @abstractmethod
    def load(cls, data: dict[str, Any], known: Any) -> Any:
        """The problem that `dump` stored. `known` is the same one as this process has it, or None."""

    @abstractmethod
    def dump(self) -> dict[str, Any]:
        """The problem as plain data, for `json`."""

    @abstractmethod
    def repriced(self, cost: Any, fail_cost: Any) -> Any:
        """The problem at other prices."""

    @abstractmethod
    def without_hunches(self) -> Any:
        """The problem at one price and with no weights, where the best plan is to halve."""

    @abstractmethod
    def node_of(self, candidate: Any) -> int | None: ...

    @abstractmethod
    def bracket(self, early: Sequence[int], late: Sequence[int]) -> _Bracket:
        """What is stated: by these nodes, which are in order, and by the problem itself."""

    @abstractmethod
    def conclusion(self, bracket: _Bracket) -> Conclusion | None: ...

    @abstractmethod
    def suspects(self, bracket: _Bracket) -> Sequence[Any]:
        """The candidates that may be the first late one."""

    @abstractmethod
    def untried(self, bracket: _Bracket, blocked: Sequence[int]) -> int:
        """How many nodes are worth a probe. Nothing is priced."""

    @abstractmethod
    def stages(self, bracket: _Bracket, blocked: Sequence[int]) -> Iterator[Stage]:
        """The line to plan on, and then others for when its nodes are blocked or being probed."""

    @abstractmethod
    def partition(self, stated: _Bracket, coverage: Coverage) -> Partition:
        """The outcomes as a flaky search sees them."""

    @property
    def has_prices(self) -> bool:
        """Whether any probe costs other than the default, 1."""
        return self.price_rules != (1, None)

    def is_endless(self, candidates: Sequence[Any]) -> bool:
        """Whether these go up without end."""
        return False

    def label(self, node: int) -> Any:
        return self.labels[node]

    def finder(self, scale: Scale) -> Finder[Any]:
        return Finder(self.labels, scale)

    def continuing(self, earlier: Any) -> Any:
        """The problem, with what it leaves out taken from the `earlier` one of a journal."""
        return self.problem

    def full_prices(self, cheap: Cheap) -> Cheap:
        """`cheap`, with the problem's prices as its full ones."""
        passing, failing = self.pass_and_fail_prices(Ladder([range(self.size)]))
        return cheap.beside(self.labels, passing, None if failing is passing else failing)

    def for_noise(self, stated: _Bracket) -> _Bracket:
        """The stated bracket, as a search with a noisy test takes it."""
        return stated

    def scout(self, bracket: _Bracket, blocked: Sequence[int]) -> int | None:
        """The node to probe next whatever a plan would say, if there is one."""
        return None

    def locate(self, name: str, candidate: Any) -> int:
        node = self.node_of(candidate)
        if node is None:
            raise ValueError(f"{name} must be one of the candidates, not {show(candidate)}")
        return node

    def stated_nodes(self, name: str, given: Any) -> list[int]:
        """Those of the argument `good` or `bad`."""
        return [] if given is None else [self.locate(name, given)]

    def ceiling(self, bracket: _Bracket, blocked: Sequence[int], top_early: int | None) -> int:
        """No later node is safe to probe. `top_early` is the last one to have looked early."""
        return self.size

    def pass_and_fail_prices(self, nodes: Ladder) -> tuple[Column, Column]:
        cost, fail_cost = self.price_rules
        passing = self._column("cost", cost, nodes)
        return passing, passing if fail_cost is None else self._column("fail_cost", fail_cost, nodes)

    def prices_of(self, node: int) -> tuple[float, float]:
        """If it passes, and if it fails."""
        cost, fail_cost = self.price_rules
        passing = self._price("cost", cost, node)
        return passing, passing if fail_cost is None else self._price("fail_cost", fail_cost, node)

    def prices(self, nodes: Ladder) -> tuple[Column, Column]:
        """If early, and if late."""
        return self._direction.by_side(*self.pass_and_fail_prices(nodes))

    def kept_node(self, earlier: Any) -> int:
        """The node of a candidate from an earlier setup. Raises ValueError if it has gone."""
        node = self.node_of(earlier)
        if node is None:
            raise ValueError(f"{show(earlier)} is no longer one")
        return node

    def check_holds(self, earlier: Collection[Any]) -> None:
        """Raises ValueError unless these candidates of an earlier setup are all here."""
        for label in earlier:
            self.kept_node(label)

    def _column(self, name: str, rule: PriceRule, nodes: Ladder) -> Column:
        if not callable(rule):
            return Constant(rule, nodes.size)
        return [self._price(name, rule, node) for node in nodes]

    def _price(self, name: str, rule: PriceRule, node: int) -> float:
        """A function is asked once for each node, so that a plan and its bill agree."""
        if not callable(rule):
            return rule
        known = self._known_prices[name]
        if node not in known:
            label = self.label(node)
            known[node] = read_price_of(name, label, rule(label))
        return known[node]
