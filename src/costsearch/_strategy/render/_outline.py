"""Unfolds a strategy, to a depth, into the branches that every picture of its tree is drawn from.

Labels here are already `printable`. Each format adds its own quoting.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from costsearch._core.errors import MOST_EXPLICIT, TooLargeError
from costsearch._core.inputs import read_count, show
from costsearch._core.model import Model
from costsearch._core.problem import Problem, model_of
from costsearch._core.words import brief_number, number, printable, shortened
from costsearch._solvers.chooser import Chooser, Span, Split
from costsearch._strategy.render._screen import packed

_MOST_BRANCHES = 250_000
# With no depth given, a tree this small is shown whole, and any other is cut at the default depth.
_MOST_SHOWN_WHOLE = 127
_DEFAULT_DEPTH = 4
_BOX_CHARACTERS = 18  # on a line of a drawn branch, unless one phrase has more

# The colours of a drawn tree. The dearest path is thicker too, so colour is never the only sign.
PLAIN = "#777777"
DEAREST = "#c62828"
FILLS = {"guess": "#e3eefa", "answer": "#e4f4e0", "cut": "#f4f4f4"}


@dataclass(slots=True)
class Branch:
    """One line of a decision tree's picture: a guess, an answer, or a subtree that is cut off."""

    span: Span
    parent: int | None = None  # its index among the branches
    depth: int = 0
    reply: str = ""  # to the parent's guess
    price: float = 0  # of that reply
    paid: float = 0  # on the way here
    kind: Literal["guess", "answer", "cut"] = "answer"
    words: tuple[str, ...] = ()  # what it says; a picture may break the line between them
    ahead: float = 0  # the most that is still to pay
    dearest: bool = False

    def phrases(self, spell: Callable[[float], str] = number) -> tuple[str, ...]:
        if self.kind == "cut":
            return (*self.words, f"(up to {spell(self.ahead)} more)")
        return self.words

    def box_lines(self, longest_phrase: int) -> list[str]:
        phrases = [shortened(phrase, longest_phrase) for phrase in self.phrases(brief_number)]
        return packed(phrases, _BOX_CHARACTERS)


class Outline:
    """The first `max_depth` guesses of every path, in preorder. Past `most` branches it is too large."""

    def __init__(
        self, problem: Problem, chooser: Chooser, max_depth: int | None, most: int = _MOST_BRANCHES
    ) -> None:
        self._model = model_of(problem)
        self._candidates = problem.candidates
        self._chooser = chooser
        self._depth = _depth_limit(self._model, max_depth, most)
        whole = Span(0, self._model.n)
        if whole.size > MOST_EXPLICIT:
            # If the whole is too large to cost, so are its cuts together, though each might be let through.
            chooser.worst_cost(self._model, whole)
        self.branches: list[Branch] = []
        waiting = [Branch(whole)]
        while waiting:
            branch = waiting.pop()
            index = len(self.branches)
            for side, reply, price in reversed(self._fill_in(branch)):
                waiting.append(Branch(side, index, branch.depth + 1, reply, price, branch.paid + price))
            self.branches.append(branch)
            if len(self.branches) > most:
                raise _too_large(self._depth, most)
        _mark_dearest(self.branches)

    def title(self, spell: Callable[[float], str] = number) -> str:
        title = f"worst cost {spell(self.branches[0].ahead)}"
        if any(branch.kind == "cut" for branch in self.branches):
            title += f", cut at depth {self._depth}"
        return title

    def drawn_title(self) -> str:
        return f"{self.title(brief_number)}; the dearest path is bold"

    def _fill_in(self, branch: Branch) -> list[tuple[Span, str, float]]:
        """Settles what the branch is and says, and returns the replies that follow it."""
        model = self._model
        span = branch.span
        if span.size <= model.free_size:
            branch.words = self._answer_words(span.lo)
            return []
        if branch.depth >= self._depth:
            branch.kind = "cut"
            branch.words = self._range_words(span)
            branch.ahead = self._chooser.worst_cost(model, span)
            return []
        split = self._chooser.split(model, span)
        branch.kind = "guess"
        branch.words = "probe" if model.open_ended else "guess", printable(self._candidates[split.guess])
        return _replies(model, split)

    def _answer_words(self, position: int) -> tuple[str, ...]:
        if position == self._model.n:
            return ("all pass",)
        return "first fail" if self._model.open_ended else "it is", printable(self._candidates[position])

    def _range_words(self, span: Span) -> tuple[str, ...]:
        first = printable(self._candidates[span.lo])
        last = printable(self._candidates[span.hi - 1])
        if span.size == 1:
            return (first,)
        if isinstance(self._candidates, range):
            return (f"{first}..{last}",)
        return first, "..", last


def _depth_limit(model: Model, max_depth: int | None, most: int) -> int:
    whole_size = 2 * model.n + 1 if model.open_ended else model.n
    if max_depth is None:
        return model.n if whole_size <= _MOST_SHOWN_WHOLE else _DEFAULT_DEPTH
    depth = read_count("max_depth", max_depth, least=0)
    # Only a walk tells a thin tree from a bushy one, but one that could be this long is not started.
    if whole_size > _MOST_BRANCHES and depth > _depth_that_fits(_MOST_BRANCHES):
        raise _too_large(depth, most)
    return depth


def _depth_that_fits(branch_count: int) -> int:
    """A full tree of depth d has 2**(d + 1) - 1 branches."""
    return branch_count.bit_length() - 2


def _too_large(depth: int, most: int) -> TooLargeError:
    return TooLargeError(
        f"this picture holds at most {most:,} branches, too few for depth {show(depth)}; "
        f"a depth of {_depth_that_fits(most)} always fits"
    )


def _replies(model: Model, split: Split) -> list[tuple[Span, str, float]]:
    """The replies to a guess that are drawn: the range that each leaves, its word and its price."""
    guess, lower, higher = split
    failing = model.failing[guess]
    passing = model.passing[guess]
    if model.open_ended:
        return [(lower, "fail", failing), (higher, "pass", passing)]
    replies = []
    if lower.size:
        replies.append((lower, "lower", failing))
    if higher.size:
        replies.append((higher, "higher", passing))
    elif not model.free_hit and (not lower.size or passing > failing):
        # A paid hit is drawn only where no miss costs as much.
        replies.append((Span(guess, guess), "correct", passing))
    return replies


def _mark_dearest(branches: list[Branch]) -> None:
    """Sums from the leaves up, as the solvers do. Of equally dear paths, the lowest is marked."""
    dearest_child: dict[int, int] = {}
    for child in reversed(range(len(branches))):
        parent = branches[child].parent
        cost = branches[child].price + branches[child].ahead
        if parent is not None and cost >= branches[parent].ahead:
            branches[parent].ahead = cost
            dearest_child[parent] = child
    index: int | None = 0
    while index is not None:
        branches[index].dearest = True
        index = dearest_child.get(index)
