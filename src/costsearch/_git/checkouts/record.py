"""What is noted in the git directory before a repository is changed. docs/reference/safety.md has the format.

A run holds the lock on its record. So a record that has an entry and no lock was left by a run that died,
unless the entry says that the search goes by hand.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from costsearch._core.logfile import LogFile
from costsearch._git.checkouts.tree import Position

_VERSION = 3
_Entry = TypeVar("_Entry")


@dataclass
class TreeEntry:
    """Of the user's tree, or of a submodule in it. `branch` and `commit` are where its HEAD began."""

    branch: str
    commit: str
    visited: list[str] = field(default_factory=list)  # where HEAD was last sent, and the commit before
    submodules: dict[str, "TreeEntry"] = field(default_factory=dict)
    is_clone: bool = False  # a submodule that the search made, and will remove

    @property
    def home(self) -> Position:
        return Position(self.branch, self.commit)


@dataclass
class OwnTreeEntry:
    """Of a search that checks commits out in the user's own tree."""

    tree: TreeEntry
    by_hand: bool = False
    with_submodules: bool = False
    kept: list[str] = field(default_factory=list)  # the names that are kept until the search ends
    failed: str | None = None  # the commit of the last checkout, unless that succeeded


class CheckoutRecord:
    """A file whose last whole line is its entry. Only whoever has it `held` may write it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = LogFile(str(path), repr(str(path)))

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Locks it. False if a run has it."""
        self.path.parent.mkdir(exist_ok=True)
        with ExitStack() as stack:
            is_held = True
            try:
                stack.enter_context(self._file.locked(briefly=False))
            except ValueError:
                is_held = False
            yield is_held

    def read(self, decode: Callable[[dict[str, Any]], _Entry]) -> _Entry | None:
        content = self._file.read()
        self._file.keep(content, content.rfind(b"\n") + 1)
        lines = content.split(b"\n")[:-1]
        if not lines or not lines[-1]:
            return None
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            fields = json.loads(lines[-1])
            if fields.pop("version") in range(1, _VERSION + 1):
                return decode(fields)
        raise ValueError(
            f"{str(self.path)!r} is damaged, or from a newer costsearch; check HEAD, and delete it"
        )

    def write(self, fields: dict[str, Any]) -> None:
        self._file.append(json.dumps({"version": _VERSION} | fields).encode())

    def clear(self) -> None:
        self._file.keep(self._file.read(), 0)
        self._file.append(b"")


def decode_own_tree(top: Path, fields: dict[str, Any]) -> OwnTreeEntry:
    """Versions 1 and 2 had no `tree`. They kept no files aside, and ran a copy of the test, inside `top`."""
    if "tree" in fields:
        return OwnTreeEntry(_decode_tree(fields.pop("tree")), **fields)
    if fields["copy"]:
        (top / fields["copy"]).unlink(missing_ok=True)
    tree = TreeEntry(fields["branch"], fields["commit"], fields["visited"])
    homes = fields.get("submodules")
    for name, home in (homes or {}).items():
        tree.submodules[name] = TreeEntry(*home) if home else TreeEntry("", "", is_clone=True)
    return OwnTreeEntry(tree, fields.get("by_hand", False), with_submodules=homes is not None)


def _decode_tree(fields: dict[str, Any]) -> TreeEntry:
    submodules = {name: _decode_tree(each) for name, each in fields.pop("submodules").items()}
    return TreeEntry(**fields, submodules=submodules)
