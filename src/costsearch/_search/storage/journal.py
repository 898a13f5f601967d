"""A search's record on disk.

docs/reference/journal-format.md describes the format; old versions must load.
"""

import json
import os

from costsearch._core.inputs import show
from costsearch._core.logfile import LogFile
from costsearch._core.types import StrPath
from costsearch._git.program import GitError
from costsearch._search.evidence import Evidence
from costsearch._search.settings import Settings
from costsearch._search.spaces.searchable import Searchable
from costsearch._search.storage.changes import as_changes
from costsearch._search.storage.migration import VERSION, Migration, Record, UnknownVersion
from costsearch._search.storage.records import PRICE_KEYS, Replay
from costsearch._strategy.stored import Decoder

_FORMAT = "costsearch-journal"
_HEADER_OPENING = f'{{"format":"{_FORMAT}","version":'.encode()


class Journal:
    """Call `read` before writing, and again whenever the locked `file` has changed."""

    def __init__(self, path: StrPath) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal must be a path, not {show(path)}")
        self.name = f"journal {os.fsdecode(path)!r}"
        self.file = LogFile(os.fsdecode(path), self.name)
        # These two are as of the file's last line.
        self._version = 0
        self._settings: Settings | None = None

    def read(self, known: Searchable | None) -> Evidence | None:
        """What the file holds, or None if it is missing or empty. `known` lends what cannot be stored."""
        if self.file.read(1) not in (b"", b"{", b"\0"):  # spares reading a large file named by mistake
            raise self._not_a_journal()
        content = self.file.read()
        size = _intact_size(content)
        if not size and not _is_torn_header(content):
            raise self._not_a_journal()
        evidence = self._replay(content[:size].splitlines(), known) if size else None
        self.file.keep(content, size)
        self._settings = evidence.settings if evidence else None
        return evidence

    def write_settings(self, settings: Settings) -> None:
        """Writes those that differ from what the file has."""
        fields = settings.dump()
        if self._settings is None:
            self.file.append(_encode({"format": _FORMAT, "version": VERSION} | fields))
            self._version = VERSION
        else:
            self._write_changes(self._settings.dump(), fields)
        self._settings = settings

    def write(self, kind: str, fields: Record) -> None:
        line = _encode({"record": kind} | fields)
        if self._version < VERSION:
            self.file.append(_encode({"record": "upgrade", "version": VERSION}))
            self._version = VERSION
        self.file.append(line)

    def _write_changes(self, before: Record, after: Record) -> None:
        changed = {name: value for name, value in after.items() if value != before[name]}
        old = before["problem"]
        new = after["problem"]
        if "problem" in changed and old | {key: new[key] for key in PRICE_KEYS} == new:
            del changed["problem"]
            self.write("prices", {key: as_changes(old[key], new[key]) for key in PRICE_KEYS})
        if changed:
            self.write("setup", changed)

    def _replay(self, lines: list[bytes], known: Searchable | None) -> Evidence:
        header = _decode(lines[0])
        is_ours = header.get("format") == _FORMAT if header else lines[0].startswith(_HEADER_OPENING)
        if not is_ours:
            raise self._not_a_journal()
        migration = Migration()
        number = 1
        try:
            replay = Replay(migration.header(_required(header)), known)
            for line in lines[1:]:
                number += 1
                if line.strip():
                    for record in migration.records(_required(_decode(line))):
                        replay.apply(record)
            self._version = migration.version
            return replay.evidence()
        except (UnknownVersion, GitError) as error:  # the file itself is sound
            raise ValueError(f"{self.name}: {error}") from None
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{self.name} is damaged at line {number}: {cause}") from None

    def _not_a_journal(self) -> ValueError:
        return ValueError(f"{self.name} exists and is not a costsearch journal; choose another path")


def _required(record: Record | None) -> Record:
    if record is None:
        raise ValueError("it is not a JSON object")
    return record


def _encode(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":"), allow_nan=False).encode()


def _decode(line: bytes) -> Record | None:
    try:
        record = json.loads(line.decode(), cls=Decoder)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _intact_size(content: bytes) -> int:
    """The size without a torn last line: one cut short, or with blocks that never reached the disk."""
    start = content.rfind(b"\n", 0, -1) + 1
    last = content[start:]
    is_whole = b"\0" not in last if last.endswith(b"\n") else _decode(last) is not None
    return len(content) if is_whole else start


def _is_torn_header(content: bytes) -> bool:
    written = content.rstrip(b"\0")
    return _HEADER_OPENING.startswith(written[: len(_HEADER_OPENING)])
