"""costsearch solve: the optimal cost and first guess, beside plain binary search."""

import argparse
from typing import Any

from costsearch._core import TooLargeError, counted, model_of, number, printable
from costsearch._kernels import backend
from costsearch._strategy import Strategy, is_slow_to_walk, midpoint
from costsearch.cli._console import aligned
from costsearch.cli._problems import add_solve_options, solved

_TITLES = {
    "worst_cost": "worst cost",
    "first_guess": "first guess",
    "expected_cost": "expected cost",
    "max_probes": "most paid guesses",
}


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("solve", help="the optimal cost and first guess, beside binary search")
    add_solve_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    plan = solved(args)
    model = model_of(plan.problem)
    names = list(_TITLES) if args.json or not is_slow_to_walk(plan) else ["worst_cost", "first_guess"]
    columns = {"optimal": _figures(plan, names)}
    if model.max_fails is None:  # binary search cannot keep to a cap on fails
        columns["binary search"] = _figures(midpoint(plan.problem), names)

    if args.json:
        import json

        about = {"objective": args.objective, "candidates": model.n, "backend": backend()}
        print(json.dumps(columns["optimal"] | about | {"binary_search": columns.get("binary search")}))
        return 0
    print(f"{counted(model.n, 'candidate')}, objective: {args.objective}")
    rows = [["", *columns]]
    for name in names:
        if columns["optimal"][name] is not None:
            rows.append([_TITLES[name], *(_cell(name, figures[name]) for figures in columns.values())])
    print(aligned(rows))
    return 0


def _figures(plan: Strategy, names: list[str]) -> dict[str, Any]:
    figures = dict.fromkeys(names)
    for name in names:
        try:
            figures[name] = getattr(plan, name)
        except ValueError as error:  # the mean of huge integers may overflow a float
            if name != "expected_cost" and not isinstance(error, TooLargeError):
                raise
    return figures


def _cell(name: str, figure: Any) -> str:
    if figure is None:
        return "-"
    return printable(figure) if name == "first_guess" else number(figure)
