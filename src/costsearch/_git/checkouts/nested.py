"""The user's tree with its submodules, each of which is checked out as carefully as the tree itself."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from costsearch._git.checkouts.careful import CarefulTree, Kept
from costsearch._git.checkouts.files import below, files_in_the_way, is_directory, is_filled, remove, touch
from costsearch._git.checkouts.record import TreeEntry
from costsearch._git.checkouts.saved import SavedFiles
from costsearch._git.checkouts.submodules import Submodule, submodules_to_follow
from costsearch._git.checkouts.tree import SUBMODULE, Edit, Position, Tree


class TreeWithSubmodules:
    """`directory` holds what is kept aside. `write_record` stores `entry`, which this changes.

    While a commit has no submodule in the place of one, that one is *parked*: moved whole into `directory`.
    """

    def __init__(
        self, tree: Tree, entry: TreeEntry, directory: Path, records: Path, write_record: Callable[[], None]
    ) -> None:
        self.tree = tree
        self.entry = entry
        self.careful = CarefulTree(tree, entry.home, SavedFiles(tree.top, directory, records))
        self._directory = directory
        self._records = records
        self._write_record = write_record
        self._children: dict[str, TreeWithSubmodules] = {}

    def walk(self, kept: Kept, prefix: str = "") -> Iterator[tuple[str, CarefulTree, str]]:
        """Each submodule that has files and is not kept: its name, itself, and the commit that HEAD wants."""
        for name, submodule in self._following(kept).items():
            if is_filled(self.tree.top, name):
                yield prefix + name, self._child(name).careful, submodule.commit
                yield from self._child(name).walk(kept.inside(name), f"{prefix}{name}/")

    def check_out(self, target: Position, kept: Kept, edits: dict[str, Edit], users: Path | None) -> None:
        """`edits` are this tree's. `users` is the git directory of the user's clone of it, if any."""
        self._park_those_that_go(target.commit, kept)
        self._warn_of_orphans()
        # The checkout may fail, so the record covers both where HEAD is and where it is going.
        head = self.tree.head()
        self.entry.visited = [head, target.commit] if head in self.entry.visited else [target.commit]
        self._write_record()
        self.careful.check_out(target, kept, edits)
        self._bring_submodules_along(kept, users)

    def put_back(self, *, is_recovery: bool) -> None:
        """In a recovery, a HEAD that the user has moved since stays where it is."""
        tree, entry = self.tree, self.entry
        self.careful.saved.load()  # a checkout that failed may have noted more than it saved
        for name in [name for name, each in entry.submodules.items() if each.is_clone]:
            self._remove_clone(name)
        is_on_its_branch = entry.branch and tree.position().branch == entry.branch
        if is_on_its_branch or (is_recovery and not self.is_where_it_was_left()):
            self.careful.stay()
        else:
            self._warn_of_orphans()
            self.careful.go_home()
            self._point_at_home()
        self.careful.saved.clear()
        for name in sorted(entry.submodules):
            self._unpark(name)
            if is_filled(tree.top, name):
                self._child(name).put_back(is_recovery=is_recovery)

    def is_where_it_was_left(self) -> bool:
        here = self.tree.position()
        return not here.branch and here.commit in self.entry.visited

    def _point_at_home(self) -> None:
        """The files are those of the commit where the search began, but its branch may have moved since."""
        home = self.entry.home
        tip = self.tree.commit_named(home.revision)
        self.tree.point_at(home if tip == home.commit else Position("", home.commit))
        if tip and tip != home.commit:
            self.careful.saved.clear()
            self.go_for_good(Position(home.branch, tip))

    def go_for_good(self, target: Position) -> None:
        """From home, as `git switch` would. Edits go along."""
        edits = self.careful.edits()
        if in_the_way := edits.keys() & self.tree.differences("HEAD", target.commit).new:
            raise ValueError(f"{target} would overwrite your changes to {', '.join(sorted(in_the_way))}")
        self.careful.check_out(target, Kept(set(edits)), edits)
        self.careful.stay()
        self.careful.saved.clear()

    def _warn_of_orphans(self) -> None:
        self.tree.warn_of_orphans([commit for commit in (self.entry.commit, *self.entry.visited) if commit])

    def _child(self, name: str) -> "TreeWithSubmodules":
        if name not in self._children:
            tree = Tree(self.tree.top / name)
            if name not in self.entry.submodules:
                self.entry.submodules[name] = TreeEntry(*tree.position())
            entry, directory = self.entry.submodules[name], self._directory_of(name)
            self._children[name] = TreeWithSubmodules(
                tree, entry, directory, self._records, self._write_record
            )
        return self._children[name]

    def _following(self, kept: Kept) -> dict[str, Submodule]:
        return submodules_to_follow(self.tree, self.tree.head(), kept, self.tree.top)

    def _bring_submodules_along(self, kept: Kept, users: Path | None) -> None:
        for name, submodule in self._following(kept).items():
            source = submodule.stored_clone(users)
            self._unpark(name)
            if not is_filled(self.tree.top, name):
                if not submodule.is_initialised(users):
                    continue
                self._clone(submodule, source)
            self._child(name)._follow(submodule, kept.inside(name), source)

    def _follow(self, submodule: Submodule, kept: Kept, source: Path | None) -> None:
        """Of the submodule itself. `source` is what it was cloned from, if the search made it."""
        users = source if self.entry.is_clone else self.tree.git_directory
        if self.tree.head() == submodule.commit and kept == Kept() and not self.careful.saved.paths:
            self._bring_submodules_along(kept, users)
        else:
            submodule.fetch_if_missing(self.tree)
            self.check_out(Position("", submodule.commit), kept, self.careful.edits(), users)

    def _clone(self, submodule: Submodule, source: Path | None) -> None:
        name = submodule.name
        if not is_directory(self.tree.top, name) or any(below(self.tree.top, name)):
            raise ValueError(f"submodule {name} is not set up, and has your own files in it")
        self.entry.submodules[name] = TreeEntry("", submodule.commit, is_clone=True)
        self._children.pop(name, None)
        self._write_record()
        tree = self._child(name).tree
        submodule.clone(tree, source)
        submodule.fetch_if_missing(tree)
        tree.force_to(submodule.commit)

    def _remove_clone(self, name: str) -> None:
        """It is rescued if it has any file that git did not write, or a new commit."""
        for top in (self._parking(name), self.tree.top):
            if is_filled(top, name):
                git = Tree(top / name).git
                files = git.text_if_any("status", "--porcelain", "--ignored", "--untracked-files=normal")
                steps = git.text_if_any("reflog", "--all", "--format=%gs").splitlines()
                if files or not all(step.startswith(("clone", "checkout")) for step in steps):
                    self.careful.saved.rescue(top, [name], "files or commits were added to a submodule")
                remove(top, name)
                (top / name).mkdir()
        shutil.rmtree(self._directory_of(name), ignore_errors=True)
        del self.entry.submodules[name]
        self._children.pop(name, None)

    def _directory_of(self, name: str) -> Path:
        return self._directory / "submodules" / quote(name, safe="")

    def _parking(self, name: str) -> Path:
        return self._directory_of(name) / "parked"

    def _park_those_that_go(self, commit: str, kept: Kept) -> None:
        names = self._following(kept)
        versions = self.tree.versions(commit, names)
        for name in names:
            if is_filled(self.tree.top, name) and not versions.get(name, "").startswith(SUBMODULE):
                self._unpark(name)  # what is left of a move that was cut off
                self._child(name)
                self._write_record()
                _move(self.tree.top, self._parking(name), name)

    def _unpark(self, name: str) -> None:
        top, parking = self.tree.top, self._parking(name)
        if not is_directory(parking, name):
            return
        if files_in_the_way(top, name):
            self.careful.saved.rescue(parking, [name], "other files have taken the place of a submodule")
        else:
            remove(top, name)
            _move(parking, top, name)
            for file in Tree(top / name).git.fields("ls-files", "-z", "--recurse-submodules"):
                touch(top / name, file)
        shutil.rmtree(parking)


def _move(source: Path, destination: Path, name: str) -> None:
    (destination / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source / name, destination / name)
