"""What every command shares when it talks to a terminal."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from costsearch._progress import Progress, progress_bar
from costsearch._render._words import printable

_LONG_WORK_SECONDS = 0.5


def note(message: str) -> None:
    print(f"costsearch: {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def long_work() -> Iterator[Progress]:
    """The `progress` argument for a solver: a bar, if the work lasts and someone is watching."""
    if sys.stderr.isatty():
        with progress_bar(delay=_LONG_WORK_SECONDS) as report:
            yield report
    else:
        yield None


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A small table: the first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
