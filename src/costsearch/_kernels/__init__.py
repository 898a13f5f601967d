"""The only place where a back end is chosen.

Every `import costsearch` runs this file and `_buffers`, so they import next to nothing. The choice waits for
the first use of `twins`, since it takes loading every extension.
"""

import os
import sys

from costsearch._kernels._buffers import (
    Guesses,
    Numbers,
    OutOfSteps,
    OverMemoryLimit,
    Report,
    bytes_of,
    cell_count,
    new_tree,
    row_start,
    zeros,
)

__all__ = [
    "Guesses",
    "Numbers",
    "OutOfSteps",
    "OverMemoryLimit",
    "Report",
    "bytes_of",
    "cell_count",
    "new_tree",
    "row_start",
    "zeros",
]

LARGEST_CLASSIC = 10**17
_SLOW_MICROSECONDS = 10**6

_asked = os.environ.get("COSTSEARCH_BACKEND") or "auto"
if _asked not in ("auto", "compiled", "python"):
    raise ImportError(f"COSTSEARCH_BACKEND must be auto, compiled or python, not {_asked!r}")

# Through this, the functions below see the names that load on first use.
_this = sys.modules[__name__]
_classic_package = None
_has_warned = False

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Literal

    from costsearch._kernels import python

    twins = python  # the package of kernels in use; the compiled one has the same modules and signatures
    why_not_compiled: str | None
    _BackendName = Literal["compiled", "python"]
else:
    _BackendName = str

    def __getattr__(name: str) -> object:
        if name not in ("twins", "why_not_compiled"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        package, reason = _choose(_package("python").__all__)
        globals().update(twins=package, why_not_compiled=reason)
        return globals()[name]


def backend() -> _BackendName:
    """Which kernels are in use. The environment variable COSTSEARCH_BACKEND chooses, on import.

    Returns:
        "compiled", or "python" for the fallback, which gives the same results more slowly.

    Example:
        >>> import costsearch as cs
        >>> cs.backend() in ("compiled", "python")
        True
    """
    return "python" if _this.twins is _package("python") else "compiled"


def twins_for(numbers: Numbers, largest_sum: int = 0) -> "ModuleType":
    """Only Python can read a list or tuple, which integers past 64 bits come in, or sum past 64 bits."""
    return _package("python") if isinstance(numbers, list | tuple) or largest_sum >> 63 else _this.twins


def classic_twin() -> "ModuleType":
    """`twins.classic`, without loading the other kernels for its sake."""
    global _classic_package
    package = globals().get("twins") or _classic_package
    if package is None:
        _classic_package = _choose(["classic"])[0]
        package = _classic_package
    return package.classic  # type: ignore[no-any-return]


def warn_if_slow(python_microseconds: int) -> None:
    """Warn, once, before long work on a fallback that nobody asked for."""
    global _has_warned
    is_slow = python_microseconds >= _SLOW_MICROSECONDS
    if is_slow and _asked == "auto" and not _has_warned and _this.why_not_compiled:
        import warnings

        _has_warned = True
        warnings.warn(
            f"costsearch is using its much slower pure-Python fallback, because {_this.why_not_compiled}. "
            "Reinstall it with a C compiler at hand and pip's --force-reinstall --no-binary costsearch, or "
            "set COSTSEARCH_BACKEND=python to accept this.",
            RuntimeWarning,
            stacklevel=2,
        )


def _choose(kernels: list[str]) -> tuple["ModuleType", str | None]:
    """The package to take these kernels from, and the reason if it is not the compiled one."""
    if _asked == "python":
        return _package("python"), "COSTSEARCH_BACKEND=python"
    try:
        for name in kernels:
            __import__(f"{__name__}.compiled.{name}")
    except ImportError as error:
        reason = f"the extension did not load: {error}"
        if _asked == "compiled":
            raise ImportError(f"COSTSEARCH_BACKEND=compiled, but {reason}") from error
        return _package("python"), reason
    return _package("compiled"), None


def _package(name: str) -> "ModuleType":
    return __import__(f"{__name__}.{name}", fromlist=["__name__"])


if _asked == "compiled":
    backend()  # so that a missing extension fails the import
