"""Imports point down the layout in CONTRIBUTING.md, and no module reaches into another's private names."""

import ast
import graphlib
from pathlib import Path

import pytest

import costsearch

pytestmark = pytest.mark.once

# For each folder that has an order: its files and folders, from the top down. Those on a line are equals.
ORDERS = {
    (): [
        "__main__",
        "cli",
        "__init__",
        "_search",
        "_solve _amount",
        "_strategy _table _stored",
        "_render",
        "_methods",
        "_choosers _by_size _depths _underflow",
        "_problem _inputs",
        "_model",
        "_kernels",
        "_errors _pickles _system _types _version",
    ],
    ("_search",): [
        "__init__ hindsight",
        "search",
        "dispatcher runner summary trial",
        "coordinator",
        "planners",
        "storage",
        "evidence",
        "billing stated",
        "settings result",
        "spaces noise",
        "events",
        "direction",
    ],
    ("cli", "bisect"): [
        "__init__ _options",
        "_run _by_hand",
        "_current",
        "probing",
        "reporting _setup",
        "workspaces _sources",
        "checkouts _hunt",
        "_labels _numbers",
    ],
}
ROOT = Path(costsearch.__file__).parent
# Each module's path within the package, such as ("_render", "_dot"), and its syntax tree.
MODULES = {
    path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_bytes()) for path in ROOT.rglob("*.py")
}


def module_at(parts):
    return next((found for found in (parts, (*parts, "__init__")) if found in MODULES), None)


def imports(module):
    """(the module, the name taken from it or None) for each import from this package, wherever it stands."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            paths = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = ["costsearch", *module[: -node.level]] if node.level else []
            package += node.module.split(".") if node.module else []
            paths = [[*package, alias.name] for alias in node.names]
        else:
            continue
        for top, *parts in paths:
            if top == "costsearch":
                whole = module_at(tuple(parts))
                yield (whole, None) if whole else (module_at(tuple(parts[:-1])), parts[-1])


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in ("_replace", "_asdict", "_fields")


@pytest.mark.parametrize("folder", ORDERS, ids=lambda folder: "/".join(folder) or "costsearch")
def test_imports_point_down(folder):
    depth = len(folder)
    rank = {name: index for index, line in enumerate(ORDERS[folder]) for name in line.split()}
    inside = [module for module in MODULES if module[:depth] == folder]
    assert {module[depth] for module in inside} == set(rank)
    upward = [
        (module, other)
        for module in inside
        for other, _ in imports(module)
        if other in inside and rank[other[depth]] < rank[module[depth]]
    ]
    assert not upward


def test_no_imports_go_round_in_a_circle():
    graph = {module: {other for other, _ in imports(module)} - {module} for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_private_names_stay_in_their_module():
    reaches = []
    for module, tree in MODULES.items():
        nodes = list(ast.walk(tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if ast.unparse(node.value) in ("self", "cls")}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign)}
        used = {node.attr for node in attributes} | {name for _, name in imports(module) if name}
        reaches += [(module, name) for name in used - own if is_private(name) or name == "__new__"]
    # The commands' entry point is private only so that it is no part of the API.
    assert [reach for reach in reaches if reach[1] != "_main"] == []
