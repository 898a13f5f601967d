"""The command line. Nothing here is public but the commands themselves."""

from costsearch.cli._app import main as _main

__all__ = ["_main"]
