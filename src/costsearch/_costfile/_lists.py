"""A file that lists some of the candidates, one a line, as --skip and --cheap take."""

from costsearch._core.finder import Finder, Label
from costsearch._core.inputs import show

from ._cells import unquote
from ._columns import role_of
from ._lines import numbered_lines
from ._table import LABEL, Dialect, Note


def read_list(text: str, finder: Finder[Label], warn: Note) -> list[Label]:
    """The candidates listed in `text`. Entries that name none are warned of, or refused if all do."""
    found: list[Label] = []
    lost: list[str] = []
    for line, content in numbered_lines(text, ",").items():
        entry = content.strip()
        if not entry:
            continue
        try:  # a label may have quotes of its own, or those that a spreadsheet put around it
            labels = finder.find_each(entry) or finder.find_each(unquote(entry))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        is_header = not (found or lost) and role_of(entry, Dialect()) == LABEL
        if not (labels or is_header or entry.startswith("# ")):
            lost.append(f"{show(entry)} on line {line}")
        found += labels
    if lost and not found:
        raise ValueError(
            f"no entry is a candidate (the first is {lost[0]}); "
            f"list one label a line, such as {show(str(finder.candidates[0]))}"
        )
    if lost:
        warn(f"entries that match no candidate: {len(lost)}, such as {lost[0]}")
    return found
