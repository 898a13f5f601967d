"""Problems, the checks of what callers pass, and errors. Everything else builds on these.

    problem, inputs, model, underflow   `Game` and `Bisection`; what they accept; their numbers by position
    errors, words, types                refusals; labels and numbers as text; annotations

A solve loads none of the rest, so they are imported by their own names.

    quantities, scale, finder, cheap    typed numbers and candidates, and the prices that caches lower
    log, stderr, colour                 what is said besides an answer, and other programs' output
    logfile, system                     a locked file that only grows; starting programs, and full disks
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
