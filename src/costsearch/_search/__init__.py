"""A real search, in parts that do not know each other's insides.

    by_hand.py       verdicts as a user types them
    hindsight.py     what binary search would have paid
    search.py        `Search`; settings.py checks its arguments
    loop.py          the one probe loop; workers.py says what it needs of a test, such as function.py's
    answer.py        the `Result`, and the reruns that confirm it
    state.py         makes each change in one order: in the journal, the evidence, and then the planner
    planners/        from the evidence to the next probes
    storage/         the journal
    evidence.py      the events so far, and what follows from them; billing.py prices each probe
    spaces/          what is searched: a line or a history, as numbered nodes with prices

Inside, a candidate is a *node*: an integer that is larger for later candidates. A node is *early* if it
comes before the change that is looked for, and otherwise *late*. `Direction` says which of the two passes.
"""

from costsearch._core.log import log
from costsearch._core.scale import Scale
from costsearch._search.by_hand import VERDICTS, Terms, follow, record
from costsearch._search.events import Event, Outcome
from costsearch._search.hindsight import binary_search_prices
from costsearch._search.noise import Flaky, Metric
from costsearch._search.result import SKIP, Figures, Forecast, Result, Skip
from costsearch._search.search import Search, evidence_of, is_finished, refresh_prices
from costsearch._search.spaces.git.commits import Commits, names_of, touching_of, with_options
from costsearch._search.spaces.line.sizes import Sizes
from costsearch._search.spaces.searchable import Searchable, space_of
from costsearch._search.workers import Interrupted, NoVerdict

__all__ = [
    "SKIP",
    "VERDICTS",
    "Commits",
    "Event",
    "Figures",
    "Flaky",
    "Forecast",
    "Interrupted",
    "Metric",
    "NoVerdict",
    "Outcome",
    "Result",
    "Scale",
    "Search",
    "Searchable",
    "Sizes",
    "Skip",
    "Terms",
    "binary_search_prices",
    "evidence_of",
    "follow",
    "is_finished",
    "log",
    "names_of",
    "record",
    "refresh_prices",
    "space_of",
    "touching_of",
    "with_options",
]
