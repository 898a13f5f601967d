"""Drops the rows that close a table: remarks, totals and averages."""

import re
from collections.abc import Callable
from contextlib import suppress

from costsearch._core.quantities import MARKS

from ._numbers import looks_like_price, price_in
from ._table import LABEL, PRICED, Table

_WORDS = "grand total|subtotal|total|sum|average|avg|mean|median|min|max|count|std"
_SUMMARY = re.compile(rf"\W*({_WORDS})(?:s|imum|dev)?\b")
_MOST_SUMMARIES = 10


def drop_footer(table: Table) -> None:
    places = table.places
    labels = table.roles[LABEL].cells
    priced = [table.roles[role].cells for role in PRICED if role in table.roles]
    remarks = []
    while len(places) > 1 and not any(places[-1] in cells for cells in (labels, *priced)):
        remarks.append(places.pop())
    if priced and (summaries := _summaries(places, labels, priced[0])):
        what = "total" if len(summaries) == 1 and "total" in labels[summaries[0]].lower() else "summary"
        table.skipped.append(f"the {what} on {table.where(*summaries)}")
        for place in summaries:
            places.pop()
            for cells in (labels, *priced):
                cells.pop(place, None)
    if remarks:
        table.skipped.append(f"the remarks on {table.where(*remarks)}")


def _summaries(places: list[int], labels: dict[int, str], costs: dict[int, str]) -> list[int]:
    """The longest run of last rows that are named as summaries, and of which one is borne out."""
    for start in range(max(2, len(places) - _MOST_SUMMARIES), len(places)):
        names = {place: " ".join(labels.get(place, "").lower().split()) for place in places[start:]}
        if all(map(_SUMMARY.match, names.values())):
            above = [costs.get(place, "") for place in places[:start]]
            cells = {name: costs.get(place, "") for place, name in names.items()}
            first = names[places[start]]
            if _needs_no_proof(first, cells[first]) or any(_adds_up(*row, above) for row in cells.items()):
                return places[start:]
    return []


def _needs_no_proof(name: str, cell: str) -> bool:
    """A pivot table's grand total may be of any kind, and a formula or a blank cannot be checked."""
    words = "grand total" if looks_like_price(cell) else "grand total|totals?|average"
    return bool(re.fullmatch(rf"\W*({words})\W*", name))


def _adds_up(name: str, cell: str, above: list[str]) -> bool:
    """Whether the cell holds what its name says about the cells above it, within 1% or when rounded."""
    from statistics import fmean, median  # slow to import, and few files need it

    word = _SUMMARY.findall(name)[0]
    formulas: dict[str, Callable[[list[float]], float]] = {"average": fmean, "avg": fmean}
    formulas |= dict.fromkeys(("grand total", "subtotal", "total", "sum"), sum)
    if len(set(above)) > 1:  # among equal costs, a candidate of such a name would pass
        formulas |= {"mean": fmean, "median": median, "min": min}
    for mark in MARKS:  # either, so that a total of 1,200 raises no doubt
        stated = price_in(cell, mark)
        costs = [price.value for other in above if (price := price_in(other, mark))]
        if stated and costs and word in formulas:  # which 'max' is not: a list of settings may end with it
            with suppress(OverflowError):
                exact = formulas[word](costs)
                if abs(stated.value - exact) <= stated.value / 100 or stated.value == round(exact):
                    return True
    return False
