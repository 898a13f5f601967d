"""costsearch solve: the optimal cost and first guess, beside plain binary search."""

import argparse
import json
from typing import Any

from costsearch._errors import TooLargeError
from costsearch._kernels import backend
from costsearch._methods import METHOD_NAMES
from costsearch._model import length
from costsearch._problem import model_of
from costsearch._render._words import number, printable
from costsearch._solve import midpoint, solve
from costsearch._strategy import Strategy
from costsearch.cli._console import aligned, long_work
from costsearch.cli._problems import add_problem_options, problem_from, solver_limits

_TITLES = {
    "worst_cost": "worst cost",
    "first_guess": "first guess",
    "expected_cost": "expected cost",
    "max_probes": "most paid guesses",
}
# Past this, a bare N answers at once by leaving out the figures that walk the whole tree.
_MOST_WALKED_UNASKED = 10**5


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("solve", help="the optimal cost and first guess, beside binary search")
    add_problem_options(parser)
    parser.add_argument("--method", choices=METHOD_NAMES, default="auto", help="default: auto")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    problem = problem_from(args)
    with long_work() as progress:
        plan = solve(problem, args.objective, method=args.method, progress=progress, **solver_limits(args))
    n = length(problem.candidates)
    at_once = not args.json and n > _MOST_WALKED_UNASKED and isinstance(model_of(problem).passing, range)
    names = list(_TITLES)[:2] if at_once else list(_TITLES)
    ours = _figures(plan, names)
    binary = _figures(midpoint(problem), names)
    if args.json:
        about = {"objective": args.objective, "candidates": n, "backend": backend()}
        print(json.dumps(ours | about | {"binary_search": binary}))
    else:
        print(f"{n:,} candidate{'s' * (n > 1)}, objective: {args.objective}")
        rows = [
            [_TITLES[name], _cell(name, ours[name]), _cell(name, binary[name])]
            for name in names
            if ours[name] is not None
        ]
        print(aligned([["", "optimal", "binary search"], *rows]))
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
    return "-" if figure is None else printable(figure) if name == "first_guess" else number(figure)
