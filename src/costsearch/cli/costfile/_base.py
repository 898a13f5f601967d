"""What the stages of the reader hand to each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

Number = int | float
Note = Callable[[str], None]
Column = dict[int, str]  # the filled cells, by their place in the file

SPACES, UNSPLIT = " ", ""  # the two delimiters that are not a character between cells
SAMPLE = 200  # how many rows are looked at to judge a layout; every row is checked against it later


@dataclass(frozen=True)
class Dialect:
    """What is known about a file. None leaves it to the evidence."""

    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None  # "point" or "comma"
    label_column: str | None = None
    cost_column: str | None = None
    bare_numbers_are_costs: bool = False
    has_cost_option: bool = False
    is_padded: bool = False  # with empty columns, as a spreadsheet saves it


@dataclass
class Table:
    """Only filled cells are kept, so that memory follows the size of the file and not its width."""

    header: list[str] | None
    delimiter: str
    header_line: int = 0
    unit: str = "line"  # what `places` counts
    places: list[int] = field(default_factory=list)  # where each row is in the file
    cells: defaultdict[int, Column] = field(default_factory=lambda: defaultdict(dict))  # by position

    def where(self, place: int) -> str:
        return f"{self.unit} {place}"


def most(facts: Iterable[object]) -> bool:
    truths = list(map(bool, facts))
    return 2 * sum(truths) > len(truths)
