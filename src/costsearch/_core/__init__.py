"""Problems, the checks of what callers pass, and errors. Everything else builds on these.

`finder`, `log`, `logfile` and `system` serve only searches, so they are imported by their own names.
"""

from costsearch._core.errors import MOST_EXPLICIT, Argument, Piece, TooLargeError, pieces_of
from costsearch._core.inputs import counted, show
from costsearch._core.model import are_equal_costs, length
from costsearch._core.problem import Bisection, Game, Problem, model_of, position_of
from costsearch._core.words import number, printable, shortened

__all__ = [
    "MOST_EXPLICIT",
    "Argument",
    "Bisection",
    "Game",
    "Piece",
    "Problem",
    "TooLargeError",
    "are_equal_costs",
    "counted",
    "length",
    "model_of",
    "number",
    "pieces_of",
    "position_of",
    "printable",
    "shortened",
    "show",
]
