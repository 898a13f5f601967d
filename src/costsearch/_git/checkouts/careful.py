"""Checks commits out in a tree of the user's, and loses nothing.

Before git first touches a path, the user's file is kept aside. A kept path gets a copy of it after each
checkout, and at the end every path gets the file itself. So going home needs no filter and no network,
and works from a checkout that failed or was cut off.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

from costsearch._git.checkouts.files import (
    files_in_the_way,
    fingerprint,
    first_few,
    is_directory,
    is_within,
    look_at,
)
from costsearch._git.checkouts.saved import Saved, SavedFiles
from costsearch._git.checkouts.tree import SUBMODULE, UNMERGED, Edit, Position, Tree, is_file


@dataclass
class Kept:
    """The names of the files and directories that probes get the user's versions of."""

    always: set[str] = field(default_factory=set)
    where_lacking: set[str] = field(default_factory=set)  # files, for the commits that do not have them
    all_submodules: bool = False  # whether they all stay as they are, and follow no commit

    def covers(self, name: str, *, is_in_commit: bool = True) -> bool:
        return is_within(name, self.always) or (name in self.where_lacking and not is_in_commit)

    def inside(self, directory: str) -> "Kept":
        """Those below it, by their names from there."""

        def shortened(names: set[str]) -> set[str]:
            return {name.removeprefix(f"{directory}/") for name in names if name.startswith(f"{directory}/")}

        return Kept(shortened(self.always), shortened(self.where_lacking))


class CarefulTree:
    """`home` is where its HEAD was when the search began."""

    def __init__(self, tree: Tree, home: Position, saved: SavedFiles) -> None:
        self.tree = tree
        self.home = home
        self.saved = saved
        self._top = tree.top
        self._from_home_to = lru_cache(2)(partial(tree.differences, home.commit))

    @property
    def _paths(self) -> dict[str, Saved]:
        return self.saved.paths

    def edits(self) -> dict[str, Edit]:
        """The uncommitted changes that are not the search's own doing."""
        return self.tree.edits(self._is_new)

    def is_copy(self, name: str) -> bool:
        """Whether the last checkout gave the path a copy of the user's file."""
        return name in self._paths and self._paths[name].is_kept

    def is_cut_off(self) -> bool:
        return any(saved.left is None for saved in self._paths.values())

    def has_lost_kept_files(self) -> bool:
        return any(saved.is_kept and not self._is_as_left(name) for name, saved in self._paths.items())

    def check_out(self, target: Position, kept: Kept, edits: dict[str, Edit]) -> None:
        """`edits` are the present ones. If it raises ValueError or OSError, `go_home` is the way on."""
        tree = self.tree
        here = tree.position()
        tree.check_is_idle()
        if not self.saved.began:  # or only the commits that have the same version would see these
            hidden = tree.hidden_edits()
            edits = edits | {name: hidden[name] for name in hidden if not kept.covers(name)}
        leaving, arriving = self._from_home_to(here.commit), self._from_home_to(target.commit)
        # The versions of each path that is saved, is edited, or differs from home in either commit.
        at_head = arriving.old | self._versions_at(here.commit) | _committed(edits)
        wanted = at_head | leaving.old | arriving.new
        differing = {name for name in wanted if wanted[name] != at_head[name]}
        to_keep = {name for name in wanted if kept.covers(name, is_in_commit=bool(wanted[name]))}
        names = [
            name
            for name in wanted
            if name in differing or name in edits or self._is_out_of_date(name, name in to_keep)
        ]
        replaceable = [name for name in names if at_head[name] or name in to_keep or self.is_copy(name)]
        new_paths = {name: wanted[name] for name in differing if wanted[name] and not is_file(at_head[name])}
        if blocked := self._obstacles(new_paths, replaceable):
            raise ValueError(f"it would overwrite your own files at {first_few(blocked)}; see --keep")

        with tree.stamps.kept_apart(names):
            self._set_aside(names, at_head, edits, to_keep)
            self._clear({name: at_head[name] for name in names}, wanted)
            try:
                if target != here:
                    tree.switch_to(target, differing)
                # Git has written only the files that differ.
                unwritten = [name for name in set(names) - differing - to_keep if is_file(wanted[name])]
                tree.write_files(target.commit, unwritten, self._top)
                self._give_copies(to_keep.intersection(names))
                self._forget_unused(names)
            finally:
                self._note_what_is_left(names)

    def go_home(self) -> None:
        """Raises ValueError, and changes nothing, if a file that must be replaced has been edited."""
        head = self.tree.head()
        if not self._paths and head == self.home.commit:
            return
        self.tree.check_is_idle()
        edits = self.edits()
        # Where the user's own file is at stake, both are kept, so that it need not wait.
        waiting = [name for name in edits if name in self._from_home_to(head).new]
        waiting = [name for name in waiting if not (self.is_copy(name) or self._is_irreplaceable(name))]
        if waiting:
            raise ValueError(f"it would overwrite your changes to {first_few(waiting)}")
        self._give_back(self._versions_at(head), edits)
        self.saved.restore_directories(self.tree.start, are_all_wanted=True)

    def stay(self) -> None:
        """Gives back the files whose versions HEAD shares with home, and rescues those that git lacks."""
        if not self._paths:
            return
        moved = self._from_home_to(self.tree.head()).new
        shared = {name: saved.committed for name, saved in self._paths.items() if name not in moved}
        self._give_back(shared, self.edits())
        unplaced = [name for name in self._paths if name in moved]
        for name in unplaced:
            self._narrow_mode(name)
        worth_it = list(filter(self._is_irreplaceable, unplaced))
        self.saved.rescue(self.saved.files, worth_it, "HEAD has other versions of some files of yours")
        self.saved.restore_directories(self.tree.start, are_all_wanted=not moved)

    def _versions_at(self, commit: str) -> dict[str, str]:
        """Of each path that is saved, or differs from home."""
        return _committed(self._paths) | self._from_home_to(commit).new

    def _is_as_left(self, name: str) -> bool:
        return self._paths[name].left == fingerprint(self._top, name)

    def _is_new(self, name: str, edit: Edit) -> bool:
        saved = self._paths.get(name)
        if saved and saved.left is None:
            return False
        if edit.staged != edit.committed:
            return True
        if saved:
            return not (self._is_as_left(name) or (saved.is_kept and self.saved.is_in_tree(name)))
        # Under another commit's attributes, git may call a file modified that nobody has touched.
        status = look_at(self._top, name)
        return status is None or max(status.st_mtime_ns, status.st_ctime_ns) >= self.saved.began

    def _is_out_of_date(self, name: str, is_to_keep: bool) -> bool:
        saved = self._paths.get(name)
        if saved is None or saved.left is None or saved.is_kept != is_to_keep:
            return True
        return is_to_keep and not self._is_as_left(name)

    def _is_irreplaceable(self, name: str) -> bool:
        """Whether git could not give back the user's file."""
        saved = self._paths.get(name)
        return bool(saved and saved.has_file and not self.tree.holds(name, saved.committed, self.saved.files))

    def _obstacles(self, new_paths: Mapping[str, str], replaceable: Collection[str]) -> list[str]:
        """Those of the paths that are to get these versions where something untracked is in the way.

        Git checks most of this too, but it erases a submodule to put a file in its place.
        """

        def identities(names: Collection[str]) -> set[tuple[str, str]]:
            # README and Readme may be one file.
            return {(fingerprint(self._top, name), name.casefold()) for name in names}

        allowed = identities(replaceable)
        blocked = []
        for name, version in new_paths.items():
            is_submodule_there = version.startswith(SUBMODULE) and is_directory(self._top, name)
            if not is_submodule_there and identities(files_in_the_way(self._top, name)) - allowed:
                blocked.append(name)
        return blocked

    def _set_aside(
        self,
        names: Collection[str],
        at_head: Mapping[str, str],
        edits: Mapping[str, Edit],
        kept: Collection[str],
    ) -> None:
        """Afterwards, whatever these paths hold can be removed."""
        if conflicts := [name for name in names if name in edits and edits[name].staged == UNMERGED]:
            raise ValueError(f"there are conflicts in {first_few(conflicts)}; resolve them")
        self.saved.open()
        new_names = [name for name in names if name not in self._paths]
        at_home = self._from_home_to(self.tree.head()).old  # of the paths that differ from it
        marks = self.tree.marks(edits) if new_names else {}
        of_other_commits = {name for name in new_names if at_home.get(name) == ""}
        self.saved.note_directories(set(new_names) - of_other_commits, are_users=True)
        self.saved.note_directories(of_other_commits, are_users=False)
        for name in new_names:
            committed = at_home.get(name, at_head[name])
            self._paths[name] = Saved(committed, committed, marks.get(name, []), has_file=name in at_home)
            if name in at_home:
                continue
            if name in edits:
                self._paths[name].staged = edits[name].staged
            if committed or name in kept:
                self.saved.save(name)
        self._save_from_git(names)
        self._save_later_changes(names, at_head, edits)

    def _save_from_git(self, names: Collection[str]) -> None:
        """Only git still has a file that went before it was saved, as in a checkout of the user's own."""
        missing = [name for name in names if self._paths[name].has_file]
        missing = [name for name in missing if not fingerprint(self.saved.files, name)]
        for name in missing:
            self._paths[name].has_file = is_file(self._paths[name].committed)
        tracked = [name for name in missing if self._paths[name].has_file]
        self.tree.write_files(self.home.commit, tracked, self.saved.files)

    def _save_later_changes(
        self, names: Collection[str], at_head: Mapping[str, str], edits: Mapping[str, Edit]
    ) -> None:
        """Keeps both, where a file has changed since it was set aside."""
        ours = {saved.left for saved in self._paths.values()}
        ours |= {fingerprint(self._top, name) for name in names if self.saved.is_in_tree(name)} | {""}
        newer: list[str] = []
        others: list[str] = []
        for name in names:
            saved = self._paths[name]
            is_users_version = saved.left is not None and (saved.is_kept or at_head[name] == saved.committed)
            if is_users_version and name in edits and at_head[name] == saved.committed != edits[name].staged:
                saved.staged = edits[name].staged
            if fingerprint(self._top, name) in ours:
                continue
            if not any(self.tree.holds(name, version) for version in {saved.written, at_head[name]}):
                (newer if is_users_version else others).append(name)
        self.saved.rescue(self._top, others, "other commits' files were changed during the search")
        earlier = list(filter(self._is_irreplaceable, newer))
        self.saved.rescue(self.saved.files, earlier, "files of yours were changed, and had earlier versions")
        for name in newer:
            self._narrow_mode(name)
            self.saved.save(name)

    def _clear(self, index: Mapping[str, str], to_be_written: Mapping[str, str]) -> None:
        """Removes these files, and gives the index these versions. Git does not mind a missing file."""
        for name in index:
            self._paths[name].written = to_be_written[name]
            self._paths[name].left = None
            self._paths[name].is_kept = False
        self.saved.write_list(index)
        self.tree.set_index(index)  # first, since it fails if another git is at work
        self._remove_files(index)

    def _remove_files(self, names: Collection[str]) -> None:
        for name in names:
            if fingerprint(self._top, name):
                (self._top / name).unlink()

    def _give_copies(self, names: Collection[str]) -> None:
        self._remove_files(names)
        for name in names:
            self.saved.give_copy(name)

    def _forget_unused(self, names: Collection[str]) -> None:
        """Where neither the user nor this commit has anything, what comes later is not the search's."""
        for name in names:
            saved = self._paths[name]
            if not (saved.committed or saved.staged or saved.written or saved.has_file):
                del self._paths[name]

    def _note_what_is_left(self, names: Collection[str]) -> None:
        for name in self._paths.keys() & names:
            self._paths[name].left = fingerprint(self._top, name)
        self.saved.write_list()

    def _give_back(self, at_head: Mapping[str, str], edits: Mapping[str, Edit]) -> None:
        """Gives the user's files to the paths that have these versions."""
        names = at_head.keys()
        with self.tree.stamps.kept_apart(names):
            self._set_aside(names, at_head, edits, kept=())
            self._clear({name: self._paths[name].staged for name in names}, at_head)
            self.saved.give_back(names)
        self.tree.set_marks({name: self._paths[name].marks for name in names})

    def _narrow_mode(self, name: str) -> None:
        """Whoever could not read or write the user's file cannot another version of it."""
        users, now = look_at(self.saved.files, name), look_at(self._top, name)
        if users and now and fingerprint(self._top, name) and not (self._top / name).is_symlink():
            (self._top / name).chmod(now.st_mode & (users.st_mode | 0o711))


def _committed(paths: Mapping[str, Saved | Edit]) -> dict[str, str]:
    return {name: each.committed for name, each in paths.items()}
