"""What one call of a kernel may use: counted steps and memory, and recursion of any depth."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

from costsearch._kernels._buffers import OutOfSteps, OverMemoryLimit, Report

_Result = TypeVar("_Result")
# A function that calls others of its kind by yielding them, and is sent what they return.
Call: TypeAlias = Generator[Any, Any, _Result]
_STEPS_BETWEEN_REPORTS = 5000


class Work:
    def __init__(self, most_steps: float, most_memory: float, report: Report) -> None:
        self.steps = 0
        self.fraction_done = 0.0
        self._most_steps = most_steps
        self._memory_left = most_memory
        self._report = report
        self._reported_steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._most_steps:
            raise OutOfSteps
        if self._report and self.steps > self._reported_steps + _STEPS_BETWEEN_REPORTS:
            self._reported_steps = self.steps
            self._report(self.fraction_done)

    def hold(self, amount: int) -> None:
        """In the unit of `most_memory`. A negative amount gives memory back."""
        self._memory_left -= amount
        if self._memory_left < 0:
            raise OverMemoryLimit


def run(call: Call[_Result]) -> _Result:
    """Keeps the calls in a list, since a tree may be far deeper than Python's stack."""
    calls = [call]
    result: Any = None
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result = None
        except StopIteration as returned:
            calls.pop()
            result = returned.value
    return result  # type: ignore[no-any-return]
