"""The one step that turns the records of any version of the journal into those of the present one."""

from typing import Any

from costsearch._core.inputs import show
from costsearch._search.digest import digest_of

VERSION = 4

Record = dict[str, Any]  # one line of a journal, decoded

# What the settings were before they had these keys.
_SETTINGS: Record = {"find": "first_fail", "check_ends": None, "untestable": [], "budget": None}
_PROBLEMS: dict[str, Record] = {"sizes": {"start": None}, "commits": {"weights": None, "paths": []}}
# The command line kept these among the notes, where they stay. A note of a user's own may have the same name.
_NOTES = ("command", "judging", "cheap", "places")


class UnknownVersion(ValueError):
    pass


class Migration:
    """Takes the lines in order. Raises KeyError, TypeError or ValueError for one that is damaged."""

    def __init__(self) -> None:
        self.version = VERSION
        self._problem: Record = {}
        self._last_probe: Record | None = None
        self._command: Record = {"command": None, "judging": []}

    def header(self, record: Record) -> Record:
        self.version = _read_version(record)
        if self.version == VERSION:
            return record
        return self._settings(record) | {"cheap": None, "places": 0}

    def records(self, record: Record) -> list[Record]:
        kind = record["record"]
        if kind == "upgrade":
            self.version = _read_version(record)
            return []
        if self.version == VERSION:
            return [record]
        if kind == "notes":
            return self._notes(dict(record["notes"]))
        if kind == "probe" and self.version == 1:
            return self._sole_probe(record)
        if kind == "setup":
            record = self._settings(record)
        if kind == "verdict" and "seconds" in record and self._command["command"]:
            record = record | {"command": True}
        return [record]

    def _settings(self, record: Record) -> Record:
        self._problem = _PROBLEMS.get(record["problem"]["kind"], {}) | record["problem"]
        settings = _SETTINGS | record | {"problem": self._problem}
        for name in ("flaky", "metric"):
            noise = record.get(name)
            settings[name] = noise and {"builds_kept": None} | noise
        return settings

    def _sole_probe(self, record: Record) -> list[Record]:
        """In version 1, a probe ends the one before it."""
        ended = [self._last_probe | {"record": "cancel"}] if self._last_probe else []
        self._last_probe = record
        return [*ended, record]

    def _notes(self, notes: Record) -> list[Record]:
        ours = {name: notes[name] for name in _NOTES if name in notes and self._is_ours(name, notes[name])}
        records: list[Record] = [{"record": "notes", "notes": notes}]
        if "places" in ours:
            records.append({"record": "setup", "places": ours["places"]})
        if "cheap" in ours:
            records.append({"record": "setup", "cheap": ours["cheap"] and self._cheap(ours["cheap"])})
        if "command" in ours or "judging" in ours:
            self._command |= ours
            words = [*self._command["judging"], "--", *(self._command["command"] or ())]
            records.append({"record": "command", "digest": digest_of(words)})
        return records

    def _is_ours(self, name: str, note: Any) -> bool:
        if name == "cheap":
            return note is None or (isinstance(note, dict) and "usual" in note)
        if name == "places":
            candidates = self._problem.get("candidates")
            is_range = self._problem["kind"] == "sizes" or isinstance(candidates, dict)
            return is_range and type(note) is int and note >= 0
        return isinstance(note, list) and all(isinstance(word, str) for word in note)

    def _cheap(self, note: Record) -> Record:
        cheap: Record = {"lists": [], "own_fail_costs": []} | note
        if isinstance(note["fail_cost"], list):  # version 2 has one for each row, or null
            candidates = self._problem["candidates"]
            labels = range(*candidates["range"]) if isinstance(candidates, dict) else candidates
            rows = zip(labels, note["fail_cost"], strict=True)
            cheap |= {"fail_cost": None, "own_fail_costs": [row for row in rows if row[1] is not None]}
        return cheap


def _read_version(record: Record) -> int:
    version = record.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise UnknownVersion(
            f"it has format version {show(version)}, but this costsearch reads up to version "
            f"{VERSION}; if it is newer, upgrade costsearch"
        )
    return version
