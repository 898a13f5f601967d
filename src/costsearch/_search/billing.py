"""What a probe costs, given the probes before it."""

from collections.abc import Iterable
from typing import Any

from costsearch._search.events import Probe, Verdict
from costsearch._search.settings import Settings
from costsearch._search.spaces.arithmetic import total
from costsearch._search.spaces.base import Space
from costsearch._search.times import Times


class Biller:
    """Prices probes. A node is *built* while it can be run again at the repeat cost."""

    def __init__(
        self, space: Space[Any], settings: Settings, reference: int | None, past: Iterable[Verdict] = ()
    ) -> None:
        self.times = Times()
        self._space = space
        self._noise = settings.noise
        self._is_measured = settings.is_measured
        self._builds_kept = settings.noise.builds_kept if settings.noise else 1
        self._reference = reference
        self._others_built: set[int | None] = set()  # those that were read beside a node
        self._is_built: dict[int, bool] = {}  # the latest nodes, oldest first; a skipped one is not built
        for verdict in past:
            self.follow(verdict)

    @property
    def repeat_price(self) -> float | None:
        """Of a whole probe of a node that is built, if that differs from its first."""
        if self._repeat_cost is None or self._reference is None:
            return self._repeat_cost
        return total([self._repeat_cost, self._repeat_cost])

    def is_built(self, node: int) -> bool:
        if node == self._reference:
            return node in self._others_built
        return self._is_built.get(node, False)

    def other_node(self, beside: int | None) -> int | None:
        """With a metric, the node that gives a probe's second reading."""
        return self._reference if beside is None else beside

    def probe(self, node: int, beside: int | None = None) -> Probe:
        run = self._one_run(node, self.is_built(node))
        other = self.other_node(beside)
        if other is None:
            return run
        is_built = other in self._others_built or (self._builds_kept is None and self.is_built(other))
        other_price = self._one_run(other, is_built).pass_price
        passing = total([run.pass_price, other_price])
        return Probe(node, passing, total([run.fail_price, other_price]), beside=beside)

    def follow(self, verdict: Verdict) -> None:
        self.times.follow(verdict)
        was_built = self._is_built.pop(verdict.node, False)
        self._is_built[verdict.node] = was_built or verdict.reply != "skip"
        if self._builds_kept is not None and len(self._is_built) > self._builds_kept:
            oldest = next(iter(self._is_built))
            del self._is_built[oldest]
        if verdict.readings:
            if self._builds_kept is not None:  # there is one place for it
                self._others_built.clear()
            self._others_built.add(self.other_node(verdict.beside))

    @property
    def _repeat_cost(self) -> float | None:
        if self._is_measured:
            return self.times.estimate("reused")
        return self._noise.repeat_cost if self._noise else None

    def _one_run(self, node: int, is_built: bool) -> Probe:
        if is_built and self._repeat_cost is not None:
            return Probe(node, self._repeat_cost, self._repeat_cost)
        return Probe(node, *self._space.prices_of(node))
