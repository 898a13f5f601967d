"""Runs the user's command on candidates, and records what it finds.

_loop      keeps the workers busy; only its thread touches the search
_worker    one probe: the checkout, --setup and the test, and with a metric the reference's too
_judge     how the test ended -> a verdict; _metric reads its number
_command   the words and the environment that a candidate is put into
"""

from costsearch.cli.bisect.probing._command import CANDIDATE_VARIABLE, WORKER_VARIABLE, Command
from costsearch.cli.bisect.probing._judge import STOP, VERDICTS, Judge
from costsearch.cli.bisect.probing._loop import Loop
from costsearch.cli.bisect.probing._metric import read_limit, read_metric
from costsearch.cli.bisect.probing._worker import Recipe, Worker

__all__ = [
    "CANDIDATE_VARIABLE",
    "STOP",
    "VERDICTS",
    "WORKER_VARIABLE",
    "Command",
    "Judge",
    "Loop",
    "Recipe",
    "Worker",
    "read_limit",
    "read_metric",
]
