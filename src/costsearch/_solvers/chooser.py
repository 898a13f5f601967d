"""A chooser says what to guess in a range. It is all that a method adds to a problem to make a strategy."""

from abc import ABC, abstractmethod
from array import array
from typing import Any, NamedTuple

from costsearch import _kernels
from costsearch._core.errors import check_explicit
from costsearch._core.model import Model, finite
from costsearch._kernels import Guesses

MOST_LISTED = 100_000  # JSON holds a larger tree as its rule, if it has one


class Span(NamedTuple):
    """The positions [lo, hi), with the place of their subtree in the whole tree's preorder."""

    lo: int
    hi: int
    place: int = 0
    fails: int = 0  # the answers of "fail", or "lower", on the way here
    hint: Any = None  # what the chooser learned of this range while it split the parent

    @property
    def size(self) -> int:
        return self.hi - self.lo


class Split(NamedTuple):
    guess: int
    lower: Span
    higher: Span


def split_at(span: Span, guess: int, lower_hint: Any = None, higher_hint: Any = None) -> Split:
    lo, hi, place, fails, _ = span
    lower = Span(lo, guess, place + 1, fails + 1, lower_hint)
    higher = Span(guess + 1, hi, place + 1 + guess - lo, fails, higher_hint)
    return Split(guess, lower, higher)


def most_fails(guesses: Guesses) -> int:
    """On any path of a bisection's tree."""
    # A guess is on the lower side of each earlier, larger guess that nothing larger has followed.
    failed: list[int] = []
    most = 0
    for guess in guesses:
        while failed and failed[-1] < guess:
            failed.pop()
        failed.append(guess)
        most = max(most, len(failed))
    return most


class Chooser(ABC):
    """Only `split` is needed. The figures walk the whole tree, unless a method knows a quicker way.

    Spans passed to a chooser are the whole range or come from its own `split`, and are not empty.
    """

    python_microseconds_per_guess = 0  # to list the tree on the fallback, which warns before long work

    @abstractmethod
    def split(self, model: Model, span: Span) -> Split: ...

    def rule(self, model: Model) -> str | None:
        """The name that JSON holds in place of a large tree, if the problem and that name decide the tree."""
        return None

    def guesses(self, model: Model, span: Span) -> Guesses:
        """The whole tree for `span`, in preorder."""
        check_explicit(span.size, "a walk over the whole tree", "follow single paths instead")
        _kernels.warn_if_slow(self.python_microseconds_per_guess * span.size)
        preorder = array("i")
        waiting = [span]
        while waiting:
            part = waiting.pop()
            subtree = self._subtree(model, part)
            if subtree is None:
                split = self.split(model, part)
                preorder.append(split.guess)
                waiting += [side for side in (split.higher, split.lower) if side.size]
            elif part is span:
                return subtree  # with no copy
            else:
                preorder.extend(subtree)
        return preorder

    def worst_cost(self, model: Model, span: Span) -> float:
        guesses = self.guesses(model, span)
        pricing = model.pricing(model.typecode(model.dearest * model.n))
        return finite(_kernels.twins_for(pricing.passing).walk.worst_cost(guesses, pricing))

    def counted_mean(self, model: Model) -> float | None:
        """The expected cost of the whole tree, if it can be had with no walk."""
        return None

    def counted_height(self, model: Model) -> int | None:
        """The guesses on its longest path, likewise."""
        return None

    def _subtree(self, model: Model, span: Span) -> Guesses | None:
        """All the guesses for `span`, if they can be had sooner than one by one."""
        return None


class Listed(Chooser):
    """A tree whose guesses are all known. So is its worst cost, if the method found that anyway."""

    def __init__(self, preorder: Guesses, whole_worst_cost: float | None = None) -> None:
        self.preorder = preorder
        self._whole_worst_cost = whole_worst_cost

    def split(self, model: Model, span: Span) -> Split:
        return split_at(span, self.preorder[span.place])

    def worst_cost(self, model: Model, span: Span) -> float:
        if self._whole_worst_cost is not None and span.size == model.n:
            return self._whole_worst_cost
        return super().worst_cost(model, span)

    def _subtree(self, model: Model, span: Span) -> Guesses:
        return self.preorder[span.place : span.place + span.size]
