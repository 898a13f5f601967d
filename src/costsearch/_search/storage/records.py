"""A journal's records in the present format: how events are written, and the evidence that they replay to."""

from collections.abc import Callable
from typing import Any, get_args

from costsearch._core.inputs import read_choice, read_flag, read_number, show
from costsearch._search.direction import REPLIES
from costsearch._search.events import Build, Probe, Readings, Verdict
from costsearch._search.evidence import Evidence
from costsearch._search.result import read_reading
from costsearch._search.settings import Settings
from costsearch._search.spaces.searchable import Searchable
from costsearch._search.storage.changes import is_changes, with_changes
from costsearch._search.storage.migration import Record

PRICE_KEYS = ("cost", "fail_cost")
# The keys that are left out where their field has its default. Each has that field, and how it is read.
_OPTIONAL_KEYS: dict[str, tuple[str, Callable[[str, Any], Any]]] = {
    "build": ("build", lambda name, build: read_choice(name, build, get_args(Build))),
    "rerun": ("is_rerun", read_flag),
    "seconds": ("seconds", read_number),
    "setup_seconds": ("setup_seconds", read_number),
    "readings": ("readings", lambda name, pair: Readings(*(read_reading(name, each) for each in pair))),
    "unit": ("unit", lambda name, unit: str(unit)),
    "conflict": ("may_conflict", read_flag),
    "shared": ("is_shared", read_flag),
    "command": ("by_command", read_flag),
}


def probe_fields(probe: Probe, evidence: Evidence) -> Record:
    fields = {"candidate": evidence.label(probe.node), "prices": (probe.pass_price, probe.fail_price)}
    return fields | _dump_optional(probe)


def verdict_fields(verdict: Verdict, evidence: Evidence) -> Record:
    fields = {"candidate": evidence.label(verdict.node), "paid": verdict.paid} | _dump_optional(verdict)
    if verdict.beside is not None:
        fields["beside"] = evidence.label(verdict.beside)
    return fields | {"verdict": verdict.reply}


class Replay:
    """Its methods raise KeyError, TypeError or ValueError for a record that is damaged.

    `known` is the problem as this process has it, and lends what cannot be stored.
    """

    def __init__(self, header: Record, known: Searchable | None) -> None:
        self._stored = header  # the settings, as of the last record
        self._is_price_stale = False  # changes wait until a price is needed, since each costs a whole list
        self._evidence = Evidence(Settings.load(header, known))
        self._known = known or self._evidence.settings.problem

    def evidence(self) -> Evidence:
        """At the latest prices."""
        if self._is_price_stale:
            self._evidence.reprice(Settings.load(self._stored, self._known).problem)
            self._is_price_stale = False
        return self._evidence

    def apply(self, record: Record) -> None:
        match record["record"]:
            case "setup":
                self._stored |= record
                self._evidence = self._evidence.restated(Settings.load(self._stored, self._known))
                self._is_price_stale = False
            case "prices":
                self._reprice(record)
            case "command":
                self._evidence.change_command(str(record["digest"]))
            case "discard":
                self._evidence.discard_command_verdicts()
            case "probe":
                self._evidence.running.append(self._probe(record))
            case "cancel":
                self._evidence.cancel(self._node(record["candidate"]))
            case "verdict":
                self._evidence.add(self._verdict(record))
            case "undo":
                self._evidence.undo()
            case "notes":
                self._evidence.notes |= dict(record["notes"])
            case unknown:
                raise ValueError(f"there is no kind of record called {show(unknown)}")

    def _reprice(self, record: Record) -> None:
        problem = self._stored["problem"]
        for key in PRICE_KEYS:
            problem[key] = with_changes(problem[key], record[key])
        self._is_price_stale = True
        if not any(is_changes(record[key]) for key in PRICE_KEYS):
            self.evidence()  # damage is then reported at its own line

    def _probe(self, record: Record) -> Probe:
        node = self._node(record["candidate"])
        if "prices" not in record:
            return self.evidence().probe(node)
        pass_price, fail_price = (read_number("a price", price) for price in record["prices"])
        return Probe(node, pass_price, fail_price, **_load_optional(Probe, record))

    def _verdict(self, record: Record) -> Verdict:
        reply = read_choice("verdict", record["verdict"], REPLIES)
        verdict = Verdict(self._node(record["candidate"]), reply, **_load_optional(Verdict, record))
        if self._evidence.settings.metric and reply != "skip" and not verdict.readings:
            raise KeyError("readings")
        if "beside" in record:
            verdict = verdict._replace(beside=self._node(record["beside"]))
        if "paid" not in record:
            return self.evidence().checked_and_billed(verdict)
        return verdict._replace(paid=read_number("paid", record["paid"]))

    def _node(self, candidate: Any) -> int:
        return self._evidence.space.locate("candidate", candidate)


def _dump_optional(event: Probe | Verdict) -> Record:
    fields = {}
    for key, (field, _) in _OPTIONAL_KEYS.items():
        if field in event._fields and getattr(event, field) != event._field_defaults[field]:
            fields[key] = getattr(event, field)
    return fields


def _load_optional(kind: type[Probe | Verdict], record: Record) -> dict[str, Any]:
    values = {}
    for key, (field, read) in _OPTIONAL_KEYS.items():
        if field in kind._fields and key in record:
            values[field] = read(key, record[key])
    return values
