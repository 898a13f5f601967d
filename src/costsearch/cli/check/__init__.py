"""costsearch check: a learner's own solution to the classic game, run for n = 1, 2, ... against ours."""

from costsearch.cli.check._options import add_parser

__all__ = ["add_parser"]
