"""Which column holds what."""

import re

from costsearch._core.inputs import show

from ._numbers import are_dates, is_numeric
from ._table import COST, FAIL_COST, LABEL, PRICED, WEIGHT, Dialect, FileColumn, Table, quoted_names

# When a file has several of these, the earliest here names the candidates.
_LABEL_NAMES = (
    "candidate label commit name id sha hash revision version size commitid commithash commitsha tag"
)
_ROLE_OF_NAME = {
    **dict.fromkeys(_LABEL_NAMES.split(), LABEL),
    "cost": COST,
    "passcost": COST,
    "failcost": FAIL_COST,
    "failurecost": FAIL_COST,
    "weight": WEIGHT,
}
UNNAMED = "0"  # what pandas calls a Series that has no name
_INDEX_NAMES = ("", "Unnamed: 0", "index", "#")

# Words that hint at a role from within a longer name, such as 'buildDuration' or 'head_sha'.
_EDGE = r"(?:(?<![a-z])|(?![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"  # of a word, in snake_case and camelCase too
_COST_WORD = re.compile(rf"{_EDGE}(cost|price|minute|second|sec|hour|duration|runtime)s?{_EDGE}", re.I)
_TIME_WORD = re.compile(rf"{_EDGE}(time|elapsed|walltime)s?{_EDGE}", re.I)  # how long, but maybe when
_LABEL_WORD = re.compile(rf"{_EDGE}(commit|sha1?|hash|oid|rev|revision|version|tag)([ _-]?id)?$", re.I)
_OTHER_ROLE_WORD = re.compile("fail|weight|probab|prior|likel", re.I)


def role_of(name: str, dialect: Dialect) -> str | None:
    """The role that a column's name gives outright."""
    key = _key(name)
    for role, chosen in ((LABEL, dialect.label_column), (COST, dialect.cost_column)):
        if chosen is not None and (name == chosen or (key and key == _key(chosen))):
            return role
    return _ROLE_OF_NAME.get(key)


def names_cost(name: str) -> bool:
    """Whether the name is a word for a cost and no more, as 'Minutes' is."""
    return name == UNNAMED or bool(_COST_WORD.fullmatch(_key(name)))


def has_cost_word(name: str) -> bool:
    return name == UNNAMED or _mentions(_COST_WORD, name)


def hints_at_cost(name: str) -> bool:
    return has_cost_word(name) or _mentions(_TIME_WORD, name)


def hints_at_label(name: str) -> bool:
    return _mentions(_LABEL_WORD, name)


def assign_roles(table: Table, dialect: Dialect) -> None:
    if table.header:
        _assign_by_name(table, dialect)
    elif chosen := dialect.label_column or dialect.cost_column:
        raise ValueError(f"no header has the column {show(chosen)}; add a header row, or drop the option")
    else:
        table.roles = dict(zip((LABEL, COST), table.columns, strict=False))
    if len(table.columns) > 1:
        return
    # What a lone column of numbers holds is for the command to say, and no header 'cost' changes that.
    [column] = table.columns
    if not dialect.bare_numbers_are_costs:
        table.roles = {LABEL: column}
    elif not table.header and is_numeric(column.cells.values()):
        table.roles = {COST: column}


def _assign_by_name(table: Table, dialect: Dialect) -> None:
    for role in (LABEL, *PRICED):
        _give(role, _named_outright(role, table, dialect), table)
    if COST not in table.roles:
        _give(COST, _likely_costs(table, dialect), table)
    if LABEL not in table.roles:
        _assign_likely_label(table, dialect)

    spare = _spare(table)
    for column in spare:  # numbers are not passed over while nothing else gives the costs
        if COST not in table.roles and not dialect.has_cost_option and is_numeric(column.cells.values()):
            raise ValueError(
                f"{table.header}: no cost column, but {show(column.name)} holds numbers; "
                f"use them with --cost-column {show(column.name)}, or ignore them with --cost"
            )
    if spare:
        names = quoted_names(column.name or "(no name)" for column in spare)
        table.skipped.append(f"{'column' if len(spare) == 1 else 'columns'} {names}")


def _give(role: str, columns: list[FileColumn], table: Table) -> None:
    """Gives the role to the one column that could have it, if there is one."""
    if len(columns) > 1:
        way_out = f"rename one, or choose with --{role}-column" if role in (LABEL, COST) else "rename one"
        raise ValueError(f"{table.header}: {_names(columns)} could each be the {role}; {way_out}")
    if columns:
        table.roles[role] = columns[0]


def _named_outright(role: str, table: Table, dialect: Dialect) -> list[FileColumn]:
    named = [column for column in table.columns if role_of(column.name, dialect) == role]
    chosen = {LABEL: dialect.label_column, COST: dialect.cost_column}.get(role)
    if chosen is not None:
        exact = [column for column in named if column.name == chosen]
        named = exact or [column for column in named if _key(column.name) == _key(chosen)]
        if not named:
            names = _names(table.columns)
            raise ValueError(f"{table.header}: --{role}-column {show(chosen)} is not among {names}")
    elif role == LABEL and named:
        earliest = min((_key(column.name) for column in named), key=list(_ROLE_OF_NAME).index)
        named = [column for column in named if _key(column.name) == earliest]
    return named


def _likely_costs(table: Table, dialect: Dialect) -> list[FileColumn]:
    unused = [column for column in table.columns if column not in table.roles.values()]
    hinted = [column for column in unused if hints_at_cost(column.name)]
    numeric = [column for column in hinted if is_numeric(column.cells.values())]
    likely = [column for column in numeric if has_cost_word(column.name)]
    if dialect.has_cost_option:
        return likely if len(likely) == 1 else []
    likely = likely or [column for column in numeric if not are_dates(column)]
    if not likely and LABEL in table.roles:  # whatever it holds, so that it is refused and not passed over
        return [column for column in hinted if has_cost_word(column.name)]
    return likely


def _assign_likely_label(table: Table, dialect: Dialect) -> None:
    spare = _spare(table)
    indexes = [column for column in table.columns if _is_index(column)]
    likely = [column for column in spare if hints_at_label(column.name)] or spare or indexes[-1:]
    if len(likely) == 1:
        table.roles[LABEL] = likely[0]
    elif likely or not table.roles or not (dialect.bare_numbers_are_costs or len(table.columns) == 1):
        options = "--label-column" if COST in table.roles else "--label-column and --cost-column"
        names = _names(table.columns)
        raise ValueError(f"{table.header}: no label column among {names}; add one, or choose with {options}")


def _spare(table: Table) -> list[FileColumn]:
    """The columns that hold something, and have no role yet."""
    filled = [column for column in table.columns if column.cells]
    return [column for column in filled if column not in table.roles.values() and not _is_index(column)]


def _is_index(column: FileColumn) -> bool:
    """Whether the column only numbers the rows, as pandas writes it."""
    return column.name in _INDEX_NAMES and "".join(column.cells.values()).isdigit()


def _names(columns: list[FileColumn]) -> str:
    return quoted_names(column.name for column in columns)


def _mentions(word: re.Pattern[str], name: str) -> bool:
    return bool(word.search(name)) and not _OTHER_ROLE_WORD.search(name)


def _key(name: str) -> str:
    """A name without its case, punctuation, plural or unit: 'Fail costs (min)' is 'failcost'."""
    without_unit = re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]$", "", name)
    return re.sub(r"[\s_.:*#\"'-]", "", without_unit).casefold().removesuffix("s")
