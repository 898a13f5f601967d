"""The numbers of a range, as people type them: 100, 1e9, 0.25 or 256M."""

from decimal import Decimal
from typing import NamedTuple

from costsearch._core.quantities import size_in


class Scale(NamedTuple):
    """A search is of integers. So with two decimal `places`, its candidate 25 stands for 0.25."""

    places: int = 0

    def candidate(self, text: str) -> int | None:
        """None if the text is no number, or has too many places."""
        value = size_in(text)
        if value is None:
            return None
        scaled = value * 10**self.places
        return int(scaled) if scaled.denominator == 1 else None

    def text(self, candidate: object) -> str:
        if not self.places:
            return str(candidate)
        return f"{Decimal(f'{candidate}e-{self.places}'):f}"

    def value(self, candidate: int) -> float:
        return float(self.text(candidate)) if self.places else candidate
