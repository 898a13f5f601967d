"""From a model to a chooser, which says what to guess in any range. Each method is one module.

Start at `recurrence`, which is the DP as it is taught. `objectives` picks among the methods.
"""

from costsearch._solvers._base import Progress, progress_bar
from costsearch._solvers.chooser import Chooser, Listed, Span
from costsearch._solvers.flat import Shallowest
from costsearch._solvers.heuristics import Greedy, Midpoint
from costsearch._solvers.objectives import METHOD_NAMES, OBJECTIVES, Objective, read_objective

__all__ = [
    "METHOD_NAMES",
    "OBJECTIVES",
    "Chooser",
    "Greedy",
    "Listed",
    "Midpoint",
    "Objective",
    "Progress",
    "Shallowest",
    "Span",
    "progress_bar",
    "read_objective",
]
