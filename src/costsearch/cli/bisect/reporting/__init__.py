"""What is said about a search.

_commentary   on standard error, as it goes
_report       on standard output: _answer has the answer's lines, _change a metric's, _fields the JSON
_log, _plot   the verdicts so far, and a picture of a metric's
_wording      the phrases that they share
"""

from costsearch.cli.bisect.reporting._commentary import Commentary
from costsearch.cli.bisect.reporting._log import show_log
from costsearch.cli.bisect.reporting._plot import Plot
from costsearch.cli.bisect.reporting._report import Report
from costsearch.cli.bisect.reporting._wording import Wording, duration

__all__ = ["Commentary", "Plot", "Report", "Wording", "duration", "show_log"]
