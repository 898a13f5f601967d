"""A real search, in four parts that do not know each other's insides.

    what is searched   space.py, for line.py, sizes.py and graph.py   what is known -> a stage, or cells
    the evidence       evidence.py and setup.py; journal.py on disk   the events so far, and what follows
    the planner        planner.py, or flaky.py                        the evidence -> the next probes
    the runner         runner.py                                      keeps probes going

Data goes one way: event -> journal -> evidence -> planner -> probe.

Inside, a candidate is a *node*: an integer that is larger for later candidates. A node is *early* if it
comes before the change that is looked for, and otherwise *late*. The setup says which of the two passes.
"""

from costsearch._pickles import forward_old_modules
from costsearch._search.result import SKIP, Figures, Forecast, Result, Skip
from costsearch._search.search import Search
from costsearch._search.settings import Flaky
from costsearch._search.spaces.git.commits import Commits
from costsearch._search.spaces.line.sizes import Sizes

forward_old_modules(__name__)

__all__ = ["SKIP", "Commits", "Figures", "Flaky", "Forecast", "Result", "Search", "Sizes", "Skip"]
