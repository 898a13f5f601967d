"""A search's record on disk.

docs/reference/journal-format.md describes the format; old versions must load.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from costsearch._inputs import read_choice, read_flag, read_number, show
from costsearch._search.evidence import REPLIES, Evidence, Probe, Verdict
from costsearch._search.settings import Searchable, Settings, dump_searchable, functions_of, load_searchable
from costsearch._search.spaces.git.program import GitError
from costsearch._search.spaces.prices import is_live
from costsearch._search.storage.logfile import LogFile
from costsearch._stored import Decoder

_FORMAT = "costsearch-journal"
_VERSION = 2
_RECORDS = ("setup", "prices", "probe", "cancel", "verdict", "undo", "notes", "upgrade")
_HEADER_OPENING = f'{{"format":"{_FORMAT}","version":'.encode()


class Journal:
    """Call `read` before writing, and again whenever `locked` says that the file has changed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal must be a path, not {show(path)}")
        self.name = f"journal {os.fsdecode(path)!r}"
        self._file = LogFile(os.fsdecode(path), self.name)
        self._version: int | None = None  # of the file's last line; None while it has none

    def read(self, known: Searchable | None) -> Evidence | None:
        """What the file holds, or None if it is missing or empty. `known` lends what cannot be stored."""
        if self._file.read(1) not in (b"", b"{", b"\0"):  # spares reading a large file named by mistake
            raise self._not_a_journal()
        content = self._file.read()
        size = _intact_size(content)
        if not size and not _is_torn_header(content):
            raise self._not_a_journal()
        replay = None
        for number, line in enumerate(content[:size].splitlines(), 1):
            record = _decode(line)
            if number == 1:
                self._check_header(record, line)
            try:
                if record is None and line.strip():
                    raise ValueError("it is not a JSON object")
                if record is not None and replay is None:
                    replay = _Replay(record, known)
                elif record is not None and replay is not None:
                    replay.apply(record)
            except (_UnknownVersion, GitError) as error:  # the file itself is sound
                raise ValueError(f"{self.name}: {error}") from None
            except (KeyError, TypeError, ValueError) as error:
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise ValueError(f"{self.name} is damaged at line {number}: {cause}") from None
        self._file.keep(content, size)
        self._version = replay.version if replay else None
        return replay.evidence if replay else None

    def forget(self) -> None:
        """Makes the file count as changed, when what was read could not be taken in."""
        self._file.forget()

    @contextmanager
    def locked(self, *, briefly: bool) -> Iterator[bool]:
        """Holds the file, and says whether another writer has changed it since it was read."""
        with self._file.locked(briefly=briefly):
            yield self._file.has_changed()

    def write_setup(self, setup: Settings) -> None:
        fields = setup.dump()
        fields["problem"] = fields.pop("problem")  # the long part goes last
        if self._version is None:
            self._file.append(_encode({"format": _FORMAT, "version": _VERSION} | fields))
            self._version = _VERSION
        else:
            self.write("setup", **fields)

    def write_prices(self, problem: Searchable) -> None:
        data = dump_searchable(problem)
        self.write("prices", cost=data["cost"], fail_cost=data["fail_cost"])

    def write_probe(self, evidence: Evidence, probe: Probe) -> None:
        # Prices that the setup holds need not be repeated.
        is_fleeting = any(map(is_live, functions_of(evidence.settings.problem)))
        self.write(
            "probe", candidate=evidence.label(probe.node), **{"prices": probe[1:]} if is_fleeting else {}
        )

    def write_verdict(self, evidence: Evidence, verdict: Verdict) -> None:
        fields = {"candidate": evidence.label(verdict.node), "paid": verdict.paid}
        if verdict.seconds is not None:
            fields["seconds"] = verdict.seconds
        if verdict.may_conflict:
            fields["conflict"] = True
        self.write("verdict", **fields, verdict=verdict.reply)

    def write(self, record: str, **fields: Any) -> None:
        line = _encode({"record": record, **fields})
        if self._version != _VERSION:
            self._file.append(_encode({"record": "upgrade", "version": _VERSION}))
            self._version = _VERSION
        self._file.append(line)

    def _check_header(self, record: dict[str, Any] | None, line: bytes) -> None:
        if record is None and line.startswith(_HEADER_OPENING):
            return  # ours, but damaged
        if record is None or record.get("format") != _FORMAT:
            raise self._not_a_journal()

    def _not_a_journal(self) -> ValueError:
        return ValueError(f"{self.name} exists and is not a costsearch journal; choose another path")


class _UnknownVersion(ValueError):
    pass


class _Replay:
    def __init__(self, header: dict[str, Any], known: Searchable | None) -> None:
        self.version = _read_version(header)
        self._known = known
        self.evidence = Evidence(self._setup(header))

    def apply(self, record: dict[str, Any]) -> None:
        evidence = self.evidence
        match read_choice("record", record["record"], _RECORDS):
            case "upgrade":
                self.version = _read_version(record)
            case "setup":
                self.evidence = evidence.restated(self._setup(record))
            case "prices":
                prices = {key: record[key] for key in ("cost", "fail_cost")}
                evidence.reprice(load_searchable(self._problem | prices, self._known))
            case "probe":
                if self.version == 1:  # it had one probe in flight at most
                    evidence.running.clear()
                evidence.running.append(self._probe(record))
            case "cancel":
                evidence.cancel(self._node(record))
            case "verdict":
                evidence.add(self._verdict(record))
            case "undo":
                evidence.undo()
            case "notes":
                evidence.notes |= dict(record["notes"])

    def _setup(self, record: dict[str, Any]) -> Settings:
        self._problem: dict[str, Any] = record["problem"]
        setup = Settings.load(record, self._known)
        self._known = self._known or setup.problem
        return setup

    def _node(self, record: dict[str, Any]) -> int:
        return self.evidence.locate("candidate", record["candidate"])

    def _probe(self, record: dict[str, Any]) -> Probe:
        if "prices" not in record:
            return self.evidence.probe(self._node(record))
        return Probe(self._node(record), *(read_number("a price", price) for price in record["prices"]))

    def _verdict(self, record: dict[str, Any]) -> Verdict:
        node, reply = self._node(record), read_choice("verdict", record["verdict"], REPLIES)
        if "paid" not in record:
            return self.evidence.verdict(node, reply)
        seconds = read_number("seconds", record["seconds"]) if "seconds" in record else None
        may_conflict = read_flag("conflict", record.get("conflict", False))
        return Verdict(node, reply, read_number("paid", record["paid"]), seconds, may_conflict)


def _read_version(record: dict[str, Any]) -> int:
    version = record.get("version")
    if type(version) is not int or not 1 <= version <= _VERSION:
        raise _UnknownVersion(
            f"it has format version {show(version)}, but this costsearch reads up to version {_VERSION}; "
            "if it is newer, upgrade costsearch"
        )
    return version


def _encode(record: dict[str, Any]) -> bytes:
    return json.dumps(record, separators=(",", ":"), allow_nan=False).encode()


def _decode(line: bytes) -> dict[str, Any] | None:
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
