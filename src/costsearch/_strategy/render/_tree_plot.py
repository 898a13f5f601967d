"""A decision tree drawn by matplotlib. It runs from left to right, so that long labels do not collide.

Each depth has a column, and each leaf a row. Lengths are in ems of a fixed-width font: no text is measured.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

from costsearch._core.words import brief_number
from costsearch._strategy.render._canvas import LITERAL, POINTS_PER_INCH
from costsearch._strategy.render._outline import DEAREST, FILLS, PLAIN, Branch, Outline
from costsearch._strategy.render._screen import columns

MOST_DRAWN = 1100  # branches

_FONT = {"family": "monospace", "color": "black", "ha": "left", **LITERAL}
_FONT_POINTS = 10
_CAPTION_SCALE = 0.8  # the size of the text on an edge, beside that in a box
_LONGEST_PHRASE = 48  # characters
_LONGEST_SIDE_INCHES = 160  # a larger drawing shrinks, to bound the memory for its pixels

_CHARACTER_WIDTH = 0.61
_LINE_HEIGHT = 1.3
_LEAST_ROW_HEIGHT = 2.6  # an edge's two captions need this much
_PADDING = 0.4  # between a box and its text
_ELBOW_GAP = 1.0  # from the widest box to where edges turn
_MARGIN = 1.0
_TITLE_HEIGHT = 2.0
_GAP_ABOVE_EDGE = 0.15
_GAP_BELOW_EDGE = 0.25
_PLAIN_THICKNESS = 0.08
_DEAREST_THICKNESS = 0.22


class TreeDrawing:
    def __init__(self, outline: Outline) -> None:
        branches = outline.branches
        self._branches = branches
        self._title = outline.drawn_title()
        self._texts = [branch.box_lines(_LONGEST_PHRASE) for branch in branches]

        widest_line = max(map(columns, chain(*self._texts)))
        widest_caption = max(map(len, chain(*map(_captions, branches))))
        self._elbow = widest_line * _CHARACTER_WIDTH + 2 * _PADDING + _ELBOW_GAP  # from a column's left
        self._column_width = self._elbow + widest_caption * _CHARACTER_WIDTH * _CAPTION_SCALE + 3 * _PADDING
        tree_width = max(branch.depth for branch in branches) * self._column_width + self._elbow
        self._width = max(tree_width, len(self._title) * _CHARACTER_WIDTH) + 2 * _MARGIN

        row_height = max(_LEAST_ROW_HEIGHT, max(map(len, self._texts)) * _LINE_HEIGHT + 3 * _PADDING)
        self._middles = [row * row_height for row in _middle_rows(branches)]
        self._height = 2 * self._middles[0] + _TITLE_HEIGHT + 2 * _MARGIN

    def fill(self, figure: Any) -> Any:
        """Gives an empty figure the size that the tree needs, and draws on all of it."""
        longest_side = max(self._width, self._height)
        em_inches = min(_FONT_POINTS / POINTS_PER_INCH, _LONGEST_SIDE_INCHES / longest_side)
        figure.set_size_inches(self._width * em_inches, self._height * em_inches)
        return self.draw(figure.add_axes((0, 0, 1, 1)))

    def draw(self, ax: Any) -> Any:
        """The text shrinks as far as it must to fit `ax`."""
        em_pixels = min(ax.bbox.width / self._width, ax.bbox.height / self._height)
        em_points = min(_FONT_POINTS, em_pixels * POINTS_PER_INCH / ax.figure.dpi)
        top = -_TITLE_HEIGHT - _MARGIN
        ax.set_axis_off()
        ax.set(xlim=(-_MARGIN, self._width - _MARGIN), ylim=(top + self._height, top))
        ax.text(0, -_TITLE_HEIGHT, self._title, size=em_points, va="top", **_FONT)
        for branch, lines, y in zip(self._branches, self._texts, self._middles, strict=True):
            self._draw_branch(ax, branch, "\n".join(lines), y, em_points)
        return ax

    def _draw_branch(self, ax: Any, branch: Branch, text: str, y: float, em_points: float) -> None:
        x = branch.depth * self._column_width + _PADDING
        colour, thickness = (DEAREST, _DEAREST_THICKNESS) if branch.dearest else (PLAIN, _PLAIN_THICKNESS)
        frame = {
            "boxstyle": f"round,pad={_PADDING}",
            "facecolor": FILLS[branch.kind],
            "edgecolor": colour,
            "linewidth": thickness * em_points,
            "linestyle": "dashed" if branch.kind == "cut" else "solid",
        }
        ax.text(x, y, text, size=em_points, va="center", bbox=frame, **_FONT)
        if branch.parent is None:
            return

        # The edge goes from the parent across to the elbow, up or down, and across to the box.
        parent_x = x - self._column_width
        parent_y = self._middles[branch.parent]
        elbow = parent_x - _PADDING + self._elbow
        layer = 2 if branch.dearest else 1  # where two edges overlap, the dearest shows
        pen = {"color": colour, "linewidth": thickness * em_points, "zorder": layer}
        ax.plot([parent_x, elbow, elbow, x], [parent_y, parent_y, y, y], **pen)
        above, below = _captions(branch)
        font = {"size": em_points * _CAPTION_SCALE, **_FONT}
        ax.text(elbow + _PADDING, y - _GAP_ABOVE_EDGE, above, va="bottom", **font)
        ax.text(elbow + _PADDING, y + _GAP_BELOW_EDGE, below, va="top", **font)


def _captions(branch: Branch) -> tuple[str, str]:
    """What stands above and below the edge to `branch`."""
    return branch.reply, f"paid {brief_number(branch.paid)}"


def _middle_rows(branches: Sequence[Branch]) -> list[float]:
    """Each branch stands in the middle of the rows of its leaves."""
    tops = list(accumulate((branch.kind != "guess" for branch in branches[:-1]), initial=0))
    bottoms = [top + 1 for top in tops]
    for index in reversed(range(len(branches))):
        parent = branches[index].parent
        if parent is not None:
            bottoms[parent] = max(bottoms[parent], bottoms[index])
    return [(top + bottom) / 2 for top, bottom in zip(tops, bottoms, strict=True)]
