"""What every method is given besides its model: limits to keep to, and a meter for its progress."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from costsearch._core.errors import Argument, TooLargeError, worded
from costsearch._core.inputs import read_count, show
from costsearch._kernels import OverMemoryLimit, Report

NO_LIMIT = 1 << 62  # on work; `sys.maxsize` would be a real one on a 32-bit Python
_DEFAULT_MAX_MEMORY = 4 << 30
_MAX_MEMORY = Argument("max_memory")
_USE_FEWER = "use fewer candidates"

Progress: TypeAlias = bool | Callable[[float], object] | None


class Limits(NamedTuple):
    """The threads, memory and time that a method may use."""

    threads: int | None = None
    memory: int = _DEFAULT_MAX_MEMORY
    must_be_quick: bool = False  # a method then gives up what would take this back end over a few seconds

    @classmethod
    def read(cls, threads: object, max_memory: object) -> "Limits":
        return cls(
            None if threads is None else read_count("threads", threads),
            _DEFAULT_MAX_MEMORY if max_memory is None else read_count("max_memory", max_memory, least=0),
        )

    def usable_threads(self) -> int:
        """As many as were asked for, or else one for each core that this process may use."""
        if self.threads:
            return self.threads
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

    def check_time(self, is_quick: bool) -> None:
        if self.must_be_quick and not is_quick:
            raise TooLargeError("an exact solution would take more than a few seconds")

    def check_memory(self, need: int, subject: str, way_out: str = _USE_FEWER) -> None:
        if need > self.memory:
            raise self._refusal(f"{subject} needs {describe_bytes(need)}", way_out)

    @contextmanager
    def memory_beside(self, fixed: int, subject: str, need: str = "more memory") -> Iterator[int]:
        """The bytes that are left, for a kernel that learns its need only as it goes."""
        try:
            if fixed > self.memory:
                raise OverMemoryLimit
            yield min(self.memory, NO_LIMIT, sys.maxsize) - fixed
        except OverMemoryLimit:
            raise self._refusal(f"{subject} needs {need}", _USE_FEWER) from None

    def _refusal(self, need: str, way_out: str) -> TooLargeError:
        is_limit = f" is {describe_bytes(self.memory)}; raise "
        return worded(TooLargeError, f"{need}, but ", _MAX_MEMORY, is_limit, _MAX_MEMORY, f", or {way_out}")


def describe_bytes(count: int) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20)):
        if count >> shift:
            return f"{count:,} bytes ({count / (1 << shift):,.1f} {unit})"
    return f"{count:,} bytes"


class Meter:
    """Reports progress. It passes on only rising fractions below 1, even when one method follows another."""

    def __init__(self, listener: Report) -> None:
        self._listener = listener
        self._done = 0.0

    def part(self, share: float = 1.0) -> Report:
        """A report function whose 0..1 covers `share` of what is left."""
        listener = self._listener
        start = self._done
        if listener is None:
            return None

        def report(fraction: float) -> None:
            done = start + (1 - start) * share * fraction
            if self._done < done < 1:
                self._done = done
                listener(done)

        return report


@contextmanager
def metered(progress: Progress) -> Iterator[Meter]:
    """The meter for a `progress` argument. It reports 0 on entry, and 1 if the work ends well."""
    if progress is None or progress is False:
        yield Meter(None)
    elif progress is True:
        with progress_bar() as bar, metered(bar) as meter:
            yield meter
    elif callable(progress):
        progress(0.0)
        yield Meter(progress)
        progress(1.0)
    else:
        raise TypeError(f"progress must be True, False, None or a function, not {show(progress)}")


@contextmanager
def progress_bar(delay: float = 0.0) -> Iterator[Callable[[float], object]]:
    """A bar on standard error. With a delay, it shows only for long work and is wiped afterwards."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # every update is looked at, so it needs no thread, which a browser lacks

    layout = "solving {percentage:3.0f}%|{bar}| {elapsed}"
    with Bar(total=1000, bar_format=layout, delay=delay, leave=not delay, miniters=0) as bar:
        yield lambda fraction: bar.update(int(1000 * fraction) - bar.n)
