"""Runs a command once for each n: command.py WORD... START STOP STEP. solution.py states the protocol."""

import re
import sys
from contextlib import suppress
from subprocess import PIPE, Popen

from costsearch._core import show
from costsearch._core.colour import without_colour

_LAST_NUMBER = re.compile(r"(?<![\w.,])[+-]?\d{1,100}(\.\d{1,100})?$")  # a prompt may come before it
_BYTES_KEPT = 2**16


def _main(command: list[str], numbers: range) -> None:
    for n in numbers:
        try:
            process = Popen([word.replace("{}", str(n)) for word in command], stdin=PIPE, stdout=PIPE)
        except OSError as error:
            _reply(f"cannot be run: {error.strerror or error}")
            return
        if n == numbers.start:
            _reply("ready")
        _reply(_answer(process, n))


def _reply(text: str) -> None:
    sys.stdout.buffer.write(f"\n@costsearch {text}\n".encode())


def _answer(process: "Popen[bytes]", n: int) -> str:
    assert process.stdin
    assert process.stdout
    with suppress(OSError), process.stdin:  # it need not read n
        process.stdin.write(b"%d\n" % n)
    tail = b""
    while chunk := process.stdout.read(_BYTES_KEPT):
        tail = tail[-_BYTES_KEPT:] + chunk
    if process.wait():
        from costsearch._run.process import describe_exit  # its package is slow to load

        return describe_exit(process.returncode)
    lines = without_colour(tail).strip().splitlines()
    if not lines:
        return "printed nothing"
    match = _LAST_NUMBER.search(lines[-1])
    return match[0] if match else f"printed {show(lines[-1])}, which does not end with a number"


_main(sys.argv[1:-3], range(*map(int, sys.argv[-3:])))
