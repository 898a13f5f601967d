"""The command line. Start at `_app`, which names each command's module. Only the commands are public."""

from costsearch.cli._app import git_main as _git_main
from costsearch.cli._app import main as _main

__all__ = ["_git_main", "_main"]
