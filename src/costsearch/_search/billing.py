"""What a probe costs, given the probes before it."""

from collections.abc import Iterable
from typing import Any

from costsearch._search.events import Probe, Verdict
from costsearch._search.noise import Noise
from costsearch._search.spaces.arithmetic import total
from costsearch._search.spaces.base import Space
from costsearch._search.spaces.stage import Ladder


class Biller:
    """A node is *built* while it can be run again at the repeat cost. `reference` is that of a metric."""

    def __init__(
        self, space: Space[Any], noise: Noise | None, reference: int | None, past: Iterable[Verdict] = ()
    ) -> None:
        self._space = space
        self._repeat_cost = noise.repeat_cost if noise else None
        self._builds_kept = noise.builds_kept if noise else None
        self._reference = reference
        self._is_reference_built = False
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
            return self._is_reference_built
        return self._is_built.get(node, False)

    def probe(self, node: int) -> Probe:
        run = self._one_run(node)
        if self._reference is None:
            return run
        reference_price = self._one_run(self._reference).pass_price
        return Probe(node, total([run.pass_price, reference_price]), total([run.fail_price, reference_price]))

    def follow(self, verdict: Verdict) -> None:
        was_built = self._is_built.pop(verdict.node, False)
        self._is_built[verdict.node] = was_built or verdict.reply != "skip"
        if self._builds_kept is not None and len(self._is_built) > self._builds_kept:
            oldest = next(iter(self._is_built))
            del self._is_built[oldest]
        if verdict.readings:
            self._is_reference_built = True

    def _one_run(self, node: int) -> Probe:
        if self._repeat_cost is not None and self.is_built(node):
            return Probe(node, self._repeat_cost, self._repeat_cost)
        passing, failing = self._space.pass_and_fail_prices(Ladder.of([node]))
        return Probe(node, passing[0], failing[0])
