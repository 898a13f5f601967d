"""costsearch bisect: a real search, run by a command or driven by hand.

_options, _words            the command line -> an action, and its values; _ranges reads --range
_run, _start, _by_hand      the actions: `run`; those that begin a search by hand; those that go on with it
_spec, _sources             options, or a journal -> a `Search`
_current                    the searches that the repository keeps
reporting/                  what is said as a search goes, and at its end
"""

from costsearch.cli.bisect._options import add_parser

__all__ = ["add_parser"]
