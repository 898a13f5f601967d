"""Where a picture goes: --format, --output, and what the terminal can show."""

import argparse
import io
import locale
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from costsearch._core import show
from costsearch._strategy.render import Screen, require_matplotlib

IMAGE_FORMATS = ("svg", "png")
_FORMAT_OF_EXTENSION = {"txt": "text", "gv": "dot", "": "text"}  # any other extension names its format
_MOST_BYTES_IN_MEMORY = 64 * 2**20  # a longer picture waits in a temporary file


def add_output_options(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--format", choices=formats, help="default: by the extension of --output, or text")
    parser.add_argument("-o", "--output", metavar="PATH", default="-", help="default: standard output")


def standard_screen() -> Screen:
    encoding = sys.stdout.encoding or "utf-8"
    width = shutil.get_terminal_size(
        (sys.maxsize, 0)
    ).columns  # a pipe has no limit, unless COLUMNS gives one
    if not sys.stdout.isatty():
        return Screen(width, encoding)
    if os.name == "posix" and sys.flags.utf8_mode:  # under LC_ALL=C, Python writes UTF-8 regardless
        encoding = locale.getencoding()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    return Screen(width, encoding, colour)


class PictureOutput:
    """Made before any solving, so that a picture which cannot be delivered is refused at once."""

    def __init__(
        self, path: str, format_name: str | None, formats: Sequence[str], option: str = "--output"
    ) -> None:
        self._path = None if path == "-" else Path(path)
        extension = self._path.suffix[1:].lower() if self._path else ""
        self.format: str = format_name or _FORMAT_OF_EXTENSION.get(extension, extension)
        self.screen = Screen() if self._path else standard_screen()
        if self.format not in formats:
            raise ValueError(f"cannot tell a format from {show(path)}; add --format {'|'.join(formats)}")
        if self._path and (self._path.is_dir() or not self._path.parent.is_dir()):
            raise ValueError(f"{option} must be a file in a directory that exists, not {show(path)}")
        if self.format == "png" and not self._path and sys.stdout.isatty():
            raise ValueError("a terminal cannot show PNG; add --output FILE.png")
        if self.format in IMAGE_FORMATS:
            try:
                require_matplotlib("figure")
            except ImportError as error:
                raise ValueError(str(error)) from None

    def write_lines(self, lines: Iterable[str]) -> None:
        # A program expects UTF-8, whatever the terminal's encoding is.
        is_for_a_program = self.format != "text" and not sys.stdout.isatty()
        if self._path or (is_for_a_program and self.screen.encoding != "utf-8"):
            self._write_bytes(f"{line}\n".encode() for line in lines)
        else:
            sys.stdout.writelines(f"{line}\n" for line in lines)

    def write_figure(self, fill: Callable[[Any], object]) -> None:
        figure = require_matplotlib("figure").Figure()  # no pyplot, so no window system
        fill(figure)
        image = io.BytesIO()
        with require_matplotlib("style").context({"svg.fonttype": "none"}):  # labels stay searchable
            figure.savefig(image, format=self.format)
        self._write_bytes([image.getvalue()])

    def _write_bytes(self, chunks: Iterable[bytes]) -> None:
        if self._path is None:
            sys.stdout.buffer.writelines(chunks)
            return
        # The file is opened only when all is ready, so that work which fails leaves it as it was.
        with tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as ready:
            for chunk in chunks:
                ready.write(chunk)
            ready.seek(0)
            with self._path.open("wb") as file:
                shutil.copyfileobj(ready, file)
