"""A decision tree in Graphviz's DOT language."""

from collections.abc import Iterator

from costsearch._core.words import brief_number
from costsearch._strategy.render._outline import DEAREST, FILLS, PLAIN, Branch, Outline

_LONGEST_PHRASE = 500  # dot refuses a string past 16 KiB
# Graphviz reads both backslash escapes and HTML entities in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def dot_lines(outline: Outline) -> Iterator[str]:
    title = _quoted(outline.drawn_title())
    yield "digraph strategy {"
    yield f'  graph [label={title}, labelloc=t, rankdir=LR, nodesep=0.15, fontname="Helvetica"];'
    yield f'  node [shape=box, height=0.3, color="{PLAIN}", fontname="Helvetica", fontsize=11];'
    yield f'  edge [tailport=e, headport=w, color="{PLAIN}", fontname="Helvetica", fontsize=9];'
    for index, branch in enumerate(outline.branches):
        yield f"  n{index} [{_node_attributes(branch)}{_emphasis(branch)}];"
        if branch.parent is not None:
            label = _quoted(f"{branch.reply}, paid {brief_number(branch.paid)}")
            yield f"  n{branch.parent} -> n{index} [label={label}{_emphasis(branch)}];"
    yield "}"


def _node_attributes(branch: Branch) -> str:
    label = _quoted(*branch.box_lines(_LONGEST_PHRASE))
    style = "rounded,filled,dashed" if branch.kind == "cut" else "rounded,filled"
    return f'label={label}, style="{style}", fillcolor="{FILLS[branch.kind]}"'


def _emphasis(branch: Branch) -> str:
    if branch.dearest:
        return f', color="{DEAREST}", penwidth=2.5'
    return ""


def _quoted(*lines: str) -> str:
    text = "\\n".join(line.translate(_ESCAPES) for line in lines)
    return f'"{text}"'
