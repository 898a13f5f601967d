"""The only place where a back end is chosen."""

import os
import warnings
from types import ModuleType
from typing import TYPE_CHECKING

from costsearch._kernels import python
from costsearch._kernels._buffers import (
    Guesses,
    Numbers,
    OverMemoryLimit,
    Report,
    cell_count,
    new_tree,
    row_start,
    zeros,
)

__all__ = ["Guesses", "Numbers", "OverMemoryLimit", "Report", "cell_count", "new_tree", "row_start", "zeros"]

_SLOW_MICROSECONDS = 10**6

_asked = os.environ.get("COSTSEARCH_BACKEND") or "auto"
if _asked not in ("auto", "compiled", "python"):
    raise ImportError(f"COSTSEARCH_BACKEND must be auto, compiled or python, not {_asked!r}")

# The package of kernels in use. The compiled one has the same modules and signatures.
twins = python
why_not_compiled = "COSTSEARCH_BACKEND=python" if _asked == "python" else None
_owes_warning = False

if _asked != "python" and not TYPE_CHECKING:
    try:
        from costsearch._kernels import compiled as twins
    except ImportError as error:
        if _asked == "compiled":
            raise ImportError(
                f"COSTSEARCH_BACKEND=compiled, but the extension did not load: {error}"
            ) from error
        why_not_compiled, _owes_warning = f"the extension did not load: {error}", True


def backend() -> str:
    """Which kernels are in use: "compiled" or "python"."""
    return "python" if twins is python else "compiled"


def twins_for(numbers: Numbers) -> ModuleType:
    """Integers past 64 bits come as a list, which only Python can read."""
    return python if isinstance(numbers, list) else twins


def warn_if_slow(python_microseconds: int) -> None:
    """Warn, once, before long work on a fallback that nobody asked for."""
    global _owes_warning
    if _owes_warning and python_microseconds >= _SLOW_MICROSECONDS:
        _owes_warning = False
        warnings.warn(
            f"costsearch is using its much slower pure-Python fallback, because {why_not_compiled}. "
            "Reinstall it with a C compiler at hand, or set COSTSEARCH_BACKEND=python to accept this.",
            RuntimeWarning,
            stacklevel=2,
        )
