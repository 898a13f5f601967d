"""The JSON report. docs/reference/bisect.md lists its fields; none may be taken away."""

from typing import Any

from costsearch._search import Sizes
from costsearch.cli.bisect._hunt import Hunt


def report_fields(hunt: Hunt, stopped: str | None) -> dict[str, Any]:
    search = hunt.search
    result = search.result
    plain = hunt.labels.for_json
    fields = {
        "status": result.status,
        "last_pass": plain(result.last_pass),
        "first_fail": plain(result.first_fail),
        "stated": list(map(plain, result.stated)),
        "suspects": _suspects(hunt, result.suspects),
        "probes": probe_fields(hunt),
        "spent": result.spent,
        "first_pass": plain(result.first_pass),
        "last_fail": plain(result.last_fail),
        "contradiction": result.contradiction and list(map(plain, result.contradiction)),
        "paid": result.paid,
        "durations": result.durations,
        "confidence": result.confidence,
        "rates": result.rates,
        "next": plain(search.next()),
        "pending": plain(search.pending),
        "running": list(map(plain, search.running)),
        "exact": search.exact,
        "odds": [[plain(suspect), belief] for suspect, belief in search.odds()],
        "stopped": stopped,
    }
    if search.reference is None:
        return fields
    return fields | {
        "reference": plain(search.reference),
        "ratio": result.ratio,
        "ends_ratio": result.ends_ratio,
        "readings": result.readings,
        "unexplained": [list(map(plain, ends)) for ends in result.unexplained or ()],
    }


def probe_fields(hunt: Hunt) -> list[dict[str, Any]]:
    plain = hunt.labels.for_json
    return [
        {"guess": plain(step.guess), "reply": step.reply, "paid": step.paid}
        for step in hunt.search.result.probes
    ]


def _suspects(hunt: Hunt, suspects: Any) -> Any:
    plain = hunt.labels.for_json
    problem = hunt.search.problem
    if isinstance(problem, Sizes) and suspects:  # there may be 10**18
        return {"first": plain(suspects[0]), "last": plain(suspects[-1]), "step": plain(problem.step)}
    return list(map(plain, suspects))
