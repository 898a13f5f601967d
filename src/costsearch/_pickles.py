"""Keeps pickles loading as the code moves, since a pickle names the module of each class in it."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TypeVar

_Public = TypeVar("_Public")

# For each module that a released pickle names: the names that have left it, and where each is now.
OLD_HOMES: dict[str, dict[str, str]] = {
    "costsearch._solve": {"get_money_amount": "costsearch.get_money_amount"},
    "costsearch._search": {"_Skip": "costsearch.Skip"},
    "costsearch._search.commits": {"Commits": "costsearch.Commits"},
    "costsearch._search.git": {"History": "costsearch._search.spaces.git.plumbing.History"},
    "costsearch._search.prices": {
        "Table": "costsearch._search.spaces.prices.PriceMap",
        "missing_function": "costsearch._search.spaces.prices.missing_function",
    },
    "costsearch._search.setup": {"Flaky": "costsearch.Flaky"},
    "costsearch._search.sizes": {"Sizes": "costsearch.Sizes"},
}


def public(thing: _Public) -> _Public:
    """Makes a public class pickle as `costsearch.NAME`, which never moves."""
    thing.__module__ = "costsearch"
    return thing


def forward_old_names(module: str) -> None:
    """Lets `module` find the names that have left it. If it is gone itself, an empty one stands in."""

    def find(name: str) -> object:
        if name not in OLD_HOMES[module]:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        new_module, _, new_name = OLD_HOMES[module][name].rpartition(".")
        return getattr(import_module(new_module), new_name)

    old_home = sys.modules.setdefault(module, ModuleType(module))
    vars(old_home)["__getattr__"] = find


def forward_old_modules(package: str) -> None:
    """Forwards the old names of `package`, and of the modules that have left it."""
    for module in OLD_HOMES:
        if module.startswith(package):
            forward_old_names(module)
