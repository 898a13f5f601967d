"""The numbers of a range, as people type them: 100, 1e9, 0.25 or 256M."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from costsearch._core.finder import Finder
from costsearch._core.quantities import size_in


class Scale(NamedTuple):
    """A search is of integers. So with two decimal `places`, its candidate 25 stands for 0.25."""

    places: int = 0

    def candidate(self, value: Fraction) -> int | None:
        """None if the value has too many places."""
        scaled = value * 10**self.places
        return int(scaled) if scaled.denominator == 1 else None

    def text(self, candidate: object) -> str:
        if not self.places:
            return str(candidate)
        return f"{Decimal(f'{candidate}e-{self.places}'):f}"

    def value(self, candidate: int) -> float:
        return float(self.text(candidate)) if self.places else candidate


class NumberFinder(Finder[int]):
    def __init__(self, numbers: range, scale: Scale) -> None:
        super().__init__(numbers)
        self._scale = scale

    def matches(self, text: str) -> list[int]:
        value = size_in(text.strip())
        candidate = None if value is None else self._scale.candidate(value)
        if candidate is None or candidate not in self.candidates:
            return []
        return [candidate]
