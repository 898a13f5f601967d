"""A decision tree as indented text."""

from collections.abc import Iterator

from costsearch._core.words import number
from costsearch._strategy.render._outline import Branch, Outline
from costsearch._strategy.render._screen import Screen

# A fork to a branch with a sibling below it, a corner to a last branch, and the upright past a fork.
_BOX_GUIDES = ("├─ ", "└─ ", "│  ")
_ASCII_GUIDES = ("|- ", "`- ", "|  ")
_INDENT = 3
# Deeper branches give their depth as a number, or a long chain's text would be quadratic in its length.
_MOST_INDENTS = 24
_LEAST_ROOM = 14  # columns for a branch's own words
_HEADING = "paid"


def tree_lines(outline: Outline, screen: Screen) -> Iterator[str]:
    yield from screen.wrap(f"{outline.title()}; * marks the dearest path")
    paid_width = max(len(_HEADING), *(len(number(branch.paid)) for branch in outline.branches))
    has_paid_column = paid_width <= screen.width / 3
    margin = len("* ")
    if has_paid_column:
        yield _HEADING.rjust(paid_width)
        margin += paid_width + 1
    most_indents = max(1, min(_MOST_INDENTS, (screen.width - margin - _LEAST_ROOM) / _INDENT))
    for branch, guides, later_guides in _with_guides(outline, screen, most_indents):
        start = "* " if branch.dearest else "  "
        if has_paid_column:
            start = f"{number(branch.paid):>{paid_width}} {start}"
        text = _text(branch, with_total=not has_paid_column)
        if branch.depth > most_indents:
            text = f"[{branch.depth}] {text}"
        yield from screen.wrap(text, start + guides, " " * margin + later_guides, is_stressed=branch.dearest)


def _text(branch: Branch, with_total: bool) -> str:
    words = " ".join(branch.phrases())
    if branch.parent is None:
        return words
    if with_total:
        return f"{branch.reply}, paid {number(branch.paid)}: {words}"
    return f"{branch.reply}: {words}"


def _with_guides(outline: Outline, screen: Screen, most_indents: float) -> Iterator[tuple[Branch, str, str]]:
    """Each branch, with the guides that join it to its parent, and those for its later lines."""
    can_draw_boxes = all(screen.spell(guide) == guide for guide in _BOX_GUIDES)
    fork, corner, upright = _BOX_GUIDES if can_draw_boxes else _ASCII_GUIDES
    last_child = {branch.parent: index for index, branch in enumerate(outline.branches)}
    uprights = ""  # what the ancestors of the next line draw beside it
    for index, branch in enumerate(outline.branches):
        guides = uprights
        if 0 < branch.depth <= most_indents:
            above = uprights[: _INDENT * (branch.depth - 1)]
            is_last = last_child[branch.parent] == index
            guides = above + (corner if is_last else fork)
            uprights = above + (" " * _INDENT if is_last else upright)
        yield branch, guides, uprights
