"""The phrases that a search's running commentary and its report share."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from costsearch._core import counted, number
from costsearch._search import Commits, Result, Search, evidence_of

# A plan decides only what the search costs. None of these may read as a doubt about the answer.
_PLANS = {
    "exact": "the plan is exact",
    "greedy": "the plan is greedy until fewer candidates are left, which may cost a little more",
    "binary": "the plan is binary search until fewer candidates are left, which may cost a little more",
    "staged": "the plan is made a stage at a time",
    "steering": "the plan now steers away from the skipped candidates",
    "grinding": "the answer lies among skipped candidates",
    "flaky": "the test is taken to be flaky, so candidates may be tried again",
}
_PLAN_OF_METRIC = "each probe reads a candidate beside the reference, and candidates may be tried again"
_BINARY_UNITS = {"T": 2**40, "G": 2**30, "M": 2**20, "K": 2**10}
_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_MOST_SECONDS_TO_TWO_PLACES = 10
_MOST_TENTHS_OF_PERCENT = 999


class Wording:
    def __init__(self, search: Search[Any]) -> None:
        evidence = evidence_of(search)
        self._search: Search[Any] = search
        self._settings = evidence.settings
        self._space = evidence.space
        self._commits: Commits | None = self._space.problem if self._space.repo else None
        # Whether the user gave prices. If not, they would rather hear of time.
        self._has_prices = self._space.has_prices and not self._settings.is_measured

    def label(self, candidate: Any) -> str:
        """As the command is given it."""
        return self._settings.scale.text(candidate)

    def name(self, candidate: Any) -> str:
        return self._commits.describe(candidate).split()[0] if self._commits else self.label(candidate)

    def names(self, candidates: Iterable[Any]) -> str:
        return ", ".join(map(self.name, candidates))

    def title(self, candidate: Any) -> str:
        """Its name, with a commit's subject, or with a size in the units of its range."""
        if self._commits:
            name, _, subject = self._commits.describe(candidate).partition(" ")
            return f'{name} "{subject}"' if subject else name
        if self._search.notes.get("units") and not self._settings.places:
            return f"{candidate}{_in_units(candidate)}"
        return self.label(candidate)

    def budget_spent(self) -> str:
        budget = self._settings.budget or 0
        paid = self._search.result.paid
        limit = f"the --budget of {number(budget)}{self._readable(budget)}"
        return f"the next probe could pass {limit}, of which {number(paid)}{self._readable(paid)} is spent"

    @property
    def _is_in_seconds(self) -> bool:
        return self._settings.is_measured or bool(self._search.notes.get("seconds"))

    def _readable(self, price: float) -> str:
        """What follows a figure in seconds."""
        return f" ({duration(price)})" if self._is_in_seconds else ""

    def _plan(self) -> str:
        plan = self._search.plan
        if self._settings.metric:
            return _PLAN_OF_METRIC
        if plan == "grinding" and (untried := self._search.forecast().untried):
            return f"{_PLANS[plan]}, and trying those between them may take {counted(untried, 'more probe')}"
        return _PLANS[plan]

    def _pairs_with_reference(self) -> list[tuple[Any, float, float]]:
        """Each has a candidate, its reading, and the reference's."""
        result = self._search.result
        probes = zip(result.probes, result.readings, result.beside, strict=True)
        reference = self._search.reference
        return [(step.guess, *pair) for step, pair, other in probes if pair and other == reference]

    def _odds(self, result: Result[Any]) -> Iterator[str]:
        if result.status in ("all_pass", "all_fail"):
            runs = replies_of(result)
            if self._settings.flaky and runs:
                yield f"fail rate: {runs.count('fail') / len(runs):.0%} of {counted(len(runs), 'run')}"
            return
        if odds := self._search.odds():
            yield "odds: " + ", ".join(f"{self.name(suspect)} {percent(belief)}" for suspect, belief in odds)
        if result.rates:
            yield f"fail rates: {result.rates[0]:.0%} before, {result.rates[1]:.0%} after"


def replies_of(result: Result[Any], candidate: Any = None) -> list[str]:
    """The passes and fails of one candidate, or of all."""
    return [step.reply for step in result.probes if step.reply != "skip" and candidate in (None, step.guess)]


def _in_units(size: int) -> str:
    """What follows a size, such as " (1.25G)"."""
    for unit, factor in _BINARY_UNITS.items():
        if factor <= abs(size):
            text = f"{size / factor:.5g}"
            is_exact = float(text) * factor == size
            return f" ({'' if is_exact else 'about '}{text}{unit})"
    return ""


def duration(seconds: float) -> str:
    """Such as 4.25s, 12m 5s or 3h 25m: to its two largest units."""
    if seconds < _MINUTE and isinstance(seconds, int):
        return f"{seconds}s"
    if seconds < _MINUTE:
        places = 2 if seconds < _MOST_SECONDS_TO_TWO_PLACES else 1
        return f"{seconds:.{places}f}s"
    if round(seconds) < _HOUR:
        return _two_units(round(seconds), _MINUTE, "m", "s")
    minutes = (round(seconds) + _MINUTE // 2) // _MINUTE
    if minutes * _MINUTE < 2 * _DAY:
        return _two_units(minutes, _HOUR // _MINUTE, "h", "m")
    hours = (round(seconds) + _HOUR // 2) // _HOUR
    return _two_units(hours, _DAY // _HOUR, "d", "h")


def _two_units(count: int, per_large: int, large_unit: str, small_unit: str) -> str:
    large, small = divmod(count, per_large)
    return f"{large}{large_unit} {small}{small_unit}" if small else f"{large}{large_unit}"


def percent(belief: float) -> str:
    """Rounded down, so that it is never said to be certain."""
    return f"{min(math.floor(belief * 1000), _MOST_TENTHS_OF_PERCENT) / 10:g}%"


def difference(ratio: float) -> str:
    """Such as "8.1% higher"."""
    way = "higher" if ratio >= 1 else "lower"
    return f"{number(float(f'{abs(ratio - 1) * 100:.3g}'))}% {way}"
