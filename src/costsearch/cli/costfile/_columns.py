"""Which column holds what."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from costsearch._inputs import show

from ._base import SAMPLE, Dialect, Note, Table, most
from ._numbers import is_quantity

LABEL, COST, FAIL_COST, WEIGHT = "label", "cost", "fail_cost", "weight"

# When a table has several of these, the earliest here names the candidates.
_LABEL_NAMES = (
    "candidate label commit name id sha hash revision version size commitid commithash commitsha tag"
)
_ROLES = dict.fromkeys(_LABEL_NAMES.split(), LABEL)
_ROLES |= {"cost": COST, "passcost": COST, "failcost": FAIL_COST, "failurecost": FAIL_COST, "weight": WEIGHT}
_INDEX_NAMES = ("", "Unnamed: 0", "index", "#")
_EDGE = r"(?:(?<![a-z])|(?![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"  # of a word, in snake_case and camelCase too
_COST_WORD = re.compile(rf"{_EDGE}(cost|price|minute|second|sec|hour|duration|runtime)s?{_EDGE}", re.I)
_OTHER_ROLE_WORD = re.compile("fail|weight|probab|prior|likel", re.I)


def role_of(name: str, dialect: Dialect) -> str | None:
    """The role that a header cell names outright."""
    for role, chosen in ((LABEL, dialect.label_column), (COST, dialect.cost_column)):
        if chosen is not None and (name == chosen or _key(name) == _key(chosen) != ""):
            return role
    return _ROLES.get(_key(name))


def suggests_cost(name: str) -> bool:
    return bool(_COST_WORD.search(name)) and not _OTHER_ROLE_WORD.search(name)


def is_known(name: str, dialect: Dialect, *, above_numbers: bool) -> bool:
    is_cost = _COST_WORD.fullmatch(_key(name)) or (above_numbers and suggests_cost(name))
    return bool(role_of(name, dialect) or is_cost)


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether most of the filled cells are numbers, so that one typo does not hide a column."""
    return most(map(is_quantity, islice(filter(None, cells), SAMPLE)))


def assign_roles(table: Table, dialect: Dialect, note: Note) -> dict[str, int]:  # noqa: C901
    """The position of each role's column. With no LABEL, the candidates are 1..n."""
    if table.header is None:
        if (name := dialect.label_column or dialect.cost_column) is not None:
            raise ValueError(f"no header has the column {show(name)}; add a header row, or drop the option")
        if 1 in table.cells:
            return {LABEL: 0, COST: 1}
        return {COST if dialect.bare_numbers_are_costs and is_numeric(table.cells[0].values()) else LABEL: 0}
    header, at = table.header, f"line {table.header_line}" if table.header_line else "JSON keys"
    roles, priced = _roles_by_name(header, at, dialect, note), dialect.has_cost_option
    others = [i for i in range(len(header)) if i not in roles.values()]
    numeric = {i for i in others if is_numeric(table.cells[i].values())}
    named = [i for i in others if COST not in roles and suggests_cost(header[i])]
    # Unless --cost overrules it, a column named as a cost is read whatever it holds, to be refused.
    likely = [i for i in named if i in numeric] or ([] if priced or LABEL not in roles else named)
    if len(likely) == 1:
        roles[COST] = likely[0]
        note(f"the costs are read from column {show(header[likely[0]])} (or give --cost-column)")
    elif likely and not priced:
        raise ValueError(f"{at}: {listed([header[i] for i in likely])} are costs; choose with --cost-column")

    # An unnamed column that counts the rows is an index, as pandas writes it.
    filled = [i for i in others if table.cells[i] and i != roles.get(COST)]
    index = {i for i in filled if header[i] in _INDEX_NAMES and "".join(table.cells[i].values()).isdigit()}
    spare = [i for i in filled if i not in index]
    if LABEL not in roles:
        needs_none = roles and (dialect.bare_numbers_are_costs or len(header) == 1)
        if len(spare) > 1 or not (spare or index or needs_none):
            flags = "--label-column" + " and --cost-column" * (COST not in roles)
            raise ValueError(f"{at}: no label column among {listed(header)}; add one, or choose with {flags}")
        if spare or index:
            roles[LABEL] = spare.pop() if spare else max(index)
        elif not dialect.bare_numbers_are_costs:
            note(f"the only column, {show(header[0])}, is read as labels, not as costs")
            return {LABEL: 0}

    for i in spare:
        name, could_be_costs = show(header[i]), i in numeric and COST not in roles
        if could_be_costs and not priced:
            raise ValueError(
                f"{at}: no cost column, but {name} holds numbers; use them with --cost-column {name}, "
                "or ignore them with --cost"
            )
        is_strange = i in numeric and (not header[i] or _OTHER_ROLE_WORD.search(name))
        if could_be_costs or is_strange or _COST_WORD.search(header[i]):
            note(f"column {name} is ignored; only cost (or --cost-column), fail_cost and weight are read")
    return roles


def _roles_by_name(header: list[str], at: str, dialect: Dialect, note: Note) -> dict[str, int]:
    roles: dict[str, int] = {}
    named = {i: role_of(name, dialect) for i, name in enumerate(header)}
    chosen = {LABEL: dialect.label_column, COST: dialect.cost_column, FAIL_COST: None, WEIGHT: None}
    for role, wanted in chosen.items():
        found = [i for i in named if named[i] == role]
        if wanted is not None:
            found = [i for i in named if header[i] == wanted] or [
                i for i in found if _key(header[i]) == _key(wanted)
            ]
            if not found:
                raise ValueError(f"{at}: --{role}-column {show(wanted)} is not among {listed(header)}")
        elif role == LABEL and len(found) > 1:
            best = min((_key(header[i]) for i in found), key=list(_ROLES).index)
            found = [i for i in found if _key(header[i]) == best]
            note(f"the labels are read from column {show(header[found[0]])} (or give --label-column)")
        if len(found) > 1:
            raise ValueError(f"{at}: {listed([header[i] for i in found])} each name the {role}; rename one")
        if found:
            roles[role] = found[0]
    return roles


def _key(name: str) -> str:
    """A name without its case, punctuation, plural or unit: 'Fail costs (min)' is 'failcost'."""
    bare = re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]$", "", name)
    return re.sub(r"[\s_.:*#\"'-]", "", bare).casefold().removesuffix("s")


def listed(names: Sequence[str]) -> str:
    names = [*filter(None, names)]
    return ", ".join(map(show, names[:12])) + ", ..." * (len(names) > 12)
