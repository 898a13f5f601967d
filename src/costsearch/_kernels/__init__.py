"""The only place where a back end is chosen.

Every `import costsearch` runs this file and `_buffers`, so they import next to nothing. Each kernel is
loaded when it is first used.
"""

import os

from costsearch._kernels import python
from costsearch._kernels._buffers import (
    Guesses,
    Numbers,
    OutOfSteps,
    OverMemoryLimit,
    Report,
    bytes_of,
    cell_count,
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
    "row_start",
    "zeros",
]

LARGEST_CLASSIC = 10**17
_SLOW_MICROSECONDS = 10**6

_asked = os.environ.get("COSTSEARCH_BACKEND") or "auto"
if _asked not in ("auto", "compiled", "python"):
    raise ImportError(f"COSTSEARCH_BACKEND must be auto, compiled or python, not {_asked!r}")

_has_warned = False
_load_error: str | None = None  # until the compiled kernels have all been tried

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Literal

    twins = python  # the kernels in use; the compiled ones have the same names and signatures
    _BackendName = Literal["compiled", "python"]
else:
    _BackendName = str

    class _Twins:
        """Each kernel by name: the compiled one, or its Python twin if that does not load."""

        def __getattr__(self, name):
            try:
                kernel = _compiled(name)
            except ImportError:
                kernel = getattr(python, name)
            setattr(self, name, kernel)
            return kernel

    twins = python if _asked == "python" else _Twins()


def backend() -> _BackendName:
    """Which kernels are in use. The environment variable COSTSEARCH_BACKEND chooses, on import.

    Returns:
        "compiled", or "python" for the fallback, which solves to the same results more slowly.

    Example:
        >>> import costsearch as cs
        >>> cs.backend() in ("compiled", "python")
        True
    """
    return "python" if why_not_compiled() else "compiled"


def why_not_compiled() -> str:
    """Empty if every compiled kernel loads."""
    global _load_error
    if twins is python:
        return "COSTSEARCH_BACKEND=python"
    if _load_error is None:
        try:
            for name in python.__all__:
                _compiled(name)
            _load_error = ""
        except ImportError as error:
            _load_error = f"the extension did not load: {error}"
    return _load_error


def twins_for(numbers: Numbers, largest_sum: int = 0) -> "ModuleType":
    """Only Python can read a list or tuple, which integers past 64 bits come in, or sum past 64 bits."""
    return python if isinstance(numbers, list | tuple) or largest_sum >> 63 else twins


def warn_if_slow(python_microseconds: int) -> None:
    """Warn, once, before long work on a fallback that nobody asked for."""
    global _has_warned
    is_slow = python_microseconds >= _SLOW_MICROSECONDS
    if is_slow and _asked == "auto" and not _has_warned and why_not_compiled():
        import warnings

        _has_warned = True
        warnings.warn(
            f"costsearch is using its much slower pure-Python fallback, because {why_not_compiled()}. "
            "Reinstall it with a C compiler at hand and pip's --force-reinstall --no-binary costsearch, or "
            "set COSTSEARCH_BACKEND=python to accept this.",
            RuntimeWarning,
            stacklevel=2,
        )


def _compiled(name: str) -> "ModuleType":
    return __import__(f"{__name__}.compiled.{name}", fromlist=["__name__"])


if _asked == "compiled" and why_not_compiled():
    raise ImportError(f"COSTSEARCH_BACKEND=compiled, but {why_not_compiled()}")
