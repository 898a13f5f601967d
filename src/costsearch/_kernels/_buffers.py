"""The flat buffers that kernels of both back ends read and write.

Every `import costsearch` runs this file, so its imports wait until they are needed.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    # An array or a memoryview of one numeric type, or a list when integers pass 64 bits.
    Numbers: TypeAlias = Any
    Guesses: TypeAlias = Sequence[int]
    Report: TypeAlias = Callable[[float], object] | None
else:
    Numbers = Guesses = Report = object

_HUGE_PAGE = 2 << 20


def zeros(typecode: str, count: int) -> Numbers:
    """Return `count` zeros. A large buffer takes up memory only where it is written."""
    import array

    zero = array.array(typecode, [0])
    size = count * zero.itemsize
    if size < _HUGE_PAGE:
        return zero * count
    import mmap
    from contextlib import suppress

    if not hasattr(mmap, "MAP_PRIVATE"):
        return zero * count
    try:
        pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except (OSError, OverflowError) as error:
        raise MemoryError(f"the system refused {size:,} bytes") from error
    with suppress(AttributeError, OSError):  # only a hint: it saves most of the page faults
        pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages).cast(typecode)  # type: ignore[call-overload]


def bytes_of(number: float) -> int:
    """The memory that a Python number takes. PyPy cannot tell, and is given an estimate."""
    return sys.getsizeof(number, 32 + number.bit_length() // 7 if isinstance(number, int) else 24)


def row_start(n: int, lo: int) -> int:
    """A table holds range [lo, hi) at ``row_start(n, lo) + hi``, for 0 <= lo <= hi <= n."""
    return lo * n - lo * (lo - 1) // 2


def cell_count(n: int) -> int:
    return row_start(n, n) + n + 1


def new_tree(n: int) -> "array[int]":
    import array

    return array.array("i", [0]) * n


def typecode_of(buffer: Numbers) -> str:
    return memoryview(buffer).format


class OverMemoryLimit(Exception):
    """A kernel whose need is not known beforehand has reached its limit."""


class OutOfSteps(Exception):
    """A kernel has taken as many steps as it was allowed."""
