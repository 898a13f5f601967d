"""Takes the colour out of a program's output, so that a pattern sees what a reader sees."""

import re

# ECMA-48: a control sequence, or the choice of a character set, which `tput sgr0` sends too.
_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|[()][0-~])")


def without_colour(output: bytes) -> str:
    return _ESCAPE.sub("", output.decode(errors="replace"))
