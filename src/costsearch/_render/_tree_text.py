"""A decision tree as indented text."""

from collections.abc import Iterator

from costsearch._render._rows import Outline
from costsearch._render._screen import Screen
from costsearch._render._words import number

# A branch with a sibling below it, the last branch, and the line that passes a sibling's subtree.
_BOX_GUIDES = ("├─ ", "└─ ", "│  ")
_ASCII_GUIDES = ("|- ", "`- ", "|  ")
_BLANK = "   "
# Deeper branches give their depth as a number, or a long chain's text would be quadratic in its length.
_MOST_INDENTS = 24
_LEAST_ROOM = 14


def tree_lines(outline: Outline, screen: Screen) -> Iterator[str]:
    branches = outline.branches
    can_draw = all(screen.spell(guide) == guide for guide in _BOX_GUIDES)
    fork, corner, passing = _BOX_GUIDES if can_draw else _ASCII_GUIDES
    last_child = {branch.parent: place for place, branch in enumerate(branches)}
    paid_width = max(len("paid"), *(len(number(branch.paid)) for branch in branches))
    # Totals stand in a column of their own, unless that would crowd out the tree.
    in_column = paid_width <= screen.width / 3
    margin = paid_width + 1 if in_column else 0
    most_indents = int(max(1, min(_MOST_INDENTS, (screen.width - margin - 2 - _LEAST_ROOM) / len(_BLANK))))

    yield from screen.wrap(f"{outline.title()}; * marks the dearest path")
    if in_column:
        yield "paid".rjust(paid_width)
    guides: list[str] = []  # what each ancestor draws beside its descendants
    for place, branch in enumerate(branches):
        text, lead = " ".join(branch.phrases()), ""
        if branch.parent is not None:
            is_last = last_child[branch.parent] == place
            text = (
                f"{branch.reply}: {text}"
                if in_column
                else f"{branch.reply}, paid {number(branch.paid)}: {text}"
            )
            if branch.depth > most_indents:
                text, lead = f"[{branch.depth}] {text}", "".join(guides)
            else:
                del guides[branch.depth - 1 :]
                lead = "".join(guides) + (corner if is_last else fork)
                guides.append(_BLANK if is_last else passing)
        paid = f"{number(branch.paid):>{paid_width}} " if in_column else ""
        first = f"{paid}{'*' if branch.dearest else ' '} {lead}"
        for line in screen.wrap(text, first, " " * (margin + 2) + "".join(guides)):
            yield screen.stress(line) if branch.dearest else line
