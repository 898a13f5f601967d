"""Pictures of strategies and cost tables: text, DOT, CSV, HTML and plots."""

from costsearch._strategy.render._canvas import LITERAL, notebook_html, plot, require_matplotlib
from costsearch._strategy.render._dot import dot_lines
from costsearch._strategy.render._grid import Grid, csv_lines, grid_html, grid_lines
from costsearch._strategy.render._heat_map import HeatMap
from costsearch._strategy.render._outline import Outline
from costsearch._strategy.render._screen import Screen
from costsearch._strategy.render._tree_plot import MOST_DRAWN, TreeDrawing
from costsearch._strategy.render._tree_text import tree_lines
from costsearch._strategy.render._working import working_lines

__all__ = [
    "LITERAL",
    "MOST_DRAWN",
    "Grid",
    "HeatMap",
    "Outline",
    "Screen",
    "TreeDrawing",
    "csv_lines",
    "dot_lines",
    "grid_html",
    "grid_lines",
    "notebook_html",
    "plot",
    "require_matplotlib",
    "tree_lines",
    "working_lines",
]
