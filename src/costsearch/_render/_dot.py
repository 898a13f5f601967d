"""A decision tree in Graphviz's DOT language."""

from collections.abc import Iterator

from costsearch._render._palette import DEAREST, FILLS, PLAIN
from costsearch._render._rows import Outline
from costsearch._render._words import brief_number, packed, shortened

_LINE_WIDTH = 18
_LONGEST_PHRASE = 500  # dot refuses a string past 16 KiB


def dot_lines(outline: Outline) -> Iterator[str]:
    title = _quoted(outline.drawn_title())
    yield "digraph strategy {"
    yield f'  graph [label={title}, labelloc=t, rankdir=LR, nodesep=0.15, fontname="Helvetica"];'
    yield f'  node [shape=box, height=0.3, color="{PLAIN}", fontname="Helvetica", fontsize=11];'
    yield f'  edge [tailport=e, headport=w, color="{PLAIN}", fontname="Helvetica", fontsize=9];'
    for place, branch in enumerate(outline.branches):
        phrases = (shortened(phrase, _LONGEST_PHRASE) for phrase in branch.phrases(brief_number))
        label = _quoted(*packed(phrases, _LINE_WIDTH))
        style = "rounded,filled,dashed" if branch.kind == "cut" else "rounded,filled"
        bold = f', color="{DEAREST}", penwidth=2.5' if branch.dearest else ""
        yield f'  n{place} [label={label}, style="{style}", fillcolor="{FILLS[branch.kind]}"{bold}];'
        if branch.parent is not None:
            label = _quoted(f"{branch.reply}, paid {brief_number(branch.paid)}")
            yield f"  n{branch.parent} -> n{place} [label={label}{bold}];"
    yield "}"


def _quoted(*lines: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a quoted label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
