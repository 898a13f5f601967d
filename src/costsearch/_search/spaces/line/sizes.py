"""`Sizes`: evenly spaced integers for a search."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, SupportsFloat, SupportsIndex

from costsearch._core.cheap import PriceRule
from costsearch._core.errors import Argument, TooLargeError, worded
from costsearch._core.inputs import read_count, read_number, show
from costsearch._core.problem import Staged
from costsearch._core.types import Amount
from costsearch._search.spaces.prices import read_price_rule

LARGEST = 10**18


@dataclass(frozen=True, init=False, repr=False)
class Sizes(Staged[int]):
    """The integers first, first + step, ... for a `Search`. They are never listed.

    Args:
        first: The smallest size.
        last: The largest. With none, they go up to 10**18, and no probe is more than twice the largest size
            that has passed, or one step more, until something fails.
        step: The distance between sizes.
        precision: The search is done once first_fail <= last_pass * (1 + precision).
        cost: A number, or a function of the size. With `int`, a size costs its own value.
        fail_cost: The whole cost of a probe that fails. Default: `cost`.
        start: The first probe. From a pass it doubles, and from a fail it halves, until it has both.

    Raises:
        TypeError, ValueError: An argument is not as above.
        TooLargeError: A size is past 10**18.

    Example:
        >>> import costsearch as cs
        >>> result = cs.Search(cs.Sizes(1, precision=0.01, cost=int)).run(lambda size: size <= 70_000)
        >>> result.last_pass <= 70_000 < result.first_fail <= 1.01 * result.last_pass
        True
    """

    first: int
    last: int | None
    step: int
    _: KW_ONLY
    precision: float
    cost: PriceRule
    fail_cost: PriceRule | None
    start: int | None = None

    def __init__(  # noqa: PLR0913 - the public arguments
        self,
        first: SupportsIndex,
        last: SupportsIndex | None = None,
        step: SupportsIndex = 1,
        *,
        precision: SupportsFloat = 0,
        cost: Amount | Callable[[int], Any] = 1,
        fail_cost: Amount | Callable[[int], Any] | None = None,
        start: SupportsIndex | None = None,
    ) -> None:
        share = read_number("precision", precision)
        if share > LARGEST:
            raise ValueError(f"precision is a share, such as 0.01, and at most 10**18, not {show(share)}")
        # Doubling, shares and sizes as prices mean nothing below zero.
        is_signed = last is not None and not share and cost is not int and fail_cost is not int
        smallest = read_count("first", first, least=-LARGEST if is_signed else 0)
        largest = None if last is None else read_count("last", last, least=smallest)
        top = smallest if largest is None else largest
        if top > LARGEST:
            raise TooLargeError(f"sizes go up to 10**18, not {show(top)}; use a larger unit")
        vars(self).update(
            first=smallest,
            last=largest,
            step=read_count("step", step),
            precision=share,
            cost=read_price_rule("cost", cost),
            fail_cost=None if fail_cost is None else read_price_rule("fail_cost", fail_cost),
            start=None if start is None else read_count("start", start, least=-LARGEST),
        )
        if self.start is not None and self.start not in self.candidates:
            raise worded(ValueError, Argument("start"), f" must be one of the sizes, not {show(start)}")

    @property
    def candidates(self) -> range:
        """The sizes, as a `range`.

        Example:
            >>> import costsearch as cs
            >>> cs.Sizes(32, 4096, 32).candidates
            range(32, 4097, 32)
        """
        return range(self.first, (LARGEST if self.last is None else self.last) + 1, self.step)

    def __repr__(self) -> str:
        text = f"{self.first}.." if self.last is None else f"{self.first}..{self.candidates[-1]}"
        if self.step > 1:
            text += f" in steps of {self.step}"
        if self.precision:
            text += f", within {self.precision * 100:g}%"
        return f"<Sizes {text}>"
