"""What the steps of the reader hand to each other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from costsearch._core.inputs import show

Note = Callable[[str], None]
Lines = dict[int, str]  # by their numbers, in order

# The roles that a column may have.
LABEL = "label"
COST = "cost"
FAIL_COST = "fail_cost"
WEIGHT = "weight"
PRICED = (COST, FAIL_COST, WEIGHT)

# The two delimiters that are not one character between cells.
SPACES = " "
UNSPLIT = ""

SAMPLE = 200  # how many rows are looked at to judge a layout; every row is checked against it later
_MOST_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Dialect:
    """What the user has said about a file. None leaves it to the evidence."""

    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None  # "point" or "comma"
    label_column: str | None = None
    cost_column: str | None = None
    bare_numbers_are_costs: bool = False
    has_cost_option: bool = False
    keep_order: bool = False


@dataclass(eq=False)
class FileColumn:
    """Only its filled cells are kept, by their rows' places, so that a wide file takes no more memory."""

    name: str = ""
    cells: dict[int, str] = field(default_factory=dict)
    values: list[float | None] = field(default_factory=list)  # once its numbers are read; None is a blank


@dataclass
class Table:
    delimiter: str = UNSPLIT
    header: str | None = None  # where the columns' names are, such as "line 1"
    unit: str = "line"  # what `places` counts
    places: list[int] = field(default_factory=list)  # where each row is in the file
    columns: list[FileColumn] = field(default_factory=list)
    roles: dict[str, FileColumn] = field(default_factory=dict)  # with no LABEL, the candidates are 1..n
    skipped: list[str] = field(default_factory=list)  # in words, such as "the total on line 4"

    def where(self, *places: int) -> str:
        if len(places) == 1:
            return f"{self.unit} {places[0]}"
        return f"{self.unit}s {min(places)} to {max(places)}"

    def priced_columns(self) -> dict[str, FileColumn]:
        """The columns of numbers that are not wholly blank, by their roles."""
        return {role: self.roles[role] for role in PRICED if role in self.roles and self.roles[role].cells}


def most(facts: Iterable[object]) -> bool:
    """Whether more than half of the facts are true."""
    truths = [bool(fact) for fact in facts]
    return truths.count(True) > truths.count(False)


def mostly_differ(labels: list[str]) -> bool:
    """Whether these tell lines apart, as 'build' does not in 'build 1' and 'build 2'."""
    return 2 * len(set(labels)) > len(labels)


def quoted_names(names: Iterable[str]) -> str:
    filled = [show(name) for name in names if name]
    if len(filled) > _MOST_NAMES_SHOWN:
        filled[_MOST_NAMES_SHOWN:] = ["..."]
    return ", ".join(filled)
