"""A decision tree drawn by matplotlib, from left to right so that long labels do not collide.

Lengths are in ems of a fixed-width font, which lets the layout be found without measuring any text.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from costsearch._render._canvas import LITERAL, POINTS_PER_INCH
from costsearch._render._palette import DEAREST, FILLS, PLAIN
from costsearch._render._rows import Branch, Outline
from costsearch._render._words import brief_number, columns, packed, shortened

MOST_BRANCHES = 1100

_FONT_POINTS = 10
_LONGEST_SIDE_INCHES = 160  # a larger drawing shrinks, to bound the memory for its pixels
_CHARACTER, _LINE, _PADDING = 0.61, 1.3, 0.4
_ELBOW, _MARGIN, _TITLE_HEIGHT = 1.0, 1.0, 2.0
_REPLY_SCALE = 0.8
_LEAST_HEIGHT = 2.6
_LINE_WIDTH, _LONGEST_PHRASE = 18, 48


class _Box(NamedTuple):
    text: str
    left: float
    right: float
    y: float


class TreeDrawing:
    def __init__(self, outline: Outline) -> None:
        self._branches = outline.branches
        self._title = outline.drawn_title()
        texts = [_lines(branch) for branch in self._branches]
        lefts = _column_lefts(self._branches, texts)
        middles, height = _middles(self._branches, texts)
        self._boxes = [
            _Box("\n".join(lines), lefts[branch.depth], lefts[branch.depth] + _box_width(lines), y)
            for branch, lines, y in zip(self._branches, texts, middles, strict=True)
        ]
        self._elbows = [0.0] * len(lefts)
        for branch, box in zip(self._branches, self._boxes, strict=True):
            self._elbows[branch.depth] = max(self._elbows[branch.depth], box.right + _ELBOW)
        self._width = max(*self._elbows, len(self._title) * _CHARACTER) + 2 * _MARGIN
        self._height = height + _TITLE_HEIGHT + 2 * _MARGIN

    def fill(self, figure: Any) -> Any:
        """Gives an empty figure the size that the tree needs, and draws on all of it."""
        em = min(_FONT_POINTS / POINTS_PER_INCH, _LONGEST_SIDE_INCHES / max(self._width, self._height))
        figure.set_size_inches(self._width * em, self._height * em)
        return self.draw(figure.add_axes((0, 0, 1, 1)))

    def draw(self, ax: Any) -> Any:
        """The text shrinks as far as it must to fit `ax`."""
        points = POINTS_PER_INCH / ax.figure.dpi
        em = min(_FONT_POINTS, ax.bbox.width * points / self._width, ax.bbox.height * points / self._height)
        thin = em / _FONT_POINTS
        font = {"family": "monospace", "color": "black", "ha": "left", **LITERAL}
        ax.set_axis_off()
        ax.set(xlim=(-_MARGIN, self._width - _MARGIN))
        ax.set(ylim=(self._height - _TITLE_HEIGHT - _MARGIN, -_TITLE_HEIGHT - _MARGIN))
        ax.text(0, -_TITLE_HEIGHT, self._title, size=em, va="top", **font)
        for branch, box in zip(self._branches, self._boxes, strict=True):
            colour, thickness = (DEAREST, 2.2 * thin) if branch.dearest else (PLAIN, 0.8 * thin)
            frame = {
                "boxstyle": f"round,pad={_PADDING}",
                "facecolor": FILLS[branch.kind],
                "edgecolor": colour,
                "linewidth": thickness,
                "linestyle": "dashed" if branch.kind == "cut" else "solid",
            }
            ax.text(box.left + _PADDING, box.y, box.text, size=em, va="center", bbox=frame, **font)
            if branch.parent is None:
                continue
            parent, elbow = self._boxes[branch.parent], self._elbows[branch.depth - 1]
            xs, ys = [parent.left + _PADDING, elbow, elbow, box.left + _PADDING], [parent.y] * 2 + [box.y] * 2
            ax.plot(xs, ys, color=colour, linewidth=thickness, zorder=1 + branch.dearest)
            above, below = _captions(branch)
            ax.text(elbow + _PADDING, box.y - 0.15, above, size=em * _REPLY_SCALE, va="bottom", **font)
            ax.text(elbow + _PADDING, box.y + 0.25, below, size=em * _REPLY_SCALE, va="top", **font)
        return ax


def _lines(branch: Branch) -> list[str]:
    return packed(
        (shortened(phrase, _LONGEST_PHRASE) for phrase in branch.phrases(brief_number)), _LINE_WIDTH
    )


def _captions(branch: Branch) -> tuple[str, str]:
    return branch.reply, f"paid {brief_number(branch.paid)}"


def _box_width(lines: list[str]) -> float:
    return max(map(columns, lines)) * _CHARACTER + 2 * _PADDING


def _column_lefts(branches: Sequence[Branch], texts: list[list[str]]) -> list[float]:
    """Each depth has a column of boxes, after a gap that holds the captions of their edges."""
    depths = 1 + max(branch.depth for branch in branches)
    boxes, captions = [0.0] * depths, [0.0] * depths
    for branch, lines in zip(branches, texts, strict=True):
        caption = max(map(len, _captions(branch))) * _CHARACTER * _REPLY_SCALE + 3 * _PADDING
        boxes[branch.depth] = max(boxes[branch.depth], _box_width(lines))
        captions[branch.depth] = max(captions[branch.depth], caption)
    steps = (box + _ELBOW + caption for box, caption in zip(boxes, captions[1:], strict=False))
    return list(accumulate(steps, initial=0.0))


def _middles(branches: Sequence[Branch], texts: list[list[str]]) -> tuple[list[float], float]:
    """Each subtree has a band of its own, with its root in the middle. Also returns the whole height."""
    bands = [max(_LEAST_HEIGHT, len(lines) * _LINE + 3 * _PADDING) for lines in texts]
    children = [0.0] * len(branches)
    for place in reversed(range(len(branches))):
        bands[place] = max(bands[place], children[place])
        if (parent := branches[place].parent) is not None:
            children[parent] += bands[place]
    middles: list[float] = []
    next_top: list[float] = []
    for branch, band, filled in zip(branches, bands, children, strict=True):
        top = 0.0
        if branch.parent is not None:
            top = next_top[branch.parent]
            next_top[branch.parent] += band
        middles.append(top + band / 2)
        next_top.append(top + (band - filled) / 2)
    return middles, bands[0]
