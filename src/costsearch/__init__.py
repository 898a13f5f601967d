"""The cheapest way to search an ordered range when every guess has a price."""

from costsearch import _version
from costsearch._amount import get_money_amount
from costsearch._kernels import backend

__version__ = _version.VERSION
__all__ = [
    "SKIP",
    "Bisection",
    "Command",
    "Commits",
    "CostTable",
    "Figures",
    "Flaky",
    "Forecast",
    "Game",
    "Metric",
    "Node",
    "Result",
    "Search",
    "Sizes",
    "Skip",
    "Step",
    "Strategy",
    "TooLargeError",
    "backend",
    "cost_table",
    "get_money_amount",
    "greedy",
    "midpoint",
    "money_amounts",
    "solve",
]

# The other names load on first use, from the first of these modules to have them. Each needs those before it.
_HOMES = ("_core", "_strategy", "_search", "_run")

TYPE_CHECKING = False  # type checkers take it as true, and importing `typing` is slow
if TYPE_CHECKING:
    from costsearch._core.errors import TooLargeError
    from costsearch._core.problem import Bisection, Game
    from costsearch._run import Command
    from costsearch._search import (
        SKIP,
        Commits,
        Figures,
        Flaky,
        Forecast,
        Metric,
        Result,
        Search,
        Sizes,
        Skip,
    )
    from costsearch._strategy import (
        CostTable,
        Node,
        Step,
        Strategy,
        cost_table,
        greedy,
        midpoint,
        money_amounts,
        solve,
    )
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if name in (found := vars(import_module(f"{__name__}.{home}"))):
                return globals().setdefault(name, found[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list({*globals(), *__all__})


del TYPE_CHECKING
