"""A table -> its candidates. Labels must be filled in, differ, and be in their true order."""

import operator
import re
from collections import Counter
from itertools import pairwise
from typing import Any

from costsearch._core.inputs import show
from costsearch._core.quantities import MARKS, quantity_in

from ._footer import drop_footer
from ._table import LABEL, UNSPLIT, Dialect, Table
from ._unread import refuse_unread_costs

_COMMIT_ID = r"(?=\d*[a-f])[0-9a-f]{7,}\b"
_VERSION = re.compile(rf"(?!{_COMMIT_ID})(\D*)(\d\S*)")  # a prefix such as 'v' or 'build ', and the number
_UNLIKE_A_DECIMAL = re.compile(r"[1-9]\d*\.[1-9][0-46-9]|0\.[1-9]0")  # 3.12 and 0.10, but not 1.25 or 0.12
_TO_ZEROS = str.maketrans("123456789", "000000000")
_PART = re.compile(r"(\D*)(\d{0,100})")
_PRE_RELEASE = re.compile(r"[-.~]?(rc|alpha|beta|pre|dev)\W?", re.I)


def read_labels(table: Table, dialect: Dialect) -> list[str] | range:
    if LABEL not in table.roles:
        if len({later - earlier for earlier, later in pairwise(table.places)}) > 1:
            table.skipped.append('blank lines (write "" for a cost that is blank)')
        return range(1, len(table.places) + 1)
    cells = table.roles[LABEL].cells
    if table.delimiter == UNSPLIT and dialect.delimiter != UNSPLIT and not dialect.has_cost_option:
        refuse_unread_costs(cells)
    drop_footer(table)
    labels = list(cells.values())
    if len(set(labels)) < len(table.places):
        _refuse_first_bad_label(table)
    if not dialect.keep_order:
        _refuse_text_order(labels)
    return labels


def _refuse_first_bad_label(table: Table) -> None:
    first_places: dict[str, int] = {}
    for place in table.places:
        label = table.roles[LABEL].cells.get(place)
        if not label:
            raise ValueError(f"{table.where(place)}: the label is blank; fill it in, or remove the row")
        if label in first_places:
            both = f"{table.unit}s {first_places[label]} and {place}"
            way_out = "remove or rename one"
            if len(table.columns) > 2:
                way_out += ", or choose another column with --label-column"
            raise ValueError(f"{both}: {show(label)} is listed twice; {way_out}")
        first_places[label] = place


def _refuse_text_order(labels: list[str]) -> None:
    """A search of versions or numbers that were sorted as text would find a wrong answer."""
    is_rising = labels[0] < labels[-1]
    if not _is_sorted(labels) or (len(labels) < 4 and not is_rising):  # 8, 24, 12 fall as text by chance
        return
    shape = labels[0].translate(_TO_ZEROS)
    if "\n".join(labels).translate(_TO_ZEROS) == "\n".join([shape] * len(labels)):  # they are padded
        return
    matches = list(filter(None, map(_VERSION.match, labels)))
    prefixes = Counter(match[1] for match in matches)
    prefix = max(prefixes, key=prefixes.__getitem__, default="")
    if 2 * prefixes[prefix] <= len(labels) or "test" in prefix.lower():  # tests do run in that order
        return
    versions = [match for match in matches if match[1] == prefix]
    keys = _sort_keys([version[2] for version in versions], prefix)
    if not _is_sorted(keys):
        first = list(map(operator.gt if is_rising else operator.lt, keys, keys[1:])).index(True)
        earlier, later = (show(version.string) for version in versions[first : first + 2])
        raise ValueError(
            f"{earlier} comes before {later}, so the labels seem to be sorted as text; "
            "put them in order, as with sort -V, or insist with --keep-order"
        )


def _is_sorted(items: list[Any]) -> bool:
    return all(map(operator.le, items, items[1:])) or all(map(operator.ge, items, items[1:]))


def _sort_keys(texts: list[str], prefix: str) -> list[Any]:
    """Their values if they are quantities, as 0.25 and 1G are, and else their parts."""
    if not (prefix.lower().endswith("v") or any(map(_UNLIKE_A_DECIMAL.fullmatch, texts))):
        for mark in MARKS:
            values = [quantity.value for text in texts if (quantity := quantity_in(text, mark))]
            if len(values) == len(texts):
                return values
    return [[_part_key(*part) for part in _PART.findall(text)] for text in texts]


def _part_key(word: str, digits: str) -> tuple[bool, str, int]:
    """A pre-release comes before its release, whose last part is empty."""
    return not _PRE_RELEASE.fullmatch(word), word, int(digits or 0)
