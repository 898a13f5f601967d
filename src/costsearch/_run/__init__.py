"""A program as a test.

command.py     `Command`, the public face
pool.py        its workers, as the probe loop sees them
site.py        one probe: the checkout, the setup and the test
judge.py       how the test ended -> a verdict; readings.py reads its number
words.py       the command line that a candidate is put into
workspaces.py  where it runs; named.py finds the user's files that its words name
process.py     runs one program; output.py shows what it prints, and ending.py ends it
"""

from costsearch._run.command import Command, is_last_command
from costsearch._run.ending import SIGNALLED, uninterrupted
from costsearch._run.judge import ON_TIMEOUT
from costsearch._run.words import CANDIDATE_VARIABLE, WORKER_VARIABLE

__all__ = [
    "CANDIDATE_VARIABLE",
    "ON_TIMEOUT",
    "SIGNALLED",
    "WORKER_VARIABLE",
    "Command",
    "is_last_command",
    "uninterrupted",
]
