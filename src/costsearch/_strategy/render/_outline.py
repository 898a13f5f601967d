"""Unfolds a strategy, to a depth, into the branches that every picture of its tree is drawn from.

Labels here are already `printable`. Each format adds its own quoting.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from costsearch._core.errors import MOST_EXPLICIT, TooLargeError
from costsearch._core.inputs import read_count, show
from costsearch._core.model import Model
from costsearch._core.problem import Problem, model_of
from costsearch._core.words import brief_number, number, printable, shortened
from costsearch._solvers.chooser import Chooser, Span, Split
from costsearch._strategy.render._screen import packed

MOST_BRANCHES = 250_000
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


class Outline(NamedTuple):
    """A decision tree in preorder, lower side first."""

    branches: Sequence[Branch]
    cut_at: int | None  # the depth, if anything is cut off

    def title(self, spell: Callable[[float], str] = number) -> str:
        cut = "" if self.cut_at is None else f", cut at depth {self.cut_at}"
        return f"worst cost {spell(self.branches[0].ahead)}{cut}"

    def drawn_title(self) -> str:
        return f"{self.title(brief_number)}; the dearest path is bold"


def unfold(problem: Problem, chooser: Chooser, max_depth: int | None, most: int = MOST_BRANCHES) -> Outline:
    """The first `max_depth` guesses of every path. More than `most` branches raise `TooLargeError`."""
    model = model_of(problem)
    depth_limit = _depth_limit(problem, max_depth, most)
    whole = Span(0, model.n)
    if model.n > MOST_EXPLICIT:
        # If the whole tree is too large to cost, so are its cuts together, though each might be let through.
        chooser.worst_cost(model, whole)

    branches: list[Branch] = []
    waiting = [Branch(whole)]
    while waiting:
        branch = waiting.pop()
        span = branch.span
        if span.size <= model.free_size:
            branch.words = _answer_words(problem, span.lo)
        elif branch.depth >= depth_limit:
            branch.kind = "cut"
            branch.words = _range_words(problem, span)
            branch.ahead = chooser.worst_cost(model, span)
        else:
            split = chooser.split(model, span)
            branch.kind = "guess"
            branch.words = "probe" if model.open_ended else "guess", _label(problem, split.guess)
            parent = len(branches)
            for side, reply, price in reversed(_replies(model, split)):
                waiting.append(Branch(side, parent, branch.depth + 1, reply, price, branch.paid + price))
        branches.append(branch)
        if len(branches) > most:
            raise _too_large(depth_limit, most)

    _mark_dearest(branches)
    is_cut = any(branch.kind == "cut" for branch in branches)
    return Outline(branches, depth_limit if is_cut else None)


def _depth_limit(problem: Problem, max_depth: int | None, most: int) -> int:
    model = model_of(problem)
    whole_size = 2 * model.n + 1 if model.open_ended else model.n
    if max_depth is None:
        return model.n if whole_size <= _MOST_SHOWN_WHOLE else _DEFAULT_DEPTH
    depth = read_count("max_depth", max_depth, least=0)
    # Only a walk tells a thin tree from a bushy one, but one that could be this long is not started.
    if whole_size > MOST_BRANCHES and depth > _depth_that_fits(MOST_BRANCHES):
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


def _label(problem: Problem, position: int) -> str:
    return printable(problem.candidates[position])


def _answer_words(problem: Problem, position: int) -> tuple[str, ...]:
    model = model_of(problem)
    if not model.open_ended:
        return "it is", _label(problem, position)
    if position == model.n:
        return ("all pass",)
    return "first fail", _label(problem, position)


def _range_words(problem: Problem, span: Span) -> tuple[str, ...]:
    first = _label(problem, span.lo)
    last = _label(problem, span.hi - 1)
    if span.size == 1:
        return (first,)
    if isinstance(problem.candidates, range):
        return (f"{first}..{last}",)
    return first, "..", last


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
