"""Dispatches to a command, and turns what goes wrong into one line and an exit status."""

import argparse
import sys
import warnings
from collections.abc import Sequence

from costsearch import _kernels
from costsearch._version import VERSION
from costsearch.cli import _play, _solve, _table, _tree, bisect, check
from costsearch.cli._console import PIPE_CLOSED, Parser, is_closed_pipe, note, standard_streams
from costsearch.cli._errors import describe_error

# Each has add_parser(commands), which sets the default `run` to a function from arguments to exit status.
_COMMANDS = (_solve, _tree, _table, _play, check, bisect)
_BAD_INPUT = 2
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    with standard_streams():
        return _dispatch(arguments)


def _dispatch(arguments: Sequence[str] | None) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(str(message))
            args = _parser().parse_args(arguments)
            status: int = args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("interrupted")
        return _INTERRUPTED
    except (ValueError, OSError, MemoryError) as error:
        if is_closed_pipe(error):
            return PIPE_CLOSED
        note(f"error: {describe_error(error)}")
        return _BAD_INPUT
    return status


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="costsearch",
        description="The cheapest way to search an ordered range when every guess has a price.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    why = f": {_kernels.why_not_compiled}" if _kernels.why_not_compiled else ""
    version = f"costsearch {VERSION} ({_kernels.backend()} back end{why})"
    parser.add_argument("--version", action="version", version=version.replace("%", "%%"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        command.add_parser(commands)
    return parser
