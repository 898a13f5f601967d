"""costsearch bisect: a real search, run by a command or driven by hand.

_options, _numbers            the command line -> an action, and the numbers of a --range
_run, _by_hand, _current      the actions, and the repository's current search
_setup, _sources, _hunt       options, or a journal -> a search; _labels names its candidates
probing/                      a command -> a verdict or a reading, on several workers
workspaces/, checkouts/       where the command runs, and what is put back afterwards
reporting/                    what is said as a search goes, and at its end
"""

from costsearch.cli.bisect._options import add_parser

__all__ = ["add_parser"]
