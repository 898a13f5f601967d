"""How the prices of `Commits` and `Sizes` are read and stored. Each is a number or a function."""

from collections.abc import Iterable, Mapping
from typing import Any

from costsearch._core.cheap import PriceMap, PriceRule
from costsearch._core.inputs import is_one_number, look_up, read_number, show


def missing_function(candidate: Any) -> float:
    """Stands for a function, which a journal cannot hold."""
    raise ValueError(
        "a cost of this search was a function; give it again, as in Search.open(journal, cost=...)"
    )


def read_price_rule(name: str, given: Any) -> PriceRule:
    if callable(given):
        return given  # type: ignore[no-any-return]
    if not is_one_number(given):
        raise TypeError(f"{name} must be a number or a function of the candidate, not {show(given)}")
    return read_number(name, given)


def read_price_of(name: str, candidate: Any, price: Any) -> float:
    if type(price) is int and price >= 0:
        return price
    return read_number(f"{name} of candidate {show(candidate)}", price)


def read_prices(name: str, given: Mapping[Any, Any], candidates: Iterable[Any]) -> dict[Any, float]:
    return {each: read_price_of(name, each, look_up(name, given, each)) for each in candidates}


def is_function(price: Any) -> bool:
    """Whether a journal cannot hold it. It may then give another answer tomorrow."""
    if isinstance(price, PriceMap):  # the keys of JSON are text
        return callable(price.usual) or not all(isinstance(label, str) for label in price.exceptions)
    return callable(price) and price is not int


def dump_price(price: PriceRule | None) -> Any:
    if is_function(price):
        return "function"
    if isinstance(price, PriceMap):
        return {"usual": price.usual, "exceptions": price.exceptions}
    return "size" if price is int else price


def load_price(name: str, data: dict[str, Any], known: Any) -> Any:
    """The price of this name in a stored problem. A function is taken from the `known` problem."""
    stored = data[name]
    if isinstance(stored, dict):
        exceptions = dict(stored["exceptions"])
        return PriceMap(read_number(name, stored["usual"]), read_prices(name, exceptions, exceptions))
    if stored == "function":
        function = getattr(known, name, None)
        return function if is_function(function) else missing_function
    if stored == "size":
        return int
    return None if stored is None else read_number(name, stored)
