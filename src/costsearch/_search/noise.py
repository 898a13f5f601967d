"""The two ways to say that one run of the test cannot be trusted: `Flaky` and `Metric`."""

from dataclasses import KW_ONLY, dataclass
from typing import SupportsFloat, SupportsIndex

from costsearch._core.inputs import read_count, read_number, show
from costsearch._core.types import Amount

_LEAST_CONFIDENCE = 0.5
_MOST_CONFIDENCE = 0.999999


@dataclass(frozen=True, init=False)
class Noise:
    """What the two have in common."""

    confidence: float
    repeat_cost: float | None
    _: KW_ONLY
    builds_kept: int | None = None

    def __init__(
        self,
        confidence: SupportsFloat = 0.95,
        repeat_cost: Amount | None = None,
        *,
        builds_kept: SupportsIndex | None = None,
    ) -> None:
        level = read_number("confidence", confidence)
        if not _LEAST_CONFIDENCE <= level <= _MOST_CONFIDENCE:
            raise ValueError(f"confidence must be from 0.5 to 0.999999, such as 0.95, not {show(level)}")
        vars(self).update(
            confidence=level,
            repeat_cost=None if repeat_cost is None else read_number("repeat_cost", repeat_cost),
            builds_kept=None if builds_kept is None else read_count("builds_kept", builds_kept),
        )


class Flaky(Noise):
    """Makes a `Search` treat verdicts as evidence, not facts. It works out the fail rates for itself.

    Args:
        confidence: How sure it must be before it answers: at least 0.5, and at most 0.999999.
        repeat_cost: The price of probing a candidate again. Default: its first price.
        builds_kept: How many of the latest candidates can be probed again at that price. Default: all.

    Raises:
        TypeError, ValueError: An argument is not as above.

    Example:
        >>> import costsearch as cs, random
        >>> chance = random.Random(1).random
        >>> search = cs.Search(cs.Bisection(100, cost=40), flaky=cs.Flaky(repeat_cost=1))
        >>> search.run(lambda k: k < 61 or chance() > 0.3).first_fail
        61
    """


class Metric(Noise):
    """Makes a `Search` look for a change in a number, such as a time. It needs no threshold or direction.

    The test returns a reading. Each probe reads a candidate and the search's `reference`, in a row.

    Args:
        confidence: How sure it must be before it answers: at least 0.5, and at most 0.999999.
        repeat_cost: The price of reading a candidate, or the reference, again. Default: its first price.
        builds_kept: How many of the latest candidates can be read again at that price. Default: all.

    Raises:
        TypeError, ValueError: An argument is not as above.

    Example:
        >>> import costsearch as cs
        >>> result = cs.Search(cs.Bisection(100), metric=cs.Metric()).run(lambda k: 10 if k < 61 else 12)
        >>> result.first_fail, round(result.ratio, 2)
        (61, 1.2)
    """
