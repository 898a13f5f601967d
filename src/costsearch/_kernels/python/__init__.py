"""The pure-Python kernels: the readable statement of each method.

../pricing.py has the terms that they share. A tree is the list of its guesses in preorder.
"""

__all__ = [
    "capped",
    "classic",
    "columns",
    "expected",
    "frontier",
    "greedy",
    "interval",
    "merge",
    "recurrence",
    "rising",
    "sparse",
    "topdown",
    "walk",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from costsearch._kernels.python import (
        capped,
        classic,
        columns,
        expected,
        frontier,
        greedy,
        interval,
        merge,
        recurrence,
        rising,
        sparse,
        topdown,
        walk,
    )
else:  # each loads on first use

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return __import__(f"{__name__}.{name}", fromlist=["__name__"])
