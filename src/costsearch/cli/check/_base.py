"""What a solution is to the checker: a function from n to an answer."""

from collections.abc import Callable
from typing import TypeAlias

Ask: TypeAlias = Callable[[int], float]


class NoAnswerError(Exception):
    """The solution gave no number. The message says what it did, and follows "your solution"."""


def too_slow(timeout: float) -> NoAnswerError:
    return NoAnswerError(f"took more than {timeout:g} s (--timeout allows more)")
